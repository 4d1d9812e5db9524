//! Choosing when some bids are only halves, each of which needs another half from a market.
//!
//! A seeker and an offer make a pair, which is a bid with the demands of both. Only a few pairs for
//! each seeker are ever made.

use std::collections::BTreeMap;
use std::ops::Range;

use rand::RngExt;
use rand::seq::SliceRandom;
use vesicle_model::{Choice, Mode};

use super::contest::{Bid, Contest};
use crate::random::Rng;

/// A seeker draws this many offers, and one more for each head before the first tail.
const SAMPLE: u64 = 4;

/// A bid that needs another half.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Seeker {
    pub market: usize,
    /// If it can be its own partner: an offer outside the markets, with the demands of both halves.
    /// It stands in for its owner's offer in the market.
    pub own: Option<usize>,
}

/// The bids of a contest are those in `seeks`, then the offers, then the pairs.
#[derive(Debug, Default)]
pub(crate) struct Pairing {
    /// None for a bid that is whole.
    pub seeks: Vec<Option<Seeker>>,
    /// The offers of each market, by ascending owner.
    pub markets: Vec<Range<usize>>,
    /// The markets whose seekers are a random sample, each with the number of all its seekers. The
    /// sample is larger than the room of the offers.
    pub sampled: BTreeMap<usize, usize>,
    /// The number of bids before the pairs.
    entered: usize,
    /// A seeker and an offer.
    pairs: Vec<[usize; 2]>,
    /// For each market, the offers that are not known to be used up.
    left: Vec<Vec<usize>>,
}

impl Pairing {
    pub fn is_empty(&self) -> bool {
        self.markets.is_empty()
    }

    pub(super) fn restock(&mut self) {
        self.left = self.markets.iter().map(|offers| offers.clone().rev().collect()).collect();
    }

    pub(super) fn seeker(&self, bid: usize) -> Option<Seeker> {
        *self.seeks.get(bid)?
    }

    /// The bids that are offers.
    pub(super) fn offers(&self) -> Range<usize> {
        self.seeks.len()..self.entered
    }

    /// The bids that are pairs.
    pub(super) fn pairs(&self) -> Range<usize> {
        self.offers().end..self.offers().end + self.pairs.len()
    }

    /// Whether a bid is a seeker or an offer, and so is never used itself.
    pub(super) fn is_half(&self, bid: usize) -> bool {
        self.seeker(bid).is_some() || self.offers().contains(&bid)
    }

    /// The seeker of a pair, and any other bid itself.
    pub(super) fn origin(&self, bid: usize) -> usize {
        if self.pairs().contains(&bid) { self.pairs[bid - self.pairs().start][0] } else { bid }
    }
}

impl Contest {
    /// As [`Self::choose`]. Under `first` and in the sequential mode it makes the choice that a
    /// contest among all pairs would.
    pub fn choose_pairs(
        &mut self,
        pairing: &mut Pairing,
        mode: Mode,
        choice: Choice,
        rng: &mut Rng,
    ) {
        self.open();
        pairing.entered = self.len();
        self.proportional = choice == Choice::Dcba;
        pairing.restock();
        match (mode, choice) {
            (Mode::Sequential, Choice::First) => _ = self.serve(pairing, 0, 1, |len| len - 1),
            (Mode::Sequential, _) => self.use_one(pairing, rng),
            (_, Choice::First) => {
                for bid in self.highest_first(pairing.seeks.len()) {
                    self.serve(pairing, bid, u64::MAX, |len| len - 1);
                }
            }
            _ => {
                self.sample(pairing, rng);
                match self.ranking.is_empty() {
                    true => self.choose_blindly(pairing, mode, rng),
                    false => self.choose_by_rank(pairing, mode, rng),
                }
            }
        }
    }

