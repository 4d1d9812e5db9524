//! The membrane structure. Regions are numbered from the environment's 0, and never renumbered.

use rayon::prelude::*;
use vesicle_model::Charge;

use super::seats::{Run, Seats};
use crate::program::rule::Place;
use crate::program::{LabelId, Labels, Program};
use crate::tuning::Tuning;

pub(crate) const ENVIRONMENT: u32 = 0;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Node {
    pub label: LabelId,
    /// For a dissolved membrane, an ancestor that it had.
    pub parent: u32,
    pub charge: Charge,
    pub alive: bool,
    children: Seats,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Tree {
    nodes: Vec<Node>,
    by_label: Vec<Seats>,
    living: usize,
    /// The most seats in a page of a list.
    page: usize,
    /// While it is set, every membrane that takes or leaves a place is noted here.
    pub moves: Option<Vec<Move>>,
}

/// A membrane, with the label and the parent that it has got or had.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Move {
    pub region: u32,
    pub label: LabelId,
    pub parent: u32,
}

/// The membranes that fit a place.
#[derive(Clone, Copy, Default)]
pub(crate) struct Partners<'a> {
    parent: Option<u32>,
    runs: [Run<'a>; 3],
}

impl Partners<'_> {
    #[inline]
    pub fn len(&self) -> usize {
        usize::from(self.parent.is_some()) + self.runs.iter().map(|run| run.len()).sum::<usize>()
    }

    #[inline]
    pub fn get(&self, mut position: usize) -> u32 {
        match self.parent {
            Some(parent) if position == 0 => return parent,
            parent => position -= usize::from(parent.is_some()),
        }
        for run in self.runs {
            match position.checked_sub(run.len()) {
                Some(rest) => position = rest,
                None => return run.seat(position).1,
            }
        }
        unreachable!("a position is below the length")
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = u32> {
        (0..self.len()).map(|position| self.get(position))
    }

    pub fn has(&self, tree: &Tree, region: u32) -> bool {
        let seat = (tree.node(region).label, region);
        self.parent == Some(region) || self.runs.iter().any(|run| run.has(seat))
    }

    /// The one with the lowest number.
    pub fn least(&self) -> Option<u32> {
        self.parent.into_iter().chain(self.runs.into_iter().filter_map(Run::least)).min()
    }
}

impl Tree {
    /// The environment alone.
    pub fn new(labels: usize) -> Tree {
        let (label, page) = (LabelId::ENVIRONMENT, Tuning::default().page);
        let mut by_label = vec![Seats::default(); labels];
        by_label[0].insert((label, ENVIRONMENT), page);
        let environment = Node {
            label,
            parent: ENVIRONMENT,
            charge: Charge::Neutral,
            alive: true,
            children: Seats::default(),
        };
        Tree { nodes: vec![environment], by_label, living: 0, page, moves: None }
    }

    /// The membranes of the first configuration.
    pub fn founded(program: &Program, tuning: &Tuning) -> Tree {
        let mut tree = Tree { page: tuning.page, ..Tree::new(program.labels.0.len()) };
        for founder in &program.founders[1..] {
            tree.add(founder.label, founder.parent, founder.charge);
        }
        tree
    }

    #[inline]
    pub fn node(&self, region: u32) -> &Node {
        &self.nodes[region as usize]
    }

    /// The number of regions that there ever were.
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn living_membranes(&self) -> usize {
        self.living
    }

    /// The environment and the living membranes.
    pub fn regions(&self) -> impl Iterator<Item = u32> {
        (0..self.nodes.len() as u32).filter(|&region| self.node(region).alive)
    }

    pub fn is_root(&self, region: u32) -> bool {
        region != ENVIRONMENT && self.node(region).parent == ENVIRONMENT
    }

    pub fn depth(&self, region: u32) -> usize {
        let up = |&region: &u32| (region != ENVIRONMENT).then(|| self.node(region).parent);
        std::iter::successors(Some(region), up).count()
    }

    /// By label, then by number.
    pub fn children(&self, region: u32) -> impl Iterator<Item = u32> {
        self.node(region).children.all().iter()
    }

    /// How many children a region has, with one label or with any.
    pub fn child_count(&self, region: u32, label: Option<LabelId>) -> usize {
        let children = &self.node(region).children;
        label.map_or(children.all(), |label| children.labelled(label)).len()
    }

