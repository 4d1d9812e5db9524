//! What must hold of the engine on every system.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use rayon::{ThreadPool, ThreadPoolBuilder};
use vesicle_engine::{Options, Simulation, Tuning};
use vesicle_model::{Choice, Mode};

use crate::audit::{Account, accounts, audit};
use crate::driver::{seeded, snapshot, start, step};
use crate::generate::Profile;
use crate::naive::{Configuration, successors};
use crate::search::{Case, Fault, ensure, hold, search};

const STEPS: u64 = 5;

/// Whether a run is long enough, or its next step could make very many membranes.
fn has_gone_far(simulation: &Simulation, case: &Case) -> bool {
    simulation.steps() == STEPS
        || simulation.membrane_count() > case.system.start.regions.len() + 12
}

/// Makes a traced step from `before`. No phases mean that the system has halted.
fn traced_step(simulation: &mut Simulation, before: &Configuration) -> Result<Vec<Account>, Fault> {
    let (halted, steps) = (simulation.is_halted(), simulation.steps());
    let step = simulation
        .step_traced()
        .map_err(|error| Fault::new("the run fails", error.diagnostic.message))?;
    ensure!(halted == step.is_none(), "is_halted disagrees with step", "in {before:?}");
    ensure!(
        simulation.steps() == steps + u64::from(!halted),
        "steps are miscounted",
        "in {before:?}"
    );
    let Some(step) = step else {
        return Ok(Vec::new());
    };
    ensure!(
        step.number == steps + 1 && !step.phases.is_empty(),
        "a step is malformed",
        "in {before:?}"
    );
    accounts(simulation.program(), before, &step)
}

fn audit_run(case: &Case, choice: Choice, tuning: Tuning) -> Result<bool, Fault> {
    let options = Options { choice: Some(choice), tuning, ..seeded(case.seed) };
    let mut simulation = start(&case.program, options);
    let mut before = snapshot(&simulation);
    let expected = &case.system.start;
    ensure!(
        before == *expected,
        "the first configuration is wrong",
        "expected {expected:?}\nactual {before:?}"
    );
    let mut audited = false;
    while !has_gone_far(&simulation, case) {
        let accounts = traced_step(&mut simulation, &before)?;
        let after = snapshot(&simulation);
        let replayed = accounts.last().map_or(&before, |last| &last.after);
        ensure!(
            *replayed == after,
            "the trace does not account for the step",
            "from {before:?}\nreplayed {replayed:?}\nactual {after:?}"
        );
        let judged = audit(&case.system, &before, &accounts, choice)?;
        if accounts.is_empty() {
            break;
        }
        audited |= judged;
        before = after;
    }
    Ok(audited)
}

fn random_steps_are_legal(case: &Case) -> Result<bool, Fault> {
    audit_run(case, Choice::Random, Tuning::default())
}

fn proportional_steps_are_legal(case: &Case) -> Result<bool, Fault> {
    audit_run(case, Choice::Dcba, Tuning::default())
}

fn first_is_the_naive_first(case: &Case) -> Result<bool, Fault> {
    audit_run(case, Choice::First, Tuning::default())
}

fn eager_steps_are_legal(case: &Case) -> Result<bool, Fault> {
    audit_run(case, Choice::Random, Tuning::THRONGED)
}

fn eager_proportional_steps_are_legal(case: &Case) -> Result<bool, Fault> {
    audit_run(case, Choice::Dcba, Tuning::THRONGED)
}

fn eager_first_is_the_naive_first(case: &Case) -> Result<bool, Fault> {
    audit_run(case, Choice::First, Tuning::THRONGED)
}

fn every_successor_occurs(case: &Case) -> Result<bool, Fault> {
    find_every_successor(case, Tuning::default())
}

fn every_successor_occurs_in_a_throng(case: &Case) -> Result<bool, Fault> {
    POOLS[0].install(|| find_every_successor(case, Tuning::THRONGED))
}

fn find_every_successor(case: &Case, tuning: Tuning) -> Result<bool, Fault> {
    // With few choices and few copies, each successor is likely to come up within this many seeds.
    const SEEDS: u64 = 100_000;
    let membranes = case.system.start.regions.values();
    if membranes.flat_map(|membrane| membrane.objects.values()).any(|count| *count > 4) {
        return Ok(false);
    }
    let Some(legal) = successors(&case.system, &case.system.start, 16) else {
        return Ok(false);
    };
    let mut missing: BTreeSet<_> = legal.keys().collect();
    for seed in 0..SEEDS {
        if missing.is_empty() {
            break;
        }
        let mut simulation = start(&case.program, Options { tuning, ..seeded(seed) });
        step(&mut simulation);
        let shape = snapshot(&simulation).shape();
        ensure!(
            legal.contains_key(&shape),
            "a successor is not legal",
            "run seed {seed}: {shape:?}\nlegal {:?}",
            legal.keys()
        );
        missing.remove(&shape);
    }
    ensure!(
        missing.is_empty(),
        "a legal successor never occurs",
        "missing {missing:?}\nof {:?}",
        legal.keys()
    );
    Ok(legal.len() > 1)
}

/// The configuration after each step, with its phases if they are traced.
fn record(
    case: &Case,
    options: Options,
    traced: bool,
) -> Result<Vec<(Configuration, Vec<Account>)>, Fault> {
    let mut simulation = start(&case.program, options);
    let mut run = vec![(snapshot(&simulation), Vec::new())];
    while !has_gone_far(&simulation, case) && !simulation.is_halted() {
        let phases = if traced {
            traced_step(&mut simulation, &run[run.len() - 1].0)?
        } else {
            ensure!(step(&mut simulation), "is_halted disagrees with step", "untraced");
            Vec::new()
        };
        run.push((snapshot(&simulation), phases));
    }
    Ok(run)
}

