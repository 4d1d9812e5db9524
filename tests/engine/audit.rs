//! Holds one traced step of the engine against the naive interpreter.

use std::collections::{BTreeMap, BTreeSet};

use vesicle_engine::{Phase, Program, Restructure, Step};
use vesicle_model::{Choice, Span};

use crate::driver::{label, multiset, region};
use crate::naive::{
    Candidate, Configuration, GroundSystem, Membrane, Multiset, Region, Situation, add,
};
use crate::search::{Fault, ensure};

/// A rule instance in a membrane.
type Instance = (Region, Span, Vec<i64>);

fn instance(candidate: &Candidate) -> Instance {
    (candidate.owner, candidate.rule.span, candidate.rule.indices.clone())
}

/// A traced phase as plain data.
#[derive(Debug, Default, PartialEq)]
pub struct Account {
    name: Option<String>,
    /// How often, and with which other regions.
    uses: BTreeMap<Instance, (u64, BTreeSet<Region>)>,
    consumed: BTreeMap<Region, Multiset>,
    produced: BTreeMap<Region, Multiset>,
    /// What the events alone make of the configuration before.
    pub after: Configuration,
}

/// Replays the phases of a step.
pub fn accounts(
    program: &Program,
    before: &Configuration,
    step: &Step,
) -> Result<Vec<Account>, Fault> {
    let mut accounts: Vec<Account> = Vec::new();
    for phase in &step.phases {
        let before = accounts.last().map_or(before, |last| &last.after);
        accounts.push(replay(program, before, phase)?);
    }
    Ok(accounts)
}

fn replay(program: &Program, before: &Configuration, phase: &Phase) -> Result<Account, Fault> {
    let mut account = Account {
        name: phase.name.as_deref().map(str::to_owned),
        after: before.clone(),
        ..Account::default()
    };
    let sorted = phase.uses.is_sorted_by_key(|one| (one.region, one.rule, &one.indices))
        && phase.changes.is_sorted_by(|one, next| one.region < next.region);
    ensure!(sorted, "the trace is out of order", "");
    for one in &phase.uses {
        let owner = region(one.region);
        let labelled = label(program, one.label) == before.regions[&owner].label;
        ensure!(labelled && one.times > 0, "a use is malformed", "in region {owner}");
        let key = (owner, program.rule(one.rule).span, one.indices.to_vec());
        let (times, partners) = account.uses.entry(key).or_default();
        *times += one.times;
        partners.extend(one.partners.iter().copied().map(region));
    }
    let after = &mut account.after;
    for change in &phase.changes {
        let at = region(change.region);
        let [consumed, produced] = [&change.consumed, &change.produced]
            .map(|objects| multiset(program, objects.iter().copied()));
        ensure!(
            after.at(at).take(&consumed),
            "the trace consumes what is not there",
            "{consumed:?} in region {at}"
        );
        add(&mut after.at(at).objects, &produced, 1);
        account.consumed.extend((!consumed.is_empty()).then_some((at, consumed)));
        account.produced.extend((!produced.is_empty()).then_some((at, produced)));
    }
    for event in &phase.restructured {
        match event {
            Restructure::Charged { region: at, charge } => after.at(region(*at)).charge = *charge,
            Restructure::Dissolved { region: at, heir, .. } => {
                after.dissolve(region(*at), region(*heir))
            }
            Restructure::Made { region: at, label: id, parent, charge, objects, .. } => {
                let made = Membrane {
                    label: label(program, *id),
                    parent: Some(region(*parent)),
                    charge: *charge,
                    objects: multiset(program, objects.iter().copied()),
                };
                after.regions.insert(region(*at), made);
            }
        }
    }
    Ok(account)
}

