//! Stepping a crowd of like membranes together.
//!
//! Division makes many siblings of one label that hold different counts of the same objects. Kept
//! by columns, they share the work of matching, and evolution costs one move for each object, not
//! for each membrane. Cohorts make only steps that leave their members no choice, so they make the
//! same run as the general engine, which steps all other regions meanwhile.

mod column;
mod forecast;
mod members;
mod muster;
mod outcome;
mod turns;

pub(crate) use turns::CohortTurns;

use hashbrown::HashMap;
use rayon::prelude::*;

use crate::choose::{Claim, Claims, Resource};
use crate::program::LabelId;
use crate::program::ranges::Ranges;
use crate::step::{Configuration, Fault, Found, MEMBRANE_BYTES, Moment, Stepper};
use crate::store::Holdings;
use crate::tuning::Tuning;
use forecast::Forecast;
use members::{Cohort, Standing, is_wasteful};
use outcome::Fate;

struct Cohorts {
    cohorts: Vec<Cohort>,
    /// Ascending. All membranes with these labels are members.
    labels: Vec<LabelId>,
    /// For each of their kinds, the objects that always tell classes apart.
    wary: HashMap<usize, Ranges>,
    /// Members whose contents are back in the configuration, since nothing can wake them.
    retired: Vec<(Standing, Vec<u32>)>,
    /// The members that are not yet in the tree, in order of birth: a label, a parent and how many.
    births: Vec<(LabelId, u32, usize)>,
    /// The number of regions that there ever were, with those.
    regions: usize,
    /// The visits of the general engine that have lately been saved.
    credit: u64,
    /// How many counts were stored when it was last seen that enough of them are above zero.
    cells_checked: usize,
}

/// A step that is known to hold no choice for any member.
struct Forecasts {
    each: Vec<Forecast>,
    claims: Claims,
    parallel: bool,
}

fn map<T: Send, U: Send>(
    items: Vec<T>,
    parallel: bool,
    job: impl Fn(T) -> U + Send + Sync,
) -> Vec<U> {
    if parallel {
        items.into_par_iter().with_max_len(1).map(job).collect()
    } else {
        items.into_iter().map(job).collect()
    }
}

impl Cohorts {
    /// `None` if the general engine is to make the next step.
    pub fn forecast(
        &mut self,
        moment: &Moment,
        configuration: &Configuration,
    ) -> Option<Forecasts> {
        let program = moment.program;
        let visits: u64 = self.cohorts.iter().map(|cohort| cohort.members.len() as u64).sum();
        let parallel = moment.tuning.pieces(4 * visits + 2000 * self.cohorts.len() as u64) > 1;
        let tuning = &Tuning { lane: u64::MAX, ..*moment.tuning };
        let listing = Moment { traced: true, tuning, ..*moment };
        let forecast = |cohort: &Cohort| {
            let wary = &self.wary[&program.labels.get(cohort.standing.label).kind];
            cohort.forecast(&listing, configuration, wary.as_slice())
        };
        let each = map(self.cohorts.iter().collect(), parallel, forecast);
        let each = each.into_iter().collect::<Option<Vec<_>>>()?;

        let claims: Claims = each.iter().flat_map(|forecast| forecast.claims.clone()).collect();
        if each.iter().any(|forecast| forecast.bids) {
            let mut all = claims.clone();
            claim_elsewhere(&listing, configuration, &mut all)?;
            (Claim::merge(&mut all) > 0).then_some(())?;
        }
        let cost: u64 = each.iter().map(|forecast| forecast.cost).sum();
        if moment.tuning.cohort > 1 {
            self.credit = (self.credit + visits).checked_sub(cost)?.min(8 * visits + 8 * cost);
        }
        self.has_room(moment, &each).then_some(Forecasts { each, claims, parallel })
    }

    /// Whether the columns are full enough, and fit into memory together with the rows that they
    /// will become.
    fn has_room(&mut self, moment: &Moment, forecasts: &[Forecast]) -> bool {
        let births: u64 = forecasts.iter().map(Forecast::births).sum();
        let membranes = self.regions as u64 + births;
        let widest = forecasts.iter().map(Forecast::width).max().unwrap_or(0);
        let cells: usize = self.cohorts.iter().map(Cohort::cells).sum();
        if cells > 2 * self.cells_checked {
            self.cells_checked = cells;
            let members = self.cohorts.iter().map(|cohort| cohort.members.len()).sum();
            if is_wasteful(cells, 0, members)
                && is_wasteful(cells, self.cohorts.par_iter().map(Cohort::entries).sum(), members)
            {
                return false;
            }
        }
        membranes < u32::MAX.into() && membranes * (MEMBRANE_BYTES + 3 * widest) <= moment.memory
    }

