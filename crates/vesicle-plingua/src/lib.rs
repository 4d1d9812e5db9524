//! Reads P-Lingua 4 and 5.
//!
//! A P-Lingua file is a program that builds a P system. [`Script::parse`] reads it with its
//! includes; [`Script::build`] runs it, and turns the ground rules that it makes into a [`System`].

mod arena;
mod dialect;
mod ground;
mod include;
mod interpreter;
mod lexer;
mod lower;
mod names;
mod objects;
mod parser;
mod report;
mod standard;
mod syntax;
mod threads;

use std::path::Path;
use std::sync::Arc;

use vesicle_model::{Diagnostic, Sources, System};
use vesicle_values::Arguments;

pub use dialect::Dialect;
pub use include::Read;
use syntax::Syntax;

/// How deep blocks, expressions, membranes and includes may nest.
const NESTING_LIMIT: usize = 1000;

/// Runs `work` on a stack that has room for [`NESTING_LIMIT`] levels of anything.
fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(16 << 20, 64 << 20, work)
}

/// A parsed file with its includes. It serves both dialects.
pub struct Script(Syntax);

/// What a file leaves open.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Without one, the file's own text decides.
    pub dialect: Option<Dialect>,
    /// What `random()` draws from.
    pub seed: u64,
}

/// What a script builds.
#[derive(Clone, Debug)]
pub struct Built {
    /// The system, with ground rules and no parameters.
    pub system: System,
    /// What was ignored, or is probably not as meant, in written order.
    pub warnings: Vec<Diagnostic>,
    /// Whether it depends on [`Options::seed`].
    pub is_random: bool,
}

impl Script {
    /// Parses the `text` of the file at `path`. It and its includes, which `read` gives, are
    /// added to `sources`.
    ///
    /// # Errors
    /// The first fault of syntax. One inside a module counts only once the module is called.
    pub fn parse(
        sources: &mut Sources,
        path: &Path,
        text: String,
        read: &Read,
    ) -> Result<Script, Vec<Diagnostic>> {
        with_stack(|| include::load(sources, path, text, read))
            .map(Script)
            .map_err(|fault| vec![*fault])
    }

    /// Evaluates the globals, of which `arguments` come first, and runs `main`. The last
    /// holder of a script gives its memory to the system.
    ///
    /// # Errors
    /// What stopped it, which may be that the dialects disagree and the file shows neither.
    pub fn build(
        self: Arc<Self>,
        arguments: &Arguments,
        options: Options,
    ) -> Result<Built, Vec<Diagnostic>> {
        with_stack(|| {
            let mut outcome = dialect::interpret(&self.0, arguments, options)?;
            let heading = self.0.heading.clone();
            drop(self);
            let system = lower::lower(&heading, &mut outcome).map_err(|fault| vec![*fault])?;
            Ok(Built { system, warnings: outcome.warnings.finish(), is_random: outcome.is_random })
        })
    }
}
