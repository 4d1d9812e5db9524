//! A market in which one side is far larger than the other can use. A sample of that side is
//! tried first, so the rest need not be looked at.

use std::sync::Arc;

use vesicle_model::{Choice, Mode};

use super::Configuration;
use super::bidders::{Bidders, Entrant};
use super::blocks::follows;
use super::found::Instance;
use super::market::{Markets, Opened, Wish};
use super::site::{Moment, Site};
use crate::choose::{Claims, Pairing};
use crate::program::rule::Rule;
use crate::random::Purpose;
use crate::store::Holdings;

/// The seekers of one market and its cells, each by rank. Markets go by their first seekers.
pub(super) struct Sides<'a> {
    pub seekers: usize,
    pub seeker: Box<dyn Fn(usize) -> Entrant<'a> + 'a>,
    pub offers: usize,
    pub offer: Box<dyn Fn(usize) -> u32 + 'a>,
}

/// The side of a market that is sampled, with the ranks that are kept.
pub(super) enum Cut {
    Neither,
    Offers(Vec<usize>),
    /// Also the uses that all offers have room for.
    Seekers(Vec<usize>, u64),
}

/// Asks something of a seeker, given its site, rule, variables and variant.
fn ask<T>(
    moment: &Moment,
    configuration: &Configuration,
    (region, position, numbers): Entrant,
    question: impl FnOnce(&Site, &Rule, &[i64], &[i64]) -> T,
) -> T {
    let mut spare = Holdings::default();
    let site = configuration.site(moment, region, &mut spare);
    let (rule, mut variables) = (site.rule(position), site.bindings());
    let variant = rule.bind(numbers, &mut variables);
    question(&site, rule, &variables, variant)
}

fn wish(site: &Site, rule: &Rule, variables: &[i64], _: &[i64]) -> Wish {
    site.wish(rule, variables).expect("an open partner is wished for")
}

/// How many of `len` to sample for so many uses, if that leaves out most.
fn sample_size(moment: &Moment, len: usize, uses: u64) -> Option<usize> {
    let (throng, uses) = (moment.tuning.throng, usize::try_from(uses).ok()?);
    let margin = 1 + throng / 32;
    let size = uses.checked_add(2)?.checked_mul(margin)?;
    (len > throng && size.checked_mul(margin)? < len).then_some(size)
}

/// A cut for each market. Under `first` it keeps the lowest ranks.
pub(super) fn thin(moment: &Moment, configuration: &Configuration, sides: &[Sides]) -> Vec<Cut> {
    let (mut rng, mut claims) = (moment.key.stream(Purpose::Thinning, 0), Claims::new());
    let mut sample = |len, uses| {
        let size = sample_size(moment, len, uses)?;
        let mut ranks = match moment.choice {
            Choice::First => Vec::from_iter(0..size),
            _ => rand::seq::index::sample(&mut rng, len, size).into_vec(),
        };
        ranks.sort_unstable();
        Some(ranks)
    };
    let cut = |Sides { seekers, seeker, offers, offer }: &Sides| {
        if sample_size(moment, *offers, *seekers as u64).is_some() {
            let room = |rank| {
                ask(moment, configuration, seeker(rank), |site, rule, variables, variant| {
                    site.claim(rule, variables, variant, &mut claims).min(rule.cap)
                })
            };
            return sample(*offers, (0..*seekers).map(room).fold(0, u64::saturating_add))
                .map(Cut::Offers);
        }
        // A seeker that is left out might outrank one that is used.
        sample_size(moment, *seekers, *offers as u64).filter(|_| !moment.program.has_weak_ranks)?;
        let rooms = ask(moment, configuration, seeker(0), |site, rule, variables, variant| {
            let wish = wish(site, rule, variables, variant);
            let room = |rank| site.offer(rule, variables, &wish, offer(rank), &mut claims);
            Vec::from_iter((0..*offers).map(room))
        });
        let room = rooms.iter().copied().fold(0, u64::saturating_add);
        // Under DCBA the richest offer too must meet so many seekers that no share is a whole use.
        let uses = match moment.choice {
            Choice::Dcba => rooms.iter().max()?.saturating_mul(*offers as u64),
            _ => room,
        };
        Some(Cut::Seekers(sample(*seekers, uses)?, room))
    };
    sides.iter().map(cut).map(|cut| cut.unwrap_or(Cut::Neither)).collect()
}

