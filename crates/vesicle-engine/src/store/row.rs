//! The scattered objects of a multiset, ascending and with no zero.

use std::ops::Range;

use super::multiset::{Entry, Overflow};
use crate::tuning::Tuning;

/// It is one list, but for a long row that changes little at a time: that is cut into pages, so
/// that an object which comes or goes moves only its page.
#[derive(Clone, Debug, Default)]
pub(super) struct Row {
    /// Empty while there are pages.
    list: Vec<Entry>,
    paged: Option<Box<Pages>>,
}

#[derive(Clone, Debug)]
struct Pages {
    /// None is empty.
    pages: Vec<Vec<Entry>>,
    /// A page with twice so many entries is halved.
    size: usize,
    len: usize,
}

/// Consecutive entries of a row.
#[derive(Clone, Copy, Default)]
pub(crate) struct Entries<'a> {
    first: &'a [Entry],
    /// Whole pages, and then part of another. Both are empty if `first` is.
    middle: &'a [Vec<Entry>],
    last: &'a [Entry],
}

impl<'a> Entries<'a> {
    #[inline]
    pub fn is_empty(self) -> bool {
        self.first.is_empty()
    }

    #[inline]
    pub fn len(self) -> usize {
        self.first.len() + self.middle.iter().map(Vec::len).sum::<usize>() + self.last.len()
    }

    #[inline]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = Entry> + Clone + use<'a> {
        self.first.iter().chain(self.middle.iter().flatten()).chain(self.last).copied()
    }
}

#[inline]
fn within<'a>(list: &'a [Entry], ids: &Range<u64>) -> &'a [Entry] {
    let list = &list[list.partition_point(|entry| entry.0 < ids.start)..];
    &list[..list.partition_point(|entry| entry.0 < ids.end)]
}

impl Row {
    #[inline]
    pub fn len(&self) -> usize {
        self.paged.as_ref().map_or(self.list.len(), |paged| paged.len)
    }

    /// The entries for which it takes memory.
    #[inline]
    pub fn capacity(&self) -> usize {
        self.paged.as_ref().map_or(self.list.capacity(), |paged| 2 * paged.size * paged.pages.len())
    }

    #[inline]
    pub fn count(&self, id: u64) -> u64 {
        let list = self.paged.as_ref().map_or(&self.list, |paged| &paged.pages[paged.page_for(id)]);
        list.binary_search_by_key(&id, |entry| entry.0).map_or(0, |at| list[at].1)
    }

    #[inline]
    pub fn within(&self, ids: &Range<u64>) -> Entries<'_> {
        match &self.paged {
            None => Entries { first: within(&self.list, ids), ..Entries::default() },
            Some(paged) => paged.within(ids),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Entry> {
        let pages = self.paged.iter().flat_map(|paged| &paged.pages);
        self.list.iter().chain(pages.flatten()).copied()
    }

    /// `None` while it has pages.
    #[inline]
    pub fn as_list(&self) -> Option<&[Entry]> {
        self.paged.is_none().then_some(&self.list)
    }

    /// Joins its pages, if it has any.
    #[inline]
    pub fn list_mut(&mut self) -> &mut Vec<Entry> {
        if let Some(paged) = self.paged.take() {
            self.list = paged.pages.concat();
        }
        &mut self.list
    }

    /// Cuts it into pages if that pays for so many changes.
    #[inline]
    pub fn prepare(&mut self, changes: usize, tuning: &Tuning) {
        if self.list.len() > tuning.long_row && changes > 0 && self.are_few(changes) {
            let (list, size) = (std::mem::take(&mut self.list), tuning.page);
            let pages = list.chunks(size).map(Vec::from).collect();
            self.paged = Some(Box::new(Pages { pages, size, len: list.len() }));
        }
    }

    #[inline]
    fn are_few(&self, changes: usize) -> bool {
        8 * changes < self.len()
    }

    /// Removes `taken`, which must be there, and then adds `given`. Both ascend strictly.
    #[inline]
    pub fn update(&mut self, taken: &[Entry], given: &[Entry]) -> Result<(), Overflow> {
        let are_few = self.are_few(taken.len() + given.len());
        match &mut self.paged {
            _ if !are_few => merge(self.list_mut(), taken, given),
            None => edit(&mut self.list, taken, given),
            Some(paged) => paged.update(taken, given),
        }
    }
}

impl Pages {
    /// The page that has an id, or would take it.
    fn page_for(&self, id: u64) -> usize {
        self.pages[1..].partition_point(|page| page[0].0 <= id)
    }

    fn within(&self, ids: &Range<u64>) -> Entries<'_> {
        let pages =
            &self.pages[self.pages.partition_point(|page| page[page.len() - 1].0 < ids.start)..];
        match &pages[..pages.partition_point(|page| page[0].0 < ids.end)] {
            [] => Entries::default(),
            [page] => Entries { first: within(page, ids), ..Entries::default() },
            [first, middle @ .., last] => {
                Entries { first: within(first, ids), middle, last: within(last, ids) }
            }
        }
    }

