//! What several regions hold together.

use std::collections::BTreeMap;

use vesicle_engine::{ObjectId, Program, RegionView};

/// Counts of objects, none of them 0.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Multiset(pub(crate) BTreeMap<ObjectId, u128>);

impl Multiset {
    pub(crate) fn of<'a>(regions: impl Iterator<Item = RegionView<'a>>) -> Self {
        let mut sum = Multiset::default();
        for (object, count) in regions.flat_map(|region| region.objects()) {
            sum.add(object, count.into());
        }
        sum
    }

    pub(crate) fn add(&mut self, object: ObjectId, count: u128) {
        if count > 0 {
            let sum = self.0.entry(object).or_default();
            *sum = sum.saturating_add(count);
        }
    }

    /// The copies that `other` lacks.
    pub(crate) fn beyond(&self, other: &Multiset) -> Multiset {
        let mut rest = Multiset::default();
        for (object, count) in &self.0 {
            rest.add(*object, count.saturating_sub(other.0.get(object).copied().unwrap_or(0)));
        }
        rest
    }

    /// As the language writes it, with at most so many different objects.
    pub fn spell(&self, program: &Program, most: usize) -> String {
        let mut objects: Vec<_> = self.0.iter().map(|(&id, &n)| (program.object(id), n)).collect();
        objects.sort();
        let mut words: Vec<_> = (objects.iter().take(most))
            .map(|(object, count)| vesicle_report::power(object, *count))
            .collect();
        match objects.len() {
            0 => words.push("lambda".into()),
            all if all > most => words.push(format!("... and {} more", all - most)),
            _ => {}
        }
        words.join(" ")
    }
}
