//! The objects with values that one region holds.

use std::cmp::Ordering;
use std::ops::{Index, Range};

use smol_str::SmolStr;
use vesicle_model::Diagnostic;
use vesicle_values::{Array, Carrier, Code, Rng, Value};

use super::list::List;
use crate::tuning::Tuning;

/// An object that carries a value.
#[derive(Clone, Debug, PartialEq)]
pub struct Valued {
    /// The declared name.
    pub name: SmolStr,
    /// The number, vector or matrix.
    pub value: Value,
    /// Its score, if the declaration names a function; lower is better.
    pub score: Option<f64>,
    pub(crate) carrier: usize,
}

impl Valued {
    /// Roughly the memory that one takes, if its value has this shape.
    fn bytes(shape: &[usize]) -> u64 {
        let array = if shape.is_empty() {
            0
        } else {
            size_of::<Array>() + 16 + 11 * shape.iter().product::<usize>()
        };
        // While a list of them grows and is sorted, each lies in memory several times.
        (4 * size_of::<Valued>() + array) as u64
    }

    pub(crate) fn bytes_of(carrier: &Carrier) -> u64 {
        Self::bytes(carrier.shape())
    }

    /// The objects that a product `z(code)` stands for.
    pub(crate) fn make(
        carriers: &[Carrier],
        carrier: usize,
        code: &Code,
        locals: &[Value],
        rng: &mut Rng,
    ) -> Result<impl ExactSizeIterator<Item = Valued> + use<>, Diagnostic> {
        let name = SmolStr::new(carriers[carrier].name());
        let values = carriers[carrier].make(code, locals, rng)?.into_iter();
        Ok(values.map(move |(value, score)| Valued { name: name.clone(), value, score, carrier }))
    }
}

fn order(a: &Valued, b: &Valued) -> Ordering {
    let score = |value: &Valued| value.score.unwrap_or(0.0);
    a.carrier.cmp(&b.carrier).then(score(a).total_cmp(&score(b)))
}

/// By carrier, then by score, then by arrival.
#[derive(Clone, Debug, Default)]
pub(crate) struct Values(List<Valued>);

impl Index<usize> for Values {
    type Output = Valued;

    #[inline]
    fn index(&self, position: usize) -> &Valued {
        &self.0[position]
    }
}

impl IntoIterator for Values {
    type Item = Valued;
    type IntoIter = std::vec::IntoIter<Valued>;

    fn into_iter(mut self) -> Self::IntoIter {
        std::mem::take(self.0.whole()).into_iter()
    }
}

impl Values {
    pub const NONE: Values = Values(List::Few(Vec::new()));

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.len() == 0
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Valued> + Clone {
        (0..self.0.len()).map(|position| &self[position])
    }

    /// The positions of one carrier's objects.
    pub fn carried(&self, carrier: usize) -> Range<usize> {
        let before = |carrier| self.0.rank(|value| value.carrier < carrier);
        before(carrier)..before(carrier + 1)
    }

    /// The first object of each carrier that has any, and how many it has.
    pub fn heads(&self) -> impl Iterator<Item = (&Valued, usize)> {
        let mut next = 0;
        std::iter::from_fn(move || {
            let first = (next < self.0.len()).then(|| &self[next])?;
            let alike = self.0.rank(|value| value.carrier <= first.carrier) - next;
            next += alike;
            Some((first, alike))
        })
    }

    /// Roughly the memory that they take. All objects of one carrier have one shape.
    #[inline(never)]
    pub fn bytes(&self) -> u64 {
        let each = |first: &Valued| Valued::bytes(first.value.array().map_or(&[], Array::shape));
        self.heads().map(|(first, alike)| alike as u64 * each(first)).sum()
    }

    /// Whether so many changes are made sooner one by one than in a pass over all.
    fn are_few(&self, changes: usize) -> bool {
        32 * changes < self.0.len()
    }

    /// The positions ascend strictly.
    pub fn remove(&mut self, positions: impl ExactSizeIterator<Item = usize>, tuning: &Tuning) {
        if self.are_few(positions.len()) {
            for (gone, position) in positions.enumerate() {
                self.0.remove_at(position - gone, tuning.page);
            }
        } else {
            let (mut position, mut taken) = (0.., positions.peekable());
            self.0.whole().retain(|_| taken.next_if_eq(&position.next().unwrap_or(0)).is_none());
        }
    }

    pub fn add(&mut self, arrivals: impl ExactSizeIterator<Item = Valued>, tuning: &Tuning) {
        if self.are_few(arrivals.len()) {
            let precede = |a: &Valued, b: &Valued| order(a, b).is_le();
            return arrivals.for_each(|value| self.0.insert_by(value, precede, tuning.page));
        }
        let (before, values) = (self.0.len(), self.0.whole());
        values.extend(arrivals);
        let (old, new) = values.split_at(before);
        let Some(best) = new.iter().min_by(|a, b| order(a, b)) else { return };
        // Those that go before all arrivals stay as they are.
        let settled = old.partition_point(|value| order(value, best).is_le());
        values[settled..].sort_by(order);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rand::{RngExt, SeedableRng};

    use super::{List, Rng, Tuning, Value, Valued, Values};

    #[test]
    fn values_lie_as_in_an_ordered_set() {
        let mut rng = Rng::seed_from_u64(1);
        let valued = |&(carrier, score, arrival): &(usize, u8, u32)| {
            let (value, score) = (Value::Real(arrival.into()), Some(score.into()));
            Valued { name: "z".into(), value, score, carrier }
        };
        for page in [1, 2, 7] {
            let (tuning, mut paged) = (Tuning { page, ..Tuning::EAGER }, 0);
            let (mut values, mut set, mut arrivals) = (Values::NONE, BTreeSet::new(), 0..);
            for turn in 0..1_000 {
                let most = if turn % 50 == 0 { 150 } else { 3 };
                let draw = |arrival| (rng.random_range(0..3), rng.random_range(0..9), arrival);
                let given = Vec::from_iter(arrivals.by_ref().take(turn % 2 + most / 2).map(draw));
                values.add(given.iter().map(valued), &tuning);
                set.extend(given);
                let draws = rng.random_range(0..=most);
                let taken = BTreeSet::from_iter((0..draws).map(|_| rng.random_range(0..set.len())));
                values.remove(taken.iter().copied(), &tuning);
                let mut positions = 0..;
                set.retain(|_| positions.next().is_some_and(|at| !taken.contains(&at)));
                assert!(values.iter().cloned().eq(set.iter().map(valued)));
                let listed = Vec::from_iter(set.iter());
                let kinds = listed.chunk_by(|a, b| a.0 == b.0);
                let heads = values.heads().map(|(first, alike)| (first.clone(), alike));
                assert!(heads.eq(kinds.map(|kind| (valued(kind[0]), kind.len()))));
                paged += usize::from(matches!(values.0, List::Many(_)));
            }
            assert!(paged > 500, "{paged}");
        }
    }
}
