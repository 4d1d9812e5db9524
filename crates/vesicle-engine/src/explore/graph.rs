//! The configurations that a search has seen, and the steps between them.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::moves::Move;
use super::shape::{Shape, unfold};
use crate::simulation::Simulation;
use crate::step::RunError;

/// A configuration of an [`Exploration`]. They are numbered breadth first, from the start's 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StateId(pub u32);

impl StateId {
    /// For tables that have an entry for each state.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A hash of a shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Digest(u32);

impl Digest {
    /// The table reads both ends of a hash.
    fn wide(self) -> u64 {
        u64::from(self.0).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }
}

/// Why a search is incomplete.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cut {
    /// Some computation goes on beyond the bound on steps.
    Steps,
    /// There are more configurations, or ways to make one step, than the bound.
    States,
    /// The bound on memory.
    Memory,
    /// The interrupt flag.
    Interrupted,
}

/// The graph of a system's computations. Configurations that differ only in the ids and order of
/// their membranes are one state; states are compared whole, not by hash.
#[derive(Debug)]
pub struct Exploration {
    start: Simulation,
    pub(super) cut: Option<Cut>,
    shapes: Vec<u8>,
    /// Where each state's shape starts, and the last one ends.
    shape_bounds: Vec<usize>,
    /// Each with the digest of its shape, so that growing reads no shapes.
    table: HashTable<(StateId, Digest)>,
    hasher: DefaultHashBuilder,
    /// The state from which each was first reached.
    parents: Vec<StateId>,
    /// The first state of each depth.
    depth_starts: Vec<usize>,
    edges: Vec<StateId>,
    /// As `shape_bounds`, for the states that have been expanded.
    edge_bounds: Vec<usize>,
    /// For each of those, whether all its successors are among its edges.
    closed: Vec<bool>,
}

impl Exploration {
    pub(super) fn new(start: Simulation) -> Exploration {
        Exploration {
            start,
            cut: None,
            shapes: Vec::new(),
            shape_bounds: vec![0],
            table: HashTable::new(),
            hasher: DefaultHashBuilder::default(),
            parents: Vec::new(),
            depth_starts: vec![0, 1],
            edges: Vec::new(),
            edge_bounds: vec![0],
            closed: Vec::new(),
        }
    }

    pub(super) fn shape_of(&self, state: StateId) -> &[u8] {
        &self.shapes[self.shape_bounds[state.index()]..self.shape_bounds[state.index() + 1]]
    }

    pub(super) fn digest(&self, shape: &[u8]) -> Digest {
        Digest(self.hasher.hash_one(shape) as u32)
    }

    pub(super) fn find(&self, shape: &[u8], digest: Digest) -> Option<StateId> {
        let is_it =
            |known: &(StateId, Digest)| known.1 == digest && self.shape_of(known.0) == shape;
        self.table.find(digest.wide(), is_it).map(|known| known.0)
    }

    pub(super) fn intern(&mut self, shape: &[u8], digest: Digest, parent: StateId) -> StateId {
        self.find(shape, digest).unwrap_or_else(|| {
            let state = StateId(self.len() as u32);
            self.shapes.extend_from_slice(shape);
            self.shape_bounds.push(self.shapes.len());
            self.parents.push(parent);
            self.table.insert_unique(digest.wide(), (state, digest), |known| known.1.wide());
            state
        })
    }

    pub(super) fn expanded(&self) -> usize {
        self.closed.len()
    }

    /// The next states to expand, all of one depth.
    pub(super) fn next_batch(&mut self, most: usize) -> Range<usize> {
        if self.depth_starts.last() == Some(&self.expanded()) {
            self.depth_starts.push(self.len());
        }
        self.expanded()..self.depth_starts[self.depth_starts.len() - 1].min(self.expanded() + most)
    }

    /// Gives the next state its edges, and empties `targets`.
    pub(super) fn close(&mut self, targets: &mut Vec<StateId>, complete: bool) {
        targets.sort_unstable();
        targets.dedup();
        self.edges.append(targets);
        self.edge_bounds.push(self.edges.len());
        self.closed.push(complete);
    }

