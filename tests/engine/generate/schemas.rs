//! Systems of rule schemas over indexed families: a skin around membranes `m[h]`.
//!
//! Every variable stays within `1..n`, so it may index the tables `T` and `U`.

use super::Dice;

#[derive(Clone, Copy, PartialEq)]
enum Size {
    Small,
    /// Up to 200 indices, with short inner loops.
    Long,
    /// Two loops over 50 indices or more.
    Wide,
}

struct Writer {
    dice: Dice,
    size: Size,
    weak: bool,
    /// How often an index is something other than a bare variable.
    percent_odd: usize,
    has_children: bool,
    /// The variables in scope.
    variables: Vec<&'static str>,
    lines: Vec<String>,
}

pub fn system(mut dice: Dice, large: bool) -> Vec<String> {
    let size = if large { dice.pick(&[Size::Long, Size::Wide]) } else { Size::Small };
    let n = dice.roll(match size {
        Size::Small => 2..=4,
        Size::Long => 50..=200,
        Size::Wide => 50..=70,
    });
    let children = dice.pick(&[0, 0, 1, 2, if size == Size::Long { 5 } else { n }]);
    let table: Vec<_> = (0..n).map(|_| dice.pick(&[0, 1, 1, 2, 3])).collect();
    let (across, down) = (dice.roll(1..=9), dice.roll(1..=9));
    // The naive interpreter takes quadratic time over weak priorities.
    let weak = size != Size::Wide && dice.chance(45);
    let mut lines = vec![
        format!("param n: int = {n};"),
        format!("param r: int = {children};"),
        format!("param T: int[n] = {table:?};"),
        format!(
            "param U: int[n, n] = [[(i * {down} + j * j * {across}) % 11 % 4 for j in 1..n] for i in 1..n];"
        ),
    ];
    lines.extend(weak.then(|| "priorities weak;".into()));
    lines.extend(dice.chance(20).then(|| dice.mode()));
    lines.push("group move: 2;".into());
    let mut writer = Writer {
        percent_odd: dice.pick(&[0, 15, 40]),
        dice,
        size,
        weak,
        has_children: children > 0,
        variables: Vec::new(),
        lines,
    };
    writer.lines.push("membrane skin {".into());
    writer.body();
    if writer.has_children {
        writer.lines.push("membrane m[h] for h in 1..r {".into());
        writer.variables.push("h");
        writer.body();
        writer.variables.clear();
        writer.lines.push("}".into());
    }
    writer.lines.push("}".into());
    if writer.has_children && writer.dice.chance(30) {
        writer.exchange();
    }
    writer.lines
}

impl Writer {
    fn is_in_child(&self) -> bool {
        self.variables.first() == Some(&"h")
    }

    fn body(&mut self) {
        self.contents();
        let most = if self.size == Size::Small && self.has_children { 3 } else { 4 };
        let rules: Vec<_> =
            (0..self.dice.roll(1..=most)).map(|at| self.rule(format!("r{at}"))).collect();
        for [(higher, higher_loops), (lower, lower_loops)] in self.dice.partial_order(&rules, 30) {
            let (above, below, loops) =
                match (higher_loops.min(2), lower_loops.min(2), self.dice.roll(0..=9)) {
                    (1.., 1.., 0..=3) => ("[i]", "[i]", " for i in 1..n"),
                    (1.., 1.., 4) => ("[i]", "[n + 1 - i]", " for i in 1..n"),
                    (2, 1.., 5) => ("[i,j]", "[j]", " for i in 1..n, j in 1..2"),
                    (1.., _, 6) => ("[2]", "", ""),
                    (_, 1.., 7) => ("", "[i]", " for i in 1..n where i % 2 == 0"),
                    _ => ("", "", ""),
                };
            self.lines.push(format!("priority {higher}{above} > {lower}{below}{loops};"));
        }
        let (name, loops) = self.dice.pick(&rules);
        if loops > 0 && !(self.weak && self.size == Size::Long) && self.dice.chance(12) {
            let [higher, lower] = self.dice.pick(&[["i", "i + 1"], ["i + 1", "i"]]);
            self.lines
                .push(format!("priority {name}[{higher}] > {name}[{lower}] for i in 1..n - 1;"));
        }
    }

