//! Integer expressions, tables and generators. What the tests do not write is a panic.

use smol_str::SmolStr;
use vesicle_model::{self as model, BinaryOp, Domain, Expr, ExprKind, Generator, Item, UnaryOp};

use super::{Multiset, Symbol, add};

pub enum Value {
    Int(i64),
    Table(Vec<Value>),
}

/// Later names shadow earlier ones.
#[derive(Default)]
pub struct Scope(Vec<(SmolStr, Value)>);

impl Scope {
    pub fn define(&mut self, name: &model::Name, value: &Expr) {
        let value = self.value(value);
        self.0.push((name.text.clone(), value));
    }

    fn value(&mut self, expr: &Expr) -> Value {
        match &expr.kind {
            ExprKind::Array(rows) => Value::Table(rows.iter().map(|row| self.value(row)).collect()),
            ExprKind::Comprehension(row, generator) => {
                let mut rows = Vec::new();
                self.for_each(generator, &mut |scope, _| rows.push(scope.value(row)));
                Value::Table(rows)
            }
            _ => Value::Int(self.int(expr)),
        }
    }

    fn look_up(&self, expr: &Expr) -> &Value {
        match &expr.kind {
            ExprKind::Name(name) => {
                let found = self.0.iter().rfind(|(known, _)| known == name);
                &found.expect("the name is defined").1
            }
            ExprKind::Index(table, indices) => {
                indices.iter().fold(self.look_up(table), |value, index| match value {
                    Value::Table(rows) => &rows[self.int(index) as usize - 1],
                    Value::Int(_) => panic!("a number has no elements"),
                })
            }
            other => panic!("cannot evaluate {other:?}"),
        }
    }

    /// Truth is 1 or 0.
    pub fn int(&self, expr: &Expr) -> i64 {
        match &expr.kind {
            ExprKind::Int(value) => *value as i64,
            ExprKind::Unary(UnaryOp::Negate, operand) => -self.int(operand),
            ExprKind::Unary(UnaryOp::Not, operand) => 1 - self.int(operand),
            ExprKind::Binary(op, sides) => binary(*op, self.int(&sides[0]), self.int(&sides[1])),
            ExprKind::If(parts) => self.int(&parts[2 - self.int(&parts[0]) as usize]),
            ExprKind::Call(name, arguments) if name.text == "min" => {
                self.int(&arguments[0]).min(self.int(&arguments[1]))
            }
            _ => match self.look_up(expr) {
                Value::Int(value) => *value,
                Value::Table(_) => panic!("a table is no number"),
            },
        }
    }

    /// Visits each instance in ascending order, with its variables in scope.
    pub fn for_each(&mut self, generator: &Generator, visit: &mut dyn FnMut(&mut Scope, &[i64])) {
        self.nest(generator, &mut Vec::new(), visit);
    }

    fn nest(
        &mut self,
        generator: &Generator,
        values: &mut Vec<i64>,
        visit: &mut dyn FnMut(&mut Scope, &[i64]),
    ) {
        let Some(next) = generator.loops.get(values.len()) else {
            if generator.filter.as_ref().is_none_or(|filter| self.int(filter) == 1) {
                visit(self, values);
            }
            return;
        };
        let Domain::Range(low, high) = &next.domain else { panic!("a loop runs over a range") };
        for value in self.int(low)..=self.int(high) {
            self.0.push((next.variable.text.clone(), Value::Int(value)));
            values.push(value);
            self.nest(generator, values, visit);
            values.pop();
            self.0.pop();
        }
    }

    pub fn symbol(&self, symbol: &model::Symbol) -> Symbol {
        let indices = symbol.indices.iter().map(|index| self.int(index)).collect();
        Symbol { name: symbol.name.text.clone(), indices }
    }

    /// The counted items; `each` is left to the caller.
    pub fn multiset(&self, items: &[Item]) -> Multiset {
        let mut multiset = Multiset::new();
        for item in items {
            if let Item::Copies { object, count } = item {
                let count = count.as_ref().map_or(1, |count| self.int(count));
                if count != 0 {
                    let count = u64::try_from(count).expect("no count is negative");
                    *multiset.entry(self.symbol(object)).or_default() += count;
                }
            }
        }
        multiset
    }

    pub fn objects(&mut self, statements: &[model::Objects]) -> Multiset {
        let mut all = Multiset::new();
        for statement in statements {
            self.for_each(&statement.generator, &mut |scope, _| {
                add(&mut all, &scope.multiset(&statement.multiset), 1);
            });
        }
        all
    }
}

fn binary(op: BinaryOp, left: i64, right: i64) -> i64 {
    match op {
        BinaryOp::Add => left + right,
        BinaryOp::Subtract => left - right,
        BinaryOp::Multiply => left * right,
        BinaryOp::FloorDivide if right > 0 => left.div_euclid(right),
        BinaryOp::Remainder if right > 0 => left.rem_euclid(right),
        BinaryOp::Power => left.pow(right as u32),
        BinaryOp::Equal => (left == right).into(),
        BinaryOp::NotEqual => (left != right).into(),
        BinaryOp::Less => (left < right).into(),
        BinaryOp::LessOrEqual => (left <= right).into(),
        BinaryOp::Greater => (left > right).into(),
        BinaryOp::GreaterOrEqual => (left >= right).into(),
        BinaryOp::And => left & right,
        BinaryOp::Or => left | right,
        _ => panic!("cannot evaluate {left} {op:?} {right}"),
    }
}
