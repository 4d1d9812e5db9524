//! What regions hold, spelled only while it is being written.

use std::borrow::Cow;
use std::fmt::Display;

use serde::ser::{Serialize, SerializeMap, Serializer};
use vesicle_engine::{ObjectId, Program, RegionView, Spelled, Valued};

use crate::ValuedObject;

/// It serialises as [`Contents`](crate::Contents) does.
pub(crate) struct Held<'a> {
    program: &'a Program,
    /// By ascending id. A sum that passes `u64::MAX` has several entries.
    objects: Cow<'a, [(ObjectId, u64)]>,
    pub values: Vec<&'a Valued>,
}

fn merge(objects: &mut Vec<(ObjectId, u64)>) {
    objects.sort_by_key(|entry| entry.0);
    objects.dedup_by(|next, kept| {
        let sum = kept.1.checked_add(next.1).filter(|_| kept.0 == next.0);
        sum.map(|sum| kept.1 = sum).is_some()
    });
}

impl<'a> Held<'a> {
    /// What some regions hold together.
    pub fn of<'b: 'a>(
        program: &'a Program,
        regions: impl IntoIterator<Item = RegionView<'b>>,
    ) -> Self {
        let (mut objects, mut values, mut merged) = (Vec::new(), Vec::new(), 0);
        for region in regions {
            objects.extend(region.objects());
            values.extend(region.values());
            if merged == 0 {
                merged = objects.len();
            } else if objects.len() > 2 * merged {
                merge(&mut objects);
                merged = objects.len();
            }
        }
        if objects.len() > merged {
            merge(&mut objects);
        }
        Self { program, objects: objects.into(), values }
    }

    pub fn listed(
        program: &'a Program,
        objects: &'a [(ObjectId, u64)],
        values: &'a [Valued],
    ) -> Self {
        let mut objects = Cow::from(objects);
        if !objects.is_sorted_by_key(|entry| entry.0) {
            merge(objects.to_mut());
        }
        Self { program, objects, values: values.iter().collect() }
    }

    /// How many different objects there are, of either kind.
    pub fn len(&self) -> usize {
        self.objects.chunk_by(|a, b| a.0 == b.0).count() + self.values.len()
    }

    /// By name and then indices.
    pub fn objects(&self) -> impl Iterator<Item = (Spelled<'a>, u128)> {
        // Ids ascend within a family, so only whole families need sorting.
        let (mut families, mut rest) = (Vec::new(), &self.objects[..]);
        while let Some((name, arity, last)) = rest.first().map(|it| self.program.family_of(it.0)) {
            let (members, after) = rest.split_at(rest.partition_point(|each| each.0 <= last));
            families.push(((name, arity), members));
            rest = after;
        }
        families.sort_by_key(|(key, _)| *key);
        families.into_iter().flat_map(|(_, members)| members.chunk_by(|a, b| a.0 == b.0)).map(
            |same| {
                (self.program.object(same[0].0), same.iter().map(|each| u128::from(each.1)).sum())
            },
        )
    }

    pub fn valued(&self) -> impl Iterator<Item = ValuedObject> {
        self.values.iter().map(|object| ValuedObject::of(object))
    }

    /// Adds the counts to a JSON object under one key, and any values under another.
    pub fn add_to<M: SerializeMap>(&self, map: &mut M, keys: [&str; 2]) -> Result<(), M::Error> {
        map.serialize_entry(keys[0], &Objects(self))?;
        if self.values.is_empty() {
            return Ok(());
        }
        map.serialize_entry(keys[1], &Lazily(|| self.valued()))
    }
}

impl Serialize for Held<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        self.add_to(&mut map, ["objects", "values"])?;
        map.end()
    }
}

struct Objects<'a>(&'a Held<'a>);

impl Serialize for Objects<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.objects().map(|(object, count)| (Text(object), count)))
    }
}

struct Text<T>(T);

impl<T: Display> Serialize for Text<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

/// A list whose items are made one at a time.
pub(crate) struct Lazily<F>(pub F);

impl<F: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for Lazily<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}
