//! Clustering by the bundled P system `tissue_loop`.

use super::{
    Clustering, Details, Error, Method, Options, Parameter, Points, Scaling, Territories,
    number_labels, run_to_end,
};
use crate::{Array, Model, Value};

/// The most coordinates of centres that the ring may hold. With offspring, that is a few GB.
const MOST_GENES: f64 = 1e8;

/// Steps from one ring's seed to the next, so that runs with near seeds share no ring.
const SEED_STRIDE: u64 = 0x9e37_79b9_7f4a_7c15;

/// A ring of cells evolves k centres, to minimise the sum of the points' Euclidean distances to
/// their nearest centres.
#[derive(Clone, Debug, PartialEq)]
pub struct Tissue {
    /// How many rings are run, one after another; the best centres of all are kept.
    pub rings: usize,
    /// q, the cells in a ring.
    pub cells: usize,
    /// m, the objects in a cell.
    pub objects: usize,
    /// r, the objects that go to each neighbour.
    pub migrants: usize,
    /// T, the number of steps.
    pub steps: usize,
    /// pc, the chance that a pair is crossed.
    pub crossover: f64,
    /// pm, the chance that an offspring mutates.
    pub mutation: f64,
    /// Whether each offspring takes one Weiszfeld step. The paper has none.
    pub polish: bool,
    /// Whether the points' mean is moved to the origin first. The paper does not, and its mutation
    /// takes steps that grow with the distance from the origin.
    pub centre: bool,
}

impl Default for Tissue {
    fn default() -> Self {
        // A polished ring settles early, and on hard data often in the second-best optimum, so the
        // same number of steps does more in several rings than in one.
        Self { rings: 4, steps: 75, polish: true, centre: true, ..Self::as_published() }
    }
}

impl Tissue {
    /// The paper's method: one ring, without centring or the Weiszfeld step.
    pub fn as_published() -> Self {
        Self {
            rings: 1,
            cells: 8,
            objects: 20,
            migrants: 2,
            steps: 300,
            crossover: 0.8,
            mutation: 0.5,
            polish: false,
            centre: false,
        }
    }

    /// The best centres that the system finds, one after another.
    fn evolve(&self, points: &Points, k: usize, options: &Options) -> Result<Vec<f64>, Error> {
        Error::require(self.steps > 0 && self.rings > 0, "`T` and `rings` must be at least 1")?;
        let factors = [self.cells, self.objects, k, points.dimensions()];
        if factors.iter().map(|&factor| factor as f64).product::<f64>() > MOST_GENES {
            let limit = format!("q × m × k × columns is past the limit of {MOST_GENES:e}");
            return Err(Error::Limit(limit));
        }
        let shape = vec![points.count(), points.dimensions()];
        let mut model = Model::bundled("tissue_loop")?;
        model.set("points", Array::from_reals(shape, points.coordinates().to_vec())).set("k", k);
        model.set("q", self.cells).set("m", self.objects).set("r", self.migrants);
        model.set("T", self.steps).set("pc", self.crossover).set("pm", self.mutation);
        model.set("polish", self.polish);
        let mut best: Option<(f64, Vec<f64>)> = None;
        for ring in 0..self.rings {
            let seed = options.seed.wrapping_add(SEED_STRIDE.wrapping_mul(ring as u64));
            let run = run_to_end(&model, seed, |steps| {
                let rings = ring as f64 + steps as f64 / self.steps as f64;
                options.report("evolving centres", rings / self.rings as f64)
            })?;
            let regions = run.simulation().output();
            for object in regions.flat_map(|region| region.values().next()) {
                if let (Some(score), Value::Array(centres)) = (object.score, &object.value)
                    && best.as_ref().is_none_or(|(least, _)| score < *least)
                {
                    best = Some((score, centres.to_reals().into_owned()));
                }
            }
        }
        let missing = || Error::Failed("the system gave no centres".into());
        best.map(|(_, centres)| centres).ok_or_else(missing)
    }
}

impl Method for Tissue {
    fn name(&self) -> &'static str {
        "tissue"
    }

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        vec![
            Parameter::new("rings", &mut self.rings),
            Parameter::new("q", &mut self.cells),
            Parameter::new("m", &mut self.objects),
            Parameter::new("r", &mut self.migrants),
            Parameter::new("T", &mut self.steps),
            Parameter::new("pc", &mut self.crossover),
            Parameter::new("pm", &mut self.mutation),
            Parameter::new("polish", &mut self.polish),
            Parameter::new("centre", &mut self.centre),
        ]
    }

    fn cluster(&self, points: &Points, options: &Options) -> Result<Clustering, Error> {
        let k = options.clusters(self, points)?;
        let centring = self.centre.then(|| Scaling::centring(points));
        let centred = centring.as_ref().map(|centring| centring.apply(points));
        let points = centred.as_ref().unwrap_or(points);
        let centres = Points::new(points.dimensions(), self.evolve(points, k, options)?)?;
        let territories = Territories::nearest(centres);
        let (owners, measure) = territories.assign(points);
        let (labels, owners) = number_labels(owners.into_iter().map(Some));
        let mut clustering = Clustering::new(labels, k, Details::Tissue { measure });
        let used = Vec::from_iter(owners.iter().map(|&owner| territories.centres.row(owner)));
        clustering.centres = Some(Points::from_rows(&used)?);
        if used.len() < k {
            let warning =
                format!("only {} of the {k} centres are nearest to any point", used.len());
            clustering.warnings.push(warning);
        }
        if let Some(centring) = centring {
            centring.restore(&mut clustering);
        }
        Ok(clustering)
    }
}
