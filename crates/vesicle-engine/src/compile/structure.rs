//! Unfolding the membranes, and finding which bodies of rules hold for which labels.

use hashbrown::HashSet;
use smallvec::{SmallVec, smallvec};
use smol_str::SmolStr;
use vesicle_model::{self as model, Action, Charge, Diagnostic, Generator, Part};

use super::Compiler;
use super::frame::{Contexts, Frame, Role, check_walk};
use super::labels::check_name;
use crate::program::alphabet::Indices;
use crate::program::form::Variables;
use crate::program::{Founder, LabelId};
use crate::store::ENVIRONMENT;

/// The most membranes, and the most labels, that a file may define.
const MEMBRANE_LIMIT: u64 = vesicle_model::work_limit(1 << 25);

/// Rules that are written together and hold for the same labels.
#[derive(Debug, Default)]
pub(super) struct Section<'a> {
    pub rules: SmallVec<[&'a model::Rule; 2]>,
    pub priorities: &'a [model::Priority],
    /// The variables of the generators around it.
    pub names: Vec<SmolStr>,
    /// Those that take two values for one label, and so cannot be used by its rules.
    pub ambiguous: Variables,
    /// The label that it stands under; none for an exchange that names its own.
    pub label: Option<&'a model::Label>,
}

#[derive(Debug, Default)]
pub(super) struct Structure<'a> {
    /// In written order.
    pub sections: Vec<Section<'a>>,
    /// For each label, its sections with the values of their variables.
    pub holding: Vec<SmallVec<[(usize, Indices); 1]>>,
    /// The `priority` statements at the top level.
    pub priorities: Vec<&'a model::Priority>,
    /// The families of labels that are written anywhere, even if they have no member. A plain
    /// name that some membrane has is left out.
    pub declared: HashSet<(SmolStr, usize)>,
}

/// The instances of one `membrane` or `rules` statement.
struct Unfolded {
    names: Vec<SmolStr>,
    contexts: Contexts,
    /// For each instance, the instance around it and its label.
    instances: SmallVec<[(usize, LabelId); 1]>,
}

/// The label of the membrane that an exchange belongs to, and of its other end.
pub(super) fn ends(exchange: &model::Exchange) -> (&model::Label, &model::Label) {
    if exchange.first.is_environment() {
        (&exchange.second, &exchange.first)
    } else {
        (&exchange.first, &exchange.second)
    }
}

impl<'a> Compiler<'a> {
    pub(super) fn unfold(&mut self) {
        // A guess that spares growing: a long file has a label for each section.
        let parts = &self.system.parts;
        let sets = parts.iter().filter(|part| !matches!(part, Part::Exchange(_))).count() + 1;
        self.program.labels.0.reserve(sets);
        self.program.stocks.reserve(sets);
        self.structure.holding.reserve(sets);
        self.structure.sections.reserve(parts.len());
        self.intern_label("env".into(), Indices::new());
        self.program.stocks.push(Vec::new());
        let environment = Founder {
            label: LabelId::ENVIRONMENT,
            parent: 0,
            charge: Charge::Neutral,
            stocks: 0,
            context: Indices::new(),
        };
        let mut founders = Vec::with_capacity(sets);
        founders.push(environment);
        let top = Unfolded {
            names: Vec::new(),
            contexts: Contexts::top(),
            instances: smallvec![(0, LabelId::ENVIRONMENT)],
        };
        for part in parts {
            match part {
                Part::Environment(environment) => {
                    let supply =
                        self.stocks(&environment.supply, &top.contexts, &[], Some("in the supply"));
                    self.supply.extend(supply);
                    let objects = self.stocks(&environment.objects, &top.contexts, &[], None);
                    self.program.stocks[0].extend(objects);
                    self.hold(&environment.body, None, &top);
                }
                Part::Membrane(membrane) => self.unfold_tree(membrane, &top, &mut founders),
                Part::Rules(set) => {
                    if let Some(unfolded) = self.instances(&set.label, &set.generator, &top) {
                        self.hold(&set.body, Some(&set.label), &unfolded);
                    }
                }
                Part::Exchange(rule) => self
                    .structure
                    .sections
                    .push(Section { rules: smallvec![rule], ..Section::default() }),
                Part::Priority(priority) => self.structure.priorities.push(priority),
            }
        }
        if founders.len() == 1 && self.errors.is_empty() {
            let error = Diagnostic::error(self.system.span, "this file defines no membrane");
            self.errors.push(
                error.hint("a system needs one, as in `membrane skin { objects a; a -> b; }`"),
            );
        }
        self.program.founders = parents_first(founders);
        self.attach_exchanges();
    }