/// Checks the phases of a step, of which there are none if the engine has halted. False if a
/// phase has too many readings to try.
pub fn audit(
    system: &GroundSystem,
    before: &Configuration,
    accounts: &[Account],
    choice: Choice,
) -> Result<bool, Fault> {
    let mut current = before;
    let mut accounts = accounts.iter().peekable();
    for phase in system.phases() {
        let situation = Situation::new(system, current, phase);
        let Some(account) = accounts.next_if(|account| account.name.as_deref() == phase) else {
            let applicable: Vec<_> = situation.candidates.iter().map(instance).collect();
            ensure!(
                applicable.is_empty(),
                "nothing is used though a rule is applicable",
                "in {current:?}\n{applicable:?}"
            );
            continue;
        };
        let applicable: BTreeSet<_> = situation.candidates.iter().map(instance).collect();
        let stray = account.uses.keys().find(|used| !applicable.contains(used));
        ensure!(
            stray.is_none(),
            "a rule is used that is blocked or not applicable",
            "in {current:?}\n{stray:?}"
        );
        let readings = match choice {
            Choice::First => Some(vec![situation.first()]),
            Choice::Random | Choice::Dcba => readings(&situation, account),
        };
        let Some(readings) = readings else {
            return Ok(false);
        };
        let mut objections = BTreeMap::new();
        let explained = readings.iter().any(|reading| {
            explain(&situation, reading, account)
                .map_err(|fault| objections.insert(fault.claim, fault.detail))
                .is_ok()
        });
        let (claims, details): (Vec<_>, Vec<_>) = objections.into_iter().unzip();
        ensure!(
            explained,
            claims.join(", or "),
            "in {current:?}\ntraced {:?}\n{}",
            account.uses,
            details.join("\n")
        );
        current = &account.after;
    }
    ensure!(accounts.next().is_none(), "a phase is out of turn", "");
    Ok(true)
}

/// Every choice with the traced uses: a trace does not say how they are spread over partners.
fn readings(situation: &Situation, account: &Account) -> Option<Vec<Vec<u64>>> {
    const LIMIT: usize = 300;
    let mut readings = vec![Vec::new()];
    for placings in situation
        .candidates
        .chunk_by(|one, other| (one.owner, one.position) == (other.owner, other.position))
    {
        let times = account.uses.get(&instance(&placings[0])).map_or(0, |(times, _)| *times);
        let mut spreads = vec![(Vec::new(), times)];
        for _ in 1..placings.len() {
            let longer = spreads.iter().flat_map(|(spread, left)| {
                (0..=*left).map(move |share| ([spread, &[share][..]].concat(), left - share))
            });
            spreads = longer.take(LIMIT + 1).collect();
        }
        if spreads.len() * readings.len() > LIMIT {
            return None;
        }
        let known = readings.len();
        for at in 0..known * (spreads.len() - 1) {
            readings.push(readings[at].clone());
        }
        for (at, reading) in readings.iter_mut().enumerate() {
            let (spread, rest) = &spreads[at / known];
            reading.extend(spread.iter().chain([rest]));
        }
    }
    Some(readings)
}

/// Whether a choice is legal and does just what was traced.
fn explain(situation: &Situation, choice: &[u64], account: &Account) -> Result<(), Fault> {
    situation.judge(choice).map_err(|broken| Fault::new(broken, ""))?;
    let mut uses: BTreeMap<Instance, (u64, BTreeSet<Region>)> = BTreeMap::new();
    for (candidate, times) in situation.used(choice) {
        let (total, partners) = uses.entry(instance(candidate)).or_default();
        *total += times;
        for (port, other) in candidate.rule.ports.iter().zip(&candidate.regions) {
            // A region that is named but neither gives nor gets an object may be listed or not.
            let is_idle = port.takes.is_empty() && port.gives.is_empty();
            let is_listed = || {
                account
                    .uses
                    .get(&instance(candidate))
                    .is_some_and(|(_, listed)| listed.contains(other))
            };
            if *other != candidate.owner && (!is_idle || is_listed()) {
                partners.insert(*other);
            }
        }
    }
    ensure!(uses == account.uses, "the uses or their partners differ", "expected {uses:?}");
    let outcome = situation.apply(choice);
    for (expected, traced) in
        [(&outcome.consumed, &account.consumed), (&outcome.produced, &account.produced)]
    {
        ensure!(
            expected == traced,
            "the changes do not follow from the uses",
            "expected {expected:?}\ntraced {traced:?}"
        );
    }
    let (expected, actual) = (outcome.after.shape(), account.after.shape());
    ensure!(
        expected == actual,
        "the successor is wrong",
        "expected {expected:?}\nactual {actual:?}"
    );
    Ok(())
}
