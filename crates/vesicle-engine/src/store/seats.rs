//! Sorted lists of membranes, in which one is added, removed or found by rank without moving or
//! passing the others.

use std::ops::Range;

use crate::program::LabelId;
use crate::sums::Sums;

/// A membrane in a list that is sorted by label, then by number.
pub(super) type Seat = (LabelId, u32);

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Seats {
    Few(Vec<Seat>),
    Many(Box<Paged>),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Paged {
    /// None is empty, unless it is the only one.
    pages: Vec<Vec<Seat>>,
    lengths: Sums,
}

/// Successive seats of a list.
#[derive(Clone, Copy)]
pub(crate) struct Run<'a> {
    seats: &'a Seats,
    start: u32,
    end: u32,
}

impl Paged {
    fn page_of(&self, seat: Seat) -> usize {
        self.pages[..self.pages.len() - 1].partition_point(|page| page[page.len() - 1] < seat)
    }

    /// Adds a seat that comes after all the others.
    fn push(&mut self, seat: Seat, most: usize) {
        let last = self.pages.len() - 1;
        if self.pages[last].len() < most {
            self.pages[last].push(seat);
            self.lengths.add(last, 1);
        } else {
            self.pages.push(vec![seat]);
            self.lengths.push(1);
        }
    }

    fn recount(&mut self, first: usize) {
        self.lengths.truncate(first);
        self.pages[first..].iter().for_each(|page| self.lengths.push(page.len()));
    }
}

fn rank_in(page: &[Seat], seat: Seat) -> usize {
    page.partition_point(|other| *other < seat)
}

impl Default for Seats {
    fn default() -> Seats {
        Seats::Few(Vec::new())
    }
}

impl Seats {
    /// A page that passes `most` seats is halved.
    pub fn insert(&mut self, seat: Seat, most: usize) {
        match self {
            Seats::Few(seats) if seats.len() < most => seats.insert(rank_in(seats, seat), seat),
            Seats::Few(seats) => {
                let lengths = Sums::from_iter([seats.len()]);
                *self =
                    Seats::Many(Box::new(Paged { pages: vec![std::mem::take(seats)], lengths }));
                self.insert(seat, most);
            }
            Seats::Many(paged) if paged.pages[paged.pages.len() - 1].last() < Some(&seat) => {
                paged.push(seat, most)
            }
            Seats::Many(paged) => {
                let number = paged.page_of(seat);
                let page = &mut paged.pages[number];
                page.insert(rank_in(page, seat), seat);
                paged.lengths.add(number, 1);
                if page.len() > most {
                    let upper = page.split_off(page.len() / 2);
                    page.shrink_to_fit();
                    paged.pages.insert(number + 1, upper);
                    paged.recount(number);
                }
            }
        }
    }

    /// Inserts seats with numbers above all that it has.
    pub fn extend(&mut self, label: LabelId, mut numbers: Range<u32>, most: usize) {
        while let Some(number) = numbers.next() {
            self.insert((label, number), most);
            let Seats::Many(paged) = self else { continue };
            let last = paged.pages.len() - 1;
            let page = &mut paged.pages[last];
            if page.last() == Some(&(label, number)) {
                let more = numbers.by_ref().take(most.saturating_sub(page.len()));
                paged.lengths.add(last, more.len() as isize);
                page.extend(more.map(|number| (label, number)));
            }
        }
    }

    /// The seat must be there.
    pub fn remove(&mut self, seat: Seat) {
        match self {
            Seats::Few(seats) => _ = seats.remove(rank_in(seats, seat)),
            Seats::Many(paged) => {
                let number = paged.page_of(seat);
                let page = &mut paged.pages[number];
                page.remove(rank_in(page, seat));
                paged.lengths.add(number, -1);
                if page.is_empty() && paged.pages.len() > 1 {
                    paged.pages.remove(number);
                    paged.recount(number);
                }
            }
        }
    }

    /// How many seats come before this one.
    #[inline]
    fn rank(&self, seat: Seat) -> u32 {
        (match self {
            Seats::Few(seats) => rank_in(seats, seat),
            Seats::Many(paged) => {
                let number = paged.page_of(seat);
                paged.lengths.before(number) + rank_in(&paged.pages[number], seat)
            }
        }) as u32
    }

    /// The pages from that of a rank on, and its place in the first of them.
    #[inline]
    fn onwards(&self, rank: usize) -> (&[Vec<Seat>], usize) {
        match self {
            Seats::Few(seats) => (std::slice::from_ref(seats), rank),
            Seats::Many(paged) => {
                let (number, rank) = paged.lengths.locate(rank);
                (&paged.pages[number..], rank)
            }
        }
    }

    #[inline]
    pub fn all(&self) -> Run<'_> {
        let len = match self {
            Seats::Few(seats) => seats.len(),
            Seats::Many(paged) => paged.lengths.total(),
        };
        Run { seats: self, start: 0, end: len as u32 }
    }

    #[inline]
    pub fn labelled(&self, label: LabelId) -> Run<'_> {
        Run { seats: self, start: self.rank((label, 0)), end: self.rank((label, u32::MAX)) }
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
        let (pages, at) = self.seats.onwards(self.start as usize + position);
        pages[0][at]
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = u32> {
        let (pages, at) = self.seats.onwards(self.start as usize);
        pages.iter().flatten().skip(at).take(self.len()).map(|seat| seat.1)
    }

    /// The lowest number in it.
    pub(super) fn least(self) -> Option<u32> {
        let last = self.seat(self.len().checked_sub(1)?);
        let (label, first) = self.seat(0);
        if label == last.0 { Some(first) } else { self.iter().min() }
    }

    /// What lies before and after one of its seats.
    pub(super) fn without(self, seat: Seat) -> [Self; 2] {
        let rank = self.seats.rank(seat);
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
