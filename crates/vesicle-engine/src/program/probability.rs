//! A rule's probability, and the left side that puts it in a block.

use smallvec::SmallVec;
use vesicle_model::Charge;

use super::Labels;
use super::form::{General, locals};
use super::rule::{Place, Rule, Term};

#[derive(Clone, Debug)]
pub(crate) enum Probability {
    Fixed(f64),
    Computed(General),
}

/// All that makes an instance applicable, as numbers. Instances with equal ones form a block.
pub(crate) type LeftSide = SmallVec<[u64; 8]>;

impl Rule {
    /// 1 for a rule that has none. What rounding has left of a zero is zero.
    #[inline]
    pub fn probability(&self, variables: &[i64]) -> f64 {
        let chance = match &self.extras().probability {
            None => return 1.0,
            Some(Probability::Fixed(chance)) => *chance,
            Some(Probability::Computed(General { code, width, .. })) => {
                let value = code.eval(&locals(&variables[..*width]), None).ok();
                value.and_then(|value| value.real()).expect("the compiler checked every instance")
            }
        };
        if chance < 1e-15 { 0.0 } else { chance }
    }

    /// With the `partners` of the links that draw, if any are given.
    pub fn left_side(&self, labels: &Labels, variables: &[i64], partners: &[i64]) -> LeftSide {
        let charge = |when: Option<Charge>| when.map_or(0, |charge| charge as u64 + 1);
        let part = |head: [u64; 2], terms: &[Term]| {
            let mut sums = SmallVec::<[(u64, u64); 4]>::new();
            for (object, count) in
                terms.iter().map(|term| term.eval(variables)).filter(|term| term.1 > 0)
            {
                match sums.binary_search_by_key(&object, |sum| sum.0) {
                    Ok(at) => sums[at].1 = sums[at].1.saturating_add(count),
                    Err(at) => sums.insert(at, (object, count)),
                }
            }
            let sums = sums.iter().flat_map(|&(object, count)| [object, count]).chain([u64::MAX]);
            head.into_iter().chain(sums).collect::<LeftSide>()
        };
        let mut parts = SmallVec::<[LeftSide; 2]>::new();
        parts.extend(
            self.guards.iter().map(|guard| part([0, guard.inhibits.into()], &guard.need.terms)),
        );
        for (number, link) in self.links.iter().filter(|link| link.draws).enumerate() {
            let label =
                link.place.label().map(|label| u64::from(label.eval(labels, variables).0) + 3);
            let place = label.unwrap_or(if matches!(link.place, Place::Parent) { 1 } else { 2 });
            let mut drawn = part([place, charge(link.when)], &link.consumed);
            drawn.extend(partners.get(number).map(|&partner| partner as u64));
            parts.push(drawn);
        }
        parts.sort_unstable();
        part([0, charge(self.when)], &self.consumed.terms)
            .into_iter()
            .chain(parts.into_iter().flatten())
            .collect()
    }
}
