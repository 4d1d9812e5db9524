//! Choosing when far more bids want a resource than it can serve. Such a resource is a *prize*.
//!
//! Winners are drawn from the queues for the prizes, and only they meet the other bids in a
//! contest. A bid that is never drawn is never looked at, so it need not have been entered.

use hashbrown::{HashMap, HashSet};
use rand::RngExt;
use rand::seq::SliceRandom;
use smallvec::SmallVec;
use vesicle_model::Mode;

use super::contest::{Bid, Contest, Demand, Pool};
use crate::IndexMap;
use crate::random::Rng;
use crate::sums::Sums;

/// The most contests, and the most draws in vain beyond one for each winner.
const PATIENCE: usize = 32;

/// How many bids want one resource, and the least and the most that one of them needs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Want {
    bids: usize,
    needs: [u64; 2],
}

impl Default for Want {
    fn default() -> Want {
        Want { bids: 0, needs: [u64::MAX, 0] }
    }
}

impl Want {
    #[inline]
    pub fn add(&mut self, bids: usize, need: u64) {
        self.bids += bids;
        self.needs = [self.needs[0].min(need), self.needs[1].max(need)];
    }

    /// If `proportional`, every bid's share of a prize is below one use.
    #[inline]
    pub fn is_prize(&self, copies: u64, throng: usize, proportional: bool) -> bool {
        let ([least, most], odds) = (self.needs, throng.div_ceil(8) as u64);
        let served = || if proportional { copies.saturating_mul(most) } else { copies / least };
        self.bids > throng && self.bids as u64 > served().saturating_mul(odds)
    }
}

pub(crate) type Prizes = SmallVec<[Demand; 2]>;

/// The bids that need the same of the same prizes. Queues are ordered by their first bids.
pub(crate) struct Queue {
    pub prizes: Prizes,
    pub len: usize,
    /// Those of its first and its last bid.
    pub owners: [u32; 2],
}

/// Where the bids of the queues come from.
pub(crate) trait Entrants {
    /// The bid with a rank in a queue. The ranked bids of an owner are entered side by side.
    fn bid(&mut self, contest: &mut Contest, queue: usize, rank: usize) -> usize;

    /// Puts some bids in the order in which a listing has them.
    fn sort(&self, bids: &mut [usize]);
}

impl Entrants for Vec<Vec<usize>> {
    fn bid(&mut self, _: &mut Contest, queue: usize, rank: usize) -> usize {
        self[queue][rank]
    }

    fn sort(&self, bids: &mut [usize]) {
        bids.sort_unstable();
    }
}

/// The bids that meet in the contest, each winner with the most uses that it has won.
type Shortlist = HashMap<usize, Option<u64>>;

impl Contest {
    /// Makes the choice by a raffle among the bids entered, if there are prizes and it comes to an
    /// end. Otherwise no bid is in use.
    pub(super) fn raffle_listed(&mut self, mode: Mode, throng: usize, rng: &mut Rng) -> bool {
        let Some((mut queued, others)) = self.line_up(throng) else { return false };
        // Otherwise the shares of the other bids would depend on those that are left out.
        if self.proportional && (!self.ranking.is_empty() || self.are_rivals(&queued, &others)) {
            return false;
        }
        let queue = |(prizes, bids): (&Prizes, &Vec<usize>)| Queue {
            prizes: prizes.clone(),
            len: bids.len(),
            owners: [0, bids.len() - 1].map(|rank| self.bids[bids[rank]].owner),
        };
        let queues = Vec::from_iter(queued.iter().map(queue));
        let mut queued = Vec::from_iter(queued.drain(..).map(|queue| queue.1));
        if self.raffle(&others, &queues, &mut queued, mode, rng) {
            return true;
        }
        if !self.proportional || !mode.is_maximal() {
            self.reset();
            return false;
        }
        // The draws began DCBA's random order, and starting again would bias it.
        let mut rest = queued.concat();
        rest.shuffle(rng);
        rest.into_iter().for_each(|bid| self.raise(bid, u64::MAX));
        self.fill(others.into_iter(), rng);
        true
    }

    /// The bids of each queue and those of none, unless there is no prize.
    fn line_up(&mut self, throng: usize) -> Option<(IndexMap<Prizes, Vec<usize>>, Vec<usize>)> {
        let Contest { demands, pools, wants, proportional, .. } = self;
        let counted = || demands.iter().filter(|demand| demand.need > 0);
        wants.resize(pools.len(), Want::default());
        counted().for_each(|demand| wants[demand.pool as usize] = Want::default());
        counted().for_each(|demand| wants[demand.pool as usize].add(1, demand.need));
        let proportional = *proportional;
        let is_prize = |demand: &&Demand| {
            let pool = demand.pool as usize;
            demand.need > 0
                && self.wants[pool].is_prize(self.pools[pool].left, throng, proportional)
        };
        self.demands.iter().find(is_prize)?;
        let (mut queued, mut others) = (IndexMap::<_, Vec<_>>::default(), Vec::new());
        for bid in 0..self.len() {
            let prizes: Prizes = self.demands_of(bid).iter().filter(is_prize).copied().collect();
            if prizes.is_empty() { &mut others } else { queued.entry(prizes).or_default() }
                .push(bid);
        }
        Some((queued, others))
    }

