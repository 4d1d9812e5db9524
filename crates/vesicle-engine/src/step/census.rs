//! The sequential mode with many membranes: how many applicable instances each has.
//!
//! One instance is used in a step, so few of those numbers change. A membrane is counted again
//! when it changes itself, or when something that it read elsewhere would now read differently.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::sync::Mutex;

use rand::RngExt;
use vesicle_model::{Choice, Diagnostic};

use super::Configuration;
use super::blocks::follows;
use super::claims::bound_links;
use super::found::{Found, Instance};
use super::market::Markets;
use super::site::{Moment, Site};
use crate::choose::{Claim, Ranking, Resource};
use crate::program::LabelId;
use crate::program::rule::{Place, Rule};
use crate::random::Purpose;
use crate::store::{Holdings, Tree};
use crate::sums::Sums;

/// Something beyond a membrane that its rules can depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Subject {
    /// Which membranes have it.
    Label(LabelId),
    Values(u32),
    Charge(u32),
    Count(u32, u64),
}

/// That a subject was at least some number, or that it was not.
type Reading = (Subject, bool, u64);

/// What the matching of one membrane has read.
#[derive(Debug, Default)]
pub(crate) struct Readings(Mutex<Vec<Reading>>);

impl Readings {
    fn add(&self, readings: impl IntoIterator<Item = Reading>) {
        self.0.lock().expect("no thread has panicked").extend(readings);
    }

    /// A change of parent or children is a change of the membrane itself.
    #[cold]
    pub fn of_place(&self, site: &Site, place: &Place, variables: &[i64]) {
        let label = place.label().filter(|_| place.is_afar() && !place.is_unique());
        let label = label.map(|label| label.eval(&site.moment.program.labels, variables));
        self.add(label.map(|label| (Subject::Label(label), true, 0)));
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
            self.add(bound_links(rule, variant).map(|link| (Subject::Values(link.1), true, 0)));
        }
    }
}

/// The census of one phase.
#[derive(Debug, Default)]
struct Roll {
    /// The bids of each region, and their running totals.
    bids: Vec<usize>,
    sums: Sums,
    /// The regions to count again.
    stale: Vec<u32>,
    /// Each with the region that made it. Some no longer matter to that region.
    readings: BTreeSet<(Reading, u32)>,
    /// The number of readings at which it starts afresh, to be rid of those.
    most_readings: usize,
}

impl Roll {
    /// Drops some readings of a subject, and has their regions counted again.
    fn void(&mut self, subject: Subject, reached: bool, numbers: RangeInclusive<u64>) {
        let (low, high) = numbers.into_inner();
        let range = ((subject, reached, low), 0)..=((subject, reached, high), u32::MAX);
        self.stale.extend(self.readings.extract_if(range, |_| true).map(|reading| reading.1));
    }

    /// Voids the readings that a subject's present number belies.
    fn compare(&mut self, subject: Subject, number: u64) {
        self.void(subject, false, 0..=number);
        if number < u64::MAX {
            self.void(subject, true, number + 1..=u64::MAX);
        }
    }

    /// The first object from `least` on whose count in a region has been read.
    fn next_read(&self, region: u32, least: u64) -> Option<u64> {
        match self.readings.range(((Subject::Count(region, least), false, 0), 0)..).next()?.0.0 {
            Subject::Count(there, object) if there == region => Some(object),
            _ => None,
        }
    }
}

/// What the instance in use can change.
#[derive(Debug, Default)]
struct Reach {
    /// The objects that it names, unless it can move others too.
    objects: Option<Vec<u64>>,
    /// If it changes the structure: its membrane, that one's label and parent, and the number of
    /// the first new membrane.
    upheaval: Option<(u32, LabelId, u32, u32)>,
}

#[derive(Debug, Default)]
pub(crate) struct Census {
    /// One for each phase, once there is a census.
    rolls: Vec<Roll>,
    /// Whether it has met a throng, in which every cell reads every other.
    is_given_up: bool,
    reach: Option<Reach>,
    found: Found,
    ranking: Ranking,
    spare: Holdings,
}

