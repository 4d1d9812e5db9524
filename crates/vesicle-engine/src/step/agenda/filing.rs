//! Which group a candidate belongs in, given its block and the candidates that outrank it.
//!
//! The ranked candidates of a membrane with one class and one vertex form a *tier*. Only the
//! *front*, the tiers that are not plainly below another of their class, is ever compared.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::groups::{Blockers, Heading};
use super::{Agenda, Scene};
use crate::choose::Ranking;
use crate::program::order::{Order, Vertex};

/// A region, and a connected part of its order.
type Club = (u32, Vertex);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    club: Club,
    class: u32,
    vertex: Vertex,
    is_exposed: bool,
}

#[derive(Debug)]
struct Tier {
    members: BTreeSet<u32>,
    group: u32,
}

type Front = SmallVec<[Place; 2]>;

#[derive(Debug, Default)]
pub(super) struct Tiers {
    all: BTreeMap<Place, Tier>,
    fronts: HashMap<Club, Front>,
    /// Where a tier has come or gone.
    shaken: Vec<Club>,
    ranking: Ranking,
}

impl Place {
    /// The blockers of a tier that is outranked whenever it is applicable.
    fn for_good(self) -> Blockers {
        Blockers::from_elem(self.class, 1)
    }

    fn heading(self, blockers: Blockers) -> Heading {
        Heading { class: self.class, is_exposed: self.is_exposed, blockers, tier: None }
    }
}

impl Tiers {
    fn front(&self, club: Club, order: &Order) -> Front {
        let start = |class| Place { club, class, vertex: 0, is_exposed: false };
        let end = |class| Place { club, class, vertex: Vertex::MAX, is_exposed: true };
        let (mut front, mut next) = (Front::new(), 0);
        while let Some((&Place { class, .. }, _)) =
            self.all.range(start(next)..end(u32::MAX)).next()
        {
            let places = self.all.range(start(class)..=end(class)).map(|tier| *tier.0);
            let last = places.clone().next_back().expect("the class has a tier");
            let chain = order.chains[last.vertex as usize];
            let leader = places.clone().find(|it| it.vertex >= chain).unwrap_or(last);
            front.extend(places.take_while(|place| place.vertex <= leader.vertex));
            next = class + 1;
        }
        front
    }

    /// For each tier of a front, the classes that have one above it. Also returns the work done.
    fn blockers(&mut self, front: &[Place], order: &Order) -> (Vec<Blockers>, usize) {
        let vertices = front.iter().map(|place| place.vertex);
        let ends = vertices.clone().min().zip(vertices.clone().max());
        let tangle = ends.filter(|&(top, bottom)| order.chains[bottom as usize] > top);
        self.ranking.clear();
        let section = tangle.and_then(|_| self.ranking.append(order, vertices));
        let (mut blockers, mut work) = (vec![Blockers::new(); front.len()], 0);
        for class in front.chunk_by(|a, b| a.class == b.class) {
            let depths = section.map(|section| {
                (section, self.ranking.depths(class.iter().map(|it| section.place(it.vertex))))
            });
            for (place, blockers) in front.iter().zip(&mut blockers) {
                let is_below = depths
                    .map_or(class[0].vertex < place.vertex, |(section, depths)| {
                        depths[section.place(place.vertex) as usize] > 0
                    });
                blockers.extend(is_below.then_some(class[0].class));
            }
            work += 4 * front.len() + depths.map_or(0, |depths| depths.1.len() / 4);
        }
        (blockers, work)
    }
}

impl Agenda {
    /// Gives a candidate another class, or none if its cold tests fail.
    pub(super) fn classify(&mut self, scene: Scene, id: u32, class: Option<u32>) {
        let candidate = &self.candidates[id as usize];
        if candidate.class == class {
            return;
        }
        let Some(block) = candidate.block else {
            self.withdraw(id);
            self.candidates[id as usize].class = class;
            return self.file(scene, id);
        };
        // A block bids through its first rule.
        let mut rules = std::mem::take(&mut self.blocks[block as usize].rules);
        rules.first().inspect(|&&leader| self.withdraw(leader));
        self.candidates[id as usize].class = class;
        let key = |id: &u32| &self.candidates[*id as usize].key;
        match rules.binary_search_by_key(&key(&id), key) {
            Ok(at) if class.is_none() => _ = rules.remove(at),
            Ok(_) => {}
            Err(at) => rules.insert(at, id),
        }
        rules.first().inspect(|&&leader| self.file(scene, leader));
        self.blocks[block as usize].rules = rules;
    }

