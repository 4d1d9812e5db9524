//! Systems of a few membranes, objects and rules without indices.

use super::{Dice, Profile};

const OBJECTS: [&str; 4] = ["a", "b", "c", "d"];

struct Node {
    label: String,
    parent: Option<usize>,
}

struct Writer {
    dice: Dice,
    profile: Profile,
    nodes: Vec<Node>,
    labels: Vec<String>,
    phased: bool,
    /// Whether the environment supplies `d`.
    supplied: bool,
    /// What the first counts are multiplied by, to reach the code that uses a rule in bulk.
    scale: usize,
    lines: Vec<String>,
}

pub fn system(mut dice: Dice, profile: Profile) -> Vec<String> {
    let is_classic = profile == Profile::CellLike;
    let roots = match profile {
        Profile::Tissue => dice.roll(1..=3),
        Profile::Active => dice.roll(1..=2),
        _ => 1,
    };
    let inner = dice.roll(0..=if profile == Profile::Tissue { 1 } else { 3 });
    let nodes: Vec<Node> = (0..roots + inner)
        .map(|at| Node {
            label: format!("h{}", if dice.chance(25) { dice.roll(0..=at) } else { at }),
            parent: (at >= roots).then(|| dice.roll(0..=at - 1)),
        })
        .collect();
    let mut labels: Vec<_> = nodes.iter().map(|node| node.label.clone()).collect();
    labels.sort();
    labels.dedup();
    let mut writer = Writer {
        phased: !is_classic && dice.chance(20),
        supplied: !is_classic && dice.chance(50),
        scale: if profile != Profile::Active && dice.chance(12) {
            dice.pick(&[17, 1_003, 1_000_000_007])
        } else {
            1
        },
        dice,
        profile,
        nodes,
        labels,
        lines: Vec::new(),
    };
    writer.settings();
    let mut without_rules = writer.labels.clone();
    for root in 0..roots {
        writer.membrane(root, &mut without_rules);
    }
    for label in without_rules {
        writer.lines.push(format!("rules {label} {{"));
        writer.rules(&label);
        writer.lines.push("}".into());
    }
    if !is_classic {
        writer.environment();
        writer.exchanges();
    }
    writer.lines.retain(|line| !line.is_empty());
    writer.lines
}

impl Writer {
    fn is_active(&self) -> bool {
        self.profile == Profile::Active
    }

    /// The text now and then, with active membranes only.
    fn if_active(&mut self, percent: usize, text: impl Into<String>) -> String {
        self.dice.maybe(if self.is_active() { percent } else { 0 }, text)
    }

    fn charge_clause(&mut self, percent: usize, word: &str) -> String {
        let charge = self.dice.charge();
        self.if_active(percent, format!(" {word} {charge}"))
    }

    fn settings(&mut self) {
        self.lines.push(self.dice.maybe(45, "priorities weak;"));
        let other_modes = match self.profile {
            Profile::Tissue => 60,
            Profile::Active => 25,
            _ => 0,
        };
        if self.dice.chance(other_modes) {
            self.lines.push(self.dice.mode());
        }
        if self.phased {
            self.lines.push("phases p, q;".into());
        }
        if self.is_active() {
            self.lines.push("group move: 1;".into());
            self.lines.push(format!("group work: {};", self.dice.roll(1..=3)));
            for side in ["left", "right"] {
                let members = self.dice.shuffled(&OBJECTS)[..self.dice.roll(1..=3)].join(" ");
                self.lines.push(format!("alphabet {side}: {members};"));
            }
        }
    }

    fn multiset(&mut self) -> String {
        let items = (0..self.dice.pick(&[1, 1, 1, 2])).map(|_| {
            // Uneven, so that rules often compete.
            let object = OBJECTS[self.dice.pick(&[0, 0, 0, 1, 1, 2, 3])];
            format!("{object}{}", self.dice.pick(&["", "", "", "", "", "", "^2", "^2", "^3"]))
        });
        items.collect::<Vec<_>>().join(" ")
    }

