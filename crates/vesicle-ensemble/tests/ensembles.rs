//! Ensembles against closed forms, and the same results however the runs are split.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use vesicle_ensemble::{Batch, Column, Ensemble, Oversight, Plan, Point, Report, Results, Sweep};
use vesicle_model::{Diagnostic, Sources};
use vesicle_values::Arguments;

const BRANCHING: &str = "membrane m { objects a; a -> a^2 :: 0.6; a -> lambda :: 0.4; } output m;";

fn ensemble(text: &str, steps: Option<u64>, watch: &[&str]) -> Result<Ensemble, Diagnostic> {
    let system = vesicle_dsl::parse(Sources::default().add("test", text)).unwrap();
    let program = vesicle_engine::compile(&system, &Arguments::default()).unwrap();
    let watch = (!watch.is_empty()).then(|| watch.iter().map(|it| it.to_string()).collect());
    Ensemble::new(Arc::new(program), None, Plan { seed: 1, steps, watch, keep_runs: false })
}

fn report(text: &str, steps: Option<u64>, watch: &[&str], runs: u64) -> Report {
    ensemble(text, steps, watch).unwrap().batch(0..runs, Oversight::default()).finish()
}

/// Within four standard errors of a mean over some runs.
#[track_caller]
fn assert_near(found: f64, mean: f64, variance: f64, runs: u64) {
    assert!((found - mean).abs() <= 4.0 * (variance / runs as f64).sqrt(), "{found}, not {mean}");
}

#[test]
fn a_branching_process_has_its_moments_and_dies_out_as_often_as_it_should() {
    let (runs, m, v) = (10_000, 1.2f64, 0.96);
    let report = report(BRANCHING, Some(6), &[], runs);
    assert_eq!(report.watched[0].by_step.len(), 7);
    for &(step, found) in &report.watched[0].by_step {
        let mean = m.powi(step as i32);
        let variance = v * mean / m * (mean - 1.0) / (m - 1.0);
        assert_eq!(found.runs, runs);
        assert_near(found.mean, mean, variance, runs);
        assert!((found.sd - variance.sqrt()).abs() <= 0.05 * variance.sqrt(), "{found:?}");
    }
    let extinct = (0..6).fold(0.0, |q, _| 0.4 + 0.6 * q * q);
    assert!(report.outputs[0].output.is_empty());
    assert_eq!(report.outputs[0].runs, report.stops.halted);
    assert_near(report.stops.halted as f64 / runs as f64, extinct, extinct * (1.0 - extinct), runs);
}

#[test]
fn a_binomial_has_its_quantiles() {
    let text = "membrane m { objects a^10; a -> b :: 0.5; a -> c :: 0.5; } output m;";
    let found = report(text, None, &["m:b"], 20_000).watched[0].by_step[1].1;
    // Of 1,024 outcomes, 11, 56, 176, 386, 638, 848, 968 and 1,013 have at most 1 to 8.
    let quantiles = [found.q05, found.q25, found.median, found.q75, found.q95];
    assert_eq!(quantiles, [2.0, 4.0, 5.0, 6.0, 8.0]);
}

#[test]
fn no_split_order_or_pool_changes_a_report() {
    // Nearly every output differs, the lengths differ, and the counts pass what is kept exactly.
    let text = "membrane m {
        objects t a^100000000;
        t -> t :: 0.8; t -> lambda :: 0.2;
        a -> a^2 if t :: 0.5; a -> a if t :: 0.5;
    } output m;";
    let ensemble = ensemble(text, Some(12), &["a"]).unwrap();
    let batch = |runs, threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| ensemble.batch(runs, Oversight::default()))
    };
    let sent = |batch: Batch| -> Batch {
        serde_json::from_str(&serde_json::to_string(&batch).unwrap()).unwrap()
    };
    let whole = batch(0..4000, 1).finish();
    assert_eq!(whole.outputs.len(), 1000);
    assert!(whole.other_outputs > 2900);
    assert_eq!(batch(0..4000, 3).finish(), whole);
    let parts = [batch(2500..4000, 2), batch(0..7, 1), batch(7..2500, 2)].map(sent);
    assert_eq!(parts.into_iter().reduce(|a, b| a.merge(b).unwrap()).unwrap().finish(), whole);
    assert!(batch(0..5, 1).merge(batch(4..9, 1)).unwrap_err().message.contains("run 4"));
}

