//! The built-in functions that draw nothing.

use vesicle_values::Type;

use crate::File;

const TABLE: &str = "let t = [[3, 1, 2], [6, 5, 0]];";

#[test]
fn maths() {
    File::new("").check(
        "[sqrt(9), exp(0), log(1), log2(8), log10(100)] => [3.0, 1.0, 0.0, 3.0, 2.0]
        [sin(pi / 2), cos(pi), tan(0), 4 * atan(1) - pi, tanh(0)] => [1.0, -1.0, 0.0, 0.0, 0.0]
        [floor(-1.5), ceil(-1.5), round(2.5), int(-1.9), int(true)] => [-2, -1, 3, -1, 1]
        real([true, false]) => [1.0, 0.0]
        abs([-1, one]) => [1, 1]
        min(3, one, 2) => 1
        max(2^64, one) => 18446744073709551616
        max([1, 5], 2.5) => [2.5, 5.0]
        clamp([-9, 0, 9], -1, one) => [-1, 0, 1]
        let x = [2, 0] in if_else(x > 0, 1 / x, 0) => [0.5, 0.0]
        max([1, 0] / [1, 0]) => the result is NaN, not a finite number @ max([1, 0] / [1, 0])",
    );
}

#[test]
fn reductions() {
    File::new(TABLE).check(
        "[sum(t), min(t), max(t), product(t[1]), sum(t > 2)] => [17, 0, 6, 6, 3]
        sum([i / 1 for i in 1..100]) => 5050.0
        sum([0.5 for i in 2..one]) => 0.0
        [mean(t[1]), norm([3, 4])] => [2.0, 5.0]
        [any(t > 5), all(t > 0)] => [true, false]
        [argmin([2, 1, 1]), argmax([0.5, 0.5])] => [2, 1]
        [sum_along(t, 1), min_along(t, 1), max_along(t, 1)] => [[9, 6, 2], [3, 1, 0], [6, 5, 2]]
        [argmin_along(t, 2), argmax_along(t, 2)] => [[2, 3], [1, 1]]
        mean_along(t, 1) => [4.5, 3.0, 1.0]
        norm_along([[3, 4], [5, 12]], 2) => [5.0, 13.0]
        sum_along([t, 10 * t], 2) => [[9, 6, 2], [90, 60, 20]]
        sum_along(t, 3) => the axis of int[2, 3] must be a constant in 1..2 @ 3
        min([]) => an empty list has no least or greatest element @ min([])",
    );
}

#[test]
fn sequences() {
    File::new(TABLE).check(
        "[len(t), len([i for i in 0..one])] ++ shape(t) ++ shape(take(t, one)) => [2, 2, 2, 3, 1, 3]
        reshape(t, 3, 2) => [[3, 1], [2, 6], [5, 0]]
        reshape(reverse(flatten(t)), shape(t)) => [[0, 5, 6], [2, 1, 3]]
        fill([1, 2], 2, 2) => [[1, 2], [1, 2]]
        take(t, 9) ++ drop(t, 9) ++ drop(t, one) => [[3, 1, 2], [6, 5, 0], [6, 5, 0]]
        concat([[j for j in 1..i] for i in 0..2]) ++ concat(t) => [1, 1, 2, 3, 1, 2, 6, 5, 0]
        replace(t, 2, one, 0.5) => [[3.0, 1.0, 2.0], [0.5, 5.0, 0.0]]
        replace(t, one, [7, 8, 9]) => [[7, 8, 9], [6, 5, 0]]
        replace([[one], [2]], 2, [9]) => [[1], [9]]
        sort(t[1]) => [1, 2, 3]
        sort([1, 2, 3, 4], [0.0, -1, -0.0, -1]) => [2, 4, 1, 3]
        lowest(t, 1, [row[3] for row in t]) => [[6, 5, 0]]
        lowest(t[2], 9) => [0, 5, 6]
        reshape(t, 4) => `reshape` cannot arrange 6 elements as [4] @ reshape(t, 4)
        replace(t, 3, 1, 0) => index 3 is outside the array, whose rows are 1..2 @ replace(t, 3, 1, 0)
        replace(t, 1, 0) => `replace` needs int[3] here, but this is int @ 0
        take(t, -one) => a count cannot be negative, but this is -1 @ take(t, -one)
        sort(t, take([1, 2], one)) => each item needs one key, but there are 1 for 2 @ sort(t, take([1, 2], one))",
    );
}

