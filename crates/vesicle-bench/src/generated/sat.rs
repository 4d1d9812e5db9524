//! Systems that count the models of a formula, with a membrane for each assignment.

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::index::sample;
use rand::{RngExt, SeedableRng};

use super::{Family, Known, Model, holding};

/// A satisfiable 3-CNF with four clauses for each variable.
struct Formula {
    variables: u64,
    /// As bits: the variables of each clause, and the values that make it false.
    clauses: Vec<(u64, u64)>,
}

impl Formula {
    fn planted(variables: u64) -> Formula {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(variables);
        let hidden: u64 = rng.random();
        let clauses = std::iter::repeat_with(|| {
            let members: u64 = sample(&mut rng, variables as usize, 3).iter().map(|v| 1 << v).sum();
            (members, members & rng.random::<u64>())
        });
        let clauses = clauses.filter(|&(members, falsifying)| hidden & members != falsifying);
        Formula { variables, clauses: clauses.take(4 * variables as usize).collect() }
    }

    /// A `yes` in membrane 1 for each row of the truth table that is true.
    fn result(&self) -> Known {
        let holds = |row: &u64| self.clauses.iter().all(|&(members, not)| row & members != not);
        let models = (0..1 << self.variables).filter(holds).count();
        Known::Exactly([holding(1, "yes", models as u64)].into())
    }

    /// `c{j}, ` for each clause that holds if this variable, counted from 1, has this value.
    fn satisfied_by(&self, variable: u64, value: bool) -> String {
        let bit = 1 << (variable - 1);
        let clauses = self.clauses.iter().zip(1..);
        let satisfied =
            clauses.filter(|&(&(members, not), _)| members & bit != 0 && (not & bit != 0) != value);
        satisfied.map(|(_, j): (_, u32)| format!("c{{{j}}}, ")).collect()
    }
}

fn division(i: u64) -> String {
    format!("[v{{{i}}}]'2 --> [t{{{i}}}]'2 [f{{{i}}}]'2")
}

/// A variable costs a division and an evolution. A clause costs two steps: `c{1}` leaves, and the
/// others shift down while a `p` leaves. A membrane without `c{1}` stays idle for good.
pub fn active(n: u64) -> Model {
    let (formula, m) = (Formula::planted(n), 4 * n);
    let mut statements = vec!["@mu = [[]'2]'1".into(), format!("@ms(2) = v{{1}}, q{{1}}, p*{m}")];
    for i in 1..=n {
        statements.push(division(i));
        statements.extend([("t", true), ("f", false)].map(|(name, value)| {
            format!("[{name}{{{i}}} --> {}v{{{}}}]'2", formula.satisfied_by(i, value), i + 1)
        }));
    }
    statements.push(format!("[v{{{}}}]'2 --> +[]'2 w", n + 1));
    statements.extend(
        ["+[c{1}]'2 --> -[]'2 w", "-[p]'2 --> +[]'2 w", "-[c{1} --> #]'2"].map(String::from),
    );
    statements.extend((2..=m).map(|j| format!("-[c{{{j}}} --> c{{{}}}]'2", j - 1)));
    statements.extend((1..=m).map(|j| format!("-[q{{{j}}} --> q{{{}}}]'2", j + 1)));
    statements.push(format!("+[q{{{}}}]'2 --> []'2 yes", m + 1));
    Model {
        description: format!("SAT in 2^{n} active membranes, most of which go idle"),
        family: Family::Active,
        statements,
        halts: true,
        steps: 2 * n + 2 * m + 2,
        membranes: (1 << n) + 1,
        result: formula.result(),
    }
}

/// Cells trade truth values for clauses with the environment, and check one clause in a step.
pub fn tissue(n: u64) -> Model {
    let (formula, m) = (Formula::planted(n), 4 * n);
    let trade = |given: String, taken: String| format!("[{given}]'2 <--> [{taken}]'0");
    let clauses = (1..=m).map(|j| format!("c{{{j}}}, q{{{j}}}, "));
    let supply: String = clauses.chain((2..=n).map(|i| format!("v{{{i}}}, "))).collect();
    let mut statements =
        vec!["@mu = [[]'1 []'2]'0".into(), format!("@ms(0) = {supply}yes"), "@ms(2) = v{1}".into()];
    for i in 1..=n {
        let next = if i < n { format!("v{{{}}}", i + 1) } else { "q{1}".into() };
        statements.push(division(i));
        statements.extend([("t", true), ("f", false)].map(|(name, value)| {
            trade(format!("{name}{{{i}}}"), formula.satisfied_by(i, value) + &next)
        }));
    }
    for j in 1..=m {
        let next = if j < m { format!("q{{{}}}", j + 1) } else { "yes".into() };
        statements.push(trade(format!("q{{{j}}}, c{{{j}}}"), next));
    }
    statements.push("[yes]'2 <--> [#]'1".into());
    Model {
        description: format!("SAT in a tissue of 2^{n} cells"),
        family: Family::Tissue,
        statements,
        halts: true,
        steps: 2 * n + m + 1,
        membranes: (1 << n) + 1,
        result: formula.result(),
    }
}
