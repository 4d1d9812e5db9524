//! What a step did, as data. None of it is gathered unless it is asked for.

use smol_str::SmolStr;
use vesicle_model::Charge;

use crate::program::alphabet::{Indices, ObjectId};
use crate::program::{LabelId, RuleId};
use crate::step::{Configuration, Delta};
use crate::store::{Holdings, Valued};
use crate::view::Region;

/// One step of a run.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// Counted from 1.
    pub number: u64,
    /// The phases in which a rule was used; one if the system declares none.
    pub phases: Vec<Phase>,
}

/// One phase of a step.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Phase {
    /// Its name, if the system declares phases.
    pub name: Option<SmolStr>,
    /// Sorted by region, rule and indices.
    pub uses: Vec<Use>,
    /// One for each region that lost or gained objects, sorted.
    pub changes: Vec<Change>,
    /// In the order in which they take effect, after the changes.
    pub restructured: Vec<Restructure>,
}

/// The uses of one instance of a rule in one region.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Use {
    /// The region that the rule belongs to.
    pub region: Region,
    /// That region's label.
    pub label: LabelId,
    /// The rule.
    pub rule: RuleId,
    /// The values of its generator's variables.
    pub indices: Indices,
    /// How often it was used.
    pub times: u64,
    /// The other regions that it drew on or sent to, sorted.
    pub partners: Vec<Region>,
}

/// What one region lost and gained.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    /// The region.
    pub region: Region,
    /// Its label.
    pub label: LabelId,
    /// By ascending id.
    pub consumed: Vec<(ObjectId, u64)>,
    /// By ascending id, arrivals included.
    pub produced: Vec<(ObjectId, u64)>,
    /// Objects with values that left or were rewritten.
    pub values_consumed: Vec<Valued>,
    /// Objects with values that were made or arrived.
    pub values_produced: Vec<Valued>,
}

/// A change to the membrane structure.
#[derive(Clone, Debug, PartialEq)]
pub enum Restructure {
    /// A membrane got another charge.
    Charged {
        /// The membrane.
        region: Region,
        /// Its new charge.
        charge: Charge,
    },
    /// A membrane dissolved.
    Dissolved {
        /// The membrane.
        region: Region,
        /// Its label.
        label: LabelId,
        /// The ancestor that got its objects and children.
        heir: Region,
    },
    /// A membrane was made or, as a first daughter that keeps her mother's id, remade.
    Made {
        /// The membrane.
        region: Region,
        /// How it came about.
        origin: Origin,
        /// Its label.
        label: LabelId,
        /// Where it is.
        parent: Region,
        /// Its charge.
        charge: Charge,
        /// All its objects.
        objects: Vec<(ObjectId, u64)>,
        /// All its objects with values.
        values: Vec<Valued>,
    },
}

/// How a membrane came about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// As a copy of this one, when it or an ancestor divided.
    Division(Region),
    /// As one part of this one.
    Separation(Region),
    /// From nothing.
    Creation,
}

impl Change {
    /// The change that `delta` is about to make to `holdings`.
    pub(crate) fn of(region: u32, label: LabelId, holdings: &Holdings, delta: &Delta) -> Change {
        let [consumed, produced] = [&delta.taken, &delta.given].map(|batch| {
            let entries = batch.spelled_out(&holdings.objects).into_iter();
            entries.map(|(object, count)| (ObjectId(object), count)).collect()
        });
        let values_consumed =
            delta.values_taken.iter().map(|taken| holdings.values[taken.1].clone()).collect();
        let values_produced = delta.values_given.clone();
        Change {
            region: region.into(),
            label,
            consumed,
            produced,
            values_consumed,
            values_produced,
        }
    }
}

impl Restructure {
    pub(crate) fn made(configuration: &Configuration, region: u32, origin: Origin) -> Restructure {
        let (node, contents) =
            (configuration.tree.node(region), &configuration.contents[region as usize]);
        Restructure::Made {
            region: region.into(),
            origin,
            label: node.label,
            parent: node.parent.into(),
            charge: node.charge,
            objects: contents.entries().map(|(object, count)| (ObjectId(object), count)).collect(),
            values: contents.values().iter().cloned().collect(),
        }
    }
}

/// Sorts `items` and folds each into the first that has its key.
fn merge<T, K: Ord>(
    items: &mut Vec<T>,
    key: impl Fn(&T) -> K,
    mut fold: impl FnMut(&mut T, &mut T),
) {
    items.sort_by_key(&key);
    items.dedup_by(|later, kept| {
        let same = key(later) == key(kept);
        if same {
            fold(kept, later);
        }
        same
    });
}

impl Phase {
    /// Gives the events a form that does not depend on the order in which they were gathered.
    pub(crate) fn normalise(&mut self) {
        merge(
            &mut self.uses,
            |used| (used.region, used.rule, used.indices.clone()),
            |kept, more| {
                kept.times = kept.times.saturating_add(more.times);
                kept.partners.append(&mut more.partners);
            },
        );
        for used in &mut self.uses {
            merge(&mut used.partners, |partner| *partner, |_, _| {});
        }
        merge(
            &mut self.changes,
            |change| change.region,
            |kept, more| {
                kept.produced.append(&mut more.produced);
                kept.values_produced.append(&mut more.values_produced);
            },
        );
        for counts in
            self.changes.iter_mut().flat_map(|change| [&mut change.consumed, &mut change.produced])
        {
            // The step succeeded, so no sum passes what a region can hold.
            merge(counts, |entry| entry.0, |kept, more| kept.1 += more.1);
        }
        self.changes.retain(|change| {
            change.consumed.len()
                + change.produced.len()
                + change.values_consumed.len()
                + change.values_produced.len()
                > 0
        });
        let charged = self
            .restructured
            .iter()
            .take_while(|event| matches!(event, Restructure::Charged { .. }))
            .count();
        self.restructured[..charged].sort_by_key(|event| match event {
            Restructure::Charged { region, .. }
            | Restructure::Dissolved { region, .. }
            | Restructure::Made { region, .. } => *region,
        });
    }
}
