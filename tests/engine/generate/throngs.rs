//! Cells that share labels and exchange objects with each other.

use super::Dice;

pub fn system(mut dice: Dice) -> Vec<String> {
    let mode = dice.mode();
    let mut lines = vec![dice.maybe(50, mode), "group move: 1;".into()];
    let indexed = dice.chance(25);
    let objects = if indexed { ["a[1]", "a[2]", "b"] } else { ["a", "b", "c"] };
    let labels = dice.pick(&[&["h"; 3][..], &["h"; 3], &["h"; 4], &["h", "g", "h", "g"]]);
    let scale = dice.pick(&[1, 1, 1, 1, 1, 1_003]);
    for label in labels {
        lines.push(format!("cell {label} {{"));
        lines.push(dice.maybe(20, "charge +;"));
        for object in objects {
            let count = dice.pick(&[1, 1, 1, 2, 3]) * scale;
            lines.push(dice.maybe(50, format!("objects {object}^{count};")));
        }
        lines.push(dice.maybe(6, "membrane h { objects b; }"));
        lines.push("}".into());
    }
    let multiset = |dice: &mut Dice| {
        format!("{}{}", dice.pick(&objects), dice.pick(&["", "", "", "", "^2", " b"]))
    };
    lines.push("rules h {".into());
    for action in ["-> b", "-> lambda divide {b} {lambda}", "-> b becomes +"] {
        let rule = format!("{} {action};", multiset(&mut dice));
        lines.push(dice.maybe(20, rule));
    }
    lines.push("}".into());
    // With so many wishes, the partners' objects are indexed.
    let exchanges = dice.pick(&[1, 1, 2, 2, 3, 16]);
    for number in 0..exchanges {
        let mut sides = [multiset(&mut dice), multiset(&mut dice)];
        if dice.chance(25) {
            sides[dice.roll(0..=1)] = "lambda".into();
        }
        let bound = dice.pick(&["", "", "", "", "once ", "@move "]);
        let guard = dice.pick(&["", "", "", "", " when 0", " unless b"]);
        let [own, other] = [if number < 2 { "h" } else { dice.pick(labels) }, dice.pick(labels)];
        lines.push(format!(
            "x{number}: {bound}({own}, {} / {}, {other}){guard};",
            sides[0], sides[1]
        ));
    }
    lines.push(dice.maybe(if indexed { 70 } else { 0 }, "(h, a[i] / a[3 - i], h) for i in 1..2;"));
    lines.push(dice.maybe(if exchanges > 1 { 40 } else { 0 }, "priority x0 > x1;"));
    lines.retain(|line| !line.is_empty());
    lines
}

const OBJECTS: [&str; 3] = ["a", "b", "c"];

/// Three or four cells labelled h, with a few objects.
fn cells(dice: &mut Dice) -> Vec<String> {
    let cell = |dice: &mut Dice| {
        let objects = OBJECTS.map(|object| format!("{object}^{}", dice.pick(&[0, 0, 1, 1, 2])));
        format!("cell h {{ objects {}; }}", objects.join(" "))
    };
    (0..dice.roll(3..=4)).map(|_| cell(dice)).collect()
}

pub fn ranked(mut dice: Dice) -> Vec<String> {
    let mode = dice.mode();
    let mut lines = vec!["priorities weak;".into(), dice.maybe(40, mode)];
    lines.extend(cells(&mut dice));
    lines.push("rules h {".into());
    let rules = Vec::from_iter(0..dice.roll(2..=4));
    for number in &rules {
        let [own, other] = [dice.pick(&OBJECTS), dice.pick(&OBJECTS)];
        let rule = match dice.roll(0..=9) {
            0 | 1 => format!("{own} -> {other}"),
            2 => format!("{own} -> divide {{{other}}} {{lambda}}"),
            3 => format!("once (h, lambda / {other}, h)"),
            4 => format!("(h, {own} b / {other}, h)"),
            _ => format!("(h, {own} / {other}, h)"),
        };
        lines.push(format!("r{number}: {rule};"));
    }
    let order = dice.partial_order(&rules, 60);
    lines.extend(order.iter().map(|[high, low]| format!("priority r{high} > r{low};")));
    lines.push("}".into());
    lines
}

pub fn by_chance(mut dice: Dice) -> Vec<String> {
    let mode = dice.mode().replace("flat", "maximal");
    let mut lines = vec![dice.maybe(30, mode)];
    lines.extend(cells(&mut dice));
    lines.push("rules h {".into());
    for own in &dice.shuffled(&OBJECTS)[..dice.roll(1..=3)] {
        let other = dice.pick(&OBJECTS);
        let exchange = format!("(h, {own} / {other}, h)");
        lines.push(match dice.roll(0..=6) {
            0 => format!("{own} -> {other} :: 0.5; {own} -> lambda :: 0.5;"),
            1 => format!("(h, {own} / lambda, h) :: 0.5; {own} -> {other} :: 0.5;"),
            2 => format!("{exchange} :: 0.5; {own} ({other}, from h) -> c :: 0.5;"),
            3 => format!("{exchange} :: 0.25 for i in 1..4;"),
            4 => format!("{exchange} :: 0.3; {exchange} :: 0.7;"),
            _ => format!("{exchange} :: 1;"),
        });
    }
    lines.push("}".into());
    lines
}
