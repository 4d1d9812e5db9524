//! The steps that a simulation could make next.

use std::ops::ControlFlow;

use super::Bounds;
use super::branch::{Branch, Brancher, Fork, check_discrete};
use super::shape::{Shape, Shaper};
use crate::choose::Allowance;
use crate::simulation::Simulation;
use crate::step::RunError;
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
    pub fn moves(&self, most: usize) -> Result<Moves, RunError> {
        /// Many choices can lead to one shape.
        const SPARE_CHOICES: usize = 1 << 12;
        let (mut seen, mut moves) = (hashbrown::HashSet::new(), Vec::new());
        let complete = self.branch(most.saturating_add(SPARE_CHOICES), |branch, shape| {
            if seen.insert(shape.to_vec()) {
                if moves.len() == most {
                    return ControlFlow::Break(());
                }
                moves.push(self.make(branch));
            }
            ControlFlow::Continue(())
        })?;
        Ok(Moves { moves, complete })
    }

    /// A step that leads to a shape, if there is one among the first ten million choices.
    pub fn move_to(&self, wanted: &Shape) -> Result<Option<Move>, RunError> {
        let mut found = None;
        self.branch(Bounds::default().states, |branch, shape| {
            found = (shape == wanted.0).then(|| self.make(branch));
            if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        Ok(found)
    }

    fn branch(
        &self,
        choices: usize,
        mut visit: impl FnMut(Branch, &[u8]) -> ControlFlow<()>,
    ) -> Result<bool, RunError> {
        let (program, step) = (self.program().exhaustive(), self.steps() + 1);
        check_discrete(program, step)?;
        let allowance = Allowance { choices, go_on: &|_| true };
        let fork = Fork { program, options: &self.options, step, traced: true, allowance };
        Brancher::default().successors(&fork, self.configuration.clone(), |branch, shaper| {
            let shape = shaper.shape(program, &branch.configuration, step);
            visit(branch, shape)
        })
    }

    fn make(&self, Branch { configuration, phases, .. }: Branch) -> Move {
        let number = self.steps() + 1;
        Move { step: Step { number, phases }, simulation: self.moved_to(configuration, number) }
    }
}
