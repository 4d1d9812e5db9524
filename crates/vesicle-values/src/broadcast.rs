//! Element-by-element work on operands of different shapes.
//!
//! Shapes are aligned at their last axes, and a missing axis or one of length 1 is repeated.

use std::borrow::Cow;

use smallvec::smallvec;
use vesicle_model::Element;

use crate::array::{Array, Data, Shape, narrow};
use crate::fault::{Fallible, checked_size, fault};
use crate::types::Dims;
use crate::value::Value;

/// A scalar as the interpreter computes with it.
pub(crate) trait Cell: Copy + PartialOrd + Into<Value> {
    const ELEMENT: Element;
    /// The same as an array stores it.
    type Stored: Copy + Into<Self> + 'static;
    fn scalar(value: &Value) -> Option<Self>;
    fn slice(array: &Array) -> Option<&[Self::Stored]>;
    fn store(self) -> Fallible<Self::Stored>;
    fn data(stored: Vec<Self::Stored>) -> Data;

    /// A scalar operand whose type was checked.
    #[inline]
    fn of(value: &Value) -> Self {
        Self::scalar(value).expect("the operand's type is checked when compiling")
    }

    /// The elements of an array operand whose type was checked.
    #[inline]
    fn elements(value: &Value) -> &[Self::Stored] {
        Self::slice(value.packed()).expect("the operand's type is checked when compiling")
    }
}

macro_rules! cell {
    ($cell:ty, $stored:ty, $scalar:ident, $data:ident, $slice:ident, $store:expr) => {
        impl Cell for $cell {
            const ELEMENT: Element = Element::$scalar;
            type Stored = $stored;
            #[inline]
            fn scalar(value: &Value) -> Option<Self> {
                match *value {
                    Value::$scalar(scalar) => Some(scalar),
                    _ => None,
                }
            }
            #[inline]
            fn slice(array: &Array) -> Option<&[$stored]> {
                array.$slice()
            }
            #[inline]
            fn store(self) -> Fallible<$stored> {
                $store(self)
            }
            #[inline]
            fn data(stored: Vec<$stored>) -> Data {
                Data::$data(stored)
            }
        }
    };
}

cell!(bool, bool, Bool, Bools, bools, Ok);
cell!(i128, i64, Int, Ints, ints, narrow);
cell!(f64, f64, Real, Reals, reals, Ok);

/// Compiles a loop over rows once for each small width, at which a row needs no loop of its own.
macro_rules! with_width {
    ($width:ident, $body:block) => {
        with_width!($width, $body, 1 2 3 4)
    };
    ($width:ident, $body:block, $($small:literal)*) => {
        match $width {
            $($small => {
                let $width: usize = $small;
                $body
            })*
            _ => $body,
        }
    };
}
pub(crate) use with_width;

/// The lengths that two operands combine to; `None` if they are known not to.
pub(crate) fn combine(a: &[Option<usize>], b: &[Option<usize>]) -> Option<Dims> {
    let (long, short) = if a.len() >= b.len() { (a, b) } else { (b, a) };
    let mut dims = Dims::from_slice(long);
    for (ours, &theirs) in dims.iter_mut().rev().zip(short.iter().rev()) {
        *ours = match (*ours, theirs) {
            (Some(1), other) | (other, Some(1)) => other,
            (None, other) | (other, None) => other,
            (a, b) if a == b => a,
            _ => return None,
        };
    }
    Some(dims)
}

/// The shape that scalars and arrays combine to.
#[inline]
pub(crate) fn combined_shape(operands: &[&Value]) -> Fallible<Shape> {
    let mut shape = Shape::new();
    for other in operands.iter().map(|operand| operand.shape()) {
        if shape.is_empty() {
            shape = Shape::from_slice(other);
        } else if !other.is_empty() && other != &shape[..] {
            let known = |shape: &[usize]| shape.iter().copied().map(Some).collect::<Dims>();
            let dims = combine(&known(&shape), &known(other))
                .ok_or_else(|| fault(format!("the shapes {shape:?} and {other:?} do not match")))?;
            shape = dims.into_iter().flatten().collect();
        }
    }
    Ok(shape)
}

/// An operand, repeated to fill a shape.
pub(crate) enum Spread<'a, T: Cell> {
    Same(T),
    Each(Cow<'a, [T::Stored]>),
}

impl<'a, T: Cell> Spread<'a, T> {
    #[inline]
    pub(crate) fn new(operand: &'a Value, shape: &[usize]) -> Fallible<Self> {
        match operand.shape() {
            [] => Ok(Spread::Same(T::of(operand))),
            own if own == shape => Ok(Spread::Each(T::elements(operand).into())),
            own => Ok(Spread::Each(repeat(T::elements(operand), own, shape)?.into())),
        }
    }

    #[inline]
    pub(crate) fn at(&self, offset: usize) -> T {
        match self {
            Spread::Same(scalar) => *scalar,
            Spread::Each(elements) => elements[offset].into(),
        }
    }
}

