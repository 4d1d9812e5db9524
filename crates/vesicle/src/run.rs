//! One computation of a system.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use vesicle_engine::{Moves, RunError, Simulation, Step};
use vesicle_model::{Choice, Diagnostic, Severity, Span};
use vesicle_report::{Configuration, Contents, Selection, Stop, split_symbol};

use crate::{Checkpoint, Compiled, Error, ErrorKind};

/// The least time between two marks, which is about the most that a rewind takes.
const MARK_PERIOD: Duration = Duration::from_secs(30);

/// What may end a run before it halts, and how another thread can watch it. By default, nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Limits<'a> {
    /// Stop after this many more steps.
    pub steps: Option<u64>,
    /// Stop before the next step once this is set.
    pub interrupt: Option<&'a AtomicBool>,
    /// Kept at the number of steps made by this call.
    pub progress: Option<&'a AtomicU64>,
}

impl Limits<'_> {
    /// Reports the steps made, and says whether there is no interrupt.
    fn go_on(&self, made: u64) -> bool {
        self.progress.inspect(|progress| progress.store(made, Relaxed));
        self.interrupt.is_none_or(|flag| !flag.load(Relaxed))
    }

    /// At most this many more steps.
    pub fn steps(steps: u64) -> Self {
        Self { steps: Some(steps), ..Self::default() }
    }
}

/// From where the steps of a run can be made again.
#[derive(Clone)]
pub(crate) enum Origin {
    Start,
    Saved(Checkpoint),
    Unknown,
}

/// One computation. A clone goes on from the same place, in the same way.
///
/// After an error of [`ErrorKind::Limit`] it stands before the step that was refused, and can be
/// saved, or go on with a higher [limit](Self::set_memory_limit).
#[derive(Clone)]
pub struct Run {
    compiled: Compiled,
    simulation: Simulation,
    pub(crate) origin: Origin,
}

impl Run {
    pub(crate) fn new(compiled: Compiled, simulation: Simulation, origin: Origin) -> Self {
        Self { compiled, simulation, origin }
    }

    #[cold]
    fn failure(&mut self, error: RunError) -> Error {
        if error.diagnostic.severity == Severity::Limit && self.has_failed() {
            self.rewind();
        }
        self.error(error)
    }

    /// Steps change a configuration in place, so the only way back from within one is to make
    /// the earlier ones again.
    fn rewind(&mut self) -> Option<()> {
        let _span = tracing::info_span!("rewind").entered();
        let (steps, options) = (self.steps(), *self.simulation.options());
        self.simulation.discard_failed();
        // These steps have fitted once, and an estimate that differs a little is not to stop them.
        self.set_memory_limit(options.memory_limit().saturating_mul(2));
        let again = match &self.origin {
            Origin::Start => self.restarted(None),
            Origin::Saved(checkpoint) => self.restarted(Some(checkpoint)),
            Origin::Unknown => return None,
        };
        let mut again = again.ok()?.simulation;
        again.run(steps - again.steps(), &mut |_| true).ok()?;
        again.set_memory_limit(options.memory_limit());
        self.simulation = again;
        Some(())
    }

    /// The same computation at one of its checkpoints, or without one at its start.
    pub fn restarted(&self, checkpoint: Option<&Checkpoint>) -> Result<Run, Error> {
        let options = *self.simulation.options();
        match checkpoint {
            Some(checkpoint) => self.compiled.resume(checkpoint, options.memory),
            None => self.compiled.start(options),
        }
    }

    /// Whether so many copies of its configuration are within the limit on memory.
    pub(crate) fn fits(&self, copies: u64) -> bool {
        self.simulation.bytes() <= self.simulation.options().memory_limit() / copies
    }

    /// Makes where it stands the origin, if there is room for that.
    fn mark(&mut self) {
        let mut bytes = Vec::new();
        if self.fits(8)
            && self.save(&mut bytes).is_ok()
            && let Ok(checkpoint) = Checkpoint::read("", &bytes[..])
        {
            self.origin = Origin::Saved(checkpoint);
        }
    }

    fn error(&self, error: RunError) -> Error {
        Error::new(ErrorKind::Run, vec![error.diagnostic], self.compiled.sources().clone())
    }

    /// Whether a step has failed and was not undone, so that there is no configuration.
    pub fn has_failed(&self) -> bool {
        !self.simulation.is_sound()
    }

    pub(crate) fn choice(&self) -> Choice {
        self.simulation.options().choice.unwrap_or(self.compiled.program().choice())
    }

    /// Refuses a step that would take more than about so many bytes. The default is 8 GiB.
    pub fn set_memory_limit(&mut self, bytes: u64) {
        self.simulation.set_memory_limit(bytes);
    }

    /// Up to `most` of the steps that it could make, for [`History::pick`](crate::History::pick).
    /// An interrupt leaves the list incomplete.
    pub fn moves(&self, most: usize, interrupt: Option<&AtomicBool>) -> Result<Moves, Error> {
        self.simulation.moves(most, interrupt).map_err(|error| self.error(error))
    }

    /// Makes one step; false if the system has halted.
    #[inline]
    pub fn step(&mut self) -> Result<bool, Error> {
        self.simulation.step().map_err(|error| self.failure(error))
    }

    /// Makes the same step, and tells what happened in it; none if the system has halted.
    pub fn step_traced(&mut self) -> Result<Option<Step>, Error> {
        self.simulation.step_traced().map_err(|error| self.failure(error))
    }

    /// Steps until the system halts or a limit is met. Halting at the last step allowed is halting.
    pub fn run(&mut self, limits: Limits) -> Result<Stop, Error> {
        self.run_marking(limits, MARK_PERIOD)
    }

