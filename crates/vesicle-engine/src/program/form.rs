//! Integer expressions over a rule's variables: indices, ids, counts, bounds and filters.

use std::sync::Arc;

use smallvec::SmallVec;
use vesicle_model::BinaryOp;
use vesicle_values::{Array, Code, Value, integer_op};

/// A set of variables, one bit each.
pub(crate) type Variables = u64;

/// The compiler has shown that a form cannot fail on any instance, so evaluating it is
/// infallible. Results wrap: a count above `i64::MAX` is read back with `as u64`.
#[derive(Clone, Debug)]
pub(crate) enum Form {
    Constant(i64),
    Affine(Box<Affine>),
    /// An element of an integer table, by its row-major position.
    Lookup(Box<(Arc<Array>, Form)>),
    Binary(BinaryOp, Box<[Form; 2]>),
    /// Anything else, left to the general evaluator.
    General(Box<General>),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Affine {
    pub constant: i64,
    /// Distinct variables with their coefficients, none zero.
    pub slopes: SmallVec<[(usize, i64); 3]>,
}

#[derive(Clone, Debug)]
pub(crate) struct General {
    pub code: Code,
    /// How many variables were in scope.
    pub width: usize,
    pub reads: Variables,
}

/// Variables as the locals of the general evaluator.
pub(crate) fn locals(variables: &[i64]) -> SmallVec<[Value; 8]> {
    variables.iter().map(|&value| Value::Int(value.into())).collect()
}

/// A whole number, or a truth value as 1 or 0.
pub(crate) fn integer(value: &Value) -> Option<i128> {
    match value {
        Value::Bool(truth) => Some((*truth).into()),
        other => other.whole(),
    }
}

impl Form {
    pub fn variable(variable: usize) -> Form {
        Form::Affine(Box::new(Affine { constant: 0, slopes: [(variable, 1)][..].into() }))
    }

    pub fn binary(op: BinaryOp, left: Form, right: Form) -> Form {
        Form::Binary(op, Box::new([left, right]))
    }

    #[inline]
    pub fn eval(&self, variables: &[i64]) -> i64 {
        match self {
            Form::Constant(value) => *value,
            _ => self.compute(variables),
        }
    }

    fn compute(&self, variables: &[i64]) -> i64 {
        const CHECKED: &str = "the compiler checked every instance";
        match self {
            Form::Constant(value) => *value,
            Form::Affine(affine) => {
                affine.slopes.iter().fold(affine.constant, |sum, &(v, slope)| {
                    sum.wrapping_add(variables[v].wrapping_mul(slope))
                })
            }
            Form::Lookup(lookup) => table(&lookup.0)[lookup.1.eval(variables) as usize],
            Form::Binary(op, operands) => match (op, operands[0].eval(variables)) {
                (BinaryOp::And, 0) => 0,
                (BinaryOp::Or, 1) => 1,
                (BinaryOp::And | BinaryOp::Or, _) => operands[1].eval(variables),
                (_, left) => {
                    let right = operands[1].eval(variables);
                    integer_op(*op, left.into(), right.into()).expect(CHECKED) as i64
                }
            },
            Form::General(general) => {
                let value = general.code.eval(&locals(&variables[..general.width]), None);
                value.ok().as_ref().and_then(integer).expect(CHECKED) as i64
            }
        }
    }

    /// The values at `len` successive values of `variable`, from its present one.
    pub fn eval_along(&self, variables: &mut [i64], variable: usize, len: usize) -> Arc<[u64]> {
        if !self.reads(variable) {
            return std::iter::repeat_n(self.eval(variables) as u64, len).collect();
        }
        if let Form::Lookup(lookup) = self
            && let Some(slope) = lookup.1.slope(variable)
        {
            let (table, first) = (table(&lookup.0), lookup.1.eval(variables));
            return (0..len as i64).map(|x| table[(first + x * slope) as usize] as u64).collect();
        }
        let first = variables[variable];
        let value_at = |x| {
            variables[variable] = first + x;
            self.eval(variables) as u64
        };
        let values = (0..len as i64).map(value_at).collect();
        variables[variable] = first;
        values
    }

    pub fn constant(&self) -> Option<i64> {
        if let Form::Constant(value) = self { Some(*value) } else { None }
    }

    pub fn variables(&self) -> Variables {
        match self {
            Form::Constant(_) => 0,
            Form::Affine(affine) => affine.slopes.iter().fold(0, |set, &(v, _)| set | 1 << v),
            Form::Lookup(lookup) => lookup.1.variables(),
            Form::Binary(_, operands) => operands[0].variables() | operands[1].variables(),
            Form::General(general) => general.reads,
        }
    }

    pub fn reads(&self, variable: usize) -> bool {
        self.variables() & 1 << variable != 0
    }

    /// How much the value grows with `variable`, if that is constant.
    pub fn slope(&self, variable: usize) -> Option<i64> {
        match self {
            Form::Affine(affine) => {
                Some(affine.slopes.iter().find(|(v, _)| *v == variable).map_or(0, |pair| pair.1))
            }
            Form::Binary(BinaryOp::Add, operands) => {
                operands[0].slope(variable)?.checked_add(operands[1].slope(variable)?)
            }
            _ => (!self.reads(variable)).then_some(0),
        }
    }

    /// `(variable, slope, constant)`, if the form is linear in one variable.
    pub fn line(&self) -> Option<(usize, i64, i64)> {
        match self {
            Form::Affine(affine) if affine.slopes.len() == 1 => {
                Some((affine.slopes[0].0, affine.slopes[0].1, affine.constant))
            }
            _ => None,
        }
    }

    /// `self + factor * other`, kept affine where both are.
    pub fn plus(self, factor: i64, other: Form) -> Form {
        if let (Form::Constant(left), Form::Constant(right)) = (&self, &other) {
            return Form::Constant(left.wrapping_add(right.wrapping_mul(factor)));
        }
        let affine = |form| match form {
            Form::Constant(constant) => Ok(Affine { constant, ..Affine::default() }),
            Form::Affine(affine) => Ok(*affine),
            other => Err(other),
        };
        match (affine(self), affine(other)) {
            (Ok(mut sum), Ok(other)) => {
                sum.constant = sum.constant.wrapping_add(other.constant.wrapping_mul(factor));
                for (variable, slope) in other.slopes {
                    let slope = slope.wrapping_mul(factor);
                    match sum.slopes.iter_mut().find(|(v, _)| *v == variable) {
                        Some((_, old)) => *old = old.wrapping_add(slope),
                        None => sum.slopes.push((variable, slope)),
                    }
                }
                sum.slopes.retain(|(_, slope)| *slope != 0);
                sum.into()
            }
            (left, right) => {
                let [left, right] =
                    [left, right].map(|side| side.map_or_else(|form| form, Form::from));
                let scaled = Form::binary(BinaryOp::Multiply, Form::Constant(factor), right);
                Form::binary(BinaryOp::Add, left, scaled)
            }
        }
    }
}

impl From<Affine> for Form {
    fn from(affine: Affine) -> Form {
        if affine.slopes.is_empty() {
            Form::Constant(affine.constant)
        } else {
            Form::Affine(Box::new(affine))
        }
    }
}

fn table(array: &Array) -> &[i64] {
    array.ints().expect("only integer tables become lookups")
}