    /// The outermost membranes with a label.
    pub fn roots(&self, label: LabelId) -> Run<'_> {
        self.node(ENVIRONMENT).children.labelled(label)
    }

    /// Whether a region's contents are kept packed. The parent of a crowd is opened too often.
    #[inline]
    pub fn packs(&self, region: u32, tuning: &Tuning) -> bool {
        self.len() > tuning.crowd && matches!(self.node(region).children, Seats::Few(_))
    }

    /// Whether two membranes have one label.
    pub fn shares_labels(&self) -> bool {
        self.by_label.iter().any(|seats| seats.all().len() > 1)
    }

    /// Uses up the numbers below `len`, as if their membranes had dissolved.
    pub fn skip_to(&mut self, len: usize) {
        let gone = Node { alive: false, children: Seats::default(), ..self.nodes[0] };
        self.nodes.resize(len.max(self.nodes.len()), gone);
    }

    /// How many regions have a label.
    pub fn population(&self, label: LabelId) -> usize {
        self.by_label[label.0 as usize].all().len()
    }

    pub fn with_label(&self, label: LabelId) -> impl Iterator<Item = u32> {
        self.by_label[label.0 as usize].all().iter()
    }

    #[inline]
    pub fn partners(
        &self,
        region: u32,
        place: &Place,
        labels: &Labels,
        variables: &[i64],
    ) -> Partners<'_> {
        let node = self.node(region);
        let parent = (region != ENVIRONMENT).then_some(node.parent);
        let none = Run::default();
        let only = |run| Partners { parent: None, runs: [run, none, none] };
        match place {
            Place::Parent => Partners { parent, ..Partners::default() },
            Place::Child(None) => only(node.children.all()),
            Place::Child(Some(label)) => {
                only(node.children.labelled(label.eval(labels, variables)))
            }
            Place::Anywhere(label) => {
                only(self.by_label[label.eval(labels, variables).0 as usize].all())
            }
            Place::Neighbour(label) => {
                let label = label.eval(labels, variables);
                let [before, after] = if !self.is_root(region) || label == LabelId::ENVIRONMENT {
                    [none, none]
                } else if label == node.label {
                    self.roots(label).without((label, region))
                } else {
                    [self.roots(label), none]
                };
                Partners {
                    parent: parent.filter(|&parent| self.node(parent).label == label),
                    runs: [node.children.labelled(label), before, after],
                }
            }
        }
    }

    /// Leaves a label's membranes out of [`Self::with_label`] until [`Self::reveal`].
    pub fn hide(&mut self, label: LabelId) {
        self.by_label[label.0 as usize] = Seats::default();
    }

    /// The labels ascend.
    pub fn reveal(&mut self, labels: &[LabelId]) {
        for (region, node) in (0..).zip(&self.nodes).filter(|(_, node)| node.alive) {
            if labels.binary_search(&node.label).is_ok() {
                self.by_label[node.label.0 as usize].insert((node.label, region), self.page);
            }
        }
    }

    /// Adds so many neutral membranes.
    pub fn add_many(&mut self, label: LabelId, parent: u32, count: usize) {
        let (page, regions) = (self.page, self.len() as u32..(self.len() + count) as u32);
        let (charge, children) = (Charge::Neutral, Seats::default());
        let node = Node { label, parent, charge, alive: true, children };
        self.nodes[parent as usize].children.extend(label, regions.clone(), page);
        self.by_label[label.0 as usize].extend(label, regions, page);
        self.nodes.par_extend(rayon::iter::repeat_n(node, count).with_min_len(1 << 14));
        self.living += count;
    }

    pub fn set_charge(&mut self, region: u32, charge: Charge) {
        self.nodes[region as usize].charge = charge;
    }

    pub fn add(&mut self, label: LabelId, parent: u32, charge: Charge) -> u32 {
        let region = self.nodes.len() as u32;
        self.nodes.push(Node { label, parent, charge, alive: true, children: Seats::default() });
        self.seat(region);
        self.living += 1;
        region
    }

    #[inline]
    fn note_move(&mut self, region: u32) -> Move {
        let Node { label, parent, .. } = *self.node(region);
        let step = Move { region, label, parent };
        self.moves.iter_mut().for_each(|moves| moves.push(step));
        step
    }

    fn seat(&mut self, region: u32) {
        let Move { label, parent, .. } = self.note_move(region);
        self.nodes[parent as usize].children.insert((label, region), self.page);
        self.by_label[label.0 as usize].insert((label, region), self.page);
    }

    fn unseat(&mut self, region: u32) {
        let Move { label, parent, .. } = self.note_move(region);
        self.nodes[parent as usize].children.remove((label, region));
        self.by_label[label.0 as usize].remove((label, region));
    }

    pub fn relabel(&mut self, region: u32, label: LabelId) {
        self.unseat(region);
        self.nodes[region as usize].label = label;
        self.seat(region);
    }

    /// Takes a membrane out. Its children stay with it until [`Self::bequeath`].
    pub fn dissolve(&mut self, region: u32) {
        self.unseat(region);
        self.nodes[region as usize].alive = false;
        self.living -= 1;
    }

    /// The region itself if it lives, or else its nearest living ancestor.
    pub fn heir(&mut self, mut region: u32) -> u32 {
        let mut heir = region;
        while !self.node(heir).alive {
            heir = self.node(heir).parent;
        }
        // Shortening the path keeps a whole chain that dissolves at once linear.
        while region != heir {
            region = std::mem::replace(&mut self.nodes[region as usize].parent, heir);
        }
        heir
    }

    /// Moves a dissolved membrane's living children to `heir`, and passes each to `moved`.
    pub fn bequeath(&mut self, region: u32, heir: u32, mut moved: impl FnMut(u32)) {
        for child in std::mem::take(&mut self.nodes[region as usize].children).all().iter() {
            self.nodes[child as usize].parent = heir;
            let seat = (self.note_move(child).label, child);
            self.nodes[heir as usize].children.insert(seat, self.page);
            moved(child);
        }
    }
}
