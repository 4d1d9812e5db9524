//! Which points and edges are drawn when all would make a file too large to open.

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

/// About how many points, and how many edges, are drawn at most.
const MOST_POINTS: usize = 20_000;
const MOST_EDGES: usize = 50_000;

/// A group of up to this many points is drawn whole, unless there are very many groups.
const SMALL_GROUP: f64 = 100.0;

/// Keeps a random share of each group's points, which is larger for small groups so that they
/// stay visible. The sample is the same every time.
pub(super) fn thin_points(groups: &mut [Vec<usize>]) {
    let total: usize = groups.iter().map(Vec::len).sum();
    let share = MOST_POINTS as f64 / total as f64;
    let least = SMALL_GROUP.min(MOST_POINTS as f64 / groups.len() as f64);
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    for group in groups {
        let share = share.max(least / group.len() as f64);
        group.retain(|_| rng.random::<f64>() < share);
    }
}

pub(super) fn thin_edges(edges: &[[u32; 2]]) -> Vec<[u32; 2]> {
    if edges.len() <= MOST_EDGES {
        return edges.to_vec();
    }
    edges.sample(&mut Xoshiro256PlusPlus::seed_from_u64(0), MOST_EDGES).copied().collect()
}
