//! Proportional sharing: the selection stage of DCBA (Martínez-del-Amor et al., "DCBA: Simulating
//! Population Dynamics P Systems with Proportional Object Distribution").

use rand::seq::SliceRandom;

use super::contest::Contest;
use super::dealing::Table;
use crate::random::Rng;

/// How often the distribution is made: the paper's accuracy, as its simulators set it.
const ACCURACY: usize = 2;

/// Keeps a share that is exactly whole from being rounded down.
const NUDGE: f64 = 1.0 + 1e-13;

impl Contest {
    /// An object goes to the bids that need k copies of it in proportion to 1/k. What rounding
    /// and scarcer objects leave over then goes to the bids in random order.
    pub(super) fn distribute(&mut self, table: &mut Table, rng: &mut Rng) {
        for round in 0..ACCURACY {
            self.thin_out(table);
            let Table { players, pressures } = table;
            // The order matters before the end only if bids disagree on a charge; the first wins.
            if round == 0 {
                players.shuffle(rng);
            }
            let demands = players
                .iter()
                .flat_map(|&(bid, _)| self.demands_of(bid))
                .filter(|demand| demand.need > 0);
            demands.for_each(|demand| {
                pressures[demand.pool as usize].weight += 1.0 / demand.need as f64
            });
            for (bid, allowed) in players.iter_mut() {
                for demand in self.demands_of(*bid).iter().filter(|demand| demand.need > 0) {
                    let (pool, need) = (demand.pool as usize, demand.need as f64);
                    let uses = self.pools[pool].left as f64 * NUDGE
                        / (need * need * pressures[pool].weight);
                    *allowed = (uses as u64).min(*allowed);
                }
            }
            players.iter().for_each(|&(bid, allowed)| self.raise(bid, allowed));
        }
        table.players.iter().for_each(|&(bid, _)| self.raise(bid, u64::MAX));
    }
}
