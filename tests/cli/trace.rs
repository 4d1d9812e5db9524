//! `--trace`

use crate::harness::{Folder, VALUED};

#[test]
fn the_manual_shows_the_true_trace() {
    let trace = Folder::new().text("run mknng_p --trace --seed 1");
    assert!(include_str!("../../docs/trace.md").replace("\r\n", "\n").contains(&trace), "{trace}");
    assert!(trace.lines().count() <= 120 && trace.lines().all(|line| line.len() <= 100));
}

#[test]
fn the_papers_distances_arrive_in_step_two() {
    let trace = Folder::new().text("run mknng_p --trace --steps 2");
    for row in ["D[1,2..9]^(1 2 3 2 6 6 8 10)", "D[4,{1..3,5..9}]^(3 4 5 5 9 7 5 7)"] {
        assert!(trace.split_once("step 2").unwrap().1.contains(row), "{trace}");
    }
}

#[test]
fn rules_crossings_and_dissolutions_are_told() {
    let folder = Folder::with(
        "membrane skin {
           membrane m { objects a^3 d; send: a -> a (b^2, out); d -> e dissolve; }
         }",
    );
    let expected = "\
start
  m     a^3 d
step 1
  skin  + b^6
  m     send^3 to skin   <d -> e dissolve>   - d   + e
  m     dissolves into skin
halted";
    let trace = folder.text("run s.psys --trace");
    assert!(trace.starts_with(expected), "{trace}");
}

#[test]
fn membranes_that_share_a_label_are_numbered() {
    let folder =
        Folder::with("membrane skin { membrane h { objects a; a -> lambda divide {b} {c}; } }");
    let trace = folder.text("run s.psys --trace");
    assert!(trace.contains("h#2   by division of h#1   holds c"), "{trace}");
}

#[test]
fn phases_and_best_scores_are_told() {
    let trace = Folder::with(VALUED).text("run s.psys --trace");
    for text in [
        "step 1, evolve",
        "step 1, share",
        "give to two",
        "one 8.0   two 6.0   so far 6.0",
        "so far 4.0",
    ] {
        assert!(trace.contains(text), "no {text:?} in:\n{trace}");
    }
}
