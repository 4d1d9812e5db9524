//! Verdicts as a test runner prints them.

use std::collections::BTreeSet;
use std::io::{self, Write};

use vesicle::report::{counted, render};
use vesicle::{Status, Verdict};

use super::{Args, Checked, tally, worst};
use crate::failure::style;
use crate::witness::{command_line, write_excerpt};

fn word(status: Status) -> &'static str {
    match status {
        Status::Passed => "ok",
        Status::Inconclusive => "inconclusive",
        Status::Failed => "FAILED",
        Status::Invalid => "INVALID",
    }
}

pub fn heading(file: &Checked, wanted: usize) -> String {
    let (path, all) = (file.path.display(), file.model.claims().len());
    match all {
        0 => format!("{path}: no claims, so nothing is verified"),
        _ if wanted < all => format!("{path}: {wanted} of {}", counted(all as u64, "claim")),
        _ => format!("{path}: {}", counted(all as u64, "claim")),
    }
}

pub fn result(verdict: &Verdict) -> String {
    format!("  {} ... {} ({})", verdict.name, word(verdict.status), verdict.summary)
}

/// What went wrong, and the totals.
pub fn write_end(out: &mut dyn Write, args: &Args, files: &[Checked]) -> io::Result<()> {
    for file in files {
        let (verdicts, mut told) = (file.verdicts.iter().enumerate(), BTreeSet::new());
        for (number, verdict) in verdicts.filter(|(_, verdict)| !verdict.diagnostics.is_empty()) {
            // A mistake in the system spoils every claim.
            if !told
                .insert(Vec::from_iter(verdict.diagnostics.iter().map(|it| (it.span, &it.message))))
            {
                continue;
            }
            let style = style(&io::stdout());
            writeln!(out, "\n{}", render(&verdict.diagnostics, file.model.sources(), style))?;
            let (Some(witness), Some(system)) = (&verdict.counterexample, file.model.system())
            else {
                continue;
            };
            let length = counted(witness.steps(), "step");
            if let Some(line) = file.replay(number) {
                writeln!(out, "  a counterexample of {length} is saved\n  replay it with: {line}")?;
                continue;
            }
            writeln!(out, "  a counterexample of {length}:")?;
            write_excerpt(out, system, witness)?;
            let path = file.path.to_string_lossy();
            let words =
                ["verify", &path, "--claim", &verdict.name, "--record", "counterexample.jsonl"];
            let words = words.map(String::from).into_iter().chain(args.values.words(|_| true));
            writeln!(out, "  save it for replay with: {}", command_line(words))?;
        }
    }
    write!(out, "\n{}: {} passed", word(worst(files)), tally(files, Status::Passed))?;
    write!(out, ", {} failed", tally(files, Status::Failed))?;
    let bare = files.iter().filter(|file| file.model.claims().is_empty()).count();
    let rare = [
        (tally(files, Status::Inconclusive), "inconclusive"),
        (tally(files, Status::Invalid), "invalid"),
        (bare, if bare == 1 { "file without claims" } else { "files without claims" }),
    ];
    for (count, what) in rare.into_iter().filter(|&(count, _)| count > 0) {
        write!(out, ", {count} {what}")?;
    }
    writeln!(out)
}
