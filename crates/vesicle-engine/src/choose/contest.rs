//! Bids, the resources that they draw on, and how much of each is left.

use std::ops::Range;

use hashbrown::HashMap;

use super::claim::{Claim, Resource, Stance};
use super::dealing::Table;
use super::raffle::Want;
use super::ranking::Ranking;
use crate::program::order::Vertex;
use crate::program::rule::quotient;

#[derive(Clone, Debug)]
pub(super) struct Bid {
    /// A membrane's bids are side by side.
    pub owner: u32,
    pub vertex: Option<Vertex>,
    pub demands: Range<u32>,
    pub times: u64,
}

/// A claim whose resource has been numbered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Demand {
    pub pool: u32,
    pub need: u64,
    pub stance: Option<Stance>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pool {
    pub left: u64,
    /// The stance of the bids in use, and how many they are.
    stance: Option<Stance>,
    holders: u32,
}

impl Pool {
    pub fn with(left: u64) -> Pool {
        Pool { left, ..Pool::default() }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Contest {
    pub ranking: Ranking,
    pub(super) bids: Vec<Bid>,
    pub(super) demands: Vec<Demand>,
    pub(super) pools: Vec<Pool>,
    pub(super) table: Table,
    /// Whether objects are shared by DCBA, and not dealt.
    pub proportional: bool,
    /// Whether the bids are those of a raffle, whose pools are numbered in no fixed order.
    pub(super) is_shortlist: bool,
    pub(super) wants: Vec<Want>,
    /// The pools of the bids that are entered late.
    numbers: HashMap<(u32, Resource), u32>,
    /// For each demand until [`Self::open`]: its resource, how much there is, and its position.
    keys: Vec<((u32, Resource), u64, u32)>,
}

impl Contest {
    pub fn clear(&mut self) {
        self.clear_bids(0);
        self.numbers.clear();
    }

    /// Starts a contest over so many numbered resources.
    pub fn clear_bids(&mut self, pools: usize) {
        self.ranking.clear();
        self.bids.clear();
        self.demands.clear();
        self.pools.resize(pools, Pool::default());
        self.keys.clear();
    }

    /// Adds a bid that fits by itself. No two of its claims are on one resource.
    pub fn enter(&mut self, owner: u32, claims: &[Claim], vertex: Option<Vertex>) {
        let first = self.demands.len() as u32;
        for claim in claims {
            self.keys.push((claim.key, claim.have, self.demands.len() as u32));
            self.demands.push(Demand { pool: 0, need: claim.need, stance: claim.stance });
        }
        self.bids.push(Bid { owner, vertex, demands: first..self.demands.len() as u32, times: 0 });
    }

    /// As [`Self::enter`], for resources that are numbered already and hold `counts`.
    #[inline]
    pub fn enter_numbered(
        &mut self,
        owner: u32,
        demands: &[Demand],
        vertex: Option<Vertex>,
        counts: &[u64],
    ) {
        let first = self.demands.len() as u32;
        for &demand in demands {
            self.pools[demand.pool as usize] = Pool::with(counts[demand.pool as usize]);
            self.demands.push(demand);
        }
        self.bids.push(Bid { owner, vertex, demands: first..self.demands.len() as u32, times: 0 });
    }

    /// As [`Self::enter`], in a contest that is never opened: others may be in use already.
    pub fn enter_late(&mut self, owner: u32, claims: &[Claim]) {
        let first = self.demands.len() as u32;
        for claim in claims {
            let demand = self.demand(claim);
            self.demands.push(demand);
        }
        self.bids.push(Bid {
            owner,
            vertex: None,
            demands: first..self.demands.len() as u32,
            times: 0,
        });
    }

    /// A claim as a bid that is entered late would have it.
    pub fn demand(&mut self, &Claim { key, need, have, stance }: &Claim) -> Demand {
        let pool = *self.numbers.entry(key).or_insert_with(|| {
            self.pools.push(Pool::with(have));
            self.pools.len() as u32 - 1
        });
        Demand { pool, need, stance }
    }

    /// A copy of some demands, with one more that allows `most` uses.
    pub(super) fn capped(&mut self, demands: Range<u32>, most: u64) -> Range<u32> {
        let (first, pool) = (self.demands.len() as u32, self.pools.len() as u32);
        self.demands.extend_from_within(demands.start as usize..demands.end as usize);
        self.demands.push(Demand { pool, need: 1, stance: None });
        self.pools.push(Pool::with(most));
        first..self.demands.len() as u32
    }

    /// Whether enough is left for some demands that take no stance.
    pub fn affords(&self, demands: &[Demand]) -> bool {
        demands.iter().all(|demand| self.pools[demand.pool as usize].left >= demand.need)
    }

    pub fn has_stances(&self) -> bool {
        self.demands.iter().any(|demand| demand.stance.is_some())
    }

    /// The regions in which the bids so far claim something, with repeats.
    pub fn regions_claimed(&self) -> impl Iterator<Item = u32> {
        self.keys.iter().map(|key| key.0.0)
    }

    /// Must follow if the membranes were not entered in ascending order.
    pub fn sort_by_owner(&mut self) {
        self.bids.sort_by_key(|bid| bid.owner);
    }

    /// Adds the bids of other membranes.
    pub fn absorb(&mut self, other: &Contest) {
        let (demands, vertices) = (self.demands.len() as u32, self.ranking.absorb(&other.ranking));
        self.demands.extend_from_slice(&other.demands);
        self.keys
            .extend(other.keys.iter().map(|&(key, have, demand)| (key, have, demand + demands)));
        self.bids.extend(other.bids.iter().map(|bid| Bid {
            vertex: bid.vertex.map(|vertex| vertex + vertices),
            demands: bid.demands.start + demands..bid.demands.end + demands,
            ..*bid
        }));
    }

    /// Numbers the resources, once all bids are in.
    pub(super) fn open(&mut self) {
        self.keys.sort_by_key(|key| key.0);
        for same in self.keys.chunk_by(|a, b| a.0 == b.0) {
            same.iter().for_each(|key| self.demands[key.2 as usize].pool = self.pools.len() as u32);
            self.pools.push(Pool::with(same[0].1));
        }
    }

    /// The number of bids.
    pub fn len(&self) -> usize {
        self.bids.len()
    }

    /// How often each bid is used, in the order in which they were entered.
    pub fn outcome(&self) -> impl Iterator<Item = u64> + Clone {
        self.bids.iter().map(|bid| bid.times)
    }

    /// An owner's bids among the first `len`, which ascend by owner.
    pub(super) fn bids_of(&self, owner: u32, len: usize) -> Range<usize> {
        let bids = &self.bids[..len];
        bids.partition_point(|bid| bid.owner < owner)
            ..bids.partition_point(|bid| bid.owner <= owner)
    }

    pub(super) fn demands_of(&self, bid: usize) -> &[Demand] {
        let range = &self.bids[bid].demands;
        &self.demands[range.start as usize..range.end as usize]
    }

    /// How many more uses of a bid fit.
    pub(super) fn room(&self, bid: usize) -> u64 {
        self.demands_of(bid).iter().fold(u64::MAX, |room, demand| {
            let pool = &self.pools[demand.pool as usize];
            if pool.holders > 0 && pool.stance != demand.stance {
                0
            } else {
                room.min(quotient(pool.left, demand.need))
            }
        })
    }

    /// Makes a bid's uses `times`, which must fit.
    pub(super) fn set(&mut self, bid: usize, times: u64) {
        let bid = &mut self.bids[bid];
        let before = std::mem::replace(&mut bid.times, times);
        if before == times {
            return;
        }
        for demand in &self.demands[bid.demands.start as usize..bid.demands.end as usize] {
            let pool = &mut self.pools[demand.pool as usize];
            pool.left = pool.left + before * demand.need - times * demand.need;
            pool.holders = pool.holders + u32::from(times > 0) - u32::from(before > 0);
            pool.stance = demand.stance.filter(|_| times > 0).or(pool.stance);
        }
    }

    /// Uses a bid up to `most` more times.
    pub fn raise(&mut self, bid: usize, most: u64) {
        self.set(bid, self.bids[bid].times.saturating_add(self.room(bid).min(most)));
    }

    /// Makes each bid's uses those given, which must fit together.
    pub(super) fn set_all(&mut self, uses: &[u64]) {
        self.reset();
        uses.iter().enumerate().for_each(|(bid, &times)| self.set(bid, times));
    }

    pub(super) fn reset(&mut self) {
        (0..self.bids.len()).for_each(|bid| self.set(bid, 0));
    }
}
