//! Dividing a program's membranes into islands, and those among banks and shards.

use std::ops::Range;

use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

use super::wiring::Wiring;
use super::{Circuit, Net, Shard};
use crate::IndexMap;
use crate::program::Program;
use crate::program::rule::Rule;
use crate::simulation::Options;
use crate::step::{Moment, Site};
use crate::store::{Contents, Holdings, Tree};
use crate::tuning::Tuning;

/// Small enough to stay in the fastest cache, like the next.
const SHARD_GATES: usize = 96;
const BANK_ISLANDS: usize = 256;

/// Regions that rules connect with each other and with no other. They ascend.
type Island<'a> = &'a [u32];

impl Rule {
    /// Whether it can be a gate, wherever its links lead to one membrane or none.
    pub(crate) fn is_ground_and_static(&self) -> bool {
        let extras = self.extras();
        self.nest.loops.is_empty() && extras.each.is_empty() && extras.effect.is_none()
    }
}

/// The first configuration without its objects.
struct Builder<'a> {
    program: &'a Program,
    tuning: &'a Tuning,
    tree: Tree,
    moments: Vec<Moment<'a>>,
    nothing: Holdings,
    empty: Vec<Contents>,
}

impl Circuit {
    /// `None` if some rule has several partners.
    #[tracing::instrument(name = "wire", skip_all)]
    pub fn new(program: &Program, tuning: &Tuning) -> Option<Circuit> {
        let (options, tree) = (Options::default(), Tree::founded(program, tuning));
        let moment = |phase| Moment::new(program, &options, 0, phase, false);
        let moments = (0..program.phase_count()).map(moment).collect();
        let (nothing, empty) = (Holdings::default(), vec![Contents::default(); tree.len()]);
        let builder = Builder { program, tuning, tree, moments, nothing, empty };
        let (roots, mut regions) = (builder.roots()?, Vec::from_iter(builder.tree.regions()));
        regions.sort_by_key(|&region| roots[region as usize]);
        let islands =
            Vec::from_iter(regions.chunk_by(|&a, &b| roots[a as usize] == roots[b as usize]));
        let shards: Vec<Shard> = if islands.len() <= BANK_ISLANDS {
            builder.shards(&islands)
        } else {
            islands.par_chunks(BANK_ISLANDS).flat_map_iter(|some| builder.shards(some)).collect()
        };
        let mut homes = vec![(0, 0..0); regions.len()];
        for (number, shard) in (0..).zip(&shards) {
            let mut end = 0;
            for slots in shard.slots.chunk_by(|a, b| a.0 == b.0) {
                end += slots.len() as u32;
                if slots.iter().any(|slot| slot.1.object().is_some()) {
                    homes[slots[0].0 as usize] = (number, end - slots.len() as u32..end);
                }
            }
        }
        if shards.iter().any(|shard| shard.copies > 1 && !shard.net.gates.is_empty()) {
            tracing::debug!("some islands are stepped as banks");
        }
        let size = shards.iter().map(|shard| (shard.copies * shard.net.gates.len()) as u64).sum();
        Some(Circuit { shards, homes, size })
    }
}

impl Builder<'_> {
    fn site(&self, region: u32, phase: usize) -> Site<'_> {
        Site::new(&self.moments[phase], &self.tree, region, &self.nothing, &self.empty)
    }

    /// For each region, one that stands for its island.
    fn roots(&self) -> Option<Vec<u32>> {
        let mut islands = UnionFind::new(self.tree.len());
        let labels = self.program.joint_labels.iter().flatten();
        labels.flat_map(|&label| self.tree.with_label(label)).reduce(|first, region| {
            islands.union(first, region);
            first
        });
        for region in self.tree.regions() {
            let site = self.site(region, 0);
            let variables = site.bindings();
            let rules = site.kind.rules.iter().filter(|rule| rule.nest.admits(&variables));
            for link in rules.flat_map(|rule| &rule.links) {
                let partners = site.partners(link, &variables);
                if partners.len() > 1 {
                    return None;
                }
                partners.iter().for_each(|partner| _ = islands.union(region, partner));
            }
        }
        Some(islands.into_labeling())
    }

    /// A bank for each plain net that enough islands have, and shards of the other islands.
    fn shards(&self, islands: &[Island]) -> Vec<Shard> {
        let (mut wiring, mut alike) = (Wiring::default(), IndexMap::<Net, Vec<_>>::default());
        let (mut detailed, mut plain, mut banks) = (Vec::new(), Vec::new(), Vec::new());
        for island in islands {
            let shard = wiring.wire(self.program, island, |region, phase| self.site(region, phase));
            if islands.len() < self.tuning.bank || !shard.net.is_plain() {
                pack(&mut detailed, shard);
            } else if let Some(slots) = alike.get_mut(&shard.net) {
                slots.append(&mut shard.slots);
            } else {
                alike.insert(shard.net.clone(), shard.slots.clone());
            }
        }
        for (net, slots) in alike {
            if slots.len() >= self.tuning.bank * net.slots {
                banks.push(Shard::bank(net, slots));
                continue;
            }
            for slots in slots.chunks(net.slots) {
                let (slots, net) = (slots.into(), net.clone());
                pack(&mut plain, &mut Shard { slots, copies: 1, net, ..Shard::default() });
            }
        }
        banks.into_iter().chain(plain).chain(detailed).collect()
    }
}

/// Moves an island into the last shard or, if that is full, into a new one.
fn pack(shards: &mut Vec<Shard>, island: &mut Shard) {
    match shards.last_mut().filter(|last| last.net.gates.len() < SHARD_GATES) {
        Some(last) => last.append(island),
        None => shards.push(std::mem::take(island)),
    }
}

impl Shard {
    /// Moves another's slots and gates behind its own. Neither is a bank.
    fn append(&mut self, other: &mut Shard) {
        other.renumber_slots(|slot| slot + self.net.slots as u32);
        let (net, more) = (&mut self.net, &mut other.net);
        let shift = |range: &mut Range<u32>, by: usize| {
            *range = range.start + by as u32..range.end + by as u32
        };
        for gate in &mut more.gates {
            shift(&mut gate.needs, net.wires.len());
            shift(&mut gate.changes, net.wires.len());
            shift(&mut gate.tests, net.tests.len());
        }
        more.tests.iter_mut().for_each(|test| shift(&mut test.0, net.wires.len()));
        other.details.iter_mut().for_each(|detail| shift(&mut detail.demands, self.demands.len()));
        for (triggers, more) in net.triggers.iter_mut().zip(&more.triggers) {
            triggers.extend(more.iter().map(|&(slot, gate)| (slot, gate + net.gates.len() as u32)));
        }
        net.slots += more.slots;
        net.fixed.append(&mut more.fixed);
        net.gates.append(&mut more.gates);
        net.wires.append(&mut more.wires);
        net.tests.append(&mut more.tests);
        self.slots.append(&mut other.slots);
        self.details.append(&mut other.details);
        self.weights.append(&mut other.weights);
        self.demands.append(&mut other.demands);
    }
}
