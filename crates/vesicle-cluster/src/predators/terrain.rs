//! The points in blocks of near ones, so that a search can pass over the far blocks.

use crate::Points;
use crate::columns::{BLOCK, Block, blocks};

/// A point's position in this order is its slot.
pub(super) struct Terrain {
    pub(super) points: Points,
    /// For each slot, the index of its point as given.
    pub(super) indices: Vec<usize>,
    pub(super) blocks: Vec<Block>,
    /// For each block, the least and the greatest value on each axis.
    boxes: Vec<Vec<(f64, f64)>>,
}

impl Terrain {
    pub(super) fn new(given: &Points) -> Self {
        let mut indices = Vec::from_iter(0..given.count());
        arrange(given, &mut indices);
        let points = given.pick(&indices);
        let boxes = indices.chunks(BLOCK).map(|block| given.pick(block).bounds()).collect();
        Self { blocks: blocks(&points), points, indices, boxes }
    }

    /// For each point as given, its slot.
    pub(super) fn slots(&self) -> Vec<usize> {
        let mut slots = vec![0; self.indices.len()];
        for (slot, &index) in self.indices.iter().enumerate() {
            slots[index] = slot;
        }
        slots
    }

    /// No point of the block has a smaller squared distance from `place`, even after rounding.
    #[inline(always)]
    pub(super) fn squared_gap(&self, block: usize, place: &[f64]) -> f64 {
        let gap = |(&(least, greatest), &x): (&(f64, f64), &f64)| x - x.clamp(least, greatest);
        self.boxes[block].iter().zip(place).map(gap).map(|gap| gap * gap).sum()
    }
}

/// Halves the points across their widest axis, again and again, between whole blocks.
fn arrange(points: &Points, indices: &mut [usize]) {
    if indices.len() <= BLOCK {
        return;
    }
    let widths = points.pick(indices).bounds().into_iter().map(|(least, most)| most - least);
    let (axis, _) = widths.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
    let half = indices.len().div_ceil(BLOCK) / 2 * BLOCK;
    indices
        .select_nth_unstable_by(half, |&a, &b| points.row(a)[axis].total_cmp(&points.row(b)[axis]));
    let (lower, upper) = indices.split_at_mut(half);
    arrange(points, lower);
    arrange(points, upper);
}
