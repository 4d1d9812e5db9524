//! The queues for the prizes, as an agenda knows them without listing their members.

use hashbrown::{HashMap, HashSet};
use vesicle_model::Choice;

use super::choice::Uses;
use super::conditions::Role;
use super::entrants::Entered;
use super::groups::Slice;
use super::ranked::Ranked;
use super::subjects::{Test, Tests};
use super::{Agenda, Scene};
use crate::IndexMap;
use crate::choose::{Contest, Queue, Want};
use crate::random::Rng;

/// The slices of each queue, under its claims on prizes and whether it is outranked.
type Queued = IndexMap<(Tests, bool), Vec<Slice>>;

impl Agenda {
    /// The queues for the prizes, in order, and the other slices.
    pub(super) fn line_up(&self, scene: Scene, slices: &[Slice]) -> (Queued, Vec<Slice>) {
        let mut wants = HashMap::<u32, Want>::new();
        for slice in slices {
            let want =
                |it: &Test| wants.entry(it.subject).or_default().add(slice.ranks.len(), it.least);
            self.claims(slice).for_each(want);
        }
        let (throng, proportional) =
            (scene.moment.tuning.throng, scene.moment.choice == Choice::Dcba);
        let is_prize = |test: &&Test| {
            let copies = self.subjects.get(test.subject).1.value;
            wants[&test.subject].is_prize(copies, throng, proportional)
        };
        let (mut queued, mut others) = (Queued::default(), Vec::new());
        for slice in slices {
            let prizes: Tests = self.claims(slice).filter(is_prize).copied().collect();
            if prizes.is_empty() {
                &mut others
            } else {
                queued.entry((prizes, self.groups.is_outranked(slice.group))).or_default()
            }
            .push(slice.clone());
        }
        queued.sort_by_cached_key(|_, slices| slices.iter().map(|it| self.groups.first(it)).min());
        (queued, others)
    }

    pub(super) fn raffle(
        &self,
        scene: Scene,
        queued: Queued,
        others: &[Slice],
        contest: &mut Contest,
        mut rng: Rng,
    ) -> Option<Uses> {
        let others = others.iter().flat_map(|slice| self.groups.members(slice)).map(|key| key.id);
        let (certain, others): (Vec<u32>, Vec<u32>) =
            others.partition(|&id| self.rule(scene, id).uncontested);
        let proportional = scene.moment.choice == Choice::Dcba;
        if proportional
            && (scene.moment.program.has_weak_ranks || self.may_be_rivals(&queued, &others))
        {
            return None;
        }
        let ranked = queued.values().map(|slices| Ranked::new(&self.groups, slices));
        let mut entered = Entered::new(self, scene, ranked.collect());
        let queue = |(&(ref prizes, is_outranked), slices): (&(Tests, bool), &Vec<Slice>)| {
            let ends = |it: &Slice| {
                [it.ranks.start, it.ranks.end - 1]
                    .map(|rank| self.groups.member(it.group, rank).region)
            };
            let owners = slices
                .iter()
                .map(ends)
                .fold([u32::MAX, 0], |a, b| [a[0].min(b[0]), a[1].max(b[1])]);
            let len = slices.iter().map(|slice| slice.ranks.len()).sum();
            Queue { prizes: entered.demands(contest, prizes.iter()), is_outranked, len, owners }
        };
        let queues = Vec::from_iter(queued.iter().map(queue));
        let others = Vec::from_iter(others.iter().map(|&id| entered.enter(contest, id)));
        if proportional && self.may_disagree && contest.has_stances() {
            return None;
        }
        contest.proportional = proportional;
        let mode = self.scope.mode(scene.moment.program);
        contest.raffle(&others, &queues, &mut entered, mode, &mut rng).then_some(())?;
        Some(
            entered
                .uses(contest)
                .into_iter()
                .chain(certain.into_iter().map(|id| (id, 0)))
                .collect(),
        )
    }

    /// Whether one of the `others` may want what a queued candidate does.
    fn may_be_rivals(&self, queued: &Queued, others: &[u32]) -> bool {
        let slices = || queued.values().flatten();
        let groups = HashSet::<u32>::from_iter(slices().map(|slice| slice.group));
        let hot =
            HashSet::<u32>::from_iter(slices().flat_map(|it| self.claims(it)).map(|it| it.subject));
        let is_queued =
            |id: &u32| self.candidates[*id as usize].group.is_some_and(|it| groups.contains(&it));
        let tests = others.iter().flat_map(|&id| &self.candidates[id as usize].tests);
        tests.filter(|test| test.role == Role::Claim).any(|test| {
            match self.subjects.get(test.subject).1 {
                watch if watch.is_hot => hot.contains(&test.subject),
                watch => watch.readers.iter().any(is_queued),
            }
        })
    }
}
