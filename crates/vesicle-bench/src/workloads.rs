//! What is timed. A new workload is one function and its line in [`WORKLOADS`].

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use serde_json::{Map, Value};

use crate::Setting;
use crate::peers::{Peer, baseline};

pub struct Workload {
    pub description: String,
    /// For `vesicle`; `--json` and `--threads` are added.
    pub arguments: Vec<String>,
    /// Picks the answer from the JSON that it prints.
    pub answer: fn(&Value) -> Result<String>,
    /// The known answer. If there is none, the first peer's is taken.
    pub expected: Option<&'static str>,
    pub peers: Vec<Peer>,
}

/// Makes a workload, and writes any files that it needs to a scratch folder.
type Prepare = fn(&Setting, &Path) -> Result<Workload>;

pub const WORKLOADS: &[(&str, Prepare)] =
    &[("mknng_p_s1", mknng_p_s1), ("mknng_p_nine", mknng_p_nine)];

fn mknng_p_s1(setting: &Setting, scratch: &Path) -> Result<Workload> {
    let (table, source, expected) = match &setting.data {
        Some(folder) => (folder.join("s1.csv"), "s1.csv", Some("27206")),
        None => (blobs(scratch, 5_000, 15)?, "generated like s1.csv", None),
    };
    ensure!(table.is_file(), "there is no {}", table.display());
    let points = format!("points={}", table.display());
    Ok(Workload {
        description: format!("edges of MkNNG-P on 5,000 points ({source}), k = 15"),
        arguments: ["run", "mknng_p", "--data", &points, "--set", "k=15"].map(String::from).into(),
        answer: |run| Ok(output(run)?.len().to_string()),
        expected,
        peers: vec![baseline(setting, "replay", &table, 15, 2.0)],
    })
}

fn mknng_p_nine(_: &Setting, _: &Path) -> Result<Workload> {
    Ok(Workload {
        description: "the paper's nine points, mostly start-up (target: under 10 ms)".into(),
        arguments: ["run", "mknng_p"].map(String::from).into(),
        answer: |run| Ok(Vec::from_iter(output(run)?.keys().cloned()).join(" ")),
        expected: Some("h[1,2] h[1,3] h[1,5] h[2,3] h[2,5] h[3,5] h[6,7] h[7,8] h[8,9]"),
        peers: Vec::new(),
    })
}

/// The output objects of a run, which must have halted.
fn output(run: &Value) -> Result<&Map<String, Value>> {
    ensure!(run["stop"] == "halted", "the run stopped with {}", run["stop"]);
    run["output"].as_object().context("no output")
}

/// Writes a table of Gaussian clusters in the plane, with whole coordinates near 10^5 to 10^6.
fn blobs(scratch: &Path, points: usize, clusters: usize) -> Result<PathBuf> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let centres: Vec<[f64; 2]> =
        (0..clusters).map(|_| [(); 2].map(|()| rng.random_range(2e5..1e6))).collect();
    let mut text = String::from("x,y\n");
    for point in 0..points {
        let scatter = |centre: f64| (centre + 3e4 * rng.sample::<f64, _>(StandardNormal)) as u64;
        let [x, y] = centres[point * clusters / points].map(scatter);
        writeln!(text, "{x},{y}")?;
    }
    let path = scratch.join("blobs.csv");
    std::fs::write(&path, text)?;
    Ok(path)
}
