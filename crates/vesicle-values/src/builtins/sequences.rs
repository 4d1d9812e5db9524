//! Cutting, joining, reshaping and ordering.

use std::ops::Range;

use vesicle_model::Element;

use super::call::{Call, Plan, may_match, natural, one_each, pure, shape};
use crate::array::{Array, Data, Shape};
use crate::broadcast::{Cell, Spread, tabulate};
use crate::eval::{Axis, whole};
use crate::fault::{Fallible, checked_size, fault};
use crate::sequence::{Collector, list};
use crate::types::{Type, promote};
use crate::value::Value;

pub(super) fn len(call: &mut Call) -> Fallible<Plan> {
    call.sequence(0)?;
    match call.ty(0).length() {
        Some(length) => Ok(Plan::Known(length.into())),
        None => pure(Type::INT, |operands| Ok(operands[0].length().into())),
    }
}

pub(super) fn shape_of(call: &mut Call) -> Fallible<Plan> {
    let vector = |shape: &[usize]| Value::from(shape.iter().map(|&n| n as i64).collect::<Vec<_>>());
    if let Some(shape) = call.ty(0).shape() {
        return Ok(Plan::Known(vector(shape)));
    }
    let rank = call.pack(0)?.len();
    pure(Type::INT.repeated(Some(rank)), move |operands| Ok(vector(operands[0].shape())))
}

pub(super) fn fill(call: &mut Call) -> Fallible<Plan> {
    fn repeat<T: Cell>(value: &Value, shape: &[usize]) -> Fallible<Value> {
        let elements = Spread::<T>::new(value, shape)?;
        tabulate(shape, |offset| Ok(elements.at(offset)))
    }
    let dims = call.shape(1)?;
    call.pack(0)?;
    call.fits(0, &dims)?;
    let element = call.ty(0).element();
    pure(Type::new(element, &dims), move |operands| {
        let shape = shape(&operands[1..])?;
        match element {
            Element::Bool => repeat::<bool>(operands[0], &shape),
            Element::Int => repeat::<i128>(operands[0], &shape),
            Element::Real => repeat::<f64>(operands[0], &shape),
        }
    })
}

pub(super) fn reshape(call: &mut Call) -> Fallible<Plan> {
    fn check(from: &[usize], to: &[usize]) -> Fallible<()> {
        match (checked_size(from)?, checked_size(to)?) {
            (held, wanted) if held == wanted && !to.is_empty() => Ok(()),
            (held, _) => Err(fault(format!("`reshape` cannot arrange {held} elements as {to:?}"))),
        }
    }
    call.sequence(0)?;
    call.pack(0)?;
    let ty = Type::new(call.ty(0).element(), &call.shape(1)?);
    if let (Some(from), Some(to)) = (call.ty(0).shape(), ty.shape()) {
        check(from, to)?;
    }
    pure(ty, |operands| {
        let (array, shape) = (operands[0].packed(), shape(&operands[1..])?);
        check(array.shape(), &shape)?;
        Ok(Array::new(&shape, array.data().clone()).into())
    })
}

pub(super) fn flatten(call: &mut Call) -> Fallible<Plan> {
    call.sequence(0)?;
    let size = call.pack(0)?.into_iter().product();
    pure(Type::new(call.ty(0).element(), &[size]), |operands| {
        let data = operands[0].packed().data();
        Ok(Array::new(&[data.len()], data.clone()).into())
    })
}

pub(super) fn take(call: &mut Call) -> Fallible<Plan> {
    cut(call, |count, length| 0..count.min(length))
}

pub(super) fn drop(call: &mut Call) -> Fallible<Plan> {
    cut(call, |count, length| count.min(length)..length)
}

fn cut(call: &mut Call, kept: fn(usize, usize) -> Range<usize>) -> Fallible<Plan> {
    let item = call.sequence(0)?;
    let known = call.natural(1)?.zip(call.ty(0).length());
    let ty = item.repeated(known.map(|(count, length)| kept(count, length).len()));
    pure(ty, move |operands| operands[0].select(kept(natural(operands[1])?, operands[0].length())))
}

pub(super) fn reverse(call: &mut Call) -> Fallible<Plan> {
    call.sequence(0)?;
    pure(call.ty(0).clone(), |operands| operands[0].select((0..operands[0].length()).rev()))
}

pub(super) fn join(call: &mut Call) -> Fallible<Plan> {
    call.sequence(0)?;
    call.sequence(1)?;
    let item = call.ty(0).common_item(call.ty(1));
    let item = item.ok_or_else(|| call.conflict(0, 1, "items of one type"))?;
    call.promote(0, item.element())?;
    call.promote(1, item.element())?;
    let length = call.ty(0).length().zip(call.ty(1).length());
    let ty = item.repeated(length.map(|(a, b)| a + b));
    pure(ty.clone(), move |operands| chain(&ty, operands.iter().copied()))
}

