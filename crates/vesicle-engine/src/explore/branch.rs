//! Every configuration that one step can lead to.

use std::ops::ControlFlow;

use hashbrown::{HashMap, HashSet};
use vesicle_model::Diagnostic;

use super::shape::{Shaper, unfold};
use crate::choose::Allowance;
use crate::program::Program;
use crate::simulation::Options;
use crate::step::{Configuration, Moment, RunError, Stepper};
use crate::store::Contents;
use crate::trace::Phase;

/// Buffers that are kept from one configuration to the next.
#[derive(Debug, Default)]
pub(crate) struct Brancher {
    /// One for each phase, since each keeps its bids while later phases are tried.
    steppers: Vec<Stepper>,
    /// Copies that have served, whose memory the next ones take over.
    spares: Vec<Configuration>,
    shaper: Shaper,
    /// The phases that have been entered in this step, with what they began from.
    seen: HashSet<(usize, bool, Vec<u8>)>,
}

/// The step to branch on.
pub(crate) struct Fork<'a> {
    /// In its exhaustive form.
    pub program: &'a Program,
    pub options: &'a Options,
    pub step: u64,
    pub traced: bool,
    pub allowance: Allowance<'a>,
}

/// A step made up to some phase.
pub(crate) struct Branch {
    pub configuration: Configuration,
    pub phases: Vec<Phase>,
    used: bool,
}

/// Refuses a system whose computations cannot be listed.
pub(crate) fn check_discrete(program: &Program, step: u64) -> Result<(), RunError> {
    let Some(carrier) = program.carriers.first() else { return Ok(()) };
    let message = format!(
        "`{}` carries a value, so the computations of this system cannot be listed",
        carrier.name()
    );
    Err(RunError {
        step,
        diagnostic: Diagnostic::error(Default::default(), message)
            .hint("run it with several seeds"),
    })
}

impl Brancher {
    /// Passes the successors, some maybe more than once, with a shaper to tell them apart.
    /// Returns whether it passed them all.
    pub fn successors(
        &mut self,
        fork: &Fork,
        configuration: Configuration,
        mut visit: impl FnMut(&Branch, &mut Shaper) -> ControlFlow<()>,
    ) -> Result<bool, RunError> {
        let program = fork.program;
        if program.halt_after.is_some_and(|last| fork.step > last) {
            return Ok(true);
        }
        self.steppers.resize_with(program.phase_count(), Stepper::default);
        self.seen.clear();
        let start = Branch { configuration, phases: Vec::new(), used: false };
        Ok(self.descend(fork, &start, 0, &mut visit)? == ControlFlow::Continue(true))
    }

    /// Goes through the phases depth first, so that a visitor can stop early. Continues with
    /// whether all choices were listed.
    fn descend(
        &mut self,
        fork: &Fork,
        branch: &Branch,
        phase: usize,
        visit: &mut impl FnMut(&Branch, &mut Shaper) -> ControlFlow<()>,
    ) -> Result<ControlFlow<(), bool>, RunError> {
        let program = fork.program;
        if phase == program.phase_count() {
            return Ok(if branch.used {
                visit(branch, &mut self.shaper).map_continue(|()| true)
            } else {
                ControlFlow::Continue(true)
            });
        }
        if phase > 0 {
            let shape = self.shaper.shape(program, &branch.configuration, 0);
            if !(fork.allowance.go_on)(64 + shape.len()) {
                return Ok(ControlFlow::Break(()));
            } else if !self.seen.insert((phase, branch.used, shape.to_vec())) {
                return Ok(ControlFlow::Continue(true));
            }
        }
        let moment = Moment::new(program, fork.options, fork.step, phase, fork.traced);
        let twins = self.twins(program, &branch.configuration);
        let fail = |fault: crate::step::Fault, at: &Configuration| {
            fault.in_step(fork.step, program, &at.tree)
        };
        let picks =
            self.steppers[phase].picks(&moment, &branch.configuration, &twins, &fork.allowance);
        let (picks, mut complete) =
            picks.map_err(|fault| fail(fault.into(), &branch.configuration))?;
        for pick in picks {
            let mut configuration = branch.configuration.copy_over(self.spares.pop());
            let stepper = &mut self.steppers[phase];
            let used = stepper
                .carry_out(&moment, &mut configuration, &pick)
                .map_err(|fault| fail(fault, &configuration))?;
            let mut phases = branch.phases.clone();
            phases.extend((used && fork.traced).then(|| stepper.take_events(&moment)));
            let next = Branch { configuration, phases, used: used || branch.used };
            let flow = self.descend(fork, &next, phase + 1, visit)?;
            self.spares.push(next.configuration);
            match flow {
                ControlFlow::Continue(whole) => complete &= whole,
                stop => return Ok(stop),
            }
        }
        Ok(ControlFlow::Continue(complete))
    }

    /// For each two equal siblings, where each membrane in them goes when they change places.
    fn twins(
        &mut self,
        program: &Program,
        configuration: &Configuration,
    ) -> Vec<HashMap<u32, u32>> {
        if !configuration.tree.shares_labels() {
            return Vec::new();
        }
        let twins = unfold(program, self.shaper.shape(program, configuration, 0)).twins;
        let swap = |(first, size): (u32, u32)| {
            let (one, other) = self.shaper.listing[first as usize..].split_at(size as usize);
            one.iter().zip(other).flat_map(|(&a, &b)| [(a, b), (b, a)]).collect()
        };
        twins.into_iter().map(swap).collect()
    }
}

impl Configuration {
    fn copy_over(&self, spare: Option<Configuration>) -> Configuration {
        let Some(mut copy) = spare else { return self.clone() };
        if copy.tree != self.tree {
            copy.tree = self.tree.clone();
        }
        copy.contents.resize(self.contents.len(), Contents::default());
        for pair in copy.contents.iter_mut().zip(&self.contents) {
            match pair {
                (Contents::Packed(copy), Contents::Packed(bytes)) => copy.clone_from(bytes),
                (copy, contents) => *copy = contents.clone(),
            }
        }
        copy
    }
}
