//! Puts statements together into a system, and checks that each stands where it may.

use vesicle_model::{Action, Body, Diagnostic, Part, Span, System};

use super::statement::{Setting, Statement};
use super::{MAX_ERRORS, MAX_MEMBRANE_DEPTH, membranes_too_deep};
use crate::lexer::Token;

/// A block whose `}` has not come yet.
struct Block {
    /// `None` if its opening was wrong; it then takes any statement.
    part: Option<Part>,
    /// From its first word to its `{`.
    opening: Span,
    indent: u16,
    charged: Option<Span>,
}

#[derive(Default)]
pub struct Assembly {
    system: System,
    open: Vec<Block>,
    /// The keyword and the place of each setting given.
    settings: Vec<(String, Span)>,
    errors: Vec<Diagnostic>,
    /// Kept apart, since one brace too few or too many would cause them all.
    misplaced: Vec<Diagnostic>,
    /// The first block closed by a `}` further left than its opening, and that `}`.
    outdented: Option<(Span, Span)>,
    abandoned: bool,
}

impl Assembly {
    pub fn report(&mut self, error: Diagnostic) {
        self.errors.push(error);
    }

    /// Whether reading on is of no use.
    pub fn is_abandoned(&self) -> bool {
        self.abandoned || self.errors.len() >= MAX_ERRORS
    }

    /// Enters a block, or without a `part` one whose opening could not be read.
    pub fn open(&mut self, part: Option<Part>, first: &Token<'_>, opening: Span) {
        if self.open.len() == MAX_MEMBRANE_DEPTH {
            self.report(membranes_too_deep(opening));
            self.abandoned = true;
        }
        self.open.push(Block { part, opening, indent: first.indent, charged: None });
    }

    /// Adds the statement that begins with `first` and covers `span`.
    pub fn add(&mut self, statement: Statement, first: &Token<'_>, span: Span) {
        let Some(block) = self.open.last_mut() else {
            return self.add_at_top(statement, first, span);
        };
        match (statement, &mut block.part) {
            (Statement::Close, _) => self.close(first),
            (Statement::Open(_), None) => self.open(None, first, span),
            (_, None) => {}
            (Statement::Rule(rule), Some(part)) => body(part).rules.push(rule),
            (Statement::Priority(priority), Some(part)) => body(part).priorities.push(priority),
            (Statement::Objects(objects), Some(Part::Membrane(m))) => m.objects.push(objects),
            (Statement::Objects(objects), Some(Part::Environment(e))) => e.objects.push(objects),
            (Statement::Supply(objects), Some(Part::Environment(e))) => e.supply.push(objects),
            (Statement::Charge(charge), Some(Part::Membrane(membrane))) => {
                membrane.charge = charge;
                if let Some(earlier) = block.charged.replace(span) {
                    self.report(given_twice("charge", span, earlier));
                }
            }
            (Statement::Open(Part::Membrane(child)), Some(Part::Membrane(_))) if !child.cell => {
                self.open(Some(Part::Membrane(child)), first, span);
            }
            (statement, _) => self.misplace(statement, first, span),
        }
    }

    fn add_at_top(&mut self, statement: Statement, first: &Token<'_>, span: Span) {
        let system = &mut self.system;
        match statement {
            Statement::Setting(setting) => self.set(setting, first.text, span),
            Statement::Definition(definition) => system.definitions.push(definition),
            Statement::Claim(claim) => system.claims.push(*claim),
            Statement::Group(group) => system.groups.push(group),
            Statement::Alphabet(alphabet) => system.alphabets.push(alphabet),
            Statement::Priority(priority) => system.parts.push(Part::Priority(priority)),
            Statement::Rule(rule) if matches!(rule.action, Action::Exchange(_)) => {
                system.parts.push(Part::Exchange(rule));
            }
            Statement::Open(part) => self.open(Some(part), first, span),
            Statement::Close => {
                self.misplaced.truncate(1);
                self.report(Diagnostic::error(span, "this `}` closes nothing"));
            }
            statement => self.misplace(statement, first, span),
        }
    }

