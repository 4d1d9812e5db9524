//! Loops over dense counts, compiled for each SIMD level and chosen at run time.

use fearless_simd::{Level, dispatch};

/// Counts that a scan tests at once before it looks at any one of them.
const STRIDE: usize = 32;

macro_rules! vectorised {
    ($body:expr) => {
        dispatch!(Level::new(), _ => $body)
    };
}

pub(crate) fn nonzero(counts: &[u64]) -> usize {
    vectorised!(counts.iter().map(|&count| usize::from(count != 0)).sum())
}

/// The least count above zero.
pub(crate) fn least(counts: &[u64]) -> Option<u64> {
    // Taking one away turns zero into the greatest value.
    vectorised!(counts.iter().fold(u64::MAX, |least, count| least.min(count.wrapping_sub(1))))
        .checked_add(1)
}

/// Passes the positions of the counts above zero.
pub(crate) fn for_each_present(counts: &[u64], visit: impl FnMut(usize)) {
    scan(counts, |count| count != 0, visit);
}

/// Passes the positions of the counts below `bound`.
pub(crate) fn for_each_below(counts: &[u64], bound: u64, visit: impl FnMut(usize)) {
    scan(counts, |count| count < bound, visit);
}

fn scan(counts: &[u64], wanted: impl Fn(u64) -> bool, mut visit: impl FnMut(usize)) {
    let (chunks, _) = counts.as_chunks::<STRIDE>();
    let any = |chunk: &[u64; STRIDE]| chunk.iter().fold(false, |any, &count| any | wanted(count));
    let mut next = 0;
    while next <= chunks.len() {
        next += vectorised!(chunks[next..].iter().take_while(|chunk| !any(chunk)).count());
        let hits = (next * STRIDE..counts.len()).take(STRIDE).filter(|&at| wanted(counts[at]));
        hits.for_each(&mut visit);
        next += 1;
    }
}

/// Lowers each of `uses` to the number of times that `need` fits into its count.
pub(crate) fn lower_to_quotient(uses: &mut [u64], counts: &[u64], need: u64) {
    let pairs = uses.iter_mut().zip(counts);
    // Were the old value ever stored as it is, the compiler would use masked stores, which take
    // AMD's processors several times as long.
    let zero = std::hint::black_box(0);
    let lower = move |uses: &mut u64, fits: u64| *uses = fits.min(*uses) | zero;
    match need {
        0 => {}
        _ if need.is_power_of_two() => {
            vectorised!(pairs.for_each(|(uses, count)| lower(uses, count >> need.ilog2())))
        }
        _ => pairs.for_each(|(uses, count)| lower(uses, count / need)),
    }
}

/// Takes `amount` from every count above zero, and returns how many of them reach zero.
pub(crate) fn shave(counts: &mut [u64], amount: u64) -> usize {
    vectorised!(counts.iter_mut().fold(0, |emptied, count| {
        let before = *count;
        *count -= if before == 0 { 0 } else { amount };
        emptied + usize::from(before == amount)
    }))
}

/// How many counts are above zero, and a number that none exceeds.
pub(crate) fn survey(counts: &[u64]) -> (u64, u64) {
    vectorised!(counts.iter().fold((0, 0), |(present, bits), &count| {
        (present + u64::from(count != 0), bits | count)
    }))
}

/// Zeroes each of `uses` whose mark, 0 or 1, is not the wanted one.
pub(crate) fn keep_where(uses: &mut [u64], marks: &[u64], wanted: u64) {
    let pairs = uses.iter_mut().zip(marks);
    vectorised!(pairs.for_each(|(uses, &mark)| *uses &= (mark ^ wanted).wrapping_sub(1)))
}

/// Adds `factor` times each of `uses` to its count, modulo 2^64.
pub(crate) fn add_multiples(counts: &mut [u64], uses: &[u64], factor: i64) {
    let pairs = counts.iter_mut().zip(uses);
    match factor {
        1 => vectorised!(pairs.for_each(|(count, &uses)| *count = count.wrapping_add(uses))),
        -1 => vectorised!(pairs.for_each(|(count, &uses)| *count = count.wrapping_sub(uses))),
        _ => vectorised!(pairs.for_each(|(count, &uses)| {
            *count = count.wrapping_add(uses.wrapping_mul(factor as u64))
        })),
    }
}
