//! Which objects with values the chosen uses get.
//!
//! A contest settles only how many of a kind each use takes, and who gets the best. Single objects
//! are then drawn from what is left, so that `x(a) x(b)` is one bid and not one for every pair.

use std::ops::Range;

use hashbrown::HashMap;
use rand::RngExt;
use vesicle_model::{Choice, Diagnostic};
use vesicle_values::Carrier;

use super::claims::OPEN;
use super::found::Instance;
use super::site::Site;
use crate::choose::{Claim, Claims, Resource};
use crate::program::rule::{Binder, Rule, Selection};
use crate::random::{Purpose, Rng};
use crate::store::Valued;

pub(super) fn too_many_values(rule: &Rule) -> Diagnostic {
    Carrier::too_many("this rule needs in one step", rule.span)
}

/// For each binder, its list, or its object for each use.
pub(crate) type Bound = Vec<Vec<Valued>>;

/// A binder, where it looks, and the positions there that it can have. Only for `best` are they
/// the very ones that it gets.
type Reach<'r> = (&'r Binder, u32, Range<usize>);

impl Site<'_> {
    fn reaches<'a>(
        &self,
        rule: &'a Rule,
        variables: &[i64],
        variant: &[i64],
        counts: impl Fn(&Binder) -> bool,
    ) -> smallvec::SmallVec<[Reach<'a>; 4]> {
        let mut reaches = smallvec::SmallVec::<[Reach; 4]>::new();
        for binder in rule.extras().binders.iter().filter(|binder| counts(binder)) {
            let region = match binder.link.map(|link| variant[link]) {
                Some(OPEN) => continue,
                partner => partner.map_or(self.region, |partner| partner as u32),
            };
            let mut range = self.valued(region).map_or(0..0, |held| held.carried(binder.carrier));
            if let Selection::Best(count) = &binder.selection {
                // The second `best` of a rule goes on where the first ended.
                let earlier = reaches.iter().filter(|(other, there, _)| {
                    binder.takes()
                        && other.takes()
                        && matches!(other.selection, Selection::Best(_))
                        && (*there, other.carrier) == (region, binder.carrier)
                });
                range.start = earlier.map(|reach| reach.2.end).max().unwrap_or(range.start);
                range.end =
                    range.end.min(range.start.saturating_add(count.eval(variables) as usize));
            }
            reaches.push((binder, region, range));
        }
        reaches
    }

    /// Adds what one use takes of the objects with values, through the binders that `counts`.
    pub(super) fn claim_values(
        &self,
        rule: &Rule,
        variables: &[i64],
        variant: &[i64],
        counts: impl Fn(&Binder) -> bool,
        claims: &mut Claims,
    ) {
        let mut taking = self.reaches(rule, variables, variant, |it| it.takes() && counts(it));
        taking.sort_by_key(|reach| (reach.1, reach.0.carrier));
        for same in taking.chunk_by(|a, b| (a.1, a.0.carrier) == (b.1, b.0.carrier)) {
            let (region, carrier) = (same[0].1, same[0].0.carrier);
            let have = self.valued(region).map_or(0, |held| held.carried(carrier).len());
            let (mut need, mut all) = (0, false);
            for (binder, _, range) in same {
                match binder.selection {
                    Selection::One => need += 1,
                    Selection::All => all = true,
                    Selection::Best(_) => {
                        need += range.len();
                        claims.extend(
                            range
                                .clone()
                                .map(|at| Claim::copies(region, Resource::Value(at), 1, 1)),
                        );
                    }
                }
            }
            let need = if all { need.max(have) } else { need };
            claims.extend((need > 0).then(|| {
                Claim::copies(region, Resource::Carrier(carrier), need as u64, have as u64)
            }));
        }
    }
}

/// The positions of one carrier's objects that are still to be had. They are listed worst first,
/// and the last takes the place of one that is drawn.
enum Left {
    /// While few have been drawn: the list is `end - 1`, `end - 2` and so on, but for some places.
    Implied {
        end: usize,
        len: usize,
        moved: HashMap<usize, usize>,
    },
    Listed(Vec<usize>),
}

impl Left {
    fn len(&self) -> usize {
        match self {
            Left::Implied { len, .. } => *len,
            Left::Listed(positions) => positions.len(),
        }
    }

    /// Drops so many of the best. None has been drawn yet.
    fn reserve(&mut self, best: usize) {
        let Left::Implied { len, .. } = self else { unreachable!("draws come later") };
        *len -= best;
    }

    fn take(&mut self, place: usize) -> usize {
        match self {
            Left::Implied { end, len, moved } if 64 * moved.len() < *len => {
                *len -= 1;
                let last = moved.remove(len).unwrap_or(*end - 1 - *len);
                if place == *len {
                    last
                } else {
                    moved.insert(place, last).unwrap_or(*end - 1 - place)
                }
            }
            _ => self.list().swap_remove(place),
        }
    }

