//! Random draws, against their distributions.

use crate::{File, reals};

const DRAWS: f64 = 40_000.0;

/// Holds the mean of `draw` to within four standard errors of its expectation.
#[track_caller]
fn assert_mean(draw: &str, expected: f64, variance: f64) {
    let mean = File::new("").eval(&format!("mean([{draw} for _ in 1..{DRAWS}])")).unwrap();
    let error = (mean.real().unwrap() - expected).abs();
    assert!(error <= 4.0 * (variance / DRAWS).sqrt(), "{draw}: {mean}");
}

#[track_caller]
fn assert_chance(event: &str, p: f64) {
    assert_mean(event, p, p * (1.0 - p));
}

#[test]
fn draws_have_their_distributions() {
    assert_mean("uniform(-1, 5)", 2.0, 3.0);
    assert_chance("uniform(-1, 5) < 0.5", 0.25);
    assert_mean("random_int(1, 6)", 3.5, 35.0 / 12.0);
    assert_chance("random_int(1, 6) == 6", 1.0 / 6.0);
    assert_mean("normal(3, 2)", 3.0, 4.0);
    assert_chance("abs(normal(3, 2) - 3) < 2", 0.682_689);
    assert_chance("chance(0.3)", 0.3);
    assert_chance("all(chance([0.5, 0.2]))", 0.1);
    assert_chance("chance(0) or not chance(1)", 0.0);
}

#[test]
fn samples_follow_their_weights() {
    for (item, p) in [(1, 0.0), (2, 0.25), (3, 0.0), (4, 0.75), (5, 0.0)] {
        assert_chance(&format!("sample([1, 2, 3, 4, 5], 1, [0, 1, 0, 3, 0])[1] == {item}"), p);
    }
    assert_chance("all(sample([1, 2], 2) == 2)", 0.25);
    assert_chance("all(sample_distinct([1, 2, 3, 4], 2) == [4, 1])", 1.0 / 12.0);
    assert_chance("all(sort(sample_distinct([1, 2, 3], 3)) == [1, 2, 3])", 1.0);
}

#[test]
fn array_bounds_apply_to_each_row() {
    let drawn = reals(&File::new("").eval("uniform([0, 7], [1, 7], 50, 2)").unwrap());
    assert_eq!(drawn.len(), 100);
    assert!(drawn.chunks(2).all(|row| (0.0..1.0).contains(&row[0]) && row[1] == 7.0));
    assert_ne!(drawn[0], drawn[2]);
}

#[test]
fn impossible_draws_are_errors() {
    File::new("").check(
        "random_int(1, 0) => there is nothing to draw from 1 up to 0 @ random_int(1, 0)
        chance(1.5) => a probability must be from 0 to 1, but this is 1.5 @ chance(1.5)
        sample([1], 1, [0]) => all the weights are zero @ sample([1], 1, [0])
        sample([1], 1, [-1]) => a weight must be finite and not negative, but weight 1 is -1 @ sample([1], 1, [-1])
        sample([], 1) => there is nothing to draw from an empty list @ sample([], 1)
        sample_distinct([1], one + 1) => cannot draw 2 distinct items from 1 @ sample_distinct([1], one + 1)
        uniform([0, 0], 1, 3) => `uniform` needs a shape that fits into real[3], but this is real[2] @ [0, 0]",
    );
}

#[test]
fn a_constant_cannot_draw() {
    assert_eq!(
        File::new("fn noise() = uniform(0, 1); let x = noise();").errors(),
        ["`uniform` draws random numbers, which is not allowed here @ uniform(0, 1)"]
    );
}
