//! A hub that now and then reaches into dividing cells, which otherwise live off the supply.

use super::Dice;

const OBJECTS: [&str; 6] = ["a", "b", "x[1]", "x[2]", "e[1,2]", "e[2,3]"];

pub fn system(mut dice: Dice) -> Vec<String> {
    let mut lines = vec![dice.maybe(10, "mode flat;"), dice.maybe(30, "priorities weak;")];
    lines.extend(["env {", "supply a b;", "supply x[i] for i in 1..3;"].map(String::from));
    // The family's box has members that are not supplied, and the second range lacks one that is used.
    let rows = dice.pick(&["1..3", "1..3", "1..1"]);
    lines.push(format!("supply e[i,j] for i in {rows}, j in i+1..3;"));
    lines.push(dice.maybe(if rows == "1..1" { 100 } else { 0 }, "objects e[2,3];"));
    lines.extend(["objects k;", "}"].map(String::from));
    for label in ["hub", "h", "h", "h"].iter().take(dice.roll(2..=4)) {
        lines.push(format!("cell {label} {{"));
        for object in OBJECTS {
            let count = dice.pick(&[1, 1, 2]);
            lines.push(dice.maybe(40, format!("objects {object}^{count};")));
        }
        lines.push("}".into());
    }
    let rules = dice.roll(2..=5);
    lines.push("rules h {".into());
    for number in 0..rules {
        let [own, other] = [dice.pick(&OBJECTS), dice.pick(&OBJECTS)];
        let rule = match dice.roll(0..=9) {
            0 | 1 => format!("{own} -> divide {{{other}}} {{lambda}}"),
            2 => format!("{own} -> {other}"),
            3 => format!("(h, {own} / k, env)"),
            4 => format!("(h, {own} / {}, hub)", dice.pick(&["lambda", other])),
            5 => "(h, x[i] / e[i,j], env) for i in 1..3, j in i+1..3".into(),
            6 => "(h, x[i] e[i,j] / x[j], env) for i in 1..3, j in i+1..3".into(),
            _ => format!("(h, {own} / {other}, env)"),
        };
        lines.push(format!("r{number}: {rule};"));
    }
    lines.push(dice.maybe(40, "priority r0 > r1;"));
    lines.push("}".into());
    for partner in ["h", "h", "env"] {
        let rule = format!("(hub, {} / {}, {partner});", dice.pick(&OBJECTS), dice.pick(&OBJECTS));
        lines.push(dice.maybe(70, rule));
    }
    lines.retain(|line| !line.is_empty());
    lines
}
