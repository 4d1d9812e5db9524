//! The statistics of one quantity over the runs.

use num_bigint::BigInt;
use serde::{Deserialize, Serialize};

use crate::histogram::Histogram;
use crate::sum::{REAL_SCALE, Sum, to_real, to_whole};

/// How one quantity is spread over the runs.
///
/// A quantile is the least value that so large a share of the runs do not pass. It is exact if
/// there are at most 1,024 different values, or it is a count below 2,048; otherwise within 0.05%.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Statistics {
    /// How many runs have it.
    pub runs: u64,
    /// The mean.
    pub mean: f64,
    /// The standard deviation, with `runs - 1` as the divisor; 0 for one run.
    pub sd: f64,
    /// The least value.
    pub min: f64,
    /// The 5% quantile.
    pub q05: f64,
    /// The lower quartile.
    pub q25: f64,
    /// The median.
    pub median: f64,
    /// The upper quartile.
    pub q75: f64,
    /// The 95% quantile.
    pub q95: f64,
    /// The greatest value.
    pub max: f64,
}

impl Statistics {
    pub(crate) const NAMES: [&str; 9] =
        ["mean", "sd", "min", "q05", "q25", "median", "q75", "q95", "max"];

    /// In the order of [`Self::NAMES`].
    pub(crate) fn values(&self) -> [f64; 9] {
        let Self { runs: _, mean, sd, min, q05, q25, median, q75, q95, max } = *self;
        [mean, sd, min, q05, q25, median, q75, q95, max]
    }
}

/// Either counts or reals, never both.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Tally {
    runs: u64,
    sum: Sum,
    squares: Sum,
    range: Option<(f64, f64)>,
    histogram: Histogram,
}

impl Tally {
    #[inline]
    pub fn add_count(&mut self, count: u128) {
        self.sum.add(count);
        match u64::try_from(count) {
            Ok(small) => {
                self.squares.add(count * count);
                self.note(small as f64);
            }
            Err(_) => {
                self.squares.add_large(&BigInt::from(count).pow(2));
                self.note(count as f64);
            }
        }
    }

    /// It must be finite.
    pub fn add_real(&mut self, real: f64) {
        let whole = to_whole(real);
        self.sum.add_large(&whole);
        self.squares.add_large(&whole.pow(2));
        // Adding 0 turns -0 into 0, so that the least of the two does not depend on their order.
        self.note(real + 0.0);
    }

    #[inline]
    fn note(&mut self, value: f64) {
        self.runs += 1;
        self.widen((value, value));
        self.histogram.add(value);
    }

    #[inline]
    fn widen(&mut self, (low, high): (f64, f64)) {
        let (least, most) = self.range.unwrap_or((low, high));
        self.range = Some((least.min(low), most.max(high)));
    }

    pub fn merge(&mut self, other: &Tally) {
        let Some(range) = other.range else { return };
        self.runs += other.runs;
        self.sum.merge(&other.sum);
        self.squares.merge(&other.squares);
        self.widen(range);
        self.histogram.merge(&other.histogram);
    }

    pub fn of_counts(self) -> Option<Statistics> {
        // A bin that is at most 1 wide holds no count but its lower edge.
        self.finish(0, f64::floor)
    }

    pub fn of_reals(self) -> Option<Statistics> {
        self.finish(REAL_SCALE, |middle| middle)
    }

    fn finish(mut self, scale: i32, member: fn(f64) -> f64) -> Option<Statistics> {
        /// The bits that are kept after the point in a division.
        const EXTRA: i32 = 128;
        let ((min, max), runs, sum) = (self.range?, self.runs, self.sum.value());
        let spread = self.squares.value() * runs - sum.pow(2);
        let variance = (spread << (2 * EXTRA)).checked_div(&runs.into())? / (runs - 1).max(1);
        self.histogram.settle();
        let quantile = |percent: u128| {
            let rank = (u128::from(runs) * percent).div_ceil(100) as u64;
            Some(member(self.histogram.ranked(rank)?).max(min).min(max))
        };
        Some(Statistics {
            runs,
            mean: to_real(&((sum << EXTRA) / runs), scale + EXTRA),
            sd: to_real(&variance.magnitude().sqrt().into(), scale + EXTRA),
            min,
            q05: quantile(5)?,
            q25: quantile(25)?,
            median: quantile(50)?,
            q75: quantile(75)?,
            q95: quantile(95)?,
            max,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Tally;

    fn tally(counts: impl IntoIterator<Item = u128>) -> Tally {
        let mut tally = Tally::default();
        counts.into_iter().for_each(|count| tally.add_count(count));
        tally
    }

    #[test]
    fn quantiles_keep_their_stated_error_in_any_order() {
        let squares = || (1..=20_000).map(|i| i * i);
        let whole = tally(squares()).of_counts().unwrap();
        for (found, rank) in [(whole.q05, 1e3), (whole.median, 1e4), (whole.q95, 1.9e4)] {
            assert!((found / (rank * rank) - 1.0f64).abs() <= 1.0 / 2048.0, "{found}");
        }
        let mut merged = tally(squares().rev().take(19_500));
        merged.merge(&tally(squares().take(500)));
        assert_eq!(merged.of_counts(), Some(whole));

        let small = tally(1..=8_000).of_counts().unwrap();
        assert_eq!((small.q05, small.q25), (400.0, 2000.0));
        let few = tally((1..=1000).map(|i| 1_000_000_000 + i)).of_counts().unwrap();
        assert_eq!(few.median, 1_000_000_500.0);
    }

    #[test]
    fn moments_lose_nothing_to_cancellation() {
        for middle in [u128::from(u64::MAX) - 3, 1 << 100] {
            let found = tally([middle - 3, middle, middle + 3]).of_counts().unwrap();
            assert_eq!((found.mean, found.sd), (middle as f64, 3.0));
        }
        let mut reals = Tally::default();
        [1e300, -0.75, -1e300].into_iter().for_each(|real| reals.add_real(real));
        let found = reals.of_reals().unwrap();
        assert_eq!((found.mean, found.median, found.sd), (-0.25, -0.75, 1e300));
    }
}