    fn run_marking(&mut self, limits: Limits, mut period: Duration) -> Result<Stop, Error> {
        let _span = tracing::info_span!("run", seed = self.simulation.seed()).entered();
        let (start, most) = (self.steps(), limits.steps.unwrap_or(u64::MAX));
        let mut go_on = limits.go_on(0);
        while go_on {
            let (due, mut calls, mut is_due) = (Instant::now() + period, 0u8, false);
            let mut watcher = |steps| {
                (go_on, calls) = (limits.go_on(steps - start), (calls + 1) % 64);
                is_due = calls == 0 && Instant::now() >= due;
                go_on && !is_due
            };
            let left = most - (self.steps() - start);
            self.simulation.run(left, &mut watcher).map_err(|error| self.failure(error))?;
            if !is_due {
                break;
            }
            let started = Instant::now();
            self.mark();
            period = period.max(100 * started.elapsed());
        }
        Ok(self.stop(self.steps() - start == most, go_on))
    }

    /// Like [`Run::run`], and shows `observe` each step with the run as it stands after it.
    pub fn run_traced(
        &mut self,
        limits: Limits,
        mut observe: impl FnMut(&Step, &Run),
    ) -> Result<Stop, Error> {
        self.run_while(limits, |step, run| {
            observe(step, run);
            true
        })
    }

    /// Like [`Run::run_traced`], and is interrupted once `observe` says false.
    pub(crate) fn run_while(
        &mut self,
        limits: Limits,
        mut observe: impl FnMut(&Step, &Run) -> bool,
    ) -> Result<Stop, Error> {
        let _span = tracing::info_span!("run", seed = self.simulation.seed()).entered();
        for made in 0..limits.steps.unwrap_or(u64::MAX) {
            if !limits.go_on(made) {
                return Ok(Stop::Interrupted);
            }
            let Some(step) = self.step_traced()? else { return Ok(Stop::Halted) };
            if !observe(&step, self) {
                return Ok(Stop::Interrupted);
            }
        }
        Ok(self.stop(true, true))
    }

    fn stop(&self, made_all: bool, undisturbed: bool) -> Stop {
        match (made_all, undisturbed) {
            (true, _) if !self.is_halted() => Stop::Steps,
            (false, false) => Stop::Interrupted,
            _ => Stop::Halted,
        }
    }

    /// The steps made so far.
    pub fn steps(&self) -> u64 {
        self.simulation.steps()
    }

    /// Whether there is no further step.
    pub fn is_halted(&self) -> bool {
        self.simulation.is_halted()
    }

    /// The regions with a label, as [`Run::contents`] reads it.
    pub fn select(&self, label: &str) -> Result<Selection, Error> {
        let mut selection = Selection::default();
        selection.add(self.compiled.program(), label)?;
        Ok(selection)
    }

    /// What the regions with a label hold together: `row[3]`, the family `row`, `env` or `all`.
    pub fn contents(&self, label: &str) -> Result<Contents, Error> {
        Ok(Contents::of(self.compiled.program(), self.select(label)?.regions(&self.simulation)))
    }

    /// The copies of an object, such as `D[1,2]`, in the regions that [`Run::contents`] would take.
    ///
    /// A name that the system never counts, or not with so many indices, is an error.
    pub fn count(&self, label: &str, object: &str) -> Result<u128, Error> {
        let selection = self.select(label)?;
        let (name, indices) = split_symbol(object).ok_or_else(|| {
            Diagnostic::error(
                Span::default(),
                format!("`{object}` is not an object such as `a` or `D[1,2]`"),
            )
        })?;
        let program = self.compiled.program();
        let Some(object) = program.find_object(name, &indices) else {
            if program.families().any(|(own, axes)| own == name && axes.len() == indices.len()) {
                return Ok(0);
            }
            let fault = Diagnostic::error(
                Span::default(),
                format!("the system has no counted object `{object}`"),
            );
            let sibling = program
                .families()
                .find(|family| family.0 == name)
                .map(|(_, axes)| format!("`{name}` has {} indices", axes.len()));
            let fault = fault.suggest(name, program.families().map(|family| family.0));
            return Err(sibling.into_iter().fold(fault, Diagnostic::hint).into());
        };
        let counts = selection.regions(&self.simulation).map(|region| region.count(object));
        Ok(counts.map(u128::from).sum())
    }

    /// What the output region holds.
    pub fn output(&self) -> Contents {
        Contents::of(self.compiled.program(), self.simulation.output())
    }

    /// A copy of every region.
    pub fn configuration(&self) -> Configuration {
        Configuration::of(&self.simulation)
    }

    /// The engine's view, which reads regions by id without copying them.
    pub fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    /// What is being run.
    pub fn compiled(&self) -> &Compiled {
        &self.compiled
    }
}

#[cfg(test)]
mod tests {
    use super::{Duration, Limits, Origin};
    use crate::{ErrorKind, Model};

    #[test]
    fn a_refused_step_is_undone_from_the_last_mark() {
        let text = "cell c { objects t[0]; t[i] -> t[i+1] a^1000 for i in 0..199;
            a -> create {h: b} if t[200]; } rules h {}";
        let mut run = Model::parse(text).unwrap().start(1).unwrap();
        run.set_memory_limit(1 << 20);
        let error = run.run_marking(Limits::default(), Duration::ZERO).unwrap_err();
        assert!(error.kind() == ErrorKind::Limit && matches!(run.origin, Origin::Saved(_)));
        assert_eq!((run.steps(), run.count("c", "a").unwrap()), (200, 200_000));
    }
}
