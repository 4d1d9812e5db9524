//! Finding the members of several slices by their rank among all of them.

use std::cell::{Cell, OnceCell};

use super::groups::{Groups, Key, Slice};

/// Each search looks at every slice, so the members are listed once that would have been cheaper.
pub(super) struct Ranked<'a> {
    groups: &'a Groups,
    slices: &'a [Slice],
    searches_left: Cell<usize>,
    listed: OnceCell<Vec<&'a Key>>,
}

impl<'a> Ranked<'a> {
    /// There is at least one slice.
    pub fn new(groups: &'a Groups, slices: &'a [Slice]) -> Self {
        let len: usize = slices.iter().map(|slice| slice.ranks.len()).sum();
        Ranked {
            groups,
            slices,
            searches_left: Cell::new(len / slices.len()),
            listed: OnceCell::new(),
        }
    }

    pub fn get(&self, rank: usize) -> &'a Key {
        let Ranked { groups, slices, .. } = *self;
        if let Some(left) = self.searches_left.get().checked_sub(1) {
            self.searches_left.set(left);
            return groups.select(slices, |_| 1, rank).0;
        }
        let list = || {
            let mut keys = Vec::from_iter(slices.iter().flat_map(|slice| groups.members(slice)));
            keys.sort();
            keys
        };
        self.listed.get_or_init(list)[rank]
    }
}
