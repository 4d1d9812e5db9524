//! One thread's part of a phase: visiting membranes, and delivering their mail.

use rayon::prelude::*;
use vesicle_model::{Mode, Span};

use super::agenda::{Listing, Scope, Touch};
use super::apply::{Applier, Delta};
use super::binding::Dealer;
use super::blocks::follows;
use super::fault::Fault;
use super::found::Found;
use super::memory::{Ledger, TRACED_BYTES, Tab};
use super::plan::Plan;
use super::post::{Mail, Outbox, addressed_to};
use super::site::{Moment, Site};
use crate::choose::{Contest, Ranking};
use crate::program::Halves;
use crate::random::Purpose;
use crate::store::{Batch, Contents, ENVIRONMENT, Holdings, Multiset, Tree};
use crate::trace::{Change, Use};

/// Buffers that are kept from step to step, and what a piece of the work leaves behind.
#[derive(Debug, Default)]
// Threads write to their workers all the time, and must not share a cache line.
#[repr(align(128))]
pub(crate) struct Worker {
    found: Found,
    exposed: Found,
    ranking: Ranking,
    contest: Contest,
    delta: Delta,
    spare: Holdings,
    cursor: usize,
    /// See [`Tab`].
    owed: i64,
    pub outbox: Outbox,
    /// The regions in which something was used or drawn, ascending.
    pub changed: Vec<u32>,
    /// Roughly how many instances it has used.
    pub uses_made: u64,
    /// Those that were long enough for an agenda to be worth a thought.
    pub listings: Vec<Listing>,
    pub uses: Vec<Use>,
    pub changes: Vec<Change>,
}

/// Runs `job` on each of `regions`, which ascend, in so many pieces. Returns the workers used.
#[inline]
pub(crate) fn spread<'w>(
    workers: &'w mut Vec<Worker>,
    pieces: usize,
    regions: &[u32],
    mut contents: &mut [Contents],
    job: impl Fn(&mut Worker, u32, &mut Contents) -> Result<(), Fault> + Sync,
) -> Result<&'w mut [Worker], Fault> {
    let pieces = pieces.min(regions.len()).max(1);
    if workers.len() < pieces {
        workers.resize_with(pieces, Worker::default);
    }
    if pieces == 1 {
        let worker = &mut workers[0];
        regions
            .iter()
            .try_for_each(|&region| job(worker, region, &mut contents[region as usize]))?;
        return Ok(&mut workers[..1]);
    }
    let mut first = 0;
    let split = regions.chunks(regions.len().div_ceil(pieces)).map(|regions| {
        let end = regions[regions.len() - 1] + 1;
        let mine =
            contents.split_off_mut(..(end - first) as usize).expect("every region has contents");
        (regions, std::mem::replace(&mut first, end), mine)
    });
    let outcomes: Vec<_> = (split.collect::<Vec<_>>().into_par_iter().zip(&mut *workers))
        .map(|((regions, first, contents), worker)| {
            regions.iter().try_for_each(|&region| {
                job(worker, region, &mut contents[(region - first) as usize])
            })
        })
        .collect();
    let used = outcomes.len();
    outcomes.into_iter().collect::<Result<(), _>>()?;
    Ok(&mut workers[..used])
}

impl Worker {
    /// The objects that it has changed, if the moments were journaled.
    pub fn touches(&mut self) -> &mut Vec<Touch> {
        &mut self.delta.touches
    }

