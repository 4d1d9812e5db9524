//! Gathering a multiset from counts that come one by one.

use super::multiset::{Entry, Multiset, Overflow};
use crate::program::alphabet::ObjectId;

/// So many ids, each at most [`NEAR`] after the last, begin a block.
const LONG: usize = 256;
const NEAR: u64 = 32;

/// Objects and their counts, in any order. If ids ascend, it takes no more memory than a region.
#[derive(Clone, Debug, Default)]
pub struct Pile {
    ascending: Multiset,
    /// The last id in `ascending`, and how many up to it lie near each other.
    last: Option<(u64, usize)>,
    strays: Vec<Entry>,
}

impl Pile {
    /// Adds copies of an object.
    pub fn push(&mut self, (ObjectId(id), count): (ObjectId, u64)) {
        let stretch = match self.last {
            _ if count == 0 => return,
            Some((last, _)) if id <= last => return self.strays.push((id, count)),
            Some((last, stretch)) if id - last <= NEAR => stretch + 1,
            _ => 1,
        };
        self.last = Some((id, stretch));
        let Multiset { row, blocks } = &mut self.ascending;
        if let Some(block) = blocks.last_mut().filter(|_| stretch > LONG) {
            block.counts.resize((id - block.start) as usize, 0);
            block.counts.push(count);
            block.present += 1;
            return;
        }
        let row = row.list_mut();
        row.push((id, count));
        if stretch == LONG {
            let first = row[row.len() - LONG].0;
            self.ascending.cover(first..id + 1);
        }
    }

    pub(crate) fn into_multiset(mut self) -> Result<Multiset, Overflow> {
        self.ascending.update(&mut Vec::new(), &mut self.strays)?;
        Ok(self.ascending)
    }
}

impl FromIterator<(ObjectId, u64)> for Pile {
    fn from_iter<I: IntoIterator<Item = (ObjectId, u64)>>(objects: I) -> Pile {
        let mut pile = Pile::default();
        objects.into_iter().for_each(|object| pile.push(object));
        pile
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::{ObjectId, Pile};

    #[test]
    fn it_holds_the_sums_of_what_it_was_given() {
        let ids =
            (0..900).map(|i| 3 * i).chain([5, 6, 9000]).chain(10_000..10_256).chain([20_000, 7]);
        let objects = ids.chain(30_000..31_000).map(|id| (id, id % 1009));
        let mut sums = BTreeMap::new();
        objects.clone().for_each(|(id, count)| *sums.entry(id).or_default() += count);
        let pile = Pile::from_iter(objects.map(|(id, count)| (ObjectId(id), count)));
        let multiset = pile.into_multiset().expect("nothing overflows");
        assert!(multiset.entries().eq(sums.into_iter().filter(|sum| sum.1 > 0)));
        assert!(multiset.row.len() < 300, "long stretches lie in blocks");
    }
}
