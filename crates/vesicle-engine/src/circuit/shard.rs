//! Stepping one shard of a circuit.

use std::ops::Range;

use vesicle_model::Mode;

use super::bank::Rows;
use super::{Role, Shard, Stretch, Wire, part};
use crate::choose::{Contest, Ranking};
use crate::program::Program;
use crate::program::rule::quotient;
use crate::random::Purpose;
use crate::simulation::Options;
use crate::step::{Moment, share};

/// A gate and how often it fits or is used.
type Firing = (u32, u64);

#[derive(Debug, Default)]
#[repr(align(128))]
pub(super) struct State {
    pub counts: Vec<u64>,
    /// The counts before the last [`Self::advance`].
    saved: Vec<u64>,
    /// The changes of the gates that are used, and how often.
    firing: Vec<(Range<u32>, u64)>,
    /// The applicable gates with these roles.
    special: Vec<Firing>,
    disputed: Vec<Firing>,
    contest: Contest,
    ranking: Ranking,
    rows: Rows,
}

impl State {
    pub fn new(counts: Vec<u64>) -> State {
        State { counts, ..State::default() }
    }

    pub fn undo(&mut self) {
        self.counts.clone_from(&self.saved);
    }

    /// `None` if a count might overflow.
    pub fn advance(
        &mut self,
        shard: &Shard,
        program: &Program,
        options: &Options,
        done: u64,
        most: u64,
    ) -> Option<Stretch> {
        self.saved.clone_from(&self.counts);
        if shard.copies > 1 {
            return self.rows.advance(shard, &mut self.counts, most);
        }
        let mut stretch = Stretch::default();
        while stretch.steps < most {
            let before = stretch.uses;
            for (phase, triggers) in shard.net.triggers.iter().enumerate() {
                self.find(shard, triggers);
                if self.special.len() + self.disputed.len() > 0 {
                    self.choose(shard, || {
                        Moment::new(program, options, done + stretch.steps + 1, phase, false)
                    });
                }
                stretch.uses += self.firing.len() as u64;
                self.apply(shard)?;
            }
            if stretch.uses == before {
                break;
            }
            stretch.steps += 1;
        }
        Some(stretch)
    }

    #[inline(always)]
    fn find(&mut self, shard: &Shard, triggers: &[(u32, u32)]) {
        self.firing.clear();
        self.special.clear();
        self.disputed.clear();
        let (counts, mut alone) = (&self.counts[..], None);
        let there = |&(slot, count): &Wire| counts[slot as usize] >= count;
        for &(trigger, number) in triggers.iter().filter(|trigger| counts[trigger.0 as usize] != 0)
        {
            let gate = &shard.net.gates[number as usize];
            let fits =
                |times: u64, &(slot, need): &Wire| times.min(quotient(counts[slot as usize], need));
            let mut times =
                if gate.takes_trigger { gate.cap.min(counts[trigger as usize]) } else { gate.cap };
            if !gate.needs.is_empty() {
                times = part(&shard.net.wires, &gate.needs).iter().fold(times, fits);
            }
            let passes = |(wires, wanted): &(Range<u32>, bool)| {
                part(&shard.net.wires, wires).iter().all(there) == *wanted
            };
            if times > 0
                && (gate.tests.is_empty() || part(&shard.net.tests, &gate.tests).iter().all(passes))
            {
                match gate.role {
                    Role::Plain => self.firing.push((gate.changes.clone(), times)),
                    Role::Special => self.special.push((number, times)),
                    Role::Disputed { is_plain_if_alone } => {
                        alone = (is_plain_if_alone && self.disputed.is_empty())
                            .then_some((gate, times));
                        self.disputed.push((number, times));
                    }
                }
            }
        }
        if let Some((gate, times)) = alone {
            self.disputed.clear();
            self.firing.push((gate.changes.clone(), times));
        }
    }

    #[inline]
    fn apply(&mut self, shard: &Shard) -> Option<()> {
        let counts = &mut self.counts[..];
        for (changes, times) in &self.firing {
            let times = i64::try_from(*times).ok()?;
            for &(slot, change) in part(&shard.net.wires, changes) {
                let change =
                    if times == 1 { change as i64 } else { (change as i64).checked_mul(times)? };
                counts[slot as usize] = counts[slot as usize].checked_add_signed(change)?;
            }
        }
        Some(())
    }

