//! Cells that share labels, and exchange objects with each other or draw on each other.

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
        let rule = match dice.roll(0..=13) {
            0 | 1 => format!("{own} -> {other}"),
            2 => format!("{own} -> divide {{{other}}} {{lambda}}"),
            3 => format!("once (h, lambda / {other}, h)"),
            4 => format!("(h, {own} b / {other}, h)"),
            5..=7 => format!("{own} ({other}, from h) -> c"),
            8 => format!("once {own} ({other}, from h) -> ({own}, to h)"),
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
    lines.push(dice.maybe(30, "cell h { objects a b; membrane h { objects b c; } }"));
    lines.push("rules h {".into());
    for own in &dice.shuffled(&OBJECTS)[..dice.roll(1..=3)] {
        let other = dice.pick(&OBJECTS);
        let exchange = format!("(h, {own} / {other}, h)");
        let drawing = format!("{own} ({other}, from h)");
        lines.push(match dice.roll(0..=10) {
            0 => format!("{own} -> {other} :: 0.5; {own} -> lambda :: 0.5;"),
            1 => format!("(h, {own} / lambda, h) :: 0.5; {own} -> {other} :: 0.5;"),
            2 => format!("{exchange} :: 0.5; {drawing} -> c :: 0.5;"),
            3 => format!("{exchange} :: 0.25 for i in 1..4;"),
            4 => format!("{exchange} :: 0.3; {exchange} :: 0.7;"),
            5 => format!("{drawing} -> c :: 0.5; {exchange} :: 0.5;"),
            6 => format!("{drawing} -> c :: 0.5; {drawing} -> (b, out) (a, to h) :: 0.5;"),
            7 => format!("{own} ({other}, in h) -> b :: 0.5; {drawing} -> c :: 0.5;"),
            8 => format!("{drawing} -> c :: 1;"),
            _ => format!("{exchange} :: 1;"),
        });
    }
    lines.push("}".into());
    lines
}

/// Rules that take from a label or charge it, in cells at any depth.
pub fn drawing(mut dice: Dice) -> Vec<String> {
    let mode = dice.mode();
    let mut lines = vec![dice.maybe(50, mode), "group move: 1;".into()];
    lines.push(dice.maybe(40, "priorities weak;"));
    let scale = dice.pick(&[1, 1, 1, 1, 1, 1_003]);
    let indexed = dice.chance(25);
    let labels = dice.pick(&[&["h"; 2][..], &["h"; 3], &["h"; 3], &["h", "g", "h", "g"]]);
    for label in labels {
        lines.push(format!("cell {label} {{"));
        lines.push(dice.maybe(25, "charge +;"));
        for object in OBJECTS {
            let count = dice.pick(&[1, 1, 1, 2, 3]) * scale;
            lines.push(dice.maybe(50, format!("objects {object}^{count};")));
        }
        lines.push(dice.maybe(if indexed { 70 } else { 0 }, "objects d[1] d[2];"));
        let inner = format!("membrane {} {{ objects a b; }}", dice.pick(labels));
        lines.push(dice.maybe(15, inner));
        lines.push("}".into());
    }
    let is_nested = lines.iter().any(|line| line.starts_with("membrane h"));
    lines.push("rules h {".into());
    for action in ["-> b", "-> lambda divide {b} {lambda}", "-> b becomes -"] {
        let rule = format!("{} {action};", dice.pick(&OBJECTS));
        lines.push(dice.maybe(15, rule));
    }
    // With so many wishes, the partners' objects are indexed.
    let rules = dice.pick(&[1, 1, 1, 2, 2, 3, 16]);
    for number in 0..rules {
        let [own, other] = [(); 2].map(|()| dice.pick(&["a", "a", "b", "b", "c", "a^2", "a b"]));
        let (label, when) = (dice.pick(labels), dice.pick(&["", "", "", " when +", " when 0"]));
        let drawn = format!("({other}, from {label}{when})");
        let rule = match dice.roll(0..=12) {
            0 => format!("{drawn} -> c"),
            1 => format!("{own} {drawn} -> (c, to {label})"),
            2 => format!("{own} {drawn} -> (c, out) (b, to {})", labels[1]),
            3 => format!("{own} {drawn} -> (c, to {label} becomes +) becomes -"),
            4 => format!("{own} -> (b, out) (c, to {label} becomes +)"),
            5 if is_nested => format!("{own} {drawn} -> c dissolve"),
            6 => format!("{own} {drawn} -> divide {{c}} {{lambda}}"),
            7 => format!("(h, {own} / {other}, {label})"),
            _ => format!("{own} {drawn} -> c"),
        };
        let bound = dice.pick(&["", "", "", "", "once ", "@move "]);
        lines.push(format!("x{number}: {bound}{rule};"));
    }
    for rule in ["each d[*] (d[1], from h) -> c;", "d[i] (d[3 - i], from h) -> b for i in 1..2;"] {
        lines.push(dice.maybe(if indexed { 50 } else { 0 }, rule));
    }
    lines.push(dice.maybe(if rules > 1 { 50 } else { 0 }, "priority x0 > x1;"));
    lines.push("}".into());
    lines.retain(|line| !line.is_empty());
    lines
}
