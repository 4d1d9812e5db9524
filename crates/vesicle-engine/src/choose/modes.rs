//! Derivation modes, on top of the maximal choice.

use rand::RngExt;
use rand::seq::{IteratorRandom, SliceRandom};
use vesicle_model::{Choice, Mode};

use super::contest::Contest;
use super::pairing::Pairing;
use crate::binomial::binomial;
use crate::random::Rng;

impl Contest {
    /// Decides how often each bid is used. There is at least one bid. What more than `throng`
    /// bids want may be raffled.
    pub fn choose(
        &mut self,
        mode: Mode,
        choice: Choice,
        throng: usize,
        stream: impl FnOnce() -> Rng,
    ) {
        self.open();
        self.proportional = choice == Choice::Dcba;
        let all = 0..self.bids.len();

        match (mode, choice) {
            (Mode::Sequential, Choice::First) => self.set(0, 1),
            (Mode::Sequential, _) => self.set(stream().random_range(all), 1),
            (_, Choice::First) if self.ranking.is_empty() => {
                all.for_each(|bid| self.raise(bid, u64::MAX))
            }
            (_, Choice::First) => {
                self.highest_first(all.end).into_iter().for_each(|bid| self.raise(bid, u64::MAX))
            }
            _ => {
                let rng = &mut stream();
                if all.end <= throng || !self.raffle_listed(mode, throng, rng) {
                    self.choose_at_random(mode, !self.ranking.is_empty(), rng);
                }
            }
        }
    }

    #[inline]
    pub(super) fn choose_at_random(&mut self, mode: Mode, is_ranked: bool, rng: &mut Rng) {
        match (is_ranked, mode.is_maximal()) {
            (true, _) => self.choose_by_rank(&mut Pairing::default(), mode, rng),
            (false, true) => self.fill(0..self.len(), rng),
            (false, false) => self.choose_blindly(&mut Pairing::default(), mode, rng),
        }
    }

    /// A random choice that ignores priority.
    pub(super) fn choose_blindly(&mut self, pairing: &mut Pairing, mode: Mode, rng: &mut Rng) {
        self.fill_all(pairing, rng);
        if !mode.is_maximal() {
            self.relax(pairing, mode, |_| true, rng);
        }
    }

    /// Drops each use of the bids that are `loose` on the toss of a coin, then adds what the mode
    /// still demands. Every multiset that fits is part of a maximal one, so each has a chance.
    pub(super) fn relax(
        &mut self,
        pairing: &mut Pairing,
        mode: Mode,
        loose: impl Fn(usize) -> bool,
        rng: &mut Rng,
    ) {
        for bid in (0..self.len()).filter(|&bid| loose(pairing.origin(bid))) {
            self.set(bid, binomial(rng, self.bids[bid].times, 0.5));
        }
        if !pairing.is_empty() {
            return self.top_up_pairs(pairing, mode, rng);
        }
        let mut start = 0;
        let must_act = self
            .bids
            .chunk_by(|a, b| mode == Mode::Asynchronous || a.owner == b.owner)
            .map(|bids| {
                start += bids.len();
                start - bids.len()..start
            });
        let mut idle: Vec<_> = must_act
            .filter(|bids| self.bids[bids.clone()].iter().all(|bid| bid.times == 0))
            .collect();
        idle.shuffle(rng);
        for bids in idle {
            if let Some(bid) = bids.filter(|&bid| self.room(bid) > 0).choose(rng) {
                self.set(bid, 1);
            }
        }
    }
}
