//! What membranes send out in a phase, and its delivery.

use vesicle_model::Charge;

use crate::program::alphabet::Indices;
use crate::store::{Entry, Sweep, Valued, sort_by_first};

/// Objects on their way to other regions.
#[derive(Debug, Default)]
pub(crate) struct Mail {
    pub entries: Vec<(u32, Entry)>,
    pub sweeps: Vec<(u32, Sweep)>,
    pub values: Vec<(u32, Valued)>,
}

/// Uses of a rule that change the structure.
#[derive(Clone, Debug)]
pub(crate) struct Upheaval {
    pub region: u32,
    pub rule: u32,
    pub indices: Indices,
    pub times: u64,
}

/// Everything that visits leave for the rest of the phase.
#[derive(Debug, Default)]
pub(crate) struct Outbox {
    pub mail: Mail,
    pub charges: Vec<(u32, Charge)>,
    pub upheavals: Vec<Upheaval>,
}

/// The items of one region in a list that is sorted by region. They are looked for first just
/// after `cursor`, where the last region's were.
#[inline]
pub(crate) fn addressed_to<'a, T>(
    items: &'a [(u32, T)],
    region: u32,
    cursor: &mut usize,
) -> impl Iterator<Item = &'a T> + use<'a, T> {
    let near = (*cursor..=items.len())
        .take(8)
        .find(|&at| items.get(at).is_none_or(|item| item.0 >= region));
    let is_first = |&at: &usize| at == 0 || items[at - 1].0 < region;
    *cursor =
        near.filter(is_first).unwrap_or_else(|| items.partition_point(|item| item.0 < region));
    let rest = &items[*cursor..];
    rest.iter().take_while(move |item| item.0 == region).map(|item| &item.1)
}

impl Mail {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty() && self.sweeps.is_empty() && self.values.is_empty()
    }

    #[inline]
    pub fn send(&mut self, region: u32, (object, count): Entry) {
        // A crowd of siblings mostly sends its parent the same thing.
        if let Some((last, entry)) = self.entries.last_mut()
            && (*last, entry.0) == (region, object)
            && let Some(sum) = entry.1.checked_add(count)
        {
            entry.1 = sum;
        } else {
            self.entries.push((region, (object, count)));
        }
    }

    /// Sorts the mail by region, keeping the order of sending, and lists the regions.
    pub fn sort(&mut self, regions: &mut Vec<u32>) {
        regions.clear();
        if let ([(region, _)], [], []) = (&self.entries[..], &self.sweeps[..], &self.values[..]) {
            return regions.push(*region);
        }
        sort_by_first(&mut self.entries);
        self.sweeps.sort_by_key(|item| item.0);
        self.values.sort_by_key(|item| item.0);
        regions.extend(self.entries.chunk_by(|a, b| a.0 == b.0).map(|items| items[0].0));
        regions.extend(
            self.sweeps.iter().map(|item| item.0).chain(self.values.iter().map(|item| item.0)),
        );
        regions.sort();
        regions.dedup();
    }

    pub fn clear(&mut self) {
        self.entries.clear();
        self.sweeps.clear();
        self.values.clear();
    }
}

impl Outbox {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.mail.is_empty() && self.charges.is_empty() && self.upheavals.is_empty()
    }

    pub fn append(&mut self, other: &mut Outbox) {
        #[inline]
        fn append<T>(to: &mut Vec<T>, from: &mut Vec<T>) {
            match (to.is_empty(), from.is_empty()) {
                (_, true) => {}
                (true, _) => std::mem::swap(to, from),
                _ => to.append(from),
            }
        }
        append(&mut self.mail.entries, &mut other.mail.entries);
        append(&mut self.mail.sweeps, &mut other.mail.sweeps);
        append(&mut self.mail.values, &mut other.mail.values);
        append(&mut self.charges, &mut other.charges);
        append(&mut self.upheavals, &mut other.upheavals);
    }
}
