//! What the matching of a membrane has read outside it.

use std::sync::Mutex;

use super::claims::bound_links;
use super::site::Site;
use crate::choose::{Claim, Resource};
use crate::program::LabelId;
use crate::program::rule::{Place, Rule};
use crate::store::Tree;

/// Something beyond a membrane that its rules can depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Subject {
    /// Which membranes have it. This and the next are read as 1, and are 0 after any change.
    Label(LabelId),
    Values(u32),
    Charge(u32),
    Count(u32, u64),
}

/// That a subject was at least some number, or that it was not.
pub(super) type Reading = (Subject, bool, u64);

/// What the matching of one membrane has read.
#[derive(Debug, Default)]
pub(crate) struct Readings(Mutex<Vec<Reading>>);

impl Readings {
    pub(super) fn drain(&mut self) -> impl Iterator<Item = Reading> {
        self.0.get_mut().expect("no thread has panicked").drain(..)
    }

    fn add(&self, readings: impl IntoIterator<Item = Reading>) {
        self.0.lock().expect("no thread has panicked").extend(readings);
    }

    /// A change of parent or children is a change of the membrane itself.
    #[cold]
    pub fn of_place(&self, site: &Site, place: &Place, variables: &[i64]) {
        let label = place.label().filter(|_| place.is_afar() && !place.is_unique());
        let label = label.map(|label| label.eval(&site.moment.program.labels, variables));
        label.inspect(|&label| self.of_label(label));
    }

    #[cold]
    pub fn of_label(&self, label: LabelId) {
        self.add([(Subject::Label(label), true, 1)]);
    }

    #[cold]
    pub fn of_charge(&self, tree: &Tree, region: u32) {
        let (subject, charge) = (Subject::Charge(region), tree.node(region).charge as u64);
        self.add([(subject, true, charge), (subject, false, charge + 1)]);
    }

    #[cold]
    pub fn of_claims(&self, site: &Site, rule: &Rule, variant: &[i64], claims: &[Claim]) {
        self.add(claims.iter().filter_map(|&Claim { key, need, have, .. }| match key {
            (region, Resource::Object(object)) if region != site.region => {
                Some((Subject::Count(region, object), have >= need, need))
            }
            _ => None,
        }));
        if !rule.extras().binders.is_empty() {
            self.add(bound_links(rule, variant).map(|link| (Subject::Values(link.1), true, 1)));
        }
    }
}
