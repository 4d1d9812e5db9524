//! Bringing an agenda up to date with what a phase has changed.

use smallvec::SmallVec;
use vesicle_model::Mode;

use super::conditions::Subject;
use super::subjects::Test;
use super::{Agenda, CHECKING, Scene, Scope};
use crate::choose::Resource;
use crate::step::Site;
use crate::store::{Holdings, Move};

/// A region and an object whose count may have changed there. `None` stands for any.
pub(crate) type Touch = (u32, Option<u64>);

/// What a phase has changed.
#[derive(Clone, Copy)]
pub(crate) struct Journal<'a> {
    /// Ascending, like the next.
    pub regions: &'a [u32],
    pub touches: &'a [Touch],
    pub moves: &'a [Move],
}

impl<'a> Journal<'a> {
    /// The part about the contents of one region, and all moves.
    pub fn about(self, region: u32) -> Journal<'a> {
        let regions = &self.regions[self.regions.partition_point(|&it| it < region)..];
        let touches = &self.touches[self.touches.partition_point(|it| it.0 < region)..];
        Journal {
            regions: &regions[..regions.partition_point(|&it| it == region)],
            touches: &touches[..touches.partition_point(|it| it.0 == region)],
            ..self
        }
    }
}

impl Agenda {
    /// Fills an empty agenda.
    pub(super) fn draw_up(&mut self, scene: Scene) -> Option<()> {
        let mut regions = match self.scope {
            Scope::Local(region) | Scope::Exposed(region) => vec![region],
            Scope::Joint => {
                let labels = scene.moment.program.joint_labels[scene.moment.phase].iter();
                labels.flat_map(|&label| scene.configuration.tree.with_label(label)).collect()
            }
        };
        regions.sort_unstable();
        regions.into_iter().try_for_each(|region| self.reseat(scene, region))?;
        self.check(scene)?;
        self.first_size = self.size;
        Some(())
    }

    pub(super) fn update(&mut self, scene: Scene, journal: Journal) -> Option<()> {
        self.spend(journal.regions.len() + journal.touches.len() + 4 * journal.moves.len())?;
        let stale = self.reread(scene, journal);
        let moved = journal.moves.iter().map(|it| it.region);
        for region in moved.chain(journal.regions.iter().copied()) {
            self.reseat(scene, region)?;
        }
        let mut spare = Holdings::default();
        for sources in stale.chunk_by(|a, b| a.0 == b.0) {
            let site = scene.site(sources[0].0, &mut spare);
            for &(_, source) in sources {
                if self.is_current(source) {
                    self.retract(scene, source);
                    self.derive(scene, &site, source)?;
                }
            }
        }
        for touches in journal.touches.chunk_by(|a, b| a.0 == b.0) {
            if self.homes.get(&touches[0].0).is_some_and(|home| home.seat.is_some()) {
                self.look_around(scene, &scene.site(touches[0].0, &mut spare), touches)?;
            }
        }
        self.check(scene)
    }

    fn look_around(&mut self, scene: Scene, site: &Site, touches: &[Touch]) -> Option<()> {
        let objects = &site.holdings.objects;
        if touches[0].1.is_none() {
            return self.discover(scene, site, objects.entries().map(|entry| entry.0));
        }
        let touched = touches.iter().filter_map(|touch| touch.1);
        self.discover(scene, site, touched.filter(|&object| objects.count(object) > 0))
    }

