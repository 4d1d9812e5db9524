//! Choosing when far more bids want a resource than it can serve. Such a resource is a *prize*.
//!
//! Winners are drawn from the queues for the prizes, and only they meet the other bids in a
//! contest. A bid that is never drawn is never looked at, so it need not have been entered.

use hashbrown::{HashMap, HashSet};
use rand::RngExt;
use smallvec::SmallVec;
use vesicle_model::Mode;

use super::contest::{Contest, Demand};
use crate::program::order::Vertex;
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
    /// Whether each lies below another bid under weak priority. If not, none does.
    pub is_outranked: bool,
    pub len: usize,
    /// Those of its first and its last bid.
    pub owners: [u32; 2],
}

/// Where the bids of the queues come from.
pub(crate) trait Entrants {
    /// The bid with a rank in a queue.
    fn bid(&mut self, contest: &mut Contest, queue: usize, rank: usize) -> usize;

    /// Puts some bids in the order in which a listing has them.
    fn sort(&self, bids: &mut [usize]);

    fn is_outranked(&self, bid: usize) -> bool;

    /// All the ranked bids of a bid's owner.
    fn mates(&mut self, contest: &mut Contest, bid: usize) -> Vec<usize>;

    /// The vertices of some sorted bids in the contest's ranking.
    fn vertices(&self, contest: &mut Contest, bids: &[usize]) -> Vec<Option<Vertex>>;
}

/// The bids that meet in the contest, each winner with the most uses that it has won.
type Shortlist = HashMap<usize, Option<u64>>;

impl Contest {
    /// Chooses among the queues and the `others`. Returns `false` if a contest among all must do.
    pub fn raffle(
        &mut self,
        others: &[usize],
        queues: &[Queue],
        entrants: &mut impl Entrants,
        mode: Mode,
        rng: &mut Rng,
    ) -> bool {
        // An outranked bid gets only what the others leave, so some valid steps need all bids.
        let queued = u32::try_from(queues.iter().map(|queue| queue.len).sum::<usize>());
        let is_ranked = queues.iter().any(|queue| queue.is_outranked);
        if is_ranked && rng.random_ratio(4, queued.unwrap_or(u32::MAX).max(8)) {
            return false;
        }
        let mut shortlist = Shortlist::from_iter(others.iter().map(|&bid| (bid, None)));
        for round in 0..PATIENCE {
            let mut draw = |low| self.draw(&mut shortlist, (queues, low), entrants, mode, rng);
            match draw(false).and_then(|wins| Some(wins + if is_ranked { draw(true)? } else { 0 }))
            {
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

    /// Uses random bids of the outranked queues, or of the others, for as long as their prizes
    /// last. Returns how many.
    fn draw(
        &mut self,
        shortlist: &mut Shortlist,
        (queues, outranked): (&[Queue], bool),
        entrants: &mut impl Entrants,
        mode: Mode,
        rng: &mut Rng,
    ) -> Option<usize> {
        // The minimal mode owes nothing more to an owner that uses a bid.
        let used = shortlist.keys().map(|&bid| &self.bids[bid]).filter(|bid| bid.times > 0);
        let served: HashSet<u32> =
            used.filter(|_| mode == Mode::Minimal).map(|bid| bid.owner).collect();
        let is_served = |[first, last]: [u32; 2]| first == last && served.contains(&first);
        let waiting = |queue: &Queue| {
            if queue.is_outranked != outranked || is_served(queue.owners) { 0 } else { queue.len }
        };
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
        entrants: &mut impl Entrants,
        mode: Mode,
        rng: &mut Rng,
    ) {
        self.add_mates(shortlist, entrants, mode);
        let mut listed = Vec::from_iter(shortlist.keys().copied());
        entrants.sort(&mut listed);
        listed.iter().for_each(|&bid| self.set(bid, 0));
        let vertices = self.ranks_among(&listed, entrants);
        let is_ranked = vertices.iter().any(Option::is_some);
        let (all, sizes) = (std::mem::take(&mut self.bids), (self.demands.len(), self.pools.len()));
        for (&number, vertex) in listed.iter().zip(vertices) {
            let mut bid = all[number].clone();
            bid.vertex = vertex;
            // Priority asks whether a bid would fit once more, so a ranked one has no such bound.
            if let (Some(left), None) = (shortlist[&number], bid.vertex) {
                bid.demands = self.capped(bid.demands, left);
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

    /// Adds the ranked bids of the owners in which one that is left out could object to a use. In a
    /// maximal step its prizes run out, so it objects only if a lower bid has had some.
    fn add_mates(&mut self, shortlist: &mut Shortlist, entrants: &mut impl Entrants, mode: Mode) {
        let in_doubt = shortlist.iter().filter(|(bid, won)| {
            entrants.is_outranked(**bid) && (won.is_some() || !mode.is_maximal())
        });
        let owners: HashMap<u32, usize> =
            in_doubt.map(|it| (self.bids[*it.0].owner, *it.0)).collect();
        for bid in owners.into_values() {
            entrants
                .mates(self, bid)
                .into_iter()
                .for_each(|mate| _ = shortlist.entry(mate).or_default());
        }
    }

    /// The vertices of sorted bids, but none for an owner whose bids among them have just one.
    fn ranks_among(&mut self, listed: &[usize], entrants: &impl Entrants) -> Vec<Option<Vertex>> {
        let mut vertices = entrants.vertices(self, listed);
        let mut rest = &mut vertices[..];
        for own in listed.chunk_by(|&a, &b| self.bids[a].owner == self.bids[b].owner) {
            let own = rest.split_off_mut(..own.len()).expect("each bid has an entry");
            if own.iter().flatten().min() == own.iter().flatten().max() {
                own.fill(None);
            }
        }
        vertices
    }
}
