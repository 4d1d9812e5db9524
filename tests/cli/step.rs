//! `vesicle step`, through a pipe.

use vesicle::{History, Limits, Model};

use crate::harness::{ENDLESS, Folder, LIVELY, OVERFLOW, VALUED};

/// Two ways at each step, which leave different marks.
const FORKING: &str = "
    param n: int = 6;
    membrane m {
      objects a[1] c^n;
      left: a[i] -> a[i+1] l[i] for i in 1..6;
      right: a[i] -> a[i+1] r[i] for i in 1..6;
    }";

/// The lines that list regions.
fn shown(text: &str) -> Vec<&str> {
    text.lines().filter(|line| line.starts_with("m (#0)")).collect()
}

#[test]
fn it_makes_the_steps_of_run_in_either_direction() {
    let folder = Folder::with(LIVELY);
    let at = |step| {
        let summary = folder.text(&format!("run s.psys --seed 3 --steps {step} --show all"));
        format!("at step {step}\n{}", &summary[summary.find("\nenv:").unwrap() + 1..])
    };
    let visits = "next 21; show; back 9; show; goto 5; show; goto 21; show; b; show all";
    assert_eq!(folder.step("s.psys --seed 3", visits), [21, 12, 5, 21, 20].map(at).concat());

    let trace = folder.text("run s.psys --seed 3 --steps 4 --trace");
    let steps = &trace[trace.find("step 1").unwrap()..trace.find("stopped").unwrap()];
    assert_eq!(folder.step("s.psys --seed 3", "next 4"), format!("{steps}at step 4\n"));
}

#[test]
fn it_stops_at_the_start_and_at_the_halt() {
    let answer = Folder::with(FORKING).step("s.psys", "goto 99; back 99; run; moves; quit; next");
    let halted = "at step 6, halted\n";
    assert_eq!(answer, format!("{halted}at step 0, the start\n{halted}{halted}"));
}

#[test]
fn a_long_history_goes_back_to_any_step() {
    let mut history = History::new(Model::parse(ENDLESS).unwrap().start(0).unwrap());
    for step in [400_000, 399_999, 123_456, 1, 400_001, 0, 250_000] {
        history.go_to(step, Limits::default()).unwrap();
        assert_eq!(history.run().count("skin", "b").unwrap(), step.into());
    }
}

#[test]
fn it_runs_until_a_condition_holds() {
    let answer = Folder::with(ENDLESS).step("s.psys", "run until count(skin, b) >= 40; show skin");
    assert_eq!(answer, "at step 40, where it holds\nskin (#0): a b^40\n");
    let answer = Folder::with(FORKING).step("s.psys", "until count(m, c) == 0");
    assert_eq!(answer, "at step 6, and it never held, halted\n");
}

#[test]
fn picks_are_kept_until_another_branch_is_picked() {
    let folder = Folder::with(FORKING);
    let first = "s.psys --choice first";
    let moves = folder.step(first, "moves");
    assert_eq!(moves.matches("move ").count(), 2);
    assert!(moves.contains("(next)\n  m    left[1]"), "{moves}");
    let (left, right) = if moves.contains("1 (next)") { (1, 2) } else { (2, 1) };
    let script = format!(
        "pick {right}; next; pick {right}; show; goto 0; goto 3; show; \
         goto 0; pick {right}; goto 3; show; goto 0; pick {left}; goto 3; show"
    );
    let picked = "m (#0): a[4] c^6 l[2] r[1] r[3]";
    let other = "m (#0): a[4] c^6 l[1] l[2] l[3]";
    assert_eq!(shown(&folder.step(first, &script)), [picked, picked, picked, other]);
    assert!(folder.step(first, "moves 1").contains("may be more"));
    folder.feed("step s.psys", "pick 3").fails(2, &["no move 3 among 2"]);
}

#[test]
fn a_record_is_replayed_whatever_the_seed() {
    for (system, seeds) in [(FORKING, 0..4), (&LIVELY.replace("1000", "2"), 0..4), (VALUED, 0..1)] {
        let folder = Folder::with(system);
        for seed in seeds {
            let summary = folder.json(&format!("run s.psys --seed {seed} --steps 3 --record r"));
            for flag in ["", "--seed 99"] {
                folder.step(&format!("s.psys --replay r {flag}"), "run; back 2; run; save c");
                let model = Model::parse(system).unwrap();
                let mut original = model.start(seed).unwrap();
                original.run(Limits::steps(3)).unwrap();
                let saved = vesicle::Checkpoint::open(folder.path("c")).unwrap();
                let replayed = model.compile().unwrap().resume(&saved, None).unwrap();
                assert_eq!(summary["steps"], replayed.steps());
                assert_eq!(replayed.simulation().shape(), original.simulation().shape());
            }
        }
    }
}

