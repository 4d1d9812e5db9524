//! The number of bids of each membrane in one phase, and what those numbers rest on.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound::{self, Excluded, Included};

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::Configuration;
use super::readings::{Reading, Subject};
use crate::program::LabelId;
use crate::sums::Sums;

/// An object of some region, of which a bid of another membrane takes one copy.
pub(super) type Token = (u32, u64);
pub(super) type Tokens = SmallVec<[Token; 1]>;

/// A reading, and the region that made it.
type Read = (Reading, u32);

#[derive(Clone, Debug, Default)]
pub(super) struct Roll {
    /// For each region, its bids and the tokens that they all want.
    counted: Vec<(usize, Tokens)>,
    pub sums: Sums,
    /// For each of those tokens, the sum of those bids.
    wanted: HashMap<Token, usize>,
    /// The regions to count again.
    pub stale: Vec<u32>,
    /// Some no longer matter to their region.
    pub readings: BTreeSet<Read>,
    /// The number of readings at which it starts afresh, to be rid of those.
    pub most_readings: usize,
    /// The subjects whose present number belies some reading, with that number.
    belied: BTreeMap<Subject, u64>,
}

/// The readings that a subject's number belies.
fn belied_by(subject: Subject, number: u64) -> [(Bound<Read>, Bound<Read>); 2] {
    let last = |reached, number| ((subject, reached, number), u32::MAX);
    [
        (Included(((subject, false, 0), 0)), Included(last(false, number))),
        (Excluded(last(true, number)), Included(last(true, u64::MAX))),
    ]
}

impl Roll {
    fn belied(&self, subject: Subject, number: u64) -> impl Iterator<Item = &Read> {
        belied_by(subject, number).into_iter().flat_map(|range| self.readings.range(range))
    }

    /// Is told a subject's present number. The readings stay, since it may change back.
    fn change(&mut self, subject: Subject, number: u64) {
        if self.belied(subject, number).next().is_some() {
            self.belied.insert(subject, number);
        } else {
            self.belied.remove(&subject);
        }
    }

    /// Whether no more than so many readings are belied.
    pub fn errs_at_most(&self, most: usize) -> bool {
        let mut belied = self.belied.iter().flat_map(|(&it, &number)| self.belied(it, number));
        belied.nth(most).is_none()
    }

    /// Drops the readings that are belied, and returns the regions to count again, of so many.
    pub fn overdue(&mut self, regions: usize) -> Vec<u32> {
        while let Some((subject, number)) = self.belied.pop_first() {
            for range in belied_by(subject, number) {
                self.stale.extend(self.readings.extract_if(range, |_| true).map(|read| read.1));
            }
        }
        (self.counted.len()..regions).for_each(|_| self.sums.push(0));
        self.counted.resize(regions, Default::default());
        self.stale.sort_unstable();
        self.stale.dedup();
        std::mem::take(&mut self.stale)
    }

    pub fn set(&mut self, region: u32, bids: usize, tokens: Tokens) {
        tokens.iter().for_each(|&token| *self.wanted.entry(token).or_default() += bids);
        let (before, tokens) =
            std::mem::replace(&mut self.counted[region as usize], (bids, tokens));
        for token in tokens {
            let wanted = self.wanted.entry(token).and_modify(|wanted| *wanted -= before);
            wanted.and_replace_entry_with(|_, wanted| (wanted > 0).then_some(wanted));
        }
        self.sums.add(region as usize, bids as isize - before as isize);
    }

    /// The regions that have bids, ascending.
    pub fn bidders(&self) -> impl Iterator<Item = u32> {
        let (mut rank, total) = (0, self.sums.total());
        std::iter::from_fn(move || {
            let region = (rank < total).then(|| self.sums.locate(rank).0)?;
            rank += self.counted[region].0;
            Some(region as u32)
        })
    }

    /// The tokens that every bid in the system wants, given a region that has a bid.
    pub fn common_tokens(&self, region: u32) -> impl Iterator<Item = Token> {
        let tokens = self.counted[region as usize].1.iter().copied();
        tokens.filter(|token| self.wanted[token] == self.sums.total())
    }

    /// The first object from `least` on whose count in a region has been read.
    fn next_read(&self, region: u32, least: u64) -> Option<u64> {
        match self.readings.range(((Subject::Count(region, least), false, 0), 0)..).next()?.0.0 {
            Subject::Count(there, object) if there == region => Some(object),
            _ => None,
        }
    }
}

/// What the step under way can change, besides the regions that it wakes.
#[derive(Debug, Default)]
pub(super) struct Reach {
    /// The objects that it moves, if they are known.
    pub objects: Option<Vec<u64>>,
    /// The membranes that change the structure, each with its label and parent.
    pub upheavals: Vec<(u32, LabelId, u32)>,
    pub first_new: u32,
}

impl Reach {
    /// Tells a roll what has changed, and returns how many counts it had to look up.
    pub fn mark(&self, roll: &mut Roll, configuration: &Configuration, changed: &[u32]) -> usize {
        let Configuration { tree, contents } = configuration;
        roll.stale.extend(changed);
        for &(region, label, parent) in &self.upheavals {
            roll.stale.extend([region, parent]);
            roll.change(Subject::Label(label), 0);
        }
        if !self.upheavals.is_empty() {
            let mothers = self.upheavals.iter().map(|upheaval| upheaval.0);
            for node in (self.first_new..tree.len() as u32).chain(mothers).map(|it| tree.node(it)) {
                roll.stale.push(node.parent);
                roll.change(Subject::Label(node.label), 0);
            }
        }
        if roll.readings.is_empty() {
            return 0;
        }
        let mut lookups = 0;
        for &region in changed {
            roll.change(Subject::Values(region), 0);
            roll.change(Subject::Charge(region), tree.node(region).charge as u64);
            let mut compare = |roll: &mut Roll, object| {
                lookups += 1;
                roll.change(Subject::Count(region, object), contents[region as usize].count(object))
            };
            if let Some(objects) = &self.objects {
                objects.iter().for_each(|&object| compare(roll, object));
                continue;
            }
            let mut least = 0;
            while let Some(object) = roll.next_read(region, least) {
                compare(roll, object);
                least = object + 1;
            }
        }
        lookups
    }
}
