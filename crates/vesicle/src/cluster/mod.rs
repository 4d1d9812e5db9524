//! Clustering. Every method is a [`Method`]: it holds its parameters, and turns [`Points`] and the
//! [`Options`] of a run into a [`Clustering`].
//!
//! ```
//! use vesicle::cluster::{Method, Mknng, Options, Points, Tissue};
//!
//! let points = Points::from_rows(&[[0.0, 0.0], [0.0, 1.0], [8.0, 8.0], [8.0, 9.0]])?;
//! let by_neighbours = Mknng::default().cluster(&points, &Options::with_k(1))?;
//! assert_eq!(by_neighbours.labels, [Some(0), Some(0), Some(1), Some(1)]);
//!
//! let mut tissue = Tissue::default();
//! tissue.set("T", "20")?;
//! assert_eq!(tissue.cluster(&points, &Options::with_k(2))?.labels, by_neighbours.labels);
//! # Ok::<(), vesicle::cluster::Error>(())
//! ```

mod mknng_p;
mod tissue;

use vesicle_model::{Diagnostic, Span};

pub use mknng_p::MknngP;
pub use tissue::Tissue;
pub use vesicle_cluster::*;

use crate::{ErrorKind, Model, Run, Table};

/// The features of a table.
pub fn points_of(table: &Table) -> Result<Points, Error> {
    Points::new(table.shape()[1], table.numbers().to_reals())
}

/// Runs a system until it halts. Before each step, `report` is told how many have been made.
fn run_to_end(
    model: &Model,
    seed: u64,
    report: impl Fn(u64) -> Result<(), Error>,
) -> Result<Run, Error> {
    let mut run = model.start(seed)?;
    loop {
        report(run.steps())?;
        if !run.step()? {
            return Ok(run);
        }
    }
}

/// Only the messages carry over: the places are in a system that the user never wrote.
impl From<crate::Error> for Error {
    fn from(error: crate::Error) -> Self {
        let messages = error.diagnostics().iter().map(|diagnostic| diagnostic.message.as_str());
        let message = Vec::from_iter(messages).join("\n");
        match error.kind() {
            ErrorKind::Input => Self::Input(message),
            ErrorKind::Limit => Self::Limit(message),
            ErrorKind::Run => Self::Failed(message),
        }
    }
}

/// The message's first line is the fault, and any others are hints.
impl From<Error> for crate::Error {
    fn from(error: Error) -> Self {
        let kind = match error {
            Error::Input(_) => ErrorKind::Input,
            Error::Limit(_) => ErrorKind::Limit,
            Error::Failed(_) | Error::Interrupted => ErrorKind::Run,
        };
        let text = error.to_string();
        let mut lines = text.lines();
        let fault = Diagnostic::error(Span::default(), lines.next().unwrap_or_default());
        Self::new(kind, vec![lines.fold(fault, Diagnostic::hint)], Default::default())
    }
}
