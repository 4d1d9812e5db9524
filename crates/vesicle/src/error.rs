//! The one error of the library.

use std::fmt;
use std::sync::Arc;

use vesicle_model::{Diagnostic, Severity, Sources};
use vesicle_report::{Style, render};

/// What kind of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// A file, a parameter or a name is at fault.
    Input,
    /// A step failed, as when a count overflows.
    Run,
    /// The work would pass a resource limit.
    Limit,
}

/// One or more diagnostics. It displays as they are rendered, with their source underlined.
#[derive(Clone)]
pub struct Error {
    kind: ErrorKind,
    diagnostics: Vec<Diagnostic>,
    sources: Arc<Sources>,
}

impl Error {
    /// The kind becomes [`ErrorKind::Limit`] if limits are all that stops the work.
    pub fn new(kind: ErrorKind, diagnostics: Vec<Diagnostic>, sources: Arc<Sources>) -> Self {
        let has = |severity| diagnostics.iter().any(|each| each.severity == severity);
        let is_limit = has(Severity::Limit) && !has(Severity::Error);
        let kind = if is_limit { ErrorKind::Limit } else { kind };
        Self { kind, diagnostics, sources }
    }

    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The faults as data.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The texts that they point into.
    pub fn sources(&self) -> &Sources {
        &self.sources
    }
}

/// A fault of the input that has no place in a text.
impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::new(ErrorKind::Input, vec![diagnostic], Arc::default())
    }
}

impl From<vesicle_table::TableError> for Error {
    fn from(error: vesicle_table::TableError) -> Self {
        Self::new(ErrorKind::Input, vec![*error.diagnostic], Arc::new(error.sources))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&render(&self.diagnostics, &self.sources, Style::Plain))
    }
}

/// The same as `Display`, because `unwrap` and a failing `main` print this one.
impl fmt::Debug for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl std::error::Error for Error {}
