//! Runs a script in one reading: its statements, within a limit on work.

mod arithmetic;
mod building;
mod calls;
mod expression;
mod filling;
mod functions;
mod given;
mod loops;
mod variables;

use hashbrown::HashMap;
use rand::SeedableRng;
use smallvec::SmallVec;
use vesicle_model::{Diagnostic, Span};
use vesicle_values::{Arguments, Rng};

use crate::arena::Slice;
use crate::dialect::{Difference, Reading};
use crate::ground::{Ground, LabelId};
use crate::names::{Names, Set};
use crate::report::{Fallible, Warnings};
use crate::syntax::{Statement, Syntax};
use crate::with_stack;
use arithmetic::Value;
use variables::Variables;

/// The most statements and operands that a script may evaluate.
const WORK_LIMIT: u64 = vesicle_model::work_limit(100_000_000);

/// What a run leaves.
pub struct Outcome {
    pub ground: Ground,
    /// The script's, and the strings that the run made.
    pub names: Names,
    pub warnings: Warnings,
    /// Where the other reading would have gone another way, if this one is P-Lingua 4's.
    pub differences: Set<(Difference, Span)>,
    pub is_random: bool,
}

struct Interpreter<'a> {
    syntax: &'a Syntax,
    reading: Reading,
    out: Outcome,
    variables: Variables,
    rng: Rng,
    work: u64,
    /// The loops that are running, with their turns so far.
    loops: Vec<(Span, u64)>,
    called: Set<Span>,
    /// The nodes of the tree with each label.
    labelled: HashMap<LabelId, SmallVec<[usize; 2]>>,
    /// For each object, where it last stood in a multiset.
    slots: Vec<u32>,
}

/// The value of a `return`, on its way out of a module.
type Flow = Option<Value>;

/// An error is never empty.
pub fn run(
    syntax: &Syntax,
    arguments: &Arguments,
    reading: Reading,
    seed: u64,
) -> Result<Outcome, Vec<Diagnostic>> {
    let mut interpreter = Interpreter {
        syntax,
        reading,
        out: Outcome {
            ground: Ground::with_room_for(syntax),
            names: syntax.names.clone(),
            warnings: syntax.warnings.clone(),
            differences: Set::default(),
            is_random: false,
        },
        variables: Variables::default(),
        rng: Rng::seed_from_u64(seed),
        work: 0,
        loops: Vec::new(),
        called: Set::default(),
        labelled: HashMap::new(),
        slots: Vec::new(),
    };
    let ran = interpreter.give(arguments).and_then(|()| interpreter.script());
    // Any other fault may only follow from a missing value.
    let missing = interpreter.missing();
    let mut faults = match ran {
        Err(fault) if missing.is_none() => return Err(vec![*fault]),
        _ => interpreter.unread_arguments(),
    };
    faults.extend(missing);
    if faults.is_empty() { Ok(interpreter.out) } else { Err(faults) }
}

#[cold]
fn past_limit<T>(span: Span, limit: usize, what: &str) -> Fallible<T> {
    Err(Diagnostic::limit(span, format!("a script may make at most {limit} {what}"))
        .hint("a `.psys` file has no such limit, since its schemas are never written out")
        .into())
}

impl Interpreter<'_> {
    fn block(&mut self, statements: Slice<Statement>) -> Fallible<Flow> {
        for &statement in &self.syntax.statements[statements] {
            if let returned @ Some(_) = self.execute(statement)? {
                return Ok(returned);
            }
        }
        Ok(None)
    }

    fn execute(&mut self, statement: Statement) -> Fallible<Flow> {
        let Syntax { exprs, statements, rules, fillings, includes, .. } = self.syntax;
        self.work += 1;
        match statement {
            Statement::Evaluate(expr) => _ = self.evaluate(&exprs[expr])?,
            Statement::Rule(rule) => self.add_rule(&rules[rule])?,
            Statement::Fill(filling) => self.fill(&fillings[filling])?,
            Statement::Block(block) => return self.block(block),
            Statement::Include(number) => {
                let include = &includes[number as usize];
                self.spend(include.span)?;
                return with_stack(|| self.block(include.body));
            }
            Statement::Stretch(number) => {
                let (whole, stretch) = (self.syntax, &self.syntax.stretches[number as usize]);
                self.syntax = stretch;
                let ran = self.block(stretch.globals);
                self.syntax = whole;
                return ran;
            }
            Statement::Iterate(body, iteration) => {
                return self.iterate(iteration, &mut |this| this.execute(statements[body]));
            }
            Statement::If(condition, then, otherwise) => {
                let branch = if self.holds(&exprs[condition])? { Some(then) } else { otherwise };
                return branch.map_or(Ok(None), |branch| self.execute(statements[branch]));
            }
            Statement::Loop { condition, body, tests_first } => {
                let (condition, mut is_free) = (&exprs[condition], !tests_first);
                return self.repeat(
                    condition.span,
                    &mut |this| this.execute(statements[body]),
                    |this| Ok(std::mem::take(&mut is_free) || this.holds(condition)?),
                );
            }
            Statement::Return(value) => {
                let value = value.map(|value| self.evaluate(&exprs[value])).transpose()?;
                return Ok(value.or(Some(Value::Nothing)));
            }
        }
        Ok(None)
    }

    /// Every loop and call comes by here, so no script runs for ever.
    fn spend(&mut self, span: Span) -> Fallible<()> {
        self.work += 1;
        if self.work <= WORK_LIMIT {
            return Ok(());
        }
        let busiest = self.loops.iter().max_by_key(|(_, turns)| turns);
        let (span, what) = busiest.map_or((span, "call"), |&(span, _)| (span, "loop"));
        let message =
            format!("this {what} has not ended within the limit of {WORK_LIMIT} operations");
        Err(Diagnostic::limit(span, message)
            .hint("if it does end, write it as a schema in a `.psys` file")
            .into())
    }

    fn differ(&mut self, difference: Difference, span: Span) {
        // One place shows the cause, and ecological models have tens of thousands.
        const ENOUGH: usize = 64;
        if difference != Difference::Rounding || self.out.differences.len() < ENOUGH {
            self.out.differences.insert((difference, span));
        }
    }
}
