//! Finding the instances that an agenda follows.
//!
//! A rule is *anchored* at one object that it needs. Its instance becomes a *source* when that
//! object first appears, and has a candidate for each variant.

use std::mem::Discriminant;
use std::ops::ControlFlow;
use std::sync::Arc;

use smallvec::SmallVec;

use super::{Agenda, Scene};
use crate::program::LabelId;
use crate::program::alphabet::Indices;
use crate::program::index::RuleIndex;
use crate::program::nest::Window;
use crate::program::rule::Place;
use crate::step::Site;

#[derive(Debug)]
pub(super) struct Source {
    pub region: u32,
    pub rule: u32,
    pub indices: Indices,
    /// Some may have been retracted.
    pub candidates: SmallVec<[u32; 4]>,
    pub is_in_throng: bool,
    /// The [`Home::epoch`] in which it was found.
    epoch: u32,
}

/// What an agenda knows of one membrane.
#[derive(Debug, Default)]
pub(super) struct Home {
    /// Its label, its parent and its parent's label, unless it has left the agenda.
    pub seat: Option<(LabelId, u32, LabelId)>,
    /// How often that has changed.
    pub epoch: u32,
    pub sources: SmallVec<[u32; 4]>,
    /// How its rules with probabilities reach the partners that they choose.
    pub way_of_blocks: Option<Discriminant<Place>>,
}

/// The rules that an index does not reach from one object, each with the driver that anchors it.
pub(super) type Anchors = Arc<[(u32, Option<usize>)]>;

impl Agenda {
    fn anchors(&mut self, site: &Site, index: &RuleIndex) -> Anchors {
        let anchor = |position: u32| {
            let drivers = site.rule(position).extras().drivers.iter().enumerate();
            (position, drivers.min_by_key(|driver| driver.1.fan_out).map(|driver| driver.0))
        };
        let kind = site.moment.program.labels.get(site.label).kind;
        let make = || {
            let triggered = index.triggered().iter().map(|entry| entry.1);
            let looped = triggered.filter(|&rule| !site.rule(rule).nest.loops.is_empty());
            looped.chain(index.schemas.iter().copied()).map(anchor).collect()
        };
        self.anchors.entry(kind).or_insert_with(make).clone()
    }

    /// Finds the sources of a membrane that is new to the agenda.
    pub(super) fn survey(&mut self, scene: Scene, site: &Site) -> Option<()> {
        let Some(index) = self.scope.rules(site) else { return Some(()) };
        for &(position, _) in self.anchors(site, index).iter().filter(|rule| rule.1.is_none()) {
            self.spend((site.rule(position).nest.size_in(site.context) / 4).try_into().ok()?)?;
            self.follow(scene, site, position, &[], &mut site.bindings())?;
        }
        self.discover(scene, site, site.holdings.objects.entries().map(|entry| entry.0))
    }

    /// Finds the sources that are anchored at some objects, which are there.
    pub(super) fn discover(
        &mut self,
        scene: Scene,
        site: &Site,
        objects: impl Iterator<Item = u64>,
    ) -> Option<()> {
        let Some(index) = self.scope.rules(site) else { return Some(()) };
        let (anchors, epoch) = (self.anchors(site, index), self.homes[&site.region].epoch);
        let variables = &mut site.bindings()[..];
        for object in objects {
            self.spend(1 + anchors.len() / 8)?;
            let is_within = |(first, last)| (first..=last).contains(&object);
            let triggered = index.reach().filter(|&it| is_within(it)).map(|_| index.under(object));
            let ground = triggered.into_iter().flatten().map(|entry| (entry.1, None));
            let ground = ground.filter(|rule| site.rule(rule.0).nest.loops.is_empty());
            let driven = anchors.iter().filter_map(|&(position, driver)| {
                let driver = &site.rule(position).extras().drivers[driver?];
                is_within(driver.term.reach).then_some((position, Some(driver)))
            });
            let mut rules = ground.chain(driven).peekable();
            if rules.peek().is_none() || !self.discovered.insert((site.region, epoch, object)) {
                continue;
            }
            for (position, driver) in rules {
                self.spend(driver.map_or(0, |driver| driver.fan_out / 4).try_into().ok()?)?;
                let windows = driver.map_or(Some(SmallVec::new()), |it| it.pin(object, variables));
                if let Some(windows) = windows {
                    self.follow(scene, site, position, &windows, variables)?;
                }
            }
        }
        Some(())
    }

    fn follow(
        &mut self,
        scene: Scene,
        site: &Site,
        position: u32,
        windows: &[(usize, Window)],
        variables: &mut [i64],
    ) -> Option<()> {
        let nest = &site.rule(position).nest;
        let flow = nest.for_each_within(variables, windows, |variables| {
            let number = self.sources.len() as u32;
            let home = self.homes.get_mut(&site.region).expect("the membrane is on the agenda");
            home.sources.push(number);
            self.sources.push(Source {
                region: site.region,
                rule: position,
                indices: nest.indices(variables).into(),
                candidates: SmallVec::new(),
                is_in_throng: false,
                epoch: home.epoch,
            });
            self.derive(scene, site, number, None)
                .map_or(ControlFlow::Break(()), ControlFlow::Continue)
        });
        flow.continue_value()
    }

    pub(super) fn is_current(&self, source: u32) -> bool {
        let Source { region, epoch, .. } = self.sources[source as usize];
        self.homes[&region].epoch == epoch
    }
}
