//! Steps that change few of many membranes: how many bids for the joint contest each one has.
//!
//! A membrane is counted again when it changes itself, or when something that it read elsewhere
//! would now read differently. What many of them read, such as a token, tends to come and go, so
//! a roll is kept for each of its last few states. The census changes no run.

use rand::RngExt;
use vesicle_model::{Choice, Diagnostic, Mode};

use super::Configuration;
use super::blocks::follows;
use super::found::{Found, Instance};
use super::market::Markets;
use super::post::Upheaval;
use super::readings::Readings;
use super::roll::{Reach, Roll, Tokens};
use super::site::{Moment, Site};
use crate::choose::{Claims, Ranking, Resource};
use crate::random::Purpose;
use crate::store::{Holdings, Tree};

/// The most rolls for one phase.
const ROLLS: usize = 8;

/// Fewer than one in so many regions are few.
const FEW: usize = 16;

/// What counting a region costs, where asking it for bids costs 1. The next two are in that unit
/// too, for each region.
const COUNTING: usize = 4;
/// The most that a census may lose before it is dropped.
const CREDIT: usize = 64;
/// What must have gone to waste before it is taken, except for the first time in the sequential mode.
const PRICE: usize = 16;

/// What a census knows of the next joint contest.
pub(super) enum Outlook {
    Unknown,
    /// Only these regions have bids. They ascend.
    Few(Vec<u32>),
    /// It would use one bid, once: that of this region with this number.
    Won(u32, usize),
}

#[derive(Debug, Default)]
pub(crate) struct Census {
    /// While there is a census, the rolls of each phase, the last one used first.
    rolls: Vec<Vec<Roll>>,
    /// How many regions were last asked for bids without it.
    pub polled: usize,
    /// While there is none, the polling in the latest steps that all changed few regions.
    waste: usize,
    /// How often it has been dropped.
    failures: u32,
    credit: isize,
    reach: Reach,
    found: Found,
    ranking: Ranking,
    spare: Holdings,
}

impl Census {
    /// Brings the phase's numbers up to date, if there is a census or one is due.
    #[inline]
    pub(super) fn outlook(
        &mut self,
        moment: &Moment,
        configuration: &Configuration,
    ) -> Result<Outlook, Diagnostic> {
        let regions = configuration.tree.len();
        if regions <= moment.tuning.census || self.rolls.is_empty() && !self.open(moment, regions) {
            return Ok(Outlook::Unknown);
        }
        self.select(moment, &configuration.tree);
        if !self.count(moment, configuration)? || self.credit < 0 && moment.tuning.census > 0 {
            *self = Census { failures: self.failures + 1, ..Census::default() };
            return Ok(Outlook::Unknown);
        }
        let outlook = self.foresee(moment, configuration);
        if !matches!(outlook, Outlook::Unknown) {
            self.credit = (self.credit + self.polled as isize).min((CREDIT * regions) as isize);
        }
        Ok(outlook)
    }

    /// For when the configuration has been changed by other means.
    pub fn forget(&mut self) {
        self.rolls.clear();
        self.waste = 0;
    }

    /// Starts a census if one is due.
    fn open(&mut self, moment: &Moment, regions: usize) -> bool {
        let is_free = self.failures == 0 && moment.program.mode == Mode::Sequential;
        let price = (PRICE * regions).saturating_mul(4usize.saturating_pow(self.failures));
        let is_due = is_free || self.waste >= price || moment.tuning.census == 0;
        if is_due {
            self.rolls.resize_with(moment.program.phase_count(), Vec::new);
            self.credit = (CREDIT * regions) as isize;
            self.polled = if is_free { regions } else { self.polled };
        }
        is_due
    }

    /// Puts the roll first that has the least to count again, or a copy if all have much.
    fn select(&mut self, moment: &Moment, tree: &Tree) {
        let (rolls, much) =
            (&mut self.rolls[moment.phase], tree.len() / FEW + moment.tuning.census);
        // Counting all the errors of a roll for another state would take as long as mending them.
        let mut bounds =
            std::iter::successors(Some(0), |&it| (it < much).then(|| much.min(8 * it + 8)));
        match bounds.find_map(|most| rolls.iter().position(|roll| roll.errs_at_most(most))) {
            Some(best) => rolls[..=best].rotate_right(1),
            None => {
                rolls.truncate(ROLLS - 1);
                rolls.insert(0, rolls.first().cloned().unwrap_or_default());
                self.credit -= tree.len() as isize;
            }
        }
    }

