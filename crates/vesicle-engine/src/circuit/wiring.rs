//! Turning the rules of some membranes into gates.

use std::ops::Range;

use smallvec::SmallVec;
use vesicle_model::Charge;

use super::{Detail, Gate, Meaning, Shard, Wire};
use crate::choose::{Claim, Claims, Demand, Resource};
use crate::program::Program;
use crate::program::rule::Term;
use crate::step::{Bindings, Found, Instance, OPEN, Site, follows};
use crate::store::ENVIRONMENT;

/// A slot that always holds 1, for gates that need nothing.
const ALWAYS: (u32, Meaning) = (ENVIRONMENT, Meaning::Has(Charge::Neutral));

/// Buffers that are kept from one shard to the next.
#[derive(Default)]
pub(super) struct Wiring {
    shard: Shard,
    /// Numbered as they came.
    slots: indexmap::IndexSet<(u32, Meaning), hashbrown::DefaultHashBuilder>,
    found: Found,
}

/// Slots, each with a sum of counts.
type Sums = SmallVec<[(u32, i128); 8]>;

fn append<T>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> Range<u32> {
    let start = list.len() as u32;
    list.extend(items);
    start..list.len() as u32
}

impl Wiring {
    /// The shard of some regions, which ascend. `site` gives a region in a phase.
    pub fn wire<'a>(
        &mut self,
        program: &Program,
        regions: &[u32],
        site: impl Fn(u32, usize) -> Site<'a>,
    ) -> &mut Shard {
        self.shard.clear(program.phase_count());
        self.slots.clear();
        self.slots.insert(ALWAYS);
        for phase in 0..program.phase_count() {
            regions.iter().for_each(|&region| self.membrane(&site(region, phase)));
        }
        self.sort_slots();
        if program.mode.is_maximal() && !self.shard.net.is_plain() {
            self.shard.excuse_the_rivalless();
        }
        &mut self.shard
    }

    fn slot(&mut self, region: u32, meaning: Meaning) -> u32 {
        self.slots.insert_full((region, meaning)).0 as u32
    }

    /// The slots of some terms with their counts added up; supplied objects have none.
    fn copies(
        &mut self,
        site: &Site,
        region: u32,
        terms: &[Term],
        variables: &[i64],
        sums: &mut Sums,
        sign: i128,
    ) {
        for (object, count) in terms.iter().map(|term| term.eval(variables)) {
            if count > 0 && !site.moment.program.is_supplied(region, object) {
                let slot = self.slot(region, Meaning::Resource(Resource::Object(object)));
                match sums.iter_mut().find(|sum| sum.0 == slot) {
                    Some(sum) => sum.1 += sign * i128::from(count),
                    None => sums.push((slot, sign * i128::from(count))),
                }
            }
        }
    }

    /// Sums that a count can hold, as wires.
    fn wires(&mut self, sums: &[(u32, i128)]) -> Range<u32> {
        append(&mut self.shard.net.wires, sums.iter().map(|&(slot, sum)| (slot, sum as u64)))
    }

    /// Signed sums as wires. Several carry one that is too large.
    fn changes(&mut self, sums: &[(u32, i128)]) -> Range<u32> {
        let clip = |rest: i128| rest.clamp(i64::MIN.into(), i64::MAX.into());
        let split = |&(slot, sum): &(u32, i128)| {
            let rests = std::iter::successors(Some(sum), move |&rest| Some(rest - clip(rest)));
            rests.take_while(|rest| *rest != 0).map(move |rest| (slot, clip(rest) as u64))
        };
        append(&mut self.shard.net.wires, sums.iter().flat_map(split))
    }

    fn membrane(&mut self, site: &Site) {
        let (mut found, variables) = (std::mem::take(&mut self.found), site.bindings());
        found.clear();
        let stage = &site.kind.stages[site.moment.phase];
        let mut positions: SmallVec<[_; 8]> = [(&stage.local, false), (&stage.joint, true)]
            .into_iter()
            .flat_map(|(index, joint)| index.rules().map(move |rule| (rule, joint)))
            .collect();
        positions.sort_unstable();
        for &(position, _) in &positions {
            let rule = site.rule(position);
            if rule.nest.admits(&variables) && rule.probability(&variables) > 0.0 {
                let partners = rule
                    .links
                    .iter()
                    .map(|link| site.partners(link, &variables).iter().next().map(i64::from));
                let Some(partners) = partners.collect::<Option<Bindings>>() else { continue };
                let variant = partners
                    .iter()
                    .zip(&rule.links)
                    .map(|(&partner, link)| if link.bound { partner } else { OPEN });
                found.push(
                    position,
                    rule,
                    &variables,
                    &Bindings::from_iter(variant.take(rule.variant_len())),
                    1,
                );
            }
        }
        found.contested.append(&mut found.certain);
        found.sort_contested(site);
        if site.moment.forms_blocks() {
            found.form_blocks(site);
        }
        for block in found.contested.chunk_by(|_, next| follows(next)) {
            let joint = positions.binary_search(&(block[0].rule, true)).is_ok();
            self.block(site, block, &found.numbers, joint);
        }
        self.found = found;
    }

    fn block(&mut self, site: &Site, block: &[Instance], numbers: &[i64], joint: bool) {
        let (rule, mut variables, mut claims) =
            (site.rule(block[0].rule), site.bindings(), Claims::new());
        let variant = block[0].bind(rule, numbers, &mut variables);
        if site.claim(rule, &variables, variant, &mut claims) == 0 && claims.is_empty() {
            return;
        }
        claims.extend(
            rule.once
                .then(|| Claim::copies(site.region, Resource::Once(block[0].rule as usize), 1, 1)),
        );
        let (mut demands, mut needs) = (SmallVec::<[_; 4]>::new(), SmallVec::<[Wire; 4]>::new());
        for claim in claims {
            let slot = self.slot(claim.key.0, Meaning::Resource(claim.key.1));
            demands.push(Demand { pool: slot, need: claim.need, stance: claim.stance });
            if let Resource::Object(_) = claim.key.1 {
                needs.push((slot, claim.need))
            } else {
                self.shard.net.fixed.push((slot, claim.have))
            }
        }
        let partner = |link| site.partners(link, &variables).get(0);
        let sides = rule
            .links
            .iter()
            .map(|link| (partner(link), link.when, link.becomes))
            .chain([(site.region, rule.when, rule.becomes)]);
        let (mut tests, mut charges, mut conditions) = (Vec::new(), Vec::new(), Vec::new());
        for (region, when, becomes) in sides.filter(|side| side.1.or(side.2).is_some()) {
            let slots = Charge::ALL.map(|charge| self.slot(region, Meaning::Has(charge)));
            tests.extend(when.map(|charge| (self.wires(&[(slots[charge as usize], 1)]), true)));
            conditions.extend(when.map(|charge| (region, charge)));
            charges.extend(becomes.map(|charge| (slots[0], charge)));
        }
        for guard in &rule.guards {
            let mut sums = Sums::new();
            self.copies(site, site.region, &guard.need.terms, &variables, &mut sums, 1);
            // What no count can reach is never there.
            let reachable = sums.iter().all(|sum| sum.1 <= u64::MAX.into());
            tests.push((self.wires(if reachable { &sums } else { &[(0, 2)] }), !guard.inhibits));
        }
        let number = self.shard.net.gates.len() as u32;
        self.shard.net.triggers[site.moment.phase]
            .push((needs.first().map_or(0, |need| need.0), number));
        let takes_trigger = needs.first().is_some_and(|need| need.1 == 1);
        let needs = needs.into_iter().skip(takes_trigger.into());
        let (needs, tests) =
            (append(&mut self.shard.net.wires, needs), append(&mut self.shard.net.tests, tests));
        let detail = Detail {
            region: site.region,
            label: site.label,
            contested: !rule.uncontested,
            joint,
            vertex: block[0].vertex(site, numbers),
            demands: append(&mut self.shard.demands, demands),
            followers: block.len() as u32 - 1,
            block: site.block_name(block[0], numbers),
            charges,
            conditions,
        };
        for &member in block {
            let (rule, mut sums) = (site.rule(member.rule), Sums::new());
            let sides = rule
                .links
                .iter()
                .map(|link| (partner(link), &link.consumed[..], &link.produced[..]));
            for (region, consumed, produced) in
                sides.chain([(site.region, &*rule.consumed.terms, &*rule.produced)])
            {
                self.copies(site, region, consumed, &variables, &mut sums, -1);
                self.copies(site, region, produced, &variables, &mut sums, 1);
            }
            let changes = self.changes(&sums);
            self.shard.net.gates.push(Gate {
                takes_trigger,
                needs: needs.clone(),
                changes,
                cap: rule.cap,
                tests: tests.clone(),
                role: detail.role(),
            });
            self.shard.details.push(detail.clone());
            self.shard.weights.push(rule.probability(&variables));
        }
    }

    /// Renumbers the slots in their order, which is the order in which a contest deals them.
    fn sort_slots(&mut self) {
        let Wiring { shard, slots, .. } = self;
        shard.slots.extend(slots.iter().copied());
        shard.slots.sort_unstable();
        shard.net.slots = slots.len();
        let numbers: SmallVec<[u32; 32]> = slots
            .iter()
            .map(|slot| shard.slots.partition_point(|other| other < slot) as u32)
            .collect();
        shard.renumber_slots(|slot| numbers[slot as usize]);
    }
}

impl Shard {
    /// Changes every mention of a slot.
    pub(super) fn renumber_slots(&mut self, number: impl Fn(u32) -> u32) {
        let Shard { net, details, demands, .. } = self;
        let wires = net.wires.iter_mut().chain(&mut net.fixed).map(|wire| &mut wire.0);
        let triggers = net.triggers.iter_mut().flatten().map(|trigger| &mut trigger.0);
        let charges = details.iter_mut().flat_map(|it| &mut it.charges).map(|charge| &mut charge.0);
        let pools = demands.iter_mut().map(|demand| &mut demand.pool);
        wires.chain(triggers).chain(charges).chain(pools).for_each(|slot| *slot = number(*slot));
    }

    fn clear(&mut self, phases: usize) {
        let Shard { slots, copies, net, gain: _, details, weights, demands } = self;
        *copies = 1;
        net.triggers.resize(phases, Vec::new());
        net.triggers.iter_mut().for_each(Vec::clear);
        net.fixed.clear();
        net.gates.clear();
        net.wires.clear();
        net.tests.clear();
        slots.clear();
        details.clear();
        weights.clear();
        demands.clear();
    }
}
