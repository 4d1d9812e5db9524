//! What the Tab key offers.

use std::collections::BTreeSet;

use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::highlight::Highlighter;
use rustyline::hint::Hinter;
use rustyline::validate::Validator;
use rustyline::{Context, Helper};
use vesicle::Run;
use vesicle::report::Rulebook;

use super::command::COMMANDS;

/// Of the labels, of the regions and of the objects in them, only so many are looked at.
const MOST: usize = 5000;

#[derive(Default)]
pub struct Completion {
    rules: BTreeSet<String>,
    labels: BTreeSet<String>,
    objects: BTreeSet<String>,
}

impl Completion {
    pub fn new(run: &Run, rules: &Rulebook) -> Self {
        let program = run.compiled().program();
        let families = program.labels().map(|label| program.label(label).name());
        let families: BTreeSet<&str> = families.chain(["env", "all"]).collect();
        let labels = program.labels().take(MOST).map(|label| program.label(label).to_string());
        Self {
            rules: rules.names().map(String::from).collect(),
            labels: labels.chain(families.into_iter().map(String::from)).collect(),
            objects: rules.object_names().map(String::from).collect(),
        }
    }

    /// Learns the members of families that are present.
    pub fn look_at(&mut self, run: &Run) {
        let (simulation, program) = (run.simulation(), run.compiled().program());
        let regions = [simulation.environment()].into_iter().chain(simulation.membranes());
        let objects = regions.take(MOST).flat_map(|view| view.objects()).take(MOST);
        self.objects.retain(|object| !object.contains('['));
        self.objects.extend(objects.map(|(object, _)| program.object(object).to_string()));
    }
}

/// Where the last word begins. A comma between brackets is part of it.
fn word_start(line: &str) -> usize {
    let open = line.rfind('[').filter(|&at| !line[at..].contains(']')).unwrap_or(line.len());
    let is_part = |letter: char| letter.is_alphanumeric() || "_'".contains(letter);
    line[..open].trim_end_matches(is_part).len()
}

impl Completer for Completion {
    type Candidate = Pair;

    fn complete(
        &self,
        line: &str,
        at: usize,
        _: &Context,
    ) -> rustyline::Result<(usize, Vec<Pair>)> {
        let start = word_start(&line[..at]);
        let before: Vec<&str> = line[..start].split_whitespace().collect();
        let words: Vec<&str> = match before[..] {
            [] => COMMANDS.iter().map(|command| command.0).collect(),
            ["save" | "record", ..] => return FilenameCompleter::new().complete_path(line, at),
            ["why"] => self.rules.iter().map(String::as_str).collect(),
            ["show", ..] | ["why", .., "in"] => self.labels.iter().map(String::as_str).collect(),
            ["why", ..] => vec!["in"],
            ["run"] => vec!["until"],
            ["until" | "run", ..] => {
                let names = self.labels.union(&self.objects).map(String::as_str);
                names.chain(["count", "steps"]).collect()
            }
            _ => Vec::new(),
        };
        let fitting = words.into_iter().filter(|word| word.starts_with(&line[start..at]));
        let pair = |word: &str| Pair { display: word.into(), replacement: word.into() };
        Ok((start, fitting.map(pair).collect()))
    }
}

impl Hinter for Completion {
    type Hint = String;
}

impl Highlighter for Completion {}

impl Validator for Completion {}

impl Helper for Completion {}
