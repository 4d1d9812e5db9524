//! Deciding, for the whole system at once, the rules that compete across membranes.

use rayon::prelude::*;
use vesicle_model::{Diagnostic, Mode};

use super::Configuration;
use super::blocks::follows;
use super::found::{Found, Instance};
use super::market::Markets;
use super::plan::Plan;
use super::site::{Moment, Site};
use crate::choose::{Claims, Contest, Ranking};
use crate::random::{Purpose, Rng};
use crate::store::{Holdings, Tree};

/// What asking a membrane for bids costs, and what a bid does, where trying an instance costs 1.
const VISIT: usize = 2;
pub(super) const BID: usize = 3;

/// The applicable joint instances of some membranes, entered in a contest.
#[derive(Debug, Default)]
pub(crate) struct Bidders {
    /// One for each bid, each followed by the other rules of its block.
    pub instances: Vec<(u32, Instance)>,
    /// Instances that are alone in their membrane and reach into no other, and so need not bid.
    pub certain: Vec<(u32, Instance)>,
    /// The membranes whose exposed rules bid here, and not in a contest of their own. Ascending.
    pub involved: Vec<u32>,
    pub numbers: Vec<i64>,
    /// Roughly how many instances could have been tried in the time that finding them took.
    work: usize,
    viable: Vec<u32>,
    pub contest: Contest,
    found: Found,
    ranking: Ranking,
    spare: Holdings,
}

/// Which rules of a membrane are asked for bids.
#[derive(Clone, Copy, PartialEq)]
enum Call {
    /// The joint ones, but the exposed ones only if one that reaches out is applicable and not
    /// outranked.
    Unprompted,
    /// The exposed ones, since a bid of another membrane claims something there.
    Claimed,
}

impl Bidders {
    /// The positions and the uses of the instances that are used.
    pub(super) fn used(&self) -> impl Iterator<Item = (usize, u64)> {
        self.instances.iter().map(|member| member.1.times).enumerate().filter(|used| used.1 > 0)
    }

    pub(super) fn clear(&mut self) {
        self.instances.clear();
        self.numbers.clear();
        self.contest.clear();
        self.certain.clear();
        self.involved.clear();
        self.work = 0;
    }

    /// Adds applicable instances of a membrane, each a rule and its numbers. They bid if `enters`.
    pub(super) fn add<'n>(
        &mut self,
        site: &Site,
        instances: impl Iterator<Item = (u32, &'n [i64])>,
        enters: bool,
    ) {
        let (found, mut variables) = (&mut self.found, site.bindings());
        found.clear();
        for (position, numbers) in instances {
            let rule = site.rule(position);
            let variant = rule.bind(numbers, &mut variables);
            let fit = || site.claim(rule, &variables, variant, &mut Claims::new()).min(rule.cap);
            found.push(
                position,
                rule,
                &variables,
                variant,
                if rule.uncontested { fit() } else { 1 },
            );
        }
        site.arrange(found, &mut self.ranking);
        if enters {
            site.enter(&found.contested, &found.numbers, &mut self.contest);
        }
        let placed = |instance: &Instance| (site.region, instance.shifted(self.numbers.len()));
        self.certain.extend(found.certain.iter().map(placed));
        self.instances.extend(found.contested.iter().map(placed));
        self.numbers.extend_from_slice(&found.numbers);
    }

    /// Sets the uses of the instances, which have been entered and have no open partners.
    #[inline]
    pub(super) fn hold_contest(
        &mut self,
        moment: &Moment,
        tree: &Tree,
        mode: Mode,
        stream: impl FnOnce() -> Rng,
    ) {
        let Bidders { instances, numbers, contest, .. } = self;
        if !instances.is_empty() {
            contest.choose(mode, moment.choice, moment.tuning.throng, stream);
            share_out(moment, tree, instances, numbers, contest.outcome());
        }
    }

    /// Sets the uses of the instances, given those of each block.
    pub(super) fn share_out(
        &mut self,
        moment: &Moment,
        tree: &Tree,
        uses: impl Iterator<Item = u64>,
    ) {
        share_out(moment, tree, &mut self.instances, &self.numbers, uses);
    }

    /// The instances with their uses, if they are all one membrane's.
    pub(super) fn to_found(&self) -> Found {
        let bare = |members: &[(u32, Instance)]| members.iter().map(|member| member.1).collect();
        let (certain, contested) = (bare(&self.certain), bare(&self.instances));
        Found { certain, contested, numbers: self.numbers.clone(), ..Found::default() }
    }