    /// Settles the gates that are not plain, and adds those that are used to the others.
    #[inline(never)]
    fn choose<'a>(&mut self, shard: &Shard, moment: impl Fn() -> Moment<'a>) {
        let moment = &moment();
        let detail = |firing: &Firing| &shard.details[firing.0 as usize];
        if self.disputed.len() > 1 || self.disputed.first().is_some_and(|it| detail(it).joint) {
            let mut disputed = std::mem::take(&mut self.disputed);
            self.arbitrate(shard, moment, &mut disputed);
            self.disputed = disputed;
        }
        self.special.extend(self.disputed.iter().filter(|firing| firing.1 > 0));
        let changes = |gate: u32| shard.net.gates[gate as usize].changes.clone();
        for firing @ &(gate, times) in &self.special {
            let detail = detail(firing);
            for &(first, charge) in &detail.charges {
                self.counts[first as usize..][..3].fill(0);
                self.counts[first as usize + charge as usize] = 1;
            }
            if detail.followers == 0 {
                self.firing.push((changes(gate), times));
            } else {
                let weights = part(&shard.weights, &(gate..gate + detail.followers + 1));
                share(moment.key, detail.region, detail.block, times, weights, |member, uses| {
                    self.firing.extend((uses > 0).then(|| (changes(gate + member as u32), uses)));
                });
            }
        }
    }

    /// Lowers the uses of the gates that are outranked or contested.
    fn arbitrate(&mut self, shard: &Shard, moment: &Moment, special: &mut [Firing]) {
        let (program, mut any_joint) = (moment.program, false);
        let detail = |firing: &Firing| &shard.details[firing.0 as usize];
        for own in special.chunk_by_mut(|a, b| detail(a).region == detail(b).region) {
            any_joint |= own.iter().any(|firing| detail(firing).joint);
            if own.len() == 1 {
                continue;
            }
            let (region, label) = (detail(&own[0]).region, detail(&own[0]).label);
            if !program.ranks_in_contest() {
                let vertices = own.iter().filter_map(|firing| detail(firing).vertex);
                if let Some(standing) = self.ranking.standing(program.order(label), vertices) {
                    own.iter_mut()
                        .filter(|firing| !standing.is_on_top(detail(firing).vertex))
                        .for_each(|firing| firing.1 = 0);
                }
            }
            self.contest(shard, moment, own, false, Mode::Maximal, (Purpose::LocalChoice, region));
        }
        if any_joint {
            self.contest(shard, moment, special, true, program.mode, (Purpose::JointChoice, 0));
        }
    }

    fn contest(
        &mut self,
        shard: &Shard,
        moment: &Moment,
        firing: &mut [Firing],
        joint: bool,
        mode: Mode,
        stream: (Purpose, u32),
    ) {
        let detail = |firing: &Firing| &shard.details[firing.0 as usize];
        let bids = |firing: &Firing| {
            firing.1 > 0 && detail(firing).contested && detail(firing).joint == joint
        };
        if firing.iter().filter(|firing| bids(firing)).nth(usize::from(!joint)).is_none() {
            return;
        }
        let (contest, program) = (&mut self.contest, moment.program);
        contest.clear_bids(self.counts.len());
        for own in firing.chunk_by(|a, b| detail(a).region == detail(b).region) {
            let details = own.iter().filter(|firing| bids(firing)).map(detail);
            let vertices = details.clone().filter_map(|detail| detail.vertex);
            let section = program
                .ranks_in_contest()
                .then(|| contest.ranking.append(program.order(detail(&own[0]).label), vertices))
                .flatten();
            for detail in details {
                let vertex =
                    section.zip(detail.vertex).map(|(section, vertex)| section.place(vertex));
                contest.enter_numbered(
                    detail.region,
                    part(&shard.demands, &detail.demands),
                    vertex,
                    &self.counts,
                );
            }
        }
        contest.choose(mode, moment.choice, moment.tuning.throng, || {
            moment.key.stream(stream.0, stream.1)
        });
        firing
            .iter_mut()
            .filter(|firing| bids(firing))
            .zip(contest.outcome())
            .for_each(|(firing, times)| firing.1 = times);
    }
}
