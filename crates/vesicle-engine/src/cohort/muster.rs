//! Moving crowds of membranes out of a configuration into cohorts, and back.

use hashbrown::{HashMap, HashSet};
use rayon::prelude::*;

use super::forecast::is_wary;
use super::members::{Cohort, SIZE, Standing};
use super::{Cohorts, map};
use crate::program::ranges::Ranges;
use crate::program::rule::{LabelRef, Place};
use crate::program::{Kind, LabelId, Program};
use crate::step::{Configuration, Ledger, Stepper};
use crate::store::{Contents, Tree};
use crate::tuning::Tuning;

/// The labels of which there are many membranes, all leaves, that no rule reaches into.
fn crowded_labels(program: &Program, tree: &Tree, least: usize) -> Vec<LabelId> {
    let mut labels: Vec<LabelId> =
        program.labels().filter(|&label| tree.with_label(label).nth(least - 1).is_some()).collect();
    if labels.is_empty() {
        return labels;
    }
    let (mut fixed, mut computed, mut reach_in) = (HashSet::new(), HashSet::new(), HashSet::new());
    for (number, kind) in program.kinds.iter().enumerate() {
        for link in kind.rules.iter().flat_map(|rule| &*rule.links) {
            match link.place.label() {
                Some(LabelRef::Fixed(label)) => fixed.insert(*label),
                Some(LabelRef::Computed(label)) => computed.insert(label.0.as_str()),
                None => matches!(link.place, Place::Child(_)) && reach_in.insert(number),
            };
        }
    }
    let is_apart = |region: u32| {
        let parent = program.labels.get(tree.node(tree.node(region).parent).label);
        tree.children(region).next().is_none() && !reach_in.contains(&parent.kind)
    };
    labels.retain(|&label| {
        !fixed.contains(&label)
            && !computed.contains(program.label(label).name())
            && tree.with_label(label).all(is_apart)
    });
    labels
}

/// The ranges of objects that the rules read which a member's ceilings could hide.
fn wary_ranges(kind: &Kind) -> Ranges {
    let rules =
        (0..).zip(&kind.rules).filter(|(position, rule)| is_wary(rule) || kind.ranks(*position));
    Ranges::within(1, rules.flat_map(|rule| rule.1.read()).map(|term| term.reach).collect())
}

impl Cohorts {
    /// Takes the crowds out of the configuration, if it has any that suit.
    pub fn muster(
        program: &Program,
        tuning: &Tuning,
        stepper: &mut Stepper,
        Configuration { tree, contents }: &mut Configuration,
    ) -> Option<Cohorts> {
        let suits =
            program.mode.is_maximal() && program.phase_count() == 1 && program.carriers.is_empty();
        let labels = suits.then(|| crowded_labels(program, tree, tuning.cohort))?;
        let is_crowded = |label: LabelId| labels.binary_search(&label).is_ok();
        // Only cohorts may change the structure, since their members are not in it.
        let restructures = |kind: &Kind| {
            let mut others = kind.labels.iter().filter(|&&label| !is_crowded(label));
            others.any(|&label| tree.with_label(label).next().is_some())
                && kind.rules.iter().any(|rule| rule.extras().effect.is_some())
        };
        if labels.is_empty() || program.kinds.iter().any(restructures) {
            return None;
        }
        let standing = |proxy: u32| {
            let node = tree.node(proxy);
            Standing {
                label: node.label,
                parent: node.parent,
                charge: node.charge,
                proxy,
                asleep: false,
            }
        };
        let mut members: Vec<u32> =
            labels.iter().flat_map(|&label| tree.with_label(label)).collect();
        members.sort_by_key(|&member| standing(member).key());
        let alike = members.chunk_by(|&a, &b| standing(a).key() == standing(b).key());
        let chunks: Vec<&[u32]> = alike.flat_map(|members| members.chunks(SIZE)).collect();
        if chunks.len() * tuning.cohort > 4 * members.len() {
            return None;
        }
        let gather = |members: &[u32]| Cohort::gather(standing(members[0]), members, contents);
        let cohorts = chunks.into_par_iter().map(gather).collect::<Option<Vec<_>>>()?;

        members.iter().for_each(|&member| contents[member as usize] = Contents::default());
        stepper.wake_only(|region| !is_crowded(tree.node(region).label));
        let mut wary = HashMap::new();
        for &label in &labels {
            tree.hide(label);
            wary.entry(program.labels.get(label).kind)
                .or_insert_with(|| wary_ranges(program.kind(label)));
        }
        let credit = members.len() as u64;
        Some(Cohorts {
            cohorts,
            labels,
            wary,
            retired: Vec::new(),
            births: Vec::new(),
            regions: tree.len(),
            credit,
            cells_checked: 0,
        })
    }

    /// Puts the contents of some cohorts back into the configuration.
    pub(super) fn retire(
        &mut self,
        mut cohorts: Vec<Cohort>,
        parallel: bool,
        contents: &mut Vec<Contents>,
    ) {
        // A few at a time, so that rows take the room that columns have left.
        while !cohorts.is_empty() {
            contents.resize_with(self.regions, Contents::default);
            let few =
                cohorts.split_off(cohorts.len().saturating_sub(16 * rayon::current_num_threads()));
            let unfold = |cohort: Cohort| (cohort.rows(), cohort.standing, cohort.members);
            for (rows, standing, members) in map(few, parallel, unfold) {
                members.iter().zip(rows).for_each(|(&member, row)| contents[member as usize] = row);
                self.retired.push((standing, members));
            }
        }
    }

    /// Puts the members back, with those born since.
    pub fn disband(mut self, stepper: &mut Stepper, configuration: &mut Configuration) {
        let (cohorts, births) =
            (std::mem::take(&mut self.cohorts), std::mem::take(&mut self.births));
        let Configuration { tree, contents } = configuration;
        tree.reveal(&self.labels);
        rayon::join(
            || self.retire(cohorts, true, contents),
            || {
                births
                    .into_iter()
                    .for_each(|(label, parent, count)| tree.add_many(label, parent, count))
            },
        );
        for (standing, members) in self.retired {
            members.iter().for_each(|&member| tree.set_charge(member, standing.charge));
            stepper.wake(if standing.asleep { &[] } else { &members });
        }
        stepper.tidy_awake();
        stepper.ledger = Ledger::default();
    }
}
