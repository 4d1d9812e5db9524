//! The variables of one statement, and the proof that its expressions hold on every instance.
//!
//! Interval arithmetic proves most. Where it cannot, the instances are walked, and not stored.

use std::ops::ControlFlow;

use smallvec::{SmallVec, smallvec};
use smol_str::SmolStr;
use vesicle_model::{BinaryOp, Diagnostic, Domain, Element, Expr, ExprKind, Generator, Span};
use vesicle_values::{Code, Scope, Type};

use super::lower::{INTEGERS, Interval};
use crate::program::alphabet::Indices;
use crate::program::form::{Form, General, Variables, integer, locals};
use crate::program::nest::{Loop, Nest};

/// The most instances that are walked to check one statement.
const WALK_LIMIT: u64 = vesicle_model::work_limit(1 << 32);

/// The values of the enclosing variables, for each membrane or label that a statement holds in.
#[derive(Debug)]
pub(super) struct Contexts {
    pub values: SmallVec<[Indices; 1]>,
    ranges: Vec<Interval>,
}

impl Contexts {
    pub fn new(width: usize, values: SmallVec<[Indices; 1]>) -> Contexts {
        let range = |variable| {
            Interval::around(values.iter().map(|context: &Indices| i128::from(context[variable])))
        };
        Contexts {
            ranges: (0..width)
                .map(|variable| range(variable).unwrap_or(Interval::point(1)))
                .collect(),
            values,
        }
    }

    /// For a statement at the top level.
    pub fn top() -> Contexts {
        Contexts::new(0, smallvec![Indices::new()])
    }
}

/// What an expression is used for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Count,
    Index,
    Bound,
    Condition,
}

impl Role {
    fn allowed(self) -> Interval {
        if self == Role::Count { Interval { low: 0, high: u64::MAX.into() } } else { INTEGERS }
    }

    /// The value of a bare number that suits it.
    #[inline]
    pub fn literal(self, expr: &Expr) -> Option<u64> {
        let ExprKind::Int(value) = expr.kind else { return None };
        (self != Role::Condition && i128::from(value) <= self.allowed().high).then_some(value)
    }

    fn noun(self) -> &'static str {
        match self {
            Role::Count => "count",
            Role::Index => "index",
            Role::Bound => "bound",
            Role::Condition => "condition",
        }
    }
}

pub(super) struct Frame<'a> {
    pub scope: &'a Scope,
    contexts: &'a [Indices],
    /// Empty for a variable that this statement cannot see.
    pub names: Vec<SmolStr>,
    pub ranges: Vec<Interval>,
    pub nest: Nest,
    /// The variables that the statement has used so far.
    pub reads: Variables,
}

