//! The search, in which predators jump from point to point and mark them.
//!
//! Predators move one after another, but one matters to the next only by taking an unmarked point
//! among its prey. So threads work out all the jumps of a turn ahead, and those to which that
//! happens are worked out again.

use fearless_simd::{Level, dispatch};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::index;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use super::marks::{Marks, NOBODY};
use super::nearest::Nearest;
use super::terrain::Terrain;
use super::{Lairs, Predators, Prey};
use crate::columns::{blocks, per_task, squared_distance};
use crate::means::spread;
use crate::{Error, Options, Points};

/// The greatest weight of a jump. Weights are whole numbers, so that their sums are the same in
/// any order; those of all the points fit into 63 bits.
const HEAVIEST: f64 = (1_u64 << 45) as f64;

/// A weight whose logarithm is this far below the greatest rounds to nothing.
const NEGLIGIBLE: f64 = -32.0;

/// Roughly the operations that finding and weighing one prey takes.
const PER_PREY: usize = 40;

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
        chase: Chase {
            method,
            terrain,
            window: ((method.t_search * count as f64) as usize).max(2),
        },
        rng,
        places: lairs.iter().map(|&lair| slots[lair]).collect(),
        outlooks: vec![Outlook { prey: Nearest::new(), is_crowded: false, plan: None }; k],
        marks: Marks::new(count, (method.fade * count as f64 / k as f64) as usize),
    };
    for (predator, &place) in (0..).zip(&hunt.places) {
        hunt.marks.owners[place] = predator;
    }
    hunt.marks.fade(&terrain.points, &hunt.places);
    let turns = (method.cap * count as f64 / k as f64).ceil() as usize;
    let looks_ahead = k > 1
        && rayon::current_num_threads() > 1
        && k >= per_task(PER_PREY * hunt.chase.window + count);
    // A turn is short, and within the pool no thread must be woken to start or end it.
    rayon::scope(|_| {
        for turn in 0..turns {
            if !hunt.marks.owners.contains(&NOBODY) {
                break;
            }
            options.report("marking territories", turn as f64 / turns as f64)?;
            if looks_ahead {
                hunt.look_ahead();
            }
            hunt.turn(looks_ahead);
        }
        Ok(hunt.marks.owners)
    })
}

struct Hunt<'a> {
    chase: Chase<'a>,
    rng: Xoshiro256PlusPlus,
    /// The slot that each predator is on.
    places: Vec<usize>,
    outlooks: Vec<Outlook>,
    marks: Marks,
}

/// What a predator sees before it.
#[derive(Clone)]
#[repr(align(128))]
struct Outlook {
    prey: Nearest,
    /// Whether it lost some prey in the last turn, so that a plan would probably be wasted.
    is_crowded: bool,
    /// The random number that it is expected to get, and the slot to which that takes it.
    plan: Option<(f64, usize)>,
}

impl Hunt<'_> {
    /// Finds each predator's prey and jump, as if it were the only one to move.
    fn look_ahead(&mut self) {
        let (owners, mut rng) = (&self.marks.owners[..], self.rng.clone());
        let shares = Vec::from_iter(self.places.iter().map(|_| rng.random::<f64>()));
        (&mut self.outlooks, &self.places, shares).into_par_iter().enumerate().for_each(
            |(predator, (Outlook { prey, is_crowded, plan }, &place, share))| {
                let Chase { terrain, window, .. } = self.chase;
                prey.search(terrain, place, window, owners, self.chase.is_prey(predator));
                *plan = (!*is_crowded && !prey.found.chosen().is_empty())
                    .then(|| (share, self.chase.jump(prey, owners, share)));
            },
        );
    }

    fn turn(&mut self, has_looked_ahead: bool) {
        let (Chase { terrain, window, .. }, owners) = (self.chase, &mut self.marks.owners);
        let mut taken = Vec::new();
        for (predator, (place, outlook)) in
            self.places.iter_mut().zip(&mut self.outlooks).enumerate()
        {
            let (Outlook { prey, is_crowded, plan }, is_prey) =
                (outlook, self.chase.is_prey(predator));
            *is_crowded = has_looked_ahead
                && taken.iter().any(|&slot| {
                    squared_distance(terrain.points.row(slot), terrain.points.row(*place))
                        <= prey.reach()
                });
            if !has_looked_ahead || *is_crowded && !prey.narrow(window, owners, is_prey) {
                prey.search(terrain, *place, window, owners, is_prey);
            }
            if prey.found.chosen().is_empty() {
                continue;
            }
            let share = self.rng.random();
            *place = match *plan {
                Some((expected, slot)) if expected == share && !*is_crowded => slot,
                _ => self.chase.jump(prey, owners, share),
            };
            if std::mem::replace(&mut owners[*place], predator as u32) == NOBODY {
                taken.push(*place);
            }
        }
        self.marks.fade(&terrain.points, &self.places);
    }
}

/// The rules of a jump.
#[derive(Clone, Copy)]
struct Chase<'a> {
    method: &'a Predators,
    terrain: &'a Terrain,
    /// How many points a predator chooses among.
    window: usize,
}

impl Chase<'_> {
    /// Whether a predator may jump to a point with some owner.
    fn is_prey(&self, predator: usize) -> impl Fn(u32) -> bool + Copy + use<> {
        let own = match self.method.prey {
            Prey::Uncontested => predator as u32,
            Prey::Unmarked => NOBODY,
        };
        move |owner| (owner == NOBODY) | (owner == own)
    }

    /// The slot to which a random `share` below 1 takes a predator that has some prey.
    fn jump(&self, Nearest { found, .. }: &Nearest, owners: &[u32], share: f64) -> usize {
        let Predators { m0, s, b, .. } = *self.method;
        let unmarked = found.chosen().iter().filter(|prey| owners[prey.slot()] == NOBODY).count();
        let base = libm::log(m0 + s * (unmarked as f64 / self.window as f64));
        // The weights overflow, so each is taken relative to the nearest point's, the largest.
        let log_weight = |square: f64| base / (b + square.sqrt());
        let largest = log_weight(found.nearest().expect("there is some prey").squared_distance());
        // In a loop without `exp`, the roots and divisions take SIMD arithmetic.
        let mut logs = Vec::from_iter(found.chosen().iter().map(|prey| prey.squared_distance()));
        dispatch!(Level::new(), _ => logs.iter_mut().for_each(|it| *it = log_weight(*it) - largest));
        let weight = |log: f64| match log > NEGLIGIBLE {
            true => (HEAVIEST * libm::exp(log)) as i64 as u64,
            false => 0,
        };
        found.draw(&Vec::from_iter(logs.into_iter().map(weight)), share).slot()
    }
}
