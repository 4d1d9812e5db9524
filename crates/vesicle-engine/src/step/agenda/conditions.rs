//! What an instance's being applicable rests on, as bounds on numbers that can be watched.

use smallvec::SmallVec;
use vesicle_model::Charge;

use super::Scene;
use super::stalls::Stalls;
use crate::choose::{Claim, Claims, Resource};
use crate::program::LabelId;
use crate::program::rule::{Guard, Link, Place, Rule, Selection};
use crate::step::claims::bound_links;
use crate::step::{Configuration, Site};
use crate::store::ENVIRONMENT;

/// A number in a configuration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Subject {
    Stock(u32, Resource),
    /// 1 while the region has the charge.
    Charged(u32, Charge),
    /// How many children a region has, with one label or with any.
    Children(u32, Option<LabelId>),
    Population(LabelId),
    /// Changes whenever a label's membranes, or its roots, become or cease to be a throng.
    Crowd(LabelId),
    /// How many cells a stall has, whether that is one, and whether a cell is among them.
    Market(u32),
    Alone(u32),
    Offers(u32, u32),
    /// No number, but it changes whenever the region does.
    Contents(u32),
}

impl Subject {
    pub fn read(self, scene: Scene, stalls: &Stalls) -> u64 {
        let (Configuration { tree, contents }, program) =
            (scene.configuration, scene.moment.program);
        match self {
            Subject::Stock(region, Resource::Object(object)) => {
                contents[region as usize].count(object)
            }
            Subject::Stock(region, Resource::Carrier(carrier)) => {
                let held = contents[region as usize].valued();
                held.map_or(0, |held| held.carried(carrier).len() as u64)
            }
            Subject::Stock(_, Resource::Group(group)) => program.group_bounds[group],
            Subject::Stock(..) | Subject::Contents(_) => 1,
            Subject::Charged(region, charge) => (tree.node(region).charge == charge).into(),
            Subject::Children(region, label) => tree.child_count(region, label) as u64,
            Subject::Population(label) => tree.population(label) as u64,
            Subject::Crowd(label) => {
                let capped = |count: usize| count.min(scene.moment.tuning.throng + 2) as u64;
                capped(tree.population(label)) << 32 | capped(tree.roots(label).len())
            }
            Subject::Market(stall) => stalls.cells(stall).len() as u64,
            Subject::Alone(stall) => (stalls.cells(stall).len() == 1).into(),
            Subject::Offers(stall, cell) => stalls.rank(stall, cell).is_ok().into(),
        }
    }
}

/// What it means that a subject reaches some number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Role {
    /// It must, and a use takes that much.
    Claim,
    Need,
    /// It must, and is the market in which a partner is sought.
    Seek,
    /// Not all those of the inhibitor with this number may.
    Ban(u32),
}

impl Role {
    /// Of the inhibitor that a seeker is the only cell in its market.
    pub const ALONE: Role = Role::Ban(u32::MAX);
}

pub(super) type Conditions = SmallVec<[(Subject, u64, Role); 8]>;

/// Subjects whose every change gives an instance other variants or conditions.
pub(super) type Grounds = SmallVec<[Subject; 4]>;

impl Rule {
    /// Whether what a use takes depends on what is there.
    fn takes_lists(&self) -> bool {
        let mut taken = self.extras().binders.iter().filter(|binder| binder.takes());
        !self.extras().each.is_empty() || taken.any(|it| !matches!(it.selection, Selection::One))
    }
}

