//! What running a script leaves: a structure, multisets and rules with no variables in them.

use smallvec::SmallVec;
use vesicle_model::{Charge, Span};

use crate::arena::{Arena, Slice};
use crate::names::{Key, Map, Names, Set, Word};
use crate::objects::{ObjectId, Objects};
use crate::syntax::{Sign, Syntax};

#[derive(Default)]
pub struct Ground {
    pub objects: Objects,
    pub labels: Set<Label>,
    pub terms: Arena<Term>,
    pub membranes: Arena<Membrane>,
    /// In written order, with their repeats.
    pub rules: Vec<Rule>,
    /// The shapes in each group that the file defines.
    pub groups: Map<Word, Vec<Rule>>,
    /// How many of the membranes, from the first on, belong to those shapes.
    pub shape_membranes: usize,
    /// The first structure: the skin, then each membrane after its parent.
    pub tree: Vec<Node>,
    pub stocks: Map<Store, Stock>,
}

/// A position in [`Ground::labels`].
pub type LabelId = u32;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Label {
    Number(i64),
    Named(Key),
}

/// `'h` or `'h,e`
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Address {
    pub label: LabelId,
    pub environment: Option<LabelId>,
}

/// One or more copies of an object.
#[derive(Clone, Copy, PartialEq)]
pub struct Term {
    pub object: ObjectId,
    pub count: u64,
    pub span: Span,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Contents {
    /// Each object once.
    pub terms: Slice<Term>,
    pub membranes: Slice<Membrane>,
    /// `@d`
    pub dissolves: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Membrane {
    pub sign: Sign,
    /// On a right side it may be inherited from the left.
    pub address: Address,
    pub contents: Contents,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Rule {
    pub left: Contents,
    pub right: Contents,
    pub two_way: bool,
    pub weight: Option<Weight>,
    /// The group that `@pattern` puts it in.
    pub group: Option<Word>,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub enum Weight {
    /// The smaller number wins.
    Priority(i64),
    /// From 0 to 1.
    Probability(f64),
}

/// Probabilities are equal if no more than 32-bit rounding parts them.
impl PartialEq for Weight {
    fn eq(&self, other: &Weight) -> bool {
        match (*self, *other) {
            (Weight::Priority(a), Weight::Priority(b)) => a == b,
            (Weight::Probability(a), Weight::Probability(b)) => (a - b).abs() <= 1e-6,
            _ => false,
        }
    }
}

#[derive(PartialEq)]
pub struct Node {
    /// With the environment that it inherits.
    pub address: Address,
    pub charge: Charge,
    /// The objects written inside `@mu`.
    pub terms: Slice<Term>,
    pub children: SmallVec<[usize; 2]>,
    pub depth: usize,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Store {
    /// `@ms(h)`
    Region(Address),
    /// `@ms1` is 0 and `@ms2` is 1.
    Alphabet(u8),
    /// `@msInfEnv`
    Supply,
}

#[derive(PartialEq)]
pub struct Stock {
    /// An object may come several times.
    pub terms: Vec<Term>,
    /// The first statement that fills it.
    pub span: Span,
}

impl Address {
    /// Whether a right side names the same membrane. It need not repeat the environment.
    pub fn is_kept_by(self, after: Address) -> bool {
        self.label == after.label && after.environment.is_none_or(|_| self == after)
    }
}

impl Membrane {
    pub fn is_neutral(&self) -> bool {
        self.charge() == Charge::Neutral
    }

    /// Only shapes have wildcards.
    pub fn charge(&self) -> Charge {
        match self.sign {
            Sign::Is(charge) => charge,
            Sign::Any | Sign::Same(_) => Charge::Neutral,
        }
    }
}

impl Contents {
    pub fn is_only_objects(&self) -> bool {
        self.membranes.is_empty() && !self.dissolves
    }
}

impl Rule {
    pub fn chance(&self) -> Option<f64> {
        match self.weight {
            Some(Weight::Probability(chance)) => Some(chance),
            _ => None,
        }
    }
}

impl Ground {
    /// With room for what a script makes if it runs each statement once.
    pub fn with_room_for(syntax: &Syntax) -> Ground {
        let mut ground = Ground::default();
        let total =
            |count: fn(&Syntax) -> usize| syntax.stretches.iter().chain([syntax]).map(count).sum();
        ground.terms.reserve(total(|part| part.items.all().len()));
        ground.membranes.reserve(total(|part| part.membranes.all().len()));
        ground.rules.reserve(total(|part| part.rules.all().len()));
        let fillings = total(|part| part.fillings.all().len());
        ground.stocks.reserve(fillings);
        ground.labels.reserve(fillings);
        ground.tree.reserve(fillings);
        ground
    }

    /// Whether two runs of one script built the same.
    pub fn same_as(&self, other: &Ground) -> bool {
        self.objects.all() == other.objects.all()
            && self.labels.as_slice() == other.labels.as_slice()
            && (&self.terms, &self.membranes) == (&other.terms, &other.membranes)
            && (&self.rules, &self.tree, &self.stocks) == (&other.rules, &other.tree, &other.stocks)
    }

    pub fn spell_label(&self, label: LabelId, names: &Names) -> String {
        match &self.labels[label as usize] {
            Label::Number(number) => number.to_string(),
            Label::Named(key) => names.spell(key),
        }
    }

    /// Whether two lists of terms are one multiset.
    pub fn same_terms(&self, a: Slice<Term>, b: Slice<Term>) -> bool {
        a.len() == b.len() && (a.is_empty() || total(&self.terms[a]) == total(&self.terms[b]))
    }

    /// Calls `each` for the terms of some contents, at any depth.
    pub fn visit_terms(&self, contents: Contents, each: &mut impl FnMut(&Term)) {
        self.terms[contents.terms].iter().for_each(&mut *each);
        for membrane in &self.membranes[contents.membranes] {
            self.visit_terms(membrane.contents, each);
        }
    }
}

/// The copies of each object, in the order of first mention.
pub fn total<'a>(terms: impl IntoIterator<Item = &'a Term>) -> Map<ObjectId, u128> {
    let mut counts = Map::default();
    for term in terms {
        *counts.entry(term.object).or_default() += u128::from(term.count);
    }
    counts
}
