//! Mutual k-nearest-neighbour clustering, computed directly.
//!
//! After section 2 of "An improved MkNN clustering algorithm based on graph theory and membrane
//! computing".

mod forest;
mod grid;
mod hierarchy;
mod neighbours;
mod search;
mod tree;

use std::ops::RangeInclusive;

use rayon::prelude::*;

use crate::{Clustering, Details, Error, Label, Method, Options, Parameter, Points, Scores};
use forest::Forest;
pub use grid::Grid;
use hierarchy::{GREATEST_CHOICE, HORIZON};
use neighbours::Neighbours;

/// With a greater share of their surroundings in other clusters, the clusters are mere fragments.
const MOST_LEAK: f64 = 0.2;

/// Joins two points if each is among the other's k nearest by Manhattan distance, with ties going
/// to the earlier point. The clusters are the connected components.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mknng {
    /// The points of a smaller component are outliers. The paper's is 2.
    pub min_size: usize,
}

impl Default for Mknng {
    fn default() -> Self {
        Self { min_size: 2 }
    }
}

/// The clusters over a range of k.
#[derive(Clone, Debug, PartialEq)]
pub struct Sweep {
    /// One row for each k, in ascending order.
    pub rows: Vec<SweepRow>,
    /// The k that is chosen when none is given. It need not be in the range.
    pub chosen: usize,
}

/// The clusters at one k.
#[derive(Clone, Debug, PartialEq)]
pub struct SweepRow {
    /// The number of neighbours.
    pub k: usize,
    /// How many clusters there are.
    pub clusters: usize,
    /// How many points are in none.
    pub outliers: usize,
    /// How many points the largest component has.
    pub largest: usize,
    /// What the automatic choice maximises; none for a k that it does not consider.
    pub merit: Option<f64>,
    /// The agreement with the true labels, if those were given.
    pub scores: Option<Scores>,
}

impl Mknng {
    /// The values of k among which one is chosen, if there are enough points.
    pub const CHOICES: RangeInclusive<usize> = 1..=GREATEST_CHOICE;

    /// The k of the options, if it suits the points, or else the one that is chosen unasked.
    pub fn neighbours(points: &Points, options: &Options) -> Result<usize, Error> {
        match options.k {
            Some(k) => check(k, points).map(|()| k),
            None => Ok(search(points, &Grid::new(points), options)?.k),
        }
    }

    /// The clusters of a mutual graph, however its edges were found.
    pub fn read_off(&self, grid: &Grid, k: usize, edges: Vec<[u32; 2]>) -> Clustering {
        let forest = Forest::new(grid.count());
        edges.par_iter().for_each(|&[a, b]| forest.join(a, b));
        let (components, sizes) = forest.into_sets(|_| 1);
        let labels = self.label(&components, &sizes);
        let warnings = grid.warning.iter().cloned().chain(repeated_outliers(grid, &labels));
        let warnings = warnings.collect();
        Clustering { warnings, ..Clustering::new(labels, k, Details::Mknng { edges }) }
    }

    /// Clusters at each k of a range, as far as the points allow, from one search for neighbours.
    ///
    /// # Panics
    /// If `truth` does not have one label for each point.
    pub fn sweep<T: Ord>(
        &self,
        points: &Points,
        range: RangeInclusive<usize>,
        truth: Option<&[T]>,
        options: &Options,
    ) -> Result<Sweep, Error> {
        check(*range.start(), points)?;
        let width = HORIZON.max(*range.end()).min(points.count() - 1);
        let neighbours = Neighbours::find(&Grid::new(points), width, options)?;
        let levels = hierarchy::levels(&neighbours, options)?;
        drop(neighbours);
        let merits = hierarchy::merits(&levels);
        let mut components: Vec<u32> = (0..points.count() as u32).collect();
        let mut rows: Vec<SweepRow> = Vec::new();
        for (k, level) in (1..=*range.end()).zip(&levels) {
            options.report("scoring", k as f64 / width as f64)?;
            level.lift(&mut components);
            if !range.contains(&k) {
                continue;
            }
            let sizes = || level.sizes.iter().map(|&size| size as usize);
            let score = |truth| Scores::new(truth, &self.label(&components, &level.sizes));
            rows.push(SweepRow {
                k,
                clusters: sizes().filter(|&size| size >= self.min_size).count(),
                outliers: sizes().filter(|&size| size < self.min_size).sum(),
                largest: sizes().max().unwrap_or(0),
                merit: merits.get(k - 1).copied(),
                scores: match rows.last() {
                    Some(last) if level.sizes.len() == level.parents.len() => last.scores,
                    _ => truth.map(score),
                },
            });
        }
        Ok(Sweep { rows, chosen: hierarchy::best(&merits) })
    }

