//! Some members of a family of labels or objects: `X`, `X[1,2]`, `X[1,_]`, `X[*,0..4]`.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::RangeInclusive;

use vesicle_engine::{LabelId, ObjectId, Program, Spelled};

/// The most pairs of a label and an object that are read after each step.
pub(crate) const MOST_PAIRS: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Index {
    /// `3` or `0..4`
    Between(i64, i64),
    /// `_`: all, summed.
    Any,
    /// `*`: all, one by one.
    Each,
}

impl Index {
    fn parse(text: &str) -> Option<Index> {
        let (low, high) = text.split_once("..").unwrap_or((text, text));
        Some(match text.trim() {
            "_" => Index::Any,
            "*" => Index::Each,
            _ => Index::Between(low.trim().parse().ok()?, high.trim().parse().ok()?),
        })
    }

    fn bounds(self) -> (i64, i64) {
        if let Index::Between(low, high) = self { (low, high) } else { (i64::MIN, i64::MAX) }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Pattern {
    pub name: String,
    indices: Vec<Index>,
}

impl Pattern {
    pub fn parse(text: &str) -> Option<Pattern> {
        let (name, indices) = match text.split_once('[') {
            Some((name, rest)) => {
                let indices = rest.trim_end().strip_suffix(']')?.split(',');
                (name, indices.map(Index::parse).collect::<Option<_>>()?)
            }
            None => (text, Vec::new()),
        };
        let name = name.trim().trim_matches('`');
        (!name.is_empty()).then(|| Pattern { name: name.into(), indices })
    }

    /// All members of a family with so many indices.
    pub fn family(name: &str, indices: usize) -> Pattern {
        Pattern { name: name.into(), indices: vec![Index::Any; indices] }
    }

    /// A pattern for each value that the `*`s take among the members.
    pub fn split<'a>(&self, members: impl Iterator<Item = Spelled<'a>>) -> BTreeSet<Pattern> {
        let fix = |(index, &value): (&Index, &i64)| match index {
            Index::Each => Index::Between(value, value),
            other => *other,
        };
        let indices =
            |member: Spelled| self.indices.iter().zip(member.indices()).map(fix).collect();
        members
            .map(|member| Pattern { name: self.name.clone(), indices: indices(member) })
            .collect()
    }

    fn admits(&self, indices: &[i64]) -> bool {
        let fits = |(index, value): (&Index, &i64)| {
            let (low, high) = index.bounds();
            (low..=high).contains(value)
        };
        self.indices.len() == indices.len() && self.indices.iter().zip(indices).all(fits)
    }

    /// A bare name takes its whole family, and `all` every label.
    pub fn labels(&self, program: &Program) -> Vec<LabelId> {
        let all = || program.labels().chain([LabelId::ENVIRONMENT]);
        let is_taken = |label: &LabelId| {
            let label = program.label(*label);
            label.name() == self.name && (self.indices.is_empty() || self.admits(label.indices()))
        };
        let found: Vec<_> = all().filter(is_taken).collect();
        if found.is_empty() && *self == Pattern::family("all", 0) { all().collect() } else { found }
    }

    /// A bare name takes the plain object or, if there is none, the family. Past [`MOST_PAIRS`],
    /// the list is cut to one more than that.
    pub fn objects(&self, program: &Program) -> Vec<ObjectId> {
        let fits = |rank: usize| self.indices.is_empty() || rank == self.indices.len();
        let families =
            program.families().filter(|(name, axes)| *name == self.name && fits(axes.len()));
        let Some((_, axes)) = families.min_by_key(|(_, axes)| axes.len()) else {
            return Vec::new();
        };
        let narrow = |(position, axis): (usize, &RangeInclusive<i64>)| {
            let (low, high) = self.indices.get(position).unwrap_or(&Index::Any).bounds();
            (low.max(*axis.start())..=high.min(*axis.end())).take(MOST_PAIRS + 1).collect()
        };
        let axes: Vec<Vec<i64>> = axes.iter().enumerate().map(narrow).collect();
        product(&axes)
            .filter_map(|indices| program.find_object(&self.name, &indices))
            .take(MOST_PAIRS + 1)
            .collect()
    }
}

/// Every way to take one item from each list. The last list changes fastest.
pub(crate) fn product<T: Clone>(lists: &[Vec<T>]) -> impl Iterator<Item = Vec<T>> {
    let count = lists.iter().fold(1usize, |count, list| count.saturating_mul(list.len()));
    (0..count).map(|mut rest| {
        let pick = |list: &Vec<T>| {
            let item = list[rest % list.len()].clone();
            rest /= list.len();
            item
        };
        let mut items: Vec<T> = lists.iter().rev().map(pick).collect();
        items.reverse();
        items
    })
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spell = |index: &Index| match *index {
            Index::Between(low, high) if low == high => low.to_string(),
            Index::Between(low, high) => format!("{low}..{high}"),
            Index::Any => "_".into(),
            Index::Each => "*".into(),
        };
        match Vec::from_iter(self.indices.iter().map(spell)).join(",") {
            indices if indices.is_empty() => f.write_str(&self.name),
            indices => write!(f, "{}[{indices}]", self.name),
        }
    }
}