impl Site<'_> {
    /// How many membranes fit a link, where one subject tells that.
    fn count_of(&self, link: &Link, variables: &[i64]) -> Option<Subject> {
        let label = link.place.label().map(|it| it.eval(&self.moment.program.labels, variables));
        match link.place {
            Place::Child(_) => Some(Subject::Children(self.region, label)),
            Place::Anywhere(_) => label.map(Subject::Population),
            Place::Parent | Place::Neighbour(_) => None,
        }
    }

    /// The subject that must not be zero, if that is all that a link asks. The rules of a block
    /// must have the same conditions, wherever they send.
    fn mere_need(&self, rule: &Rule, link: &Link, variables: &[i64]) -> Option<Subject> {
        self.count_of(link, variables)
            .filter(|_| !link.bound && rule.extras().probability.is_none())
    }

    /// The link that chooses among partners, if the structure bears on the rule in no other way.
    pub(super) fn lone_choice(&self, rule: &Rule, variables: &[i64]) -> Option<usize> {
        let mut open = rule.links.iter().enumerate().filter(|(_, link)| {
            !link.place.is_unique() && self.mere_need(rule, link, variables).is_none()
        });
        let lone = open.next().filter(|it| it.1.bound && open.next().is_none());
        lone.filter(|_| !rule.takes_lists()).map(|it| it.0)
    }

    /// The conditions that all variants of an instance have, or `None` if it has no variant. A
    /// change of this membrane's parent or label, or of its parent's label, is not among the grounds.
    pub(super) fn conditions(
        &self,
        rule: &Rule,
        variables: &[i64],
        is_in_throng: bool,
        grounds: &mut Grounds,
    ) -> Option<Conditions> {
        let is_barred = rule.cap == 0
            || rule.dissolves() && self.tree.is_root(self.region)
            || rule.probability(variables) <= 0.0;
        if is_barred {
            return None;
        }
        let mut conditions = Conditions::new();
        conditions.extend(rule.when.map(|it| (Subject::Charged(self.region, it), 1, Role::Need)));
        for (number, guard) in (0..).zip(&rule.guards) {
            let role = if guard.inhibits { Role::Ban(number) } else { Role::Need };
            match self.guarded(guard, variables) {
                Some(needs) if needs.is_empty() && guard.inhibits => return None,
                Some(needs) => conditions.extend(
                    needs.iter().map(|it| (Subject::Stock(it.key.0, it.key.1), it.need, role)),
                ),
                None if guard.inhibits => {}
                None => return None,
            }
        }
        for link in &rule.links {
            match self.mere_need(rule, link, variables) {
                Some(count) => conditions.push((count, 1, Role::Need)),
                None => self.find_partners(link, variables, is_in_throng && link.bound, grounds)?,
            }
        }
        grounds.extend(rule.takes_lists().then_some(Subject::Contents(self.region)));
        Some(conditions)
    }

    /// What a guard looks for, unless no region can hold that much.
    fn guarded(&self, guard: &Guard, variables: &[i64]) -> Option<Claims> {
        let objects = guard.need.terms.iter().map(|term| term.eval(variables));
        let objects = objects.filter(|term| term.1 > 0).map(|it| (Resource::Object(it.0), it.1));
        let needs = objects.chain(guard.carriers.iter().map(|&it| (Resource::Carrier(it), 1)));
        let mut needs: Claims =
            needs.map(|(it, need)| Claim::copies(self.region, it, need, u64::MAX)).collect();
        (Claim::merge(&mut needs) > 0).then_some(needs)
    }

    /// `None` if a link has no partner. Who is in a throng does not matter, only that it is one.
    fn find_partners(
        &self,
        link: &Link,
        variables: &[i64],
        is_throng: bool,
        grounds: &mut Grounds,
    ) -> Option<()> {
        let label = link.place.label().map(|it| it.eval(&self.moment.program.labels, variables));
        if matches!(link.place, Place::Neighbour(_)) && !link.place.is_unique() {
            let among_roots = self.tree.is_root(self.region) && !is_throng;
            let homes = [self.region].into_iter().chain(among_roots.then_some(ENVIRONMENT));
            grounds.extend(homes.map(|home| Subject::Children(home, label)));
        }
        grounds.extend(if is_throng {
            label.map(Subject::Crowd)
        } else {
            self.count_of(link, variables)
        });
        let partners = self.partners(link, variables).len();
        // With more of its own label, the membrane may be in a throng.
        let is_one_end = link.bound && link.place.is_afar() && partners > self.moment.tuning.throng;
        grounds.extend(is_one_end.then_some(Subject::Crowd(self.label)));
        (partners > 0).then_some(())
    }

    /// Adds the conditions of one variant, given its claims and how often they fit. Returns whether
    /// they can be met.
    pub(super) fn variant_conditions(
        &self,
        rule: &Rule,
        variant: &[i64],
        (claims, fit): (&Claims, u64),
        conditions: &mut Conditions,
        grounds: &mut Grounds,
    ) -> bool {
        for (link, partner) in bound_links(rule, variant) {
            conditions.extend(link.when.map(|it| (Subject::Charged(partner, it), 1, Role::Need)));
            grounds.extend(rule.takes_lists().then_some(Subject::Contents(partner)));
        }
        let counted = claims.iter().filter(|claim| claim.need > 0);
        conditions
            .extend(counted.map(|it| (Subject::Stock(it.key.0, it.key.1), it.need, Role::Claim)));
        fit > 0 || !claims.is_empty() && !rule.takes_lists()
    }
}
