//! Tokens of both dialects, made on demand. Typography from a PDF stands for what it looks like.

use vesicle_model::{SourceFile, Span};

use crate::syntax::Operator;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Name,
    Integer,
    Real,
    Text,
    /// `-->`
    Arrow,
    /// `->`, which only P-Lingua 5 has.
    ShortArrow,
    /// `<-->`, `<->`
    TwoWayArrow,
    Operator(Operator),
    /// `=`, `+=`, ...
    Assign(Option<Operator>),
    DoubleColon,
    /// Any other ASCII character.
    Mark(u8),
    Foreign,
    UnclosedComment,
    UnclosedText,
    End,
}

#[derive(Clone, Copy)]
pub struct Token {
    pub kind: Kind,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub struct Lexer<'a> {
    text: &'a str,
    start: u32,
    at: usize,
}

const DASHES: [char; 6] = ['-', '−', '–', '—', '‐', '‑'];
const RIGHT_ARROWS: [char; 2] = ['→', '⟶'];
const DOUBLE_QUOTES: [char; 3] = ['"', '“', '”'];

impl<'a> Lexer<'a> {
    pub fn new(file: &'a SourceFile, range: std::ops::Range<usize>) -> Self {
        Lexer { text: &file.text[..range.end], start: file.start, at: range.start }
    }

    /// Goes on from the end of a token.
    pub fn skip_past(&mut self, token: Span) {
        self.at = (token.end - self.start) as usize;
    }

