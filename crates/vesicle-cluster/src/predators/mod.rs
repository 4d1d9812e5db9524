//! The Predatory Animals Algorithm, from "Clustering with Nature-Inspired Algorithm Based on
//! Territorial Behavior of Predatory Animals", repaired so that it ends.

mod correction;
mod marks;
mod nearest;
mod rings;
mod search;
mod terrain;

use self::marks::NOBODY;
use self::terrain::Terrain;
use crate::keywords::keywords;
use crate::{Clustering, Details, Error, Method, Options, Parameter, Points, number_labels};

/// The most points. Time grows with their square, and this many can take an hour.
const MOST_POINTS: usize = 200_000;

/// The most predators times points. Each predator keeps a list of its nearest prey.
const MOST_PAIRS: usize = 1 << 27;

/// Clustering by territories. Each of k predators jumps from point to nearby point and marks it,
/// and marks fade while another predator is nearer. Then each point may defect to a cluster among
/// its neighbours.
///
/// Fading keeps freeing points, so the paper's search never ends. Here it has a cap, after which
/// the fill gives each unmarked point the label of the nearest marked one.
#[derive(Clone, Debug, PartialEq)]
pub struct Predators {
    /// The share of the points among which a predator chooses its jump.
    pub t_search: f64,
    /// The share of the points that vote on a correction; 0 turns correction off.
    pub t_correct: f64,
    /// M₀ in a jump's weight (M₀ + S u)^(1 / (b + distance)), where u is the unmarked share.
    pub m0: f64,
    /// S in a jump's weight.
    pub s: f64,
    /// b in a jump's weight.
    pub b: f64,
    /// T: a mark fades once a rival has been nearer for more than T N / k turns on end.
    pub fade: f64,
    /// α, the factor on the score of every cluster but a point's own.
    pub alpha: f64,
    /// How many times the correction is made.
    pub corrections: usize,
    /// The search ends after `cap` × N / k turns at the latest.
    pub cap: f64,
    /// Where the predators start.
    pub starts: Lairs,
    /// Where a predator may jump.
    pub prey: Prey,
    /// How the correction scores a cluster.
    pub vote: Vote,
}

/// The distinct points on which the predators start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lairs {
    /// Far from each other, by k-means++. Two predators that start in one small group never leave it.
    Spread,
    /// Anywhere, as in the paper.
    Random,
}

keywords!(Lairs { Spread: "spread", Random: "random" });

/// The points to which a predator may jump, apart from the one it is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prey {
    /// Those that no rival has marked.
    Uncontested,
    /// Those that nobody has marked.
    Unmarked,
}

keywords!(Prey { Uncontested: "uncontested", Unmarked: "unmarked" });

/// A cluster's score among a point's neighbours, from its share p of them and its mean distance D
/// as a share of the farthest one's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vote {
    /// D / (1.1 − p), as the paper prints it, although it asks for a score that falls with D.
    Printed,
    /// (1 − D) / (1.1 − p).
    Monotone,
    /// p.
    Share,
}

keywords!(Vote { Printed: "printed", Monotone: "monotone", Share: "share" });

impl Default for Predators {
    fn default() -> Self {
        Self {
            t_search: 0.05,
            t_correct: 0.05,
            m0: 2.0,
            s: 1.0,
            b: 0.001,
            fade: 0.3,
            alpha: 0.8,
            corrections: 1,
            cap: 10.0,
            starts: Lairs::Spread,
            prey: Prey::Uncontested,
            vote: Vote::Printed,
        }
    }
}

impl Method for Predators {
    fn name(&self) -> &'static str {
        "predators"
    }

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        vec![
            Parameter::new("t_search", &mut self.t_search),
            Parameter::new("t_correct", &mut self.t_correct),
            Parameter::new("m0", &mut self.m0),
            Parameter::new("s", &mut self.s),
            Parameter::new("b", &mut self.b),
            Parameter::new("fade", &mut self.fade),
            Parameter::new("alpha", &mut self.alpha),
            Parameter::new("corrections", &mut self.corrections),
            Parameter::new("cap", &mut self.cap),
            Parameter::new("starts", &mut self.starts),
            Parameter::new("prey", &mut self.prey),
            Parameter::new("vote", &mut self.vote),
        ]
    }

    fn cluster(&self, points: &Points, options: &Options<'_>) -> Result<Clustering, Error> {
        let k = options.clusters(self, points)?;
        self.check(points.count(), k)?;
        let terrain = Terrain::new(points);
        let marks = search::search(self, points, &terrain, k, options)?;
        let filled =
            marks.iter().filter(|&&mark| mark == NOBODY).count() as f64 / marks.len() as f64;
        let mut owners = correction::fill(&terrain, &marks, options)?;
        if self.t_correct > 0.0 {
            for _ in 0..self.corrections {
                owners = correction::correct(self, &terrain, &owners, options)?;
            }
        }

        let (labels, found) =
            number_labels(terrain.slots().into_iter().map(|slot| Some(owners[slot] as usize)));
        let mut clustering = Clustering::new(labels, k, Details::Predators { filled });
        if found.len() < k {
            clustering.warnings.push(format!(
                "the correction left {} of the {k} predators with any points",
                found.len()
            ));
        }
        Ok(clustering)
    }
}

impl Predators {
    fn check(&self, count: usize, k: usize) -> Result<(), Error> {
        for (name, value, range) in [
            ("t_search", self.t_search, 0.0..=1.0),
            ("t_correct", self.t_correct, 0.0..=1.0),
            ("m0", self.m0, 1.0..=1e100),
            ("s", self.s, 0.0..=1e100),
            ("b", self.b, 1e-100..=1e100),
            ("fade", self.fade, 0.0..=1e6),
            ("alpha", self.alpha, 0.0..=1e6),
            ("corrections", self.corrections as f64, 0.0..=1000.0),
            ("cap", self.cap, 0.0..=1e4),
        ] {
            Error::require_within(name, value, range)?;
        }
        if count > MOST_POINTS {
            return Err(Error::Limit(format!(
                "`predators` takes at most {MOST_POINTS} points, not {count}, since its time grows \
                 with their square; `mknng` takes millions"
            )));
        }
        let most = MOST_PAIRS / count;
        if k > most {
            return Err(Error::Limit(format!(
                "`predators` finds at most {most} clusters among {count} points, but k is {k}"
            )));
        }
        Ok(())
    }
}
