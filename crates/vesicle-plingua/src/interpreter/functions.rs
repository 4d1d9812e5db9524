//! The built-in functions of both dialects.

use rand::RngExt;
use vesicle_model::Span;

use super::{Interpreter, Value};
use crate::report::{Fallible, advise, fail};
use crate::syntax::Prefix;

/// A function whose result is whole.
fn rounding(name: &str) -> Option<fn(f64) -> f64> {
    Some(match name {
        "ceil" | "@ceil" => f64::ceil,
        "floor" | "@floor" => f64::floor,
        "round" => f64::round,
        // Java rounds a half up, and C away from zero.
        "@round" => |x| (x + 0.5).floor(),
        _ => return None,
    })
}

fn of_one_real(name: &str) -> Option<fn(f64) -> f64> {
    Some(match name {
        "@max0" => |x| x.max(0.0),
        "@log" | "log2" => f64::log2,
        "log" => f64::ln,
        "log10" => f64::log10,
        "abs" => f64::abs,
        "sqrt" => f64::sqrt,
        "exp" => f64::exp,
        "exp2" => f64::exp2,
        "sin" | "@sin" => f64::sin,
        "cos" | "@cos" => f64::cos,
        "tan" => f64::tan,
        "asin" => f64::asin,
        "acos" => f64::acos,
        "atan" => f64::atan,
        "sinh" => f64::sinh,
        "cosh" => f64::cosh,
        "tanh" => f64::tanh,
        "asinh" => f64::asinh,
        "acosh" => f64::acosh,
        "atanh" => f64::atanh,
        _ => return None,
    })
}

impl Interpreter<'_> {
    /// `None` if no function of that name takes such arguments.
    pub(super) fn function(
        &mut self,
        name: &str,
        arguments: &[Value],
        span: Span,
    ) -> Fallible<Option<Value>> {
        let is_module = || self.modules_named(name).next().is_some();
        if arguments.iter().any(|value| matches!(value, Value::Missing)) && !is_module() {
            return Ok(Some(Value::Missing));
        }
        Ok(Some(match (name, arguments) {
            ("print" | "printn", _) => {
                let text: String = arguments.iter().map(|&value| self.show(value)).collect();
                let message = || format!("`{name}` is ignored; it would show {text:?}");
                self.out.warnings.add("ignored printing", span, message);
                Value::Nothing
            }
            ("scan", _) => {
                let hint = "read a global instead, and give it with `--set`";
                return advise(span, "a script cannot ask for input", hint);
            }
            ("len", &[Value::Text(text)]) => {
                Value::Int(self.out.names[text].chars().count() as i64)
            }
            ("pos", &[Value::Text(text), Value::Int(at)]) => {
                let letter = self.out.names[text].chars().nth(at.try_into().unwrap_or(usize::MAX));
                match letter {
                    Some(letter) => self.text(&letter.to_string(), span)?,
                    None => return fail(span, format!("the string has no position {at}")),
                }
            }
            ("random", &[limit]) => self.random(limit, span)?,
            ("abs", &[Value::Int(int)]) if int != i64::MIN => Value::Int(int.abs()),
            (_, &[Value::Int(int)]) if rounding(name).is_some() => Value::Int(int),
            _ => return self.on_numbers(name, arguments, span),
        }))
    }

    fn on_numbers(
        &mut self,
        name: &str,
        arguments: &[Value],
        span: Span,
    ) -> Fallible<Option<Value>> {
        let reals: Option<Vec<f64>> = arguments.iter().map(|value| value.real()).collect();
        let real = match (name, reals.as_deref()) {
            ("pow", Some(&[x, y])) => Some(x.powf(y)),
            ("log", Some(&[x, base])) => Some(x.log(base)),
            ("atan2", Some(&[y, x])) => Some(y.atan2(x)),
            (_, Some(&[x])) => match rounding(name) {
                Some(round) => return Ok(Some(Value::number(round(x)))),
                None => of_one_real(name)
                    .map(|function| function(x))
                    .or_else(|| Some(x.log(name.strip_prefix("log")?.parse::<u32>().ok()?.into()))),
            },
            _ => None,
        };
        real.map(|real| self.rounded(real, span)).transpose()
    }

    fn random(&mut self, limit: Value, span: Span) -> Fallible<Value> {
        self.out.is_random = true;
        match self.prefix(Prefix::ToInt, limit, span)? {
            Value::Int(limit @ 1..) => Ok(Value::Int(self.rng.random_range(0..limit))),
            _ => fail(span, "`random(n)` needs an n of 1 or more"),
        }
    }
}