    /// Chooses a membrane's local rules, and applies them together with its part of the plan.
    #[inline(never)]
    pub fn visit(
        &mut self,
        moment: &Moment,
        tree: &Tree,
        ledger: &Ledger,
        plan: &Plan,
        region: u32,
        contents: &mut Contents,
    ) -> Result<(), Fault> {
        let Worker { found, delta, contest, .. } = self;
        let (tab, before) = (&mut Tab { ledger, moment, owed: &mut self.owed }, contents.bytes());
        let holdings = contents.open(&mut self.spare);
        let site = Site::new(moment, tree, region, holdings, &[]);
        let variables = &mut site.bindings()[..];
        let kind = moment.program.kind(site.label);
        let (stage, rules) = (&kind.stages[moment.phase], &kind.rules);
        let local = &stage.local;
        if let Some(settled) = plan.settled(Scope::Local(region)) {
            found.clone_from(settled);
        } else {
            site.applicable(local, &local.schemas, variables, found, &mut self.ranking)?;
            site.choose(found, contest, Purpose::LocalChoice);
            note_listing(moment, Scope::Local(region), found, &mut self.listings);
        }
        if let Some(Halves { exposed, calm, .. }) = stage.halves.as_deref()
            && !plan.involves(region)
        {
            // They stay out of the local contest, whose draws must not depend on who is involved.
            let more = &mut self.exposed;
            if let Some(settled) = plan.settled(Scope::Exposed(region)) {
                more.clone_from(settled);
            } else {
                site.applicable(exposed, &exposed.schemas, variables, more, &mut self.ranking)?;
                if !more.contested.iter().any(|instance| site.rule(instance.rule).splits()) {
                    more.certain.extend(more.contested.extract_if(.., |it| calm[it.rule as usize]));
                }
                site.choose(more, contest, Purpose::ExposedChoice);
                note_listing(moment, Scope::Exposed(region), more, &mut self.listings);
            }
            found.append(more);
        }
        self.uses_made += (found.len() + found.evolving) as u64;
        let mut active = !found.is_empty();
        let (outbox, uses) = (&mut self.outbox, &mut self.uses);
        let mut applier = Applier { site: &site, variables, delta, outbox, uses, tab, rng: None };
        for &instance in &found.certain {
            applier.instance(instance, &found.numbers, &[])?;
        }
        for run in found.runs.drain(..) {
            applier.run(&run, &found.numbers)?;
        }
        let chosen = found.contested.iter().copied().filter(|instance| instance.times > 0);
        if moment.program.carriers.is_empty() {
            chosen
                .into_iter()
                .try_for_each(|instance| applier.instance(instance, &found.numbers, &[]))?;
        } else {
            let mut dealer = Dealer::default();
            chosen.clone().for_each(|instance| dealer.reserve(&site, instance, &found.numbers));
            for instance in chosen {
                applier.instance(
                    instance,
                    &found.numbers,
                    &dealer.fetch(&site, instance, &found.numbers)?,
                )?;
            }
            applier.delta.values_taken = dealer.taken;
        }
        if !plan.grants.is_empty() || !plan.drawn.is_empty() {
            for grant in addressed_to(&plan.grants, region, &mut self.cursor) {
                applier.instance(grant.instance, &plan.numbers, &grant.bound)?;
                active = true;
            }
            delta.taken.entries.extend(addressed_to(&plan.drawn, region, &mut 0));
            delta.values_taken.extend(
                addressed_to(&plan.drawn_values, region, &mut 0)
                    .map(|&position| (region, position)),
            );
            active |= !delta.taken.is_empty() || !delta.values_taken.is_empty();
        }
        if active {
            self.changed.push(region);
            if let Some(evolution) = local.evolution.as_ref().filter(|_| found.evolving > 0) {
                let (table, objects) =
                    (evolution.table(tree.node(region).charge), &mut holdings.objects);
                delta.touch_all(moment, region, objects);
                objects
                    .apply(&mut delta.taken, &mut Batch::default(), moment.tuning)
                    .map_err(Fault::overflow(region))?;
                table
                    .rewrite(rules, objects.row_mut(), &mut delta.given.entries)
                    .map_err(Fault::overflow(region))?;
                delta.touch_all(moment, region, objects);
            }
            settle(tab, tree, region, holdings, delta, &mut self.changes)?;
            contents.close(&mut self.spare, tree.packs(region, moment.tuning));
            tab.resize(before, contents.bytes())?;
        }
        Ok(())
    }

