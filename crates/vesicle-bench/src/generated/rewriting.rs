//! Systems whose membranes stay as they are.

use super::{Family, Holdings, Known, Model, holding};

/// What a pair of nested membranes starts with, and their labels.
pub struct PairStock {
    pub outer: u64,
    pub inner: u64,
    /// The copies of `a` in the outer membrane.
    pub above: u64,
    /// The copies of `a` in the inner one.
    pub below: u64,
    /// The pairs of `x` in the outer one.
    pub local: u64,
}

impl PairStock {
    /// The copies of each of `b`, `y` and `c`.
    pub const CATALYSTS: u64 = 100;

    pub fn all(membranes: u64) -> impl Iterator<Item = PairStock> {
        (0..membranes / 2).map(|k| PairStock {
            outer: 2 * k + 2,
            inner: 2 * k + 3,
            above: 1 + k % 97,
            below: 1 + k % 89,
            local: 1 + k % 83,
        })
    }
}

/// A transition system that runs in its skin and is stopped.
fn in_skin(description: String, statements: Vec<String>, steps: u64, result: Holdings) -> Model {
    Model {
        description,
        family: Family::Transition,
        statements: ["@mu = []'1".into()].into_iter().chain(statements).collect(),
        halts: false,
        steps,
        membranes: 1,
        result: Known::Exactly(result),
    }
}

/// Nested pairs, each with its own labels and contents, that swap their `a` in every step.
pub fn pairs(size: u64, steps: u64) -> Model {
    let shapes = PairStock::all(size).map(|pair| format!("[[]'{}]'{} ", pair.inner, pair.outer));
    let mut statements = vec![format!("@mu = [{}]'1", String::from_iter(shapes))];
    let (mut result, catalysts) = (Holdings::new(), PairStock::CATALYSTS);
    for PairStock { outer, inner, above, below, local } in PairStock::all(size) {
        statements.extend([
            format!("@ms({outer}) = a*{above}, b*{catalysts}, x*{}, y*{catalysts}", 2 * local),
            format!("@ms({inner}) = a*{below}, c*{catalysts}"),
            format!("[a, b []'{inner} --> b [a]'{inner}]'{outer}"),
            format!("[x*2, y --> x*2, y, z]'{outer}"),
            format!("[a, c]'{inner} --> a [c, n]'{inner}"),
        ]);
        let risen = below * steps.div_ceil(2) + above * (steps / 2);
        result.extend([holding(outer, "z", local * steps), holding(inner, "n", risen)]);
    }
    Model {
        description: format!("{size} different membranes, all busy for {steps} steps"),
        family: Family::Transition,
        statements,
        halts: false,
        steps,
        membranes: size / 2 * 2 + 1,
        result: Known::Exactly(result),
    }
}

/// Eight tokens walk through many cooperative rules.
pub fn sparse(size: u64, steps: u64) -> Model {
    const STRIDE: u64 = 7919;
    const TOKENS: u64 = 8;
    let starts = (0..TOKENS).map(|token| token * size / TOKENS);
    let first: String = starts.clone().map(|start| format!("s{{{start}}}, ")).collect();
    let mut statements = vec![format!("@ms(1) = {first}k*{TOKENS}")];
    let rule = |i| format!("[s{{{i}}}, k --> s{{{}}}, k, n]'1", (i + STRIDE) % size);
    statements.extend((0..size).map(rule));
    let mut result = Holdings::from([holding(1, "n", TOKENS * steps)]);
    for start in starts {
        let (key, one) = holding(1, format!("s[{}]", (start + STRIDE * steps) % size), 1);
        *result.entry(key).or_default() += one;
    }
    let description = format!("{size} rules, of which 8 apply in each of {steps} steps");
    in_skin(description, statements, steps, result)
}

/// What the register of a [`counter`] of about so many steps starts with.
pub fn counter_value(size: u64) -> u64 {
    size / 4 - 1
}