    fn contents(&mut self) {
        let pairs = match self.size {
            Size::Wide if self.is_in_child() => "i in h..h, j in 1..n",
            Size::Long => "i in 1..n, j in 1..3",
            _ => "i in 1..n, j in 1..n",
        };
        for (object, counts, loops, key) in [
            ("a[i]", ["", "^T[i]", "^2", "^i"], "i in 1..n", "i"),
            ("b[i]", ["", "^T[n + 1 - i]", "^3", "^(T[i] * 1000003)"], "i in 1..n", "i * i"),
            ("D[i,j]", ["", "^U[i,j]", "^T[j]", "^(i + j)"], pairs, "i * 7 + j"),
            ("E[i,j]", ["", "^U[j,i]", "^2", "^T[i]"], pairs, "i + j * j"),
        ] {
            let (count, period) = match self.size {
                Size::Small => (self.dice.pick(&counts[..3]), self.dice.pick(&[1, 1, 2, 3, 5])),
                _ => (self.dice.pick(&counts), self.dice.pick(&[1, 1, 1, 2, 23, 47])),
            };
            let filter =
                if period > 1 { format!(" where ({key}) % {period} == 1") } else { String::new() };
            if self.dice.chance(85) {
                self.lines.push(format!("objects {object}{count} for {loops}{filter};"));
            }
        }
        for object in ["p", "a"] {
            let count = self.dice.pick(if self.size == Size::Small {
                &[0, 1, 1, 2, 3]
            } else {
                &[0, 1, 7, 90, 100_000]
            });
            self.lines.push(format!("objects {object}^{count};"));
        }
    }

    /// Writes a `for` clause, and brings its variables into scope.
    fn loops(&mut self, depth: usize) -> String {
        let is_long = self.size == Size::Long || (self.size == Size::Wide && self.is_in_child());
        let outer: &[&str] = if self.is_in_child() {
            &["1..n", "h..n", "h + 1..n", "1..h"]
        } else {
            &["1..n", "1..n", "1..n", "2..n", "1..n - 1"]
        };
        let middle: &[&str] = if is_long {
            &["1..2", "1..3", "i..min(i + 1, n)"]
        } else {
            &["1..n", "1..n", "i + 1..n", "1..i", "i..n", "1..2"]
        };
        let inner: &[&str] = if self.size == Size::Small {
            &["1..2", "j..n", "i..j", "1..T[i] // 2"]
        } else {
            &["j..j", "1..2"]
        };
        let mut clauses = Vec::new();
        for (variable, ranges) in
            [("i", outer), ("j", middle), ("s", inner)].into_iter().take(depth)
        {
            clauses.push(format!("{variable} in {}", self.dice.pick(ranges)));
            self.variables.push(variable);
        }
        if clauses.is_empty() {
            return String::new();
        }
        let (last, any) = (self.variables[self.variables.len() - 1], self.variable());
        let filter = self.dice.pick(&[
            format!("i != {last} or n == 2"),
            format!("{last} != {}", if depth > 1 { "i" } else { "2" }),
            format!("{any} <= {last}"),
            format!("({any} + {last}) % 3 != 0"),
            format!("T[{any}] > 0 and not ({last} == 1)"),
        ]);
        format!(" for {}{}", clauses.join(", "), self.dice.maybe(25, format!(" where {filter}")))
    }