    pub fn text(&self, span: Span) -> &'a str {
        &self.text[(span.start - self.start) as usize..(span.end - self.start) as usize]
    }

    /// What follows the last token.
    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn byte(&self, ahead: usize) -> u8 {
        self.text.as_bytes().get(self.at + ahead).copied().unwrap_or(0)
    }

    #[inline(never)]
    pub fn next(&mut self) -> Token {
        self.next_in_place()
    }

    /// As [`Self::next`], for the one caller that takes nearly every token.
    #[inline(always)]
    pub fn next_in_place(&mut self) -> Token {
        loop {
            while self.byte(0).is_ascii_whitespace() {
                self.at += 1;
            }
            let first = self.at as u32;
            let kind = match self.byte(0) {
                mark @ (b'[' | b']' | b'{' | b'}' | b',' | b';' | b'\'' | b'(' | b')') => {
                    self.take(1, Kind::Mark(mark))
                }
                b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' => self.name(1),
                b'0'..=b'9' => self.number(),
                b'*' if self.byte(1) != b'=' => self.take(1, Kind::Operator(Operator::Multiply)),
                b'-' if (self.byte(1), self.byte(2)) == (b'-', b'>') => self.take(3, Kind::Arrow),
                _ => match self.rare() {
                    Some(kind) => kind,
                    None => continue,
                },
            };
            let end = if kind == Kind::UnclosedComment { first + 2 } else { self.at as u32 };
            return Token { kind, span: Span { start: self.start + first, end: self.start + end } };
        }
    }

    fn take(&mut self, length: usize, kind: Kind) -> Kind {
        self.at += length;
        kind
    }

    fn skip_while(&mut self, wanted: impl Fn(u8) -> bool) {
        while wanted(self.byte(0)) {
            self.at += 1;
        }
    }

    #[inline]
    fn name(&mut self, first: usize) -> Kind {
        self.at += first;
        loop {
            self.skip_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'.');
            if self.byte(0).is_ascii() {
                return Kind::Name;
            }
            match self.rest().chars().next() {
                Some(letter) if letter.is_alphabetic() && letter != 'ˆ' => {
                    self.at += letter.len_utf8();
                }
                _ => return Kind::Name,
            }
        }
    }

    fn number(&mut self) -> Kind {
        if self.byte(0) == b'0' && self.byte(1) | 32 == b'x' && self.byte(2).is_ascii_hexdigit() {
            self.at += 2;
            self.skip_while(|byte| byte.is_ascii_hexdigit());
            return Kind::Integer;
        }
        let mut kind = Kind::Integer;
        self.skip_while(|byte| byte.is_ascii_digit());
        if self.byte(0) == b'.' {
            kind = self.take(1, Kind::Real);
            self.skip_while(|byte| byte.is_ascii_digit());
        }
        if self.byte(0) | 32 == b'e' {
            let exponent = &self.rest()[1..];
            let digits = exponent.strip_prefix(['+', '-', '−']).unwrap_or(exponent);
            if digits.starts_with(|digit: char| digit.is_ascii_digit()) {
                kind = self.take(self.rest().len() - digits.len(), Kind::Real);
                self.skip_while(|byte| byte.is_ascii_digit());
            }
        }
        kind
    }

    /// The length of the arrow that `text` starts with.
    fn arrow(text: &str) -> Option<usize> {
        let head = text.strip_prefix(DASHES).unwrap_or(text);
        let head = head.strip_prefix(DASHES).unwrap_or(head);
        let shafted = head.strip_prefix('>').filter(|_| head.len() < text.len());
        Some(text.len() - shafted.or(head.strip_prefix(RIGHT_ARROWS))?.len())
    }

    /// `None` after a comment or a space.
    #[inline(never)]
    fn rare(&mut self) -> Option<Kind> {
        let rest = self.rest();
        let Some(first) = rest.chars().next() else { return Some(Kind::End) };
        let after = &rest[first.len_utf8()..];
        if let Some(length) = Self::arrow(rest) {
            let kind = if rest.starts_with("->") { Kind::ShortArrow } else { Kind::Arrow };
            return Some(self.take(length, kind));
        }
        if let ('<' | '←', Some(length)) = (first, Self::arrow(after)) {
            return Some(self.take(first.len_utf8() + length, Kind::TwoWayArrow));
        }
        let kind = match (first, self.byte(1)) {
            ('/', b'*') => {
                let length = rest[2..].find("*/");
                self.at += length.map_or(rest.len(), |length| length + 4);
                return length.is_none().then_some(Kind::UnclosedComment);
            }
            ('/', b'/') => {
                self.at += rest.find(['\n', '\r']).unwrap_or(rest.len());
                return None;
            }
            _ if first.is_whitespace() || matches!(first, '\u{feff}' | '\u{200b}' | '\x1a') => {
                self.at += first.len_utf8();
                return None;
            }
            ('.', b'0'..=b'9') => return Some(self.number()),
            (':', b':') => return Some(self.take(2, Kind::DoubleColon)),
            _ if DOUBLE_QUOTES.contains(&first) => return Some(self.string(first)),
            ('‘' | '’' | '′' | '´' | '`', _) => Kind::Mark(b'\''),
            ('↔' | '⟷', _) => Kind::TwoWayArrow,
            ('λ', _) if !after.starts_with(char::is_alphanumeric) => Kind::Mark(b'#'),
            _ => match self.operator(first) {
                Some(kind) => return Some(kind),
                None if first == '=' => Kind::Assign(None),
                None if first.is_alphabetic() => return Some(self.name(first.len_utf8())),
                None if first.is_ascii_graphic() => Kind::Mark(first as u8),
                None => Kind::Foreign,
            },
        };
        Some(self.take(first.len_utf8(), kind))
    }

    fn operator(&mut self, first: char) -> Option<Kind> {
        use Operator::*;
        let single = first.len_utf8();
        let (operator, length) = match (first, self.byte(1)) {
            ('<', b'=') | ('=', b'<') => (LessOrEqual, 2),
            ('>', b'=') | ('=', b'>') => (GreaterOrEqual, 2),
            ('<', b'>') | ('!', b'=') => (NotEqual, 2),
            ('=', b'=') => (Equal, 2),
            ('<', b'<') => (ShiftLeft, 2),
            ('>', b'>') => (ShiftRight, 2),
            ('&', b'&') => (And, 2),
            ('|', b'|') => (Or, 2),
            ('<', _) => (Less, single),
            ('>', _) => (Greater, single),
            ('≤' | '⩽', _) => (LessOrEqual, single),
            ('≥' | '⩾', _) => (GreaterOrEqual, single),
            ('≠', _) => (NotEqual, single),
            ('+', _) => (Add, single),
            ('*' | '∗' | '×', _) => (Multiply, single),
            ('/', _) => (Divide, single),
            ('%', _) => (Remainder, single),
            ('^' | 'ˆ', _) => (Caret, single),
            ('&', _) => (BitAnd, single),
            ('|', _) => (BitOr, single),
            _ if DASHES.contains(&first) => (Subtract, single),
            _ => return None,
        };
        Some(match self.byte(length) == b'=' && !operator.is_logical() {
            true => self.take(length + 1, Kind::Assign(Some(operator))),
            false => self.take(length, Kind::Operator(operator)),
        })
    }

    fn string(&mut self, quote: char) -> Kind {
        self.at += quote.len_utf8();
        let mut escaped = false;
        for letter in self.rest().chars().take_while(|&letter| letter != '\n') {
            self.at += letter.len_utf8();
            if !escaped && (letter == '"' || quote != '"' && DOUBLE_QUOTES.contains(&letter)) {
                return Kind::Text;
            }
            escaped = !escaped && letter == '\\';
        }
        Kind::UnclosedText
    }
}

/// The start of a comment that runs on over the header into another comment.
pub fn comment_over_header(file: &SourceFile) -> Option<Span> {
    let header = file.text.find("@model")?;
    let (before, after) = file.text.split_at(header);
    let closed = before.rfind("*/").map_or(0, |end| end + 2);
    let start = closed + before[closed..].find("/*")?;
    after[..after.find("*/")?].contains("/*").then(|| file.span(start..start + 2))
}
