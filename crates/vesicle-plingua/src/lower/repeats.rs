//! Finds rules that repeat earlier ones. Both dialects drop them, so they get no double chance.

use std::hash::BuildHasher;

use hashbrown::hash_table::Entry;
use hashbrown::{DefaultHashBuilder, HashTable};

use crate::ground::{Contents, Ground};

pub struct Repeats<'a> {
    ground: &'a Ground,
    hasher: DefaultHashBuilder,
    /// Positions in the ground's rules.
    seen: HashTable<u32>,
}

impl<'a> Repeats<'a> {
    pub fn new(ground: &'a Ground) -> Self {
        let seen = HashTable::with_capacity(ground.rules.len());
        Repeats { ground, hasher: DefaultHashBuilder::default(), seen }
    }

    /// Whether the rule at this position equals one that was asked about before.
    pub fn is_repeat(&mut self, number: usize) -> bool {
        let Repeats { ground, hasher, seen } = self;
        let rule = &ground.rules[number];
        let hash = |&number: &u32| {
            let rule = &ground.rules[number as usize];
            hasher.hash_one([rule.left, rule.right].map(|side| digest(ground, hasher, side)))
        };
        let equal = |&other: &u32| {
            let other = &ground.rules[other as usize];
            same(ground, rule.left, other.left)
                && same(ground, rule.right, other.right)
                && (rule.two_way, rule.weight, rule.group)
                    == (other.two_way, other.weight, other.group)
        };
        match seen.entry(hash(&(number as u32)), equal, hash) {
            Entry::Occupied(_) => true,
            Entry::Vacant(place) => {
                place.insert(number as u32);
                false
            }
        }
    }
}

/// The order of the objects does not change it.
pub fn digest(ground: &Ground, hasher: &DefaultHashBuilder, contents: Contents) -> u64 {
    let terms = ground.terms[contents.terms].iter();
    let terms =
        terms.map(|term| hasher.hash_one((term.object, term.count))).fold(0, u64::wrapping_add);
    ground.membranes[contents.membranes].iter().fold(terms, |sum, each| {
        hasher.hash_one((sum, each.address.label, digest(ground, hasher, each.contents)))
    })
}

fn same(ground: &Ground, a: Contents, b: Contents) -> bool {
    let mut pairs = ground.membranes[a.membranes].iter().zip(&ground.membranes[b.membranes]);
    (a.dissolves, a.membranes.len()) == (b.dissolves, b.membranes.len())
        && ground.same_terms(a.terms, b.terms)
        && pairs.all(|(a, b)| {
            (a.sign, a.address) == (b.sign, b.address) && same(ground, a.contents, b.contents)
        })
}
