//! Sharing the compiler's work among threads. The results never depend on their number.

use rayon::prelude::*;

use crate::program::rule::Rule;

/// The rules that one thread compiles at a time: about a millisecond's work.
pub(super) const BATCH: usize = 2048;

/// The kinds that one thread takes at a time.
pub(super) const KINDS: usize = 512;

/// Consecutive rules of one kind.
pub(super) struct Run<'r> {
    pub kind: usize,
    /// The position of the first in its kind.
    pub first: usize,
    pub rules: &'r mut [Rule],
}

/// Cuts the rules of all kinds into batches, the same way each time.
pub(super) fn batches<'r>(kinds: impl Iterator<Item = &'r mut Vec<Rule>>) -> Vec<Vec<Run<'r>>> {
    let (mut batches, mut room) = (Vec::<Vec<Run>>::new(), 0);
    for (kind, rules) in kinds.enumerate() {
        let (mut first, mut rest) = (0, &mut rules[..]);
        while !rest.is_empty() {
            if room == 0 {
                batches.push(Vec::new());
                room = BATCH;
            }
            let (size, last) = (room.min(rest.len()), batches.len() - 1);
            let (rules, after) = rest.split_at_mut(size);
            batches[last].push(Run { kind, first, rules });
            (first, rest, room) = (first + size, after, room - size);
        }
    }
    batches
}

/// Maps items in order. Up to `few` are left to this thread, so a small system starts no pool.
pub(super) fn spread<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    few: usize,
    work: impl Fn(T) -> R + Sync + Send,
) -> Vec<R> {
    let items: Vec<T> = items.into_iter().collect();
    match items.len() <= few {
        true => items.into_iter().map(work).collect(),
        false => items.into_par_iter().with_max_len(few).map(work).collect(),
    }
}

/// Maps the numbers below `count` in order, on all threads if they are more than a batch.
pub(super) fn tabulate<R: Send>(count: usize, work: impl Fn(usize) -> R + Sync + Send) -> Vec<R> {
    match count <= BATCH {
        true => (0..count).map(work).collect(),
        false => (0..count).into_par_iter().map(work).collect(),
    }
}
