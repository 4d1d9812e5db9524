//! Clustering methods, all of one shape: a [`Method`] holds its parameters, and turns [`Points`]
//! and the [`Options`] of a run into a [`Clustering`].

mod clustering;
mod columns;
mod error;
mod keywords;
mod means;
mod method;
mod mknng;
mod parameter;
mod plot;
mod points;
mod predators;
mod scaling;
mod scores;
mod territories;
mod valley;

pub use clustering::{Clustering, Details, Hollow, Label, number_labels};
pub use error::Error;
pub use method::{Method, Options, Progress};
pub use mknng::{Grid, Mknng, Sweep, SweepRow};
pub use parameter::{Auto, Parameter, Setting};
pub use plot::plot;
pub use points::Points;
pub use predators::{Lairs, Predators, Prey, Vote};
pub use scaling::Scaling;
pub use scores::Scores;
pub use territories::Territories;
pub use valley::{Solver, Starts, Valley, Vigilance};
