//! MkNNG by the bundled P system `mknng_p`.

use super::{Clustering, Error, Grid, Method, Mknng, Options, Parameter, Points, run_to_end};
use crate::{Array, Model};

/// For each pair of points, the counts of the objects `o` and `b` on one axis.
const BYTES_PER_PAIR_AND_AXIS: f64 = 16.0;
/// For each pair of points, the counts of `D` and their buffers.
const BYTES_PER_PAIR: f64 = 12.0;
/// For each neighbour of each point, the objects `a` and `h` and their rules' instances.
const BYTES_PER_NEIGHBOUR: f64 = 200.0;

/// [`Mknng`], with the edges found by rules alone. It gives the same labels, in memory that grows
/// with the square of the number of points. A missing k is chosen as [`Mknng`] chooses it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MknngP {
    /// How the clusters are read off the edges.
    pub mknng: Mknng,
    /// Points that would need more bytes than this are refused before any work.
    pub memory: u64,
}

impl Default for MknngP {
    fn default() -> Self {
        Self { mknng: Mknng::default(), memory: 8 << 30 }
    }
}

impl MknngP {
    fn check_memory(&self, points: &Points, k: usize) -> Result<(), Error> {
        let (count, dimensions) = (points.count() as f64, points.dimensions() as f64);
        let per_pair = BYTES_PER_PAIR_AND_AXIS * dimensions + BYTES_PER_PAIR;
        let needed = count * (count * per_pair + count.min(k as f64) * BYTES_PER_NEIGHBOUR);
        if needed <= self.memory as f64 {
            return Ok(());
        }
        Err(too_large(&format!(
            "the membrane engine needs about {:.0} MiB for {count} points, past the memory limit \
             of {} MiB",
            needed / f64::from(1 << 20),
            self.memory >> 20
        )))
    }
}

fn too_large(cause: &str) -> Error {
    Error::Limit(format!("{cause}\n`--engine direct` gives the same clusters in far less memory"))
}

impl Method for MknngP {
    fn name(&self) -> &'static str {
        self.mknng.name()
    }

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        self.mknng.parameters()
    }

    fn cluster(&self, points: &Points, options: &Options) -> Result<Clustering, Error> {
        self.check_memory(points, options.k.unwrap_or(*Mknng::CHOICES.end()))?;
        let k = Mknng::neighbours(points, options)?;
        let grid = Grid::new(points);
        let shape = vec![points.count(), points.dimensions()];
        let mut model = Model::bundled("mknng_p")?;
        model.set("points", Array::from_ints(shape, grid.coordinates().collect())).set("k", k);
        let run = run_to_end(&model, options.seed, |steps| {
            options.report("running the P system", steps as f64 / (2 * k + 7) as f64)
        });
        let run = run.map_err(|error| match error {
            Error::Limit(cause) => too_large(&cause),
            other => other,
        })?;

        // The output holds only objects h[i,j], in ascending order and counted from 1.
        let program = run.compiled().program();
        let objects = run.simulation().output().flat_map(|region| region.objects());
        let edge = |(h, _)| [0, 1].map(|end| program.object(h).indices()[end] as u32 - 1);
        Ok(self.mknng.read_off(&grid, k, objects.map(edge).collect()))
    }
}
