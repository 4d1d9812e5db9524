//! From the model to a RON document.

use vesicle_model::{
    Action, Body, Charge, Definition, Expr, Item, Membrane, Objects, Part, Rule, System,
};

use super::document;
use crate::printer::claim::{lemma, settings};
use crate::printer::expression::{expression, generator, type_expr, wrapped};
use crate::printer::layout::fill;
use crate::printer::multiset::{self, label, multiset};
use crate::printer::names::{name, variable};
use crate::printer::rule::{effect, left_side, priority, right_side};
use crate::printer::setting;
use crate::spelling::{CHOICES, MODES, PRIORITIES};

/// That of the fields of a definition.
const FIELD_INDENT: usize = 6;

pub fn system(system: &System) -> document::System<String> {
    document::System {
        name: system.name.as_ref().map(name),
        mode: setting(MODES, system.mode),
        priorities: setting(PRIORITIES, system.priorities),
        choice: setting(CHOICES, system.choice),
        definitions: each(&system.definitions, definition),
        phases: each(&system.phases, name),
        groups: each(&system.groups, |group| document::Group {
            name: name(&group.name),
            bound: expression(&group.bound),
        }),
        alphabets: each(&system.alphabets, |alphabet| document::Alphabet {
            name: name(&alphabet.name),
            objects: objects(&alphabet.objects),
        }),
        halt_after: system.halt_after.as_ref().map(expression),
        parts: each(&system.parts, part),
        output: system.output.as_ref().map(label),
        claims: each(&system.claims, |claim| document::Claim {
            name: name(&claim.name),
            with: settings(claim),
            generator: generator(&claim.generator),
            that: fill(&lemma(&claim.lemma), FIELD_INDENT + "that: \"\"".len(), FIELD_INDENT + 2),
        }),
    }
}

fn each<T, W>(all: &[T], write: impl Fn(&T) -> W) -> Vec<W> {
    all.iter().map(write).collect()
}

fn value(expr: &Expr) -> String {
    wrapped(expr, FIELD_INDENT + "default: \"\"".len(), FIELD_INDENT)
}

fn objects(objects: &Objects) -> String {
    multiset::objects(objects).join(" ")
}

fn sign(charge: Charge) -> String {
    charge.sign().to_owned()
}

fn definition(definition: &Definition) -> document::Definition<String> {
    use document::Definition as Written;
    match definition {
        Definition::Parameter(parameter) => Written::Param {
            name: variable(&parameter.name),
            ty: type_expr(&parameter.ty),
            default: parameter.default.as_ref().map(value),
        },
        Definition::Constant(name, expr) => {
            Written::Let { name: variable(name), value: value(expr) }
        }
        Definition::Requirement(condition, message) => {
            Written::Require { condition: expression(condition), message: message.clone() }
        }
        Definition::Function(function) => Written::Fn {
            name: variable(&function.name),
            parameters: each(&function.parameters, variable),
            body: value(&function.body),
        },
        Definition::Object(object) => Written::Object {
            names: each(&object.names, name),
            ty: type_expr(&object.ty),
            scored_by: object.score.as_ref().map(variable),
        },
    }
}

fn part(part: &Part) -> document::Part<String> {
    use document::Part as Written;
    match part {
        Part::Environment(environment) => Written::Env(document::Env {
            supply: each(&environment.supply, objects),
            objects: each(&environment.objects, objects),
            rules: rules(&environment.body),
            priorities: priorities(&environment.body),
        }),
        Part::Membrane(cell) if cell.cell => Written::Cell(membrane(cell)),
        Part::Membrane(root) => Written::Membrane(membrane(root)),
        Part::Rules(set) => Written::Rules(document::Rules {
            label: label(&set.label),
            generator: generator(&set.generator),
            rules: rules(&set.body),
            priorities: priorities(&set.body),
        }),
        Part::Exchange(exchange) => Written::Exchange(Box::new(rule(exchange))),
        Part::Priority(order) => Written::Priority(priority(order)),
    }
}

fn membrane(own: &Membrane) -> document::Membrane<String> {
    document::Membrane {
        label: label(&own.label),
        generator: generator(&own.generator),
        charge: (own.charge != Charge::Neutral).then(|| sign(own.charge)),
        objects: each(&own.objects, objects),
        rules: rules(&own.body),
        priorities: priorities(&own.body),
        children: each(&own.children, membrane),
    }
}

fn rules(body: &Body) -> Vec<document::Rule<String>> {
    each(&body.rules, rule)
}

fn priorities(body: &Body) -> Vec<String> {
    each(&body.priorities, priority)
}

fn rule(rule: &Rule) -> document::Rule<String> {
    let common = document::Rule {
        name: rule.name.as_ref().map(name),
        tags: each(&rule.tags, name),
        once: rule.once,
        when: rule.when.map(sign),
        promoters: each(&rule.promoters, |guard| multiset(guard)),
        inhibitors: each(&rule.inhibitors, |guard| multiset(guard)),
        probability: rule.probability.as_deref().map(expression),
        generator: generator(&rule.generator),
        ..Default::default()
    };
    let moved = |items: &[Item]| (!items.is_empty()).then(|| multiset(items));
    match &rule.action {
        Action::Rewrite(rewrite) => document::Rule {
            left: Some(left_side(rewrite).join(" ")),
            right: Some(right_side(rewrite).join(" ")).filter(|right| !right.is_empty()),
            effect: rewrite.effect.as_ref().map(effect),
            becomes: rewrite.becomes.map(sign),
            ..common
        },
        Action::Exchange(exchange) => document::Rule {
            between: Some((label(&exchange.first), label(&exchange.second))),
            gives: moved(&exchange.gives),
            takes: moved(&exchange.takes),
            ..common
        },
    }
}