    /// Brings the first roll up to date. Returns `false` if it meets a throng, in which every cell
    /// reads every other, or outgrows its memory.
    fn count(
        &mut self,
        moment: &Moment,
        configuration: &Configuration,
    ) -> Result<bool, Diagnostic> {
        let (tree, rolls) = (&configuration.tree, &mut self.rolls[moment.phase]);
        let room = moment.most_instances() / rolls.len();
        let roll = &mut rolls[0];
        let is_fresh = roll.readings.len() >= roll.most_readings;
        if is_fresh {
            *roll = Roll::default();
            let labels = moment.program.joint_labels[moment.phase].iter();
            roll.stale.extend(labels.flat_map(|&label| tree.with_label(label)));
        }
        let (mut readings, mut markets) = (Readings::default(), Markets::default());
        for region in roll.overdue(tree.len()) {
            self.credit -= COUNTING as isize;
            if !tree.node(region).alive {
                roll.set(region, 0, Tokens::new());
                continue;
            }
            let site = Site {
                markets: Some(&markets),
                readings: Some(&readings),
                ..configuration.site(moment, region, &mut self.spare)
            };
            let (joint, found) = (&site.kind.stages[moment.phase].joint, &mut self.found);
            site.applicable(joint, &joint.schemas, &mut site.bindings(), found, &mut self.ranking)?;
            let bids = found.contested.iter().filter(|instance| !follows(instance)).count();
            roll.set(region, bids, site.tokens(found));
            roll.readings.extend(readings.drain().map(|reading| (reading, region)));
            if !markets.is_empty() || roll.readings.len() > room {
                return Ok(false);
            }
        }
        if is_fresh {
            roll.most_readings = 2 * (roll.readings.len() + tree.len());
        }
        Ok(true)
    }

    /// Makes the draw that a contest among all would, if that is all there is to it.
    fn foresee(&self, moment: &Moment, configuration: &Configuration) -> Outlook {
        let roll = &self.rolls[moment.phase][0];
        let (total, is_sequential) = (roll.sums.total(), moment.program.mode == Mode::Sequential);
        if total > if is_sequential { 0 } else { moment.tuning.throng } {
            let rank = match moment.choice {
                Choice::First => 0,
                _ => moment.key.stream(Purpose::JointChoice, 0).random_range(0..total),
            };
            let (region, bid) = roll.sums.locate(rank);
            let is_single =
                |(region, object)| configuration.contents[region as usize].count(object) == 1;
            if is_sequential || roll.common_tokens(region as u32).any(is_single) {
                return Outlook::Won(region as u32, bid);
            }
        }
        if total <= moment.tuning.throng.max(self.polled / FEW) {
            Outlook::Few(roll.bidders().collect())
        } else {
            Outlook::Unknown
        }
    }

    /// Is told the one instance that the step is about to use.
    pub fn expect(&mut self, site: &Site, instance: Instance, numbers: &[i64]) {
        let (rule, mut variables) = (site.rule(instance.rule), site.bindings());
        instance.bind(rule, numbers, &mut variables);
        let afar = rule.links.iter().flat_map(|link| link.consumed.iter().chain(&link.produced));
        let terms = rule.consumed.terms.iter().chain(&rule.produced).chain(afar);
        self.reach.objects = (rule.extras().each.is_empty() && rule.extras().effect.is_none())
            .then(|| terms.map(|term| term.eval(&variables).0).collect());
    }

    /// Is told how the structure is about to change.
    #[inline]
    pub fn expect_upheavals(&mut self, tree: &Tree, upheavals: &[Upheaval]) {
        if !self.rolls.is_empty() {
            let seat = |region| (region, tree.node(region).label, tree.node(region).parent);
            self.reach.upheavals.extend(upheavals.iter().map(|upheaval| seat(upheaval.region)));
            self.reach.first_new = tree.len() as u32;
        }
    }

    /// Is told the living regions that a phase has changed.
    #[inline]
    pub fn note(&mut self, configuration: &Configuration, changed: &[u32]) {
        if self.rolls.is_empty() {
            let is_calm = FEW * changed.len() <= self.polled;
            self.waste = if is_calm { self.waste + self.polled } else { 0 };
            return;
        }
        let reach = std::mem::take(&mut self.reach);
        for rolls in &mut self.rolls {
            for roll in rolls.iter_mut() {
                self.credit -= reach.mark(roll, configuration, changed) as isize;
            }
            // One that has long lain idle is no better than none.
            rolls.retain(|roll| roll.stale.len() <= 4 * configuration.tree.len());
        }
    }
}

impl Site<'_> {
    /// The tokens that all of `found` want, where a contest for one is a plain draw.
    fn tokens(&self, found: &Found) -> Tokens {
        let (program, mut common) = (self.moment.program, None::<Tokens>);
        // A membrane that is not asked for bids would use an exposed rule that one of them outranks.
        let may_outrank =
            self.kind.stages[self.moment.phase].halves.is_some() && !self.order.edges.is_empty();
        if !program.mode.is_maximal() || program.has_weak_ranks || may_outrank {
            return Tokens::new();
        }
        let (mut variables, mut claims) = (self.bindings(), Claims::new());
        for instance in found.contested.iter().filter(|instance| !follows(instance)) {
            let rule = self.rule(instance.rule);
            let variant = instance.bind(rule, &found.numbers, &mut variables);
            self.claim(rule, &variables, variant, &mut claims);
            let tokens = claims.iter().filter_map(|claim| match claim.key {
                (region, Resource::Object(object)) if region != self.region && claim.need == 1 => {
                    Some((region, object))
                }
                _ => None,
            });
            let is_common = |token: &_| common.as_ref().is_none_or(|common| common.contains(token));
            common = Some(tokens.filter(is_common).collect());
        }
        common.unwrap_or_default()
    }
}
