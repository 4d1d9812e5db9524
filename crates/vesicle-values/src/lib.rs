//! Parameters, constants and functions of a P system.
//!
//! A [`Scope`] evaluates a system's definitions and compiles expressions into [`Code`], checking
//! types and shapes on the way. A [`Carrier`] makes and scores the objects that carry a value.

mod arguments;
mod arithmetic;
mod array;
mod broadcast;
mod builtins;
mod carrier;
mod code;
mod compile;
mod eval;
mod fault;
mod kernels;
mod node;
mod parameter;
mod scope;
mod sequence;
mod types;
mod value;

pub use arguments::Arguments;
pub use arithmetic::integer_op;
pub use array::Array;
pub use carrier::Carrier;
pub use code::Code;
pub use scope::Scope;
pub use types::Type;
pub use value::{Ragged, Value};
pub use vesicle_model::Element;

/// The source of every random draw.
pub type Rng = rand::rngs::Xoshiro256PlusPlus;
