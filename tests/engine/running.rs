//! Many steps in one call, which may run on a circuit, equal those steps made one by one.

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
fn a_run_equals_its_steps(case: &Case) -> Result<bool, Fault> {
    let objects =
        ["a", "b", "c"].into_iter().filter_map(|name| case.program.find_object(name, &[]));
    let objects = Vec::from_iter(
        objects.flat_map(|object| case.program.labels().map(move |label| (label, object))),
    );
    let mut wired = false;
    for choice in [Choice::Random, Choice::First, Choice::Dcba] {
        let options = Options { choice: Some(choice), ..seeded(case.seed) };
        let (mut stepped, mut counts) = (start(&case.program, options), Vec::new());
        while stepped.steps() < 8 && stepped.membrane_count() < 30 && step(&mut stepped) {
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
        let eager = || start(&case.program, Options { tuning: Tuning::EAGER, ..options });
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

hold!(cell_like, Static, a_run_equals_its_steps: 3_000);
hold!(blocks, Blocks, a_run_equals_its_steps: 1_000);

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
