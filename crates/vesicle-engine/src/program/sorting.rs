//! Sorting by object.

use rayon::slice::ParallelSliceMut;

/// Fewer items are sorted as fast by comparing them.
const MANY: usize = 256;

/// Sorts items whose order begins with an id. Where many ids lie close together, counting them
/// does nearly all the work.
pub(crate) fn sort_by_id<T: Copy + Ord + Send>(items: &mut [T], id: impl Fn(&T) -> u64) {
    if items.len() < MANY {
        return items.sort_unstable();
    }
    let ids = items.iter().map(&id);
    let (low, high) = ids.fold((u64::MAX, 0), |(low, high), id| (low.min(id), high.max(id)));
    if high - low < 2 * items.len() as u64 {
        let mut starts = vec![0; (high - low) as usize + 1];
        items.iter().for_each(|item| starts[(id(item) - low) as usize] += 1);
        starts.iter_mut().fold(0, |sum: usize, start| sum + std::mem::replace(start, sum));
        let unsorted = items.to_vec();
        for item in unsorted {
            let start = &mut starts[(id(&item) - low) as usize];
            items[*start] = item;
            *start += 1;
        }
    }
    if !items.is_sorted() {
        items.par_sort_unstable();
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn agrees_with_a_plain_sort_for_near_and_far_ids() {
        for (count, spacing) in [(0, 1), (10, 1), (1000, 1), (1000, 1 << 40)] {
            let item = |n: u64| (5 + n * 7919 % 601 * spacing, n * 31 % 17);
            let mut items = Vec::from_iter((0..count).map(item));
            let mut expected = items.clone();
            expected.sort_unstable();
            super::sort_by_id(&mut items, |item| item.0);
            assert_eq!(items, expected);
        }
    }
}
