//! Rules and priorities.

use vesicle_model::{
    Action, Charge, Effect, Item, Multiset, Offspring, Parcel, Place, Priority, Rewrite, Rule,
};

use super::expression::{expression, generated, generator};
use super::layout::join;
use super::multiset::{items, label, multiset, or_lambda, symbol};
use super::names::name;
use crate::spelling::{opens_objects, quote};

/// A rule on one line, without its name and its `;`.
pub fn print_rule(rule: &Rule) -> String {
    clauses(rule, rule.tags.is_empty()).join(" ")
}

/// The pieces of a whole rule, between which a line may end.
pub fn rule(rule: &Rule) -> Vec<String> {
    let mut pieces = clauses(rule, rule.tags.is_empty() && rule.name.is_none());
    if let Some(rule_name) = &rule.name {
        pieces[0] = format!("{}: {}", name(rule_name), pieces[0]);
    }
    pieces
}

/// The first piece runs to the arrow, since a statement's first line must show that it is a rule.
fn clauses(rule: &Rule, starts_statement: bool) -> Vec<String> {
    let mut head: Vec<_> = rule.tags.iter().map(|tag| format!("@{}", name(tag))).collect();
    head.extend(rule.once.then(|| "once".to_owned()));
    let mut pieces = Vec::new();
    match &rule.action {
        Action::Exchange(exchange) => head.push(format!(
            "({}, {} / {}, {})",
            label(&exchange.first),
            multiset(&exchange.gives),
            multiset(&exchange.takes),
            label(&exchange.second)
        )),
        Action::Rewrite(rewrite) => {
            let mut left = left_side(rewrite);
            let misleads = left[0] == "once" && left.len() > 1
                || opens_objects(&left[0]) && rewrite.left.len() > 1 && starts_statement;
            if misleads && !rule.once {
                left[0] = quote(&left[0], '`');
            }
            head.extend(left);
            head.push("->".to_owned());
            pieces = right_side(rewrite);
            pieces.extend(rewrite.effect.iter().map(effect));
            pieces.extend(charge("becomes", rewrite.becomes));
            pieces = or_lambda(pieces);
        }
    }
    pieces.insert(0, head.join(" "));
    pieces.extend(charge("when", rule.when));
    pieces.extend(guards("if", &rule.promoters));
    pieces.extend(guards("unless", &rule.inhibitors));
    pieces.extend(rule.probability.iter().map(|chance| format!(":: {}", expression(chance))));
    pieces.extend(generator(&rule.generator).map(|loops| format!("for {loops}")));
    pieces
}

fn charge(word: &str, charge: Option<Charge>) -> Option<String> {
    charge.map(|charge| format!("{word} {}", charge.sign()))
}

fn guards(word: &str, guards: &[Multiset]) -> Option<String> {
    (!guards.is_empty()).then(|| format!("{word} {}", join(guards, |guard| multiset(guard), ", ")))
}

pub fn left_side(rewrite: &Rewrite) -> Vec<String> {
    or_lambda(side(&rewrite.left, &rewrite.drawn, "from", "when"))
}

/// No pieces if the rule makes nothing.
pub fn right_side(rewrite: &Rewrite) -> Vec<String> {
    side(&rewrite.right, &rewrite.sent, "to", "becomes")
}

fn side(here: &[Item], parcels: &[Parcel], anywhere: &str, charged: &str) -> Vec<String> {
    let mut pieces = items(here);
    for parcel in parcels {
        let mut place = vec![match &parcel.place {
            Place::Out => "out".to_owned(),
            Place::In(None) => "in".to_owned(),
            Place::In(Some(child)) => format!("in {}", label(child)),
            Place::At(other) => format!("{anywhere} {}", label(other)),
        }];
        place.extend(charge(charged, parcel.charge));
        pieces.push(format!("({}, {})", multiset(&parcel.objects), place.join(" ")));
    }
    pieces
}

pub fn effect(effect: &Effect) -> String {
    match effect {
        Effect::Dissolve => "dissolve".to_owned(),
        Effect::Divide(daughters) => format!("divide {}", join(daughters, offspring, " ")),
        Effect::Create(children) => format!("create {}", join(children, offspring, " ")),
        Effect::Separate(names) => {
            format!("separate {{{}}} {{{}}}", name(&names[0]), name(&names[1]))
        }
    }
}

fn offspring(offspring: &Offspring) -> String {
    let mut pieces: Vec<_> = offspring.label.iter().map(|own| label(own) + ":").collect();
    pieces.extend(items(&offspring.objects));
    pieces.extend(charge("becomes", offspring.charge));
    format!("{{{}}}", pieces.join(" "))
}

/// What follows the word `priority`.
pub fn priority(priority: &Priority) -> String {
    let ranks = join(&priority.ranks, |rank| join(rank, symbol, ", "), " > ");
    generated(ranks, &priority.generator)
}