    /// Raises all bids at random until none fits once more, with any partner.
    pub(super) fn fill_all(&mut self, pairing: &mut Pairing, rng: &mut Rng) {
        self.fill((0..self.len()).filter(|&bid| !pairing.is_half(bid)), rng);
        self.exhaust(pairing, 0..pairing.seeks.len(), rng);
    }

    /// The seekers among `bids`, in random order, take random partners while any fit.
    pub(super) fn exhaust(
        &mut self,
        pairing: &mut Pairing,
        bids: impl Iterator<Item = usize>,
        rng: &mut Rng,
    ) {
        let mut seekers = Vec::from_iter(bids.filter(|&bid| pairing.seeker(bid).is_some()));
        seekers.shuffle(rng);
        for bid in seekers {
            self.serve(pairing, bid, u64::MAX, |len| rng.random_range(0..len));
        }
    }

    /// The seeker, the partner and the uses of each pair that is used, in that order.
    pub fn used_pairs(&self, pairing: &Pairing) -> Vec<(usize, u32, u64)> {
        let pairs = pairing.pairs.iter().zip(&self.bids[pairing.pairs()]);
        let used = pairs.filter(|(_, pair)| pair.times > 0);
        let mut used = Vec::from_iter(
            used.map(|(&[seeker, offer], pair)| (seeker, self.bids[offer].owner, pair.times)),
        );
        used.sort_unstable();
        used.dedup_by(|later, kept| {
            let same = (later.0, later.1) == (kept.0, kept.1);
            kept.2 += if same { later.2 } else { 0 };
            same
        });
        used
    }

    /// For each market, how many of its offers have room left, and how many uses its pairs have.
    pub fn turnovers(&self, pairing: &Pairing) -> Vec<(usize, u64)> {
        let open = |offers: &Range<usize>| offers.clone().filter(|&it| self.room(it) > 0).count();
        let mut turnovers = Vec::from_iter(pairing.markets.iter().map(|it| (open(it), 0u64)));
        for (&[seeker, _], pair) in pairing.pairs.iter().zip(&self.bids[pairing.pairs()]) {
            let uses = &mut turnovers[pairing.seeks[seeker].expect("it seeks").market].1;
            *uses = uses.saturating_add(pair.times);
        }
        turnovers
    }

    /// What a seeker gets for an offer of its market.
    pub(super) fn counterpart(
        &self,
        pairing: &Pairing,
        seeker: usize,
        offer: usize,
    ) -> Option<usize> {
        let is_own = self.bids[offer].owner == self.bids[seeker].owner;
        if is_own { pairing.seeks[seeker]?.own } else { Some(offer) }
    }

    pub(super) fn pair(&mut self, pairing: &mut Pairing, halves: [usize; 2]) -> usize {
        let first = self.demands.len() as u32;
        let [seeker, offer] = halves.map(|bid| self.bids[bid].demands.clone());
        for at in seeker {
            // An offer's pools ascend. Only the seeker's own shares any, and has its part in them.
            let (demand, offered) = (self.demands[at as usize], self.demands_of(halves[1]));
            if offered.binary_search_by_key(&demand.pool, |it| it.pool).is_err() {
                self.demands.push(demand);
            }
        }
        self.demands.extend_from_within(offer.start as usize..offer.end as usize);
        self.bids.push(Bid { demands: first..self.demands.len() as u32, ..self.bids[halves[0]] });
        pairing.pairs.push(halves);
        self.len() - 1
    }

    /// Any set of pairs that fit together can be among those drawn, and so any maximal choice can
    /// come of the deal among them.
    fn sample(&mut self, pairing: &mut Pairing, rng: &mut Rng) {
        // Under DCBA the first seeker in a random order takes all, as it does in a sample.
        let (mut drawn, is_dealt) = (Vec::new(), !self.proportional);
        if is_dealt && !pairing.sampled.is_empty() {
            self.pair_sampled(pairing, rng);
        }
        for seeker in 0..pairing.seeks.len() {
            let Some(Seeker { market, .. }) = pairing.seeks[seeker] else { continue };
            if is_dealt && pairing.sampled.contains_key(&market) {
                continue;
            }
            let heads = std::iter::repeat_with(|| rng.random()).take_while(|&head: &bool| head);
            let draws = self.room(seeker).min(SAMPLE + heads.count() as u64);
            drawn.extend((0..draws).map(|_| rng.random_range(pairing.markets[market].clone())));
            drawn.sort_unstable();
            drawn.dedup();
            for offer in drawn.drain(..) {
                if let Some(offer) = self.counterpart(pairing, seeker, offer) {
                    self.pair(pairing, [seeker, offer]);
                }
            }
        }
    }

