//! Nodes stored side by side, so that a file of a million rules needs few allocations.

use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::Index;

/// Holds fewer than 2^32 nodes, as a source has fewer bytes and the interpreter has limits.
#[derive(PartialEq)]
pub struct Arena<T>(Vec<T>);

/// One node of an arena.
#[derive(Clone, Copy, PartialEq)]
pub struct Id<T>(NonZeroU32, PhantomData<fn() -> T>);

/// Consecutive nodes of an arena.
#[derive(Clone, Copy, PartialEq)]
pub struct Slice<T> {
    start: u32,
    length: u32,
    node: PhantomData<fn() -> T>,
}

impl<T: Copy> Arena<T> {
    pub fn add(&mut self, node: T) -> Id<T> {
        self.0.push(node);
        Id(NonZeroU32::MIN.saturating_add(self.0.len() as u32 - 1), PhantomData)
    }

    pub fn add_all(&mut self, nodes: &[T]) -> Slice<T> {
        let start = self.0.len() as u32;
        self.0.extend_from_slice(nodes);
        Slice { start, length: nodes.len() as u32, node: PhantomData }
    }

    pub fn all(&self) -> &[T] {
        &self.0
    }
}

impl<T> Slice<T> {
    pub fn len(&self) -> usize {
        self.length as usize
    }

    pub fn is_empty(&self) -> bool {
        self.length == 0
    }
}

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Arena(Vec::new())
    }
}

impl<T> Default for Slice<T> {
    fn default() -> Self {
        Slice { start: 0, length: 0, node: PhantomData }
    }
}

impl<T> Index<Id<T>> for Arena<T> {
    type Output = T;

    fn index(&self, id: Id<T>) -> &T {
        &self.0[id.0.get() as usize - 1]
    }
}

impl<T> Index<Slice<T>> for Arena<T> {
    type Output = [T];

    fn index(&self, slice: Slice<T>) -> &[T] {
        &self.0[slice.start as usize..][..slice.len()]
    }
}