#[test]
fn long_runs_are_thinned_alike_in_any_batch() {
    let text = "membrane m { objects t; t -> t n :: 0.99995; t -> lambda :: 0.00005; } output m;";
    let ensemble = ensemble(text, Some(40_001), &["m:n"]).unwrap();
    let batch = |runs| ensemble.batch(runs, Oversight::default());
    let whole = batch(0..16).finish();
    let singles = (0..16).rev().map(|run| batch(run..run + 1));
    assert_eq!(singles.reduce(|a, b| a.merge(b).unwrap()).unwrap().finish(), whole);
    let rows = &whole.watched[0].by_step;
    assert_eq!((rows[1].0, rows[rows.len() - 1].0), (4, 40_001));
    // The longest run has made one `n` in each step.
    assert!(rows.iter().all(|(step, found)| found.max == *step as f64 && found.runs == 16));
}

#[test]
fn families_are_summed_or_split() {
    let text = "membrane s[i] for i in 1..2 {
        objects X[j,k]^(100 * i + 10 * j + k) for j in 1..2, k in -1..1;
        X[1,0] -> Y[7] Y[9];
    }";
    for (watch, expected) in [
        ("s:X", &[("s:X", 1660.0)][..]),
        ("s[*]:X[2,_]", &[("s[1]:X[2,_]", 360.0), ("s[2]:X[2,_]", 660.0)]),
        ("s[1]:X[*, -1..0]", &[("s[1]:X[1,-1..0]", 109.0), ("s[1]:X[2,-1..0]", 239.0)]),
        ("Y", &[("all:Y", 640.0)]),
    ] {
        let watched = report(text, None, &[watch], 1).watched;
        let found = Vec::from_iter(watched.iter().map(|it| (it.name(), it.by_step[1].1.mean)));
        assert_eq!(found, Vec::from_iter(expected.iter().map(|it| (it.0.to_owned(), it.1))));
    }
    for (watch, mention) in [("t:X", "label `t`"), ("s:Z", "object `Z`"), ("s:X[", "LABEL:OBJECT")]
    {
        let refusal = ensemble(text, None, &[watch]).err().unwrap();
        assert!(refusal.message.contains(mention), "{refusal:?}");
    }
}

#[test]
fn an_interrupted_batch_counts_no_unfinished_run() {
    let oversight = Oversight { interrupt: Some(&AtomicBool::new(true)), ..Oversight::default() };
    let report = ensemble(BRANCHING, None, &[]).unwrap().batch(0..9, oversight).finish();
    assert_eq!((report.runs, report.runs_asked, report.steps), (0, 9, None));
}

#[test]
fn sweeps_are_lists_and_ranges_but_not_tables() {
    let values = |text| Sweep::parse("p", text).map(|it| it.map(|sweep| sweep.values.join(" | ")));
    for text in ["3", "[[1,2],[3,4]]", "max(1, 2)", "[i for i in 1..3]"] {
        assert_eq!(values(text), Ok(None));
    }
    for (text, expected) in [
        ("1, 3..5,2^10", "1 | 3 | 4 | 5 | 2^10"),
        ("-0.1..0.3:0.1", "-0.1 | 0.0 | 0.1 | 0.2 | 0.3"),
        ("[1,2],[3,4]", "[1,2] | [3,4]"),
    ] {
        assert_eq!(values(text), Ok(Some(expected.into())));
    }
    for text in
        ["1,", "1,000", "5..1", "1..5:0", "0.5..2", "1..n", "1..", "1...5", "0..99999999999"]
    {
        assert!(values(text).is_err(), "{text}");
    }
}

#[test]
fn the_users_text_stays_text() {
    let report = report("membrane m { objects `=<a>`; } output m;", None, &[], 2);
    let results =
        Results { points: vec![Point { set: vec![("step".into(), "-1".into())], report }] };
    let (table, mut csv) = (results.by_step(), Vec::new());
    assert_eq!(table.get("object"), Some(&Column::Text(vec!["=<a>".into()])));
    table.write_csv(&mut csv).unwrap();
    let csv = String::from_utf8(csv).unwrap();
    assert!(csv.starts_with("set.step,label,object,step,") && csv.contains("\n-1,m,'=<a>,0,2,1,"));
    let svg = results.to_svg();
    let svg = roxmltree::Document::parse(&svg).unwrap();
    assert!(svg.descendants().any(|node| node.text() == Some("m:=<a>")));
}
