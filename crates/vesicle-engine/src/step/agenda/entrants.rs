//! Entering an agenda's candidates in a contest one by one, as they are needed.

use smallvec::SmallVec;

use super::choice::Uses;
use super::conditions::Subject;
use super::groups::Slice;
use super::subjects::Test;
use super::{Agenda, Candidate, Scene};
use crate::choose::{Claim, Claims, Contest, Entrants, Prizes, Ranking, Resource};
use crate::program::order::Vertex;
use crate::store::Holdings;

pub(super) struct Entered<'a> {
    agenda: &'a Agenda,
    scene: Scene<'a>,
    /// The slices of each queue.
    queues: Vec<&'a [Slice]>,
    /// The candidate of each bid.
    bids: indexmap::IndexSet<u32, hashbrown::DefaultHashBuilder>,
    spare: Holdings,
}

type Mates<'a> = SmallVec<[&'a Candidate; 4]>;

impl<'a> Entered<'a> {
    pub fn new(agenda: &'a Agenda, scene: Scene<'a>, queues: Vec<&'a [Slice]>) -> Self {
        Entered { agenda, scene, queues, bids: Default::default(), spare: Holdings::default() }
    }

    /// Some claims on hot subjects, as the contest numbers them.
    pub fn demands<'t>(
        &self,
        contest: &mut Contest,
        claims: impl Iterator<Item = &'t Test>,
    ) -> Prizes {
        let demand = |test: &Test| match self.agenda.subjects.get(test.subject) {
            (Subject::Stock(region, resource), watch) => {
                contest.demand(&Claim::copies(region, resource, test.least, watch.value))
            }
            _ => unreachable!("only a stock is claimed"),
        };
        claims.map(demand).collect()
    }

    /// A candidate's bid. Under weak priority, a ranked one brings the others of its membrane.
    pub fn enter(&mut self, contest: &mut Contest, id: u32) -> usize {
        if !self.bids.contains(&id) {
            let candidate = &self.agenda.candidates[id as usize];
            let is_ranked = |it: &Candidate| !self.agenda.is_strong && it.vertex.is_some();
            let mates = match is_ranked(candidate) {
                true => self.mates(candidate, is_ranked),
                false => Mates::from_elem(candidate, 1),
            };
            let vertices = self.rank(&mates, &mut contest.ranking);
            mates.iter().zip(vertices).for_each(|(mate, vertex)| self.add(contest, mate, vertex));
        }
        self.bids.get_index_of(&id).expect("it has been entered")
    }

    /// Uses a candidate as often as it fits, unless it has had its turn. Weak priority may put
    /// others of its membrane before it, so then they all take their turns.
    pub fn take_turn(&mut self, contest: &mut Contest, id: u32) {
        if self.bids.contains(&id) {
            return;
        }
        let (candidate, mut ranking) = (&self.agenda.candidates[id as usize], Ranking::default());
        let label = self.scene.configuration.tree.node(candidate.key.region).label;
        let is_free =
            self.agenda.is_strong || self.scene.moment.program.order(label).edges.is_empty();
        let mates =
            if is_free { Mates::from_elem(candidate, 1) } else { self.mates(candidate, |_| true) };
        let vertices = self.rank(&mates, &mut ranking);
        for position in ranking.highest_first(&vertices) {
            self.add(contest, mates[position], None);
            contest.raise(contest.len() - 1, u64::MAX);
        }
    }

    /// Some of the applicable candidates in a candidate's membrane, in order.
    fn mates(&self, of: &Candidate, is_wanted: impl Fn(&Candidate) -> bool) -> Mates<'a> {
        let Agenda { homes, sources, candidates, groups, .. } = self.agenda;
        let sources = homes[&of.key.region].sources.iter().map(|&it| &sources[it as usize]);
        let all = sources.flat_map(|it| it.candidates.clone()).map(|id| &candidates[id as usize]);
        let is_live = |it: &&Candidate| it.group.is_some_and(|group| groups.is_live(group));
        let mut mates: Mates = all.filter(is_live).filter(|it| is_wanted(it)).collect();
        mates.sort_unstable_by_key(|mate| &mate.key);
        mates
    }

    /// Adds the order among some candidates of one membrane, and returns their vertices in it.
    fn rank(&self, mates: &Mates, ranking: &mut Ranking) -> SmallVec<[Option<Vertex>; 4]> {
        let label = self.scene.configuration.tree.node(mates[0].key.region).label;
        let vertex = |it: &&Candidate| {
            it.vertex.filter(|_| !self.agenda.rule(self.scene, it.key.id).uncontested)
        };
        let section =
            ranking.append(self.scene.moment.program.order(label), mates.iter().filter_map(vertex));
        mates.iter().map(|mate| Some(section?.place(vertex(mate)?))).collect()
    }

    fn add(&mut self, contest: &mut Contest, candidate: &Candidate, vertex: Option<Vertex>) {
        let key = &candidate.key;
        let site = self.scene.site(key.region, &mut self.spare);
        let (rule, mut variables, mut claims) =
            (site.rule(key.rule), site.bindings(), Claims::new());
        let variant = rule.bind(&key.numbers, &mut variables);
        site.claim(rule, &variables, variant, &mut claims);
        let once = Resource::Once(candidate.source as usize);
        claims.extend(rule.once.then_some(Claim::copies(key.region, once, 1, 1)));
        contest.enter_late(key.region, &claims, vertex);
        self.bids.insert(key.id);
    }

    pub fn uses(&self, contest: &Contest) -> Uses {
        self.bids.iter().copied().zip(contest.outcome()).filter(|used| used.1 > 0).collect()
    }
}

impl Entrants for Entered<'_> {
    fn bid(&mut self, contest: &mut Contest, queue: usize, rank: usize) -> usize {
        self.enter(contest, self.agenda.groups.select(self.queues[queue], rank).id)
    }

    fn sort(&self, bids: &mut [usize]) {
        bids.sort_unstable_by_key(|&bid| &self.agenda.candidates[self.bids[bid] as usize].key);
    }
}
