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
        let stale = self.reread(scene, journal)?;
        let moved = journal.moves.iter().map(|it| it.region);
        for region in moved.chain(journal.regions.iter().copied()) {
            self.reseat(scene, region)?;
        }
        let mut spare = Holdings::default();
        for sources in stale.chunk_by(|a, b| a.0 == b.0) {
            let site = scene.site(sources[0].0, &mut spare);
            for causes in sources.chunk_by(|a, b| a.1 == b.1) {
                if self.is_current(causes[0].1) {
                    let moved: Option<Vec<u32>> = causes.iter().map(|cause| cause.2).collect();
                    self.derive(scene, &site, causes[0].1, moved.as_deref())?;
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

    /// The subjects that may have changed, each with the membrane whose move would be the cause.
    fn suspects(&mut self, scene: Scene, journal: Journal) -> SmallVec<[(u32, Option<u32>); 16]> {
        let (mut named, tree) = (SmallVec::<[_; 16]>::new(), &scene.configuration.tree);
        if !self.subjects.stalls.is_empty() {
            let changed = journal.regions.iter().map(|&it| (it, tree.node(it).label));
            for cell in changed.chain(journal.moves.iter().map(|it| (it.region, it.label))) {
                self.work += self.subjects.stalls.ask(scene, cell, |it| named.push((it, None)));
            }
        }
        for &Move { region, label, parent } in journal.moves {
            let children = [None, Some(label)].map(|label| Subject::Children(parent, label));
            let counts = children.into_iter().chain([Subject::Population(label)]);
            named
                .extend(counts.map(|it| (it, Some(region))).chain([(Subject::Crowd(label), None)]));
        }
        let stock =
            |&(region, it): &Touch| Some((Subject::Stock(region, Resource::Object(it?)), None));
        let named = named.into_iter().chain(journal.touches.iter().filter_map(stock));
        let named = named
            .filter_map(|(it, cause)| Some((self.subjects.all.get_index_of(&it)? as u32, cause)));
        let swept = journal.touches.iter().filter(|touch| touch.1.is_none()).map(|it| (it.0, true));
        let lists = journal.regions.iter().map(|&region| (region, false)).chain(swept);
        let listed = lists.flat_map(|(region, objects)| self.subjects.of_region(region, objects));
        named.chain(listed.map(|number| (number, None))).collect()
    }

    /// Reads the subjects that may have changed. Returns the sources to derive again, each with its
    /// region and a cause, sorted.
    fn reread(&mut self, scene: Scene, journal: Journal) -> Option<Vec<(u32, u32, Option<u32>)>> {
        let (mut stale, mut classes) = (Vec::new(), SmallVec::<[u32; 8]>::new());
        let mut shaken = SmallVec::<[u32; 4]>::new();
        for (number, cause) in self.suspects(scene, journal) {
            let (subject, watch) = self.subjects.get(number);
            let value = subject.read(scene, &self.subjects.stalls);
            let mut work = 2;
            if !watch.dependents.is_empty()
                && (value != watch.value || !matches!(subject, Subject::Crowd(_)))
            {
                stale.extend(
                    watch
                        .dependents
                        .iter()
                        .map(|&it| (self.sources[it as usize].region, it, cause)),
                );
                shaken.push(number);
                work += 4 * watch.dependents.len();
            }
            self.spend(work)?;
            let watch = &mut self.subjects.all[number as usize];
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
        // Deriving a source makes it a dependent again.
        shaken.into_iter().for_each(|number| self.subjects.all[number as usize].dependents.clear());
        stale.sort_unstable();
        stale.dedup();
        Some(stale)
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
