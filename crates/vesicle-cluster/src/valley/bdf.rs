//! Backward differentiation of orders 1 to 5, in backward differences, with no matrix.
//!
//! The Jacobian of k valleys in d columns has (k d)² entries, each a sum over the patterns. So a
//! step's equation is solved by iteration instead, for a few evaluations of the rates.

use ivp::prelude::{ControlFlag, Status};
use ivp::solout::SolOut;

use super::anderson::{fixed_point, size};
use super::field::Stiffness;

const MOST_ORDER: usize = 5;

/// The share of the longest step allowed that is taken.
const SAFETY: f64 = 0.7;

/// The stiffness is measured again after so many steps.
const MEASURE_EVERY: usize = 10;

/// The sum of 1 / j for j up to `order`.
fn harmonic(order: usize) -> f64 {
    (1..=order).map(|j| 1.0 / j as f64).sum()
}

pub(super) struct Bdf<R, S> {
    pub(super) rates: R,
    pub(super) stiffness: S,
    pub(super) rtol: f64,
    pub(super) atol: f64,
    pub(super) most_steps: usize,
}

impl<R: Fn(&[f64]) -> Vec<f64>, S: Fn(&[f64]) -> Stiffness> Bdf<R, S> {
    /// Goes from time 0 to `end`, and shows each step to `recorder`.
    pub(super) fn solve(&self, start: &[f64], end: f64, recorder: &mut impl SolOut) -> Status {
        let slope = (self.rates)(start);
        let step = end.min(1.0 / scaled_size(&slope, &self.units(start)));
        let mut past = Past::new(start, &slope, step);
        let (mut time, mut stiffness, mut age) = (0.0, (self.stiffness)(start), 0);
        for _ in 0..self.most_steps {
            if past.step > end - time {
                past.stretch((end - time) / past.step);
            }
            if time + past.step <= time {
                return if time < end { Status::StepSizeTooSmall } else { Status::Success };
            }
            if age >= MEASURE_EVERY {
                (stiffness, age) = ((self.stiffness)(&past.differences[0]), 0);
            }
            let units = self.units(&past.differences[0]);
            let Some(correction) = self.correct(&past, &stiffness, &units) else {
                past.stretch(0.5);
                age = if age > 0 { MEASURE_EVERY } else { 0 };
                continue;
            };
            // By how much the step may change at an order, given its first neglected difference.
            let room = |order: usize, difference: &[f64]| {
                let terms = (order + 1) as f64;
                libm::pow(scaled_size(difference, &units) / terms, -1.0 / terms)
            };
            let allowed = room(past.order, &correction);
            if allowed < 1.0 {
                past.stretch((SAFETY * allowed).max(0.2));
                continue;
            }
            let before = time;
            (time, age) = (time + past.step, age + 1);
            past.advance(correction);
            let flag = recorder.solout(before, &mut time, &mut past.differences[0], None);
            if let ControlFlag::Interrupt = flag {
                return Status::UserInterrupt;
            }
            if past.equal_steps > past.order {
                let orders = (past.order - 1).max(1)..=(past.order + 1).min(MOST_ORDER);
                let rooms = orders.map(|order| (order, room(order, &past.differences[order + 1])));
                let (order, most) = rooms.max_by(|a, b| a.1.total_cmp(&b.1)).expect("one is kept");
                past.order = order;
                past.stretch((SAFETY * most).min(10.0));
            }
        }
        Status::NeedLargerNMax
    }

    /// The error that is tolerated in each part of `state`.
    fn units(&self, state: &[f64]) -> Vec<f64> {
        state.iter().map(|y| self.atol + self.rtol * y.abs()).collect()
    }

    /// What the next state has over its prediction, if the iteration finds it.
    fn correct(&self, past: &Past, stiffness: &Stiffness, units: &[f64]) -> Option<Vec<f64>> {
        let leading = harmonic(past.order);
        let predicted = past.combine(|_| 1.0);
        let (lag, gain) = (past.combine(|j| harmonic(j) / leading), past.step / leading);
        let found = fixed_point(units.len(), |guess| {
            let parts = 0..guess.len();
            let state = Vec::from_iter(parts.map(|i| predicted[i] + guess[i] * units[i]));
            let mut defect = (self.rates)(&state);
            for (i, defect) in defect.iter_mut().enumerate() {
                *defect = gain * *defect - lag[i] - guess[i] * units[i];
            }
            stiffness.damp(gain, &mut defect);
            defect.iter().zip(units).map(|(defect, unit)| defect / unit).collect()
        })?;
        Some(found.iter().zip(units).map(|(part, unit)| part * unit).collect())
    }
}

fn scaled_size(vector: &[f64], units: &[f64]) -> f64 {
    size(&Vec::from_iter(vector.iter().zip(units).map(|(part, unit)| part / unit)))
}

/// The polynomial through the last states.
struct Past {
    /// The last state, and then its backward differences at the spacing `step`.
    differences: Vec<Vec<f64>>,
    order: usize,
    step: f64,
    /// How many steps have had this length.
    equal_steps: usize,
}

impl Past {
    fn new(state: &[f64], slope: &[f64], step: f64) -> Self {
        let mut differences = vec![state.to_vec(), slope.iter().map(|rate| step * rate).collect()];
        differences.resize(MOST_ORDER + 3, vec![0.0; state.len()]);
        Self { differences, order: 1, step, equal_steps: 0 }
    }

    /// The sum of the differences up to the order, each times its weight.
    fn combine(&self, weight: impl Fn(usize) -> f64) -> Vec<f64> {
        let mut sums = vec![0.0; self.differences[0].len()];
        for (j, difference) in self.differences[..=self.order].iter().enumerate() {
            let weight = weight(j);
            sums.iter_mut().zip(difference).for_each(|(sum, part)| *sum += weight * part);
        }
        sums
    }

    fn advance(&mut self, correction: Vec<f64>) {
        let (differences, next) = (&mut self.differences, self.order + 1);
        differences[next + 1] =
            correction.iter().zip(&differences[next]).map(|(new, old)| new - old).collect();
        differences[next] = correction;
        for j in (0..next).rev() {
            let (lower, higher) = differences.split_at_mut(j + 1);
            lower[j].iter_mut().zip(&higher[0]).for_each(|(lower, higher)| *lower += higher);
        }
        self.equal_steps += 1;
    }

    /// Takes the same polynomial's differences at `factor` times the spacing.
    fn stretch(&mut self, factor: f64) {
        // The weight of the j-th difference in Newton's formula for so many steps back.
        let newton = |back: f64, j: usize| -> f64 {
            (0..j).map(|i| (i as f64 - back) / (i + 1) as f64).product()
        };
        let stretched = Vec::from_iter((1..=self.order).map(|new| {
            let term = |i: usize, old| newton(new as f64, i) * newton(factor * i as f64, old);
            self.combine(|old| if old < new { 0.0 } else { (0..=new).map(|i| term(i, old)).sum() })
        }));
        self.differences.splice(1..=self.order, stretched);
        (self.step, self.equal_steps) = (self.step * factor, 0);
    }
}
