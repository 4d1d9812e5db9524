//! A market whose seekers are a random sample of many more, and must get what all of them would.

use hashbrown::HashMap;
use rand::RngExt;
use rand::seq::SliceRandom;

use super::contest::Contest;
use super::pairing::Pairing;
use crate::random::Rng;

impl Contest {
    /// Makes a pair for each use that an offer of a sampled market has room for, with any of all
    /// the seekers. A deal within the sample would give several uses to one of them too often.
    pub(super) fn pair_sampled(&mut self, pairing: &mut Pairing, rng: &mut Rng) {
        let mut samples = vec![Vec::new(); pairing.markets.len()];
        for (bid, seeker) in pairing.seeks.iter().enumerate() {
            seeker.inspect(|seeker| samples[seeker.market].push(bid));
        }
        for (market, all) in pairing.sampled.clone() {
            let (sample, mut drawn) = (&mut samples[market], 0);
            sample.shuffle(rng);
            for offer in pairing.markets[market].clone() {
                for _ in 0..self.room(offer) {
                    // The next of the sample stands for whichever seeker has not been drawn yet.
                    let rank = rng.random_range(0..all).min(drawn);
                    drawn += usize::from(rank == drawn);
                    if let Some(offer) = self.counterpart(pairing, sample[rank], offer) {
                        let pair = self.pair(pairing, [sample[rank], offer]);
                        self.bids[pair].demands = self.capped(self.bids[pair].demands.clone(), 1);
                    }
                }
            }
        }
    }

    /// Whether a bid from outside a sampled market competes with one of its offers. It would meet
    /// too few seekers, and so win too often. The choice must have been made.
    pub fn has_rival_of_sample(&self, pairing: &Pairing) -> bool {
        let offers =
            |market: usize| pairing.markets[market].clone().map(move |bid| (bid, Some(market)));
        let demands = |(bid, market)| self.demands_of(bid).iter().map(move |it| (it, market));
        let offered = pairing.sampled.keys().copied().flat_map(offers).flat_map(demands);
        let offered: HashMap<_, _> = offered.map(|it| (it.0.pool, it)).collect();
        let seekers = pairing.seeks.iter().map(|seeker| seeker.map(|it| it.market)).enumerate();
        let all = seekers.chain((0..pairing.markets.len()).flat_map(offers));
        all.flat_map(demands).any(|(demand, market)| {
            offered.get(&demand.pool).is_some_and(|&(offer, own)| {
                own != market && (demand.stance.is_none() || demand.stance != offer.stance)
            })
        })
    }
}
