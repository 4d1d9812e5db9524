//! Finding the instances that an agenda follows, and the candidates that each gives rise to.
//!
//! A rule is *anchored* at one object that it needs. Its instance becomes a *source* when that
//! object first appears, and has a candidate for each variant.

use std::mem::{Discriminant, discriminant};
use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use smallvec::SmallVec;

use super::conditions::{Conditions, Grounds, Role, Subject};
use super::groups::Key;
use super::subjects::{Test, Tests};
use super::{Agenda, Block, Candidate, DERIVING, Scene, Scope};
use crate::choose::{Claims, Resource, Stance};
use crate::program::LabelId;
use crate::program::alphabet::Indices;
use crate::program::index::RuleIndex;
use crate::program::nest::Window;
use crate::program::rule::{Place, Rule};
use crate::step::Site;

#[derive(Debug)]
pub(super) struct Source {
    pub region: u32,
    rule: u32,
    indices: Indices,
    pub candidates: Range<u32>,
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
    way_of_blocks: Option<Discriminant<Place>>,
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
                candidates: 0..0,
                epoch: home.epoch,
            });
            self.derive(scene, site, number).map_or(ControlFlow::Break(()), ControlFlow::Continue)
        });
        flow.continue_value()
    }

    pub(super) fn is_current(&self, source: u32) -> bool {
        let Source { region, epoch, .. } = self.sources[source as usize];
        self.homes[&region].epoch == epoch
    }

    /// Takes a source's candidates off the agenda.
    pub(super) fn retract(&mut self, scene: Scene, source: u32) {
        for id in std::mem::take(&mut self.sources[source as usize].candidates) {
            self.candidates[id as usize].is_retracted = true;
            self.classify(scene, id, None);
        }
    }

    /// Makes the candidates of a source that has none.
    pub(super) fn derive(&mut self, scene: Scene, site: &Site, source: u32) -> Option<()> {
        self.size += 1;
        self.spend(DERIVING / 2)?;
        let Source { rule: position, ref indices, .. } = self.sources[source as usize];
        let (rule, mut variables) = (site.rule(position), site.bindings());
        variables[rule.nest.first..rule.nest.width()].copy_from_slice(indices);
        // A throng is paired from a market, which is made anew in each step.
        if rule.has_variants && site.wish(rule, &variables).is_some() {
            return None;
        }
        let (first, mut grounds) = (self.candidates.len() as u32, Grounds::new());
        if let Some(mut shared) = site.conditions(rule, &variables, &mut grounds) {
            let once = Subject::Stock(site.region, Resource::Once(source as usize));
            shared.extend((rule.once && rule.has_variants).then_some((once, 1, Role::Claim)));
            let mut claims = Claims::new();
            let flow = site.for_each_partnering(
                rule,
                &variables,
                |_, _| true,
                |variant| {
                    let (fit, mut all) =
                        (site.claim(rule, &variables, variant, &mut claims), shared.clone());
                    let done = match site.variant_conditions(
                        rule,
                        variant,
                        (&claims, fit),
                        &mut all,
                        &mut grounds,
                    ) {
                        true => self.add(scene, site, source, (&variables, variant), &claims, &all),
                        false => self.spend(DERIVING / 8),
                    };
                    done.map_or(ControlFlow::Break(()), ControlFlow::Continue)
                },
            );
            flow.continue_value()?;
        }
        self.sources[source as usize].candidates = first..self.candidates.len() as u32;
        for subject in grounds {
            let number = self.subjects.watch(subject, scene.moment.program, scene.configuration);
            self.subjects.all[number as usize].dependents.push(source);
        }
        Some(())
    }

    fn add(
        &mut self,
        scene: Scene,
        site: &Site,
        source: u32,
        (variables, variant): (&[i64], &[i64]),
        claims: &Claims,
        conditions: &Conditions,
    ) -> Option<()> {
        self.size += 1;
        self.spend(DERIVING / 2)?;
        let (id, position) = (self.candidates.len() as u32, self.sources[source as usize].rule);
        let (rule, region) = (site.rule(position), site.region);
        let indices = rule.nest.indices(variables);
        let tests = Tests::from_iter(conditions.iter().map(|&(subject, least, role)| {
            let subject = self.subjects.watch(subject, scene.moment.program, scene.configuration);
            Test { subject, least, role }
        }));
        tests.iter().for_each(|test| self.subscribe(scene, id, test));
        self.may_disagree |=
            claims.iter().any(|it| it.stance.is_some_and(|it| it != Stance::Communicates));

        let stage = |region| scene.moment.stage(site.tree.node(region).label);
        let has_exposed = |region| self.scope == Scope::Joint && stage(region).halves.is_some();
        let claimed = claims.iter().map(|claim| claim.key.0).filter(|&it| stage(it).is_drawn_on);
        let called = claimed.chain([region]).filter(|&it| rule.has_variants && has_exposed(it));
        let (calls, is_exposed) = (called.collect(), !rule.has_variants && has_exposed(region));
        let block = match rule.extras().probability {
            Some(_) => Some(self.block_of(site, rule, (variables, variant), &tests)?),
            None => None,
        };
        let numbers = indices.iter().chain(variant).copied().collect();
        self.candidates.push(Candidate {
            key: Key { region, rule: position, numbers, id },
            source,
            tests,
            calls,
            is_exposed,
            vertex: site.order.vertex(position, indices).filter(|_| !site.order.edges.is_empty()),
            block,
            class: None,
            group: None,
            is_retracted: false,
        });
        self.unchecked.push(id);
        Some(())
    }

    /// `None` if the rules of the block are not applicable together.
    fn block_of(
        &mut self,
        site: &Site,
        rule: &Rule,
        (variables, variant): (&[i64], &[i64]),
        tests: &Tests,
    ) -> Option<u32> {
        let is_bound = |test: &&Test| {
            matches!(self.subjects.get(test.subject).0, Subject::Stock(_, Resource::Group(_)))
        };
        let mut asked: SmallVec<[_; 2]> = (tests.iter().filter(|test| !is_bound(test)))
            .map(|test| (test.subject, test.least))
            .collect();
        asked.sort_unstable();
        // A listing orders the blocks of one left side by their partners, whichever rule leads.
        let home = self.homes.get_mut(&site.region).expect("the membrane is on the agenda");
        let places = rule.links.iter().filter(|link| link.bound && !link.place.is_unique());
        let mut ways = places.map(|link| discriminant(&link.place));
        ways.all(|way| *home.way_of_blocks.get_or_insert(way) == way).then_some(())?;
        let (mut left_side, partner) = site.left_side(rule, variables, variant);
        left_side.extend(partner.iter().map(|&partner| partner as u64));
        let entry = self.blocks.entry((site.region, left_side));
        let number = entry.index() as u32;
        let block = entry.or_insert_with(|| Block { asked: asked.clone(), rules: SmallVec::new() });
        (block.asked == asked).then_some(number)
    }
}