    /// Not recursive, since membranes may nest deeply.
    fn unfold_tree(
        &mut self,
        root: &'a model::Membrane,
        top: &Unfolded,
        founders: &mut Vec<Founder>,
    ) {
        // Each unfolded statement, with the number of its first founder and its children to come.
        let mut path: Vec<(Unfolded, usize, std::slice::Iter<model::Membrane>)> = Vec::new();
        let mut next = Some(root);
        loop {
            let (around, first_around) = path
                .last()
                .map_or((top, ENVIRONMENT as usize), |(around, first, _)| (around, *first));
            if let Some(membrane) = next
                && let Some(unfolded) = self.instances(&membrane.label, &membrane.generator, around)
            {
                let (first, stocks) = (founders.len(), self.program.stocks.len());
                let filling =
                    self.stocks(&membrane.objects, &unfolded.contexts, &unfolded.names, None);
                self.program.stocks.push(filling);
                for (&(outer, label), context) in
                    unfolded.instances.iter().zip(&unfolded.contexts.values)
                {
                    let parent = (first_around + outer) as u32;
                    founders.push(Founder {
                        label,
                        parent,
                        charge: membrane.charge,
                        stocks,
                        context: context.clone(),
                    });
                }
                self.hold(&membrane.body, Some(&membrane.label), &unfolded);
                path.push((unfolded, first, membrane.children.iter()));
            } else if next.is_none() {
                path.pop();
            }
            let Some((_, _, children)) = path.last_mut() else { return };
            next = children.next();
        }
    }

    fn instances(
        &mut self,
        label: &model::Label,
        generator: &Generator,
        around: &Unfolded,
    ) -> Option<Unfolded> {
        let unfolded = check_name(&label.name.text, label.name.span)
            .and_then(|()| self.try_instances(label, generator, around));
        if !label.indices.is_empty() || !unfolded.as_ref().is_ok_and(|it| !it.instances.is_empty())
        {
            self.structure.declared.insert((label.name.text.clone(), label.indices.len()));
        }
        self.report(unfolded)
    }

    fn try_instances(
        &mut self,
        label: &model::Label,
        generator: &Generator,
        around: &Unfolded,
    ) -> Result<Unfolded, Diagnostic> {
        if label.is_environment() {
            let error = Diagnostic::error(
                label.span,
                "`env` is the environment, and cannot label a membrane",
            );
            return Err(error.hint("write `env { ... }` for its objects and rules"));
        }
        let mut frame = Frame::new(self.scope, &around.contexts, &around.names);
        frame.generate(generator)?;
        let room = MEMBRANE_LIMIT - self.unfolded;
        let is_far_past = generator.filter.is_none() && frame.size() > 4 * MEMBRANE_LIMIT;
        if !is_far_past {
            check_walk(frame.size(), label.span)?;
        }
        if is_far_past || frame.nest.exceeds(&around.contexts.values, room) {
            let message = format!("a file may define at most {MEMBRANE_LIMIT} membranes");
            return Err(
                Diagnostic::limit(label.span, message).hint("let rules divide or create the rest")
            );
        }
        let indices = label.indices.iter().map(|index| Ok(frame.form(index, Role::Index)?.0));
        let indices = indices.collect::<Result<Vec<_>, Diagnostic>>()?;
        let (mut values, mut instances) = (SmallVec::new(), SmallVec::new());
        frame.walk(label.span, |outer, variables| {
            self.unfolded += 1;

            let indices = indices.iter().map(|index| index.eval(variables)).collect();
            instances.push((outer, self.intern_label(label.name.text.clone(), indices)));
            values.push(variables.into());
            Ok(())
        })?;
        Ok(Unfolded {
            contexts: Contexts::new(frame.names.len(), values),
            names: frame.names,
            instances,
        })
    }

