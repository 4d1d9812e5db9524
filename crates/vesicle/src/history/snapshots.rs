//! A few places of a long path, closer together near where one stands.

use std::collections::BTreeMap;

/// The first and the last are always kept. Between them, a gap is at most about as wide as it is
/// far from the place last added, so n steps leave O(log n) snapshots, and going back d steps
/// replays O(d) of them.
pub struct Snapshots<T>(BTreeMap<u64, T>);

impl<T> Snapshots<T> {
    pub fn new(step: u64, first: T) -> Self {
        Self(BTreeMap::from([(step, first)]))
    }

    pub fn add(&mut self, now: u64, snapshot: T) {
        self.0.insert(now, snapshot);
        let steps: Vec<u64> = self.0.keys().copied().collect();
        let mut before = steps[0];
        for pair in steps[1..].windows(2) {
            let (step, after) = (pair[0], pair[1]);
            let distance = now.saturating_sub(after).max(before.saturating_sub(now));
            if after - before <= distance {
                self.0.remove(&step);
            } else {
                before = step;
            }
        }
    }

    pub fn first(&self) -> &T {
        self.0.values().next().expect("the first is kept")
    }

    /// The latest that is not after a step, or else the first.
    pub fn nearest(&self, step: u64) -> &T {
        self.0.range(..=step).next_back().map_or_else(|| self.first(), |(_, snapshot)| snapshot)
    }

    pub fn forget_after(&mut self, step: u64) {
        self.0.retain(|&taken, _| taken <= step);
    }
}

#[cfg(test)]
mod tests {
    use super::Snapshots;

    #[test]
    fn few_are_kept_and_one_is_always_near() {
        const STEPS: u64 = 100_000;
        let mut snapshots = Snapshots::new(0, 0);
        for step in 1..=STEPS {
            snapshots.add(step, step);
            assert!(snapshots.0.len() <= 2 * step.ilog2() as usize + 4);
        }
        for back in 0..=STEPS {
            assert!(STEPS - back - snapshots.nearest(STEPS - back) <= back);
        }
    }
}
