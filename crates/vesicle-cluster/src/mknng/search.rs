//! Finds the nearest neighbours of all points of a leaf in one walk of the tree.
//!
//! In few dimensions the boxes rule out nearly every leaf. In many they may rule out none, and the
//! walk becomes brute force, tile against tile in the cache, with one box test for 32 scans.
//! Distances are whole numbers, so every SIMD level gives the same ones.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};

use super::grid::Key;
use super::tree::{Column, LEAF, Node, Tree};

const VECTORS: usize = LEAF / 8;
type Lanes<S> = [f64x8<S>; VECTORS];

/// One thread's buffers.
pub(super) struct Search<'a> {
    tree: &'a Tree,
    k: usize,
    /// For each point of the leaf, its k best candidates so far among some worse ones.
    candidates: [Vec<Key>; LEAF],
    /// For each point, a key that its k-th neighbour does not exceed, and that key's distance.
    limits: [Key; LEAF],
    radii: Column,
    pending: Vec<Node>,
}

impl<'a> Search<'a> {
    pub fn new(tree: &'a Tree, k: usize) -> Self {
        let candidates = std::array::from_fn(|_| Vec::new());
        Self { tree, k, candidates, limits: [0; LEAF], radii: Column::default(), pending: vec![] }
    }

    /// Writes k keys for each point of the leaf, the nearest first.
    pub fn fill(&mut self, level: Level, leaf: usize, out: &mut [Key]) {
        self.limits = [Key::MAX; LEAF];
        self.radii = Column([f64::INFINITY; LEAF]);
        dispatch!(level, simd => self.walk(simd, leaf));
        for (row, candidates) in out.chunks_exact_mut(self.k).zip(&mut self.candidates) {
            candidates.sort_unstable();
            row.copy_from_slice(&candidates[..self.k]);
            candidates.clear();
        }
    }

    #[inline(always)]
    fn walk<S: Simd>(&mut self, simd: S, leaf: usize) {
        let tree = self.tree;
        let (columns, sums) = tree.tile(leaf);
        let home = tree.bounds(tree.node_of(leaf));
        let present = first_bits(tree.positions(leaf).len());
        self.pending.push(tree.root());
        while let Some(node) = self.pending.pop() {
            let askers = self.askers(simd, columns, node) & present;
            if askers == 0 {
                continue;
            }
            if let Some([lower, upper]) = node.children() {
                let rank = |child| (overhang(home, tree.bounds(child)), tree.earliest(child));
                let is_lower_first = rank(lower) < rank(upper);
                self.pending.extend(if is_lower_first { [upper, lower] } else { [lower, upper] });
                continue;
            }
            let others = tree.tile(node.first_leaf);
            let indices = &tree.order[tree.positions(node.first_leaf)];
            let is_home = u32::from(node.first_leaf == leaf);
            for lane in bits(askers) {
                let distances = distances(simd, columns, sums, lane, others);
                let radius = [f64x8::splat(simd, self.radii.0[lane]); VECTORS];
                let near = at_most(distances, radius) & first_bits(indices.len());
                if near != 0 {
                    self.offer(lane, near & !(is_home << lane), &store(distances), indices);
                }
            }
        }
    }

    /// The points for which the node may hold a better neighbour, as a bit each.
    #[inline(always)]
    fn askers<S: Simd>(&self, simd: S, columns: &[Column], node: Node) -> u32 {
        let zero = f64x8::splat(simd, 0.0);
        let mut gaps = [zero; VECTORS];
        for (column, &[least, greatest]) in columns.iter().zip(self.tree.bounds(node)) {
            let (least, greatest) = (f64x8::splat(simd, least), f64x8::splat(simd, greatest));
            for (gap, x) in gaps.iter_mut().zip(load(simd, column)) {
                *gap += (least - x).max(x - greatest).max(zero);
            }
        }
        let radii = load(simd, &self.radii);
        let mut askers = at_most(gaps, radii);
        for lane in bits(askers & at_most(radii, gaps)) {
            if self.tree.earliest(node) > self.tree.packing.index(self.limits[lane]) {
                askers ^= 1 << lane;
            }
        }
        askers
    }

