//! One phase of one step: match, choose, apply, deliver, restructure.

mod agenda;
mod apply;
mod bidders;
mod binding;
mod blocks;
mod claims;
mod consulting;
mod fault;
mod found;
mod joint;
mod lanes;
mod market;
mod matching;
mod memory;
mod picks;
mod plan;
mod post;
mod restructure;
mod site;
mod thinning;
mod why;
mod worker;

pub(crate) use apply::{Applier, Delta};
pub(crate) use blocks::{follows, share};
pub(crate) use claims::OPEN;
pub(crate) use fault::Fault;
pub use fault::RunError;
pub(crate) use found::{Found, Instance};
pub(crate) use memory::{Ledger, MEMBRANE_BYTES, Tab, out_of_memory};
pub(crate) use post::Outbox;
pub(crate) use site::{Bindings, Moment, Site};
pub use why::{Obstacle, Shortage, Verdict};

use crate::store::{Contents, Entry, Holdings, Tree};
use crate::trace::Phase;
use agenda::{Agendas, Listing, Scope, Touch};
use bidders::Bidders;
use joint::Arbiter;
use plan::Plan;
use worker::{Worker, spread};

/// The state of a system between steps.
#[derive(Clone, Debug)]
pub(crate) struct Configuration {
    pub tree: Tree,
    /// One for each region of the tree.
    pub contents: Vec<Contents>,
}

/// What makes steps. Apart from what is awake, the ledger and the agendas it holds only buffers.
#[derive(Debug, Default)]
pub(crate) struct Stepper {
    /// Ascending. No local or exposed rule is applicable in any other region.
    awake: Vec<u32>,
    /// For each phase of several, what was awake when it last began.
    stirred: Vec<Vec<u32>>,
    /// The phases whose last joint choice came from an agenda, which wakes a membrane for its
    /// exposed rules only when they are to be used.
    slumbering: Vec<usize>,
    /// How many regions the last phase changed.
    changed: usize,
    agendas: Agendas,
    /// What an agenda has chosen, and the objects that the phase has changed.
    chosen: Bidders,
    touches: Vec<Touch>,
    pub ledger: Ledger,
    events: Phase,
    /// Roughly how many instances have been used since this was last reset.
    pub uses_made: u64,
    arbiter: Arbiter,
    plan: Plan,
    workers: Vec<Worker>,
    outbox: Outbox,
    addressees: Vec<u32>,
}

impl Clone for Stepper {
    fn clone(&self) -> Self {
        let (awake, stirred) = (self.awake.clone(), self.stirred.clone());
        Stepper { awake, stirred, slumbering: self.slumbering.clone(), ..Stepper::default() }
    }
}

/// Roughly the nanoseconds that a visit takes before any objects are looked at.
const VISIT: u64 = 40;

impl Stepper {
    pub fn new(configuration: &Configuration) -> Stepper {
        Stepper { awake: configuration.tree.regions().collect(), ..Stepper::default() }
    }

    /// Returns whether any rule was used.
    #[inline]
    pub fn phase(
        &mut self,
        moment: &Moment,
        configuration: &mut Configuration,
    ) -> Result<bool, Fault> {
        let program = moment.program;
        if program.phases.len() > 1 && program.mode != vesicle_model::Mode::Sequential {
            self.wake_for(moment, &configuration.tree);
        }
        self.agendas.ticks += 1;
        if self.agendas.are_in_sight(moment) {
            return self.phase_with_agendas(moment, configuration);
        }
        self.decide_jointly(moment, configuration)?;
        self.follow_plan(moment, configuration)
    }

    /// Fills the plan from a listing of the joint bids.
    #[inline]
    fn decide_jointly(
        &mut self,
        moment: &Moment,
        configuration: &Configuration,
    ) -> Result<(), Fault> {
        if moment.program.joint_labels[moment.phase].is_empty() {
            return Ok(());
        }
        if !self.slumbering.is_empty() {
            self.end_slumber(moment, &configuration.tree);
        }
        let bidders = self.arbiter.decide(moment, configuration, &mut self.plan)?;
        // Asking a membrane takes about half as long as a bid.
        let (tried, bids) = (bidders.tried, bidders.contest.len() + bidders.asked / 2);
        if Listing::is_long(moment, Scope::Joint, tried, bids) {
            let used = self.plan.grants.len() + self.changed;
            self.agendas.note(moment, Listing { scope: Scope::Joint, tried, bids, used });
        }
        self.awake.extend(self.plan.regions());
        self.tidy_awake();
        Ok(())
    }

    /// Being idle in one phase says nothing of the next, so a phase visits all that has been
    /// awake since its last turn.
    fn wake_for(&mut self, moment: &Moment, tree: &Tree) {
        self.stirred.resize(moment.program.phases.len(), Vec::new());
        std::mem::swap(&mut self.stirred[moment.phase], &mut self.awake);
        let busy = |region: &&u32| {
            let (node, stage) = (tree.node(**region), moment.stage(tree.node(**region).label));
            node.alive && (!stage.local.is_empty() || stage.halves.is_some())
        };
        self.awake.clear();
        self.awake.extend(self.stirred.iter().flatten().filter(busy));
        self.tidy_awake();
    }

    /// What the last traced phase did.
    pub fn take_events(&mut self, moment: &Moment) -> Phase {
        let mut phase = Phase {
            name: moment.program.phases.get(moment.phase).cloned(),
            ..std::mem::take(&mut self.events)
        };
        phase.normalise();
        phase
    }

