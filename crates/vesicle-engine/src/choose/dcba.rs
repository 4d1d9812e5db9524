//! Proportional sharing: the selection stage of DCBA (Martínez-del-Amor et al., "DCBA: Simulating
//! Population Dynamics P Systems with Proportional Object Distribution").

use rand::seq::SliceRandom;

use super::contest::Contest;
use super::dealing::Table;
use super::enumerate::Allowance;
use crate::random::Rng;

/// How often the distribution is made: the paper's accuracy, as its simulators set it.
const ACCURACY: usize = 2;

/// Keeps a share that is exactly whole from being rounded down.
const NUDGE: f64 = 1.0 + 1e-13;

type Outcomes = indexmap::IndexSet<Vec<u64>, hashbrown::DefaultHashBuilder>;

impl Contest {
    /// Distributes, and then gives what rounding and scarcer objects leave over to the bids in
    /// random order.
    pub(super) fn distribute(&mut self, table: &mut Table, rng: &mut Rng) {
        for round in 0..=ACCURACY {
            self.allot(table, round);
            // Shares fit together, so the order matters early only if bids disagree on a charge.
            let players = &mut table.players;
            if round == ACCURACY
                || players
                    .iter()
                    .any(|&(bid, _)| self.demands_of(bid).iter().any(|demand| demand.need == 0))
            {
                players.shuffle(rng);
            }
            players.iter().for_each(|&(bid, allowed)| self.raise(bid, allowed));
        }
    }

    /// Sets the uses that each player may add in a round. Before the last, an object goes to the
    /// bids that need k copies of it in proportion to 1/k.
    fn allot(&mut self, table: &mut Table, round: usize) {
        table.players.sort_unstable();
        self.thin_out(table, false);
        let Table { players, pressures } = table;
        let players = if round < ACCURACY { &mut players[..] } else { &mut [] };
        let counted = |bid| self.demands_of(bid).iter().filter(|demand| demand.need > 0);
        for demand in players.iter().flat_map(|&(bid, _)| counted(bid)) {
            pressures[demand.pool as usize].weight += 1.0 / demand.need as f64;
        }
        for (bid, allowed) in players {
            for demand in counted(*bid) {
                let (pool, need) = (demand.pool as usize, demand.need as f64);
                let uses =
                    self.pools[pool].left as f64 * NUDGE / (need * need * pressures[pool].weight);
                *allowed = (uses as u64).min(*allowed);
            }
        }
    }

    /// The uses of each bid that [`Self::distribute`] can end with, and whether those are all.
    pub fn distributions(&mut self, allowance: &Allowance) -> (Vec<Vec<u64>>, bool) {
        self.open();
        let (mut table, mut complete) = (Table::default(), true);
        table.pressures.resize(self.pools.len(), Default::default());
        let mut outcomes = Outcomes::from_iter([vec![0; self.bids.len()]]);
        for round in 0..=ACCURACY {
            for before in std::mem::take(&mut outcomes) {
                self.set_all(&before);
                table.players = (0..self.bids.len()).map(|bid| (bid, 0)).collect();
                self.allot(&mut table, round);
                complete &= self.in_every_order(&mut table, &mut outcomes, allowance);
            }
        }
        (outcomes.into_iter().collect(), complete)
    }

    /// Adds what comes of raising the players in every order. Returns whether it got through.
    fn in_every_order(
        &mut self,
        table: &mut Table,
        outcomes: &mut Outcomes,
        allowance: &Allowance,
    ) -> bool {
        let mut open = vec![(Vec::from_iter(self.outcome()), std::mem::take(&mut table.players))];
        let mut seen = hashbrown::HashSet::new();
        while let Some((before, players)) = open.pop() {
            self.set_all(&before);
            table.players = players;
            self.thin_out(table, true);
            let settled = Vec::from_iter(self.outcome());
            for (position, &(bid, allowed)) in table.players.iter().enumerate() {
                self.raise(bid, allowed);
                let others = [&table.players[..position], &table.players[position + 1..]].concat();
                let next = (Vec::from_iter(self.outcome()), others);
                self.set(bid, settled[bid]);
                if !(allowance.go_on)(48 * settled.len())
                    || seen.len() / settled.len() > allowance.choices
                {
                    return false;
                }
                open.extend(seen.insert(next.clone()).then_some(next));
            }
            outcomes.extend(table.players.is_empty().then_some(settled));
        }
        true
    }
}
