//! Sorts the rules by label, and gives them their bounds and priorities.

use std::collections::BTreeMap;

use rayon::prelude::*;
use smol_str::format_smolstr;
use vesicle_model::{
    self as model, Action, Body, Environment, Generator, Part, Priority, RuleSet, Span, Symbol,
};

use super::population::probability;
use super::{BATCH, Lowering, plain};
use crate::ground::{Address, LabelId, Membrane, Rule, Weight};
use crate::report::{Fallible, Warnings, advise};
use crate::standard::Kind;
use crate::threads::in_batches;

/// The rules that belong to one label.
#[derive(Default)]
pub struct Shelf {
    /// The names of its rules, if any has a priority. Those with none rank last.
    ranks: BTreeMap<(bool, i64), Vec<Symbol>>,
    is_ranked: bool,
    /// Its first mention in a rule.
    span: Option<Span>,
}

/// A label's rewrites, and its exchanges.
type Lists = [Vec<model::Rule>; 2];

/// Both, for each label.
pub type Shelves = (Vec<Shelf>, Vec<Lists>);

/// A rule to lower.
struct Job<'j> {
    /// Its position among the ground's rules.
    number: usize,
    owner: &'j Membrane,
    /// Its place in its label's list; `None` once it is left out.
    place: Option<&'j mut model::Rule>,
}

