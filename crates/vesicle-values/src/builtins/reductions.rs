//! From many elements to one, over a whole array or along an axis.

use vesicle_model::{BinaryOp, Element};

use super::call::{Call, Plan, pure};
use super::maths::End;
use crate::arithmetic::integer_op;
use crate::array::Shape;
use crate::broadcast::{Cell, tabulate};
use crate::fault::{Fallible, error, fault};
use crate::kernels;
use crate::types::Type;

/// Reduces the first operand, along the axis that a second one gives.
fn reduce<T: Cell, R: Cell>(
    call: &mut Call,
    f: impl Fn(&[T::Stored]) -> Fallible<R> + Send + Sync + 'static,
) -> Fallible<Plan> {
    call.sequence(0)?;
    let mut dims = call.convert(0, T::ELEMENT)?;
    if call.count() == 1 {
        return pure(Type::Scalar(R::ELEMENT), move |operands| {
            f(T::elements(operands[0])).map(Into::into)
        });
    }
    let Some(axis) = call.natural(1)?.filter(|axis| (1..=dims.len()).contains(axis)) else {
        let message = format!("the axis of {} must be a constant in 1..{}", call.ty(0), dims.len());
        return Err(error(call.operands[1].span, message));
    };
    dims.remove(axis - 1);
    pure(Type::new(R::ELEMENT, &dims), move |operands| {
        let elements = T::elements(operands[0]);
        let mut shape = Shape::from_slice(operands[0].shape());
        let stride: usize = shape[axis..].iter().product();
        let length = shape.remove(axis - 1);
        let mut lane = Vec::with_capacity(length);
        tabulate(&shape, |offset| {
            let first = offset / stride * stride * length + offset % stride;
            lane.clear();
            lane.extend((0..length).map(|step| elements[first + step * stride]));
            f(&lane)
        })
    })
}

fn total(reals: &[f64]) -> f64 {
    kernels::sum(kernels::level(), reals)
}

pub(super) fn sum(call: &mut Call) -> Fallible<Plan> {
    match call.ty(0).element() {
        Element::Real => reduce::<f64, _>(call, |reals| Ok(total(reals))),
        // Within the limit on elements, 128 bits hold any sum.
        _ => reduce::<i128, i128>(call, |ints| Ok(ints.iter().map(|&int| i128::from(int)).sum())),
    }
}

pub(super) fn product(call: &mut Call) -> Fallible<Plan> {
    match call.numeric(0..1)? {
        Element::Real => reduce::<f64, f64>(call, |reals| Ok(reals.iter().product())),
        _ => reduce::<i128, _>(call, |ints| {
            let times = |product, &int: &i64| integer_op(BinaryOp::Multiply, product, int.into());
            ints.iter().try_fold(1, times).map_err(fault)
        }),
    }
}

pub(super) fn mean(call: &mut Call) -> Fallible<Plan> {
    reduce::<f64, _>(call, |reals| match reals.len() {
        0 => Err(fault("an empty list has no mean")),
        count => Ok(total(reals) / count as f64),
    })
}

pub(super) fn norm(call: &mut Call) -> Fallible<Plan> {
    call.numeric(0..1)?;
    reduce::<f64, _>(call, |reals| Ok(reals.iter().fold(0.0, |sum, real| sum + real * real).sqrt()))
}

pub(super) fn any(call: &mut Call) -> Fallible<Plan> {
    call.truths(0)?;
    reduce::<bool, _>(call, |truths| Ok(truths.contains(&true)))
}

pub(super) fn all(call: &mut Call) -> Fallible<Plan> {
    call.truths(0)?;
    reduce::<bool, _>(call, |truths| Ok(!truths.contains(&false)))
}

/// The position of the first element at that end of the order.
fn locate<T: Copy + PartialOrd>(elements: &[T], end: End) -> Fallible<usize> {
    (0..elements.len())
        .reduce(|best, at| if end.prefers(elements[at], elements[best]) { at } else { best })
        .ok_or_else(|| fault("an empty list has no least or greatest element"))
}

pub(super) fn extreme(call: &mut Call, end: End) -> Fallible<Plan> {
    match call.numeric(0..1)? {
        Element::Real => reduce::<f64, _>(call, move |reals| Ok(reals[locate(reals, end)?])),
        _ => reduce::<i128, i128>(call, move |ints| Ok(ints[locate(ints, end)?].into())),
    }
}

pub(super) fn position(call: &mut Call, end: End) -> Fallible<Plan> {
    if call.count() == 1 && call.ty(0).rank() != 1 {
        return Err(call.wrong(0, "a vector"));
    }
    match call.numeric(0..1)? {
        Element::Real => reduce::<f64, _>(call, move |reals| match locate(reals, end)? {
            at if reals[at].is_nan() => Err(fault("one of the numbers is NaN")),
            at => Ok(at as i128 + 1),
        }),
        _ => reduce::<i128, _>(call, move |ints| Ok(locate(ints, end)? as i128 + 1)),
    }
}
