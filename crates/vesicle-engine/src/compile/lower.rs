//! Turning expressions into forms, with bounds on their values from interval arithmetic.

use vesicle_model::{BinaryOp, Expr, ExprKind, UnaryOp};
use vesicle_values::Value;

use super::frame::Frame;
use crate::program::form::{Form, integer};

/// Forms compute in `i64`. Within this bound nothing that they do can overflow.
pub(super) const MAGNITUDE: i128 = 1 << 62;

/// With both ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Interval {
    pub low: i128,
    pub high: i128,
}

impl Interval {
    pub fn point(value: i128) -> Interval {
        Interval { low: value, high: value }
    }

    /// `None` if there are no values.
    pub fn around(values: impl IntoIterator<Item = i128>) -> Option<Interval> {
        values.into_iter().map(Interval::point).reduce(Interval::hull)
    }

    pub fn hull(self, other: Interval) -> Interval {
        Interval { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn covers(self, other: Interval) -> bool {
        self.low <= other.low && other.high <= self.high
    }
}

pub(super) const INTEGERS: Interval = Interval { low: -MAGNITUDE, high: MAGNITUDE };
const TRUTH: Interval = Interval { low: 0, high: 1 };

pub(super) struct Lowered {
    pub form: Form,
    /// Holds wherever evaluation does not fail.
    pub range: Interval,
    /// Whether evaluation cannot fail anywhere within the variables' ranges.
    pub total: bool,
}

impl Frame<'_> {
    /// `None` if the expression needs the general evaluator.
    pub(super) fn lower(&self, expr: &Expr) -> Option<Lowered> {
        let constant = |value| Lowered {
            form: Form::Constant(value as i64),
            range: Interval::point(value),
            total: true,
        };
        let lowered = match &expr.kind {
            ExprKind::Int(value) => constant((*value).into()),
            ExprKind::Name(name) => match self.variable(name) {
                Some(variable) => Lowered {
                    form: Form::variable(variable),
                    range: self.ranges[variable],
                    total: true,
                },
                None => constant(integer(self.scope.constant(name)?)?),
            },
            _ if self.variables_of(expr) == 0 => constant(integer(
                &self.scope.compile(expr, &[], false).ok()?.eval(&[], None).ok()?,
            )?),
            ExprKind::Unary(UnaryOp::Negate, operand) => {
                self.combine(BinaryOp::Subtract, constant(0), self.lower(operand)?)?
            }
            ExprKind::Unary(UnaryOp::Not, operand) => {
                self.combine(BinaryOp::Equal, constant(0), self.lower(operand)?)?
            }
            ExprKind::Binary(op, operands) => {
                self.combine(*op, self.lower(&operands[0])?, self.lower(&operands[1])?)?
            }
            ExprKind::Index(table, indices) => self.lookup(table, indices)?,
            _ => return None,
        };
        INTEGERS.covers(lowered.range).then_some(lowered)
    }

    fn combine(&self, op: BinaryOp, left: Lowered, right: Lowered) -> Option<Lowered> {
        use BinaryOp::{Add, Divide, FloorDivide, Join, Multiply, Power, Remainder, Subtract};
        let (a, b) = (left.range, right.range);
        let mut total = left.total && right.total;
        let range = match op {
            Add => Interval { low: a.low + b.low, high: a.high + b.high },
            Subtract => Interval { low: a.low - b.high, high: a.high - b.low },
            Multiply => {
                Interval::around([a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high])?
            }
            FloorDivide if b.low > 0 => Interval::around(
                [a.low, a.high]
                    .into_iter()
                    .flat_map(|a| [a.div_euclid(b.low), a.div_euclid(b.high)]),
            )?,
            Remainder if b.high > 0 && b.low >= 0 => {
                total &= b.low > 0;
                Interval { low: 0, high: b.high - 1 }
            }
            FloorDivide | Remainder | Divide | Power | Join => return None,
            _ => TRUTH,
        };
        if !INTEGERS.covers(range) {
            return None;
        }
        let form = match (op, left.form, right.form) {
            (Add, left, right) => left.plus(1, right),
            (Subtract, left, right) => left.plus(-1, right),
            (Multiply, Form::Constant(factor), other)
            | (Multiply, other, Form::Constant(factor)) => Form::Constant(0).plus(factor, other),
            (op, left, right) => Form::binary(op, left, right),
        };
        Some(Lowered { range: self.range_of(&form).unwrap_or(range), form, total })
    }

    /// The exact range of an affine form, in which `i - i` is 0.
    pub(super) fn range_of(&self, form: &Form) -> Option<Interval> {
        match form {
            Form::Constant(value) => Some(Interval::point((*value).into())),
            Form::Affine(affine) => affine.slopes.iter().try_fold(
                Interval::point(affine.constant.into()),
                |sum, &(variable, slope)| {
                    let ends = Interval::around(
                        [self.ranges[variable].low, self.ranges[variable].high]
                            .map(|end| end * i128::from(slope)),
                    )?;
                    Some(Interval {
                        low: sum.low.checked_add(ends.low)?,
                        high: sum.high.checked_add(ends.high)?,
                    })
                },
            ),
            _ => None,
        }
    }

    fn lookup(&self, table: &Expr, indices: &[Expr]) -> Option<Lowered> {
        let ExprKind::Name(name) = &table.kind else { return None };
        let Value::Array(array) = self.scope.constant(name)? else { return None };
        if array.shape().len() != indices.len() {
            return None;
        }
        let range = Interval::around(array.ints()?.iter().map(|&value| value.into()))?;
        let (mut position, mut stride, mut total) = (Form::Constant(0), 1, true);
        for (index, &len) in indices.iter().zip(array.shape()).rev() {
            let index = self.lower(index)?;
            total &= index.total && Interval { low: 1, high: len as i128 }.covers(index.range);
            position = position.plus(stride, index.form.plus(-1, Form::Constant(1)));
            stride *= len as i64;
        }
        Some(Lowered { form: Form::Lookup(Box::new((array.clone(), position))), range, total })
    }
}
