//! Objects, as statements mention them. Ids are laid out once all mentions are known.

use smol_str::SmolStr;
use vesicle_model::{Diagnostic, Expr, Item, Name, Span, Symbol};

use super::frame::{Frame, Role};
use super::lower::Interval;
use crate::IndexMap;
use crate::program::alphabet::{Alphabet, Axis, Family, ID_LIMIT};
use crate::program::form::{Form, Variables};
use crate::program::nest::Nest;
use crate::program::rule::{Driver, Each, Need, Pin, Term};

/// A form with its lowest and highest value.
type Index = (Form, i64, i64);

/// The range of each index of a family; none where it was only ever `*`.
type Extents = Vec<Option<Interval>>;

#[derive(Debug)]
struct Mention {
    family: u32,
    /// Where its indices start in [`Mentions::indices`].
    at: u32,
}

#[derive(Debug, Default)]
pub(super) struct Mentions {
    /// With each family's first mention.
    families: IndexMap<(SmolStr, usize), (Span, Extents)>,
    mentions: Vec<Mention>,
    /// `None` for a `*`.
    indices: Vec<Option<Index>>,
    pub spans: Vec<Span>,
    pub alphabet: Alphabet,
}

/// Refuses an item that has no meaning where it stands.
pub(super) fn misplaced(item: &Item, place: &str) -> Diagnostic {
    match item {
        Item::Each { name, .. } => {
            Diagnostic::error(name.span, format!("`each` cannot stand {place}"))
                .hint("`each` takes objects, on the left side of a rule and in its own membrane")
        }
        Item::Copies { object: Symbol { name, .. }, .. }
        | Item::Bind { name, .. }
        | Item::Value { name, .. } => {
            Diagnostic::error(name.span, format!("an object with a value cannot stand {place}"))
        }
    }
}

impl Mentions {
    /// A term whose object is still to be linked.
    pub fn term(
        &mut self,
        frame: &mut Frame,
        object: &Symbol,
        count: Option<&Expr>,
    ) -> Result<Term, Diagnostic> {
        let term =
            self.mention(frame, &object.name, object.span, object.indices.iter().map(Some))?;
        let Some(count) = count else { return Ok(term) };
        let (count, range) = frame.form(count, Role::Count)?;
        Ok(Term { count, positive: range.low > 0, ..term })
    }

    /// The terms of a multiset that may hold nothing else.
    pub fn plain(
        &mut self,
        frame: &mut Frame,
        items: &[Item],
        place: &str,
    ) -> Result<Vec<Term>, Diagnostic> {
        let term = |item: &Item| match item {
            Item::Copies { object, count } => self.term(frame, object, count.as_deref()),
            other => Err(misplaced(other, place)),
        };
        items.iter().map(term).collect()
    }

    pub fn each(
        &mut self,
        frame: &mut Frame,
        name: &Name,
        indices: &[Option<Expr>],
    ) -> Result<Each, Diagnostic> {
        if indices.iter().all(Option::is_some) {
            return Err(Diagnostic::error(name.span, "`each` needs a `*` among its indices"));
        }
        let corner = self.mention(frame, name, name.span, indices.iter().map(Option::as_ref))?;
        Ok(Each { corner, axes: Box::default() })
    }

