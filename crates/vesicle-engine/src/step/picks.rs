//! Listing the choices of a phase, and carrying out one of them.

use std::ops::Range;

use hashbrown::HashMap;
use smallvec::SmallVec;
use vesicle_model::{Charge, Choice, Diagnostic};

use super::bidders::Bidders;
use super::blocks::follows;
use super::fault::Fault;
use super::found::Instance;
use super::site::{Moment, Site};
use super::{Configuration, Stepper};
use crate::choose::{Allowance, Pick, Symmetry, Tally, combine};
use crate::store::Holdings;

/// What a use can change in a region.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Outcome {
    Object(u64),
    Charge(Charge),
    /// Whatever is not spelled out, told apart by the bid.
    Other(usize),
}

impl Stepper {
    /// The choices of an exhaustive program, and whether they are all. Each of `twins` swaps two
    /// equal siblings.
    pub fn picks(
        &mut self,
        moment: &Moment,
        configuration: &Configuration,
        twins: &[HashMap<u32, u32>],
        allowance: &Allowance,
    ) -> Result<(Vec<Pick>, bool), Diagnostic> {
        let Bidders { instances, numbers, contest, .. } =
            self.arbiter.gather(moment, configuration)?;
        if instances.is_empty() {
            return Ok((vec![Pick::new()], true));
        }
        let nothing = Holdings::default();
        let site = |region| {
            Site::new(moment, &configuration.tree, region, &nothing, &configuration.contents)
        };

        let effect = |bid: usize, tally: &mut Tally<_>| {
            site(instances[bid].0).tally(bid, instances[bid].1, numbers, tally)
        };
        if !moment.lists_dcba() {
            let symmetries = symmetries(instances, numbers, twins, site);
            return Ok(contest.enumerate(moment.program.mode, &symmetries, effect, allowance));
        }
        let is_in_throng = |&(region, instance): &(u32, Instance)| {
            let site = site(region);
            let (rule, mut variables) = (site.rule(instance.rule), site.bindings());
            instance.bind(rule, numbers, &mut variables);
            site.wish(rule, &variables).is_some()
        };
        if instances.iter().any(is_in_throng) {
            // A run shares among a few of the pairs, and so can make steps that all of them cannot.
            let moment = Moment { choice: Choice::Random, ..*moment };
            return self.picks(&moment, configuration, twins, allowance);
        }
        let (distributions, mut complete) = contest.distributions(allowance);
        let mut picks = Vec::new();
        for uses in distributions {
            let mut first = 0;
            let blocks =
                instances.chunk_by(|_, next| follows(&next.1)).zip(uses).map(|(block, times)| {
                    first += block.len() as u32;
                    let splits = splits(first - block.len() as u32..first, times)
                        .take_while(|_| (allowance.go_on)(64));
                    let listed = Vec::from_iter(splits.take(allowance.choices.saturating_add(1)));
                    complete &= listed
                        .last()
                        .is_some_and(|last| last.iter().all(|used| used.0 + 1 == first));
                    listed
                });
            let blocks = blocks.collect();
            picks.extend(combine(blocks, effect, allowance, &mut complete));
            if picks.len() > allowance.choices {
                return Ok((picks, false));
            }
        }
        Ok((picks, complete))
    }

    /// Makes a phase with one of the last [`Self::picks`]. Returns whether any rule was used.
    pub fn carry_out(
        &mut self,
        moment: &Moment,
        configuration: &mut Configuration,
        pick: &Pick,
    ) -> Result<bool, Fault> {
        self.plan.grant(
            moment,
            configuration,
            self.arbiter.bidders(),
            pick.iter().map(|&(bid, times)| (bid as usize, times)),
        )?;
        self.wake_all(configuration);
        self.follow_plan(moment, configuration)
    }
}

