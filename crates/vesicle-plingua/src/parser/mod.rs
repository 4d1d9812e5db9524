//! One recursive-descent parser for the union of the dialects, which notes what belongs to only one.

mod ahead;
mod declaration;
mod directive;
mod expression;
mod rule;
mod statement;

use std::ops::Range;

use vesicle_model::{Diagnostic, SourceFile, Span};

use crate::NESTING_LIMIT;
use crate::arena::Slice;
use crate::dialect::Dialect;
use crate::lexer::{Kind, Lexer, Token};
use crate::names::Word;
use crate::report::{Fallible, advise, fail};
use crate::syntax::{Statement, Syntax};

struct Parser<'a, 's> {
    syntax: &'s mut Syntax,
    lexer: Lexer<'a>,
    token: Token,
    /// The span of the token before.
    last: Span,
    depth: usize,
    in_module: bool,
    in_shape: bool,
    /// The last comes first.
    guesses: Vec<ahead::Stretch>,
}

/// Adds a file's declarations to `syntax`, and returns its other statements.
pub fn parse(
    file: &SourceFile,
    syntax: &mut Syntax,
    in_module: bool,
) -> Fallible<Slice<Statement>> {
    let mut parser = Parser::new(file, 0..file.text.len(), syntax, in_module);
    parser.guesses = ahead::guess(file, &mut parser.syntax.names);
    let mut statements = Vec::new();
    while parser.token.kind != Kind::End {
        if in_module || !parser.declaration()? {
            statements.push(parser.next_statement()?);
        }
    }
    Ok(parser.syntax.statements.add_all(&statements))
}

impl<'a, 's> Parser<'a, 's> {
    fn new(
        file: &'a SourceFile,
        range: Range<usize>,
        syntax: &'s mut Syntax,
        in_module: bool,
    ) -> Self {
        let (last, mut lexer) = (file.span(range.start..range.start), Lexer::new(file, range));
        let (token, guesses) = (lexer.next(), Vec::new());
        Parser { syntax, lexer, token, last, depth: 0, in_module, in_shape: false, guesses }
    }

    /// The next of a list of statements, which may stand for many.
    fn next_statement(&mut self) -> Fallible<Statement> {
        self.parsed_ahead().map_or_else(|| self.statement(), Ok)
    }

    #[inline(never)]
    fn advance(&mut self) -> Span {
        self.last = self.token.span;
        self.token = self.lexer.next_in_place();
        self.last
    }

    /// The token after the current one.
    fn peek(&self) -> Token {
        self.lexer.clone().next()
    }

    fn text(&self) -> &'a str {
        self.lexer.text(self.token.span)
    }

    fn at(&self, mark: u8) -> bool {
        self.token.kind == Kind::Mark(mark)
    }

    fn accept(&mut self, kind: Kind) -> bool {
        let found = self.token.kind == kind;
        if found {
            self.advance();
        }
        found
    }

    fn eat(&mut self, mark: u8) -> bool {
        self.accept(Kind::Mark(mark))
    }

    #[inline]
    fn expect(&mut self, mark: u8) -> Fallible<()> {
        if self.eat(mark) { Ok(()) } else { self.missing(mark) }
    }

    #[cold]
    fn missing(&self, mark: u8) -> Fallible<()> {
        self.expected(&format!("`{}`", mark as char))
    }

    /// Takes `def`, `call` or `let`, which P-Lingua 4 allows in any letter case.
    fn keyword(&mut self, word: &str) -> bool {
        let found = self.text().eq_ignore_ascii_case(word) && self.peek().kind == Kind::Name;
        if found {
            if self.text() != word {
                self.shows(Dialect::Four);
            }
            self.advance();
        }
        found
    }

    #[inline(always)]
    fn name(&mut self, what: &str) -> Fallible<Word> {
        if self.token.kind != Kind::Name {
            return self.expected(what);
        }
        let word = self.syntax.names.intern(self.text());
        self.advance();
        Ok(word)
    }

    /// Notes that only one dialect allows the current token.
    fn shows(&mut self, dialect: Dialect) {
        self.syntax.evidence.note(dialect, self.token.span);
    }

    /// From `first` to the last token taken.
    fn since(&self, first: Span) -> Span {
        first.to(self.last)
    }

    /// Calls `each` for the items of a list with commas.
    fn commas(&mut self, mut each: impl FnMut(&mut Self) -> Fallible<()>) -> Fallible<()> {
        each(self)?;
        while self.eat(b',') {
            each(self)?;
        }
        Ok(())
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Fallible<T>) -> Fallible<T> {
        self.check_depth(self.depth)?;
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn check_depth(&self, depth: usize) -> Fallible<()> {
        if depth < NESTING_LIMIT {
            return Ok(());
        }
        let message = format!("this nests more than {NESTING_LIMIT} deep");
        Err(Diagnostic::limit(self.token.span, message)
            .hint("give parts of it to variables or modules")
            .into())
    }

    #[cold]
    fn expected<T>(&self, what: &str) -> Fallible<T> {
        let (span, text) = (self.token.span, self.text());
        match self.token.kind {
            Kind::UnclosedComment => {
                advise(span, "this comment is never closed", "end it with `*/`")
            }
            Kind::UnclosedText => fail(span, "this string is not closed on its line"),
            Kind::Foreign => {
                let code = text.chars().next().map_or(0, u32::from);
                let shown = text.escape_debug();
                fail(span, format!("P-Lingua has no character `{shown}` (U+{code:04X})"))
            }
            Kind::End => fail(self.last, format!("expected {what} after this, but the file ends")),
            // What is left out at the end of a line is missed there, and not on the next.
            _ if self.starts_line() && what == "`;`" => fail(self.last, "expected `;` after this"),
            _ => fail(span, format!("expected {what}, found `{text}`")),
        }
    }

    fn starts_line(&self) -> bool {
        let gap = Span { start: self.last.end, end: self.token.span.start };
        self.lexer.text(gap).contains(['\n', '\r'])
    }
}
