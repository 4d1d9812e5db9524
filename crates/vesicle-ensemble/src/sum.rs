//! Sums that are exact, and so do not depend on the order of their terms.

use num_bigint::{BigInt, ParseBigIntError};
use serde::{Deserialize, Serialize};

/// Every finite real is a whole multiple of 2 to the minus this.
pub(crate) const REAL_SCALE: i32 = 1074;

/// Its value is `small + large`. Nearly all additions touch only the first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct Sum {
    small: u128,
    large: BigInt,
}

impl Sum {
    #[inline]
    pub fn add(&mut self, term: u128) {
        match self.small.checked_add(term) {
            Some(sum) => self.small = sum,
            None => self.large += term,
        }
    }

    pub fn add_large(&mut self, term: &BigInt) {
        self.large += term;
    }

    pub fn merge(&mut self, other: &Sum) {
        self.add(other.small);
        self.add_large(&other.large);
    }

    pub fn value(&self) -> BigInt {
        &self.large + self.small
    }
}

impl From<Sum> for String {
    fn from(sum: Sum) -> String {
        sum.value().to_string()
    }
}

impl TryFrom<String> for Sum {
    type Error = ParseBigIntError;

    fn try_from(digits: String) -> Result<Sum, Self::Error> {
        Ok(Sum { small: 0, large: digits.parse()? })
    }
}

/// A finite real times 2^[`REAL_SCALE`].
pub(crate) fn to_whole(real: f64) -> BigInt {
    let (exponent, fraction) = (real.abs().to_bits() >> 52, real.to_bits() % (1 << 52));
    let size = match exponent {
        0 => BigInt::from(fraction),
        _ => BigInt::from(fraction + (1 << 52)) << (exponent - 1),
    };
    if real < 0.0 { -size } else { size }
}

/// `whole / 2^scale`
pub(crate) fn to_real(whole: &BigInt, scale: i32) -> f64 {
    let cut = whole.bits().saturating_sub(120);
    let head = i128::try_from(whole >> cut).expect("120 bits fit") as f64;
    // One power of two could underflow where the product does not.
    let exponent = cut as i32 - scale;
    head * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2)
}
