//! The priority relation among the rule instances of one label.

use std::collections::{BTreeMap, BTreeSet};

use super::Symbol;
use super::rule::Rule;

/// `higher > lower`, each a rule's name with the first of its indices.
pub type Pair = [Symbol; 2];

/// Instances go by their position among the label's rules.
#[derive(Default)]
pub struct Order {
    /// The lower side of each pair.
    lower: Vec<Vec<usize>>,
    /// The pairs in which an instance is the higher.
    leads: BTreeMap<usize, Vec<usize>>,
    /// Whether a chain passes through an instance that does not exist. The semantics does not say
    /// whether it then holds.
    pub has_gap: bool,
}

impl Order {
    pub fn new(rules: &[Rule], pairs: &[Pair]) -> Self {
        let mut named: BTreeMap<Symbol, Vec<usize>> = BTreeMap::new();
        for (at, rule) in rules.iter().enumerate().filter(|_| !pairs.is_empty()) {
            let Some(name) = &rule.name else { continue };
            for fixed in 0..=rule.indices.len() {
                named.entry(Symbol::new(name, &rule.indices[..fixed])).or_default().push(at);
            }
        }
        let mut order = Self::default();
        for (number, pair) in pairs.iter().enumerate() {
            let [higher, lower] =
                [0, 1].map(|side| named.get(&pair[side]).cloned().unwrap_or_default());
            for side in [0, 1] {
                let overlaps = |other: &Pair| {
                    let (one, other) = (&pair[side], &other[1 - side]);
                    one.name == other.name
                        && one.indices.iter().zip(&other.indices).all(|(a, b)| a == b)
                };
                order.has_gap |= !named.contains_key(&pair[side]) && pairs.iter().any(overlaps);
            }
            order.lower.push(lower);
            for at in higher {
                order.leads.entry(at).or_default().push(number);
            }
        }
        order
    }

    /// Every instance that one of `higher` outranks, directly or not.
    pub fn below(&self, higher: impl IntoIterator<Item = usize>) -> BTreeSet<usize> {
        let mut open: Vec<usize> = higher.into_iter().collect();
        let mut followed = vec![false; self.lower.len()];
        let mut below = Vec::new();
        while let Some(at) = open.pop() {
            for &pair in self.leads.get(&at).into_iter().flatten() {
                if !std::mem::replace(&mut followed[pair], true) {
                    below.extend(&self.lower[pair]);
                    open.extend(&self.lower[pair]);
                }
            }
        }
        below.into_iter().collect()
    }
}
