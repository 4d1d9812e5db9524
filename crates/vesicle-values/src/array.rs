//! Rectangular arrays, and what is remembered about them.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use smallvec::SmallVec;
use vesicle_model::Element;

use crate::fault::{Fallible, fault};
use crate::kernels::Tiles;
use crate::types::Type;
use crate::value::Value;

pub(crate) type Shape = SmallVec<[usize; 3]>;

/// A vector, matrix or higher array, in row-major order.
///
/// It never changes, so what is computed from it can be kept on it.
#[derive(Clone)]
pub struct Array {
    shape: Shape,
    data: Data,
    /// Its scores under the first two scoring functions that saw it.
    scores: [OnceLock<(u64, f64)>; 2],
    /// Its rows as the distance kernels read them.
    tiles: OnceLock<Arc<Tiles>>,
}

impl Array {
    /// An array of truth values.
    ///
    /// # Panics
    /// If the shape has no axis or does not match the length of `data`.
    pub fn from_bools(shape: Vec<usize>, data: Vec<bool>) -> Self {
        Self::new(&shape, Data::Bools(data))
    }

    /// An array of integers.
    ///
    /// # Panics
    /// If the shape has no axis or does not match the length of `data`.
    pub fn from_ints(shape: Vec<usize>, data: Vec<i64>) -> Self {
        Self::new(&shape, Data::Ints(data))
    }

    /// An array of reals.
    ///
    /// # Panics
    /// If the shape has no axis or does not match the length of `data`.
    pub fn from_reals(shape: Vec<usize>, data: Vec<f64>) -> Self {
        Self::new(&shape, Data::Reals(data))
    }

    #[inline]
    pub(crate) fn new(shape: &[usize], data: Data) -> Self {
        assert!(
            !shape.is_empty() && shape.iter().product::<usize>() == data.len(),
            "the shape {shape:?} does not hold {} elements",
            data.len()
        );
        Self {
            shape: Shape::from_slice(shape),
            data,
            scores: Default::default(),
            tiles: OnceLock::new(),
        }
    }

    /// The lengths of its axes, outermost first.
    #[inline]
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The type of its elements.
    #[inline]
    pub fn element(&self) -> Element {
        self.data.element()
    }

    /// Its elements, if they are truth values.
    #[inline]
    pub fn bools(&self) -> Option<&[bool]> {
        match &self.data {
            Data::Bools(bools) => Some(bools),
            _ => None,
        }
    }

    /// Its elements, if they are integers.
    #[inline]
    pub fn ints(&self) -> Option<&[i64]> {
        match &self.data {
            Data::Ints(ints) => Some(ints),
            _ => None,
        }
    }

    /// Its elements, if they are reals.
    #[inline]
    pub fn reals(&self) -> Option<&[f64]> {
        match &self.data {
            Data::Reals(reals) => Some(reals),
            _ => None,
        }
    }

    /// Its elements as reals, whatever they are; `true` is 1.
    pub fn to_reals(&self) -> Cow<'_, [f64]> {
        match &self.data {
            Data::Bools(bools) => bools.iter().map(|&truth| f64::from(truth)).collect(),
            Data::Ints(ints) => ints.iter().map(|&int| int as f64).collect(),
            Data::Reals(reals) => Cow::Borrowed(reals),
        }
    }

    #[inline]
    pub(crate) fn data(&self) -> &Data {
        &self.data
    }

    /// The number of elements in one row.
    #[inline]
    pub(crate) fn stride(&self) -> usize {
        self.shape[1..].iter().product()
    }

    /// What is left after fixing `axes` axes, at the given row-major position among them.
    #[inline]
    pub(crate) fn part(&self, axes: usize, position: usize) -> Value {
        let shape = &self.shape[axes..];
        if shape.is_empty() {
            return self.data.get(position);
        }
        let size: usize = shape.iter().product();
        let mut data = Data::with_capacity(self.element(), size);
        data.copy(&self.data, position * size..(position + 1) * size);
        Array::new(shape, data).into()
    }

    #[inline]
    pub(crate) fn tiles(&self, make: impl FnOnce() -> Fallible<Tiles>) -> Fallible<&Tiles> {
        match self.tiles.get() {
            Some(tiles) => Ok(tiles),
            None => make().map(|tiles| &**self.tiles.get_or_init(|| Arc::new(tiles))),
        }
    }

    #[inline]
    pub(crate) fn score(&self, scorer: u64) -> Option<f64> {
        let mut known = self.scores.iter().map_while(OnceLock::get);
        known.find(|(id, _)| *id == scorer).map(|&(_, score)| score)
    }

    pub(crate) fn remember_score(&self, scorer: u64, score: f64) {
        for slot in &self.scores {
            if slot.get_or_init(|| (scorer, score)).0 == scorer {
                return;
            }
        }
    }
}

