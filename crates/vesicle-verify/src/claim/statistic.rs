//! Conditions on a statistic of the runs of many seeds.

use vesicle_dsl::print_expression;
use vesicle_engine::Simulation;
use vesicle_model::{Diagnostic, Expr, ExprKind};
use vesicle_values::{Code, Type, Value};

use crate::Vocabulary;
use crate::condition::{Measure, check_bool};

/// Reduces a sample, which is sorted and not empty.
type Reduce = fn(&[f64]) -> f64;

const STATISTICS: [(&str, Reduce); 4] = [
    ("median", |all| all[(all.len() - 1) / 2].midpoint(all[all.len() / 2])),
    ("mean", |all| all.iter().sum::<f64>() / all.len() as f64),
    ("min", |all| all[0]),
    ("max", |all| all[all.len() - 1]),
];

struct Statistic {
    /// The call as written, which also names the variable that stands for it.
    text: String,
    reduce: Reduce,
    measure: Measure,
}

/// `median(best_score(env)) <= 97.32`
pub(super) struct Statistical {
    pub text: String,
    statistics: Vec<Statistic>,
    condition: Code,
}

impl Statistical {
    /// None if the condition has no statistic, and so speaks of each run by itself.
    pub fn find(vocabulary: &Vocabulary, expr: &Expr) -> Result<Option<Self>, Diagnostic> {
        let (mut outer, mut statistics) = (expr.clone(), Vec::new());
        extract(vocabulary, &mut outer, &mut statistics)?;
        if statistics.is_empty() {
            return Ok(None);
        } else if let Some(span) = vocabulary.first_reading(&mut outer) {
            let message = "this reads one run, but the condition is on a statistic of all";
            return Err(
                Diagnostic::error(span, message).hint("put it in `median`, `mean`, `min` or `max`")
            );
        }
        let locals: Vec<_> = statistics.iter().map(|it| (&*it.text, Type::REAL)).collect();
        let condition = vocabulary.scope.compile(&outer, &locals, false)?;
        check_bool(&condition, expr)?;
        Ok(Some(Statistical { text: print_expression(expr), statistics, condition }))
    }

    /// What one run adds to each statistic.
    pub fn sample(&self, at: &Simulation) -> Result<Vec<f64>, Diagnostic> {
        let number = |value: Value| value.real().unwrap_or(f64::from(value == Value::Bool(true)));
        self.statistics.iter().map(|it| it.measure.eval(at, at.steps()).map(number)).collect()
    }

    /// Whether it holds of the samples of all runs, and the statistics' values in words.
    pub fn conclude(&self, samples: &[Vec<f64>]) -> Result<(bool, String), Diagnostic> {
        let (mut values, mut words) = (Vec::new(), Vec::new());
        for (column, statistic) in self.statistics.iter().enumerate() {
            let mut sample: Vec<f64> = samples.iter().map(|run| run[column]).collect();
            sample.sort_by(f64::total_cmp);
            let value = Value::Real((statistic.reduce)(&sample));
            words.push(format!("{} is {value}", statistic.text));
            values.push(value);
        }
        Ok((self.condition.eval(&values, None)? == Value::Bool(true), words.join(", ")))
    }
}

/// Replaces each outermost statistic by a variable.
fn extract(
    vocabulary: &Vocabulary,
    expr: &mut Expr,
    found: &mut Vec<Statistic>,
) -> Result<(), Diagnostic> {
    if let ExprKind::Call(name, arguments) = &mut expr.kind
        && let Some(&(_, reduce)) = STATISTICS.iter().find(|(own, _)| name.text == *own)
        && let [argument] = &mut arguments[..]
        && vocabulary.first_reading(argument).is_some()
    {
        let measure = vocabulary.measure(argument)?;
        if measure.code.ty().rank() > 0 {
            let message =
                format!("a statistic needs one number a run, but this is {}", measure.code.ty());
            let hint = "the outermost call is over the seeds, as in `median(max([...]))`";
            return Err(Diagnostic::error(argument.span, message).hint(hint));
        }
        let text = print_expression(expr);
        expr.kind = ExprKind::Name(text.as_str().into());
        if found.iter().all(|earlier| earlier.text != text) {
            found.push(Statistic { text, reduce, measure });
        }
        return Ok(());
    }
    expr.operands_mut().into_iter().try_for_each(|operand| extract(vocabulary, operand, found))
}