    /// Whether a bid of a queue wants what one of the others does, or disagrees with it.
    fn are_rivals(&self, queued: &IndexMap<Prizes, Vec<usize>>, others: &[usize]) -> bool {
        let mut stances = HashMap::new();
        for demand in others.iter().flat_map(|&bid| self.demands_of(bid)) {
            let shared = stances.entry(demand.pool).or_insert(demand.stance);
            *shared = shared.filter(|_| *shared == demand.stance);
        }
        let mut demands = queued.values().flatten().flat_map(|&bid| self.demands_of(bid));
        demands.any(|demand| {
            stances.get(&demand.pool).is_some_and(|&it| it.is_none() || it != demand.stance)
        })
    }

    /// Chooses among the queues and the `others`. Returns `false` if it has lost patience.
    pub fn raffle(
        &mut self,
        others: &[usize],
        queues: &[Queue],
        entrants: &mut impl Entrants,
        mode: Mode,
        rng: &mut Rng,
    ) -> bool {
        let mut shortlist = Shortlist::from_iter(others.iter().map(|&bid| (bid, None)));
        for round in 0..PATIENCE {
            match self.draw(&mut shortlist, queues, entrants, mode, rng) {
                None => break,
                Some(0) if round > 0 => return true,
                _ => self.hold(&mut shortlist, entrants, mode, rng),
            }
            if mode == Mode::Asynchronous {
                return true;
            }
        }
        false
    }

    /// Uses random bids of the queues for as long as their prizes last. Returns how many.
    fn draw(
        &mut self,
        shortlist: &mut Shortlist,
        queues: &[Queue],
        entrants: &mut impl Entrants,
        mode: Mode,
        rng: &mut Rng,
    ) -> Option<usize> {
        // The minimal mode owes nothing more to an owner that uses a bid.
        let used = shortlist.keys().map(|&bid| &self.bids[bid]).filter(|bid| bid.times > 0);
        let served: HashSet<u32> =
            used.filter(|_| mode == Mode::Minimal).map(|bid| bid.owner).collect();
        let is_served = |[first, last]: [u32; 2]| first == last && served.contains(&first);
        let waiting = |queue: &Queue| if is_served(queue.owners) { 0 } else { queue.len };
        let (mut waiting, mut wins, mut misses) =
            (Sums::from_iter(queues.iter().map(waiting)), 0, 0);
        while waiting.total() > 0 {
            let (queue, rank) = waiting.locate(rng.random_range(0..waiting.total()));
            if !self.affords(&queues[queue].prizes) {
                waiting.add(queue, -(queues[queue].len as isize));
                continue;
            }
            let bid = entrants.bid(self, queue, rank);
            if self.room(bid) > 0 && !served.contains(&self.bids[bid].owner) {
                self.raise(bid, if self.proportional { u64::MAX } else { 1 });
                let won = shortlist.entry(bid).or_default();
                *won = Some(self.bids[bid].times).max(*won);
                wins += 1;
            } else if misses < PATIENCE + wins {
                misses += 1;
            } else {
                return None;
            }
        }
        Some(wins)
    }

    /// Decides the uses of the shortlist afresh, as if there were no other bids.
    fn hold(
        &mut self,
        shortlist: &mut Shortlist,
        entrants: &impl Entrants,
        mode: Mode,
        rng: &mut Rng,
    ) {
        let is_ranked = self.add_ranked_mates(shortlist);
        let mut listed = Vec::from_iter(shortlist.keys().copied());
        entrants.sort(&mut listed);
        listed.iter().for_each(|&bid| self.set(bid, 0));
        let (all, sizes) = (std::mem::take(&mut self.bids), (self.demands.len(), self.pools.len()));
        for &number in &listed {
            let mut bid = all[number].clone();
            // Priority asks whether a bid would fit once more, so a ranked one has no such bound.
            if let (Some(left), None) = (shortlist[&number], bid.vertex) {
                let (first, pool) = (self.demands.len() as u32, self.pools.len() as u32);
                self.demands
                    .extend_from_within(bid.demands.start as usize..bid.demands.end as usize);
                self.demands.push(Demand { pool, need: 1, stance: None });
                self.pools.push(Pool::with(left));
                bid.demands = first..self.demands.len() as u32;
            }
            self.bids.push(bid);
        }
        self.is_shortlist = true;
        self.choose_at_random(mode, is_ranked, rng);
        self.is_shortlist = false;
        let held = std::mem::replace(&mut self.bids, all);
        listed.iter().zip(held).for_each(|(&bid, held)| self.bids[bid].times = held.times);
        self.demands.truncate(sizes.0);
        self.pools.truncate(sizes.1);
    }

    /// Adds the ranked bids of each owner that has one on the list. Returns whether any has.
    fn add_ranked_mates(&self, shortlist: &mut Shortlist) -> bool {
        let is_ranked = |bid: &usize| self.bids[*bid].vertex.is_some();
        let ranked = shortlist.keys().copied().filter(is_ranked);
        let owners: HashMap<u32, usize> = ranked.map(|bid| (self.bids[bid].owner, bid)).collect();
        for (&owner, &bid) in &owners {
            let is_own = |other: &&Bid| other.owner == owner;
            let before = self.bids[..bid].iter().rev().take_while(is_own).count();
            let own = bid - before..bid + self.bids[bid..].iter().take_while(is_own).count();
            shortlist.extend(own.filter(is_ranked).map(|mate| (mate, None)));
        }
        !owners.is_empty()
    }
}
