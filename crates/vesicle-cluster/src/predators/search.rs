//! The search, in which predators jump from point to point and mark them.
//!
//! Predators move one after another, but much of the work of a turn is known at its start and
//! runs on threads: where a predator stands does not depend on those before it, and each of them
//! can take at most one point from its shortlist.

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::index;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use super::marks::{Marks, NOBODY};
use super::nearest::{Nearest, Neighbour};
use super::terrain::Terrain;
use super::{Lairs, Predators, Prey};
use crate::columns::{blocks, per_task};
use crate::means::spread;
use crate::{Error, Options, Points};

/// The greatest weight of a jump. Weights are whole numbers, so that their sums are the same in
/// any order; those of all the points fit into 63 bits.
const HEAVIEST: f64 = (1_u64 << 45) as f64;

/// A weight whose logarithm is this far below the greatest rounds to nothing.
const NEGLIGIBLE: f64 = -32.0;

/// For each slot, the predator whose mark it bears when the search ends. Each predator has one.
pub(super) fn search(
    method: &Predators,
    given: &Points,
    terrain: &Terrain,
    k: usize,
    options: &Options<'_>,
) -> Result<Vec<u32>, Error> {
    let count = given.count();
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(options.seed);
    let lairs = match method.starts {
        Lairs::Spread => spread(given, &blocks(given), k, &mut rng, options)?,
        Lairs::Random => index::sample(&mut rng, count, k).into_vec(),
    };
    let slots = terrain.slots();
    let mut hunt = Hunt {
        method,
        terrain,
        window: ((method.t_search * count as f64) as usize).max(2),
        rng,
        places: lairs.iter().map(|&lair| slots[lair]).collect(),
        shortlists: vec![Nearest::new(); k],
        marks: Marks::new(count, (method.fade * count as f64 / k as f64) as usize),
        choices: Vec::new(),
    };
    for (predator, &place) in (0..).zip(&hunt.places) {
        hunt.marks.owners[place] = predator;
    }
    hunt.marks.fade(&terrain.points, &hunt.places);
    let turns = (method.cap * count as f64 / k as f64).ceil() as usize;
    for turn in 0..turns {
        if !hunt.marks.owners.contains(&NOBODY) {
            break;
        }
        options.report("marking territories", turn as f64 / turns as f64)?;
        hunt.shortlist();
        (0..k).for_each(|predator| hunt.jump(predator));
        hunt.marks.fade(&terrain.points, &hunt.places);
    }
    Ok(hunt.marks.owners)
}

struct Hunt<'a> {
    method: &'a Predators,
    terrain: &'a Terrain,
    /// How many points a predator chooses among.
    window: usize,
    rng: Xoshiro256PlusPlus,
    /// The slot that each predator is on.
    places: Vec<usize>,
    shortlists: Vec<Nearest>,
    marks: Marks,
    /// Room for the prey of one jump, with their weights.
    choices: Vec<(Neighbour, u64)>,
}

impl Hunt<'_> {
    /// Lists each predator's nearest prey, with one to spare for each that moves before it.
    fn shortlist(&mut self) {
        let owners = &self.marks.owners[..];
        (&mut self.shortlists, &self.places)
            .into_par_iter()
            .enumerate()
            .with_min_len(per_task(owners.len()))
            .for_each(|(predator, (shortlist, &place))| {
                let own = match self.method.prey {
                    Prey::Uncontested => predator as u32,
                    Prey::Unmarked => NOBODY,
                };
                shortlist.search(self.terrain, place, (self.window, predator), owners, |owner| {
                    (owner == NOBODY) | (owner == own)
                });
            });
    }

    fn jump(&mut self, predator: usize) {
        let Predators { m0, s, b, .. } = *self.method;
        let owner = |prey: &Neighbour| self.marks.owners[prey.slot()];
        let prey = &mut self.shortlists[predator].found;
        prey.retain(|prey| (owner(prey) == NOBODY) | (owner(prey) == predator as u32));
        prey.truncate(self.window);
        let Some(nearest) = prey.iter().min() else { return };

        let unmarked = prey.iter().filter(|prey| owner(prey) == NOBODY).count();
        let base = libm::log(m0 + s * (unmarked as f64 / self.window as f64));
        // The weights overflow, so each is taken relative to the nearest point's, the largest.
        let log_weight = |prey: &Neighbour| base / (b + prey.distance());
        let largest = log_weight(nearest);
        self.choices.clear();
        self.choices.extend(prey.iter().filter_map(|prey| {
            let below = log_weight(prey) - largest;
            (below > NEGLIGIBLE).then(|| (*prey, (HEAVIEST * libm::exp(below)) as i64 as u64))
        }));
        let place = draw(&mut self.choices, self.rng.random()).slot();
        self.places[predator] = place;
        self.marks.owners[place] = predator as u32;
    }
}

/// The choice at which the weights, added from the nearest outwards, reach `share` of their sum.
fn draw(mut choices: &mut [(Neighbour, u64)], share: f64) -> Neighbour {
    let weigh = |choices: &[(Neighbour, u64)]| choices.iter().map(|choice| choice.1).sum::<u64>();
    let mut left = (share * weigh(choices) as f64) as u64;
    while choices.len() > 1 {
        let half = choices.len() / 2;
        choices.select_nth_unstable_by_key(half, |choice| choice.0);
        let (nearer, further) = choices.split_at_mut(half);
        (choices, left) = match left.checked_sub(weigh(nearer)) {
            Some(beyond) => (further, beyond),
            None => (nearer, left),
        };
    }
    choices[0].0
}
