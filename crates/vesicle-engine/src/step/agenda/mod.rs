//! Steps that use few of very many instances. An *agenda* keeps the instances that could become
//! applicable, its *candidates*, from step to step, and looks again only at those whose conditions
//! a step has changed. It changes no run.
//!
//! | Word | Is | In |
//! |---|---|---|
//! | Source | An instance whose anchor, one object that it needs, has appeared | `sources` |
//! | Home, seat | What is known of a membrane; its place in the tree | `sources` |
//! | Candidate | A source with its partners | `candidates` |
//! | Subject, test | A number in the configuration; a bound on it that a candidate needs | `conditions` |
//! | Grounds | The subjects whose change gives a source other candidates | `conditions` |
//! | Cold, hot | A subject with few readers, or with many | `subjects` |
//! | Class | What some candidates ask of the hot subjects | `groups` |
//! | Group, heading | Candidates that are applicable together; what they have in common | `groups` |
//! | Tier, front | The ranked candidates with one vertex and class; the tiers that are compared | `filing` |
//! | Stall | A market that lasts from step to step | `stalls` |

mod accounts;
mod candidates;
mod choice;
mod conditions;
mod entrants;
mod filing;
mod groups;
mod queues;
mod ranked;
mod seekers;
mod sources;
mod stalls;
mod subjects;
mod turns;
mod upkeep;

pub(crate) use accounts::{Agendas, Listing};
pub(crate) use upkeep::{Journal, Touch};

use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;
use vesicle_model::Mode;

use super::{Configuration, Moment, Site};
use crate::IndexMap;
use crate::program::index::RuleIndex;
use crate::program::order::{Order, Vertex};
use crate::program::probability::LeftSide;
use crate::program::rule::Rule;
use crate::program::{Program, Stage};
use crate::store::Holdings;
use filing::Tiers;
use groups::{Groups, Key};
use sources::{Anchors, Home, Source};
use subjects::{Subjects, Tests};

/// What making a candidate costs, where trying an instance costs 1. So are the next three.
const DERIVING: usize = 48;
const CHECKING: usize = 6;
const FILING: usize = 16;
const BIDDING: usize = 30;

/// Roughly the bytes of a source, a candidate, a home or a group, with what refers to it.
const ITEM_BYTES: u64 = 400;

/// The contest that an agenda is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Scope {
    #[default]
    Joint,
    Local(u32),
    Exposed(u32),
}

impl Scope {
    fn rules<'a>(self, site: &Site<'a>) -> Option<&'a RuleIndex> {
        let stage = &site.kind.stages[site.moment.phase];
        match self {
            Scope::Joint => Some(&stage.joint),
            Scope::Local(_) => Some(&stage.local),
            Scope::Exposed(_) => stage.halves.as_ref().map(|halves| &halves.exposed),
        }
    }

    fn region(self) -> Option<u32> {
        if let Scope::Local(region) | Scope::Exposed(region) = self { Some(region) } else { None }
    }

    fn covers(self, region: u32, stage: &Stage) -> bool {
        self.region().map_or(!stage.joint.is_empty(), |own| own == region)
    }

    fn mode(self, program: &Program) -> Mode {
        if self == Scope::Joint { program.mode } else { Mode::Maximal }
    }
}

/// A configuration, seen in an agenda's phase.
#[derive(Clone, Copy)]
struct Scene<'a> {
    moment: &'a Moment<'a>,
    configuration: &'a Configuration,
}

impl<'a> Scene<'a> {
    fn site(self, region: u32, spare: &'a mut Holdings) -> Site<'a> {
        self.configuration.site(self.moment, region, spare)
    }

    fn order(self, region: u32) -> &'a Order {
        self.moment.program.order(self.configuration.tree.node(region).label)
    }

    fn rule(self, region: u32, position: u32) -> &'a Rule {
        &self.moment.program.kind(self.configuration.tree.node(region).label).rules
            [position as usize]
    }
}

/// One variant of one instance.
#[derive(Debug)]
struct Candidate {
    key: Key,
    source: u32,
    tests: Tests,
    /// The membranes whose exposed rules join the joint contest while it bids there.
    calls: SmallVec<[u32; 2]>,
    is_exposed: bool,
    vertex: Option<Vertex>,
    /// The part of the order that its vertex lies in.
    part: Vertex,
    block: Option<u32>,
    /// `None` while a cold test fails.
    class: Option<u32>,
    group: Option<u32>,
    is_retracted: bool,
}

#[derive(Debug)]
struct Block {
    /// The subjects and bounds in each of its rules' tests.
    asked: SmallVec<[(u32, u64); 2]>,
    /// Its candidates that have a class, in order.
    rules: SmallVec<[u32; 4]>,
}

/// A method that changes it and returns `None` has given up, and may have left it unsound.
#[derive(Debug, Default)]
struct Agenda {
    scope: Scope,
    anchors: HashMap<usize, Anchors>,
    homes: HashMap<u32, Home>,
    /// The anchors that have been followed, each with its region and that one's epoch.
    discovered: HashSet<(u32, u32, u64)>,
    sources: Vec<Source>,
    candidates: Vec<Candidate>,
    /// For a source that chooses one partner among several, the candidate with each.
    partnered: HashMap<(u32, u32), u32>,
    /// The candidates whose cold tests are to be made again.
    unchecked: Vec<u32>,
    subjects: Subjects,
    blocks: IndexMap<(u32, LeftSide), Block>,
    tiers: Tiers,
    groups: Groups,
    /// Whether two candidates can take different stances.
    may_disagree: bool,
    /// How many items it has made, and how many it began with. None is ever freed.
    size: usize,
    first_size: usize,
    /// The work since it was last asked, and the work and the bytes at which it gives up.
    work: usize,
    most_work: usize,
    most_bytes: u64,
}

impl Agenda {
    fn new(scope: Scope, program: &Program) -> Agenda {
        Agenda { scope, groups: Groups::new(program.ranks_in_contest()), ..Agenda::default() }
    }

    fn bytes(&self) -> u64 {
        ITEM_BYTES * (self.size + self.groups.len()) as u64
    }

    fn spend(&mut self, work: usize) -> Option<()> {
        self.work = self.work.saturating_add(work);
        (self.work <= self.most_work && self.bytes() <= self.most_bytes).then_some(())
    }

    fn rule<'a>(&self, scene: Scene<'a>, id: u32) -> &'a Rule {
        let key = &self.candidates[id as usize].key;
        scene.rule(key.region, key.rule)
    }
}
