//! Following every computation, breadth first.

mod branch;
mod graph;
mod moves;
mod shape;

pub use graph::{Cut, Exploration, StateId};
pub use moves::{Move, Moves};
pub use shape::Shape;

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use crate::choose::Allowance;
use crate::simulation::{Options, Simulation};
use crate::step::RunError;
use crate::tuning::Tuning;
use branch::{Brancher, Fork, check_discrete};
use graph::Digest;
use shape::unfold;

/// Where a search gives up.
#[derive(Clone, Copy, Debug)]
pub struct Bounds<'a> {
    /// The most steps from the start.
    pub steps: Option<u64>,
    /// The most configurations.
    pub states: usize,
    /// Roughly the most bytes.
    pub memory: u64,
    /// Stop soon after this is set.
    pub interrupt: Option<&'a AtomicBool>,
    /// Kept at the number of configurations seen.
    pub progress: Option<&'a AtomicU64>,
}

impl Default for Bounds<'_> {
    fn default() -> Self {
        Bounds { steps: None, states: 10_000_000, memory: 4 << 30, interrupt: None, progress: None }
    }
}

/// The states that are expanded between two merges, and in one piece of that work.
const BATCH: usize = 1 << 14;
const PIECE: usize = 64;

/// What the states of one piece lead to.
#[derive(Default)]
struct Expansion {
    /// For each state, how many successors it has here and whether they are all.
    states: Vec<(usize, bool)>,
    /// A known state, or the length and digest of a shape in `shapes`.
    successors: Vec<Result<StateId, (usize, Digest)>>,
    shapes: Vec<u8>,
}

struct Search<'a> {
    bounds: &'a Bounds<'a>,
    options: Options,
    /// Bytes taken beside the graph by the batch in hand.
    spent: AtomicU64,
}

/// Follows every computation from where a simulation stands, whatever `choice first` would
/// prefer. Under `choice dcba` it follows those that have a chance.
///
/// # Errors
///
/// If some computation fails, or the system has objects with values.
#[tracing::instrument(skip_all)]
pub fn explore(start: &Simulation, bounds: &Bounds) -> Result<Exploration, RunError> {
    check_discrete(start.program(), start.steps())?;
    let mut graph = Exploration::new(start.clone());
    let shape = start.shape().0;
    graph.intern(&shape, graph.digest(&shape), StateId(0));
    // Packed contents are copied and shaped as they are.
    let options = Options { tuning: Tuning { crowd: 0, ..start.options.tuning }, ..start.options };
    let search = Search { bounds, options, spent: AtomicU64::new(0) };
    let mut brancher = Brancher::default();
    while graph.expanded() < graph.len() && graph.cut.is_none_or(|cut| cut == Cut::Steps) {
        let batch = graph.next_batch(BATCH);
        let depth = graph.depth(StateId(batch.start as u32));
        search.spent.store(0, Relaxed);
        let expansions = if batch.len() <= PIECE {
            vec![search.expand(&graph, &mut brancher, batch, depth)]
        } else {
            let pieces: Vec<_> = batch
                .clone()
                .step_by(PIECE)
                .map(|from| from..batch.end.min(from + PIECE))
                .collect();
            pieces
                .into_par_iter()
                .map_init(Brancher::default, |brancher, piece| {
                    search.expand(&graph, brancher, piece, depth)
                })
                .collect()
        };
        let stopped = search.stopped(&graph);
        for expansion in expansions {
            search.merge(&mut graph, expansion?, depth);
        }
        graph.cut = stopped.or(graph.cut);
        bounds.progress.inspect(|progress| progress.store(graph.len() as u64, Relaxed));
    }
    graph.finish();
    Ok(graph)
}

impl Search<'_> {
    fn stopped(&self, graph: &Exploration) -> Option<Cut> {
        if self.bounds.interrupt.is_some_and(|flag| flag.load(Relaxed)) {
            return Some(Cut::Interrupted);
        }
        (graph.bytes() + self.spent.load(Relaxed) > self.bounds.memory).then_some(Cut::Memory)
    }

    fn is_last(&self, depth: u64) -> bool {
        self.bounds.steps.is_some_and(|last| depth >= last)
    }

    fn expand(
        &self,
        graph: &Exploration,
        brancher: &mut Brancher,
        states: std::ops::Range<usize>,
        depth: u64,
    ) -> Result<Expansion, RunError> {
        let (start, mut expansion) = (graph.start(), Expansion::default());
        let program = start.program().exhaustive();

        // Threads report what they take in lumps, so as not to fight over the counter.
        let unreported = std::cell::Cell::new(0);
        let go_on = |bytes: usize| {
            unreported.update(|sum| sum + bytes as u64 + 1);
            unreported.get() < 1 << 12 || {
                self.spent.fetch_add(unreported.take(), Relaxed);
                self.stopped(graph).is_none()
            }
        };
        let step = start.steps() + depth + 1;
        let allowance = Allowance { choices: self.bounds.states, go_on: &go_on };
        let fork = Fork { program, options: &self.options, step, traced: false, allowance };
        // Digests only tell when the bound is sure to be passed.
        let mut new = hashbrown::HashSet::with_capacity(2 * states.len());
        let room = self.bounds.states.saturating_sub(graph.len());
        for state in states {
            let before = expansion.successors.len();
            let configuration =
                unfold(program, graph.shape_of(StateId(state as u32))).configuration;
            let complete = new.len() <= room
                && self.stopped(graph).is_none()
                && brancher.successors(&fork, configuration, |branch, shaper| {
                    let shape = shaper.shape(program, &branch.configuration, step);
                    let digest = graph.digest(shape);
                    match graph.find(shape, digest) {
                        Some(known) => expansion.successors.push(Ok(known)),
                        None if self.is_last(depth) => return ControlFlow::Break(()),
                        None => {
                            expansion.successors.push(Err((shape.len(), digest)));
                            expansion.shapes.extend_from_slice(shape);
                            new.insert(digest);
                        }
                    }
                    if go_on(32 + shape.len()) && new.len() <= room {
                        ControlFlow::Continue(())
                    } else {
                        ControlFlow::Break(())
                    }
                })?;
            expansion.states.push((expansion.successors.len() - before, complete));
        }
        Ok(expansion)
    }

    fn merge(&self, graph: &mut Exploration, expansion: Expansion, depth: u64) {
        let (mut shapes, mut successors) = (&expansion.shapes[..], expansion.successors.iter());
        let mut targets = Vec::new();
        for (count, mut complete) in expansion.states {
            let state = StateId(graph.expanded() as u32);
            for successor in successors.by_ref().take(count) {
                let target = successor.map(Some).unwrap_or_else(|(len, digest)| {
                    let shape = shapes.split_off(..len).expect("each new successor has its shape");
                    let full = graph.len() >= self.bounds.states.min(u32::MAX as usize);
                    if full {
                        graph.find(shape, digest)
                    } else {
                        Some(graph.intern(shape, digest, state))
                    }
                });
                complete &= target.is_some();
                targets.extend(target);
            }
            if !complete {
                graph.cut.get_or_insert(if self.is_last(depth) { Cut::Steps } else { Cut::States });
            }
            graph.close(&mut targets, complete);
        }
    }
}
