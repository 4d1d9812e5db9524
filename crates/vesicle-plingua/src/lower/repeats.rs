//! Finds rules that repeat earlier ones. Both dialects drop them, so they get no double chance.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::BATCH;
use crate::arena::Slice;
use crate::ground::{Contents, Ground, Rule, Term};
use crate::threads::in_batches;

/// For each rule, whether it equals an earlier one.
pub fn repeats(ground: &Ground) -> Vec<bool> {
    let hasher = DefaultHashBuilder::default();
    let hash = |rule: &Rule| {
        hasher.hash_one([rule.left, rule.right].map(|side| digest(ground, &hasher, side)))
    };
    let hashes =
        in_batches(ground.rules.chunks(BATCH), |(), rules| Vec::from_iter(rules.iter().map(hash)));
    let hashes = hashes.concat();
    let mut seen = HashTable::with_capacity(ground.rules.len());
    let is_repeat = |(number, rule): (u32, &Rule)| {
        let hash = |&number: &u32| hashes[number as usize];
        let equal = |other: &u32| {
            let earlier = &ground.rules[*other as usize];
            hash(other) == hash(&number)
                && same(ground, rule.left, earlier.left)
                && same(ground, rule.right, earlier.right)
                && (rule.two_way, rule.weight, rule.group)
                    == (earlier.two_way, earlier.weight, earlier.group)
        };
        *seen.entry(hash(&number), equal, hash).or_insert(number).get() != number
    };
    (0..).zip(&ground.rules).map(is_repeat).collect()
}

/// The order of the objects does not change it.
pub fn digest_terms(ground: &Ground, hasher: &DefaultHashBuilder, terms: Slice<Term>) -> u64 {
    let terms = ground.terms[terms].iter();
    terms.map(|term| hasher.hash_one((term.object, term.count))).fold(0, u64::wrapping_add)
}

fn digest(ground: &Ground, hasher: &DefaultHashBuilder, contents: Contents) -> u64 {
    let terms = digest_terms(ground, hasher, contents.terms);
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
