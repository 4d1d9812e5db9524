//! A table of what becomes of each object, for the rules that rewrite one object by itself.
//!
//! Active membranes spend nearly all their uses on such rules, and with the table one pass over a
//! membrane's objects applies them all.

use std::cell::Cell;
use std::ops::Range;

use vesicle_model::Charge;

use super::rule::Rule;
use crate::store::{Entry, Overflow};

/// Some rule that the table cannot apply may be triggered; the rest of the entry is the object.
const TRIGGERS: u64 = 1 << 63;

/// The rest of the entry is a rule that makes other than one copy of one object.
const SCATTERS: u64 = 1 << 62;

/// Ids this close together are scanned as one range.
const NEAR: u64 = 16;

/// One table for each charge, or one for all if no rule tests it.
#[derive(Clone, Debug)]
pub(crate) struct Evolution(Box<[Table]>);

#[derive(Clone, Debug)]
pub(crate) struct Table {
    first: u64,
    /// For each id from `first` on, the object that it becomes, unless a flag says otherwise.
    entries: Box<[u64]>,
    /// Ascending ranges that hold all objects with [`TRIGGERS`].
    triggering: Box<[Range<u64>]>,
    /// A range that holds all objects that the table rewrites.
    evolving: Range<u64>,
}

/// The entry of a rule that consumes one object and nothing else, whatever happens around it.
fn entry(rule: &Rule, position: u32, object: u64) -> Option<u64> {
    let is_one = |term: &super::rule::Term| term.count.constant() == Some(1);
    let consumed = rule.rewritten().filter(|term| is_one(term))?;
    let ground = rule.nest.loops.is_empty()
        && rule.nest.filter.is_none()
        && rule
            .produced
            .iter()
            .all(|term| term.object.constant().and(term.count.constant()).is_some());
    if !ground || consumed.object.constant() != Some(object as i64) {
        return None;
    }
    Some(match &*rule.produced {
        [term] if is_one(term) && term.reach.0 != object => term.reach.0,
        _ => SCATTERS | u64::from(position),
    })
}

impl Evolution {
    /// `triggered` pairs objects with rules, sorted; `barred` rules stay out of the table.
    pub fn new(
        rules: &[Rule],
        triggered: &[(u64, u32)],
        barred: impl Fn(u32) -> bool,
    ) -> Evolution {
        let (first, last) = (triggered[0].0, triggered[triggered.len() - 1].0);
        let tests_charge = Cell::new(false);
        let table = |charge| {
            let mut table: Box<[u64]> = (first..=last).collect();
            for &(object, position) in triggered {
                let (rule, slot) =
                    (&rules[position as usize], &mut table[(object - first) as usize]);
                tests_charge.set(tests_charge.get() || rule.when.is_some());
                if rule.when.is_none_or(|when| when == charge) {
                    let alone = *slot == object && !barred(position);
                    *slot = entry(rule, position, object)
                        .filter(|_| alone)
                        .unwrap_or(TRIGGERS | object);
                }
            }
            Table::new(first, table)
        };
        let neutral = table(Charge::Neutral);
        Evolution(match tests_charge.get() {
            true => [neutral, table(Charge::Positive), table(Charge::Negative)].into(),
            false => [neutral].into(),
        })
    }

    pub fn table(&self, charge: Charge) -> &Table {
        self.0.get(charge as usize).unwrap_or(&self.0[0])
    }
}

/// The entries from `ids` on; the caller stops at their end.
#[inline]
fn from<'a>(row: &'a [Entry], ids: &Range<u64>) -> &'a [Entry] {
    if row.first().is_none_or(|entry| entry.0 >= ids.start) {
        row
    } else {
        &row[row.partition_point(|entry| entry.0 < ids.start)..]
    }
}

impl Table {
    fn new(first: u64, entries: Box<[u64]>) -> Table {
        let (mut triggering, mut evolving) = (Vec::<Range<u64>>::new(), None);
        for (object, &entry) in (first..).zip(&entries).filter(|(object, entry)| object != *entry) {
            match triggering.last_mut() {
                _ if entry & TRIGGERS == 0 => {
                    evolving.get_or_insert(object..object).end = object + 1
                }
                Some(last) if object <= last.end + NEAR => last.end = object + 1,
                _ => triggering.push(object..object + 1),
            }
        }
        if triggering.len() > 4 {
            triggering[0].end = triggering[triggering.len() - 1].end;
            triggering.truncate(1);
        }
        Table { first, entries, triggering: triggering.into(), evolving: evolving.unwrap_or(0..0) }
    }

    #[inline]
    fn entry(&self, object: u64) -> u64 {
        self.entries[(object - self.first) as usize]
    }

    /// The objects of a row whose rules must be tried.
    #[inline]
    pub fn triggers<'a>(&'a self, row: &'a [Entry]) -> impl Iterator<Item = u64> + 'a {
        let near = self.triggering.iter().flat_map(|ids| {
            from(row, ids).iter().map(|entry| entry.0).take_while(|object| *object < ids.end)
        });
        near.filter(|&object| self.entry(object) & TRIGGERS != 0)
    }

    /// Whether the table rewrites any object of a row.
    #[inline]
    pub fn rewrites(&self, row: &[Entry]) -> bool {
        let mut near =
            from(row, &self.evolving).iter().take_while(|entry| entry.0 < self.evolving.end);
        !self.evolving.is_empty() && near.any(|entry| self.entry(entry.0) & !TRIGGERS != entry.0)
    }

    /// Rewrites a row in place. What would be out of order there goes to `given`.
    #[inline(never)]
    pub fn rewrite(
        &self,
        rules: &[Rule],
        row: &mut Vec<Entry>,
        given: &mut Vec<Entry>,
    ) -> Result<(), Overflow> {
        let (entries, first, slots) = (&self.entries[..], self.first, &mut row[..]);
        let (mut kept, mut free) = (0, 0);
        for at in 0..slots.len() {
            let (object, count) = slots[at];
            let entry = entries
                .get(object.wrapping_sub(first) as usize)
                .map_or(object, |entry| entry & !TRIGGERS);
            if (free..SCATTERS).contains(&entry) {
                slots[kept] = (entry, count);
                (kept, free) = (kept + 1, entry + 1);
            } else {
                scatter(rules, entry, count, given)?;
            }
        }
        row.truncate(kept);
        Ok(())
    }
}

#[cold]
fn scatter(rules: &[Rule], entry: u64, count: u64, given: &mut Vec<Entry>) -> Result<(), Overflow> {
    if entry & SCATTERS == 0 {
        given.push((entry, count));
        return Ok(());
    }
    for (product, copies) in rules[entry as u32 as usize].produced.iter().map(|term| term.eval(&[]))
    {
        let total = count.checked_mul(copies).ok_or(Overflow(product))?;
        given.extend((total > 0).then_some((product, total)));
    }
    Ok(())
}
