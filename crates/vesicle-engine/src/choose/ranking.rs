//! The part of the priority orders that lies between the applicable instances.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::program::order::{Order, Vertex};

/// Where one membrane's vertices lie in a [`Ranking`].
#[derive(Clone, Copy)]
pub(crate) struct Section {
    low: Vertex,
    first: Vertex,
}

impl Section {
    pub fn place(self, vertex: Vertex) -> Vertex {
        vertex - self.low + self.first
    }
}

pub(crate) enum Standing<'a> {
    /// This vertex lies above all the others.
    Led(Vertex),
    Depths(Section, &'a [u32]),
}

impl Standing<'_> {
    pub fn is_on_top(&self, vertex: Option<Vertex>) -> bool {
        vertex.is_none_or(|vertex| match self {
            Standing::Led(top) => vertex == *top,
            Standing::Depths(section, depths) => depths[section.place(vertex) as usize] == 0,
        })
    }
}

#[derive(Debug, Default)]
pub(crate) struct Ranking {
    /// Sorted, and always to a higher number.
    edges: Vec<(Vertex, Vertex)>,
    len: u32,
    occupied: Vec<bool>,
    depths: Vec<u32>,
}

impl Ranking {
    pub fn clear(&mut self) {
        self.edges.clear();
        self.len = 0;
    }

    pub fn is_empty(&self) -> bool {
        self.edges.is_empty()
    }

    /// Adds what `order` has between `vertices`, unless they are all one.
    pub fn append(
        &mut self,
        order: &Order,
        vertices: impl Iterator<Item = Vertex>,
    ) -> Option<Section> {
        let (low, high) =
            vertices.fold((Vertex::MAX, 0), |(low, high), v| (low.min(v), high.max(v)));
        if low >= high {
            return None;
        }
        let section = Section { low, first: self.len };
        self.edges.extend(
            order.edges_between(low, high).map(|(a, b)| (section.place(a), section.place(b))),
        );
        self.len += high - low + 1;
        Some(section)
    }

    /// How `vertices` stand to each other, unless there are none.
    pub fn standing(
        &mut self,
        order: &Order,
        vertices: impl Iterator<Item = Vertex> + Clone,
    ) -> Option<Standing<'_>> {
        let (top, bottom) = (vertices.clone().min()?, vertices.clone().max()?);
        if order.chains[bottom as usize] <= top {
            return Some(Standing::Led(top));
        }
        self.clear();
        let section = self.append(order, vertices.clone())?;
        Some(Standing::Depths(section, self.depths(vertices.map(|vertex| section.place(vertex)))))
    }

    /// Adds another ranking, and returns by how much its vertices have moved.
    pub fn absorb(&mut self, other: &Ranking) -> Vertex {
        let offset = self.len;
        self.edges.extend(other.edges.iter().map(|(from, to)| (from + offset, to + offset)));
        self.len += other.len;
        offset
    }

    /// For each vertex, the length of the longest chain of `occupied` ones above it.
    pub fn depths(&mut self, occupied: impl Iterator<Item = Vertex>) -> &[u32] {
        self.occupied.clear();
        self.occupied.resize(self.len as usize, false);
        occupied.for_each(|vertex| self.occupied[vertex as usize] = true);
        self.depths.clear();
        self.depths.resize(self.len as usize, 0);
        for &(from, to) in &self.edges {
            let through = self.depths[from as usize] + u32::from(self.occupied[from as usize]);
            self.depths[to as usize] = through.max(self.depths[to as usize]);
        }
        &self.depths
    }

    /// For each vertex, whether one that was occupied in [`Self::depths`] lies below it.
    pub fn leaders(&self) -> Vec<bool> {
        let mut leads = vec![false; self.len as usize];
        for &(from, to) in self.edges.iter().rev() {
            leads[from as usize] |= leads[to as usize] || self.occupied[to as usize];
        }
        leads
    }

    fn successors(&self, vertex: Vertex) -> impl Iterator<Item = Vertex> {
        let from = self.edges.partition_point(|edge| edge.0 < vertex);
        self.edges[from..].iter().take_while(move |edge| edge.0 == vertex).map(|edge| edge.1)
    }

    /// The vertices below `top`.
    pub fn below(&self, top: Vertex) -> hashbrown::HashSet<Vertex> {
        let (mut below, mut open) = (hashbrown::HashSet::new(), vec![top]);
        while let Some(vertex) = open.pop() {
            open.extend(self.successors(vertex).filter(|&next| below.insert(next)));
        }
        below
    }

    /// The positions in `vertices`, taking each time the first that nothing left outranks.
    pub fn highest_first(&self, vertices: &[Option<Vertex>]) -> Vec<usize> {
        let len = self.len as usize;
        let mut residents = vec![Vec::new(); len];
        let mut ready = BinaryHeap::new();
        for (position, vertex) in vertices.iter().enumerate() {
            match vertex {
                Some(vertex) => residents[*vertex as usize].push(Reverse(position)),
                None => ready.push(Reverse(position)),
            }
        }
        let mut untaken: Vec<usize> = residents.iter().map(Vec::len).collect();
        let mut above = vec![0; len];
        self.edges.iter().for_each(|edge| above[edge.1 as usize] += 1);
        // A vertex is listed when nothing is left above it, and again when it is emptied.
        let mut open: Vec<Vertex> =
            (0..self.len).filter(|&vertex| above[vertex as usize] == 0).collect();
        let mut sequence = Vec::with_capacity(vertices.len());
        loop {
            while let Some(vertex) = open.pop() {
                ready.extend(residents[vertex as usize].drain(..));
                for next in self.successors(vertex).filter(|_| untaken[vertex as usize] == 0) {
                    above[next as usize] -= 1;
                    open.extend((above[next as usize] == 0).then_some(next));
                }
            }
            let Some(Reverse(position)) = ready.pop() else { return sequence };
            sequence.push(position);
            if let Some(vertex) = vertices[position] {
                untaken[vertex as usize] -= 1;
                open.extend((untaken[vertex as usize] == 0).then_some(vertex));
            }
        }
    }
}
