//! When to read valleys that start on the groups, if they do not stay there.
//!
//! Where groups overlap, as they do in many columns, the equations have no state of rest with a
//! valley on each: some valleys widen over all the points, and drive off the rest.

use super::WINNING_DEPTH;
use super::defaults::to_others;
use super::field::depth;
use crate::Points;
use crate::columns::squared_distance;

/// The share of the way to the next start that a valley may go.
const REACH: f64 = 0.25;

pub(super) struct Leash<'a> {
    patterns: &'a Points,
    starts: &'a Points,
    /// For each valley, the squared distance that it may go.
    reaches: Vec<f64>,
    /// For each valley, the pattern at which it last won, which is tried first.
    witnesses: Vec<usize>,
}

impl<'a> Leash<'a> {
    pub(super) fn new(patterns: &'a Points, starts: &'a Points) -> Self {
        let reach = |own| REACH * REACH * to_others(starts, own).fold(f64::INFINITY, f64::min);
        let reaches = starts.rows().map(reach).collect();
        Self { patterns, starts, reaches, witnesses: vec![0; starts.count()] }
    }

    /// Whether each valley of `state` is a winner, and within reach of its start.
    pub(super) fn holds(&mut self, state: &[f64]) -> bool {
        let (d, count) = (self.patterns.dimensions(), self.patterns.count());
        state.chunks_exact(d + 1).enumerate().all(|(j, valley)| {
            let square = |place| squared_distance(&valley[..d], place);
            let wins = |&p: &usize| depth(valley[d], square(self.patterns.row(p))) >= WINNING_DEPTH;
            let witness = (self.witnesses[j]..count).chain(0..self.witnesses[j]).find(wins);
            self.witnesses[j] = witness.unwrap_or(0);
            witness.is_some() && square(self.starts.row(j)) <= self.reaches[j]
        })
    }
}
