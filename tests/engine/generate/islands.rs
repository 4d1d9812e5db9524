//! Copies of a few nested membranes, with the same ground rules and different objects.

use super::Dice;

const OBJECTS: [&str; 5] = ["a", "b", "c", "d", "x[i]"];

fn term(dice: &mut Dice, object: &str) -> String {
    format!("{object}^{}", dice.pick(&[1, 1, 1, 2, 3, 4]))
}

fn any_term(dice: &mut Dice) -> String {
    let object = dice.pick(&OBJECTS);
    term(dice, object)
}

/// The statements of a membrane whose rules can send to `target`.
fn body(dice: &mut Dice, target: &str, phased: bool) -> Vec<String> {
    let held = OBJECTS.map(|object| format!("{object}^(i * {} % 7)", dice.roll(0..=6)));
    let mut lines = vec![format!("objects {};", held.join(" "))];
    lines.push(format!("charge {};", dice.charge()));
    let mut objects = dice.shuffled(&OBJECTS).into_iter();
    for _ in 0..dice.roll(1..=3) {
        let taken = objects.by_ref().take(dice.pick(&[1, 1, 2]));
        let taken = Vec::from_iter(taken.map(|object| term(dice, object))).join(" ");
        let start = match dice.roll(0..=7) {
            _ if taken.is_empty() => "once lambda".into(),
            0 => format!("once {taken}"),
            _ => taken,
        };
        let phase = if phased { dice.pick(&["@p ", "@q "]) } else { "" };
        let sent = format!(" ({}, {target})", any_term(dice));
        let when = format!(" when {}", dice.charge());
        let guard = dice.pick(&["if", "unless"]);
        let guard = format!(" {guard} {} {}", any_term(dice), dice.pick(&["", "", "a"]));
        let rest = [dice.maybe(50, sent), dice.maybe(15, when), dice.maybe(30, guard)].concat();
        lines.push(format!("{phase}{start} -> {}{rest};", any_term(dice)));
    }
    lines
}

pub fn system(mut dice: Dice) -> Vec<String> {
    let phased = dice.chance(20);
    let mut lines = vec![dice.maybe(10, "mode flat;")];
    lines.extend(phased.then(|| "phases p, q;".into()));
    for (outer, inner) in [("m", "n"), ("u", "v")].into_iter().take(dice.roll(1..=2)) {
        lines.push(format!("cell {outer}[i] for i in 1..{} {{", dice.roll(1..=7)));
        lines.extend(body(&mut dice, "in", phased));
        lines.push(format!("membrane {inner}[i] {{"));
        lines.extend(body(&mut dice, "out", phased));
        lines.extend(["}".into(), "}".into()]);
    }
    lines
}