#[test]
fn a_picked_path_can_be_written_and_replayed() {
    let folder = Folder::with(FORKING);
    let made = folder.step("s.psys", "pick 1; pick 2; pick 2; pick 1; show; record r");
    folder.write("r", folder.read("r").replace('\n', "\r\n \r\n"));
    assert_eq!(shown(&folder.step("s.psys --replay r", "run; show")), shown(&made));
    assert_eq!(shown(&made).len(), 1);
}

/// Comparing or passing all membranes and values in each step would not end.
#[test]
fn a_long_record_is_replayed_by_its_changes() {
    let folder = Folder::with(
        "object z: real; membrane s { objects t z(uniform(0, 1, 20000)); t z(x) -> u;
            membrane h for i in 1..20000 { (u, out) -> t dissolve; } }",
    );
    folder.text("run s.psys --record r");
    assert!(folder.step("s.psys --replay r", "run").starts_with("at step 40000"));
}

#[test]
fn a_wrong_record_is_refused() {
    let folder = Folder::with(FORKING);
    folder.text("run s.psys --choice first --record r");
    let replay = |rest: &str| folder.feed(&format!("step {rest} --replay r"), "");
    replay("squares").fails(2, &["`r` is a record of another system"]);
    replay("s.psys --set n=1").fails(2, &["begins at another configuration"]);
    folder.write("t.psys", FORKING.replace("r[i]", "s[i]"));
    replay("t.psys").fails(2, &["another system"]);
    let record = folder.read("r");
    folder.write("r", record.replace(r#""l[3]":1"#, r#""l[3]":2"#));
    replay("s.psys").fails(2, &["step 3 is not legal"]);
    folder.write("r", &record[..record.len() - 60]);
    replay("s.psys").fails(2, &["line 7"]);
}

#[test]
fn it_resumes_and_cannot_go_back_further() {
    let folder = Folder::with(ENDLESS);
    folder.step("s.psys", "goto 30; save my run; save c");
    assert!(folder.path("my run").is_file());
    let answer = folder.step("s.psys --resume c", "back 5; goto 31; show #0; record r");
    assert_eq!(
        answer,
        "at step 30, the start\nat step 31\nskin (#0): a b^31\nrecorded 1 step in r\n"
    );
    folder.feed("step s.psys --replay r", "").fails(2, &["begins after step 30"]);
    assert!(folder.step("s.psys --resume c --replay r", "run").starts_with("at step 31"));
}

#[test]
fn after_a_failed_step_it_stands_before_it() {
    let mut history = History::new(Model::parse(OVERFLOW).unwrap().start(0).unwrap());
    assert!(history.go_to(100, Limits::default()).is_err() && history.step_traced().is_err());
    assert_eq!(history.run().count("skin", "a").unwrap(), 1 << 63);
    assert!(history.run().save(Vec::new()).is_ok());
    Folder::with(OVERFLOW).feed("step s.psys", "run").fails(1, &["in step 64"]);
}

#[test]
fn the_tree_shows_who_holds_whom() {
    let folder = Folder::with(
        "membrane a { membrane b { charge +; membrane c { objects x; } } membrane d {} }",
    );
    let tree = "env: lambda\n  a (#0): lambda\n    b (#1 in #0, charge +): lambda\n      \
                c (#2 in #1): x\n    d (#3 in #0): lambda\n";
    assert_eq!(folder.step("s.psys", "tree"), tree);
}

#[test]
fn a_script_may_be_untidy_but_not_wrong() {
    let folder = Folder::with(ENDLESS);
    let untidy =
        folder.feed("step s.psys --seed 1", "\u{feff}# A note\r\n\r\n  \rGOTO\t1_000 \r\n");
    assert_eq!(untidy.stdout, "at step 0, seed 1\nat step 1000\n");
    let faults = [
        ("nxet", "did you mean `next`"),
        ("back -1", "back [N]"),
        ("show skim", "did you mean `skin`"),
        ("until count(", "the condition"),
        ("save s.psys", "overwrite the input"),
        ("record s.psys", "overwrite the input"),
    ];
    for (command, message) in faults {
        let outcome = folder.feed("step s.psys", format!("help\n{command}\ngoto 7"));
        outcome.fails(2, &[message, "line 2"]);
        assert!(!outcome.stdout.contains("at step 7"));
    }
}
