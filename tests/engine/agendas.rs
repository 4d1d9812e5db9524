//! Steps that use few of very many instances.

use vesicle_engine::{Options, Simulation, Tuning};
use vesicle_model::Choice;

use crate::driver::{Written, finish, output, seeded, snapshot, start, step};
use crate::generate::Profile;
use crate::search::{Case, Fault, ensure, hold, search};

const CHOICES: [Choice; 3] = [Choice::Random, Choice::First, Choice::Dcba];

/// Long enough for tokens to come and go several times.
fn an_agenda_changes_no_run(case: &Case) -> Result<bool, Fault> {
    let mut longest = 0;
    let tunings = [Tuning::THRONGED, Tuning::THRONGED, Tuning::THRONGED, Tuning::EAGER];
    for (choice, tuning) in CHOICES.into_iter().cycle().zip(tunings) {
        let options = Options { choice: Some(choice), tuning, ..seeded(case.seed) };
        let mut listed = start(&case.program, options);
        let mut kept = start(&case.program, Options { tuning: tuning.with_agendas(), ..options });
        let mut wired = kept.clone();
        while listed.steps() < 16 && listed.membrane_count() < 20 && listed.bytes() < 1 << 16 {
            // A count may overflow.
            let Ok(goes_on) = listed.step() else { return Ok(false) };
            let went_on = match (case.seed + kept.steps()) % 5 {
                0 => kept.step_traced().is_ok_and(|step| step.is_some()),
                _ => step(&mut kept),
            };
            let [expected, actual] = [&listed, &kept].map(snapshot);
            let (same, number) = (actual == expected && went_on == goes_on, listed.steps());
            ensure!(same, "the run differs", "{choice:?}, step {number}\n{expected:?}\n{actual:?}");
            if !goes_on {
                break;
            }
        }
        wired.run(listed.steps(), &mut |_| true).expect("the steps did not fail");
        ensure!(snapshot(&wired) == snapshot(&listed), "a whole run differs", "{choice:?}");
        longest = listed.steps().max(longest);
    }
    Ok(longest > 1)
}

hold!(cell_like, CellLike, an_agenda_changes_no_run: 150);
hold!(tissues, Tissue, an_agenda_changes_no_run: 200);
hold!(active_membranes, Active, an_agenda_changes_no_run: 300);
hold!(schemas, Schemas, an_agenda_changes_no_run: 200);
hold!(twins, Twins, an_agenda_changes_no_run: 200);
hold!(blocks, Blocks, an_agenda_changes_no_run: 200);
hold!(crowds, Crowds, an_agenda_changes_no_run: 100);
hold!(throngs, Throngs, an_agenda_changes_no_run: 100);
hold!(ranked_throngs, RankedThrongs, an_agenda_changes_no_run: 100);
hold!(drawing_throngs, DrawingThrongs, an_agenda_changes_no_run: 100);
hold!(chance_throngs, ChanceThrongs, an_agenda_changes_no_run: 300);
hold!(lopsided, Lopsided, an_agenda_changes_no_run: 400);
hold!(sequential, Sequential, an_agenda_changes_no_run: 400);
hold!(hubs, Hubs, an_agenda_changes_no_run: 300);
hold!(tokens, Tokens, an_agenda_changes_no_run: 500);
hold!(queues, Queues, an_agenda_changes_no_run: 600);

/// Each region's objects and values.
fn holdings(run: &Simulation) -> Vec<String> {
    let regions = run.membranes().chain([run.environment()]);
    regions
        .map(|it| format!("{:?}", (Vec::from_iter(it.objects()), Vec::from_iter(it.values()))))
        .collect()
}

