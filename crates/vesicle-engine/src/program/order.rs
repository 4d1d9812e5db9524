//! Priority as a directed acyclic graph. Its closure is never stored: a long chain stays linear.

use std::sync::OnceLock;

use hashbrown::HashMap;
use petgraph::unionfind::UnionFind;

use super::alphabet::Indices;

/// A place in the order. An edge always leads to a higher number, from a rule to those below it.
pub(crate) type Vertex = u32;

/// The order among the rules of one label.
#[derive(Clone, Debug, Default)]
pub(crate) struct Order {
    /// Sorted.
    pub edges: Vec<(Vertex, Vertex)>,
    /// For each vertex, the first of the unbroken path through consecutive vertices that ends at it.
    pub chains: Vec<Vertex>,
    /// For each rule, if a priority names it: its vertex, and the most indices that one gives it.
    pub rules: Vec<Option<(Vertex, usize)>>,
    /// Vertices for `pick[3]`, which take precedence over the one for `pick`.
    pub instances: HashMap<(u32, Indices), Vertex>,
    /// See [`Self::part`].
    pub parts: OnceLock<Box<[Vertex]>>,
}

impl Order {
    /// A vertex that stands for all those that edges connect with this one.
    pub fn part(&self, vertex: Vertex) -> Vertex {
        let find = || {
            let mut parts = UnionFind::new(self.chains.len());
            self.edges.iter().for_each(|&(from, to)| _ = parts.union(from, to));
            parts.into_labeling().into()
        };
        self.parts.get_or_init(find)[vertex as usize]
    }

    pub fn ranks(&self, rule: u32) -> Option<(Vertex, usize)> {
        self.rules.get(rule as usize).copied().flatten()
    }

    pub fn vertex(&self, rule: u32, indices: &[i64]) -> Option<Vertex> {
        let (whole, depth) = self.ranks(rule)?;
        let named = |len| self.instances.get(&(rule, Indices::from(&indices[..len]))).copied();
        Some((1..=depth).rev().find_map(named).unwrap_or(whole))
    }

    /// The edges that lie on some path within `low..=high`, and maybe more.
    pub fn edges_between(
        &self,
        low: Vertex,
        high: Vertex,
    ) -> impl Iterator<Item = (Vertex, Vertex)> {
        let from = self.edges.partition_point(|edge| edge.0 < low);
        let leaving = self.edges[from..].iter().copied().take_while(move |edge| edge.0 < high);
        leaving.filter(move |edge| edge.1 <= high)
    }

    /// For each vertex up to `bottom`, whether it lies above it.
    pub fn above(&self, bottom: Vertex) -> Vec<bool> {
        let mut above = vec![false; bottom as usize + 1];
        let end = self.edges.partition_point(|edge| edge.0 < bottom);
        for &(from, to) in self.edges[..end].iter().rev() {
            above[from as usize] |= to == bottom || above.get(to as usize) == Some(&true);
        }
        above
    }
}
