//! The values of expressions.

use std::fmt;
use std::sync::Arc;

use vesicle_model::Element;

use crate::array::Array;
use crate::fault::{Fallible, fault, position};
use crate::types::Type;

/// A value. Clones share their contents.
#[derive(Clone, Debug, PartialEq)]
// A tag of a whole word spares the interpreter copies of odd sizes.
#[repr(u64)]
pub enum Value {
    /// A truth value.
    Bool(bool),
    /// An integer.
    Int(i128),
    /// A real number.
    Real(f64),
    /// A vector, matrix or higher array, stored in one piece.
    Array(Arc<Array>),
    /// Items stored one by one, so that each keeps its score.
    List(Arc<Vec<Value>>),
}

impl Value {
    /// An int, or a real that is exactly a whole number below 2^53, which may itself be a rounding.
    #[inline]
    pub fn whole(&self) -> Option<i128> {
        const EXACT: f64 = (1u64 << 53) as f64;
        match *self {
            Value::Int(int) => Some(int),
            Value::Real(real) if real.abs() < EXACT && real as i64 as f64 == real => {
                Some((real as i64).into())
            }
            _ => None,
        }
    }

    /// A real, or the real nearest to an int.
    #[inline]
    pub fn real(&self) -> Option<f64> {
        match *self {
            Value::Real(real) => Some(real),
            // The narrow conversion is one instruction, the wide one a library call.
            Value::Int(int) => Some(i64::try_from(int).map_or_else(|_| wide(int), |n| n as f64)),
            _ => None,
        }
    }

    /// The array, if it is one.
    #[inline]
    pub fn array(&self) -> Option<&Array> {
        match self {
            Value::Array(array) => Some(array),
            _ => None,
        }
    }

    /// Its type.
    pub fn ty(&self) -> Type {
        match self {
            Value::Bool(_) => Type::BOOL,
            Value::Int(_) => Type::INT,
            Value::Real(_) => Type::REAL,
            Value::Array(array) => Type::shaped(array.element(), array.shape()),
            Value::List(items) => {
                let item = items.iter().map(Value::ty).reduce(|a, b| {
                    let ragged = || Type::new(a.element(), &vec![None; a.rank()]);
                    a.common(&b).unwrap_or_else(ragged)
                });
                item.unwrap_or(Type::INT).repeated(Some(items.len()))
            }
        }
    }

    /// Fails on the first NaN or infinity; `subject` names the value in the message.
    pub(crate) fn check_finite(&self, subject: &dyn fmt::Display) -> Fallible<()> {
        let (real, place) = match self {
            Value::Real(real) if !real.is_finite() => (*real, String::new()),
            Value::Array(array) if array.element() == Element::Real => {
                let reals = array.reals().unwrap_or_default();
                let Some(offset) = reals.iter().position(|real| !real.is_finite()) else {
                    return Ok(());
                };
                (reals[offset], format!(" at {}", position(array.shape(), offset)))
            }
            Value::List(items) => return items.iter().try_for_each(|x| x.check_finite(subject)),
            _ => return Ok(()),
        };
        Err(fault(format!("{subject} is {real}{place}, not a finite number")))
    }
}

#[cold]
#[inline(never)]
fn wide(int: i128) -> f64 {
    int as f64
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Bool(truth) => write!(f, "{truth}"),
            Value::Int(int) => write!(f, "{int}"),
            Value::Real(real) => write!(f, "{real:?}"),
            Value::Array(_) | Value::List(_) => {
                f.write_str("[")?;
                for (index, item) in self.items().enumerate() {
                    write!(f, "{}{item}", if index == 0 { "" } else { ", " })?;
                }
                f.write_str("]")
            }
        }
    }
}

/// The rows of a table differ in length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ragged {
    /// The first row, counted from 1, that is not as long as row 1.
    pub row: usize,
}

impl fmt::Display for Ragged {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "row {} is not as long as row 1", self.row)
    }
}

impl std::error::Error for Ragged {}

macro_rules! from_scalars {
    ($($source:ty => $variant:ident as $inner:ty),*) => {$(
        impl From<$source> for Value {
            #[inline]
            fn from(scalar: $source) -> Self {
                Value::$variant(scalar as $inner)
            }
        }
    )*};
}

from_scalars!(
    bool => Bool as bool, f64 => Real as f64, i32 => Int as i128, u32 => Int as i128,
    i64 => Int as i128, u64 => Int as i128, usize => Int as i128, i128 => Int as i128
);

macro_rules! from_tables {
    ($($element:ty => $constructor:ident),*) => {$(
        impl From<Vec<$element>> for Value {
            fn from(vector: Vec<$element>) -> Self {
                Array::$constructor(vec![vector.len()], vector).into()
            }
        }

        impl<const COLUMNS: usize> From<Vec<[$element; COLUMNS]>> for Value {
            fn from(rows: Vec<[$element; COLUMNS]>) -> Self {
                Array::$constructor(vec![rows.len(), COLUMNS], rows.into_flattened()).into()
            }
        }

        impl TryFrom<Vec<Vec<$element>>> for Value {
            type Error = Ragged;

            fn try_from(rows: Vec<Vec<$element>>) -> Result<Self, Ragged> {
                let columns = rows.first().map_or(0, Vec::len);
                match rows.iter().position(|row| row.len() != columns) {
                    Some(index) => Err(Ragged { row: index + 1 }),
                    None => Ok(Array::$constructor(vec![rows.len(), columns], rows.concat()).into()),
                }
            }
        }
    )*};
}

from_tables!(i64 => from_ints, f64 => from_reals);

impl From<Array> for Value {
    #[inline]
    fn from(array: Array) -> Self {
        Value::Array(Arc::new(array))
    }
}
