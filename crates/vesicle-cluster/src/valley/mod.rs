//! The valley model of Cheng, Sayeh and Zargham, "Real Time Clustering Model" (2008).

mod anderson;
mod bdf;
mod cube;
mod defaults;
mod field;
mod leash;
mod solver;
mod starts;

pub(crate) use cube::sides;

use self::cube::Cube;
use self::field::{Field, depth};
use self::leash::Leash;
pub use self::solver::Solver;
pub use self::starts::Starts;
use crate::columns::squared_distance;
use crate::keywords::keywords;
use crate::means::means;
use crate::{
    Auto, Clustering, Details, Error, Hollow, Method, Options, Parameter, Points, Territories,
    number_labels,
};

/// The depth that a valley must have at some point to be a winner.
const WINNING_DEPTH: f64 = 0.5;

/// Valleys are one if their centres and vigilances differ by less than this share of their widths
/// and vigilances.
const COINCIDENT: f64 = 1e-3;

/// The final time, unless it is given.
const TIME: f64 = 10.0;

/// The most valleys in one run. Each step costs time in valleys × points × dimensions.
const MOST_VALLEYS: usize = 1000;

/// Clustering by an ordinary differential equation. Valleys slide towards the points and push one
/// another away, while the vigilance λ of each adapts to the number of points in it. A point
/// joins the nearest winning valley.
///
/// Points that do not all lie in the unit cube are scaled onto it, axis by axis. Centres and paths
/// are reported in the points' own units; λ belongs to the cube.
#[derive(Clone, Debug, PartialEq)]
pub struct Valley {
    /// ρ, the weight of the competition between valleys.
    pub rho: f64,
    /// The vigilance that every valley starts with. A larger one is a narrower valley. Unless
    /// given, it follows from the spacing of the groups.
    pub lambda: Auto<f64>,
    /// γ, the total depth that the valleys try to reach at each point; unless given, that which
    /// holds them best on the groups, but at most k.
    pub gamma: Auto<f64>,
    /// The number of valleys; unless given, that of the given starts, or else k.
    pub valleys: Auto<usize>,
    /// Where the valleys start.
    pub starts: Starts,
    /// The equation of the vigilance.
    pub vigilance: Vigilance,
    /// The time at which the winners are read. Losers drift for ever, so the state never settles.
    /// Unless given it is 10, but k valleys that start on the means are read before one leaves its
    /// group.
    pub time: Auto<f64>,
    /// The method of integration.
    pub solver: Solver,
    /// The solver's relative tolerance.
    pub rtol: f64,
    /// The solver's absolute tolerance.
    pub atol: f64,
}

/// The equation of the vigilance. Both have the same fixed points, λ n = K.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vigilance {
    /// Descent of (K − λ n)²: dλ/dt = 2 (K − λ n) Σ x².
    Gradient,
    /// The paper's expression, less a stray sum: dλ/dt = (K − λ n) Σ x (1 − x).
    Printed,
}

keywords!(Vigilance { Gradient: "gradient", Printed: "printed" });

impl Default for Valley {
    fn default() -> Self {
        Self {
            rho: 2.5,
            lambda: Auto(None),
            gamma: Auto(None),
            valleys: Auto(None),
            starts: Starts::Means,
            vigilance: Vigilance::Gradient,
            time: Auto(None),
            solver: Solver::Bdf,
            rtol: 1e-6,
            atol: 1e-8,
        }
    }
}

