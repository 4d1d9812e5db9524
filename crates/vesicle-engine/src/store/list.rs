//! A sorted list, in which an item is added, removed or found by rank without moving or passing
//! most of the others.

use std::ops::Index;

use crate::sums::Sums;

/// The caller keeps the order, and says how many items a page may have at `most`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum List<T> {
    Few(Vec<T>),
    Many(Box<Paged<T>>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Paged<T> {
    /// None is empty, unless it is the only one.
    pages: Vec<Vec<T>>,
    lengths: Sums,
}

impl<T> Paged<T> {
    /// The page of the first item that is not before, and its place there.
    #[inline]
    fn find(&self, is_before: impl Fn(&T) -> bool) -> (usize, usize) {
        let full = &self.pages[..self.pages.len() - 1];
        let number = full.partition_point(|page| is_before(&page[page.len() - 1]));
        (number, self.pages[number].partition_point(is_before))
    }

    /// Adds items that come after all the others.
    fn extend(&mut self, items: impl Iterator<Item = T>, most: usize) {
        let mut items = items.peekable();
        while items.peek().is_some() {
            if self.pages.last().is_none_or(|page| page.len() >= most) {
                self.pages.push(Vec::new());
                self.lengths.push(0);
            }
            let last = self.pages.len() - 1;
            let (before, page) = (self.pages[last].len(), &mut self.pages[last]);
            page.extend(items.by_ref().take(most - before));
            self.lengths.add(last, (page.len() - before) as isize);
        }
    }

    fn recount(&mut self, first: usize) {
        self.lengths.truncate(first);
        self.pages[first..].iter().for_each(|page| self.lengths.push(page.len()));
    }
}

impl<T> Default for List<T> {
    fn default() -> Self {
        List::Few(Vec::new())
    }
}

impl<T> Index<usize> for List<T> {
    type Output = T;

    #[inline]
    fn index(&self, rank: usize) -> &T {
        let (pages, at) = self.onwards(rank);
        &pages[0][at]
    }
}

impl<T> List<T> {
    #[inline]
    pub fn len(&self) -> usize {
        match self {
            List::Few(items) => items.len(),
            List::Many(paged) => paged.lengths.total(),
        }
    }

    /// How many items come before the first of which `is_before` does not hold.
    #[inline]
    pub fn rank(&self, is_before: impl Fn(&T) -> bool) -> usize {
        match self {
            List::Few(items) => items.partition_point(is_before),
            List::Many(paged) => {
                let (number, at) = paged.find(is_before);
                paged.lengths.before(number) + at
            }
        }
    }

    /// The pages from that of a rank on, and its place in the first of them.
    #[inline]
    pub fn onwards(&self, rank: usize) -> (&[Vec<T>], usize) {
        match self {
            List::Few(items) => (std::slice::from_ref(items), rank),
            List::Many(paged) => {
                let (number, rank) = paged.lengths.locate(rank);
                (&paged.pages[number..], rank)
            }
        }
    }

    /// Adds an item behind all that `precede` it. A page that gets too long is halved.
    pub fn insert_by(&mut self, item: T, precede: impl Fn(&T, &T) -> bool, most: usize) {
        let is_before = |other: &T| precede(other, &item);
        if let List::Few(items) = self
            && items.len() < most
        {
            return items.insert(items.partition_point(is_before), item);
        }
        let paged = self.cut(most);
        if paged.pages[paged.pages.len() - 1].last().is_none_or(is_before) {
            return paged.extend(std::iter::once(item), most);
        }
        let (number, at) = paged.find(is_before);
        let page = &mut paged.pages[number];
        page.insert(at, item);
        paged.lengths.add(number, 1);
        if page.len() > most {
            let upper = page.split_off(page.len() / 2);
            page.shrink_to_fit();
            paged.pages.insert(number + 1, upper);
            paged.recount(number);
        }
    }

    /// Adds items that come after all that it has.
    pub fn append(&mut self, more: impl ExactSizeIterator<Item = T>, most: usize) {
        match self {
            List::Few(items) if items.len() + more.len() <= most => items.extend(more),
            _ => self.cut(most).extend(more, most),
        }
    }

    pub fn remove_at(&mut self, rank: usize, most: usize) {
        if let List::Few(items) = self
            && items.len() <= most
        {
            return drop(items.remove(rank));
        }
        let paged = self.cut(most);
        let (number, at) = paged.lengths.locate(rank);
        let page = &mut paged.pages[number];
        page.remove(at);
        paged.lengths.add(number, -1);
        if 4 * page.len() < page.capacity() {
            page.shrink_to(2 * page.len());
        }
        if page.is_empty() && paged.pages.len() > 1 {
            paged.pages.remove(number);
            paged.recount(number);
        }
    }

    /// Cuts it into pages, unless it has them.
    #[inline]
    fn cut(&mut self, most: usize) -> &mut Paged<T> {
        if let List::Few(items) = self {
            let mut paged = Paged { pages: vec![Vec::new()], lengths: Sums::from_iter([0]) };
            paged.extend(std::mem::take(items).into_iter(), most);
            *self = List::Many(Box::new(paged));
        }
        let List::Many(paged) = self else { unreachable!("it has been cut") };
        paged
    }

    /// Joins its pages, for a change to many of the items.
    #[inline]
    pub fn whole(&mut self) -> &mut Vec<T> {
        if let List::Many(paged) = self {
            let mut items = Vec::with_capacity(paged.lengths.total());
            paged.pages.drain(..).for_each(|page| items.extend(page));
            *self = List::Few(items);
        }
        let List::Few(items) = self else { unreachable!("it has been joined") };
        items
    }
}
