//! Expressions, generators and types, with no more parentheses than they need.

use vesicle_model::{BinaryOp, Domain, Expr, ExprKind, Generator, TypeExpr, UnaryOp};

use super::layout::{fill, fits, join};
use super::names::{spell, variable};
use crate::spelling::{ELEMENTS, Level, levels, reserved_in_expressions, word_for};

/// Rows of a table that are wider than this get a line each.
const NARROW_ROW: usize = 24;

/// An expression on one line.
pub fn expression(expr: &Expr) -> String {
    operand(expr, Level::Open, " ")
}

/// In parentheses if it is looser than `loosest`; `gap` goes around its arithmetic operators.
fn operand(expr: &Expr, loosest: Level, gap: &str) -> String {
    match level(expr) < loosest {
        true => format!("({})", bare(expr, gap)),
        false => bare(expr, gap),
    }
}

fn level(expr: &Expr) -> Level {
    match expr.kind {
        ExprKind::If(_) | ExprKind::Let(..) => Level::Open,
        ExprKind::Binary(operator, _) => levels(operator).0,
        ExprKind::Unary(UnaryOp::Not, _) => Level::Not,
        ExprKind::Unary(UnaryOp::Negate, _) => Level::Sign,
        ExprKind::Real(real) if real.is_sign_negative() => Level::Sign,
        _ => Level::Atom,
    }
}

fn bare(expr: &Expr, gap: &str) -> String {
    match &expr.kind {
        ExprKind::Bool(value) => value.to_string(),
        ExprKind::Int(value) => value.to_string(),
        ExprKind::Real(value) => format!("{value:?}"),
        ExprKind::Name(name) => spell(name, reserved_in_expressions(name)),
        ExprKind::Unary(UnaryOp::Negate, inner) => format!("-{}", operand(inner, Level::Sign, gap)),
        ExprKind::Unary(UnaryOp::Not, inner) => format!("not {}", operand(inner, Level::Not, gap)),
        ExprKind::Binary(operator, operands) => binary(*operator, operands, gap),
        ExprKind::Index(table, at) => operand(table, Level::Atom, gap) + &indices(at),
        ExprKind::Call(name, arguments) => format!("{}({})", variable(name), list(arguments)),
        ExprKind::If(_) | ExprKind::Let(..) => clauses(expr).join(" "),
        ExprKind::Array(elements) => format!("[{}]", list(elements)),
        ExprKind::Comprehension(element, generator) => {
            format!("[{} for {}]", expression(element), loops(generator))
        }
    }
}

/// A chain of `let` and `if`, cut where a line may end.
fn clauses(mut expr: &Expr) -> Vec<String> {
    let mut clauses = Vec::new();
    let mut lead = "";
    loop {
        match &expr.kind {
            ExprKind::Let(name, operands) => {
                let value = expression(&operands[0]);
                clauses.push(format!("{lead}let {} = {value} in", variable(name)));
                (lead, expr) = ("", &operands[1]);
            }
            ExprKind::If(operands) => {
                let (condition, value) = (expression(&operands[0]), expression(&operands[1]));
                clauses.push(format!("{lead}if {condition} then {value}"));
                (lead, expr) = ("else ", &operands[2]);
            }
            _ => {
                clauses.push(format!("{lead}{}", expression(expr)));
                return clauses;
            }
        }
    }
}

fn binary(operator: BinaryOp, [left, right]: &[Expr; 2], gap: &str) -> String {
    let (level, right_level) = levels(operator);
    let (left_level, around) = match level {
        Level::Power => (Level::Atom, ""),
        Level::Sum | Level::Product => (level, gap),
        Level::Comparison => (right_level, " "),
        _ => (level, " "),
    };
    let (left, right) = (operand(left, left_level, gap), operand(right, right_level, gap));
    [&left, around, operator.sign(), around, &right].concat()
}

fn list(elements: &[Expr]) -> String {
    join(elements, expression, ", ")
}

/// `[i,j]`, or nothing.
pub fn indices(indices: &[Expr]) -> String {
    match indices {
        [] => String::new(),
        _ if indices.iter().all(|index| level(index) == Level::Atom) => {
            format!("[{}]", join(indices, expression, ","))
        }
        _ => format!("[{}]", list(indices)),
    }
}

/// What follows `^` or `best`.
pub fn count(expr: &Expr) -> String {
    let mut root = expr;
    while let ExprKind::Index(table, _) = &root.kind {
        root = table;
    }
    match (&root.kind, &expr.kind) {
        (ExprKind::Name(_) | ExprKind::Call(..), _) | (_, ExprKind::Int(_)) => expression(expr),
        _ => format!("({})", expression(expr)),
    }
}

/// What follows `for`, if the generator says anything.
pub fn generator(generator: &Generator) -> Option<String> {
    (!generator.loops.is_empty() || generator.filter.is_some()).then(|| loops(generator))
}

/// `text`, with the generator's `for` clause if it has one.
pub fn generated(text: String, by: &Generator) -> String {
    match generator(by) {
        Some(loops) => format!("{text} for {loops}"),
        None => text,
    }
}

fn loops(generator: &Generator) -> String {
    let end = |expr: &Expr| operand(expr, Level::Open, "");
    let domain = |domain: &Domain| match domain {
        Domain::Range(low, high) => format!("{}..{}", end(low), end(high)),
        Domain::Elements(list) => expression(list),
    };
    let loops = match &generator.loops[..] {
        // The grammar has no `where` without a loop.
        [] => "_ in 1..1".to_owned(),
        all => {
            join(all, |one| format!("{} in {}", variable(&one.variable), domain(&one.domain)), ", ")
        }
    };
    match &generator.filter {
        Some(filter) => format!("{loops} where {}", expression(filter)),
        None => loops,
    }
}

pub fn type_expr(ty: &TypeExpr) -> String {
    let element = word_for(ELEMENTS, ty.element);
    match &ty.dimensions[..] {
        [] => element.to_owned(),
        dimensions => format!("{element}[{}]", list(dimensions)),
    }
}

/// The value of a definition, over several lines if it does not fit after `used` columns.
///
/// `indent` is that of the line on which it starts.
pub fn wrapped(expr: &Expr, used: usize, indent: usize) -> String {
    let line = expression(expr);
    if fits(used, &line) {
        return line;
    }
    let inner = indent + 2;
    let (outer_break, inner_break) = (format!("\n{:indent$}", ""), format!("\n{:inner$}", ""));
    let ExprKind::Array(elements) = &expr.kind else {
        return format!("{inner_break}{}", clauses(expr).join(&inner_break));
    };
    let cell = |element: &Expr| match element.kind {
        ExprKind::Array(_) => wrapped(element, inner, inner) + ",",
        _ => expression(element) + ",",
    };
    let cells: Vec<_> = elements.iter().map(cell).collect();
    let body = match cells.iter().any(|cell| cell.len() > NARROW_ROW) {
        true => cells.join(&inner_break),
        false => fill(&cells, inner, inner),
    };
    format!("[{inner_break}{body}{outer_break}]")
}
