//! Objects, as statements mention them. Ids are laid out once all mentions are known.

use smol_str::SmolStr;
use vesicle_model::{Diagnostic, Expr, Item, Name, Span, Symbol};

use super::frame::{Frame, Role};
use super::labels::check_name;
use super::lower::Interval;
use crate::IndexMap;
use crate::program::alphabet::{Alphabet, Axis, Family, ID_LIMIT};
use crate::program::form::{Form, Variables};
use crate::program::nest::Nest;
use crate::program::rule::{Driver, Each, Need, Pin, Term};

/// A form with its lowest and highest value.
type Index = (Form, i64, i64);

/// The range of each index of a family; none where it was only ever `*`.
type Extents = Box<[Option<Interval>]>;

#[derive(Debug)]
struct Mention {
    family: u32,
    /// Where its indices start in [`Mentions::indices`].
    at: u32,
}

/// By name and number of indices, with each family's first mention.
type Families<'a> = IndexMap<(&'a SmolStr, usize), (Span, Extents)>;

/// What some statements mention. Each batch of rules has its own, so threads share none.
#[derive(Debug, Default)]
pub(super) struct Mentions<'a> {
    families: Families<'a>,
    /// The family last met, by a hash of its name that is nearly free.
    recent: [u32; 32],
    mentions: Vec<Mention>,
    /// `None` for a `*`.
    indices: Vec<Option<Index>>,
    /// Where each family is in the alphabet, once that is laid out.
    positions: Vec<usize>,
}

/// Mentions whose families have their ids.
pub(super) struct Linker<'m> {
    mentions: Mentions<'m>,
    families: Vec<&'m Family>,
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

impl<'a> Mentions<'a> {
    /// Adds a term whose object is still to be linked.
    #[inline(always)]
    pub fn add_term(
        &mut self,
        terms: &mut Vec<Term>,
        frame: &mut Frame,
        object: &'a Symbol,
        count: Option<&Expr>,
    ) -> Result<(), Diagnostic> {
        let mention =
            self.mention(frame, &object.name, object.span, object.indices.iter().map(Some))?;
        push_with(terms, || one_copy(mention, object.span));
        if let Some((count, term)) = count.zip(terms.last_mut()) {
            let (count, range) = frame.form(count, Role::Count)?;
            (term.count, term.positive) = (count, range.low > 0);
        }
        Ok(())
    }

    /// The terms of a multiset that may hold nothing else.
    pub fn plain(
        &mut self,
        frame: &mut Frame,
        items: &'a [Item],
        place: &str,
    ) -> Result<Vec<Term>, Diagnostic> {
        let mut terms = Vec::with_capacity(items.len());
        for item in items {
            let Item::Copies { object, count } = item else { return Err(misplaced(item, place)) };
            self.add_term(&mut terms, frame, object, count.as_deref())?;
        }
        Ok(terms)
    }

    pub fn each(
        &mut self,
        frame: &mut Frame,
        name: &'a Name,
        indices: &[Option<Expr>],
    ) -> Result<Each, Diagnostic> {
        if indices.iter().all(Option::is_some) {
            return Err(Diagnostic::error(name.span, "`each` needs a `*` among its indices"));
        }
        let mention = self.mention(frame, name, name.span, indices.iter().map(Option::as_ref))?;
        Ok(Each { corner: one_copy(mention, name.span), axes: Box::default() })
    }

    /// The position of a family, which may be new.
    #[inline(never)]
    fn family(
        &mut self,
        frame: &Frame,
        name: &'a Name,
        span: Span,
        arity: usize,
    ) -> Result<usize, Diagnostic> {
        if frame.scope.objects().iter().any(|carrier| carrier.name() == name.text) {
            let hint = format!(
                "write `{0}(x)` to take one or to make one, and `all {0}(xs)` to take them all",
                name.text
            );
            return Err(
                Diagnostic::error(name.span, format!("`{}` carries a value", name.text)).hint(hint)
            );
        }
        let entry = self.families.entry((&name.text, arity));
        let family = entry.index();
        entry.or_insert_with(|| (span, vec![None; arity].into()));
        Ok(family)
    }