    fn list(&mut self) -> &mut Vec<usize> {
        if let Left::Implied { end, len, moved } = self {
            let mut positions = Vec::from_iter((*end - *len..*end).rev());
            moved.drain().for_each(|(place, position)| positions[place] = position);
            *self = Left::Listed(positions);
        }
        let Left::Listed(positions) = self else { unreachable!("they have been listed") };
        positions
    }
}

/// Hands out objects with values to the uses that one contest chose.
#[derive(Default)]
pub(crate) struct Dealer {
    /// Regions and positions.
    pub taken: Vec<(u32, usize)>,
    /// By region and carrier.
    left: HashMap<(u32, usize), Left>,
    rng: Option<Rng>,
}

impl Dealer {
    /// Sets the best objects aside. Every chosen instance comes here before any is fetched.
    pub fn reserve(&mut self, site: &Site, instance: Instance, numbers: &[i64]) {
        let (rule, mut variables) = (site.rule(instance.rule), site.bindings());
        let variant = instance.bind(rule, numbers, &mut variables);
        for (binder, region, range) in site.reaches(rule, &variables, variant, |_| true) {
            if binder.takes() && matches!(binder.selection, Selection::Best(_)) {
                // The very best goes to one use only, so what is set aside is a prefix.
                self.left(site, region, binder.carrier).reserve(range.len());
                self.taken.extend(range.map(|position| (region, position)));
            }
        }
    }

    fn left(&mut self, site: &Site, region: u32, carrier: usize) -> &mut Left {
        let all = || {
            let all = site.valued(region).map_or(0..0, |held| held.carried(carrier));
            Left::Implied { end: all.end, len: all.len(), moved: HashMap::new() }
        };
        self.left.entry((region, carrier)).or_insert_with(all)
    }

    /// A number below `len`; the last under `choice first`.
    fn draw(&mut self, site: &Site, len: usize) -> usize {
        let stream = || site.moment.key.stream(Purpose::Binding, site.region);
        if site.moment.choice == Choice::First {
            len - 1
        } else {
            self.rng.get_or_insert_with(stream).random_range(0..len)
        }
    }

    pub fn fetch(
        &mut self,
        site: &Site,
        instance: Instance,
        numbers: &[i64],
    ) -> Result<Bound, Diagnostic> {
        let (rule, mut variables) = (site.rule(instance.rule), site.bindings());
        let variant = instance.bind(rule, numbers, &mut variables);
        let reaches = site.reaches(rule, &variables, variant, |_| true);
        let mut positions = vec![Vec::new(); reaches.len()];
        // A single object that is only read matters only to what the rule makes.
        let singles = reaches.iter().enumerate().filter(|(_, (binder, ..))| {
            matches!(binder.selection, Selection::One)
                && (binder.takes() || !rule.extras().makings.is_empty())
        });
        if instance.times > Carrier::MOST && singles.clone().next().is_some() {
            return Err(too_many_values(rule));
        }
        for _ in 0..if singles.clone().next().is_some() { instance.times } else { 0 } {
            for (number, (binder, region, range)) in singles.clone() {
                let position = if binder.takes() {
                    let len = self.left(site, *region, binder.carrier).len();
                    let drawn = self.draw(site, len);
                    self.left(site, *region, binder.carrier).take(drawn)
                } else {
                    // One promoter is a multiset: its objects are distinct.
                    let mates = singles.clone().take_while(|(other, _)| *other < number);
                    let mates = mates.filter(|(_, other)| {
                        (other.0.promoter, other.0.carrier) == (binder.promoter, binder.carrier)
                    });
                    let mut read: Vec<usize> =
                        mates.filter_map(|(other, _)| positions[other].last().copied()).collect();
                    read.sort_unstable();
                    let free = range.len() - read.len();
                    let drawn = range.start + free - 1 - self.draw(site, free);
                    read.into_iter()
                        .fold(drawn, |position, read| position + usize::from(read <= position))
                };
                positions[number].push(position);
            }
        }
        let fetch = |((binder, region, range), mut positions): (Reach, Vec<usize>)| {
            match (&binder.selection, binder.takes()) {
                (Selection::One, _) => {}
                (Selection::All, true) => {
                    positions = std::mem::take(self.left(site, region, binder.carrier).list());
                    positions.sort_unstable();
                }
                _ if rule.extras().makings.is_empty() => {}
                _ => positions.extend(range),
            }
            if binder.takes() && !matches!(binder.selection, Selection::Best(_)) {
                self.taken.extend(positions.iter().map(|&position| (region, position)));
            }
            let Some(held) = site.valued(region) else { return Vec::new() };
            positions.into_iter().map(|position| held.values[position].clone()).collect()
        };
        Ok(reaches.into_iter().zip(positions).map(fetch).collect())
    }
}