    fn mention<'e>(
        &mut self,
        frame: &mut Frame,
        name: &Name,
        span: Span,
        indices: impl ExactSizeIterator<Item = Option<&'e Expr>>,
    ) -> Result<Term, Diagnostic> {
        if frame.scope.objects().iter().any(|carrier| carrier.name() == name.text) {
            let hint = format!(
                "write `{0}(x)` to take one or to make one, and `all {0}(xs)` to take them all",
                name.text
            );
            return Err(
                Diagnostic::error(name.span, format!("`{}` carries a value", name.text)).hint(hint)
            );
        }
        let (arity, at) = (indices.len(), self.indices.len() as u32);
        let entry = self.families.entry((name.text.clone(), arity));
        let family = entry.index() as u32;
        let (_, ranges) = entry.or_insert_with(|| (span, vec![None; arity]));
        for (index, known) in indices.zip(ranges) {
            let lowered = index.map(|index| frame.form(index, Role::Index)).transpose()?;
            if let Some((_, range)) = lowered {
                *known = Some(known.map_or(range, |known| known.hull(range)));
            }
            self.indices
                .push(lowered.map(|(form, range)| (form, range.low as i64, range.high as i64)));
        }
        let mention = self.mentions.len() as u32;
        self.mentions.push(Mention { family, at });
        self.spans.push(span);
        Ok(Term {
            object: Form::Constant(0),
            count: Form::Constant(1),
            reach: (0, 0),
            positive: true,
            mention,
        })
    }

    /// Gives each family its block of ids.
    pub fn lay_out(&mut self) -> Result<(), Diagnostic> {
        let mut first = 0;
        for (key, (span, ranges)) in &self.families {
            // Results and records spell objects, and could not tell this one from a member.
            if key.0.contains('[') && key.0.ends_with(']') {
                let error = Diagnostic::error(*span, format!("the name `{}` looks indexed", key.0));
                return Err(error.hint("put the indices after the back quotes"));
            }
            let mut size: u64 = 1;
            let axis = |range: &Option<Interval>| {
                let Interval { low, high } = range.unwrap_or(Interval::point(1));
                let axis = Axis { low: low as i64, extent: (high - low + 1) as u64, stride: size };
                size = size.saturating_mul(axis.extent);
                axis
            };
            let mut axes: Box<[Axis]> = ranges.iter().rev().map(axis).collect();
            axes.reverse();
            if size > ID_LIMIT - first {
                let message = format!(
                    "the indices of `{}` span too many objects: all families together may span 2^62",
                    key.0
                );
                return Err(Diagnostic::limit(*span, message));
            }
            self.alphabet.families.insert(key.clone(), Family { first, axes });
            first += size;
        }
        Ok(())
    }

    fn parts(&self, term: &Term) -> (&Family, impl Iterator<Item = (&Axis, Option<&Index>)>) {
        let Mention { family, at } = self.mentions[term.mention as usize];
        let family = &self.alphabet.families[family as usize];
        (family, family.axes.iter().zip(self.indices[at as usize..].iter().map(Option::as_ref)))
    }

    /// Fills in a term's object.
    pub fn link(&self, term: &mut Term) {
        let (family, parts) = self.parts(term);
        let (mut object, mut reach) =
            (Form::Constant(family.first as i64), (family.first, family.first));
        for (axis, index) in parts {
            let Some((form, low, high)) = index else {
                reach.1 += (axis.extent - 1) * axis.stride;
                continue;
            };
            reach = (
                reach.0 + low.abs_diff(axis.low) * axis.stride,
                reach.1 + high.abs_diff(axis.low) * axis.stride,
            );
            object =
                object.plus(axis.stride as i64, form.clone().plus(-1, Form::Constant(axis.low)));
        }
        (term.object, term.reach) = (object, reach);
    }

    /// Links the terms, and finds out whether two can be one object.
    pub fn link_need<'t>(&self, need: &mut Need, others: impl Iterator<Item = &'t Term>) {
        need.terms.iter_mut().for_each(|term| self.link(term));
        let mut reaches: smallvec::SmallVec<[_; 4]> =
            need.terms.iter().map(|term| term.reach).chain(others.map(|term| term.reach)).collect();
        reaches.sort_unstable();
        need.overlapping = reaches.windows(2).any(|pair| pair[1].0 <= pair[0].1);
    }

    pub fn link_each(&self, each: &mut Each) {
        self.link(&mut each.corner);
        let mut axes: Vec<Axis> = Vec::new();
        for (&axis, _) in self.parts(&each.corner).1.filter(|(_, index)| index.is_none()) {
            match axes.last_mut() {
                Some(outer) if outer.stride == axis.stride * axis.extent => {
                    *outer = Axis { extent: outer.extent * axis.extent, ..axis }
                }
                _ => axes.push(axis),
            }
        }
        each.axes = axes.into();
    }

    fn pins(&self, term: &Term, nest: &Nest) -> impl Iterator<Item = Option<Pin>> {
        let first = nest.first;
        let varying = self.parts(term).1.filter_map(|(&axis, index)| Some((axis, &index?.0)));
        varying.filter(move |(_, form)| form.variables() >> first != 0).map(|(axis, form)| {
            form.line().map(|(variable, slope, constant)| Pin { axis, variable, slope, constant })
        })
    }

    /// Whether no two instances in one membrane name one object by this term.
    pub fn is_injective(&self, term: &Term, nest: &Nest) -> bool {
        let pinned: Variables =
            self.pins(term, nest).flatten().fold(0, |set, pin| set | 1 << pin.variable);
        nest.varying() & !pinned == 0
    }

    /// `None` if a member does not give away the variables in the term's indices.
    pub fn driver(&self, term: &Term, nest: &Nest) -> Option<Driver> {
        let pins: smallvec::SmallVec<[Pin; 2]> = self.pins(term, nest).collect::<Option<_>>()?;
        let open =
            nest.loops.iter().filter(|each| pins.iter().all(|pin| pin.variable != each.variable));
        let fan_out = open.fold(1u64, |size, each| size.saturating_mul(each.length));
        (!pins.is_empty()).then(|| Driver {
            term: term.clone(),
            family: self.parts(term).0.first,
            pins,
            fan_out,
        })
    }
}
