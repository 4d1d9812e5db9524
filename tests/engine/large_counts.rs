//! Counts near the end of `u64`: how they are split, and what is said when they overflow.

use crate::driver::{Written, finish, output, seeded, start};
use crate::naive::Symbol;

const COPIES: u64 = 1_000_000_000_000_000_000;
const RUNS: u64 = 4_000;

/// Each bound is five standard errors of its statistic.
fn check_even_split(products: &[&str]) {
    let rules: String = products.iter().map(|product| format!("a -> {product}; ")).collect();
    let program =
        Written::text(&format!("membrane m {{ objects a^{COPIES}; {rules} }} output m;")).program();
    let run = |seed| output(&finish(start(&program, seeded(seed)), 1));
    let outputs: Vec<_> = (0..RUNS).map(run).collect();
    assert!(outputs.iter().all(|objects| objects.values().sum::<u64>() == COPIES));

    let (ways, runs) = (products.len() as u64, RUNS as f64);
    let share = 1.0 / ways as f64;
    let deviation = (COPIES as f64 * share * (1.0 - share)).sqrt();
    for product in products {
        let counts: Vec<u64> =
            outputs.iter().map(|objects| objects[&Symbol::new(product, &[])]).collect();
        let standardised =
            |count: &u64| (*count as i64 - (COPIES / ways) as i64) as f64 / deviation;
        // The mean and variance of z, z² and z⁴ under a normal law.
        for (power, expected, variance) in [(1, 0.0, 1.0), (2, 1.0, 2.0), (4, 3.0, 96.0)] {
            let moment =
                counts.iter().map(|count| standardised(count).powi(power)).sum::<f64>() / runs;
            assert!(
                (moment - expected).abs() < 5.0 * (variance / runs).sqrt(),
                "moment {power} of {product} is {moment}"
            );
        }
        for bit in 0..24 {
            let set = counts.iter().filter(|count| *count >> bit & 1 == 1).count() as f64;
            assert!(
                (set - runs / 2.0).abs() < 2.5 * runs.sqrt(),
                "bit {bit} of {product} is set in {set} of {RUNS} runs"
            );
        }
    }
}

#[test]
fn two_rules_split_binomially_in_one_step() {
    check_even_split(&["b", "c"]);
}

#[test]
fn three_rules_split_multinomially_in_one_step() {
    check_even_split(&["b", "c", "d"]);
}

#[test]
fn the_largest_count_is_no_overflow() {
    let text = format!("membrane m {{ objects a^{} c; a -> b; c -> b; }} output m;", u64::MAX - 1);
    let objects = output(&finish(start(&Written::text(&text).program(), seeded(0)), 1));
    assert_eq!(objects[&Symbol::new("b", &[])], u64::MAX);
}

#[test]
fn an_overflow_names_step_membrane_and_object() {
    // `go` arrives for step 3, and `HALF` is 2^63.
    let clock = "objects tick; tick -> tock; tock -> go;";
    for (system, membrane, object) in [
        ("membrane vat { CLOCK objects yeast^HALF; yeast -> yeast^2 if go; }", "vat", "yeast"),
        ("membrane vat { CLOCK objects yeast^HALF; go -> yeast^HALF; }", "vat", "yeast"),
        ("membrane vat { CLOCK objects a^HALF b^HALF; a -> yeast if go; b -> yeast if go; }", "vat", "yeast"),
        ("membrane vat { CLOCK objects a^HALF; a -> (yeast^4, out) if go; }", "env", "yeast"),
        ("membrane skin { CLOCK go -> (yeast^HALF, in); membrane vat { objects yeast^HALF; } }", "vat", "yeast"),
        ("cell vat {} cell c { CLOCK go -> (yeast^HALF, to vat) (yeast^HALF, to vat); }", "vat", "yeast"),
        ("membrane vat { objects yeast^HALF; membrane m { CLOCK objects yeast^HALF; go -> dissolve; } }", "vat", "yeast"),
        ("cell vat { CLOCK objects yeast^HALF; go -> divide {a} {yeast^HALF}; }", "vat", "yeast"),
        (
            "membrane vat[h] for h in 7..7 { CLOCK objects x[i] for i in 1..500; objects x[321]^HALF;
               x[i] -> y[i,h]^2 if go for i in 1..500; }",
            "vat[7]",
            "y[321,7]",
        ),
        ("membrane vat { CLOCK objects x[i]^HALF for i in 1..500; x[i] -> yeast if go for i in 1..500; }", "vat", "yeast"),
    ] {
        let text = system.replace("CLOCK", clock).replace("HALF", &(1_u64 << 63).to_string());
        let mut simulation = start(&Written::text(&text).program(), seeded(0));
        let outcomes: Vec<_> = (0..4).map(|_| simulation.step().map_err(|error| (error.step, error.diagnostic.message))).collect();
        let [Ok(true), Ok(true), Err((3, message)), again] = &outcomes[..] else { panic!("{system}\n{outcomes:?}") };
        assert!(["step 3", membrane, object].iter().all(|part| message.contains(part)), "{system}\n{message}");
        assert_eq!(*again, outcomes[2], "a failed simulation repeats its error");
    }
}
