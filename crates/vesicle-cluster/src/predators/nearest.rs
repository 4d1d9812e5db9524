//! The points nearest to a place, with ties broken by index.

use crate::columns::{BLOCK, Strip};

/// A point and its squared distance, packed so that they sort by distance and then by index.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Neighbour(u128);

impl Neighbour {
    fn new(squared_distance: f64, point: usize) -> Self {
        // The bits of a double that is not negative sort as the double does.
        Self(u128::from(squared_distance.to_bits()) << 64 | point as u128)
    }

    pub(super) fn point(self) -> usize {
        self.0 as u64 as usize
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
    /// Nearest first.
    pub(super) found: Vec<Neighbour>,
    /// A squared distance. Only the speed depends on it.
    guess: f64,
}

impl Nearest {
    pub(super) fn new() -> Self {
        Self { found: Vec::new(), guess: f64::INFINITY }
    }

    /// Finds the `wanted` nearest of the `eligible` among `total` points, or all if there are
    /// fewer. `strips` holds their squared distances.
    pub(super) fn search<'a>(
        &mut self,
        strips: impl Iterator<Item = &'a Strip> + Clone,
        total: usize,
        wanted: usize,
        eligible: impl Fn(usize) -> bool,
    ) {
        for bound in [self.guess, 2.0 * self.guess, f64::INFINITY] {
            self.found.clear();
            for (first, strip) in (0..total).step_by(BLOCK).zip(strips.clone()) {
                // Near and far points come in no order, so a branch here would often be missed.
                let mut near = [0_u8; BLOCK];
                let mut count = 0;
                for (i, &squared) in strip[..BLOCK.min(total - first)].iter().enumerate() {
                    near[count % BLOCK] = i as u8;
                    count += usize::from((squared <= bound) & eligible(first + i));
                }
                let near = near[..count].iter().map(|&i| usize::from(i));
                self.found.extend(near.map(|i| Neighbour::new(strip[i], first + i)));
            }
            if self.found.len() >= wanted || bound == f64::INFINITY {
                break;
            }
        }
        if self.found.len() > wanted {
            self.found.select_nth_unstable(wanted);
            self.found.truncate(wanted);
        }
        self.found.sort_unstable();
        let radius = self.found.last().filter(|_| self.found.len() == wanted);
        self.guess = radius.map_or(f64::INFINITY, |last| 1.5 * last.squared_distance());
    }
}
