//! What the joint contest has decided, as the visits to the membranes need it.

use vesicle_model::Diagnostic;

use super::Configuration;
use super::agenda::Scope;
use super::bidders::Bidders;
use super::binding::{Bound, Dealer};
use super::found::{Found, Instance};
use super::site::{Moment, Site};
use crate::store::{Entry, Holdings};

/// An instance that a membrane is to use.
#[derive(Debug)]
pub(crate) struct Grant {
    pub instance: Instance,
    /// What its binders stand for.
    pub bound: Bound,
}

/// The part of a choice that is made before the visits. Each list is sorted by region.
#[derive(Debug, Default)]
pub(crate) struct Plan {
    pub grants: Vec<(u32, Grant)>,
    pub numbers: Vec<i64>,
    /// What rules of other membranes take from a region.
    pub drawn: Vec<(u32, Entry)>,
    /// The positions of the objects with values that the grants take.
    pub drawn_values: Vec<(u32, usize)>,
    /// The membranes whose exposed rules it settles too.
    pub involved: Vec<u32>,
    /// If set, it settles the exposed rules of all membranes but these.
    pub aloof: Option<Vec<u32>>,
    /// The uses in the contests within membranes that agendas have settled. Sorted by scope.
    pub settled: Vec<(Scope, Found)>,
}

impl Plan {
    pub fn clear(&mut self) {
        self.grants.clear();
        self.numbers.clear();
        self.drawn.clear();
        self.drawn_values.clear();
        self.involved.clear();
        self.aloof = None;
        self.settled.clear();
    }

    #[inline]
    pub fn involves(&self, region: u32) -> bool {
        match &self.aloof {
            Some(aloof) => aloof.binary_search(&region).is_err(),
            None => self.involved.binary_search(&region).is_ok(),
        }
    }

    #[inline]
    pub fn settled(&self, scope: Scope) -> Option<&Found> {
        Some(&self.settled[self.settled.binary_search_by_key(&scope, |it| it.0).ok()?].1)
    }

    /// The regions that it changes, with repeats.
    pub fn regions(&self) -> impl Iterator<Item = u32> {
        let drawn = self
            .drawn
            .iter()
            .map(|drawn| drawn.0)
            .chain(self.drawn_values.iter().map(|drawn| drawn.0));
        self.grants.iter().map(|grant| grant.0).chain(drawn)
    }

    /// Fills the plan with the certain instances, and with some bids, which ascend, and their uses.
    pub fn grant(
        &mut self,
        moment: &Moment,
        configuration: &Configuration,
        bidders: &Bidders,
        chosen: impl Iterator<Item = (usize, u64)>,
    ) -> Result<(), Diagnostic> {
        self.numbers.clone_from(&bidders.numbers);
        self.involved.clone_from(&bidders.involved);
        let no_values = Holdings::default();
        let Configuration { tree, contents } = configuration;
        let site = |region: u32| {
            Site::new(
                moment,
                tree,
                region,
                contents[region as usize].valued().unwrap_or(&no_values),
                contents,
            )
        };
        for (bid, times) in chosen {
            let (region, instance) = bidders.instances[bid];
            let site = site(region);
            let (rule, mut variables) = (site.rule(instance.rule), site.bindings());
            let variant = instance.bind(rule, &self.numbers, &mut variables);
            for (from, object, count) in site.draws(rule, &variables, variant) {
                match self.drawn.last_mut() {
                    Some((region, last)) if (*region, last.0) == (from, object) => {
                        last.1 += count * times
                    }
                    _ => self.drawn.push((from, (object, count * times))),
                }
            }
            self.grants.push((
                region,
                Grant { instance: Instance { times, ..instance }, bound: Bound::new() },
            ));
        }
        if !bidders.certain.is_empty() {
            self.grants.extend(
                bidders
                    .certain
                    .iter()
                    .map(|&(region, instance)| (region, Grant { instance, bound: Bound::new() })),
            );
            self.grants.sort_by_key(|grant| grant.0);
        }
        self.drawn.sort_by_key(|drawn| drawn.0);
        if !moment.program.carriers.is_empty() {
            let mut dealer = Dealer::default();
            self.grants.iter().for_each(|(region, grant)| {
                dealer.reserve(&site(*region), grant.instance, &self.numbers)
            });
            for (region, grant) in &mut self.grants {
                grant.bound = dealer.fetch(&site(*region), grant.instance, &self.numbers)?;
            }
            self.drawn_values = dealer.taken;
            self.drawn_values.sort_unstable();
        }
        Ok(())
    }
}
