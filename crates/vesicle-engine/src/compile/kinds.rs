//! Grouping labels that have the same rules into kinds, and compiling each kind's rules.

use hashbrown::HashMap;
use smallvec::{SmallVec, smallvec};
use smol_str::SmolStr;
use vesicle_model::{self as model, Action, Diagnostic};

use super::Compiler;
use super::frame::{Contexts, Frame, too_many_variables};
use super::mentions::Mentions;
use super::priority::Statement;
use super::rule::pin_to_owner;
use super::structure::{Section, ends};
use super::threads::{KINDS, Run, batches, spread, tabulate};
use crate::program::form::Variables;
use crate::program::order::Order;
use crate::program::rule::Rule;
use crate::program::{Deeds, Kind, LabelId, RuleId, RuleInfo};

/// A kind's rules by name, with their positions.
pub(super) type Named<'a> = HashMap<&'a str, (u32, &'a model::Rule)>;

/// The number of indices that a kind's labels have, and the positions of its sections.
type Makeup = (usize, SmallVec<[usize; 2]>);

/// What the rules of one kind are compiled from.
struct Plan<'s, 'a> {
    contexts: Contexts,
    settings: SmallVec<[Setting<'s, 'a>; 1]>,
}

/// A section as one kind sees it.
struct Setting<'s, 'a> {
    section: &'s Section<'a>,
    first_id: u32,
    /// The position of its first rule in the kind.
    first: usize,
    /// The kind's variables, of which it sees only its own, from `offset` on.
    names: Vec<SmolStr>,
    offset: usize,
}

/// What compiling some rules of one kind has shown.
#[derive(Clone, Copy, Default)]
struct Survey {
    deeds: Deeds,
    /// The most loops of one rule.
    loops: usize,
    has_names: bool,
    has_chances: bool,
    has_failed: bool,
}

impl Survey {
    fn of(written: &model::Rule, rule: &Rule, has_failed: bool) -> Survey {
        let deeds = Deeds {
            links: !rule.links.is_empty(),
            splits: rule.splits(),
            dissolves: rule.dissolves(),
            labels_offspring: rule.labels_offspring(),
        };
        let (has_names, has_chances) = (written.name.is_some(), written.probability.is_some());
        Survey { deeds, loops: written.generator.loops.len(), has_names, has_chances, has_failed }
    }

    fn add(&mut self, other: Survey) {
        self.deeds.links |= other.deeds.links;
        self.deeds.splits |= other.deeds.splits;
        self.deeds.dissolves |= other.deeds.dissolves;
        self.deeds.labels_offspring |= other.deeds.labels_offspring;
        self.loops = self.loops.max(other.loops);
        self.has_names |= other.has_names;
        self.has_chances |= other.has_chances;
        self.has_failed |= other.has_failed;
    }
}

impl<'a> Compiler<'a> {
    /// Returns what each of the [`batches`] of the kinds' rules mentions.
    pub(super) fn kinds(&mut self) -> Vec<Mentions<'a>> {
        let sections = std::mem::take(&mut self.structure.sections);
        let mut first_ids = Vec::with_capacity(sections.len());
        let mut rules: Vec<&model::Rule> = Vec::new();
        for section in &sections {
            first_ids.push(rules.len() as u32);
            rules.extend(&section.rules);
        }
        self.program.rules = tabulate(rules.len(), |id| {
            let model::Rule { name, span, generator, .. } = rules[id];
            RuleInfo {
                name: name.as_ref().map(|name| name.text.clone()),
                span: *span,
                variables: generator.loops.iter().map(|each| each.variable.text.clone()).collect(),
            }
        });
        let (mut kinds, makeups) = self.group(&sections);
        let plans = spread(kinds.iter_mut().zip(&makeups), KINDS, |(kind, (arity, members))| {
            let members = members.iter().map(|&section| (&sections[section], first_ids[section]));
            self.plan(kind, *arity, members)
        });
        let (batches, surveys) = self.compile_rules(&plans, &mut kinds);
        for ((plan, kind), survey) in plans.iter().zip(&mut kinds).zip(surveys) {
            let has_priorities = |setting: &Setting| !setting.section.priorities.is_empty();
            if survey.has_names || plan.settings.iter().any(has_priorities) {
                self.rank(plan, kind, !survey.has_failed);
            }
            (kind.deeds, kind.width) = (survey.deeds, kind.width + survey.loops);
            self.program.has_blocks |= survey.has_chances;
        }
        self.program.kinds = kinds;
        self.check_top_priorities(&sections);
        batches
    }

    /// The kinds, with their labels and the width of their contexts. A label's context is its own
    /// indices, then the variables of each of its sections.
    fn group(&mut self, sections: &[Section]) -> (Vec<Kind>, Vec<Makeup>) {
        let (labels, mut unused) = (&mut self.program.labels.0, vec![true; sections.len()]);
        let (mut kinds, mut makeups) = (Vec::<Kind>::new(), Vec::<Makeup>::new());
        let mut families = HashMap::new();
        let held = std::mem::take(&mut self.structure.holding);
        let plain = labels.keys().filter(|(_, indices)| indices.is_empty()).count();
        kinds.reserve(plain);
        makeups.reserve(plain);
        for (number, (((name, indices), label), held)) in (0..).zip(labels.iter_mut().zip(&held)) {
            label.context.extend_from_slice(indices);
            let mut makeup: Makeup = (indices.len(), SmallVec::new());
            for (section, values) in held {
                label.context.extend_from_slice(values);
                makeup.1.push(*section);
                unused[*section] = false;
            }
            label.kind = match indices.is_empty() {
                true => kinds.len(),
                false => *families.entry((name, makeup.clone())).or_insert(kinds.len()),
            };
            if label.kind == kinds.len() {
                kinds.push(Kind::default());
                makeups.push(makeup);
            }
            kinds[label.kind].labels.push(LabelId(number));
        }
        // The rules of an empty family are checked all the same.
        let unused = (0..sections.len()).filter(|&section| unused[section]);
        makeups.extend(unused.map(|section| (0, smallvec![section])));
        kinds.resize_with(makeups.len(), Kind::default);
        for (kind, (arity, members)) in kinds.iter_mut().zip(&mut makeups) {
            let mut own = members.iter().map(|&section| &sections[section]);
            kind.width = *arity + own.clone().map(|section| section.names.len()).sum::<usize>();
            if kind.width >= Variables::BITS as usize {
                let label = own.find_map(|section| section.label);
                self.errors.push(too_many_variables(label.map_or(self.system.span, |it| it.span)));
                members.clear();
            }
        }
        (kinds, makeups)
    }

    /// Also makes room for the kind's rules, which have no order yet.
    fn plan<'s>(
        &self,
        kind: &mut Kind,
        mut offset: usize,
        sections: impl Iterator<Item = (&'s Section<'a>, u32)>,
    ) -> Plan<'s, 'a> {
        let (mut settings, mut first) = (SmallVec::new(), 0);
        for (section, first_id) in sections {
            let mut names = vec![SmolStr::default(); kind.width];
            names[offset..][..section.names.len()].clone_from_slice(&section.names);
            settings.push(Setting { section, first_id, first, names, offset });
            (first, offset) = (first + section.rules.len(), offset + section.names.len());
        }
        (kind.rules, kind.orders) = (tabulate(first, |_| Rule::default()), vec![Order::default()]);
        let context = |&label| self.program.labels.get(label).context[..].into();
        let contexts = Contexts::new(kind.width, kind.labels.iter().map(context).collect());
        Plan { contexts, settings }
    }

    /// Returns what each batch mentions, and a survey of each kind.
    fn compile_rules(
        &mut self,
        plans: &[Plan<'_, 'a>],
        kinds: &mut [Kind],
    ) -> (Vec<Mentions<'a>>, Vec<Survey>) {
        let batches = spread(batches(kinds.iter_mut().map(|kind| &mut kind.rules)), 1, |runs| {
            let (mut mentions, mut errors) = (Mentions::default(), Vec::new());
            let compile = |run: Run| {
                (run.kind, self.compile_run(&plans[run.kind], run, &mut mentions, &mut errors))
            };
            let surveys = Vec::from_iter(runs.into_iter().map(compile));
            (mentions, errors, surveys)
        });
        let (mut all, mut totals) = (Vec::new(), vec![Survey::default(); plans.len()]);
        for (mentions, errors, surveys) in batches {
            all.push(mentions);
            self.errors.extend(errors);
            surveys.into_iter().for_each(|(kind, survey)| totals[kind].add(survey));
        }
        (all, totals)
    }

    fn compile_run(
        &self,
        plan: &Plan<'_, 'a>,
        run: Run,
        mentions: &mut Mentions<'a>,
        errors: &mut Vec<Diagnostic>,
    ) -> Survey {
        let (mut survey, mut places) = (Survey::default(), run.rules.iter_mut());
        let start = plan.settings.partition_point(|setting| setting.first <= run.first) - 1;
        for setting in &plan.settings[start..] {
            let mut frame = Frame::new(self.scope, &plan.contexts, &setting.names);
            let skipped = run.first.saturating_sub(setting.first);
            for (number, &rule) in setting.section.rules.iter().enumerate().skip(skipped) {
                let Some(place) = places.next() else { return survey };
                place.id = RuleId(setting.first_id + number as u32);
                let outcome = self.compile_rule(plan, setting, &mut frame, mentions, rule, place);
                survey.add(Survey::of(rule, place, outcome.is_err()));
                if let Err(error) = outcome {
                    errors.push(error);
                }
            }
        }
        survey
    }

    #[inline]
    fn compile_rule(
        &self,
        plan: &Plan,
        Setting { section, offset, .. }: &Setting,
        frame: &mut Frame,
        mentions: &mut Mentions<'a>,
        rule: &'a model::Rule,
        place: &mut Rule,
    ) -> Result<(), Diagnostic> {
        frame.restart();
        frame.generate(&rule.generator)?;
        if let (None, Action::Exchange(exchange), false) =
            (section.label, &rule.action, plan.contexts.values.is_empty())
        {
            pin_to_owner(frame, ends(exchange).0)?;
        }
        self.rule(mentions, frame, rule, place)?;
        section.check_reads(frame.reads >> offset, rule.span)?;
        place.nest = frame.take_nest();
        Ok(())
    }

    /// Gives a kind its priorities. `complete` says that all its rules were compiled.
    fn rank(&mut self, plan: &Plan<'_, 'a>, kind: &mut Kind, complete: bool) {
        let (width, errors, mut named) = (kind.width, self.errors.len(), Named::new());
        let rules = plan.settings.iter().flat_map(|setting| &setting.section.rules);
        for (position, &rule) in (0..).zip(rules) {
            if let Some(name) = &rule.name
                && let Some((_, other)) = named.insert(&name.text, (position, rule))
            {
                let error = Diagnostic::error(
                    name.span,
                    format!("two rules of one membrane are named `{}`", name.text),
                );
                self.errors.push(error.related(other.span, "the first is here"));
            }
        }
        let mut statements = Vec::new();
        for &Setting { section, ref names, offset, .. } in &plan.settings {
            statements.extend(section.priorities.iter().map(|priority| Statement {
                priority,
                names: names.clone(),
                section: Some((section, offset)),
            }));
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
            &plan.contexts,
            kind.rules.len(),
            complete && self.errors.len() == errors,
        );
        if kind.orders.len() > 1 {
            kind.labels
                .iter()
                .enumerate()
                .for_each(|(order, label)| self.program.labels.0[label.0 as usize].order = order);
        }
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
