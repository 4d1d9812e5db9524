//! A random maximal choice, in time that does not depend on the counts.
//!
//! Each scarce resource is dealt evenly among the bids that want it, and each bid is used as
//! often as its shares allow. Any maximal choice can come out of that first deal. It is repeated
//! while it knocks bids out, and what is left then goes to the bids in random order.

use rand::seq::SliceRandom;

use super::contest::Contest;
use crate::program::rule::quotient;
use crate::random::{Rng, deal};

/// Bounds the time when bids drop out one by one.
const MOST_DEALS: usize = 32;

/// Buffers that are kept from step to step.
#[derive(Debug, Default)]
pub(super) struct Table {
    /// Each player's bid and the uses that its shares allow.
    pub players: Vec<(usize, u64)>,
    /// For DCBA, the sum of each pool's weights.
    pub weights: Vec<f64>,
    /// Pool, player, need, and share.
    hands: Vec<(u32, u32, u64, u64)>,
}

impl Contest {
    /// Raises `bids` at random until none of them fits once more.
    pub(super) fn fill(&mut self, bids: impl Iterator<Item = usize>, rng: &mut Rng) {
        let mut table = std::mem::take(&mut self.table);
        table.players.clear();
        table.players.extend(bids.map(|bid| (bid, 0)));
        if self.proportional {
            self.distribute(&mut table, rng);
        } else {
            self.deal_out(&mut table, rng);
        }
        self.table = table;
    }

    /// Keeps the players that fit once more, each with its room.
    pub(super) fn drop_stuck(&self, players: &mut Vec<(usize, u64)>) {
        players.retain_mut(|(bid, room)| {
            *room = self.room(*bid);
            *room > 0
        });
    }

    fn deal_out(&mut self, table: &mut Table, rng: &mut Rng) {
        let mut before = usize::MAX;
        for deals in 0.. {
            self.drop_stuck(&mut table.players);
            let playing = table.players.len();
            if playing <= 1 || playing == before || deals == MOST_DEALS {
                break;
            }
            before = playing;
            self.deal_round(table, rng);
        }
        self.finish(&mut table.players, rng);
    }

    fn deal_round(&mut self, Table { players, hands, .. }: &mut Table, rng: &mut Rng) {
        hands.clear();
        let mut stances = false;
        for (player, &(bid, _)) in players.iter().enumerate() {
            for demand in self.demands_of(bid) {
                stances |= demand.stance.is_some();
                hands.extend((demand.need > 0).then_some((
                    demand.pool,
                    player as u32,
                    demand.need,
                    0,
                )));
            }
        }
        hands.sort_unstable_by_key(|hand| (hand.0, hand.1));
        for rivals in hands.chunk_by_mut(|a, b| a.0 == b.0) {
            let left = self.pools[rivals[0].0 as usize].left;
            let wanted: u128 =
                rivals.iter().map(|hand| u128::from(players[hand.1 as usize].1 * hand.2)).sum();
            if wanted <= left.into() {
                rivals.iter_mut().for_each(|hand| hand.3 = u64::MAX);
            } else {
                deal(rng, left, rivals.len(), |rival, share| rivals[rival].3 += share);
            }
        }
        for &(_, player, need, share) in hands.iter() {
            let allowed = &mut players[player as usize].1;
            *allowed = quotient(share, need).min(*allowed);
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
        teams.shuffle(rng);
        for team in teams {
            deal(rng, self.room(team[0].0), team.len(), |member, share| {
                self.raise(team[member].0, share)
            });
        }
    }
}
