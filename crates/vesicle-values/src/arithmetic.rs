//! The operators on scalars.

use vesicle_model::BinaryOp;

use crate::fault::{Fallible, fault};
use crate::value::Value;

pub(crate) const OVERFLOW: &str = "overflow: the result does not fit in 128 bits";
const DIVISION_BY_ZERO: &str = "division by zero";

/// The one definition of `+ - * // % ^` on integers, and of comparisons, `and` and `or`, which
/// give 1 or 0.
///
/// # Errors
/// The message for an overflow, a division by zero, a negative exponent, or an operator whose
/// result is no integer (`/`, `++`).
#[inline]
pub fn integer_op(op: BinaryOp, left: i128, right: i128) -> Result<i128, &'static str> {
    match op {
        BinaryOp::Add => left.checked_add(right).ok_or(OVERFLOW),
        BinaryOp::Subtract => left.checked_sub(right).ok_or(OVERFLOW),
        BinaryOp::Multiply => left.checked_mul(right).ok_or(OVERFLOW),
        BinaryOp::FloorDivide => floor_divide(left, right).map(|(quotient, _)| quotient),
        BinaryOp::Remainder if right == -1 => Ok(0),
        BinaryOp::Remainder => floor_divide(left, right).map(|(_, remainder)| remainder),
        BinaryOp::Power => power(left, right),
        BinaryOp::And => Ok((left != 0 && right != 0).into()),
        BinaryOp::Or => Ok((left != 0 || right != 0).into()),
        BinaryOp::Divide => Err("`/` gives a real; `//` gives an integer"),
        _ => compare(op, left, right).map(i128::from).ok_or("`++` joins lists, not integers"),
    }
}

#[inline]
fn floor_divide(left: i128, right: i128) -> Result<(i128, i128), &'static str> {
    if right == 0 {
        return Err(DIVISION_BY_ZERO);
    }
    // Wide division is a library call, and most operands are small.
    if let (Ok(left), Ok(right)) = (u64::try_from(left), u64::try_from(right)) {
        return Ok(((left / right).into(), (left % right).into()));
    }
    let quotient = left.checked_div(right).ok_or(OVERFLOW)?;
    let remainder = left % right;
    if remainder != 0 && (remainder < 0) != (right < 0) {
        return Ok((quotient - 1, remainder + right));
    }
    Ok((quotient, remainder))
}

fn power(base: i128, exponent: i128) -> Result<i128, &'static str> {
    if exponent < 0 {
        return Err(
            "a negative power of an integer is no integer; make the base a real, as in 2.0",
        );
    }
    // Beyond 127 only 0, 1 and -1 have powers that fit, and those depend on parity alone.
    let exponent = exponent.min(128 + exponent % 2);
    base.checked_pow(exponent as u32).ok_or(OVERFLOW)
}

/// `None` if the operator is no comparison.
#[inline]
pub(crate) fn compare<T: PartialOrd>(op: BinaryOp, left: T, right: T) -> Option<bool> {
    Some(match op {
        BinaryOp::Equal => left == right,
        BinaryOp::NotEqual => left != right,
        BinaryOp::Less => left < right,
        BinaryOp::LessOrEqual => left <= right,
        BinaryOp::Greater => left > right,
        BinaryOp::GreaterOrEqual => left >= right,
        _ => return None,
    })
}

#[inline]
pub(crate) fn is_comparison(op: BinaryOp) -> bool {
    compare(op, 0, 0).is_some()
}

#[inline]
pub(crate) fn real_op(op: BinaryOp, left: f64, right: f64) -> f64 {
    match op {
        BinaryOp::Add => left + right,
        BinaryOp::Subtract => left - right,
        BinaryOp::Multiply => left * right,
        BinaryOp::Divide => left / right,
        BinaryOp::FloorDivide => libm::round((left - real_remainder(left, right)) / right),
        BinaryOp::Remainder => real_remainder(left, right),
        BinaryOp::Power if right == 2.0 => left * left,
        BinaryOp::Power => libm::pow(left, right),
        _ => unreachable!("only arithmetic gives a real"),
    }
}

fn real_remainder(left: f64, right: f64) -> f64 {
    let remainder = libm::fmod(left, right);
    if remainder != 0.0 && (remainder < 0.0) != (right < 0.0) {
        return remainder + right;
    }
    remainder
}

/// An arithmetic operator or a comparison on two numbers.
#[inline]
pub(crate) fn scalar_op(op: BinaryOp, left: &Value, right: &Value) -> Fallible<Value> {
    if let (&Value::Int(left), &Value::Int(right)) = (left, right)
        && op != BinaryOp::Divide
    {
        return match compare(op, left, right) {
            Some(truth) => Ok(truth.into()),
            None => integer_op(op, left, right).map(Value::Int).map_err(fault),
        };
    }
    let (Some(a), Some(b)) = (left.real(), right.real()) else {
        unreachable!("the operands are checked to be numbers when compiling")
    };
    if let Some(truth) = compare(op, a, b) {
        return Ok(truth.into());
    }
    match real_op(op, a, b) {
        real if real.is_finite() => Ok(real.into()),
        _ if b == 0.0 && a.is_finite() => Err(fault(DIVISION_BY_ZERO)),
        real => Err(fault(format!("{left} {} {right} is {real}, not a finite number", op.sign()))),
    }
}