    /// The components are numbered in order of first appearance.
    fn label(&self, components: &[u32], sizes: &[u32]) -> Vec<Label> {
        let mut numbers = 0..;
        let label =
            |&size: &u32| if size as usize >= self.min_size { numbers.next() } else { None };
        let labels: Vec<Label> = sizes.iter().map(label).collect();
        components.par_iter().map(|&component| labels[component as usize]).collect()
    }
}

impl Method for Mknng {
    fn name(&self) -> &'static str {
        "mknng"
    }

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        vec![Parameter::new("min_size", &mut self.min_size)]
    }

    fn cluster(&self, points: &Points, options: &Options) -> Result<Clustering, Error> {
        let grid = Grid::new(points);
        let Found { neighbours, k, doubt } = search(points, &grid, options)?;
        let mut clustering = self.read_off(&grid, k, neighbours.into_edges(k));
        clustering.warnings.extend(doubt);
        Ok(clustering)
    }
}

/// At least k neighbours of every point.
struct Found {
    neighbours: Neighbours,
    k: usize,
    /// Why a chosen k may not be a good one.
    doubt: Option<String>,
}

fn search(points: &Points, grid: &Grid, options: &Options) -> Result<Found, Error> {
    check(options.k.unwrap_or(1), points)?;
    let width = options.k.unwrap_or(HORIZON.min(points.count() - 1));
    let neighbours = Neighbours::find(grid, width, options)?;
    if let Some(k) = options.k {
        return Ok(Found { neighbours, k, doubt: None });
    }
    let levels = hierarchy::levels(&neighbours, options)?;
    let k = hierarchy::best(&hierarchy::merits(&levels));
    let doubt = (levels[k - 1].leak() > MOST_LEAK).then(|| {
        "no k separates the points well; if the groups touch, `tissue` with their number as k \
         suits them better"
            .to_owned()
    });
    Ok(Found { neighbours, k, doubt })
}

fn check(k: usize, points: &Points) -> Result<(), Error> {
    let others = points.count() - 1;
    Error::require(others > 0, "a single point has no neighbours")?;
    Error::require(
        (1..=others).contains(&k),
        format_args!(
            "k is {k}, but for `mknng` it is the number of neighbours, from 1 to {others} here"
        ),
    )
}

/// Of more than k + 1 equal points, the later ones are nobody's neighbours, which surprises.
fn repeated_outliers(grid: &Grid, labels: &[Label]) -> Option<String> {
    let outliers = (0..).zip(labels).filter(|(_, label)| label.is_none());
    let mut rows: Vec<&[f64]> = outliers.map(|(index, _)| grid.row(index)).collect();
    rows.par_sort_unstable_by(|a, b| a.partial_cmp(b).expect("coordinates are finite"));
    let runs = rows.chunk_by(|a, b| a == b).map(<[_]>::len);
    let repeated: usize = runs.filter(|&copies| copies > 1).sum();
    (repeated > 0).then(|| {
        format!(
            "{repeated} outliers are repeated rows: only the first k + 1 copies of a row can be \
             mutual neighbours, so remove the repeats or raise k"
        )
    })
}
