//! Candidates whose cold tests pass, filed by what they ask of the hot subjects: their *class*.
//! The members of a group are all applicable, or none is.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use smallvec::SmallVec;

use super::subjects::{Subjects, Tests};
use crate::IndexMap;
use crate::program::order::Vertex;
use crate::step::bidders::Entrant;
use crate::store::List;

/// The most members in a page of a group.
pub(super) const PAGE: usize = 128;

/// A candidate, ordered as a listing of the bids is.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key {
    pub region: u32,
    pub rule: u32,
    /// Its indices, then its variant.
    pub numbers: SmallVec<[i64; 2]>,
    pub id: u32,
}

impl Key {
    pub fn entrant(&self) -> Entrant<'_> {
        (self.region, self.rule, &self.numbers)
    }
}

#[derive(Debug)]
struct Class {
    passes: bool,
    groups: Vec<u32>,
}

/// What the members of a group have in common.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Heading {
    pub class: u32,
    pub is_exposed: bool,
    /// They are outranked while any of these classes passes; with their own, for good.
    pub blockers: Blockers,
    /// Set if the group is one tier's alone, whose blockers are then kept in the group.
    pub tier: Option<(u32, Vertex)>,
}

pub(super) type Blockers = SmallVec<[u32; 2]>;

#[derive(Debug)]
struct Group {
    members: List<Key>,
    blockers: Blockers,
}

/// Successive members of a group.
#[derive(Clone, Debug)]
pub(super) struct Slice {
    pub group: u32,
    pub ranks: Range<usize>,
}

#[derive(Debug, Default)]
pub(super) struct Groups {
    /// Whether an instance below an applicable one may still bid.
    pub is_weak: bool,
    classes: IndexMap<Tests, Class>,
    groups: IndexMap<Heading, Group>,
    /// Those with members whose class passes.
    active: BTreeSet<u32>,
    /// For a region and a group, how many members bring the region into the joint contest.
    calls: BTreeMap<(u32, u32), u32>,
}

impl Groups {
    pub fn new(is_weak: bool) -> Groups {
        Groups { is_weak, ..Groups::default() }
    }

    pub fn len(&self) -> usize {
        self.groups.len()
    }

    pub fn class(&mut self, tests: Tests, subjects: &mut Subjects) -> u32 {
        let entry = self.classes.entry(tests);
        let class = entry.index() as u32;
        entry.or_insert_with_key(|tests| {
            tests.iter().for_each(|test| subjects.all[test.subject as usize].readers.push(class));
            Class { passes: subjects.pass(tests), groups: Vec::new() }
        });
        class
    }

    pub fn tests(&self, class: u32) -> &Tests {
        self.classes.get_index(class as usize).expect("a known class").0
    }

    /// Makes a class's tests again, and returns how many groups it had to look at.
    pub fn retest(&mut self, class: u32, subjects: &Subjects) -> usize {
        let passes = subjects.pass(self.tests(class));
        let class = &mut self.classes[class as usize];
        if std::mem::replace(&mut class.passes, passes) == passes {
            return 0;
        }
        let groups = class.groups.clone();
        groups.iter().for_each(|&group| self.review(group));
        groups.len()
    }

    pub fn group(&mut self, heading: Heading) -> u32 {
        let entry = self.groups.entry(heading);
        let group = entry.index() as u32;
        entry.or_insert_with_key(|heading| {
            self.classes[heading.class as usize].groups.push(group);
            Group { members: List::default(), blockers: heading.blockers.clone() }
        });
        group
    }

    pub fn heading(&self, group: u32) -> &Heading {
        self.groups.get_index(group as usize).expect("a known group").0
    }

    /// Only for the group of one tier.
    pub fn block(&mut self, group: u32, blockers: Blockers) {
        self.groups[group as usize].blockers = blockers;
    }

    fn review(&mut self, number: u32) {
        let group = &self.groups[number as usize];
        let passes = self.classes[self.heading(number).class as usize].passes;
        match passes && group.members.len() > 0 {
            true => self.active.insert(number),
            false => self.active.remove(&number),
        };
    }

    pub fn insert(&mut self, group: u32, key: &Key, calls: &[u32]) {
        calls.iter().for_each(|&region| *self.calls.entry((region, group)).or_default() += 1);
        let members = &mut self.groups[group as usize].members;
        members.insert_by(key.clone(), Key::lt, PAGE);
        if members.len() == 1 {
            self.review(group);
        }
    }

