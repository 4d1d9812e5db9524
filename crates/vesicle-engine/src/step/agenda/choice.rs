//! Making, from an agenda, the very choice that a contest among all applicable instances would.

use rand::RngExt;
use smallvec::SmallVec;
use vesicle_model::{Choice, Mode};

use super::conditions::Role;
use super::groups::Slice;
use super::subjects::Test;
use super::{Agenda, BIDDING, Scene, Scope};
use crate::random::Purpose;
use crate::step::bidders::{Bidders, Entrant};

/// Candidates and their uses.
pub(super) type Uses = SmallVec<[(u32, u64); 4]>;

impl Agenda {
    /// Fills `bidders` with the instances to use. `None` if all must be listed after all, which
    /// leaves the agenda sound.
    pub(super) fn choose(&mut self, scene: Scene, bidders: &mut Bidders) -> Option<()> {
        let (moment, mode) = (scene.moment, self.scope.mode(scene.moment.program));
        bidders.clear();
        let (slices, work) = self.slices(scene, &mut bidders.aloof);
        let total: usize = slices.iter().map(|slice| slice.ranks.len()).sum();
        self.work += work + 8 * slices.len();
        let stream = || match self.scope {
            Scope::Joint => moment.key.stream(Purpose::JointChoice, 0),
            Scope::Local(region) => moment.key.stream(Purpose::LocalChoice, region),
            Scope::Exposed(region) => moment.key.stream(Purpose::ExposedChoice, region),
        };
        let (contest, tree) = (&mut bidders.contest, &scene.configuration.tree);
        let uses = match (mode, moment.choice) {
            _ if total == 0 => return Some(()),
            (Mode::Sequential, choice) => {
                let weight = |group| self.partners(group);
                let total = slices.iter().map(|it| it.ranks.len() * weight(it.group)).sum();
                let (key, partner) = match choice {
                    Choice::First => (slices.iter().map(|it| self.groups.first(it)).min()?, 0),
                    _ => self.groups.select(&slices, weight, stream().random_range(0..total)),
                };
                self.list_one(scene, key, partner, bidders);
                bidders.share_out(moment, tree, [1].into_iter());
                return Some(());
            }
            _ if slices.iter().any(|slice| self.stall(slice.group).is_some()) => {
                let is_paired = self.pair_up(scene, &slices, bidders);
                self.work += BIDDING * bidders.contest.len();
                return is_paired;
            }
            (_, Choice::First) if total > moment.tuning.throng => {
                Some(self.in_order(scene, &slices, contest))
            }
            _ => match self.line_up(scene, &slices) {
                (queued, _) if queued.is_empty() => None,
                (queued, others) => Some(self.raffle(scene, queued, &others, contest, stream())?),
            },
        };
        let drawn = contest.len();
        contest.clear();
        if let Some(mut uses) = uses {
            uses.sort_unstable_by_key(|used| &self.candidates[used.0 as usize].key);
            bidders.add(
                moment,
                scene.configuration,
                &self.entrants(uses.iter().map(|used| used.0)),
                false,
            );
            let contested = uses.iter().filter(|used| !self.rule(scene, used.0).uncontested);
            bidders.share_out(moment, tree, contested.map(|used| used.1));
        } else {
            let all = slices.iter().flat_map(|it| self.groups.members(it)).map(|key| key.id);
            bidders.add(moment, scene.configuration, &self.entrants(all), true);
            bidders.hold_contest(moment, tree, mode, stream);
        }
        self.work += BIDDING * (drawn + bidders.contest.len());
        Some(())
    }

    /// The candidates that bid, and the work of finding them. Lists the membranes that decide
    /// their exposed rules by themselves.
    fn slices(&self, scene: Scene, aloof: &mut Vec<u32>) -> (SmallVec<[Slice; 4]>, usize) {
        let (live, mut work) = self.groups.live();
        let (exposed, mut slices): (SmallVec<[_; 4]>, SmallVec<_>) =
            live.partition(|slice| self.groups.heading(slice.group).is_exposed);
        let stalls = Vec::from_iter(slices.iter().filter_map(|slice| self.stall(slice.group)));
        let is_called = |region| {
            let is_drawn_on =
                || scene.moment.stage(scene.configuration.tree.node(region).label).is_drawn_on;
            let offers = |&stall: &u32| self.subjects.stalls.rank(stall, region).is_ok();
            self.groups.is_called(region) || stalls.iter().any(offers) && is_drawn_on()
        };
        for slice in exposed {
            // An exposed rule claims only at home, so those that claim a hot subject share theirs.
            let stride = if self.claims(&slice).next().is_some() { slice.ranks.len() } else { 1 };
            for rank in slice.ranks.step_by(stride) {
                work += 4 + stalls.len();
                match self.groups.member(slice.group, rank).region {
                    region if !is_called(region) => aloof.push(region),
                    _ => slices.push(Slice { group: slice.group, ranks: rank..rank + stride }),
                }
            }
        }
        aloof.sort_unstable();
        aloof.dedup();
        (slices, work)
    }

    /// What each member of a slice takes of the hot subjects.
    pub(super) fn claims(&self, slice: &Slice) -> impl Iterator<Item = &Test> + use<'_> {
        self.tests(slice.group, Role::Claim)
    }

    /// Some candidates, each with the rest of its block, sorted by region.
    pub(super) fn entrants(&self, ids: impl Iterator<Item = u32>) -> SmallVec<[Entrant<'_>; 4]> {
        let blocks = ids.map(|id| &self.candidates[id as usize]).flat_map(|it| match it.block {
            Some(block) => &self.blocks[block as usize].rules[..],
            None => std::slice::from_ref(&it.key.id),
        });
        let mut entrants =
            SmallVec::from_iter(blocks.map(|&id| self.candidates[id as usize].key.entrant()));
        entrants.sort_by_key(|entrant: &Entrant| entrant.0);
        entrants
    }
}