impl Method for Valley {
    fn name(&self) -> &'static str {
        "valley"
    }

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        vec![
            Parameter::new("rho", &mut self.rho),
            Parameter::new("lambda", &mut self.lambda),
            Parameter::new("gamma", &mut self.gamma),
            Parameter::new("valleys", &mut self.valleys),
            Parameter::new("starts", &mut self.starts),
            Parameter::new("vigilance", &mut self.vigilance),
            Parameter::new("time", &mut self.time),
            Parameter::new("solver", &mut self.solver),
            Parameter::new("rtol", &mut self.rtol),
            Parameter::new("atol", &mut self.atol),
        ]
    }

    fn cluster(&self, points: &Points, options: &Options<'_>) -> Result<Clustering, Error> {
        let k = options.clusters(self, points)?;
        let count = self.valleys.0.or(self.starts.count()).unwrap_or(k);
        self.check(count)?;

        let cube = Cube::around(points);
        let patterns = cube.enter(points);
        let starts = self.starts.place(count, &patterns, &cube, options)?;
        let on_groups = self.starts == Starts::Means && count == k;
        let (lambda, gamma) = match (self.lambda.0, self.gamma.0) {
            (Some(lambda), Some(gamma)) => (lambda, gamma),
            _ if on_groups => defaults::lambda_and_gamma(self, &patterns, &starts),
            _ => {
                let means = means(&patterns, k.min(MOST_VALLEYS), options)?;
                defaults::lambda_and_gamma(self, &patterns, &means)
            }
        };
        let field = Field::new(&patterns, self, lambda, gamma);
        let leash = (on_groups && self.time.0.is_none()).then(|| Leash::new(&patterns, &starts));
        let (tracks, cut) = solver::integrate(&field, &starts, lambda, leash, self, options)?;

        let mut valleys = Vec::new();
        for track in &tracks {
            let deepest = patterns.rows().map(|u| track.depth_at(u)).fold(0.0, f64::max);
            valleys.push(Hollow {
                path: cube.leave(&Points::from_rows(&track.path)?),
                vigilance: track.vigilance,
                depth: deepest,
                winner: deepest >= WINNING_DEPTH,
                cluster: None,
            });
        }
        // Winners can end as one valley, and then rounding alone would share out its points.
        let mut distinct: Vec<usize> = Vec::new();
        for j in (0..count).filter(|&j| valleys[j].winner) {
            if !distinct.iter().any(|&i| tracks[i].coincides_with(&tracks[j])) {
                distinct.push(j);
            }
        }
        // Not the deepest winner: λ follows a valley's count of points and not their spread, so in
        // many columns the fullest valley is the deepest even at the others' groups.
        let takers = Vec::from_iter(distinct.iter().map(|&j| tracks[j].centre()));
        let nearest = Points::from_rows(&takers)
            .ok()
            .map(|takers| Territories::nearest(takers).assign(&patterns).0);
        let taker = |p: usize| nearest.as_ref().map(|nearest| distinct[nearest[p]]);
        let (labels, valley_of) = number_labels((0..patterns.count()).map(taker));
        for (label, &j) in (0..).zip(&valley_of) {
            valleys[j].cluster = Some(label);
        }
        let ends = valley_of.iter().map(|&j| &valleys[j].path);
        let centres: Vec<_> = ends.map(|path| path.row(path.count() - 1)).collect();
        Ok(Clustering {
            labels,
            k,
            centres: Points::from_rows(&centres).ok(),
            warnings: warnings(&valleys, k, cut),
            details: Details::Valley { valleys },
        })
    }
}

impl Valley {
    fn check(&self, valleys: usize) -> Result<(), Error> {
        for (name, value, range) in [
            ("rho", self.rho, 0.0..=1e6),
            ("lambda", self.lambda.0.unwrap_or(1.0), 1e-6..=1e9),
            ("gamma", self.gamma.0.unwrap_or(1.0), 1e-6..=1e9),
            ("valleys", valleys as f64, 1.0..=MOST_VALLEYS as f64),
            ("time", self.time.0.unwrap_or(TIME), 1e-9..=1e9),
            ("rtol", self.rtol, 1e-13..=0.1),
            ("atol", self.atol, 1e-15..=0.1),
        ] {
            Error::require_within(name, value, range)?;
        }
        Ok(())
    }
}

/// Where one valley has been, in the unit cube, and its last vigilance.
struct Track {
    /// Never empty.
    path: Vec<Vec<f64>>,
    vigilance: f64,
}

impl Track {
    fn centre(&self) -> &[f64] {
        &self.path[self.path.len() - 1]
    }

    fn coincides_with(&self, other: &Self) -> bool {
        // A valley's width is 1 / √λ.
        (self.vigilance * squared_distance(self.centre(), other.centre())).sqrt() < COINCIDENT
            && (self.vigilance / other.vigilance - 1.0).abs() < COINCIDENT
    }

    fn depth_at(&self, pattern: &[f64]) -> f64 {
        depth(self.vigilance, squared_distance(self.centre(), pattern))
    }
}

fn warnings(valleys: &[Hollow], k: usize, cut: Option<f64>) -> Vec<String> {
    let winners = valleys.iter().filter(|valley| valley.winner).count();
    let idle = valleys.iter().filter(|valley| valley.winner && valley.cluster.is_none()).count();
    let mut warnings = Vec::new();
    if let Some(time) = cut {
        warnings.push(format!(
            "the valleys do not stay on these groups, so they were read at time {time:.1e}, near \
             their starts by k-means; `time={TIME}` follows them further"
        ));
    }
    if winners == 0 {
        warnings.push(format!(
            "no valley won, so every point is an outlier; k is {k}, and a smaller `lambda` makes \
             the valleys wider"
        ));
    } else if winners != k {
        warnings.push(format!(
            "{winners} of {} valleys won, but k is {k}; if the points do have k groups, \
             `tissue` may tell them apart",
            valleys.len()
        ));
    }
    if idle > 0 {
        warnings.push(format!(
            "{idle} of the {winners} winners took no point, having ended on or behind another; with \
             a smaller `gamma`, fewer valleys crowd together"
        ));
    }
    warnings
}
