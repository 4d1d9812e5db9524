//! The SAT systems agree with a truth table.

use rand::{RngExt, SeedableRng};
use vesicle::{Array, Model};
use vesicle_values::Rng;

use crate::finish;

fn is_satisfiable(variables: u32, clauses: &[i64]) -> bool {
    let holds = |assignment: u32, literal: i64| {
        literal != 0 && (assignment >> (literal.abs() - 1) & 1 == 1) == (literal > 0)
    };
    (0..1 << variables).any(|assignment| {
        clauses.chunks(3).all(|clause| clause.iter().any(|&literal| holds(assignment, literal)))
    })
}

/// `bound` gives the most steps for n variables and m clauses.
fn agrees(name: &str, bound: fn(u64, u64) -> u64) {
    let (mut model, mut rng, mut answers) =
        (Model::bundled(name).unwrap(), Rng::seed_from_u64(1), [0, 0]);
    for _ in 0..150 {
        let (variables, m) = (rng.random_range(1..=6), rng.random_range(1..=24));
        let clauses: Vec<i64> =
            (0..3 * m).map(|_| rng.random_range(-variables..=variables)).collect();
        let n = clauses.iter().map(|literal| literal.unsigned_abs()).max().unwrap().max(1);
        let expected = is_satisfiable(n as u32, &clauses);
        answers[usize::from(expected)] += 1;
        model.set("formula", Array::from_ints(vec![m, 3], clauses.clone()));
        for seed in 0..4 {
            let run = finish(&model, seed);
            let answer = (if expected { "yes" } else { "no" }.to_owned(), 1);
            assert_eq!(Vec::from_iter(run.output().objects), [answer], "{clauses:?}, seed {seed}");
            assert!(run.steps() <= bound(n, m as u64), "{clauses:?} took {} steps", run.steps());
            assert_eq!(run.simulation().membrane_count(), (1 << n) + 1);
        }
    }
    assert!(answers.iter().all(|&count| count >= 30), "{answers:?}");
}

#[test]
fn active_membranes_decide_sat() {
    agrees("sat_am", |n, m| 3 * n + 2 * m + 5);
}

#[test]
fn tissue_division_decides_sat() {
    agrees("sat_tissue", |n, m| n + m + 5);
}

#[test]
fn endless_division_stops_at_the_memory_limit() {
    for rule in
        ["a -> divide {a} {a};", "a -> create {h: a^2};", "a -> a^1000000 create {h: lambda};"]
    {
        let model = Model::parse(format!("membrane skin {{ membrane h {{ objects a; {rule} }} }}"))
            .unwrap();
        let mut simulation = model.start(1).unwrap().simulation().clone();
        simulation.set_memory_limit(4 << 20);
        let error = (0..100).find_map(|_| simulation.step().err()).expect("the run stops");
        assert!(error.diagnostic.message.contains("memory limit of 4 MiB"), "{error}");
        assert_eq!(error.diagnostic.severity, vesicle::syntax::Severity::Limit);
    }
}
