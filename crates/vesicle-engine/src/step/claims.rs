//! What one use of an instance takes, in any region: the common currency of every conflict.

use smallvec::SmallVec;
use vesicle_model::Charge;

use super::blocks::follows;
use super::found::Instance;
use super::market::{is_open, variant_with};
use super::matching::Flow;
use super::site::Site;
use crate::choose::{Claim, Claims, Contest, Resource, Stance};
use crate::program::rule::{Binder, Link, Place, Rule, Term};

/// In a variant, a link whose partner is not part of the choice, or is still to be found.
pub(crate) const OPEN: i64 = -1;

/// The links for which a variant names a partner.
#[inline]
pub(super) fn bound_links<'a>(
    rule: &'a Rule,
    variant: &[i64],
) -> impl Iterator<Item = (&'a Link, u32)> {
    let links = rule.links.iter().zip(variant);
    links
        .filter(|(link, partner)| link.bound && **partner != OPEN)
        .map(|(link, &partner)| (link, partner as u32))
}

impl Site<'_> {
    /// Passes each way to pick partners that fits, and how often, until `visit` breaks.
    pub fn for_each_variant(
        &self,
        rule: &Rule,
        variables: &[i64],
        mut visit: impl FnMut(&[i64], u64) -> Flow,
    ) -> Flow {
        let mut claims = Claims::new();
        let mut attempt = |variant: &[i64]| {
            let times = self.claim(rule, variables, variant, &mut claims).min(rule.cap);
            if times > 0 { visit(variant, times) } else { Flow::Continue(()) }
        };
        match self.market(rule, variables) {
            Some(cells) => match cells[..] {
                [] => Flow::Continue(()),
                [cell] if cell == self.region && rule.exchange => Flow::Continue(()),
                [cell] if cell == self.region => attempt(&variant_with(rule, cell.into())),
                _ => attempt(&variant_with(rule, OPEN)),
            },
            None => {
                let is_charged = |link: &Link, partner| {
                    link.when.is_none_or(|charge| charge == self.tree.node(partner).charge)
                };
                self.for_each_partnering(rule, variables, is_charged, attempt)
            }
        }
    }

    /// Passes each variant whose partners all `suit` their links, until `visit` breaks.
    pub(super) fn for_each_partnering(
        &self,
        rule: &Rule,
        variables: &[i64],
        suit: impl Fn(&Link, u32) -> bool,
        mut visit: impl FnMut(&[i64]) -> Flow,
    ) -> Flow {
        self.extend_variant(rule, variables, &suit, &mut SmallVec::new(), &mut visit)
    }

    fn extend_variant(
        &self,
        rule: &Rule,
        variables: &[i64],
        suit: &impl Fn(&Link, u32) -> bool,
        variant: &mut SmallVec<[i64; 4]>,
        visit: &mut dyn FnMut(&[i64]) -> Flow,
    ) -> Flow {
        let position = variant.len();
        if position == rule.variant_len() {
            return visit(variant);
        }
        let link = &rule.links[position];
        let partners = self.partners(link, variables);
        let bound = partners.iter().take_while(|_| link.bound).filter(|&it| suit(link, it));
        for partner in bound.map(i64::from).chain((!link.bound).then_some(OPEN)) {
            variant.push(partner);
            self.extend_variant(rule, variables, suit, variant, visit)?;
            variant.pop();
        }
        Flow::Continue(())
    }

    /// Unless a rule without loops takes more from the parent than it has.
    pub fn parent_may_serve(&self, rule: &Rule, variables: &[i64]) -> bool {
        let parent = self.tree.node(self.region).parent;
        let links = rule
            .links
            .iter()
            .filter(|link| matches!(link.place, Place::Parent) && rule.nest.loops.is_empty());
        let mut wanted = links.flat_map(|link| &link.consumed).map(|term| term.eval(variables));
        wanted.all(|(object, count)| {
            self.count(parent, object) >= count || self.moment.program.is_supplied(parent, object)
        })
    }

    /// The objects that one use takes from other regions, and does not find supplied there.
    pub fn draws(
        &self,
        rule: &Rule,
        variables: &[i64],
        variant: &[i64],
    ) -> impl Iterator<Item = (u32, u64, u64)> {
        let terms = bound_links(rule, variant)
            .flat_map(|(link, partner)| link.consumed.iter().map(move |term| (partner, term)));
        terms.filter_map(|(region, term): (u32, &Term)| {
            let (object, count) = term.eval(variables);
            let supplied = self.moment.program.is_supplied(region, object);
            (count > 0 && !supplied).then_some((region, object, count))
        })
    }

    /// Fills `claims` for one use, and returns how many uses fit.
    pub fn claim(
        &self,
        rule: &Rule,
        variables: &[i64],
        variant: &[i64],
        claims: &mut Claims,
    ) -> u64 {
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
        if rule.extras().binders.iter().any(Binder::takes) {
            self.claim_values(rule, variables, variant, |_| true, claims);
            // A use must take something. With an open partner, the market sees to that.
            if claims.is_empty() && !is_open(variant) {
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
        for (link, partner) in bound_links(rule, variant) {
            self.claim_end(rule, partner, link.becomes, claims);
        }
        self.claim_end(rule, self.region, rule.becomes, claims);
    }

    /// What the rules used must agree on in one of the membranes that a rule joins.
    #[inline]
    pub(super) fn claim_end(
        &self,
        rule: &Rule,
        region: u32,
        becomes: Option<Charge>,
        claims: &mut Claims,
    ) {
        claims.extend(
            becomes.map(|charge| Claim::stance(region, Resource::Charge, Stance::Becomes(charge))),
        );
        if rule.exchange && self.tree.is_root(region) {
            claims.push(Claim::stance(region, Resource::Fate, Stance::Communicates));
        }
    }

    /// Enters this membrane's instances, in their sorted order, as bids: one for each block.
    pub fn enter(&self, instances: &[Instance], numbers: &[i64], contest: &mut Contest) {
        let (mut variables, mut claims) = (self.bindings(), Claims::new());
        let weak = self.moment.program.ranks_in_contest() && !self.order.edges.is_empty();
        let vertices = instances.iter().filter_map(|instance| instance.vertex(self, numbers));
        let window = if weak { contest.ranking.append(self.order, vertices) } else { None };
        let indices = |instance: &Instance| instance.indices(self.rule(instance.rule), numbers);
        for (number, variants) in
            instances.chunk_by(|a, b| a.rule == b.rule && indices(a) == indices(b)).enumerate()
        {
            for instance in variants.iter().filter(|instance| !follows(instance)) {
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
