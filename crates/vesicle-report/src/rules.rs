//! The written rule behind each compiled one.

use std::collections::BTreeMap;

use vesicle_engine::{Program, RuleId};
use vesicle_model::{Membrane, Part, Rule, Span, System};

/// Each rule of a program, with its form in the system that it was compiled from.
pub(crate) fn written<'a>(system: &'a System, program: &Program) -> BTreeMap<RuleId, &'a Rule> {
    let mut rules: Vec<&Rule> = Vec::new();
    let mut membranes: Vec<&Membrane> = Vec::new();
    for part in &system.parts {
        match part {
            Part::Environment(environment) => rules.extend(&environment.body.rules),
            Part::Membrane(membrane) => membranes.push(membrane),
            Part::Rules(set) => rules.extend(&set.body.rules),
            Part::Exchange(rule) => rules.push(rule),
            Part::Priority(_) => {}
        }
    }
    while let Some(membrane) = membranes.pop() {
        rules.extend(&membrane.body.rules);
        membranes.extend(&membrane.children);
    }
    let by_span: BTreeMap<Span, &Rule> = rules.into_iter().map(|rule| (rule.span, rule)).collect();
    program.rules().filter_map(|id| Some((id, *by_span.get(&program.rule(id).span)?))).collect()
}
