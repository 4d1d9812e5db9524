//! Marks, and how they fade.
//!
//! A mark fades once a rival has been nearer than its owner for a number of turns on end. So one
//! that was uncontested at some turn needs no thought for that many more, and is then judged from
//! the predators' trails, the latest turn first.

use std::collections::VecDeque;

use crate::Points;
use crate::columns::squared_distance;

/// The owner of a point that has no mark.
pub(super) const NOBODY: u32 = u32::MAX;

pub(super) struct Marks {
    pub(super) owners: Vec<u32>,
    /// For each marked point, a turn at which it was uncontested: the last that is known.
    safe_at: Vec<usize>,
    /// How many contested turns on end a mark outlives.
    patience: usize,
    /// The turns from `first` on.
    turns: VecDeque<Turn>,
    first: usize,
}

struct Turn {
    /// Where the predators were at its end.
    places: Vec<usize>,
    /// The points that are or were `safe_at` it.
    safe: Vec<usize>,
}

impl Marks {
    pub(super) fn new(count: usize, patience: usize) -> Self {
        let (owners, safe_at) = (vec![NOBODY; count], vec![0; count]);
        Self { owners, safe_at, patience, turns: VecDeque::new(), first: 0 }
    }

    /// Ends a turn that leaves the predators at `places`, which they have marked.
    pub(super) fn fade(&mut self, points: &Points, places: &[usize]) {
        for &place in places {
            self.safe_at[place] = self.first + self.turns.len();
        }
        self.turns.push_back(Turn { places: places.to_vec(), safe: places.to_vec() });
        if self.turns.len() - 1 <= self.patience {
            return;
        }
        let due = self.turns.pop_front().expect("a turn was just added");
        self.first += 1;
        for point in due.safe {
            if self.safe_at[point] >= self.first || self.owners[point] == NOBODY {
                continue;
            }
            match self.last_uncontested(points, point) {
                Some(turn) => {
                    self.safe_at[point] = self.first + turn;
                    self.turns[turn].safe.push(point);
                }
                None => self.owners[point] = NOBODY,
            }
        }
    }

    fn last_uncontested(&self, points: &Points, point: usize) -> Option<usize> {
        let square = |place: usize| squared_distance(points.row(point), points.row(place));
        // The rival that was nearer at one turn is likely to have been so at the one before.
        let mut rival = 0;
        self.turns.iter().rposition(|Turn { places, .. }| {
            let own = square(places[self.owners[point] as usize]);
            let nearer = (rival..places.len()).chain(0..rival).find(|&i| square(places[i]) < own);
            rival = nearer.unwrap_or(rival);
            nearer.is_none()
        })
    }
}
