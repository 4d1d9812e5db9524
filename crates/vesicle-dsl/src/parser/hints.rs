//! Guesses what was meant, from the habits of papers and of other languages.

use vesicle_model::{Diagnostic, closest};

use super::input::{Expected, Input};
use super::statement::at_keyword;
use crate::lexer::{Kind, Token};
use crate::spelling::{
    KEYWORDS, is_prime, is_raised_or_lowered, reserved_in_expressions, reserved_in_multisets,
};

/// The keywords that start a clause of a rule.
pub const CLAUSE_KEYWORDS: &[&str] =
    &["if", "unless", "for", "when", "becomes", "dissolve", "divide", "separate", "create"];

/// The keywords inside a statement.
fn inner_keywords() -> impl Iterator<Item = &'static str> {
    let others = "lambda in where each all best once and or not then else let scored";
    CLAUSE_KEYWORDS.iter().copied().chain(others.split(' '))
}

const CLAUSE_ORDER: &str = "a rule's clauses come in this order: the products, one change of \
    structure, `becomes`, `when`, `if`, `unless`, `for`";
const RANGE: &str = "a generator is written `for i in 1..n, j in 1..m where i != j`";
const INDICES: &str = "indices go in square brackets, as in `a[i,j]`";
const COUNTS: &str = "copies are written with `^`, as in `a^3`";

/// The tokens around a fault.
pub struct Context<'a> {
    pub expected: Expected,
    /// From the start of the statement.
    pub before: &'a [Token<'a>],
    /// From the token at fault.
    pub rest: &'a [Token<'a>],
}

