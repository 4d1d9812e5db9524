//! Objects or labels by their spelling, in a few bytes each.
//!
//! A symbol is a tag, and its indices unless the tag is [`NEXT`]. Each name is written once.

use std::collections::BTreeMap;
use std::io::Write;

use vesicle_engine::{Indices, Spelled};

use super::wire::{Reader, Writer};

/// Ends a list of symbols.
const END: usize = 0;
/// The symbol before, with its last index one higher.
const NEXT: usize = 1;
/// A name and a number of indices follow, and get the next free tag.
const NEW: usize = 2;
const FIRST_FAMILY: usize = 3;

#[derive(Default)]
pub struct Speller<'a> {
    tags: BTreeMap<(&'a str, usize), usize>,
    last: Option<Spelled<'a>>,
}

fn follows(last: &Spelled, next: &Spelled) -> bool {
    match (last.indices(), next.indices()) {
        ([before @ .., low], [same @ .., high]) => {
            low.checked_add(1) == Some(*high) && before == same && last.name() == next.name()
        }
        _ => false,
    }
}

impl<'a> Speller<'a> {
    pub fn put(&mut self, out: &mut Writer<impl Write>, symbol: Spelled<'a>) {
        if self.last.as_ref().is_some_and(|last| follows(last, &symbol)) {
            out.put(NEXT);
        } else {
            let family = (symbol.name(), symbol.indices().len());
            match self.tags.get(&family) {
                Some(tag) => out.put(tag),
                None => {
                    self.tags.insert(family, FIRST_FAMILY + self.tags.len());
                    out.put((NEW, family));
                }
            }
            symbol.indices().iter().for_each(|index| out.put(index));
        }
        self.last = Some(symbol);
    }

    pub fn end(&self, out: &mut Writer<impl Write>) {
        out.put(END);
    }
}

#[derive(Default)]
pub struct Spellings<'a> {
    families: Vec<(&'a str, usize)>,
    name: &'a str,
    indices: Indices,
}

impl<'a> Spellings<'a> {
    /// The inner none is the end of a list.
    pub fn take(&mut self, input: &mut Reader<'a>) -> Option<Option<(&'a str, &[i64])>> {
        match input.take()? {
            END => return Some(None),
            NEXT => {
                let last = self.indices.last_mut()?;
                *last = last.checked_add(1)?;
            }
            tag => {
                let (name, arity) = match tag {
                    NEW => *self.families.push_mut(input.take()?),
                    _ => *self.families.get(tag - FIRST_FAMILY)?,
                };
                self.name = name;
                self.indices = (0..arity).map(|_| input.take::<i64>()).collect::<Option<_>>()?;
            }
        }
        Some(Some((self.name, &self.indices)))
    }
}
