//! Verdicts for a program.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;
use vesicle::{Mismatch, Status, Verdict};

use super::{Checked, tally, worst};

#[derive(Serialize)]
struct Report<'a> {
    status: Status,
    passed: usize,
    failed: usize,
    inconclusive: usize,
    invalid: usize,
    files: Vec<File<'a>>,
}

#[derive(Serialize)]
struct File<'a> {
    file: String,
    claims: Vec<Claim<'a>>,
}

#[derive(Serialize)]
struct Claim<'a> {
    name: &'a str,
    status: Status,
    summary: &'a str,
    cases: usize,
    up_to: Option<u64>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    parameters: BTreeMap<&'a str, String>,
    #[serde(flatten)]
    mismatch: Option<&'a Mismatch>,
    #[serde(skip_serializing_if = "Option::is_none")]
    counterexample: Option<Counterexample<'a>>,
}

#[derive(Serialize)]
struct Counterexample<'a> {
    steps: u64,
    replay: Option<&'a str>,
}

fn claim<'a>(verdict: &'a Verdict, replay: Option<&'a str>) -> Claim<'a> {
    let counterexample = verdict.counterexample.as_ref();
    Claim {
        name: &verdict.name,
        status: verdict.status,
        summary: &verdict.summary,
        cases: verdict.cases,
        up_to: verdict.horizon,
        parameters: verdict
            .settings
            .iter()
            .map(|(name, it)| (name.as_str(), it.to_string()))
            .collect(),
        mismatch: verdict.mismatch.as_ref(),
        counterexample: counterexample.map(|it| Counterexample { steps: it.steps(), replay }),
    }
}

fn file<'a>(file: &'a Checked) -> File<'a> {
    let claims =
        file.verdicts.iter().enumerate().map(|(at, verdict)| claim(verdict, file.replay(at)));
    File { file: file.path.display().to_string(), claims: claims.collect() }
}

pub fn write(out: &mut dyn Write, files: &[Checked]) -> io::Result<()> {
    let report = Report {
        status: worst(files),
        passed: tally(files, Status::Passed),
        failed: tally(files, Status::Failed),
        inconclusive: tally(files, Status::Inconclusive),
        invalid: tally(files, Status::Invalid),
        files: files.iter().map(file).collect(),
    };
    serde_json::to_writer(&mut *out, &report)?;
    writeln!(out)
}
