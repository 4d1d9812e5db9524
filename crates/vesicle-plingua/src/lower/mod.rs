//! Turns what a script built into a [`System`].

mod action;
mod model;
mod repeats;
mod rules;
mod separation;
mod shape;
mod structure;

use smol_str::{SmolStr, ToSmolStr};
use vesicle_model::{
    Charge, Expr, ExprKind, Item, Multiset, Name, Priorities, Span, Symbol, System, UnaryOp,
};

use crate::arena::Slice;
use crate::ground::{Ground, Label, LabelId, ObjectId, Store, Term, Weight};
use crate::interpreter::Outcome;
use crate::names::{Key, Names};
use crate::report::{Fallible, Warnings, advise};
use crate::standard::{self, Kind};
use crate::syntax::Syntax;
use model::Model;

struct Lowering<'a> {
    ground: &'a Ground,
    names: &'a Names,
    warnings: &'a mut Warnings,
    model: Model<'a>,
    /// In a tissue, the label of the outermost membrane, which is the environment.
    environment: Option<LabelId>,
    /// Whether any membrane has a charge. If not, rules need not test for one.
    has_charges: bool,
    /// For each label.
    census: Vec<Census>,
}

#[derive(Clone, Copy, Default)]
struct Census {
    /// The membranes that have it at first.
    first: usize,
    /// Whether a rule makes more.
    multiplies: bool,
}

#[tracing::instrument(skip_all)]
pub fn lower(syntax: &Syntax, outcome: &mut Outcome) -> Fallible<System> {
    let Outcome { ground, names, warnings, .. } = outcome;
    let Some((name, header)) = syntax.header else {
        let hint = "start it with a line such as `@model<transition>`";
        return advise(syntax.start, "this file does not name its model", hint);
    };
    let by_chance =
        ground.rules.iter().find(|rule| matches!(rule.weight, Some(Weight::Probability(_))));
    if names[name].eq_ignore_ascii_case("probabilistic") || by_chance.is_some() {
        let is_named = names[name].eq_ignore_ascii_case("probabilistic");
        let span = by_chance.filter(|_| !is_named).map_or(header, |rule| rule.span);
        return standard::refusal(&names[name], "probabilistic", span);
    }
    let model = Model::new(syntax, ground, names, (name, header))?;
    let Some(skin) = ground.tree.first() else {
        let hint = "`main` must set one, as in `@mu = [ ]'1;`";
        return advise(header, "this file builds no membrane structure", hint);
    };
    let is_tissue = model.has(Kind::Communication)
        || ground.labels[skin.address.label as usize] == Label::Number(0)
            && ground.rules.iter().any(|rule| rule.two_way);
    let mut lowering = Lowering {
        ground,
        names,
        warnings,
        model,
        environment: is_tissue.then_some(skin.address.label),
        has_charges: ground.membranes.all().iter().any(|each| each.charge() != Charge::Neutral),
        census: vec![Census::default(); ground.labels.len()],
    };
    lowering.take_census()?;
    let mut system =
        System { priorities: Priorities::Weak, span: syntax.start, ..System::default() };
    lowering.structure(&mut system)?;
    lowering.rules(&mut system)?;
    system.alphabets = lowering.alphabets()?;
    system.groups = lowering.model.bounds();
    Ok(system)
}

fn natural(number: u64, span: Span) -> Expr {
    Expr { kind: ExprKind::Int(number), span }
}

fn plain(text: SmolStr, span: Span) -> Symbol {
    Symbol { name: Name { text, span }, indices: Vec::new(), span }
}

impl Lowering<'_> {
    fn take_census(&mut self) -> Fallible<()> {
        let ground = self.ground;
        let regions = ground.stocks.iter().filter_map(|(store, stock)| match store {
            Store::Region(address) => Some((*address, stock.span)),
            _ => None,
        });
        let mut addresses =
            ground.membranes.all().iter().map(|each| (each.address, each.span)).chain(regions);
        if let Some((_, span)) = addresses.find(|(address, _)| address.environment.is_some()) {
            return advise(
                span,
                "a label with two parts, `'h,e`, belongs to probabilistic systems",
                "an object after a membrane needs no comma",
            );
        }
        for node in &ground.tree {
            self.census[node.address.label as usize].first += 1;
        }
        for rule in ground.rules.iter().filter(|rule| !rule.two_way) {
            let made = match (
                &ground.membranes[rule.left.membranes],
                &ground.membranes[rule.right.membranes],
            ) {
                ([before], [after]) => self.children(before, after).1,
                (_, daughters) => daughters.iter().collect(),
            };
            for membrane in made {
                self.census[membrane.address.label as usize].multiplies = true;
            }
        }
        Ok(())
    }

    fn symbol(&self, key: &Key, span: Span) -> Symbol {
        let index = |&index: &i64| match natural(index.unsigned_abs(), span) {
            size if index < 0 => Expr { kind: ExprKind::Unary(UnaryOp::Negate, size.into()), span },
            size => size,
        };
        let name = Name { text: self.names[key.name].clone(), span };
        Symbol { name, indices: key.indices.iter().map(index).collect(), span }
    }

    fn label(&mut self, label: LabelId, span: Span) -> Symbol {
        let symbol = match &self.ground.labels[label as usize] {
            _ if self.environment == Some(label) => return plain("env".into(), span),
            Label::Number(number) => plain(number.to_smolstr(), span),
            Label::Named(key) => self.symbol(key, span),
        };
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

    fn item(&self, object: ObjectId, count: u64, span: Span) -> Item {
        let object = self.symbol(&self.ground.objects[object as usize], span);
        Item::Copies { object, count: (count != 1).then(|| natural(count, span).into()) }
    }

    fn multiset(&self, terms: Slice<Term>) -> Multiset {
        self.ground.terms[terms]
            .iter()
            .map(|term| self.item(term.object, term.count, term.span))
            .collect()
    }
}