    /// Makes the step in the whole system, and returns whether any rule was used.
    pub fn step(
        &mut self,
        Forecasts { mut each, claims, parallel }: Forecasts,
        moment: &Moment,
        stepper: &mut Stepper,
        configuration: &mut Configuration,
    ) -> Result<bool, Fault> {
        tracing::debug!(cohorts = self.cohorts.len(), "stepping in cohorts");
        let used = each.iter().any(|forecast| forecast.used);
        each.iter_mut().for_each(|forecast| stepper.post(&mut forecast.outbox));
        for claim in claims {
            if let (region, Resource::Object(object)) = claim.key {
                stepper.draw(region, (object, claim.need));
            }
        }
        let stirring = Vec::from_iter(std::mem::take(&mut self.cohorts).into_iter().zip(each));
        let undergo = |(cohort, forecast): (Cohort, Forecast)| {
            let fated = cohort.undergo(forecast).into_iter();
            Vec::from_iter(fated.flat_map(|(cohort, fate)| cohort.meet(fate)))
        };
        let mut daughters = Vec::from_iter(map(stirring, parallel, undergo).into_iter().flatten());
        self.number(&mut daughters);
        let (done, others): (Vec<_>, _) =
            daughters.into_iter().map(|daughter| daughter.1).partition(|cohort| {
                cohort.standing.asleep
                    && moment.program.kind(cohort.standing.label).stages[0].joint.is_empty()
            });
        let work = done.iter().map(|cohort| 4 * cohort.members.len() * cohort.columns.len());
        let are_large = moment.tuning.pieces(work.sum::<usize>() as u64) > 1;
        self.retire(done, are_large, &mut configuration.contents);
        self.regroup(others, parallel);
        Ok(stepper.phase(moment, configuration)? || used)
    }

    /// Numbers the new members as the general engine would: by mother, then by rank. So far each
    /// has its mother's number.
    fn number(&mut self, daughters: &mut [(usize, Cohort)]) {
        let mut unborn = Vec::new();
        for (at, (rank, cohort)) in
            daughters.iter().enumerate().filter(|(_, daughter)| daughter.0 > 0)
        {
            let members = (0u32..).zip(&cohort.members);
            unborn
                .extend(members.map(|(member, &mother)| (mother, *rank as u32, at as u32, member)));
        }
        unborn.par_sort_unstable();
        for (_, _, at, member) in unborn {
            let cohort = &mut daughters[at as usize].1;
            cohort.members[member as usize] = self.regions as u32;
            self.regions += 1;
            let Standing { label, parent, .. } = cohort.standing;
            match self.births.last_mut().filter(|last| (last.0, last.1) == (label, parent)) {
                Some(last) => last.2 += 1,
                None => self.births.push((label, parent, 1)),
            }
        }
    }

    /// Keeps the cohorts, with those joined that are awake and of one standing. Sleepers stay
    /// apart, since each cohort of them lacks something else.
    fn regroup(&mut self, mut cohorts: Vec<Cohort>, parallel: bool) {
        cohorts.sort_by_key(|cohort| (cohort.standing.key(), cohort.members.len()));
        let (mut batches, mut room) = (Vec::<Vec<Cohort>>::new(), 0);
        for cohort in cohorts {
            let (standing, size) = (cohort.standing, cohort.members.len());
            match batches.last_mut().filter(|batch| batch[0].standing.key() == standing.key()) {
                Some(batch) if !standing.asleep && size <= room => {
                    room -= size;
                    batch.push(cohort);
                }
                _ => {
                    room = members::SIZE - size;
                    batches.push(vec![cohort]);
                }
            }
        }
        let join = |mut batch: Vec<Cohort>| {
            batch.dedup_by(|later, kept| kept.absorb(later));
            batch
        };
        let parallel = parallel && batches.iter().filter(|batch| batch.len() > 1).count() > 1;
        self.cohorts.extend(map(batches, parallel, join).into_iter().flatten());
    }

    /// The copies of an object in the members with a label.
    pub fn total(&self, label: LabelId, object: u64, configuration: &Configuration) -> u128 {
        let retired = self
            .retired
            .iter()
            .filter(|retired| retired.0.label == label)
            .flat_map(|retired| &retired.1);
        let retired = retired
            .map(|&member| u128::from(configuration.contents[member as usize].count(object)));
        let cohorts = self.cohorts.iter().filter(|cohort| cohort.standing.label == label);
        let total = |cohort: &Cohort| {
            cohort.position(object).map_or(0, |at| cohort.columns[at].1.total(cohort.members.len()))
        };
        cohorts.map(total).chain(retired).sum()
    }
}

impl Cohort {
    /// The cohort of each daughter, with her rank.
    fn meet(mut self, fate: Fate) -> impl Iterator<Item = (usize, Cohort)> {
        self.standing.asleep = fate.asleep;
        let copies = std::iter::repeat_n(self, fate.daughters.len());
        (copies.zip(fate.daughters))
            .map(|(mut cohort, daughter)| {
                cohort.standing.charge = daughter.charge;
                cohort.endow(&daughter.objects);
                cohort
            })
            .enumerate()
    }
}

/// Adds the full claims of the joint rules of the regions that are in no cohort.
fn claim_elsewhere(
    moment: &Moment,
    configuration: &Configuration,
    claims: &mut Claims,
) -> Option<()> {
    let tree = &configuration.tree;
    let (mut spare, mut found, mut ranking) =
        (Holdings::default(), Found::default(), Default::default());
    for region in moment.program.joint_labels[0].iter().flat_map(|&label| tree.with_label(label)) {
        let site = configuration.site(moment, region, &mut spare);
        let joint = &site.kind.stages[0].joint;
        site.applicable(joint, &joint.schemas, &mut site.bindings(), &mut found, &mut ranking)
            .ok()?;
        site.claim_in_full(&found, claims)?;
        // In a throng every pair would be listed, as the general engine need not do.
        (claims.len() <= moment.most_instances()).then_some(())?;
    }
    Some(())
}
