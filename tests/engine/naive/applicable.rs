//! Which uses are possible at the start of a step, and what each lays claim to.

use std::collections::BTreeMap;

use smol_str::SmolStr;
use vesicle_model::{Charge, Mode, Priorities};

use super::order::Order;
use super::rule::{Place, Rule};
use super::{Configuration, ENV, GroundSystem, Multiset, Region, Symbol};

/// Something of which a step has only so much, or that rules out something else.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Claim {
    Object(Region, Symbol),
    Once(Region, usize),
    Group(Region, SmolStr),
    OnlyUse,
    Charge(Region, Charge),
    Split(Region),
    Dissolution(Region),
    Exchange(Region),
}

/// A rule instance in a membrane, with a region picked for each of its places.
pub struct Candidate<'a> {
    pub owner: Region,
    /// The instance's position among the rules of its label.
    pub position: usize,
    pub rule: &'a Rule,
    /// One for each port.
    pub regions: Vec<Region>,
    pub(super) claims: BTreeMap<Claim, u64>,
}

/// What the uses chosen so far have claimed.
#[derive(Default)]
pub struct Ledger(BTreeMap<Claim, u64>);

impl Ledger {
    pub fn add(&mut self, candidate: &Candidate, times: u64) {
        for (claim, amount) in candidate.claims.iter().filter(|_| times > 0) {
            *self.0.entry(claim.clone()).or_default() += amount * times;
        }
    }

    pub fn remove(&mut self, candidate: &Candidate, times: u64) {
        for (claim, amount) in candidate.claims.iter().filter(|_| times > 0) {
            *self.0.get_mut(claim).expect("it was added") -= amount * times;
        }
    }

    fn claimed(&self, claim: &Claim) -> u64 {
        self.0.get(claim).copied().unwrap_or(0)
    }
}

/// A configuration at the start of a step or phase.
pub struct Situation<'a> {
    pub system: &'a GroundSystem,
    pub configuration: &'a Configuration,
    /// The applicable ones that no strong priority blocks, by owner, position and regions.
    pub candidates: Vec<Candidate<'a>>,
}

impl<'a> Situation<'a> {
    pub fn new(
        system: &'a GroundSystem,
        configuration: &'a Configuration,
        phase: Option<&str>,
    ) -> Self {
        let mut situation = Self { system, configuration, candidates: Vec::new() };
        for (&owner, membrane) in &configuration.regions {
            let Some(rules) = system.labels.get(&membrane.label) else {
                continue;
            };
            let mut found = Vec::new();
            for (position, rule) in rules.instances.iter().enumerate() {
                let in_phase = phase.is_none_or(|phase| rule.tags.iter().any(|tag| tag == phase));
                if in_phase && situation.guards_hold(owner, rule) {
                    for regions in situation.placings(owner, rule) {
                        let claims = situation.claims(position, rule, &regions);
                        found.push(Candidate { owner, position, rule, regions, claims });
                    }
                }
            }
            found.retain(|candidate| situation.room(&Ledger::default(), candidate) > 0);
            if system.priorities == Priorities::Strong {
                let blocked = rules.order.below(found.iter().map(|candidate| candidate.position));
                found.retain(|candidate| !blocked.contains(&candidate.position));
            }
            situation.candidates.extend(found);
        }
        situation
    }

    pub(super) fn order(&self, owner: Region) -> &Order {
        &self.system.labels[&self.configuration.regions[&owner].label].order
    }

    fn count(&self, region: Region, object: &Symbol) -> u64 {
        if self.system.is_supplied(region, object) {
            return u64::MAX;
        }
        self.configuration.regions[&region].objects.get(object).copied().unwrap_or(0)
    }

    fn is_root(&self, region: Region) -> bool {
        self.configuration.regions[&region].parent == Some(ENV)
    }

    fn guards_hold(&self, owner: Region, rule: &Rule) -> bool {
        let membrane = &self.configuration.regions[&owner];
        let is_there = |objects: &Multiset| {
            objects.iter().all(|(object, count)| self.count(owner, object) >= *count)
        };
        is_there(&rule.ports[0].takes)
            && rule.when.is_none_or(|charge| charge == membrane.charge)
            && rule.promoters.iter().all(is_there)
            && !rule.inhibitors.iter().any(is_there)
            && rule.each.iter().all(|family| family.members(&membrane.objects).next().is_some())
            && !(rule.dissolves() && self.is_root(owner))
    }

