//! Separation, which P-Lingua writes like a division, and its two alphabets.

use vesicle_model::{Alphabet, Effect, Name, Span};

use super::Lowering;
use crate::ground::{LabelId, Rule, Store, Term};
use crate::names::{Map, Set};
use crate::objects::ObjectId;
use crate::report::{Fallible, advise, listed};
use crate::standard::Kind;

fn name(side: u8, span: Span) -> Name {
    Name { text: ["ms1", "ms2"][side as usize].into(), span }
}

pub fn effect(span: Span) -> Effect {
    Effect::Separate(Box::new([name(0, span), name(1, span)]))
}

impl<'a> Lowering<'a> {
    fn alphabet(&self, side: u8) -> &'a [Term] {
        self.ground.stocks.get(&Store::Alphabet(side)).map_or(&[], |stock| &stock.terms)
    }

    /// `[a]'h --> [ ]'h [ ]'h`, in a model with separation.
    pub(super) fn separates(&self, rule: &Rule) -> bool {
        let membranes = &self.ground.membranes;
        let ([cell], halves @ [_, _]) =
            (&membranes[rule.left.membranes], &membranes[rule.right.membranes])
        else {
            return false;
        };
        self.model.has(Kind::Separation)
            && halves.iter().all(|half| {
                (half.address, half.sign) == (cell.address, cell.sign)
                    && half.contents.terms.is_empty()
                    && half.contents.is_only_objects()
            })
    }

    pub(super) fn alphabets(&mut self) -> Fallible<Vec<Alphabet>> {
        let mut cells: Map<LabelId, (Span, Set<ObjectId>)> = Map::default();
        let rules = if self.model.has(Kind::Separation) { &self.ground.rules[..] } else { &[] };
        for rule in rules.iter().filter(|rule| self.separates(rule)) {
            cells.entry(self.subject(rule)?.address.label).or_insert((rule.span, Set::default()));
        }
        let sides = [0, 1].map(|side| self.alphabet(side));
        let Some((_, &(first, _))) = cells.first() else {
            for term in sides.iter().filter_map(|side| side.first()) {
                let message = || "this alphabet is ignored, as no rule is a separation".into();
                self.warnings.add("ignored alphabets", term.span, message);
            }
            return Ok(Vec::new());
        };

        if sides.iter().any(|side| side.is_empty()) {
            return advise(
                first,
                "this separation needs two alphabets to split the objects by",
                "declare them with `@ms1 += ...;` and `@ms2 += ...;`, which are not `@ms(1)` and `@ms(2)`",
            );
        }
        let mut sorted: Set<ObjectId> = sides[0].iter().map(|term| term.object).collect();
        if let Some(term) = sides[1].iter().find(|term| sorted.contains(&term.object)) {
            let object = self.spell_object(term.object);
            return advise(
                term.span,
                format!("`{object}` is in both alphabets"),
                "it can go to only one cell",
            );
        }
        sorted.extend(sides[1].iter().map(|term| term.object));
        self.warn_of_losses(cells, &sorted);
        let alphabets = (0..).zip(sides).flat_map(|(side, terms)| {
            let statements = self.members(terms.iter().collect(), first).into_iter();
            statements.map(move |objects| Alphabet { name: name(side, first), objects })
        });
        Ok(alphabets.collect())
    }

    fn spell_object(&self, object: ObjectId) -> String {
        self.names.spell(&self.ground.objects[object])
    }

    /// Finds the objects that can be in a separating cell and are in neither alphabet.
    fn warn_of_losses(
        &mut self,
        mut cells: Map<LabelId, (Span, Set<ObjectId>)>,
        sorted: &Set<ObjectId>,
    ) {
        let ground = self.ground;
        let mut arrive = |label, terms: &mut dyn Iterator<Item = &Term>| {
            if let Some((_, lost)) = cells.get_mut(&label) {
                lost.extend(
                    terms.map(|term| term.object).filter(|object| !sorted.contains(object)),
                );
            }
        };
        for node in &ground.tree {
            arrive(node.address.label, &mut self.first_terms(node));
        }
        for rule in &ground.rules {
            for result in &ground.membranes[rule.right.membranes] {
                let routes = match &ground.membranes[rule.left.membranes] {
                    [other] if rule.two_way => [(result, other), (other, result)],
                    _ => [(result, result); 2],
                };
                for (to, from) in routes {
                    arrive(to.address.label, &mut ground.terms[from.contents.terms].iter());
                }
            }
        }
        for (span, lost) in cells.into_values().filter(|(_, lost)| !lost.is_empty()) {
            let lost = listed(lost.into_iter().map(|object| self.spell_object(object)));
            let message = || {
                format!(
                    "this separation loses what is in neither alphabet and is left in the cell: {lost}"
                )
            };
            self.warnings.add("objects lost in separations", span, message);
        }
    }
}
