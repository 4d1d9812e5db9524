//! What uses of rules compete for.

use smallvec::SmallVec;
use vesicle_model::Charge;

use crate::program::rule::quotient;

/// Something of one region that is used up, or agreed on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Resource {
    Object(u64),
    /// All objects with values of one name, by their number.
    Carrier(usize),
    /// One of the best of them, by its position.
    Value(usize),
    Group(usize),
    /// The one use of an instance marked `once`, by its number in the membrane.
    Once(usize),
    /// The one division or separation of a step.
    Split,
    Fate,
    Charge,
}

/// All uses in a step must take the same stance on a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Stance {
    Splits,
    Dissolves,
    Communicates,
    Becomes(Charge),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Claim {
    pub key: (u32, Resource),
    /// For one use; zero for a stance.
    pub need: u64,
    pub have: u64,
    pub stance: Option<Stance>,
}

pub(crate) type Claims = SmallVec<[Claim; 6]>;

impl Claim {
    pub fn copies(region: u32, resource: Resource, need: u64, have: u64) -> Claim {
        Claim { key: (region, resource), need, have, stance: None }
    }

    pub fn stance(region: u32, resource: Resource, stance: Stance) -> Claim {
        Claim { key: (region, resource), need: 0, have: 0, stance: Some(stance) }
    }

    /// Leaves one claim for each resource, or none if they contradict each other, and returns how
    /// many uses fit.
    pub fn merge(claims: &mut Claims) -> u64 {
        claims.sort_unstable_by_key(|claim| claim.key);
        let mut possible = true;
        claims.dedup_by(|later, kept| {
            let same = later.key == kept.key;
            if same {
                let (need, overflowed) = kept.need.overflowing_add(later.need);
                possible &= !overflowed && kept.stance == later.stance;
                kept.need = need;
            }
            same
        });
        if !possible {
            claims.clear();
            return 0;
        }
        claims.iter().map(|claim| quotient(claim.have, claim.need)).min().unwrap_or(u64::MAX)
    }
}