impl PartialEq for Array {
    fn eq(&self, other: &Self) -> bool {
        self.shape == other.shape && self.data == other.data
    }
}

impl fmt::Debug for Array {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} {:?}", self.shape, self.data)
    }
}

/// The elements of an array.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Data {
    Bools(Vec<bool>),
    Ints(Vec<i64>),
    Reals(Vec<f64>),
}

impl Data {
    #[inline]
    pub(crate) fn with_capacity(element: Element, capacity: usize) -> Self {
        match element {
            Element::Bool => Data::Bools(Vec::with_capacity(capacity)),
            Element::Int => Data::Ints(Vec::with_capacity(capacity)),
            Element::Real => Data::Reals(Vec::with_capacity(capacity)),
        }
    }

    #[inline]
    fn element(&self) -> Element {
        match self {
            Data::Bools(_) => Element::Bool,
            Data::Ints(_) => Element::Int,
            Data::Reals(_) => Element::Real,
        }
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        match self {
            Data::Bools(bools) => bools.len(),
            Data::Ints(ints) => ints.len(),
            Data::Reals(reals) => reals.len(),
        }
    }

    #[inline]
    pub(crate) fn get(&self, offset: usize) -> Value {
        match self {
            Data::Bools(bools) => bools[offset].into(),
            Data::Ints(ints) => ints[offset].into(),
            Data::Reals(reals) => reals[offset].into(),
        }
    }

    /// Appends a scalar. A truth value becomes 1 or 0, and an int a real, where that is needed.
    #[inline]
    pub(crate) fn push(&mut self, value: &Value) -> Fallible<()> {
        match (&mut *self, value, value.real()) {
            (Data::Reals(reals), _, Some(real)) => reals.push(real),
            (Data::Ints(ints), &Value::Int(int), _) => ints.push(narrow(int)?),
            (Data::Bools(bools), &Value::Bool(truth), _) => bools.push(truth),
            (Data::Ints(ints), &Value::Bool(truth), _) => ints.push(truth.into()),
            (Data::Reals(reals), &Value::Bool(truth), _) => reals.push(truth.into()),
            _ => {
                let element = Type::Scalar(self.element());
                return Err(fault(format!("an array of {element} cannot hold {value}")));
            }
        }
        Ok(())
    }

    /// Appends a range of elements of the same type.
    #[inline]
    pub(crate) fn copy(&mut self, source: &Data, range: Range<usize>) {
        match (self, source) {
            (Data::Bools(to), Data::Bools(from)) => to.extend_from_slice(&from[range]),
            (Data::Ints(to), Data::Ints(from)) => to.extend_from_slice(&from[range]),
            (Data::Reals(to), Data::Reals(from)) => to.extend_from_slice(&from[range]),
            _ => unreachable!("element types are made equal when compiling"),
        }
    }

    /// Appends all elements of an array, converting them as [`Data::push`] does.
    pub(crate) fn append(&mut self, source: &Data) -> Fallible<()> {
        if self.element() == source.element() {
            self.copy(source, 0..source.len());
            return Ok(());
        }
        (0..source.len()).try_for_each(|offset| self.push(&source.get(offset)))
    }
}

/// An integer as an array stores it.
#[inline]
pub(crate) fn narrow(int: i128) -> Fallible<i64> {
    i64::try_from(int)
        .map_err(|_| fault(format!("overflow: {int} does not fit the 64 bits of an array element")))
}