    /// Ends the search, and frees what only it needs for those who analyse the graph.
    pub(super) fn finish(&mut self) {
        self.table = HashTable::new();
        if self.states().all(|state| !self.is_open(state)) {
            self.cut = None;
        }
    }

    /// Where the search began.
    pub fn start(&self) -> &Simulation {
        &self.start
    }

    /// Why the search stopped early; `None` if it is complete.
    pub fn cut(&self) -> Option<Cut> {
        self.cut
    }

    /// The number of configurations seen.
    #[expect(clippy::len_without_is_empty, reason = "there is always the start")]
    pub fn len(&self) -> usize {
        self.parents.len()
    }

    /// The memory that the graph takes.
    pub fn bytes(&self) -> u64 {
        let bounds = self.shape_bounds.len() + self.edge_bounds.len() + self.depth_starts.len();
        let states = self.parents.len() + self.edges.len();
        (self.shapes.len()
            + self.table.allocation_size()
            + self.closed.len()
            + 8 * bounds
            + 4 * states) as u64
    }

    /// Every state, nearest to the start first.
    pub fn states(&self) -> impl DoubleEndedIterator<Item = StateId> + use<> {
        (0..self.len() as u32).map(StateId)
    }

    /// The states that one step leads to, as far as they are known, ascending.
    pub fn successors(&self, state: StateId) -> &[StateId] {
        self.edge_bounds
            .get(state.index()..state.index() + 2)
            .map_or(&[], |bounds| &self.edges[bounds[0]..bounds[1]])
    }

    /// Whether it may have successors that the search did not see.
    pub fn is_open(&self, state: StateId) -> bool {
        self.closed.get(state.index()) != Some(&true)
    }

    /// The states that are known to halt, nearest to the start first.
    pub fn halting(&self) -> impl Iterator<Item = StateId> {
        self.states().filter(|&state| !self.is_open(state) && self.successors(state).is_empty())
    }

    /// The fewest steps that lead to a state.
    pub fn depth(&self, state: StateId) -> u64 {
        self.depth_starts.partition_point(|&first| first <= state.index()) as u64 - 1
    }

    /// A shortest path from the start to a state, with both ends.
    pub fn path(&self, state: StateId) -> Vec<StateId> {
        let back = |state: &StateId| (state.0 != 0).then(|| self.parents[state.index()]);
        let mut path: Vec<_> = std::iter::successors(Some(state), back).collect();
        path.reverse();
        path
    }

    /// The most steps that lead to each state; `None` for those on or behind a cycle.
    pub fn longest(&self) -> Vec<Option<u64>> {
        let mut waiting = vec![0u32; self.len()];
        self.edges.iter().for_each(|target| waiting[target.index()] += 1);
        let (mut longest, mut ready) =
            (vec![0; self.len()], Vec::from_iter((waiting[0] == 0).then_some(StateId(0))));
        while let Some(state) = ready.pop() {
            for &next in self.successors(state) {
                longest[next.index()] = longest[next.index()].max(longest[state.index()] + 1);
                waiting[next.index()] -= 1;
                ready.extend((waiting[next.index()] == 0).then_some(next));
            }
        }
        longest
            .into_iter()
            .zip(waiting)
            .map(|(steps, waiting)| (waiting == 0).then_some(steps))
            .collect()
    }

    /// A state to look at or go on from, as reached by a shortest path. Its membranes are
    /// numbered afresh.
    pub fn simulation(&self, state: StateId) -> Simulation {
        let configuration = unfold(self.start.program(), self.shape_of(state)).configuration;
        self.start.moved_to(configuration, self.start.steps() + self.depth(state))
    }

    /// The steps along a path from the start, with the membranes' ids as a run gives them.
    ///
    /// # Panics
    ///
    /// If the states are not a path of this graph.
    pub fn witness(&self, path: &[StateId]) -> impl Iterator<Item = Result<Move, RunError>> {
        path.iter().skip(1).scan(Some(self.start.clone()), |current, &state| {
            let found = current.take()?.move_to(&Shape(self.shape_of(state).to_vec()));
            let found = found.map(|found| found.expect("an edge of the graph is a step"));
            *current = found.as_ref().ok().map(|found| found.simulation.clone());
            Some(found)
        })
    }
}
