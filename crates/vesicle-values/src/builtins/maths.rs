//! Functions of each element.

use vesicle_model::Element;

use super::call::{Call, Plan, pure};
use crate::arithmetic::OVERFLOW;
use crate::broadcast::{Cell, Spread, combined_shape, map, tabulate, zip, zip_reals};
use crate::fault::{Fallible, fault};
use crate::types::{Type, promote};
use crate::value::Value;

/// A function from reals to reals.
pub(super) fn real_function(call: &mut Call, f: fn(f64) -> f64) -> Fallible<Plan> {
    let ty = Type::new(Element::Real, &call.reals(0)?);
    let name = call.name.to_owned();
    pure(ty, move |operands| match *operands[0] {
        Value::Real(real) => match f(real) {
            result if result.is_finite() => Ok(result.into()),
            result => Err(fault(format!("{name}({real:?}) is {result}, not a finite number"))),
        },
        _ => map(operands[0], |real| Ok(f(real))),
    })
}

/// A function from numbers to ints that leaves ints alone.
pub(super) fn rounding(call: &mut Call, f: fn(f64) -> f64) -> Fallible<Plan> {
    let element = call.numeric(0..1)?;
    pure(Type::new(Element::Int, &call.pack(0)?), move |operands| match element {
        Element::Real => map(operands[0], |real| match f(real) {
            rounded if rounded.abs() < i128::MAX as f64 => Ok(rounded as i128),
            _ => Err(fault(format!("{real:?} cannot be rounded to an integer of 128 bits"))),
        }),
        _ => Ok(operands[0].clone()),
    })
}

pub(super) fn int(call: &mut Call) -> Fallible<Plan> {
    if call.ty(0).element() == Element::Bool {
        call.convert(0, Element::Int)?;
    }
    rounding(call, libm::trunc)
}

pub(super) fn real(call: &mut Call) -> Fallible<Plan> {
    pure(Type::new(Element::Real, &call.convert(0, Element::Real)?), |operands| {
        Ok(operands[0].clone())
    })
}

pub(super) fn abs(call: &mut Call) -> Fallible<Plan> {
    let element = call.numeric(0..1)?;
    pure(Type::new(element, &call.pack(0)?), move |operands| match element {
        Element::Real => map(operands[0], |real: f64| Ok(real.abs())),
        _ => map(operands[0], |int: i128| int.checked_abs().ok_or_else(|| fault(OVERFLOW))),
    })
}

/// Which end of an order is wanted.
#[derive(Clone, Copy)]
pub(super) enum End {
    Least,
    Greatest,
}

impl End {
    /// Whether `new` displaces `old`. A NaN displaces everything, so that it is never hidden.
    #[inline]
    pub(super) fn prefers<T: PartialOrd>(self, new: T, old: T) -> bool {
        let stays = match self {
            End::Least => old <= new,
            End::Greatest => old >= new,
        };
        !stays & old.partial_cmp(&old).is_some()
    }

    #[inline]
    fn of<T: PartialOrd + Copy>(self, old: T, new: T) -> T {
        if self.prefers(new, old) { new } else { old }
    }

    fn pick(self, element: Element, operands: &[&Value]) -> Fallible<Value> {
        match element {
            Element::Real => match self {
                End::Least => zip_reals(operands, |a, b| End::Least.of(a, b)),
                End::Greatest => zip_reals(operands, |a, b| End::Greatest.of(a, b)),
            },
            _ => zip(operands, |a: i128, b| Ok(self.of(a, b))),
        }
    }
}

/// Converts all operands to one numeric element type, and gives the type that they combine to.
fn combined(call: &mut Call) -> Fallible<Type> {
    let element = call.numeric(0..call.count())?;
    for at in 0..call.count() {
        call.convert(at, element)?;
    }
    Ok(Type::new(element, &call.broadcast(0..call.count())?))
}

/// `min` or `max` of several operands.
pub(super) fn extreme(call: &mut Call, end: End) -> Fallible<Plan> {
    let ty = combined(call)?;
    let element = ty.element();
    pure(ty, move |operands| {
        let first = end.pick(element, &operands[..2])?;
        operands[2..].iter().try_fold(first, |best, next| end.pick(element, &[&best, next]))
    })
}

pub(super) fn clamp(call: &mut Call) -> Fallible<Plan> {
    let ty = combined(call)?;
    let element = ty.element();
    pure(ty, move |operands| {
        let raised = End::Greatest.pick(element, &operands[..2])?;
        End::Least.pick(element, &[&raised, operands[2]])
    })
}

pub(super) fn if_else(call: &mut Call) -> Fallible<Plan> {
    fn by_mask<T: Cell>(operands: &[&Value]) -> Fallible<Value> {
        let shape = combined_shape(operands)?;
        let mask = Spread::<bool>::new(operands[0], &shape)?;
        let yes = Spread::<T>::new(operands[1], &shape)?;
        let no = Spread::<T>::new(operands[2], &shape)?;
        tabulate(&shape, |at| Ok(if mask.at(at) { yes.at(at) } else { no.at(at) }))
    }
    call.truths(0)?;
    let element = promote(call.ty(1).element(), call.ty(2).element());
    let element = element.ok_or_else(|| call.conflict(1, 2, "alternatives of one type"))?;
    call.convert(1, element)?;
    call.convert(2, element)?;
    pure(Type::new(element, &call.broadcast(0..3)?), move |operands| match element {
        Element::Bool => by_mask::<bool>(operands),
        Element::Int => by_mask::<i128>(operands),
        Element::Real => by_mask::<f64>(operands),
    })
}
