//! The right-hand side of the model's equations.
//!
//! Valley j has the depth x = 1 / (1 + λ ‖u − w‖²) at pattern u. With S the sum of the depths at
//! a pattern, n the sum of a valley's depths, and K = λ₀ P / γ for P patterns,
//!
//! ```text
//! the centres w descend     R = Σ_p (γ − S)² + ρ Σ_p (S² − Σ_j x²)
//! the vigilances λ descend  A = Σ_j (K − λ n)²
//! ```
//!
//! These are the true gradients; those that the paper prints do not separate groups.

mod stiffness;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

pub(super) use self::stiffness::Stiffness;
use super::{Valley, Vigilance};
use crate::Points;
use crate::columns::{BLOCK, Block, Strip, blocks, dot, per_task};

/// The most parts in which the patterns are summed.
const MOST_PARTS: usize = 64;

const ONES: Strip = [1.0; BLOCK];

#[inline(always)]
pub(super) fn depth(vigilance: f64, squared_distance: f64) -> f64 {
    1.0 / (1.0 + vigilance * squared_distance)
}

/// The state of valleys at `centres` that share one vigilance.
pub(super) fn state_of(centres: &Points, vigilance: f64) -> Vec<f64> {
    centres.rows().flat_map(|centre| centre.iter().copied().chain([vigilance])).collect()
}

/// The equations for some patterns. A state lists each valley's centre and then its vigilance.
pub(super) struct Field {
    blocks: Vec<Block>,
    pub(super) patterns: usize,
    dimensions: usize,
    rho: f64,
    gamma: f64,
    /// K, at which λ n comes to rest.
    capacity: f64,
    vigilance: Vigilance,
}

impl Field {
    pub(super) fn new(patterns: &Points, model: &Valley, lambda: f64, gamma: f64) -> Self {
        Self {
            blocks: blocks(patterns),
            patterns: patterns.count(),
            dimensions: patterns.dimensions(),
            rho: model.rho,
            gamma,
            capacity: lambda * patterns.count() as f64 / gamma,
            vigilance: model.vigilance,
        }
    }

    /// The rate at which each part of `state` changes.
    pub(super) fn rates(&self, state: &[f64]) -> Vec<f64> {
        let (d, mut rates) = (self.dimensions, vec![0.0; state.len()]);
        let sums = self
            .add_up(state.len(), |blocks| dispatch!(Level::new(), _ => self.sums(blocks, state)));
        let valleys = state.chunks_exact(d + 1).zip(rates.chunks_exact_mut(d + 1));
        for (j, (valley, rates)) in valleys.enumerate() {
            let total = |i: usize| sums[j * (d + 2) + i];
            let (lambda, n, squares) = (valley[d], total(d), total(d + 1));
            for (axis, rate) in rates[..d].iter_mut().enumerate() {
                *rate = 4.0 * lambda * total(axis);
            }
            rates[d] = (self.capacity - lambda * n)
                * match self.vigilance {
                    Vigilance::Gradient => 2.0 * squares,
                    Vigilance::Printed => n - squares,
                };
        }
        rates
    }

    /// Adds up what `sum` gives for parts of the patterns, each of which costs `work`. The parts
    /// are cut by the work and added in order, so threads do not change the sums.
    fn add_up(&self, work: usize, sum: impl Fn(&[Block]) -> Vec<f64> + Sync + Send) -> Vec<f64> {
        let part = per_task(BLOCK * work).max(self.blocks.len().div_ceil(MOST_PARTS));
        let parts: Vec<_> = self.blocks.par_chunks(part).map(sum).collect();
        let add = |mut sums: Vec<f64>, more: Vec<f64>| {
            sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
            sums
        };
        parts.into_iter().reduce(add).expect("there are patterns")
    }

    /// Sets each valley's depths in a block, and returns their sums.
    #[inline(always)]
    fn depths(&self, block: &Block, state: &[f64], depths: &mut [Strip]) -> Strip {
        let (d, mut all) = (self.dimensions, [0.0; BLOCK]);
        for (valley, xs) in state.chunks_exact(d + 1).zip(depths) {
            block.sum_squares(&valley[..d], xs);
            let lambda = valley[d];
            for (x, all) in xs.iter_mut().zip(&mut all) {
                *x = depth(lambda, *x);
                *all += *x;
            }
            xs[block.count..].fill(0.0);
        }
        all
    }

    /// How much a pattern draws a valley of depth `x` there, if `all` is the sum of the depths.
    #[inline(always)]
    fn draw(&self, x: f64, all: f64) -> f64 {
        self.gamma - all - self.rho * (all - x)
    }

