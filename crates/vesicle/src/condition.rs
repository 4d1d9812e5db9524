//! Conditions on where a run stands.

use std::sync::Arc;

use vesicle_model::Sources;
use vesicle_verify::Vocabulary;

use crate::{Compiled, Error, ErrorKind, Run};

/// A test of a configuration, made by [`Compiled::condition`].
#[derive(Clone)]
pub struct Condition {
    test: vesicle_verify::Condition,
    sources: Arc<Sources>,
}

impl Condition {
    /// Whether it is true of a run of the system that it was made for.
    pub fn holds(&self, run: &Run) -> Result<bool, Error> {
        let failure = |fault| Error::new(ErrorKind::Run, vec![fault], self.sources.clone());
        self.test.holds(run.simulation()).map_err(failure)
    }
}

impl Compiled {
    /// Compiles a condition such as `count(skin, D[1,2]) == 0 and steps > k`.
    pub fn condition(&self, text: &str) -> Result<Condition, Error> {
        let mut sources = Sources::clone(self.sources());
        let test =
            vesicle_dsl::parse_expression(sources.add("the condition", text)).and_then(|expr| {
                let vocabulary =
                    Vocabulary::new(self.system(), self.arguments(), self.program().clone())?;
                vocabulary.condition(&expr).map_err(|fault| vec![fault])
            });
        let sources = Arc::new(sources);
        match test {
            Ok(test) => Ok(Condition { test, sources }),
            Err(faults) => Err(Error::new(ErrorKind::Input, faults, sources)),
        }
    }
}
