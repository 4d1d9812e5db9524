//! The statements that start with `@`: includes, first contents and features.

use smol_str::StrExt;
use vesicle_model::{Diagnostic, Span};

use super::Parser;
use super::expression::unquoted;
use crate::arena::Slice;
use crate::dialect::Dialect;
use crate::lexer::Kind;
use crate::report::{Fallible, advise, fail};
use crate::syntax::{Filling, Include, Operator, Statement, Target};

impl Parser<'_, '_> {
    pub(super) fn include(&mut self) -> Fallible<Statement> {
        let first = self.advance();
        self.advance();
        self.shows(if self.at(b'(') { Dialect::Four } else { Dialect::Five });
        let is_parenthesized = self.eat(b'(');
        let opening = self.token.span;
        if self.accept(Kind::Operator(Operator::Less)) {
            while !self.accept(Kind::Operator(Operator::Greater)) {
                if self.token.kind == Kind::End || self.starts_line() {
                    return fail(opening, "this `<` is not closed on its line");
                }
                self.advance();
            }
        } else if !self.accept(Kind::Text) {
            return self.expected("a path in quotes");
        }
        let path = unquoted(self.lexer.text(self.since(opening))).trim().into();
        if is_parenthesized {
            self.expect(b')')?;
        }
        let (span, in_module) = (self.since(first), self.in_module);
        self.syntax.includes.push(Include { path, span, in_module, body: Slice::default() });
        Ok(Statement::Include(self.syntax.includes.len() as u32 - 1))
    }

    /// Any but an include.
    pub(super) fn directive(&mut self) -> Fallible<Statement> {
        let first = self.advance();
        let target = match self.text().to_ascii_lowercase_smolstr().as_str() {
            "mu" => Target::Structure,
            "ms" => Target::Objects,
            "ms1" => Target::Alphabet(0),
            "ms2" => Target::Alphabet(1),
            "msinfenv" => Target::Supply,
            _ => return self.system_feature(first),
        };
        if matches!(target, Target::Alphabet(_) | Target::Supply) {
            self.shows(Dialect::Four);
        }
        self.advance();
        let mut address = Slice::default();
        if target == Target::Objects || target == Target::Structure && self.at(b'(') {
            self.expect(b'(')?;
            address = self.address()?;
            self.expect(b')')?;
        }
        let span = self.since(first);
        let adds = match self.token.kind {
            Kind::Assign(None) => false,
            Kind::Assign(Some(Operator::Add)) => true,
            Kind::Assign(Some(Operator::Multiply)) if target == Target::Structure => {
                self.shows(Dialect::Four);
                true
            }
            _ => return self.expected("`=` or `+=`"),
        };
        self.advance();
        let contents = self.contents()?;
        let filling = Filling { target, address, adds, contents, span };
        Ok(Statement::Fill(self.syntax.fillings.add(filling)))
    }

    fn system_feature(&mut self, first: Span) -> Fallible<Statement> {
        let name = self.text();
        self.name("a name")?;
        let span = self.since(first);
        if self.in_module {
            let error = Diagnostic::error(span, format!("no statement starts with `@{name}`"));
            return Err(error.suggest(&format!("@{name}"), ["@mu", "@ms", "@include"]).into());
        }
        if self.token.kind == Kind::Operator(Operator::Less) {
            return advise(span, format!("`@{name}` is no header"), "write `@model<...>`");
        }
        self.shows(Dialect::Five);
        if self.at(b'(') {
            self.condition()?;
        }
        if self.accept(Kind::Assign(None)) {
            self.commas(|parser| parser.arithmetic().map(drop))?;
        }
        // Choice is random in any case.
        if name != "randomized" {
            self.ignore_feature(name, span);
        }
        Ok(self.sequence(&[]))
    }

    pub(super) fn ignore_feature(&mut self, name: &str, span: Span) {
        let message = || format!("the feature `@{name}` is ignored");
        self.syntax.warnings.add("ignored features", span, message);
    }
}
