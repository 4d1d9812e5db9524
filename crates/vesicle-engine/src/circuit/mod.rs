//! Many steps of a system whose membranes stay as they are and whose rules are ground.
//!
//! Every count that a rule touches is then a slot of one array, and every rule of every membrane a
//! gate on fixed slots. A circuit makes exactly the steps that the general engine would: it asks the
//! same contests, with the same streams. Membranes that share nothing are stepped apart, many
//! steps at a time.

mod bank;
mod build;
mod rivals;
mod shard;
mod turns;
mod wiring;

pub(crate) use turns::{CircuitTurns, Wired};

use std::ops::Range;

use rayon::prelude::*;
use vesicle_model::Charge;

use crate::choose::{Demand, Resource};
use crate::program::order::Vertex;
use crate::program::{LabelId, Program};
use crate::simulation::Options;
use crate::step::Configuration;
use crate::store::{ENVIRONMENT, Holdings};
use shard::State;

/// What a slot stands for in its region. Ordered as a contest orders resources.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Meaning {
    Resource(Resource),
    /// 1 while the membrane has this charge.
    Has(Charge),
}

#[inline]
fn part<'a, T>(items: &'a [T], range: &Range<u32>) -> &'a [T] {
    &items[range.start as usize..range.end as usize]
}

/// Some copies in a slot.
type Wire = (u32, u64);

/// One rule of one membrane.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Gate {
    /// Whether each use takes one copy from its trigger, which `needs` then leaves out.
    takes_trigger: bool,
    /// Positions in the net's wires, like the next.
    needs: Range<u32>,
    /// The net change of one use, with counts that are read as signed.
    changes: Range<u32>,
    cap: u64,
    /// Positions in the net's tests.
    tests: Range<u32>,
    role: Role,
}

/// What a step does with a gate that fits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Role {
    /// Uses it as often as it fits.
    Plain,
    /// Also shares those uses within its block, or sets a charge.
    Special,
    /// First settles how often it is used: it is contested or ranked.
    Disputed { is_plain_if_alone: bool },
}

/// What only a contest, a block or a change of charge needs to know of a gate.
#[derive(Clone, Debug)]
struct Detail {
    region: u32,
    label: LabelId,
    contested: bool,
    joint: bool,
    vertex: Option<Vertex>,
    demands: Range<u32>,
    /// How many of the next gates are further rules of its block.
    followers: u32,
    block: u64,
    /// The first of a membrane's three slots for its charge, and the one to set.
    charges: Vec<(u32, Charge)>,
    /// The charges that it needs some regions to have.
    conditions: Vec<(u32, Charge)>,
}

impl Detail {
    fn role(&self) -> Role {
        let is_plain = self.followers == 0 && self.charges.is_empty();
        if self.contested || self.vertex.is_some() {
            Role::Disputed { is_plain_if_alone: is_plain && !self.joint }
        } else if is_plain {
            Role::Plain
        } else {
            Role::Special
        }
    }
}

/// Gates on numbered slots.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Net {
    /// The counts that do not come from a configuration.
    fixed: Vec<Wire>,
    /// For each phase, the gates that lead a block or are in none, each with a slot that it needs.
    triggers: Vec<Vec<(u32, u32)>>,
    gates: Vec<Gate>,
    wires: Vec<Wire>,
    /// Wires, and whether they must all be there or must not.
    tests: Vec<(Range<u32>, bool)>,
    slots: usize,
}

impl Net {
    fn is_plain(&self) -> bool {
        self.gates.iter().all(|gate| gate.role == Role::Plain)
    }
}

/// Some membranes that no rule connects with any other. With several copies of its net, which is
/// then plain, it is a *bank*.
#[derive(Clone, Debug, Default)]
struct Shard {
    /// Those of each island in turn, sorted.
    slots: Vec<(u32, Meaning)>,
    copies: usize,
    net: Net,
    /// For a bank, the most that one use of every gate adds to a count.
    gain: u64,
    /// One for each gate, like the next, which is its probability. A plain net needs neither.
    details: Vec<Detail>,
    weights: Vec<f64>,
    demands: Vec<Demand>,
}

