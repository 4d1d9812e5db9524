//! A script as written.

use hashbrown::{HashMap, HashSet};
use vesicle_model::{Charge, Diagnostic, Span};

use crate::arena::{Arena, Id, Slice};
use crate::dialect::Evidence;
use crate::names::{Family, Map, Names, Word};
use crate::report::Warnings;

#[derive(Default)]
pub struct Syntax {
    pub names: Names,
    pub exprs: Arena<Expr>,
    pub operations: Arena<Operation>,
    pub items: Arena<Item>,
    pub membranes: Arena<Membrane>,
    pub labels: Arena<Label>,
    pub ranges: Arena<Range>,
    pub iterations: Arena<Iteration>,
    pub features: Arena<Feature>,
    pub rules: Arena<Rule>,
    pub fillings: Arena<Filling>,
    pub statements: Arena<Statement>,
    /// The statements outside the modules of the first file.
    pub globals: Slice<Statement>,
    /// By name and number of parameters.
    pub modules: Map<Family, Module>,
    pub includes: Vec<Include>,
    /// Statements that were parsed ahead, as the globals of each. They use the names above.
    pub stretches: Vec<Syntax>,
    pub heading: Heading,
    /// `!name { ... }`: the shapes of rules in each group.
    pub groups: Map<Word, Vec<Rule>>,
    /// The variables that some expression reads.
    pub read: HashSet<Family>,
    /// The first place that gives each variable a value.
    pub bound: HashMap<Family, Binding>,
    pub evidence: Evidence,
    pub warnings: Warnings,
}

/// What a script says of its model.
#[derive(Clone, Default)]
pub struct Heading {
    /// `@model<name>`
    pub header: Option<(Word, Span)>,
    /// `@model(name) = ...;`
    pub models: Map<Word, Vec<Member>>,
    /// The start of the first file.
    pub start: Span,
}

#[derive(Clone, Copy)]
pub enum Binding {
    Global,
    Local(Span),
    Iterator(Span),
}

pub struct Module {
    pub span: Span,
    /// Variables.
    pub parameters: Slice<Expr>,
    /// P-Lingua 4 parses a module only when it is called, so real files have faulty ones.
    pub body: Result<Slice<Statement>, Diagnostic>,
}

pub struct Include {
    pub path: String,
    pub span: Span,
    pub in_module: bool,
    pub body: Slice<Statement>,
}

/// A part of a model's definition.
#[derive(Clone)]
pub enum Member {
    Group(Word, Span),
    /// `@n{...}`
    Bounded(Option<u64>, Vec<Member>),
}

#[derive(Clone, Copy)]
pub enum Statement {
    Evaluate(Id<Expr>),
    Rule(Id<Rule>),
    Fill(Id<Filling>),
    Block(Slice<Statement>),
    Iterate(Id<Statement>, Id<Iteration>),
    If(Id<Expr>, Id<Statement>, Option<Id<Statement>>),
    /// `while`, `do` and `for`; the condition's span stands for the loop.
    Loop {
        condition: Id<Expr>,
        body: Id<Statement>,
        tests_first: bool,
    },
    Return(Option<Id<Expr>>),
    Include(u32),
    Stretch(u32),
}

/// `: i < j <= n, 1 <= i <= n, i <> k`
#[derive(Clone, Copy)]
pub struct Iteration {
    /// Innermost first, as written.
    pub ranges: Slice<Range>,
    pub filters: Slice<Expr>,
}

#[derive(Clone, Copy)]
pub struct Range {
    pub variable: Word,
    /// The low and the high bound, each with whether it is left out.
    pub bounds: [(Expr, bool); 2],
    pub span: Span,
}

/// `@mu = ...`, `@ms(h) += ...` and their like.
#[derive(Clone, Copy)]
pub struct Filling {
    pub target: Target,
    pub address: Slice<Label>,
    pub adds: bool,
    pub contents: Contents,
    /// What stands before the `=`.
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    Structure,
    Objects,
    /// `@ms1` is 0 and `@ms2` is 1.
    Alphabet(u8),
    Supply,
}

