//! Turns what a script built into a [`System`].

mod action;
mod environments;
mod model;
mod population;
mod repeats;
mod rules;
mod separation;
mod shape;
mod structure;

use smol_str::{SmolStr, ToSmolStr};
use vesicle_model::{
    Choice, Expr, ExprKind, Item, Multiset, Name, Priorities, Span, Symbol, System, UnaryOp,
};

use crate::arena::Slice;
use crate::ground::{Address, Ground, Label, LabelId, ObjectId, Store, Term};
use crate::interpreter::Outcome;
use crate::names::{Key, Names};
use crate::report::{Fallible, Warnings, advise};
use crate::standard::Kind;
use crate::syntax::Syntax;
use environments::{Environments, Site};
use model::Model;

struct Lowering<'a> {
    ground: &'a Ground,
    names: &'a Names,
    warnings: &'a mut Warnings,
    model: Model<'a>,
    /// In a tissue, the label of the outermost membrane, which is the environment.
    environment: Option<LabelId>,
    is_probabilistic: bool,
    environments: Environments,
    /// Where the rule that is being lowered holds.
    site: Site,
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
    /// Whether it is written with a charge anywhere.
    is_charged: bool,
}

#[tracing::instrument(skip_all)]
pub fn lower(syntax: &Syntax, outcome: &mut Outcome) -> Fallible<System> {
    let Outcome { ground, names, warnings, .. } = outcome;
    let Some((name, header)) = syntax.header else {
        let hint = "start it with a line such as `@model<transition>`";
        return advise(syntax.start, "this file does not name its model", hint);
    };
    let model = Model::new(syntax, ground, names, (name, header))?;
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
    let mut lowering = Lowering {
        ground,
        names,
        warnings,
        model,
        environment: is_tissue.then_some(skin.address.label),
        is_probabilistic,
        environments: if is_probabilistic {
            Environments::new(ground)
        } else {
            Environments::default()
        },
        site: Site::Outside,
        has_charges: ground.membranes.all().iter().any(|each| !each.is_neutral()),
        census: vec![Census::default(); ground.labels.len()],
    };
    lowering.take_census()?;
    let mut system =
        System { priorities: Priorities::Weak, span: syntax.start, ..System::default() };
    lowering.structure(&mut system)?;
    if is_probabilistic {
        system.choice = Choice::Dcba;
        lowering.population_rules(&mut system)?;
    } else {
        lowering.rules(&mut system)?;
    }
    system.alphabets = lowering.alphabets()?;
    system.groups = lowering.model.bounds();
    Ok(system)
}

fn natural(number: u64, span: Span) -> Expr {
    Expr { kind: ExprKind::Int(number), span }
}

fn integer(number: i64, span: Span) -> Expr {
    match natural(number.unsigned_abs(), span) {
        size if number < 0 => Expr { kind: ExprKind::Unary(UnaryOp::Negate, size.into()), span },
        size => size,
    }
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
        let written = ground.membranes.all().iter().map(|each| (each.address, each.span));
        let planted = ground.tree.iter().map(|node| (node.address, node.span));
        // The shapes of a model come first, and their labels are variables.
        for (address, span) in written.skip(ground.shape_membranes).chain(planted).chain(regions) {
            self.check_address(address, span)?;
        }
        for membrane in ground.membranes.all() {
            self.census[membrane.address.label as usize].is_charged |= !membrane.is_neutral();
        }
        for node in &ground.tree {
            self.census[node.address.label as usize].first += 1;
        }
        for rule in ground.rules.iter().filter(|rule| !rule.two_way) {
            if self.source(rule).is_some() {
                continue;
            }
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
        let name = Name { text: self.names[key.name].clone(), span };
        Symbol {
            name,
            indices: key.indices.iter().map(|&index| integer(index, span)).collect(),
            span,
        }
    }

    fn label(&mut self, address: Address, span: Span) -> Symbol {
        let label = address.label;
        let mut symbol = match &self.ground.labels[label as usize] {
            _ if self.environment == Some(label) => return plain("env".into(), span),
            Label::Number(number) => plain(number.to_smolstr(), span),
            Label::Named(key) => self.symbol(key, span),
        };
        symbol.indices.extend(self.environments.index(address, self.site, span));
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