impl Shard {
    /// Where a slot is counted. The copies of one slot lie side by side.
    #[inline]
    fn position(&self, slot: usize) -> usize {
        match self.copies {
            1 => slot,
            copies => slot % self.net.slots * copies + slot / self.net.slots,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Circuit {
    shards: Vec<Shard>,
    /// For each region, the shard and the slots in which its objects are counted.
    homes: Vec<(u32, Range<u32>)>,
    /// The number of gates.
    pub size: u64,
}

/// A circuit with its counts.
pub(crate) struct Powered<'a> {
    circuit: &'a Circuit,
    program: &'a Program,
    options: &'a Options,
    states: Vec<State>,
}

/// What some steps came to.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Stretch {
    pub steps: u64,
    /// How many gates were used, summed over the steps.
    pub uses: u64,
}

impl Circuit {
    /// `None` if the membranes are not those that it was built for.
    pub fn power<'a>(
        &'a self,
        program: &'a Program,
        options: &'a Options,
        configuration: &Configuration,
    ) -> Option<Powered<'a>> {
        let tree = &configuration.tree;
        let as_founded = |region: u32| {
            let (node, founder) = (tree.node(region), &program.founders[region as usize]);
            node.alive && (node.label, node.parent) == (founder.label, founder.parent)
        };
        if tree.len() != program.founders.len() || !(0..tree.len() as u32).all(as_founded) {
            return None;
        }
        let load = |shard: &Shard| {
            let (mut counts, mut spare) = (vec![0; shard.slots.len()], Holdings::default());
            let mut positions = (0..).map(|slot| shard.position(slot));
            for slots in shard.slots.chunk_by(|a, b| a.0 == b.0) {
                let objects = &configuration.contents[slots[0].0 as usize].read(&mut spare).objects;
                for (&(region, meaning), position) in slots.iter().zip(&mut positions) {
                    counts[position] = match meaning {
                        Meaning::Has(charge) => (tree.node(region).charge == charge).into(),
                        _ => meaning.object().map_or(0, |object| objects.count(object)),
                    };
                }
            }
            for &(slot, count) in &shard.net.fixed {
                counts[slot as usize * shard.copies..][..shard.copies].fill(count);
            }
            State::new(counts)
        };
        Some(Powered {
            circuit: self,
            program,
            options,
            states: self.shards.iter().map(load).collect(),
        })
    }
}

impl Meaning {
    fn object(self) -> Option<u64> {
        if let Meaning::Resource(Resource::Object(object)) = self { Some(object) } else { None }
    }
}

impl Powered<'_> {
    /// Makes up to `most` steps after step `done`. If a count might overflow, makes none and
    /// returns `None`, leaving it to the general engine to say where.
    pub fn advance(&mut self, done: u64, most: u64) -> Option<Stretch> {
        let (program, options) = (self.program, self.options);
        let advance = |(shard, state): (&Shard, &mut State)| {
            state.advance(shard, program, options, done, most)
        };
        let join = |a: Option<Stretch>, b: Option<Stretch>| {
            a.zip(b).map(|(a, b)| Stretch { steps: a.steps.max(b.steps), uses: a.uses + b.uses })
        };
        let none = || Some(Stretch::default());
        let total = if self.states.len() > 1
            && options.tuning.pieces(self.circuit.size.saturating_mul(most)) > 1
        {
            self.circuit.shards.par_iter().zip(&mut self.states).map(advance).reduce(none, join)
        } else {
            self.circuit.shards.iter().zip(&mut self.states).map(advance).fold(none(), join)
        };
        if total.is_none() {
            self.states.iter_mut().for_each(State::undo);
        }
        total
    }

    /// Where an object of a region is counted, unless no rule touches it.
    pub fn find(&self, region: u32, object: u64) -> Option<(usize, usize)> {
        let key = (region, Meaning::Resource(Resource::Object(object)));
        let (number, slots) = &self.circuit.homes[region as usize];
        let shard = self.circuit.shards.get(*number as usize)?;
        let slot = slots.start as usize + part(&shard.slots, slots).binary_search(&key).ok()?;
        Some((*number as usize, shard.position(slot)))
    }

    #[inline]
    pub fn count(&self, (shard, slot): (usize, usize)) -> u64 {
        self.states[shard].counts[slot]
    }

    /// Brings the configuration that it was powered from up to date.
    pub fn store(&self, Configuration { tree, contents }: &mut Configuration) {
        let (mut spare, mut taken, mut given) = (Holdings::default(), Vec::new(), Vec::new());
        for (shard, state) in self.circuit.shards.iter().zip(&self.states) {
            let mut counts = (0..).map(|slot| state.counts[shard.position(slot)]);
            for slots in shard.slots.chunk_by(|a, b| a.0 == b.0) {
                let region = slots[0].0;
                let contents = &mut contents[region as usize];
                let objects = &mut contents.open(&mut spare).objects;
                for (&(_, meaning), count) in slots.iter().zip(&mut counts) {
                    match (meaning, meaning.object()) {
                        (Meaning::Has(charge), _) if count == 1 && region != ENVIRONMENT => {
                            tree.set_charge(region, charge)
                        }
                        (_, Some(object)) => match objects.count(object) {
                            before if before > count => taken.push((object, before - count)),
                            before if before < count => given.push((object, count - before)),
                            _ => {}
                        },
                        _ => {}
                    }
                }
                objects.update(&mut taken, &mut given).expect("each sum is a count that fitted");
                contents.close(&mut spare, tree.packs(region, &self.options.tuning));
            }
        }
    }
}
