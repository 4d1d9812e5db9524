//! Distances, linear algebra and grouped sums.

use std::ops::Range;

use vesicle_model::{BinaryOp, Element};

use super::call::{Call, Plan, length, may_match, one_each, pure};
use crate::arithmetic::integer_op;
use crate::array::{Array, Data, Shape};
use crate::broadcast::{Cell, tabulate, with_width};
use crate::fault::{Fallible, checked_size, fault};
use crate::kernels::{self, Tiles};
use crate::types::Type;
use crate::value::Value;

/// Two matrices of reals with equally many columns; gives their numbers of rows.
fn point_sets(call: &mut Call) -> Fallible<[Option<usize>; 2]> {
    let dims = [call.reals(0)?, call.reals(1)?];
    if let Some(at) = dims.iter().position(|dims| dims.len() != 2) {
        return Err(call.wrong(at, "a matrix with one point in each row"));
    }
    if !may_match(dims[0][1], dims[1][1]) {
        return Err(call.conflict(0, 1, "equally many columns"));
    }
    Ok([dims[0][0], dims[1][0]])
}

/// The run-time half of [`point_sets`]: the first in tiles, the second by rows.
#[inline]
fn tiles_and_rows<'a>(tiled: &'a Value, plain: &'a Value) -> Fallible<(&'a Tiles, &'a [f64])> {
    let (a, b) = (tiled.shape()[1], plain.shape()[1]);
    if a != b || a == 0 {
        return Err(fault(format!(
            "distances need equally many columns, at least 1, not {a} and {b}"
        )));
    }
    plain.check_finite(&"a coordinate")?;
    let tiles = tiled.packed().tiles(|| {
        tiled.check_finite(&"a coordinate")?;
        Ok(Tiles::new(f64::elements(tiled), a))
    })?;
    Ok((tiles, f64::elements(plain)))
}

/// One number for each point, about its nearest centre.
fn by_nearest(
    call: &mut Call,
    element: Element,
    kernel: fn(&Tiles, &[f64]) -> Data,
) -> Fallible<Plan> {
    let [points, _] = point_sets(call)?;
    pure(Type::new(element, &[points]), move |operands| {
        if operands[1].length() == 0 {
            return Err(fault("there are no centres, so none is nearest"));
        }
        let (points, centres) = tiles_and_rows(operands[0], operands[1])?;
        Ok(Array::new(&[operands[0].length()], kernel(points, centres)).into())
    })
}

pub(super) fn nearest_distance(call: &mut Call) -> Fallible<Plan> {
    by_nearest(call, Element::Real, |points, centres| {
        Data::Reals(points.nearest_distances(kernels::level(), centres))
    })
}

pub(super) fn nearest(call: &mut Call) -> Fallible<Plan> {
    by_nearest(call, Element::Int, |points, centres| {
        Data::Ints(points.nearest(kernels::level(), centres))
    })
}

pub(super) fn distances(call: &mut Call) -> Fallible<Plan> {
    pure(Type::new(Element::Real, &point_sets(call)?), |operands| {
        let shape = [operands[0].length(), operands[1].length()];
        checked_size(&shape)?;
        let (columns, rows) = tiles_and_rows(operands[1], operands[0])?;
        Ok(Array::new(&shape, Data::Reals(columns.distances(kernels::level(), rows))).into())
    })
}

pub(super) fn transpose(call: &mut Call) -> Fallible<Plan> {
    let [rows, columns] = call.pack(0)?[..] else {
        return Err(call.wrong(0, "a matrix"));
    };
    pure(Type::new(call.ty(0).element(), &[columns, rows]), |operands| {
        let matrix = operands[0].packed();
        let (rows, columns) = (matrix.shape()[0], matrix.shape()[1]);
        let mut data = Data::with_capacity(matrix.element(), rows * columns);
        for offset in 0..rows * columns {
            data.push(&matrix.data().get(offset % rows * columns + offset / rows))?;
        }
        Ok(Array::new(&[columns, rows], data).into())
    })
}

/// Checks the numbers of axes of two operands, and makes them arrays of one element type.
fn factors(call: &mut Call, ranks: Range<usize>, expected: &str) -> Fallible<Element> {
    let element = call.numeric(0..2)?;
    for at in 0..2 {
        if !ranks.contains(&call.convert(at, element)?.len()) {
            return Err(call.wrong(at, expected));
        }
    }
    Ok(element)
}

pub(super) fn dot(call: &mut Call) -> Fallible<Plan> {
    let element = factors(call, 1..2, "a vector")?;
    contract(call, element)
}

