//! What a simulation and a record have in common: a configuration, and the step that led to it.

use std::hash::Hash;

use smallvec::SmallVec;
use vesicle_report::ValuedObject;

/// A membrane's id; none for the environment.
pub(crate) type Id = Option<u32>;

pub(crate) type Indices = SmallVec<[i64; 4]>;

/// Objects stay keys until they are shown, since most of a large run never is.
pub(crate) trait Moment {
    type Key: Copy + Ord + Hash;

    /// The steps made.
    fn number(&self) -> u64;
    /// The environment, then the membranes by id.
    fn regions(&self) -> Vec<Region>;
    fn holding(&self, region: Id) -> Holding<Self::Key>;
    /// Empty where a run begins.
    fn phases(&self) -> Vec<Phase<'_, Self::Key>>;
    fn spell(&self, key: Self::Key) -> (&str, Indices);
}

pub(crate) struct Region {
    pub id: Id,
    pub parent: Id,
    pub label: String,
    pub charge: String,
}

impl Region {
    pub fn environment() -> Self {
        Self { id: None, parent: None, label: "env".into(), charge: "0".into() }
    }
}

/// Equal multisets have their counts in the same order.
pub(crate) struct Holding<K> {
    pub counts: Vec<(K, u128)>,
    pub values: Vec<ValuedObject>,
}

pub(crate) struct Phase<'a, K> {
    pub name: Option<&'a str>,
    pub uses: Vec<Use<'a>>,
    pub changes: Vec<Change<K>>,
    pub events: Vec<Event<'a>>,
}

pub(crate) struct Use<'a> {
    pub region: Id,
    pub rule: usize,
    pub indices: &'a [i64],
    pub times: u64,
    pub partners: Vec<Id>,
}

pub(crate) struct Change<K> {
    pub region: Id,
    pub consumed: Holding<K>,
    pub produced: Holding<K>,
}

pub(crate) enum Event<'a> {
    Charged { region: Id },
    Dissolved { region: Id, label: String, heir: Id },
    Made { region: Id, by: &'a str },
}