/// Room for rules. Fresh memory is slow to touch, so a long list is made on all threads.
fn blanks(size: usize) -> Vec<model::Rule> {
    let blank = |_| model::Rule::default();
    match size <= BATCH {
        true => (0..size).map(blank).collect(),
        false => (0..size).into_par_iter().map(blank).collect(),
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn rules(&mut self, repeats: &[bool]) -> Fallible<Shelves> {
        let ground = self.ground;
        let mut shelves: Vec<Shelf> = ground.labels.iter().map(|_| Shelf::default()).collect();
        let mut sizes = vec![[0; 2]; shelves.len()];
        let mut jobs = Vec::with_capacity(ground.rules.len());
        for (number, (rule, &is_repeat)) in ground.rules.iter().zip(repeats).enumerate() {
            let owner = self.owner(rule)?;
            shelves[owner.address.label as usize].is_ranked |= rule.weight.is_some();
            self.visit_membranes(rule, &mut |membrane| {
                shelves[membrane.address.label as usize].span.get_or_insert(membrane.span);
            });
            if is_repeat {
                self.warn_of_repeat(rule);
            } else {
                sizes[owner.address.label as usize][usize::from(rule.two_way)] += 1;
                jobs.push(Job { number, owner, place: None });
            }
        }
        let mut lists: Vec<Lists> = sizes.into_iter().map(|sizes| sizes.map(blanks)).collect();
        let mut places =
            Vec::from_iter(lists.iter_mut().map(|lists| lists.each_mut().map(|it| it.iter_mut())));
        for Job { number, owner, place } in &mut jobs {
            let list = usize::from(ground.rules[*number].two_way);
            *place = places[owner.address.label as usize][list].next();
        }
        self.lower_all(&mut jobs)?;
        let has_blanks = jobs.iter().any(|job| job.place.is_none());
        if shelves.iter().any(|shelf| shelf.is_ranked) {
            jobs.into_iter().for_each(|job| self.rank(job, &mut shelves));
        }
        if has_blanks {
            lists
                .iter_mut()
                .flatten()
                .for_each(|list| list.retain(|rule| rule.span != Span::default()));
        }
        Ok((shelves, lists))
    }

    pub(super) fn shelve_all(&mut self, (shelves, lists): Shelves, parts: &mut Vec<Part>) {
        parts.reserve(lists.iter().map(|[_, exchanges]| 1 + exchanges.len()).sum());
        for (label, (shelf, lists)) in (0..).zip(shelves.into_iter().zip(lists)) {
            self.shelve(label, shelf, lists, parts);
        }
    }

    /// Faults and warnings come in written order, however many threads there are.
    fn lower_all(&mut self, jobs: &mut [Job]) -> Fallible<()> {
        let warnings = std::mem::take(&mut self.warnings);
        let batches = in_batches(jobs.chunks_mut(BATCH), |(), jobs| -> Fallible<Warnings> {
            let mut lowering = self.clone();
            for Job { number, owner, place } in jobs {
                if let Some(blank) = place
                    && !lowering.rule(&self.ground.rules[*number], owner, blank)?
                {
                    *place = None;
                }
            }
            Ok(lowering.warnings)
        });
        self.warnings = warnings;
        batches.into_iter().try_for_each(|batch| batch.map(|later| self.warnings.append(later)))
    }

    fn rank(&self, Job { number, owner, place }: Job, shelves: &mut [Shelf]) {
        let (rule, shelf) =
            (&self.ground.rules[number], &mut shelves[owner.address.label as usize]);
        let Some(lowered) = place.filter(|_| shelf.is_ranked) else { return };
        let name = plain(format_smolstr!("r{}", number + 1), rule.span);
        lowered.name = Some(name.name.clone());
        let rank = match rule.weight {
            Some(Weight::Priority(priority)) => (false, priority),
            _ => (true, 0),
        };
        shelf.ranks.entry(rank).or_default().push(name);
    }

    pub(super) fn warn_of_repeat(&mut self, rule: &Rule) {
        let message = || "this makes a rule that is already there; it counts once".into();
        self.warnings.add("repeated rules", rule.span, message);
    }

    pub(super) fn visit_membranes(&self, rule: &Rule, each: &mut impl FnMut(&Membrane)) {
        let membranes = &self.ground.membranes;
        for outer in [rule.left, rule.right].iter().flat_map(|side| &membranes[side.membranes]) {
            each(outer);
            membranes[outer.contents.membranes].iter().for_each(&mut *each);
        }
    }

    /// The membrane that a rule belongs to. An exchange is cheapest from the end that gives the
    /// objects, or else from the end of which there are many.
    fn owner(&self, rule: &Rule) -> Fallible<&'a Membrane> {
        if !rule.two_way {
            return self.subject(rule);
        }
        let merit = |end: &Membrane| {
            let census = self.census[end.address.label as usize];
            let is_free = rule.weight.is_none() && !self.model.bounds_exchanges;
            let cheapness = (!end.contents.terms.is_empty(), census.multiplies, census.first);
            (self.environment != Some(end.address.label), is_free.then_some(cheapness))
        };
        let [first, second] = self.ends(rule)?;
        Ok(if merit(second) > merit(first) { second } else { first })
    }

    /// Fills in a blank, unless the rule is left out with a warning. Says whether it did.
    pub(super) fn rule(
        &mut self,
        rule: &'a Rule,
        owner: &Membrane,
        blank: &mut model::Rule,
    ) -> Fallible<bool> {
        let label = owner.address.label;
        let kind = match &mut blank.action {
            Action::Rewrite(rewrite) if !rule.two_way => self.rewrite(rule, owner, rewrite)?,
            action => {
                let [first, second] = self.ends(rule)?;
                let partner = if std::ptr::eq(first, owner) { second } else { first };
                *action = self.exchange([owner, partner]);
                Kind::Communication
            }
        };
        let splits = matches!(kind, Kind::Division | Kind::Separation);
        if (splits || kind == Kind::Dissolution) && label == self.ground.tree[0].address.label {
            if self.census[label as usize].first > 1 && splits {
                let message =
                    "the skin cannot divide, but it shares its label with membranes that do";
                return advise(rule.span, message, "give the skin a label of its own");
            }
            let is_created = self.census[label as usize].multiplies && !splits;
            if self.census[label as usize].first == 1 && !is_created {
                let message = || {
                    format!(
                        "the outermost membrane allows no {}, so this rule is never used",
                        kind.name()
                    )
                };
                self.warnings.add("rules of the skin", rule.span, message);
                return Ok(false);
            }
        }
        let tests_charge =
            self.census[label as usize].is_charged && self.environment != Some(label);
        blank.tags = self.model.tags(rule, kind, &mut self.warnings)?;
        blank.when = tests_charge.then(|| owner.charge());
        blank.probability = rule.chance().map(|chance| probability(chance, rule.span).into());
        blank.span = rule.span;
        Ok(true)
    }

    fn shelve(
        &mut self,
        label: LabelId,
        shelf: Shelf,
        [rewrites, exchanges]: Lists,
        parts: &mut Vec<Part>,
    ) {
        let Some(span) = shelf.span else { return };
        self.warn_if_unknown(label, span);
        let ranks: Vec<_> = shelf.ranks.into_values().collect();
        let mut order = (ranks.len() > 1).then(|| Priority {
            span: ranks[0][0].span,
            ranks,
            generator: Generator::default(),
        });
        let priorities = order.take_if(|_| exchanges.is_empty()).into_iter().collect();
        let body = Body { rules: rewrites, priorities };
        if self.environment == Some(label) && !body.rules.is_empty() {
            match parts.first_mut() {
                Some(Part::Environment(environment)) => environment.body = body,
                _ => parts.push(Part::Environment(Environment { body, ..Environment::default() })),
            }
        } else if self.census[label as usize].first == 0 || !body.rules.is_empty() {
            let label = self.label(Address { label, environment: None }, span);
            parts.push(Part::Rules(RuleSet { label, generator: Generator::default(), body }));
        }
        parts.extend(exchanges.into_iter().map(Part::Exchange).chain(order.map(Part::Priority)));
    }
}
