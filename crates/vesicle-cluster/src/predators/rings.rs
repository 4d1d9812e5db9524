//! Neighbours in rings around a place. That is nearly as good as sorting them and much cheaper,
//! since a question about their order needs only one ring to be sorted.

use std::ops::Range;

/// The rings divide at most this range of a squared distance's bits: 16 powers of two.
const SPAN: u64 = 16 << 52;

/// A point's squared distance, index and slot, packed so that they sort in that order.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Neighbour(u128);

impl Neighbour {
    pub(super) fn new(squared_distance: f64, index: usize, slot: usize) -> Self {
        // The bits of a double that is not negative sort as the double does.
        Self(u128::from(squared_distance.to_bits()) << 64 | (index as u128) << 32 | slot as u128)
    }

    pub(super) fn slot(self) -> usize {
        self.0 as u32 as usize
    }

    pub(super) fn distance(self) -> f64 {
        self.squared_distance().sqrt()
    }

    pub(super) fn squared_distance(self) -> f64 {
        f64::from_bits(self.bits())
    }

    fn bits(self) -> u64 {
        (self.0 >> 64) as u64
    }
}

#[derive(Clone, Default)]
pub(super) struct Rings {
    /// From the innermost ring outwards, and in no order within one.
    neighbours: Vec<Neighbour>,
    /// Where each ring ends.
    ends: Vec<u32>,
    /// How many of the nearest are chosen. They come first, and the farthest of them last.
    chosen: usize,
}

impl Rings {
    /// Lays out some neighbours, and chooses the `wanted` nearest, or all if there are fewer.
    pub(super) fn arrange(&mut self, given: &[Neighbour], wanted: usize) {
        let widen = |(least, most): (u64, u64), bits: u64| (least.min(bits), most.max(bits));
        let (least, most) = given.iter().map(|it| it.bits()).fold((u64::MAX, 0), widen);
        let least = least.clamp(most.saturating_sub(SPAN), most);
        let shift = ((most - least) / (given.len() as u64 / 2 + 1) + 1).ilog2();
        let ring = |bits: u64| (bits.saturating_sub(least) >> shift) as usize;

        self.ends.clear();
        self.ends.resize(ring(most) + 1, 0);
        given.iter().for_each(|neighbour| self.ends[ring(neighbour.bits())] += 1);
        self.ends.iter_mut().fold(0, |start, size| start + std::mem::replace(size, start));
        self.neighbours.resize(given.len(), Neighbour::default());
        for &neighbour in given {
            let end = &mut self.ends[ring(neighbour.bits())];
            self.neighbours[*end as usize] = neighbour;
            *end += 1;
        }
        self.chosen = wanted.min(given.len());
        if let Some(last) = self.chosen.checked_sub(1) {
            let ring = self.ring_at(last);
            self.neighbours[ring.clone()].select_nth_unstable(last - ring.start);
        }
    }

    fn ring_at(&self, position: usize) -> Range<usize> {
        let ring = self.ends.partition_point(|&end| end as usize <= position);
        self.ends[..ring].last().map_or(0, |&end| end as usize)..self.ends[ring] as usize
    }

    pub(super) fn all(&self) -> &[Neighbour] {
        &self.neighbours
    }

    /// The last is the farthest.
    pub(super) fn chosen(&self) -> &[Neighbour] {
        &self.neighbours[..self.chosen]
    }

    pub(super) fn nearest(&self) -> Option<Neighbour> {
        (self.chosen > 0).then(|| self.neighbours[self.ring_at(0)].iter().copied().min())?
    }

    /// The chosen, nearest first.
    pub(super) fn sorted(&mut self) -> &[Neighbour] {
        let mut start = 0;
        for end in self.ends.iter().map(|&end| self.chosen.min(end as usize)) {
            self.neighbours[std::mem::replace(&mut start, end)..end].sort_unstable();
        }
        self.chosen()
    }

    /// The one at which the `weights` of the chosen, added from the nearest outwards, pass `share`
    /// of their sum. That sum is not zero.
    pub(super) fn draw(&self, weights: &[u64], share: f64) -> Neighbour {
        let total: u64 = weights.iter().sum();
        let goal = ((share * total as f64) as u64).min(total - 1);
        // The order within the rings has no say in which of them it is.
        let ring = self.ring_at(passing(weights.iter().copied(), goal));
        let (inner, weights) = weights.split_at(ring.start);
        let mut ring = Vec::from_iter(self.neighbours[ring].iter().zip(weights));
        ring.sort_unstable_by_key(|choice| choice.0);
        let goal = goal - inner.iter().sum::<u64>();
        *ring[passing(ring.iter().map(|choice| *choice.1), goal)].0
    }
}

/// The position of the weight with which their sum passes `goal`.
fn passing(weights: impl Iterator<Item = u64>, goal: u64) -> usize {
    let sums = weights.scan(0, |sum, weight| {
        *sum += weight;
        Some(*sum)
    });
    sums.take_while(|&sum| sum <= goal).count()
}
