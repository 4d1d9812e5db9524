//! Reaching rules from the objects present.

use super::evolution::Evolution;
use super::rule::Rule;

/// Some rules of a kind, arranged so that a membrane tries few that are not applicable.
#[derive(Clone, Debug, Default)]
pub(crate) struct RuleIndex {
    /// Rules that need some one object, each under such an object, sorted by that object.
    triggered: Vec<(u64, u32)>,
    /// Where the rules of each id from the first trigger on start. Empty if triggers are far apart.
    starts: Vec<u32>,
    /// Only if triggers lie close together.
    pub evolution: Option<Evolution>,
    /// All other rules, tried in this order: higher ones first.
    pub schemas: Vec<u32>,
}

impl RuleIndex {
    /// `chosen` are positions in `rules`, in the order in which schemas are to be tried.
    pub fn new(rules: &[Rule], chosen: &[u32], barred: impl Fn(u32) -> bool) -> Self {
        let triggers = |position: u32| {
            let rule = &rules[position as usize];
            let required = rule.required().filter(|_| rule.extras().blocked_by.is_empty());
            required.filter_map(|term| term.object.constant()).map(|id| id as u64)
        };
        let mut wanted: Vec<u64> = chosen.iter().flat_map(|&rule| triggers(rule)).collect();
        wanted.sort_unstable();
        // The object that the fewest rules need wakes the fewest in vain; a catalyst wakes all.
        let popularity = |id: &u64| {
            wanted.partition_point(|other| other <= id) - wanted.partition_point(|other| other < id)
        };
        let mut index = Self::default();
        for &rule in chosen {
            match triggers(rule).min_by_key(popularity) {
                Some(id) => index.triggered.push((id, rule)),
                None => index.schemas.push(rule),
            }
        }
        index.triggered.sort_unstable();
        if let Some((first, last)) = index.reach()
            && last - first <= 16 * index.triggered.len() as u64 + 64
        {
            index.evolution = Some(Evolution::new(rules, &index.triggered, barred));
            index.starts = vec![0; (last - first) as usize + 2];
            for (id, _) in &index.triggered {
                index.starts[(id - first) as usize + 1] += 1;
            }
            for position in 1..index.starts.len() {
                index.starts[position] += index.starts[position - 1];
            }
        }
        index
    }

    pub fn is_empty(&self) -> bool {
        self.triggered.is_empty() && self.schemas.is_empty()
    }

    /// The lowest and the highest trigger.
    pub fn reach(&self) -> Option<(u64, u64)> {
        Some((self.triggered.first()?.0, self.triggered.last()?.0))
    }

    pub fn rules(&self) -> impl Iterator<Item = u32> {
        self.triggered.iter().map(|entry| entry.1).chain(self.schemas.iter().copied())
    }

    pub fn triggered(&self) -> &[(u64, u32)] {
        &self.triggered
    }

    /// The rules under an object within [`Self::reach`].
    #[inline]
    pub fn under(&self, id: u64) -> &[(u64, u32)] {
        if self.starts.is_empty() {
            let rest = &self.triggered[self.triggered.partition_point(|entry| entry.0 < id)..];
            return &rest[..rest.partition_point(|entry| entry.0 == id)];
        }
        let offset = (id - self.triggered[0].0) as usize;
        &self.triggered[self.starts[offset] as usize..self.starts[offset + 1] as usize]
    }
}
