//! Rules with probabilities and DCBA, held against theory. Tolerances are five standard errors.

use std::collections::HashSet;

use vesicle_engine::{Bounds, LabelId, Options, Simulation, Tuning, explore};
use vesicle_values::Arguments;

use crate::driver::{Written, seeded, start};

/// The configuration after some steps, for each of so many seeds.
fn runs(text: &str, steps: u64, seeds: u64) -> Vec<Simulation> {
    let program = Written::text(text).program();
    let run = |seed| {
        let mut simulation = start(&program, seeded(seed));
        simulation.run(steps, &mut |_| true).unwrap();
        simulation
    };
    (0..seeds).map(run).collect()
}

fn count(simulation: &Simulation, label: &str, name: &str, indices: &[i64]) -> u64 {
    let program = simulation.program();
    let label: LabelId =
        program.labels().find(|&id| program.label(id).to_string() == label).unwrap();
    simulation.total(label, program.find_object(name, indices).unwrap()) as u64
}

/// Checks the mean, and the variance of a sample that is close to normal.
fn check(sample: impl Iterator<Item = f64>, mean: f64, variance: f64) {
    let sample = Vec::from_iter(sample.map(|value| value - mean));
    let n = sample.len() as f64;
    let (bias, spread) =
        (sample.iter().sum::<f64>() / n, sample.iter().map(|x| x * x).sum::<f64>() / n);
    assert!(bias.abs() < 5.0 * (variance / n).sqrt(), "the mean is off by {bias}");
    assert!(
        (spread / variance - 1.0).abs() < 5.0 * (2.2 / n).sqrt(),
        "the variance is {spread}, not {variance}"
    );
}

#[test]
fn a_branching_process_has_galton_and_watsons_moments() {
    let (m, sigma2, steps) = (1.1f64, 0.49, 6);
    let (mean, variance) = (
        200.0 * m.powi(steps),
        200.0 * sigma2 * m.powi(steps - 1) * (m.powi(steps) - 1.0) / (m - 1.0),
    );
    for rules in [
        "x -> lambda :: 0.2; x -> x :: 0.5; x -> x^2 :: 0.3;",
        "x -> x^k :: p[k + 1] for k in 0..2;",
    ] {
        let runs = runs(
            &format!("let p = [0.2, 0.5, 0.3]; cell c {{ objects x^200; {rules} }}"),
            6,
            3_000,
        );
        check(runs.iter().map(|run| count(run, "c", "x", &[]) as f64), mean, variance);
    }
}

#[test]
fn migration_follows_its_markov_chain() {
    let text = "let move = [[0.7, 0.2, 0.1], [0, 0.5, 0.5], [0.4, 0, 0.6]];
        cell site[i] for i in 1..3 { objects x^(if i == 1 then 1000 else 0); x -> (x, to site[j]) :: move[i,j] for j in 1..3; }";
    let runs = runs(text, 2, 2_000);
    // The first row of the matrix squared.
    for (label, p) in [("site[1]", 0.53), ("site[2]", 0.24), ("site[3]", 0.23)] {
        check(
            runs.iter().map(|run| count(run, label, "x", &[]) as f64),
            1000.0 * p,
            1000.0 * p * (1.0 - p),
        );
    }
}

#[test]
fn draws_are_exact_at_any_count() {
    let runs = runs(
        "cell c { objects x^(10^19); x -> y :: 0.125; x -> z :: 0.875 - 1e-12; x -> w :: 1e-12; }",
        1,
        2_000,
    );
    let sample = |name| Vec::from_iter(runs.iter().map(|run| count(run, "c", name, &[])));
    let [y, z, w] = ["y", "z", "w"].map(sample);
    assert!((0..runs.len()).all(|run| y[run] + z[run] + w[run] == 10u64.pow(19)));
    check(
        y.iter().map(|&y| (i128::from(y) - 125 * 10i128.pow(16)) as f64),
        0.0,
        1e19 * 0.125 * 0.875,
    );
    check(w.iter().map(|&w| w as f64), 1e7, 1e7);
    check(y.iter().map(|y| (y % 4096) as f64), 2047.5, 4096.0 * 4096.0 / 12.0);
}

#[test]
fn dcba_shares_in_proportion() {
    let uses = |rules: &str| {
        let runs = runs(&format!("choice dcba; cell c {{ {rules} }}"), 1, 40);
        std::collections::BTreeSet::from_iter(
            runs.iter().map(|run| ["x", "y"].map(|name| count(run, "c", name, &[]))),
        )
    };
    // Weights of 1 and 1/2 give 60 and 30 objects.
    assert_eq!(uses("objects a^90; a -> x :: 1; a^2 -> y :: 1;"), [[60, 15]].into());
    // A block counts once, however many rules it has.
    assert_eq!(
        uses("objects a^100 b^100; a b -> x :: 1; a -> y :: 0.5; a -> y z :: 0.5;"),
        [[50, 50]].into()
    );
    // What one block cannot use goes to the other.
    assert_eq!(uses("objects a^100 b^10; a b -> x :: 1; a -> y :: 1;"), [[10, 90]].into());
    // The odd object goes to either.
    assert_eq!(uses("objects a^7 b^7; a b -> x :: 1; a -> y :: 1;"), [[3, 4], [4, 3]].into());
}

#[test]
fn exploring_follows_the_outcomes_that_have_a_chance() {
    let program = Written::text(
        "choice dcba; cell c { objects x^3; x -> a :: 0.9; x -> b :: 0.1; x -> c :: 0; }",
    )
    .program();
    assert_eq!(
        explore(&start(&program, seeded(0)), &Bounds::default()).unwrap().halting().count(),
        4
    );
}

