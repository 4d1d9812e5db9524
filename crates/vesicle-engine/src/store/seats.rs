//! Sorted lists of membranes.

use std::ops::Range;

use super::list::List;
use crate::program::LabelId;

/// A membrane in a list that is sorted by label, then by number.
pub(super) type Seat = (LabelId, u32);

pub(super) type Seats = List<Seat>;

/// Successive seats of a list.
#[derive(Clone, Copy)]
pub(crate) struct Run<'a> {
    seats: &'a Seats,
    start: u32,
    end: u32,
}

impl Seats {
    /// A page that passes `most` seats is halved.
    pub(super) fn insert(&mut self, seat: Seat, most: usize) {
        self.insert_by(seat, Seat::lt, most);
    }

    /// Inserts seats with numbers above all that it has.
    pub(super) fn extend(&mut self, label: LabelId, numbers: Range<u32>, most: usize) {
        let seats = numbers.map(|number| (label, number));
        if self.before((label, u32::MAX)) as usize == self.len() {
            self.append(seats, most);
        } else {
            seats.for_each(|seat| self.insert(seat, most));
        }
    }

    /// The seat must be there.
    pub(super) fn remove(&mut self, seat: Seat) {
        // A list of seats has been cut into pages as it grew.
        self.remove_at(self.before(seat) as usize, usize::MAX);
    }

    /// How many seats come before this one.
    #[inline]
    fn before(&self, seat: Seat) -> u32 {
        self.rank(|other| *other < seat) as u32
    }

    #[inline]
    pub(super) fn all(&self) -> Run<'_> {
        Run { seats: self, start: 0, end: self.len() as u32 }
    }

    #[inline]
    pub(super) fn labelled(&self, label: LabelId) -> Run<'_> {
        Run { seats: self, start: self.before((label, 0)), end: self.before((label, u32::MAX)) }
    }
}

impl Default for Run<'_> {
    #[inline]
    fn default() -> Self {
        static NONE: Seats = Seats::Few(Vec::new());
        Run { seats: &NONE, start: 0, end: 0 }
    }
}

impl Run<'_> {
    #[inline]
    pub fn len(self) -> usize {
        (self.end - self.start) as usize
    }

    #[inline]
    pub(super) fn seat(self, position: usize) -> Seat {
        self.seats[self.start as usize + position]
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = u32> {
        let (pages, at) = self.seats.onwards(self.start as usize);
        pages.iter().flatten().skip(at).take(self.len()).map(|seat| seat.1)
    }

    pub(super) fn has(self, seat: Seat) -> bool {
        let rank = self.seats.before(seat);
        (self.start..self.end).contains(&rank) && self.seats[rank as usize] == seat
    }

    /// The lowest number in it.
    pub(super) fn least(self) -> Option<u32> {
        let last = self.seat(self.len().checked_sub(1)?);
        let (label, first) = self.seat(0);
        if label == last.0 { Some(first) } else { self.iter().min() }
    }

    /// What lies before and after one of its seats.
    pub(super) fn without(self, seat: Seat) -> [Self; 2] {
        let rank = self.seats.before(seat);
        [Run { end: rank, ..self }, Run { start: rank + 1, ..self }]
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rand::{RngExt, SeedableRng};

    use super::{LabelId, Seats};
    use crate::random::Rng;

    #[test]
    fn pages_hold_what_an_ordered_set_does() {
        let mut rng = Rng::seed_from_u64(1);
        for most in [1, 2, 7] {
            let (mut seats, mut set) = (Seats::default(), BTreeSet::new());
            for turn in 0..6_000 {
                let seat = (LabelId(rng.random_range(0..3)), rng.random_range(0..40));
                // It fills and drains by turns.
                if turn / 1_000 % 2 == 0 && set.insert(seat) {
                    seats.insert(seat, most);
                } else if set.remove(&seat) {
                    seats.remove(seat);
                }
                assert!(seats.all().iter().eq(set.iter().map(|seat| seat.1)));
                assert_eq!(seats.all().least(), set.iter().map(|seat| seat.1).min());
                let run = seats.labelled(seat.0);
                let expected = set.iter().copied().filter(|other| other.0 == seat.0);
                assert!((0..run.len()).map(|position| run.seat(position)).eq(expected));
            }
        }
    }
}
