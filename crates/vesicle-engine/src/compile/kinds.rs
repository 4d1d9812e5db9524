//! Grouping labels that have the same rules into kinds, and compiling each kind's rules.

use hashbrown::HashMap;
use smol_str::SmolStr;
use vesicle_model::{self as model, Action, Diagnostic};

use super::Compiler;
use super::frame::{Contexts, Frame};
use super::priority::Statement;
use super::rule::pin_to_owner;
use super::structure::{Section, ends};
use crate::IndexMap;
use crate::program::alphabet::Indices;
use crate::program::form::Variables;
use crate::program::{Kind, LabelId, RuleId, RuleInfo};

/// A kind's rules by name, with their positions.
pub(super) type Named<'a> = HashMap<&'a str, (u32, &'a model::Rule)>;

impl<'a> Compiler<'a> {
    pub(super) fn kinds(&mut self) {
        let sections = std::mem::take(&mut self.structure.sections);
        let mut first_ids = Vec::with_capacity(sections.len());
        for section in &sections {
            first_ids.push(self.program.rules.len() as u32);
            self.program.rules.extend(section.rules.iter().map(|rule| RuleInfo {
                name: rule.name.as_ref().map(|name| name.text.clone()),
                span: rule.span,
                variables:
                    rule.generator.loops.iter().map(|each| each.variable.text.clone()).collect(),
            }));
        }
        // A label's context is its own indices, then the variables of each of its sections.
        let mut kinds: IndexMap<(SmolStr, usize, Vec<usize>), Vec<LabelId>> = IndexMap::default();
        let mut unused = vec![true; sections.len()];
        for (number, (((name, indices), label), held)) in
            self.program.labels.0.iter_mut().zip(&self.structure.holding).enumerate()
        {
            label.context =
                indices.iter().chain(held.iter().flat_map(|(_, values)| values)).copied().collect();
            held.iter().for_each(|(section, _)| unused[*section] = false);
            let entry = kinds.entry((
                name.clone(),
                indices.len(),
                held.iter().map(|(section, _)| *section).collect(),
            ));
            label.kind = entry.index();
            entry.or_default().push(LabelId(number as u32));
        }
        // The rules of an empty family are checked all the same.
        kinds.extend(
            (0..sections.len())
                .filter(|&section| unused[section])
                .map(|section| ((SmolStr::default(), 0, vec![section]), Vec::new())),
        );
        for ((_, arity, members), labels) in kinds {
            let members: Vec<_> =
                members.iter().map(|&section| (&sections[section], first_ids[section])).collect();
            let kind = self.kind(arity, &members, labels);
            self.program.kinds.push(kind);
        }
        self.check_top_priorities(&sections);
    }

    fn kind(
        &mut self,
        arity: usize,
        sections: &[(&Section<'a>, u32)],
        labels: Vec<LabelId>,
    ) -> Kind {
        let width = arity + sections.iter().map(|(section, _)| section.names.len()).sum::<usize>();
        let mut kind = Kind { width, ..Kind::default() };
        if width >= Variables::BITS as usize {
            let span = sections
                .iter()
                .find_map(|(section, _)| section.label)
                .map_or(self.system.span, |label| label.span);
            self.errors.push(Diagnostic::limit(
                span,
                format!("the rules of one label see more than {} variables", Variables::BITS),
            ));
            return kind;
        }
        let values: Vec<Indices> =
            labels.iter().map(|&label| self.program.labels.get(label).context.clone()).collect();
        let contexts = Contexts::new(width, values);
        let (mut named, mut statements, mut offset) = (Named::new(), Vec::new(), arity);
        let errors = self.errors.len();
        kind.rules.reserve(sections.iter().map(|(section, _)| section.rules.len()).sum());
        for &(section, first_id) in sections {
            let mut names = vec![SmolStr::default(); width];
            names[offset..][..section.names.len()].clone_from_slice(&section.names);
            for (id, &rule) in (first_id..).zip(&section.rules) {
                if let Some(name) = &rule.name
                    && let Some((_, other)) =
                        named.insert(&name.text, (kind.rules.len() as u32, rule))
                {
                    let error = Diagnostic::error(
                        name.span,
                        format!("two rules of one membrane are named `{}`", name.text),
                    );
                    self.errors.push(error.related(other.span, "the first is here"));
                }
                let mut frame = Frame::new(self.scope, &contexts, &names);
                let compiled = frame.generate(&rule.generator).and_then(|()| {
                    if let (None, Action::Exchange(exchange), false) =
                        (section.label, &rule.action, labels.is_empty())
                    {
                        pin_to_owner(&mut frame, ends(exchange).0)?;
                    }
                    let compiled = self.rule(&mut frame, RuleId(id), rule)?;
                    section.check_reads(frame.reads >> offset, rule.span).map(|()| compiled)
                });
                kind.width = kind.width.max(frame.names.len());
                if let Some(compiled) = self.report(compiled) {
                    kind.rules.push_mut(compiled).nest = frame.into_nest();
                }
            }
            statements.extend(section.priorities.iter().map(|priority| Statement {
                priority,
                names: names.clone(),
                section: Some((section, offset)),
            }));
            offset += section.names.len();
        }
        let names = vec![SmolStr::default(); width];
        let mut top: Vec<usize> = named
            .keys()
            .filter_map(|name| self.top_priorities.get(name))
            .flatten()
            .copied()
            .collect();
        top.sort_unstable();
        top.dedup();
        statements.extend(top.into_iter().map(|number| {
            let priority = self.structure.priorities[number];
            self.top_priority_holds[number] |= priority
                .ranks
                .iter()
                .flatten()
                .all(|rule| named.contains_key(rule.name.text.as_str()));
            Statement { priority, names: names.clone(), section: None }
        }));
        kind.orders = self.orders(
            &statements,
            &named,
            &contexts,
            kind.rules.len(),
            self.errors.len() == errors,
        );
        if kind.orders.len() > 1 {
            labels
                .iter()
                .enumerate()
                .for_each(|(order, label)| self.program.labels.0[label.0 as usize].order = order);
        }
        Kind { labels, ..kind }
    }
}

impl Section<'_> {
    /// Refuses a statement that reads a variable with two values under one label.
    pub fn check_reads(&self, reads: Variables, span: model::Span) -> Result<(), Diagnostic> {
        let (Some(label), clash @ 1..) = (self.label, reads & self.ambiguous) else {
            return Ok(());
        };
        let (variable, name) = (&self.names[clash.trailing_zeros() as usize], &label.name.text);
        Err(Diagnostic::error(
            span,
            format!(
                "this depends on `{variable}`, which differs among the membranes labelled `{name}`"
            ),
        )
        .related(label.span, "membranes that share a label share its rules")
        .hint(format!("give each its own label, as in `{name}[{variable}]`")))
    }
}