    /// Uses a bid up to `most` more times, a seeker with the offers that `pick` takes from those
    /// left. Returns how many of those uses did not fit.
    fn serve(
        &mut self,
        pairing: &mut Pairing,
        bid: usize,
        mut most: u64,
        mut pick: impl FnMut(usize) -> usize,
    ) -> u64 {
        let Some(Seeker { market, .. }) = pairing.seeks[bid] else {
            let uses = self.room(bid).min(most);
            self.raise(bid, uses);
            return most - uses;
        };
        let (mut offers, mut own) = (std::mem::take(&mut pairing.left[market]), None);
        while most > 0 && !offers.is_empty() && self.room(bid) > 0 {
            let at = pick(offers.len());
            let offer = self.counterpart(pairing, bid, offers[at]);
            if let Some(offer) = offer.filter(|&offer| self.room(offer) > 0) {
                let pair = self.pair(pairing, [bid, offer]);
                self.raise(pair, most);
                // Without a limit, only the halves can run out.
                most -= if most < u64::MAX { self.bids[pair].times } else { 0 };
            } else if offer == Some(offers[at]) {
                offers.swap_remove(at);
            } else {
                // The owner's offer may still serve others.
                own = Some(offers.swap_remove(at));
            }
        }
        offers.extend(own);
        pairing.left[market] = offers;
        most
    }

    /// Uses one of all whole bids and possible pairs, each with the same chance.
    fn use_one(&mut self, pairing: &mut Pairing, rng: &mut Rng) {
        let halves = |bid: usize| {
            let Seeker { market, own } = pairing.seeks[bid]?;
            let Range { start, end } = pairing.markets[market];
            let at =
                self.bids[start..end].binary_search_by_key(&self.bids[bid].owner, |it| it.owner);
            let barred = at.ok().filter(|_| own.is_none());
            Some(
                barred
                    .map_or([start..end, end..end], |at| [start..start + at, start + at + 1..end]),
            )
        };
        let ways = |bid| halves(bid).map_or(1, |[before, after]| before.len() + after.len());
        let sums = crate::sums::Sums::from_iter((0..pairing.seeks.len()).map(ways));
        let (mut bid, rank) = sums.locate(rng.random_range(0..sums.total()));
        let offer = halves(bid).and_then(|[before, after]| before.chain(after).nth(rank));
        if let Some(offer) = offer.and_then(|offer| self.counterpart(pairing, bid, offer)) {
            bid = self.pair(pairing, [bid, offer]);
        }
        self.set(bid, 1);
    }

    /// Adds to a choice that has been thinned out what the mode still demands.
    pub(super) fn top_up_pairs(&mut self, pairing: &mut Pairing, mode: Mode, rng: &mut Rng) {
        let actor = |bid: &Bid| (mode == Mode::Minimal).then_some(bid.owner);
        let mut busy: hashbrown::HashSet<_> =
            self.bids.iter().filter(|bid| bid.times > 0).map(actor).collect();
        pairing.restock();
        let mut order = Vec::from_iter(0..pairing.seeks.len());
        order.shuffle(rng);
        for bid in order {
            let actor = actor(&self.bids[bid]);
            if !busy.contains(&actor)
                && self.serve(pairing, bid, 1, |len| rng.random_range(0..len)) == 0
            {
                busy.insert(actor);
            }
        }
    }
}
