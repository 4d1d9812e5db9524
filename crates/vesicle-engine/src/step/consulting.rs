//! A phase in which some contests are chosen from agendas.

use super::agenda::{Journal, Scope};
use super::fault::Fault;
use super::{Configuration, Moment, Stepper};
use crate::store::Tree;

impl Stepper {
    #[inline(never)]
    pub(super) fn phase_with_agendas(
        &mut self,
        moment: &Moment,
        configuration: &mut Configuration,
    ) -> Result<bool, Fault> {
        let (room, chosen) = (self.ledger.room(moment.memory), &mut self.chosen);
        if !moment.program.joint_labels[moment.phase].is_empty()
            && self.agendas.choose(Scope::Joint, moment, configuration, room, chosen)
        {
            self.plan.grant(moment, configuration, chosen, chosen.used())?;
            self.plan.aloof = Some(chosen.aloof.clone());
            self.awake.extend(self.plan.regions().chain(chosen.aloof.iter().copied()));
            self.tidy_awake();
            if !self.slumbering.contains(&moment.phase) {
                self.slumbering.push(moment.phase);
            }
        } else {
            self.decide_jointly(moment, configuration)?;
        }
        for scope in self.agendas.scopes_in(moment, &self.awake) {
            let stage = |region| moment.stage(configuration.tree.node(region).label);
            let is_held = match scope {
                Scope::Exposed(it) => stage(it).halves.is_some() && !self.plan.involves(it),
                Scope::Local(region) => !stage(region).local.is_empty(),
                Scope::Joint => false,
            };
            if is_held && self.agendas.choose(scope, moment, configuration, room, &mut self.chosen)
            {
                self.plan.settled.push((scope, self.chosen.to_found()));
            }
        }
        let journaled = !self.agendas.is_empty();
        configuration.tree.moves = journaled.then(Vec::new);
        self.follow_plan(&Moment { journaled, ..*moment }, configuration)
    }

    /// Is called while just the regions that the phase has changed are awake.
    pub(super) fn update_agendas(&mut self, moment: &Moment, configuration: &mut Configuration) {
        let moves = configuration.tree.moves.take().unwrap_or_default();
        self.workers.iter_mut().for_each(|worker| self.touches.append(worker.touches()));
        self.touches.sort_unstable();
        self.touches.dedup();
        let journal = Journal { regions: &self.awake, touches: &self.touches, moves: &moves };
        self.agendas.update(moment, configuration, self.ledger.room(moment.memory), journal);
        self.touches.clear();
    }

    /// Wakes all that have exposed rules, if an agenda has last seen to those.
    pub(super) fn end_slumber(&mut self, moment: &Moment, tree: &Tree) {
        if self.slumbering.extract_if(.., |phase| *phase == moment.phase).count() > 0 {
            let labels = moment.program.joint_labels[moment.phase].iter();
            let exposed = labels.filter(|&&label| moment.stage(label).halves.is_some());
            self.awake.extend(exposed.flat_map(|&label| tree.with_label(label)));
        }
    }
}