/// A register machine moves `a` to `b`. The probe `d` gets one step to find an `a`.
pub fn counter(size: u64) -> Model {
    const PROGRAM: [&str; 7] = [
        "sub --> wait, d",
        "d, a --> e",
        "wait --> test",
        "test, e --> add",
        "test, d --> zero",
        "add --> sub, b",
        "zero --> halt",
    ];
    let value = counter_value(size);
    let mut statements = vec![format!("@ms(1) = sub, a*{value}")];
    statements.extend(PROGRAM.map(|rule| format!("[{rule}]'1")));
    let result = [holding(1, "b", value), holding(1, "halt", 1)].into();
    let description = format!("a register machine, for {size} steps");
    Model { halts: true, ..in_skin(description, statements, 4 * value + 4, result) }
}

/// Each rule keeps the number of `a` objects and makes a `t` for each that it uses. Any maximal
/// choice uses them all, so `t` is exact although the rest is not.
pub fn compete(size: u64, steps: u64) -> Model {
    const SPECIES: u64 = 8;
    const SHAPES: [[&[u64]; 2]; 3] = [[&[0], &[1]], [&[0, 1], &[2, 5]], [&[0, 0, 3], &[1, 4, 6]]];
    let mut statements = Vec::new();
    for i in 0..SPECIES {
        statements.push(format!("@ms(1) += a{{{i}}}*{size}"));
        for shape in SHAPES {
            let [left, right] = shape.map(|offsets| {
                let objects = offsets
                    .chunk_by(u64::eq)
                    .map(|copies| format!("a{{{}}}*{}", (i + copies[0]) % SPECIES, copies.len()));
                Vec::from_iter(objects).join(", ")
            });
            statements.push(format!("[{left} --> {right}, t*{}]'1", shape[0].len()));
        }
    }
    let description = format!("24 rules compete for {size} copies of 8 objects, {steps} times");
    in_skin(description, statements, steps, [holding(1, "t", SPECIES * size * steps)].into())
}

/// Each membrane lets one token in, and gives it back in the next step.
pub fn tokens(size: u64) -> Model {
    const TOKENS: u64 = 4;
    Model {
        description: format!("{size} membranes wait for one of {TOKENS} tokens"),
        family: Family::Active,
        statements: vec![
            format!("@mu = [{}]'1", "[]'2 ".repeat(size as usize)),
            format!("@ms(1) = t*{TOKENS}"),
            "t []'2 --> +[t]'2".into(),
            "+[t]'2 --> t -[]'2".into(),
        ],
        halts: true,
        steps: 2 * size.div_ceil(TOKENS),
        membranes: size + 1,
        result: Known::Exactly([holding(1, "t", TOKENS)].into()),
    }
}

/// Critical branching: an individual leaves 0, 1 or 2, with mean 1 and variance 1/2.
pub fn branching(species: u64, steps: u64) -> Model {
    const POPULATION: u64 = 1000;
    const PLACES: u64 = 10;
    let places: String = (101..101 + PLACES).map(|e| format!("[[[]'1]'0]'{e},{e} ")).collect();
    let mut statements = vec![format!("@mu = [{places}]'p")];
    for i in 0..species {
        statements.push(format!("@ms(1) += x{{{i}}}*{POPULATION}"));
        statements.extend([(0, 0.25), (1, 0.5), (2, 0.25)].map(|(young, chance)| {
            format!("[x{{{i}}}]'1 --> [x{{{}}}*{young}]'1 :: {chance}", (i + 1) % species)
        }));
    }
    let mean = (PLACES * species * POPULATION) as f64;
    Model {
        description: format!("{species} species branch in {PLACES} environments, {steps} times"),
        family: Family::Probabilistic,
        statements,
        halts: false,
        steps,
        membranes: 3 * PLACES + 1,
        result: Known::Total { mean, deviation: (mean * steps as f64 / 2.0).sqrt() },
    }
}
