//! Parses a file and then, in turn, those that it includes.

use std::path::{Path, PathBuf};

use hashbrown::HashMap;
use vesicle_model::{Diagnostic, Sources};

use crate::arena::Slice;
use crate::lexer::comment_over_header;
use crate::parser::parse;
use crate::report::{Fallible, advise, fail};
use crate::syntax::{Statement, Syntax};
use crate::{NESTING_LIMIT, standard};

struct Loader<'a> {
    syntax: Syntax,
    sources: &'a mut Sources,
    read: &'a dyn Fn(&Path) -> Result<String, Diagnostic>,
    /// The files whose includes are being read, outermost first.
    open: Vec<PathBuf>,
    done: HashMap<PathBuf, Slice<Statement>>,
}

#[tracing::instrument(skip_all)]
pub fn load(
    sources: &mut Sources,
    path: &Path,
    text: String,
    read: &dyn Fn(&Path) -> Result<String, Diagnostic>,
) -> Fallible<Syntax> {
    let (syntax, open, done) = Default::default();
    let mut loader = Loader { syntax, sources, read, open, done };
    let globals = loader.file(path, text, false);
    let Loader { syntax, sources, .. } = loader;
    if syntax.header.is_none()
        && let Some(comment) = sources.file(syntax.start).and_then(comment_over_header)
    {
        return advise(
            comment,
            "this comment is not closed before `@model`, and runs on to the end of the next comment",
            "end it with `*/`",
        );
    }
    Ok(Syntax { globals: globals?, ..syntax })
}

fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

impl Loader<'_> {
    fn file(&mut self, path: &Path, text: String, in_module: bool) -> Fallible<Slice<Statement>> {
        let file = self.sources.add(path.to_string_lossy(), text);
        if self.open.is_empty() {
            self.syntax.start = file.span(0..0);
        }
        let first = self.syntax.includes.len();
        let body = parse(file, &mut self.syntax, in_module)?;
        self.open.push(identity(path));
        for number in first..self.syntax.includes.len() {
            self.syntax.includes[number].body = self.include(number, path)?;
        }
        self.done.extend(self.open.pop().map(|path| (path, body)));
        Ok(body)
    }

    fn include(&mut self, number: usize, from: &Path) -> Fallible<Slice<Statement>> {
        let include = &self.syntax.includes[number];
        let (span, in_module) = (include.span, include.in_module);
        let path = from.with_file_name("").join(include.path.replace('\\', "/"));
        if !path.is_file() {
            if standard::is_include(&path) {
                return Ok(Slice::default());
            }
            return advise(
                span,
                format!("there is no file `{}` to include", path.display()),
                "a path starts from the folder of the file that includes it",
            );
        }
        let identity = identity(&path);
        if let Some(first) = self.open.iter().position(|open| *open == identity) {
            let cycle = self.open[first..].iter().chain([&identity]);
            let names: Vec<_> = cycle.filter_map(|path| path.file_name()?.to_str()).collect();
            return fail(span, format!("the includes form a cycle: {}", names.join(" includes ")));
        }
        if let Some(&body) = self.done.get(&identity) {
            return Ok(if in_module { body } else { Slice::default() });
        }
        if self.open.len() >= NESTING_LIMIT {
            let message = format!("includes nest more than {NESTING_LIMIT} deep");
            return Err(Diagnostic::limit(span, message).into());
        }
        let text = (self.read)(&path).map_err(|fault| Diagnostic { span, ..fault })?;
        self.file(&path, text, in_module)
    }
}
