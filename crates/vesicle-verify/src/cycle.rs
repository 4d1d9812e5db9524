//! Computations that never end.

use vesicle_engine::{Exploration, StateId};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mark {
    Fresh,
    OnPath,
    Done,
}

/// A path from the start, through allowed states only, whose last state is an earlier one again.
pub(crate) fn lasso(graph: &Exploration, allows: impl Fn(StateId) -> bool) -> Option<Vec<StateId>> {
    let mut marks = vec![Mark::Fresh; graph.len()];
    // Each state of the path, and how many of its successors have been tried.
    let mut path = Vec::from_iter(allows(StateId(0)).then_some((StateId(0), 0)));
    while let Some((state, tried)) = path.last_mut() {
        marks[state.index()] = Mark::OnPath;
        let Some(&next) = graph.successors(*state).get(*tried) else {
            marks[state.index()] = Mark::Done;
            path.pop();
            continue;
        };
        *tried += 1;
        match marks[next.index()] {
            Mark::OnPath => return Some(path.iter().map(|entry| entry.0).chain([next]).collect()),
            Mark::Fresh if allows(next) => path.push((next, 0)),
            _ => {}
        }
    }
    None
}
