//! Turns the readings in an expression into calls that the interpreter can make.

use smol_str::SmolStr;
use vesicle_model::{Diagnostic, Domain, Expr, ExprKind, Name, Span};

use super::Vocabulary;
use super::pattern::{Objects, Written, is_wildcard};
use super::reading::{FUNCTIONS, Lookup, Quantity, Reading};

/// The variable that holds the steps. No name is close enough for it to be suggested.
pub(super) const CLOCK: &str = "(the steps made so far)";

pub(super) struct Rewriter<'a> {
    vocabulary: &'a Vocabulary,
    /// The variables of the `let`s and comprehensions around the place in hand.
    bound: Vec<SmolStr>,
    pub readings: Vec<Reading>,
    pub is_timed: bool,
}

impl<'a> Rewriter<'a> {
    pub fn new(vocabulary: &'a Vocabulary) -> Self {
        Self { vocabulary, bound: Vec::new(), readings: Vec::new(), is_timed: false }
    }

    pub fn rewrite(&mut self, expr: &mut Expr) -> Result<(), Diagnostic> {
        let outer = self.bound.len();
        if let Some(function) = self.vocabulary.reading(expr, &self.bound) {
            return self.call(expr, function);
        }
        match &mut expr.kind {
            ExprKind::Let(name, operands) => {
                self.rewrite(&mut operands[0])?;
                self.bound.push(name.text.clone());
                self.rewrite(&mut operands[1])?;
            }
            ExprKind::Comprehension(item, generator) => {
                for each in &mut generator.loops {
                    match &mut each.domain {
                        Domain::Range(low, high) => self.rewrite(low).and(self.rewrite(high))?,
                        Domain::Elements(list) => self.rewrite(list)?,
                    }
                    self.bound.push(each.variable.text.clone());
                }
                generator.filter.iter_mut().try_for_each(|filter| self.rewrite(filter))?;
                self.rewrite(item)?;
            }
            _ => expr.operands_mut().into_iter().try_for_each(|operand| self.rewrite(operand))?,
        }
        self.bound.truncate(outer);
        Ok(())
    }

    fn call(&mut self, expr: &mut Expr, function: usize) -> Result<(), Diagnostic> {
        let (vocabulary, span) = (self.vocabulary, expr.span);
        let (name, quantity, least, most, usage) = FUNCTIONS[function];
        let arguments = match &expr.kind {
            ExprKind::Call(_, arguments) => &arguments[..],
            _ => &[],
        };
        if !(least..=most).contains(&arguments.len()) {
            return Err(Diagnostic::error(span, format!("`{name}` is written {usage}")));
        }
        let mut indices = Vec::new();
        let mut reading = Reading { labels: None, objects: Lookup::Fixed(Objects::All) };
        if let Some(label) = arguments.first() {
            let label = Written::of(label, "a label, such as `skin` or `row[3]`")?;
            reading.labels = Some(match self.varying(&label, &mut indices)? {
                Some(given) => Lookup::Indexed(vocabulary.label_family(&label)?, given),
                None => Lookup::Fixed(vocabulary.labels(&label)?),
            });
        }
        if let Some(object) = arguments.get(1) {
            let object = Written::of(object, "an object, such as `a` or `D[1,2]`")?;
            reading.objects = match self.varying(&object, &mut indices)? {
                Some(given) => {
                    vocabulary.check_family(&object)?;
                    Lookup::Indexed(object.name, given)
                }
                None => Lookup::Fixed(vocabulary.objects(&object)?),
            };
        }
        if quantity == Quantity::BestScore {
            let mut scored = vocabulary.scope.objects().iter().filter(|it| it.is_scored());
            if !matches!(&reading.objects, Lookup::Fixed(of) if scored.any(|it| of.has_valued(it.name())))
            {
                return Err(Diagnostic::error(span, "no such object is declared with `scored by`"));
            }
        }
        self.is_timed |= quantity == Quantity::Steps;
        let lead = [ExprKind::Name(CLOCK.into()), ExprKind::Int(self.readings.len() as u64)];
        let arguments = lead.map(|kind| Expr { kind, span }).into_iter().chain(indices).collect();
        expr.kind = ExprKind::Call(Box::new(Name { text: name.into(), span }), arguments);
        self.readings.push(reading);
        Ok(())
    }

    /// If the indices are not constant, adds them to `arguments` and says which are given.
    fn varying(
        &mut self,
        written: &Written,
        arguments: &mut Vec<Expr>,
    ) -> Result<Option<Vec<bool>>, Diagnostic> {
        let mut indices: Vec<_> =
            written.indices.iter().filter(|index| !is_wildcard(index)).cloned().collect();
        let mut varies = false;
        for index in &mut indices {
            self.rewrite(index)?;
            index.visit_names(&mut |name| {
                varies |= name == CLOCK || self.bound.iter().any(|bound| bound == name);
            });
        }
        arguments.extend(indices.into_iter().filter(|_| varies));
        Ok(varies.then(|| written.indices.iter().map(|index| !is_wildcard(index)).collect()))
    }
}

impl Vocabulary {
    /// Where an expression first reads a configuration.
    pub(crate) fn first_reading(&self, expr: &mut Expr) -> Option<Span> {
        let own = self.reading(expr, &[]).map(|_| expr.span);
        own.or_else(|| expr.operands_mut().into_iter().find_map(|it| self.first_reading(it)))
    }

    /// Which reading an expression is, if any. The file's own names hide readings.
    fn reading(&self, expr: &Expr, bound: &[SmolStr]) -> Option<usize> {
        let is_free = |name: &SmolStr| self.scope.constant(name).is_none() && !bound.contains(name);
        FUNCTIONS.iter().position(|&(own, _, _, most, _)| match &expr.kind {
            ExprKind::Call(name, _) => name.text == own && !self.functions.contains(&name.text),
            ExprKind::Name(name) => name == own && most == 0 && is_free(name),
            _ => false,
        })
    }
}
