//! Making, from an agenda, the very choice that a contest among all applicable instances would.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hashbrown::{HashMap, HashSet};
use rand::RngExt;
use smallvec::SmallVec;
use vesicle_model::{Choice, Mode};

use super::conditions::Role;
use super::entrants::Entered;
use super::groups::Slice;
use super::subjects::{Test, Tests};
use super::{Agenda, BIDDING, Scene, Scope};
use crate::IndexMap;
use crate::choose::{Contest, Queue, Want};
use crate::random::{Purpose, Rng};
use crate::step::joint::Bidders;
use crate::store::Holdings;

/// Candidates and their uses.
pub(super) type Uses = SmallVec<[(u32, u64); 4]>;

/// The slices of each queue, under its claims on prizes.
type Queued = IndexMap<Tests, Vec<Slice>>;

impl Agenda {
    /// Fills `bidders` with the instances to use. Its `involved` are the membranes whose exposed
    /// rules are *not* among them, and are applicable. `None` if all must be listed after all.
    pub(super) fn choose(&mut self, scene: Scene, bidders: &mut Bidders) -> Option<()> {
        let (moment, mode) = (scene.moment, self.scope.mode(scene.moment.program));
        bidders.clear();
        let (slices, mut work) = self.slices(&mut bidders.involved);
        let total: usize = slices.iter().map(|slice| slice.ranks.len()).sum();
        let stream = || match self.scope {
            Scope::Joint => moment.key.stream(Purpose::JointChoice, 0),
            Scope::Local(region) => moment.key.stream(Purpose::LocalChoice, region),
            Scope::Exposed(region) => moment.key.stream(Purpose::ExposedChoice, region),
        };
        let contest = &mut bidders.contest;
        let uses = match (mode, moment.choice) {
            _ if total == 0 => Some(Uses::new()),
            (Mode::Sequential, choice) => {
                let key = match choice {
                    Choice::First => slices.iter().map(|slice| self.groups.first(slice)).min()?,
                    _ => self.groups.select(&slices, stream().random_range(0..total)),
                };
                work += 8 * slices.len();
                Some(Uses::from_elem((key.id, 1), 1))
            }
            (_, Choice::First) if total > moment.tuning.throng => {
                Some(self.in_order(scene, &slices, contest))
            }
            _ => match self.line_up(scene, &slices) {
                (queued, _) if queued.is_empty() => None,
                (queued, others) => Some(self.raffle(scene, queued, &others, contest, stream())?),
            },
        };
        work += BIDDING * contest.len();
        contest.clear();
        if let Some(mut uses) = uses {
            uses.sort_unstable_by_key(|used| &self.candidates[used.0 as usize].key);
            self.list(scene, &Vec::from_iter(uses.iter().map(|used| used.0)), bidders, false);
            let is_contested = |used: &&(u32, u64)| !self.rule(scene, used.0).uncontested;
            bidders.share_out(
                scene.moment,
                &scene.configuration.tree,
                uses.iter().filter(is_contested).map(|used| used.1),
            );
        } else {
            work += BIDDING * total;
            let mut keys = Vec::from_iter(slices.iter().flat_map(|it| self.groups.members(it)));
            keys.sort();
            self.list(scene, &Vec::from_iter(keys.iter().map(|key| key.id)), bidders, true);
            bidders.hold_contest(scene.moment, &scene.configuration.tree, mode, stream);
        }
        self.work += work;
        Some(())
    }

    /// The candidates that bid, and the work of finding them. Lists the membranes that decide
    /// their exposed rules by themselves.
    fn slices(&self, aloof: &mut Vec<u32>) -> (SmallVec<[Slice; 4]>, usize) {
        let ((live, mut work), mut slices) = (self.groups.live(), SmallVec::new());
        for slice in live {
            if !self.groups.heading(slice.group).is_exposed {
                slices.push(slice);
                continue;
            }
            // An exposed rule claims only at home, so those that claim a hot subject share theirs.
            let stride = if self.claims(&slice).next().is_some() { slice.ranks.len() } else { 1 };
            for rank in slice.ranks.step_by(stride) {
                work += 4;
                match self.groups.member(slice.group, rank).region {
                    region if !self.groups.is_called(region) => aloof.push(region),
                    _ => slices.push(Slice { group: slice.group, ranks: rank..rank + stride }),
                }
            }
        }
        aloof.sort_unstable();
        aloof.dedup();
        (slices, work)
    }

    /// What each member of a slice takes of the hot subjects.
    fn claims(&self, slice: &Slice) -> impl Iterator<Item = &Test> + use<'_> {
        let tests = self.groups.tests(self.groups.heading(slice.group).class);
        tests.iter().filter(|test| test.role == Role::Claim)
    }

    /// Puts some candidates, which are in order, into `bidders`, each with the rest of its block.
    fn list(&self, scene: Scene, ids: &[u32], bidders: &mut Bidders, enters: bool) {
        let (key, mut spare) = (|id: u32| &self.candidates[id as usize].key, Holdings::default());
        for ids in ids.chunk_by(|&a, &b| key(a).region == key(b).region) {
            let site = scene.site(key(ids[0]).region, &mut spare);
            let blocks = ids.iter().flat_map(|id| match self.candidates[*id as usize].block {
                Some(block) => &self.blocks[block as usize].rules[..],
                None => std::slice::from_ref(id),
            });
            let keys = blocks.map(|&id| key(id));
            bidders.add(&site, keys.map(|key| (key.rule, &key.numbers[..])), enters);
        }
    }

    /// As `first` chooses. A slice is left as soon as what it claims has run out.
    fn in_order(&self, scene: Scene, slices: &[Slice], contest: &mut Contest) -> Uses {
        let mut entered = Entered::new(self, scene, Vec::new());
        let turn = |number: usize, rank| {
            Reverse((self.groups.member(slices[number].group, rank), number, rank))
        };
        let mut turns =
            BinaryHeap::from_iter((0..slices.len()).map(|it| turn(it, slices[it].ranks.start)));
        while let Some(Reverse((key, number, rank))) = turns.pop() {
            let demands = entered.demands(contest, self.claims(&slices[number]));
            if contest.affords(&demands) {
                entered.take_turn(contest, key.id);
                turns.extend((rank + 1 < slices[number].ranks.end).then(|| turn(number, rank + 1)));
            }
        }
        entered.uses(contest)
    }

    /// The queues for the prizes, in order, and the other slices.
    fn line_up(&self, scene: Scene, slices: &[Slice]) -> (Queued, Vec<Slice>) {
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
            if prizes.is_empty() { &mut others } else { queued.entry(prizes).or_default() }
                .push(slice.clone());
        }
        queued.sort_by_cached_key(|_, slices| slices.iter().map(|it| self.groups.first(it)).min());
        (queued, others)
    }

    fn raffle(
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
        let mut entered = Entered::new(self, scene, queued.values().map(Vec::as_slice).collect());
        let queue = |(prizes, slices): (&Tests, &Vec<Slice>)| {
            let ends = |it: &Slice| {
                [it.ranks.start, it.ranks.end - 1]
                    .map(|rank| self.groups.member(it.group, rank).region)
            };
            let owners = slices
                .iter()
                .map(ends)
                .fold([u32::MAX, 0], |a, b| [a[0].min(b[0]), a[1].max(b[1])]);
            let len = slices.iter().map(|slice| slice.ranks.len()).sum();
            Queue { prizes: entered.demands(contest, prizes.iter()), len, owners }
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
