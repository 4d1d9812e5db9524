//! Laying a history's path along a record.

use std::io::BufRead;
use std::path::{Path, PathBuf};

use vesicle_engine::{LabelId, Options, Region, RegionView, Shape, Simulation, Stored};
use vesicle_model::{Diagnostic, System};
use vesicle_report::record::Replay;
use vesicle_report::{Configuration, Contents, split_symbol};

use super::History;
use crate::checkpoint::{Labels, Meaning, charge};
use crate::files::{open_text, refusal, unreadable};
use crate::{Compiled, Error, Format, Model, Run};

/// A record of a run, a witness or a counterexample, of which the header has been read.
pub struct Record {
    path: PathBuf,
    replay: Replay<Box<dyn BufRead + Send>>,
}

impl Record {
    /// Opens a file that was written as by `--record`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let replay = open_text(path).and_then(Replay::open);
        Ok(Self { replay: replay.map_err(|cause| unreadable(path, cause))?, path: path.into() })
    }

    /// The seed of the run that it was taken from.
    pub fn seed(&self) -> u64 {
        self.replay.header().seed
    }

    fn refusal(&self, fault: &str) -> Diagnostic {
        refusal(&self.path, fault)
    }

    /// The number of the next step, which has then been read.
    fn advance(&mut self) -> Result<Option<u64>, Error> {
        let step = self.replay.advance().map_err(|cause| unreadable(&self.path, cause))?;
        Ok(step.map(|step| step.step))
    }

    /// Takes a run along for as long as its seed makes the very steps recorded, which spares
    /// comparing whole configurations. Returns the number of the first step that differs.
    fn follow_seed(&mut self, run: &mut Run) -> Result<Option<u64>, Error> {
        let (mut ahead, program) = (run.clone(), run.compiled().program().clone());
        while let Some(number) = self.advance()? {
            let made = ahead.step_traced().ok().flatten();
            if !made.is_some_and(|step| self.replay.has_read(&program, &step)) {
                (run.steps() + 1..number).try_for_each(|_| run.step().map(drop))?;
                return Ok(Some(number));
            }
        }
        *run = ahead;
        Ok(None)
    }

    /// A text that cannot be read by itself proves nothing; its steps are still checked.
    fn is_of_another_system(&self, compiled: &Compiled) -> bool {
        let header = self.replay.header();
        let differs =
            |system: &System| Meaning::of(system).digest != Meaning::of(compiled.system()).digest;
        header.rules.len() != compiled.program().rules().count()
            || header.sources.first().is_some_and(|source| {
                let format = Format::of(Path::new(&source.name)).unwrap_or(Format::Psys);
                Model::parse_as(format, &source.name, &*source.text)
                    .is_ok_and(|model| model.system().is_some_and(differs))
            })
    }
}

/// A recorded configuration, without its membranes' ids.
struct Goal {
    shape: Shape,
    values: Vec<String>,
}

/// The objects with values, each with its region's label, in one order.
fn values(configuration: &Configuration) -> Vec<String> {
    let membranes = configuration.membranes.iter().map(|it| (it.label.as_str(), &it.contents));
    let regions = membranes.chain([("env", &configuration.environment)]);
    let spelled = regions.flat_map(|(label, contents)| {
        contents.values.iter().map(move |it| format!("{label} {} {}", it.name, it.value))
    });
    let mut spelled: Vec<String> = spelled.collect();
    spelled.sort();
    spelled
}

