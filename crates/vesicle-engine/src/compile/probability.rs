//! Probabilities: each lies between 0 and 1, and those of a block add up to 1.

use vesicle_model::{Diagnostic, Expr, Mode, Span};

use super::frame::{Frame, check_walk};
use super::geography::Geography;
use crate::IndexMap;
use crate::program::form::{General, locals};
use crate::program::probability::{LeftSide, Probability};
use crate::program::rule::Rule;
use crate::program::{Kind, LabelId, Program};

/// Published models give their probabilities to four places or so.
const TOLERANCE: f64 = 1e-4;

/// What arithmetic such as `1 - 0.7 - 0.3` may stray by.
const ROUNDING: f64 = 1e-9;

/// The most blocks of one label.
const BLOCK_LIMIT: usize = vesicle_model::work_limit(1 << 24) as usize;

impl Frame<'_> {
    pub(super) fn probability(&mut self, expr: &Expr) -> Result<Probability, Diagnostic> {
        let (code, reads) =
            (self.scope.compile(expr, &self.locals(), false)?, self.variables_of(expr));
        self.reads |= reads;
        if !code.ty().is_number() {
            return Err(Diagnostic::error(
                expr.span,
                format!("a probability must be a number, but this is `{}`", code.ty()),
            ));
        }
        let mut last = 0.0;
        self.walk_values(reads, expr.span, |variables| {
            let chance = code.eval(&locals(variables), None).and_then(|value| match value.real() {
                Some(chance) if (-ROUNDING..=1.0 + ROUNDING).contains(&chance) => Ok(chance),
                _ => Err(Diagnostic::error(
                    expr.span,
                    format!("this probability is {value}, which is not between 0 and 1"),
                )),
            });
            chance
                .map(|chance| last = chance)
                .map_err(|error| self.at_instance(error, reads, variables))
        })?;
        Ok(match reads {
            0 => Probability::Fixed(last),
            _ => Probability::Computed(General { code, width: self.names.len(), reads }),
        })
    }
}

/// Why a rule cannot have a probability, if it cannot.
fn objection(
    program: &Program,
    kind: &Kind,
    position: usize,
    geography: &Geography,
) -> Option<&'static str> {
    let (rule, splits) = (&kind.rules[position], kind.deeds.splits);
    Some(if program.mode == Mode::Flat {
        "in the `flat` mode"
    } else if rule.once || !rule.extras().each.is_empty() || !rule.extras().binders.is_empty() {
        "that has `once` or `each`, or takes objects with values"
    } else if kind.ranks(position as u32) {
        "that has a priority"
    } else if rule.splits()
        || splits && (rule.dissolves() || rule.exchange)
        // A cell that divides takes part in no exchange, at either end.
        || geography.partner_may_split(rule)
    {
        "that competes with a division"
    } else if rule.links.iter().any(|link| link.becomes.is_some()) {
        "that charges another membrane"
    } else {
        return None;
    })
}

struct Block<'a> {
    sum: f64,
    first: &'a Rule,
    /// A few of the other rules.
    others: Vec<Span>,
    /// The variables of the first rule's instance.
    instance: Vec<i64>,
}

pub(super) fn check_blocks(
    program: &Program,
    kind: &Kind,
    geography: &Geography,
) -> Vec<Diagnostic> {
    let rules =
        kind.rules.iter().enumerate().filter(|(_, rule)| rule.extras().probability.is_some());
    let objections =
        rules.clone().filter_map(|(position, rule)| {
            let error = Diagnostic::error(
                rule.span,
                format!(
                    "a rule {} cannot have a probability",
                    objection(program, kind, position, geography)?
                ),
            );
            Some(error.hint(
                "let a rule with a probability make an object, and a second rule act on that",
            ))
        });
    let mut errors: Vec<_> = objections.collect();
    let rules: Vec<&Rule> = rules.map(|(_, rule)| rule).collect();
    for &label in kind.labels.iter().filter(|_| !rules.is_empty()) {
        if errors.is_empty() {
            errors = blocks(program, label, &rules)
                .map_or_else(|error| vec![error], |blocks| wrong_sums(program, label, blocks));
        }
    }
    errors
}

fn blocks<'a>(
    program: &Program,
    label: LabelId,
    rules: &[&'a Rule],
) -> Result<Vec<Block<'a>>, Diagnostic> {
    let mut blocks = IndexMap::<(usize, LeftSide), Block>::default();
    for &rule in rules {
        check_walk(rule.nest.size(), rule.span)?;
        let contexts = [&program.labels.get(label).context];
        let too_many = || {
            let message = format!(
                "a label may have at most {BLOCK_LIMIT} blocks of rules with probabilities"
            );
            Diagnostic::limit(rule.span, message).hint("narrow the ranges")
        };
        let each_is_a_block =
            !rule.competes_with_itself && rule.consumed.terms.iter().any(|term| term.positive);
        if each_is_a_block && rule.nest.exceeds(&contexts, BLOCK_LIMIT as u64) {
            return Err(too_many());
        }
        rule.nest.try_for_all(&contexts, |_, variables| {
            if blocks.len() > BLOCK_LIMIT {
                return Err(too_many());
            }
            let start = || Block {
                sum: 0.0,
                first: rule,
                others: Vec::new(),
                instance: variables[rule.nest.first..].into(),
            };
            let block = blocks
                .entry((rule.phase, rule.left_side(&program.labels, variables, &[])))
                .or_insert_with(start);
            block.sum += rule.probability(variables);
            if block.first.becomes != rule.becomes || block.first.groups != rule.groups {
                let error = Diagnostic::error(
                    rule.span,
                    "rules with one left side must give the same charge and have the same groups",
                );
                return Err(error.related(block.first.span, "this one differs"));
            }
            if block.others.len() < 8
                && rule.span != *block.others.last().unwrap_or(&block.first.span)
            {
                block.others.push(rule.span);
            }
            Ok(())
        })?;
    }
    Ok(blocks.into_values().collect())
}

/// A block that adds up to 0 is switched off, as models do with a parameter.
fn wrong_sums(program: &Program, label: LabelId, blocks: Vec<Block>) -> Vec<Diagnostic> {
    let wrong =
        blocks.into_iter().filter(|block| block.sum > 0.0 && (block.sum - 1.0).abs() > TOLERANCE);
    let describe = |Block { sum, first, others, instance }: Block| {
        let error = Diagnostic::error(
            first.span,
            format!(
                "the probabilities of the rules with this left side add up to {}, not 1",
                (sum * 1e9).round() / 1e9
            ),
        );
        let error = others
            .into_iter()
            .fold(error, |error, span| error.related(span, "this rule is in the block"));
        let variables = program
            .rule(first.id)
            .variables
            .iter()
            .zip(instance)
            .map(|(name, value)| format!(", {name} = {value}"));
        let error = error.hint(format!(
            "this happens in `{}`{}",
            program.label(label),
            variables.collect::<String>()
        ));
        if sum < 1.0 {
            error.hint("add a rule for the rest, even if it only gives the objects back")
        } else {
            error
        }
    };
    wrong.take(super::ERROR_LIMIT).map(describe).collect()
}
