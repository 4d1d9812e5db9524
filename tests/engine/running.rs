//! Many steps in one call, which may run on a circuit or in cohorts, equal those steps made one by one.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use tracing::subscriber::with_default;
use tracing_subscriber::prelude::*;
use vesicle_engine::{LabelId, ObjectId, Options, Simulation, Tuning, Watcher};
use vesicle_model::Choice;

use crate::driver::{Written, seeded, snapshot, start, step};
use crate::generate::Profile;
use crate::search::{Case, Fault, ensure, hold, search};

struct Tally {
    objects: Vec<(LabelId, ObjectId)>,
    counts: Vec<Vec<u128>>,
}

impl Watcher for Tally {
    fn objects(&self) -> &[(LabelId, ObjectId)] {
        &self.objects
    }

    fn go_on(&mut self, _: u64, counts: &[u128]) -> bool {
        self.counts.push(counts.into());
        true
    }
}

/// A system counts as a test only if its watcher was not called at each step, as on a circuit.
fn a_circuit_makes_the_same_steps(case: &Case) -> Result<bool, Fault> {
    a_run_equals_its_steps(case, Tuning::EAGER, 30)
}

/// A system counts as a test only if the log says that cohorts made two steps in each run or so.
fn cohorts_make_the_same_steps(case: &Case) -> Result<bool, Fault> {
    Ok(events_from("cohort", || a_run_equals_its_steps(case, Tuning::COHORTS, 200))? >= 12)
}

/// A system counts as a test only if the log says that its circuit has a bank.
fn banks_make_the_same_steps(case: &Case) -> Result<bool, Fault> {
    Ok(events_from("circuit::build", || a_circuit_makes_the_same_steps(case))? > 0)
}

fn events_from(module: &'static str, test: impl Fn() -> Result<bool, Fault>) -> Result<u64, Fault> {
    let events = Arc::new(AtomicU64::new(0));
    let counter = events.clone();
    let count = tracing_subscriber::filter::dynamic_filter_fn(move |event, _| {
        counter.fetch_add((event.is_event() && event.target().ends_with(module)).into(), Relaxed);
        false
    });
    with_default(tracing_subscriber::registry().with(count), test)?;
    Ok(events.load(Relaxed))
}

fn a_run_equals_its_steps(case: &Case, tuning: Tuning, membranes: usize) -> Result<bool, Fault> {
    let objects =
        ["a", "b", "c"].into_iter().filter_map(|name| case.program.find_object(name, &[]));
    let objects = Vec::from_iter(
        objects.flat_map(|object| case.program.labels().map(move |label| (label, object))),
    );
    let mut wired = false;
    for choice in [Choice::Random, Choice::First, Choice::Dcba] {
        let options = Options { choice: Some(choice), ..seeded(case.seed) };
        let (mut stepped, mut counts) = (start(&case.program, options), Vec::new());
        while stepped.steps() < 8 && stepped.membrane_count() < membranes && step(&mut stepped) {
            counts.push(Vec::from_iter(
                objects.iter().map(|&(label, object)| stepped.total(label, object)),
            ));
        }
        let same = |run: &Simulation| {
            let (actual, expected) = (snapshot(run), snapshot(&stepped));
            let same = actual == expected
                && (run.steps(), run.is_halted()) == (stepped.steps(), stepped.is_halted());
            ensure!(
                same,
                "the runs differ",
                "{choice:?}\nexpected {expected:?}\nactual {actual:?}"
            );
            Ok(())
        };
        let most = stepped.steps() + u64::from(stepped.is_halted());
        let eager = || start(&case.program, Options { tuning, ..options });
        let (mut run, mut calls) = (eager(), 0);
        run.run(most, &mut |_| {
            calls += 1;
            true
        })
        .expect("the steps did not fail");
        same(&run)?;
        wired |= calls < run.steps();
        let (mut run, mut tally) =
            (eager(), Tally { objects: objects.clone(), counts: Vec::new() });
        run.run(most, &mut tally).expect("the steps did not fail");
        same(&run)?;
        ensure!(objects.is_empty() || tally.counts == counts, "the counts differ", "{choice:?}");
    }
    Ok(wired)
}

hold!(cell_like, Static, a_circuit_makes_the_same_steps: 3_000);
hold!(blocks, Blocks, a_circuit_makes_the_same_steps: 1_000, cohorts_make_the_same_steps: 300);
hold!(islands, Islands, banks_make_the_same_steps: 600);
hold!(crowds, Crowds, cohorts_make_the_same_steps: 2_000);
hold!(twins, Twins, cohorts_make_the_same_steps: 1_000);

/// With more members than one cohort holds, and counts that outgrow a column on the way.
#[test]
fn a_large_crowd_counts_in_binary() {
    let system = "membrane skin { membrane m { objects v[1] g;
        v[i] -> divide {v[i+1]} {v[i+1] w[i]} for i in 1..15;
        w[i] -> a^(2^(i-1)) for i in 1..15;
        v[16] -> t;  t -> u;  u -> z;
        a -> b^3 if u;  b -> (b, out);
    } }";
    let mut run = start(&Written::text(system).program(), seeded(1));
    assert_eq!(run.run(u64::MAX, &mut |_| true).expect("no step fails"), 19);
    assert_eq!(run.membrane_count(), 1 + (1 << 15));
    // Each number below 2^15 is in one membrane.
    let b = run.program().find_object("b", &[]).expect("it is in a rule");
    let skin = run.membranes().next().expect("the skin is first");
    assert_eq!(skin.count(b), 3 * (1 << 15) * ((1 << 15) - 1) / 2);
}

/// Every member holds another set of objects, and their number is no power of two.
#[test]
fn each_member_of_a_large_crowd_gets_its_own_contents_back() {
    let system = "membrane skin { membrane m { objects v[1];
        v[i] -> divide {v[i+1] x[i]} {v[i+1] y[i]^2} {v[i+1]} for i in 1..7;
    } }";
    let program = Written::text(system).program();
    let (mut stepped, mut run) = (
        start(&program, seeded(1)),
        start(&program, Options { tuning: Tuning::COHORTS, ..seeded(1) }),
    );
    while step(&mut stepped) {}
    assert_eq!(run.run(u64::MAX, &mut |_| true).expect("no step fails"), 7);
    assert_eq!(run.membrane_count(), 1 + 3_usize.pow(7));
    assert_eq!(snapshot(&run), snapshot(&stepped));
}

#[test]
fn separate_membranes_halt_and_overflow_as_one_system() {
    let system = |factor| {
        format!("cell m[i] for i in 1..300 {{ objects t^i a; once t -> u; a -> a^{factor} if t; }}")
    };
    let run = |factor| {
        let mut run = start(
            &Written::text(&system(factor)).program(),
            Options { tuning: Tuning::EAGER, ..seeded(1) },
        );
        run.run(u64::MAX, &mut |_| true).map_err(|error| error.diagnostic.message)
    };
    assert_eq!(run(1), Ok(300));
    assert_eq!(
        run(2),
        Err("in step 64, the count of `a` overflows in membrane `m[64]` (id 63)".into())
    );
}
