//! Every point's nearest neighbours, and which of them are mutual.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fearless_simd::Level;
use rayon::prelude::*;

use super::grid::{Grid, Key, Packing};
use super::search::Search;
use super::tree::{LEAF, Tree};
use crate::{Error, Options};

/// The most neighbours that are kept for all points together: 8 GB of keys.
const MOST_KEYS: usize = 1_000_000_000;
/// The points whose edges one task lists.
const TASK: usize = 4096;

pub(super) struct Neighbours {
    /// How many each point has.
    pub width: usize,
    pub packing: Packing,
    /// The index of the point at each position. Near points have near positions.
    pub order: Vec<u32>,
    positions: Vec<u32>,
    /// A row for each position, the nearest first.
    keys: Vec<Key>,
}

impl Neighbours {
    /// `width` is at least 1, and less than the number of points.
    pub fn find(grid: &Grid, width: usize, options: &Options) -> Result<Self, Error> {
        let count = grid.count();
        if count.saturating_mul(width) > MOST_KEYS {
            return Err(Error::Limit(format!(
                "{width} neighbours for each of {count} points would pass the limit of 8 GB; \
                 give a k of at most {}",
                MOST_KEYS / count
            )));
        }
        let tree = Tree::new(grid);
        let (level, done) = (Level::new(), AtomicUsize::new(0));
        let mut keys = vec![0; count * width];
        let leaves = keys.par_chunks_mut(LEAF * width).enumerate().with_max_len(64);
        leaves.try_for_each_init(
            || Search::new(&tree, width),
            |search, (leaf, rows)| {
                search.fill(level, leaf, rows);
                let done = done.fetch_add(LEAF, Relaxed) as f64 / count as f64;
                options.report("finding neighbours", done)
            },
        )?;
        let mut positions = vec![0; count];
        for (position, &index) in (0..).zip(&tree.order) {
            positions[index as usize] = position;
        }
        Ok(Self { width, packing: tree.packing, order: tree.order, positions, keys })
    }

    /// The neighbours of the point at a position.
    #[inline]
    pub fn at(&self, position: usize) -> &[Key] {
        &self.keys[position * self.width..][..self.width]
    }

    #[inline]
    fn of(&self, index: u32) -> &[Key] {
        self.at(self.positions[index as usize] as usize)
    }

    /// Whether the neighbour `key` of the point `index` has that point among its own `k` nearest.
    #[inline]
    pub fn is_mutual(&self, index: u32, key: Key, k: usize) -> bool {
        self.packing.with_index(key, index) <= self.of(self.packing.index(key))[k - 1]
    }

    /// The edges of the mutual graph in ascending order. It uses up the distances.
    pub fn into_edges(self, k: usize) -> Vec<[u32; 2]> {
        // Partners are found by position, where the rows that are compared lie in the cache.
        let list = |(task, indices): (usize, &[u32])| {
            let mut partners = Vec::with_capacity(indices.len() * k / 2);
            let mut ends = Vec::with_capacity(indices.len() + 1);
            ends.push(0);
            let mut later = Vec::new();
            for (position, &index) in (task * TASK..).zip(indices) {
                later.clear();
                later.extend_from_slice(&self.at(position)[..k]);
                keep(&mut later, |key| self.packing.index(key) > index);
                keep(&mut later, |key| self.is_mutual(index, key, k));
                let start = partners.len();
                partners.extend(later.iter().map(|&key| self.packing.index(key)));
                partners[start..].sort_unstable();
                ends.push(partners.len() as u32);
            }
            (partners, ends)
        };
        let lists: Vec<_> = self.order.par_chunks(TASK).enumerate().map(list).collect();
        drop(self.keys);
        let partners_at = |&position: &u32| {
            let ((partners, ends), at) =
                (&lists[position as usize / TASK], position as usize % TASK);
            &partners[ends[at] as usize..ends[at + 1] as usize]
        };

        let count = |task: &[u32]| task.iter().map(|position| partners_at(position).len()).sum();
        let counts: Vec<usize> = self.positions.par_chunks(TASK).map(count).collect();
        let mut edges = vec![[0; 2]; counts.iter().sum()];
        let mut rest = &mut edges[..];
        let parts: Vec<_> = counts.iter().flat_map(|&count| rest.split_off_mut(..count)).collect();
        let tasks = parts.into_par_iter().zip(self.positions.par_chunks(TASK)).enumerate();
        tasks.for_each(|(task, (mut part, positions))| {
            // Looked up together, so that the misses of the cache overlap.
            let rows: Vec<&[u32]> = positions.iter().map(partners_at).collect();
            for (index, row) in ((task * TASK) as u32..).zip(rows) {
                for (edge, &partner) in part.iter_mut().zip(row) {
                    *edge = [index, partner];
                }
                part = &mut part[row.len()..];
            }
        });
        edges
    }
}

/// `retain` without a branch, which would be guessed wrong half the time.
#[inline]
fn keep(keys: &mut Vec<Key>, passes: impl Fn(Key) -> bool) {
    let mut kept = 0;
    for at in 0..keys.len() {
        let key = keys[at];
        keys[kept] = key;
        kept += usize::from(passes(key));
    }
    keys.truncate(kept);
}
