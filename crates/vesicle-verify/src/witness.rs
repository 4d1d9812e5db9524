//! One computation, kept small until it is replayed.

use std::io::{self, Write};
use std::ops::ControlFlow;

use vesicle_engine::{Exploration, Options, Shape, Simulation, StateId, Step};
use vesicle_model::{Sources, System};
use vesicle_report::record::Chooser;
use vesicle_report::{Stop, Tracer, record};

/// The first steps of a computation, as far as they show something.
#[derive(Clone, Debug)]
pub struct Witness {
    start: Simulation,
    steps: u64,
    /// Where each step leads; empty if the start's own choices make the steps.
    route: Vec<Shape>,
}

impl Witness {
    pub(crate) fn along(graph: &Exploration, path: &[StateId]) -> Self {
        let route: Vec<_> =
            path[1..].iter().map(|&state| graph.simulation(state).shape()).collect();
        Witness { start: graph.start().clone(), steps: route.len() as u64, route }
    }

    pub(crate) fn run(start: Simulation, steps: u64) -> Self {
        Witness { start, steps, route: Vec::new() }
    }

    /// Its length.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// The seed and the choice that it starts with.
    pub fn options(&self) -> &Options {
        self.start.options()
    }

    /// Shows `observe` each step with the configuration after it, and returns the last one shown.
    pub fn replay(
        &self,
        mut observe: impl FnMut(&Step, &Simulation) -> io::Result<ControlFlow<()>>,
    ) -> io::Result<Simulation> {
        let (mut simulation, mut route) = (self.start.clone(), self.route.iter());
        for _ in 0..self.steps {
            let step = match route.next() {
                None => simulation.step_traced(),
                Some(shape) => simulation.move_to(shape).map(|found| {
                    let found = found?;
                    simulation = found.simulation;
                    Some(found.step)
                }),
            };
            let step = step.map_err(|error| io::Error::other(error.diagnostic.message))?;
            let step = step.ok_or_else(|| io::Error::other("a step has too many choices"))?;
            if observe(&step, &simulation)?.is_break() {
                break;
            }
        }
        Ok(simulation)
    }

    /// Writes at most so many of its steps, as `--trace` does.
    pub fn write_trace(&self, out: &mut dyn Write, system: &System, most: u64) -> io::Result<()> {
        let mut tracer = Tracer::start(out, system, &self.start)?;
        self.replay(|step, simulation| {
            tracer.step(out, step, simulation)?;
            Ok(if step.number < most { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
        })?;
        Ok(())
    }

    /// Writes it as `--record` does, which `vesicle step --replay` reads.
    pub fn write_record(
        &self,
        out: &mut dyn Write,
        system: &System,
        sources: &Sources,
    ) -> io::Result<()> {
        let chosen_by = if self.route.is_empty() { Chooser::Seed } else { Chooser::Search };
        record::write_header(out, system, sources, &self.start, chosen_by)?;
        let end = self.replay(|step, simulation| {
            record::write_step(out, simulation.program(), step).map(ControlFlow::Continue)
        })?;
        let stop = if end.is_halted() { Stop::Halted } else { Stop::Steps };
        record::write_end(out, &record::End { stop, steps: end.steps(), error: None })
    }
}