    /// For each valley, summed over `blocks`: the pull on each axis of its centre, x, and x².
    #[inline(always)]
    fn sums(&self, blocks: &[Block], state: &[f64]) -> Vec<f64> {
        let d = self.dimensions;
        let valleys = state.chunks_exact(d + 1);
        let mut sums = vec![0.0; valleys.len() * (d + 2)];
        let mut depths = vec![[0.0; BLOCK]; valleys.len()];
        for block in blocks {
            let all = self.depths(block, state, &mut depths);
            for ((valley, xs), sums) in
                valleys.clone().zip(&depths).zip(sums.chunks_exact_mut(d + 2))
            {
                let mut pulls = [0.0; BLOCK];
                for ((pull, x), all) in pulls.iter_mut().zip(xs).zip(&all) {
                    *pull = self.draw(*x, *all) * x * x;
                }
                let pull = dot(&pulls, &ONES);
                for ((sum, axis), w) in sums.iter_mut().zip(&block.axes).zip(valley) {
                    *sum += dot(&pulls, axis) - pull * w;
                }
                sums[d] += dot(xs, &ONES);
                sums[d + 1] += dot(xs, xs);
            }
        }
        sums
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;

    const LAMBDA: f64 = 20.0;

    /// The depth of each valley at each pattern, straight from the definition.
    fn depths(patterns: &Points, state: &[f64]) -> Vec<Vec<f64>> {
        let d = patterns.dimensions();
        let at = |valley: &[f64], u: &[f64]| {
            1.0 / (1.0 + valley[d] * (0..d).map(|i| (u[i] - valley[i]).powi(2)).sum::<f64>())
        };
        state.chunks(d + 1).map(|valley| patterns.rows().map(|u| at(valley, u)).collect()).collect()
    }

    /// R, with the competition as the paper's sum over pairs of valleys, and A.
    fn energies(patterns: &Points, state: &[f64], model: &Valley, gamma: f64) -> [f64; 2] {
        let x = depths(patterns, state);
        let mut r = 0.0;
        for p in 0..patterns.count() {
            r += (gamma - x.iter().map(|x| x[p]).sum::<f64>()).powi(2);
            for (i, one) in x.iter().enumerate() {
                let others = x.iter().enumerate().filter(|&(s, _)| s != i);
                r += model.rho * others.map(|(_, other)| one[p] * other[p]).sum::<f64>();
            }
        }
        let capacity = LAMBDA * patterns.count() as f64 / gamma;
        let lambdas =
            state.chunks(patterns.dimensions() + 1).map(|valley| valley[valley.len() - 1]);
        let a = lambdas.zip(&x).map(|(l, x)| (capacity - l * x.iter().sum::<f64>()).powi(2));
        [r, a.sum()]
    }

    #[test]
    fn the_rates_are_minus_the_gradients_by_central_differences() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        for case in 0..20 {
            // The first case is large enough to be summed in parts.
            let count = if case == 0 { 9000 } else { rng.random_range(1..300) };
            let (d, valleys) = (1 + (case + 2) % 4, 1 + (case + 3) % 5);
            let patterns = Points::new(d, (0..count * d).map(|_| rng.random()).collect()).unwrap();
            let model = Valley { rho: rng.random_range(0.0..4.0), ..Valley::default() };
            let gamma = rng.random_range(1.0..5.0);
            let state: Vec<f64> = (0..valleys * (d + 1))
                .map(|i| rng.random_range(if i % (d + 1) == d { 5.0..50.0 } else { -0.2..1.2 }))
                .collect();
            let rates = Field::new(&patterns, &model, LAMBDA, gamma).rates(&state);
            for (i, rate) in rates.iter().enumerate() {
                let (energy, h) = if i % (d + 1) == d { (1, 1e-3) } else { (0, 1e-5) };
                let moved = |by: f64| {
                    let mut state = state.clone();
                    state[i] += by;
                    energies(&patterns, &state, &model, gamma)[energy]
                };
                let slope = (moved(h) - moved(-h)) / (2.0 * h);
                assert!(
                    (rate + slope).abs() < 1e-5 * slope.abs().max(1.0),
                    "{rate} against {slope}"
                );
            }
        }
    }

    #[test]
    fn the_printed_vigilance_follows_the_papers_expression() {
        // One pattern at distance 1/2 and λ = 4 give x = 1/2, and K = 20:
        // λ (K − λ x) x² ‖u − w‖² = 4 · 18 / 16.
        let model = Valley { vigilance: Vigilance::Printed, ..Valley::default() };
        let rates =
            Field::new(&Points::new(1, vec![0.5]).unwrap(), &model, LAMBDA, 1.0).rates(&[0.0, 4.0]);
        assert_eq!(rates[1], 4.5);
    }
}
