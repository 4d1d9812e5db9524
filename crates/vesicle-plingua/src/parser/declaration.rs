//! What stands only outside modules: the header, modules, shapes and model definitions.

use vesicle_model::{Diagnostic, Severity, Span};

use super::Parser;
use crate::arena::Slice;
use crate::dialect::Dialect;
use crate::lexer::Kind;
use crate::report::{Fallible, fail};
use crate::standard;
use crate::syntax::{Binding, ExprKind, Member, Module, Operator, Statement};

impl Parser<'_, '_> {
    /// Whether there was one.
    pub(super) fn declaration(&mut self) -> Fallible<bool> {
        let first = self.token.span;
        if self.keyword("def") {
            self.module()?;
        } else if self.at(b'!') {
            self.group()?;
        } else if self.at(b'@') {
            match self.lexer.text(self.peek().span).to_ascii_lowercase().as_str() {
                "model" => {}
                "variant" => self.shows(Dialect::Four),
                _ => return Ok(false),
            }
            self.advance();
            self.advance();
            if self.at(b'(') { self.model()? } else { self.header(first)? }
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn header(&mut self, first: Span) -> Fallible<()> {
        if !self.accept(Kind::Operator(Operator::Less)) {
            return self.expected("`<`, as in `@model<transition>`");
        }
        let name = self.name("the name of a model")?;
        if !self.accept(Kind::Operator(Operator::Greater)) {
            return self.expected("`>`");
        }
        let span = self.since(first);
        let (earlier, place) = *self.syntax.heading.header.get_or_insert((name, span));
        if earlier != name {
            let error = Diagnostic::error(span, "a file has only one model");
            return Err(error.related(place, "this is the first").into());
        }
        // Such models have syntax of their own, so their name has to be the first complaint.
        standard::refuse(&self.syntax.names[name], span)?;
        if standard::find(&self.syntax.names[name]).is_some_and(|model| model.only_in_four) {
            self.syntax.evidence.note(Dialect::Four, span);
        }
        Ok(())
    }

    fn module(&mut self) -> Fallible<()> {
        let span = self.token.span;
        let name = self.name("the name of a module")?;
        let mut parameters = Vec::new();
        if self.eat(b'(') && !self.eat(b')') {
            self.commas(|parser| {
                let parameter = parser.variable("a parameter")?;
                if matches!(parameter.kind, ExprKind::Variable(_, indices) if !indices.is_empty()) {
                    parser.syntax.evidence.note(Dialect::Four, parameter.span);
                }
                parser.bind(parameter, Binding::Local(parameter.span));
                parameters.push(parameter);
                Ok(())
            })?;
            self.expect(b')')?;
        }
        let family = (name, parameters.len());
        let parameters = self.syntax.exprs.add_all(&parameters);
        let module = Module { span, parameters, body: self.module_body()? };
        if let Some(first) = self.syntax.modules.insert(family, module) {
            let message = format!("the module `{}` is defined twice", self.syntax.names[name]);
            return Err(Diagnostic::error(span, message).related(first.span, "first here").into());
        }
        Ok(())
    }

    /// A fault is kept for later if the module's end can be found all the same.
    fn module_body(&mut self) -> Fallible<Result<Slice<Statement>, Diagnostic>> {
        if !self.at(b'{') {
            return self.expected("`{`");
        }
        let (opening, includes) = ((self.lexer, self.token), self.syntax.includes.len());
        self.in_module = true;
        let body = self.block();
        self.in_module = false;
        let Err(fault) = body else { return body.map(Ok) };
        (self.lexer, self.token) = opening;
        self.syntax.includes.truncate(includes);
        let mut open = 0;
        while self.token.kind != Kind::End && fault.severity == Severity::Error {
            open += i32::from(self.at(b'{')) - i32::from(self.at(b'}'));
            self.advance();
            if open == 0 {
                match self.token.kind == Kind::End || self.text().eq_ignore_ascii_case("def") {
                    true => return Ok(Err(*fault)),
                    false => break,
                }
            }
        }
        Err(fault)
    }

    /// `!name { shape; ... }`
    fn group(&mut self) -> Fallible<()> {
        self.shows(Dialect::Five);
        self.advance();
        let name = self.name("the name of a group of rules")?;
        self.expect(b'{')?;
        self.in_shape = true;
        let mut shapes = Vec::new();
        while !self.eat(b'}') {
            shapes.push(self.rule()?);
            self.expect(b';')?;
        }
        self.in_shape = false;
        self.syntax.groups.entry(name).or_default().extend(shapes);
        Ok(())
    }

    /// `(name) = members;`
    fn model(&mut self) -> Fallible<()> {
        self.shows(Dialect::Five);
        self.advance();
        let span = self.token.span;
        let name = self.name("the name of a model")?;
        self.expect(b')')?;
        if !self.accept(Kind::Assign(None)) {
            return self.expected("`=`");
        }
        let members = self.members()?;
        if self.syntax.heading.models.insert(name, members).is_some() {
            return fail(span, format!("the model `{}` is defined twice", self.syntax.names[name]));
        }
        self.expect(b';')
    }

    fn members(&mut self) -> Fallible<Vec<Member>> {
        let mut members = Vec::new();
        self.commas(|parser| {
            if !parser.eat(b'@') {
                members.push(Member::Group(parser.name("a group of rules")?, parser.last));
                return Ok(());
            }
            let bound = match parser.token.kind {
                Kind::Integer => Some(parser.integer()? as u64),
                _ => None,
            };
            parser.expect(b'{')?;
            members.push(Member::Bounded(bound, parser.nested(Self::members)?));
            parser.expect(b'}')
        })?;
        Ok(members)
    }
}
