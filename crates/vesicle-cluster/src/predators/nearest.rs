//! The points nearest to one, with ties broken by index.

use fearless_simd::{Level, dispatch};

use super::rings::{Neighbour, Rings};
use super::terrain::Terrain;
use crate::columns::BLOCK;

/// The answer to one search, whose radius is also the first guess for the next.
#[derive(Clone)]
pub(super) struct Nearest {
    /// All that were eligible within some distance. Those that were wanted are chosen.
    pub(super) found: Rings,
    reach: f64,
    /// The share that is added to the last reach. Only the speed depends on it.
    slack: f64,
}

impl Nearest {
    pub(super) fn new() -> Self {
        Self { found: Rings::default(), reach: f64::INFINITY, slack: 0.5 }
    }

    /// The squared distance of the farthest that was wanted; infinite if there were too few.
    pub(super) fn reach(&self) -> f64 {
        self.reach
    }

    /// Finds the `wanted` nearest to the slot `from`, or all if there are fewer, among the other
    /// slots whose `owners` are `eligible`.
    pub(super) fn search(
        &mut self,
        terrain: &Terrain,
        from: usize,
        wanted: usize,
        owners: &[u32],
        eligible: impl Fn(u32) -> bool,
    ) {
        let mut near = Vec::with_capacity(2 * wanted);
        for widening in [1.0, 3.0, 12.0, f64::INFINITY] {
            let bound = match widening {
                f64::INFINITY => widening,
                _ => self.reach * (1.0 + widening * self.slack),
            };
            near.clear();
            dispatch!(Level::new(), _ => gather(terrain, from, bound, owners, &eligible, &mut near));
            if near.len() >= wanted || bound == f64::INFINITY {
                // This settles where about one first guess in eight is too short.
                self.slack =
                    (self.slack * if widening == 1.0 { 0.97 } else { 1.25 }).clamp(0.01, 9.0);
                break;
            }
        }
        self.keep(&near, wanted);
    }

    /// Repeats the last search among what it found, after some slots have ceased to be `eligible`.
    /// Does nothing, and returns false, if too few are left.
    pub(super) fn narrow(
        &mut self,
        wanted: usize,
        owners: &[u32],
        eligible: impl Fn(u32) -> bool,
    ) -> bool {
        let mut near = self.found.all().to_vec();
        near.retain(|neighbour| eligible(owners[neighbour.slot()]));
        let is_enough = near.len() >= wanted || self.reach == f64::INFINITY;
        if is_enough {
            self.keep(&near, wanted);
        }
        is_enough
    }

    fn keep(&mut self, near: &[Neighbour], wanted: usize) {
        self.found.arrange(near, wanted);
        let farthest = self.found.chosen().get(wanted - 1);
        self.reach = farthest.map_or(f64::INFINITY, |farthest| farthest.squared_distance());
    }
}

/// Adds to `near` all within the squared distance `bound`.
#[inline(always)]
fn gather(
    terrain: &Terrain,
    from: usize,
    bound: f64,
    owners: &[u32],
    eligible: impl Fn(u32) -> bool,
    near: &mut Vec<Neighbour>,
) {
    let (place, mut squares) = (terrain.points.row(from), [0.0; BLOCK]);
    for (at, (block, owners)) in terrain.blocks.iter().zip(owners.chunks(BLOCK)).enumerate() {
        if terrain.squared_gap(at, place) > bound
            || !owners.iter().fold(false, |any, &owner| any | eligible(owner))
        {
            continue;
        }
        block.sum_squares(place, &mut squares);
        if from / BLOCK == at {
            squares[from % BLOCK] = f64::NAN;
        }
        for (word, (squares, owners)) in squares.chunks(64).zip(owners.chunks(64)).enumerate() {
            // Near and far points come in no order, so a branch for each would often be missed.
            let mut bits = 0_u64;
            for (bit, (&square, &owner)) in squares.iter().zip(owners).enumerate() {
                bits |= u64::from((square <= bound) & eligible(owner)) << bit;
            }
            near.extend((0..bits.count_ones()).map(|_| {
                let bit = bits.trailing_zeros() as usize;
                bits &= bits - 1;
                let slot = at * BLOCK + word * 64 + bit;
                Neighbour::new(squares[bit], terrain.indices[slot], slot)
            }));
        }
    }
}