    fn gather(
        &mut self,
        moment: &Moment,
        configuration: &Configuration,
        markets: &Markets,
        (call, regions): (Call, &[u32]),
        pieces: usize,
    ) -> Result<(), Diagnostic> {
        self.clear();
        let maximal = moment.program.mode.is_maximal();
        let mut family = None;
        for &region in regions {
            let site = configuration.site(moment, region, &mut self.spare);
            // A listing of the steps needs every pair.
            let site = Site { markets: (!moment.program.is_exhaustive).then_some(markets), ..site };
            let (stage, found, variables) =
                (&site.kind.stages[moment.phase], &mut self.found, &mut site.bindings()[..]);
            let halves = stage.halves.as_deref();
            found.clear();
            if call == Call::Unprompted {
                let index = stage.unprompted();
                // Siblings need not each find out that their parent lacks what a rule takes from it.
                let place = Some((site.label, site.tree.node(region).parent));
                if std::mem::replace(&mut family, place) != place {
                    let is_viable =
                        |rule: &&u32| site.parent_may_serve(site.rule(**rule), variables);
                    self.viable.clear();
                    self.viable.extend(index.schemas.iter().filter(is_viable));
                }
                site.find(index, &self.viable, variables, found)?;
            }
            if let Some(halves) = halves.filter(|_| call == Call::Claimed || !found.is_empty()) {
                site.find(&halves.exposed, &halves.exposed.schemas, variables, found)?;
            }
            self.work += VISIT + found.tried + BID * found.len();
            site.arrange(found, &mut self.ranking);
            if halves.is_some() {
                let reaches_out = |instance: &Instance| site.rule(instance.rule).has_variants;
                if call == Call::Unprompted && !found.contested.iter().any(reaches_out) {
                    continue;
                }
                self.involved.extend((!found.is_empty()).then_some(region));
            }
            if let [alone] = found.contested[..]
                && maximal
                && !stage.is_drawn_on
                && !site.rule(alone.rule).has_variants
            {
                absorb(
                    &mut self.certain,
                    &mut self.numbers,
                    [(region, alone)].into_iter(),
                    &found.numbers,
                );
            } else if let Some(first) = found.contested.first() {
                if self.instances.len() > moment.most_instances() / pieces {
                    return Err(moment.too_many_instances(site.rule(first.rule).span));
                }
                site.enter(&found.contested, &found.numbers, &mut self.contest);
                absorb(
                    &mut self.instances,
                    &mut self.numbers,
                    found.contested.iter().map(|&i| (region, i)),
                    &found.numbers,
                );
            }
        }
        Ok(())
    }

    /// Adds the bids of other membranes.
    fn absorb(&mut self, other: &Bidders) {
        self.contest.absorb(&other.contest);
        self.involved.extend(&other.involved);
        self.work += other.work;
        let shifted = |&(region, it): &(u32, Instance)| (region, it.shifted(self.numbers.len()));
        self.certain.extend(other.certain.iter().map(shifted));
        let instances = other.instances.iter().copied();
        absorb(&mut self.instances, &mut self.numbers, instances, &other.numbers);
    }
}

/// Sets the uses of the instances, given those of each bid.
fn share_out(
    moment: &Moment,
    tree: &Tree,
    instances: &mut [(u32, Instance)],
    numbers: &[i64],
    uses: impl Iterator<Item = u64>,
) {
    let nothing = Holdings::default();
    for (block, times) in instances.chunk_by_mut(|_, next| follows(&next.1)).zip(uses) {
        let site = Site::new(moment, tree, block[0].0, &nothing, &[]);
        site.share_uses(block, |member| &mut member.1, numbers, times);
    }
}

fn absorb(
    all: &mut Vec<(u32, Instance)>,
    numbers: &mut Vec<i64>,
    more: impl Iterator<Item = (u32, Instance)>,
    theirs: &[i64],
) {
    all.extend(more.map(|(region, instance)| (region, instance.shifted(numbers.len()))));
    numbers.extend_from_slice(theirs);
}

/// Buffers that are kept from step to step.
#[derive(Debug, Default)]
pub(crate) struct Arbiter {
    regions: Vec<u32>,
    bidders: Vec<Bidders>,
    markets: Markets,
}

