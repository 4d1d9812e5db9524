//! What one region holds, either open or, in a crowd of membranes, packed into bytes.

use std::ops::Range;

use super::multiset::{Entry, Multiset};
use super::values::Values;

#[derive(Clone, Debug, Default)]
pub(crate) struct Holdings {
    pub objects: Multiset,
    pub values: Values,
}

impl Holdings {
    /// The positions of one carrier's objects.
    pub fn carried(&self, carrier: usize) -> Range<usize> {
        self.values.carried(carrier)
    }
}

/// Packed, an entry takes a byte or so where an open one takes sixteen.
#[derive(Clone, Debug)]
pub(crate) enum Contents {
    /// For each entry, a byte with five bits of the gap from the last id and three of the count.
    /// Whichever does not fit is 31 or 0 there, and follows in LEB128.
    Packed(Vec<u8>),
    Open(Box<Holdings>),
}

impl Default for Contents {
    fn default() -> Self {
        Contents::Packed(Vec::new())
    }
}

impl Contents {
    pub fn new(mut holdings: Holdings, crowded: bool) -> Contents {
        let mut contents = Contents::default();
        contents.close(&mut holdings, crowded);
        contents
    }

    /// The row ascends, and has no zero.
    pub fn of_row(row: &[Entry]) -> Contents {
        let mut bytes = Vec::new();
        pack(row, &mut bytes);
        Contents::Packed(bytes)
    }

    /// The holdings, unpacked into `spare` if need be.
    #[inline]
    pub fn read<'a>(&'a self, spare: &'a mut Holdings) -> &'a Holdings {
        match self {
            Contents::Open(holdings) => holdings,
            Contents::Packed(bytes) => unpack_into(bytes, spare),
        }
    }

    pub fn into_holdings(mut self) -> Holdings {
        std::mem::take(self.open(&mut Holdings::default()))
    }

    /// As [`Self::read`]. A change is kept only if [`Self::close`] follows, with the same `spare`.
    #[inline]
    pub fn open<'a>(&'a mut self, spare: &'a mut Holdings) -> &'a mut Holdings {
        match self {
            Contents::Open(holdings) => holdings,
            Contents::Packed(bytes) => unpack_into(bytes, spare),
        }
    }

    #[inline]
    pub fn close(&mut self, spare: &mut Holdings, crowded: bool) {
        fn packable(holdings: &Holdings, crowded: bool) -> Option<&[Entry]> {
            holdings.objects.as_row().filter(|_| crowded && holdings.values.is_empty())
        }
        match self {
            Contents::Open(holdings) => {
                if let Some(row) = packable(holdings, crowded) {
                    *self = Contents::of_row(row);
                }
            }
            Contents::Packed(bytes) => match packable(spare, crowded) {
                Some(row) => pack(row, bytes),
                None => *self = Contents::Open(Box::new(std::mem::take(spare))),
            },
        }
    }

    /// The plain objects as bytes, packed into `spare` if need be.
    pub fn packed<'a>(&'a self, spare: &'a mut Vec<u8>) -> &'a [u8] {
        match self {
            Contents::Packed(bytes) => bytes,
            Contents::Open(holdings) => {
                match holdings.objects.as_row() {
                    Some(row) => pack(row, spare),
                    None => pack(&Vec::from_iter(holdings.objects.entries()), spare),
                }
                spare
            }
        }
    }

    pub fn count(&self, id: u64) -> u64 {
        match self {
            Contents::Open(holdings) => holdings.objects.count(id),
            Contents::Packed(bytes) => unpack(bytes)
                .find(|entry| entry.0 >= id)
                .filter(|entry| entry.0 == id)
                .map_or(0, |entry| entry.1),
        }
    }

    /// In ascending order.
    pub fn entries(&self) -> impl Iterator<Item = Entry> {
        let (bytes, open) = match self {
            Contents::Packed(bytes) => (&bytes[..], None),
            Contents::Open(holdings) => (&[][..], Some(holdings)),
        };
        unpack(bytes).chain(open.into_iter().flat_map(|holdings| holdings.objects.entries()))
    }

    /// The holdings, if they can have values.
    pub fn valued(&self) -> Option<&Holdings> {
        if let Contents::Open(holdings) = self { Some(holdings) } else { None }
    }

    pub fn values(&self) -> &Values {
        static NONE: Values = Values::NONE;
        self.valued().map_or(&NONE, |holdings| &holdings.values)
    }

    /// Roughly the nanoseconds that a step spends on these contents.
    #[inline]
    pub fn work(&self) -> u64 {
        match self {
            Contents::Open(holdings) => holdings.objects.work(),
            Contents::Packed(bytes) => 12 * bytes.len() as u64,
        }
    }

    /// Roughly the memory that they take.
    #[inline]
    pub fn bytes(&self) -> u64 {
        match self {
            Contents::Packed(bytes) => bytes.capacity() as u64,
            Contents::Open(holdings) => {
                let values = if holdings.values.is_empty() { 0 } else { holdings.values.bytes() };
                size_of::<Holdings>() as u64 + holdings.objects.bytes() + values
            }
        }
    }
}

/// The least gap and count that do not fit into an entry's first byte.
const LONG: Entry = (31, 8);

fn pack(row: &[Entry], bytes: &mut Vec<u8>) {
    let gaps =
        || row.iter().scan(0, |last, &(id, count)| Some((id - std::mem::replace(last, id), count)));
    bytes.clear();
    // Growing by doubling would waste a third of a crowd's memory.
    let long = gaps().filter(|&(gap, count)| gap >= LONG.0 || count >= LONG.1).count();
    bytes.reserve_exact(row.len() + 2 * long);
    for (gap, count) in gaps() {
        bytes.push((gap.min(LONG.0) << 3 | if count < LONG.1 { count } else { 0 }) as u8);
        if gap >= LONG.0 {
            write_number(bytes, gap);
        }
        if count >= LONG.1 {
            write_number(bytes, count);
        }
    }
}

#[inline]
fn unpack(bytes: &[u8]) -> impl Iterator<Item = Entry> {
    let (mut bytes, mut id) = (bytes.iter(), 0);
    std::iter::from_fn(move || {
        let first = u64::from(*bytes.next()?);
        id += if first >> 3 < LONG.0 { first >> 3 } else { read_number(&mut bytes)? };
        let count = if first & 7 > 0 { first & 7 } else { read_number(&mut bytes)? };
        Some((id, count))
    })
}

#[inline]
pub(crate) fn write_number(bytes: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

#[inline]
pub(crate) fn read_number(bytes: &mut std::slice::Iter<u8>) -> Option<u64> {
    let (mut number, mut shift) = (0, 0);
    loop {
        let byte = *bytes.next()?;
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(number);
        }
        shift += 7;
    }
}

fn unpack_into<'a>(bytes: &[u8], holdings: &'a mut Holdings) -> &'a mut Holdings {
    let row = holdings.objects.row_mut();
    row.clear();
    unpack(bytes).for_each(|entry| row.push(entry));
    holdings
}