/// Every way to share `times` among some rules, ending with all for the last.
fn splits(rules: Range<u32>, times: u64) -> impl Iterator<Item = Pick> {
    let last = rules.len() - 1;
    let next = move |shares: &Vec<u64>| {
        let mut shares = shares.clone();
        let giver = shares[..last].iter().rposition(|&share| share > 0)?;
        shares[giver] -= 1;
        shares[giver + 1] = std::mem::take(&mut shares[last]) + 1;
        Some(shares)
    };
    let first = (0..rules.len()).map(|rule| if rule == 0 { times } else { 0 }).collect();
    let pick =
        move |shares: Vec<u64>| (rules.start..).zip(shares).filter(|used| used.1 > 0).collect();
    std::iter::successors(Some(first), next).map(pick)
}

/// For each swap of siblings, the bids that it swaps.
fn symmetries<'a>(
    instances: &[(u32, Instance)],
    numbers: &[i64],
    twins: &[HashMap<u32, u32>],
    site: impl Fn(u32) -> Site<'a>,
) -> Vec<Symmetry> {
    if twins.is_empty() {
        return Vec::new();
    }
    // A bid's owner, rule, indices and partners, with the regions renamed by `rename`.
    let identity = |bid: usize, rename: &mut dyn FnMut(u32) -> u32| {
        let (region, instance) = instances[bid];
        let rule = site(region).rule(instance.rule);
        let mut numbers = SmallVec::<[i64; 4]>::from(instance.numbers(rule, numbers));
        let partners = numbers[rule.nest.loops.len()..]
            .iter_mut()
            .zip(&rule.links)
            .filter(|(_, link)| link.bound);
        partners.for_each(|(partner, _)| *partner = rename(*partner as u32).into());
        (rename(region), instance.rule, numbers)
    };
    let (mut bids, mut involved) = (HashMap::new(), HashMap::<u32, Vec<usize>>::new());
    for bid in 0..instances.len() {
        let mut note = |region| {
            involved.entry(region).or_default().push(bid);
            region
        };
        bids.insert(identity(bid, &mut note), bid);
    }
    let symmetry = |swap: &HashMap<u32, u32>| {
        let moved = swap.keys().filter_map(|region| involved.get(region)).flatten();
        let image =
            |bid| bids[&identity(bid, &mut |region| swap.get(&region).copied().unwrap_or(region))];
        let mut pairs: Symmetry = moved
            .map(|&bid| (bid as u32, image(bid) as u32))
            .filter(|pair| pair.0 < pair.1)
            .collect();
        pairs.sort_unstable();
        pairs.dedup();
        pairs
    };
    twins.iter().map(symmetry).collect()
}

impl Site<'_> {
    /// Adds what one use of an instance changes.
    fn tally(
        &self,
        bid: usize,
        instance: Instance,
        numbers: &[i64],
        tally: &mut Tally<(u32, Outcome)>,
    ) {
        let (rule, mut variables) = (self.rule(instance.rule), self.bindings());
        let variant = instance.bind(rule, numbers, &mut variables);
        let partner = |number: usize| match rule.links[number].bound {
            true => variant[number] as u32,
            false => self.partners(&rule.links[number], &variables).get(0),
        };
        let links = rule.links.iter().enumerate().map(|(number, link)| {
            (partner(number), &link.consumed[..], &link.produced[..], link.becomes)
        });
        for (region, consumed, produced, becomes) in
            links.chain([(self.region, &*rule.consumed.terms, &*rule.produced, rule.becomes)])
        {
            for (terms, sign) in [(consumed, -1), (produced, 1)] {
                let changes = terms.iter().map(|term| term.eval(&variables));
                tally.extend(changes.map(|(object, count)| {
                    ((region, Outcome::Object(object)), sign * i128::from(count))
                }));
            }
            tally.extend(becomes.map(|charge| ((region, Outcome::Charge(charge)), 1)));
        }
        if rule.extras().effect.is_some() || !rule.extras().each.is_empty() {
            tally.push(((self.region, Outcome::Other(bid)), 1));
        }
    }
}
