//! A compiled system: ids and tables, fixed for a whole run.

pub(crate) mod alphabet;
pub(crate) mod evolution;
pub(crate) mod form;
pub(crate) mod index;
pub(crate) mod nest;
pub(crate) mod order;
pub(crate) mod probability;
pub(crate) mod ranges;
pub(crate) mod roster;
pub(crate) mod rule;
pub(crate) mod sorting;

use std::ops::RangeInclusive;
use std::sync::OnceLock;

use smol_str::SmolStr;
use vesicle_model::{Charge, Choice, Mode, Priorities, Span};
use vesicle_values::{Carrier, Code};

use crate::IndexMap;
use crate::circuit::Wired;
use crate::store::{ENVIRONMENT, Multiset};
use alphabet::{Alphabet, Indices, ObjectId, Spelled};
use index::RuleIndex;
use nest::Nest;
use order::Order;
use rule::{Rule, Term};

/// A label of one [`Program`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LabelId(pub(crate) u32);

impl LabelId {
    /// The label `env`.
    pub const ENVIRONMENT: LabelId = LabelId(0);
}

/// A rule as written, with all its instances.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RuleId(pub(crate) u32);

impl RuleId {
    /// Its position in [`Program::rules`].
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// What a trace says of a rule.
#[derive(Clone, Debug)]
pub struct RuleInfo {
    /// Its name, if it has one.
    pub name: Option<SmolStr>,
    /// Its place in the source.
    pub span: Span,
    /// The variables of its own generator.
    pub variables: Vec<SmolStr>,
}

/// What all membranes of one label share.
#[derive(Clone, Debug, Default)]
pub(crate) struct Label {
    pub kind: usize,
    /// Which of its kind's orders holds.
    pub order: usize,
    /// The values of the variables that its rules see before their own.
    pub context: Indices,
}

/// All labels, starting with `env`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Labels(pub IndexMap<(SmolStr, Indices), Label>);

impl Labels {
    pub fn find(&self, name: SmolStr, indices: Indices) -> Option<LabelId> {
        self.0.get_index_of(&(name, indices)).map(|position| LabelId(position as u32))
    }

    #[inline]
    pub fn get(&self, id: LabelId) -> &Label {
        &self.0[id.0 as usize]
    }

    pub fn spell(&self, id: LabelId) -> Spelled<'_> {
        let ((name, indices), _) =
            self.0.get_index(id.0 as usize).expect("a label of this program");
        Spelled { name, indices: indices.clone() }
    }
}

/// A kind's rules for one phase.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stage {
    /// Rules that each membrane decides by itself.
    pub local: RuleIndex,
    /// Rules that may compete with those of other membranes, decided for the whole system at once.
    pub joint: RuleIndex,
    /// A guess at the work of a visit that does not depend on the number of objects.
    pub overhead: u64,
    /// Whether rules of other membranes may claim anything here.
    pub is_drawn_on: bool,
    /// The joint rules once more, if membranes decide some of them by themselves when they can.
    pub halves: Option<Box<Halves>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Halves {
    /// Rules that claim something in another region.
    pub reaching: RuleIndex,
    /// Rules that claim only in their own membrane. They join the contest of the whole system just
    /// in a step in which an applicable rule reaches out of that membrane, or into it.
    pub exposed: RuleIndex,
    /// For each rule of the kind, whether only a division can be its rival within its membrane.
    pub calm: Vec<bool>,
}

impl Stage {
    /// The rules that are matched in every membrane in every step.
    pub fn unprompted(&self) -> &RuleIndex {
        self.halves.as_ref().map_or(&self.joint, |halves| &halves.reaching)
    }
}

/// What any of some rules does. Looking through many rules for it would be slow.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Deeds {
    pub links: bool,
    pub splits: bool,
    pub dissolves: bool,
    pub labels_offspring: bool,
}

/// The rules that some labels have in common, such as all of `row[i]`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Kind {
    pub labels: Vec<LabelId>,
    /// In written order.
    pub rules: Vec<Rule>,
    pub deeds: Deeds,
    /// One, unless priorities use the labels' variables.
    pub orders: Vec<Order>,
    pub stages: Vec<Stage>,
    /// The most variables that a rule sees.
    pub width: usize,
}

impl Kind {
    /// Whether a priority names a rule.
    pub fn ranks(&self, rule: u32) -> bool {
        self.orders.iter().any(|order| order.ranks(rule).is_some())
    }

    pub fn is_environment(&self) -> bool {
        self.labels.first() == Some(&LabelId::ENVIRONMENT)
    }
}

/// An `objects`, `supply` or `alphabet` statement.
#[derive(Clone, Debug)]
pub(crate) struct Stock {
    pub span: Span,
    pub nest: Nest,
    pub terms: Vec<Term>,
    /// Carriers and their values.
    pub values: Vec<(usize, Code)>,
}

/// A region of the first configuration.
#[derive(Clone, Debug)]
pub(crate) struct Founder {
    pub label: LabelId,
    pub parent: u32,
    pub charge: Charge,
    /// Which list of stocks fills it.
    pub stocks: usize,
    pub context: Indices,
}

