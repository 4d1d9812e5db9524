//! Where the valleys start.

use std::fmt;

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::index;
use rand::{RngExt, SeedableRng};

use super::cube::Cube;
use crate::columns::squared_distance;
use crate::means::means;
use crate::{Error, Options, Points, Setting};

/// Where the valleys start. Valleys that start together never part.
#[derive(Clone, Debug, PartialEq)]
pub enum Starts {
    /// On the means of as many groups, found by k-means.
    Means,
    /// On a random point, and then each on the point farthest from those before it, which is often
    /// an outlier.
    Farthest,
    /// On distinct random points.
    Points,
    /// Anywhere in the unit cube.
    Uniform,
    /// At these places, in the points' units. Written `0.2,0;0.4,0`.
    Given(Points),
}

impl Starts {
    pub(super) fn count(&self) -> Option<usize> {
        match self {
            Self::Given(starts) => Some(starts.count()),
            _ => None,
        }
    }

    /// The starts of `count` valleys, in the unit cube where the `patterns` are.
    pub(super) fn place(
        &self,
        count: usize,
        patterns: &Points,
        cube: &Cube,
        options: &Options<'_>,
    ) -> Result<Points, Error> {
        let (total, dimensions) = (patterns.count(), patterns.dimensions());
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(options.seed);
        let chosen = match self {
            Self::Given(starts) => {
                Error::require(
                    (starts.count(), starts.dimensions()) == (count, dimensions),
                    format_args!(
                        "`starts` has {} places of {} coordinates, but must have {count} of {dimensions}",
                        starts.count(),
                        starts.dimensions(),
                    ),
                )?;
                return Ok(cube.enter(starts));
            }
            Self::Uniform => {
                let coordinates = (0..count * dimensions).map(|_| rng.random());
                return Points::new(dimensions, coordinates.collect());
            }
            _ if count > total => {
                return Err(Error::Input(format!(
                    "{count} valleys cannot start on {total} points; set `starts` to `uniform`"
                )));
            }
            Self::Means => return means(patterns, count, options),
            Self::Points => index::sample(&mut rng, total, count).into_vec(),
            Self::Farthest => farthest_first(patterns, rng.random_range(0..total), count, options)?,
        };
        Ok(patterns.pick(&chosen))
    }
}

fn farthest_first(
    patterns: &Points,
    first: usize,
    count: usize,
    options: &Options<'_>,
) -> Result<Vec<usize>, Error> {
    let mut chosen = vec![first];
    let mut gaps = vec![f64::INFINITY; patterns.count()];
    while chosen.len() < count {
        options.report("placing the valleys", chosen.len() as f64 / count as f64)?;
        let last = patterns.row(chosen[chosen.len() - 1]);
        let mut farthest = 0;
        for (p, pattern) in patterns.rows().enumerate() {
            gaps[p] = gaps[p].min(squared_distance(pattern, last));
            if gaps[p] > gaps[farthest] {
                farthest = p;
            }
        }
        chosen.push(farthest);
    }
    Ok(chosen)
}

impl fmt::Display for Starts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Means => f.write_str("means"),
            Self::Farthest => f.write_str("farthest"),
            Self::Points => f.write_str("points"),
            Self::Uniform => f.write_str("uniform"),
            Self::Given(starts) => {
                let place =
                    |row: &[f64]| row.iter().map(f64::to_string).collect::<Vec<_>>().join(",");
                f.write_str(&starts.rows().map(place).collect::<Vec<_>>().join(";"))
            }
        }
    }
}

impl Setting for Starts {
    fn read(&mut self, text: &str) -> Result<(), &'static str> {
        let given = || {
            let place = |row: &str| row.split(',').map(|x| x.trim().parse().ok()).collect();
            let rows: Vec<Vec<f64>> = text.split(';').map(place).collect::<Option<_>>()?;
            Points::from_rows(&rows).ok()
        };
        *self = match text.to_lowercase().as_str() {
            "means" => Self::Means,
            "farthest" => Self::Farthest,
            "points" => Self::Points,
            "uniform" => Self::Uniform,
            _ => Self::Given(given().ok_or(
                "`means`, `farthest`, `points`, `uniform` or places such as `0.2,0;0.4,0`",
            )?),
        };
        Ok(())
    }
}
