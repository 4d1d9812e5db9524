//! Random streams, keyed by what they decide and never by thread, and exact splits of counts.

use rand::{RngExt, SeedableRng};
pub(crate) use vesicle_values::Rng;

use crate::binomial::binomial;

/// What a stream decides.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    LocalChoice,
    JointChoice,
    Target,
    Values,
    Outcome,
    Binding,
    ExposedChoice,
    Thinning,
}

/// A digest of the seed and of where in the run a stream is used.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Key(u64);

impl Key {
    pub fn new(seed: u64) -> Key {
        Key(0).with(seed)
    }

    /// The finaliser of SplitMix64, a bijection, so that no two parts give one key.
    #[inline]
    pub fn with(self, part: u64) -> Key {
        let mut x = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15) ^ part;
        x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        Key(x ^ x >> 31)
    }

    pub fn stream(self, purpose: Purpose, membrane: u32) -> Rng {
        Rng::seed_from_u64(self.with((purpose as u64) << 32 | u64::from(membrane)).0)
    }
}

impl From<Key> for u64 {
    fn from(key: Key) -> u64 {
        key.0
    }
}

/// What the first of so many takers gets when `copies` are dealt evenly at random.
#[inline]
pub(crate) fn share_of(rng: &mut Rng, copies: u64, takers: u64) -> u64 {
    match (takers, copies) {
        (1, _) => copies,
        (_, ..=8) => (0..copies).filter(|_| rng.random_range(0..takers) == 0).count() as u64,
        _ => binomial(rng, copies, 1.0 / takers as f64),
    }
}

/// Deals `copies` evenly at random among `takers`: a multinomial. `give` may be called with one
/// taker several times, and with none that gets nothing.
pub(crate) fn deal(
    rng: &mut Rng,
    mut copies: u64,
    takers: usize,
    mut give: impl FnMut(usize, u64),
) {
    for taker in 0..takers {
        let waiting = (takers - taker) as u64;
        if waiting > 1 && copies <= 4 * waiting {
            for _ in 0..copies {
                give(taker + rng.random_range(0..waiting) as usize, 1);
            }
            return;
        }
        let share = share_of(rng, copies, waiting);
        copies -= share;
        if share > 0 {
            give(taker, share);
        }
    }
}

/// Passes each position its part of `copies`, each of which falls to one with a chance in
/// proportion to its weight. The weights are above zero.
#[inline]
pub(crate) fn multinomial(
    rng: &mut Rng,
    mut copies: u64,
    weights: &[f64],
    mut give: impl FnMut(usize, u64),
) {
    let mut rest: f64 = weights.iter().sum();
    for (position, weight) in weights.iter().enumerate() {
        let last = position + 1 == weights.len() || copies == 0 || *weight >= rest;
        let share = if last { copies } else { binomial(rng, copies, weight / rest) };
        (copies, rest) = (copies - share, rest - weight);
        give(position, share);
    }
}
