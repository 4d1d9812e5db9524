//! Small schemas written out, so that a crowd reaches their instances from the objects present.
//!
//! Searching a schema costs something in every membrane, even where nothing comes of it. A roster
//! is made once, and then one pass over a membrane's objects serves all the schemas in it.

use std::ops::ControlFlow;

use super::rule::Rule;
use crate::store::Entry;

/// The most instances of one schema, and of all together.
const SCHEMA: u64 = 1 << 12;
const TOTAL: u64 = 1 << 15;

/// The most objects for each schema at which a pass over them is the quicker way.
const OBJECTS: usize = 32;

/// The words of the filter that tells most absent objects from those in a row.
const WORDS: usize = 16;

#[derive(Clone, Debug)]
struct Listed {
    /// Two objects that the instance needs, or one twice. It is listed under the first.
    needs: [u64; 2],
    rule: u32,
    /// Where its indices start.
    at: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct Roster {
    /// The positions of the schemas that are written out, ascending.
    schemas: Vec<u32>,
    /// Sorted by bucket.
    instances: Vec<Listed>,
    /// Where each bucket starts, and the last ends. An object's bucket is its id under `mask`.
    starts: Vec<u32>,
    mask: u64,
    indices: Vec<i64>,
}

impl Roster {
    /// Takes those of `schemas` whose instances need the same objects under every label.
    pub fn new(rules: &[Rule], schemas: &[u32]) -> Roster {
        let (mut listed, mut instances, mut indices) = (Vec::new(), Vec::new(), Vec::new());
        let mut room = TOTAL;
        for &position in schemas {
            let rule = &rules[position as usize];
            let (nest, context) = (&rule.nest, (1 << rule.nest.first) - 1);
            let mut terms: Vec<_> =
                rule.required().filter(|term| term.object.variables() & context == 0).collect();
            // The term that names the most variables stands for the fewest instances.
            terms.sort_by_key(|term| term.object.variables().count_ones());
            let Some(trigger) = terms.pop().filter(|term| term.object.variables() != 0) else {
                continue;
            };
            let is_alike = nest.loops.iter().all(|each| each.reads() & context == 0);
            let may_be_skipped = !rule.extras().blocked_by.is_empty();
            if !is_alike || !nest.has_plain_lane || may_be_skipped || nest.size() > room.min(SCHEMA)
            {
                continue;
            }
            room -= nest.size();
            listed.push(position);
            let terms = [trigger, terms.pop().unwrap_or(trigger)];
            let mut list = |variables: &mut [i64], lane: usize, (low, high)| {
                for value in low..=high {
                    variables[lane] = value;
                    let needs = terms.map(|term| term.object.eval(variables) as u64);
                    instances.push(Listed { needs, rule: position, at: indices.len() as u32 });
                    indices.extend(nest.indices(variables));
                }
                ControlFlow::<()>::Continue(())
            };
            _ = nest.for_each_lane(&mut vec![0; nest.width()], &[], &mut list);
        }
        listed.sort_unstable();
        let mask = (4 * instances.len() as u64).next_power_of_two() - 1;
        let bucket = |instance: &Listed| instance.needs[0] & mask;
        instances.sort_by_key(bucket);
        let start = |number| instances.partition_point(|it| bucket(it) < number) as u32;
        let starts = (0..=mask + 1).map(start).collect();
        Roster { schemas: listed, instances, starts, mask, indices }
    }

    pub fn suits(&self, row: &[Entry]) -> bool {
        row.len() < OBJECTS * self.schemas.len()
    }

    pub fn has(&self, schema: u32) -> bool {
        self.schemas.binary_search(&schema).is_ok()
    }

    /// Passes every instance that may be applicable to a row: its rule, and numbers that start with
    /// its indices.
    #[inline]
    pub fn try_for_each<E>(
        &self,
        row: &[Entry],
        mut visit: impl FnMut(u32, &[i64]) -> Result<(), E>,
    ) -> Result<(), E> {
        let (mut present, word) = ([0u64; WORDS], |object: u64| (object / 64) as usize % WORDS);
        row.iter().for_each(|&(object, _)| present[word(object)] |= 1 << (object % 64));
        for &(object, _) in row {
            let bucket = (object & self.mask) as usize;
            let listed = self.starts[bucket] as usize..self.starts[bucket + 1] as usize;
            for &Listed { needs: [first, second], rule, at } in &self.instances[listed] {
                if first == object && present[word(second)] >> (second % 64) & 1 == 1 {
                    visit(rule, &self.indices[at as usize..])?;
                }
            }
        }
        Ok(())
    }
}
