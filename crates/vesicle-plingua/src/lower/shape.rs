//! Matches rules against the shapes of a P-Lingua 5 model definition.

use smallvec::SmallVec;
use vesicle_model::Charge;

use crate::arena::Slice;
use crate::ground::{Contents, Ground, LabelId, Membrane, Rule, Term};
use crate::names::Names;
use crate::objects::ObjectId;
use crate::syntax::Sign;

/// A rule's regions in a row: its two sides, then each membrane after the region that holds it.
#[derive(Default)]
pub struct Outline<'a> {
    two_way: bool,
    regions: SmallVec<[Region<'a>; 6]>,
}

#[derive(Clone, Copy)]
struct Region<'a> {
    contents: &'a Contents,
    /// Unless it is a side: the membrane, and the position of the region around it.
    membrane: Option<(&'a Membrane, usize)>,
}

impl<'a> Outline<'a> {
    /// Fills an empty one, in place, since it is large and made for every rule.
    pub fn trace(&mut self, ground: &'a Ground, rule: &'a Rule) {
        self.two_way = rule.two_way;
        for contents in [&rule.left, &rule.right] {
            self.regions.push(Region { contents, membrane: None });
        }
        let mut parent = 0;
        while let Some(region) = self.regions.get(parent) {
            for membrane in &ground.membranes[region.contents.membranes] {
                let contents = &membrane.contents;
                self.regions.push(Region { contents, membrane: Some((membrane, parent)) });
            }
            parent += 1;
        }
    }
}

/// What the objects written in a region of a shape stand for.
#[derive(Clone, Copy)]
enum Wanted {
    /// A lone name from `a` to `d` (one object) or `u` to `w` (any multiset). A name of more
    /// than one letter stands for the same throughout.
    Variable {
        is_one: bool,
        binds: Option<ObjectId>,
    },
    Themselves,
}

#[derive(Clone, Copy)]
enum Binding {
    Objects(ObjectId, Slice<Term>),
    Label(LabelId, LabelId),
    Charge(u8, Charge),
}

pub struct Shape<'a> {
    ground: &'a Ground,
    outline: Outline<'a>,
    /// For each region.
    wanted: Vec<Wanted>,
}

/// A search for the region of the rule that each region of the shape stands for.
struct Search<'s, 'a, 'r> {
    shape: &'s Shape<'a>,
    rule: &'s Outline<'r>,
    chosen: SmallVec<[usize; 8]>,
    bindings: SmallVec<[Binding; 8]>,
    tries: usize,
}

impl<'a> Shape<'a> {
    pub fn new(ground: &'a Ground, names: &Names, shape: &'a Rule) -> Self {
        let mut outline = Outline::default();
        outline.trace(ground, shape);
        let wanted = outline.regions.iter().map(|region| {
            let [term] = ground.terms[region.contents.terms] else { return Wanted::Themselves };
            let key = &ground.objects[term.object];
            match names[key.name].as_bytes() {
                [first @ (b'a'..=b'd' | b'u'..=b'w'), rest @ ..]
                    if term.count == 1 && key.indices.is_empty() =>
                {
                    Wanted::Variable {
                        is_one: *first <= b'd',
                        binds: (!rest.is_empty()).then_some(term.object),
                    }
                }
                _ => Wanted::Themselves,
            }
        });
        Shape { ground, wanted: wanted.collect(), outline }
    }

    pub fn fits(&self, rule: &Outline) -> bool {
        let (chosen, bindings) = Default::default();
        (self.outline.two_way, self.outline.regions.len()) == (rule.two_way, rule.regions.len())
            && Search { shape: self, rule, chosen, bindings, tries: 0 }.extend()
    }
}

impl Search<'_, '_, '_> {
    /// Membranes match in any order, which a shape with dozens of them could make endless.
    const MOST_TRIES: usize = 10_000;

    fn extend(&mut self) -> bool {
        let next = self.chosen.len();
        let Some(&region) = self.shape.outline.regions.get(next) else { return true };
        let candidates =
            if region.membrane.is_some() { 2..self.rule.regions.len() } else { next..next + 1 };
        let bound = self.bindings.len();
        for candidate in candidates {
            self.tries += 1;
            if self.tries > Self::MOST_TRIES {
                break;
            }
            let other = self.rule.regions[candidate];
            if !self.chosen.contains(&candidate)
                && self.same_membrane(region, other)
                && self.same_objects(self.shape.wanted[next], region.contents, other.contents)
            {
                self.chosen.push(candidate);
                if self.extend() {
                    return true;
                }
                self.chosen.pop();
            }
            self.bindings.truncate(bound);
        }
        false
    }

    fn same_membrane(&mut self, shape: Region, rule: Region) -> bool {
        let Some(((shape, around), (rule, parent))) = shape.membrane.zip(rule.membrane) else {
            return true;
        };
        self.chosen[around] == parent
            && self.bind(Binding::Label(shape.address.label, rule.address.label))
            && match shape.sign {
                Sign::Is(charge) => charge == rule.charge(),
                Sign::Any => true,
                Sign::Same(digit) => self.bind(Binding::Charge(digit, rule.charge())),
            }
    }

    fn same_objects(&mut self, wanted: Wanted, shape: &Contents, rule: &Contents) -> bool {
        let ground = self.shape.ground;
        let Wanted::Variable { is_one, binds } = wanted else {
            return shape.dissolves == rule.dissolves && ground.same_terms(shape.terms, rule.terms);
        };
        let fits = match is_one {
            true => {
                shape.dissolves == rule.dissolves
                    && matches!(ground.terms[rule.terms], [term] if term.count == 1)
            }
            false => rule.dissolves || !shape.dissolves,
        };
        fits && binds.is_none_or(|name| self.bind(Binding::Objects(name, rule.terms)))
    }

    #[inline(always)]
    fn bind(&mut self, new: Binding) -> bool {
        let agrees = self.bindings.iter().find_map(|&old| match (old, new) {
            (Binding::Objects(a, x), Binding::Objects(b, y)) if a == b => {
                Some(self.shape.ground.same_terms(x, y))
            }
            (Binding::Label(a, x), Binding::Label(b, y)) if a == b => Some(x == y),
            (Binding::Charge(a, x), Binding::Charge(b, y)) if a == b => Some(x == y),
            _ => None,
        });
        agrees.unwrap_or_else(|| {
            self.bindings.push(new);
            true
        })
    }
}
