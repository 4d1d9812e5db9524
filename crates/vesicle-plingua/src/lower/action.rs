//! What one ground rule does, as seen from the membrane that it belongs to.

use smallvec::{SmallVec, smallvec};
use vesicle_model::{
    Action, Charge, Effect, Exchange, List, Offspring, Parcel, Place, Rewrite, Span, list,
};

use super::{Lowering, separation};
use crate::arena::Slice;
use crate::ground::{Contents, Membrane, Rule, Term};
use crate::report::{Fallible, advise, fail};
use crate::standard::Kind;

/// The children that a rule names on both sides, and those that it names only on the right.
type Children<'a> = (SmallVec<[(&'a Membrane, &'a Membrane); 2]>, SmallVec<[&'a Membrane; 2]>);

impl<'a> Lowering<'a> {
    /// The one membrane on a rule's left side.
    pub(super) fn subject(&self, rule: &Rule) -> Fallible<&'a Membrane> {
        match &self.ground.membranes[rule.left.membranes] {
            [subject] if !rule.left.dissolves && !subject.contents.dissolves => Ok(subject),
            [_] => fail(rule.span, "`@d` stands only on the right side of a rule"),
            _ => advise(
                rule.span,
                "a rule has one outer membrane on its left side",
                "as in `[a --> b]'h`, `a [ ]'h --> [b]'h` or `[[a]'1 [ ]'2 --> [ ]'1 [a]'2]'h`",
            ),
        }
    }

    /// `[u]'i <--> [v]'j`: the two ends.
    pub(super) fn ends(&self, rule: &Rule) -> Fallible<[&'a Membrane; 2]> {
        let end = |side: Contents| match &self.ground.membranes[side.membranes] {
            [end] if side.terms.is_empty() && !side.dissolves && end.contents.is_only_objects() => {
                Some(end).filter(|end| end.is_neutral())
            }
            _ => None,
        };
        match (end(rule.left), end(rule.right)) {
            (Some(first), Some(second)) => Ok([first, second]),
            _ => advise(
                rule.span,
                "each side of `<-->` is one membrane, with objects only and no charge",
                "as in `[a, b]'1 <--> [c]'2`",
            ),
        }
    }

    pub(super) fn exchange(&mut self, [first, second]: [&Membrane; 2]) -> Action {
        Action::Exchange(Box::new(Exchange {
            first: self.label(first.address, first.span),
            gives: self.multiset(first.contents.terms),
            takes: self.multiset(second.contents.terms),
            second: self.label(second.address, second.span),
        }))
    }

    /// Fills in a blank `rewrite`.
    pub(super) fn rewrite(
        &mut self,
        rule: &Rule,
        subject: &Membrane,
        rewrite: &mut Rewrite,
    ) -> Fallible<Kind> {
        if self.source(rule).is_some() {
            *rewrite = self.movement(rule, subject);
            return Ok(Kind::Movement);
        }
        rewrite.left = self.multiset(subject.contents.terms);
        let (draws, sends) = (!rule.left.terms.is_empty(), !rule.right.terms.is_empty());
        if draws {
            rewrite.drawn = list([self.parcel(rule.left.terms, Place::Out, None, rule.span)]);
        }
        let results = &self.ground.membranes[rule.right.membranes];
        if sends && !results.is_empty() {
            rewrite.sent = list([self.parcel(rule.right.terms, Place::Out, None, rule.span)]);
        }
        if rule.right.dissolves && !results.is_empty() {
            return advise(rule.span, "`@d` stands inside the membrane", "as in `[a --> b, @d]'h`");
        }
        let has_children = !subject.contents.membranes.is_empty();
        if has_children && results.len() != 1 {
            return fail(
                rule.span,
                "Vesicle does not run a rule that names children of a membrane that it divides or removes",
            );
        }
        Ok(match results {
            [] => {
                rewrite.right = self.multiset(rule.right.terms);
                rewrite.effect = Some(Effect::Dissolve);
                Kind::Dissolution
            }
            [result] => {
                self.transform(subject, result, rewrite)?;
                match (&rewrite.effect, draws, sends) {
                    (Some(Effect::Dissolve), ..) => Kind::Dissolution,
                    (Some(_), ..) => Kind::Creation,
                    (_, true, _) if sends || !rewrite.left.is_empty() => Kind::Antiport,
                    (_, true, _) => Kind::SendIn,
                    _ if has_children => Kind::Nested,
                    _ if sends || rewrite.becomes.is_some() => Kind::SendOut,
                    _ => Kind::Evolution,
                }
            }
            _ if self.separates(rule) => {
                rewrite.effect = Some(separation::effect(rule.span));
                Kind::Separation
            }
            daughters => {
                let daughters = daughters.iter().map(|each| self.offspring(each, Some(subject)));
                rewrite.effect = Some(Effect::Divide(daughters.collect::<Fallible<_>>()?));
                Kind::Division
            }
        })
    }

    /// A rule that keeps its membrane, unless by `@d`.
    fn transform(
        &mut self,
        before: &Membrane,
        after: &Membrane,
        rewrite: &mut Rewrite,
    ) -> Fallible<()> {
        if !before.address.is_kept_by(after.address) {
            let (old, new) =
                (self.spell_address(before.address), self.spell_address(after.address));
            return advise(
                after.span,
                format!("this would change the label `{old}` to `{new}`, which only division can"),
                match self.is_probabilistic {
                    true => "objects move by `[[x]'e [ ]'f]'p --> [[ ]'e [y]'f]'p`",
                    false => "cells communicate with `<-->`",
                },
            );
        }
        rewrite.right = self.multiset(after.contents.terms);
        rewrite.becomes = (before.sign != after.sign).then(|| after.charge());
        rewrite.effect = after.contents.dissolves.then_some(Effect::Dissolve);
        if before.contents.membranes.is_empty() && after.contents.membranes.is_empty() {
            return Ok(());
        }
        let (kept, created) = self.children(before, after);
        if kept.len() < before.contents.membranes.len() {
            return advise(
                before.span,
                "each child on the left side needs a label of its own, and a place on the right side",
                "a child dissolves by a rule of its own, such as `[a]'h --> b`",
            );
        }
        for (before, after) in kept {
            if !before.contents.is_only_objects() || !after.contents.is_only_objects() {
                return fail(
                    before.span,
                    "a rule reaches only the objects and the charge of a child",
                );
            }
            self.check_child(before.address, before.span)?;
            let place = Place::In(Some(self.label(before.address, before.span)));
            let is_drawn = self.has_charges || !before.contents.terms.is_empty();
            if is_drawn {
                rewrite.drawn.reserve_exact(usize::from(rewrite.drawn.is_empty()));
                let when = self.has_charges.then(|| before.charge());
                rewrite.drawn.push(self.parcel(
                    before.contents.terms,
                    place.clone(),
                    when,
                    before.span,
                ));
            }
            // Even a child that gets nothing has to be there.
            let becomes = (before.sign != after.sign).then(|| after.charge());
            if !is_drawn || becomes.is_some() || !after.contents.terms.is_empty() {
                rewrite.sent.reserve_exact(1);
                rewrite.sent.push(self.parcel(after.contents.terms, place, becomes, after.span));
            }
        }
        let created = created.iter().map(|child| self.offspring(child, None));
        let created = created.collect::<Fallible<List<_>>>()?;
        if !created.is_empty() && rewrite.effect.replace(Effect::Create(created)).is_some() {
            return fail(after.span, "a rule cannot both create and dissolve");
        }
        Ok(())
    }

    pub(super) fn children(&self, before: &Membrane, after: &Membrane) -> Children<'a> {
        let (mut kept, mut created): Children = Default::default();
        let membranes = &self.ground.membranes;
        let (old, new) =
            (&membranes[before.contents.membranes], &membranes[after.contents.membranes]);
        match (old, new) {
            (_, []) => return (kept, created),
            ([old], [new]) if old.address == new.address => {
                return (smallvec![(old, new)], created);
            }
            _ => {}
        }
        let mut old: hashbrown::HashMap<_, _> =
            old.iter().map(|child| (child.address, child)).collect();
        for child in new {
            match old.remove(&child.address) {
                Some(old) => kept.push((old, child)),
                None => created.push(child),
            }
        }
        (kept, created)
    }

    fn parcel(
        &self,
        terms: Slice<Term>,
        place: Place,
        charge: Option<Charge>,
        span: Span,
    ) -> Parcel {
        Parcel { objects: self.multiset(terms), place, charge, span }
    }

    fn offspring(&mut self, new: &Membrane, mother: Option<&Membrane>) -> Fallible<Offspring> {
        if !new.contents.is_only_objects() {
            return fail(new.span, "a new membrane gets only objects from the rule that makes it");
        }
        let is_renamed = mother.is_none_or(|mother| !mother.address.is_kept_by(new.address));
        Ok(Offspring {
            label: is_renamed.then(|| self.label(new.address, new.span)),
            objects: self.multiset(new.contents.terms),
            charge: self.has_charges.then(|| new.charge()),
            span: new.span,
        })
    }
}
