//! Deciding, for the whole system at once, the rules that compete across membranes.

use rayon::prelude::*;
use vesicle_model::Diagnostic;

use super::Configuration;
use super::bidders::{Bidders, Call};
use super::market::Markets;
use super::plan::Plan;
use super::site::Moment;
use crate::random::Purpose;

/// Buffers that are kept from step to step.
#[derive(Debug, Default)]
pub(crate) struct Arbiter {
    regions: Vec<u32>,
    bidders: Vec<Bidders>,
    markets: Markets,
}

impl Arbiter {
    /// Fills `plan`, which is empty, from a listing of all bids.
    pub fn decide(
        &mut self,
        moment: &Moment,
        configuration: &Configuration,
        plan: &mut Plan,
    ) -> Result<&Bidders, Diagnostic> {
        self.gather(moment, configuration)?;
        let (bidders, tree) = (&mut self.bidders[0], &configuration.tree);
        let opened = (!bidders.instances.is_empty() && !self.markets.is_empty())
            .then(|| bidders.open_markets(moment, configuration, &self.markets));
        let mut thinned = None;
        if let Some((mut pairing, opened)) = opened.transpose()?.filter(|it| !it.0.is_empty()) {
            thinned = bidders.thinned(moment, configuration, (&pairing, &opened));
            if thinned.is_none() {
                bidders.choose_pairs(moment, tree, &mut pairing);
            }
        } else {
            let stream = || moment.key.stream(Purpose::JointChoice, 0);
            bidders.hold_contest(moment, tree, moment.program.mode, stream);
        }
        let chosen = thinned.as_ref().unwrap_or(bidders);
        plan.grant(moment, configuration, chosen, chosen.used())?;
        Ok(bidders)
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
            let Bidders { contest, involved, sought, .. } = &mut self.bidders[0];
            sought.sort_unstable_by_key(|cells| cells.as_ptr());
            sought.dedup_by_key(|cells| cells.as_ptr());
            self.regions.clear();
            self.regions.extend(
                contest.regions_claimed().chain(sought.iter().flat_map(|it| it.iter().copied())),
            );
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
