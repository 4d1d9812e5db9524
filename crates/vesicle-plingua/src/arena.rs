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
///
/// The start and the length are one word: reading two halves as a whole just after writing them
/// stalls the processor, and slices are passed on at every turn.
#[derive(Clone, Copy, PartialEq)]
#[repr(Rust, packed(4))]
pub struct Slice<T>(u64, PhantomData<fn() -> T>);

impl<T: Copy> Arena<T> {
    #[inline]
    pub fn add(&mut self, node: T) -> Id<T> {
        self.reserve(1);
        self.0.push(node);
        Id(NonZeroU32::MIN.saturating_add(self.0.len() as u32 - 1), PhantomData)
    }

    #[inline]
    pub fn add_all(&mut self, nodes: &[T]) -> Slice<T> {
        let start = self.0.len() as u64;
        self.reserve(nodes.len());
        // Most slices have a node or two, for which a call to copy them costs more than they do.
        for &node in nodes {
            self.0.push(node);
        }
        Slice(start << 32 | nodes.len() as u64, PhantomData)
    }

    /// Grows fourfold: room that is never touched costs nothing, and each move copies all.
    #[inline]
    pub fn reserve(&mut self, more: usize) {
        if self.0.capacity() - self.0.len() < more {
            self.0.reserve(more.max(3 * self.0.len()));
        }
    }

    /// With room for a little more than `nodes`.
    pub fn for_about(nodes: usize) -> Self {
        Arena(Vec::with_capacity(nodes + nodes / 16))
    }

    pub fn all(&self) -> &[T] {
        &self.0
    }

    pub fn all_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

impl<T> Slice<T> {
    pub fn len(&self) -> usize {
        self.0 as u32 as usize
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Arena(Vec::new())
    }
}

impl<T> Default for Slice<T> {
    fn default() -> Self {
        Slice(0, PhantomData)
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
        &self.0[(slice.0 >> 32) as usize..][..slice.len()]
    }
}
