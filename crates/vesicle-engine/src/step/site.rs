//! One membrane at the start of a phase, as its rules see it.

use smallvec::SmallVec;
use vesicle_model::{Charge, Choice};

use super::Configuration;
use super::market::Markets;
use crate::program::order::Order;
use crate::program::rule::{Link, Rule};
use crate::program::{Kind, LabelId, Program, Stage};
use crate::random::Key;
use crate::simulation::Options;
use crate::store::{Contents, Holdings, Partners, Tree};
use crate::tuning::Tuning;

/// A membrane's variables, then a rule's.
pub(crate) type Bindings = SmallVec<[i64; 8]>;

/// What stays fixed through one phase of one step.
#[derive(Clone, Copy)]
pub(crate) struct Moment<'a> {
    pub program: &'a Program,
    pub phase: usize,
    pub choice: Choice,
    pub key: Key,
    pub tuning: &'a Tuning,
    pub traced: bool,
    /// Whether the objects that change are noted, for the agendas.
    pub journaled: bool,
    /// The limit on memory, in bytes.
    pub memory: u64,
}

impl<'a> Moment<'a> {
    #[inline]
    pub fn new(
        program: &'a Program,
        options: &'a Options,
        step: u64,
        phase: usize,
        traced: bool,
    ) -> Self {
        let key = Key::new(options.seed).with(step).with(phase as u64);
        Moment {
            program,
            phase,
            choice: options.choice.unwrap_or(program.choice),
            key,
            tuning: &options.tuning,
            memory: options.memory_limit(),
            traced,
            journaled: false,
        }
    }

    /// The rules of a label in this phase.
    #[inline]
    pub fn stage(&self, label: LabelId) -> &'a Stage {
        &self.program.kind(label).stages[self.phase]
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub moment: &'a Moment<'a>,
    pub tree: &'a Tree,
    pub region: u32,
    pub label: LabelId,
    pub charge: Charge,
    pub kind: &'a Kind,
    pub order: &'a Order,
    pub context: &'a [i64],
    pub holdings: &'a Holdings,
    /// The contents of all regions. Empty for local rules, which read no others.
    pub others: &'a [Contents],
    /// If given, an instance in a throng has one variant, whose partner is open.
    pub markets: Option<&'a Markets>,
}

impl Configuration {
    /// A region that can see all others. Its contents are unpacked into `spare` if need be.
    #[inline]
    pub fn site<'a>(
        &'a self,
        moment: &'a Moment,
        region: u32,
        spare: &'a mut Holdings,
    ) -> Site<'a> {
        let holdings = self.contents[region as usize].read(spare);
        Site::new(moment, &self.tree, region, holdings, &self.contents)
    }
}

impl<'a> Site<'a> {
    #[inline]
    pub fn new(
        moment: &'a Moment<'a>,
        tree: &'a Tree,
        region: u32,
        holdings: &'a Holdings,
        others: &'a [Contents],
    ) -> Self {
        let (label, charge) = (tree.node(region).label, tree.node(region).charge);
        let shared = moment.program.labels.get(label);
        let kind = &moment.program.kinds[shared.kind];
        let (order, context) = (&kind.orders[shared.order], &shared.context[..]);
        Site {
            moment,
            tree,
            region,
            label,
            charge,
            kind,
            order,
            context,
            holdings,
            others,
            markets: None,
        }
    }

    #[inline]
    pub fn rule(&self, position: u32) -> &'a Rule {
        &self.kind.rules[position as usize]
    }

    /// Room for any rule's variables, with the membrane's filled in.
    #[inline]
    pub fn bindings(&self) -> Bindings {
        let mut bindings = match self.kind.width {
            width @ ..=8 => Bindings::from_buf_and_len([0; 8], width),
            width => Bindings::from_elem(0, width),
        };
        for (slot, value) in bindings.iter_mut().zip(self.context) {
            *slot = *value;
        }
        bindings
    }

    #[inline]
    pub fn partners(&self, link: &Link, variables: &[i64]) -> Partners<'a> {
        self.tree.partners(self.region, &link.place, &self.moment.program.labels, variables)
    }

    pub fn count(&self, region: u32, object: u64) -> u64 {
        if region == self.region {
            self.holdings.objects.count(object)
        } else {
            self.others[region as usize].count(object)
        }
    }

    /// A region's holdings, if they can have values.
    pub fn valued(&self, region: u32) -> Option<&'a Holdings> {
        if region == self.region {
            Some(self.holdings)
        } else {
            self.others[region as usize].valued()
        }
    }
}
