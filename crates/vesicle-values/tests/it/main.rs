//! The evaluator, driven through the language.

mod algorithms;
mod builtins;
mod definitions;
mod expressions;
mod objects;
mod random;

use rand::SeedableRng;
use vesicle_model::{Diagnostic, Expr, Sources};
use vesicle_values::{Arguments, Code, Rng, Scope, Type, Value};

/// Definitions, with the texts that their diagnostics point into.
struct File {
    sources: Sources,
    scope: Result<Scope, Vec<Diagnostic>>,
    rng: Rng,
}

impl File {
    fn new(definitions: &str) -> Self {
        Self::with(definitions, &Arguments::default())
    }

    fn with(definitions: &str, arguments: &Arguments) -> Self {
        let mut sources = Sources::default();
        let text = format!("{definitions}\nmembrane skin {{}}");
        let system = vesicle_dsl::parse(sources.add("test.psys", text)).unwrap();
        File {
            scope: Scope::new(&system.definitions, arguments),
            sources,
            rng: Rng::seed_from_u64(1),
        }
    }

    fn scope(&self) -> &Scope {
        self.scope.as_ref().unwrap()
    }

    fn parse(&mut self, text: &str) -> Expr {
        vesicle_dsl::parse_expression(self.sources.add("expression", text)).unwrap()
    }

    fn compile(&mut self, text: &str, locals: &[(&str, Type)]) -> Result<Code, Diagnostic> {
        let expr = self.parse(text);
        self.scope().compile(&expr, locals, true)
    }

    /// Evaluates with a local `one`, which the compiler cannot know to be 1.
    fn eval(&mut self, text: &str) -> Result<Value, Diagnostic> {
        self.compile(text, &[("one", Type::INT)])?.eval(&[1.into()], Some(&mut self.rng))
    }

    /// "message @ the text under it"
    fn placed(&self, diagnostic: &Diagnostic) -> String {
        format!(
            "{} @ {}",
            diagnostic.message,
            self.sources.text(diagnostic.span).unwrap_or_default()
        )
    }

    fn errors(&self) -> Vec<String> {
        self.scope.as_ref().unwrap_err().iter().map(|error| self.placed(error)).collect()
    }

    /// Each line is `expression => value`, or `expression => message @ place`.
    #[track_caller]
    fn check(&mut self, cases: &str) {
        let mut wrong = Vec::new();
        for case in cases.lines().map(str::trim).filter(|line| !line.is_empty()) {
            let (text, expected) = case.split_once(" => ").unwrap();
            let found = match self.eval(text) {
                Ok(value) => value.to_string(),
                Err(error) => self.placed(&error),
            };
            if found != expected {
                wrong.push(format!("{case}\n    but got {found}"));
            }
        }
        assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
    }
}

fn arguments<const N: usize>(values: [(&str, Value); N]) -> Arguments {
    let mut arguments = Arguments::default();
    for (name, value) in values {
        arguments.set(name, value);
    }
    arguments
}

fn reals(value: &Value) -> Vec<f64> {
    value.array().unwrap().to_reals().into_owned()
}
