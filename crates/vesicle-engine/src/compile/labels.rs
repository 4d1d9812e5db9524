//! Labels that rules name.

use smol_str::SmolStr;
use vesicle_model::{Diagnostic, Label, Span, counted};

use super::Compiler;
use super::frame::{Frame, Role};
use crate::program::LabelId;
use crate::program::alphabet::{Indices, Spelled};
use crate::program::form::Form;
use crate::program::rule::LabelRef;

/// Results and records spell objects and labels, and could not tell `` `a[1]` `` from `a[1]`.
pub(super) fn check_name(name: &str, span: Span) -> Result<(), Diagnostic> {
    if name.contains('[') && name.ends_with(']') {
        let error = Diagnostic::error(span, format!("the name `{name}` looks indexed"));
        return Err(error.hint("put the indices after the back quotes"));
    }
    Ok(())
}

impl Compiler<'_> {
    /// A label that exists on every instance.
    pub(super) fn label(&self, frame: &mut Frame, label: &Label) -> Result<LabelRef, Diagnostic> {
        self.check_label(frame, label, |_| {})
    }

    /// The labels that it is on any instance, ascending.
    pub(super) fn labels_of(
        &self,
        frame: &mut Frame,
        label: &Label,
    ) -> Result<Vec<LabelId>, Diagnostic> {
        let mut seen = indexmap::IndexSet::new();
        self.check_label(frame, label, |label| _ = seen.insert(label))?;
        seen.sort_unstable();
        Ok(seen.into_iter().collect())
    }

    fn check_label(
        &self,
        frame: &mut Frame,
        label: &Label,
        mut found: impl FnMut(LabelId),
    ) -> Result<LabelRef, Diagnostic> {
        let name = &label.name.text;
        if label.indices.is_empty()
            && let Some(plain) = self.program.labels.find(name.clone(), Indices::new())
        {
            found(plain);
            return Ok(LabelRef::Fixed(plain));
        }
        if !self.structure.declared.contains(&(name.clone(), label.indices.len())) {
            return Err(self.unknown_family(label));
        }
        let forms = label.indices.iter().map(|index| Ok(frame.form(index, Role::Index)?.0));
        let forms = forms.collect::<Result<Box<[Form]>, Diagnostic>>()?;
        let find = |indices: Indices| {
            self.program
                .labels
                .find(name.clone(), indices.clone())
                .ok_or_else(|| unknown(label.span, Spelled { name, indices }))
        };
        if let Some(indices) = forms.iter().map(Form::constant).collect() {
            return match find(indices) {
                Err(_) if !frame.has_instance() => Ok(LabelRef::Fixed(LabelId::ENVIRONMENT)),
                outcome => outcome.inspect(|&label| found(label)).map(LabelRef::Fixed),
            };
        }
        let reads = forms.iter().fold(0, |set, form| set | form.variables());
        frame.walk_values(reads, label.span, |variables| {
            let label = find(forms.iter().map(|form| form.eval(variables)).collect());
            label.map(&mut found).map_err(|error| frame.at_instance(error, reads, variables))
        })?;
        Ok(LabelRef::Computed(Box::new((name.clone(), forms))))
    }

    fn unknown_family(&self, label: &Label) -> Diagnostic {
        let name = &label.name.text;
        let plain = self.program.labels.0.keys().filter(|(_, indices)| indices.is_empty());
        let others = self.structure.declared.iter().map(|(name, arity)| (name, *arity));
        let declared = plain.map(|(name, _)| (name, 0)).chain(others);
        let arity = declared.clone().filter(|(known, _)| *known == name).map(|it| it.1).min();
        match arity {
            Some(arity) => {
                let (has, given) = (counted(arity as u64, "index"), label.indices.len());
                Diagnostic::error(label.span, format!("the label `{name}` has {has}, not {given}"))
                    .hint("name one membrane of the family, with all its indices")
            }
            None => {
                let error = unknown(label.name.span, name)
                    .suggest(name, declared.map(|(name, _)| SmolStr::as_str(name)));
                if name == "0" {
                    error.hint("the environment, which papers label 0, is `env`")
                } else if error.hints.is_empty() {
                    error.hint(format!(
                        "a label that no membrane has at first is declared with `rules {name} {{}}`"
                    ))
                } else {
                    error
                }
            }
        }
    }
}

fn unknown(span: Span, label: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(span, format!("unknown label `{label}`: no membrane has it"))
}
