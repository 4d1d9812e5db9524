//! Cuts text into tokens. It never fails: what is no token is left for the parser to explain.

use nom::branch::alt;
use nom::bytes::complete::{tag, take_till, take_until, take_while};
use nom::character::complete::{anychar, char, digit1, none_of, one_of};
use nom::combinator::{opt, recognize, rest, verify};
use nom::multi::many0_count;
use nom::sequence::preceded;
use nom::{IResult, Parser};
use vesicle_model::Span;

use crate::spelling::{continues_name, is_prime, normalize, starts_name};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A bare name or a keyword.
    Word,
    /// A name in back-quotes.
    Quoted,
    Int,
    Real,
    Message,
    Arrow,
    At,
    Caret,
    Colon,
    DoubleColon,
    Comma,
    Dots,
    Semicolon,
    Assign,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Plus,
    PlusPlus,
    Minus,
    Star,
    Slash,
    SlashSlash,
    Percent,
    OpenParen,
    CloseParen,
    OpenBracket,
    CloseBracket,
    OpenBrace,
    CloseBrace,
    /// A comment in another language's style.
    ForeignComment,
    /// A quote or back-quote with no partner on its line.
    Unclosed,
    /// A character that the language does not use.
    Stray,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
    /// Where the token before it ends.
    pub previous_end: u32,
    pub starts_line: bool,
    /// The white space before the first token of its line, in bytes.
    pub indent: u16,
}

impl Token<'_> {
    pub fn is(&self, keyword: &str) -> bool {
        self.kind == Kind::Word && self.text == keyword
    }

    pub fn is_name(&self) -> bool {
        matches!(self.kind, Kind::Word | Kind::Quoted)
    }

    pub fn is_lambda(&self) -> bool {
        self.is("lambda") || self.is("λ")
    }

    pub fn touches_previous(&self) -> bool {
        self.previous_end == self.span.start
    }

    /// Whether this is the `(` of a call or a value.
    pub fn opens_call(&self) -> bool {
        self.kind == Kind::OpenParen && self.touches_previous()
    }

    /// A token of no width right after the one before this, where something is missing.
    pub fn gap(&self, kind: Kind) -> Token<'static> {
        Token {
            kind,
            text: "",
            span: Span { start: self.previous_end, end: self.previous_end },
            ..*self
        }
    }
}

pub struct Lexer<'a> {
    rest: &'a str,
    /// The offset of `rest`.
    offset: u32,
    indent: u16,
    between_statements: bool,
}

impl<'a> Lexer<'a> {
    /// Spans count from `start`.
    pub fn new(text: &'a str, start: u32) -> Self {
        Lexer { rest: text, offset: start, indent: 0, between_statements: true }
    }

    /// The next token; [`Kind::End`] for ever once the text is used up.
    pub fn token(&mut self) -> Token<'a> {
        let previous_end = self.offset;
        let starts_line = self.skip_blanks();
        let (kind, length) = scan(self.rest, self.between_statements);
        let start = self.offset;
        let mut text = self.advance(length);
        if kind == Kind::Word && !text.is_ascii() && normalize(text) == "λ" {
            text = "λ";
        }
        if kind != Kind::ForeignComment {
            self.between_statements =
                matches!(kind, Kind::Semicolon | Kind::OpenBrace | Kind::CloseBrace);
        }
        Token {
            kind,
            text,
            span: Span { start, end: self.offset },
            previous_end,
            starts_line,
            indent: self.indent,
        }
    }

    fn advance(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        self.offset += length as u32;
        taken
    }

    /// Skips white space and comments, and says whether a line ended among them.
    fn skip_blanks(&mut self) -> bool {
        let mut line_start = None;
        while let Some(c) = self.rest.chars().next() {
            if c == '#' {
                self.advance(self.rest.find(ends_line).unwrap_or(self.rest.len()));
            } else if c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}') {
                self.advance(c.len_utf8());
                if ends_line(c) {
                    line_start = Some(self.offset);
                }
            } else {
                break;
            }
        }
        if let Some(start) = line_start {
            self.indent = u16::try_from(self.offset - start).unwrap_or(u16::MAX);
        }
        line_start.is_some()
    }
}

