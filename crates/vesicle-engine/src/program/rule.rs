//! The one rule form. Every variant of P system is data in it: a rule reads guards, consumes
//! from regions, produces to regions, may change the structure, and may count against bounds.

use smallvec::SmallVec;
use smol_str::SmolStr;
use vesicle_model::{Charge, Span};
use vesicle_values::Code;

use super::alphabet::Axis;
use super::form::Form;
use super::nest::{Nest, Window};
use super::probability::Probability;
use super::{LabelId, Labels, RuleId};
use crate::store::{Lane, Multiset};

/// Some copies of one object.
#[derive(Clone, Debug)]
pub(crate) struct Term {
    pub object: Form,
    pub count: Form,
    /// Every instance's object lies between these ids.
    pub reach: (u64, u64),
    /// Whether every instance's count is above zero.
    pub positive: bool,
    /// Which of the compiler's mentions of objects this is.
    pub mention: u32,
    pub span: Span,
}

impl Term {
    #[inline]
    pub fn eval(&self, variables: &[i64]) -> (u64, u64) {
        (self.object.eval(variables) as u64, self.count.eval(variables) as u64)
    }

    /// Every id in its reach.
    pub fn whole_lane(&self) -> Lane {
        Lane { start: self.reach.0, stride: 1, len: self.reach.1 - self.reach.0 + 1 }
    }

    /// The objects at `len` successive values of `variable`, if their ids ascend evenly and
    /// the count stays the same.
    pub fn lane(&self, variables: &[i64], variable: usize, len: u64) -> Option<Lane> {
        let stride = self.object.slope(variable).filter(|&slope| slope > 0)? as u64;
        let start = self.object.eval(variables) as u64;
        (!self.count.reads(variable)).then_some(Lane { start, stride, len })
    }
}

/// A multiset that must be there.
#[derive(Clone, Debug, Default)]
pub(crate) struct Need {
    pub terms: Box<[Term]>,
    /// Whether two terms can be one object, as in `a[i] a[j]`.
    pub overlapping: bool,
}

impl Need {
    /// How many times it fits into `objects`.
    #[inline]
    pub fn times(&self, objects: &Multiset, variables: &[i64]) -> u64 {
        let mut times = u64::MAX;
        for term in &self.terms {
            let (object, mut count) = term.eval(variables);
            if self.overlapping {
                let same = self.terms.iter().map(|term| term.eval(variables));
                let mut same = same.filter(|(other, _)| *other == object);
                match same.try_fold(0u64, |sum, (_, count)| sum.checked_add(count)) {
                    Some(sum) => count = sum,
                    None => return 0,
                }
            }
            times = times.min(quotient(objects.count(object), count));
            if times == 0 {
                break;
            }
        }
        times
    }
}

/// How many times `need` fits into `have`.
#[inline]
pub(crate) fn quotient(have: u64, need: u64) -> u64 {
    if need == 1 { have } else { have.checked_div(need).unwrap_or(u64::MAX) }
}

/// A promoter or an inhibitor.
#[derive(Clone, Debug)]
pub(crate) struct Guard {
    pub need: Need,
    /// Objects with values, one for each time that its carrier is listed.
    pub carriers: Box<[usize]>,
    pub inhibits: bool,
}

/// `each D[i,*]`
#[derive(Clone, Debug)]
pub(crate) struct Each {
    /// The member with every `*` at its lowest index.
    pub corner: Term,
    /// The starred axes, with neighbours merged; the last is the lane.
    pub axes: Box<[Axis]>,
}

impl Each {
    pub fn lanes(&self, variables: &[i64]) -> impl Iterator<Item = Lane> {
        let (lane, outer) = self.axes.split_last().expect("`each` has a star");
        let corner = self.corner.object.eval(variables) as u64;
        (0..outer.iter().map(|axis| axis.extent).product()).map(move |mut number: u64| {
            let mut start = corner;
            for axis in outer {
                start += number % axis.extent * axis.stride;
                number /= axis.extent;
            }
            Lane { start, stride: lane.stride, len: lane.extent }
        })
    }
}

#[derive(Clone, Debug)]
pub(crate) enum LabelRef {
    Fixed(LabelId),
    Computed(Box<(SmolStr, Box<[Form]>)>),
}

impl LabelRef {
    #[inline]
    pub fn eval(&self, labels: &Labels, variables: &[i64]) -> LabelId {
        match self {
            LabelRef::Fixed(label) => *label,
            LabelRef::Computed(computed) => {
                let indices = computed.1.iter().map(|form| form.eval(variables)).collect();
                labels.find(computed.0.clone(), indices).expect("the compiler checked every label")
            }
        }
    }
}

/// Where a rule's other region may be.
#[derive(Clone, Debug)]
pub(crate) enum Place {
    Parent,
    Child(Option<LabelRef>),
    Anywhere(LabelRef),
    /// The other end of an exchange: the parent, a child or, for a root, another root.
    Neighbour(LabelRef),
}