    fn intern_label(&mut self, name: SmolStr, indices: Indices) -> LabelId {
        let entry = self.program.labels.0.entry((name, indices));
        let label = LabelId(entry.index() as u32);
        entry.or_default();
        self.structure.holding.resize_with(self.program.labels.0.len(), SmallVec::new);
        label
    }

    /// Notes that a body holds for the labels of some instances.
    fn hold(
        &mut self,
        body: &'a model::Body,
        label: Option<&'a model::Label>,
        unfolded: &Unfolded,
    ) {
        let belongs_here = |rule: &model::Rule| match &rule.action {
            Action::Rewrite(_) => true,
            Action::Exchange(exchange) => {
                label.is_some_and(|label| ends(exchange).0.same_as(label))
            }
        };
        let (mut rules, mut elsewhere) = (SmallVec::with_capacity(body.rules.len()), Vec::new());
        for rule in &body.rules {
            if belongs_here(rule) { rules.push(rule) } else { elsewhere.push(rule) }
        }
        let Structure { sections, holding, .. } = &mut self.structure;
        if !rules.is_empty() || !body.priorities.is_empty() {
            let mut section = Section {
                rules,
                priorities: &body.priorities,
                names: unfolded.names.clone(),
                ambiguous: 0,
                label,
            };
            for (&(_, label), values) in unfolded.instances.iter().zip(&unfolded.contexts.values) {
                match holding[label.0 as usize].last() {
                    Some((held, earlier)) if *held == sections.len() => {
                        let differing =
                            earlier.iter().zip(values).enumerate().filter(|(_, (a, b))| a != b);
                        section.ambiguous |=
                            differing.fold(0, |set, (variable, _)| set | 1 << variable);
                    }
                    _ => holding[label.0 as usize].push((sections.len(), values.clone())),
                }
            }
            sections.push(section);
        }
        sections.extend(
            elsewhere
                .into_iter()
                .map(|rule| Section { rules: smallvec![rule], ..Section::default() }),
        );
    }

    /// An exchange belongs to the labels that its first end can be.
    fn attach_exchanges(&mut self) {
        let top = Contexts::top();
        for section in 0..self.structure.sections.len() {
            let Section { rules, label: None, .. } = &self.structure.sections[section] else {
                continue;
            };
            let Some(&&model::Rule {
                action: Action::Exchange(ref exchange),
                ref generator,
                span,
                ..
            }) = rules.first()
            else {
                continue;
            };
            let mut frame = Frame::new(self.scope, &top, &[]);
            let owners = frame.generate(generator).and_then(|()| {
                if ends(exchange).0.is_environment() {
                    return Err(Diagnostic::error(
                        span,
                        "both ends of this exchange are the environment",
                    ));
                }
                self.labels_of(&mut frame, ends(exchange).0)
            });
            match self.report(owners) {
                Some(owners) => owners.iter().for_each(|owner| {
                    self.structure.holding[owner.0 as usize].push((section, Indices::new()))
                }),
                None => self.structure.sections[section].rules.clear(),
            }
        }
        self.structure
            .holding
            .iter_mut()
            .for_each(|held| held.sort_by_key(|(section, _)| *section));
    }
}

/// Renumbers founders so that each is followed by all that it contains, as in the file.
fn parents_first(founders: Vec<Founder>) -> Vec<Founder> {
    // Only a statement with several instances breaks that order.
    if founders.is_sorted_by(|a, b| a.stocks < b.stocks) {
        return founders;
    }
    let mut children = vec![SmallVec::<[usize; 2]>::new(); founders.len()];
    for (number, founder) in founders.iter().enumerate().skip(1) {
        children[founder.parent as usize].push(number);
    }
    let (mut ordered, mut open) = (Vec::with_capacity(founders.len()), vec![(0, ENVIRONMENT)]);
    while let Some((number, parent)) = open.pop() {
        open.extend(children[number].iter().rev().map(|&child| (child, ordered.len() as u32)));
        ordered.push(Founder { parent, ..founders[number].clone() });
    }
    ordered
}