#[test]
fn an_agenda_changes_no_run_with_values() {
    for rules in [
        "a[i] z(x) -> a[i] (z(x + i), out) for i in 1..3; (z(x), out) -> z(x);",
        "a[i] (z(x), out) -> b[i] z(x) for i in 1..3; b[i] z(x) -> a[i] (z(x + 1), out) for i in 1..3;",
        "a[i] (all z(xs), out) -> b[i] z(xs) for i in 1..3; z(x) -> (z(x), out); b[i] -> a[i] unless z(_) for i in 1..3;",
        "a[i] (best 1 z(xs), out) -> a[i] z(xs) for i in 1..3; z(x) -> (z(x + 1), out) if a[1];",
    ] {
        for (mode, choice) in
            ["maximal", "sequential"].into_iter().flat_map(|it| CHOICES.map(|c| (it, c)))
        {
            let text = format!(
                "mode {mode}; fn cost(x) = x; object z: real scored by cost; membrane s {{ objects z(1) z(2);
                    membrane h for k in 1..3 {{ objects a[1] a[2] a[3] z(k); {rules} }} }}"
            );
            let program = Written::text(&text).program();
            let options = |tuning| Options { choice: Some(choice), tuning, ..seeded(7) };
            let mut runs = [Tuning::THRONGED, Tuning::THRONGED.with_agendas()]
                .map(|it| start(&program, options(it)));
            for _ in 0..30 {
                assert!(runs.iter_mut().all(step), "{text}");
                assert_eq!(holdings(&runs[0]), holdings(&runs[1]), "{choice:?}: {text}");
            }
        }
    }
}

/// Systems in which `N` instances wait, each with its number of steps over `N`, or one fewer.
const WAITING: [(&str, f64); 21] = [
    ("mode sequential; cell c { objects x[i] for i in 1..N; x[i] -> y[i] for i in 1..N; }", 1.0),
    ("cell c { objects u; objects x[i] for i in 1..N; u x[i] -> u for i in 1..N; }", 1.0),
    (
        "choice first; cell c { objects u^4; objects x[i] for i in 1..N; u x[i] -> u for i in 1..N; }",
        0.25,
    ),
    (
        "choice dcba; cell c { objects u^4; objects x[i] for i in 1..N; u x[i] -> u y[j] :: 0.5 for i in 1..N, j in 1..2; }",
        0.25,
    ),
    (
        "group g: 1; cell c { objects x[i] for i in 1..N; @g x[i] -> (x[i], out) for i in 1..N; }",
        1.0,
    ),
    (
        "cell c { objects x[i] for i in 1..N; r: x[i] -> y for i in 1..N; priority r[i] > r[i + 1] for i in 1..N-1; }",
        1.0,
    ),
    (
        "cell c { objects u; objects x[i] for i in 1..N; r: y -> z; s: u x[i] -> u y for i in 1..N; priority r > s; }",
        2.0,
    ),
    ("membrane s { objects t; t (a, in h) -> t; membrane h for i in 1..N { objects a; } }", 1.0),
    (
        "env { objects t^5; } cell h for i in 1..N { objects a; } (h, a / t, env); (h, t / lambda, env);",
        0.4,
    ),
    (
        "mode minimal; membrane s { objects t^2; membrane h for i in 1..N { objects a; a (t, out) -> (t, out); } }",
        0.5,
    ),
    (
        "priorities weak; membrane s { objects t^2; membrane h for i in 1..N { objects a;
        r: a (t, out) -> (t, out); q: a (t, out) -> b; priority r > q; } }",
        0.5,
    ),
    (
        "membrane s { objects t[j] for j in 0..9; } cell h[i] for i in 1..N { objects a;
        a (t[i % 10], from s) -> (t[i % 10], to s); }",
        0.1,
    ),
    (
        "priorities weak; cell c { objects u^2; objects x[i] for i in 1..N; r: u x[i] -> u for i in 1..N; s: u^2 x[1] -> u^2; priority r > s; }",
        0.5,
    ),
    (
        "priorities weak; choice first; cell c { objects u^2; objects x[i] for i in 1..N; r: u x[i] -> u for i in 1..N; s: u^2 x[N] -> u^2; priority r > s; }",
        0.5,
    ),
    (
        "priorities weak; cell c { objects u; objects x[i] for i in 1..N; r: u x[i] -> u for i in 1..N; priority r[i] > r[i + 1] for i in 1..N-1; }",
        1.0,
    ),
    (
        "mode sequential; cell c { objects x[i] for i in 1..N; r: x[i] -> y[i] for i in 1..N; s: y[i] -> z for i in 1..N; priority s[i] > r[i] for i in 1..N; }",
        2.0,
    ),
    (
        "membrane s { objects t; t (a, in h) -> t; membrane h for i in 1..N { objects a b; b -> c dissolve unless a; } }",
        1.0,
    ),
    (
        "mode sequential; cell p for i in 1..N { objects a; } cell q for i in 1..N { objects b; } (p, a / b, q);",
        1.0,
    ),
    (
        "cell h { objects t; } cell h for i in 1..N { objects a; } rules h { t (a, from h) -> t; }",
        1.0,
    ),
    (
        "cell h { objects t; } cell h for i in 1..N { objects a; } rules h { a (t, from h) -> t; }",
        1.0,
    ),
    (
        "mode sequential; cell p for i in 1..N { objects a; } cell q for i in 1..N { objects b; } rules p { a (b, from q) -> c[i] :: 0.5 for i in 1..2; }",
        1.0,
    ),
];

