//! The stream of tokens that the grammar reads, its error type and the smallest parsers.

use nom::combinator::{cut, opt};
use nom::error::{ErrorKind, ParseError};
use nom::sequence::preceded;
use nom::{IResult, Parser};
use vesicle_model::{Diagnostic, Name, Span};

use crate::lexer::{Kind, Token};
use crate::spelling::{normalize, unquote};

#[derive(Clone, Copy)]
pub struct Input<'a> {
    /// The last is [`Kind::End`], and is never consumed.
    pub tokens: &'a [Token<'a>],
    /// How many expressions are open around this place.
    pub depth: u16,
    /// The depth of the deepest node read so far in the innermost of them.
    pub deepest: u16,
}

impl<'a> Input<'a> {
    pub fn new(tokens: &'a [Token<'a>]) -> Self {
        Input { tokens, depth: 0, deepest: 0 }
    }

    pub fn peek(self) -> &'a Token<'a> {
        &self.tokens[0]
    }

    pub fn nth(self, n: usize) -> &'a Token<'a> {
        self.skip(n).peek()
    }

    pub fn at(self, kind: Kind) -> bool {
        self.peek().kind == kind
    }

    pub fn skip(self, n: usize) -> Self {
        Input { tokens: &self.tokens[n.min(self.tokens.len() - 1)..], ..self }
    }

    /// The span of what was read since `start`.
    pub fn since(self, start: Input<'_>) -> Span {
        Span { start: start.peek().span.start, end: self.peek().previous_end }
    }

    pub fn expected<T>(self, what: Expected) -> Parsed<'a, T> {
        Err(nom::Err::Error(Fault::Expected(what, self.tokens)))
    }
}

/// What would have been right.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Expected {
    Token(Kind),
    Keyword(&'static str),
    Object,
    Expression,
    Count,
    Variable,
    Statement,
    Other(&'static str),
}

/// Why a parser stopped. The common kind becomes a message only if nothing else fits.
pub enum Fault<'a> {
    Expected(Expected, &'a [Token<'a>]),
    Explained(Box<Diagnostic>),
}

impl<'a> ParseError<Input<'a>> for Fault<'a> {
    fn from_error_kind(input: Input<'a>, _: ErrorKind) -> Self {
        Fault::Expected(Expected::Other("something else"), input.tokens)
    }

    fn append(_: Input<'a>, _: ErrorKind, other: Self) -> Self {
        other
    }
}

pub type Parsed<'a, T> = IResult<Input<'a>, T, Fault<'a>>;

/// A parser of tokens that yields a `T`.
pub trait Grammar<'a, T>: Parser<Input<'a>, Output = T, Error = Fault<'a>> {}

impl<'a, T, P: Parser<Input<'a>, Output = T, Error = Fault<'a>>> Grammar<'a, T> for P {}

pub fn fail<'a, T>(diagnostic: Diagnostic) -> Parsed<'a, T> {
    Err(nom::Err::Failure(Fault::Explained(Box::new(diagnostic))))
}

pub fn token<'a>(kind: Kind) -> impl Fn(Input<'a>) -> Parsed<'a, ()> {
    move |input| match input.at(kind) {
        true => Ok((input.skip(1), ())),
        false => input.expected(Expected::Token(kind)),
    }
}

pub fn keyword<'a>(word: &'static str) -> impl Fn(Input<'a>) -> Parsed<'a, ()> {
    move |input| match input.peek().is(word) {
        true => Ok((input.skip(1), ())),
        false => input.expected(Expected::Keyword(word)),
    }
}

/// The next token as a name, whatever its kind.
pub fn take_name(input: Input<'_>) -> (Input<'_>, Name) {
    let token = input.peek();
    let text = match token.kind {
        Kind::Quoted => unquote(token.text).into(),
        _ => normalize(token.text),
    };
    let span = token.span;
    (input.skip(1), Name { text, span })
}

/// A name where no word is reserved.
pub fn name(input: Input<'_>) -> Parsed<'_, Name> {
    match input.peek().is_name() {
        true => Ok(take_name(input)),
        false => input.expected(Expected::Other("a name")),
    }
}

/// One word of a fixed list.
pub fn one_of<'a, T: Copy>(
    words: &'static [(&'static str, T)],
) -> impl Fn(Input<'a>) -> Parsed<'a, T> {
    move |input| match words.iter().find(|(word, _)| input.peek().is(word)) {
        Some(&(_, value)) => Ok((input.skip(1), value)),
        None => {
            let words: Vec<_> = words.iter().map(|&(word, _)| word).collect();
            fail(super::explain::none_of(&words, input.peek()))
        }
    }
}

/// An optional clause, whose `body` must follow once its `lead` is there.
pub fn clause<'a, T>(
    lead: impl Grammar<'a, ()>,
    body: impl Grammar<'a, T>,
) -> impl Grammar<'a, Option<T>> {
    opt(preceded(lead, cut(body)))
}

/// Pushes without the spare room that a short list would reserve: most have one element or two.
pub fn push<T>(list: &mut Vec<T>, element: T) {
    if list.len() < 2 {
        list.reserve_exact(1);
    }
    list.push(element);
}

/// One or more elements with a `separator` between them.
pub fn separated<'a, T>(
    separator: Kind,
    mut element: impl Grammar<'a, T>,
) -> impl FnMut(Input<'a>) -> Parsed<'a, Vec<T>> {
    move |mut input| {
        let mut elements = Vec::new();
        loop {
            let (rest, next) = element.parse(input)?;
            push(&mut elements, next);
            if !rest.at(separator) {
                return Ok((rest, elements));
            }
            input = rest.skip(1);
        }
    }
}

/// Any number of elements with commas between them and perhaps after them, and then `closer`.
pub fn until<'a, T>(
    closer: Kind,
    mut element: impl Grammar<'a, T>,
) -> impl FnMut(Input<'a>) -> Parsed<'a, Vec<T>> {
    move |mut input| {
        let mut elements = Vec::new();
        while !input.at(closer) {
            let (rest, next) = element.parse(input)?;
            push(&mut elements, next);
            input = match rest.peek().kind {
                Kind::Comma => rest.skip(1),
                kind if kind == closer => rest,
                _ => return rest.expected(Expected::Token(closer)),
            };
        }
        Ok((input.skip(1), elements))
    }
}

/// `[x, y]`, or nothing.
pub fn subscripts<'a, T>(element: impl Grammar<'a, T>) -> impl Grammar<'a, Vec<T>> {
    let inside = (separated(Kind::Comma, element), token(Kind::CloseBracket));
    clause(token(Kind::OpenBracket), inside)
        .map(|inside| inside.map(|(elements, ())| elements).unwrap_or_default())
}