fn ends_line(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

type Scanned<'a, T = &'a str> = IResult<&'a str, T, ()>;

/// The kind and the length of the token at the start of `text`.
fn scan(text: &str, between_statements: bool) -> (Kind, usize) {
    let mut chars = text.chars();
    let Some(first) = chars.next() else {
        return (Kind::End, 0);
    };
    let after = chars.as_str();
    let as_kind = |kind, scanned: Scanned<'_>| scanned.ok().map(|(rest, _)| (kind, rest.len()));
    let unclosed = || as_kind(Kind::Unclosed, take_till(|c| c == ';' || ends_line(c))(after));
    let long = match first {
        '0'..='9' => number(text).ok().map(|(rest, kind)| (kind, rest.len())),
        '`' => as_kind(Kind::Quoted, quoted(after, '`')).or_else(unclosed),
        '"' => as_kind(Kind::Message, quoted(after, '"')).or_else(unclosed),
        '“' => as_kind(Kind::Message, quoted(after, '”')).or_else(unclosed),
        '/' if after.starts_with('*') => as_kind(Kind::ForeignComment, block_comment(after)),
        '/' | '%' if between_statements && (first == '%' || after.starts_with('/')) => {
            as_kind(Kind::ForeignComment, take_till(ends_line)(after))
        }
        _ if starts_name(first) => as_kind(Kind::Word, name_tail(after)),
        _ => None,
    };
    if let Some((kind, left)) = long {
        return (kind, text.len() - left);
    }
    match chars.next().and_then(|second| pair(first, second)) {
        Some(kind) => (kind, text.len() - chars.as_str().len()),
        None => (single(first), first.len_utf8()),
    }
}

fn name_tail(text: &str) -> Scanned<'_> {
    preceded(take_while(continues_name), take_while(is_prime)).parse(text)
}

fn digits(text: &str) -> Scanned<'_> {
    recognize((digit1, many0_count((char('_'), digit1)))).parse(text)
}

/// A point belongs to a number only before a digit, which keeps `1..n` a range.
fn number(text: &str) -> Scanned<'_, Kind> {
    let fraction = opt((char('.'), digits));
    let exponent = opt((one_of("eE"), opt(one_of("+-−")), digits));
    (digits, fraction, exponent)
        .map(|parts| match parts {
            (_, None, None) => Kind::Int,
            _ => Kind::Real,
        })
        .parse(text)
}

fn quoted(text: &str, closer: char) -> Scanned<'_> {
    let escape = preceded(char('\\'), none_of("\r\n"));
    let plain = verify(anychar, |&c| c != closer && c != '\n' && c != '\r');
    recognize((many0_count(alt((escape, plain))), char(closer))).parse(text)
}

fn block_comment(text: &str) -> Scanned<'_> {
    alt((preceded(take_until("*/"), tag("*/")), rest)).parse(text)
}

fn pair(first: char, second: char) -> Option<Kind> {
    Some(match (first, second) {
        ('-' | '−' | '–', '>') | ('−', '→') => Kind::Arrow,
        ('.', '.') => Kind::Dots,
        (':', ':') => Kind::DoubleColon,
        ('=', '=') => Kind::Equal,
        ('!', '=') => Kind::NotEqual,
        ('<', '=') => Kind::LessOrEqual,
        ('>', '=') => Kind::GreaterOrEqual,
        ('+', '+') => Kind::PlusPlus,
        ('/', '/') => Kind::SlashSlash,
        _ => return None,
    })
}

fn single(c: char) -> Kind {
    match c {
        '→' | '⟶' => Kind::Arrow,
        '@' => Kind::At,
        '^' => Kind::Caret,
        ':' => Kind::Colon,
        ',' => Kind::Comma,
        ';' => Kind::Semicolon,
        '=' => Kind::Assign,
        '≠' => Kind::NotEqual,
        '<' => Kind::Less,
        '≤' | '⩽' => Kind::LessOrEqual,
        '>' => Kind::Greater,
        '≥' | '⩾' => Kind::GreaterOrEqual,
        '+' => Kind::Plus,
        '-' | '−' | '–' => Kind::Minus,
        '*' | '∗' | '×' | '·' | '⋅' => Kind::Star,
        '/' => Kind::Slash,
        '%' => Kind::Percent,
        '(' => Kind::OpenParen,
        ')' => Kind::CloseParen,
        '[' => Kind::OpenBracket,
        ']' => Kind::CloseBracket,
        '{' => Kind::OpenBrace,
        '}' => Kind::CloseBrace,
        _ => Kind::Stray,
    }
}