    fn set(&mut self, setting: Setting, word: &str, span: Span) {
        if let Some(&(_, earlier)) = self.settings.iter().find(|(given, _)| given == word) {
            return self.report(given_twice(word, span, earlier));
        }
        self.settings.push((word.to_owned(), span));
        let system = &mut self.system;
        match setting {
            Setting::Name(name) => system.name = Some(name),
            Setting::Mode(mode) => system.mode = mode,
            Setting::Priorities(priorities) => system.priorities = priorities,
            Setting::Choice(choice) => system.choice = choice,
            Setting::Phases(phases) => system.phases = phases,
            Setting::HaltAfter(steps) => system.halt_after = Some(steps),
            Setting::Output(label) => system.output = Some(label),
        }
    }

    fn close(&mut self, brace: &Token<'_>) {
        let Some(block) = self.open.pop() else { return };
        if brace.starts_line && brace.indent < block.indent {
            self.outdented.get_or_insert((block.opening, brace.span));
        }
        match (block.part, self.open.last_mut().map(|outer| &mut outer.part)) {
            (Some(part), None) => self.system.parts.push(part),
            (Some(Part::Membrane(child)), Some(Some(Part::Membrane(parent)))) => {
                parent.children.push(child);
            }
            _ => {}
        }
    }

    fn misplace(&mut self, statement: Statement, first: &Token<'_>, span: Span) {
        let word = first.text;
        let belongs = |place| Diagnostic::error(first.span, format!("`{word}` belongs {place}"));
        let mut error = match (&statement, word) {
            (Statement::Rule(_), _) => Diagnostic::error(span, "this rule is in no membrane")
                .hint("put it inside `membrane h { ... }`, `rules h { ... }` or `env { ... }`"),
            (_, "objects") => belongs("in a membrane or in `env`"),
            (_, "supply") => belongs("in `env`").hint("a membrane's contents are its `objects`"),
            (_, "charge") => belongs("in a membrane"),
            (_, "membrane") => belongs("at the top level or in a membrane"),
            (_, "cell") => belongs("at the top level").hint("a nested one is a `membrane`"),
            _ => belongs("at the top level"),
        };
        if let Some(block) = self.open.last() {
            error = error.related(block.opening, "it is inside this block");
        }
        if self.misplaced.len() < MAX_ERRORS {
            self.misplaced.push(error);
        }
        if let Statement::Open(_) = statement {
            self.open(None, first, span);
        }
    }

    fn unclosed(&self) -> Option<Diagnostic> {
        let innermost = self.open.iter().rfind(|block| block.part.is_some())?;
        let error = |opening: Span| {
            let start = opening.end - 1;
            Diagnostic::error(Span { start, ..opening }, "this `{` is never closed")
        };
        Some(match self.outdented {
            Some((opening, brace)) => {
                error(opening).related(brace, "by its indentation, this `}` closes an outer block")
            }
            None => error(innermost.opening).hint("add a `}` where the block ends"),
        })
    }

    pub fn finish(mut self, span: Span) -> Result<System, Vec<Diagnostic>> {
        match self.unclosed().filter(|_| !self.is_abandoned()) {
            Some(error) => self.errors.push(error),
            None => self.errors.append(&mut self.misplaced),
        }
        self.system.span = span;
        super::conclude(self.system, self.errors)
    }
}

fn body(part: &mut Part) -> &mut Body {
    match part {
        Part::Environment(environment) => &mut environment.body,
        Part::Membrane(membrane) => &mut membrane.body,
        Part::Rules(set) => &mut set.body,
        Part::Exchange(_) | Part::Priority(_) => unreachable!("only blocks are opened"),
    }
}

fn given_twice(word: &str, span: Span, earlier: Span) -> Diagnostic {
    Diagnostic::error(span, format!("`{word}` is given twice")).related(earlier, "first given here")
}
