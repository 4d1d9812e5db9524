//! Times the release binary beside its peers, and checks every answer.
//!
//! `cargo run -p vesicle-bench -- --data FOLDER [FILTER]...`

mod compare;
mod data;
mod measure;
mod peers;
mod workloads;

use std::path::PathBuf;
use std::process::{Command, ExitCode, Stdio};

use anyhow::{Context, Result, ensure};
use clap::Parser;

use workloads::WORKLOADS;

/// Times Vesicle beside its peers, as whole processes, and checks every answer.
#[derive(Parser)]
struct Setting {
    /// Run only the workloads whose names contain one of these
    filters: Vec<String>,
    /// A folder with the public data sets; without it, similar tables are generated
    #[arg(long, value_name = "FOLDER")]
    data: Option<PathBuf>,
    /// A Python that has NumPy and SciPy
    #[arg(long, value_name = "PROGRAM", default_value = "python3")]
    python: PathBuf,
    /// The vesicle binary to time; without it, the release binary is built
    #[arg(long, value_name = "PROGRAM")]
    binary: Option<PathBuf>,
    /// How often each program runs; the best time counts
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
}

fn main() -> ExitCode {
    let outcome = run(&Setting::parse()).inspect_err(|error| eprintln!("error: {error:#}"));
    outcome.map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run(setting: &Setting) -> Result<()> {
    let names = || WORKLOADS.iter().map(|(name, _)| *name);
    for filter in &setting.filters {
        let known = Vec::from_iter(names()).join(", ");
        ensure!(
            names().any(|name| name.contains(filter)),
            "no workload matches `{filter}`; there are {known}"
        );
    }
    let binary = setting.binary.clone().map_or_else(build, Ok)?;
    let scratch = tempfile::tempdir()?;
    let mut failed = Vec::new();
    for (name, prepare) in WORKLOADS {
        if !setting.filters.is_empty()
            && !setting.filters.iter().any(|filter| name.contains(filter))
        {
            continue;
        }
        let outcome = prepare(setting, scratch.path()).and_then(|workload| {
            println!("{name}: {}", workload.description);
            compare::compare(&workload, &binary, setting.runs)
        });
        if let Err(error) = outcome {
            eprintln!("{name} failed: {error:#}");
            failed.push(*name);
        }
        println!();
    }
    ensure!(failed.is_empty(), "failed: {}", failed.join(", "));
    Ok(())
}

/// Builds the release binary, and asks Cargo where it is.
fn build() -> Result<PathBuf> {
    let built = Command::new(env!("CARGO"))
        .args(["build", "--release", "--package", "vesicle", "--bin", "vesicle"])
        .arg("--message-format=json-render-diagnostics")
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .stderr(Stdio::inherit())
        .output()
        .context("cannot run cargo")?;
    ensure!(built.status.success(), "the release build failed");
    let messages =
        serde_json::Deserializer::from_slice(&built.stdout).into_iter::<serde_json::Value>();
    let executable =
        messages.flatten().find_map(|message| message["executable"].as_str().map(PathBuf::from));
    executable.context("cargo built no executable")
}
