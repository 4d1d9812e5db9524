//! A multiset, cut down to a number of entries.
//!
//! Counts are written as strings, because JavaScript rounds numbers above 2^53.

use std::collections::BTreeMap;

use serde::Serialize;
use vesicle_report::ValuedObject;

use crate::moment::{Holding, Indices, Moment};

/// The families, and the names of objects with values, that one bag tells apart.
const FAMILIES: usize = 24;
const NAME_LENGTH: usize = 100;
const VALUE_LENGTH: usize = 400;

/// At most so many characters of a text, with an ellipsis if there are more.
pub(crate) fn clipped(text: &str, length: usize) -> String {
    match text.char_indices().nth(length) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

pub(crate) fn short_name(name: &str) -> String {
    clipped(name, NAME_LENGTH)
}

/// As in the language: `D[1,2]`.
pub(crate) fn spelling(name: &str, indices: &[impl ToString]) -> String {
    let indices: Vec<_> = indices.iter().map(ToString::to_string).collect();
    match indices[..] {
        [] => short_name(name),
        _ => format!("{}[{}]", short_name(name), short_name(&indices.join(","))),
    }
}

/// The greatest share for which lists of these sizes, each cut to it, fit in `room` together.
pub(crate) fn fair_share(mut sizes: Vec<usize>, mut room: usize) -> usize {
    sizes.sort_unstable();
    for (served, &size) in sizes.iter().enumerate() {
        let share = room / (sizes.len() - served);
        if size > share {
            return share;
        }
        room -= size;
    }
    usize::MAX
}

struct Term<'a> {
    name: &'a str,
    indices: Indices,
    count: u128,
}

impl Term<'_> {
    /// All plain names count as one family.
    fn family(&self) -> (&str, usize) {
        (if self.indices.is_empty() { "" } else { self.name }, self.indices.len())
    }
}

/// What a bag leaves out of one family.
#[derive(Serialize)]
struct Rest {
    /// Empty for plain names, and for families past those told apart.
    name: String,
    arity: usize,
    kinds: usize,
    copies: String,
}

impl Rest {
    fn of(name: &str, arity: usize, terms: &[&Term]) -> Self {
        let copies = terms.iter().map(|term| term.count).sum::<u128>().to_string();
        Self { name: short_name(name), arity, kinds: terms.len(), copies }
    }
}

/// The objects with values that have one name.
#[derive(Serialize)]
pub(crate) struct Carried {
    name: String,
    count: usize,
    pub best: Option<f64>,
    /// The value of the best, or else of the first.
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<String>,
}

fn carried(values: &[ValuedObject], with_value: bool) -> Vec<Carried> {
    let mut by_name = BTreeMap::<&str, Vec<_>>::new();
    values.iter().for_each(|object| by_name.entry(&object.name).or_default().push(object));
    let score = |object: &ValuedObject| object.score.as_f64().unwrap_or(f64::INFINITY);
    let summary = |(name, objects): (&str, Vec<&ValuedObject>)| {
        let best = objects.iter().min_by(|a, b| score(a).total_cmp(&score(b)))?;
        let value = with_value.then(|| clipped(&best.value.to_string(), VALUE_LENGTH));
        Some(Carried {
            name: short_name(name),
            count: objects.len(),
            best: best.score.as_f64(),
            value,
        })
    };
    by_name.into_iter().take(FAMILIES).filter_map(summary).collect()
}

#[derive(Default, Serialize)]
pub(crate) struct Bag {
    objects: Vec<(String, String)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    rest: Vec<Rest>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<Carried>,
}

/// Splits a family into at most `share` members and the rest. Of a matrix it takes a whole square
/// corner, so that an empty cell in what is drawn does mean no copies.
fn split<'a>(family: &'a [Term<'a>], share: usize) -> (Vec<&'a Term<'a>>, Vec<&'a Term<'a>>) {
    if family.len() <= share || family[0].indices.len() != 2 {
        let (kept, rest) = family.split_at(share.min(family.len()));
        return (kept.iter().collect(), rest.iter().collect());
    }
    let top = family[0].indices[0];
    let left = family.iter().map(|term| term.indices[1]).min().unwrap_or(0);
    let ring = |term: &Term| term.indices[0].abs_diff(top).max(term.indices[1].abs_diff(left));
    let mut rings: Vec<_> = family.iter().map(ring).collect();
    let first_left_out = *rings.select_nth_unstable(share).1;
    family.iter().partition(|term| ring(term) < first_left_out)
}

impl Bag {
    /// At most `room` objects, shared fairly among the families, and the values' names and scores.
    pub fn new<M: Moment>(moment: &M, holding: &Holding<M::Key>, room: usize) -> Self {
        let term = |&(key, count): &(M::Key, u128)| {
            let (name, indices) = moment.spell(key);
            Term { name, indices, count }
        };
        let mut terms: Vec<_> = holding.counts.iter().map(term).collect();
        terms.sort_by(|a, b| {
            (a.family(), a.name, &a.indices).cmp(&(b.family(), b.name, &b.indices))
        });
        let families: Vec<_> = terms.chunk_by(|a, b| a.family() == b.family()).collect();
        let share = fair_share(families.iter().map(|family| family.len()).collect(), room);

        let mut bag = Self { values: carried(&holding.values, false), ..Self::default() };
        let (mut shown, mut others) = (Vec::new(), Vec::new());
        for family in families {
            let (kept, rest) = split(family, share);
            shown.extend(kept);
            let (name, arity) = family[0].family();
            if bag.rest.len() == FAMILIES {
                others.extend(rest);
            } else if !rest.is_empty() {
                bag.rest.push(Rest::of(name, arity, &rest));
            }
        }
        bag.rest.extend((!others.is_empty()).then(|| Rest::of("", 1, &others)));
        shown.sort_by_key(|term| term.name);
        let entry = |term: &&Term| (spelling(term.name, &term.indices), term.count.to_string());
        bag.objects = shown.iter().map(entry).collect();
        bag
    }

    /// Adds the best value of each name.
    pub fn with_values(self, values: &[ValuedObject]) -> Self {
        Self { values: carried(values, true), ..self }
    }
}
