//! Which gates need no contest after all.

use vesicle_model::Charge;

use super::{Shard, part};
use crate::choose::Demand;

impl Shard {
    /// With the partners known, a gate or block often turns out to share nothing with another
    /// that fits under the same charge. It is then used as often as it fits, and a contest would
    /// draw no differently without it.
    pub(super) fn excuse_the_rivalless(&mut self) {
        for triggers in &self.net.triggers {
            let gates = triggers.iter().map(|trigger| trigger.1 as usize);
            let (mut last, mut shared) =
                (vec![None; 3 * self.slots.len()], vec![false; 3 * self.slots.len()]);
            for (case, demand) in gates.clone().flat_map(|gate| self.cases(gate)) {
                let earlier = last[case].replace(demand.stance);
                shared[case] |=
                    earlier.is_some_and(|stance| stance.is_none() || stance != demand.stance);
            }
            let alone = gates.filter(|&gate| self.cases(gate).all(|(case, _)| !shared[case]));
            for gate in Vec::from_iter(alone) {
                let detail = &mut self.details[gate];
                if detail.vertex.is_none() {
                    (detail.contested, detail.joint) = (false, false);
                    self.net.gates[gate].role = detail.role();
                }
            }
        }
    }

    /// A gate's demands, each once for every charge of its slot's region that the gate allows,
    /// with a number for that slot and charge.
    fn cases(&self, gate: usize) -> impl Iterator<Item = (usize, &Demand)> {
        let detail = &self.details[gate];
        part(&self.demands, &detail.demands).iter().flat_map(move |demand| {
            let slot = demand.pool as usize;
            let needed = detail.conditions.iter().find(|needed| needed.0 == self.slots[slot].0);
            let allowed = Charge::ALL
                .into_iter()
                .filter(move |&charge| needed.is_none_or(|it| it.1 == charge));
            allowed.map(move |charge| (3 * slot + charge as usize, demand))
        })
    }
}