#[test]
fn exploring_keeps_to_what_dcba_can_do() {
    let outcomes = |objects: &str| {
        let text =
            format!("choice dcba; cell c {{ objects {objects}; a g -> x :: 1; b g -> y :: 1; }}");
        explore(&start(&Written::text(&text).program(), seeded(0)), &Bounds::default())
            .unwrap()
            .halting()
            .count()
    };
    assert_eq!((outcomes("a^10 b^10 g^10"), outcomes("a^10 b^10 g^11")), (1, 2));
}

#[test]
fn wrong_probabilities_are_reported_at_their_rules() {
    let cases = [
        ("x -> a :: 1.5;", "1.5", "not between 0 and 1"),
        ("x[i] -> a :: 1.5 - i for i in 1..2;", "1.5 - i", "not between 0 and 1"),
        ("x -> a :: true;", "true", "must be a number"),
        ("y -> a :: 1; x -> a :: 0.5; x -> b :: 0.4;", "x -> a :: 0.5", "add up to 0.9, not 1"),
        ("x[i] -> a :: 1 for i in 1..3; x[2] -> b :: 1;", "x[i] -> a", "add up to 2, not 1"),
        ("x -> a becomes + :: 0.5; x -> b :: 0.5;", "x -> b", "the same charge"),
        ("r: x -> a :: 1; s: x -> b; priority r > s;", "r: x -> a", "has a priority"),
    ];
    for (rules, place, message) in cases {
        let text = format!("cell c {{ {rules} }}");
        let errors = Written::text(&text).compile(&Arguments::default()).expect_err(rules);
        assert!(errors[0].message.contains(message), "{errors:?}");
        assert!(text[errors[0].span.start as usize - 1..].starts_with(place), "{errors:?}");
    }
}

#[test]
fn a_rule_keeps_its_probability_however_many_cells_could_receive() {
    let text = "cell h for i in 1..5 { objects a^200; }
        rules h { (h, a / lambda, h) :: 0.25; a -> b :: 0.75; }";
    let runs = runs(text, 1, 1_000);
    check(runs.iter().map(|run| count(run, "h", "b", &[]) as f64), 750.0, 1000.0 * 0.25 * 0.75);
}

#[test]
fn exploring_a_throng_has_every_step_that_dcba_makes_there() {
    let text =
        "choice dcba; cell h for i in 1..3 { objects a^2; } cell g for i in 1..2 { objects b^6; }
        (h, a / b, g);";
    let program = Written::text(text).program();
    let options = |seed| Options { tuning: Tuning::THRONGED, ..seeded(seed) };
    let listed = start(&program, options(0)).moves(usize::MAX, None).unwrap();
    let listed = HashSet::<_>::from_iter(listed.moves.iter().map(|made| made.simulation.shape()));
    let made = HashSet::from_iter((0..300).map(|seed| {
        let mut run = start(&program, options(seed));
        run.step().unwrap();
        run.shape()
    }));
    // Among all pairs, each g would get exactly three.
    assert!(made.len() > 1 && made.is_subset(&listed));
}

/// Each `g[i]` has rules of its own, and only the last may be given one that divides.
#[test]
fn only_a_partner_s_division_bars_a_probability_among_many_kinds() {
    let cells = String::from_iter((1..40).map(|i| format!("cell g[{i}] {{ d -> e[{i}]; }}")));
    let compile = |rule| {
        let text = format!(
            "cell h {{ objects a; (h, a / lambda, g[j]) :: 0.025 for j in 1..40; }}
             cell other {{ d -> divide {{d}} {{d}}; }} {cells} cell g[40] {{ {rule} }}"
        );
        Written::text(&text).compile(&Default::default())
    };
    compile("d -> d;").unwrap();
    let errors = compile("d -> divide {d} {d};").unwrap_err();
    assert!(errors[0].message.contains("competes with a division"), "{errors:?}");
}

/// Chance could pick the exchange in a step in which its partner divides.
#[test]
fn an_exchange_with_a_cell_that_divides_has_no_probability() {
    for (partner, exchange) in [
        ("g", "(h, a / lambda, g) :: 1;"),
        ("g[i]", "(h, a / lambda, g[j]) :: 0.5 for j in 1..2;"),
        ("g", "a (d, from g) -> b :: 0.5; (h, a / d, g) :: 0.5;"),
    ] {
        let compile = |rule| {
            let text = format!(
                "cell h {{ objects a; {exchange} }} cell {partner} for i in 1..2 {{ objects d; {rule} }}"
            );
            Written::text(&text).compile(&Default::default())
        };
        assert!(compile("d -> e;").is_ok(), "{exchange}");
        let errors = compile("d -> divide {e} {e};").expect_err(exchange);
        assert!(errors[0].message.contains("competes with a division"), "{errors:?}");
    }
}

#[test]
fn a_left_side_may_name_its_places_in_any_order() {
    let text = "cell g { objects b^10000; } cell h { objects c^10000; }
        cell s { objects a^10000;
            a (b, from g) (c, from h) -> x :: 0.1; a (c, from h) (b, from g) -> y :: 0.9; }";
    let mut run = start(&Written::text(text).program(), seeded(1));
    run.step().unwrap();
    let x = run.program().find_object("x", &[]).unwrap();
    // Binomial, with a deviation of 30.
    let made = run.membranes().map(|cell| cell.count(x)).sum::<u64>();
    assert!(made.abs_diff(1_000) < 150, "{made}");
}