    #[inline(always)]
    fn mention<'e>(
        &mut self,
        frame: &mut Frame,
        name: &'a Name,
        span: Span,
        indices: impl ExactSizeIterator<Item = Option<&'e Expr>>,
    ) -> Result<u32, Diagnostic> {
        let (key, at) = ((&name.text, indices.len()), self.indices.len() as u32);
        let slot =
            name.text.bytes().fold(key.1, |sum, byte| sum ^ usize::from(byte)) % self.recent.len();
        let mut family = self.recent[slot] as usize;
        if self.families.get_index(family).is_none_or(|(known, _)| *known != key) {
            family = self.family(frame, name, span, key.1)?;
            self.recent[slot] = family as u32;
        }
        for (index, known) in indices.zip(&mut self.families[family].1) {
            let Some(index) = index else {
                self.indices.push(None);
                continue;
            };
            // Apart, a number is never copied through memory.
            if let Some(value) = Role::Index.literal(index) {
                widen(known, Interval::point(value.into()));
                let value = value as i64;
                push_with(&mut self.indices, || Some((Form::Constant(value), value, value)));
            } else {
                let (form, range) = frame.form(index, Role::Index)?;
                widen(known, range);
                self.indices.push(Some((form, range.low as i64, range.high as i64)));
            }
        }
        self.mentions.push(Mention { family: family as u32, at });
        Ok(self.mentions.len() as u32 - 1)
    }

    /// Gives each family of these mentions, and of the `later` ones, its block of ids.
    pub fn lay_out(&mut self, later: &mut [Mentions<'a>]) -> Result<Alphabet, Diagnostic> {
        let (mut alphabet, mut merged) = (Alphabet::default(), Vec::<(Span, Extents)>::new());
        for batch in [self].into_iter().chain(later) {
            for ((name, arity), (span, ranges)) in std::mem::take(&mut batch.families) {
                let entry = alphabet.families.entry((name.clone(), arity));
                batch.positions.push(entry.index());
                match merged.get_mut(entry.index()) {
                    Some((_, known)) => (known.iter_mut().zip(ranges))
                        .filter_map(|(known, range)| Some((known, range?)))
                        .for_each(|(known, range)| widen(known, range)),
                    None => merged.push((span, ranges)),
                }
                entry.or_default();
            }
        }
        let mut first = 0;
        for (((name, _), family), (span, ranges)) in alphabet.families.iter_mut().zip(merged) {
            check_name(name, span)?;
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
                    "the indices of `{name}` span too many objects: all families together may span 2^62"
                );
                return Err(
                    Diagnostic::limit(span, message).hint("narrow their ranges, or use fewer")
                );
            }
            *family = Family { first, axes };
            first += size;
        }
        Ok(alphabet)
    }
}

/// Makes room first, so that the value is built in its place: a copy would stall the processor.
#[inline(always)]
fn push_with<T>(list: &mut Vec<T>, make: impl FnOnce() -> T) {
    list.extend(std::iter::once_with(make));
}

#[inline]
fn one_copy(mention: u32, span: Span) -> Term {
    let (object, count) = (Form::Constant(0), Form::Constant(1));
    Term { object, count, reach: (0, 0), positive: true, mention, span }
}

fn widen(known: &mut Option<Interval>, range: Interval) {
    *known = Some(known.map_or(range, |known| known.hull(range)));
}

impl<'m> Linker<'m> {
    pub fn new(mentions: Mentions<'m>, alphabet: &'m Alphabet) -> Self {
        let families = mentions.positions.iter().map(|&at| &alphabet.families[at]).collect();
        Linker { families, mentions }
    }

    fn parts(&self, term: &Term) -> (&Family, impl Iterator<Item = (&Axis, Option<&Index>)>) {
        let Mention { family, at } = self.mentions.mentions[term.mention as usize];
        let (family, indices) = (self.families[family as usize], &self.mentions.indices);
        (family, family.axes.iter().zip(indices[at as usize..].iter().map(Option::as_ref)))
    }

    /// Fills in a term's object.
    pub fn link(&self, term: &mut Term) {
        let (family, parts) = self.parts(term);
        let (mut reach, mut is_fixed) = ((family.first, family.first), true);
        for (axis, index) in parts {
            let Some((form, low, high)) = index else {
                reach.1 += (axis.extent - 1) * axis.stride;
                continue;
            };
            reach.0 += low.abs_diff(axis.low) * axis.stride;
            reach.1 += high.abs_diff(axis.low) * axis.stride;
            is_fixed &= form.constant().is_some();
        }
        term.reach = reach;
        match &mut term.object {
            Form::Constant(id) if is_fixed => *id = reach.0 as i64,
            _ => term.object = self.form_of(term),
        }
    }

    fn form_of(&self, term: &Term) -> Form {
        let (family, parts) = self.parts(term);
        let given = parts.filter_map(|(axis, index)| Some((axis, index?.0.clone())));
        given.fold(Form::Constant(family.first as i64), |object, (axis, form)| {
            object.plus(axis.stride as i64, form.plus(-1, Form::Constant(axis.low)))
        })
    }

    /// Links the terms, and finds out whether two can be one object.
    pub fn link_need<'t>(&self, need: &mut Need, others: impl Iterator<Item = &'t Term>) {
        need.terms.iter_mut().for_each(|term| self.link(term));
        let mut reaches = smallvec::SmallVec::<[_; 4]>::new();
        need.terms.iter().for_each(|term| reaches.push(term.reach));
        others.for_each(|term| reaches.push(term.reach));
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
