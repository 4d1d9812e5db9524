//! Membranes that take turns with a token, which lies in their parent, a hub or the environment.

use super::Dice;

pub fn system(mut dice: Dice) -> Vec<String> {
    let mode = dice.mode();
    let mut lines = vec![dice.maybe(30, mode), dice.maybe(10, "priorities weak;")];
    let (home, place) = dice.pick(&[("membrane s", "out"), ("env", "out"), ("cell s", "from s")]);
    let (nested, back) = (home == "membrane s", place.replace("from", "to"));
    lines.push(format!("{home} {{"));
    lines.push(format!("objects t^{} f^{};", dice.pick(&[1, 1, 1, 1, 2]), dice.pick(&[1, 3, 9])));
    lines.push(dice.maybe(60, "u -> t;"));
    lines.push(dice.maybe(10, "t -> u;"));
    lines.push(dice.maybe(10, "f^2 -> f;"));
    lines.push(if nested { String::new() } else { "}".into() });
    for _ in 0..dice.roll(2..=4) {
        let [a, b] = [dice.pick(&[0, 1, 1, 2]), dice.pick(&[0, 0, 1])];
        lines.push(format!("membrane h {{ objects a^{a} b^{b}; }}"));
    }
    lines.push(if nested { "}".into() } else { String::new() });
    lines.push("rules h {".into());
    let rules = dice.roll(1..=3);
    for number in 0..rules {
        let own = dice.pick(&["a", "a", "b", "lambda"]);
        let taken = dice.pick(&["t", "t", "t", "t", "t f", "f t", "u", "t^2"]);
        let made = match dice.roll(0..=6) {
            0 if nested => "t dissolve".into(),
            1 => format!("({}, {back}) divide {{a}} {{b}}", dice.pick(&["t", "u"])),
            2 => format!("a (u, {back})"),
            3 => format!("b (t, {back}) becomes +"),
            _ => dice.pick(&["c", "a c"]).to_string(),
        };
        let guard = dice.pick(&["", "", "", " when 0", " unless b"]);
        lines.push(format!("r{number}: {own} ({taken}, {place}) -> {made}{guard};"));
    }
    lines.push(format!("c -> ({}, {back});", dice.pick(&["t", "t", "u"])));
    if dice.chance(40) {
        lines.push(format!("rest: {};", dice.pick(&["b -> a", "a -> b", "a c -> c"])));
        lines.push(dice.maybe(50, "priority r0 > rest;"));
    }
    lines.push(dice.maybe(if rules > 1 { 20 } else { 0 }, "priority r0 > r1;"));
    lines.push("}".into());
    lines.retain(|line| !line.is_empty());
    lines
}
