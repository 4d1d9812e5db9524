//! Operators, types, functions and limits.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use vesicle_model::{BinaryOp, Severity};
use vesicle_values::{Type, integer_op};

use crate::File;

#[test]
fn arithmetic_is_exact_or_an_error() {
    File::new("").check(
        "7 / 2 => 3.5
        6 / 2 => 3.0
        [7 // 2, -7 // 2, 7 // -2, -7 // -2] => [3, -4, -4, 3]
        [7 % 3, -7 % 3, 7 % -3, -7 % -3] => [1, 2, -2, -1]
        [-7.5 // 2, -7.5 % 2] => [-4.0, 0.5]
        10^18 + one => 1000000000000000001
        2^64 * one => 18446744073709551616
        (-1)^(10^18 + 1) => -1
        0^0 => 1
        2^-2 => 0.25
        2^127 => overflow: the result does not fit in 128 bits @ 2^127
        [2^62] * 2 => overflow: 9223372036854775808 does not fit the 64 bits of an array element @ [2^62] * 2
        1 + 3 // (one - 1) => division by zero @ 3 // (one - 1)
        1 / 0 => division by zero @ 1 / 0
        1e300 * 1e300 => 1e300 * 1e300 is inf, not a finite number @ 1e300 * 1e300
        1 + sqrt(-one) => sqrt(-1.0) is NaN, not a finite number @ sqrt(-one)
        1 / [2, 0] => this value is inf at element 2, not a finite number @ 1 / [2, 0]
        [1 == 1.0, 1 < 0.5, true != false] => [true, false, true]",
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn quotient_and_remainder_rebuild_the_dividend(a: i64, b: i64, shift in 0..64) {
        let (a, b) = (i128::from(a), i128::from(b >> shift));
        prop_assume!(b != 0);
        let quotient = integer_op(BinaryOp::FloorDivide, a, b).unwrap();
        let remainder = integer_op(BinaryOp::Remainder, a, b).unwrap();
        prop_assert_eq!(quotient * b + remainder, a);
        prop_assert!(remainder.abs() < b.abs() && remainder * b >= 0);
    }
}

#[test]
fn a_guard_protects_what_it_guards() {
    File::new("let t = [5, 6]; fn get(i) = t[i]; fn safe(i) = if i > 2 then t[3] + get(4) else 1;")
        .check(
            "one > 1 and 1 // 0 == 0 => false
        one == 1 or t[3] == 0 => true
        if len(t) > 2 then t[3] else 0 => 0
        [t[3] for i in 3..2] => []
        safe(one) => 1
        if true then 1 else typo => unknown name `typo` @ typo",
        );
}

#[test]
fn indices_count_from_one() {
    File::new("let t = [[1, 2, 3], [4, 5, 6]];").check(
        "t[2, 3] => 6
        t[one] => [1, 2, 3]
        t[4 / 2][one] => 4
        [t[i] * one for i in 1..2][2, 2] => 5
        [i for i in 1..6 / 2] => [1, 2, 3]
        t[one + 2, 1] => index 3 is outside `t`, whose rows are 1..2 @ one + 2
        t[1, 0] => index 0 is outside `t`, whose columns are 1..3 @ 0
        t[1.5] => an index must be a whole number, but this is 1.5 @ 1.5
        t[1, 1, 1] => `t` is int[2, 3], which cannot take 3 indices @ t[1, 1, 1]",
    );
}

#[test]
fn shapes_broadcast_from_the_last_axis() {
    File::new("let t = [[1, 2, 3], [4, 5, 6]];").check(
        "t * [1, 10, 100] => [[1, 20, 300], [4, 50, 600]]
        t - [[1], [4]] => [[0, 1, 2], [0, 1, 2]]
        [[1], [2]] / [1, 2] => [[1.0, 0.5], [2.0, 1.0]]
        not (t > 2 and t % 2 == 0) => [[true, true, true], [false, true, false]]
        -[row for row in t where row[1] > one] => [[-4, -5, -6]]
        t + [1, 2] => `+` needs shapes that match, but has int[2, 3] and int[2] @ t + [1, 2]
        t + [i for i in 0..one] => the shapes [2, 3] and [2] do not match @ t + [i for i in 0..one]
        1 + true => `+` needs numbers, but this is bool @ true",
    );
}

#[test]
fn lists_and_comprehensions() {
    File::new("").check(
        "[10 * i + j for i in 1..3, j in i..3 where i != j] => [12, 13, 23]
        [[j for j in 1..i] for i in 1..2] => [[1], [1, 2]]
        sum([[j for j in 1..i] for i in 1..2]) => the rows of an array must match, but int[1] is followed by int[2] @ [[j for j in 1..i] for i in 1..2]
        [1, one] ++ [0.5] ++ [] => [1.0, 1.0, 0.5]
        [] ++ [[one, 2]] ++ [[3, 4]] => [[1, 2], [3, 4]]
        sum_along(if one == 1 then [] else [[0.5, 1.5]], 1) => [0.0, 0.0]
        if one == 1 then 1 else 0.5 => 1.0
        let x = one + 1 in let x = x * x in [x + i for i in 1..2] => [5, 6]
        [[1, 2], [3]] => the items of an array must match: those before are int[2], but this is int[1] @ [3]
        if one == 1 then 1 else [1] => the branches differ: this one is int[1] @ [1]
        if one then 1 else 2 => a condition must be a bool, but this is int @ one",
    );
}

#[test]
fn shapes_follow_from_constants() {
    let mut file = File::new("let k = 3; fn zeros(n) = fill(0.0, n, 2);");
    let locals = [("xs", Type::List(Box::new(Type::REAL))), ("i", Type::INT)];
    for (text, ty) in [
        ("zeros(k + 1)", "real[4, 2]"),
        ("zeros(i)", "list of real[2]"),
        ("[uniform(0, 1, shape(zeros(k))) for _ in 1..k]", "real[3, 3, 2]"),
        ("[x > 0 for x in xs]", "list of bool"),
        ("sample(xs, k) ++ [i]", "real[4]"),
    ] {
        assert_eq!(file.compile(text, &locals).unwrap().ty().to_string(), ty);
    }
}

#[test]
fn a_mistake_in_a_function_shows_before_the_run_with_its_call() {
    let mut file =
        File::new("fn shift(z) = z + [1, 2, 3]; fn corner(z) = z[3, 1]; fn outer(z) = shift(z);");
    let locals = [("z", Type::Array(vesicle_values::Element::Real, vec![2, 2]))];
    let error = file.compile("outer(z)", &locals).unwrap_err();
    assert_eq!(file.sources.text(error.span), Some("z + [1, 2, 3]"));
    let related: Vec<_> =
        error.related.iter().map(|(span, _)| file.sources.text(*span).unwrap()).collect();
    assert_eq!(related, ["z", "[1, 2, 3]", "shift(z)", "outer(z)"]);

    let error = file.compile("[corner(y) for y in [z, z]]", &locals).unwrap_err();
    assert_eq!(file.placed(&error), "index 3 is outside `z`, whose rows are 1..2 @ 3");
}

#[test]
fn functions_take_the_types_of_each_call() {
    File::new(
        "let x = 100; fn mix(a, x, b) = a * x + b; fn double(v) = abs(v) * 2; fn abs(v) = x;",
    )
    .check(
        "mix(one, 2, one + 2) => 5
        mix(0.5, [one, 2], 1) => [1.5, 2.0]
        double(-one) + abs(0) => 102
        mix(1, 2) => `mix` takes 3 arguments, not 2 @ mix
        x(1) => `x` is a value, not a function @ x",
    );
}

#[test]
fn oversized_values_are_refused_as_limits() {
    let mut file = File::new("");
    for text in [
        "fill(0, 10^6, 10^6)",
        "fill(0, one * 10^12)",
        "uniform(0, 1, 0, 10^8, 10^8)",
        "[i for i in 1..10^18]",
        "[i for i in one..10^30]",
        "[0 for i in 1..10^5, j in 1..10^5 where i == j]",
        "[[i * j for j in 1..10^5] for i in 1..10^5]",
        "sample([1], one * 10^12)",
        "distances(fill(0, 20000 * one, 1), fill(0, 20000, 1))",
    ] {
        assert_eq!(file.eval(text).unwrap_err().severity, Severity::Limit, "{text}");
    }
}

#[test]
fn a_long_chain_of_calls_works_or_is_refused() {
    let chain = (1..=1000).map(|i| format!("fn f{i}(x) = 1 + f{}(x);", i - 1));
    let mut file = File::new(&format!("fn f0(x) = x; {}", chain.collect::<String>()));
    file.check("f190(one) => 191");
    for text in ["f1000(one)", "f150(one) + f300(one)"] {
        assert_eq!(file.eval(text).unwrap_err().severity, Severity::Limit);
    }
}
