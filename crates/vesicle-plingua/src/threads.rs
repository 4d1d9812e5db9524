//! Sharing work among threads. The results never depend on their number, and a small file
//! starts no pool.

use std::sync::{Mutex, PoisonError};

use crate::with_stack;

/// The results in order. Each thread has one state for all its batches, and one deep stack.
pub fn in_batches<T: Send, S: Default, R: Send>(
    batches: impl IntoIterator<Item = T>,
    work: impl Fn(&mut S, T) -> R + Sync,
) -> Vec<R> {
    let batches = Vec::from_iter(batches);
    let count = batches.len();
    let mut results = Vec::from_iter((0..count).map(|_| None));
    let queue = Mutex::new(batches.into_iter().zip(&mut results));
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    let serve = || {
        let mut state = S::default();
        while let Some((batch, result)) = next() {
            *result = Some(work(&mut state, batch));
        }
    };
    match count {
        0 | 1 => serve(),
        _ => rayon::in_place_scope(|scope| {
            for _ in 1..count.min(rayon::current_num_threads()) {
                scope.spawn(|_| with_stack(serve));
            }
            serve();
        }),
    }
    drop(queue);
    results.into_iter().flatten().collect()
}

/// Does two pieces of work, side by side if they are large.
pub fn both<A: Send, B: Send>(
    are_large: bool,
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    match are_large {
        true => rayon::join(|| with_stack(first), || with_stack(second)),
        false => (first(), second()),
    }
}