impl Place {
    pub fn label(&self) -> Option<&LabelRef> {
        match self {
            Place::Parent => None,
            Place::Child(label) => label.as_ref(),
            Place::Anywhere(label) | Place::Neighbour(label) => Some(label),
        }
    }

    pub fn fixed_label(&self) -> Option<LabelId> {
        if let LabelRef::Fixed(label) = self.label()? { Some(*label) } else { None }
    }

    /// Whether no two regions can ever fit.
    pub fn is_unique(&self) -> bool {
        matches!(self, Place::Parent) || self.fixed_label() == Some(LabelId::ENVIRONMENT)
    }

    /// Whether it can be a membrane other than the parent or a child.
    pub fn is_afar(&self) -> bool {
        matches!(self, Place::Anywhere(_) | Place::Neighbour(_))
    }

    pub fn reads(&self, variable: usize) -> bool {
        matches!(self.label(), Some(LabelRef::Computed(label)) if label.1.iter().any(|index| index.reads(variable)))
    }
}

/// What a rule does in one other region.
#[derive(Clone, Debug)]
pub(crate) struct Link {
    pub place: Place,
    pub when: Option<Charge>,
    pub becomes: Option<Charge>,
    pub consumed: Vec<Term>,
    pub produced: Vec<Term>,
    /// Whether the partner is part of the choice. Otherwise it only receives, and each use
    /// picks one when it delivers.
    pub bound: bool,
    /// Whether it stands on the rule's left side.
    pub draws: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Offspring {
    pub label: Option<LabelRef>,
    pub objects: Vec<Term>,
    pub charge: Option<Charge>,
}

#[derive(Clone, Debug)]
pub(crate) enum Effect {
    Dissolve,
    Divide(Box<[Offspring]>),
    /// By two of the program's sets.
    Separate([usize; 2]),
    Create(Box<[Offspring]>),
}

#[derive(Clone, Debug)]
pub(crate) enum Selection {
    One,
    All,
    Best(Form),
}

/// Objects with values that a rule takes or reads.
#[derive(Clone, Debug)]
pub(crate) struct Binder {
    pub carrier: usize,
    pub selection: Selection,
    /// Where they are, if not in the rule's own membrane.
    pub link: Option<usize>,
    /// The promoter that it stands in, if it only reads.
    pub promoter: Option<usize>,
}

impl Binder {
    pub fn takes(&self) -> bool {
        self.promoter.is_none()
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Source {
    /// The locals are the variables, then the binders.
    Computed(Code),
    /// What a binder took, unchanged.
    Moved(usize),
}

/// Objects with values that a rule makes.
#[derive(Clone, Debug)]
pub(crate) struct Making {
    pub carrier: usize,
    pub source: Source,
    pub link: Option<usize>,
}

/// An index that gives away a variable: `index = slope * variable + constant`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pin {
    pub axis: Axis,
    pub variable: usize,
    pub slope: i64,
    pub constant: i64,
}

impl Pin {
    /// The variable for the member that lies `offset` ids into its family, if there is a whole one.
    pub fn value(&self, offset: u64) -> i64 {
        (self.axis.index(offset) - self.constant) / self.slope
    }
}

/// A term that every instance needs, so that instances can be found from the members present.
#[derive(Clone, Debug)]
pub(crate) struct Driver {
    pub term: Term,
    /// The first id of the term's family.
    pub family: u64,
    pub pins: SmallVec<[Pin; 2]>,
    /// How many instances one member can stand for.
    pub fan_out: u64,
}

impl Driver {
    /// Sets the variables that a member gives away, and returns the windows that keep to them.
    /// `None` if the term is never that object.
    #[inline]
    pub fn pin(
        &self,
        object: u64,
        variables: &mut [i64],
    ) -> Option<SmallVec<[(usize, Window); 4]>> {
        let mut windows = SmallVec::new();
        for pin in &self.pins {
            let value = pin.value(object - self.family);
            variables[pin.variable] = value;
            windows.push((pin.variable, (value, value)));
        }
        // This also catches an index that the slope does not divide, and fixed indices that differ.
        (self.term.object.eval(variables) as u64 == object).then_some(windows)
    }
}

/// The parts that most rules lack, kept apart so that a plain rule stays small.
#[derive(Clone, Debug, Default)]
pub(crate) struct Extras {
    pub each: Vec<Each>,
    pub binders: Vec<Binder>,
    pub makings: Vec<Making>,
    pub effect: Option<Effect>,
    pub probability: Option<Probability>,
    pub drivers: Vec<Driver>,
    /// Rules of which any applicable instance blocks every instance of this schema.
    pub blocked_by: Vec<u32>,
}

static NO_EXTRAS: Extras = Extras {
    each: Vec::new(),
    binders: Vec::new(),
    makings: Vec::new(),
    effect: None,
    probability: None,
    drivers: Vec::new(),
    blocked_by: Vec::new(),
};

/// A rule schema of one kind of membrane. A ground rule is a schema with no loops.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rule {
    pub id: RuleId,
    pub span: Span,
    pub phase: usize,
    pub nest: Nest,
    pub when: Option<Charge>,
    pub guards: Box<[Guard]>,
    pub consumed: Need,
    pub produced: Box<[Term]>,
    pub links: Box<[Link]>,
    pub becomes: Option<Charge>,
    /// Positions in the program's group bounds.
    pub groups: Box<[usize]>,
    pub once: bool,
    pub exchange: bool,
    /// The most uses of one instance in a step that `once`, groups and division allow.
    pub cap: u64,
    /// Whether two of its instances can want one object.
    pub competes_with_itself: bool,
    /// Whether no instance can ever compete with another, so that each is used as often as it
    /// fits, without arbitration.
    pub uncontested: bool,
    /// Whether an instance has variants: it picks partners.
    pub has_variants: bool,
    pub extras: Option<Box<Extras>>,
}

impl Rule {
    #[inline]
    pub fn extras(&self) -> &Extras {
        self.extras.as_deref().unwrap_or(&NO_EXTRAS)
    }

