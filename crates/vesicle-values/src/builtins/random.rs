//! Random draws. All come from the generator that the caller hands in.

use std::f64::consts::TAU;

use rand::RngExt;
use vesicle_model::Element;

use super::call::{Call, Plan, drawing, length, one_each, shape};
use crate::Rng;
use crate::array::Shape;
use crate::broadcast::{Cell, Spread, combined_shape, tabulate, zip_over};
use crate::fault::{Fallible, fault};
use crate::types::{Dims, Type};
use crate::value::Value;

/// Converts the first `parameters` operands, and gives the lengths of the result: the shape that
/// follows them if there is one, else their own.
fn result_dims(call: &mut Call, parameters: usize, element: Element) -> Fallible<Dims> {
    call.numeric(0..parameters)?;
    for at in 0..parameters {
        if element == Element::Int && call.ty(at).element() == Element::Real {
            return Err(call.wrong(at, "ints"));
        }
        call.convert(at, element)?;
    }
    if call.count() == parameters {
        return call.broadcast(0..parameters);
    }
    let dims = call.shape(parameters)?;
    (0..parameters).try_for_each(|at| call.fits(at, &dims))?;
    Ok(dims)
}

/// The run-time half of [`result_dims`].
#[inline]
fn result_shape(operands: &[&Value], parameters: usize) -> Fallible<Shape> {
    match &operands[parameters..] {
        [] => combined_shape(operands),
        lengths => shape(lengths),
    }
}

/// Independent draws from a distribution with two parameters.
fn distribution<T: Cell>(
    call: &mut Call,
    draw: impl Fn(T, T, &mut Rng) -> Fallible<T> + Send + Sync + 'static,
) -> Fallible<Plan> {
    let ty = Type::new(T::ELEMENT, &result_dims(call, 2, T::ELEMENT)?);
    drawing(ty, move |operands, rng| {
        match (operands, T::scalar(operands[0]), T::scalar(operands[1])) {
            ([_, _], Some(a), Some(b)) => draw(a, b, rng).map(Into::into),
            _ => zip_over(&result_shape(operands, 2)?, operands, |a, b| draw(a, b, rng)),
        }
    })
}

#[inline]
fn ordered<T: Cell>(low: T, high: T) -> Fallible<()> {
    if low <= high {
        return Ok(());
    }
    Err(fault(format!("there is nothing to draw from {} up to {}", low.into(), high.into())))
}

pub(super) fn uniform(call: &mut Call) -> Fallible<Plan> {
    distribution(call, |low: f64, high, rng| {
        ordered(low, high)?;
        Ok(low + (high - low) * rng.random::<f64>())
    })
}

pub(super) fn random_int(call: &mut Call) -> Fallible<Plan> {
    distribution(call, |low: i128, high, rng| {
        ordered(low, high)?;
        Ok(rng.random_range(low..=high))
    })
}

pub(super) fn normal(call: &mut Call) -> Fallible<Plan> {
    distribution(call, |mean: f64, deviation, rng| {
        if deviation < 0.0 {
            return Err(fault(format!(
                "a standard deviation cannot be negative, but this is {deviation}"
            )));
        }
        // Box and Muller's transform, on libm so that every platform draws the same.
        let radius = (-2.0 * libm::log(1.0 - rng.random::<f64>())).sqrt();
        Ok(mean + deviation * radius * libm::cos(TAU * rng.random::<f64>()))
    })
}

pub(super) fn chance(call: &mut Call) -> Fallible<Plan> {
    fn draw(p: f64, rng: &mut Rng) -> Fallible<bool> {
        if !(0.0..=1.0).contains(&p) {
            return Err(fault(format!("a probability must be from 0 to 1, but this is {p}")));
        }
        Ok(rng.random::<f64>() < p)
    }
    let ty = Type::new(Element::Bool, &result_dims(call, 1, Element::Real)?);
    drawing(ty, |operands, rng| {
        if let [&Value::Real(p)] = *operands {
            return draw(p, rng).map(Value::Bool);
        }
        let shape = result_shape(operands, 1)?;
        let chances = Spread::new(operands[0], &shape)?;
        tabulate(&shape, |offset| draw(chances.at(offset), rng))
    })
}

pub(super) fn sample(call: &mut Call) -> Fallible<Plan> {
    let ty = call.sequence(0)?.repeated(call.natural(1)?);
    if call.count() == 3 {
        call.keys(2, "weight")?;
        call.convert(2, Element::Real)?;
    }
    drawing(ty, |operands, rng| {
        let (items, count) = (operands[0], length(operands[1])?);
        if items.length() == 0 && count > 0 {
            return Err(fault("there is nothing to draw from an empty list"));
        }
        let Some(weights) = operands.get(2).filter(|_| count > 0) else {
            return items.select((0..count).map(|_| rng.random_range(0..items.length())));
        };
        one_each(items, weights, "weight")?;
        let wheel = wheel(f64::elements(weights))?;
        let total = wheel[wheel.len() - 1];
        // The draw lies below the total, so it finds an item, and none of weight zero.
        items.select((0..count).map(|_| {
            let draw = rng.random::<f64>() * total;
            wheel.partition_point(|&end| end <= draw)
        }))
    })
}

/// The running sums of the weights, scaled so that the greatest is 1 and no sum overflows.
fn wheel(weights: &[f64]) -> Fallible<Vec<f64>> {
    if let Some(at) = weights.iter().position(|weight| !(0.0..f64::INFINITY).contains(weight)) {
        let (number, weight) = (at + 1, weights[at]);
        return Err(fault(format!(
            "a weight must be finite and not negative, but weight {number} is {weight}"
        )));
    }
    let greatest = weights.iter().copied().fold(0.0, f64::max);
    if greatest == 0.0 {
        return Err(fault("all the weights are zero"));
    }
    let mut end = 0.0;
    let ends = weights.iter().map(|weight| {
        end += weight / greatest;
        end
    });
    Ok(ends.collect())
}

pub(super) fn sample_distinct(call: &mut Call) -> Fallible<Plan> {
    fn enough(count: usize, held: usize) -> Fallible<()> {
        if count > held {
            return Err(fault(format!("cannot draw {count} distinct items from {held}")));
        }
        Ok(())
    }
    let (item, count) = (call.sequence(0)?, call.natural(1)?);
    if let (Some(count), Some(held)) = (count, call.ty(0).length()) {
        enough(count, held)?;
    }
    drawing(item.repeated(count), |operands, rng| {
        let (items, count) = (operands[0], length(operands[1])?);
        enough(count, items.length())?;
        items.select(rand::seq::index::sample(rng, items.length(), count).into_iter())
    })
}
