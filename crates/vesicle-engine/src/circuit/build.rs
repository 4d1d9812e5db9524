//! Dividing a program's membranes into islands, and those among banks and shards.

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

    fn shards(&self, islands: &[Island]) -> Vec<Shard> {
        let (mut shards, unlike) = self.banks(islands);
        let (mut groups, mut gates) = (Vec::<Vec<u32>>::new(), SHARD_GATES);
        for island in unlike {
            if gates >= SHARD_GATES {
                gates = 0;
                groups.push(Vec::new());
            }
            gates += island.iter().map(|&it| self.site(it, 0).kind.rules.len()).sum::<usize>();
            groups.last_mut().expect("the first island began one").extend(island);
        }
        let wire = |mut regions: Vec<u32>| {
            regions.sort_unstable();
            std::mem::take(self.wire(&mut Wiring::default(), &regions))
        };
        match groups.len() {
            ..=8 => shards.extend(groups.into_iter().map(wire)),
            _ => shards.par_extend(groups.into_par_iter().map(wire)),
        }
        shards
    }

    /// A bank for each plain net that enough islands have, and the other islands.
    fn banks<'i>(&self, islands: &[Island<'i>]) -> (Vec<Shard>, Vec<Island<'i>>) {
        if islands.len() < self.tuning.bank {
            return (Vec::new(), islands.into());
        }
        let mut alike = IndexMap::<Net, (Vec<_>, Vec<Island>)>::default();
        let (mut wiring, mut banks, mut unlike) = (Wiring::default(), Vec::new(), Vec::new());
        for &island in islands {
            let Shard { net, slots, .. } = self.wire(&mut wiring, island);
            if !net.is_plain() {
                unlike.push(island);
                continue;
            }
            let number = alike.get_index_of(net);
            let number = number.unwrap_or_else(|| alike.insert_full(net.clone(), <_>::default()).0);
            alike[number].0.append(slots);
            alike[number].1.push(island);
        }
        for (net, (slots, islands)) in alike {
            if islands.len() < self.tuning.bank {
                unlike.extend(islands);
            } else {
                banks.push(Shard::bank(net, slots));
            }
        }
        (banks, unlike)
    }

    fn wire<'w>(&self, wiring: &'w mut Wiring, regions: &[u32]) -> &'w mut Shard {
        wiring.wire(self.program, regions, |region, phase| self.site(region, phase))
    }
}
