//! Choosing from an agenda when some candidates seek their partners in a throng.

use super::conditions::{Role, Subject};
use super::groups::{Key, Slice};
use super::ranked::Ranked;
use super::subjects::Test;
use super::{Agenda, Scene};
use crate::IndexMap;
use crate::step::bidders::Bidders;
use crate::step::market::variant_with;
use crate::step::thinning::{Sides, thin};

impl Agenda {
    /// What a group's members ask of the hot subjects in one role.
    pub(super) fn tests(&self, group: u32, role: Role) -> impl Iterator<Item = &Test> {
        self.groups.tests(self.groups.heading(group).class).iter().filter(move |it| it.role == role)
    }

    /// Where a group's members seek their partners, if they do.
    pub(super) fn stall(&self, group: u32) -> Option<u32> {
        match self.subjects.get(self.tests(group, Role::Seek).next()?.subject).0 {
            Subject::Market(stall) => Some(stall),
            _ => unreachable!("only a market is sought"),
        }
    }

    /// Whether a group's members are in their own market.
    fn offers_itself(&self, group: u32) -> bool {
        let mut read =
            self.tests(group, Role::ALONE).map(|it| self.subjects.get(it.subject)).peekable();
        read.peek().is_some() && read.all(|it| matches!(it.0, Subject::Alone(_)) || it.1.value > 0)
    }

    /// For how many variants each member of a group stands.
    pub(super) fn partners(&self, group: u32) -> usize {
        let others =
            |it| self.subjects.stalls.cells(it).len() - usize::from(self.offers_itself(group));
        self.stall(group).map_or(1, others)
    }

    /// Puts the variant with this rank among those that a candidate stands for into `bidders`.
    pub(super) fn list_one(&self, scene: Scene, key: &Key, rank: usize, bidders: &mut Bidders) {
        let (Scene { moment, configuration }, stalls) = (scene, &self.subjects.stalls);
        let block = self.entrants([key.id].into_iter());
        let Some(stall) = self.candidates[key.id as usize].group.and_then(|it| self.stall(it))
        else {
            return bidders.add(moment, configuration, &block, false);
        };
        let is_past_itself = stalls.rank(stall, key.region).is_ok_and(|own| own <= rank);
        let partner = stalls.cells(stall)[rank + usize::from(is_past_itself)];
        let numbers = Vec::from_iter(block.iter().map(|&(_, position, open)| {
            let rule = scene.rule(key.region, position);
            [&open[..rule.nest.loops.len()], &variant_with(rule, partner.into())].concat()
        }));
        let paired = block.iter().zip(&numbers).map(|(it, numbers)| (it.0, it.1, &numbers[..]));
        bidders.add(moment, configuration, &Vec::from_iter(paired), false);
    }

    /// Makes the choice in a mode other than the sequential one.
    pub(super) fn pair_up(
        &self,
        scene: Scene,
        slices: &[Slice],
        bidders: &mut Bidders,
    ) -> Option<()> {
        let (mut sought, mut whole) = (IndexMap::<u32, Vec<Slice>>::default(), Vec::new());
        for slice in slices {
            match self.stall(slice.group) {
                Some(stall) => sought.entry(stall).or_default().push(slice.clone()),
                None => whole.extend(self.groups.members(slice).map(|key| key.id)),
            }
        }
        sought.sort_by_cached_key(|_, slices| slices.iter().map(|it| self.groups.first(it)).min());
        let sides = sought.iter().map(|(&stall, slices)| {
            let (cells, ranked) =
                (self.subjects.stalls.cells(stall), Ranked::new(&self.groups, slices));
            Sides {
                seekers: slices.iter().map(|slice| slice.ranks.len()).sum(),
                seeker: Box::new(move |rank| ranked.get(rank).entrant()),
                offers: cells.len(),
                offer: Box::new(move |rank| cells[rank]),
            }
        });
        let (Scene { moment, configuration }, sides) = (scene, Vec::from_iter(sides));
        let (cuts, whole) = (thin(moment, configuration, &sides), self.entrants(whole.into_iter()));
        bidders.pair_thinly(moment, configuration, whole.into_vec(), &sides, &cuts).then_some(())
    }
}