    /// Some entries must stay.
    fn update(&mut self, taken: &[Entry], given: &[Entry]) -> Result<(), Overflow> {
        let takings = taken.chunks(1).map(|entry| (entry[0].0, entry, &[][..]));
        let gifts = given.chunks(1).map(|entry| (entry[0].0, &[][..], entry));
        for (id, taken, given) in takings.chain(gifts) {
            let number = self.page_for(id);
            let page = &mut self.pages[number];
            let before = page.len();
            edit(page, taken, given)?;
            self.len = self.len + page.len() - before;
            if page.is_empty() {
                self.pages.remove(number);
            } else if page.len() == 2 * self.size {
                let half = page.split_off(self.size);
                self.pages.insert(number + 1, half);
            }
        }
        Ok(())
    }
}

/// For a few changes to many entries.
fn edit(row: &mut Vec<Entry>, taken: &[Entry], given: &[Entry]) -> Result<(), Overflow> {
    let find = |row: &[Entry], id| row.binary_search_by_key(&id, |entry| entry.0);
    // Each insertion or removal moves the rest of the row, so only a few are made one by one.
    let mut moves = 16;
    for (done, &(id, amount)) in taken.iter().enumerate() {
        if moves == 0 {
            return merge(row, &taken[done..], given);
        }
        let at = find(row, id).expect("only what is there is taken");
        row[at].1 -= amount;
        if row[at].1 == 0 {
            row.remove(at);
            moves -= 1;
        }
    }
    for (done, &(id, amount)) in given.iter().enumerate() {
        match find(row, id) {
            Ok(at) => row[at].1 = row[at].1.checked_add(amount).ok_or(Overflow(id))?,
            Err(_) if moves == 0 => return merge(row, &[], &given[done..]),
            Err(at) => {
                row.insert(at, (id, amount));
                moves -= 1;
            }
        }
    }
    Ok(())
}

fn merge(row: &mut Vec<Entry>, taken: &[Entry], given: &[Entry]) -> Result<(), Overflow> {
    let (mut kept, mut next) = (0, 0);
    for at in 0..row.len() {
        let (id, mut count) = row[at];
        if let Some(&(_, amount)) = taken.get(next).filter(|entry| entry.0 == id) {
            count -= amount;
            next += 1;
        }
        row[kept] = (id, count);
        kept += usize::from(count != 0);
    }
    // Merged from the back, so that no second buffer is needed.
    row.resize(kept + given.len(), (0, 0));
    let (mut unread, mut written) = (kept, row.len());
    let mut outcome = Ok(());
    for &(id, mut count) in given.iter().rev() {
        while unread > 0 && row[unread - 1].0 >= id {
            unread -= 1;
            if row[unread].0 == id {
                match count.checked_add(row[unread].1) {
                    Some(sum) => count = sum,
                    None => outcome = Err(Overflow(id)),
                }
            } else {
                written -= 1;
                row[written] = row[unread];
            }
        }
        written -= 1;
        row[written] = (id, count);
    }
    if unread < written {
        row.drain(unread..written);
    }
    outcome
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use rand::{RngExt, SeedableRng};
    use vesicle_values::Rng;

    use super::{Row, Tuning};

    #[test]
    fn a_row_with_pages_holds_what_a_map_does() {
        let (mut rng, tuning) = (Rng::seed_from_u64(1), Tuning { page: 3, ..Tuning::EAGER });
        let (mut row, mut map, mut paged) = (Row::default(), BTreeMap::<u64, u64>::new(), 0);
        for round in 0..3000 {
            let draws = if round % 50 == 0 { 40 } else { 2 };
            let mut draw =
                || BTreeMap::from_iter((0..draws).map(|_| (rng.random_range(0..200), 1)));
            let taken = Vec::from_iter(draw().into_keys().filter_map(|id| map.remove_entry(&id)));
            let given = Vec::from_iter(draw());
            given.iter().for_each(|&(id, count)| *map.entry(id).or_default() += count);
            row.prepare(taken.len() + given.len(), &tuning);
            row.update(&taken, &given).expect("the counts are small");
            paged += usize::from(row.as_list().is_none());
            let start = rng.random_range(0..200);
            let ids = start..start + rng.random_range(0..30);
            let expected = Vec::from_iter(map.range(ids.clone()).map(|(&id, &count)| (id, count)));
            let entries = row.within(&ids);
            assert_eq!(Vec::from_iter(entries.iter()), expected);
            assert_eq!((entries.len(), entries.is_empty()), (expected.len(), expected.is_empty()));
            assert_eq!(row.count(start), map.get(&start).copied().unwrap_or(0));
            assert!(row.len() == map.len() && row.iter().eq(map.clone()));
        }
        assert!(paged > 2000);
    }
}
