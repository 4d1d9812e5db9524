//! The programs that Vesicle is timed against.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use crate::Setting;
use crate::measure::{CommandLine, Reading};

/// Finds the answer in a program's output.
pub type Read = Box<dyn Fn(&str) -> Result<Reading>>;

pub struct Peer {
    pub name: String,
    /// How to run it, or why it is skipped.
    pub command: Result<CommandLine, String>,
    pub read: Read,
    /// Whether it does the whole job, so that its answer must be ours.
    pub answers: bool,
    /// The least that its time over ours should be.
    pub target: f64,
}

/// A job of `baselines.py`, which is given the time that it prints.
pub fn baseline(setting: &Setting, job: &str, table: &Path, k: usize, target: f64) -> Peer {
    let python = &setting.python;
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("baselines.py");
    let command = match Command::new(python).args(["-c", "import scipy"]).output() {
        Ok(probe) if probe.status.success() => {
            Ok(vec![python.into(), script.into(), job.into(), table.into(), k.to_string().into()])
        }
        Ok(_) => Err(format!("{} has no SciPy; see --python", python.display())),
        Err(error) => Err(format!("{}: {error}; see --python", python.display())),
    };
    let read = Box::new(self_timed);
    Peer { name: format!("baselines.py {job}"), command, read, answers: job != "measure", target }
}

/// A [plain loop](crate::limit), of which Vesicle should take at most five times as long.
pub fn limit(arguments: &[&str]) -> Result<Peer> {
    let mut command: CommandLine = vec![std::env::current_exe()?.into(), "--limit".into()];
    command.extend(arguments.iter().map(Into::into));
    let read = Box::new(self_timed);
    Ok(Peer { name: "plain loop".into(), command: Ok(command), read, answers: true, target: 0.2 })
}

fn self_timed(output: &str) -> Result<Reading> {
    let printed: serde_json::Value = serde_json::from_str(output)?;
    let (answer, seconds) =
        (&printed["answer"], printed["seconds"].as_f64().context("no seconds")?);
    let answer = answer.as_str().map_or_else(|| answer.to_string(), String::from);
    Ok(Reading { answer, seconds: Some(seconds) })
}
