//! Reaching rules from the objects present.

use std::sync::OnceLock;

use super::evolution::Evolution;
use super::roster::Roster;
use super::rule::Rule;
use super::sorting::sort_by_id;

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
    roster: OnceLock<Box<Roster>>,
}

impl RuleIndex {
    /// `chosen` are positions in `rules`, in the order in which schemas are to be tried.
    pub fn new(rules: &[Rule], chosen: &[u32], barred: impl Fn(u32) -> bool) -> Self {
        if chosen.is_empty() {
            return Self::default();
        }
        let triggers = |position: u32| {
            let rule = &rules[position as usize];
            let required = rule.required().filter(|_| rule.extras().blocked_by.is_empty());
            required.filter_map(|term| term.object.constant()).map(|id| id as u64)
        };
        let mut offers: Vec<(u64, u32)> = Vec::with_capacity(2 * chosen.len());
        let mut index = Self { triggered: Vec::with_capacity(chosen.len()), ..Self::default() };
        for &rule in chosen {
            let before = offers.len();
            triggers(rule).for_each(|id| offers.push((id, rule)));
            if offers.len() == before {
                index.schemas.push(rule);
            }
        }
        let mut wanted: Vec<u64> = offers.iter().map(|offer| offer.0).collect();
        sort_by_id(&mut wanted, |&id| id);
        let shared = wanted.chunk_by(u64::eq).filter(|same| same.len() > 1);
        let shared: Vec<(u64, usize)> = shared.map(|same| (same[0], same.len())).collect();
        // The object that the fewest rules need wakes the fewest in vain; a catalyst wakes all.
        let popularity = |id: &u64| {
            shared.binary_search_by_key(id, |entry| entry.0).map_or(1, |at| shared[at].1)
        };
        let by_rule = offers.chunk_by(|a, b| a.1 == b.1);
        index
            .triggered
            .extend(by_rule.filter_map(|own| own.iter().min_by_key(|it| popularity(&it.0))));
        sort_by_id(&mut index.triggered, |entry| entry.0);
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

    /// Made when a crowd first asks for it. `rules` are those that the index was made of.
    pub fn roster(&self, rules: &[Rule]) -> &Roster {
        self.roster.get_or_init(|| Box::new(Roster::new(rules, &self.schemas)))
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