#[test]
fn a_step_does_not_look_at_the_instances_that_wait() {
    const N: f64 = 30_000.0;
    for (text, steps) in WAITING {
        let (text, steps) = (text.replace('N', &N.to_string()), (steps * N) as u64);
        let run = finish(start(&Written::text(&text).program(), seeded(1)), steps + 1);
        assert!(run.steps() >= steps, "{text}");
    }
}

/// A copy has no agendas, so a run that is copied before each step keeps listing.
#[test]
fn a_run_is_the_same_before_and_after_an_agenda_is_drawn_up() {
    for (text, _) in WAITING {
        let program = Written::text(&text.replace('N', "700")).program();
        let (mut kept, mut listed) = (start(&program, seeded(2)), start(&program, seeded(2)));
        for _ in 0..70 {
            listed = listed.clone();
            assert!(step(&mut kept) && step(&mut listed), "{text}");
        }
        assert_eq!(snapshot(&kept), snapshot(&listed), "{text}");
    }
}

#[test]
fn a_run_is_the_same_without_the_memory_for_an_agenda() {
    let program = Written::text(&WAITING[1].0.replace('N', "700")).program();
    let [roomy, tight] = [None, Some(512 << 10)].map(|memory| {
        let mut run = start(&program, Options { memory, ..seeded(3) });
        assert!((0..200).all(|_| step(&mut run)));
        snapshot(&run)
    });
    assert_eq!(roomy, tight);
}

/// With 8 copies among 100, two uses fall to one rule with a chance of 1 - 100!/(92! 100^8).
#[test]
fn a_raffle_is_an_even_multinomial() {
    const RUNS: u64 = 4_000;
    let program =
        Written::text("cell c { objects u^8; u -> y[i] for i in 1..100; } output c;").program();
    let kinds = |seed| output(&finish(start(&program, seeded(seed)), 1)).len();
    let shared = (0..RUNS).filter(|&seed| kinds(seed) < 8).count() as f64 / RUNS as f64;
    let expected = 1.0 - (0..8).map(|taken| 1.0 - f64::from(taken) / 100.0).product::<f64>();
    assert!((shared - expected).abs() < 0.025, "{shared} for {expected}");
}

/// DCBA's shares are all below one, so the first in its random order takes all that it can: the
/// 100 rules that need two copies come first in half of the runs.
#[test]
fn a_raffle_keeps_the_random_order_of_dcba() {
    const RUNS: u64 = 4_000;
    let text = "choice dcba; cell c { objects u^2; u -> a for i in 1..100; u^2 -> b for i in 1..100; } output c;";
    let program = Written::text(text).program();
    let b = program.find_object("b", &[]).expect("an object");
    let made =
        |seed| finish(start(&program, seeded(seed)), 1).output().map(|it| it.count(b)).sum::<u64>();
    let share = (0..RUNS).map(made).sum::<u64>() as f64 / RUNS as f64;
    assert!((share - 0.5).abs() < 0.03, "{share}");
}
