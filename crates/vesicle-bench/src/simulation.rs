//! The workloads of the general engine: generated systems, two public ones, and a search.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::Setting;
use crate::generated::{Holdings, Known, Model, Spec, holding};
use crate::peers::{Target, limit, package};
use crate::workloads::{Unavailable, Workload};

/// The sizes for which the targets are set.
pub const COMPARED: [&str; 6] = [
    "sat_am:18",
    "sat_tissue:14",
    "pairs:10000:1000",
    "sparse:100000:1000",
    "counter:10000000",
    "compete:100000000:100000",
];

/// Sizes at which only Vesicle runs, to show how it grows.
pub const ALONE: [&str; 9] = [
    "sat_am:20",
    "sat_am:22",
    "pairs:1000:1000",
    "sparse:10000:100",
    "counter:1000000",
    "compete:100000000:10000",
    "tokens:100000",
    "tokens:10000",
    "pdp:100:1000",
];

/// The configurations that [`search`] finds.
pub const SEARCHED: u64 = 1_000_000;

fn arguments(command: &str, file: &Path, options: &str) -> Vec<String> {
    let file = file.to_string_lossy();
    [command, &file].into_iter().chain(options.split_whitespace()).map(String::from).collect()
}

/// A system such as `pairs:10000:1000`. Vesicle reads the text that its peer's compiler does.
pub fn generated(setting: &Setting, scratch: &Path, name: &str) -> Result<Workload> {
    let (spec, simulators) = (Spec::parse(name)?, &setting.simulators);
    let model = Rc::new(spec.model()?);
    let file = scratch.join(name.replace(':', "-") + ".pli");
    let is_for_psim = !matches!(spec.name, "sat_am" | "tokens" | "pdp");
    std::fs::write(&file, if is_for_psim { model.plingua_5() } else { model.plingua_4() })?;
    let psim = |random, target| simulators.psim(&file, &model, random, target);
    let peers = match spec.name {
        _ if ALONE.contains(&name) => Vec::new(),
        "sat_am" => {
            let (size, model) = ([model.steps, model.membranes], model.clone());
            vec![simulators.pcuda(&file, scratch, size, move |objects| {
                let count = objects.iter().find_map(|word| word.strip_prefix("yes"));
                let count = count.context("no `yes`")?.strip_prefix('*').unwrap_or("1").parse()?;
                model.check(model.steps, &[holding(1, "yes", count)].into())
            })?]
        }
        "sat_tissue" | "sparse" => vec![psim(false, 200.0)?],
        "pairs" => vec![psim(false, 100.0)?, limit(&[name])?],
        "counter" => {
            let stepped = package(
                setting,
                &["step".as_ref(), file.as_ref()],
                Target::PythonSteps(model.steps),
            );
            vec![psim(false, 20.0)?, limit(&[name])?, stepped]
        }
        "compete" => vec![psim(true, 20.0)?],
        _ => Vec::new(),
    };
    let is_spread =
        matches!(&model.result, Known::Exactly(counts) if counts.keys().any(|key| key.0 != "1"));
    let mut options = format!("--seed 1 --show {}", if is_spread { "all" } else { "1" });
    if !model.halts {
        options += &format!(" --steps {}", model.steps);
    }
    Ok(Workload {
        description: model.description.clone(),
        arguments: arguments("run", &file, &options),
        expected: Some(model.summary()),
        answer: Box::new(move |run| check(&model, run)),
        peers,
    })
}

fn check(model: &Model, run: &Value) -> Result<String> {
    let membranes = &run["membrane_count"];
    ensure!(*membranes == model.membranes, "{membranes} membranes, not {}", model.membranes);
    let mut found = Holdings::new();
    for membrane in run["membranes"].as_array().context("no membranes")? {
        let label = membrane["label"].as_str().context("no label")?;
        for (object, count) in membrane["objects"].as_object().context("no objects")? {
            let (key, count) = holding(label, object, count.as_u64().context("no count")?);
            *found.entry(key).or_default() += count;
        }
    }
    model.check(run["steps"].as_u64().context("no steps")?, &found)
}

fn public_model(setting: &Setting, name: &str) -> Result<PathBuf> {
    let folder = setting.simulators.models.as_ref().ok_or(Unavailable("see --models"))?;
    let file = folder.join(name);
    ensure!(file.is_file(), "there is no {}", file.display());
    Ok(file)
}

