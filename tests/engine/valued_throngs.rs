//! Rules that move objects with values in a throng, held against a contest among all pairs and, with
//! the values left out, against the naive interpreter.

use std::collections::BTreeSet;
use std::sync::Arc;

use vesicle_engine::{Options, Program, Simulation, Tuning};
use vesicle_model::Choice;

use crate::driver::{Written, cases, region, seeded, snapshot, start, step};
use crate::generate::Dice;
use crate::naive::{Symbol, successors};

const DECLARATION: &str = "fn cost(x) = x; object x: real scored by cost;";

/// `sides` are what an exchange may take at one end. The first three have values.
fn system(seed: u64, sides: &[&str]) -> String {
    let mut dice = Dice::new(seed);
    let mut text = String::from(dice.pick(&["", "", "", "mode sequential;", "mode minimal;"]));
    for cell in 0..3 {
        let values = (0..dice.pick(&[0, 1, 1, 2])).map(|number| format!(" x({cell}.{number})"));
        let values = String::from_iter(values);
        text += &format!("cell h {{ objects a^{}{values}; }}", dice.roll(0..=1));
    }
    text += "rules h {";
    let rules = dice.roll(1..=2);
    for number in 0..rules {
        let mut ends = [dice.pick(sides), dice.pick(&sides[..3])];
        ends.rotate_left(dice.roll(0..=1));
        let [own, other] = ends;
        text += &match dice.chance(40) && other != "lambda" {
            true => format!("r{number}: {own} ({other}, from h) -> b;").replace("lambda ", ""),
            false => format!("r{number}: (h, {own} / {other}, h);"),
        };
    }
    text += dice.pick(&["}", "a -> b; }"]);
    if rules == 2 && dice.chance(40) {
        text += "priorities weak; priority r0 > r1;";
    }
    text
}

fn first_step(program: &Arc<Program>, choice: Choice, tuning: Tuning, seed: u64) -> Simulation {
    let mut run = start(program, Options { choice: Some(choice), tuning, ..seeded(seed) });
    step(&mut run);
    run
}

/// What each cell holds, by id.
fn contents(run: &Simulation) -> String {
    let values = Vec::from_iter(run.membranes().map(|cell| Vec::from_iter(cell.values())));
    format!("{:?} {values:?}", snapshot(run))
}

const SINGLES: [&str; 5] = ["x(_)", "x(_) x(_)", "a x(_)", "a", "lambda"];
const LISTS: [&str; 6] = ["all x(_)", "best 1 x(_)", "best 2 x(_)", "x(_)", "a", "lambda"];

#[test]
fn the_steps_are_those_of_all_pairs() {
    let mut varied = 0;
    for case in 0..cases(80) {
        let text = format!("{DECLARATION} {}", system(case, &LISTS));
        let program = Written::text(&text).program();
        let made = |choice, tuning, seed| contents(&first_step(&program, choice, tuning, seed));
        let both = [Tuning::THRONGED, Tuning::default()];
        let [thronged, listed] = both.map(|tuning| made(Choice::First, tuning, 0));
        assert_eq!(thronged, listed, "{text}");
        for [one, other] in [both, [both[1], both[0]]] {
            let mut missing =
                BTreeSet::from_iter((0..20).map(|seed| made(Choice::Random, one, seed)));
            varied += u64::from(missing.len() > 1);
            let found = (0..100_000).any(|seed| {
                missing.remove(&made(Choice::Random, other, seed));
                missing.is_empty()
            });
            assert!(found, "{text}\nmissing {missing:?}");
        }
    }
    assert!(varied >= cases(80) / 2);
}

#[test]
fn the_counts_are_those_of_plain_objects() {
    let mut judged = 0;
    for case in 0..cases(200) {
        let text = system(case, &SINGLES);
        let plain = text.split("x(").enumerate().map(|(at, part)| match part.split_once(')') {
            Some((_, rest)) if at > 0 => format!("x{rest}"),
            _ => part.into(),
        });
        let naive = Written::text(&String::from_iter(plain)).ground();
        let Some(legal) = successors(&naive, &naive.start, 500).filter(|all| !all.is_empty())
        else {
            continue;
        };
        judged += 1;
        let program = Written::text(&format!("{DECLARATION} {text}")).program();
        for (seed, choice) in (0..12).zip([Choice::Random, Choice::Dcba].into_iter().cycle()) {
            let run = first_step(&program, choice, Tuning::THRONGED, seed);
            let mut after = snapshot(&run);
            for cell in run.membranes().filter(|cell| cell.values().len() > 0) {
                let objects = &mut after.at(region(cell.region())).objects;
                objects.insert(Symbol::new("x", &[]), cell.values().len() as u64);
            }
            assert!(legal.contains_key(&after.shape()), "{text}\nseed {seed}: {after:?}");
        }
    }
    assert!(judged >= cases(200) / 2);
}