    /// Every way to pick a region for each port, lowest ids first.
    fn placings(&self, owner: Region, rule: &Rule) -> Vec<Vec<Region>> {
        let parent = self.configuration.regions[&owner].parent;
        let mut placings = vec![vec![owner]];
        for port in &rule.ports[1..] {
            let fitting = self.configuration.select(|region, membrane| {
                let is_child = membrane.parent == Some(owner);
                let is_placed = match &port.place {
                    Place::Here => region == owner,
                    Place::Out => Some(region) == parent,
                    Place::In(label) => {
                        is_child && label.as_ref().is_none_or(|label| *label == membrane.label)
                    }
                    Place::At(label) => *label == membrane.label,
                    Place::Neighbour(label) => {
                        let both_roots = parent == Some(ENV) && membrane.parent == Some(ENV);
                        *label == membrane.label
                            && region != owner
                            && (is_child || Some(region) == parent || both_roots)
                    }
                };
                is_placed && port.when.is_none_or(|charge| charge == membrane.charge)
            });
            let extend = |start: &Vec<Region>| {
                fitting.iter().map(|region| [start, &[*region][..]].concat()).collect::<Vec<_>>()
            };
            placings = placings.iter().flat_map(extend).collect();
        }
        placings
    }

    fn claims(&self, position: usize, rule: &Rule, regions: &[Region]) -> BTreeMap<Claim, u64> {
        let owner = regions[0];
        let mut claims = BTreeMap::new();
        let mut claim = |claim, amount| *claims.entry(claim).or_default() += amount;
        for (port, &region) in rule.ports.iter().zip(regions) {
            for (object, count) in &port.takes {
                if !self.system.is_supplied(region, object) {
                    claim(Claim::Object(region, object.clone()), *count);
                }
            }
            if let Some(charge) = port.becomes {
                claim(Claim::Charge(region, charge), 1);
            }
            if rule.is_exchange() && self.is_root(region) {
                claim(Claim::Exchange(region), 1);
            }
        }
        for family in &rule.each {
            for member in family.members(&self.configuration.regions[&owner].objects) {
                claim(Claim::Object(owner, member.clone()), 1);
            }
        }
        for tag in rule.tags.iter().filter(|tag| self.system.groups.contains_key(*tag)) {
            claim(Claim::Group(owner, tag.clone()), 1);
        }
        for (holds, what) in [
            (rule.once || self.system.mode == Mode::Flat, Claim::Once(owner, position)),
            (self.system.mode == Mode::Sequential, Claim::OnlyUse),
            (rule.splits(), Claim::Split(owner)),
            (rule.dissolves(), Claim::Dissolution(owner)),
        ] {
            if holds {
                claim(what, 1);
            }
        }
        claims
    }

    /// How many more uses of a candidate fit beside those in the ledger.
    pub(super) fn room(&self, ledger: &Ledger, candidate: &Candidate) -> u64 {
        let room_for = |(claim, amount): (&Claim, &u64)| {
            let (limit, rivals) = match claim {
                Claim::Object(region, object) => (self.count(*region, object), vec![]),
                Claim::Group(_, tag) => (self.system.groups[tag], vec![]),
                Claim::Once(..) | Claim::OnlyUse => (1, vec![]),
                &Claim::Split(region) => {
                    (1, vec![Claim::Dissolution(region), Claim::Exchange(region)])
                }
                &Claim::Dissolution(region) | &Claim::Exchange(region) => {
                    (u64::MAX, vec![Claim::Split(region)])
                }
                &Claim::Charge(region, charge) => {
                    let all = [Charge::Neutral, Charge::Positive, Charge::Negative].into_iter();
                    let others = all.filter(|other| *other != charge);
                    (u64::MAX, others.map(|other| Claim::Charge(region, other)).collect())
                }
            };
            let is_made = |rival| ledger.claimed(rival) > 0 || candidate.claims.contains_key(rival);
            if rivals.iter().any(is_made) { 0 } else { (limit - ledger.claimed(claim)) / amount }
        };
        candidate.claims.iter().map(room_for).min().expect("something bounds the rule")
    }
}
