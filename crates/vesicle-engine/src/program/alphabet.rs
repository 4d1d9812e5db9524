//! Object ids. A family is a block of ids, and a member's id is computed from its indices.

use std::fmt;

use smallvec::SmallVec;
use smol_str::SmolStr;

use crate::IndexMap;

/// The indices of an object, a label or a rule's instance.
pub type Indices = SmallVec<[i64; 3]>;

/// An object of one [`Program`](crate::Program). Ids of a family ascend in index order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(pub(crate) u64);

/// Ids are below this, so that sums of them fit an `i64`.
pub(crate) const ID_LIMIT: u64 = 1 << 62;

/// One index position of a family.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Axis {
    pub low: i64,
    pub extent: u64,
    pub stride: u64,
}

impl Axis {
    /// The index of the member that lies `offset` ids into its family.
    pub fn index(&self, offset: u64) -> i64 {
        self.low + (offset / self.stride % self.extent) as i64
    }
}

/// All objects of one name and number of indices, as a row-major box.
#[derive(Clone, Debug, Default)]
pub(crate) struct Family {
    pub first: u64,
    pub axes: Box<[Axis]>,
}

impl Family {
    pub fn last(&self) -> u64 {
        self.first + self.axes.first().map_or(0, |axis| axis.extent * axis.stride - 1)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Alphabet {
    /// In ascending order of ids.
    pub families: IndexMap<(SmolStr, usize), Family>,
}

impl Alphabet {
    /// The name and the family of an object.
    #[inline]
    pub fn family(&self, id: u64) -> (&str, &Family) {
        let position = self.families.partition_point(|_, family| family.first <= id) - 1;
        let ((name, _), family) = self.families.get_index(position).expect("just found");
        (name, family)
    }

    pub fn spell(&self, id: u64) -> Spelled<'_> {
        let (name, family) = self.family(id);
        let indices = family.axes.iter().map(|axis| axis.index(id - family.first)).collect();
        Spelled { name, indices }
    }

    pub fn find(&self, name: &str, indices: &[i64]) -> Option<u64> {
        let family = self.families.get(&(SmolStr::new(name), indices.len()))?;
        family.axes.iter().zip(indices).try_fold(family.first, |id, (axis, index)| {
            let offset = u64::try_from(index.checked_sub(axis.low)?).ok()?;
            (offset < axis.extent).then(|| id + offset * axis.stride)
        })
    }
}

/// An object or a label, which displays as in the DSL: `D[1,2]`. Ordered by name, then indices.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Spelled<'a> {
    pub(crate) name: &'a str,
    pub(crate) indices: Indices,
}

impl<'a> Spelled<'a> {
    /// The name of the family.
    pub fn name(&self) -> &'a str {
        self.name
    }

    /// Empty for a plain name.
    pub fn indices(&self) -> &[i64] {
        &self.indices
    }
}

impl fmt::Display for Spelled<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)?;
        for (position, index) in self.indices.iter().enumerate() {
            write!(f, "{}{index}", if position == 0 { '[' } else { ',' })?;
        }
        if self.indices.is_empty() { Ok(()) } else { f.write_str("]") }
    }
}
