//! The valid choices of bids that depend on each other.
//!
//! Of the choices that a symmetry maps onto each other, only the lexicographically greatest is
//! kept (Crawford et al.'s lex-leader constraint).

use petgraph::unionfind::UnionFind;
use vesicle_model::Mode;

use super::contest::Contest;
use super::enumerate::{Allowance, Pick, Symmetry};
use super::pairing::Pairing;

/// Dead ends that a search may meet for each choice that it is allowed.
const DEAD_ENDS: usize = 256;

/// One bid's place in a search.
#[derive(Default)]
struct Level {
    bid: usize,
    /// For each of its demands, the most that later bids can take and so shut it out.
    later: Vec<u64>,
    /// Whether a later bid can shut it out by taking another stance.
    may_yield: bool,
    /// Bids whose room nothing after this level can change.
    settled: Vec<usize>,
    /// Symmetries that have a pair completed here.
    mirrored: Vec<usize>,
}

/// A depth-first search over bids that depend on each other.
pub(super) struct Search {
    mode: Mode,
    levels: Vec<Level>,
    /// As pairs of levels, the lower first, sorted.
    symmetries: Vec<Vec<(usize, usize)>>,
    leaders: Vec<usize>,
}

impl Search {
    pub fn split(contest: &mut Contest, mode: Mode, symmetries: &[Symmetry]) -> Vec<Search> {
        let (bids, standings) = (contest.bids.len(), contest.standings());
        let most: Vec<u64> = (0..bids).map(|bid| contest.room(bid)).collect();
        // Higher rules go first, so that they bound the lower ones.
        let mut order: Vec<usize> = (0..bids).collect();
        order.sort_by_key(|&bid| (contest.bids[bid].owner, standings[bid].0));
        let mut rivals = vec![Vec::new(); contest.pools.len()];
        for &bid in &order {
            contest
                .demands_of(bid)
                .iter()
                .for_each(|&demand| rivals[demand.pool as usize].push((bid, demand)));
        }
        let mut parts = UnionFind::new(bids);
        for (rivals, pool) in rivals.iter_mut().zip(&contest.pools) {
            let wanted: u128 =
                rivals.iter().map(|(bid, demand)| u128::from(most[*bid] * demand.need)).sum();
            if wanted <= pool.left.into()
                && rivals.iter().all(|rival| rival.1.stance == rivals[0].1.stance)
            {
                rivals.clear();
            }
            rivals.iter().for_each(|rival| _ = parts.union(rivals[0].0, rival.0));
        }
        let tied = order
            .iter()
            .filter(|&&bid| mode == Mode::Minimal || contest.bids[bid].vertex.is_some());
        let neighbours = tied
            .clone()
            .zip(tied.skip(1))
            .filter(|(a, b)| contest.bids[**a].owner == contest.bids[**b].owner);
        neighbours.for_each(|(&a, &b)| _ = parts.union(a, b));
        for symmetry in symmetries {
            symmetry
                .iter()
                .flat_map(|pair| [pair.0, pair.1])
                .for_each(|bid| _ = parts.union(symmetry[0].0 as usize, bid as usize));
        }

        let mut searches: Vec<Search> = Vec::new();
        // For each bid, its search and its level there.
        let (mut places, mut numbers) = (vec![(0, 0); bids], vec![None; bids]);
        for &bid in &order {
            let number = *numbers[parts.find_mut(bid)].get_or_insert_with(|| {
                searches.push(Search {
                    mode,
                    levels: Vec::new(),
                    symmetries: Vec::new(),
                    leaders: Vec::new(),
                });
                searches.len() - 1
            });
            places[bid] = (number, searches[number].levels.len());
            searches[number].levels.push(Level { bid, ..Level::default() });
            searches[number].leaders.extend(standings[bid].1.then_some(bid));
        }
        let mut to_come: Vec<u128> = rivals
            .iter()
            .map(|rivals| {
                rivals.iter().map(|(bid, demand)| u128::from(most[*bid] * demand.need)).sum()
            })
            .collect();
        for &bid in &order {
            let (search, at) = (&mut searches[places[bid].0], places[bid].1);
            let below = contest.bids[bid]
                .vertex
                .filter(|_| standings[bid].1)
                .map(|vertex| contest.ranking.below(vertex));
            let mut last = at;
            for demand in contest.demands_of(bid) {
                let (rivals, to_come) =
                    (&rivals[demand.pool as usize], &mut to_come[demand.pool as usize]);
                *to_come = to_come.saturating_sub((most[bid] * demand.need).into());
                // Under weak priority, what lower rules take does not excuse a higher one.
                let lower = below.iter().flat_map(|below| {
                    rivals.iter().filter(|rival| {
                        contest.bids[rival.0].vertex.is_some_and(|vertex| below.contains(&vertex))
                    })
                });
                let excused: u128 =
                    lower.map(|(bid, demand)| u128::from(most[*bid] * demand.need)).sum();
                search.levels[at].later.push((*to_come - excused).try_into().unwrap_or(u64::MAX));
                search.levels[at].may_yield |= demand.stance.is_some() && !rivals.is_empty();
                last = rivals.last().map_or(last, |rival| last.max(places[rival.0].1));
            }
            search.levels[last].settled.push(bid);
        }
        for symmetry in symmetries.iter().filter(|symmetry| !symmetry.is_empty()) {
            let search = &mut searches[places[symmetry[0].0 as usize].0];
            let levels =
                symmetry.iter().map(|&(a, b)| (places[a as usize].1, places[b as usize].1));
            let mut pairs: Vec<_> = levels.map(|(a, b)| (a.min(b), a.max(b))).collect();
            pairs.sort_unstable();
            pairs
                .iter()
                .for_each(|pair| search.levels[pair.1].mirrored.push(search.symmetries.len()));
            search.symmetries.push(pairs);
        }
        searches
    }

