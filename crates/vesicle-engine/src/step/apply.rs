//! Turning the uses chosen in one membrane into objects taken, made and sent.

use std::ops::Range;

use smallvec::SmallVec;
use vesicle_model::Choice;
use vesicle_values::{Carrier, Value};

use super::agenda::Touch;
use super::binding::too_many_values;
use super::fault::Fault;
use super::found::{Instance, Run};
use super::memory::{EVENT_BYTES, MAIL_BYTES, Tab};
use super::post::{Outbox, Upheaval};
use super::site::Site;
use crate::program::form::locals;
use crate::program::rule::{Link, Rule, Selection, Source, Term};
use crate::random::{Key, Purpose, Rng, deal};
use crate::store::{Amounts, Batch, ENTRY_BYTES, Entry, Sweep, Valued};
use crate::trace::Use;

/// What is to happen to one region's own contents.
#[derive(Debug, Default)]
pub(crate) struct Delta {
    pub taken: Batch,
    pub given: Batch,
    pub values_taken: Vec<(u32, usize)>,
    pub values_given: Vec<Valued>,
    /// What has happened to the regions so far, if the moment is journaled.
    pub touches: Vec<Touch>,
}

pub(crate) struct Applier<'a, 't> {
    pub site: &'a Site<'a>,
    pub variables: &'a mut [i64],
    pub delta: &'a mut Delta,
    pub outbox: &'a mut Outbox,
    pub uses: &'a mut Vec<Use>,
    pub tab: &'a mut Tab<'t>,
    /// The membrane's stream for functions, started when first needed.
    pub rng: Option<Rng>,
}

/// Where the uses of a link go, and how many to each.
type Routes = SmallVec<[(u32, u64); 2]>;

const SENT: &str = "the objects that this rule sends";

impl Applier<'_, '_> {
    #[inline]
    pub fn instance(
        &mut self,
        instance: Instance,
        numbers: &[i64],
        bound: &[Vec<Valued>],
    ) -> Result<(), Fault> {
        let rule = self.site.rule(instance.rule);
        let variant = instance.bind(rule, numbers, self.variables);
        self.apply(instance.rule, variant, instance.times, bound)
    }

    #[inline]
    fn apply(
        &mut self,
        position: u32,
        variant: &[i64],
        times: u64,
        bound: &[Vec<Valued>],
    ) -> Result<(), Fault> {
        let (rule, region) = (self.site.rule(position), self.site.region);
        for term in &rule.consumed.terms {
            self.delta.taken.entries.extend(scaled(rule, term, self.variables, times, region)?);
        }
        for term in &rule.produced {
            self.delta.given.entries.extend(scaled(rule, term, self.variables, times, region)?);
        }
        if let Some(charge) = rule.becomes {
            self.outbox.charges.push((region, charge));
        }
        if rule.links.is_empty() && rule.extras.is_none() && !self.site.moment.traced {
            return Ok(());
        }
        self.apply_rest(position, variant, times, bound)
    }

    fn apply_rest(
        &mut self,
        position: u32,
        variant: &[i64],
        times: u64,
        bound: &[Vec<Valued>],
    ) -> Result<(), Fault> {
        let (rule, region) = (self.site.rule(position), self.site.region);
        let (mut partners, posted) = (Vec::new(), self.outbox.mail.entries.len());
        let has_makings = !rule.extras().makings.is_empty();
        for (number, link) in rule.links.iter().enumerate() {
            let mut routed = 0;
            for (partner, times) in self.route(position, number, link, variant, times) {
                for term in &link.produced {
                    if let Some(entry) = scaled(rule, term, self.variables, times, partner)?
                        && !self.site.moment.program.is_supplied(partner, entry.0)
                    {
                        self.outbox.mail.send(partner, entry);
                    }
                }
                self.outbox.charges.extend(link.becomes.map(|charge| (partner, charge)));
                if has_makings {
                    self.make_values(rule, Some((number, partner)), routed..routed + times, bound)?;
                }
                routed += times;
                partners.extend(self.site.moment.traced.then_some(partner));
            }
        }
        let posted = (self.outbox.mail.entries.len() - posted) as u64;
        self.tab.charge(MAIL_BYTES * posted, SENT, rule.span)?;
        if has_makings {
            self.make_values(rule, None, 0..times, bound)?;
        }
        for each in &rule.extras().each {
            let sweeps = each
                .lanes(self.variables)
                .map(|lane| Sweep { lane, amounts: Amounts::Shaved(times) });
            self.delta.taken.sweeps.extend(sweeps);
        }
        if rule.extras().effect.is_some() {
            let indices = rule.nest.indices(self.variables).into();
            self.outbox.upheavals.push(Upheaval { region, rule: position, indices, times });
        }
        self.record(rule, times, partners)
    }

