//! Small ecosystems: blocks of rules with probabilities, which draw on a parent and set charges.

use std::collections::BTreeSet;

use super::Dice;

const OBJECTS: [&str; 4] = ["a", "b", "c", "d"];

fn multiset(dice: &mut Dice, least: usize) -> String {
    let names = BTreeSet::from_iter((0..dice.roll(least..=2)).map(|_| dice.pick(&OBJECTS)));
    let items =
        Vec::from_iter(names.into_iter().map(|name| format!("{name}^{}", dice.pick(&[1, 1, 2]))));
    if items.is_empty() { "lambda".into() } else { items.join(" ") }
}

fn body(dice: &mut Dice, inner: bool, lines: &mut Vec<String>) {
    lines.extend(OBJECTS.map(|name| format!("objects {name}^{};", dice.roll(0..=3))));
    let mut left_sides = BTreeSet::new();
    for _ in 0..dice.roll(0..=3) {
        let drawn = format!(" ({}, out)", multiset(dice, 1));
        let left = multiset(dice, 1) + &dice.maybe(if inner { 30 } else { 0 }, drawn);
        let (when, becomes) =
            (format!(" when {}", dice.charge()), format!(" becomes {}", dice.charge()));
        let (when, becomes) = (dice.maybe(30, when), dice.maybe(20, becomes));
        let guard = format!(" {} {}", dice.pick(&["if", "unless"]), dice.pick(&OBJECTS));
        let guard = dice.maybe(15, guard);
        if left_sides.insert((left.clone(), when.clone(), guard.clone())) {
            let chances: [&[&str]; 4] = [
                &[""],
                &[" :: 1"],
                &[" :: 0.4", " :: 0.6"],
                &[" :: 0.25", " :: 1 / 2", " :: 0.25"],
            ];
            for chance in dice.pick(&chances) {
                let sent = format!(
                    " ({}, {})",
                    multiset(dice, 1),
                    dice.pick(&["out", "to site[1]", "to site[2]"])
                );
                let right = multiset(dice, 1) + &dice.maybe(30, sent);
                lines.push(format!("{left} -> {right}{becomes}{when}{guard}{chance};"));
            }
        }
    }
}

pub fn system(mut dice: Dice) -> Vec<String> {
    let mut lines = Vec::new();
    for site in 1..=2 {
        lines.push(format!("membrane site[{site}] {{"));
        body(&mut dice, false, &mut lines);
        lines.push(format!("membrane life[{site}] {{"));
        body(&mut dice, true, &mut lines);
        lines.extend(["}", "}"].map(String::from));
    }
    lines
}
