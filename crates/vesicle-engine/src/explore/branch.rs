//! Every configuration that one step can lead to.

use std::ops::ControlFlow;

use hashbrown::{HashMap, HashSet};
use vesicle_model::Diagnostic;

use super::shape::{Shaper, unfold};
use crate::choose::Allowance;
use crate::program::Program;
use crate::simulation::Options;
use crate::step::{Configuration, Moment, RunError, Stepper};
use crate::trace::Phase;

/// Buffers that are kept from one configuration to the next.
#[derive(Debug, Default)]
pub(crate) struct Brancher {
    pub stepper: Stepper,
    pub shaper: Shaper,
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
        mut visit: impl FnMut(Branch, &mut Shaper) -> ControlFlow<()>,
    ) -> Result<bool, RunError> {
        let program = fork.program;
        if program.halt_after.is_some_and(|last| fork.step > last) {
            return Ok(true);
        }
        let (mut branches, mut complete) =
            (vec![Branch { configuration, phases: Vec::new(), used: false }], true);
        for phase in 0..program.phase_count() {
            let moment = Moment::new(program, fork.options, fork.step, phase, fork.traced);
            let mut seen = HashSet::new();
            for branch in std::mem::take(&mut branches) {
                let twins = self.twins(program, &branch.configuration);
                let fail = |fault: crate::step::Fault, at: &Configuration| {
                    fault.in_step(fork.step, program, &at.tree)
                };
                let picks =
                    self.stepper.picks(&moment, &branch.configuration, &twins, &fork.allowance);
                let (picks, whole) =
                    picks.map_err(|fault| fail(fault.into(), &branch.configuration))?;
                complete &= whole;
                for pick in picks {
                    let mut configuration = branch.configuration.clone();
                    let used = self
                        .stepper
                        .carry_out(&moment, &mut configuration, &pick)
                        .map_err(|fault| fail(fault, &configuration))?;
                    let mut phases = branch.phases.clone();
                    phases.extend((used && fork.traced).then(|| self.stepper.take_events(&moment)));
                    let next = Branch { configuration, phases, used: used || branch.used };
                    let flow = if phase + 1 < program.phase_count() {
                        let shape = self.shaper.shape(program, &next.configuration, 0);
                        let go_on = (fork.allowance.go_on)(16 * shape.len());
                        branches.extend(seen.insert((shape.to_vec(), next.used)).then_some(next));
                        go_on
                    } else {
                        !next.used || visit(next, &mut self.shaper).is_continue()
                    };
                    if !flow {
                        return Ok(false);
                    }
                }
            }
        }
        Ok(complete)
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
