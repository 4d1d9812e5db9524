//! The test that a claim makes of a configuration.

use vesicle_dsl::print_expression;
use vesicle_engine::Simulation;
use vesicle_model::{self as model, BinaryOp, Diagnostic, Expr, ExprKind, UnaryOp};

use super::Mismatch;
use super::holding::Holding;
use super::statistic::Statistical;
use crate::condition::Measure;
use crate::{Condition, Vocabulary};

/// The most characters of a value that a mismatch shows.
const WIDTH: usize = 300;

pub(super) enum Test {
    Condition {
        condition: Condition,
        text: String,
        /// The parts whose values explain a failure, with their texts.
        parts: Vec<(String, Measure)>,
    },
    Holding(Holding),
    /// Any configuration passes; the sample of all seeds is what is tested.
    Statistical(Statistical),
}

impl Test {
    pub fn new(
        vocabulary: &Vocabulary,
        written: &model::Test,
        is_sampled: bool,
    ) -> Result<Self, Diagnostic> {
        let expr = match written {
            model::Test::Holds(holding) => {
                return Holding::new(vocabulary, holding).map(Test::Holding);
            }
            model::Test::Condition(expr) => expr,
        };
        if is_sampled && let Some(statistical) = Statistical::find(vocabulary, expr)? {
            return Ok(Test::Statistical(statistical));
        }
        let mut parts = Vec::new();
        split(expr, &mut parts);
        let mut parts: Vec<_> = (parts.into_iter())
            .filter_map(|part| Some((print_expression(part), vocabulary.measure(part).ok()?)))
            .collect();
        parts.dedup_by(|a, b| a.0 == b.0);
        let condition = vocabulary.condition(expr)?;
        Ok(Test::Condition { condition, text: print_expression(expr), parts })
    }

    /// Whether it reads the number of steps.
    pub fn is_timed(&self) -> bool {
        matches!(self, Test::Condition { condition, .. } if condition.0.is_timed)
    }

    pub fn passes(&self, at: &Simulation, steps: u64) -> Result<bool, Diagnostic> {
        match self {
            Test::Condition { condition, .. } => condition.holds_after(at, steps),
            Test::Holding(holding) => Ok(holding.passes(at)),
            Test::Statistical(_) => Ok(true),
        }
    }

    pub fn mismatch(&self, at: &Simulation, steps: u64) -> Mismatch {
        match self {
            Test::Holding(holding) => holding.mismatch(at),
            Test::Statistical(_) => unreachable!("no configuration fails a statistic"),
            Test::Condition { text, parts, .. } => {
                // A part that the condition did not get to may have no value.
                let explain = |(text, part): &(String, Measure)| {
                    let mut value = part.eval(at, steps).ok()?.to_string();
                    if value.len() > WIDTH {
                        value.replace_range(WIDTH.., "...");
                    }
                    (value != *text).then(|| format!("{text} is {value}"))
                };
                let values: Vec<_> = parts.iter().filter_map(explain).collect();
                let actual =
                    if values.is_empty() { "it is false".into() } else { values.join(", ") };
                Mismatch { expected: text.clone(), actual }
            }
        }
    }
}

/// Goes down through logic and comparisons, to what they compare.
fn split<'a>(expr: &'a Expr, parts: &mut Vec<&'a Expr>) {
    use BinaryOp::*;
    match &expr.kind {
        ExprKind::Unary(UnaryOp::Not, operand) => split(operand, parts),
        ExprKind::Binary(
            And | Or | Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual,
            operands,
        ) => operands.iter().for_each(|operand| split(operand, parts)),
        ExprKind::Call(name, masks) if matches!(&*name.text, "all" | "any") => {
            masks.iter().for_each(|mask| split(mask, parts));
        }
        _ => parts.push(expr),
    }
}
