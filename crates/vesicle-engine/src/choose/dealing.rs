//! A random maximal choice, in time that does not depend on the counts.
//!
//! Each scarce resource is dealt evenly among the bids that want it, and each bid is used as
//! often as its shares allow. Any maximal choice can come out of that first deal. It is repeated
//! while it knocks bids out, and what is left then goes to the bids in random order.

use rand::seq::SliceRandom;

use super::claim::Stance;
use super::contest::Contest;
use crate::program::rule::quotient;
use crate::random::{Rng, deal, share_of};

/// Bounds the time when bids drop out one by one.
const MOST_DEALS: usize = 32;

/// What the players together want of one pool.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pressure {
    /// What is left if all get their way; `None` if there is not enough, or they disagree.
    slack: Option<u64>,
    stance: Option<Stance>,
    /// The players that have not had their share, and what is left to deal them.
    waiting: u64,
    undealt: u64,
    /// For DCBA, the sum of the players' weights.
    pub weight: f64,
}

/// Buffers that are kept from step to step.
#[derive(Debug, Default)]
pub(super) struct Table {
    /// Each player's bid and the uses that it may still get.
    pub players: Vec<(usize, u64)>,
    pub pressures: Vec<Pressure>,
}

impl Contest {
    /// Raises `bids` at random until none of them fits once more.
    pub(super) fn fill(&mut self, bids: impl Iterator<Item = usize>, rng: &mut Rng) {
        let mut table = std::mem::take(&mut self.table);
        table.players.clear();
        table.players.extend(bids.map(|bid| (bid, 0)));
        table.pressures.resize(self.pools.len(), Pressure::default());
        if self.proportional {
            self.distribute(&mut table, rng);
        } else {
            self.deal_out(&mut table, rng);
        }
        self.table = table;
    }

    /// Drops the players that do not fit, and those that have no rival after using them to the
    /// full. So a bid without a rival has no part in the draws of the others. If `capped`, a player
    /// gets no more than it is listed with.
    pub(super) fn thin_out(&mut self, Table { players, pressures }: &mut Table, capped: bool) {
        players.retain_mut(|(bid, room)| {
            *room = self.room(*bid).min(if capped { *room } else { u64::MAX });
            for demand in self.demands_of(*bid).iter().filter(|_| *room > 0) {
                let (left, stance) = (self.pools[demand.pool as usize].left, demand.stance);
                pressures[demand.pool as usize] =
                    Pressure { slack: Some(left), stance, waiting: 0, undealt: left, weight: 0.0 };
            }
            *room > 0
        });
        for &(bid, room) in players.iter() {
            for demand in self.demands_of(bid) {
                let pressure = &mut pressures[demand.pool as usize];
                pressure.slack = pressure
                    .slack
                    .and_then(|slack| slack.checked_sub(room * demand.need))
                    .filter(|_| pressure.stance == demand.stance);
                pressure.waiting += 1;
            }
        }
        players.retain(|&(bid, room)| {
            let free = self
                .demands_of(bid)
                .iter()
                .all(|demand| pressures[demand.pool as usize].slack.is_some());
            if free {
                self.set(bid, self.bids[bid].times.saturating_add(room));
            }
            !free
        });
    }

    fn deal_out(&mut self, table: &mut Table, rng: &mut Rng) {
        let mut before = usize::MAX;
        for deals in 0.. {
            self.thin_out(table, false);
            let playing = table.players.len();
            if playing == 0 || playing == before || deals == MOST_DEALS {
                break;
            }
            before = playing;
            self.deal_round(table, rng);
        }
        self.finish(&mut table.players, rng);
    }

    fn deal_round(&mut self, Table { players, pressures }: &mut Table, rng: &mut Rng) {
        let mut stances = false;
        for (bid, allowed) in players.iter_mut() {
            for demand in self.demands_of(*bid) {
                let pressure = &mut pressures[demand.pool as usize];
                stances |= pressure.slack.is_none() && demand.need == 0;
                if pressure.slack.is_none() && demand.need > 0 {
                    let share = share_of(rng, pressure.undealt, pressure.waiting);
                    (pressure.undealt, pressure.waiting) =
                        (pressure.undealt - share, pressure.waiting - 1);
                    *allowed = quotient(share, demand.need).min(*allowed);
                }
            }
        }
        // The first use to take a stance shuts the others out.
        if stances {
            players.shuffle(rng);
        }
        for &(bid, allowed) in players.iter() {
            self.raise(bid, allowed);
        }
    }

    /// Bids with equal demands go as one, and share what they get evenly.
    fn finish(&mut self, players: &mut [(usize, u64)], rng: &mut Rng) {
        players.sort_unstable_by(|a, b| {
            self.demands_of(a.0).cmp(self.demands_of(b.0)).then(a.0.cmp(&b.0))
        });
        let twins =
            |a: &(usize, u64), b: &(usize, u64)| self.demands_of(a.0) == self.demands_of(b.0);
        let mut teams: smallvec::SmallVec<[_; 32]> = players.chunk_by(twins).collect();
        if self.is_shortlist {
            teams.sort_unstable_by_key(|team| team[0].0);
        }
        teams.shuffle(rng);
        for team in teams {
            deal(rng, self.room(team[0].0), team.len(), |member, share| {
                self.raise(team[member].0, share)
            });
        }
    }
}