    fn multiset_or_lambda(&mut self, percent_empty: usize) -> String {
        if self.dice.chance(percent_empty) { "lambda".into() } else { self.multiset() }
    }

    fn contents(&mut self, objects: &[&str]) {
        for object in objects {
            let count = self.dice.pick(&[0, 1, 1, 2, 2, 3, 4]) * self.scale;
            if count > 0 {
                self.lines.push(format!("objects {object}^{count};"));
            }
        }
    }

    fn membrane(&mut self, at: usize, without_rules: &mut Vec<String>) {
        let label = self.nodes[at].label.clone();
        let is_cell = self.nodes[at].parent.is_none() && self.profile != Profile::CellLike;
        self.lines.push(format!("{} {label} {{", if is_cell { "cell" } else { "membrane" }));
        if self.is_active() && self.dice.chance(30) {
            self.lines.push(format!("charge {};", self.dice.charge()));
        }
        self.contents(&OBJECTS);
        if without_rules.contains(&label) && self.dice.chance(60) {
            without_rules.retain(|other| *other != label);
            self.rules(&label);
        }
        for child in 0..self.nodes.len() {
            if self.nodes[child].parent == Some(at) {
                self.membrane(child, without_rules);
            }
        }
        self.lines.push("}".into());
    }

    fn rules(&mut self, label: &str) {
        let most = if self.labels.len() == 1 { 5 } else { 3 };
        let names: Vec<_> =
            (0..self.dice.roll(most - 3..=most)).map(|at| format!("r{at}")).collect();
        for name in &names {
            let action = self.rewrite(label);
            self.rule(name, &action);
        }
        self.priorities(&names);
    }

    fn priorities(&mut self, names: &[String]) {
        if names.len() > 2 && self.dice.chance(20) {
            let ranked = self.dice.shuffled(names);
            let [first, second] = self.dice.pick(&[[" > ", " > "], [", ", " > "], [" > ", ", "]]);
            self.lines
                .push(format!("priority {}{first}{}{second}{};", ranked[0], ranked[1], ranked[2]));
        } else {
            for [higher, lower] in self.dice.partial_order(names, 25) {
                self.lines.push(format!("priority {higher} > {lower};"));
            }
        }
    }

    fn rule(&mut self, name: &str, action: &str) {
        let phase = if self.phased { self.dice.pick(&["@p ", "@q "]) } else { "" };
        let groups = self.if_active(25, "@move ") + &self.if_active(12, "@work ");
        let once = self.dice.maybe(if action.starts_with("lambda ->") { 90 } else { 12 }, "once ");
        let mut guards = self.charge_clause(25, "when");
        for word in ["if", "unless"] {
            if self.dice.chance(15) {
                let list: Vec<_> =
                    (0..self.dice.pick(&[1, 1, 2])).map(|_| self.multiset()).collect();
                guards += &format!(" {word} {}", list.join(", "));
            }
        }
        self.lines.push(format!("{name}: {phase}{groups}{once}{action}{guards};"));
    }

    /// A place as a right side spells it.
    fn place(&mut self, label: &str) -> String {
        let inside =
            |node: &&Node| node.parent.is_some_and(|parent| self.nodes[parent].label == label);
        let mut places = vec!["out".to_owned()];
        for child in self.nodes.iter().filter(inside) {
            places.extend(["in".to_owned(), format!("in {}", child.label)]);
        }
        if self.dice.chance(15) {
            // Perhaps no child, or one only after a dissolution.
            places.push(format!("in {}", self.dice.pick(&self.labels)));
        }
        if self.profile != Profile::CellLike {
            places.push(format!("to {}", self.dice.pick(&self.labels)));
        }
        self.dice.pick(&places)
    }

