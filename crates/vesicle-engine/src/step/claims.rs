//! What one use of an instance takes, in any region: the common currency of every conflict.

use smallvec::SmallVec;
use vesicle_model::Charge;

use super::found::Instance;
use super::site::Site;
use crate::choose::{Claim, Claims, Contest, Resource, Stance};
use crate::program::rule::{Rule, Selection, Term};
use crate::store::Valued;

/// In a variant, a link whose partner is not part of the choice, or a binder of a list.
const OPEN: i64 = -1;

/// For each binder, its region and the positions of its objects there.
type Selected = SmallVec<[(u32, Vec<usize>); 2]>;

impl Site<'_> {
    /// Passes each way to pick partners and objects with values that fits, and how often.
    pub fn for_each_variant(
        &self,
        rule: &Rule,
        variables: &[i64],
        mut visit: impl FnMut(&[i64], u64),
    ) {
        let mut claims = Claims::new();
        self.extend_variant(rule, variables, &mut SmallVec::new(), &mut |variant| {
            let times = self.claim(rule, variables, variant, &mut claims).min(rule.cap);
            if times > 0 {
                visit(variant, times);
            }
        });
    }

    fn extend_variant(
        &self,
        rule: &Rule,
        variables: &[i64],
        variant: &mut SmallVec<[i64; 4]>,
        visit: &mut dyn FnMut(&[i64]),
    ) {
        let position = variant.len();
        if position == rule.variant_len() {
            return visit(variant);
        }
        let binder =
            position.checked_sub(rule.links.len()).map(|binder| &rule.extras().binders[binder]);
        let region = binder.map(|binder| self.region_of(binder.link, variant));
        let mut choose = |value: i64| {
            variant.push(value);
            self.extend_variant(rule, variables, variant, visit);
            variant.pop();
        };
        match (rule.links.get(position), binder.zip(region)) {
            (Some(link), _) if link.bound => {
                let charged =
                    |partner: &u32| link.when.is_none_or(|c| c == self.tree.node(*partner).charge);
                self.partners(link, variables)
                    .iter()
                    .filter(charged)
                    .for_each(|partner| choose(partner.into()));
            }
            (_, Some((binder, region)))
                if binder.takes && matches!(binder.selection, Selection::One) =>
            {
                let carried = self.valued(region).map_or(0..0, |held| held.carried(binder.carrier));
                carried.for_each(|position| choose(position as i64));
            }
            _ => choose(OPEN),
        }
    }

    fn region_of(&self, link: Option<usize>, variant: &[i64]) -> u32 {
        link.map_or(self.region, |link| variant[link] as u32)
    }

    /// Lists take from what single objects and earlier lists of the rule have left.
    fn select(&self, rule: &Rule, variables: &[i64], variant: &[i64]) -> Selected {
        let binders = &rule.extras().binders;
        let picks = &variant[variant.len() - binders.len()..];
        let single = |pick: &i64| usize::try_from(*pick).ok().into_iter().collect();
        let mut selected: Selected = binders
            .iter()
            .zip(picks)
            .map(|(binder, pick)| (self.region_of(binder.link, variant), single(pick)))
            .collect();
        for (number, binder) in
            binders.iter().enumerate().filter(|(number, _)| picks[*number] == OPEN)
        {
            let region = selected[number].0;
            let most = match &binder.selection {
                Selection::One => 1,
                Selection::All => usize::MAX,
                Selection::Best(count) => count.eval(variables) as usize,
            };
            let rivals = selected.iter().zip(binders).filter(|(other, rival)| {
                binder.takes && rival.takes && other.0 == region && rival.carrier == binder.carrier
            });
            let left = |position: &usize| {
                rivals.clone().all(|(other, _)| other.1.binary_search(position).is_err())
            };
            let carried = self.valued(region).map_or(0..0, |held| held.carried(binder.carrier));
            selected[number].1 = carried.filter(left).take(most).collect();
        }
        selected
    }

    /// The objects that each binder stands for. Those that are taken are noted in `taken`.
    pub fn fetch(
        &self,
        rule: &Rule,
        variables: &[i64],
        variant: &[i64],
        taken: &mut Vec<(u32, usize)>,
    ) -> Vec<Vec<Valued>> {
        let binders = &rule.extras().binders;
        if binders.is_empty() {
            return Vec::new();
        }
        let fetch = |((region, positions), takes): ((u32, Vec<usize>), bool)| {
            taken.extend(positions.iter().filter(|_| takes).map(|&position| (region, position)));
            let values = self.valued(region).map_or(&[][..], |held| &held.values);
            positions.iter().map(|&position| values[position].clone()).collect()
        };
        let selected = self.select(rule, variables, variant).into_iter();
        selected.zip(binders.iter().map(|binder| binder.takes)).map(fetch).collect()
    }

    /// The objects that one use takes from other regions, and does not find supplied there.
    pub fn draws(
        &self,
        rule: &Rule,
        variables: &[i64],
        variant: &[i64],
    ) -> impl Iterator<Item = (u32, u64, u64)> {
        let links = rule.links.iter().zip(variant).filter(|(link, _)| link.bound);
        let terms = links.flat_map(|(link, &partner)| {
            link.consumed.iter().map(move |term| (partner as u32, term))
        });
        terms.filter_map(|(region, term): (u32, &Term)| {
            let (object, count) = term.eval(variables);
            let supplied = self.moment.program.is_supplied(region, object);
            (count > 0 && !supplied).then_some((region, object, count))
        })
    }

    /// Fills `claims` for one use, and returns how many uses fit.
    fn claim(&self, rule: &Rule, variables: &[i64], variant: &[i64], claims: &mut Claims) -> u64 {
        claims.clear();
        let own =
            rule.consumed.terms.iter().map(|term| term.eval(variables)).filter(|term| term.1 > 0);
        let own = own.map(|(object, count)| (self.region, object, count));
        for (region, object, need) in own.chain(self.draws(rule, variables, variant)) {
            claims.push(Claim::copies(
                region,
                Resource::Object(object),
                need,
                self.count(region, object),
            ));
        }
        for each in &rule.extras().each {
            let before = claims.len();
            for lane in each.lanes(variables) {
                self.holdings.objects.for_each_present(lane, |at, have| {
                    claims.push(Claim::copies(self.region, Resource::Object(lane.id(at)), 1, have));
                });
            }
            if claims.len() == before {
                return 0;
            }
        }
        let binders = &rule.extras().binders;
        if binders.iter().any(|binder| binder.takes) {
            let taken = self
                .select(rule, variables, variant)
                .into_iter()
                .zip(binders)
                .filter(|(_, binder)| binder.takes);
            for ((region, positions), _) in taken {
                claims.extend(
                    positions
                        .into_iter()
                        .map(|at| Claim::copies(region, Resource::Value(at), 1, 1)),
                );
            }
            if claims.is_empty() {
                return 0;
            }
        }
        self.claim_membranes(rule, variant, claims);
        Claim::merge(claims)
    }

    /// Bounds on a membrane, and what the rules used must agree on.
    fn claim_membranes(&self, rule: &Rule, variant: &[i64], claims: &mut Claims) {
        let bounds = &self.moment.program.group_bounds;
        claims.extend(
            rule.groups
                .iter()
                .map(|&group| Claim::copies(self.region, Resource::Group(group), 1, bounds[group])),
        );
        if rule.splits() {
            claims.push(Claim::copies(self.region, Resource::Split, 1, 1));
            claims.push(Claim::stance(self.region, Resource::Fate, Stance::Splits));
        } else if rule.dissolves() {
            claims.push(Claim::stance(self.region, Resource::Fate, Stance::Dissolves));
        }
        let links = rule.links.iter().zip(variant).filter(|(link, _)| link.bound);
        let partners = links.map(|(link, &partner)| (partner as u32, link.becomes));
        for (region, becomes) in partners.chain([(self.region, rule.becomes)]) {
            claims.extend(becomes.map(|charge: Charge| {
                Claim::stance(region, Resource::Charge, Stance::Becomes(charge))
            }));
            if rule.exchange && self.tree.is_root(region) {
                claims.push(Claim::stance(region, Resource::Fate, Stance::Communicates));
            }
        }
    }

    /// Enters this membrane's instances, in their sorted order, as bids.
    pub fn enter(&self, instances: &[Instance], numbers: &[i64], contest: &mut Contest) {
        let (mut variables, mut claims) = (self.bindings(), Claims::new());
        let weak = self.moment.program.ranks_in_contest() && !self.order.edges.is_empty();
        let vertices = instances.iter().filter_map(|instance| instance.vertex(self, numbers));
        let window = if weak { contest.ranking.append(self.order, vertices) } else { None };
        let indices = |instance: &Instance| {
            &numbers[instance.at as usize..][..self.rule(instance.rule).nest.loops.len()]
        };
        for (number, variants) in
            instances.chunk_by(|a, b| a.rule == b.rule && indices(a) == indices(b)).enumerate()
        {
            for instance in variants {
                let rule = self.rule(instance.rule);
                let variant = instance.bind(rule, numbers, &mut variables);
                self.claim(rule, &variables, variant, &mut claims);
                if rule.once {
                    claims.push(Claim::copies(self.region, Resource::Once(number), 1, 1));
                }
                let vertex =
                    window.and_then(|window| Some(window.place(instance.vertex(self, numbers)?)));
                contest.enter(self.region, &claims, vertex);
            }
        }
    }
}