fn repeat<T: Copy>(elements: &[T], own: &[usize], shape: &[usize]) -> Fallible<Vec<T>> {
    let mut aligned = own.iter().rev().zip(shape.iter().rev());
    if own.len() > shape.len() || aligned.any(|(&from, &to)| from != to && from != 1) {
        return Err(fault(format!("the shape {own:?} does not fit into {shape:?}")));
    }
    let mut padded: Shape = smallvec![1; shape.len() - own.len()];
    padded.extend_from_slice(own);
    let size = checked_size(shape)?;
    let mut repeated = Vec::with_capacity(size);
    if size > 0 {
        repeat_into(&mut repeated, elements, &padded, shape);
    }
    Ok(repeated)
}

fn repeat_into<T: Copy>(out: &mut Vec<T>, elements: &[T], own: &[usize], shape: &[usize]) {
    if let [element] = elements {
        out.extend(std::iter::repeat_n(*element, shape.iter().product()));
    } else if own == shape {
        out.extend_from_slice(elements);
    } else {
        for row in elements.chunks(elements.len() / own[0]).cycle().take(shape[0]) {
            repeat_into(out, row, &own[1..], &shape[1..]);
        }
    }
}

/// The scalar or array whose elements `element` gives, by row-major offset.
#[inline]
pub(crate) fn tabulate<T: Cell>(
    shape: &[usize],
    mut element: impl FnMut(usize) -> Fallible<T>,
) -> Fallible<Value> {
    if shape.is_empty() {
        return element(0).map(Into::into);
    }
    let size = checked_size(shape)?;
    let mut stored = Vec::with_capacity(size);
    for offset in 0..size {
        stored.push(element(offset)?.store()?);
    }
    Ok(Array::new(shape, T::data(stored)).into())
}

/// Applies `f` to each element of a scalar or an array.
#[inline]
pub(crate) fn map<A: Cell, B: Cell>(
    operand: &Value,
    f: impl Fn(A) -> Fallible<B>,
) -> Fallible<Value> {
    let elements = Spread::new(operand, operand.shape())?;
    tabulate(operand.shape(), |offset| f(elements.at(offset)))
}

/// Applies `f` to the corresponding elements of the first two operands, spread over `shape`.
#[inline]
pub(crate) fn zip_over<A: Cell, B: Cell>(
    shape: &[usize],
    operands: &[&Value],
    mut f: impl FnMut(A, A) -> Fallible<B>,
) -> Fallible<Value> {
    let left = Spread::new(operands[0], shape)?;
    let right = Spread::new(operands[1], shape)?;
    tabulate(shape, |offset| f(left.at(offset), right.at(offset)))
}

/// As [`zip`], for reals and an `f` that cannot fail, in loops that the compiler vectorises.
///
/// A scalar, a row or a column that meets a whole array is read in place, not repeated first.
#[inline]
pub(crate) fn zip_reals(operands: &[&Value], f: impl Fn(f64, f64) -> f64) -> Fallible<Value> {
    let shape = combined_shape(operands)?;
    let (left, right) = (operands[0], operands[1]);
    let reals = if shape.is_empty() || shape.contains(&0) {
        None
    } else if left.shape() == &shape[..] {
        against_whole(f64::elements(left), right, &shape, &f)
    } else if right.shape() == &shape[..] {
        against_whole(f64::elements(right), left, &shape, |a, b| f(b, a))
    } else {
        None
    };
    match reals {
        Some(reals) => Ok(Array::new(&shape, Data::Reals(reals)).into()),
        None => zip_over(&shape, operands, |a, b| Ok(f(a, b))),
    }
}

#[inline]
fn against_whole(
    whole: &[f64],
    other: &Value,
    shape: &[usize],
    f: impl Fn(f64, f64) -> f64,
) -> Option<Vec<f64>> {
    let own = other.shape();
    if own.is_empty() {
        let scalar = f64::of(other);
        return Some(whole.iter().map(|&a| f(a, scalar)).collect());
    }
    let (part, width) = (f64::elements(other), shape[shape.len() - 1]);
    if own == shape {
        return Some(whole.iter().zip(part).map(|(&a, &b)| f(a, b)).collect());
    }
    let is_column = own.split_last() == Some((&1, &shape[..shape.len() - 1]));
    if !is_column && !shape.ends_with(own) {
        return None;
    }
    let mut reals = whole.to_vec();
    if is_column {
        with_width!(width, {
            for (row, &b) in reals.chunks_exact_mut(width).zip(part) {
                row.iter_mut().for_each(|a| *a = f(*a, b));
            }
        });
    } else {
        for row in reals.chunks_exact_mut(part.len()) {
            row.iter_mut().zip(part).for_each(|(a, &b)| *a = f(*a, b));
        }
    }
    Some(reals)
}

/// Applies `f` to the corresponding elements of two operands.
#[inline]
pub(crate) fn zip<A: Cell, B: Cell>(
    operands: &[&Value],
    f: impl FnMut(A, A) -> Fallible<B>,
) -> Fallible<Value> {
    zip_over(&combined_shape(operands)?, operands, f)
}
