//! Which membranes are drawn: equal siblings once, and no more than there is room for.

use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::moment::{Change, Holding, Id, Moment, Phase, Region, Use};

/// So many membranes are drawn however full they are.
const FEWEST: usize = 14;
const MOST: usize = 300;
const DEEPEST: usize = 12;

/// What one region did in one phase.
pub(crate) struct Deeds<'a, K> {
    pub phase: usize,
    pub uses: Vec<&'a Use<'a>>,
    pub change: Option<&'a Change<K>>,
}

impl<K> Deeds<'_, K> {
    /// The lengths of its lists.
    pub fn sizes(&self) -> [usize; 3] {
        let Some(Change { consumed, produced, .. }) = self.change else {
            return [self.uses.len(), 0, 0];
        };
        [self.uses.len(), consumed.counts.len(), produced.counts.len()]
    }
}

pub(crate) type Doings<'a, K> = HashMap<Id, Vec<Deeds<'a, K>>>;

pub(crate) fn doings<'a, K>(phases: &'a [Phase<'a, K>]) -> Doings<'a, K> {
    fn of<'d, 'a, K>(all: &'d mut Doings<'a, K>, region: Id, phase: usize) -> &'d mut Deeds<'a, K> {
        let deeds = all.entry(region).or_default();
        if deeds.last().is_none_or(|last| last.phase != phase) {
            deeds.push(Deeds { phase, uses: Vec::new(), change: None });
        }
        deeds.last_mut().expect("there is one now")
    }
    let mut all = Doings::new();
    for (number, phase) in phases.iter().enumerate() {
        for uses in phase.uses.chunk_by(|a, b| a.region == b.region) {
            of(&mut all, uses[0].region, number).uses.extend(uses);
        }
        for change in &phase.changes {
            of(&mut all, change.region, number).change = Some(change);
        }
    }
    all
}

/// Siblings that hold the same and did the same, by their positions among the regions.
pub(crate) struct Group {
    pub members: Vec<usize>,
    /// The membranes inside each member that are not drawn.
    pub omitted: usize,
}

#[derive(Clone, Default)]
struct Node {
    children: Vec<usize>,
    fingerprint: u64,
    /// The entries that its lists would take.
    entries: usize,
    /// Itself and all inside it.
    membranes: usize,
    is_active: bool,
}

pub(crate) struct Kinship<K> {
    /// The environment first, and each parent before its children.
    pub groups: Vec<Group>,
    /// For each region, the position of the outermost membrane that it is or lies in.
    pub cells: Vec<usize>,
    /// The copies of each object in all regions together.
    pub totals: Holding<K>,
}

fn hash_holding<K: Hash>(holding: &Holding<K>, hasher: &mut DefaultHasher) {
    holding.counts.hash(hasher);
    holding.values.iter().for_each(|object| (&object.name, &object.score).hash(hasher));
}

impl<K: Copy + Ord + Hash> Kinship<K> {
    /// Past the fewest, membranes are drawn only while their lists fit in `room` entries.
    pub fn new(
        moment: &impl Moment<Key = K>,
        regions: &[Region],
        doings: &Doings<K>,
        room: usize,
    ) -> Self {
        let mut nodes = vec![Node::default(); regions.len()];
        for (at, region) in regions.iter().enumerate().skip(1) {
            if let Ok(parent) = regions.binary_search_by_key(&region.parent, |each| each.id) {
                nodes[parent].children.push(at);
            }
        }
        let (mut downwards, mut next) = (vec![0], 0);
        while let Some(&at) = downwards.get(next) {
            downwards.extend(&nodes[at].children);
            next += 1;
        }
        let mut cells = Vec::from_iter(0..regions.len());
        for &at in &downwards[1..] {
            nodes[at].children.iter().for_each(|&child| cells[child] = cells[at]);
        }

        let (mut totals, mut values) = (BTreeMap::<K, u128>::new(), Vec::new());
        for &at in downwards.iter().rev() {
            let (region, mut hasher) = (&regions[at], DefaultHasher::new());
            let holding = moment.holding(region.id);
            (&region.label, &region.charge).hash(&mut hasher);
            hash_holding(&holding, &mut hasher);
            let deeds = doings.get(&region.id).map_or(&[][..], Vec::as_slice);
            for Deeds { phase, uses, change } in deeds {
                uses.iter().for_each(|it| (phase, it.rule, it.indices, it.times).hash(&mut hasher));
                let changes = change.iter().flat_map(|it| [&it.consumed, &it.produced]);
                changes.for_each(|holding| hash_holding(holding, &mut hasher));
            }
            let children = || nodes[at].children.iter().map(|&child| &nodes[child]);
            children().map(|child| child.fingerprint).fold(0, u64::wrapping_add).hash(&mut hasher);
            let membranes = 1 + children().map(|child| child.membranes).sum::<usize>();
            let is_active = !deeds.is_empty() || children().any(|child| child.is_active);
            let entries = holding.counts.len() + deeds.iter().flat_map(Deeds::sizes).sum::<usize>();

            holding
                .counts
                .iter()
                .for_each(|&(key, count)| *totals.entry(key).or_default() += count);
            for mut object in holding.values {
                std::mem::take(&mut object.value).hash(&mut hasher);
                values.push(object);
            }
            let children = std::mem::take(&mut nodes[at].children);
            nodes[at] =
                Node { children, fingerprint: hasher.finish(), entries, membranes, is_active };
        }
        let totals = Holding { counts: totals.into_iter().collect(), values };
        Self { groups: choose(&nodes, regions, room), cells, totals }
    }
}

/// The groups of equal children, the most telling first: each family of labels has its turn, and
/// within one, those in which something happened come before the idle.
fn candidates(parent: &Node, nodes: &[Node], regions: &[Region]) -> Vec<(usize, Vec<usize>)> {
    let mut equal = BTreeMap::<u64, Vec<usize>>::new();
    for &child in &parent.children {
        equal.entry(nodes[child].fingerprint).or_default().push(child);
    }
    let mut groups: Vec<_> = equal.into_values().collect();
    groups.sort_by_key(|members| (!nodes[members[0]].is_active, members[0]));
    let mut turns = HashMap::new();
    let with_turn = |members: Vec<usize>| {
        let turn = turns.entry(regions[members[0]].label.split('[').next()).or_insert(0);
        *turn += 1;
        (*turn, members)
    };
    groups.into_iter().map(with_turn).collect()
}

fn choose(nodes: &[Node], regions: &[Region], room: usize) -> Vec<Group> {
    let mut groups = vec![Group { members: vec![0], omitted: 0 }];
    let (mut waiting, mut entries) = (BTreeMap::new(), nodes[0].entries);
    let mut latest = Some(0);
    loop {
        if let Some(depth) = latest.take() {
            let parent = groups.len() - 1;
            for (turn, members) in candidates(&nodes[groups[parent].members[0]], nodes, regions) {
                waiting.insert((turn, depth + 1, members[0]), (parent, members));
            }
        }
        let Some(((_, depth, first), (parent, members))) = waiting.pop_first() else {
            return groups;
        };
        let fits = groups.len() <= FEWEST || entries + nodes[first].entries <= room;
        if fits && groups.len() <= MOST && depth <= DEEPEST {
            entries += nodes[first].entries;
            groups.push(Group { members, omitted: 0 });
            latest = Some(depth);
        } else {
            groups[parent].omitted += members.len() * nodes[first].membranes;
        }
    }
}