pub(super) fn concat(call: &mut Call) -> Fallible<Plan> {
    let part = call.sequence(0)?;
    let item = part.item().ok_or_else(|| call.wrong(0, "a list of lists"))?;
    let length = call.ty(0).length().zip(part.length());
    let ty = item.repeated(length.map(|(parts, each)| parts * each));
    pure(ty.clone(), move |operands| match operands[0] {
        Value::List(parts) => chain(&ty, parts.iter()),
        whole => chain(&ty, whole.items().map(|part| part.into_owned()).collect::<Vec<_>>().iter()),
    })
}

/// The items of all parts, as a value of type `ty`.
fn chain<'a>(ty: &Type, parts: impl Iterator<Item = &'a Value> + Clone) -> Fallible<Value> {
    let parts = parts.filter(|part| part.length() > 0);
    let length = parts.clone().map(Value::length).sum();
    checked_size(&[length])?;
    if let Some(Value::Array(first)) = parts.clone().next()
        && parts.clone().all(|part| part.shape().get(1..) == Some(&first.shape()[1..]))
    {
        let mut shape = Shape::from_slice(first.shape());
        shape[0] = length;
        let mut data = Data::with_capacity(ty.element(), checked_size(&shape)?);
        for part in parts {
            data.append(part.packed().data())?;
        }
        return Ok(Array::new(&shape, data).into());
    }
    let mut collector = Collector::new(ty, length);
    parts.flat_map(Value::items).try_for_each(|item| collector.push(item))?;
    Ok(collector.finish())
}

pub(super) fn replace(call: &mut Call) -> Fallible<Plan> {
    let last = call.count() - 1;
    let dims = call.ty(0).dims();
    let Some(rest) = dims.get(last - 1..) else {
        return Err(call.wrong(0, "an array with an axis for each index"));
    };
    (1..last).try_for_each(|at| call.integer(at))?;
    let new = call.ty(last).dims();
    let fits = new.len() == rest.len() && new.iter().zip(rest).all(|(&a, &b)| may_match(a, b));
    let element = promote(call.ty(0).element(), call.ty(last).element()).filter(|_| fits);
    let Some(element) = element else {
        return Err(call.wrong(last, &format!("{} here", Type::new(call.ty(0).element(), rest))));
    };
    // Replacing an item of a list leaves the other items, and their scores, as they are.
    if last == 2 {
        call.promote(0, element)?;
    } else {
        call.convert(0, element)?;
    }
    call.convert(last, element)?;
    let part = Type::new(element, rest);
    pure(Type::new(element, &dims), move |operands| {
        replaced(operands[0], &operands[1..last], operands[last], &part)
    })
}

fn replaced(table: &Value, indices: &[&Value], new: &Value, part: &Type) -> Fallible<Value> {
    let rank = indices.len() + part.rank();
    let mut position = 0;
    for (number, index) in indices.iter().enumerate() {
        let length = if number == 0 { table.length() } else { table.shape()[number] };
        let axis = Axis { table: None, number, rank, length };
        position = position * length + axis.locate(whole(index, "an index")?)?;
    }
    let expected = table.shape().get(indices.len()..).or(part.shape());
    if let Some(expected) = expected.filter(|&expected| expected != new.shape()) {
        let found = new.shape();
        return Err(fault(format!("`replace` needs the shape {expected:?} here, not {found:?}")));
    }
    if let Value::List(items) = table {
        let mut items = items.to_vec();
        items[position] = new.clone();
        return Ok(list(items));
    }
    let old = table.packed().data();
    let size: usize = new.shape().iter().product();
    let mut data = Data::with_capacity(part.element(), old.len());
    data.copy(old, 0..position * size);
    match new {
        Value::Array(array) => data.append(array.data())?,
        scalar => data.push(scalar)?,
    }
    data.copy(old, (position + 1) * size..old.len());
    Ok(Array::new(table.shape(), data).into())
}

pub(super) fn sort(call: &mut Call) -> Fallible<Plan> {
    let keys = call.count() - 1;
    call.keys(keys, "key")?;
    pure(call.ty(0).clone(), move |operands| lowest_by(operands[0], operands[keys], usize::MAX))
}

pub(super) fn lowest(call: &mut Call) -> Fallible<Plan> {
    let item = call.sequence(0)?;
    let known = call.natural(1)?.zip(call.ty(0).length());
    let keys = if call.count() == 3 { 2 } else { 0 };
    call.keys(keys, "key")?;
    pure(item.repeated(known.map(|(count, length)| count.min(length))), move |operands| {
        lowest_by(operands[0], operands[keys], natural(operands[1])?)
    })
}

fn lowest_by(items: &Value, keys: &Value, count: usize) -> Fallible<Value> {
    one_each(items, keys, "key")?;
    keys.check_finite(&"the key")?;
    let mut order: Vec<usize> = (0..keys.length()).collect();
    match keys.packed().data() {
        Data::Bools(keys) => order.sort_by_key(|&at| keys[at]),
        Data::Ints(keys) => order.sort_by_key(|&at| keys[at]),
        // Adding zero makes -0.0 and 0.0 one key.
        Data::Reals(keys) => order.sort_by(|&a, &b| (keys[a] + 0.0).total_cmp(&(keys[b] + 0.0))),
    }
    items.select(order.into_iter().take(count))
}
