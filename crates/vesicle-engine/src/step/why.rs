//! What keeps a rule from being used.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use vesicle_model::{Charge, Choice, Mode};

use super::found::{Found, Instance};
use super::site::{Moment, Site};
use super::{Configuration, Holdings};
use crate::choose::Contest;
use crate::program::alphabet::{Indices, ObjectId};
use crate::program::nest::Nest;
use crate::program::rule::{Link, Place, Rule, Term};
use crate::program::{LabelId, RuleId};
use crate::view::Region;

/// Too few copies of an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shortage {
    /// Where they are needed.
    pub region: Region,
    /// The object.
    pub object: ObjectId,
    /// How many one use needs.
    pub need: u64,
    /// How many there are.
    pub have: u64,
}

/// One reason why an instance of a rule is not used.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// An object that it consumes is missing.
    Missing(Shortage),
    /// No member of the family after `each` is there; this is the first that could be.
    NoMember(ObjectId),
    /// An object of a promoter is missing.
    Promoter(Shortage),
    /// This inhibitor is there. It is empty if it names only objects with values.
    Inhibitor(Vec<(ObjectId, u64)>),
    /// The objects with values that it takes or reads are not there.
    NoValues,
    /// A membrane has the wrong charge.
    Charge {
        /// The rule's own membrane, or one that it names.
        region: Region,
        /// What the rule needs.
        need: Charge,
        /// What the membrane has.
        have: Charge,
    },
    /// No membrane fits a place that it names: a label, or else a child or the parent.
    NoTarget(Option<LabelId>),
    /// It would dissolve an outermost membrane.
    Root,
    /// Its own parts exclude each other, or its group allows no use.
    Impossible,
    /// A higher rule is applicable (strong priority), or leaves it nothing (weak priority).
    Outranked {
        /// The higher rule.
        rule: RuleId,
        /// Its instance.
        indices: Indices,
        /// Whether the priority is weak. Then some third rule might still starve the higher one.
        weakly: bool,
    },
}

/// An instance of a rule, and all that keeps it from being used; nothing if it can be.
pub type Verdict = (Indices, Vec<Obstacle>);

