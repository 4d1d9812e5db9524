//! Sorts the rules by label, and gives them their bounds and priorities.

use std::collections::BTreeMap;

use smol_str::format_smolstr;
use vesicle_model::{
    self as model, Action, Body, Environment, Generator, Part, Priority, RuleSet, Span, Symbol,
    System,
};

use super::population::probability;
use super::repeats::Repeats;
use super::{Lowering, plain};
use crate::ground::{Address, LabelId, Membrane, Rule, Weight};
use crate::report::{Fallible, advise};
use crate::standard::Kind;

/// The rules that belong to one label.
#[derive(Default)]
struct Shelf {
    rewrites: Vec<model::Rule>,
    exchanges: Vec<model::Rule>,
    /// The names of its rules, if any has a priority. Those with none rank last.
    ranks: BTreeMap<(bool, i64), Vec<Symbol>>,
    is_ranked: bool,
    /// Its first mention in a rule.
    span: Option<Span>,
}

impl<'a> Lowering<'a> {
    pub(super) fn rules(&mut self, system: &mut System) -> Fallible<()> {
        let ground = self.ground;
        let mut shelves: Vec<Shelf> = ground.labels.iter().map(|_| Shelf::default()).collect();
        let mut sizes = vec![0; shelves.len()];
        for rule in &ground.rules {
            let owner = self.owner(rule)?.address.label as usize;
            shelves[owner].is_ranked |= rule.weight.is_some();
            sizes[owner] += usize::from(!rule.two_way);
            self.visit_membranes(rule, &mut |membrane| {
                shelves[membrane.address.label as usize].span.get_or_insert(membrane.span);
            });
        }
        shelves.iter_mut().zip(sizes).for_each(|(shelf, size)| shelf.rewrites.reserve_exact(size));
        let mut repeats = Repeats::new(ground);
        for (number, rule) in ground.rules.iter().enumerate() {
            if repeats.is_repeat(number) {
                self.warn_of_repeat(rule);
                continue;
            }
            let owner = self.owner(rule)?;
            let Some(mut lowered) = self.rule(rule, owner)? else { continue };
            let shelf = &mut shelves[owner.address.label as usize];
            if shelf.is_ranked {
                let name = plain(format_smolstr!("r{}", number + 1), rule.span);
                lowered.name = Some(name.name.clone());
                let rank = match rule.weight {
                    Some(Weight::Priority(priority)) => (false, priority),
                    _ => (true, 0),
                };
                shelf.ranks.entry(rank).or_default().push(name);
            }
            if rule.two_way { &mut shelf.exchanges } else { &mut shelf.rewrites }.push(lowered);
        }
        (0..).zip(shelves).for_each(|(label, shelf)| self.shelve(label, shelf, &mut system.parts));
        Ok(())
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

    /// `None` for a rule that is left out, with a warning.
    pub(super) fn rule(&mut self, rule: &Rule, owner: &Membrane) -> Fallible<Option<model::Rule>> {
        let label = owner.address.label;
        let (action, kind) = if rule.two_way {
            let [first, second] = self.ends(rule)?;
            let partner = if std::ptr::eq(first, owner) { second } else { first };
            (self.exchange([owner, partner]), Kind::Communication)
        } else {
            let (rewrite, kind) = self.rewrite(rule, owner)?;
            (Action::Rewrite(rewrite), kind)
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
                return Ok(None);
            }
        }
        let tests_charge =
            self.census[label as usize].is_charged && self.environment != Some(label);
        Ok(Some(model::Rule {
            name: None,
            tags: self.model.tags(rule, kind, self.warnings)?,
            once: false,
            action,
            when: tests_charge.then(|| owner.charge()),
            promoters: Vec::new(),
            inhibitors: Vec::new(),
            probability: rule.chance().map(|chance| probability(chance, rule.span).into()),
            generator: Generator::default(),
            span: rule.span,
        }))
    }

    pub(super) fn warn_if_unknown(&mut self, label: LabelId, span: Span) {
        let census = self.census[label as usize];
        if census.first == 0 && !census.multiplies {
            let label = self.spell_label(label);
            let message = || {
                format!("no membrane is labelled `{label}`, so rules that name it are never used")
            };
            self.warnings.add("unknown labels", span, message);
        }
    }

    fn shelve(&mut self, label: LabelId, shelf: Shelf, parts: &mut Vec<Part>) {
        let Some(span) = shelf.span else { return };
        self.warn_if_unknown(label, span);
        let ranks: Vec<_> = shelf.ranks.into_values().collect();
        let mut order = (ranks.len() > 1).then(|| Priority {
            span: ranks[0][0].span,
            ranks,
            generator: Generator::default(),
        });
        let priorities = order.take_if(|_| shelf.exchanges.is_empty()).into_iter().collect();
        let body = Body { rules: shelf.rewrites, priorities };
        if self.environment == Some(label) && !body.rules.is_empty() {
            match parts.first_mut() {
                Some(Part::Environment(environment)) => environment.body = body,
                _ => parts.push(Part::Environment(Environment { body, ..Environment::default() })),
            }
        } else if self.census[label as usize].first == 0 || !body.rules.is_empty() {
            let label = self.label(Address { label, environment: None }, span);
            parts.push(Part::Rules(RuleSet { label, generator: Generator::default(), body }));
        }
        parts.extend(
            shelf.exchanges.into_iter().map(Part::Exchange).chain(order.map(Part::Priority)),
        );
    }
}