/// A satisfiable formula of n = 14 variables and m = 32 clauses, decided in 5n + 2m + 3 steps.
pub fn sat_m26(setting: &Setting, scratch: &Path) -> Result<Workload> {
    const STEPS: u64 = 137;
    const MEMBRANES: u64 = (1 << 14) + 1;
    let file = public_model(setting, "sat_m26.pli")?;
    let verdict = |objects: &[&str]| {
        let names = objects.iter().filter_map(|object| object.split('*').next());
        Ok(names.filter(|name| ["Yes", "No"].contains(name)).collect())
    };
    let answer = move |run: &Value| {
        let (steps, membranes) = (&run["steps"], &run["membrane_count"]);
        ensure!(*steps == STEPS && *membranes == MEMBRANES, "{steps} steps, {membranes} membranes");
        let objects = run["environment"].as_object().context("no environment")?;
        verdict(&Vec::from_iter(objects.keys().map(String::as_str)))
    };
    Ok(Workload {
        description: "SAT in 2^14 active membranes, all of which stay busy".into(),
        arguments: arguments("run", &file, "--seed 1"),
        answer: Box::new(answer),
        expected: Some("Yes".into()),
        peers: vec![setting.simulators.pcuda(&file, scratch, [STEPS, MEMBRANES], verdict)?],
    })
}

const VULTURE_RUNS: u64 = 4000;
const VULTURE_STEPS: u64 = 42;
const VULTURE_ANSWER: &str = "the mean of each species is as expected";

/// The mean and standard deviation of each species at the end, from as many runs of ABCD-GPU.
/// All but the first species eat nothing, so their means are exact, from a linear recurrence.
const HERDS: [(f64, f64); 7] = [
    (39.91, 13.5),
    (20025.09, 273.0),
    (3741.31, 139.0),
    (1469.32, 60.7),
    (1608.16, 89.0),
    (9930.32, 398.0),
    (192361.26, 930.0),
];

/// Each mean may be off by `slack` standard errors.
fn check_herds(means: &[f64], slack: f64) -> Result<String> {
    ensure!(means.len() == HERDS.len(), "there are {} species", means.len());
    for ((found, (mean, deviation)), species) in means.iter().zip(HERDS).zip(1..) {
        let error = deviation * (2.0 / VULTURE_RUNS as f64).sqrt();
        ensure!((found - mean).abs() < slack * error, "species {species} has {found}, not {mean}");
    }
    Ok(VULTURE_ANSWER.into())
}

/// Reads lines such as `0,42,0,1,"X{7,8}",20301`.
fn check_herds_of_abcd(table: &Path) -> Result<String> {
    let mut means = [0.0; HERDS.len()];
    for line in BufReader::new(File::open(table)?).lines() {
        let line = line?;
        let Some((_, animals)) = line.split_once("\"X{") else { continue };
        let [species, _age, count] = Vec::from_iter(animals.split(','))[..] else { continue };
        let mean = means.get_mut(species.parse::<usize>()? - 1).context("an unknown species")?;
        *mean += count.parse::<f64>()? / VULTURE_RUNS as f64;
    }
    // Its input keeps four decimals of a probability, which lowers the largest herd by 0.05%.
    check_herds(&means, 15.0)
}

pub fn vulture(setting: &Setting, scratch: &Path) -> Result<Workload> {
    let file = public_model(setting, "bv_model_bwmc12.pli")?;
    let answer = |report: &Value| {
        ensure!(report["runs"] == VULTURE_RUNS, "it made {} runs", report["runs"]);
        let last = |series: &Value| series["by_step"].as_array()?.last()?["mean"].as_f64();
        let watched = report["watched"].as_array().context("nothing is watched")?;
        check_herds(&watched.iter().map(last).collect::<Option<Vec<_>>>().context("no mean")?, 4.0)
    };
    let options =
        format!("--runs {VULTURE_RUNS} --steps {VULTURE_STEPS} --seed 1 --watch 1:X[*,_]");
    let size = [VULTURE_RUNS, VULTURE_STEPS];
    Ok(Workload {
        description: format!("the bearded vulture, {VULTURE_RUNS} runs of {VULTURE_STEPS} steps"),
        arguments: arguments("run", &file, &options),
        answer: Box::new(answer),
        expected: Some(VULTURE_ANSWER.into()),
        peers: vec![setting.simulators.abcd(&file, scratch, size, check_herds_of_abcd)?],
    })
}

/// One token empties three registers of 99 in any order, so each has 100 values.
pub fn search(_: &Setting, scratch: &Path) -> Result<Workload> {
    let file = scratch.join("search.psys");
    let rules = "t a[i] -> t b[i] for i in 1..3;";
    std::fs::write(
        &file,
        format!("membrane skin {{ objects t a[1]^99 a[2]^99 a[3]^99; {rules} }}"),
    )?;
    let answer = |found: &Value| {
        ensure!(found["complete"] == true, "the search was cut by {}", found["cut"]);
        let [all, shortest, longest] =
            ["configurations", "shortest", "longest"].map(|key| &found[key]);
        Ok(format!("{all} configurations, computations of {shortest} to {longest} steps"))
    };
    Ok(Workload {
        description: "every computation of three registers that empty in any order".into(),
        arguments: arguments("explore", &file, ""),
        answer: Box::new(answer),
        expected: Some(format!("{SEARCHED} configurations, computations of 297 to 297 steps")),
        peers: Vec::new(),
    })
}