impl Bidders {
    /// Makes the choice among the `whole` bids and what the cuts keep. Returns whether it is a
    /// valid one among all, and under `first` the same.
    pub(super) fn pair_thinly<'a>(
        &mut self,
        moment: &Moment,
        configuration: &Configuration,
        mut whole: Vec<Entrant<'a>>,
        sides: &[Sides<'a>],
        cuts: &[Cut],
    ) -> bool {
        let mut kept: Vec<(Wish, Arc<[u32]>)> = Vec::new();
        for (Sides { seekers, seeker, offers, offer }, cut) in sides.iter().zip(cuts) {
            match cut {
                Cut::Seekers(ranks, _) => whole.extend(ranks.iter().copied().map(seeker)),
                _ => whole.extend((0..*seekers).map(seeker)),
            }
            let cells = match cut {
                Cut::Offers(ranks) => ranks.iter().copied().map(offer).collect(),
                _ => (0..*offers).map(offer).collect(),
            };
            kept.push((ask(moment, configuration, seeker(0), wish), cells));
        }
        whole.sort_by_key(|entrant| entrant.0);
        self.add(moment, configuration, &whole, true);
        let markets = Markets::of(kept.iter().cloned());
        let Ok((mut pairing, opened)) = self.open_markets(moment, configuration, &markets) else {
            return false;
        };
        let market = |kept: &(Wish, _)| opened.get_index_of(&kept.0).expect("it has a seeker");
        for ((kept, cut), sides) in kept.iter().zip(cuts).zip(sides) {
            if matches!(cut, Cut::Seekers(..)) && moment.choice != Choice::First {
                pairing.sampled.insert(market(kept), sides.seekers);
            }
        }
        self.choose_pairs(moment, &configuration.tree, &mut pairing);
        if !pairing.sampled.is_empty() && self.contest.has_rival_of_sample(&pairing) {
            return false;
        }
        let turnovers = self.contest.turnovers(&pairing);
        kept.iter().zip(cuts).all(|(kept, cut)| {
            let (open, uses) = turnovers[market(kept)];
            match cut {
                Cut::Neither => true,
                // One of them may be a seeker's own.
                Cut::Offers(_) => open >= 2,
                Cut::Seekers(_, room) => {
                    uses == *room
                        || moment.program.mode == Mode::Asynchronous
                            && moment.choice != Choice::First
                }
            }
        })
    }

    /// The choice among a part of these bids, whose markets are open, if it stands for all.
    pub(super) fn thinned(
        &self,
        moment: &Moment,
        configuration: &Configuration,
        (pairing, opened): (&Pairing, &Opened),
    ) -> Option<Bidders> {
        let mut counts = vec![0; opened.len()];
        pairing.seeks.iter().flatten().for_each(|seeker| counts[seeker.market] += 1);
        let is_lopsided = |(&seekers, cells): (&usize, &Arc<[u32]>)| {
            sample_size(moment, seekers.max(cells.len()), seekers.min(cells.len()) as u64).is_some()
        };
        if moment.program.mode == Mode::Sequential
            || !counts.iter().zip(opened.values()).any(is_lopsided)
        {
            return None;
        }
        let rule = |&(region, it): &(u32, Instance)| {
            &moment.program.kind(configuration.tree.node(region).label).rules[it.rule as usize]
        };
        let entrant =
            |it: &(u32, Instance)| (it.0, it.1.rule, it.1.numbers(rule(it), &self.numbers));
        let mut whole = Vec::from_iter(self.certain.iter().map(entrant));
        let mut seekers = vec![Vec::new(); opened.len()];
        for (block, seeks) in
            self.instances.chunk_by(|_, next| follows(&next.1)).zip(&pairing.seeks)
        {
            match seeks {
                Some(_) if rule(&block[0]).extras().probability.is_some() => return None,
                Some(seeker) => seekers[seeker.market].push(entrant(&block[0])),
                None => whole.extend(block.iter().map(entrant)),
            }
        }
        let sides = seekers.iter().zip(opened.values()).map(|(seekers, cells)| Sides {
            seekers: seekers.len(),
            seeker: Box::new(|rank| seekers[rank]),
            offers: cells.len(),
            offer: Box::new(|rank| cells[rank]),
        });
        let (sides, mut thinned) = (Vec::from_iter(sides), Bidders::default());
        let cuts = thin(moment, configuration, &sides);
        thinned.involved.clone_from(&self.involved);
        let is_cut = cuts.iter().any(|cut| !matches!(cut, Cut::Neither));
        (is_cut && thinned.pair_thinly(moment, configuration, whole, &sides, &cuts))
            .then_some(thinned)
    }
}