    #[inline]
    fn record(&mut self, rule: &Rule, times: u64, partners: Vec<u32>) -> Result<(), Fault> {
        if self.site.moment.traced {
            self.tab.charge(EVENT_BYTES + 16 * partners.len() as u64, "the trace", rule.span)?;
            let indices = rule.nest.indices(self.variables).into();
            let others = partners.into_iter().filter(|&partner| partner != self.site.region);
            let partners = others.map(Into::into).collect();
            let (region, label) = (self.site.region.into(), self.site.label);
            self.uses.push(Use { region, label, rule: rule.id, indices, times, partners });
        }
        Ok(())
    }

    fn route(
        &self,
        position: u32,
        number: usize,
        link: &Link,
        variant: &[i64],
        times: u64,
    ) -> Routes {
        let site = self.site;
        let only = |partner: u32| Routes::from_buf_and_len([(partner, times); 2], 1);
        if link.bound {
            return only(variant[number] as u32);
        }
        let partners = site.partners(link, self.variables);
        if partners.len() == 1 {
            return only(partners.get(0));
        }
        if site.moment.choice == Choice::First {
            return only(partners.least().expect("an applicable rule has its targets"));
        }
        // Keyed by the instance, since uncontested ones are applied in no fixed order.
        let indices = &self.variables[..site.rule(position).nest.width()];
        let parts = indices
            .iter()
            .chain(variant)
            .map(|&part| part as u64)
            .chain([position.into(), number as u64]);
        let mut rng = parts.fold(site.moment.key, Key::with).stream(Purpose::Target, site.region);
        let mut routes = Routes::new();
        deal(&mut rng, times, partners.len(), |partner, share| {
            routes.push((partners.get(partner), share))
        });
        routes
    }

    /// Makes the objects with values for one link and its partner, or for the membrane itself.
    fn make_values(
        &mut self,
        rule: &Rule,
        target: Option<(usize, u32)>,
        uses: Range<u64>,
        bound: &[Vec<Valued>],
    ) -> Result<(), Fault> {
        let (site, extras) = (self.site, rule.extras());
        let carriers = &site.moment.program.carriers;
        let mut makings =
            extras.makings.iter().filter(|making| making.link == target.map(|t| t.0)).peekable();
        if makings.peek().is_none() {
            return Ok(());
        }
        let rng =
            self.rng.get_or_insert_with(|| site.moment.key.stream(Purpose::Values, site.region));
        let mut made = Vec::new();
        for number in uses.clone() {
            if (uses.end - uses.start).max(made.len() as u64) > Carrier::MOST {
                return Err(too_many_values(rule).into());
            }
            let objects = |binder: usize| match extras.binders[binder].selection {
                Selection::One => std::slice::from_ref(&bound[binder][number as usize]),
                _ => &bound[binder][..],
            };
            let mut locals = locals(&self.variables[..rule.nest.width()]);
            for making in makings.clone() {
                match &making.source {
                    Source::Moved(binder) => made.extend_from_slice(objects(*binder)),
                    Source::Computed(code) => {
                        let unbound = extras
                            .binders
                            .iter()
                            .enumerate()
                            .skip(locals.len() - rule.nest.width());
                        locals.extend(unbound.map(|(position, binder)| {
                            let mut values: Vec<Value> = objects(position)
                                .iter()
                                .map(|object| object.value.clone())
                                .collect();
                            match binder.selection {
                                Selection::One => values.swap_remove(0),
                                _ => carriers[binder.carrier].list(values),
                            }
                        }));
                        let new = Valued::make(carriers, making.carrier, code, &locals, rng)?;
                        let bytes = new.len() as u64 * Valued::bytes_of(&carriers[making.carrier]);
                        self.tab.charge(bytes, "the objects that this rule makes", rule.span)?;
                        made.extend(new);
                    }
                }
            }
        }
        match target {
            Some((_, partner)) => {
                self.outbox.mail.values.extend(made.into_iter().map(|value| (partner, value)))
            }
            None => self.delta.values_given.append(&mut made),
        }
        Ok(())
    }

