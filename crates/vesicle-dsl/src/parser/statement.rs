//! Single statements. A block's opening and its `}` are statements of their own, so that
//! membranes nest without recursion.

use nom::Parser;
use nom::sequence::{preceded, terminated};
use vesicle_model::{
    Alphabet, Body, Charge, Choice, Claim, Definition, Environment, Expr, Function, Group, Label,
    Membrane, Mode, Name, ObjectType, Objects, Parameter, Part, Priorities, Priority, Rule,
    RuleSet, TypeExpr,
};

use super::claim::claim;
use super::expression::{expression, generator, variable};
use super::input::{
    Expected, Input, Parsed, clause, keyword, name, one_of, separated, subscripts, token, until,
};
use super::multiset::{as_charge, charge, label, objects};
use super::rule::{priority, rule};
use crate::lexer::Kind;
use crate::spelling::{CHOICES, ELEMENTS, KEYWORDS, MODES, PRIORITIES, opens_objects, unquote};

pub enum Statement {
    Setting(Setting),
    Definition(Definition),
    Group(Group),
    Alphabet(Alphabet),
    /// Up to the `{`; the part is still empty.
    Open(Part),
    Close,
    Charge(Charge),
    Objects(Objects),
    Supply(Objects),
    Rule(Rule),
    Priority(Priority),
    Claim(Box<Claim>),
}

/// What a file may say only once.
pub enum Setting {
    Name(Name),
    Mode(Mode),
    Priorities(Priorities),
    Choice(Choice),
    Phases(Vec<Name>),
    HaltAfter(Expr),
    Output(Label),
}

pub fn statement(input: Input<'_>) -> Parsed<'_, Statement> {
    let (rest, statement) = match input.peek().kind {
        Kind::CloseBrace => return Ok((input.skip(1), Statement::Close)),
        _ if at_keyword(input) => keyword_statement(input)?,
        Kind::Word | Kind::Quoted | Kind::OpenParen | Kind::At | Kind::Arrow | Kind::Int => {
            rule.map(Statement::Rule).parse(input)?
        }
        _ => return input.expected(Expected::Statement),
    };
    let (rest, ()) = token(match statement {
        Statement::Open(_) => Kind::OpenBrace,
        _ => Kind::Semicolon,
    })(rest)?;
    Ok((rest, statement))
}

/// Whether the first word says what the statement is, rather than naming a rule or an object.
pub fn at_keyword(input: Input<'_>) -> bool {
    let (first, second) = (input.peek(), input.nth(1));
    if !KEYWORDS.contains(&first.text) || second.kind == Kind::Colon {
        return false;
    }
    if opens_objects(first.text) && second.is_name() || as_charge(second).is_some() {
        return true;
    }
    let decisive = input.tokens[1..]
        .iter()
        .find(|token| token.starts_line || matches!(token.kind, Kind::Arrow | Kind::OpenBrace));
    decisive.is_none_or(|token| token.kind != Kind::Arrow)
}

fn keyword_statement(input: Input<'_>) -> Parsed<'_, Statement> {
    let (word, next) = (input.peek().text, input.skip(1));
    let (rest, mut statement) = match word {
        "env" | "membrane" | "cell" | "rules" => opening(next, word).map(wrap(Statement::Open)),
        "param" | "let" | "require" | "fn" | "object" => {
            definition(next, word).map(wrap(Statement::Definition))
        }
        "group" => (name, token(Kind::Colon), expression)
            .map(|(name, (), bound)| Statement::Group(Group { name, bound }))
            .parse(next),
        "alphabet" => (name, token(Kind::Colon), objects)
            .map(|(name, (), objects)| Statement::Alphabet(Alphabet { name, objects }))
            .parse(next),
        "charge" => charge.map(Statement::Charge).parse(next),
        "objects" => objects.map(Statement::Objects).parse(next),
        "supply" => objects.map(Statement::Supply).parse(next),
        "priority" => priority.map(Statement::Priority).parse(next),
        "claim" => claim.map(Box::new).map(Statement::Claim).parse(next),
        _ => setting(next, word).map(wrap(Statement::Setting)),
    }?;
    if let Statement::Objects(Objects { span, .. })
    | Statement::Supply(Objects { span, .. })
    | Statement::Priority(Priority { span, .. }) = &mut statement
    {
        *span = rest.since(input);
    }
    Ok((rest, statement))
}

fn wrap<I, T>(variant: fn(T) -> Statement) -> impl Fn((I, T)) -> (I, Statement) {
    move |(rest, value)| (rest, variant(value))
}

fn setting<'a>(input: Input<'a>, word: &str) -> Parsed<'a, Setting> {
    match word {
        "system" => name.map(Setting::Name).parse(input),
        "mode" => one_of(MODES).map(Setting::Mode).parse(input),
        "priorities" => one_of(PRIORITIES).map(Setting::Priorities).parse(input),
        "choice" => one_of(CHOICES).map(Setting::Choice).parse(input),
        "phases" => (separated(Kind::Comma, name).map(Setting::Phases)).parse(input),
        "halt" => preceded(keyword("after"), expression.map(Setting::HaltAfter)).parse(input),
        _ => label.map(Setting::Output).parse(input),
    }
}

fn opening<'a>(input: Input<'a>, word: &str) -> Parsed<'a, Part> {
    if word == "env" {
        return Ok((input, Part::Environment(Environment::default())));
    }
    let (rest, (label, generator)) = (label, generator).parse(input)?;
    let body = Body::default();
    let part = match word {
        "rules" => Part::Rules(RuleSet { label, generator, body }),
        _ => Part::Membrane(Membrane {
            cell: word == "cell",
            label,
            generator,
            charge: Charge::Neutral,
            objects: Vec::new(),
            body,
            children: Vec::new(),
        }),
    };
    Ok((rest, part))
}

fn definition<'a>(input: Input<'a>, word: &str) -> Parsed<'a, Definition> {
    let value = || preceded(token(Kind::Assign), expression);
    let typed = || preceded(token(Kind::Colon), type_expr);
    match word {
        "param" => (variable, typed(), clause(token(Kind::Assign), expression))
            .map(|(name, ty, default)| Definition::Parameter(Parameter { name, ty, default }))
            .parse(input),
        "let" => {
            (variable, value()).map(|(name, value)| Definition::Constant(name, value)).parse(input)
        }
        "require" => (expression, clause(keyword("else"), message))
            .map(|(condition, message)| Definition::Requirement(condition, message))
            .parse(input),
        "fn" => {
            let name = terminated(variable, token(Kind::OpenParen));
            let (rest, (name, parameters, body)) =
                (name, until(Kind::CloseParen, variable), value()).parse(input)?;
            let function = Function { name, parameters, body };
            Ok((rest, Definition::Function(function)))
        }
        _ => {
            let score = clause(keyword("scored"), preceded(keyword("by"), variable));
            (separated(Kind::Comma, name), typed(), score)
                .map(|(names, ty, score)| Definition::Object(ObjectType { names, ty, score }))
                .parse(input)
        }
    }
}

fn message(input: Input<'_>) -> Parsed<'_, String> {
    match input.at(Kind::Message) {
        true => Ok((input.skip(1), unquote(input.peek().text))),
        false => input.expected(Expected::Token(Kind::Message)),
    }
}

pub fn type_expr(input: Input<'_>) -> Parsed<'_, TypeExpr> {
    let (rest, (element, dimensions)) = (one_of(ELEMENTS), subscripts(expression)).parse(input)?;
    let ty = TypeExpr { element, dimensions, span: rest.since(input) };
    Ok((rest, ty))
}