    /// `None` unless the candidate is of a tier.
    fn place(&self, id: u32) -> Option<Place> {
        let candidate = &self.candidates[id as usize];
        let (class, vertex) = (candidate.class?, candidate.vertex?);
        Some(Place {
            club: (candidate.key.region, candidate.part),
            class,
            vertex,
            is_exposed: candidate.is_exposed,
        })
    }

    fn withdraw(&mut self, id: u32) {
        self.refile(id, None);
        let Some(place) = self.place(id) else { return };
        let members = &mut self.tiers.all.get_mut(&place).expect("it was filed").members;
        members.remove(&id);
        if members.is_empty() {
            self.tiers.all.remove(&place);
            self.tiers.shaken.push(place.club);
        }
    }

    fn file(&mut self, scene: Scene, id: u32) {
        let candidate = &self.candidates[id as usize];
        let (Some(class), is_exposed) = (candidate.class, candidate.is_exposed) else { return };
        let Some(place) = self.place(id) else {
            let heading = Heading { class, is_exposed, blockers: Blockers::new(), tier: None };
            let group = self.groups.group(heading);
            return self.refile(id, Some(group));
        };
        let heading = place.heading(place.for_good());
        let tier = self.tiers.all.entry(place).or_insert_with(|| Tier {
            members: BTreeSet::new(),
            group: self.groups.group(heading.clone()),
        });
        tier.members.insert(id);
        let (len, group) = (tier.members.len(), tier.group);
        self.refile(id, Some(group));
        // Moving a large tier whenever one above it comes or goes would take too long.
        let is_large =
            len > scene.moment.tuning.throng && self.groups.heading(group).tier.is_none();
        if is_large {
            let own =
                self.groups.group(Heading { tier: Some((place.club.0, place.vertex)), ..heading });
            self.groups.block(own, place.for_good());
            self.move_tier(place, own);
        }
        self.tiers.shaken.extend((len == 1 || is_large).then_some(place.club));
    }

    fn refile(&mut self, id: u32, group: Option<u32>) {
        let candidate = &mut self.candidates[id as usize];
        let (before, key, calls) = (candidate.group, &candidate.key, &candidate.calls);
        if before != group {
            before.inspect(|&group| self.groups.remove(group, key, calls));
            group.inspect(|&group| self.groups.insert(group, key, calls));
            candidate.group = group;
            self.work += super::FILING;
        }
    }

    fn move_tier(&mut self, place: Place, group: u32) {
        let tier = self.tiers.all.get_mut(&place).expect("the tier has members");
        if std::mem::replace(&mut tier.group, group) != group {
            tier.members.clone().into_iter().for_each(|id| self.refile(id, Some(group)));
        }
    }

    fn block_tier(&mut self, place: Place, blockers: Blockers) {
        let Some(&Tier { group, .. }) = self.tiers.all.get(&place) else { return };
        if self.groups.heading(group).tier.is_some() {
            return self.groups.block(group, blockers);
        }
        let group = self.groups.group(place.heading(blockers));
        self.move_tier(place, group);
    }

    /// Files the tiers anew wherever one has come or gone.
    pub(super) fn rank_tiers(&mut self, scene: Scene) -> Option<()> {
        let mut shaken = std::mem::take(&mut self.tiers.shaken);
        shaken.sort_unstable();
        shaken.dedup();
        for club in shaken {
            let order = scene.order(club.0);
            let front = self.tiers.front(club, order);
            let classes = front.chunk_by(|a, b| a.class == b.class).count();
            self.spend(classes * front.len())?;
            let before = self.tiers.fronts.insert(club, front.clone()).unwrap_or_default();
            for place in before.into_iter().filter(|place| front.binary_search(place).is_err()) {
                self.block_tier(place, place.for_good());
            }
            let (blockers, work) = self.tiers.blockers(&front, order);
            for (place, blockers) in front.into_iter().zip(blockers) {
                let is_final =
                    |&class: &u32| class == place.class || self.groups.tests(class).is_empty();
                let is_out = blockers.iter().any(is_final);
                self.block_tier(place, if is_out { place.for_good() } else { blockers });
            }
            self.spend(work)?;
        }
        Some(())
    }
}
