//! The instances that bid in one contest, with the regions that they belong to.

use std::sync::Arc;

use vesicle_model::{Diagnostic, Mode};

use super::Configuration;
use super::blocks::follows;
use super::found::{Found, Instance};
use super::market::{Markets, is_open};
use super::site::{Moment, Site};
use crate::choose::{Claims, Contest, Ranking};
use crate::random::Rng;
use crate::store::{Holdings, Tree};

/// An instance: its region, its rule and its numbers.
pub(super) type Entrant<'a> = (u32, u32, &'a [i64]);

/// The applicable joint instances of some membranes, entered in a contest.
#[derive(Debug, Default)]
pub(crate) struct Bidders {
    /// One for each bid, each followed by the other rules of its block.
    pub instances: Vec<(u32, Instance)>,
    /// Instances that are alone in their membrane and reach into no other, and so need not bid.
    pub certain: Vec<(u32, Instance)>,
    /// The membranes whose exposed rules bid here, and not in a contest of their own. Ascending.
    pub involved: Vec<u32>,
    /// Set by an agenda in place of that: those with applicable exposed rules that do not bid here.
    pub aloof: Vec<u32>,
    pub numbers: Vec<i64>,
    /// How many membranes were asked, and roughly how many instances were tried.
    pub asked: usize,
    pub tried: usize,
    /// The cells of the markets that they seek, with repeats. Only if any rule is exposed.
    pub sought: Vec<Arc<[u32]>>,
    viable: Vec<u32>,
    pub contest: Contest,
    found: Found,
    ranking: Ranking,
    spare: Holdings,
}

/// Which rules of a membrane are asked for bids.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Call {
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
        self.aloof.clear();
        self.sought.clear();
        (self.asked, self.tried) = (0, 0);
    }

    /// Adds applicable instances, which are sorted by region. They bid if `enters`.
    pub(super) fn add(
        &mut self,
        moment: &Moment,
        configuration: &Configuration,
        entrants: &[Entrant],
        enters: bool,
    ) {
        for own in entrants.chunk_by(|a, b| a.0 == b.0) {
            let site = configuration.site(moment, own[0].0, &mut self.spare);
            let (found, mut variables) = (&mut self.found, site.bindings());
            found.clear();
            for &(_, position, numbers) in own {
                let rule = site.rule(position);
                let variant = rule.bind(numbers, &mut variables);
                let fit =
                    || site.claim(rule, &variables, variant, &mut Claims::new()).min(rule.cap);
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

    pub(super) fn gather(
        &mut self,
        moment: &Moment,
        configuration: &Configuration,
        markets: &Markets,
        (call, regions): (Call, &[u32]),
        pieces: usize,
    ) -> Result<(), Diagnostic> {
        self.clear();
        self.asked = regions.len();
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
            self.tried += found.tried.max(1);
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
                for instance in found.contested.iter().filter(|_| moment.program.has_exposed_rules)
                {
                    let rule = site.rule(instance.rule);
                    if is_open(instance.bind(rule, &found.numbers, variables)) {
                        let is_new =
                            |it: &_| !self.sought.last().is_some_and(|last| Arc::ptr_eq(last, it));
                        let cells = site.market(rule, variables).filter(is_new);
                        self.sought.extend(cells);
                    }
                }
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
    pub(super) fn absorb(&mut self, other: &Bidders) {
        self.contest.absorb(&other.contest);
        self.involved.extend(&other.involved);
        (self.asked, self.tried) = (self.asked + other.asked, self.tried + other.tried);
        self.sought.extend_from_slice(&other.sought);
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
