//! Changing many counts at once, a lane at a time.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::kernels;
use super::lane::Lane;
use super::multiset::{Block, ENTRY_BYTES, Entry, Multiset, Overflow};
use crate::tuning::Tuning;

#[derive(Clone, Debug)]
pub(crate) enum Amounts {
    /// A number for each position, times a factor. No product overflows.
    Scaled(Arc<[u64]>, u64),
    /// The same from every member that is present. Only taken.
    Shaved(u64),
}

#[derive(Clone, Debug)]
pub(crate) struct Sweep {
    pub lane: Lane,
    pub amounts: Amounts,
}

impl Sweep {
    /// Appends the sweep as single entries; `from` holds the members that it would shave.
    pub fn spell_out(&self, from: &Multiset, entries: &mut Vec<Entry>) {
        match &self.amounts {
            Amounts::Scaled(numbers, factor) => kernels::for_each_present(numbers, |at| {
                entries.push((self.lane.id(at as u64), numbers[at] * factor));
            }),
            Amounts::Shaved(amount) => {
                from.for_each_present(self.lane, |at, _| entries.push((self.lane.id(at), *amount)));
            }
        }
    }

    /// Applies the part that falls on `counts`, which start at id `start`. Returns how many
    /// counts left zero (when adding) or reached it (when taking).
    fn apply(&self, start: u64, counts: &mut [u64], adding: bool) -> Result<usize, Overflow> {
        let part = self.lane.clip(start..start + counts.len() as u64);
        if part.is_empty() {
            return Ok(0);
        }
        let offset = |position| (self.lane.id(position) - start) as usize;
        let counts = &mut counts[offset(part.start)..=offset(part.end - 1)];
        let stride = self.lane.stride as usize;
        let (numbers, factor) = match &self.amounts {
            Amounts::Shaved(amount) if stride == 1 => return Ok(kernels::shave(counts, *amount)),
            Amounts::Shaved(amount) => {
                let present = counts.iter_mut().step_by(stride).filter(|count| **count != 0);
                return Ok(present.fold(0, |emptied, count| {
                    *count -= amount;
                    emptied + usize::from(*count == 0)
                }));
            }
            Amounts::Scaled(numbers, factor) => {
                (&numbers[part.start as usize..part.end as usize], factor)
            }
        };
        let mut crossed = 0;
        for (at, number) in numbers.iter().enumerate() {
            let (count, amount) = (&mut counts[at * stride], number * factor);
            crossed += usize::from((amount != 0) & (*count == if adding { 0 } else { amount }));
            *count = if adding {
                let overflow = || Overflow(self.lane.id(part.start + at as u64));
                count.checked_add(amount).ok_or_else(overflow)?
            } else {
                *count - amount
            };
        }
        Ok(crossed)
    }
}

/// Objects to take from a region, or to give to it. No count is zero.
#[derive(Clone, Debug, Default)]
pub(crate) struct Batch {
    pub entries: Vec<Entry>,
    pub sweeps: Vec<Sweep>,
}

impl Batch {
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty() && self.sweeps.is_empty()
    }

    /// How many amounts its sweeps list.
    pub fn swept(&self) -> u64 {
        let scaled =
            self.sweeps.iter().filter(|sweep| matches!(sweep.amounts, Amounts::Scaled(..)));
        scaled.map(|sweep| sweep.lane.len).sum()
    }

    /// The whole batch as single entries; `from` holds the members that it would shave.
    pub fn spelled_out(&self, from: &Multiset) -> Vec<Entry> {
        let mut entries = self.entries.clone();
        self.sweeps.iter().for_each(|sweep| sweep.spell_out(from, &mut entries));
        entries
    }
}

impl From<Multiset> for Batch {
    fn from(Multiset { mut row, blocks }: Multiset) -> Batch {
        let sweep = |block: Block| Sweep {
            lane: Lane { start: block.start, stride: 1, len: block.counts.len() as u64 },
            amounts: Amounts::Scaled(block.counts.into(), 1),
        };
        Batch {
            entries: std::mem::take(row.list_mut()),
            sweeps: blocks.into_iter().map(sweep).collect(),
        }
    }
}

/// Sweeps that overlap or nearly touch.
struct Cluster {
    ids: Range<u64>,
    members: u64,
}

impl Cluster {
    /// Whether it would fill a fair part of a block.
    fn is_dense(&self) -> bool {
        self.ids.end - self.ids.start <= 4 * self.members
    }
}

fn clusters(sweeps: &mut [Sweep]) -> impl Iterator<Item = Cluster> {
    sweeps.sort_by_key(|sweep| sweep.lane.start);
    let mut lanes = sweeps.iter().map(|sweep| sweep.lane).peekable();
    std::iter::from_fn(move || {
        let first = lanes.next()?;
        let (mut ids, mut members) = (first.span(), first.len);
        while let Some(next) = lanes.next_if(|next| next.start <= ids.end + next.len) {
            ids.end = ids.end.max(next.span().end);
            members += next.len;
        }
        Some(Cluster { ids, members })
    })
}

