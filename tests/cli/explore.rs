//! `explore`

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Map, Value, json};

use crate::harness::{ENDLESS, Folder, OVERFLOW, VALUED};

const FORK: &str = "membrane m { objects a; a -> (x, out); a -> b; b -> c; c -> (y, out); }";
const LOOP: &str = "membrane m { objects a; a -> b; b -> a; b -> (x, out); }";

fn outcomes(report: &Value) -> &[Value] {
    report["halting"].as_array().unwrap()
}

#[test]
fn it_lists_exactly_the_halting_configurations_of_the_conformance_suite() {
    let suite = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/conformance");
    let read = |name: &str| std::fs::read_to_string(suite.join(name)).unwrap();
    let expected: Map<String, Value> = serde_json::from_str(&read("halting.json")).unwrap();
    assert!(expected.len() >= 24);
    let by_label = |outcome: &Value| {
        let mut regions = json!({"env": outcome["environment"]});
        for membrane in outcome["membranes"].as_array().unwrap() {
            regions[membrane["label"].as_str().unwrap()] = membrane["objects"].clone();
        }
        regions
    };
    for (name, expected) in expected {
        let report = Folder::with(&read(&format!("{name}.psys"))).json("explore s.psys --show all");
        let found: Vec<_> = outcomes(&report).iter().map(by_label).collect();
        let expected = expected.as_array().unwrap();
        assert_eq!((&report["complete"], found.len()), (&json!(true), expected.len()), "{name}");
        assert!(expected.iter().all(|each| found.contains(each)), "{name}: {found:?}");
    }
}

#[test]
fn the_nine_points_have_four_outputs_and_all_give_the_papers_clusters() {
    let report = Folder::new().json("explore mknng_p");
    let edges =
        |outcome: &Value| Vec::from_iter(outcome["output"].as_object().unwrap().keys().cloned());
    let outputs: BTreeSet<_> = outcomes(&report).iter().map(edges).collect();
    assert_eq!(
        (outputs.len(), &report["outputs"], &report["complete"]),
        (4, &json!(4), &json!(true))
    );
    for output in outputs {
        // Each point ends up with the lowest point of its component.
        let mut lowest = [1, 2, 3, 4, 5, 6, 7, 8, 9];
        for edge in &output {
            let (_, ends) = vesicle::report::split_symbol(edge).unwrap();
            let (a, b) = (lowest[ends[0] as usize - 1], lowest[ends[1] as usize - 1]);
            lowest = lowest.map(|point| if point == a.max(b) { a.min(b) } else { point });
        }
        assert_eq!(lowest, [1, 1, 1, 4, 1, 6, 6, 6, 6], "{output:?}");
    }
}

#[test]
fn the_generator_yields_the_squares_up_to_the_bound() {
    let folder = Folder::new();
    let report = folder.json("explore squares --steps 25");
    let found: Vec<_> = outcomes(&report).iter().map(|it| it["output"].clone()).collect();
    assert_eq!(found, Vec::from_iter((1..=12).map(|n| json!({"c": n * n}))));
    assert_eq!((&report["complete"], &report["cut"]), (&json!(false), &json!("steps")));
    assert!(folder.text("explore squares --steps 25").starts_with("cut by --steps 25: "));
}

#[test]
fn it_answers_only_what_the_search_can_tell() {
    let single = "membrane m { objects a^2; a -> b; b -> (c, out); }";
    let diamond = "membrane m { objects a; a -> b; a -> c; b -> (x, out); c -> d (x, out); }";
    // Deterministic, confluent, cycles, shortest, longest.
    for (system, flags, expected) in [
        (single, "", json!([true, true, false, 2, 2])),
        (single, "--steps 2", json!([true, true, false, 2, 2])),
        (single, "--steps 1", json!([null, null, null, null, null])),
        (diamond, "", json!([false, true, false, 2, 2])),
        (FORK, "", json!([false, false, false, 1, 3])),
        (FORK, "--steps 2", json!([false, null, null, 1, null])),
        (LOOP, "", json!([false, false, true, 2, null])),
    ] {
        let report = Folder::with(system).json(&format!("explore s.psys {flags}"));
        let fields = ["deterministic", "confluent", "cycles", "shortest", "longest"];
        assert_eq!(json!(fields.map(|field| &report[field])), expected, "{system} {flags}");
    }
}

#[test]
fn a_search_cut_by_a_resource_says_so_and_exits_with_3() {
    let folder = Folder::with(ENDLESS);
    for (flags, cut) in [("--states 50", "states"), ("--memory 1M", "memory")] {
        let outcome = folder.run(&format!("explore s.psys --json {flags}"));
        assert_eq!((outcome.code, &outcome.json()["cut"]), (Some(3), &json!(cut)));
        assert_eq!(outcome.json()["complete"], false);
        let text = folder.run(&format!("explore s.psys {flags}")).stdout;
        assert!(text.starts_with(&format!("cut by {flags}:")), "{text}");
    }
}

#[test]
fn a_witness_leads_step_to_its_outcome() {
    let folder = Folder::with(FORK);
    for (outcome, steps, output) in [(1, 1, "env: x"), (2, 3, "env: y")] {
        let written = folder.run(&format!("explore s.psys --witness {outcome} --record w.jsonl"));
        written.fails(0, &["vesicle step s.psys --replay w.jsonl"]);
        let replayed = folder.step("s.psys --replay w.jsonl", &format!("step {steps}; show env"));
        assert!(replayed.contains(output), "{replayed}");
    }
    folder.run("explore s.psys --witness 3").fails(2, &["no outcome 3", "2 outcomes"]);
    folder.run("explore s.psys --witness cycle").fails(2, &["no cycle"]);
    let trace = Folder::with(LOOP).text("explore s.psys --witness cycle");
    assert!(trace.contains("step 2") && !trace.contains("step 3"), "{trace}");
}

#[test]
fn the_graph_keeps_names_as_text() {
    let folder = Folder::with(r#"membrane m { objects a; a -> b; a -> `"]; \\N &lt;`; }"#);
    folder.text("explore s.psys --dot g.dot");
    let dot = folder.read("g.dot");
    assert!(dot.contains(r#"\"]; \\N &amp;lt;\l", peripheries=2];"#), "{dot}");
    let edges: Vec<_> = dot.lines().filter(|line| line.contains("->")).collect();
    assert_eq!(edges, ["  0 -> 1;", "  0 -> 2;"]);
}

#[test]
fn what_cannot_be_done_is_refused() {
    let folder = Folder::with(FORK);
    folder.run("explore s.psys --dot s.psys").fails(2, &["overwrite the input"]);
    folder.run("explore s.psys --witness 1 --record a --dot ./a").fails(2, &["the same file"]);
    folder.run("explore s.psys --record w.jsonl").fails(2, &["--witness"]);
    assert_eq!(folder.read("s.psys"), FORK);
    Folder::with(VALUED).run("explore s.psys").fails(2, &["carries a value"]);
    Folder::with(OVERFLOW).run("explore s.psys").fails(1, &["step 64"]);
}

#[test]
fn the_page_of_a_witness_names_no_seed() {
    let folder = Folder::with(FORK);
    folder.run("explore s.psys --witness 2 --html w.html").fails(0, &[]);
    assert!(folder.read("w.html").contains(r#""seed":null"#));
    folder.text("run s.psys --seed 5 --html r.html");
    assert!(folder.read("r.html").contains(r#""seed":"5""#));
}
