//! What can be typed.

use std::path::PathBuf;

use vesicle::syntax::Diagnostic;

use crate::failure::fault;

/// Each command's name, what follows it, and what it does.
pub const COMMANDS: [(&str, &str, &str); 15] = [
    ("next", "[N]", "make N steps; up to 20 are traced (also: n, forward, step)"),
    ("back", "[N]", "go back N steps (also: b)"),
    ("goto", "STEP", "go to a step, before or after this one"),
    ("run", "", "go on until the system halts, or the record being replayed ends"),
    ("until", "CONDITION", "go on until it holds, as in: until count(skin, a) > 5"),
    ("show", "[LABEL]...", "what regions hold: row[3], row, #3, env or all"),
    ("tree", "", "every region, below its parent"),
    ("moves", "[N]", "list up to N (20) of the possible next steps"),
    ("pick", "N", "make the step with that number among the moves"),
    ("rules", "", "list the rules, with their numbers and lines"),
    ("why", "RULE [in LABEL]", "what keeps a rule from being used: pair, pair[1], 3 or line 12"),
    ("save", "FILE", "write a checkpoint, for --resume"),
    ("record", "FILE", "write the steps up to here, for --replay"),
    ("help", "", "this list"),
    ("quit", "", "leave (also: q, exit, Ctrl-D)"),
];

const LISTED_MOVES: u64 = 20;
const MOST_MOVES: u64 = 10_000;

pub enum Command<'a> {
    Next(u64),
    Back(u64),
    Goto(u64),
    Run,
    Until(&'a str),
    Show(Vec<&'a str>),
    Tree,
    Moves(usize),
    Pick(usize),
    Rules,
    Why { rule: &'a str, place: &'a str },
    Save(PathBuf),
    Record(PathBuf),
    Help,
    Quit,
}

fn first_word(text: &str) -> (String, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word.to_lowercase(), rest.trim())
}

/// Splits at spaces and commas, except between brackets.
fn labels(text: &str) -> Vec<&str> {
    let mut is_inside = false;
    let ends_one = move |letter: char| {
        is_inside = letter == '[' || (is_inside && letter != ']');
        !is_inside && (letter.is_whitespace() || letter == ',')
    };
    text.split(ends_one).filter(|label| !label.is_empty()).collect()
}

impl<'a> Command<'a> {
    /// None for an empty line or a comment.
    pub fn parse(line: &'a str) -> Result<Option<Self>, Diagnostic> {
        let line = line.trim_start_matches('\u{feff}').trim();
        if line.is_empty() || line.starts_with('#') {
            return Ok(None);
        }
        let (word, rest) = first_word(line);
        let (name, rest) = match (word.as_str(), first_word(rest)) {
            ("run", (second, condition)) if second == "until" => ("until", condition),
            ("n" | "forward" | "step", _) => ("next", rest),
            ("b", _) => ("back", rest),
            ("q" | "exit", _) => ("quit", rest),
            ("?", _) => ("help", rest),
            (name, _) => (name, rest),
        };
        let Some((_, usage, _)) = COMMANDS.iter().find(|command| command.0 == name) else {
            let unknown = fault(format!("there is no command `{}`", name.escape_debug()));
            return Err(unknown.suggest(name, COMMANDS.map(|it| it.0)).hint("`help` lists them"));
        };
        let misused = || {
            let usage = format!("write it as: {name} {usage}");
            fault(format!("cannot read `{line}`")).hint(usage.trim_end())
        };
        let number = || rest.replace('_', "").parse::<u64>().map_err(|_| misused());
        let number_or = |usual| if rest.is_empty() { Ok(usual) } else { number() };
        let few = |moves| match moves {
            1..=MOST_MOVES => Ok(moves as usize),
            _ => Err(fault(format!("moves are numbered from 1 to at most {MOST_MOVES}"))),
        };
        let path = || PathBuf::from(rest.trim_matches(['"', '\'']));
        Ok(Some(match (name, rest.is_empty()) {
            ("next", _) => Self::Next(number_or(1)?),
            ("back", _) => Self::Back(number_or(1)?),
            ("goto", _) => Self::Goto(number()?),
            ("run", true) => Self::Run,
            ("until", false) => Self::Until(rest),
            ("show", true) => Self::Show(vec!["all"]),
            ("show", false) => Self::Show(labels(rest)),
            ("tree", true) => Self::Tree,
            ("moves", _) => Self::Moves(few(number_or(LISTED_MOVES)?)?),
            ("pick", _) => Self::Pick(few(number()?)?),
            ("rules", true) => Self::Rules,
            ("why", false) => {
                let (rule, place) = rest.rsplit_once(" in ").unwrap_or((rest, "all"));
                Self::Why { rule: rule.trim(), place: place.trim() }
            }
            ("save", false) => Self::Save(path()),
            ("record", false) => Self::Record(path()),
            ("help", _) => Self::Help,
            ("quit", true) => Self::Quit,
            _ => return Err(misused()),
        }))
    }
}