    pub fn extras_mut(&mut self) -> &mut Extras {
        self.extras.get_or_insert_default()
    }

    pub fn dissolves(&self) -> bool {
        matches!(self.extras().effect, Some(Effect::Dissolve))
    }

    /// Whether it divides or separates its membrane.
    pub fn splits(&self) -> bool {
        matches!(self.extras().effect, Some(Effect::Divide(_) | Effect::Separate(_)))
    }

    /// The one term that it consumes, if nothing else in or around its membrane bears on its uses,
    /// and they change nothing but the membrane's objects.
    pub fn rewritten(&self) -> Option<&Term> {
        let Extras { each, binders, effect, .. } = self.extras();
        let plain = self.uncontested && self.cap == u64::MAX && self.becomes.is_none();
        let local = self.guards.is_empty() && self.links.is_empty();
        let alone = each.is_empty() && binders.is_empty() && effect.is_none();
        match &*self.consumed.terms {
            [term] if plain && local && alone => Some(term),
            _ => None,
        }
    }

    pub fn offspring(&self) -> &[Offspring] {
        match &self.extras().effect {
            Some(Effect::Divide(offspring) | Effect::Create(offspring)) => offspring,
            _ => &[],
        }
    }

    /// The terms without which no instance is applicable in its own membrane.
    pub fn required(&self) -> impl Iterator<Item = &Term> {
        let promoters = self.guards.iter().filter(|guard| !guard.inhibits);
        let terms = self.consumed.terms.iter().chain(promoters.flat_map(|guard| &guard.need.terms));
        terms.filter(|term| term.positive)
    }

    /// The terms that it consumes in its own membrane, with each `each` as its whole reach.
    pub fn taken(&self) -> impl Iterator<Item = &Term> {
        self.consumed.terms.iter().chain(self.extras().each.iter().map(|each| &each.corner))
    }

    /// The terms that it consumes or tests in its own membrane.
    pub fn read(&self) -> impl Iterator<Item = &Term> {
        self.taken().chain(self.guards.iter().flat_map(|guard| &guard.need.terms))
    }

    /// The terms that it consumes in other regions.
    pub fn drawn(&self) -> impl Iterator<Item = &Term> {
        self.links.iter().flat_map(|link| &link.consumed)
    }

    /// The terms that it gives to other regions and to new membranes.
    pub fn sent(&self) -> impl Iterator<Item = &Term> {
        let linked = self.links.iter().flat_map(|link| &link.produced);
        linked.chain(self.offspring().iter().flat_map(|new| &new.objects))
    }

    /// The terms that it makes, anywhere.
    pub fn products(&self) -> impl Iterator<Item = &Term> {
        self.produced.iter().chain(self.sent())
    }

    /// Whether it makes a membrane with a label that it names.
    pub fn labels_offspring(&self) -> bool {
        self.offspring().iter().any(|new| new.label.is_some())
    }

    /// Whether the filter, the guards or the labels that it names depend on a variable.
    pub fn conditions_read(&self, variable: usize) -> bool {
        let mut guarded = self.guards.iter().flat_map(|guard| &guard.need.terms);
        self.nest.filter.as_ref().is_some_and(|filter| filter.reads(variable))
            || guarded.any(|term| term.object.reads(variable) || term.count.reads(variable))
            || self.links.iter().any(|link| link.place.reads(variable))
    }

    /// Sets its variables to the indices among an instance's numbers, and returns the variant.
    #[inline]
    pub fn bind<'a>(&self, numbers: &'a [i64], variables: &mut [i64]) -> &'a [i64] {
        let (indices, variant) = numbers.split_at(self.nest.loops.len());
        for (slot, index) in variables[self.nest.first..].iter_mut().zip(indices) {
            *slot = *index;
        }
        variant
    }

    /// How many numbers follow an instance's indices to name its variant: one for each link.
    pub fn variant_len(&self) -> usize {
        if self.has_variants { self.links.len() } else { 0 }
    }
}
