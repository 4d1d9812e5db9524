//! Which contests have an agenda: one is drawn up once listing has wasted about what that costs,
//! and is dropped when it has cost more than it saves.

use std::collections::BTreeMap;

use super::{Agenda, DERIVING, FILING, Journal, Scene, Scope};
use crate::step::bidders::Bidders;
use crate::step::{Configuration, Moment};

/// What a bid costs in a listing, where trying an instance costs 1. So are the next three.
const BID: usize = 12;

/// What an agenda costs for each use and each membrane that changes.
const USE: usize = 128;

/// What a choice from an agenda costs at least.
const OVERHEAD: usize = 100;

/// The waste for each instance that earns an agenda. Each loss makes it four times as much.
const PRICE: usize = DERIVING + FILING;

/// The work with which an agenda that is kept whether it pays or not gives up.
const EAGER_CREDIT: usize = 1 << 20;

/// How many instances a listing of one contest has tried, how many of them bid or were outranked,
/// and how many changes came of it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Listing {
    pub scope: Scope,
    pub tried: usize,
    pub bids: usize,
    pub used: usize,
}

impl Listing {
    /// Whether one with so many instances and bids takes long enough to be noted. Within
    /// membranes it must be longer, since they are visited on all threads and agendas are not.
    #[inline]
    pub fn is_long(moment: &Moment, scope: Scope, tried: usize, bids: usize) -> bool {
        (tried + BID * bids) / if scope == Scope::Joint { 1 } else { 4 } >= moment.tuning.agenda
    }
}

#[derive(Debug, Default)]
struct Account {
    /// The most instances in a listing since the tick from which all have used few, and their work.
    instances: usize,
    since: usize,
    waste: usize,
    losses: u32,
}

#[derive(Debug)]
struct Kept {
    agenda: Agenda,
    /// What a choice saves.
    gain: usize,
    credit: usize,
    /// What it has saved, less what it has cost.
    profit: isize,
}

/// Both maps are by scope and phase.
#[derive(Debug, Default)]
pub(crate) struct Agendas {
    accounts: BTreeMap<(Scope, usize), Account>,
    kept: BTreeMap<(Scope, usize), Box<Kept>>,
    /// The phases made so far.
    pub ticks: usize,
    bytes: u64,
}

impl Account {
    fn is_due(&self) -> bool {
        self.waste > 0
            && self.waste / (PRICE * self.instances) >= 4usize.saturating_pow(self.losses)
    }

    /// What an agenda of some size may lose. It grows more slowly with the losses than the waste
    /// must, so agendas that never pay take an ever smaller share of a run.
    fn credit(&self, size: usize) -> usize {
        (2 * PRICE * (self.instances + size)).saturating_mul(2usize.saturating_pow(self.losses))
    }
}

