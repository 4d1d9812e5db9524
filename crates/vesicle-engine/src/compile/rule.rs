//! One written rule as the engine's rule form.

use vesicle_model::{self as model, Action, BinaryOp, Diagnostic, Mode, Name};

use super::Compiler;
use super::draft::Draft;
use super::frame::{Frame, Role};
use super::mentions::Mentions;
use crate::program::form::Form;
use crate::program::rule::{Rule, Selection};

impl<'a> Compiler<'a> {
    /// Fills in a blank rule, but for its id and its loops, which stay in `frame`.
    #[inline]
    pub(super) fn rule(
        &self,
        mentions: &mut Mentions<'a>,
        frame: &mut Frame,
        rule: &'a model::Rule,
        compiled: &mut Rule,
    ) -> Result<(), Diagnostic> {
        if !rule.tags.is_empty() || !self.system.phases.is_empty() {
            (compiled.phase, compiled.groups) = self.tags(rule)?;
        }
        let mut draft = Draft::new(self, mentions, frame, compiled);
        let mut guards = Vec::with_capacity(rule.promoters.len() + rule.inhibitors.len());
        for (all, inhibits) in [(&rule.promoters, false), (&rule.inhibitors, true)] {
            for items in all {
                guards.push(draft.guard(guards.len(), items, inhibits)?);
            }
        }
        match &rule.action {
            Action::Rewrite(rewrite) => draft.rewrite(rewrite)?,
            Action::Exchange(exchange) => draft.exchange(exchange)?,
        }
        compiled.links = draft.links.into();
        if let Some(chance) = &rule.probability {
            compiled.extras_mut().probability = Some(frame.probability(chance)?);
        }
        let mut binders = compiled.extras().binders.iter();
        let takes_list =
            binders.any(|binder| binder.takes() && !matches!(binder.selection, Selection::One));
        (compiled.span, compiled.when, compiled.guards) = (rule.span, rule.when, guards.into());
        compiled.once = rule.once || takes_list || self.system.mode == Mode::Flat;
        let most = if compiled.once || compiled.splits() { 1 } else { u64::MAX };
        let bounds = compiled.groups.iter().map(|&group| self.program.group_bounds[group]);
        compiled.cap = bounds.fold(most, u64::min);
        Ok(())
    }

    /// The rule's phase and groups.
    fn tags(&self, rule: &model::Rule) -> Result<(usize, Box<[usize]>), Diagnostic> {
        let (system, mut phase, mut groups) = (self.system, None, Vec::new());
        for tag in &rule.tags {
            if let Some(number) = system.phases.iter().position(|phase| phase.text == tag.text) {
                if phase.replace(number).is_some() {
                    return Err(Diagnostic::error(tag.span, "a rule belongs to one phase only"));
                }
            } else if let Some(&group) = self.groups.get(&tag.text) {
                groups.push(group);
            } else {
                let known =
                    system.phases.iter().chain(system.groups.iter().map(|group| &group.name));
                let error = Diagnostic::error(
                    tag.span,
                    format!("`{}` is neither a phase nor a group", tag.text),
                );
                return Err(error.suggest(&tag.text, known.map(|name| name.text.as_str())));
            }
        }
        if let (None, Some(first)) = (phase, system.phases.first()) {
            let error = Diagnostic::error(rule.span, "this rule belongs to no phase")
                .related(first.span, "the phases are declared here");
            return Err(
                error.hint(format!("write its phase before it, as in `@{} a -> b;`", first.text))
            );
        }
        groups.sort_unstable();
        groups.dedup();
        Ok((phase.unwrap_or(0), groups.into()))
    }

    pub(super) fn carrier(&self, name: &Name) -> Result<usize, Diagnostic> {
        let carriers = self.scope.objects();
        carriers.iter().position(|carrier| carrier.name() == name.text).ok_or_else(|| {
            let error = Diagnostic::error(
                name.span,
                format!("`{}` is not declared to carry a value", name.text),
            );
            let error = error.suggest(&name.text, carriers.iter().map(|carrier| carrier.name()));
            error.hint(format!(
                "declare it, as in `object {}: real[3];`, or put a space before the `(`",
                name.text
            ))
        })
    }
}

/// Keeps only the instances of a top-level exchange whose owner is the membrane's own label,
/// whose indices are the first variables.
pub(super) fn pin_to_owner(frame: &mut Frame, owner: &model::Label) -> Result<(), Diagnostic> {
    let indices = owner
        .indices
        .iter()
        .map(|index| frame.form(index, Role::Index))
        .collect::<Result<Vec<_>, _>>()?;
    let nest = &mut frame.nest;
    for (own, (form, _)) in
        indices.into_iter().enumerate().filter(|(_, (form, _))| form.constant().is_none())
    {
        if let Some((variable, slope @ (1 | -1), constant)) = form.line()
            && let each = &mut nest.loops[variable - nest.first]
            && each.pinned.is_none()
        {
            each.pinned = Some(Form::Constant(-slope * constant).plus(slope, Form::variable(own)));
            each.length = 1;
        } else {
            let mine = Form::binary(BinaryOp::Equal, form, Form::variable(own));
            nest.filter = nest
                .filter
                .take()
                .into_iter()
                .chain([mine])
                .reduce(|a, b| Form::binary(BinaryOp::And, a, b));
        }
    }
    Ok(())
}