    fn variable(&mut self) -> &'static str {
        if self.variables.is_empty() {
            self.dice.pick(&["1", "2", "n"])
        } else {
            self.dice.pick(&self.variables)
        }
    }

    fn index(&mut self, variable: &str) -> String {
        if !self.dice.chance(self.percent_odd) {
            return variable.into();
        }
        let form = self.dice.pick(&[
            "$ + 1",
            "$ - 1",
            "$ - 2",
            "n + 1 - $",
            "2 * $",
            "2 * $ - 1",
            "$ % n + 1",
            "$ * $ % n + 1",
            "($ + 1) // 2",
            "$ + #",
            "$ - #",
            "$ * #",
            "T[$] + 1",
            "1",
            "n",
        ]);
        form.replace('$', variable).replace('#', self.variable())
    }

    fn object(&mut self) -> String {
        let innermost: Option<[&str; 2]> = self.variables.last_chunk().copied();
        let percent_pairs = if innermost.is_some() { 65 } else { 15 };
        if self.dice.chance(12) {
            self.dice.pick(&["p", "p", "a"]).into()
        } else if self.dice.chance(percent_pairs) {
            let any = [self.variable(), self.variable()];
            let [row, column] = innermost.unwrap_or(any);
            let [row, column] =
                self.dice.pick(&[[row, column], [row, column], [row, column], [column, row], any]);
            format!("{}[{},{}]", self.dice.pick(&["D", "E"]), self.index(row), self.index(column))
        } else {
            let variable = self.variable();
            format!("{}[{}]", self.dice.pick(&["a", "b"]), self.index(variable))
        }
    }

    /// The counts from a table, which may be zero, come only where `may_vanish`.
    fn item(&mut self, may_vanish: bool) -> String {
        let (object, one, other) = (self.object(), self.variable(), self.variable());
        match self.dice.roll(1..=20) {
            1 | 2 => format!("{object}^2"),
            3 => format!("{object}^(T[{one}] + 1)"),
            4 | 5 if may_vanish => format!("{object}^T[{one}]"),
            6 if may_vanish => format!("{object}^U[{one},{other}]"),
            _ => object,
        }
    }

    fn multiset(&mut self, may_vanish: bool) -> String {
        let (first, second) = (self.item(may_vanish), self.item(true));
        first + &self.dice.maybe(35, format!(" {second}"))
    }

    fn each(&mut self) -> String {
        let variable = self.variable();
        let index = self.index(variable);
        let whole =
            if self.size == Size::Small || self.variables.is_empty() { "a[*]" } else { "D[$,*]" };
        let family = self.dice.pick(&["D[$,*]", "D[$,*]", "E[*,$]", whole]).replace('$', &index);
        let other = self.item(true);
        format!("each {family}{}", self.dice.maybe(25, format!(" {other}")))
    }

    fn target(&mut self) -> String {
        let variable = self.variable();
        match (self.has_children, self.is_in_child(), self.dice.roll(0..=5)) {
            (true, false, 0..=3) => format!("in m[({variable} - 1) % r + 1]"),
            (true, false, 4) if self.size == Size::Small => "in".into(),
            (true, true, 0) => format!("to m[{variable} % r + 1]"),
            _ => "out".into(),
        }
    }

    /// Returns the rule's name and its number of loops.
    fn rule(&mut self, name: String) -> (String, usize) {
        let outside = self.variables.len();
        let has_each = self.dice.chance(15);
        let depth = if has_each && self.size != Size::Small {
            self.dice.roll(0..=1)
        } else {
            self.dice.pick(&[0, 1, 1, 1, 1, 2, 2, 2, 2, 3])
        };
        let loops = self.loops(depth);
        let bound =
            self.dice.pick(&["", "", "", "", "", "", "", "", "", "once ", "once ", "@move "]);
        let may_vanish = !bound.is_empty() || self.dice.chance(5);
        let left = if has_each { self.each() } else { self.multiset(may_vanish) };
        let mut right = if self.dice.chance(20) { "lambda".into() } else { self.multiset(true) };
        if self.dice.chance(30) {
            right += &format!(" ({}, {})", self.multiset(true), self.target());
        }
        if self.is_in_child() && self.dice.chance(12) {
            let division =
                format!(" divide {{{} becomes +}} {{{}}}", self.item(true), self.item(true));
            right += &self.dice.pick(&[" dissolve".into(), " becomes - when 0".into(), division]);
        }
        for word in ["if", "unless"] {
            if self.dice.chance(20) {
                let may_vanish = self.dice.chance(30);
                let (first, second) = (self.multiset(may_vanish), self.item(false));
                right += &format!(" {word} {first}{}", self.dice.maybe(25, format!(", {second}")));
            }
        }
        self.lines.push(format!("{name}: {bound}{left} -> {right}{loops};"));
        self.variables.truncate(outside);
        (name, depth)
    }

    fn exchange(&mut self) {
        self.variables = vec!["i", "j"];
        let [first, second] = self.dice.pick(&[["m[i]", "skin"], ["skin", "m[i]"]]);
        let (gives, takes) = (self.multiset(false), self.item(true));
        self.lines
            .push(format!("({first}, {gives} / {takes}, {second}) for i in 1..r, j in 1..n;"));
    }
}