    /// Applies a run with sweeps if all its terms allow, and otherwise instance by instance.
    pub fn run(&mut self, run: &Run, numbers: &[i64]) -> Result<(), Fault> {
        let (site, rule) = (self.site, self.site.rule(run.first.rule));
        let spelled_out = self.delta.taken.entries.len() + self.delta.given.entries.len();
        self.tab.afford(ENTRY_BYTES * spelled_out as u64)?;
        run.first.bind(rule, numbers, self.variables);
        let variable = rule.nest.loops.last().expect("a run has a lane").variable;
        let settled = |link: &Link| {
            !link.place.reads(variable) && site.partners(link, self.variables).len() == 1
        };
        let extras = rule.extras();
        let mut swept =
            extras.effect.is_none() && extras.makings.is_empty() && rule.links.iter().all(settled);
        let partners: Vec<u32> = rule
            .links
            .iter()
            .filter(|_| swept)
            .map(|link| site.partners(link, self.variables).get(0))
            .collect();
        let sent = rule
            .links
            .iter()
            .zip(&partners)
            .flat_map(|(link, &to)| link.produced.iter().map(move |term| (Some(to), term)));
        let products = rule.produced.iter().map(|term| (None, term)).chain(sent);
        let shipments: Vec<_> = products
            .map(|(to, term)| Some((to, Shipment::of(term, run, self.variables, variable)?)))
            .collect();
        swept &= shipments.iter().all(Option::is_some);
        if swept {
            for term in &rule.consumed.terms {
                let lane = term
                    .lane(self.variables, variable, run.uses.len() as u64)
                    .expect("a run's terms are lanes");
                let amounts = Amounts::Scaled(run.uses.clone(), term.eval(self.variables).1);
                self.delta
                    .taken
                    .sweeps
                    .extend((term.eval(self.variables).1 > 0).then_some(Sweep { lane, amounts }));
            }
            for (to, shipment) in shipments.into_iter().flatten() {
                match (to, shipment) {
                    (_, Shipment::Nothing) => {}
                    (None, Shipment::Sum(entry)) => self.delta.given.entries.push(entry),
                    (None, Shipment::Lane(sweep)) => self.delta.given.sweeps.push(sweep),
                    (Some(to), Shipment::Sum(entry)) => self.outbox.mail.send(to, entry),
                    (Some(to), Shipment::Lane(sweep)) => {
                        self.tab.charge(8 * sweep.lane.len, SENT, rule.span)?;
                        self.outbox.mail.sweeps.push((to, sweep));
                    }
                }
            }
            if !site.moment.traced {
                return Ok(());
            }
        }
        for (value, &times) in
            (self.variables[variable]..).zip(run.uses.iter()).filter(|(_, times)| **times > 0)
        {
            self.variables[variable] = value;
            if swept {
                self.record(rule, times, partners.clone())?;
            } else {
                self.apply(run.first.rule, &[], times, &[])?;
            }
        }
        Ok(())
    }
}

/// What a whole run makes of one term.
enum Shipment {
    Nothing,
    Sum(Entry),
    Lane(Sweep),
}

impl Shipment {
    /// `None` if the term is irregular along the run, or might overflow.
    fn of(term: &Term, run: &Run, variables: &[i64], variable: usize) -> Option<Shipment> {
        if term.count.reads(variable) {
            return None;
        }
        let (object, count) = term.eval(variables);
        if count == 0 {
            return Some(Shipment::Nothing);
        }
        if !term.object.reads(variable) {
            let total = run.uses.iter().try_fold(0u64, |sum, &times| sum.checked_add(times))?;
            return Some(Shipment::Sum((object, total.checked_mul(count)?)));
        }
        if count > 1 {
            run.uses.iter().max()?.checked_mul(count)?;
        }
        let lane = term.lane(variables, variable, run.uses.len() as u64)?;
        Some(Shipment::Lane(Sweep { lane, amounts: Amounts::Scaled(run.uses.clone(), count) }))
    }
}

/// A term's object and its count for `times` uses, unless that is zero.
#[inline]
pub(crate) fn scaled(
    rule: &Rule,
    term: &Term,
    variables: &[i64],
    times: u64,
    region: u32,
) -> Result<Option<Entry>, Fault> {
    let (object, count) = term.eval(variables);
    match count.checked_mul(times) {
        Some(total) => Ok((total > 0).then_some((object, total))),
        None => Err(Fault::Overflow { region, object, span: rule.span }),
    }
}