/// A system with its parameters filled in, ready to run any number of times.
#[derive(Clone, Debug, Default)]
pub struct Program {
    pub(crate) mode: Mode,
    pub(crate) priorities: Priorities,
    pub(crate) choice: Choice,
    pub(crate) phases: Vec<SmolStr>,
    pub(crate) halt_after: Option<u64>,
    pub(crate) alphabet: Alphabet,
    pub(crate) carriers: Vec<Carrier>,
    pub(crate) labels: Labels,
    pub(crate) kinds: Vec<Kind>,
    pub(crate) rules: Vec<RuleInfo>,
    pub(crate) group_bounds: Vec<u64>,
    /// The environment, then the membranes, parents first.
    pub(crate) founders: Vec<Founder>,
    pub(crate) stocks: Vec<Vec<Stock>>,
    /// Objects that never run out in the environment.
    pub(crate) supply: Multiset,
    /// The alphabets of separation.
    pub(crate) sets: Vec<Multiset>,
    pub(crate) outputs: Vec<LabelId>,
    /// For each phase, the labels that have joint rules in it.
    pub(crate) joint_labels: Vec<Vec<LabelId>>,
    /// Whether any stage has [`Halves`].
    pub(crate) has_exposed_rules: bool,
    /// Whether a rule sends to a label that is not its parent or child.
    pub(crate) sends_afar: bool,
    /// The same program with every choice made jointly, so that the choices can be listed.
    pub(crate) exhaustive: OnceLock<Box<Program>>,
    pub(crate) is_exhaustive: bool,
    /// Whether any contest has to settle a priority.
    pub(crate) has_weak_ranks: bool,
    /// Whether any rule has a probability.
    pub(crate) has_blocks: bool,
    pub(crate) wired: Wired,
}

impl Program {
    /// How the file picks among valid steps.
    pub fn choice(&self) -> Choice {
        self.choice
    }

    /// The names of the phases; empty if the file declares none.
    pub fn phases(&self) -> &[SmolStr] {
        &self.phases
    }

    /// The number of steps after which the file says that the system halts.
    pub fn halt_after(&self) -> Option<u64> {
        self.halt_after
    }

    /// The labels of the regions that hold the output: one, or a whole family.
    pub fn outputs(&self) -> &[LabelId] {
        &self.outputs
    }

    /// An object's name and indices.
    pub fn object(&self, id: ObjectId) -> Spelled<'_> {
        self.alphabet.spell(id.0)
    }

    /// An object's name, its number of indices, and the last object that has both.
    pub fn family_of(&self, id: ObjectId) -> (&str, usize, ObjectId) {
        let (name, family) = self.alphabet.family(id.0);
        (name, family.axes.len(), ObjectId(family.last()))
    }

    /// The object with this name and these indices, unless the system can never hold it.
    pub fn find_object(&self, name: &str, indices: &[i64]) -> Option<ObjectId> {
        self.alphabet.find(name, indices).map(ObjectId)
    }

    /// Each family of objects, with the range that each of its indices can have.
    pub fn families(&self) -> impl Iterator<Item = (&str, Vec<RangeInclusive<i64>>)> {
        let range = |axis: &alphabet::Axis| axis.low..=axis.low + (axis.extent - 1) as i64;
        self.alphabet.families.iter().map(move |((name, _), family)| {
            (name.as_str(), family.axes.iter().map(range).collect())
        })
    }

    /// A label's name and indices.
    pub fn label(&self, id: LabelId) -> Spelled<'_> {
        self.labels.spell(id)
    }

    /// Every label but `env`.
    pub fn labels(&self) -> impl Iterator<Item = LabelId> + use<> {
        (1..self.labels.0.len() as u32).map(LabelId)
    }

    /// A rule's name and place.
    pub fn rule(&self, id: RuleId) -> &RuleInfo {
        &self.rules[id.index()]
    }

    /// Every rule.
    pub fn rules(&self) -> impl Iterator<Item = RuleId> + use<> {
        (0..self.rules.len() as u32).map(RuleId)
    }

    /// Whether priority is settled while choosing. Otherwise a rule below an applicable one is
    /// simply out, which is also what weak priority comes to when a step has one use.
    pub(crate) fn ranks_in_contest(&self) -> bool {
        self.priorities == Priorities::Weak && self.mode != Mode::Sequential
    }

    pub(crate) fn is_supplied(&self, region: u32, object: u64) -> bool {
        region == ENVIRONMENT && self.supply.count(object) > 0
    }

    pub(crate) fn order(&self, label: LabelId) -> &Order {
        &self.kind(label).orders[self.labels.get(label).order]
    }

    pub(crate) fn phase_count(&self) -> usize {
        self.phases.len().max(1)
    }

    #[inline]
    pub(crate) fn kind(&self, label: LabelId) -> &Kind {
        &self.kinds[self.labels.get(label).kind]
    }
}