impl Configuration {
    /// See [`Simulation::why`](crate::Simulation::why).
    pub fn why(
        &self,
        moment: Moment,
        region: u32,
        id: RuleId,
        prefix: &[i64],
        most: usize,
        interrupt: Option<&AtomicBool>,
    ) -> Option<Vec<Verdict>> {
        let kind = moment.program.kind(self.tree.node(region).label);
        let (position, rule) = (0..).zip(&kind.rules).find(|(_, rule)| rule.id == id)?;
        let (moment, mut spare) = (Moment { phase: rule.phase, ..moment }, Holdings::default());
        let site = self.site(&moment, region, &mut spare);
        let (rivals, mut verdicts) = (site.rivals(position), Vec::new());
        // A filter can reject instances for a long time, and an interrupt is to be seen meanwhile.
        let loops = Nest { filter: None, ..rule.nest.clone() };
        let _ = loops.for_each_within(&mut site.bindings(), &loops.fixing(prefix), |variables| {
            if rule.nest.admits(variables) {
                let obstacles = site.obstacles(position, variables, &rivals);
                verdicts.push((loops.indices(variables).into(), obstacles));
            }
            let go_on = verdicts.len() < most && interrupt.is_none_or(|flag| !flag.load(Relaxed));
            if go_on { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        verdicts.sort_by(|a: &Verdict, b| a.0.cmp(&b.0));
        Some(verdicts)
    }
}

impl Site<'_> {
    /// The applicable instances of the rules that a priority names, one by one.
    fn rivals(&self, position: u32) -> Found {
        let mut found = Found::default();
        if self.order.ranks(position).is_some() {
            let ranked = (0..).zip(&self.kind.rules).filter(|(other, rule)| {
                rule.phase == self.moment.phase && self.order.ranks(*other).is_some()
            });
            // Too many instances only leave the list short.
            ranked.for_each(|(other, _)| _ = self.search(other, &mut self.bindings(), &mut found));
            found.contested.append(&mut found.certain);
            found.sort_contested(self);
        }
        found
    }

    fn shortages(&self, region: u32, terms: &[Term], variables: &[i64]) -> Vec<Shortage> {
        let mut needs = std::collections::BTreeMap::<u64, u64>::new();
        for (object, count) in terms.iter().map(|term| term.eval(variables)) {
            let need = needs.entry(object).or_default();
            *need = need.saturating_add(count);
        }
        let counted = needs
            .into_iter()
            .filter(|(object, _)| !self.moment.program.is_supplied(region, *object));
        let all = counted.map(|(object, need)| Shortage {
            region: region.into(),
            object: ObjectId(object),
            need,
            have: self.count(region, object),
        });
        all.filter(|shortage| shortage.have < shortage.need).collect()
    }

    fn wrong_charge(&self, region: u32, need: Option<Charge>) -> Option<Obstacle> {
        let have = self.tree.node(region).charge;
        need.filter(|&need| need != have).map(|need| Obstacle::Charge {
            region: region.into(),
            need,
            have,
        })
    }

    /// The obstacles of the partner that has the fewest.
    fn link_obstacles(&self, link: &Link, variables: &[i64]) -> Vec<Obstacle> {
        let of_partner = |partner| {
            let missing = self
                .shortages(partner, &link.consumed, variables)
                .into_iter()
                .map(Obstacle::Missing);
            self.wrong_charge(partner, link.when).into_iter().chain(missing).collect()
        };
        let label = Place::label(&link.place)
            .map(|label| label.eval(&self.moment.program.labels, variables));
        self.partners(link, variables)
            .iter()
            .map(of_partner)
            .min_by_key(Vec::len)
            .unwrap_or(vec![Obstacle::NoTarget(label)])
    }

    fn obstacles(&self, position: u32, variables: &[i64], rivals: &Found) -> Vec<Obstacle> {
        let rule = self.rule(position);
        let mut obstacles = Vec::from_iter(self.wrong_charge(self.region, rule.when));
        obstacles.extend(
            self.shortages(self.region, &rule.consumed.terms, variables)
                .into_iter()
                .map(Obstacle::Missing),
        );
        let empty = rule.extras().each.iter().filter(|each| {
            each.lanes(variables).all(|lane| self.holdings.objects.least(lane).is_none())
        });
        obstacles
            .extend(empty.map(|each| Obstacle::NoMember(ObjectId(each.corner.eval(variables).0))));
        for guard in rule.guards.iter().filter(|guard| !self.holds(guard, variables)) {
            let shortages = self.shortages(self.region, &guard.need.terms, variables);
            if guard.inhibits {
                let objects = guard.need.terms.iter().map(|term| term.eval(variables));
                obstacles.push(Obstacle::Inhibitor(
                    objects.map(|(object, count)| (ObjectId(object), count)).collect(),
                ));
            } else if shortages.is_empty() {
                obstacles.push(Obstacle::NoValues);
            }
            obstacles.extend(shortages.into_iter().map(Obstacle::Promoter));
        }
        obstacles.extend(rule.links.iter().flat_map(|link| self.link_obstacles(link, variables)));
        obstacles
            .extend((rule.dissolves() && self.tree.is_root(self.region)).then_some(Obstacle::Root));
        let mut own = Found::default();
        self.attempt(position, variables, &mut own);
        if obstacles.is_empty() && own.is_empty() {
            obstacles.push(if rule.extras().binders.is_empty() {
                Obstacle::Impossible
            } else {
                Obstacle::NoValues
            });
        }
        obstacles
            .extend(self.outranking(position, rule, variables, rivals).filter(|_| !own.is_empty()));
        obstacles
    }

    fn outranking(
        &self,
        position: u32,
        rule: &Rule,
        variables: &[i64],
        rivals: &Found,
    ) -> Option<Obstacle> {
        let (indices, numbers) = (rule.nest.indices(variables), &rivals.numbers);
        let above = self.order.above(self.order.vertex(position, indices)?);
        let is_above = |other: &Instance| {
            other
                .vertex(self, numbers)
                .is_some_and(|vertex| above.get(vertex as usize) == Some(&true))
        };
        let indices_of = |other: &Instance| other.indices(self.rule(other.rule), numbers);
        let mut higher = *rivals.instances().find(|other| is_above(other))?;
        let weakly = self.moment.program.ranks_in_contest();
        if weakly {
            let is_own = |other: &Instance| other.rule == position && indices_of(other) == indices;
            let bids: Vec<_> = rivals
                .contested
                .iter()
                .copied()
                .filter(|other| is_above(other) || is_own(other))
                .collect();
            let mut contest = Contest::default();
            self.enter(&bids, numbers, &mut contest);
            contest.choose(Mode::Maximal, Choice::First, usize::MAX, || {
                unreachable!("`first` draws nothing")
            });
            let mut used = bids
                .iter()
                .zip(contest.outcome())
                .filter(|(_, times)| *times > 0)
                .map(|(bid, _)| bid);
            higher = *used.clone().find(|_| !used.any(is_own))?;
        }
        Some(Obstacle::Outranked {
            rule: self.rule(higher.rule).id,
            indices: indices_of(&higher).into(),
            weakly,
        })
    }
}
