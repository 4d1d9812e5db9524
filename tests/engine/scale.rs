//! Systems that are written large but do little. Work in proportion to the writing would not end.

use std::sync::atomic::AtomicBool;

use vesicle_engine::{Options, Region, Simulation};
use vesicle_model::Severity;

use crate::driver::{Written, finish, output, seeded, start};

#[test]
fn a_step_follows_the_objects_and_not_the_ranges() {
    let cases = [
        ("objects a[5] a[10^15]; a[i] -> b[i + 1] for i in 1..10^15;", 2),
        (
            "objects a[i,j] for i in 1..40, j in 1..40; a[i,j] -> b[i,j] for i in 1..10^12, j in 1..40;",
            1_600,
        ),
        (
            "objects a; once lambda -> b[i] if a for i in 1..10^5, j in 1..10^12 where j == 2 * i; a -> lambda;",
            100_000,
        ),
    ];
    for (body, kinds) in cases {
        let program = Written::text(&format!("cell s {{ {body} }} output s;")).program();
        assert_eq!(output(&finish(start(&program, seeded(1)), 1)).len(), kinds, "{body}");
    }
}

#[test]
fn a_computed_label_is_checked_once_for_each_membrane() {
    let text = "cell c[i] for i in 1..20000 { objects a[i]; a[j] -> (b[j], to c[i % 20000 + 1]) for j in 1..10^9; }";
    assert_eq!(finish(start(&Written::text(text).program(), seeded(1)), 1).steps(), 1);
}

#[test]
fn a_throng_exchanges_without_listing_its_pairs() {
    let plenty = "cell q for i in 1..15000 { objects b^2; }";
    for (held, exchange, swapped) in [
        (plenty, "(p, a / b, q);", 30_000),
        (plenty, "choice dcba; (p, a / b, q);", 30_000),
        (plenty, "(p, a / b, q) :: 0.5 for i in 1..2;", 30_000),
        (
            plenty,
            "priorities weak; rules p { r: (p, a^2 / b, q); s: (p, a / b, q); priority r > s; }",
            35_000,
        ),
        (
            "object x: real; cell q for i in 1..15000 { objects x(i) x(0); }",
            "(p, a / x(v), q);",
            30_000,
        ),
        (
            "cell q for i in 1..15000 { objects b[i % 30]; }",
            "(p, a / b[i], q) for i in 1..20;",
            10_000,
        ),
    ] {
        let text =
            format!("cell p for i in 1..5000 {{ objects a^7; }} {held} {exchange} output q;");
        let options = Options { memory: Some(256 << 20), ..seeded(1) };
        let run = finish(start(&Written::text(&text).program(), options), 1);
        let a = run.program().find_object("a", &[]).expect("an object");
        assert_eq!(run.output().map(|cell| cell.count(a)).sum::<u64>(), swapped);
    }
}

#[test]
fn a_step_that_changes_one_membrane_does_not_look_at_the_others() {
    for (text, steps) in [
        (
            "mode sequential; env { objects f^20000; } cell h for i in 1..30000 { objects a; } (h, a / f, env);",
            20_000,
        ),
        (
            "mode sequential; membrane s { membrane h for i in 1..30000 { objects a; a -> b dissolve; } }",
            30_000,
        ),
        (
            "membrane s { objects t; membrane h for i in 1..30000 { (t, out) -> t dissolve; } }",
            30_000,
        ),
        (
            "env { objects t; } cell h for i in 1..20000 { objects a; } (h, a / t, env); (h, t / lambda, env);",
            40_000,
        ),
        (
            "mode sequential; env { objects t; } cell h for i in 1..20000 { objects a; } (h, a / t, env); (h, t / lambda, env);",
            40_000,
        ),
        (
            "phases p, q; cell c[0] { objects t; @q t -> (t, to c[1]); } cell c[30001] {}
                cell c[i] for i in 1..30000 { @p t -> u; @q u -> (t, to c[i + 1]); }",
            30_001,
        ),
        (
            "membrane s { objects t^30000 u; u t -> u (w, to o) create {h: b}; membrane o {} } rules h {}",
            30_000,
        ),
        (
            "choice first; membrane s { objects t; t -> (t, in h); membrane h for i in 1..30000 { t -> t dissolve; } }",
            60_000,
        ),
        (
            "choice first; membrane s { objects t; t -> (t, in h); membrane h for i in 1..30000 { objects x[i * 7919 % 30011]; t -> t dissolve; } }",
            60_000,
        ),
    ] {
        let run = finish(start(&Written::text(text).program(), seeded(1)), steps);
        assert_eq!(run.steps(), steps, "{text}");
    }
}

#[test]
fn what_would_not_fit_is_refused() {
    for text in [
        "cell s { objects a[i] for i in 1..10^9; }",
        "cell s { objects a; a -> b[i] for i in 1..10^7; }",
        "cell s { objects a; a -> b[i] for i in 1..10^6, j in 1..10^6 where i + j == 1; }",
        "cell h for i in 1..2000 { objects a b; (a, from h) (b, out) -> c; } env { supply b; }",
    ] {
        let run = Simulation::new(
            Written::text(text).program(),
            Options { memory: Some(16 << 20), ..seeded(1) },
        );
        let error =
            run.and_then(|mut run| run.step().map_err(|error| error.diagnostic)).expect_err(text);
        assert_eq!(error.severity, Severity::Limit, "{error:?}");
    }
}

#[test]
fn an_interrupt_cuts_a_question_short() {
    let text = "cell c { objects a^1000; e[i] -> b for i in 1..10^15 where i == 0 or i < 0; a -> d[i] for i in 1..20; }";
    let (run, set) = (start(&Written::text(text).program(), seeded(1)), AtomicBool::new(true));
    let rule = run.program().rules().next().expect("there are two");
    assert_eq!(run.why(Region::Membrane(0), rule, &[], 10, Some(&set)), Some(Vec::new()));
    assert!(!run.moves(usize::MAX, Some(&set)).expect("no step fails").complete);
}
