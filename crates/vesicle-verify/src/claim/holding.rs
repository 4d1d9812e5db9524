//! `LABEL holds exactly ...`

use vesicle_engine::{RegionView, Simulation};
use vesicle_model::{self as model, Diagnostic, Expr, Item, Symbol};
use vesicle_values::{Type, Value};

use super::Mismatch;
use super::cases::{instances, mentions, variables};
use crate::condition::{Labels, Objects, Written, index};
use crate::{Multiset, Vocabulary};

/// The most different objects that a mismatch lists.
const LISTED: usize = 24;

pub(super) struct Holding {
    name: String,
    labels: Labels,
    among: Objects,
    is_exact: bool,
    expected: Multiset,
}

impl Holding {
    pub fn new(vocabulary: &Vocabulary, written: &model::Holding) -> Result<Self, Diagnostic> {
        let mut ranged = written.objects.iter().flat_map(|objects| variables(&objects.generator));
        let is_read = |name: &&model::Name| {
            vocabulary.scope.constant(&name.text).is_none()
                && written.label.indices.iter().any(|index| mentions(index, name))
        };
        if let Some(name) = ranged.find(is_read) {
            let message = "this `for` gives objects, and cannot range over the label";
            let hint = format!(
                "put it after the claim's name, as in `claim each for {} in 1..n:`",
                name.text
            );
            return Err(Diagnostic::error(name.span, message).hint(hint));
        }
        let family = written.family.as_ref().map(|family| vocabulary.objects(&family.into()));
        let mut holding = Holding {
            name: vocabulary.spell(&(&written.label).into())?,
            labels: vocabulary.labels(&(&written.label).into())?,
            among: family.unwrap_or(Ok(Objects::All))?,
            is_exact: written.is_exact,
            expected: Multiset::default(),
        };
        for objects in &written.objects {
            let instances = instances(&vocabulary.scope, &objects.generator, objects.span)?;
            let locals: Vec<_> =
                variables(&objects.generator).map(|it| (&*it.text, Type::INT)).collect();
            for item in &objects.multiset {
                let Item::Copies { object, count } = item else {
                    let error =
                        Diagnostic::error(objects.span, "`holds` takes only counted objects");
                    return Err(error.hint("test objects with values by `count` or `best_score`"));
                };
                holding.expect(vocabulary, object, count.as_deref(), &locals, &instances)?;
            }
        }
        if !holding.is_exact && holding.expected.0.is_empty() {
            let message = "this multiset is empty, and any region holds at least that";
            return Err(Diagnostic::error(written.objects[0].span, message));
        }
        Ok(holding)
    }

    fn expect(
        &mut self,
        vocabulary: &Vocabulary,
        object: &Symbol,
        count: Option<&Expr>,
        locals: &[(&str, Type)],
        instances: &[Vec<Value>],
    ) -> Result<(), Diagnostic> {
        let written = Written::from(object);
        vocabulary.check_family(&written)?;
        let compile = |expr| vocabulary.scope.compile(expr, locals, false);
        let indices = object.indices.iter().map(compile).collect::<Result<Vec<_>, _>>()?;
        let count = count.map(compile).transpose()?;
        let error = |message: String| Diagnostic::error(object.span, message);
        for instance in instances {
            let copies = match count.as_ref().map(|count| count.eval(instance, None)).transpose()? {
                None => 1,
                Some(Value::Bool(truth)) => truth.into(),
                Some(value) => {
                    value.whole().and_then(|it| it.try_into().ok()).ok_or_else(|| {
                        error(format!(
                            "a count must be a whole number from 0, but this one is {value}"
                        ))
                    })?
                }
            };
            if copies == 0 {
                continue;
            }
            let evaluate =
                |code: &vesicle_values::Code| index(&code.eval(instance, None)?).map_err(error);
            let indices = indices.iter().map(evaluate).collect::<Result<Vec<_>, _>>()?;
            let id = vocabulary.object(&written, &indices)?;
            if !self.among.has(&vocabulary.program, id) {
                let spelled = vocabulary.program.object(id);
                return Err(error(format!("`{spelled}` is not in the family that `of` names")));
            }
            self.expected.add(id, copies);
        }
        Ok(())
    }

    fn regions<'a>(&self, at: &'a Simulation) -> impl Iterator<Item = RegionView<'a>> {
        self.labels.iter().flat_map(|&label| at.labelled(label))
    }

    /// The counted objects that are looked at, and how many with values are.
    fn held(&self, at: &Simulation) -> (Multiset, usize) {
        let mut held = Multiset::of(self.regions(at));
        held.0.retain(|&object, _| self.among.has(at.program(), object));
        let values = self.regions(at).flat_map(|region| region.best_values());
        (held, values.filter(|it| self.among.has_valued(&it.0.name)).map(|it| it.1).sum())
    }

    pub fn passes(&self, at: &Simulation) -> bool {
        let (held, valued) = self.held(at);
        match self.is_exact {
            true => held == self.expected && valued == 0,
            false => self.expected.beyond(&held).0.is_empty(),
        }
    }

    pub fn mismatch(&self, at: &Simulation) -> Mismatch {
        let (name, (held, valued)) = (&self.name, self.held(at));
        let spell = |multiset: &Multiset| multiset.spell(at.program(), LISTED);
        let mut actual = match self.regions(at).next() {
            Some(_) => format!("{name} holds {}", spell(&held)),
            None => format!("no membrane is labelled {name}"),
        };
        let (missing, extra) = (self.expected.beyond(&held), held.beyond(&self.expected));
        if !missing.0.is_empty() {
            actual += &format!("; missing: {}", spell(&missing));
        }
        if self.is_exact && !extra.0.is_empty() {
            actual += &format!("; extra: {}", spell(&extra));
        }
        if self.is_exact && valued > 0 {
            actual += &format!("; objects with values: {valued}");
        }
        let how = if self.is_exact { "" } else { "at least " };
        Mismatch { expected: format!("{name} holds {how}{}", spell(&self.expected)), actual }
    }
}
