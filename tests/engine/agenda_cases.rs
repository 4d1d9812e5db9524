//! Agendas and sampled markets, in systems that random ones seldom resemble.

use vesicle_engine::{Options, Simulation, Tuning};
use vesicle_model::Choice;

use crate::driver::{Written, finish, seeded, snapshot, start, step};

/// Each changes the structure, or a condition, under candidates that are already on an agenda.
const UPHEAVALS: [&str; 12] = [
    // The parent, whom an exchange names by its label, takes turns with two labels.
    "cell p { objects t^2 d; membrane h for i in 1..3 { objects a^9; } }
    rules p { once d -> divide {q: e} {z: lambda}; } rules q { once e -> divide {p: d t} {z: lambda}; }
    cell q {} cell z {} (h, a / t, p); (h, t / lambda, q);",
    // A chain dissolves at once, around a membrane that draws on its parent and on any child.
    "membrane s { objects t^3 u; u (a, in) -> u; membrane k { objects c[0] t; membrane k { objects c[0];
        membrane h for i in 1..3 { objects a^9; a (t, out) -> (t, out); } } } }
    rules k { c[i] -> c[i + 1] for i in 0..2; c[3] -> lambda dissolve; }",
    // A child with the partner's label takes a cell out of its throng, and then dissolves.
    "cell p for i in 1..3 { objects a^9 c[i]; } cell q for i in 1..3 { objects b^5; } (p, a / b, q);
    rules p { c[i] -> c[i + 1] for i in 1..4; c[5] -> c[1] create {q: b d}; }
    rules q { d -> e; e -> lambda dissolve; }",
    // Both ends grow into a throng and shrink out of it.
    "membrane s { objects c[0]; c[i] -> c[i + 1] for i in 0..3; c[4] -> c[0] create {p: a^3 d[0]};
        membrane p { objects a^20; } membrane q { objects b^30; } }
    rules p { once a (b, from q) -> y; d[i] -> d[i + 1] for i in 0..1; d[2] -> (e, out) dissolve; }
    rules s { e -> create {q: b^2 d[0]}; } rules q { d[i] -> d[i + 1] for i in 0..1; d[2] -> lambda dissolve; }",
    // The only cell in a market is a seeker, whose halves may disagree on its charge.
    "cell h { objects t a^9; } cell h for i in 1..3 { objects a^9; }
    rules h { a (t, from h) -> t; a (t, from h when 0) -> (t, to h becomes +) becomes -; once a -> a becomes 0; }",
    // Partners come and go by their charges.
    "membrane s { objects u^2; u (a, in h when +) -> u (b, in h becomes -); u (b, in when -) -> u (a, in becomes 0);
        membrane h for i in 1..4 { objects a k; k -> k becomes + when 0; } }",
    // Separation loses what a child waits for.
    "alphabet left: c[0] c[1] c[2] u; alphabet right: t u;
    cell s { objects t^2 u c[0]; c[i] -> c[i + 1] for i in 0..1; c[2] -> c[0] t separate {left} {right};
        u -> u t unless t; membrane h for i in 1..3 { objects a^9; a (t, out) -> (t, out); } }",
    // A local rule outranks others only while its target exists.
    "cell c { objects u x[1]^9 x[2]^9; r: u -> u (y, to g); s: u x[i] -> u for i in 1..2; priority r > s; }
    membrane m { objects c[0]; c[i] -> c[i + 1] for i in 0..3; c[4] -> c[0] create {g: lambda}; }
    rules g { y -> lambda dissolve; }",
    // Two partners at once, of which one may be the membrane itself.
    "cell h for i in 1..3 { objects a^4 b^i; } cell g for i in 1..2 { objects t; }
    rules h { once a (b, from h) (t, from g) -> b (t, to g); b^3 -> divide {a} {g: t}; }",
    // Blocks with two partners each, and a rule of theirs whose target appears late.
    "membrane s { objects u c[0]; c[i] -> c[i + 1] for i in 0..2; c[3] -> create {k: lambda};
        u (a, in h) (b, in g) -> u (a, in h) (b, in g) y :: 0.5; u (b, in g) (a, in h) -> u (z, in k) :: 0.5;
        membrane h for i in 1..2 { objects a^3; } membrane g for i in 1..2 { objects b^3; } } rules k { z -> (z, out); }",
    // Lanes and an evolution table feed what children and inhibitors wait for.
    "phases p, q; env { supply w; } membrane s { objects x[i] for i in 1..6; objects e;
        @p x[i] -> y[i] for i in 1..6; @p e -> f; @p f -> e; @q (w, out) f -> f x[1];
        membrane h for i in 1..3 { objects a; @q a (y[j], out) -> a (x[7 - j], out) z[j] unless z[j] for j in 1..6;
        @p each z[*] -> lambda if z[1]; } }",
    // An order that is no chain, with ranks that differ by label.
    "membrane s { objects t^2; membrane h[k] for k in 1..3 { objects x[i]^3 for i in 1..4;
        r: x[i] (t, out) -> (t, out) for i in 1..4; q: once x[i] -> x[5 - i] for i in 1..4;
        priority r[k] > r[4], q[1]; priority q[2] > r[4]; priority r[4] > q[3]; } }",
];

