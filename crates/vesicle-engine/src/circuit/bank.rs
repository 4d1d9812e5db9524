//! Stepping many islands that are wired alike: each gate works on a row of counts at once.

use super::{Gate, Meaning, Net, Shard, Stretch, Wire, part};
use crate::store::{add_multiples, keep_where, lower_to_quotient, survey};

impl Shard {
    /// The copies of a plain net, with the slots of each in turn.
    pub(super) fn bank(net: Net, slots: Vec<(u32, Meaning)>) -> Shard {
        let changes = net.gates.iter().flat_map(|gate| part(&net.wires, &gate.changes));
        let gain =
            changes.fold(0u64, |sum, wire| sum.saturating_add((wire.1 as i64).max(0) as u64));
        Shard { copies: slots.len() / net.slots, slots, net, gain, ..Shard::default() }
    }
}

/// Buffers that are kept from step to step.
#[derive(Debug, Default)]
pub(super) struct Rows {
    /// For each gate of a phase, its uses in each island.
    uses: Vec<u64>,
    holds: Vec<u64>,
}

impl Rows {
    /// Makes up to `most` steps. `None` if a count might overflow.
    pub fn advance(&mut self, bank: &Shard, counts: &mut [u64], most: u64) -> Option<Stretch> {
        let (net, width, mut stretch) = (&bank.net, bank.copies, Stretch::default());
        // No count is above the ceiling, so the kernels need not look for overflow.
        let mut ceiling = u64::MAX;
        while stretch.steps < most {
            let before = stretch.uses;
            for gates in &net.triggers {
                self.uses.resize(gates.len() * width, 0);
                self.holds.resize(width, 0);
                for (&(trigger, gate), uses) in gates.iter().zip(self.uses.chunks_mut(width)) {
                    net.fit(&net.gates[gate as usize], trigger, counts, uses, &mut self.holds);
                }
                let (used, most_uses) = survey(&self.uses);
                let growth = most_uses.checked_mul(bank.gain).filter(|_| bank.gain < u64::MAX)?;
                ceiling = (ceiling.checked_add(growth))
                    .or_else(|| survey(counts).1.checked_add(growth))?;
                stretch.uses += used;
                for (&(_, gate), uses) in gates.iter().zip(self.uses.chunks(width)) {
                    for &(slot, change) in part(&net.wires, &net.gates[gate as usize].changes) {
                        let row = &mut counts[slot as usize * width..][..width];
                        add_multiples(row, uses, change as i64);
                    }
                }
            }
            if stretch.uses == before {
                break;
            }
            stretch.steps += 1;
        }
        Some(stretch)
    }
}

impl Net {
    /// Sets `uses` to how often a gate fits in each island.
    fn fit(&self, gate: &Gate, trigger: u32, counts: &[u64], uses: &mut [u64], holds: &mut [u64]) {
        let width = uses.len();
        let row = |slot: u32| &counts[slot as usize * width..][..width];
        let lower = |uses: &mut [u64], wires: &[Wire]| {
            wires.iter().for_each(|&(slot, need)| lower_to_quotient(uses, row(slot), need))
        };
        if gate.takes_trigger && gate.cap == u64::MAX {
            uses.copy_from_slice(row(trigger));
        } else {
            uses.fill(gate.cap);
            lower(uses, &[(trigger, gate.takes_trigger.into())]);
        }
        lower(uses, part(&self.wires, &gate.needs));
        for (wires, wanted) in part(&self.tests, &gate.tests) {
            holds.fill(1);
            lower(holds, part(&self.wires, wires));
            keep_where(uses, holds, (*wanted).into());
        }
    }
}