pub(super) fn matmul(call: &mut Call) -> Fallible<Plan> {
    let element = factors(call, 1..3, "a matrix or a vector")?;
    contract(call, element)
}

/// Sums products over the last axis of one operand and the first of the other.
fn contract(call: &mut Call, element: Element) -> Fallible<Plan> {
    const NEED: &str = "the last length of one to equal the first of the other";
    let (mut dims, right) = (call.ty(0).dims(), call.ty(1).dims());
    if !may_match(dims.pop().flatten(), right[0]) {
        return Err(call.conflict(0, 1, NEED));
    }
    dims.extend_from_slice(&right[1..]);
    pure(Type::new(element, &dims), move |operands| {
        let (left, right) = (operands[0], operands[1]);
        let mut shape = Shape::from_slice(left.shape());
        let (inner, columns) = (right.length(), right.packed().stride());
        if shape.pop() != Some(inner) {
            return Err(fault(format!(
                "a product needs {NEED}, but has {} and {}",
                left.ty(),
                right.ty()
            )));
        }
        shape.extend_from_slice(&right.shape()[1..]);
        let pairs = |offset: usize| {
            let (row, column) = (offset / columns, offset % columns);
            (0..inner).map(move |step| (row * inner + step, step * columns + column))
        };
        if element == Element::Real {
            let (a, b) = (f64::elements(left), f64::elements(right));
            return tabulate(&shape, |offset| {
                Ok(pairs(offset).fold(0.0, |sum, (i, j)| sum + a[i] * b[j]))
            });
        }
        let (a, b) = (i128::elements(left), i128::elements(right));
        let add = |sum, (i, j): (usize, usize)| {
            integer_op(BinaryOp::Add, sum, i128::from(a[i]) * i128::from(b[j]))
        };
        tabulate(&shape, |offset| pairs(offset).try_fold(0, add).map_err(fault))
    })
}

pub(super) fn group_sum(call: &mut Call) -> Fallible<Plan> {
    let element = call.numeric(0..1)?;
    call.keys(1, "group")?;
    if call.ty(1).element() != Element::Int {
        return Err(call.wrong(1, "a vector of ints"));
    }
    let mut dims = call.pack(0)?;
    dims[0] = call.natural(2)?;
    pure(Type::new(element, &dims), move |operands| match element {
        Element::Real => add_by_group::<f64>(operands),
        _ => add_by_group::<i128>(operands),
    })
}

/// Goes by pairs, since a loop vectorised for long rows is slow on the usual short ones.
#[inline]
fn add_row<T: Cell + std::ops::AddAssign>(sums: &mut [T], row: &[T::Stored]) {
    let ((sums, last_sum), (pairs, last)) = (sums.as_chunks_mut::<2>(), row.as_chunks::<2>());
    for (sums, pair) in sums.iter_mut().zip(pairs) {
        sums[0] += pair[0].into();
        sums[1] += pair[1].into();
    }
    if let ([sum], &[last]) = (last_sum, last) {
        *sum += last.into();
    }
}

fn add_by_group<T: Cell + Default + std::ops::AddAssign>(operands: &[&Value]) -> Fallible<Value> {
    let (rows, groups, count) = (operands[0], operands[1], length(operands[2])?);
    one_each(rows, groups, "group")?;
    let mut shape = Shape::from_slice(rows.shape());
    shape[0] = count;
    let mut sums = vec![T::default(); checked_size(&shape)?];
    let (width, rows, groups) = (rows.packed().stride(), T::elements(rows), i128::elements(groups));
    let place = |group: i64| match (group as usize).wrapping_sub(1) {
        at if at < count => Ok(at),
        _ => Err(fault(format!("group {group} is outside 1..{count}"))),
    };
    let in_runs = groups.windows(2).take(32).filter(|pair| pair[0] != pair[1]).count() < 4;
    with_width!(width, {
        let mut rows = rows.chunks_exact(width.max(1));
        if in_runs && (1..=4).contains(&width) {
            // A sum that goes through memory waits for the row before, so a run's stays in registers.
            for run in groups.chunk_by(|a, b| a == b) {
                let sums = &mut sums[place(run[0])? * width..][..width];
                let mut held = [T::default(); 4];
                held[..width].copy_from_slice(sums);
                rows.by_ref().take(run.len()).for_each(|row| add_row(&mut held[..width], row));
                sums.copy_from_slice(&held[..width]);
            }
        } else {
            for (row, &group) in rows.zip(groups) {
                add_row(&mut sums[place(group)? * width..][..width], row);
            }
        }
    });
    tabulate(&shape, |offset| Ok(sums[offset]))
}