#[test]
fn an_agenda_follows_rare_changes() {
    let settings = ["", "priorities weak;", "mode sequential;", "mode minimal; priorities weak;"];
    for (system, setting) in UPHEAVALS.into_iter().flat_map(|it| settings.map(|set| (it, set))) {
        assert_same_runs(&format!("{setting} {system}"));
    }
}

fn assert_same_runs(text: &str) {
    let program = Written::text(text).program();
    let choices = [Choice::Random, Choice::First, Choice::Dcba];
    for (seed, choice) in (0..4).flat_map(|seed| choices.map(|choice| (seed, choice))) {
        let options = |tuning| Options { choice: Some(choice), tuning, ..seeded(seed) };
        let [mut listed, mut kept] = [Tuning::THRONGED, Tuning::THRONGED.with_agendas()]
            .map(|tuning| start(&program, options(tuning)));
        while listed.steps() < 25 && listed.membrane_count() < 40 && step(&mut listed) {
            assert!(step(&mut kept), "{choice:?}, seed {seed}: {text}");
            assert_eq!(snapshot(&kept), snapshot(&listed), "{choice:?}, seed {seed}: {text}");
        }
        assert!(listed.steps() > 1, "{text}");
    }
}

/// No instance of the second rule is applicable, but each would claim the whole family.
#[test]
fn an_agenda_pays_for_each_member_that_a_rule_would_take() {
    let text = "cell c { objects u; objects x[i] d[i] for i in 1..20000;
        u x[i] -> u for i in 1..20000; k x[i] each d[*] -> k for i in 1..20000; }";
    let mut run = start(&Written::text(text).program(), seeded(1));
    assert!((0..40).all(|_| step(&mut run)));
}

/// No two instances have the same promoters, so each is in a group of its own.
#[test]
fn a_use_does_not_look_at_every_group() {
    for setting in ["", "priorities weak; choice first;"] {
        let text = format!(
            "{setting} cell c {{ objects u^2000; objects a[i] b[i] for i in 1..200;
            once u -> y[i, j] u if a[i], b[j] for i in 1..200, j in 1..200;
            r: u^3000 -> u; s: u^4000 -> u; priority r > s; }}"
        );
        let program = Written::text(&text).program();
        let (mut kept, mut listed) = (start(&program, seeded(1)), start(&program, seeded(1)));
        for _ in 0..20 {
            listed = listed.clone();
            assert!(step(&mut kept) && step(&mut listed), "{text}");
        }
        assert_eq!(snapshot(&kept), snapshot(&listed), "{text}");
    }
}

/// How often something holds of the cells' shares, when 100 of them want every `t` of one more.
fn chance_in_a_throng(copies: u64, rival: &str, holds: impl Fn(&[u64]) -> bool) -> f64 {
    const RUNS: u64 = 3_000;
    let text = format!(
        "cell h for i in 1..100 {{ objects a; }} cell h {{ objects t^{copies}; }}
        rules h {{ (t, from h) -> y if a; {rival} }}"
    );
    let program = Written::text(&text).program();
    let y = program.find_object("y", &[]).expect("an object");
    let shares = |run: Simulation| Vec::from_iter(run.membranes().map(|cell| cell.count(y)));
    let runs = (0..RUNS).map(|seed| shares(finish(start(&program, seeded(seed)), 1)));
    runs.filter(|shares| holds(shares)).count() as f64 / RUNS as f64
}

/// With 8 copies among 100, two fall to one cell with a chance of 1 - 100!/(92! 100^8).
#[test]
fn the_seekers_in_a_throng_share_as_an_even_multinomial() {
    let shared = chance_in_a_throng(8, "", |shares| shares.iter().any(|&share| share > 1));
    let expected = 1.0 - (0..8).map(|taken| 1.0 - f64::from(taken) / 100.0).product::<f64>();
    assert!((shared - expected).abs() < 0.03, "{shared} for {expected}");
}

/// It is one of 101 rules that want each of 4 copies.
#[test]
fn a_rival_of_the_seekers_in_a_throng_gets_an_even_share() {
    let won = chance_in_a_throng(4, "t -> z;", |shares| shares.iter().sum::<u64>() < 4);
    let expected = 1.0 - (100.0f64 / 101.0).powi(4);
    assert!((won - expected).abs() < 0.012, "{won} for {expected}");
}

/// Some 150 cells draw the rich one as a partner, so no share is whole and the first takes all.
#[test]
fn the_seekers_in_a_throng_keep_the_random_order_of_dcba() {
    let text = "choice dcba; cell h for i in 1..1000 { objects a; } cell h { objects t^50; }
        cell h for i in 1..30 { objects t; } rules h { (t, from h) -> y if a; }";
    let program = Written::text(text).program();
    let y = program.find_object("y", &[]).expect("an object");
    for seed in 0..10 {
        let run = finish(start(&program, seeded(seed)), 1);
        assert!(run.membranes().any(|cell| cell.count(y) >= 50), "seed {seed}");
    }
}
