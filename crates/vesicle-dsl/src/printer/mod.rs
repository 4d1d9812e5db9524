//! The printer of `.psys` text. Parsing what it prints gives the same system.

pub(crate) mod claim;
pub(crate) mod expression;
pub(crate) mod layout;
pub(crate) mod multiset;
pub(crate) mod names;
pub(crate) mod rule;

use vesicle_model::{
    Body, Charge, Definition, Expr, Membrane, Objects, Part, Priority, Rule, System,
};

use crate::spelling::{CHOICES, MODES, PRIORITIES, quote, word_for};
use expression::{expression, generated, type_expr, wrapped};
use layout::{fill, join};
use multiset::label;
use names::{name, variable};
pub use rule::print_rule;

/// A system as `.psys` text. Settings that have their default are left out.
pub fn print(system: &System) -> String {
    let mut page = Page::default();
    page.settings(system);
    page.blank_line();
    for definition in &system.definitions {
        page.definition(definition);
    }
    page.blank_line();
    page.declarations(system);
    page.blank_line();
    for part in &system.parts {
        page.part(part);
    }
    page.blank_line();
    page.optional("output", system.output.as_ref().map(label));
    for each in &system.claims {
        page.blank_line();
        page.line(&claim::heading(each), "");
        page.line(&format!("  {}", fill(&claim::lemma(&each.lemma), 2, 2)), ";");
    }
    page.text.trim_end().to_owned() + "\n"
}

/// The word for a setting, unless it is the default.
pub(crate) fn setting<T: Default + PartialEq>(
    words: &[(&'static str, T)],
    value: T,
) -> Option<String> {
    (value != T::default()).then(|| word_for(words, value).to_owned())
}

#[derive(Default)]
struct Page {
    text: String,
    indent: usize,
}

impl Page {
    fn line(&mut self, text: &str, end: &str) {
        self.text.extend(std::iter::repeat_n(' ', self.indent));
        self.text.extend([text, end, "\n"]);
    }

    fn blank_line(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    fn optional(&mut self, keyword: &str, value: Option<String>) {
        if let Some(value) = value {
            self.line(&format!("{keyword} {value}"), ";");
        }
    }

    /// A statement that goes on in further lines if it must.
    fn filled(&mut self, pieces: &[String]) {
        self.line(&fill(pieces, self.indent, self.indent + 4), ";");
    }

    fn settings(&mut self, system: &System) {
        self.optional("system", system.name.as_ref().map(name));
        self.optional("mode", setting(MODES, system.mode));
        self.optional("priorities", setting(PRIORITIES, system.priorities));
        self.optional("choice", setting(CHOICES, system.choice));
    }

    fn definition(&mut self, definition: &Definition) {
        let with_value = |head: String, value: &Expr| {
            let value = wrapped(value, head.chars().count() + " = ".len(), 0);
            let gap = if value.starts_with('\n') { "" } else { " " };
            format!("{head} ={gap}{value}")
        };
        let text = match definition {
            Definition::Parameter(parameter) => {
                let head =
                    format!("param {}: {}", variable(&parameter.name), type_expr(&parameter.ty));
                parameter.default.iter().fold(head, with_value)
            }
            Definition::Constant(name, value) => {
                with_value(format!("let {}", variable(name)), value)
            }
            Definition::Requirement(condition, message) => {
                let message = message.as_ref().map(|text| format!(" else {}", quote(text, '"')));
                format!("require {}{}", expression(condition), message.unwrap_or_default())
            }
            Definition::Function(function) => {
                let parameters = join(&function.parameters, variable, ", ");
                with_value(format!("fn {}({parameters})", variable(&function.name)), &function.body)
            }
            Definition::Object(object) => {
                let names = join(&object.names, name, ", ");
                let score = object.score.as_ref().map(|by| format!(" scored by {}", variable(by)));
                format!("object {names}: {}{}", type_expr(&object.ty), score.unwrap_or_default())
            }
        };
        self.line(&text, ";");
    }

    fn declarations(&mut self, system: &System) {
        let phases = &system.phases;
        self.optional("phases", (!phases.is_empty()).then(|| join(phases, name, ", ")));
        for group in &system.groups {
            self.line(&format!("group {}: {}", name(&group.name), expression(&group.bound)), ";");
        }
        for alphabet in &system.alphabets {
            let keyword = format!("alphabet {}:", name(&alphabet.name));
            self.objects(&keyword, std::slice::from_ref(&alphabet.objects));
        }
        self.optional("halt after", system.halt_after.as_ref().map(expression));
    }

    fn part(&mut self, part: &Part) {
        match part {
            Part::Exchange(rule) => self.rule(rule),
            Part::Priority(priority) => self.priority(priority),
            Part::Membrane(membrane) => self.membrane(membrane),
            Part::Environment(environment) => {
                self.open("env");
                self.objects("supply", &environment.supply);
                self.objects("objects", &environment.objects);
                self.body(&environment.body);
                self.close();
            }
            Part::Rules(set) => {
                self.open(&generated(format!("rules {}", label(&set.label)), &set.generator));
                self.body(&set.body);
                self.close();
            }
        }
    }

    /// Walks with a stack of its own, however deep the membranes nest.
    fn membrane(&mut self, root: &Membrane) {
        self.enter(root);
        let mut open = vec![root.children.iter()];
        while let Some(children) = open.last_mut() {
            if let Some(child) = children.next() {
                self.enter(child);
                open.push(child.children.iter());
            } else {
                self.close();
                open.pop();
            }
        }
    }

    fn enter(&mut self, membrane: &Membrane) {
        let word = if membrane.cell { "cell" } else { "membrane" };
        self.open(&generated(format!("{word} {}", label(&membrane.label)), &membrane.generator));
        if membrane.charge != Charge::Neutral {
            self.line("charge ", &format!("{};", membrane.charge.sign()));
        }
        self.objects("objects", &membrane.objects);
        self.body(&membrane.body);
    }

    fn open(&mut self, opening: &str) {
        if self.indent == 0 {
            self.blank_line();
        }
        self.line(opening, " {");
        self.indent += 2;
    }

    fn close(&mut self) {
        self.indent -= 2;
        if self.text.ends_with("{\n") {
            self.text.insert(self.text.len() - 1, '}');
        } else {
            self.line("}", "");
        }
        if self.indent == 0 {
            self.blank_line();
        }
    }

    fn objects(&mut self, keyword: &str, statements: &[Objects]) {
        for objects in statements {
            let mut pieces = multiset::objects(objects);
            pieces[0] = format!("{keyword} {}", pieces[0]);
            self.filled(&pieces);
        }
    }

    fn body(&mut self, body: &Body) {
        body.rules.iter().for_each(|rule| self.rule(rule));
        body.priorities.iter().for_each(|priority| self.priority(priority));
    }

    fn rule(&mut self, rule: &Rule) {
        self.filled(&rule::rule(rule));
    }

    fn priority(&mut self, priority: &Priority) {
        self.line(&format!("priority {}", rule::priority(priority)), ";");
    }
}
