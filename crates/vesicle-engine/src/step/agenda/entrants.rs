//! Entering an agenda's candidates in a contest one by one, as they are needed.

use smallvec::SmallVec;

use super::choice::Uses;
use super::conditions::Subject;
use super::ranked::Ranked;
use super::subjects::Test;
use super::{Agenda, Candidate, Scene};
use crate::choose::{Claim, Claims, Contest, Entrants, Prizes, Ranking, Resource};
use crate::program::order::Vertex;
use crate::store::Holdings;

pub(super) struct Entered<'a> {
    agenda: &'a Agenda,
    scene: Scene<'a>,
    queues: Vec<Ranked<'a>>,
    /// The candidate of each bid.
    bids: indexmap::IndexSet<u32, hashbrown::DefaultHashBuilder>,
    spare: Holdings,
}

impl<'a> Entered<'a> {
    pub fn new(agenda: &'a Agenda, scene: Scene<'a>, queues: Vec<Ranked<'a>>) -> Self {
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

    /// A candidate's bid.
    pub fn enter(&mut self, contest: &mut Contest, id: u32) -> usize {
        let (bid, is_new) = self.bids.insert_full(id);
        if is_new {
            let Candidate { key, source, .. } = &self.agenda.candidates[id as usize];
            let site = self.scene.site(key.region, &mut self.spare);
            let (rule, mut variables, mut claims) =
                (site.rule(key.rule), site.bindings(), Claims::new());
            let variant = rule.bind(&key.numbers, &mut variables);
            site.claim(rule, &variables, variant, &mut claims);
            let once = Resource::Once(*source as usize);
            claims.extend(rule.once.then_some(Claim::copies(key.region, once, 1, 1)));
            contest.enter_late(key.region, &claims);
        }
        bid
    }

    fn candidate(&self, bid: usize) -> &'a Candidate {
        &self.agenda.candidates[self.bids[bid] as usize]
    }

    pub fn uses(&self, contest: &Contest) -> Uses {
        self.bids.iter().copied().zip(contest.outcome()).filter(|used| used.1 > 0).collect()
    }
}

impl Entrants for Entered<'_> {
    fn bid(&mut self, contest: &mut Contest, queue: usize, rank: usize) -> usize {
        self.enter(contest, self.queues[queue].get(rank).id)
    }

    fn sort(&self, bids: &mut [usize]) {
        bids.sort_unstable_by_key(|&bid| &self.candidate(bid).key);
    }

    fn is_outranked(&self, bid: usize) -> bool {
        self.candidate(bid).group.is_some_and(|group| self.agenda.groups.is_outranked(group))
    }

    fn mates(&mut self, contest: &mut Contest, bid: usize) -> Vec<usize> {
        let ranked =
            self.agenda.bidding_in(self.candidate(bid).key.region).filter(|it| it.vertex.is_some());
        ranked.map(|mate| self.enter(contest, mate.key.id)).collect()
    }

    fn vertices(&self, contest: &mut Contest, bids: &[usize]) -> Vec<Option<Vertex>> {
        contest.ranking.clear();
        let candidates = Vec::from_iter(bids.iter().map(|&bid| self.candidate(bid)));
        let homes = candidates.chunk_by(|a, b| a.key.region == b.key.region);
        homes.flat_map(|own| self.agenda.rank(self.scene, own, &mut contest.ranking)).collect()
    }
}

impl Agenda {
    /// The candidates of a membrane that bid, in no fixed order.
    pub(super) fn bidding_in(&self, region: u32) -> impl Iterator<Item = &Candidate> {
        let sources = self.homes[&region].sources.iter().map(|&it| &self.sources[it as usize]);
        let all = sources.flat_map(|it| &it.candidates).map(|&id| &self.candidates[id as usize]);
        all.filter(|it| it.group.is_some_and(|group| self.groups.is_live(group)))
    }

    /// Adds the weak order among some candidates of one membrane, and returns their vertices in it.
    pub(super) fn rank(
        &self,
        scene: Scene,
        own: &[&Candidate],
        ranking: &mut Ranking,
    ) -> SmallVec<[Option<Vertex>; 4]> {
        let order = scene.order(own[0].key.region);
        let is_ranked =
            |it: &Candidate| self.groups.is_weak && !self.rule(scene, it.key.id).uncontested;
        let vertex = |it: &&Candidate| it.vertex.filter(|_| is_ranked(it));
        let section = ranking.append(order, own.iter().filter_map(vertex));
        own.iter().map(|it| Some(section?.place(vertex(it)?))).collect()
    }
}
