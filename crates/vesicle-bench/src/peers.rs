//! The programs that Vesicle is timed against.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use crate::Setting;
use crate::measure::{CommandLine, Reading};

pub struct Peer {
    pub name: String,
    /// How to run it, or why it is skipped.
    pub command: Result<CommandLine, String>,
    pub read: fn(&str) -> Result<Reading>,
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
    let read = |output: &str| {
        let printed: serde_json::Value = serde_json::from_str(output)?;
        let seconds = printed["seconds"].as_f64().context("no seconds")?;
        Ok(Reading { answer: printed["answer"].to_string(), seconds: Some(seconds) })
    };
    Peer { name: format!("baselines.py {job}"), command, read, answers: job != "measure", target }
}