impl Arbiter {
    /// Fills `plan`, which is empty, from a listing of all bids. Returns the work of that listing.
    pub fn decide(
        &mut self,
        moment: &Moment,
        configuration: &Configuration,
        plan: &mut Plan,
    ) -> Result<usize, Diagnostic> {
        self.gather(moment, configuration)?;
        let (bidders, tree) = (&mut self.bidders[0], &configuration.tree);
        let (mode, stream) = (moment.program.mode, || moment.key.stream(Purpose::JointChoice, 0));
        let pairing = (!bidders.instances.is_empty() && !self.markets.is_empty())
            .then(|| bidders.open_markets(moment, configuration, &self.markets));
        if let Some(mut pairing) = pairing.transpose()?.filter(|pairing| !pairing.is_empty()) {
            bidders.contest.choose_pairs(&mut pairing, mode, moment.choice, &mut stream());
            let uses = bidders.close_markets(moment, tree, &pairing);
            bidders.share_out(moment, tree, uses.into_iter());
        } else {
            bidders.hold_contest(moment, tree, mode, stream);
        }
        plan.grant(moment, configuration, bidders, bidders.used())?;
        Ok(bidders.work)
    }

    /// What was last gathered.
    pub fn bidders(&self) -> &Bidders {
        &self.bidders[0]
    }

    /// Enters the applicable joint instances of the whole system in one contest.
    pub fn gather(
        &mut self,
        moment: &Moment,
        configuration: &Configuration,
    ) -> Result<&mut Bidders, Diagnostic> {
        let labels = moment.program.joint_labels[moment.phase].iter();
        let asked = labels.filter(|&&label| !moment.stage(label).unprompted().is_empty());
        self.regions.clear();
        self.regions.extend(asked.flat_map(|&label| configuration.tree.with_label(label)));
        self.regions.sort();
        self.gather_regions(moment, configuration)?;
        Ok(&mut self.bidders[0])
    }

    /// Asks `self.regions` for bids, and then the membranes in which those claim something.
    fn gather_regions(
        &mut self,
        moment: &Moment,
        configuration: &Configuration,
    ) -> Result<(), Diagnostic> {
        self.markets = Markets::default();
        self.canvass(moment, configuration, Call::Unprompted)?;
        if moment.program.has_exposed_rules && !self.bidders[0].instances.is_empty() {
            let Bidders { contest, involved, .. } = &self.bidders[0];
            self.regions.clear();
            self.regions.extend(contest.regions_claimed().chain(self.markets.cells()));
            self.regions.dedup();
            self.regions.retain(|region| {
                let stage = moment.stage(configuration.tree.node(*region).label);
                stage.is_drawn_on
                    && stage.halves.is_some()
                    && involved.binary_search(region).is_err()
            });
            if self.regions.is_empty() {
                return Ok(());
            }
            self.regions.sort();
            self.regions.dedup();
            self.canvass(moment, configuration, Call::Claimed)?;
            let Bidders { contest, involved, instances, .. } = &mut self.bidders[0];
            contest.sort_by_owner();
            instances.sort_by_key(|member| member.0);
            involved.sort();
        }
        Ok(())
    }

    /// Gathers the bids of `self.regions` in the first bidders, which the first call empties.
    fn canvass(
        &mut self,
        moment: &Moment,
        configuration: &Configuration,
        call: Call,
    ) -> Result<(), Diagnostic> {
        let Arbiter { regions, bidders, markets, .. } = self;
        let work =
            regions.iter().map(|&region| 100 + configuration.contents[region as usize].work());
        let pieces = moment.tuning.pieces(work.sum()).min(regions.len()).max(1);
        let first = usize::from(call == Call::Claimed);
        if bidders.len() < first + pieces {
            bidders.resize_with(first + pieces, Bidders::default);
        }
        let gather = |(regions, bidders): (_, &mut Bidders)| {
            bidders.gather(moment, configuration, markets, (call, regions), pieces)
        };
        let mut filled = 1;
        if pieces == 1 {
            gather((&regions[..], &mut bidders[first]))?;
        } else {
            let chunks = regions.par_chunks(regions.len().div_ceil(pieces));
            let outcomes: Vec<_> = chunks.zip(&mut bidders[first..]).map(gather).collect();
            filled = outcomes.len();
            outcomes.into_iter().collect::<Result<(), _>>()?;
        }
        let (all, rest) = bidders[..first + filled].split_first_mut().expect("one piece or more");
        rest.iter().for_each(|other| all.absorb(other));
        Ok(())
    }
}
