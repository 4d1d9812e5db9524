//! The written rule behind each compiled one, and its place.

use std::collections::BTreeMap;

use vesicle_engine::{Program, RuleId};
use vesicle_model::{Membrane, Part, Rule, SourceFile, Sources, Span, System};

use crate::diagnostics::line_ends;
use crate::record::Place;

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

/// Finds the places of rules, in time that is linear in the text if they come in written order.
#[derive(Default)]
pub(crate) struct Places<'a> {
    pub files: Vec<&'a SourceFile>,
    last: Option<Place>,
}

impl<'a> Places<'a> {
    pub fn find(&mut self, sources: &'a Sources, span: Span) -> Option<Place> {
        let file = sources.file(span)?;
        let known = self.files.iter().position(|seen| seen.start == file.start);
        let source = known.unwrap_or(self.files.len());
        if known.is_none() {
            self.files.push(file);
        }
        let std::ops::Range { start, end } = file.range(span);
        let line = match self.last.take().filter(|last| last.source == source) {
            Some(last) if last.start <= start => {
                last.line + line_ends(file.text.get(last.start..start)?)
            }
            Some(last) => last.line - line_ends(file.text.get(start..last.start)?),
            None => 1 + line_ends(file.text.get(..start)?),
        };
        Some(self.last.insert(Place { source, line, start, end }).clone())
    }
}
