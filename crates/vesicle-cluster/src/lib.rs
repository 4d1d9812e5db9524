//! Clustering methods, all of one shape: a [`Method`] holds its parameters, and turns [`Points`]
//! and the [`Options`] of a run into a [`Clustering`].

mod clustering;
mod error;
mod method;
mod mknng;
mod parameter;
mod points;
mod scaling;
mod scores;

pub use clustering::{Clustering, Details, Hollow, Label, number_labels};
pub use error::Error;
pub use method::{Method, Options, Progress};
pub use mknng::{Grid, Mknng, Sweep, SweepRow};
pub use parameter::{Parameter, Setting};
pub use points::Points;
pub use scaling::Scaling;
pub use scores::Scores;
