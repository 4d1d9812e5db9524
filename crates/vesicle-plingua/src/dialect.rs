//! Finds the dialect that a file means, or that it does not matter.

use std::fmt;
use std::str::FromStr;

use vesicle_model::{Diagnostic, Severity, Span};
use vesicle_values::Arguments;

use crate::Options;
use crate::interpreter::{self, Outcome};
use crate::syntax::Syntax;

/// Whose arithmetic and scoping a file is read with. The syntax of both is always accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// That of pLinguaCore and MeCoSim.
    Four,
    /// That of `plingua` and `psim`.
    Five,
}

impl FromStr for Dialect {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "4" | "4.0" => Ok(Dialect::Four),
            "5" | "5.0" => Ok(Dialect::Five),
            _ => Err("the dialects of P-Lingua are 4 and 5"),
        }
    }
}

/// What a file's text shows.
#[derive(Clone, Copy, Default)]
pub struct Evidence {
    /// For each dialect, the first thing that only it allows.
    only_in: [Option<Span>; 2],
    /// The first `^`, and whether every one follows a literal 2 or 10.
    carets: Option<(Span, bool)>,
    /// Whether it works on bits or calls `pow`, and so knows that `^` is no power.
    pub spares_caret: bool,
}

impl Evidence {
    pub fn note(&mut self, dialect: Dialect, span: Span) {
        self.only_in[dialect as usize].get_or_insert(span);
    }

    pub fn note_caret(&mut self, span: Span, looks_like_power: bool) {
        self.carets.get_or_insert((span, true)).1 &= looks_like_power;
    }

    /// Adds what a later part of the text shows.
    pub fn append(&mut self, later: &Evidence) {
        self.only_in = [0, 1].map(|dialect| self.only_in[dialect].or(later.only_in[dialect]));
        later.carets.into_iter().for_each(|(span, powers)| self.note_caret(span, powers));
        self.spares_caret |= later.spares_caret;
    }

    fn dialect(&self) -> Option<Dialect> {
        match self.only_in {
            [Some(_), None] => Some(Dialect::Four),
            [None, Some(_)] => Some(Dialect::Five),
            _ => None,
        }
    }
}

/// One way to evaluate a file. `^` is apart, as files were ported to P-Lingua 5 with their powers.
#[derive(Clone, Copy, PartialEq)]
pub struct Reading {
    pub dialect: Dialect,
    pub caret_is_power: bool,
}

/// Where the dialects part.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Difference {
    Caret,
    Division,
    Scope,
    Bound,
    Overflow,
    Rounding,
}

impl fmt::Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Caret => "`^` is a power in P-Lingua 4 and an exclusive or in 5",
            Self::Division => "`/` keeps the fraction in P-Lingua 4 and drops it in 5",
            Self::Scope => "this variable is a new local in P-Lingua 4 and overwrites another in 5",
            Self::Bound => "this bound keeps its fraction in P-Lingua 4 and loses it in 5",
            Self::Overflow => "this is a real in P-Lingua 4 and overflows in 5",
            Self::Rounding => "this is rounded to 32 bits in P-Lingua 4 and to 64 in 5",
        })
    }
}

/// Runs a script. If its text leaves the reading open and that matters somewhere, it runs twice.
#[tracing::instrument(skip_all)]
pub fn interpret(
    syntax: &Syntax,
    arguments: &Arguments,
    options: Options,
) -> Result<Outcome, Vec<Diagnostic>> {
    let evidence = &syntax.evidence;
    let dialect = options.dialect.or(evidence.dialect());
    let stated = match dialect {
        Some(Dialect::Four) => Some(true),
        Some(Dialect::Five) if options.dialect.is_some() || evidence.spares_caret => Some(false),
        _ => None,
    };
    let apparent = stated.or(evidence.carets.is_none_or(|(_, powers)| powers).then_some(true));
    let [first, second] = [Dialect::Four, Dialect::Five].map(|default| Reading {
        dialect: dialect.unwrap_or(default),
        caret_is_power: apparent.unwrap_or(default == Dialect::Four),
    });
    let run = |reading| interpreter::run(syntax, arguments, reading, options.seed);
    let mut outcome = match run(first) {
        Ok(outcome) => outcome,
        Err(mut faults) => {
            if first != second && faults[0].severity == Severity::Error && run(second).is_ok() {
                faults[0].hints.push("as P-Lingua 5 it has no fault: pass `--dialect 5`".into());
            }
            return Err(faults);
        }
    };
    let mut open: Vec<(Difference, Span)> = outcome.differences.iter().copied().collect();
    open.retain(|(difference, _)| match difference {
        Difference::Caret => apparent.is_none(),
        _ => dialect.is_none(),
    });
    let other = (!open.is_empty()).then(|| run(second).ok()).flatten();
    if other.as_ref().is_some_and(|other| !other.ground.same_as(&outcome.ground)) {
        return Err(vec![ask(evidence, open)]);
    }
    let power = outcome.differences.iter().find(|(difference, _)| *difference == Difference::Caret);
    if let (None, None, Some(&(_, span))) = (stated, other, power) {
        outcome.warnings.add("powers", span, || {
            "`^` is read as a power, as in P-Lingua 4; `--dialect 5` makes it an exclusive or"
                .into()
        });
    }
    Ok(outcome)
}

fn ask(evidence: &Evidence, mut places: Vec<(Difference, Span)>) -> Diagnostic {
    const SHOWN: usize = 4;
    places.sort_unstable();
    let (difference, span) = places[0];
    let message = format!("{difference}, and the two give different systems");
    let mut error = Diagnostic::error(span, message)
        .hint("say which is meant with `--dialect 4` or `--dialect 5`");
    for (difference, span) in places.into_iter().take(SHOWN).skip(1) {
        error = error.related(span, difference.to_string());
    }
    match evidence.only_in {
        [Some(four), Some(five)] => error
            .related(four, "only P-Lingua 4 has this")
            .related(five, "only P-Lingua 5 has this"),
        [None, None] => error.hint("files for pLinguaCore or MeCoSim are in P-Lingua 4"),
        _ => error,
    }
}