impl Census {
    /// Brings the phase's numbers up to date. Returns whether there is a census.
    pub fn take(
        &mut self,
        moment: &Moment,
        configuration: &Configuration,
    ) -> Result<bool, Diagnostic> {
        let tree = &configuration.tree;
        if self.is_given_up || tree.len() <= moment.tuning.census {
            return Ok(false);
        }
        self.rolls.resize_with(moment.program.phase_count(), Roll::default);
        let roll = &mut self.rolls[moment.phase];
        let is_fresh = roll.readings.len() >= roll.most_readings;
        if is_fresh {
            *roll = Roll::default();
        }
        for region in roll.bids.len()..tree.len() {
            roll.bids.push(0);
            roll.sums.push(0);
            roll.stale.push(region as u32);
        }
        roll.stale.sort_unstable();
        roll.stale.dedup();
        let (mut readings, mut markets) = (Readings::default(), Markets::default());
        for region in roll.stale.drain(..) {
            self.found.clear();
            if tree.node(region).alive {
                let site = Site {
                    markets: Some(&markets),
                    readings: Some(&readings),
                    ..configuration.site(moment, region, &mut self.spare)
                };
                let (joint, variables) =
                    (&site.kind.stages[moment.phase].joint, &mut site.bindings());
                site.applicable(
                    joint,
                    &joint.schemas,
                    variables,
                    &mut self.found,
                    &mut self.ranking,
                )?;
            }
            let read = readings.0.get_mut().expect("no thread has panicked");
            roll.readings.extend(read.drain(..).map(|reading| (reading, region)));
            if !markets.is_empty() || roll.readings.len() > moment.most_instances() {
                self.is_given_up = true;
                break;
            }
            let bids = self.found.contested.iter().filter(|instance| !follows(instance)).count();
            let before = std::mem::replace(&mut roll.bids[region as usize], bids);
            roll.sums.add(region as usize, bids as isize - before as isize);
        }
        if is_fresh {
            roll.most_readings = 2 * (roll.readings.len() + tree.len());
        }
        if self.is_given_up {
            self.rolls.clear();
        }
        Ok(!self.is_given_up)
    }

    /// The region and the number there of the bid that a contest among all would choose.
    pub fn pick(&self, moment: &Moment) -> Option<(u32, usize)> {
        let sums = &self.rolls[moment.phase].sums;
        let rank = match (sums.total(), moment.choice) {
            (0, _) => return None,
            (_, Choice::First) => 0,
            (total, _) => moment.key.stream(Purpose::JointChoice, 0).random_range(0..total),
        };
        let (region, bid) = sums.locate(rank);
        Some((region as u32, bid))
    }

    /// Is told the instance that is about to be used.
    pub fn expect(&mut self, site: &Site, instance: Instance, numbers: &[i64]) {
        let (rule, mut variables) = (site.rule(instance.rule), site.bindings());
        instance.bind(rule, numbers, &mut variables);
        let afar = rule.links.iter().flat_map(|link| link.consumed.iter().chain(&link.produced));
        let terms = rule.consumed.terms.iter().chain(&rule.produced).chain(afar);
        let (extras, node) = (rule.extras(), site.tree.node(site.region));
        self.reach = Some(Reach {
            objects: (extras.each.is_empty() && extras.effect.is_none())
                .then(|| terms.map(|term| term.eval(&variables).0).collect()),
            upheaval: (extras.effect.as_ref())
                .map(|_| (site.region, node.label, node.parent, site.tree.len() as u32)),
        });
    }

    /// Is told the living regions that the expected instance has changed.
    #[inline]
    pub fn note(&mut self, configuration: &Configuration, changed: &[u32]) {
        if let Some(reach) = self.reach.take() {
            self.rolls.iter_mut().for_each(|roll| reach.mark(roll, configuration, changed));
        }
    }
}

impl Reach {
    fn mark(
        &self,
        roll: &mut Roll,
        Configuration { tree, contents }: &Configuration,
        changed: &[u32],
    ) {
        // A phase that has no rules takes no census.
        if roll.bids.is_empty() {
            return;
        }
        roll.stale.extend(changed);
        if let Some((region, label, parent, first_new)) = self.upheaval {
            roll.stale.extend([region, parent]);
            roll.void(Subject::Label(label), true, 0..=0);
            for node in (first_new..tree.len() as u32).chain([region]).map(|it| tree.node(it)) {
                roll.stale.push(node.parent);
                roll.void(Subject::Label(node.label), true, 0..=0);
            }
        }
        if roll.readings.is_empty() {
            return;
        }
        for &region in changed {
            roll.void(Subject::Values(region), true, 0..=0);
            roll.compare(Subject::Charge(region), tree.node(region).charge as u64);
            let compare = |roll: &mut Roll, object| {
                roll.compare(
                    Subject::Count(region, object),
                    contents[region as usize].count(object),
                )
            };
            if let Some(objects) = &self.objects {
                objects.iter().for_each(|&object| compare(roll, object));
                continue;
            }
            let mut least = 0;
            while let Some(object) = roll.next_read(region, least) {
                compare(roll, object);
                least = object + 1;
            }
        }
    }
}
