//! What can go wrong in a step.

use std::fmt;

use vesicle_model::{Diagnostic, Span};

use crate::program::Program;
use crate::store::{ENVIRONMENT, Overflow, Tree};

/// A step that could not be made. The configuration is then no longer one of the system's.
#[derive(Clone, Debug)]
pub struct RunError {
    /// The step that failed, counted from 1.
    pub step: u64,
    /// What went wrong; its message names the step.
    pub diagnostic: Diagnostic,
}

impl fmt::Display for RunError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.diagnostic.message)
    }
}

impl std::error::Error for RunError {}

/// Small, since every hot function returns one.
#[derive(Debug)]
pub(crate) enum Fault {
    Overflow { region: u32, object: u64, span: Span },
    Other(Box<Diagnostic>),
}

impl From<Diagnostic> for Fault {
    fn from(diagnostic: Diagnostic) -> Fault {
        Fault::Other(Box::new(diagnostic))
    }
}

impl Fault {
    pub fn overflow(region: u32) -> impl Fn(Overflow) -> Fault {
        move |Overflow(object)| Fault::Overflow { region, object, span: Span::default() }
    }

    pub fn in_step(self, step: u64, program: &Program, tree: &Tree) -> RunError {
        let mut diagnostic = self.describe(program, tree);
        diagnostic.message = format!("in step {step}, {}", diagnostic.message);
        RunError { step, diagnostic }
    }

    pub fn describe(self, program: &Program, tree: &Tree) -> Diagnostic {
        match self {
            Fault::Other(diagnostic) => *diagnostic,
            Fault::Overflow { region, object, span } => {
                let place = match region {
                    ENVIRONMENT => "the environment".to_owned(),
                    _ => format!(
                        "membrane `{}` (id {})",
                        program.label(tree.node(region).label),
                        region - 1
                    ),
                };
                let message = format!(
                    "the count of `{}` overflows in {place}",
                    program.alphabet.spell(object)
                );
                Diagnostic::error(span, message).hint(format!("a count is at most {}", u64::MAX))
            }
        }
    }
}
