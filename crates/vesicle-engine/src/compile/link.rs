//! Finishing rules once objects have their ids, and refusing those that cannot be run.

use std::mem::take;

use vesicle_model::{Diagnostic, Mode};

use super::Compiler;
use super::frame::check_walk;
use super::geography::Geography;
use super::mentions::{Linker, Mentions};
use super::probability::check_blocks;
use super::threads::{Run, batches, spread};
use crate::program::rule::{Effect, Link, Place, Rule, Term};
use crate::program::{Kind, LabelId, Program, Stock};
use crate::store::{ENVIRONMENT, Multiset};
use crate::tuning::Tuning;

impl<'a> Compiler<'a> {
    /// `mentions` are those of each of the [`batches`] of rules.
    pub(super) fn link(&mut self, mut mentions: Vec<Mentions<'a>>) -> Result<(), Diagnostic> {
        let program = &mut self.program;
        program.alphabet = self.mentions.lay_out(&mut mentions)?;
        let linker = Linker::new(take(&mut self.mentions), &program.alphabet);
        let stocks = program
            .stocks
            .iter_mut()
            .chain(self.sets.values_mut())
            .flatten()
            .chain(&mut self.supply);
        stocks.flat_map(|stock| &mut stock.terms).for_each(|term| linker.link(term));
        program.supply = set_of(&self.supply)?;
        program.sets = self.sets.values().map(|stocks| set_of(stocks)).collect::<Result<_, _>>()?;
        // Whether each label is on a root, and whether it is on an inner membrane.
        let mut placed = vec![[false; 2]; program.labels.0.len()];
        program.founders[1..].iter().for_each(|founder| {
            placed[founder.label.0 as usize][usize::from(founder.parent != ENVIRONMENT)] = true
        });
        let created = program.kinds.iter().any(|kind| kind.deeds.labels_offspring);
        let stand = |kind: &Kind| {
            let mut places = kind.labels.iter().map(|label| placed[label.0 as usize]);
            let only_roots = !created
                && !kind.labels.is_empty()
                && places.clone().all(|place| place == [true, false]);
            (only_roots, places.any(|place| place != [false, true]))
        };
        let standing = Vec::from_iter(program.kinds.iter().map(stand));
        // Each rule is checked while it is in the cache, against a program that is without rules.
        let mut rules = Vec::from_iter(program.kinds.iter_mut().map(|kind| take(&mut kind.rules)));
        let batches = batches(rules.iter_mut()).into_iter().zip(mentions);
        let errors = spread(batches, 1, |(runs, mentions)| {
            let (linker, mut errors) = (Linker::new(mentions, &program.alphabet), Vec::new());
            for Run { kind: number, rules, .. } in runs {
                let (kind, (only_roots, may_be_root)) = (&program.kinds[number], standing[number]);
                for rule in rules {
                    link_rule(&linker, &program.supply, rule, kind.is_environment());
                    if let Err(error) = check_place(program, kind, rule, only_roots)
                        .and_then(|()| check_bounded(program, kind, rule, may_be_root))
                    {
                        errors.push((number, error));
                    }
                }
            }
            errors
        });
        program.kinds.iter_mut().zip(rules).for_each(|(kind, rules)| kind.rules = rules);
        let mut errors = errors.into_iter().flatten().peekable();
        let geography = program.has_blocks.then(|| Geography::new(program));
        for (number, kind) in program.kinds.iter().enumerate() {
            if let Some(geography) = &geography {
                self.errors.extend(check_blocks(program, kind, geography));
            }
            while let Some((_, error)) = errors.next_if(|(kind, _)| *kind == number) {
                self.errors.push(error);
            }
        }
        Ok(())
    }
}

fn set_of(stocks: &[Stock]) -> Result<Multiset, Diagnostic> {
    let mut set = Multiset::default();
    for stock in stocks {
        stock
            .pour(&[], &mut set, &Tuning::default())
            .map_err(|_| Diagnostic::error(stock.span, "these counts overflow"))?;
    }
    Ok(set)
}

