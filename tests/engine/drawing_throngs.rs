//! Very many cells that take from a label or charge it. A list of their pairs would not fit into
//! the memory that these runs are given.

use vesicle_engine::{Options, Simulation};
use vesicle_model::Charge;

use crate::driver::{Written, seeded, start, step};

fn first_step(text: &str) -> Simulation {
    let options = Options { memory: Some(256 << 20), ..seeded(1) };
    let mut run = start(&Written::text(text).program(), options);
    assert!(step(&mut run), "{text}");
    run
}

fn total(run: &Simulation, name: &str) -> u64 {
    let object = run.program().find_object(name, &[]).expect("an object");
    run.membranes().chain([run.environment()]).map(|region| region.count(object)).sum()
}

#[test]
fn every_scarce_object_finds_a_partner() {
    let cells = "cell h for _ in 1..5000 { objects a^3 b; membrane h { objects b; } }";
    for (rules, made) in [
        ("rules h { a (b, from h) -> c; }", 10_000),
        ("choice first; rules h { a (b, from h) -> c; }", 10_000),
        ("choice dcba; rules h { a (b, from h) -> c; }", 10_000),
        ("mode flat; rules h { (b, from h) -> c; }", 10_000),
        ("mode sequential; rules h { a (b, from h) -> c; }", 1),
        ("rules h { once a (b, from h) -> (c, out) (d, to h); }", 5_000),
        ("rules h { a (b, from h) -> c :: 0.5; a (b, from h) -> (c, out) :: 0.5; }", 10_000),
        ("cell p[i] for i in 1..5000 { objects d^2; d (b, from h) -> c; }", 10_000),
        (
            "priorities weak; rules h { r: a^2 (b, from h) -> c^2; s: a (b, from h) -> c; priority r > s; }",
            15_000,
        ),
    ] {
        assert_eq!(total(&first_step(&format!("{cells} {rules}")), "c"), made, "{rules}");
    }
}

#[test]
fn objects_with_values_are_drawn_too() {
    let run = first_step(
        "object x, y: real; cell h for i in 1..10000 { objects a x(i); a (x(v), from h) -> y(v); }",
    );
    let held = run.membranes().flat_map(|cell| cell.values());
    let mut drawn = Vec::from_iter(held.filter(|it| it.name == "y").flat_map(|it| it.value.real()));
    drawn.sort_by(f64::total_cmp);
    assert_eq!(drawn, Vec::from_iter((1..=10_000).map(f64::from)));
}

#[test]
fn charging_picks_partners_evenly() {
    let run = first_step("cell h for _ in 1..10000 { objects a; a -> (b, to h becomes +); }");
    assert_eq!(total(&run, "b"), 10_000);
    // A cell is missed with a chance of 1/e: 3679 of them, with a deviation of 31.
    let missed = run.membranes().filter(|cell| cell.charge() == Charge::Neutral).count();
    assert!(missed.abs_diff(3_679) < 150, "{missed}");
}

#[test]
fn a_cell_is_its_own_partner_as_seldom_as_any_other() {
    let run = first_step(
        "cell h for i in 1..10000 { objects a[i] b^9; a[j] (b, from h) -> (c[j], to h) d[j] for j in 1..10000; }",
    );
    let named = |cell: &vesicle_engine::RegionView, name| {
        let objects = cell.objects().map(|(object, _)| run.program().object(object));
        Vec::from_iter(objects.filter(|it| it.name() == name).map(|it| it.indices()[0]))
    };
    let own = run.membranes().filter(|cell| named(cell, "c").contains(&named(cell, "d")[0]));
    // Poisson, with a mean of one.
    assert!(own.count() < 8);
}

#[test]
fn under_first_a_cell_takes_from_itself_in_its_turn() {
    // The first cell takes the objects of the first two, and so on for half of the cells.
    let run =
        first_step("choice first; cell h for _ in 1..10000 { objects a^2 b; a (b, from h) -> c; }");
    let c = run.program().find_object("c", &[]).expect("an object");
    let expected = (0..10_000).map(|cell| if cell < 5_000 { 2 } else { 0 });
    assert!(run.membranes().map(|cell| cell.count(c)).eq(expected));
}

#[test]
fn a_block_may_have_an_exchange_and_a_rule_that_draws() {
    let run = first_step(
        "cell p for _ in 1..10000 { objects a; (p, a / b, h) :: 0.25; a (b, from h) -> c :: 0.75; }
        cell h for _ in 1..5000 { objects b; }
        cell g for _ in 1..5000 { membrane h { objects b; } }",
    );
    // Only the cells can exchange: 5000 + 0.75 * 5000, with a deviation of 31.
    assert!(total(&run, "c").abs_diff(8_750) < 150);
    assert_eq!(total(&run, "c") + total(&run, "b"), 10_000);
    assert_eq!(total(&run, "a"), total(&run, "b"));
}
