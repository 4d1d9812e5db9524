//! Membranes with several instances that wait for a few objects, while the structure changes.

use super::Dice;

const N: usize = 4;

pub fn system(mut dice: Dice) -> Vec<String> {
    let mode = dice.mode();
    let mut lines = vec![dice.maybe(40, mode), dice.maybe(25, "priorities weak;")];
    let phases = if dice.chance(15) { &["@p ", "@q "][..] } else { &[""] };
    lines.extend((phases.len() > 1).then(|| "phases p, q;".into()));
    lines.push(format!("group g: {};", dice.roll(1..=2)));
    lines.push("alphabet left: u x[1] x[2];".into());
    lines.push("alphabet right: u v x[3] y[1];".into());
    let nesting: &[&str] =
        dice.pick(&[&["s"][..], &["s", "h"], &["s", "h", "h"], &["s", "k", "h"]]);
    for (depth, label) in nesting.iter().enumerate() {
        lines.push(format!("membrane {label} {{"));
        lines.push(format!("objects u^{} v^{};", dice.pick(&[0, 1, 1, 2, 3]), dice.roll(0..=2)));
        lines.extend((1..=N).map(|i| format!("objects x[{i}]^{};", dice.pick(&[0, 1, 1, 2]))));
        if depth > 0 && dice.chance(50) {
            lines.push(format!("membrane h {{ objects x[{}] y[1]; }}", dice.roll(1..=N)));
        }
    }
    lines.extend(nesting.iter().map(|_| "}".into()));
    lines.push("cell s { membrane h { objects u; } }".into());
    lines.push("cell h { objects u x[2]; }".into());
    lines.push("cell k { objects v x[1]; }".into());
    for label in ["s", "h", "k"] {
        lines.push(format!("rules {label} {{"));
        rules(&mut dice, label, phases, &mut lines);
        lines.push("}".into());
    }
    lines.retain(|line| !line.is_empty());
    lines
}

fn rules(dice: &mut Dice, label: &str, phases: &[&str], lines: &mut Vec<String>) {
    let (phase, count) = (dice.pick(phases), dice.roll(1..=3));
    let other =
        dice.pick(&["h", "k", "s"].into_iter().filter(|it| *it != label).collect::<Vec<_>>());
    let scarce = |dice: &mut Dice| match dice.roll(0..=11) {
        0 => "(u, out)".to_string(),
        1 => "(v, out) u".into(),
        2 => "(u, in h)".into(),
        3 => format!("(v, from {other})"),
        _ => dice.pick(&["u", "u", "u", "v", "u v", "u^2", ""]).into(),
    };
    for number in 0..count {
        let bound = dice.pick(&["", "", "", "", "@g ", "once "]);
        let (own, scarce) =
            (dice.pick(&["x[i]", "x[i]", "x[i]", "y[i]", "x[i] y[1]"]), scarce(dice));
        let made = dice.pick(&["u y[i]", "u x[i]", "v y[i]", "u v", "x[5 - i] v", "(u, out) y[i]"]);
        let effect = match dice.roll(0..=19) {
            0 | 1 if label == "h" => "dissolve".to_string(),
            2 => format!("divide {{u}} {{{other}: v}}"),
            3 => format!("divide {{{other}: u}} {{v}}"),
            4 => "separate {left} {right}".into(),
            5 => format!("create {{{other}: u x[i]}}"),
            6 | 7 => format!("becomes {}", dice.charge()),
            8 => "(v, in h)".into(),
            9 => format!("(u, to {other})"),
            _ => String::new(),
        };
        let guard = match dice.roll(0..=11) {
            0 => format!("when {}", dice.charge()),
            _ => dice
                .pick(&[
                    "",
                    "",
                    "",
                    "",
                    "if v",
                    "unless v",
                    "unless y[i]",
                    "unless y[i] v",
                    "if u^2",
                ])
                .into(),
        };
        let rule = format!("{phase}{bound}{own} {scarce} -> {made} {effect} {guard}");
        lines.push(format!("r{number}: {rule} for i in 1..{N};"));
    }
    let phase = |dice: &mut Dice| dice.pick(phases);
    let back =
        format!("{}{};", phase(dice), dice.pick(&["v -> u", "v -> u^2", "u -> v", "v^2 -> v"]));
    lines.push(dice.maybe(60, back));
    let refill = format!("{}y[i] -> x[i] for i in 1..{N};", phase(dice));
    lines.push(dice.maybe(30, refill));
    let sweep = format!("{}each y[*] v -> u;", phase(dice));
    lines.push(dice.maybe(8, sweep));
    if lines[0] != "mode flat;" && dice.chance(15) {
        let (phase, scarce) = (phase(dice), scarce(dice));
        let both = ["u y[i]", dice.pick(&["v", "(u, in h)"])];
        lines.extend(
            both.map(|made| format!("{phase}x[i]^2 {scarce} -> {made} :: 0.5 for i in 1..{N};")),
        );
    }
    lines.push(match dice.roll(0..=7) {
        0 | 1 => format!("priority r0[i] > r0[i + 1] for i in 1..{};", N - 1),
        2 if count > 1 => format!("priority r0[i] > r1[i] for i in 1..{N};"),
        3 | 4 if count > 1 => "priority r0 > r1;".into(),
        5 if count > 2 => "priority r0, r1 > r2;".into(),
        _ => String::new(),
    });
}
