//! Checking a file's claims, and following every computation.

use vesicle_engine::{Bounds, Options};
use vesicle_model::{Claim, Diagnostic, Span};
use vesicle_verify::{Survey, Verdict};

use crate::{Compiled, Error, ErrorKind, Model};

impl Model {
    /// The claims of its file, in written order.
    pub fn claims(&self) -> &[Claim] {
        self.system().map_or(&[], |system| &system.claims)
    }

    /// Refuses a name that no claim of these models has.
    pub fn find_claims<'a>(
        models: impl IntoIterator<Item = &'a Model>,
        wanted: &[String],
    ) -> Result<(), Error> {
        let names =
            Vec::from_iter(models.into_iter().flat_map(Model::claims).map(|it| &*it.name.text));
        match wanted.iter().find(|wanted| !names.contains(&wanted.as_str())) {
            Some(wanted) => {
                Err(Diagnostic::error(Span::default(), format!("no claim is named `{wanted}`"))
                    .suggest(wanted, names)
                    .into())
            }
            None => Ok(()),
        }
    }

    /// Finds the mistakes in its claims, without making a step.
    pub fn check_claims(&self) -> Result<(), Error> {
        let check = |system| vesicle_verify::check(system, self.arguments());
        match self.system().map(check).filter(|faults| !faults.is_empty()) {
            Some(faults) => Err(Error::new(ErrorKind::Input, faults, self.sources().clone())),
            None => Ok(()),
        }
    }

    /// Checks its claims, in parallel. Their `with` and `for` override the values given here.
    pub fn verify(&self, bounds: &Bounds) -> Vec<Verdict> {
        self.verify_only(|_| true, bounds, |_| ())
    }

    /// Like [`Model::verify`], for the claims whose names are wanted. `announce` is given the
    /// verdicts in order, each as soon as it can be.
    pub fn verify_only(
        &self,
        is_wanted: impl Fn(&str) -> bool,
        bounds: &Bounds,
        announce: impl FnMut(&Verdict) + Send,
    ) -> Vec<Verdict> {
        let verify =
            |system| vesicle_verify::verify(system, self.arguments(), is_wanted, bounds, announce);
        self.system().map(verify).unwrap_or_default()
    }
}

impl Compiled {
    /// Follows every computation, as far as the bounds allow.
    pub fn explore(&self, bounds: &Bounds) -> Result<Survey, Error> {
        if self.seed().is_some() {
            let message = "this file calls `random()`, so each seed builds another system";
            let hint = "fix one with `vesicle convert FILE --seed S -o one.psys`, and explore that";
            return Err(Diagnostic::error(Span::default(), message).hint(hint).into());
        }
        let run = self.start(Options { memory: Some(bounds.memory), ..Options::default() })?;
        vesicle_engine::explore(run.simulation(), bounds).map(Survey::of).map_err(|error| {
            // A fault before any step is one of the system as written.
            let kind = if error.step == 0 { ErrorKind::Input } else { ErrorKind::Run };
            Error::new(kind, vec![error.diagnostic], self.sources().clone())
        })
    }
}
