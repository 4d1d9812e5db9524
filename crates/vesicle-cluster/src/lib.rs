//! Clustering methods, all of one shape: a [`Method`] holds its parameters, and turns [`Points`]
//! and the [`Options`] of a run into a [`Clustering`].

mod clustering;
mod error;
mod method;
mod parameter;
mod points;
mod scores;

pub use clustering::{Clustering, Details, Hollow, Label, number_labels};
pub use error::Error;
pub use method::{Method, Options, Progress};
pub use parameter::{Parameter, Setting};
pub use points::Points;
pub use scores::Scores;
