//! Connected components, joined from many threads at once.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// Disjoint sets. A parent is always lower than its child, so the root of a set is its least
/// member whatever the order of the joins.
pub(super) struct Forest(Vec<AtomicU32>);

impl Forest {
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).map(AtomicU32::new).collect())
    }

    #[inline]
    fn root(&self, mut member: u32) -> u32 {
        let mut parent = self.0[member as usize].load(Relaxed);
        loop {
            let grandparent = self.0[parent as usize].load(Relaxed);
            if grandparent == parent {
                return parent;
            }
            // Any ancestor serves as a parent, so a race here loses nothing.
            self.0[member as usize].store(grandparent, Relaxed);
            (member, parent) = (parent, grandparent);
        }
    }

    #[inline]
    pub fn join(&self, a: u32, b: u32) {
        loop {
            let (a, b) = (self.root(a), self.root(b));
            let (low, high) = (a.min(b), a.max(b));
            if a == b || self.0[high as usize].compare_exchange(high, low, Relaxed, Relaxed).is_ok()
            {
                return;
            }
        }
    }

    /// Each member's set, numbered in order of first appearance, and the sets' total weights.
    pub fn into_sets(self, weight: impl Fn(usize) -> u32) -> (Vec<u32>, Vec<u32>) {
        let mut sets: Vec<u32> = self.0.into_iter().map(AtomicU32::into_inner).collect();
        let mut weights = Vec::new();
        for member in 0..sets.len() {
            let parent = sets[member] as usize;
            if parent == member {
                sets[member] = weights.len() as u32;
                weights.push(0);
            } else {
                sets[member] = sets[parent];
            }
            weights[sets[member] as usize] += weight(member);
        }
        (sets, weights)
    }
}
