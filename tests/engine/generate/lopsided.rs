//! Throngs in which few cells seek among many, or many among few, while cells come and go.

use super::Dice;

pub fn system(mut dice: Dice) -> Vec<String> {
    let mode = dice.mode();
    let mut lines = vec![dice.maybe(45, mode), dice.maybe(15, "priorities weak;")];
    for label in ["p", "q"] {
        for number in 0..dice.roll(2..=7) {
            let tokens = if number == 0 { 1 } else { dice.pick(&[0, 0, 0, 0, 0, 0, 0, 1]) };
            let [a, d] = [dice.pick(&[1, 1, 1, 2, 0]), dice.pick(&[0, 0, 0, 0, 1])];
            lines.push(format!("cell {label} {{ objects t^{tokens} a^{a} d^{d}; }}"));
        }
    }
    lines.push("rules p {".into());
    let rules = dice.roll(1..=2);
    for number in 0..rules {
        let ((own, theirs), other) = (dice.pick(&[("t", "a"), ("a", "t")]), dice.pick(&["p", "q"]));
        let rule = match dice.roll(0..=3) {
            0 => format!("{own} ({theirs}, from {other}) -> {}", dice.pick(&["t", "t b", "a b"])),
            _ => format!("(p, {own} / {theirs}, {other})"),
        };
        lines.push(format!("r{number}: {rule}{};", dice.pick(&["", "", "", " unless b"])));
    }
    let rest = dice.pick(&[
        "t -> b",
        "b -> a",
        "a d -> t",
        "t d -> divide {t} {q: a}",
        "t -> t becomes +",
    ]);
    if dice.chance(60) {
        lines.push(format!("rest: {rest};"));
        let order = dice.pick(&["r0 > rest", "rest > r0"]);
        lines.push(dice.maybe(50, format!("priority {order};")));
    }
    lines.push(dice.maybe(if rules > 1 { 25 } else { 0 }, "priority r0 > r1;"));
    lines.push("}".into());
    let rest = dice.pick(&["t -> a", "a d -> t", "t d -> divide {a} {p: t}", "a d -> d t"]);
    lines.push(dice.maybe(50, format!("rules q {{ {rest}; }}")));
    lines.retain(|line| !line.is_empty());
    lines
}
