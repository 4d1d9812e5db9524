//! k-means, from which other methods take their starts.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use crate::columns::{BLOCK, Block, blocks, per_task};
use crate::{Error, Options, Points};

/// Lloyd's iteration is made from so many seedings.
const TRIES: usize = 4;
/// It ends when a round takes less than this share off the sum of squares.
const SETTLED: f64 = 1e-3;
const MOST_ROUNDS: usize = 50;

/// k distinct points that lie far from each other, by Arthur and Vassilvitskii's k-means++ with
/// several tries for each. `blocks` are those of the points, of which there are k or more.
pub(crate) fn spread(
    points: &Points,
    blocks: &[Block],
    k: usize,
    rng: &mut Xoshiro256PlusPlus,
    options: &Options<'_>,
) -> Result<Vec<usize>, Error> {
    let count = points.count();
    let nearer = |gaps: &[f64], place: usize| -> Vec<f64> {
        let (mut nearer, mut squares) = (Vec::with_capacity(count), [0.0; BLOCK]);
        for (block, gaps) in blocks.iter().zip(gaps.chunks(BLOCK)) {
            block.squared_distances(points.row(place), &mut squares);
            nearer.extend(gaps.iter().zip(&squares).map(|(gap, square)| gap.min(*square)));
        }
        nearer
    };
    let mut places = vec![rng.random_range(0..count)];
    let mut gaps = nearer(&vec![f64::INFINITY; count], places[0]);
    while places.len() < k {
        options.report("spreading the starts", places.len() as f64 / k as f64)?;
        let total: f64 = gaps.iter().sum();
        let attempt = |_| {
            let mut left = rng.random::<f64>() * total;
            let drawn = gaps.iter().position(|gap| {
                left -= gap;
                left < 0.0
            });
            // If every point lies on a chosen one, any other will do.
            let place = drawn.or_else(|| (0..count).find(|point| !places.contains(point)))?;
            let gaps = nearer(&gaps, place);
            Some((gaps.iter().sum::<f64>(), place, gaps))
        };
        let best = (0..2 + k.ilog2()).filter_map(attempt).min_by(|a, b| a.0.total_cmp(&b.0));
        let (_, place, closer) = best.expect("there are k points or more");
        places.push(place);
        gaps = closer;
    }
    Ok(places)
}

/// The means of k groups of points: the best of a few searches.
pub(crate) fn means(points: &Points, k: usize, options: &Options<'_>) -> Result<Points, Error> {
    let (blocks, mut rng) = (blocks(points), Xoshiro256PlusPlus::seed_from_u64(options.seed));
    let mut search = || {
        let seeds = points.pick(&spread(points, &blocks, k, &mut rng, options)?);
        let mut groups = Groups::around(seeds, &blocks);
        for round in 0..MOST_ROUNDS {
            options.report("finding rough groups", round as f64 / MOST_ROUNDS as f64)?;
            let before = groups.squares();
            groups = Groups::around(groups.means(points)?, &blocks);
            if groups.squares() >= before * (1.0 - SETTLED) {
                break;
            }
        }
        Ok::<_, Error>(groups)
    };
    let mut best = search()?;
    for _ in 1..TRIES {
        best = std::cmp::min_by(best, search()?, |a, b| a.squares().total_cmp(&b.squares()));
    }
    Ok(best.centres)
}

struct Groups {
    centres: Points,
    /// Each point's nearest centre, and its squared distance from it.
    nearest: Vec<(usize, f64)>,
}

impl Groups {
    fn around(centres: Points, blocks: &[Block]) -> Self {
        let of_block = |block: &Block| {
            let (mut nearest, mut squares) = ([(0, f64::INFINITY); BLOCK], [0.0; BLOCK]);
            for (j, centre) in centres.rows().enumerate() {
                block.squared_distances(centre, &mut squares);
                for (nearest, &square) in nearest.iter_mut().zip(&squares) {
                    *nearest = if square < nearest.1 { (j, square) } else { *nearest };
                }
            }
            nearest.into_iter().take(block.count)
        };
        let blocks = blocks.par_iter().with_min_len(per_task(BLOCK * centres.coordinates().len()));
        Self { nearest: blocks.flat_map_iter(of_block).collect(), centres }
    }

    fn squares(&self) -> f64 {
        self.nearest.iter().map(|nearest| nearest.1).sum()
    }

    /// The mean of each centre's points. A centre that has none stays.
    fn means(&self, points: &Points) -> Result<Points, Error> {
        let mut groups = vec![(0.0, vec![0.0; points.dimensions()]); self.centres.count()];
        for (point, &(owner, _)) in points.rows().zip(&self.nearest) {
            let (size, sums) = &mut groups[owner];
            *size += 1.0;
            sums.iter_mut().zip(point).for_each(|(sum, x)| *sum += x);
        }
        let mean = |((size, sums), centre): (&(f64, Vec<f64>), &[f64])| {
            if *size > 0.0 { sums.iter().map(|sum| sum / size).collect() } else { centre.to_vec() }
        };
        Points::from_rows(&Vec::from_iter(groups.iter().zip(self.centres.rows()).map(mean)))
    }
}
