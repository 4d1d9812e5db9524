//! The wall time and peak memory of a whole process.

use std::ffi::{OsStr, OsString};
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

impl Measurement {
    pub fn megabytes(&self) -> f64 {
        self.peak_bytes as f64 / 1e6
    }
}

/// A program that takes this many seconds runs only once.
const SLOW: f64 = 2.0;

pub fn measure(
    command: &CommandLine,
    runs: u32,
    read: &dyn Fn(&str) -> Result<Reading>,
) -> Result<Measurement> {
    let mut best = run(command, read)?;
    for _ in 1..if best.seconds < SLOW { runs } else { 1 } {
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
    let ended = Command::new(std::env::current_exe()?).arg("--launch").args(command).output()?;
    let log = String::from_utf8_lossy(&ended.stderr);
    ensure!(ended.status.success(), "{}", log.trim_end());
    let (wall, peak_bytes) = serde_json::from_str(log.lines().last().unwrap_or_default())?;
    let Reading { answer, seconds } = read(&String::from_utf8_lossy(&ended.stdout))
        .with_context(|| format!("in the output of {program}"))?;
    Ok(Measurement { answer, seconds: seconds.unwrap_or(wall), peak_bytes })
}

/// Runs a program, and ends its stderr with its seconds and bytes. A child's peak memory starts
/// from its parent's, so this is done by a fresh process that holds no workload.
pub fn launch(program: &OsStr, arguments: &[OsString]) -> Result<()> {
    let start = Instant::now();
    let child = Command::new(program).args(arguments).stdin(Stdio::null()).spawn();
    let program = program.display();
    let ended = child.with_context(|| format!("cannot run {program}"))?.wait4()?;
    let seconds = start.elapsed().as_secs_f64();
    ensure!(ended.status.success(), "{program} ended with {}", ended.status);
    eprintln!("\n[{seconds}, {}]", ended.rusage.maxrss);
    Ok(())
}
