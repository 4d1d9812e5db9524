//! How often each output occurred.
//!
//! When there are too many, the smallest are kept. Those are among the smallest of any batch that
//! has them, so their counts are exact however the runs were split. The commonest would not be.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use vesicle_engine::Simulation;
use vesicle_report::Contents;

use crate::Frequency;

const MOST_OUTPUTS: usize = 1000;
/// The different objects in all that are kept, unless there is only one output.
const MOST_OBJECTS: usize = 1 << 18;

/// Ordered by its number of copies first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Output {
    size: u128,
    objects: Vec<(String, u128)>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Outputs {
    /// Ascending.
    kept: Vec<(Output, u64)>,
    objects: usize,
    /// The smallest that was dropped. Nothing from it on is kept.
    ceiling: Option<Output>,
}

/// The counted objects in a run's output.
pub(crate) fn spell(run: &Simulation) -> Vec<(String, u128)> {
    Contents::of(run.program(), run.output()).objects.into_iter().collect()
}

impl Outputs {
    pub fn add(&mut self, run: &Simulation) {
        let size =
            run.output().flat_map(|region| region.objects()).map(|it| u128::from(it.1)).sum();
        // This spares the spelling.
        if self.ceiling.as_ref().is_none_or(|ceiling| size <= ceiling.size) {
            self.insert(Output { size, objects: spell(run) }, 1);
        }
    }

    fn is_kept(&self, output: &Output) -> bool {
        self.ceiling.as_ref().is_none_or(|ceiling| output < ceiling)
    }

    fn insert(&mut self, output: Output, runs: u64) {
        match self.kept.binary_search_by(|(kept, _)| kept.cmp(&output)) {
            Ok(found) => self.kept[found].1 += runs,
            Err(place) if self.is_kept(&output) => {
                self.objects += output.objects.len();
                self.kept.insert(place, (output, runs));
                self.trim();
            }
            Err(_) => {}
        }
    }

    fn trim(&mut self) {
        while let Some((largest, _)) = self.kept.last()
            && (self.kept.len() > MOST_OUTPUTS
                || self.kept.len() > 1 && self.objects > MOST_OBJECTS
                || !self.is_kept(largest))
        {
            self.objects -= largest.objects.len();
            let dropped = self.kept.pop().map(|(output, _)| output);
            self.ceiling = self.ceiling.take().into_iter().chain(dropped).min();
        }
    }

    pub fn merge(&mut self, other: Outputs) {
        self.ceiling = self.ceiling.take().into_iter().chain(other.ceiling).min();
        self.trim();
        other.kept.into_iter().for_each(|(output, runs)| self.insert(output, runs));
    }

    /// The commonest first, and then the smallest.
    pub fn finish(mut self) -> Vec<Frequency> {
        self.kept.sort_by_key(|(_, runs)| Reverse(*runs));
        let frequency = |(output, runs): (Output, u64)| Frequency {
            output: output.objects.into_iter().collect(),
            runs,
        };
        self.kept.into_iter().map(frequency).collect()
    }
}
