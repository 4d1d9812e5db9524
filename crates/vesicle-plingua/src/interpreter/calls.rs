//! Finds modules and calls them, from `main` on.

use hashbrown::HashMap;
use vesicle_model::{Diagnostic, Span};

use super::{Interpreter, Value};
use crate::arena::Slice;
use crate::names::Word;
use crate::report::{Fallible, advise, listed};
use crate::syntax::{Expr, Module, Syntax};
use crate::with_stack;

/// A call takes about as long as this many operands.
const CALL_COST: u64 = 8;
const CALL_LIMIT: usize = 2000;

impl<'a> Interpreter<'a> {
    pub(super) fn script(&mut self) -> Fallible<()> {
        let syntax = self.syntax;
        let main = self.modules_named("main").min_by_key(|module| module.parameters.len());
        let Some(main) = main else {
            let hint = match syntax.modules.is_empty() {
                true => "a system is built in `def main() { ... }`".into(),
                false => format!("write one that calls its modules: {}", listed(self.signatures())),
            };
            let first = syntax.modules.first().map(|(_, module)| module.span);
            return advise(
                first.unwrap_or(syntax.heading.start),
                "this file has no module `main`",
                hint,
            );
        };
        self.block(syntax.globals)?;
        self.shapes()?;
        // The parameters of `main` are given from outside, like globals.
        let arguments = self.values(main.parameters)?;
        self.enter(main, &arguments, main.span)?;
        for (&(name, _), module) in &syntax.modules {
            if let (Err(fault), false) = (&module.body, self.called.contains(&module.span)) {
                let name = &syntax.names[name];
                let message = || format!("{}; `{name}` is never called", fault.message);
                self.out.warnings.add("faults in unused modules", fault.span, message);
            }
        }
        Ok(())
    }

    /// In any letter case, as in P-Lingua 4.
    pub(super) fn modules_named(&self, name: &str) -> impl Iterator<Item = &'a Module> {
        let Syntax { modules, names, .. } = self.syntax;
        let named = modules.iter().filter(|((word, _), _)| names[*word].eq_ignore_ascii_case(name));
        named.map(|(_, module)| module)
    }

    fn signatures(&self) -> impl Iterator<Item = String> {
        let Syntax { modules, names, exprs, .. } = self.syntax;
        modules.iter().map(move |(&(name, _), module)| {
            let parameters = exprs[module.parameters].iter().filter_map(|each| each.family());
            let parameters: Vec<_> = parameters.map(|each| names.spell_family(each)).collect();
            format!("{}({})", names[name], parameters.join(", "))
        })
    }

    pub(super) fn call(
        &mut self,
        name: Word,
        arguments: Slice<Expr>,
        span: Span,
    ) -> Fallible<Value> {
        self.work += CALL_COST;
        let arguments = self.values(arguments)?;
        if let Some(module) = self.syntax.modules.get(&(name, arguments.len())) {
            return self.enter(module, &arguments, span);
        }
        let (names, count) = (&self.syntax.names, arguments.len());
        let name = names[name].as_str();
        if let Some(value) = self.function(name, &arguments, span)? {
            return Ok(value);
        }
        let namesakes: Vec<&Module> = self.modules_named(name).collect();
        if let Some(module) = namesakes.iter().find(|module| module.parameters.len() == count) {
            return self.enter(module, &arguments, span);
        }
        Err(Box::new(match namesakes.first() {
            Some(module) => {
                let wanted = module.parameters.len();
                let noun = if wanted == 1 { "argument" } else { "arguments" };
                Diagnostic::error(span, format!("`{name}` takes {wanted} {noun}, not {count}"))
                    .related(module.span, "it is defined here")
            }
            None => {
                let known = self.syntax.modules.keys().map(|(name, _)| names[*name].as_str());
                let message = format!("no module or function `{name}` takes these arguments");
                Diagnostic::error(span, message).suggest(name, known)
            }
        }))
    }

    fn enter(&mut self, module: &Module, arguments: &[Value], span: Span) -> Fallible<Value> {
        let body = module.body.clone()?;
        if self.variables.frames.len() >= CALL_LIMIT {
            let error = Diagnostic::limit(span, format!("calls nest more than {CALL_LIMIT} deep"));
            return Err(error.hint("does this recursion end?").into());
        }
        self.spend(span)?;
        self.called.insert(module.span);
        let mut frame = HashMap::new();
        for (parameter, &value) in self.syntax.exprs[module.parameters].iter().zip(arguments) {
            frame.insert(self.variable_key(parameter)?.0, value);
        }
        self.variables.frames.push(frame);
        let returned = with_stack(|| self.block(body))?;
        self.variables.leave();
        Ok(returned.unwrap_or(Value::Nothing))
    }
}
