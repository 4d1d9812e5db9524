//! Turns a fault into "expected this, found that".

use vesicle_model::Diagnostic;

use super::hints::Context;
use super::input::{Expected, Fault};
use crate::lexer::{Kind, Token};

/// Explains a fault in what begins with `tokens`; `end` is what to call the end of the text.
pub fn explain(fault: Fault<'_>, tokens: &[Token<'_>], end: &str) -> Diagnostic {
    let (expected, rest) = match fault {
        Fault::Explained(error) => return *error,
        Fault::Expected(expected, rest) => (expected, rest),
    };
    let context = Context { expected, before: &tokens[..tokens.len() - rest.len()], rest };
    if let Some(error) = context.misspelled_keyword() {
        return error;
    }
    let found = &rest[0];
    let mut error = match found.kind {
        Kind::Unclosed => {
            return Diagnostic::error(found.span, "this quote is not closed on its line");
        }
        Kind::ForeignComment => {
            return Diagnostic::error(found.span, "this is not how a comment is written")
                .hint("a comment starts with `#` and runs to the end of the line");
        }
        _ => mismatch(&describe(expected, end), found, end),
    };
    if let Expected::Token(closer) = expected {
        if closer == Kind::Semicolon && found.kind == Kind::CloseBrace {
            error.span = found.gap(closer).span;
        }
        if matches!(closer, Kind::CloseParen | Kind::CloseBracket | Kind::CloseBrace)
            && let Some(opener) = context.opener()
        {
            let note = format!("to close this `{}`", context.before[opener].text);
            error = error.related(context.before[opener].span, note);
        }
    }
    error.hints.extend(context.hint());
    error
}

/// A word that is not among those allowed.
pub fn none_of(words: &[&str], found: &Token<'_>) -> Diagnostic {
    let mut listed = format!("`{}`", words.join("`, `"));
    if let Some(last) = listed.rfind(',') {
        listed.replace_range(last..=last, " or");
    }
    mismatch(&listed, found, "nothing").suggest(found.text, words.iter().copied())
}

fn mismatch(expected: &str, found: &Token<'_>, end: &str) -> Diagnostic {
    let (span, text) = (found.span, found.text);
    let (span, found) = match (found.kind, text.chars().next()) {
        (Kind::End, _) => (found.gap(Kind::End).span, end.to_owned()),
        (Kind::Stray, Some(c)) if !c.is_ascii_graphic() => {
            (span, format!("`{}` (U+{:04X})", c.escape_debug(), c as u32))
        }
        _ if text.chars().count() > 40 => {
            let start: String = text.chars().take(40).collect();
            (span, format!("`{start}...`"))
        }
        (Kind::Quoted, _) => (span, text.to_owned()),
        _ => (span, format!("`{text}`")),
    };
    Diagnostic::error(span, format!("expected {expected}, found {found}"))
}

fn describe(expected: Expected, end: &str) -> String {
    String::from(match expected {
        Expected::Keyword(word) => return format!("`{word}`"),
        Expected::Object => "an object or `lambda`",
        Expected::Expression => "an expression",
        Expected::Count => "a count",
        Expected::Variable => "a name",
        Expected::Statement => "a statement",
        Expected::Other(what) => what,
        Expected::Token(kind) => match kind {
            Kind::Arrow => "`->`",
            Kind::Assign => "`=`",
            Kind::Colon => "`:`",
            Kind::DoubleColon => "`::`",
            Kind::Comma => "`,`",
            Kind::Dots => "`..`",
            Kind::Greater => "`>`",
            Kind::Semicolon => "`;`",
            Kind::Slash => "`/`",
            Kind::OpenParen => "`(`",
            Kind::CloseParen => "`)`",
            Kind::CloseBracket => "`]`",
            Kind::OpenBrace => "`{`",
            Kind::CloseBrace => "`}`",
            Kind::Message => "a message in double quotes",
            Kind::End => end,
            _ => "something else",
        },
    })
}