impl Agendas {
    /// Whether no agenda needs a [`Journal`].
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.kept.is_empty()
    }

    /// Whether any contest may have an agenda in this phase.
    #[inline]
    pub fn are_in_sight(&self, moment: &Moment) -> bool {
        !self.accounts.is_empty() || moment.tuning.agenda == 0
    }

    /// For when the configuration has been changed by other means.
    pub fn forget(&mut self) {
        if !self.accounts.is_empty() {
            *self = Agendas::default();
        }
    }

    /// The contests within some membranes, which ascend, that may have an agenda. In order.
    pub fn scopes_in(&self, moment: &Moment, regions: &[u32]) -> Vec<Scope> {
        if moment.tuning.agenda == 0 || regions.len() < self.accounts.len() {
            let all = regions.iter().map(|&it| Scope::Local(it));
            return all.chain(regions.iter().map(|&it| Scope::Exposed(it))).collect();
        }
        let scopes = self.accounts.keys().filter(|key| key.1 == moment.phase).map(|key| key.0);
        scopes
            .filter(|it| it.region().is_some_and(|it| regions.binary_search(&it).is_ok()))
            .collect()
    }

    pub fn note(&mut self, moment: &Moment, Listing { scope, tried, bids, used }: Listing) {
        let (key, work) = ((scope, moment.phase), tried + BID * bids);
        if USE * used <= work {
            let account = self.accounts.entry(key).or_default();
            if account.waste == 0 {
                (account.since, account.instances) = (self.ticks, 1);
            }
            account.instances = account.instances.max(tried).max(bids);
            account.waste += work;
        } else if let Some(account) = self.accounts.get_mut(&key) {
            account.waste = 0;
        }
    }

    /// Makes a contest's choice from its agenda, if it has one or one is due. See [`Agenda::choose`].
    pub fn choose(
        &mut self,
        scope: Scope,
        moment: &Moment,
        configuration: &Configuration,
        room: u64,
        bidders: &mut Bidders,
    ) -> bool {
        let (key, scene) = ((scope, moment.phase), Scene { moment, configuration });
        if !self.kept.contains_key(&key) {
            self.open(key, scene, room);
        }
        let Some(kept) = self.kept.get_mut(&key) else { return false };
        let is_chosen = kept.agenda.choose(scene, bidders).is_some();
        kept.agenda.work += OVERHEAD;
        if is_chosen {
            let most = self.accounts[&key].credit(kept.agenda.size);
            kept.credit = (kept.credit + kept.gain).min(most);
            kept.profit += kept.gain as isize;
        }
        is_chosen
    }

    fn open(&mut self, key: (Scope, usize), scene: Scene, room: u64) {
        let program = scene.moment.program;
        // A visit leaves some ranked rules out of its contest for the exposed ones.
        let is_possible = !matches!(key.0, Scope::Exposed(_)) || !program.has_weak_ranks;
        let is_due = self.accounts.get(&key).is_some_and(Account::is_due);
        if is_possible && (is_due || scene.moment.tuning.agenda == 0) {
            let account = self.accounts.entry(key).or_default();
            let steps = (self.ticks - account.since).div_ceil(program.phase_count()).max(1);
            let (agenda, credit) = (Agenda::new(key.0, program), account.credit(0));
            let kept = Kept { agenda, gain: account.waste / steps, credit, profit: 0 };
            self.kept.insert(key, Box::new(kept));
            tracing::debug!(scope = ?key.0, "drawing up an agenda");
            self.tend(key, scene, room, |agenda| agenda.draw_up(scene));
        }
    }

    /// Tells the agendas what a phase has changed. `room` is the memory that is free.
    pub fn update(
        &mut self,
        moment: &Moment,
        configuration: &Configuration,
        room: u64,
        journal: Journal,
    ) {
        let of = |scope| self.kept.range((scope, 0)..=(scope, usize::MAX)).map(|kept| *kept.0);
        let keys: smallvec::SmallVec<[_; 4]> = if journal.moves.is_empty()
            && journal.regions.len() < self.kept.len()
        {
            let own = journal.regions.iter().flat_map(|&it| [Scope::Local(it), Scope::Exposed(it)]);
            own.chain([Scope::Joint]).flat_map(of).collect()
        } else {
            self.kept.keys().copied().collect()
        };
        for key @ (scope, phase) in keys {
            let scene = Scene { moment: &Moment { phase, ..*moment }, configuration };
            self.tend(key, scene, room, |agenda| {
                let region = scope.region();
                region.is_none_or(|region| configuration.tree.node(region).alive).then_some(())?;
                // Most of it may be of no more use, and only a new one is rid of that.
                if agenda.size > 2 * agenda.first_size + 16 * moment.tuning.throng {
                    let Agenda { most_work, most_bytes, .. } = *agenda;
                    *agenda =
                        Agenda { most_work, most_bytes, ..Agenda::new(scope, moment.program) };
                    return agenda.draw_up(scene);
                }
                agenda.update(scene, region.map_or(journal, |region| journal.about(region)))
            });
        }
    }

    /// Has an agenda do some work on credit, and drops it if it gives up.
    fn tend(
        &mut self,
        key: (Scope, usize),
        scene: Scene,
        room: u64,
        job: impl FnOnce(&mut Agenda) -> Option<()>,
    ) {
        let Kept { agenda, credit, profit, .. } =
            &mut **self.kept.get_mut(&key).expect("it is kept");
        self.bytes -= agenda.bytes();
        agenda.most_bytes = (room / 2).saturating_sub(self.bytes);
        agenda.most_work = if scene.moment.tuning.agenda == 0 { EAGER_CREDIT } else { *credit };
        let is_sound = job(agenda).is_some();
        let work = std::mem::take(&mut agenda.work).min(agenda.most_work);
        (*credit, *profit) = (credit.saturating_sub(work), *profit - work as isize);
        if is_sound {
            self.bytes += agenda.bytes();
            return;
        }
        tracing::debug!(scope = ?key.0, "dropping an agenda");
        let account = self.accounts.get_mut(&key).expect("an agenda has an account");
        *account = Account {
            losses: if *profit > 0 { 0 } else { account.losses + 1 },
            ..Account::default()
        };
        self.kept.remove(&key);
    }
}