#[test]
fn geometry() {
    File::new("let p = [[0, 0], [3, 4], [6, 8]]; let c = [[6, 8], [0, 0]];").check(
        "nearest_distance(p, c) => [0.0, 5.0, 0.0]
        nearest(p, c) => [2, 1, 1]
        distances(p, c) => [[10.0, 0.0], [5.0, 5.0], [0.0, 10.0]]
        nearest(take(p, one - 1), c) => []
        group_sum([1, 2, 3, 4, 5, 6], [1, 2, 1, 2, 1, 2], 2) => [9, 12]
        [[8.0, 4.0], [6.0, 3.0]] / [[2.0], [3.0]] => [[4.0, 2.0], [2.0, 1.0]]
        [[2.0], [3.0]] - [[8.0, 4.0], [6.0, 3.0]] => [[-6.0, -2.0], [-3.0, 0.0]]
        [1.0, 2.0] - [[8.0, 4.0], [6.0, 3.0]] => [[-7.0, -2.0], [-5.0, -1.0]]
        group_sum(p, [3, 1, 1], 3) => [[9, 12], [0, 0], [0, 0]]
        transpose(p) => [[0, 3, 6], [0, 4, 8]]
        dot([1, 2], [3, 0.5]) => 4.0
        matmul(p, [[1, 2], [3, 4]]) => [[0, 0], [15, 22], [30, 44]]
        matmul(p, [1, 1]) ++ matmul([1, 1, 1], p) => [0, 7, 14, 9, 12]
        nearest(p, [[1]]) => `nearest` needs equally many columns, but has real[3, 2] and real[1, 1] @ nearest(p, [[1]])
        nearest(p, c / 0) => a coordinate is inf at row 1, column 1, not a finite number @ nearest(p, c / 0)
        nearest(p, take(c, 0)) => there are no centres, so none is nearest @ nearest(p, take(c, 0))
        group_sum(p, [1, 2, 3], 2) => group 3 is outside 1..2 @ group_sum(p, [1, 2, 3], 2)",
    );
}

/// Points that are searched often get sorted into boxes, which must not show.
#[test]
fn repeated_searches_keep_giving_the_least_distances() {
    File::new("let p = [[sin(i), cos(i * i)] for i in 1..1000];").check(
        "all([let c = uniform(-1, 1, 12, 2) in nearest_distance(p, c) == min_along(distances(p, c), 2) for _ in 1..50]) => true",
    );
}

/// Whatever a built-in is given, it answers with an error or with a value of the type it promised.
#[test]
fn no_operands_make_a_builtin_panic_or_break_its_type() {
    let operands = [
        "one",
        "2",
        "-0.5",
        "true",
        "[]",
        "[one, 2]",
        "[0.5, 1]",
        "[[1, 2], [2, one]]",
        "fill(0.5, 2, one - 1)",
        "take([[0.5, 1]], one - 1)",
        "[[j for j in 1..i] for i in one..2]",
        "if one == 1 then [] else [[0.5, 1]]",
    ];
    let manual = include_str!("../../../../docs/functions.md");
    let table = manual.split("\n## ").find(|part| part.starts_with("Built-in")).unwrap();
    let rows = table.lines().filter_map(|line| line.strip_prefix("| ")?.split('|').next());
    let names: Vec<&str> = rows
        .flat_map(|row| row.split('`'))
        .filter_map(|usage| Some(usage.split_once('(')?.0))
        .collect();
    assert!(names.len() > 50);

    let mut file = File::new("");
    let mut texts = Vec::new();
    for a in operands {
        texts.extend(names.iter().map(|name| format!("{name}({a})")));
        for b in operands {
            texts.extend(
                ["+", "//", "^", "<", "==", "++", "and"].map(|op| format!("({a}) {op} ({b})")),
            );
            texts.extend([
                format!("[{a}, {b}]"),
                format!("({a})[{b}]"),
                format!("if one > 0 then {a} else {b}"),
            ]);
            texts.extend(names.iter().map(|name| format!("{name}({a}, {b})")));
            for name in [
                "if_else",
                "clamp",
                "replace",
                "lowest",
                "sample",
                "group_sum",
                "uniform",
                "fill",
                "reshape",
            ] {
                texts.extend(operands.map(|c| format!("{name}({a}, {b}, {c})")));
            }
        }
    }
    for text in texts {
        let code = match file.compile(&text, &[("one", Type::INT)]) {
            Ok(code) => code,
            Err(error) => {
                assert!(!error.message.starts_with("unknown"), "{text}");
                continue;
            }
        };
        if let Ok(value) = code.eval(&[1.into()], Some(&mut file.rng)) {
            let (found, promised) = (value.ty(), code.ty());
            match promised {
                Type::List(_) if value.to_string().contains("[]") => {}
                Type::List(_) => {
                    assert_eq!(
                        (found.element(), found.rank()),
                        (promised.element(), promised.rank()),
                        "{text}"
                    );
                }
                _ => assert_eq!(&found, promised, "{text}"),
            }
        }
    }
}
