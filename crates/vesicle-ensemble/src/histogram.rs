//! A histogram whose bins depend only on which numbers it was given, not on their order.
//!
//! A bin is a real without its lowest bits. It drops as few as leave [`ROOM`] bins, and always keeps
//! ten bits of the fraction. So the middle of a bin is within 2^-11 of any of its members.

use serde::{Deserialize, Serialize};

const ROOM: usize = 1024;
const MOST_DROPPED: u32 = 42;
const SIGN: u64 = 1 << 63;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Histogram {
    dropped: u32,
    /// Keys without their dropped bits, ascending, and how often each was given.
    bins: Vec<(u64, u64)>,
    /// Whole keys that wait to be sorted in. Searching the bins for each would miss the cache.
    fresh: Vec<u64>,
}

/// Keys are ordered as their reals are.
fn key(real: f64) -> u64 {
    if real.is_sign_negative() { !real.to_bits() } else { real.to_bits() | SIGN }
}

fn real(key: u64) -> f64 {
    f64::from_bits(if key & SIGN == 0 { !key } else { key ^ SIGN })
}

impl Histogram {
    #[inline]
    pub fn add(&mut self, real: f64) {
        self.fresh.push(key(real));
        if self.fresh.len() >= self.bins.len().max(256) {
            self.settle();
        }
    }

    pub fn merge(&mut self, other: &Histogram) {
        self.coarsen(other.dropped.saturating_sub(self.dropped));
        let finer = self.dropped - other.dropped;
        self.bins.extend(other.bins.iter().map(|&(key, count)| (key >> finer, count)));
        self.fresh.extend(&other.fresh);
        self.settle();
    }

    /// Sorts the fresh keys in.
    pub fn settle(&mut self) {
        self.fresh.sort_unstable();
        let same = self.fresh.chunk_by(|a, b| a == b);
        self.bins.extend(same.map(|same| (same[0] >> self.dropped, same.len() as u64)));
        self.fresh.clear();
        // A stable sort only merges the sorted stretches.
        self.bins.sort_by_key(|bin| bin.0);
        self.coarsen(0);
        if self.bins.len() > ROOM && self.dropped < MOST_DROPPED {
            // Neighbours become one bin when all bits up to their highest difference are dropped.
            let gap = |pair: &[(u64, u64)]| (pair[0].0 ^ pair[1].0).ilog2() + 1;
            let mut gaps: Vec<u32> = self.bins.windows(2).map(gap).collect();
            let needed = *gaps.select_nth_unstable(self.bins.len() - ROOM - 1).1;
            self.coarsen(needed.min(MOST_DROPPED - self.dropped));
        }
    }

    fn coarsen(&mut self, bits: u32) {
        self.dropped += bits;
        self.bins.iter_mut().for_each(|bin| bin.0 >>= bits);
        self.bins.dedup_by(|next, kept| {
            let is_same = next.0 == kept.0;
            kept.1 += if is_same { next.1 } else { 0 };
            is_same
        });
    }

    /// The number of this rank, from 1, in a settled histogram.
    pub fn ranked(&self, rank: u64) -> Option<f64> {
        let mut seen = 0;
        let &(key, _) = self.bins.iter().find(|(_, count)| {
            seen += count;
            seen >= rank
        })?;
        // The bin of zero has no relative error to spend.
        let low = key << self.dropped;
        Some(if low == SIGN { 0.0 } else { real(low + (1 << self.dropped) / 2) })
    }
}
