//! The steps that a simulation could make next.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use vesicle_model::{Span, counted};

use super::Bounds;
use super::branch::{Branch, Brancher, Fork, check_discrete};
use super::shape::{Shape, Shaper};
use crate::choose::Allowance;
use crate::simulation::Simulation;
use crate::step::{RunError, out_of_memory};
use crate::trace::Step;

/// One possible step.
#[derive(Clone, Debug)]
pub struct Move {
    /// What it does.
    pub step: Step,
    /// The run after it.
    pub simulation: Simulation,
}

/// The possible steps, one for each [`Shape`] that they lead to.
#[derive(Clone, Debug)]
pub struct Moves {
    /// Empty if the system has halted.
    pub moves: Vec<Move>,
    /// Whether there are no others.
    pub complete: bool,
}

impl Simulation {
    /// What makes its configuration the same as another.
    pub fn shape(&self) -> Shape {
        Shape(Shaper::default().shape(self.program(), &self.configuration, self.steps()).to_vec())
    }

    /// Up to `most` of the steps that [`explore`](crate::explore) would follow from here.
    /// An interrupt leaves the list incomplete.
    pub fn moves(&self, most: usize, interrupt: Option<&AtomicBool>) -> Result<Moves, RunError> {
        /// Many choices can lead to one shape.
        const SPARE_CHOICES: usize = 1 << 12;
        let go_on = |_| interrupt.is_none_or(|flag| !flag.load(Relaxed));
        let allowance = Allowance { choices: most.saturating_add(SPARE_CHOICES), go_on: &go_on };
        let (mut seen, mut moves) = (hashbrown::HashSet::new(), Vec::new());
        let (mut bytes, limit) = (self.bytes(), self.options.memory_limit());
        let complete = self.branch(allowance, |branch, shape| {
            if seen.insert(shape.to_vec()) {
                if moves.len() == most {
                    return ControlFlow::Break(());
                }
                bytes += branch.configuration.bytes() + shape.len() as u64;
                moves.push(self.make(branch));
            }
            if bytes <= limit && go_on(0) {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        })?;
        if bytes > limit && !moves.is_empty() {
            let what = format!("a list of {}", counted(moves.len() as u64, "move"));
            let diagnostic = out_of_memory(what, limit, Span::default());
            return Err(RunError { step: self.steps() + 1, diagnostic });
        }
        Ok(Moves { moves, complete })
    }

    /// A step that leads to a shape, if there is one among the first ten million choices.
    pub fn move_to(&self, wanted: &Shape) -> Result<Option<Move>, RunError> {
        let mut found = None;
        let allowance = Allowance { choices: Bounds::default().states, go_on: &|_| true };
        self.branch(allowance, |branch, shape| {
            found = (shape == wanted.0).then(|| self.make(branch));
            if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        Ok(found)
    }

    fn branch(
        &self,
        allowance: Allowance,
        mut visit: impl FnMut(&Branch, &[u8]) -> ControlFlow<()>,
    ) -> Result<bool, RunError> {
        let (program, step) = (self.program().exhaustive(), self.steps() + 1);
        check_discrete(program, step)?;

        let fork = Fork { program, options: &self.options, step, traced: true, allowance };
        Brancher::default().successors(&fork, self.configuration.clone(), |branch, shaper| {
            let shape = shaper.shape(program, &branch.configuration, step);
            visit(branch, shape)
        })
    }

    fn make(&self, Branch { configuration, phases, .. }: &Branch) -> Move {
        let number = self.steps() + 1;
        let simulation = self.moved_to(configuration.clone(), number);
        Move { step: Step { number, phases: phases.clone() }, simulation }
    }
}
