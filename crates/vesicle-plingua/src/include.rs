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

/// Gives the text of an included file, or `None` if there is no such file.
pub type Read<'a> = dyn Fn(&Path) -> Option<Result<String, Diagnostic>> + 'a;

struct Loader<'a> {
    syntax: Syntax,
    sources: &'a mut Sources,
    read: &'a Read<'a>,
    /// The files whose includes are being read, outermost first.
    open: Vec<PathBuf>,
    done: HashMap<PathBuf, Slice<Statement>>,
}

#[tracing::instrument(skip_all)]
pub fn load(sources: &mut Sources, path: &Path, text: String, read: &Read) -> Fallible<Syntax> {
    let (syntax, open, done) = Default::default();
    let mut loader = Loader { syntax, sources, read, open, done };
    let globals = loader.file(path, text, false);
    let Loader { syntax, sources, .. } = loader;
    if syntax.heading.header.is_none()
        && let Some(comment) = sources.file(syntax.heading.start).and_then(comment_over_header)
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
            self.syntax.heading.start = file.span(0..0);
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
            return Err(Diagnostic::limit(span, message)
                .hint("include them all from one file")
                .into());
        }
        match (self.read)(&path) {
            Some(text) => {
                self.file(&path, text.map_err(|fault| Diagnostic { span, ..fault })?, in_module)
            }
            None if standard::is_include(&path) => Ok(Slice::default()),
            None => advise(
                span,
                format!("there is no file `{}` to include", path.display()),
                "a path starts from the folder of the file that includes it",
            ),
        }
    }
}