    /// The fewest uses after which later bids could still leave no room, given that it has none yet.
    fn fewest(&self, contest: &Contest, level: &Level) -> u64 {
        let demands = contest
            .demands_of(level.bid)
            .iter()
            .zip(&level.later)
            .filter(|(demand, _)| demand.need > 0);
        let fewest = demands.map(|(demand, later)| {
            contest.pools[demand.pool as usize].left.saturating_sub(*later) / demand.need
        });
        fewest.min().filter(|_| self.mode.is_maximal()).unwrap_or(0)
    }

    fn holds_at(&self, contest: &Contest, at: usize) -> bool {
        let level = &self.levels[at];
        let times = |level: usize| contest.bids[self.levels[level].bid].times;
        let is_greatest = |&symmetry: &usize| {
            let known = self.symmetries[symmetry].iter().take_while(|pair| pair.1 <= at);
            known
                .map(|&(a, b)| times(a).cmp(&times(b)))
                .find(|order| order.is_ne())
                .is_none_or(|order| order.is_gt())
        };
        (!self.mode.is_maximal() || level.settled.iter().all(|&bid| contest.room(bid) == 0))
            && level.mirrored.iter().all(is_greatest)
    }

    fn holds_in_the_end(&mut self, contest: &mut Contest) -> bool {
        let mut owners =
            self.levels.chunk_by(|a, b| contest.bids[a.bid].owner == contest.bids[b.bid].owner);
        let acts_if_it_can = |levels: &[Level]| {
            levels.iter().any(|level| contest.bids[level.bid].times > 0)
                || levels.iter().all(|level| contest.room(level.bid) == 0)
        };
        (self.mode != Mode::Minimal || owners.all(acts_if_it_can))
            && contest.respects_priority(&Pairing::default(), &mut self.leaders)
    }

    /// Leaves the contest with nothing used.
    pub fn run(&mut self, contest: &mut Contest, allowance: &Allowance) -> (Vec<Pick>, bool) {
        let mut picks = Vec::new();
        // For each level entered, the fewest uses to try.
        let mut floors: Vec<u64> = Vec::new();
        let mut descend = true;
        for _ in 0..allowance.choices.saturating_add(self.levels.len()).saturating_mul(DEAD_ENDS) {
            let mut bytes = 0;
            if descend && floors.len() == self.levels.len() {
                if self.holds_in_the_end(contest) {
                    let uses = self
                        .levels
                        .iter()
                        .map(|level| (level.bid as u32, contest.bids[level.bid].times));
                    let pick: Pick = uses.filter(|used| used.1 > 0).collect();
                    bytes = 32 + size_of_val(&pick[..]);
                    picks.push(pick);
                }
                descend = false;
            } else if descend {
                let level = &self.levels[floors.len()];
                floors.push(self.fewest(contest, level));
                contest.raise(level.bid, u64::MAX);
                descend = self.holds_at(contest, floors.len() - 1);
            } else {
                let Some(&floor) = floors.last() else { return (picks, true) };
                let level = &self.levels[floors.len() - 1];
                let times = contest.bids[level.bid].times;
                let fewer = if times > floor {
                    Some(times - 1)
                } else {
                    (times > 0 && level.may_yield).then_some(0)
                };
                contest.set(level.bid, fewer.unwrap_or(0));
                match fewer {
                    Some(_) => descend = self.holds_at(contest, floors.len() - 1),
                    None => _ = floors.pop(),
                }
            }
            if picks.len() > allowance.choices || !(allowance.go_on)(bytes) {
                break;
            }
        }
        self.levels.iter().for_each(|level| contest.set(level.bid, 0));
        (picks, false)
    }
}
