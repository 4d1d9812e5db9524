//! What a search of every computation has found.

use std::collections::HashMap;

use vesicle_engine::{Exploration, StateId};

use crate::cycle::lasso;
use crate::{Multiset, Witness};

/// One output, and the halting configurations that give it.
#[derive(Clone, Debug)]
pub struct Output {
    /// What the output regions hold.
    pub objects: Multiset,
    /// Positions in [`Survey::halting`], ascending.
    pub outcomes: Vec<usize>,
}

/// The answers that a graph of computations gives; `None` where a cut search cannot tell.
#[derive(Debug)]
pub struct Survey {
    graph: Exploration,
    halting: Vec<StateId>,
    outputs: Vec<Output>,
    lasso: Option<Vec<StateId>>,
}

impl Survey {
    /// Looks through a graph.
    pub fn of(graph: Exploration) -> Self {
        let halting: Vec<_> = graph.halting().collect();
        let mut groups: HashMap<Multiset, Vec<usize>> = HashMap::new();
        for (outcome, &state) in halting.iter().enumerate() {
            groups.entry(Multiset::of(graph.simulation(state).output())).or_default().push(outcome);
        }
        let mut outputs: Vec<_> =
            groups.into_iter().map(|(objects, outcomes)| Output { objects, outcomes }).collect();
        outputs.sort_by_key(|output| output.outcomes[0]);
        Survey { lasso: lasso(&graph, |_| true), graph, halting, outputs }
    }

    /// The configurations and the steps between them.
    pub fn graph(&self) -> &Exploration {
        &self.graph
    }

    /// Whether no bound cut the search short.
    pub fn is_complete(&self) -> bool {
        self.graph.cut().is_none()
    }

    /// The distinct halting configurations that were seen, nearest to the start first.
    pub fn halting(&self) -> &[StateId] {
        &self.halting
    }

    /// Their distinct outputs, in the same order.
    pub fn outputs(&self) -> &[Output] {
        &self.outputs
    }

    /// What was seen is so, but only a complete search shows that there is no such thing.
    fn exists(&self, is_seen: bool) -> Option<bool> {
        (is_seen || self.is_complete()).then_some(is_seen)
    }

    /// Whether no configuration has two different successors.
    pub fn is_deterministic(&self) -> Option<bool> {
        let forks = self.graph.states().any(|state| self.graph.successors(state).len() > 1);
        self.exists(forks).map(|forks| !forks)
    }

    /// Whether every computation halts, and all give one output.
    pub fn is_confluent(&self) -> Option<bool> {
        self.exists(self.outputs.len() > 1 || self.lasso.is_some()).map(|differ| !differ)
    }

    /// Whether some computation comes back to a configuration.
    pub fn has_cycles(&self) -> Option<bool> {
        self.exists(self.lasso.is_some())
    }

    /// The steps of the shortest computation, if one was seen to halt.
    pub fn shortest(&self) -> Option<u64> {
        self.halting.first().map(|&state| self.graph.depth(state))
    }

    /// The steps of the longest computation, if all are known to halt.
    pub fn longest(&self) -> Option<u64> {
        let all_halt = self.has_cycles() == Some(false);
        all_halt.then(|| self.graph.longest().into_iter().flatten().max()).flatten()
    }

    /// A shortest computation that leads to a configuration.
    pub fn witness(&self, state: StateId) -> Witness {
        Witness::along(&self.graph, &self.graph.path(state))
    }

    /// A computation up to where it first repeats a configuration.
    pub fn cycle(&self) -> Option<Witness> {
        self.lasso.as_ref().map(|path| Witness::along(&self.graph, path))
    }
}