    /// Reads the subjects that may have changed. Returns the sources to derive again, by region.
    fn reread(&mut self, scene: Scene, journal: Journal) -> Vec<(u32, u32)> {
        let number = |subject| self.subjects.all.get_index_of(&subject).map(|it| it as u32);
        let mut numbers = SmallVec::<[u32; 16]>::new();
        numbers.extend(journal.regions.iter().flat_map(|&it| self.subjects.of_region(it, false)));
        for &(region, object) in journal.touches {
            match object {
                Some(it) => numbers.extend(number(Subject::Stock(region, Resource::Object(it)))),
                None => numbers.extend(self.subjects.of_region(region, true)),
            }
        }
        for &Move { label, parent, .. } in journal.moves {
            let children = [None, Some(label)].map(|label| Subject::Children(parent, label));
            numbers.extend(
                children.into_iter().chain([Subject::Population(label)]).filter_map(number),
            );
        }
        let (mut stale, mut classes) = (Vec::new(), SmallVec::<[u32; 8]>::new());
        self.work += 2 * numbers.len();
        for number in numbers {
            let value = self.subjects.get(number).0.read(scene.moment.program, scene.configuration);
            let watch = &mut self.subjects.all[number as usize];
            stale.extend(
                watch.dependents.drain(..).map(|it| (self.sources[it as usize].region, it)),
            );
            let before = std::mem::replace(&mut watch.value, value);
            if before.min(watch.most) == value.min(watch.most) {
                continue;
            }
            if watch.is_hot {
                classes.extend_from_slice(&watch.readers);
                continue;
            }
            watch.readers.retain(|id| !self.candidates[*id as usize].is_retracted);
            // Each hot subject may add a group, and the draw of a sequential step looks at all.
            let tuning = scene.moment.tuning;
            let many = if tuning.agenda == 0 { 0 } else { self.size.isqrt() };
            if watch.readers.len() > many.max(tuning.throng) {
                self.heat(number);
            } else {
                self.unchecked.extend_from_slice(&watch.readers);
            }
        }
        for class in classes {
            self.work += 2 + 2 * self.groups.retest(class, &self.subjects);
        }
        stale.sort_unstable();
        stale.dedup();
        stale
    }

    /// Has a new candidate checked whenever the outcome of a test may have changed.
    pub(super) fn subscribe(&mut self, scene: Scene, id: u32, test: &Test) {
        let watch = &mut self.subjects.all[test.subject as usize];
        watch.most = watch.most.max(test.least);
        if !watch.is_hot {
            watch.readers.push(id);
            // Whatever can be a prize is hot, so the bids for it are counted by their groups.
            let has_prizes = scene.moment.program.mode != Mode::Sequential;
            if has_prizes && watch.readers.len() > scene.moment.tuning.throng {
                self.heat(test.subject);
            }
        }
    }

    fn heat(&mut self, subject: u32) {
        let watch = &mut self.subjects.all[subject as usize];
        watch.is_hot = true;
        self.unchecked.extend(std::mem::take(&mut watch.readers));
    }

    /// Starts a membrane afresh if it has come, gone, moved or changed its label.
    fn reseat(&mut self, scene: Scene, region: u32) -> Option<()> {
        let tree = &scene.configuration.tree;
        let node = tree.node(region);
        let is_member = node.alive && self.scope.covers(region, scene.moment.stage(node.label));
        let seat = is_member.then(|| (node.label, node.parent, tree.node(node.parent).label));
        if self.homes.get(&region).and_then(|home| home.seat) == seat {
            return Some(());
        }
        let home = self.homes.entry(region).or_default();
        (home.seat, home.epoch) = (seat, home.epoch + 1);
        std::mem::take(&mut home.sources).into_iter().for_each(|it| self.retract(scene, it));
        self.size += 1;
        match is_member {
            true => self.survey(scene, &scene.site(region, &mut Holdings::default())),
            false => Some(()),
        }
    }

    /// Makes the cold tests of the candidates that need it, and files them.
    fn check(&mut self, scene: Scene) -> Option<()> {
        let mut unchecked = std::mem::take(&mut self.unchecked);
        for id in unchecked.drain(..) {
            self.spend(CHECKING)?;
            let candidate = &self.candidates[id as usize];
            if !candidate.is_retracted {
                let residue = self.subjects.residue(&candidate.tests);
                let class = residue.map(|tests| self.groups.class(tests, &mut self.subjects));
                self.classify(scene, id, class);
            }
        }
        self.unchecked = unchecked;
        self.rank_tiers(scene)
    }
}