    #[inline]
    fn follow_plan(
        &mut self,
        moment: &Moment,
        configuration: &mut Configuration,
    ) -> Result<bool, Fault> {
        self.visit(moment, configuration)?;
        self.uses_made += self.plan.grants.len() as u64;
        let used = !self.awake.is_empty();
        if !self.outbox.is_empty() {
            self.deliver(moment, configuration)?;
            self.restructure(moment, configuration)?;
            self.tidy_awake();
        }
        self.changed = self.awake.len();
        if moment.journaled {
            self.update_agendas(moment, configuration);
        }
        if !self.plan.involved.is_empty() {
            // An exposed rule that has lost may be applicable still.
            let is_alive = |region: &&u32| configuration.tree.node(**region).alive;
            self.awake.extend(self.plan.involved.iter().filter(is_alive));
            self.tidy_awake();
        }
        self.plan.clear();
        Ok(used)
    }

    /// How many regions the next phase visits, at least.
    pub fn awake(&self) -> usize {
        self.awake.len()
    }

    pub fn wake_all(&mut self, configuration: &Configuration) {
        self.agendas.forget();
        self.ledger = Ledger::default();
        self.awake.clear();
        self.awake.extend(configuration.tree.regions());
    }

    /// [`Self::tidy_awake`] must follow.
    pub fn wake(&mut self, regions: &[u32]) {
        self.agendas.forget();
        self.awake.extend(regions);
    }

    pub fn wake_only(&mut self, keep: impl Fn(u32) -> bool) {
        self.agendas.forget();
        self.awake.retain(|&region| keep(region));
    }

    /// Adds to the next phase what membranes that are stepped by other means send.
    pub fn post(&mut self, outbox: &mut Outbox) {
        self.outbox.append(outbox);
    }

    /// Adds to the next phase what their joint rules take from a region.
    pub fn draw(&mut self, region: u32, entry: Entry) {
        self.plan.drawn.push((region, entry));
    }

    pub fn tidy_awake(&mut self) {
        self.awake.sort();
        self.awake.dedup();
    }

    /// Visits the regions that are awake, and leaves those awake that changed.
    #[inline]
    fn visit(
        &mut self,
        moment: &Moment,
        Configuration { tree, contents }: &mut Configuration,
    ) -> Result<(), Fault> {
        let overhead =
            |region| moment.program.kind(tree.node(region).label).stages[moment.phase].overhead;
        let pieces = pieces(moment, &self.awake, 0, |region| {
            overhead(region) + contents[region as usize].work()
        });
        let (plan, ledger) = (&self.plan, &self.ledger);
        let workers = spread(
            &mut self.workers,
            pieces,
            &self.awake,
            contents,
            |worker, region, contents| worker.visit(moment, tree, ledger, plan, region, contents),
        )?;
        self.awake.clear();
        for worker in workers {
            self.awake.append(&mut worker.changed);
            self.uses_made += std::mem::take(&mut worker.uses_made);
            worker.listings.drain(..).for_each(|listing| self.agendas.note(moment, listing));
            if !worker.outbox.is_empty() {
                self.outbox.append(&mut worker.outbox);
            }
            if moment.traced {
                self.events.uses.append(&mut worker.uses);
                self.events.changes.append(&mut worker.changes);
            }
        }
        Ok(())
    }

    /// Delivers the mail in the outbox, and wakes its addressees.
    fn deliver(
        &mut self,
        moment: &Moment,
        Configuration { tree, contents }: &mut Configuration,
    ) -> Result<(), Fault> {
        let (mail, ledger) = (&mut self.outbox.mail, &self.ledger);
        if mail.is_empty() {
            return Ok(());
        }
        mail.sort(&mut self.addressees);
        let volume = mail.entries.len() as u64 * 8
            + mail.sweeps.iter().map(|sweep| sweep.1.lane.len).sum::<u64>();
        let pieces =
            pieces(moment, &self.addressees, volume, |region| contents[region as usize].work() / 4);
        let workers = spread(
            &mut self.workers,
            pieces,
            &self.addressees,
            contents,
            |worker, region, contents| worker.deliver(moment, tree, ledger, mail, region, contents),
        )?;
        workers.iter_mut().for_each(|worker| self.events.changes.append(&mut worker.changes));
        self.awake.extend(&self.addressees);
        mail.clear();
        Ok(())
    }
}

/// Into how many pieces to split the work on `regions`.
#[inline]
fn pieces(moment: &Moment, regions: &[u32], mut work: u64, cost: impl Fn(u32) -> u64) -> usize {
    if regions.len() <= 1 {
        return 1;
    }
    work += VISIT * regions.len() as u64;
    // With very many regions the answer is plain without looking at them all.
    work += regions.iter().take(1 << 10).map(|&region| cost(region)).sum::<u64>();
    moment.tuning.pieces(work)
}

impl Configuration {
    /// Whether a rule of the moment's phase is applicable anywhere.
    pub fn has_applicable_rule(&self, moment: &Moment) -> bool {
        let (mut spare, mut found) = (Holdings::default(), Found::default());
        let markets = market::Markets::default();
        self.tree.regions().any(|region| {
            let site = Site { markets: Some(&markets), ..self.site(moment, region, &mut spare) };
            let stage = &site.kind.stages[moment.phase];
            [&stage.local, &stage.joint].into_iter().any(|index| {
                found.clear();
                let too_many =
                    site.find(index, &index.schemas, &mut site.bindings(), &mut found).is_err();
                too_many || !found.is_empty()
            })
        })
    }
}
