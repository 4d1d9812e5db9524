//! Candidates whose cold tests pass, filed by what they ask of the hot subjects: their *class*.
//! The members of a group are all applicable, or none is.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use smallvec::SmallVec;

use super::subjects::{Subjects, Tests};
use crate::IndexMap;
use crate::store::List;

/// The most members in a page of a group.
const PAGE: usize = 128;

/// A candidate, ordered as a listing of the bids is.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key {
    pub region: u32,
    pub rule: u32,
    /// Its indices, then its variant.
    pub numbers: SmallVec<[i64; 2]>,
    pub id: u32,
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
    /// They are outranked while any of these classes passes.
    pub blockers: Blockers,
    /// Set if the group is one tier's alone, whose blockers are then kept in the group.
    pub tier: Option<(u32, u32)>,
}

pub(super) type Blockers = SmallVec<[u32; 2]>;

#[derive(Debug)]
struct Group {
    members: List<Key>,
    /// `None` if they are outranked whatever the hot subjects say.
    blockers: Option<Blockers>,
}

/// Successive members of a group.
#[derive(Clone, Debug)]
pub(super) struct Slice {
    pub group: u32,
    pub ranks: Range<usize>,
}

#[derive(Debug, Default)]
pub(super) struct Groups {
    classes: IndexMap<Tests, Class>,
    groups: IndexMap<Heading, Group>,
    /// Those with members whose class passes, unless they are outranked for good.
    active: BTreeSet<u32>,
    /// For a region and a group, how many members bring the region into the joint contest.
    calls: BTreeMap<(u32, u32), u32>,
}

impl Groups {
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
            let members = List::default();
            Group { members, blockers: Some(heading.blockers.clone()) }
        });
        group
    }

    pub fn heading(&self, group: u32) -> &Heading {
        self.groups.get_index(group as usize).expect("a known group").0
    }

    /// Only for the group of one tier.
    pub fn block(&mut self, group: u32, blockers: Option<Blockers>) {
        self.groups[group as usize].blockers = blockers;
        self.review(group);
    }

    fn review(&mut self, number: u32) {
        let group = &self.groups[number as usize];
        let passes = self.classes[self.heading(number).class as usize].passes;
        match passes && group.members.len() > 0 && group.blockers.is_some() {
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

    /// Whether a group's members are applicable, and none is outranked.
    pub fn is_live(&self, group: u32) -> bool {
        let mut blockers = self.groups[group as usize].blockers.iter().flatten();
        self.active.contains(&group) && !blockers.any(|&class| self.classes[class as usize].passes)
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

    /// The member with a rank among those of all the slices.
    pub fn select(&self, slices: &[Slice], mut rank: usize) -> &Key {
        let mut open = SmallVec::<[Slice; 4]>::from(slices);
        while open.len() > 1 {
            // A slice is picked in proportion to its length, so few rounds are likely.
            let mut passed = 0;
            let picked = open.iter().position(|slice| {
                passed += slice.ranks.len();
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
            let before: usize = open.iter().zip(&cuts).map(|(it, cut)| cut - it.ranks.start).sum();
            if rank == before {
                return pivot;
            } else if rank < before {
                open.iter_mut().zip(cuts).for_each(|(slice, cut)| slice.ranks.end = cut);
            } else {
                open.iter_mut().zip(cuts).for_each(|(slice, cut)| slice.ranks.start = cut);
                open[picked].ranks.start += 1;
                rank -= before + 1;
            }
            open.retain(|slice| !slice.ranks.is_empty());
        }
        self.member(open[0].group, open[0].ranks.start + rank)
    }
}