/// The short form `[u --> v]'h` is stored as `[u]'h --> [v]`, with the charge on both sides.
#[derive(Clone, Copy)]
pub struct Rule {
    pub left: Contents,
    pub right: Contents,
    pub two_way: bool,
    pub features: Slice<Feature>,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub enum Feature {
    Priority(Id<Expr>),
    Probability(Id<Expr>),
    /// `@pattern="name"`
    Group(Id<Expr>),
}

/// One side of a rule, or the inside of a membrane.
#[derive(Clone, Copy, Default)]
#[repr(align(8))]
pub struct Contents {
    pub items: Slice<Item>,
    pub membranes: Slice<Membrane>,
}

#[derive(Clone, Copy)]
pub enum Item {
    Object {
        name: Word,
        indices: Slice<Expr>,
        count: Option<Id<Expr>>,
        span: Span,
    },
    /// `@d`
    Dissolve,
    /// `&{...}:{...}`
    Ranged(Contents, Id<Iteration>),
}

#[derive(Clone, Copy)]
pub struct Membrane {
    pub sign: Sign,
    pub contents: Contents,
    /// None, the label, or the label and its environment's.
    pub address: Slice<Label>,
    pub span: Span,
}

/// A charge, or in a shape a wildcard for one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Sign {
    Is(Charge),
    /// `?`
    Any,
    /// `?0` to `?9`
    Same(u8),
}

#[derive(Clone, Copy)]
pub enum Label {
    Named(Word, Slice<Expr>),
    /// A number, or `{expression}`.
    Computed(Id<Expr>),
    Number(u32),
}

#[derive(Clone, Copy)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub enum ExprKind {
    Int(i64),
    Real(f64),
    Text(Word),
    Variable(Word, Slice<Expr>),
    /// The name of a P-Lingua 4 function keeps its `@`.
    Call(Word, Slice<Expr>),
    Prefix(Prefix, Id<Expr>),
    /// Operands and operators in a row. They are grouped as they are evaluated, since the dialects
    /// give `^` different precedences.
    Chain(Id<Expr>, Slice<Operation>),
    Assign {
        target: Id<Expr>,
        operator: Option<Operator>,
        value: Id<Expr>,
        yields_old: bool,
    },
}

#[derive(Clone, Copy)]
pub struct Operation {
    pub operator: Operator,
    pub span: Span,
    pub operand: Expr,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Prefix {
    Negate,
    Not,
    Complement,
    ToInt,
    ToReal,
    ToText,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    /// A power or an exclusive or.
    Caret,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
    And,
    Or,
}

impl Operator {
    /// Whether it gives a truth value.
    pub fn is_logical(self) -> bool {
        use Operator::*;
        matches!(self, Less | LessOrEqual | Greater | GreaterOrEqual | Equal | NotEqual | And | Or)
    }

    pub fn is_bitwise(self) -> bool {
        use Operator::*;
        matches!(self, ShiftLeft | ShiftRight | BitAnd | BitOr)
    }

    /// C's, but for a power, which binds tightest.
    pub fn precedence(self, caret_is_power: bool) -> u8 {
        use Operator::*;
        match self {
            Or => 1,
            And => 2,
            BitOr => 3,
            Caret if caret_is_power => 11,
            Caret => 4,
            BitAnd => 5,
            Equal | NotEqual => 6,
            Less | LessOrEqual | Greater | GreaterOrEqual => 7,
            ShiftLeft | ShiftRight => 8,
            Add | Subtract => 9,
            Multiply | Divide | Remainder => 10,
        }
    }
}

impl Expr {
    /// That of a variable.
    pub fn family(&self) -> Option<Family> {
        match self.kind {
            ExprKind::Variable(name, indices) => Some((name, indices.len())),
            _ => None,
        }
    }
}
