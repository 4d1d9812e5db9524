//! The wall time and peak memory of a whole process.

use std::ffi::OsString;
use std::io::read_to_string;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

/// A program and its arguments.
pub type CommandLine = Vec<OsString>;

/// What a program's output says.
pub struct Reading {
    pub answer: String,
    /// The program's own timing, which then counts in place of the wall time.
    pub seconds: Option<f64>,
}

/// The best time and the highest peak of some runs that all gave one answer.
pub struct Measurement {
    pub answer: String,
    pub seconds: f64,
    pub peak_bytes: u64,
}

pub fn measure(
    command: &CommandLine,
    runs: u32,
    read: &dyn Fn(&str) -> Result<Reading>,
) -> Result<Measurement> {
    let mut best = run(command, read)?;
    for _ in 1..runs {
        let next = run(command, read)?;
        ensure!(
            next.answer == best.answer,
            "one run answered {}, and another {}",
            best.answer,
            next.answer
        );
        best.seconds = best.seconds.min(next.seconds);
        best.peak_bytes = best.peak_bytes.max(next.peak_bytes);
    }
    Ok(best)
}

fn run(command: &CommandLine, read: &dyn Fn(&str) -> Result<Reading>) -> Result<Measurement> {
    let program = command[0].display();
    // A file cannot fill up and stall the program, as a second pipe could.
    let log = tempfile::NamedTempFile::new()?;
    let start = Instant::now();
    let mut child = Command::new(&command[0])
        .args(&command[1..])
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(log.reopen()?)
        .spawn()
        .with_context(|| format!("cannot run {program}"))?;
    let output = read_to_string(child.stdout.take().expect("it is piped"))?;
    let ended = child.wait4()?;
    let wall = start.elapsed().as_secs_f64();
    ensure!(
        ended.status.success(),
        "{program} ended with {}\n{}",
        ended.status,
        read_to_string(log)?
    );
    let Reading { answer, seconds } =
        read(&output).with_context(|| format!("in the output of {program}"))?;
    Ok(Measurement { answer, seconds: seconds.unwrap_or(wall), peak_bytes: ended.rusage.maxrss })
}
