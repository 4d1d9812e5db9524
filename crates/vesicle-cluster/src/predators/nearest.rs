//! The points nearest to one, with ties broken by index.

use super::terrain::Terrain;
use crate::columns::BLOCK;

/// A point's squared distance, index and slot, packed so that they sort in that order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Neighbour(u128);

impl Neighbour {
    fn new(squared_distance: f64, index: usize, slot: usize) -> Self {
        // The bits of a double that is not negative sort as the double does.
        Self(u128::from(squared_distance.to_bits()) << 64 | (index as u128) << 32 | slot as u128)
    }

    pub(super) fn slot(self) -> usize {
        self.0 as u32 as usize
    }

    pub(super) fn distance(self) -> f64 {
        self.squared_distance().sqrt()
    }

    fn squared_distance(self) -> f64 {
        f64::from_bits((self.0 >> 64) as u64)
    }
}

/// The answer to one search, whose radius is also the first guess for the next.
#[derive(Clone)]
pub(super) struct Nearest {
    /// Those that were wanted, in no order, and then the spare ones, nearest first.
    pub(super) found: Vec<Neighbour>,
    /// The last squared radius, and the share that is added to it. Only the speed depends on them.
    reach: f64,
    slack: f64,
}

impl Nearest {
    pub(super) fn new() -> Self {
        Self { found: Vec::new(), reach: f64::INFINITY, slack: 0.5 }
    }

    /// Finds the `wanted` and `spare` nearest to the slot `from`, or all if there are fewer, among
    /// the other slots whose `owners` are `eligible`.
    pub(super) fn search(
        &mut self,
        terrain: &Terrain,
        from: usize,
        (wanted, spare): (usize, usize),
        owners: &[u32],
        eligible: impl Fn(u32) -> bool,
    ) {
        let all = wanted + spare;
        for widening in [1.0, 3.0, 12.0, f64::INFINITY] {
            let bound = match widening {
                f64::INFINITY => widening,
                _ => self.reach * (1.0 + widening * self.slack),
            };
            self.gather(terrain, from, bound, owners, &eligible);
            if self.found.len() >= all || bound == f64::INFINITY {
                // This settles where about one first guess in eight is too short.
                self.slack =
                    (self.slack * if widening == 1.0 { 0.97 } else { 1.25 }).clamp(0.01, 9.0);
                break;
            }
        }
        self.reach = f64::INFINITY;
        if self.found.len() >= wanted {
            let (_, last, further) = self.found.select_nth_unstable(wanted - 1);
            if further.len() > spare {
                further.select_nth_unstable(spare);
            }
            let kept = further.len().min(spare);
            further[..kept].sort_unstable();
            if kept == spare {
                self.reach = further[..kept].last().unwrap_or(last).squared_distance();
            }
            self.found.truncate(all);
        }
    }

    /// Finds all within the squared distance `bound`.
    fn gather(
        &mut self,
        terrain: &Terrain,
        from: usize,
        bound: f64,
        owners: &[u32],
        eligible: impl Fn(u32) -> bool,
    ) {
        self.found.clear();
        let place = terrain.points.row(from);
        let (mut squares, mut near) = ([0.0; BLOCK], [0_u8; BLOCK]);
        for (at, (block, owners)) in terrain.blocks.iter().zip(owners.chunks(BLOCK)).enumerate() {
            if terrain.squared_gap(at, place) > bound
                || !owners.iter().fold(false, |any, &owner| any | eligible(owner))
            {
                continue;
            }
            block.squared_distances(place, &mut squares);
            if from / BLOCK == at {
                squares[from % BLOCK] = f64::NAN;
            }
            if !squares.iter().fold(false, |any, &square| any | (square <= bound)) {
                continue;
            }
            // Near and far points come in no order, so a branch here would often be missed.
            let mut count = 0;
            for (i, (&square, &owner)) in squares.iter().zip(owners).enumerate() {
                near[count % BLOCK] = i as u8;
                count += usize::from((square <= bound) & eligible(owner));
            }
            self.found.extend(near[..count].iter().map(|&i| {
                let slot = at * BLOCK + usize::from(i);
                Neighbour::new(squares[slot % BLOCK], terrain.indices[slot], slot)
            }));
        }
    }
}
