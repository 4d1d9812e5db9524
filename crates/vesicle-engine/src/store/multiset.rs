//! A multiset: a sorted row for scattered objects, and dense blocks for crowded families.

use std::ops::Range;

use rayon::prelude::*;

use super::kernels;
use super::lane::Lane;
use super::row::{Entries, Row};

/// An object and a count.
pub(crate) type Entry = (u64, u64);

/// An entry in a list that may have to move, and so lie in memory twice.
pub(crate) const ENTRY_BYTES: u64 = 2 * size_of::<Entry>() as u64;

/// The object whose count passed `u64::MAX`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Overflow(pub u64);

/// The counts of consecutive ids.
#[derive(Clone, Debug)]
pub(super) struct Block {
    pub start: u64,
    pub counts: Vec<u64>,
    /// How many counts are above zero.
    pub present: usize,
}

impl Block {
    pub fn span(&self) -> Range<u64> {
        self.start..self.start + self.counts.len() as u64
    }

    fn entries(&self) -> impl Iterator<Item = Entry> {
        (self.start..).zip(self.counts.iter().copied()).filter(|entry| entry.1 != 0)
    }
}

/// Which objects lie in blocks is a matter of speed only, and shows in no result.
#[derive(Clone, Debug, Default)]
pub(crate) struct Multiset {
    /// It has no id that a block spans.
    pub(super) row: Row,
    /// Ascending and disjoint.
    pub(super) blocks: Vec<Block>,
}

/// A stable sort, on all threads if there is much to do.
#[inline]
pub(crate) fn sort_by_first<K: Copy + Ord + Send, V: Send>(items: &mut [(K, V)]) {
    if items.len() < 1 << 15 {
        items.sort_by_key(|item| item.0)
    } else if !items.is_sorted_by_key(|item| item.0) {
        items.par_sort_by_key(|item| item.0)
    }
}

/// Sorts entries and adds up those of one object.
fn tally(entries: &mut Vec<Entry>) -> Result<(), Overflow> {
    if entries.is_sorted_by(|a, b| a.0 < b.0) {
        return Ok(());
    }
    sort_by_first(entries);
    let mut outcome = Ok(());
    entries.dedup_by(|later, kept| {
        let same = later.0 == kept.0;
        if same {
            match kept.1.checked_add(later.1) {
                Some(sum) => kept.1 = sum,
                None => outcome = outcome.and(Err(Overflow(kept.0))),
            }
        }
        same
    });
    outcome
}

impl Multiset {
    #[inline]
    pub fn count(&self, id: u64) -> u64 {
        if let Some(block) = self.block_of(id) {
            let block = &self.blocks[block];
            return block.counts[(id - block.start) as usize];
        }
        self.row.count(id)
    }

    #[inline]
    pub(super) fn block_of(&self, id: u64) -> Option<usize> {
        let block = self.blocks.partition_point(|block| block.start <= id).checked_sub(1)?;
        self.blocks[block].span().contains(&id).then_some(block)
    }

    /// The positions of the blocks that overlap `ids`.
    pub(super) fn blocks_in(&self, ids: &Range<u64>) -> Range<usize> {
        let first = self.blocks.partition_point(|block| block.span().end <= ids.start);
        first..self.blocks.partition_point(|block| block.start < ids.end)
    }

