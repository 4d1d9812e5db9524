//! How a command fails, and its exit code.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::sync::Arc;

use vesicle::report::{Style, render};
use vesicle::syntax::{Diagnostic, Sources, Span};
use vesicle::{Error, ErrorKind};

use crate::memory::with_hint;

pub const INTERRUPTED: u8 = 130;

pub enum Failure {
    Error(Error),
    Interrupted,
    /// The results have said why, and this is the exit code.
    Reported(u8),
}

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Error(error.into())
    }
}

impl Failure {
    /// Something went wrong after the work had begun.
    pub fn midway(diagnostic: Diagnostic) -> Self {
        Error::new(ErrorKind::Run, vec![diagnostic], Arc::default()).into()
    }

    pub fn report(self) -> ExitCode {
        let error = match self {
            Self::Error(error) => error,
            Self::Interrupted => return INTERRUPTED.into(),
            Self::Reported(code) => return code.into(),
        };
        show(&Vec::from_iter(error.diagnostics().iter().map(with_hint)), error.sources());
        ExitCode::from(match error.kind() {
            ErrorKind::Run => 1,
            ErrorKind::Input => 2,
            ErrorKind::Limit => 3,
        })
    }
}

/// An error that has no place in a text.
pub fn fault(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Span::default(), message)
}

/// Writes a line to stderr. If that fails, there is nowhere left to say so.
pub fn tell(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}

pub fn style(out: &impl IsTerminal) -> Style {
    let refused = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    if out.is_terminal() && !refused { Style::Coloured } else { Style::Plain }
}

pub fn show(diagnostics: &[Diagnostic], sources: &Sources) {
    tell(&render(diagnostics, sources, style(&io::stderr())));
}