impl Context<'_> {
    /// The index of the innermost bracket that is still open.
    pub fn opener(&self) -> Option<usize> {
        let mut closed = 0;
        self.before.iter().rposition(|token| {
            match token.kind {
                Kind::CloseParen | Kind::CloseBracket | Kind::CloseBrace => closed += 1,
                Kind::OpenParen | Kind::OpenBracket | Kind::OpenBrace => closed -= 1,
                _ => {}
            }
            closed < 0
        })
    }

    /// A statement read as a rule, although it has no arrow and starts almost like another kind.
    pub fn misspelled_keyword(&self) -> Option<Diagnostic> {
        let first = self.before.first().filter(|first| first.kind == Kind::Word)?;
        let has_arrow = (self.before.iter().chain(self.rest))
            .take_while(|token| token.kind != Kind::OpenBrace)
            .any(|token| token.kind == Kind::Arrow);
        if self.expected != Expected::Token(Kind::Arrow) || has_arrow {
            return None;
        }
        let meant = match first.text {
            "parameter" => "param",
            "environment" => "env",
            "function" | "def" => "fn",
            "const" | "var" => "let",
            word => closest(word, KEYWORDS.iter().copied())?,
        };
        let message = format!("no statement starts with `{}`", first.text);
        Some(Diagnostic::error(first.span, message).hint(format!("did you mean `{meant}`?")))
    }

    pub fn hint(&self) -> Option<String> {
        self.letter_case()
            .or_else(|| self.habit().or_else(|| self.form()).map(String::from))
            .or_else(|| self.word())
    }

    fn has(&self, word: &str) -> bool {
        self.before.iter().any(|token| token.is(word))
    }

    /// A keyword in capitals is a name, so the fault shows only some tokens later.
    fn letter_case(&self) -> Option<String> {
        let recent = self.before.iter().rev().take(3);
        self.rest[..1].iter().chain(recent).find_map(|token| {
            let same = |word: &&str| token.text != *word && token.text.eq_ignore_ascii_case(word);
            let word = inner_keywords().find(same)?;
            Some(format!("keywords are in lower case: write `{word}`"))
        })
    }

    /// Whether the fault is among objects rather than in an expression or a declaration.
    fn in_multiset(&self) -> bool {
        let declares = self.before.first().is_some_and(|first| {
            KEYWORDS.contains(&first.text)
                && !matches!(first.text, "objects" | "supply" | "alphabet")
        });
        let in_expression = self.opener().is_some_and(|index| {
            self.before[index].kind == Kind::OpenBracket || self.before[index].touches_previous()
        });
        !declares && !in_expression && !self.has("for") && self.expected != Expected::Expression
    }

    /// Advice that the token at fault suggests.
    fn habit(&self) -> Option<&'static str> {
        let input = Input::new(self.rest);
        let (found, next) = (input.peek(), input.nth(1));
        let previous = self.before.last();
        let after = |kind| previous.is_some_and(|token| token.kind == kind);
        let wants = |kind| self.expected == Expected::Token(kind);
        let after_name = previous.is_some_and(Token::is_name);
        let in_value = self.opener().filter(|&index| {
            index > 0 && self.before[index].opens_call() && self.before[index - 1].is_name()
        });
        Some(match found.kind {
            Kind::Stray => return stray(found.text.chars().next()?),
            Kind::Greater if wants(Kind::Arrow) && self.before.len() == 1 && next.is_name() => {
                "an order among rules starts with `priority`, as in `priority r1 > r2;`"
            }
            Kind::Semicolon if wants(Kind::Greater) && (self.has("weak") || self.has("strong")) => {
                "the kind of priority is set at the top level, as in `priorities weak;`"
            }
            Kind::Semicolon | Kind::CloseParen
                if wants(Kind::Slash) && (self.has("out") || self.has("in")) =>
            {
                "in membrane h with parent p, `(u, out; v, in)` is written `(h, u / v, p)`"
            }
            Kind::Semicolon if wants(Kind::Colon) && self.has("object") => {
                "`objects` gives a membrane its contents; `object` declares one with a value"
            }
            Kind::Minus | Kind::Assign | Kind::Less | Kind::Greater | Kind::Equal
                if wants(Kind::Arrow) =>
            {
                "the arrow is `->` or `→`"
            }
            Kind::Greater if after(Kind::Arrow) => "the arrow is `->` or `→`",
            Kind::SlashSlash if !wants(Kind::Slash) => "a comment starts with `#`",
            Kind::Semicolon if wants(Kind::CloseBracket) => {
                "a table is a list of rows, as in `[[1, 2], [3, 4]]`"
            }
            Kind::Semicolon if self.expected == Expected::Statement => "remove this `;`",
            Kind::Star if after(Kind::Star) => "a power is written with `^`",
            Kind::Star if after(Kind::OpenBracket) || after(Kind::Comma) => {
                "`*` as an index needs `each`, as in `each D[i,*]`"
            }
            Kind::Colon if after(Kind::CloseBracket) && wants(Kind::Arrow) => {
                "a rule's name takes no indices: its `for` supplies them"
            }
            Kind::Colon
                if wants(Kind::Arrow) && !self.before.iter().any(|t| t.kind == Kind::Colon) =>
            {
                "a rule's name is one word, and comes before its tags and `once`"
            }
            Kind::OpenBrace if found.touches_previous() && after_name && self.in_multiset() => {
                INDICES
            }
            Kind::OpenBrace if self.expected == Expected::Count => {
                "a count that is more than a number or a name goes in parentheses: `a^(n + 1)`"
            }
            Kind::OpenBracket if self.expected == Expected::Statement => {
                "a rule goes inside `membrane h { ... }` or `rules h { ... }`, not in `[ ]`"
            }
            Kind::Comma if wants(Kind::CloseParen) && in_value.is_some() => {
                "a `(` that touches a name holds a value; put a space before a target: `b (c, out)`"
            }
            Kind::Assign if wants(Kind::Colon) && self.has("param") => return None,
            Kind::Assign if self.has("where") || self.has("require") || self.has("if") => {
                "equality is `==`"
            }
            Kind::Assign if self.before.iter().any(|token| token.kind == Kind::Assign) => {
                "equality is `==`"
            }
            Kind::Assign | Kind::Colon if self.before.len() == 1 && !self.has("let") => {
                "remove it: a keyword is followed directly by its value"
            }
            Kind::Arrow if wants(Kind::Semicolon) => "is a `;` missing before this rule?",
            Kind::Arrow | Kind::Slash | Kind::Comma if self.expected == Expected::Object => {
                "write `lambda` for no objects"
            }
            Kind::Word if found.is("if") && self.has("for") => "a generator filters with `where`",
            Kind::Word if found.is("for") && self.has("for") => RANGE,
            Kind::OpenParen if after_name && !self.in_multiset() && !found.touches_previous() => {
                "the `(` of a call touches the function's name"
            }
            _ if !self.in_multiset() || next.kind == Kind::Dots => return None,
            Kind::Star | Kind::Int if after_name || next.is_name() || next.kind == Kind::Int => {
                match previous.map(|token| token.text) {
                    Some("when" | "becomes") => "a charge is `+`, `-` or `0`",
                    _ => COUNTS,
                }
            }
            Kind::Comma | Kind::Plus
                if wants(Kind::Arrow)
                    || wants(Kind::Semicolon)
                    || wants(Kind::End) && after_name =>
            {
                "the objects of a multiset stand side by side, as in `a b^2`"
            }
            _ => return None,
        })
    }

    /// Advice that follows from what was expected.
    fn form(&self) -> Option<&'static str> {
        let found = &self.rest[0];
        let is_clause = CLAUSE_KEYWORDS.contains(&found.text) || found.kind == Kind::OpenParen;
        let is_rule = self.before.iter().any(|t| matches!(t.kind, Kind::Arrow | Kind::Slash));
        Some(match self.expected {
            Expected::Count => "a count is a whole number, a name, or an expression in parentheses",
            Expected::Keyword("in") | Expected::Token(Kind::Dots) if self.has("for") => RANGE,
            Expected::Token(Kind::Colon) if self.has("param") => {
                "a parameter needs a type, as in `param k: int = 3;`"
            }
            Expected::Token(Kind::Greater) => "the higher rule comes first: `priority a > b;`",
            Expected::Token(Kind::Slash) => {
                "an exchange is `(i, u / v, j)`; u or v may be `lambda`"
            }
            Expected::Token(Kind::Semicolon) if found.is("where") => RANGE,
            Expected::Token(Kind::Semicolon) if is_clause && is_rule => CLAUSE_ORDER,
            Expected::Token(Kind::Semicolon) if found.is_name() && self.has("dissolve") => {
                CLAUSE_ORDER
            }
            Expected::Token(Kind::CloseParen) if found.is("when") || found.is("becomes") => {
                "a place takes `when` on the left side of a rule, and `becomes` on the right"
            }
            Expected::Token(Kind::Arrow) if found.kind == Kind::Semicolon => {
                "a membrane's contents are declared with `objects`, as in `objects a b^2;`"
            }
            _ => return None,
        })
    }

    /// Advice on a word that is reserved, or nearly a keyword.
    fn word(&self) -> Option<String> {
        let found = &self.rest[0];
        let reserved = match self.expected {
            Expected::Variable => reserved_in_expressions(found.text),
            Expected::Object | Expected::Token(Kind::Arrow) => reserved_in_multisets(found.text),
            _ => false,
        };
        if reserved {
            return Some(format!(
                "`{}` is a keyword; to use it as a name, put it in back-quotes",
                found.text
            ));
        }
        let starts_statement = found.starts_line && at_keyword(Input::new(self.rest));
        if starts_statement || inner_keywords().any(|word| found.is(word)) {
            return None;
        }
        let meant = match self.expected {
            Expected::Keyword(word) => closest(found.text, [word]),
            _ => closest(found.text, inner_keywords().filter(|word| word.len() > 3)),
        };
        // `a -> b fro i in 1..n` reads as objects as far as the range.
        let meant = meant.or_else(|| {
            let [.., word, _, last] = self.before else {
                return None;
            };
            closest(word.text, ["for"]).filter(|_| last.is("in"))
        });
        Some(format!("did you mean `{}`?", meant?))
    }
}

fn stray(c: char) -> Option<&'static str> {
    Some(match c {
        '&' | '∧' => "write `and`",
        '|' | '∨' => "write `or` between conditions, and `if` before a rule's promoters",
        '!' | '¬' | '~' => "write `not` in a condition, and `unless` before a rule's inhibitors",
        '∈' => "write `in`",
        '…' => "a range is written `1..n`",
        '∅' => "the empty multiset is `lambda`",
        '⇒' | '⟹' | '↦' | '➔' | '➝' => "the arrow is `->` or `→`",
        '—' | '‐' | '‑' => "this is a dash; a minus is `-`",
        '.' => {
            "a real has digits on both sides of its point, and a name with a dot needs back-quotes"
        }
        '\0' | '\u{fffd}' => "save the file as UTF-8 text",
        '₀'..='ₜ' | 'ᵢ'..='ᵪ' | 'ⱼ' => INDICES,
        _ if is_raised_or_lowered(c) => COUNTS,
        _ if is_prime(c) => {
            "a prime goes right after the name, as in `a'[i]`; a message takes `\"`"
        }
        _ => return None,
    })
}
