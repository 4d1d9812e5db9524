//! What follows the search: the fill, and the correction of each point by its neighbours.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::nearest::{Nearest, Neighbour};
use super::{Predators, Vote};
use crate::columns::{BLOCK, Block, Strip};
use crate::{Error, Options, Points};

/// Gives each unmarked point the owner of the nearest marked one.
pub(super) fn fill(
    points: &Points,
    blocks: &[Block],
    marks: &[Option<u32>],
    options: &Options<'_>,
) -> Result<Vec<u32>, Error> {
    for_each_point(points, blocks, "filling unmarked points", options, |point, scout| {
        let mark = marks[point]
            .or_else(|| marks[scout.nearest(point, 1, |other| marks[other].is_some())[0].point()]);
        mark.expect("the point under a predator is marked")
    })
}

/// Moves every point at once to the cluster that scores best among its neighbours.
pub(super) fn correct(
    method: &Predators,
    points: &Points,
    blocks: &[Block],
    owners: &[u32],
    options: &Options<'_>,
) -> Result<Vec<u32>, Error> {
    let voters = ((method.t_correct * points.count() as f64) as usize).max(1);
    let clusters = owners.iter().max().map_or(0, |&last| last as usize + 1);
    for_each_point(points, blocks, "correcting", options, |point, scout| {
        let neighbours = scout.nearest(point, voters, |other| other != point);
        let farthest = neighbours.last().map_or(0.0, |last| last.distance());
        let mut tallies = vec![(0.0, 0.0); clusters];
        for neighbour in neighbours {
            let (count, distance) = &mut tallies[owners[neighbour.point()] as usize];
            *count += 1.0;
            *distance += neighbour.distance();
        }
        let own = owners[point];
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

/// One thread's room for finding the neighbours of one point after another.
struct Scout<'a> {
    points: &'a Points,
    blocks: &'a [Block],
    distances: Vec<Strip>,
    nearest: Nearest,
}

impl Scout<'_> {
    fn nearest(
        &mut self,
        point: usize,
        wanted: usize,
        eligible: impl Fn(usize) -> bool,
    ) -> &[Neighbour] {
        for (block, strip) in self.blocks.iter().zip(&mut self.distances) {
            block.squared_distances(self.points.row(point), strip);
        }
        self.nearest.search(self.distances.iter(), self.points.count(), wanted, eligible);
        &self.nearest.found
    }
}

fn for_each_point(
    points: &Points,
    blocks: &[Block],
    stage: &'static str,
    options: &Options<'_>,
    owner: impl Fn(usize, &mut Scout<'_>) -> u32 + Sync,
) -> Result<Vec<u32>, Error> {
    let done = AtomicUsize::new(0);
    let scout = || Scout {
        points,
        blocks,
        distances: vec![[0.0; BLOCK]; blocks.len()],
        nearest: Nearest::new(),
    };
    (0..points.count())
        .into_par_iter()
        .with_min_len(BLOCK)
        .map_init(scout, |scout, point| {
            let done = done.fetch_add(1, Ordering::Relaxed);
            options.report(stage, done as f64 / points.count() as f64)?;
            Ok(owner(point, scout))
        })
        .collect()
}