static POOLS: LazyLock<[ThreadPool; 2]> = LazyLock::new(|| {
    [1, 3].map(|threads| {
        ThreadPoolBuilder::new().num_threads(threads).build().expect("threads start")
    })
});

/// Also the run that a listing of all pairs gives, where the choice is by rank.
fn one_seed_gives_one_run_in_a_throng(case: &Case) -> Result<bool, Fault> {
    let run = |choice, tuning, pool: usize, traced| {
        let options = Options { choice: Some(choice), tuning, ..seeded(case.seed) };
        let run = POOLS[pool].install(|| record(case, options, traced))?;
        Ok(Vec::from_iter(run.into_iter().map(|step| step.0)))
    };
    let random = run(Choice::Random, Tuning::THRONGED, 0, true)?;
    let listed = |choice| run(choice, Tuning::default(), 0, true);
    let is_by_rank = case.system.mode == Mode::Sequential;
    let expected = if is_by_rank { listed(Choice::Random)? } else { random.clone() };
    for (choice, expected) in [(Choice::Random, expected), (Choice::First, listed(Choice::First)?)]
    {
        let actual = run(choice, Tuning::THRONGED, 1, false)?;
        ensure!(actual == expected, "the run differs", "{choice:?}\n{expected:?}\n{actual:?}");
    }
    let shared = run(Choice::Dcba, Tuning::THRONGED, 0, true)?;
    let actual = run(Choice::Dcba, Tuning::THRONGED, 1, false)?;
    ensure!(actual == shared, "the run differs", "Dcba\n{shared:?}\n{actual:?}");
    // Only a system that draws differently shows that the pairs were not listed.
    Ok(random != listed(Choice::Random)?)
}

fn one_seed_gives_one_run(case: &Case) -> Result<bool, Fault> {
    let [one, three] = &*POOLS;
    let mut moved = false;
    for choice in [Choice::Random, Choice::First, Choice::Dcba] {
        let options = |tuning| Options { choice: Some(choice), tuning, ..seeded(case.seed) };
        let expected = one.install(|| record(case, options(Tuning::default()), true))?;
        moved |= expected.len() > 1;
        for (variant, tuning, pool, traced) in [
            ("untraced", Tuning::default(), one, false),
            ("on three threads, untraced", Tuning::default(), three, false),
            ("eager", Tuning::EAGER, one, true),
            ("eager, on three threads", Tuning::EAGER, three, true),
            ("eager, on three threads, untraced", Tuning::EAGER, three, false),
        ] {
            let actual = pool.install(|| record(case, options(tuning), traced))?;
            let claim = format!("the run differs when {variant}");
            for (number, (expected, actual)) in expected.iter().zip(&actual).enumerate() {
                let same = expected.0 == actual.0 && (!traced || expected.1 == actual.1);
                ensure!(
                    same,
                    claim,
                    "{choice:?}, step {number}\nexpected {expected:?}\nactual {actual:?}"
                );
            }
            ensure!(expected.len() == actual.len(), claim, "{choice:?}: it halts at another step");
        }
    }
    Ok(moved)
}

macro_rules! hold_all {
    ($($module:ident: $profile:ident),+) => {
        $(hold!(
            $module,
            $profile,
            random_steps_are_legal: 1_500,
            first_is_the_naive_first: 1_500,
            proportional_steps_are_legal: 400,
            every_successor_occurs: 600,
            one_seed_gives_one_run: 150
        );)+
    };
}

hold_all!(cell_like: CellLike, tissues: Tissue, active_membranes: Active, schemas: Schemas, twins: Twins);
hold!(crowds, Crowds, random_steps_are_legal: 300);
hold!(blocks, Blocks, random_steps_are_legal: 500, proportional_steps_are_legal: 500, every_successor_occurs: 300, one_seed_gives_one_run: 100);
hold!(large_schemas, LargeSchemas, random_steps_are_legal: 24, first_is_the_naive_first: 40, one_seed_gives_one_run: 16);

macro_rules! hold_in_throngs {
    ($($module:ident: $profile:ident),+) => {
        $(hold!(
            $module,
            $profile,
            eager_steps_are_legal: 800,
            eager_proportional_steps_are_legal: 300,
            eager_first_is_the_naive_first: 400,
            every_successor_occurs_in_a_throng: 400,
            one_seed_gives_one_run_in_a_throng: 200
        );)+
    };
}

hold_in_throngs!(throngs: Throngs, ranked_throngs: RankedThrongs, drawing_throngs: DrawingThrongs);
hold!(chance_throngs, ChanceThrongs, eager_steps_are_legal: 400, eager_proportional_steps_are_legal: 200, every_successor_occurs_in_a_throng: 200, one_seed_gives_one_run_in_a_throng: 200);
hold!(sequential, Sequential, eager_steps_are_legal: 1_000, one_seed_gives_one_run: 600);
hold!(hubs, Hubs, eager_steps_are_legal: 1_000, eager_first_is_the_naive_first: 500, proportional_steps_are_legal: 200, every_successor_occurs: 300, one_seed_gives_one_run: 150);
hold!(tokens, Tokens, eager_steps_are_legal: 500, eager_proportional_steps_are_legal: 200, eager_first_is_the_naive_first: 200, every_successor_occurs_in_a_throng: 200, one_seed_gives_one_run: 100);
hold!(queues, Queues, random_steps_are_legal: 200, eager_steps_are_legal: 400, eager_proportional_steps_are_legal: 200, every_successor_occurs_in_a_throng: 200);
hold!(lopsided, Lopsided, eager_steps_are_legal: 400, eager_first_is_the_naive_first: 400, eager_proportional_steps_are_legal: 100, every_successor_occurs_in_a_throng: 100);
