//! Text and JSON for the runs of a P system.
//!
//! - [`render`]: diagnostics, with their source underlined.
//! - [`Summary`]: how a run ended.
//! - [`Tracer`]: each step, for a person.
//! - [`record`]: each step, for a program.

mod configuration;
mod diagnostics;
pub mod record;
mod rules;
mod selection;
mod summary;
mod text;
mod trace;

pub use configuration::{Configuration, Contents, Counts, Membrane, ValuedObject};
pub use diagnostics::{Style, render};
pub use selection::{Selection, split_symbol};
pub use summary::{Stop, Summary};
pub use trace::Tracer;
