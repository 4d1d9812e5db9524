//! One cohort: sibling membranes of one label and charge, stored by object and not by membrane.

use rayon::prelude::*;
use vesicle_model::Charge;

use super::column::{Bounds, Column};
use crate::program::LabelId;
use crate::store::{Contents, Entry, Holdings};

/// The most members of a cohort. Its columns stay in cache, and a large crowd makes work for all
/// threads.
pub(super) const SIZE: usize = 1 << 13;

/// The members whose rows one thread makes at a time.
const PIECE: usize = 1 << 9;

/// The members whose counts are copied side by side to make their rows, since reading across whole
/// columns misses the cache.
const TILE: usize = 32;

/// What members have in common, and rules can tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Standing {
    pub label: LabelId,
    pub parent: u32,
    pub charge: Charge,
    /// A membrane of the tree with this label and parent, which stands in for any member.
    pub proxy: u32,
    /// Whether no local rule is applicable in any member.
    pub asleep: bool,
}

impl Standing {
    pub fn key(&self) -> (bool, LabelId, u32, u8) {
        (self.asleep, self.label, self.parent, self.charge as u8)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Cohort {
    pub standing: Standing,
    /// In no fixed order, and never none.
    pub members: Vec<u32>,
    /// Ascending by object. Some member holds each.
    pub columns: Vec<(u64, Column)>,
}

/// Members sorted by their counts in some columns.
pub(super) struct Classes {
    /// For each member, its class. Empty if there is only one.
    pub of: Vec<u16>,
    /// For each class, one of its members, and their number.
    pub each: Vec<(usize, u64)>,
}

/// Whether so many stored counts take much more room than rows of so many entries.
pub(super) fn is_wasteful(cells: usize, entries: usize, members: usize) -> bool {
    cells > 16 * entries + 64 * members
}

impl Cohort {
    /// `None` if the members have too little in common.
    pub fn gather(standing: Standing, members: &[u32], contents: &[Contents]) -> Option<Cohort> {
        let mut spare = Holdings::default();
        let mut census: hashbrown::HashMap<u64, (Bounds, usize)> = Default::default();
        let mut entries = 0;
        for &member in members {
            let row = contents[member as usize].read(&mut spare).objects.as_row()?;
            entries += row.len();
            for &(object, count) in row {
                let (bounds, holders) = census.entry(object).or_insert((Bounds::exactly(count), 0));
                (*bounds, *holders) = (bounds.union(Bounds::exactly(count)), *holders + 1);
            }
        }
        if is_wasteful(census.len() * members.len(), entries, members.len()) {
            return None;
        }
        let column = |(object, (bounds, holders)): (u64, (Bounds, usize))| {
            let floor = if holders < members.len() { 0 } else { bounds.floor };
            let bounds = Bounds { floor, ..bounds };
            bounds.fit().then(|| (object, Column::new(bounds, members.len())))
        };
        let mut columns = census.into_iter().map(column).collect::<Option<Vec<_>>>()?;
        columns.sort_unstable_by_key(|column| column.0);
        for (position, &member) in members.iter().enumerate() {
            let mut columns = columns.iter_mut();
            for &(object, count) in contents[member as usize].read(&mut spare).objects.as_row()? {
                columns.find(|column| column.0 == object)?.1.set(position, count);
            }
        }
        Some(Cohort { standing, members: members.into(), columns })
    }

    /// Each member's contents.
    pub fn rows(&self) -> Vec<Contents> {
        let mut rows = vec![Contents::default(); self.members.len()];
        (rows.par_chunks_mut(PIECE).enumerate())
            .for_each(|(piece, rows)| self.unfold(piece * PIECE, rows));
        rows
    }

    /// Fills in the contents of the members from a position on.
    fn unfold(&self, first: usize, rows: &mut [Contents]) {
        let floors = self.columns.iter().map(|(object, column)| (*object, column.bounds.floor));
        let mut tile = Vec::from_iter(floors.map(|floor| (floor, [0; TILE])));
        let mut row = vec![(0, 0); tile.len()];
        for (first, rows) in (first..).step_by(TILE).zip(rows.chunks_mut(TILE)) {
            for ((_, excess), (_, column)) in tile.iter_mut().zip(&self.columns) {
                if let Some(part) = column.excess.get(first..first + rows.len()) {
                    excess[..rows.len()].copy_from_slice(part);
                }
            }
            for (member, contents) in (0..TILE).zip(rows) {
                let mut present = 0;
                for ((object, floor), excess) in &tile {
                    let count = floor + u64::from(excess[member]);
                    row[present] = (*object, count);
                    present += usize::from(count > 0);
                }
                *contents = Contents::of_row(&row[..present]);
            }
        }
    }

    pub fn position(&self, object: u64) -> Result<usize, usize> {
        self.columns.binary_search_by_key(&object, |column| column.0)
    }

    /// How many counts are stored.
    pub fn cells(&self) -> usize {
        self.columns.iter().map(|column| column.1.excess.len()).sum()
    }

    /// How many of the stored counts are above zero, at least.
    pub fn entries(&self) -> usize {
        let present = |column: &Column| column.excess.iter().filter(|&&excess| excess > 0).count();
        self.columns.iter().map(|column| present(&column.1)).sum()
    }

    /// Gives every member some objects.
    pub fn endow(&mut self, objects: &[Entry]) {
        for &(object, count) in objects {
            let column = Column::new(Bounds::exactly(count), 0);
            match self.position(object) {
                Ok(at) => self.columns[at].1.add(column, 1),
                Err(at) => self.columns.insert(at, (object, column)),
            }
        }
    }

    /// `None` if telling the classes apart would take too large a table.
    pub fn classify<'a>(&self, columns: impl Iterator<Item = &'a Column>) -> Option<Classes> {
        const UNSEEN: u16 = u16::MAX;
        let (mut of, mut count) = (Vec::new(), 1);
        for column in columns.filter(|column| !column.excess.is_empty()) {
            let width = (column.bounds.ceiling - column.bounds.floor) as usize + 1;
            let mut table = (count * width <= 1 << 16).then(|| vec![UNSEEN; count * width])?;
            of.resize(self.members.len(), 0);
            count = 0;
            for (class, &excess) in of.iter_mut().zip(&column.excess) {
                let finer = &mut table[usize::from(*class) * width + usize::from(excess)];
                if *finer == UNSEEN {
                    (*finer, count) = (count as u16, count + 1);
                }
                *class = *finer;
            }
        }
        let mut each = vec![(0, if of.is_empty() { self.members.len() as u64 } else { 0 }); count];
        for (member, &class) in of.iter().enumerate() {
            each[usize::from(class)] = (member, each[usize::from(class)].1 + 1);
        }
        Some(Classes { of, each })
    }

    /// One cohort for each group of positions. The groups ascend, and hold each member once.
    pub fn split(mut self, groups: &[Vec<u16>]) -> Vec<Cohort> {
        // The largest group stays in place, so the work grows with the members that leave.
        let largest = (0..groups.len()).max_by_key(|&at| groups[at].len()).expect("some group");
        let copy = |positions: &Vec<u16>| Cohort {
            standing: self.standing,
            members: positions.iter().map(|&at| self.members[usize::from(at)]).collect(),
            columns: (self.columns.iter())
                .map(|(object, column)| (*object, column.gather(positions)))
                .collect(),
        };
        let leaving = groups.iter().enumerate().filter(|group| group.0 != largest);
        let mut parts: Vec<Cohort> = leaving.clone().map(|group| copy(group.1)).collect();
        let staying = groups[largest].len();
        let holes = leaving.flat_map(|group| group.1).filter(|&&at| usize::from(at) < staying);
        let moves: Vec<(usize, usize)> = (groups[largest].iter().rev().zip(holes))
            .map(|(&from, &to)| (from.into(), to.into()))
            .collect();
        close_up(&mut self.members, &moves, staying);
        for (_, column) in self.columns.iter_mut().filter(|column| !column.1.excess.is_empty()) {
            close_up(&mut column.excess, &moves, staying);
        }
        parts.insert(largest, self);
        for part in &mut parts {
            part.columns.iter_mut().for_each(|column| column.1.tighten());
            part.columns.retain(|column| column.1.bounds.ceiling > 0);
        }
        parts
    }

    /// Takes in the members of a cohort of the same standing, if their counts fit together.
    pub fn absorb(&mut self, other: &Cohort) -> bool {
        let sizes = [self.members.len(), other.members.len()];
        let mut objects: Vec<u64> =
            self.columns.iter().chain(&other.columns).map(|column| column.0).collect();
        objects.sort();
        objects.dedup();
        let absent = Column::default();
        let concat = |object: u64| {
            let [first, second] = [&*self, other]
                .map(|cohort| cohort.position(object).map_or(&absent, |at| &cohort.columns[at].1));
            let fits = first.bounds.union(second.bounds).fit();
            fits.then(|| (object, Column::concat([(first, sizes[0]), (second, sizes[1])])))
        };
        let Some(columns) = objects.into_iter().map(concat).collect() else { return false };
        self.columns = columns;
        self.members.extend(&other.members);
        true
    }
}

fn close_up<T: Copy>(items: &mut Vec<T>, moves: &[(usize, usize)], len: usize) {
    moves.iter().for_each(|&(from, to)| items[to] = items[from]);
    items.truncate(len);
    if 4 * len <= items.capacity() {
        items.shrink_to_fit();
    }
}