/// Terms that the supply always meets are dropped. `outside` says that the rule is the environment's.
fn link_rule(linker: &Linker, supply: &Multiset, rule: &mut Rule, outside: bool) {
    let may_run_out = |term: &Term| supplied(supply, term) < term.whole_lane().len;
    let link_all = |terms: &mut [Term]| terms.iter_mut().for_each(|term| linker.link(term));
    if let Some(extras) = &mut rule.extras {
        extras.each.iter_mut().for_each(|each| linker.link_each(each));
        if let Some(Effect::Divide(offspring) | Effect::Create(offspring)) = &mut extras.effect {
            offspring.iter_mut().for_each(|new| link_all(&mut new.objects));
        }
    }
    let each = rule.extras.iter().flat_map(|extras| &extras.each).map(|each| &each.corner);
    linker.link_need(&mut rule.consumed, each);
    rule.guards.iter_mut().for_each(|guard| linker.link_need(&mut guard.need, std::iter::empty()));
    if outside {
        for need in rule.guards.iter_mut().map(|guard| &mut guard.need).chain([&mut rule.consumed])
        {
            need.terms = take(&mut need.terms).into_iter().filter(may_run_out).collect();
        }
    }
    link_all(&mut rule.produced);
    for link in &mut rule.links {
        link_all(&mut link.consumed);
        link_all(&mut link.produced);
        if link.place.fixed_label() == Some(LabelId::ENVIRONMENT) {
            link.consumed.retain(may_run_out);
        }
    }
    rule.competes_with_itself = !rule.nest.loops.is_empty()
        && (rule.consumed.overlapping
            || !rule.taken().all(|term| linker.is_injective(term, &rule.nest)));
    if rule.nest.has_plain_lane && !rule.nest.loops.is_empty() {
        let drivers = rule.required().filter_map(|term| linker.driver(term, &rule.nest)).collect();
        rule.extras_mut().drivers = drivers;
    }
}

/// How many of the ids in a term's reach are supplied.
fn supplied(supply: &Multiset, term: &Term) -> u64 {
    let mut members = 0;
    supply.for_each_present(term.whole_lane(), |_, _| members += 1);
    members
}

fn check_place(
    program: &Program,
    kind: &Kind,
    rule: &Rule,
    only_roots: bool,
) -> Result<(), Diagnostic> {
    if rule.dissolves() && only_roots {
        let error = Diagnostic::error(rule.span, "an outermost membrane cannot dissolve");
        return Err(error.hint("put it inside another membrane, which then gets its objects"));
    }
    if !kind.is_environment() {
        return Ok(());
    }
    if rule.dissolves() || rule.splits() || rule.becomes.is_some() {
        return Err(Diagnostic::error(
            rule.span,
            "the environment cannot dissolve, divide or take a charge",
        ));
    }
    match rule.read().find(|term| supplied(&program.supply, term) > 0) {
        Some(_) => Err(Diagnostic::error(
            rule.span,
            "this rule of the environment names a family of which only some members are supplied",
        )
        .hint("write one rule for the supplied members and one for the others")),
        None => Ok(()),
    }
}

/// Refuses a rule of which some instance consumes nothing that can run out.
fn check_bounded(
    program: &Program,
    kind: &Kind,
    rule: &Rule,
    may_be_root: bool,
) -> Result<(), Diagnostic> {
    let extras = rule.extras();
    let capped = rule.cap < u64::MAX || program.mode == Mode::Sequential;
    if capped || !extras.each.is_empty() || extras.binders.iter().any(|binder| binder.takes()) {
        return Ok(());
    }
    let may_be_environment = |link: &Link| match link.place {
        Place::Parent => may_be_root,
        _ => link.place.fixed_label() == Some(LabelId::ENVIRONMENT),
    };
    let drawn = rule
        .links
        .iter()
        .flat_map(|link| link.consumed.iter().map(move |term| (term, may_be_environment(link))));
    let terms = rule.consumed.terms.iter().map(|term| (term, false)).chain(drawn);
    if terms
        .clone()
        .any(|(term, outside)| term.positive && !(outside && supplied(&program.supply, term) > 0))
    {
        return Ok(());
    }
    let contexts: Vec<_> =
        kind.labels.iter().map(|&label| &program.labels.get(label).context).collect();
    check_walk(rule.nest.size().saturating_mul(contexts.len() as u64), rule.span)?;
    rule.nest.try_for_all(&contexts, |_, variables| {
        let runs_out = |(term, outside): (&Term, bool)| {
            let (object, count) = term.eval(variables);
            count > 0 && !(outside && program.supply.count(object) > 0)
        };
        if terms.clone().any(runs_out) {
            return Ok(());
        }
        let error = Diagnostic::error(
            rule.span,
            "this rule could be used without bound: it consumes nothing that can run out",
        );
        Err(error.hint(
            "let it consume an object that the environment does not supply, or mark it `once`",
        ))
    })
}
