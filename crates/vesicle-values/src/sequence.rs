//! Arrays and lists, seen alike as sequences of items.

use std::borrow::Cow;
use std::sync::Arc;

use vesicle_model::Element;

use crate::array::{Array, Data, Shape};
use crate::fault::{Fallible, MAX_ELEMENTS, checked_size, fault, too_large};
use crate::types::Type;
use crate::value::Value;

impl Value {
    /// The rows of an array or the items of a list. A scalar has none.
    pub fn items(&self) -> impl ExactSizeIterator<Item = Cow<'_, Value>> {
        (0..self.length()).map(|index| self.item(index))
    }

    #[inline]
    pub(crate) fn length(&self) -> usize {
        match self {
            Value::Array(array) => array.shape()[0],
            Value::List(items) => items.len(),
            _ => 0,
        }
    }

    #[inline]
    pub(crate) fn item(&self, index: usize) -> Cow<'_, Value> {
        match self {
            Value::List(items) => Cow::Borrowed(&items[index]),
            _ => Cow::Owned(self.packed().part(1, index)),
        }
    }

    /// The array that the compiler has made sure of.
    #[inline]
    pub(crate) fn packed(&self) -> &Array {
        self.array().expect("the operand is converted to an array when compiling")
    }

    /// The shape of a scalar or an array.
    #[inline]
    pub(crate) fn shape(&self) -> &[usize] {
        self.array().map_or(&[], Array::shape)
    }

    /// The items at these positions, counted from 0.
    pub(crate) fn select(
        &self,
        positions: impl ExactSizeIterator<Item = usize>,
    ) -> Fallible<Value> {
        if let Value::List(items) = self {
            return Ok(list(positions.map(|at| items[at].clone()).collect()));
        }
        let array = self.packed();
        let mut shape = Shape::from_slice(array.shape());
        shape[0] = positions.len();
        let mut data = Data::with_capacity(array.element(), checked_size(&shape)?);
        let stride = array.stride();
        for at in positions {
            data.copy(array.data(), at * stride..(at + 1) * stride);
        }
        Ok(Array::new(&shape, data).into())
    }

    /// Whether [`Value::convert`] would change nothing.
    #[inline]
    pub(crate) fn is_converted(&self, element: Element, rank: usize) -> bool {
        match self {
            Value::Bool(_) => element == Element::Bool,
            Value::Int(_) => element == Element::Int,
            Value::Real(_) => element == Element::Real,
            Value::Array(array) => array.element() == element && array.shape().len() == rank,
            Value::List(_) => false,
        }
    }

    /// The same value as a scalar or one array, with the element type of `ty`.
    pub(crate) fn convert(&self, ty: &Type) -> Fallible<Value> {
        let element = ty.element();
        match (self, self.real(), element) {
            _ if self.is_converted(element, ty.rank()) => return Ok(self.clone()),
            (_, Some(real), Element::Real) => return Ok(real.into()),
            (&Value::Bool(truth), _, Element::Real) => return Ok(f64::from(truth).into()),
            (&Value::Bool(truth), _, Element::Int) => return Ok(i64::from(truth).into()),
            _ => {}
        }
        let mut shape = Shape::new();
        let mut first = Some(self);
        while let Some(Value::List(items)) = first {
            shape.push(items.len());
            first = items.first();
        }
        shape.extend_from_slice(first.map_or(&[], Value::shape));
        // Below an empty list, only the type knows the lengths.
        let rest = ty.dims().into_iter().skip(shape.len());
        shape.extend(rest.map(|length| length.unwrap_or(0)));
        let mut data = Data::with_capacity(element, checked_size(&shape)?);
        self.fill(&shape, &mut data)?;
        Ok(Array::new(&shape, data).into())
    }

    fn fill(&self, shape: &[usize], data: &mut Data) -> Fallible<()> {
        match self {
            Value::List(items) if shape.first() == Some(&items.len()) => {
                items.iter().try_for_each(|item| item.fill(&shape[1..], data))
            }
            Value::Array(array) if array.shape() == shape => data.append(array.data()),
            Value::Array(array) if array.shape() == [0] && shape.first() == Some(&0) => Ok(()),
            Value::Bool(_) | Value::Int(_) | Value::Real(_) if shape.is_empty() => data.push(self),
            _ => {
                let found = self.ty();
                let first = Type::shaped(found.element(), shape);
                Err(fault(format!(
                    "the rows of an array must match, but {first} is followed by {found}"
                )))
            }
        }
    }
}

#[inline]
pub(crate) fn list(items: Vec<Value>) -> Value {
    Value::List(Arc::new(items))
}

/// Gathers scalars into a vector, and anything else into a list.
pub(crate) enum Collector {
    Scalars(Data),
    Items { items: Vec<Value>, weight: usize },
}

impl Collector {
    /// `ty` is the type of the whole.
    #[inline]
    pub(crate) fn new(ty: &Type, capacity: usize) -> Self {
        match ty.rank() {
            1 => Collector::Scalars(Data::with_capacity(ty.element(), capacity)),
            _ => Collector::Items { items: Vec::with_capacity(capacity), weight: 0 },
        }
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, item: Cow<'_, Value>) -> Fallible<()> {
        match self {
            Collector::Scalars(data) => data.push(&item),
            Collector::Items { items, weight } => {
                *weight += self::weight(&item);
                if *weight > MAX_ELEMENTS {
                    return Err(too_large());
                }
                // Arrays are the usual items; built in place, they need no copy through the stack.
                match item {
                    Cow::Borrowed(Value::Array(array)) => items.push(Value::Array(array.clone())),
                    Cow::Owned(Value::Array(array)) => items.push(Value::Array(array)),
                    other => items.push(other.into_owned()),
                }
                Ok(())
            }
        }
    }

    #[inline]
    pub(crate) fn finish(self) -> Value {
        match self {
            Collector::Scalars(data) => Array::new(&[data.len()], data).into(),
            Collector::Items { items, .. } => list(items),
        }
    }
}

/// What an item of a list costs beside its elements, counted in elements.
const ITEM_WEIGHT: usize = 16;

fn weight(item: &Value) -> usize {
    ITEM_WEIGHT
        + match item {
            Value::Array(array) => array.data().len(),
            Value::List(items) => items.iter().map(weight).sum(),
            _ => 0,
        }
}
