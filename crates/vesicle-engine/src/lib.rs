//! Compiles a P system and steps it.
//!
//! [`compile`] turns a [`System`](vesicle_model::System) and its arguments into a [`Program`],
//! and a [`Simulation`] makes the steps of one computation. The engine does no input or output.

mod choose;
mod compile;
mod founding;
mod program;
mod random;
mod simulation;
mod step;
mod store;
mod trace;
mod tuning;
mod view;

pub use compile::compile;
pub use program::alphabet::{Indices, ObjectId, Spelled};
pub use program::{LabelId, Program, RuleId, RuleInfo};
pub use simulation::{Options, Simulation};
pub use step::RunError;
pub use store::Valued;
pub use trace::{Change, Origin, Phase, Restructure, Step, Use};
pub use tuning::Tuning;
pub use view::{Region, RegionView};