    /// The entries within `ids`, unless some lie in a block.
    #[inline]
    pub fn scattered(&self, ids: &Range<u64>) -> Option<Entries<'_>> {
        (self.blocks.is_empty() || self.blocks_in(ids).is_empty()).then(|| self.row.within(ids))
    }

    /// All entries, if they lie in one list.
    #[inline]
    pub fn as_row(&self) -> Option<&[Entry]> {
        self.row.as_list().filter(|_| self.blocks.is_empty())
    }

    /// The row, for changes that keep it ascending and free of zeros. There must be no block.
    pub fn row_mut(&mut self) -> &mut Vec<Entry> {
        self.row.list_mut()
    }

    /// Two of `ids` between which all that are present lie.
    pub fn extent(&self, ids: &Range<u64>) -> Option<[u64; 2]> {
        let (row, blocks) = (self.row.within(ids), &self.blocks[self.blocks_in(ids)]);
        let first = row
            .iter()
            .next()
            .map(|entry| entry.0)
            .into_iter()
            .chain(blocks.first().map(|block| block.start))
            .min()?;
        let last = row
            .iter()
            .next_back()
            .map(|entry| entry.0)
            .max(blocks.last().map(|block| block.span().end - 1))?;
        Some([first.max(ids.start), last.min(ids.end - 1)])
    }

    pub fn is_empty(&self) -> bool {
        self.row.len() == 0 && self.blocks.is_empty()
    }

    /// Roughly the nanoseconds that a step spends on these objects.
    #[inline]
    pub fn work(&self) -> u64 {
        let cells: usize = self.blocks.iter().map(|block| block.counts.len()).sum();
        (16 * self.row.len() + cells) as u64
    }

    #[inline]
    pub fn bytes(&self) -> u64 {
        let cells = self.blocks.iter().fold(0, |sum, block| sum + 9 * block.counts.len() as u64);
        ENTRY_BYTES * self.row.len().max(self.row.capacity() / 2) as u64 + cells
    }

    /// In ascending order.
    pub fn entries(&self) -> impl Iterator<Item = Entry> {
        let mut row = self.row.iter().peekable();
        let mut dense = self.blocks.iter().flat_map(Block::entries).peekable();
        std::iter::from_fn(move || match (row.peek(), dense.peek()) {
            (Some(scattered), Some(packed)) if packed.0 < scattered.0 => dense.next(),
            (Some(_), _) => row.next(),
            (None, _) => dense.next(),
        })
    }

    /// The parts of a lane that lie in blocks: their positions, and the counts from their first on.
    pub fn dense_parts(&self, lane: Lane) -> impl Iterator<Item = (Range<u64>, &[u64])> {
        self.blocks[self.blocks_in(&lane.span())].iter().filter_map(move |block| {
            let part = lane.clip(block.span());
            let offset = |position| (lane.id(position) - block.start) as usize;
            (!part.is_empty())
                .then(|| &block.counts[offset(part.start)..=offset(part.end - 1)])
                .map(|counts| (part, counts))
        })
    }

    /// Passes the position and count of each member of a lane that lies in the row.
    pub fn for_each_scattered(&self, lane: Lane, mut visit: impl FnMut(u64, u64)) {
        let entries = self.row.within(&lane.span());
        if lane.len.saturating_mul(8) < entries.len() as u64 {
            for position in 0..lane.len {
                if let count @ 1.. = self.row.count(lane.id(position)) {
                    visit(position, count);
                }
            }
        } else {
            let members = entries.iter().filter(|e| (e.0 - lane.start).is_multiple_of(lane.stride));
            members.for_each(|(id, count)| visit((id - lane.start) / lane.stride, count));
        }
    }

    /// Passes the position and count of each member of a lane that is present, in no fixed order.
    pub fn for_each_present(&self, lane: Lane, mut visit: impl FnMut(u64, u64)) {
        self.for_each_scattered(lane, &mut visit);
        for (part, counts) in self.dense_parts(lane) {
            if lane.stride == 1 {
                kernels::for_each_present(counts, |at| visit(part.start + at as u64, counts[at]));
            } else {
                let members = part.zip(counts.iter().copied().step_by(lane.stride as usize));
                members.filter(|member| member.1 != 0).for_each(|(at, count)| visit(at, count));
            }
        }
    }

    /// The least count among the members of a lane that are present.
    pub fn least(&self, lane: Lane) -> Option<u64> {
        let mut least = None;
        let mut meet = |count: u64| least = Some(count.min(least.unwrap_or(count)));
        if lane.stride == 1 {
            self.for_each_scattered(lane, |_, count| meet(count));
            self.dense_parts(lane).filter_map(|(_, counts)| kernels::least(counts)).for_each(meet);
        } else {
            self.for_each_present(lane, |_, count| meet(count));
        }
        least
    }

    /// The counts along a lane, copied into `spare` unless they lie side by side already.
    pub fn read<'a>(&'a self, lane: Lane, spare: &'a mut Vec<u64>) -> &'a [u64] {
        spare.clear();
        if let Some((part, counts)) = self.dense_parts(lane).next()
            && part == (0..lane.len)
        {
            if lane.stride == 1 {
                return counts;
            }
            spare.extend((0..lane.len as usize).map(|at| counts[at * lane.stride as usize]));
        } else {
            spare.resize(lane.len as usize, 0);
            self.for_each_present(lane, |position, count| spare[position as usize] = count);
        }
        spare
    }

    /// Removes `taken`, which must be there, and then adds `given`. Leaves both empty.
    pub fn update(
        &mut self,
        taken: &mut Vec<Entry>,
        given: &mut Vec<Entry>,
    ) -> Result<(), Overflow> {
        if taken.is_empty() && given.is_empty() {
            return Ok(());
        }
        tally(taken)?;
        tally(given)?;
        if !self.blocks.is_empty() {
            self.update_blocks(taken, given)?;
        }
        let outcome = self.row.update(taken, given);
        taken.clear();
        given.clear();
        outcome
    }

    /// Applies and removes the entries that blocks span.
    fn update_blocks(
        &mut self,
        taken: &mut Vec<Entry>,
        given: &mut Vec<Entry>,
    ) -> Result<(), Overflow> {
        let mut outcome = Ok(());
        for (entries, adding) in [(taken, false), (given, true)] {
            entries.retain(|&(id, amount)| {
                let Some(block) = self.block_of(id) else { return true };
                let block = &mut self.blocks[block];
                let count = &mut block.counts[(id - block.start) as usize];
                block.present -= usize::from(*count != 0);
                match if adding { count.checked_add(amount) } else { Some(*count - amount) } {
                    Some(sum) => *count = sum,
                    None => outcome = outcome.and(Err(Overflow(id))),
                }
                block.present += usize::from(*count != 0);
                false
            });
        }
        outcome
    }

    /// Turns blocks that have thinned out into entries of the row, which frees empty ones.
    pub fn tidy(&mut self) {
        const THIN: usize = 64;
        let before = self.row.len();
        self.blocks.retain(|block| {
            let keep = block.present * THIN >= block.counts.len();
            if !keep && block.present > 0 {
                self.row.list_mut().extend(block.entries());
            }
            keep
        });
        if self.row.len() > before {
            self.row.list_mut().sort_by_key(|entry| entry.0);
        }
    }
}
