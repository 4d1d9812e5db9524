//! Values, and the operators of both dialects.

use std::cmp::Ordering;

use vesicle_model::Span;

use super::Interpreter;
use crate::dialect::{Dialect, Difference};
use crate::names::Word;
use crate::report::{Fallible, advise, fail};
use crate::syntax::{Operator, Prefix};

/// P-Lingua 4 has one numeric type. Its values still keep the type that they have in 5, which
/// shows where the two part.
#[derive(Clone, Copy)]
pub enum Value {
    Int(i64),
    /// Finite.
    Real(f64),
    Text(Word),
    /// From a module that returns no value.
    Nothing,
    /// From a variable that has none. The run goes on, so that all of these are reported together.
    Missing,
}

impl Value {
    /// An integer if it is whole and fits.
    pub fn number(real: f64) -> Value {
        let fits = real.fract() == 0.0 && real.abs() < i64::MAX as f64;
        if fits { Value::Int(real as i64) } else { Value::Real(real) }
    }

    pub fn real(self) -> Option<f64> {
        match self {
            Value::Int(int) => Some(int as f64),
            Value::Real(real) => Some(real),
            _ => None,
        }
    }
}

impl Interpreter<'_> {
    pub(super) fn show(&self, value: Value) -> String {
        match value {
            Value::Int(int) => int.to_string(),
            Value::Real(real) => real.to_string(),
            Value::Text(text) => self.out.names[text].to_string(),
            Value::Nothing | Value::Missing => String::new(),
        }
    }

    pub(super) fn text(&mut self, text: &str, span: Span) -> Fallible<Value> {
        const LONGEST: usize = 10_000;
        if text.len() > LONGEST {
            return super::past_limit(span, LONGEST, "characters in a string");
        }
        // Strings are kept for good, so the limit on work has to bound their memory too.
        self.work += 10 + text.len() as u64;
        Ok(Value::Text(self.out.names.intern(text)))
    }

    pub(super) fn not_a_number<T>(&self, value: Value, span: Span) -> Fallible<T> {
        match value {
            Value::Nothing => fail(span, "expected a number, but the module returns no value"),
            _ => {
                fail(span, format!("expected a number, found the string \"{}\"", self.show(value)))
            }
        }
    }

    /// The result of an operation: P-Lingua 4 keeps a positive fraction in 32 bits.
    pub(super) fn rounded(&mut self, real: f64, span: Span) -> Fallible<Value> {
        if !real.is_finite() {
            return fail(span, "this has no finite value");
        }
        let short = f64::from(real as f32);
        if self.reading.dialect == Dialect::Five || real.fract() <= 0.0 || short == real {
            return Ok(Value::Real(real));
        }
        self.differ(Difference::Rounding, span);
        Ok(Value::Real(short))
    }

    pub(super) fn prefix(&mut self, prefix: Prefix, value: Value, span: Span) -> Fallible<Value> {
        let real = match (prefix, value) {
            (_, Value::Missing) | (Prefix::ToInt, Value::Int(_)) => return Ok(value),
            (Prefix::ToText, _) => return self.text(&self.show(value), span),
            (Prefix::Negate, Value::Int(_)) => {
                return self.operate(Operator::Subtract, Value::Int(0), value, span);
            }
            (Prefix::Complement, Value::Int(int)) => return Ok(Value::Int(!int)),
            (Prefix::ToInt | Prefix::ToReal, Value::Text(text)) => {
                self.out.names[text].trim().parse().ok()
            }
            _ => value.real(),
        };
        let Some(real) = real else { return self.not_a_number(value, span) };
        match prefix {
            Prefix::Negate => self.rounded(-real, span),
            Prefix::Not => Ok(Value::Int((real == 0.0).into())),
            Prefix::ToInt if real.is_finite() => Ok(Value::number(real.trunc())),
            Prefix::Complement => fail(span, "`~` needs an integer"),
            _ => self.rounded(real, span),
        }
    }

    /// Any operator but `&&` and `||`, which do not evaluate both sides.
    pub(super) fn operate(
        &mut self,
        operator: Operator,
        left: Value,
        right: Value,
        span: Span,
    ) -> Fallible<Value> {
        if operator == Operator::Caret {
            self.differ(Difference::Caret, span);
        }
        let order = match (left, right, left.real().zip(right.real())) {
            (Value::Missing, ..) | (_, Value::Missing, _) => return Ok(Value::Missing),
            (Value::Int(a), Value::Int(b), _) if operator.is_logical() => a.cmp(&b),
            (Value::Int(a), Value::Int(b), _) => return self.on_integers(operator, a, b, span),
            (.., Some((a, b))) if operator.is_logical() => {
                a.partial_cmp(&b).unwrap_or(Ordering::Equal)
            }
            (.., Some((a, b))) => return self.on_reals(operator, a, b, span),
            (Value::Text(a), Value::Text(b), _) if operator.is_logical() => {
                self.out.names[a].cmp(&self.out.names[b])
            }
            (Value::Text(_), ..) | (_, Value::Text(_), _) if operator == Operator::Add => {
                return self.text(&(self.show(left) + &self.show(right)), span);
            }
            _ => return self.not_a_number(if left.real().is_some() { right } else { left }, span),
        };
        Ok(Value::Int(i64::from(match operator {
            Operator::Less => order.is_lt(),
            Operator::LessOrEqual => order.is_le(),
            Operator::Greater => order.is_gt(),
            Operator::GreaterOrEqual => order.is_ge(),
            Operator::Equal => order.is_eq(),
            _ => order.is_ne(),
        })))
    }

    fn on_integers(&mut self, operator: Operator, a: i64, b: i64, span: Span) -> Fallible<Value> {
        let is_four = self.reading.dialect == Dialect::Four;
        let shift = u32::try_from(b).ok();
        let exact = match operator {
            Operator::Add => a.checked_add(b),
            Operator::Subtract => a.checked_sub(b),
            Operator::Multiply => a.checked_mul(b),
            Operator::Divide | Operator::Remainder if b == 0 => {
                return fail(span, "division by zero");
            }
            Operator::Divide if is_four && a.wrapping_rem(b) != 0 => {
                self.differ(Difference::Division, span);
                return self.on_reals(operator, a as f64, b as f64, span);
            }
            Operator::Divide => a.checked_div(b),
            Operator::Remainder => Some(a.wrapping_rem(b)),
            Operator::Caret if !self.reading.caret_is_power => Some(a ^ b),
            Operator::Caret if b < 0 => return self.on_reals(operator, a as f64, b as f64, span),
            Operator::Caret => shift.and_then(|exponent| a.checked_pow(exponent)),
            Operator::ShiftLeft => shift.and_then(|by| a.checked_mul(2i64.checked_pow(by)?)),
            Operator::ShiftRight => shift.and_then(|by| a.checked_shr(by)),
            Operator::BitAnd => Some(a & b),
            _ => Some(a | b),
        };
        match exact {
            Some(int) => Ok(Value::Int(int)),
            None if is_four && !operator.is_bitwise() => {
                self.differ(Difference::Overflow, span);
                self.on_reals(operator, a as f64, b as f64, span)
            }
            None => fail(span, "this overflows a 64-bit integer"),
        }
    }

    fn on_reals(&mut self, operator: Operator, a: f64, b: f64, span: Span) -> Fallible<Value> {
        let real = match operator {
            Operator::Add => a + b,
            Operator::Subtract => a - b,
            Operator::Multiply => a * b,
            Operator::Divide | Operator::Remainder if b == 0.0 => {
                return fail(span, "division by zero");
            }
            Operator::Divide => a / b,
            Operator::Remainder => a % b,
            Operator::Caret if self.reading.caret_is_power => a.powf(b),
            Operator::Caret => {
                let message = "`^` is an exclusive or in P-Lingua 5, and needs integers";
                return advise(span, message, "a power is `pow(x, y)`");
            }
            _ => return fail(span, "this operator needs integers"),
        };
        self.rounded(real, span)
    }
}