    /// Adds a region's part of sorted mail to its contents.
    pub fn deliver(
        &mut self,
        moment: &Moment,
        tree: &Tree,
        ledger: &Ledger,
        mail: &Mail,
        region: u32,
        contents: &mut Contents,
    ) -> Result<(), Fault> {
        let (tab, before) = (&mut Tab { ledger, moment, owed: &mut self.owed }, contents.bytes());
        let holdings = contents.open(&mut self.spare);
        let Delta { given, values_given, .. } = &mut self.delta;
        given.entries.extend(addressed_to(&mail.entries, region, &mut self.cursor));
        given.sweeps.extend(addressed_to(&mail.sweeps, region, &mut 0).cloned());
        values_given.extend(addressed_to(&mail.values, region, &mut 0).cloned());
        settle(tab, tree, region, holdings, &mut self.delta, &mut self.changes)?;
        contents.close(&mut self.spare, tree.packs(region, moment.tuning));
        tab.resize(before, contents.bytes())?;
        Ok(())
    }
}

impl Site<'_> {
    /// Sets the uses of the contested instances, none of which has a rival in another membrane.
    #[inline]
    fn choose(&self, found: &mut Found, contest: &mut Contest, purpose: Purpose) {
        if found.contested.len() > 1 {
            let moment = self.moment;
            contest.clear();
            self.enter(&found.contested, &found.numbers, contest);
            contest.choose(Mode::Maximal, moment.choice, moment.tuning.throng, || {
                moment.key.stream(purpose, self.region)
            });
            let blocks = found.contested.chunk_by_mut(|_, next| follows(next));
            for (block, times) in blocks.zip(contest.outcome()) {
                self.share_uses(block, |instance| instance, &found.numbers, times);
            }
        }
    }
}

#[inline]
fn note_listing(moment: &Moment, scope: Scope, found: &Found, listings: &mut Vec<Listing>) {
    let (tried, bids) = (found.tried, found.contested.len() + found.outranked);
    if Listing::is_long(moment, scope, tried, bids) {
        let swept: usize = found.runs.iter().map(|run| run.uses.len()).sum();
        let chosen = found.contested.iter().filter(|instance| instance.times > 0).count();
        listings.push(Listing {
            scope,
            tried,
            bids,
            used: found.evolving + found.certain.len() + swept + chosen,
        });
    }
}

impl Delta {
    /// Notes all of a region's objects as touched, if there is a journal.
    #[inline]
    fn touch_all(&mut self, moment: &Moment, region: u32, objects: &Multiset) {
        if moment.journaled {
            self.touches.extend(objects.entries().map(|entry| (region, Some(entry.0))));
        }
    }

    #[cold]
    fn touch_own(&mut self, region: u32) {
        for batch in [&self.taken, &self.given] {
            self.touches.extend(batch.entries.iter().map(|entry| (region, Some(entry.0))));
            self.touches.extend((!batch.sweeps.is_empty()).then_some((region, None)));
        }
    }
}

/// Makes the changes in `delta`, and leaves it empty.
#[inline]
fn settle(
    tab: &mut Tab,
    tree: &Tree,
    region: u32,
    holdings: &mut Holdings,
    delta: &mut Delta,
    changes: &mut Vec<Change>,
) -> Result<(), Fault> {
    let moment = tab.moment;
    let supply = &moment.program.supply;
    if region == ENVIRONMENT && !supply.is_empty() {
        delta.given.entries = delta.given.spelled_out(supply);
        delta.given.sweeps.clear();
        delta.given.entries.retain(|entry| supply.count(entry.0) == 0);
    }
    if moment.journaled {
        delta.touch_own(region);
    }
    delta.values_taken.sort_unstable();
    tab.afford(holdings.objects.bytes_to_apply(&delta.taken, &mut delta.given))?;
    if moment.traced {
        tab.afford(TRACED_BYTES * (delta.taken.swept() + delta.given.swept()))?;
        let change = changes.push_mut(Change::of(region, tree.node(region).label, holdings, delta));
        let counts = (change.consumed.len() + change.produced.len()) as u64;
        tab.charge(TRACED_BYTES * counts, "the trace", Span::default())?;
    }
    holdings
        .objects
        .apply(&mut delta.taken, &mut delta.given, moment.tuning)
        .map_err(Fault::overflow(region))?;
    if !delta.values_taken.is_empty() {
        holdings.values.remove(delta.values_taken.drain(..).map(|taken| taken.1), moment.tuning);
    }
    if !delta.values_given.is_empty() {
        holdings.values.add(delta.values_given.drain(..), moment.tuning);
    }
    Ok(())
}
