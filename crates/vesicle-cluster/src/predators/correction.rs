//! What follows the search: the fill, and the correction of each point by its neighbours.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::marks::NOBODY;
use super::nearest::Nearest;
use super::terrain::Terrain;
use super::{Predators, Vote};
use crate::columns::BLOCK;
use crate::{Error, Options};

/// Gives each unmarked point the owner of the nearest marked one.
pub(super) fn fill(
    terrain: &Terrain,
    marks: &[u32],
    options: &Options<'_>,
) -> Result<Vec<u32>, Error> {
    for_each_slot(marks.len(), "filling unmarked points", options, |slot, nearest| {
        if marks[slot] != NOBODY {
            return marks[slot];
        }
        nearest.search(terrain, slot, 1, marks, |owner| owner != NOBODY);
        marks[nearest.found.nearest().expect("the point under a predator is marked").slot()]
    })
}

/// Moves every point at once to the cluster that scores best among its neighbours.
pub(super) fn correct(
    method: &Predators,
    terrain: &Terrain,
    owners: &[u32],
    options: &Options<'_>,
) -> Result<Vec<u32>, Error> {
    let voters = ((method.t_correct * owners.len() as f64) as usize).max(1);
    let clusters = owners.iter().max().map_or(0, |&last| last as usize + 1);
    for_each_slot(owners.len(), "correcting", options, |slot, nearest| {
        nearest.search(terrain, slot, voters, owners, |_| true);
        // Equal scores are common, so the sums must be rounded alike on any threads.
        let neighbours = nearest.found.sorted();
        let farthest = neighbours.last().map_or(0.0, |last| last.distance());
        let mut tallies = vec![(0.0, 0.0); clusters];
        for neighbour in neighbours {
            let (count, distance) = &mut tallies[owners[neighbour.slot()] as usize];
            *count += 1.0;
            *distance += neighbour.distance();
        }
        let own = owners[slot];
        let mut best = (f64::NEG_INFINITY, own);
        for (cluster, (count, distance)) in (0..).zip(tallies).filter(|(_, tally)| tally.0 > 0.0) {
            let share = count / neighbours.len() as f64;
            let distance = if farthest > 0.0 { distance / count / farthest } else { 0.0 };
            let score = match method.vote {
                Vote::Printed => distance / (1.1 - share),
                Vote::Monotone => (1.0 - distance) / (1.1 - share),
                Vote::Share => share,
            } * if cluster == own { 1.0 } else { method.alpha };
            if score > best.0 || (score == best.0 && cluster == own) {
                best = (score, cluster);
            }
        }
        best.1
    })
}

fn for_each_slot(
    count: usize,
    stage: &'static str,
    options: &Options<'_>,
    owner: impl Fn(usize, &mut Nearest) -> u32 + Sync,
) -> Result<Vec<u32>, Error> {
    let done = AtomicUsize::new(0);
    (0..count)
        .into_par_iter()
        .with_min_len(BLOCK)
        .map_init(Nearest::new, |nearest, slot| {
            let done = done.fetch_add(1, Ordering::Relaxed);
            options.report(stage, done as f64 / count as f64)?;
            Ok(owner(slot, nearest))
        })
        .collect()
}
