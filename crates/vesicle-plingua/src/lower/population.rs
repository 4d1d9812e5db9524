//! The rules of a probabilistic system: those of the skeleton, and movement between environments.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashMap};
use vesicle_model::{Body, Expr, ExprKind, Parcel, Part, Place, Rewrite, RuleSet, Span, System};

use super::Lowering;
use super::environments::Site;
use super::repeats::digest_terms;
use crate::ground::{Address, Contents, LabelId, Membrane, Rule, Weight};
use crate::names::Map;
use crate::report::{Fallible, fail};

/// How far the probabilities of a block may miss 1.
const TOLERANCE: f64 = 1e-4;

/// P-Lingua 4 computes in 32 bits. The shortest decimal for them is what the author wrote.
pub fn probability(chance: f64, span: Span) -> Expr {
    let narrow = chance as f32;
    let is_rounded = f64::from(narrow) == chance && chance != 1.0;
    let written = is_rounded.then(|| narrow.to_string().parse().ok()).flatten();
    Expr { kind: ExprKind::Real(written.unwrap_or(chance)), span }
}

impl<'a> Lowering<'a> {
    pub(super) fn population_rules(
        &mut self,
        repeats: &[bool],
        system: &mut System,
    ) -> Fallible<()> {
        let mut shelves: Map<(LabelId, Site), (Span, Body)> = Map::default();
        let mut strangers: Map<LabelId, Span> = Map::default();
        for rule in self.possible_rules(repeats)? {
            self.visit_membranes(rule, &mut |membrane| {
                if self.census[membrane.address.label as usize].first == 0 {
                    strangers.entry(membrane.address.label).or_insert(membrane.span);
                }
            });
            let owner = self.holder(rule)?;
            for site in self.environments.sites(owner.address) {
                self.site = site;
                let shelf = shelves.entry((owner.address.label, site));
                let (_, body) = shelf.or_insert_with(|| (owner.span, Body::default()));
                if !self.rule(rule, owner, body.rules.push_mut(Default::default()))? {
                    body.rules.pop();
                }
            }
        }
        for (label, span) in strangers {
            self.warn_if_unknown(label, span);
            shelves.entry((label, Site::Outside)).or_insert_with(|| (span, Body::default()));
        }
        for ((label, site), (span, body)) in shelves {
            self.site = site;
            let generator = self.environments.generator(label, site, span);
            let label = self.label(Address { label, environment: None }, span);
            system.parts.push(Part::Rules(RuleSet { label, generator, body }));
        }
        Ok(())
    }

    /// Those with a chance, less the repeats that their block has no room for. A repeat that fits
    /// is an outcome of its own, which the parameters have made equal to another.
    fn possible_rules(&mut self, repeats: &[bool]) -> Fallible<Vec<&'a Rule>> {
        let (ground, hasher) = (self.ground, DefaultHashBuilder::default());
        let mut sums = HashMap::<u64, f64>::new();
        let mut rules = Vec::with_capacity(ground.rules.len());
        for (number, rule) in ground.rules.iter().enumerate() {
            if rule.two_way || matches!(rule.weight, Some(Weight::Priority(_))) {
                return fail(rule.span, "a probabilistic system has no `<-->` and no priorities");
            }
            if rule.chance() != Some(0.0) {
                let owner = self.holder(rule)?;
                let taken =
                    [rule.left, owner.contents].map(|it| digest_terms(ground, &hasher, it.terms));
                let block = hasher.hash_one((owner.address, owner.charge(), taken));
                *sums.entry(block).or_default() += rule.chance().unwrap_or(1.0);
                rules.push((rule, repeats[number].then_some(block)));
            }
        }
        rules.retain(|(rule, repeated)| {
            let is_spare = repeated.is_some_and(|block| sums[&block] > 1.0 + TOLERANCE);
            if is_spare {
                self.warn_of_repeat(rule);
            }
            !is_spare
        });
        Ok(rules.into_iter().map(|(rule, _)| rule).collect())
    }

    /// The membrane that a rule belongs to.
    fn holder(&self, rule: &Rule) -> Fallible<&'a Membrane> {
        self.source(rule).map_or_else(|| self.subject(rule), Ok)
    }

    /// In `[[x]'e [ ]'f]'p --> [[ ]'e [y]'f]'p`, the membrane e. Its moves and its other rules
    /// for x make one block.
    #[inline]
    pub(super) fn source(&self, rule: &Rule) -> Option<&'a Membrane> {
        if !self.is_probabilistic {
            return None;
        }
        let membranes = &self.ground.membranes;
        let ([before], [after]) =
            (&membranes[rule.left.membranes], &membranes[rule.right.membranes])
        else {
            return None;
        };
        let (old, new) =
            (&membranes[before.contents.membranes], &membranes[after.contents.membranes]);
        let is_bare = |contents: Contents| contents.terms.is_empty() && !contents.dissolves;
        let is_place = |child: &Membrane| {
            child.contents.is_only_objects() && self.environments.is_one(child.address)
        };
        let mut givers = old.iter().filter(|child| !child.contents.terms.is_empty());
        let is_movement = !old.is_empty()
            && [rule.left, rule.right, before.contents, after.contents].into_iter().all(is_bare)
            && before.address.is_kept_by(after.address)
            && old.iter().chain(new).all(is_place)
            && [before, after].into_iter().chain(old).chain(new).all(Membrane::is_neutral);
        givers.next().filter(|_| is_movement && givers.next().is_none())
    }

    /// `x -> (y, to f)`
    pub(super) fn movement(&mut self, rule: &Rule, source: &Membrane) -> Rewrite {
        let membranes = &self.ground.membranes;
        let mut rewrite =
            Rewrite { left: self.multiset(source.contents.terms), ..Rewrite::default() };
        for target in &membranes[membranes[rule.right.membranes][0].contents.membranes] {
            let objects = self.multiset(target.contents.terms);
            if target.address.label == source.address.label {
                rewrite.right.extend(objects);
            } else if !objects.is_empty() {
                let place = Place::At(self.label(target.address, target.span));
                rewrite.sent.push(Parcel { objects, place, charge: None, span: target.span });
            }
        }
        rewrite
    }
}
