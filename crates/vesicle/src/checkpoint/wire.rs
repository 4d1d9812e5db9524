//! The bytes of a checkpoint: items in postcard's stable encoding, and a checksum of them all.

use std::io::{self, Write};

use serde::{Deserialize, Serialize};
use vesicle_model::Element;
use vesicle_values::{Array, Value};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

const BUFFER: usize = 1 << 16;

pub struct Writer<W> {
    out: W,
    buffer: Vec<u8>,
    checksum: Xxh3Default,
}

impl<W: Write> Writer<W> {
    pub fn new(out: W, opening: &str) -> Self {
        Self { out, buffer: opening.into(), checksum: Xxh3Default::new() }
    }

    #[inline]
    pub fn put(&mut self, item: impl Serialize) {
        postcard::to_io(&item, &mut self.buffer).expect("a vector takes any item");
    }

    /// Passes the items on, once there are enough of them.
    #[inline]
    pub fn spill(&mut self) -> io::Result<()> {
        if self.buffer.len() >= BUFFER {
            self.checksum.update(&self.buffer);
            self.out.write_all(&self.buffer)?;
            self.buffer.clear();
        }
        Ok(())
    }

    /// The checksum of the items so far.
    pub fn digest(&self) -> u64 {
        let mut checksum = self.checksum.clone();
        checksum.update(&self.buffer);
        checksum.digest()
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.buffer.extend(self.digest().to_le_bytes());
        self.out.write_all(&self.buffer)
    }
}

/// The bytes before the checksum, if it is right.
pub fn checked(bytes: &[u8]) -> Option<&[u8]> {
    let (items, checksum) = bytes.split_last_chunk()?;
    (xxh3_64(items) == u64::from_le_bytes(*checksum)).then_some(items)
}

/// Each method gives none if the bytes are not what a [`Writer`] would have put there.
pub struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    pub fn new(items: &'a [u8]) -> Self {
        Self(items)
    }

    #[inline]
    pub fn take<T: Deserialize<'a>>(&mut self) -> Option<T> {
        let item;
        (item, self.0) = postcard::take_from_bytes(self.0).ok()?;
        Some(item)
    }

    /// The bytes that are left.
    pub fn rest(&self) -> &'a [u8] {
        self.0
    }
}

#[derive(Serialize, Deserialize)]
enum Elements {
    Bools(Vec<bool>),
    Ints(Vec<i128>),
    Reals(Vec<f64>),
}

/// A value as its shape and its elements in row-major order. Reals keep every bit.
#[derive(Serialize, Deserialize)]
pub struct Flat {
    shape: Vec<usize>,
    elements: Elements,
}

impl Flat {
    pub fn of(value: &Value) -> Self {
        let elements = match value.ty().element() {
            Element::Bool => Elements::Bools(Vec::new()),
            Element::Int => Elements::Ints(Vec::new()),
            Element::Real => Elements::Reals(Vec::new()),
        };
        let shape = value.array().map(|array| array.shape().to_vec()).unwrap_or_default();
        let mut flat = Flat { shape, elements };
        flat.add(value, 0);
        flat
    }

    fn add(&mut self, value: &Value, depth: usize) {
        match (value, &mut self.elements) {
            (Value::Array(_) | Value::List(_), _) => {
                if self.shape.len() == depth {
                    self.shape.push(value.items().len());
                }
                value.items().for_each(|item| self.add(&item, depth + 1));
            }
            (_, Elements::Bools(bools)) => bools.push(*value == Value::Bool(true)),
            (_, Elements::Ints(ints)) => ints.extend(value.whole()),
            (_, Elements::Reals(reals)) => reals.extend(value.real()),
        }
    }

    pub fn into_value(self) -> Option<Value> {
        let Flat { shape, elements } = self;
        let size = shape.iter().try_fold(1, |size: usize, &axis| size.checked_mul(axis))?;
        Some(match elements {
            Elements::Bools(all) if all.len() == size => match shape[..] {
                [] => all[0].into(),
                _ => Array::from_bools(shape, all).into(),
            },
            Elements::Ints(all) if all.len() == size => match shape[..] {
                [] => all[0].into(),
                _ => {
                    let narrow = all.into_iter().map(|int| int.try_into().ok());
                    Array::from_ints(shape, narrow.collect::<Option<_>>()?).into()
                }
            },
            Elements::Reals(all) if all.len() == size => match shape[..] {
                [] => all[0].into(),
                _ => Array::from_reals(shape, all).into(),
            },
            _ => return None,
        })
    }
}
