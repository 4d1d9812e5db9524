//! Evaluates expressions.

use smallvec::SmallVec;
use vesicle_model::Span;

use super::{Interpreter, Value};
use crate::arena::Slice;
use crate::names::{Key, Word};
use crate::report::{Fallible, fail};
use crate::syntax::{Expr, ExprKind, Operation, Operator};

impl Interpreter<'_> {
    /// Most expressions are bare numbers, which are not worth a call.
    #[inline(always)]
    pub(super) fn evaluate(&mut self, expr: &Expr) -> Fallible<Value> {
        self.work += 1;
        if let ExprKind::Int(int) = expr.kind { Ok(Value::Int(int)) } else { self.compute(expr) }
    }

    fn compute(&mut self, expr: &Expr) -> Fallible<Value> {
        let (exprs, span) = (&self.syntax.exprs, expr.span);
        match expr.kind {
            ExprKind::Int(int) => Ok(Value::Int(int)),
            ExprKind::Real(real) => self.rounded(real, span),
            ExprKind::Text(text) => Ok(Value::Text(text)),
            ExprKind::Variable(name, indices) => {
                let (key, is_known) = self.key(name, indices)?;
                Ok(self.load(&key, is_known, span))
            }
            ExprKind::Call(name, arguments) => self.call(name, arguments, span),
            ExprKind::Prefix(prefix, operand) => {
                let value = self.evaluate(&exprs[operand])?;
                self.prefix(prefix, value, span)
            }
            ExprKind::Chain(first, rest) => {
                self.climb(&exprs[first], &mut &self.syntax.operations[rest], 0)
            }
            ExprKind::Assign { target, operator, value, yields_old } => {
                let (target, value) = (&exprs[target], self.evaluate(&exprs[value])?);
                let (key, is_known) = self.variable_key(target)?;
                let old = operator.map_or(value, |_| self.load(&key, is_known, target.span));
                let new =
                    operator.map_or(Ok(value), |each| self.operate(each, old, value, span))?;
                self.assign(key, new, target.span)?;
                Ok(if yields_old { old } else { new })
            }
        }
    }

    /// Evaluates `first` with the leading operations that bind tighter than `floor`.
    fn climb(&mut self, first: &Expr, rest: &mut &[Operation], floor: u8) -> Fallible<Value> {
        let is_power = self.reading.caret_is_power;
        let mut left = self.evaluate(first)?;
        while let Some((&Operation { operator, span, ref operand }, after)) = rest.split_first()
            && let precedence = operator.precedence(is_power)
            && precedence > floor
        {
            *rest = after;
            if !matches!(operator, Operator::And | Operator::Or) {
                let right = self.climb(operand, rest, precedence)?;
                left = self.operate(operator, left, right, span)?;
                continue;
            }
            if self.truth(left, span)? == (operator == Operator::And) {
                left = self.climb(operand, rest, precedence)?;
            } else {
                let skipped =
                    rest.iter().take_while(|each| each.operator.precedence(is_power) > precedence);
                *rest = &rest[skipped.count()..];
            }
            left = Value::Int(self.truth(left, span)?.into());
        }
        Ok(left)
    }

    fn truth(&self, value: Value, span: Span) -> Fallible<bool> {
        match (value, value.real()) {
            (Value::Missing, _) => Ok(false),
            (_, Some(real)) => Ok(real != 0.0),
            _ => self.not_a_number(value, span),
        }
    }

    pub(super) fn holds(&mut self, condition: &Expr) -> Fallible<bool> {
        let value = self.evaluate(condition)?;
        self.truth(value, condition.span)
    }

    pub(super) fn values(&mut self, list: Slice<Expr>) -> Fallible<SmallVec<[Value; 4]>> {
        self.syntax.exprs[list].iter().map(|expr| self.evaluate(expr)).collect()
    }

    /// A number, or a missing value.
    pub(super) fn numeric(&mut self, expr: &Expr) -> Fallible<Value> {
        match self.evaluate(expr)? {
            value @ (Value::Text(_) | Value::Nothing) => self.not_a_number(value, expr.span),
            value => Ok(value),
        }
    }

    /// `None` for a missing value.
    #[inline]
    pub(super) fn whole(&self, value: Value, expr: &Expr, what: &str) -> Fallible<Option<i64>> {
        match value {
            Value::Int(int) => Ok(Some(int)),
            Value::Missing => Ok(None),
            Value::Real(real) => match Value::number(real) {
                Value::Int(int) => Ok(Some(int)),
                _ => {
                    fail(expr.span, format!("{what} must be a 64-bit integer, but this is {real}"))
                }
            },
            _ => self.not_a_number(value, expr.span),
        }
    }

    /// The key, and whether all its indices are known.
    #[inline(always)]
    pub(super) fn key(&mut self, name: Word, indices: Slice<Expr>) -> Fallible<(Key, bool)> {
        let mut key = Key::plain(name);
        let is_known = self.index(&mut key, indices)?;
        Ok((key, is_known))
    }

    /// Gives a key its indices, and says whether all are known.
    #[inline(always)]
    pub(super) fn index(&mut self, key: &mut Key, indices: Slice<Expr>) -> Fallible<bool> {
        let mut is_known = true;
        for expr in &self.syntax.exprs[indices] {
            let value = self.evaluate(expr)?;
            let index = self.whole(value, expr, "an index")?;
            is_known &= index.is_some();
            key.indices.push(index.unwrap_or(1));
        }
        Ok(is_known)
    }

    pub(super) fn variable_key(&mut self, variable: &Expr) -> Fallible<(Key, bool)> {
        match variable.kind {
            ExprKind::Variable(name, indices) => self.key(name, indices),
            _ => fail(variable.span, "expected a variable"),
        }
    }
}