    /// Gives a point the `near` ones of a leaf as candidates.
    #[inline(always)]
    fn offer(&mut self, lane: usize, near: u32, distances: &Column, indices: &[u32]) {
        let (packing, k, limit) = (self.tree.packing, self.k, self.limits[lane]);
        let candidates = &mut self.candidates[lane];
        for other in bits(near) {
            let key = packing.key(distances.0[other], indices[other]);
            if key < limit {
                candidates.push(key);
            }
        }
        // Selecting only when the surplus is a share of k keeps the cost of a candidate constant.
        let enough = if limit == Key::MAX { k } else { k + k / 2 + 1 };
        if candidates.len() >= enough {
            // So few are sorted by a network, without the branches that selecting has.
            if candidates.len() <= LEAF {
                candidates.sort_unstable();
            } else {
                candidates.select_nth_unstable(k - 1);
            }
            self.limits[lane] = candidates[k - 1];
            self.radii.0[lane] = packing.steps(self.limits[lane]);
            candidates.truncate(k);
        }
    }
}

/// How far the box `inner` sticks out of the box `outer`.
#[inline(always)]
fn overhang(inner: &[[f64; 2]], outer: &[[f64; 2]]) -> f64 {
    let sides = inner.iter().zip(outer);
    sides
        .map(|(inner, outer)| (outer[0] - inner[0]).max(0.0) + (inner[1] - outer[1]).max(0.0))
        .sum()
}

/// The Manhattan distances from one point of a tile to all of another.
///
/// As |a - b| = a + b - 2 min(a, b) and the sums are known, an axis takes two instructions.
#[inline(always)]
fn distances<S: Simd>(
    simd: S,
    columns: &[Column],
    sums: &Column,
    lane: usize,
    (others, other_sums): (&[Column], &Column),
) -> Lanes<S> {
    let mut shared = [f64x8::splat(simd, 0.0); VECTORS];
    for (own, other) in columns.iter().zip(others) {
        let own = f64x8::splat(simd, own.0[lane]);
        for (shared, other) in shared.iter_mut().zip(load(simd, other)) {
            *shared += own.min(other);
        }
    }
    let mut distances = load(simd, other_sums);
    for (distance, shared) in distances.iter_mut().zip(shared) {
        *distance = *distance + sums.0[lane] - (shared + shared);
    }
    distances
}

#[inline(always)]
fn at_most<S: Simd>(left: Lanes<S>, right: Lanes<S>) -> u32 {
    let mut mask = 0;
    for at in 0..VECTORS {
        mask |= (left[at].simd_le(right[at]).to_bitmask() as u32) << (8 * at);
    }
    mask
}

#[inline(always)]
fn load<S: Simd>(simd: S, column: &Column) -> Lanes<S> {
    let mut lanes = [f64x8::splat(simd, 0.0); VECTORS];
    for (vector, part) in lanes.iter_mut().zip(column.0.as_chunks::<8>().0) {
        *vector = f64x8::from_slice(simd, part);
    }
    lanes
}

#[inline(always)]
fn store<S: Simd>(lanes: Lanes<S>) -> Column {
    let mut column = Column::default();
    for (vector, part) in lanes.into_iter().zip(column.0.as_chunks_mut::<8>().0) {
        vector.store_slice(part);
    }
    column
}

#[inline(always)]
fn first_bits(count: usize) -> u32 {
    u32::MAX >> (LEAF - count)
}

/// The places of the bits that are set.
#[inline(always)]
pub(super) fn bits(mask: impl Into<u64>) -> impl Iterator<Item = usize> {
    let mut mask = mask.into();
    std::iter::from_fn(move || {
        let place = (mask != 0).then_some(mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        place
    })
}
