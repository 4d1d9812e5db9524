//! Finds where to go on after a statement that could not be read.

use vesicle_model::Diagnostic;

use super::assembly::Assembly;
use super::explain::explain;
use super::input::{Expected, Fault, Input};
use super::statement::statement;
use crate::lexer::{Kind, Token};

#[derive(Default)]
pub struct Recovery {
    /// Whether the last faulty statement stopped at a `;` in brackets, as `[1, 2; 3, 4]` does.
    in_brackets: bool,
}

impl Recovery {
    /// Reports the fault of the statement at `input`, and returns where the next begins.
    pub fn recover<'a>(
        &mut self,
        input: Input<'a>,
        fault: Fault<'a>,
        assembly: &mut Assembly,
    ) -> Input<'a> {
        let first = input.peek();
        if let Some(next) = unterminated(input, &fault) {
            let gap = next.peek().gap(Kind::Semicolon).span;
            let error = Diagnostic::error(gap, "expected `;` at the end of this statement");
            assembly.report(error.related(next.peek().span, "the next one begins here"));
            return next;
        }
        let is_remnant = self.in_brackets && (!first.starts_line || !first.is_name());
        if !is_remnant {
            assembly.report(explain(fault, input.tokens, "the end of the file"));
        }
        if first.kind == Kind::ForeignComment {
            return input.skip(1);
        }
        self.skip(input, assembly, is_remnant)
    }

    /// Skips past the next `;`, or to the `}` of the block, and enters the blocks opened on the way.
    fn skip<'a>(
        &mut self,
        mut input: Input<'a>,
        assembly: &mut Assembly,
        nested: bool,
    ) -> Input<'a> {
        let first = input.peek();
        let mut brackets = i32::from(nested);
        // For each open brace, whether it is a part of a rule rather than a block.
        let mut braces = Vec::new();
        let mut after_arrow = false;
        let mut previous = first;
        loop {
            let token = input.peek();
            match token.kind {
                Kind::End | Kind::Semicolon => break,
                Kind::CloseBrace if braces.pop().is_none() => break,
                Kind::OpenBrace => braces.push(
                    after_arrow && matches!(previous.text, "divide" | "separate" | "create" | "}"),
                ),
                Kind::Arrow => after_arrow = true,
                Kind::OpenBracket | Kind::OpenParen => brackets += 1,
                Kind::CloseBracket | Kind::CloseParen => brackets -= 1,
                _ => {}
            }
            (previous, input) = (token, input.skip(1));
        }
        for _ in braces.iter().filter(|&&in_rule| !in_rule) {
            if !assembly.is_abandoned() {
                assembly.open(None, first, first.span);
            }
        }
        self.in_brackets = brackets > 0;
        input.skip(input.at(Kind::Semicolon).into())
    }

    /// Notes that a statement was read.
    pub fn succeed(&mut self) {
        self.in_brackets = false;
    }
}

/// The start of the next statement, if the fault is that no `;` came before its line.
fn unterminated<'a>(input: Input<'a>, fault: &Fault<'a>) -> Option<Input<'a>> {
    let stuck = position(input, fault);
    let line = (1..=stuck).rfind(|&index| input.tokens[index].starts_line)?;
    let next = input.skip(line);
    let goes_on = match statement(next) {
        Ok(_) => !next.at(Kind::CloseBrace),
        Err(nom::Err::Error(later) | nom::Err::Failure(later)) => {
            position(input, &later) > stuck
                && matches!(later, Fault::Expected(Expected::Token(Kind::Semicolon), _))
        }
        Err(nom::Err::Incomplete(_)) => false,
    };
    let mut ended: Vec<Token<'_>> = input.tokens[..line].to_vec();
    ended.extend([Kind::Semicolon, Kind::End].map(|kind| next.peek().gap(kind)));
    (goes_on && statement(Input::new(&ended)).is_ok()).then_some(next)
}

/// The index of the token at fault.
fn position(input: Input<'_>, fault: &Fault<'_>) -> usize {
    match fault {
        Fault::Expected(_, rest) => input.tokens.len() - rest.len(),
        Fault::Explained(error) => (input.tokens)
            .partition_point(|token| token.span.start < error.span.start)
            .min(input.tokens.len() - 1),
    }
}