    pub fn remove(&mut self, group: u32, key: &Key, calls: &[u32]) {
        for &region in calls {
            if let Some(count @ 2..) = self.calls.remove(&(region, group)) {
                self.calls.insert((region, group), count - 1);
            }
        }
        let members = &mut self.groups[group as usize].members;
        members.remove_at(members.rank(|other| other < key), PAGE);
        if members.len() == 0 {
            self.review(group);
        }
    }

    pub fn is_outranked(&self, group: u32) -> bool {
        let mut blockers = self.groups[group as usize].blockers.iter();
        blockers.any(|&class| self.classes[class as usize].passes)
    }

    /// Whether a group's members are applicable, and priority lets them bid.
    pub fn is_live(&self, group: u32) -> bool {
        self.active.contains(&group) && (self.is_weak || !self.is_outranked(group))
    }

    /// The live groups, and how many had to be looked at.
    pub fn live(&self) -> (impl Iterator<Item = Slice>, usize) {
        let live = self.active.iter().copied().filter(|&group| self.is_live(group));
        let whole = |group| Slice { group, ranks: 0..self.groups[group as usize].members.len() };
        (live.map(whole), self.active.len())
    }

    /// Whether an applicable rule reaches into a region, or out of it.
    pub fn is_called(&self, region: u32) -> bool {
        self.calls.range((region, 0)..=(region, u32::MAX)).any(|(call, _)| self.is_live(call.1))
    }

    pub fn member(&self, group: u32, rank: usize) -> &Key {
        &self.groups[group as usize].members[rank]
    }

    pub fn first(&self, slice: &Slice) -> &Key {
        self.member(slice.group, slice.ranks.start)
    }

    pub fn members(&self, slice: &Slice) -> impl Iterator<Item = &Key> {
        slice.ranks.clone().map(|rank| self.member(slice.group, rank))
    }

    /// The part of a slice that lies in one region.
    pub fn within(&self, Slice { group, ranks }: &Slice, region: u32) -> Slice {
        let members = &self.groups[*group as usize].members;
        let [start, end] = [region, region + 1]
            .map(|region| members.rank(|key| key.region < region).clamp(ranks.start, ranks.end));
        Slice { group: *group, ranks: start..end }
    }

    /// The member with a rank among those of all the slices, if each counts as often as its group's
    /// `weight` says, and which of those times it is.
    pub fn select(
        &self,
        slices: &[Slice],
        weight: impl Fn(u32) -> usize,
        mut rank: usize,
    ) -> (&Key, usize) {
        let mut open = SmallVec::<[Slice; 4]>::from(slices);
        while open.len() > 1 {
            // A slice is picked in proportion to its length, so few rounds are likely.
            let mut passed = 0;
            let picked = open.iter().position(|slice| {
                passed += slice.ranks.len() * weight(slice.group);
                rank < passed
            });
            let picked = picked.expect("a rank below the total");
            let Slice { group, ranks } = &open[picked];
            let pivot = self.member(*group, ranks.start.midpoint(ranks.end));
            let cut = |slice: &Slice| {
                let before = self.groups[slice.group as usize].members.rank(|key| key < pivot);
                before.clamp(slice.ranks.start, slice.ranks.end)
            };
            let cuts = SmallVec::<[usize; 4]>::from_iter(open.iter().map(cut));
            let before: usize = open
                .iter()
                .zip(&cuts)
                .map(|(it, cut)| (cut - it.ranks.start) * weight(it.group))
                .sum();
            let end = before + weight(*group);
            if (before..end).contains(&rank) {
                return (pivot, rank - before);
            } else if rank < before {
                open.iter_mut().zip(cuts).for_each(|(slice, cut)| slice.ranks.end = cut);
            } else {
                open.iter_mut().zip(cuts).for_each(|(slice, cut)| slice.ranks.start = cut);
                open[picked].ranks.start += 1;
                rank -= end;
            }
            open.retain(|slice| !slice.ranks.is_empty());
        }
        let (Slice { group, ranks }, weight) = (&open[0], weight(open[0].group));
        (self.member(*group, ranks.start + rank / weight), rank % weight)
    }
}
