//! The numbers that an agenda watches.
//!
//! One that few candidates read is *cold*, and they are all checked when it changes. One that many
//! read is *hot*: what they ask of it is left open, and they are filed under that question.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::Scene;
use super::conditions::{Role, Subject};
use super::stalls::Stalls;
use crate::IndexMap;
use crate::choose::Resource;

/// Whether a subject, by its number, reaches `least`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Test {
    pub subject: u32,
    pub least: u64,
    pub role: Role,
}

pub(super) type Tests = SmallVec<[Test; 2]>;

#[derive(Debug, Default)]
pub(super) struct Watch {
    pub value: u64,
    /// No test asks for more.
    pub most: u64,
    pub is_hot: bool,
    /// Candidates while it is cold, and then classes.
    pub readers: SmallVec<[u32; 4]>,
    /// The sources that have it among their grounds.
    pub dependents: SmallVec<[u32; 4]>,
}

#[derive(Debug, Default)]
pub(super) struct Subjects {
    pub all: IndexMap<Subject, Watch>,
    pub stalls: Stalls,
    /// For each region, those that count its objects, and those that change without a record.
    of_region: HashMap<(u32, bool), SmallVec<[u32; 4]>>,
}

impl Subjects {
    /// A subject's number, from now on if it had none.
    pub fn watch(&mut self, subject: Subject, scene: Scene) -> u32 {
        let entry = self.all.entry(subject);
        let number = entry.index() as u32;
        entry.or_insert_with(|| {
            let list = match subject {
                Subject::Stock(region, Resource::Object(_)) => Some((region, true)),
                Subject::Stock(region, Resource::Carrier(_))
                | Subject::Charged(region, _)
                | Subject::Contents(region) => Some((region, false)),
                _ => None,
            };
            list.into_iter().for_each(|list| self.of_region.entry(list).or_default().push(number));
            // A seeker's class must tell its market.
            let is_hot = matches!(subject, Subject::Market(_) | Subject::Alone(_));
            Watch { value: subject.read(scene, &self.stalls), is_hot, ..Watch::default() }
        });
        number
    }

    pub fn of_region(&self, region: u32, objects: bool) -> impl Iterator<Item = u32> {
        self.of_region.get(&(region, objects)).into_iter().flatten().copied()
    }

    pub fn get(&self, number: u32) -> (Subject, &Watch) {
        let (subject, watch) = self.all.get_index(number as usize).expect("a watched subject");
        (*subject, watch)
    }

    /// What is left of `tests` once those on cold subjects are made; `None` if they fail.
    pub fn residue(&self, tests: &[Test]) -> Option<Tests> {
        self.settle(tests, |watch| !watch.is_hot)
    }

    pub fn pass(&self, tests: &[Test]) -> bool {
        self.settle(tests, |_| true).is_some()
    }

    fn settle(&self, tests: &[Test], is_made: impl Fn(&Watch) -> bool) -> Option<Tests> {
        let watch = |test: &Test| &self.all[test.subject as usize];
        let mut residue = Tests::new();
        for alike in tests.chunk_by(|a, b| a.role == b.role) {
            let open = alike.iter().filter(|test| !is_made(watch(test)));
            let is_met = alike.iter().all(|it| !is_made(watch(it)) || watch(it).value >= it.least);
            match (matches!(alike[0].role, Role::Ban(_)), is_met) {
                (true, false) => {}
                (false, false) => return None,
                (true, true) if open.clone().next().is_none() => return None,
                (_, true) => residue.extend(open.copied()),
            }
        }
        Some(residue)
    }
}