    fn rewrite(&mut self, label: &str) -> String {
        let mut left = self.multiset_or_lambda(2);
        let mut right = self.multiset_or_lambda(25);
        let mut drawn_on = Vec::new();
        for _ in 0..self.dice.pick(&[0, 0, 0, 0, 0, 1, 1, 2]) * usize::from(self.is_active()) {
            let place = self.place(label);
            if drawn_on.contains(&place) {
                continue;
            }
            // Whether the parent is the environment, with its supply, is not a property of a rule.
            let may_be_supplied = self.supplied && place == "out";
            let objects = if may_be_supplied && left.starts_with("lambda") {
                "a".into()
            } else {
                self.multiset()
            };
            if drawn_on.is_empty() && !may_be_supplied && self.dice.chance(40) {
                left = "lambda".into();
            }
            let when = self.charge_clause(if place == "out" { 0 } else { 25 }, "when");
            left += &format!(" ({objects}, {}{when})", place.replace("to ", "from "));
            drawn_on.push(place);
        }
        let mut sent_to = Vec::new();
        for _ in 0..self.dice.pick(&[0, 0, 0, 1, 1, 2]) {
            let place = self.place(label);
            if drawn_on.contains(&place) && sent_to.contains(&place) {
                continue;
            }
            let becomes = self.charge_clause(if place == "out" { 0 } else { 25 }, "becomes");
            right += &format!(" ({}, {place}{becomes})", self.multiset());
            sent_to.push(place);
        }
        let effect = self.effect(label);
        format!("{left} -> {right}{effect}{}", self.charge_clause(25, "becomes"))
    }

    fn effect(&mut self, label: &str) -> String {
        let is_inner = self.nodes.iter().any(|node| node.label == label && node.parent.is_some());
        if is_inner && self.dice.chance(15) {
            return " dissolve".into();
        }
        if !self.is_active() {
            return String::new();
        }
        let (word, count, percent_labelled) = match self.dice.roll(1..=100) {
            1..=15 => ("divide", self.dice.pick(&[2, 2, 2, 3]), 15),
            16..=22 => ("create", self.dice.pick(&[1, 1, 2]), 100),
            23..=29 => return " separate {left} {right}".into(),
            _ => return String::new(),
        };
        let offspring = (0..count).map(|_| {
            let label = self.dice.pick(&self.labels);
            let label = self.dice.maybe(percent_labelled, format!("{label}: "));
            format!(
                " {{{label}{}{}}}",
                self.multiset_or_lambda(20),
                self.charge_clause(40, "becomes")
            )
        });
        format!(" {word}{}", offspring.collect::<String>())
    }

    fn environment(&mut self) {
        self.lines.push("env {".into());
        if self.supplied {
            self.lines.push("supply d;".into());
        }
        self.contents(&OBJECTS[..3]);
        if self.dice.chance(20) {
            let phase = if self.phased { "@q " } else { "" };
            let (left, right, sent) =
                (self.multiset(), self.multiset_or_lambda(30), self.multiset());
            let target = self.dice.pick(&["in", "in h0", "to h0"]);
            let parcel = self.dice.maybe(60, format!(" ({sent}, {target})"));
            self.lines
                .push(format!("{phase}{} {left} -> {right}{parcel};", self.dice.pick(&OBJECTS)));
        }
        self.lines.push("}".into());
    }

    fn exchanges(&mut self) {
        let mut owned = vec![Vec::new(); self.labels.len()];
        for number in 0..self.dice.roll(0..=if self.is_active() { 2 } else { 4 }) {
            let owner = self.dice.roll(0..=self.labels.len() - 1);
            let mut ends = [self.labels[owner].clone(), self.dice.pick(&self.labels)];
            let mut sides = [self.multiset(), self.multiset_or_lambda(40)];
            if self.dice.chance(if ends[0] == ends[1] { 70 } else { 25 }) {
                ends[1] = "env".into();
                ends.rotate_left(self.dice.roll(0..=1));
            }
            sides.rotate_left(self.dice.roll(0..=1));
            let name = format!("x{number}");
            self.rule(&name, &format!("({}, {} / {}, {})", ends[0], sides[0], sides[1], ends[1]));
            owned[owner].push(name);
        }
        for names in owned {
            self.priorities(&names);
        }
    }
}
