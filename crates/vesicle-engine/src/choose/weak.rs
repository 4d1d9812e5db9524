//! Weak priority: a lower bid gets only what the higher ones of its membrane leave.

use rand::RngExt;
use vesicle_model::Mode;

use super::contest::{Bid, Contest};
use super::pairing::{Pairing, Seeker};
use crate::random::Rng;

/// What tells quickly whether a seeker could find a partner once some uses are taken back.
struct Vacancies {
    /// For each market, up to two offers with room as things stand. One may be the seeker's own.
    open: Vec<Vec<usize>>,
    /// Each pool with each offer that draws on it, sorted.
    offers: Vec<(u32, usize)>,
}

impl Contest {
    /// The first `len` bids, taking each time the first that nothing left outranks.
    pub(super) fn highest_first(&self, len: usize) -> Vec<usize> {
        self.ranking.highest_first(&Vec::from_iter(self.bids[..len].iter().map(|bid| bid.vertex)))
    }

    /// A random choice that respects priority.
    pub(super) fn choose_by_rank(&mut self, pairing: &mut Pairing, mode: Mode, rng: &mut Rng) {
        let standings = self.standings();
        let leads = |&bid: &usize| standings[bid].1 && pairing.origin(bid) == bid;
        let mut leaders = Vec::from_iter((0..self.len()).filter(leads));
        // Going down the order cannot reach every valid choice: two lower rules may each starve
        // the rule above the other. A blind draw can, and is kept if it is valid.
        if !self.proportional && rng.random_ratio(4, 8.max(leaders.len() as u32)) {
            self.choose_blindly(pairing, mode, rng);
            if self.respects_priority(pairing, &mut leaders) {
                return;
            }
            self.reset();
            pairing.restock();
        }
        self.fill_downwards(pairing, &standings, rng);
        if !mode.is_maximal() {
            let full: Vec<u64> = self.outcome().collect();
            self.relax(pairing, mode, |bid| !standings[bid].1, rng);
            if !self.respects_priority(pairing, &mut leaders) {
                self.set_all(&full);
            }
        }
    }

    /// For each bid, its depth in the order and whether it lies above another.
    pub(super) fn standings(&mut self) -> Vec<(u32, bool)> {
        let depths = self.ranking.depths(self.bids.iter().filter_map(|bid| bid.vertex)).to_vec();
        let leaders = self.ranking.leaders();
        let standing = |vertex: u32| (depths[vertex as usize], leaders[vertex as usize]);
        self.bids.iter().map(|bid| bid.vertex.map_or((0, false), standing)).collect()
    }

    /// Exhausts the bids that lie above others, a depth at a time. A bid that lies above none
    /// joins in as soon as it is free to and has a rival, or else comes last.
    fn fill_downwards(&mut self, pairing: &mut Pairing, standings: &[(u32, bool)], rng: &mut Rng) {
        let mut by_depth: Vec<usize> = (0..standings.len()).collect();
        by_depth.sort_by_key(|&bid| standings[bid].0);
        let mut waiting: Vec<Vec<usize>> = vec![Vec::new(); self.pools.len()];
        for level in by_depth.chunk_by(|&a, &b| standings[a].0 == standings[b].0) {
            let whole = level.iter().filter(|&&bid| !pairing.is_half(bid));
            let (mut players, followers): (Vec<usize>, Vec<usize>) =
                whole.partition(|&&bid| standings[bid].1);
            for bid in followers {
                self.demands_of(bid)
                    .iter()
                    .for_each(|demand| waiting[demand.pool as usize].push(bid));
            }
            for leader in 0..players.len() {
                for demand in self.demands_of(players[leader]) {
                    players.append(&mut waiting[demand.pool as usize]);
                }
            }
            players.sort_unstable();
            players.dedup();
            self.fill(players.into_iter(), rng);
            self.exhaust(pairing, level.iter().copied().filter(|&bid| standings[bid].1), rng);
        }
        self.fill_all(pairing, rng);
    }

    /// Whether none of `leaders` above a used bid fits into what is left plus what those below it took.
    pub(super) fn respects_priority(&mut self, pairing: &Pairing, leaders: &mut [usize]) -> bool {
        leaders.sort_by_key(|&bid| self.bids[bid].vertex);
        let ranks: Vec<&[usize]> =
            leaders.chunk_by(|&a, &b| self.bids[a].vertex == self.bids[b].vertex).collect();
        let (entered, vacancies) =
            (self.len() - pairing.offers().len() - pairing.pairs().len(), self.vacancies(pairing));
        let mut pairs = Vec::from_iter(pairing.pairs().map(|pair| (self.bids[pair].owner, pair)));
        pairs.sort_unstable();
        ranks.into_iter().all(|peers| {
            let Bid { owner, vertex, .. } = self.bids[peers[0]];
            let below = self.ranking.below(vertex.expect("a leader is in the order"));
            let own = self.bids_of(owner, entered);
            let paired = pairs[pairs.partition_point(|pair| pair.0 < owner)..].iter();
            let lower = own
                .chain(paired.take_while(|pair| pair.0 == owner).map(|pair| pair.1))
                .filter(|&bid| self.bids[bid].vertex.is_some_and(|vertex| below.contains(&vertex)));
            let used: Vec<_> =
                lower.map(|bid| (bid, self.bids[bid].times)).filter(|used| used.1 > 0).collect();
            used.iter().for_each(|&(bid, _)| self.set(bid, 0));
            let has_partner = |Seeker { market, own }| {
                let freed = used.iter().flat_map(|&(bid, _)| self.demands_of(bid));
                let freed = freed.filter_map(|it| vacancies.offer(pairing, market, it.pool));
                let mut offers = vacancies.open[market].iter().copied().chain(freed);
                offers.any(|offer| self.bids[offer].owner != owner && self.room(offer) > 0)
                    || own.is_some_and(|own| self.room(own) > 0)
            };
            let fits =
                |&bid: &usize| self.room(bid) > 0 && pairing.seeker(bid).is_none_or(has_partner);
            let respected = used.is_empty() || !peers.iter().any(fits);
            used.iter().for_each(|&(bid, times)| self.set(bid, times));
            respected
        })
    }

    fn vacancies(&self, pairing: &Pairing) -> Vacancies {
        let open = pairing
            .markets
            .iter()
            .map(|offers| offers.clone().filter(|&offer| self.room(offer) > 0).take(2).collect());
        let pools = |offer| self.demands_of(offer).iter().map(move |demand| (demand.pool, offer));
        let mut offers = Vec::from_iter(pairing.offers().flat_map(pools));
        offers.sort_unstable();
        Vacancies { open: open.collect(), offers }
    }
}

impl Vacancies {
    /// The offer of a market that draws on a pool. A pool is one cell's, so there is at most one.
    fn offer(&self, pairing: &Pairing, market: usize, pool: u32) -> Option<usize> {
        let offers = &pairing.markets[market];
        let next = self.offers.get(self.offers.partition_point(|&it| it < (pool, offers.start)))?;
        (next.0 == pool && next.1 < offers.end).then_some(next.1)
    }
}
