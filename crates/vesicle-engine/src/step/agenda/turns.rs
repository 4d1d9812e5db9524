//! `choice first` from an agenda: the candidates take turns, and a slice is left as soon as what
//! it claims has run out.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::choice::Uses;
use super::entrants::Entered;
use super::groups::Slice;
use super::{Agenda, Scene};
use crate::choose::{Contest, Ranking};

/// [`Turns::take_highest`] looks at every slice for each turn, which pays among so many at most.
const FEW_SLICES: usize = 32;

struct Turns<'a> {
    agenda: &'a Agenda,
    scene: Scene<'a>,
    entered: Entered<'a>,
    contest: &'a mut Contest,
}

impl Agenda {
    pub(super) fn in_order(&self, scene: Scene, slices: &[Slice], contest: &mut Contest) -> Uses {
        let entered = Entered::new(self, scene, Vec::new());
        let mut turns = Turns { agenda: self, scene, entered, contest };
        let turn = |number: usize, rank| {
            Reverse((self.groups.member(slices[number].group, rank), number, rank))
        };
        let mut next =
            BinaryHeap::from_iter((0..slices.len()).map(|it| turn(it, slices[it].ranks.start)));
        let mut served = None;
        while let Some(Reverse((key, number, rank))) = next.pop() {
            if !turns.affords(&slices[number]) {
                continue;
            }
            let order = scene.order(key.region);
            if !self.groups.is_weak || order.edges.is_empty() {
                turns.take(key.id);
            } else if served.replace(key.region) != Some(key.region) {
                turns.take_all(key.region, slices);
            }
            next.extend((rank + 1 < slices[number].ranks.end).then(|| turn(number, rank + 1)));
        }
        turns.entered.uses(turns.contest)
    }
}

impl Turns<'_> {
    fn affords(&mut self, slice: &Slice) -> bool {
        let demands = self.entered.demands(self.contest, self.agenda.claims(slice));
        self.contest.affords(&demands)
    }

    fn take(&mut self, id: u32) {
        let bid = self.entered.enter(self.contest, id);
        self.contest.raise(bid, u64::MAX);
    }

    /// The turns of a membrane under weak priority, which come in the order of its ranks.
    fn take_all(&mut self, region: u32, slices: &[Slice]) {
        let agenda = self.agenda;
        let is_large = agenda.homes[&region].sources.len() > self.scene.moment.tuning.throng;
        if is_large && slices.len() <= FEW_SLICES && self.take_highest(region, slices) {
            return;
        }
        let (mut own, mut ranking) =
            (Vec::from_iter(agenda.bidding_in(region)), Ranking::default());
        own.sort_unstable_by_key(|candidate| &candidate.key);
        let vertices = agenda.rank(self.scene, &own, &mut ranking);
        ranking.highest_first(&vertices).into_iter().for_each(|at| self.take(own[at].key.id));
    }

    /// Takes the first turns of a membrane, until one may let an outranked candidate be next.
    /// Returns whether nothing is left for the others.
    fn take_highest(&mut self, region: u32, slices: &[Slice]) -> bool {
        let Agenda { groups, candidates, .. } = self.agenda;
        let mut own = Vec::from_iter(slices.iter().map(|slice| groups.within(slice, region)));
        let mut is_sure = true;
        loop {
            own.retain(|slice| !slice.ranks.is_empty());
            if !own.iter().any(|slice| self.affords(slice)) {
                return true;
            }
            let highest = own.iter_mut().filter(|it| is_sure && !groups.is_outranked(it.group));
            let Some(slice) = highest.min_by_key(|slice| groups.first(slice)) else { return false };
            let id = groups.first(slice).id;
            self.take(id);
            slice.ranks.start += 1;
            let has_peers = groups.heading(slice.group).tier.is_some() && !slice.ranks.is_empty();
            is_sure = has_peers || candidates[id as usize].vertex.is_none();
        }
    }
}
