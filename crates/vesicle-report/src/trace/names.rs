//! What a trace calls regions, and how it spells what they hold.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use vesicle_engine::{LabelId, ObjectId, Program, Region, Spelled, Valued};

use super::fold::{Member, fold};
use crate::configuration::{in_order, sort};
use crate::text::power;

/// A longer value is left to the record.
const LONGEST_VALUE: usize = 30;

pub(super) struct Names {
    program: Arc<Program>,
    /// The dissolved too, for a step names them after they have gone.
    labels: BTreeMap<Region, LabelId>,
    /// None once a second region has borne the label.
    bearers: BTreeMap<LabelId, Option<Region>>,
}

impl Names {
    pub fn new(program: Arc<Program>) -> Self {
        Self { program, labels: BTreeMap::new(), bearers: BTreeMap::new() }
    }

    pub fn learn(&mut self, region: Region, label: LabelId) {
        self.labels.insert(region, label);
        self.bearers.entry(label).or_insert(Some(region)).take_if(|first| *first != region);
    }

    /// Its label, and its number if the label does not tell it from others.
    pub fn region(&self, region: Region) -> String {
        let label = self.labels[&region];
        match (region, self.bearers[&label]) {
            (Region::Membrane(id), None) => format!("{}#{id}", self.program.label(label)),
            _ => self.program.label(label).to_string(),
        }
    }

    pub fn regions(&self, regions: &BTreeSet<Region>) -> Vec<String> {
        let is_alone = |region: &Region| self.bearers[&self.labels[region]].is_some();
        let (alone, shared): (Vec<Region>, Vec<Region>) =
            regions.iter().copied().partition(is_alone);
        let mut labels: Vec<_> =
            alone.iter().map(|region| (self.program.label(self.labels[region]), 1)).collect();
        sort(&mut labels);
        let mut words = fold_families(&labels);
        words.extend(shared.into_iter().map(|region| self.region(region)));
        words
    }

    pub fn contents<'a>(
        &self,
        objects: impl IntoIterator<Item = (ObjectId, u64)>,
        values: impl IntoIterator<Item = &'a Valued>,
    ) -> Vec<String> {
        let mut words = fold_families(&in_order(&self.program, objects));
        let mut kinds: BTreeMap<&str, Vec<&Valued>> = BTreeMap::new();
        for object in values {
            kinds.entry(&object.name).or_default().push(object);
        }
        for (name, kind) in kinds {
            let copies = power(name, kind.len() as u64);
            words.push(match (best(kind.iter().copied()), &kind[..]) {
                (Some(best), [_]) => format!("{name} (score {})", score(best)),
                (Some(best), _) => format!("{copies} (best {})", score(best)),
                (None, [only]) if only.value.to_string().len() <= LONGEST_VALUE => {
                    format!("{name}({})", only.value)
                }
                (None, _) => copies,
            });
        }
        words
    }
}

fn fold_families(symbols: &[(Spelled, u64)]) -> Vec<String> {
    symbols
        .chunk_by(|(a, _), (b, _)| a.name() == b.name() && a.indices().len() == b.indices().len())
        .flat_map(|family| {
            let members: Vec<Member> =
                family.iter().map(|(symbol, count)| (symbol.indices(), *count)).collect();
            fold(family[0].0.name(), &members)
        })
        .collect()
}

/// The lowest score.
pub(super) fn best<'a>(values: impl IntoIterator<Item = &'a Valued>) -> Option<f64> {
    values.into_iter().filter_map(|object| object.score).reduce(f64::min)
}

/// A score to seven significant digits.
pub(super) fn score(score: f64) -> String {
    format!("{:?}", format!("{score:.6e}").parse().unwrap_or(score))
}
