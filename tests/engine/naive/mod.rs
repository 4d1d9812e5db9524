//! A slow, literal reading of the semantics, which shares nothing with the engine but the parser.
//!
//! Every rule instance is written out, and a step is found by testing multisets of uses against
//! the definition.

mod applicable;
mod apply;
mod choose;
mod configuration;
mod evaluate;
mod ground;
mod order;
mod rule;

use std::collections::BTreeMap;

pub use applicable::{Candidate, Situation};
pub use configuration::{Configuration, ENV, Membrane, Multiset, Region, Shape, Symbol, add};
pub use ground::GroundSystem;

/// Every configuration one step on, and none if the system has halted. `None` if a phase allows
/// more than `limit` choices, or takes too long to search.
pub fn successors(
    system: &GroundSystem,
    from: &Configuration,
    limit: usize,
) -> Option<BTreeMap<Shape, Configuration>> {
    let mut reached = vec![(from.clone(), false)];
    for phase in system.phases() {
        let mut next = Vec::new();
        for (configuration, moved) in &reached {
            let situation = Situation::new(system, configuration, phase);
            if situation.candidates.is_empty() {
                next.push((configuration.clone(), *moved));
            }
            for choice in situation.legal_choices()? {
                next.push((situation.apply(&choice).after, true));
            }
            if next.len() > limit {
                return None;
            }
        }
        reached = next;
    }
    let moved = reached.into_iter().filter(|(_, moved)| *moved);
    Some(moved.map(|(after, _)| (after.shape(), after)).collect())
}
