//! Expressions that read a configuration.

mod mentions;
mod pattern;
mod reading;
mod rewrite;

use std::sync::Arc;

use vesicle_engine::{Program, Simulation};
use vesicle_model::{Definition, Diagnostic, Expr, System};
use vesicle_values::{Arguments, Code, Scope, Type, Value};

use mentions::Families;
pub(crate) use pattern::{Labels, Objects, Written, index};
use reading::Reading;
use rewrite::{CLOCK, Rewriter};

/// What conditions may speak of: a compiled system's constants, functions, labels and objects.
pub struct Vocabulary {
    pub(crate) program: Arc<Program>,
    pub(crate) scope: Scope,
    families: Families,
    /// The file's functions, which hide readings of the same name.
    functions: Vec<smol_str::SmolStr>,
}

impl Vocabulary {
    /// `program` must be what the system and the arguments compile to.
    pub fn new(
        system: &System,
        arguments: &Arguments,
        program: Arc<Program>,
    ) -> Result<Self, Vec<Diagnostic>> {
        Self::with(system, &[], arguments, program)
    }

    /// `constants` follow the system's own definitions.
    pub(crate) fn with(
        system: &System,
        constants: &[Definition],
        arguments: &Arguments,
        program: Arc<Program>,
    ) -> Result<Self, Vec<Diagnostic>> {
        let mut arguments = arguments.clone();
        reading::register(&mut arguments);
        let functions = system.definitions.iter().filter_map(|definition| match definition {
            Definition::Function(function) => Some(function.name.text.clone()),
            _ => None,
        });
        Ok(Self {
            program,
            scope: Scope::new(&[&system.definitions, constants].concat(), &arguments)?,
            families: mentions::families(system),
            functions: functions.collect(),
        })
    }

    /// Compiles an expression that must be a bool.
    pub fn condition(&self, expr: &Expr) -> Result<Condition, Diagnostic> {
        let measure = self.measure(expr)?;
        check_bool(&measure.code, expr)?;
        Ok(Condition(measure))
    }

    pub(crate) fn measure(&self, expr: &Expr) -> Result<Measure, Diagnostic> {
        let mut rewriter = Rewriter::new(self);
        let mut expr = expr.clone();
        rewriter.rewrite(&mut expr)?;
        let code = self.scope.compile(&expr, &[(CLOCK, Type::INT)], false)?;
        Ok(Measure { code, readings: rewriter.readings, is_timed: rewriter.is_timed })
    }
}

pub(crate) fn check_bool(code: &Code, expr: &Expr) -> Result<(), Diagnostic> {
    if *code.ty() == Type::BOOL {
        return Ok(());
    }
    let message = format!("a condition must be true or false, but this is {}", code.ty());
    Err(Diagnostic::error(expr.span, message)
        .hint("compare it, as in `count(skin, a) > 0`, or reduce a list with `all` or `any`"))
}

/// An expression of any type over the readings of a configuration.
#[derive(Clone, Debug)]
pub(crate) struct Measure {
    pub code: Code,
    readings: Vec<Reading>,
    /// Whether it reads `steps`, which a configuration alone does not tell.
    pub is_timed: bool,
}

impl Measure {
    pub fn eval(&self, simulation: &Simulation, steps: u64) -> Result<Value, Diagnostic> {
        reading::looking_at(simulation, &self.readings, || self.code.eval(&[steps.into()], None))
    }
}

/// A test of a configuration, such as `count(skin, a) > 3 and steps < 10`.
#[derive(Clone, Debug)]
pub struct Condition(pub(crate) Measure);

impl Condition {
    /// Whether it is true of a simulation of the program that it was compiled for.
    pub fn holds(&self, simulation: &Simulation) -> Result<bool, Diagnostic> {
        self.holds_after(simulation, simulation.steps())
    }

    pub(crate) fn holds_after(&self, at: &Simulation, steps: u64) -> Result<bool, Diagnostic> {
        Ok(self.0.eval(at, steps)? == Value::Bool(true))
    }
}