impl<'a> Frame<'a> {
    #[inline]
    pub fn new(scope: &'a Scope, contexts: &'a Contexts, names: &[SmolStr]) -> Frame<'a> {
        let nest = Nest { first: names.len(), has_plain_lane: true, ..Nest::default() };
        Frame {
            scope,
            contexts: &contexts.values,
            names: names.to_vec(),
            ranges: contexts.ranges.clone(),
            nest,
            reads: 0,
        }
    }

    /// Leaves one statement for another in the same place.
    #[inline]
    pub fn restart(&mut self) {
        let Nest { first, loops, filter, has_plain_lane } = &mut self.nest;
        self.names.truncate(*first);
        self.ranges.truncate(*first);
        loops.clear();
        (*filter, *has_plain_lane, self.reads) = (None, true, 0);
    }

    pub fn variable(&self, name: &str) -> Option<usize> {
        self.names.iter().rposition(|known| known == name)
    }

    pub fn variables_of(&self, expr: &Expr) -> Variables {
        let mut set = 0;
        expr.visit_names(&mut |name| {
            set |= self.variable(name).map_or(0, |variable| 1 << variable)
        });
        set
    }

    /// The variables as the general evaluator's locals.
    pub fn locals(&self) -> Vec<(&str, Type)> {
        self.names.iter().map(|name| (name.as_str(), Type::Scalar(Element::Int))).collect()
    }

    /// Brings a generator's variables into scope.
    #[inline]
    pub fn generate(&mut self, generator: &Generator) -> Result<(), Diagnostic> {
        for each in &generator.loops {
            let (name, span) = (&each.variable.text, each.variable.span);
            let Domain::Range(low, high) = &each.domain else {
                return Err(Diagnostic::error(span, format!("`{name}` must run over a range"))
                    .hint(format!("write `{name} in 1..n`")));
            };
            if self.names.len() >= Variables::BITS as usize {
                return Err(too_many_variables(span));
            }
            if name != "_" && self.variable(name).is_some() {
                return Err(Diagnostic::error(
                    span,
                    format!("`{name}` is already a variable here"),
                )
                .hint("give this one another name"));
            }
            let ((low, from), (high, to)) =
                (self.form(low, Role::Bound)?, self.form(high, Role::Bound)?);
            let widest = self
                .range_of(&high.clone().plus(-1, low.clone()))
                .map_or(i128::MAX, |width| width.high);
            let length = (widest.min(to.high - from.low) + 1).max(0) as u64;
            self.nest.loops.push(Loop {
                variable: self.names.len(),
                low,
                high,
                pinned: None,
                length,
            });
            self.names.push(if name == "_" { SmolStr::default() } else { name.clone() });
            self.ranges.push(Interval { low: from.low, high: to.high.max(from.low) });
        }
        if let Some(filter) = &generator.filter {
            self.nest.filter = Some(self.form(filter, Role::Condition)?.0);
            self.narrow(filter);
        }
        Ok(())
    }

    /// The loops, in the order that suits kernels.
    #[inline]
    pub fn take_nest(&mut self) -> Nest {
        if self.nest.has_plain_lane && self.nest.loops.len() > 1 {
            self.nest.choose_lane();
        }
        let Nest { first, has_plain_lane, .. } = self.nest;
        let (loops, filter) = (std::mem::take(&mut self.nest.loops), self.nest.filter.take());
        Nest { first, loops, filter, has_plain_lane }
    }

    /// There are no more instances than this in all contexts together.
    pub fn size(&self) -> u64 {
        self.nest.size().saturating_mul(self.contexts.len() as u64)
    }

    /// Passes each instance's context and variables.
    pub fn walk(
        &self,
        span: Span,
        visit: impl FnMut(usize, &[i64]) -> Result<(), Diagnostic>,
    ) -> Result<(), Diagnostic> {
        check_walk(self.size(), span)?;
        self.nest.try_for_all(self.contexts, visit)
    }

    /// As [`Self::walk`], but skips instances that differ only in inner variables beyond `reads`.
    pub fn walk_values(
        &self,
        reads: Variables,
        span: Span,
        mut visit: impl FnMut(&[i64]) -> Result<(), Diagnostic>,
    ) -> Result<(), Diagnostic> {
        let (outer, inner) = self.nest.split(reads);
        check_walk(outer.size().saturating_mul(self.contexts.len() as u64), span)?;
        let mut variables = vec![0; self.nest.width()];
        outer.try_for_all(self.contexts, |_, known| {
            variables[..known.len()].copy_from_slice(known);
            inner
                .for_each_within(&mut variables, &[], |first| ControlFlow::Break(visit(first)))
                .break_value()
                .unwrap_or(Ok(()))
        })
    }

    /// Turns `j == i + 1` in a filter into a loop of one turn.
    fn narrow(&mut self, condition: &Expr) {
        let ExprKind::Binary(op, operands) = &condition.kind else { return };
        if *op == BinaryOp::And {
            return operands.iter().for_each(|operand| self.narrow(operand));
        }
        for (name, value) in [(&operands[0], &operands[1]), (&operands[1], &operands[0])] {
            if let (BinaryOp::Equal, ExprKind::Name(name)) = (op, &name.kind)
                && let Some(variable) =
                    self.variable(name).filter(|&variable| variable >= self.nest.first)
                && let Some(value) = self
                    .lower(value)
                    .filter(|value| value.total && value.form.variables() >> variable == 0)
            {
                let each = &mut self.nest.loops[variable - self.nest.first];
                (each.pinned, each.length) = (Some(value.form), each.length.min(1));
            }
        }
    }

    pub fn has_instance(&self) -> bool {
        self.nest.try_for_all(self.contexts, |_, _| Err(())).is_err()
    }

    /// Says for which instance something is wrong.
    pub fn at_instance(
        &self,
        diagnostic: Diagnostic,
        reads: Variables,
        variables: &[i64],
    ) -> Diagnostic {
        let read = self
            .names
            .iter()
            .zip(variables)
            .enumerate()
            .filter(|(variable, _)| reads & 1 << variable != 0);
        let values: Vec<_> = read.map(|(_, (name, value))| format!("{name} = {value}")).collect();
        if values.is_empty() {
            diagnostic
        } else {
            diagnostic.hint(format!("this happens at {}", values.join(", ")))
        }
    }

    /// An expression that is valid in its role on every instance, and bounds on its value.
    #[inline(always)]
    pub fn form(&mut self, expr: &Expr, role: Role) -> Result<(Form, Interval), Diagnostic> {
        match role.literal(expr) {
            Some(value) => Ok((Form::Constant(value as i64), Interval::point(value.into()))),
            None => self.computed_form(expr, role),
        }
    }

    fn computed_form(&mut self, expr: &Expr, role: Role) -> Result<(Form, Interval), Diagnostic> {
        let reads = self.variables_of(expr);
        self.reads |= reads;
        let plain = match &expr.kind {
            ExprKind::Int(_) => role != Role::Condition,
            ExprKind::Name(_) => role != Role::Condition && reads != 0,
            _ => false,
        };
        let code = if plain { None } else { Some(self.typed(expr, role)?) };
        match self.lower(expr) {
            Some(lowered) if lowered.total && role.allowed().covers(lowered.range) => {
                Ok((lowered.form, lowered.range))
            }
            lowered => {
                let code = code.map_or_else(|| self.typed(expr, role), Ok)?;
                let quick =
                    lowered.as_ref().filter(|lowered| lowered.total).map(|lowered| &lowered.form);
                let range = self.check_instances(expr, role, &code, quick)?;
                if range.low == range.high {
                    return Ok((Form::Constant(range.low as i64), range));
                }
                self.nest.has_plain_lane = false;
                let general =
                    || Form::General(Box::new(General { code, width: self.names.len(), reads }));
                Ok((lowered.map_or_else(general, |lowered| lowered.form), range))
            }
        }
    }

    fn typed(&self, expr: &Expr, role: Role) -> Result<Code, Diagnostic> {
        let code = self.scope.compile(expr, &self.locals(), false)?;
        let wanted = if role == Role::Condition { "true or false" } else { "a whole number" };
        match code.ty() {
            Type::Scalar(element) if (*element == Element::Bool) == (role == Role::Condition) => {
                Ok(code)
            }
            found => Err(Diagnostic::error(
                expr.span,
                format!("this {} must be {wanted}, but its type is `{found}`", role.noun()),
            )),
        }
    }

    /// The range of an expression over the instances; `quick` is a form of it that cannot fail.
    fn check_instances(
        &self,
        expr: &Expr,
        role: Role,
        code: &Code,
        quick: Option<&Form>,
    ) -> Result<Interval, Diagnostic> {
        let (noun, reads) = (role.noun(), self.variables_of(expr));
        let fault =
            |problem: String| Diagnostic::error(expr.span, format!("this {noun} is {problem}"));
        let value_at = |variables: &[i64]| {
            let value = match quick {
                Some(form) => form.eval(variables).into(),
                None => {
                    let value = code.eval(&locals(variables), None)?;
                    integer(&value).ok_or_else(|| match value.real() {
                        Some(real) if real.fract() == 0.0 => fault(format!(
                            "{value}, a real too large to be exact"
                        ))
                        .hint("write it with integers alone: `10^18` for `1e18`, and `//` for `/`"),
                        _ => fault(format!("{value}, which is not a whole number"))
                            .hint("`//` divides and rounds down"),
                    })?
                }
            };
            match role.allowed() {
                Interval { low: 0, .. } if value < 0 => Err(fault(format!("negative: {value}"))),
                Interval { high, .. } if value.abs() > high => {
                    Err(fault(format!("{value}, but the largest is {high}")))
                }
                _ => Ok(value),
            }
        };
        let mut range: Option<Interval> = None;
        self.walk_values(reads, expr.span, |variables| {
            let value = Interval::point(
                value_at(variables).map_err(|error| self.at_instance(error, reads, variables))?,
            );
            range = Some(range.map_or(value, |range| range.hull(value)));
            Ok(())
        })?;
        Ok(range.unwrap_or(Interval::point(1)))
    }
}

pub(super) fn check_walk(instances: u64, span: Span) -> Result<(), Diagnostic> {
    if instances <= WALK_LIMIT {
        return Ok(());
    }
    let message = format!(
        "this must be checked on each of up to {instances} instances, and the limit is {WALK_LIMIT}"
    );
    Err(Diagnostic::limit(span, message).hint("narrow the ranges"))
}

pub(super) fn too_many_variables(span: Span) -> Diagnostic {
    Diagnostic::limit(span, format!("more than {} variables are in scope", Variables::BITS))
        .hint("let one index stand for several")
}
