//! Rules with probabilities. Those with one left side form a block, which competes as one bid
//! and then shares its uses among its rules.

use smallvec::SmallVec;
use vesicle_model::Choice;

use super::found::{Found, Instance};
use super::market::is_open;
use super::site::{Moment, Site};
use crate::program::probability::LeftSide;
use crate::program::rule::Rule;
use crate::random::{Key, Purpose, multinomial};

/// Whether an instance only follows the one that bids for its block.
pub(crate) fn follows(instance: &Instance) -> bool {
    instance.times == 0
}

impl Moment<'_> {
    /// Whether a listing of steps keeps to those that DCBA can make. With weak priorities or a mode
    /// that is not maximal, it has all the valid ones.
    pub fn lists_dcba(&self) -> bool {
        let program = self.program;
        self.choice == Choice::Dcba && program.mode.is_maximal() && !program.has_weak_ranks
    }

    /// In a listing of all valid steps, each rule of a block bids by itself.
    pub fn forms_blocks(&self) -> bool {
        self.program.has_blocks && (!self.program.is_exhaustive || self.lists_dcba())
    }
}

impl Found {
    /// Moves the rules of each block behind its first, and marks them as following it. The blocks
    /// of one left side go by their partners. If one of its rules seeks a partner anywhere, that
    /// one leads all the others until the partner is found.
    pub fn form_blocks(&mut self, site: &Site) {
        let mut sides = hashbrown::HashMap::<LeftSide, usize>::new();
        let (mut variables, mut seekers) = (site.bindings(), hashbrown::HashMap::new());
        let place = |(position, &instance): (usize, &Instance)| {
            let rule = site.rule(instance.rule);
            if rule.extras().probability.is_none() {
                return (position, &[][..], position, instance);
            }
            let variant = instance.bind(rule, &self.numbers, &mut variables);
            let (left_side, lone) = site.left_side(rule, &variables, variant);
            let side = *sides.entry(left_side).or_insert(position);
            if !rule.exchange && is_open(variant) {
                seekers.entry(side).or_insert(position);
            }
            (side, lone, position, instance)
        };
        let mut placed: Vec<_> = self.contested.iter().enumerate().map(place).collect();
        for (side, partners, turn, _) in placed.iter_mut().filter(|_| !seekers.is_empty()) {
            if let Some(seeker) = seekers.get(side) {
                (*partners, *turn) = (&[], usize::from(turn != seeker));
            }
        }
        placed.sort_by_key(|&(side, partners, turn, _)| (side, partners, turn));
        self.contested.clear();
        for block in placed.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            self.contested.push(block[0].3);
            self.contested
                .extend(block[1..].iter().map(|member| Instance { times: 0, ..member.3 }));
        }
    }
}

impl Site<'_> {
    /// What the instances of one block have in common: a left side, and the partner that it draws
    /// on if there is just one.
    pub(super) fn left_side<'v>(
        &self,
        rule: &Rule,
        variables: &[i64],
        variant: &'v [i64],
    ) -> (LeftSide, &'v [i64]) {
        let sources = rule.links.iter().zip(variant).take_while(|(link, _)| link.draws);
        // Several places can be written in any order, which only the left side undoes.
        let (lone, several) = match &variant[..sources.count()] {
            lone @ [_] => (lone, &[][..]),
            several => (&[][..], several),
        };
        (rule.left_side(&self.moment.program.labels, variables, several), lone)
    }

    /// What tells a block from the others of its membrane.
    pub fn block_name(&self, leader: Instance, numbers: &[i64]) -> u64 {
        let numbers =
            leader.numbers(self.rule(leader.rule), numbers).iter().map(|&number| number as u64);
        numbers.fold(Key::new(leader.rule.into()), Key::with).into()
    }

    pub fn probability(&self, instance: Instance, numbers: &[i64]) -> f64 {
        let (rule, mut variables) = (self.rule(instance.rule), self.bindings());
        instance.bind(rule, numbers, &mut variables);
        rule.probability(&variables)
    }

    /// Sets each instance's uses, given those of its whole block.
    pub fn share_uses<T>(
        &self,
        block: &mut [T],
        instance: fn(&mut T) -> &mut Instance,
        numbers: &[i64],
        times: u64,
    ) {
        instance(&mut block[0]).times = times;
        if block.len() > 1 && times > 0 {
            let weights: SmallVec<[f64; 8]> = block
                .iter_mut()
                .map(|member| self.probability(*instance(member), numbers))
                .collect();
            let name = self.block_name(*instance(&mut block[0]), numbers);
            share(self.moment.key, self.region, name, times, &weights, |member, uses| {
                instance(&mut block[member]).times = uses
            });
        }
    }
}

/// Passes each rule of a block its share of `times`.
#[inline]
pub(crate) fn share(
    key: Key,
    region: u32,
    block: u64,
    times: u64,
    weights: &[f64],
    give: impl FnMut(usize, u64),
) {
    multinomial(&mut key.with(block).stream(Purpose::Outcome, region), times, weights, give);
}