impl Goal {
    /// None if the system has no such configuration.
    fn new(run: &Run, labels: &Labels, recorded: &Configuration, steps: u64) -> Option<Self> {
        let (program, membranes) = (run.compiled().program(), &recorded.membranes);
        let stored = |region, label, parent, sign, contents: &Contents| {
            let objects = contents.objects.iter().map(|(object, &count)| {
                let (name, indices) = split_symbol(object)?;
                Some((program.find_object(name, &indices)?, count.try_into().ok()?))
            });
            let (objects, charge) = (objects.collect::<Option<_>>()?, charge(sign)?);
            Some(Stored { region, label, parent, charge, objects, values: Vec::new() })
        };
        let renumbered = |id: Option<u32>| match id {
            Some(id) => {
                Some(Region::Membrane(membranes.binary_search_by_key(&id, |it| it.id).ok()? as u32))
            }
            None => Some(Region::Environment),
        };
        let outside = Region::Environment;
        let mut regions =
            vec![stored(outside, LabelId::ENVIRONMENT, outside, "0", &recorded.environment)?];
        for membrane in membranes {
            let (name, indices) = split_symbol(&membrane.label)?;
            let (region, parent) = (renumbered(Some(membrane.id))?, renumbered(membrane.parent)?);
            let label = labels.find(name, &indices)?;
            regions.push(stored(region, label, parent, &membrane.charge, &membrane.contents)?);
        }
        let next_id = membranes.len() as u32;
        let restored =
            Simulation::restore(program.clone(), Options::default(), steps, next_id, regions);
        Some(Self { shape: restored.ok()?.shape(), values: values(recorded) })
    }

    fn is_met(&self, run: &Run) -> bool {
        let simulation = run.simulation();
        let has_values = |view: RegionView| view.values().len() > 0;
        let has_any = simulation.membranes().chain([simulation.environment()]).any(has_values);
        simulation.shape() == self.shape
            && self.values == if has_any { values(&run.configuration()) } else { Vec::new() }
    }
}

impl History {
    /// Stands where a run does, with the steps of a record as the path ahead.
    ///
    /// A step that the run's seed would make needs no memory, so give it [`Record::seed`].
    ///
    /// # Errors
    /// If the record is of another system, begins elsewhere, or has a step that is not legal.
    pub fn replay(run: Run, mut record: Record) -> Result<History, Error> {
        let (compiled, start) = (run.compiled().clone(), run.steps());
        let (labels, begins) = (Labels::of(compiled.program()), record.replay.header().steps);
        let goal = |run: &Run, record: &Record, steps| {
            Goal::new(run, &labels, &record.replay.configuration(), steps)
        };
        if record.is_of_another_system(&compiled) {
            return Err(record.refusal("is a record of another system").into());
        } else if begins != start {
            let refusal = record.refusal(&format!("begins after step {begins}, not {start}"));
            return Err(refusal.hint("resume from the checkpoint that its run began at").into());
        } else if !goal(&run, &record, start).is_some_and(|goal| goal.is_met(&run)) {
            let refusal = record.refusal("begins at another configuration");
            return Err(refusal.hint("give the parameters that it was recorded with").into());
        }
        let (mut history, mut walker) = (History::new(run.clone()), run);
        let illegal = |record: &Record, number| {
            record.refusal(&format!("is not a computation: step {number} is not legal"))
        };
        let mut next = record.follow_seed(&mut walker)?;
        if next.is_none()
            && !goal(&walker, &record, walker.steps()).is_some_and(|it| it.is_met(&walker))
        {
            return Err(illegal(&record, walker.steps()).into());
        }
        while let Some(number) = next {
            let illegal = || illegal(&record, number);
            let goal = goal(&walker, &record, number).ok_or_else(illegal)?;
            let mut by_seed = walker.clone();
            if by_seed.step().is_ok_and(|made| made && goal.is_met(&by_seed)) {
                walker = by_seed;
            } else {
                let found = walker.simulation().move_to(&goal.shape).map_err(|error| {
                    let refusal = record.refusal(&format!("cannot be followed at step {number}"));
                    refusal.hint(error.diagnostic.message)
                })?;
                history.picks.0.insert(number, found.ok_or_else(illegal)?);
                history.picks.follow(&mut walker);
            }
            next = record.advance()?;
        }
        history.record_end = Some(walker.steps());
        history.snapshots.add(walker.steps(), walker);
        Ok(history)
    }
}
