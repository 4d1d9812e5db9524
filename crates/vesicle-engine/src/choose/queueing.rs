//! Finding the prizes of a contest in which all bids are entered, and the queues for them.

use hashbrown::HashMap;
use rand::seq::SliceRandom;
use vesicle_model::Mode;

use super::contest::{Contest, Demand};
use super::raffle::{Entrants, Prizes, Queue, Want};
use crate::IndexMap;
use crate::program::order::Vertex;
use crate::random::Rng;

#[derive(Default)]
struct Lined {
    /// The bids of each queue, under its prizes and whether they are outranked.
    queued: IndexMap<(Prizes, bool), Vec<usize>>,
    /// For each bid.
    is_outranked: Vec<bool>,
}

impl Entrants for Lined {
    fn bid(&mut self, _: &mut Contest, queue: usize, rank: usize) -> usize {
        self.queued[queue][rank]
    }

    fn sort(&self, bids: &mut [usize]) {
        bids.sort_unstable();
    }

    fn is_outranked(&self, bid: usize) -> bool {
        self.is_outranked[bid]
    }

    fn mates(&mut self, contest: &mut Contest, bid: usize) -> Vec<usize> {
        let own = contest.bids_of(contest.bids[bid].owner, contest.len());
        own.filter(|&mate| contest.bids[mate].vertex.is_some()).collect()
    }

    fn vertices(&self, contest: &mut Contest, bids: &[usize]) -> Vec<Option<Vertex>> {
        bids.iter().map(|&bid| contest.bids[bid].vertex).collect()
    }
}

impl Contest {
    /// Makes the choice by a raffle, if there are prizes and it comes to an end. Otherwise no bid is
    /// in use.
    pub(super) fn raffle_listed(&mut self, mode: Mode, throng: usize, rng: &mut Rng) -> bool {
        let Some((mut lined, others)) = self.line_up(throng) else { return false };
        // Otherwise the shares of the other bids would depend on those that are left out.
        if self.proportional && (!self.ranking.is_empty() || self.are_rivals(&lined, &others)) {
            return false;
        }
        let queue = |((prizes, is_outranked), bids): (&(Prizes, bool), &Vec<usize>)| Queue {
            prizes: prizes.clone(),
            is_outranked: *is_outranked,
            len: bids.len(),
            owners: [0, bids.len() - 1].map(|rank| self.bids[bids[rank]].owner),
        };
        let queues = Vec::from_iter(lined.queued.iter().map(queue));
        if self.raffle(&others, &queues, &mut lined, mode, rng) {
            return true;
        }
        if !self.proportional || !mode.is_maximal() {
            self.reset();
            return false;
        }
        // The draws began DCBA's random order, and starting again would bias it.
        let mut rest = Vec::from_iter(lined.queued.into_values().flatten());
        rest.shuffle(rng);
        rest.into_iter().for_each(|bid| self.raise(bid, u64::MAX));
        self.fill(others.into_iter(), rng);
        true
    }

    /// The queues and the bids of none, unless there is no prize.
    fn line_up(&mut self, throng: usize) -> Option<(Lined, Vec<usize>)> {
        let Contest { demands, pools, wants, .. } = self;
        let counted = || demands.iter().filter(|demand| demand.need > 0);
        wants.resize(pools.len(), Want::default());
        counted().for_each(|demand| wants[demand.pool as usize] = Want::default());
        counted().for_each(|demand| wants[demand.pool as usize].add(1, demand.need));
        self.demands.iter().find(|demand| self.is_prize(demand, throng))?;
        let is_outranked = self.standings().iter().map(|standing| standing.0 > 0).collect();
        let (mut lined, mut others) = (Lined { is_outranked, ..Lined::default() }, Vec::new());
        for bid in 0..self.len() {
            let prizes = self.demands_of(bid).iter().filter(|demand| self.is_prize(demand, throng));
            match Prizes::from_iter(prizes.copied()) {
                prizes if prizes.is_empty() => others.push(bid),
                prizes => {
                    lined.queued.entry((prizes, lined.is_outranked[bid])).or_default().push(bid)
                }
            }
        }
        Some((lined, others))
    }

    fn is_prize(&self, &Demand { pool, need, .. }: &Demand, throng: usize) -> bool {
        let copies = self.pools[pool as usize].left;
        need > 0 && self.wants[pool as usize].is_prize(copies, throng, self.proportional)
    }

    /// Whether a bid of a queue wants what one of the others does, or disagrees with it.
    fn are_rivals(&self, lined: &Lined, others: &[usize]) -> bool {
        let mut stances = HashMap::new();
        for demand in others.iter().flat_map(|&bid| self.demands_of(bid)) {
            let shared = stances.entry(demand.pool).or_insert(demand.stance);
            *shared = shared.filter(|_| *shared == demand.stance);
        }
        let mut demands = lined.queued.values().flatten().flat_map(|&bid| self.demands_of(bid));
        demands.any(|demand| {
            stances.get(&demand.pool).is_some_and(|&it| it.is_none() || it != demand.stance)
        })
    }
}
