//! Rules over objects with values.

use std::collections::BTreeSet;
use std::sync::Arc;

use vesicle::engine::Simulation;
use vesicle::{Limits, Model, Options, Tuning};

use crate::{bundled, failure, finish};

const NUMBERS: &str = "fn size(x) = x; object z, y: real scored by size;";

fn model(membranes: &str) -> Model {
    Model::parse(format!("{NUMBERS} {membranes}")).unwrap_or_else(|error| panic!("{error}"))
}

/// Each region's objects with values after one step, the environment's first.
fn after_a_step(membranes: &str, seed: u64) -> Vec<String> {
    let mut run = model(membranes).start(seed).unwrap_or_else(|error| panic!("{error}"));
    run.run(Limits::steps(1)).unwrap();
    let regions = [run.simulation().environment()].into_iter().chain(run.simulation().membranes());
    let spell = |object: &vesicle::engine::Valued| {
        format!("{}{}", object.name, object.value.real().unwrap())
    };
    regions.map(|region| Vec::from_iter(region.values().map(spell)).join(" ")).collect()
}

#[test]
fn rules_take_one_all_or_the_best() {
    let cases: [(&str, &[&str]); 9] = [
        ("cell a { objects z([3, 1, 2]); z(x) -> y(10 * x); }", &["", "y10 y20 y30"]),
        ("cell a { objects z([3, 1, 2]); all z(xs) -> y(sum(xs)); }", &["", "y6"]),
        ("cell a { objects z([3, 1, 2]); best 2 z(xs) -> (y(xs), out); }", &["y1 y2", "z3"]),
        ("cell a { objects z([3, 1]); best 5 z(xs) -> y(xs); }", &["", "y1 y3"]),
        (
            "cell a { objects z([3, 1, 2]); best 1 z(x) all z(rest) -> z(x) y(rest); }",
            &["", "z1 y2 y3"],
        ),
        ("cell a { objects z([3, 1]) t^2; t -> y(x) if best 1 z(x); }", &["", "z1 z3 y1 y1"]),
        ("cell a { objects z(3) t; t -> y(1) unless z(_); }", &["", "z3"]),
        (
            "cell a { objects z([5, 1]); } cell b { objects z([7, 2]); } (a, best 1 z(p) / all z(q), b);",
            &["", "z2 z5 z7", "z1"],
        ),
        ("cell a { membrane b { objects z([2, 1]) d; d -> dissolve; } }", &["", "z1 z2"]),
    ];
    for (system, expected) in cases {
        assert_eq!(after_a_step(system, 1), expected, "{system}");
    }
}

#[test]
fn an_object_with_a_value_serves_one_use() {
    let outcomes =
        |system| BTreeSet::from_iter((0..60).map(|seed| after_a_step(system, seed).join("|")));
    let rivals = "cell a { objects z([1, 2]); } cell b {} cell c {} (b, lambda / best 1 z(x), a); (c, lambda / all z(x), a);";
    assert_eq!(outcomes(rivals), ["|z2|z1|", "|||z1 z2"].map(String::from).into());
    let pairs = "cell a { objects z([1, 2, 4]); z(p) z(q) -> y(p + q); }";
    assert_eq!(outcomes(pairs), ["|z1 y6", "|z2 y5", "|z4 y3"].map(String::from).into());
}

#[test]
fn guards_count_and_promoters_read_any() {
    let outcomes = |system| {
        Vec::from_iter(BTreeSet::from_iter(
            (0..80).map(|seed| after_a_step(system, seed).remove(0)),
        ))
    };
    assert_eq!(outcomes("cell a { objects t z(3); t -> (y(1), out) if z(p) z(q); }"), [""]);
    assert_eq!(outcomes("cell a { objects t z(3); t -> (y(1), out) unless z(p) z(q); }"), ["y1"]);
    assert_eq!(
        outcomes("cell a { objects t z([1, 2, 3]); t -> (y(p), out) if z(p); }"),
        ["y1", "y2", "y3"]
    );
    assert_eq!(
        outcomes("cell a { objects t z([1, 2, 4]); t -> (y(p + q), out) if z(p) z(q); }"),
        ["y3", "y5", "y6"]
    );
    assert_eq!(
        outcomes("cell a { objects z([1, 2, 4]); best 1 z(b) z(p) -> (y(10 * b[1] + p), out); }"),
        ["y12", "y14"]
    );
}

#[test]
fn a_tournament_among_many_does_not_list_the_triples() {
    let run = finish(
        &model(
            "cell a { objects z(i) for i in 1..19683; z(p) z(q) z(r) -> z(min(p, min(q, r))); } output a;",
        ),
        1,
    );
    assert_eq!((run.steps(), run.output().values[0].value.as_f64()), (9, Some(1.0)));
}

#[test]
fn a_list_rule_that_would_take_nothing_is_not_applicable() {
    assert_eq!(finish(&model("cell a { all z(xs) -> y(1); }"), 1).steps(), 0);
}

#[test]
fn mistakes_are_reported_before_the_run() {
    let cases = [
        ("cell a { z(x) -> z([[x, x]]); }", "real"),
        ("cell a { z(x) -> z(x and true); }", "needs true or false"),
        ("cell a { z -> b; }", "`z` carries a value"),
        ("cell a { w(x) -> b; }", "`w` is not declared to carry a value"),
        ("object u: real; cell a { best 1 u(x) -> b; }", "`u` has no score"),
        ("cell a { lambda -> z(1); }", "without bound"),
        ("env { supply b; } cell a {} (a, lambda / b, env);", "without bound"),
    ];
    for (system, expected) in cases {
        let message = model(system).compile().err().expect(system).to_string();
        assert!(message.contains(expected) && message.contains("<text>:1:"), "{message}");
    }
    assert!(failure(&model("cell a { objects t^100000000000; t -> z(1); }")).contains("more than"));
}

#[test]
fn differential_evolution_finds_the_origin() {
    let run = finish(&bundled("evolution", &[("d", "5"), ("T", "300")]), 1);
    let [best] = Vec::from_iter(run.simulation().output().next().unwrap().values())[..] else {
        panic!("the hub holds one object")
    };
    assert!(
        best.value.array().unwrap().reals().unwrap().iter().all(|x| x.abs() < 1e-3),
        "{best:?}"
    );
}

#[test]
fn threads_and_thresholds_change_no_run() {
    for name in ["tissue_loop", "evolution"] {
        let program = Arc::clone(bundled(name, &[("T", "12")]).compile().unwrap().program());
        let trace = |threads, tuning| {
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
                let mut simulation = Simulation::new(
                    program.clone(),
                    Options { seed: 9, tuning, ..Options::default() },
                )
                .unwrap();
                Vec::from_iter(std::iter::from_fn(|| simulation.step_traced().unwrap()))
            })
        };
        assert!(trace(1, Tuning::default()) == trace(3, Tuning::EAGER), "{name}");
    }
}
