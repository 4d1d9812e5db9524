//! Turns what a script built into a [`System`].

mod action;
mod census;
mod environments;
mod model;
mod population;
mod repeats;
mod rules;
mod separation;
mod shape;
mod structure;

use std::sync::Arc;

use smol_str::{SmolStr, ToSmolStr};
use vesicle_model::{
    Choice, Expr, ExprKind, Item, Multiset, Name, Priorities, Span, Symbol, System, UnaryOp,
};

use crate::arena::Slice;
use crate::ground::{Address, Ground, Label, LabelId, Term};
use crate::interpreter::Outcome;
use crate::names::{Key, Names};
use crate::report::{Fallible, Warnings, advise};
use crate::standard::Kind;
use crate::syntax::Heading;
use crate::threads::both;
use census::Census;
use environments::{Environments, Site};
use model::Model;
use repeats::repeats;

/// The rules that one thread takes at a time: about a millisecond's work.
const BATCH: usize = 2048;

/// Each thread has a clone, with warnings of its own.
#[derive(Clone)]
struct Lowering<'a> {
    ground: &'a Ground,
    names: &'a Names,
    warnings: Warnings,
    model: Arc<Model<'a>>,
    /// In a tissue, the label of the outermost membrane, which is the environment.
    environment: Option<LabelId>,
    is_probabilistic: bool,
    environments: Arc<Environments>,
    /// Where the rule that is being lowered holds.
    site: Site,
    /// Whether any membrane has a charge. If not, rules need not test for one.
    has_charges: bool,
    /// For each label.
    census: Arc<[Census]>,
}

#[tracing::instrument(skip_all)]
pub fn lower(heading: &Heading, outcome: &mut Outcome) -> Fallible<System> {
    let Outcome { ground, names, warnings, .. } = outcome;
    let Some((name, header)) = heading.header else {
        let hint = "start it with a line such as `@model<transition>`";
        return advise(heading.start, "this file does not name its model", hint);
    };
    let model = Model::new(heading, ground, names, (name, header))?;
    let by_chance = ground.rules.iter().find(|rule| rule.chance().is_some());
    let is_probabilistic = model.has(Kind::Movement) || by_chance.is_some() && model.is_custom();
    if let Some(rule) = by_chance.filter(|_| !is_probabilistic) {
        let message = format!("the rules of `{}` have no probabilities", names[name]);
        return advise(rule.span, message, "those of `@model<probabilistic>` do");
    }
    let Some(skin) = ground.tree.first() else {
        let hint = "`main` must set one, as in `@mu = [ ]'1;`";
        return advise(header, "this file builds no membrane structure", hint);
    };
    let is_tissue = model.has(Kind::Communication)
        || ground.labels[skin.address.label as usize] == Label::Number(0)
            && ground.rules.iter().any(|rule| rule.two_way);
    let environments =
        if is_probabilistic { Environments::new(ground) } else { Environments::default() };
    let mut lowering = Lowering {
        ground,
        names,
        warnings: Warnings::default(),
        model: model.into(),
        environment: is_tissue.then_some(skin.address.label),
        is_probabilistic,
        environments: environments.into(),
        site: Site::Outside,
        has_charges: false,
        census: Arc::default(),
    };
    let is_large = ground.rules.len() > BATCH;
    let (census, repeats) = both(is_large, || lowering.take_census(), || repeats(ground));
    lowering.census = census?.into();
    lowering.has_charges = lowering.census.iter().any(|label| label.is_charged);
    let mut system =
        System { priorities: Priorities::Weak, span: heading.start, ..System::default() };
    if is_probabilistic {
        lowering.structure(&mut system)?;
        system.choice = Choice::Dcba;
        lowering.population_rules(&repeats, &mut system)?;
    } else {
        let mut later = lowering.clone();
        let (shelves, structure) =
            both(is_large, || later.rules(&repeats), || lowering.structure(&mut system));
        structure?;
        lowering.warnings.append(later.warnings);
        lowering.shelve_all(shelves?, &mut system.parts);
    }
    system.alphabets = lowering.alphabets()?;
    system.groups = lowering.model.bounds();
    warnings.append(lowering.warnings);
    Ok(system)
}

fn natural(number: u64, span: Span) -> Expr {
    Expr { kind: ExprKind::Int(number), span }
}

#[inline]
fn integer(number: i64, span: Span) -> Expr {
    match natural(number.unsigned_abs(), span) {
        size if number < 0 => Expr { kind: ExprKind::Unary(UnaryOp::Negate, size.into()), span },
        size => size,
    }
}

#[inline]
fn indices(key: &Key, span: Span) -> Box<[Expr]> {
    key.indices.iter().map(|&index| integer(index, span)).collect()
}

#[inline]
fn plain(text: SmolStr, span: Span) -> Symbol {
    Symbol { name: Name { text, span }, indices: Box::default(), span }
}

impl Lowering<'_> {
    fn symbol(&self, key: &Key, span: Span) -> Symbol {
        Symbol { indices: indices(key, span), ..plain(self.names[key.name].clone(), span) }
    }

    fn label(&mut self, address: Address, span: Span) -> Symbol {
        let label = address.label;
        let mut symbol = match &self.ground.labels[label as usize] {
            _ if self.environment == Some(label) => return plain("env".into(), span),
            Label::Number(number) => plain(number.to_smolstr(), span),
            Label::Named(key) => self.symbol(key, span),
        };
        if let Some(index) = self.environments.index(address, self.site, span) {
            symbol.indices = symbol.indices.into_iter().chain([index]).collect();
        }
        if !symbol.is_environment() {
            return symbol;
        }
        let message =
            || "`env` is the environment in Vesicle, so the label `env` is shown as `env'`".into();
        self.warnings.add("renamed labels", Span::default(), message);
        plain("env'".into(), span)
    }

    fn spell_label(&self, label: LabelId) -> String {
        self.ground.spell_label(label, self.names)
    }

    fn spell_address(&self, Address { label, environment }: Address) -> String {
        let parts = [label].into_iter().chain(environment).map(|part| self.spell_label(part));
        parts.collect::<Vec<_>>().join(",")
    }

    fn multiset(&self, terms: Slice<Term>) -> Multiset {
        self.items(&self.ground.terms[terms])
    }

    /// Indices and counts are added in place, which is twice as fast as moving finished items.
    fn items(&self, terms: &[Term]) -> Multiset {
        let bare = |term: &Term| {
            let text = self.names[self.ground.objects[term.object].name].clone();
            Item::Copies { object: plain(text, term.span), count: None }
        };
        let mut items = Vec::from_iter(terms.iter().map(bare));
        for (item, term) in items.iter_mut().zip(terms) {
            let Item::Copies { object, count } = item else { continue };
            let key = &self.ground.objects[term.object];
            if !key.indices.is_empty() {
                object.indices = indices(key, term.span);
            }
            if term.count != 1 {
                *count = Some(natural(term.count, term.span).into());
            }
        }
        items
    }
}