impl Multiset {
    /// Removes `taken`, which must be there, and then adds `given`. Leaves both empty.
    #[inline]
    pub fn apply(
        &mut self,
        taken: &mut Batch,
        given: &mut Batch,
        tuning: &Tuning,
    ) -> Result<(), Overflow> {
        if !taken.sweeps.is_empty() {
            self.sweep(taken, false, tuning)?;
        }
        if !given.sweeps.is_empty() {
            self.update(&mut taken.entries, &mut Vec::new())?;
            clusters(&mut given.sweeps).filter(Cluster::is_dense).for_each(|it| self.cover(it.ids));
            self.sweep(given, true, tuning)?;
        }
        self.row.prepare(taken.entries.len() + given.entries.len(), tuning);
        self.update(&mut taken.entries, &mut given.entries)?;
        if !self.blocks.is_empty() {
            self.tidy();
        }
        Ok(())
    }

    /// Adds `given`, and leaves it empty.
    pub fn add(&mut self, given: &mut Batch, tuning: &Tuning) -> Result<(), Overflow> {
        self.apply(&mut Batch::default(), given, tuning)
    }

    /// Roughly the memory that [`Self::apply`] needs at its peak, beside what is held.
    #[inline]
    pub fn bytes_to_apply(&self, taken: &Batch, given: &mut Batch) -> u64 {
        let entries = 2 * ENTRY_BYTES * given.entries.len() as u64;
        if given.sweeps.is_empty() {
            entries
        } else {
            entries + 8 * taken.swept() + self.bytes_to_sweep(given)
        }
    }

    #[inline(never)]
    fn bytes_to_sweep(&self, given: &mut Batch) -> u64 {
        let bytes = |cluster: Cluster| match cluster.is_dense() {
            true => self.to_cover(cluster.ids).map_or(0, |ids| 8 * (ids.end - ids.start)),
            false => 2 * ENTRY_BYTES * cluster.members,
        };
        clusters(&mut given.sweeps).map(bytes).sum()
    }

    /// The ids of the one block that would hold all of `ids`, unless it is there already.
    fn to_cover(&self, mut ids: Range<u64>) -> Option<Range<u64>> {
        for block in &self.blocks[self.blocks_in(&ids)] {
            ids = ids.start.min(block.start)..ids.end.max(block.span().end);
            if ids == block.span() {
                return None;
            }
        }
        Some(ids)
    }

    /// Brings all of `ids` into one block.
    pub(super) fn cover(&mut self, ids: Range<u64>) {
        let Some(ids) = self.to_cover(ids) else { return };
        let overlapped = self.blocks_in(&ids);
        let mut counts = vec![0; (ids.end - ids.start) as usize];
        let mut present = 0;
        let row = self.row.list_mut();
        let [first, end] = [ids.start, ids.end].map(|id| row.partition_point(|entry| entry.0 < id));
        for (id, count) in row.drain(first..end) {
            counts[(id - ids.start) as usize] = count;
            present += 1;
        }
        for block in self.blocks.drain(overlapped.clone()) {
            counts[(block.start - ids.start) as usize..][..block.counts.len()]
                .copy_from_slice(&block.counts);
            present += block.present;
        }
        self.blocks.insert(overlapped.start, Block { start: ids.start, counts, present });
    }

    /// Applies the sweeps that lie within a block, and turns the others into entries.
    fn sweep(&mut self, batch: &mut Batch, adding: bool, tuning: &Tuning) -> Result<(), Overflow> {
        let mut placed = Vec::with_capacity(batch.sweeps.len());
        for sweep in batch.sweeps.drain(..) {
            let ids = sweep.lane.span();
            match self.block_of(ids.start).filter(|&block| ids.end <= self.blocks[block].span().end)
            {
                Some(block) => placed.push((block, sweep)),
                None => sweep.spell_out(self, &mut batch.entries),
            }
        }
        placed.sort_by_key(|(block, _)| *block);
        for sweeps in placed.chunk_by(|a, b| a.0 == b.0) {
            self.blocks[sweeps[0].0].sweep(sweeps, adding, tuning)?;
        }
        Ok(())
    }
}

impl Block {
    /// Works tile by tile, so that threads share no counts and columns of a matrix stay in cache.
    fn sweep(
        &mut self,
        sweeps: &[(usize, Sweep)],
        adding: bool,
        tuning: &Tuning,
    ) -> Result<(), Overflow> {
        const CACHED: usize = 1 << 17;
        // Every tile looks at every sweep, so a sweep must be worth that many looks.
        const LOOK: u64 = 32;
        let work: u64 = sweeps.iter().map(|(_, sweep)| sweep.lane.len).sum();
        let pieces = tuning.pieces(work);
        let affordable = (work / sweeps.len() as u64 / LOOK) as usize;
        let tiles = (self.counts.len() / CACHED).min(affordable).max(pieces);
        let (tile, first) = (self.counts.len().div_ceil(tiles), self.start);
        let apply = |(number, counts): (usize, &mut [u64])| {
            let start = first + (number * tile) as u64;
            let end = start + counts.len() as u64;
            let near =
                sweeps.iter().filter(|(_, s)| s.lane.start < end && start < s.lane.span().end);
            near.map(|(_, sweep)| sweep.apply(start, counts, adding)).sum::<Result<usize, _>>()
        };
        let crossed = if pieces > 1 {
            let outcomes: Vec<_> =
                self.counts.par_chunks_mut(tile).enumerate().map(apply).collect();
            outcomes.into_iter().sum::<Result<usize, _>>()?
        } else {
            self.counts.chunks_mut(tile).enumerate().map(apply).sum::<Result<usize, _>>()?
        };
        self.present = if adding { self.present + crossed } else { self.present - crossed };
        Ok(())
    }
}
