//! Each likely mistake has its warning, and sound systems have none.

use crate::driver::Written;

fn warnings(text: &str) -> String {
    let warnings = Written::text(text).program().warnings();
    warnings
        .iter()
        .map(|warning| format!("{} {}\n", warning.message, warning.hints.join(" ")))
        .collect()
}

#[test]
fn mistakes_are_named() {
    let cases = [
        (
            "cell s { objects alpha; alhpa -> b; }",
            "`alhpa` is consumed but never made, so this rule can never be used did you mean `alpha`?",
        ),
        ("cell s { objects c; a -> b; b -> a; }", "`a` is never there"),
        ("membrane s { membrane t { objects a; a -> (b, out); b -> c; } }", "`b` is never there"),
        ("cell s { objects a; a -> b unless a; }", "also inhibits it"),
        ("cell s { objects a; a -> b when +; }", "ever has the charge +"),
        (
            "cell s { objects a[1]; a[i] a[j] -> b for i in 1..1, j in i+1..1; }",
            "yields no instance",
        ),
        (
            "cell s { objects a^2; h: a -> (b, out); l: a^2 -> c; priority h > l; }",
            "`h` has priority",
        ),
        ("cell s { objects a; a -> (b, in); }", "no such child"),
        ("cell s { objects a; a -> (b, in t); } cell t {}", "no such child"),
        ("env { objects a; a -> (b, out); } cell s {}", "has no outside"),
        (
            "membrane s { membrane a { objects x; } membrane b { objects y; } } (a, x / y, b);",
            "an exchange joins",
        ),
        ("membrane s { membrane a { objects x; } } (a, x / lambda, env);", "an exchange joins"),
        ("cell s { objects a p q; a -> b unless p or q; }", "with commas"),
        ("cell s { objects a p q; a -> b if p and q; }", "with commas"),
        ("cell s { objects a p; a -> b unles p; }", "did you mean `unless`?"),
        ("membrane s { membrane t { objects a; a -> b δ; } }", "write `dissolve`"),
        (
            "cell s { objects a[1]; p: a[i] -> x for i in 1..3; q: a[i] -> y for i in 1..3; priority p[4] > q[1]; }",
            "`p[4]`",
        ),
    ];
    for (text, expected) in cases {
        assert!(warnings(text).contains(expected), "{text}\n{}", warnings(text));
    }
}

#[test]
fn objects_that_arrive_in_other_ways_are_not_missed() {
    for text in [
        "membrane s { a -> b; membrane t { objects a d; d -> dissolve; } }",
        "env { supply a; } cell s { objects k; a -> b; } (s, k / a, env);",
        "cell s { objects a; a -> create {t: b}; } rules t { b -> (c, out); }",
        "cell s { objects a b; a -> divide {t: c} {c}; } rules t { b c -> d; }",
        "membrane s { objects a; membrane t { (a, out) -> b; b -> c; } }",
    ] {
        assert_eq!(warnings(text), "", "{text}");
    }
}
