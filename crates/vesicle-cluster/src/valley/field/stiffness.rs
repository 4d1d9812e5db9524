//! The part of the Jacobian that makes the equations stiff, for the cost of a few rates.
//!
//! That is how each rate changes with its own unknown, and a vigilance's with its valley's centre.
//! Let g be the gradient of a valley's depth x at a pattern, and c the pattern's draw. The centre's
//! rate is 2 Σ c g.

use fearless_simd::{Level, dispatch};

use super::{Field, ONES};
use crate::columns::{BLOCK, Block, Strip, dot};
use crate::valley::Vigilance;

/// Some derivatives of the rates by each part of the state.
pub(in crate::valley) struct Stiffness {
    /// That of the part's own rate.
    own: Vec<f64>,
    /// That of the rate of its valley's vigilance.
    vigilance: Vec<f64>,
    dimensions: usize,
}

impl Stiffness {
    /// Solves (1 − gain J) x = `defect` in place, for these entries of J less those that amplify.
    pub(in crate::valley) fn damp(&self, gain: f64, defect: &mut [f64]) {
        let mut carried = 0.0;
        for (i, part) in defect.iter_mut().enumerate() {
            let last = i % (self.dimensions + 1) == self.dimensions;
            *part =
                (*part + if last { carried } else { 0.0 }) / (1.0 - gain * self.own[i].min(0.0));
            carried = if last { 0.0 } else { carried + gain * self.vigilance[i] * *part };
        }
    }
}

impl Field {
    pub(in crate::valley) fn stiffness(&self, state: &[f64]) -> Stiffness {
        let d = self.dimensions;
        let sums = self.add_up(
            3 * state.len(),
            |blocks| dispatch!(Level::new(), _ => self.gradient_sums(blocks, state)),
        );
        let (mut own, mut vigilance) = (Vec::new(), Vec::new());
        for (valley, sums) in state.chunks(d + 1).zip(sums.as_chunks::<3>().0.chunks(d + 2)) {
            let (lambda, [depths, squares, pull]) = (valley[d], sums[d + 1]);
            for (part, &[plain, deep, bend]) in sums[..=d].iter().enumerate() {
                let (factor, change) = match self.vigilance {
                    Vigilance::Gradient => (2.0 * squares, 4.0 * deep),
                    Vigilance::Printed => (depths - squares, plain - 2.0 * deep),
                };
                let filling = lambda * plain + if part == d { depths } else { 0.0 };
                let slope = (self.capacity - lambda * depths) * change - filling * factor;
                vigilance.push(slope);
                own.push(if part == d { slope } else { bend - 4.0 * lambda * pull });
            }
        }
        Stiffness { own, vigilance, dimensions: d }
    }

    /// For each valley, summed over `blocks`: g, x g and (4 c / x − 2) g² for each of its parts,
    /// and then x, x² and c x².
    #[inline(always)]
    fn gradient_sums(&self, blocks: &[Block], state: &[f64]) -> Vec<f64> {
        let d = self.dimensions;
        let valleys = state.chunks_exact(d + 1);
        let mut sums = vec![0.0; valleys.len() * (d + 2) * 3];
        let mut depths = vec![[0.0; BLOCK]; valleys.len()];
        for block in blocks {
            let all = self.depths(block, state, &mut depths);
            let each = sums.as_chunks_mut::<3>().0.chunks_mut(d + 2);
            for ((valley, xs), sums) in valleys.clone().zip(&depths).zip(each) {
                let lambda = valley[d];
                let draws = strip(|p| self.draw(xs[p], all[p]));
                let weights =
                    strip(|p| if xs[p] > 0.0 { 4.0 * draws[p] / xs[p] - 2.0 } else { 0.0 });
                for (part, sums) in sums.iter_mut().enumerate() {
                    let (values, weights) = match block.axes.get(part) {
                        Some(axis) => {
                            let at = valley[part];
                            (strip(|p| 2.0 * lambda * xs[p] * xs[p] * (axis[p] - at)), &weights)
                        }
                        None if part == d => (strip(|p| xs[p] * (xs[p] - 1.0) / lambda), &weights),
                        None => (*xs, &draws),
                    };
                    let weighted = strip(|p| weights[p] * values[p]);
                    for (sum, factors) in sums.iter_mut().zip([&ONES, xs, &weighted]) {
                        *sum += dot(&values, factors);
                    }
                }
            }
        }
        sums
    }
}

#[inline(always)]
fn strip(value: impl Fn(usize) -> f64) -> Strip {
    let mut strip = [0.0; BLOCK];
    for (p, slot) in strip.iter_mut().enumerate() {
        *slot = value(p);
    }
    strip
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::{Points, Valley};

    #[test]
    fn the_entries_are_those_of_the_rates_by_central_differences() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
        for (count, d, valleys, vigilance) in [
            (3000, 3, 4, Vigilance::Gradient),
            (5, 1, 1, Vigilance::Gradient),
            (200, 2, 3, Vigilance::Printed),
        ] {
            let patterns = Points::new(d, (0..count * d).map(|_| rng.random()).collect()).unwrap();
            let field =
                Field::new(&patterns, &Valley { vigilance, ..Valley::default() }, 20.0, 2.0);
            let n = valleys * (d + 1);
            let range = |i| if i % (d + 1) == d { 5.0..50.0 } else { 0.0..1.0 };
            let state = Vec::from_iter((0..n).map(|i| rng.random_range(range(i))));
            let stiffness = field.stiffness(&state);
            for part in 0..n {
                let [above, below] = [1e-6, -1e-6].map(|by| {
                    let mut state = state.clone();
                    state[part] += by;
                    field.rates(&state)
                });
                let last = part - part % (d + 1) + d;
                for (row, found) in [(part, stiffness.own[part]), (last, stiffness.vigilance[part])]
                {
                    let slope = (above[row] - below[row]) / 2e-6;
                    let room = 1e-5 * slope.abs().max(10.0);
                    assert!((found - slope).abs() < room, "{found} against {slope}");
                }
            }
        }
    }
}
