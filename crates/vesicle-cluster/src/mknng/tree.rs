//! A k-d tree whose leaves are tiles for SIMD.

use std::ops::Range;

use rayon::prelude::*;

use super::grid::{Grid, Key, Packing};

/// The points in a leaf. Only the last leaf has fewer.
pub(super) const LEAF: usize = 32;
/// How many points choose the axis of a split.
const SAMPLE: usize = 32;
/// Below this many points, a subtree is not worth a task.
const TASK: usize = 2048;

/// One number for each point of a leaf.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Column(pub [f64; LEAF]);

/// A subtree. Nodes are numbered in preorder, and their shape follows from the number of leaves.
#[derive(Clone, Copy)]
pub(super) struct Node {
    id: usize,
    pub first_leaf: usize,
    leaves: usize,
}

impl Node {
    #[inline(always)]
    pub fn children(self) -> Option<[Node; 2]> {
        let Node { id, first_leaf, leaves } = self;
        let half = leaves / 2;
        (half > 0).then_some([
            Node { id: id + 1, first_leaf, leaves: half },
            Node { id: id + 2 * half, first_leaf: first_leaf + half, leaves: leaves - half },
        ])
    }
}

pub(super) struct Tree {
    pub dimensions: usize,
    pub packing: Packing,
    /// The index of the point at each position.
    pub order: Vec<u32>,
    /// For each leaf, a column for each axis and then one with the sums of those.
    tiles: Vec<Column>,
    /// For each node, the least and the greatest coordinate on each axis.
    boxes: Vec<[f64; 2]>,
    /// For each node, the least index under it. It lets a search skip ties that cannot win.
    earliest: Vec<u32>,
}

impl Tree {
    pub fn new(grid: &Grid) -> Self {
        let (dimensions, packing) = (grid.dimensions, grid.packing);
        let mut keys: Vec<Key> = (0..grid.count()).into_par_iter().map(|i| i as Key).collect();
        let root = Self::root_of(keys.len());
        let mut boxes = vec![[0.0; 2]; (2 * root.leaves - 1) * dimensions];
        let mut earliest = vec![0; 2 * root.leaves - 1];
        split(grid, root, &mut keys, &mut boxes, &mut earliest);
        let order: Vec<u32> = keys.par_iter().map(|&key| packing.index(key)).collect();

        let columns = root.leaves * (dimensions + 1);
        let mut tiles: Vec<Column> = rayon::iter::repeat_n(Column::default(), columns).collect();
        tiles.par_chunks_mut(dimensions + 1).zip(order.par_chunks(LEAF)).for_each(
            |(tile, leaf)| {
                for (lane, &index) in leaf.iter().enumerate() {
                    let row = grid.row(index);
                    for (column, &steps) in tile.iter_mut().zip(row) {
                        column.0[lane] = steps;
                    }
                    tile[dimensions].0[lane] = row.iter().sum();
                }
            },
        );
        Self { dimensions, packing, order, tiles, boxes, earliest }
    }

    fn root_of(count: usize) -> Node {
        Node { id: 0, first_leaf: 0, leaves: count.div_ceil(LEAF) }
    }

    pub fn root(&self) -> Node {
        Self::root_of(self.order.len())
    }

    /// The node that is this leaf.
    pub fn node_of(&self, leaf: usize) -> Node {
        let mut node = self.root();
        while let Some([lower, upper]) = node.children() {
            node = if leaf < upper.first_leaf { lower } else { upper };
        }
        node
    }

    #[inline(always)]
    pub fn positions(&self, leaf: usize) -> Range<usize> {
        leaf * LEAF..self.order.len().min((leaf + 1) * LEAF)
    }

    /// A leaf's coordinates, and their sums.
    #[inline(always)]
    pub fn tile(&self, leaf: usize) -> (&[Column], &Column) {
        let tile = &self.tiles[leaf * (self.dimensions + 1)..];
        (&tile[..self.dimensions], &tile[self.dimensions])
    }

    #[inline(always)]
    pub fn bounds(&self, node: Node) -> &[[f64; 2]] {
        &self.boxes[node.id * self.dimensions..][..self.dimensions]
    }

    #[inline(always)]
    pub fn earliest(&self, node: Node) -> u32 {
        self.earliest[node.id]
    }
}

/// Orders the points of a subtree, and fills in its nodes. Equal coordinates are split by index.
fn split(grid: &Grid, node: Node, keys: &mut [Key], boxes: &mut [[f64; 2]], earliest: &mut [u32]) {
    let packing = grid.packing;
    let (own, boxes) = boxes.split_at_mut(grid.dimensions);
    let Some([lower, upper]) = node.children() else {
        own.fill([f64::INFINITY, 0.0]);
        earliest[0] = u32::MAX;
        for index in keys.iter().map(|&key| packing.index(key)) {
            earliest[0] = earliest[0].min(index);
            for (bounds, &steps) in own.iter_mut().zip(grid.row(index)) {
                *bounds = [bounds[0].min(steps), bounds[1].max(steps)];
            }
        }
        return;
    };
    let axis = widest_axis(grid, keys);
    let rekey = |keys: &mut [Key]| {
        for key in keys {
            let index = packing.index(*key);
            *key = packing.key(grid.row(index)[axis], index);
        }
    };
    let is_task = keys.len() >= TASK;
    if is_task {
        keys.par_chunks_mut(TASK).for_each(rekey)
    } else {
        rekey(keys)
    }
    keys.select_nth_unstable(lower.leaves * LEAF);

    let lower_nodes = upper.id - lower.id;
    let keys = keys.split_at_mut(lower.leaves * LEAF);
    let boxes = boxes.split_at_mut(lower_nodes * grid.dimensions);
    let below = earliest[1..].split_at_mut(lower_nodes);
    let mut split_lower = || split(grid, lower, keys.0, boxes.0, below.0);
    let mut split_upper = || split(grid, upper, keys.1, boxes.1, below.1);
    if is_task {
        rayon::join(split_lower, split_upper);
    } else {
        split_lower();
        split_upper();
    }
    for ((own, a), b) in own.iter_mut().zip(&*boxes.0).zip(&*boxes.1) {
        *own = [a[0].min(b[0]), a[1].max(b[1])];
    }
    earliest[0] = below.0[0].min(below.1[0]);
}

/// The axis on which a sample lies farthest from its mean. Unlike the range, that heeds no stray.
fn widest_axis(grid: &Grid, keys: &[Key]) -> usize {
    let rows: [&[f64]; SAMPLE] =
        std::array::from_fn(|at| grid.row(grid.packing.index(keys[at * keys.len() / SAMPLE])));
    let spread = |axis: usize| {
        let mean = rows.iter().map(|row| row[axis]).sum::<f64>() / SAMPLE as f64;
        (rows.iter().map(|row| (row[axis] - mean).abs()).sum::<f64>(), axis)
    };
    (0..grid.dimensions).map(spread).max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, axis)| axis)
}
