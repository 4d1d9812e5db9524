//! The components of the mutual graph at every k, and which k suits the points best.
//!
//! The graph only gains edges as k grows, so the components form a hierarchy. The merit of a k is
//! the sum, over its components, of
//!
//! ```text
//! -p ln p × (1 - leak)^12 × √lifetime
//! ```
//!
//! where p is the component's share of the points, `leak` the share of its points' 0.7 √n nearest
//! neighbours that lie outside it, and `lifetime` the length in ln k for which it keeps about its
//! size. The first factor is against one cluster for everything, and the others against fragments.

use rayon::prelude::*;

use super::forest::Forest;
use super::neighbours::Neighbours;
use super::search::bits;
use crate::{Error, Options};

/// The greatest k that is chosen unasked.
pub(super) const GREATEST_CHOICE: usize = 30;
/// The neighbours that the merits look at. At most 64, since a point has a bit for each.
pub(super) const HORIZON: usize = 50;
const SURROUNDINGS: f64 = 0.7;
const FEWEST_SURROUNDINGS: usize = 4;
const LEAK_POWER: usize = 12;

/// The components at one k.
pub(super) struct Level {
    /// The component that holds each one of the level before, or each point.
    pub parents: Vec<u32>,
    pub sizes: Vec<u32>,
    /// Empty beyond [`GREATEST_CHOICE`].
    leaks: Vec<f32>,
}

impl Level {
    /// Moves the points' components on from the level before to this one.
    pub fn lift(&self, components: &mut [u32]) {
        if self.sizes.len() < self.parents.len() {
            components.par_iter_mut().for_each(|each| *each = self.parents[*each as usize]);
        }
    }

    /// The share of all points' surroundings that lies outside their components.
    pub fn leak(&self) -> f64 {
        let leaked = self.sizes.iter().zip(&self.leaks).map(|(&n, &leak)| n as f64 * leak as f64);
        leaked.sum::<f64>() / self.sizes.iter().sum::<u32>() as f64
    }
}

/// One level for each k from 1 to the number of neighbours.
pub(super) fn levels(neighbours: &Neighbours, options: &Options) -> Result<Vec<Level>, Error> {
    let count = neighbours.order.len();
    let surroundings = (SURROUNDINGS * (count as f64).sqrt()) as usize;
    // In a tiny table, surroundings must be too many for a triangle and few enough for one half.
    let fewest = (count / 2 - 1).clamp(1, FEWEST_SURROUNDINGS);
    let surroundings = surroundings.clamp(fewest, HORIZON).min(neighbours.width);
    // For each position, a bit for each near point that is not yet in its component.
    let mut outside = vec![u64::MAX >> (64 - surroundings); count];
    let mut components: Vec<u32> = (0..count as u32).collect();
    let mut levels: Vec<Level> = Vec::new();
    for k in 1..=neighbours.width {
        options.report("comparing values of k", k as f64 / neighbours.width as f64)?;
        let below = levels.last().map(|level| &level.sizes);
        let forest = Forest::new(below.map_or(count, Vec::len));
        let component = |key| components[neighbours.packing.index(key) as usize];
        // An edge is new at k if one end is the other's k-th neighbour.
        let points = neighbours.order.par_iter().zip(&outside).enumerate();
        points.for_each(|(position, (&index, &outside))| {
            if k <= surroundings && outside >> (k - 1) & 1 == 0 {
                return;
            }
            let (own, key) = (components[index as usize], neighbours.at(position)[k - 1]);
            if own != component(key) && neighbours.is_mutual(index, key, k) {
                forest.join(own, component(key));
            }
        });
        let (parents, sizes) = forest.into_sets(|at| below.map_or(1, |sizes| sizes[at]));
        let mut level = Level { parents, sizes, leaks: Vec::new() };
        level.lift(&mut components);
        if k <= GREATEST_CHOICE {
            let leaked = count_leaks(neighbours, &components, level.sizes.len(), &mut outside);
            let share = |(&leaked, &size)| leaked as f32 / (size as f32 * surroundings as f32);
            level.leaks = leaked.iter().zip(&level.sizes).map(share).collect();
        }
        levels.push(level);
    }
    Ok(levels)
}

/// Clears the bits of the near points that have joined, and counts the rest by component.
fn count_leaks(
    neighbours: &Neighbours,
    components: &[u32],
    count: usize,
    outside: &mut [u64],
) -> Vec<u64> {
    let points = outside.par_iter_mut().zip(&neighbours.order).enumerate();
    points.for_each(|(position, (outside, &index))| {
        for rank in bits(*outside) {
            let other = neighbours.packing.index(neighbours.at(position)[rank]);
            let has_joined = components[other as usize] == components[index as usize];
            *outside ^= u64::from(has_joined) << rank;
        }
    });
    let mut leaked = vec![0; count];
    for (outside, &index) in outside.iter().zip(&neighbours.order).filter(|(bits, _)| **bits != 0) {
        leaked[components[index as usize] as usize] += u64::from(outside.count_ones());
    }
    leaked
}

/// The merit of each k from 1 that may be chosen.
///
/// A point's lifetime adds, for each k', (the smaller size / the larger)² / k' of its components at
/// k and k'. A component's is the mean of its points'.
pub(super) fn merits(levels: &[Level]) -> Vec<f64> {
    let levels = &levels[..levels.len().min(HORIZON)];
    let count = levels[0].parents.len() as f64;
    // For each component, the sum of 1 / (size² k') over those that hold it at greater k'.
    let mut later: Vec<Vec<f64>> =
        levels.iter().map(|level| vec![0.0; level.sizes.len()]).collect();
    for at in (1..levels.len()).rev() {
        let through = |&parent: &u32| {
            let size = f64::from(levels[at].sizes[parent as usize]);
            later[at][parent as usize] + 1.0 / (size * size * (at + 1) as f64)
        };
        later[at - 1] = levels[at].parents.iter().map(through).collect();
    }
    // For each component, the sum of size³ / k' over itself and its parts at lesser k'.
    let mut earlier: Vec<f64> = Vec::new();
    let merit = |(k, (level, later)): (u32, (&Level, &Vec<f64>))| {
        let sizes = || level.sizes.iter().map(|&size| f64::from(size));
        let mut cubes: Vec<f64> = sizes().map(|size| size * size * size / f64::from(k)).collect();
        for (part, &parent) in earlier.iter().zip(&level.parents) {
            cubes[parent as usize] += part;
        }
        earlier = cubes;
        let worth = |(at, size): (usize, f64)| {
            let lifetime = earlier[at] / (size * size * size) + later[at] * size * size;
            let tightness =
                std::iter::repeat_n(1.0 - f64::from(level.leaks[at]), LEAK_POWER).product::<f64>();
            size / count * libm::log(count / size) * tightness * lifetime.sqrt()
        };
        sizes().enumerate().map(worth).sum()
    };
    (1..).zip(levels.iter().zip(&later)).take(GREATEST_CHOICE).map(merit).collect()
}

/// The least k of the greatest merit.
pub(super) fn best(merits: &[f64]) -> usize {
    let ranked = merits.iter().enumerate().min_by(|a, b| b.1.total_cmp(a.1));
    ranked.map_or(1, |(at, _)| at + 1)
}
