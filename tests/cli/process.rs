//! Signals, pipes and disks.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use crate::harness::{ENDLESS, Folder, Outcome};

fn spawn(folder: &Folder, arguments: &str) -> Child {
    let mut command = folder.command(arguments);
    command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn interrupt(child: &Child) {
    let kill = format!("kill -INT {}", child.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

fn last_line(text: &str) -> Value {
    serde_json::from_str(text.lines().last().unwrap()).unwrap()
}

#[test]
fn ctrl_c_prints_where_the_run_got_to() {
    let folder = Folder::with(ENDLESS);
    let mut child = spawn(&folder, "run s.psys --json --trace --record r.jsonl");
    let mut trace = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(trace.any(|line| line.unwrap() == "step 3"));
    interrupt(&child);
    trace.for_each(drop);
    let outcome = Outcome::from(child.wait_with_output().unwrap());
    let summary = outcome.json();
    assert_eq!((outcome.code, &summary["stop"]), (Some(130), &"interrupted".into()));
    assert_eq!(summary["output"]["b"], summary["steps"]);
    let end = last_line(&folder.read("r.jsonl"));
    assert_eq!((&end["stop"], &end["steps"]), (&summary["stop"], &summary["steps"]));
}

#[test]
fn a_second_ctrl_c_ends_a_run_that_is_stuck() {
    // The first configuration overfills the pipe, which nobody empties.
    let folder = Folder::with("membrane m { objects a[i]^i for i in 1..100000; }");
    let mut child = spawn(&folder, "run s.psys --trace");
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    while child.try_wait().unwrap().is_none() {
        interrupt(&child);
    }
    assert_eq!(child.wait().unwrap().code(), Some(130));
}

#[test]
fn a_closed_pipe_ends_a_trace_quietly_but_not_a_record() {
    let folder = Folder::with(ENDLESS);
    for rest in ["", "--steps 20000 --record r.jsonl"] {
        let mut child = spawn(&folder, &format!("run s.psys --trace {rest}"));
        drop(child.stdout.take());
        let outcome = Outcome::from(child.wait_with_output().unwrap());
        assert_eq!((outcome.code, outcome.stderr.as_str()), (Some(0), ""));
    }
    assert_eq!(last_line(&folder.read("r.jsonl"))["steps"], 20000);
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_reported() {
    let folder = Folder::with(ENDLESS);
    for arguments in ["run mknng_p", "run s.psys --trace", "list", "completions bash"] {
        let full = std::fs::File::create("/dev/full").unwrap();
        Outcome::from(folder.command(arguments).stdout(full).output().unwrap())
            .fails(1, &["cannot write"]);
    }
}

#[test]
fn a_bad_output_is_refused_before_an_endless_run() {
    let folder = Folder::with(ENDLESS);
    folder.write("p.csv", "1,2\n");
    std::os::unix::fs::symlink("s.psys", folder.path("link")).unwrap();
    folder.run("run s.psys --record none/r.jsonl").fails(2, &["cannot write `none/r.jsonl`"]);
    folder.run("run s.psys --record link").fails(2, &["overwrite the input `s.psys`"]);
    folder.run("run mknng_p --data points=p.csv --record p.csv").fails(2, &["overwrite the input"]);
    folder.run("run mknng_p --show none --record p.csv").fails(2, &["`none`"]);
    assert_eq!((folder.read("s.psys"), folder.read("p.csv")), (ENDLESS.into(), "1,2\n".into()));
}

#[test]
fn ctrl_c_saves_a_checkpoint() {
    let folder = Folder::with(ENDLESS);
    let mut child = spawn(&folder, "run s.psys --json --trace --save c");
    let mut trace = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(trace.any(|line| line.unwrap() == "step 3"));
    interrupt(&child);
    trace.for_each(drop);
    let outcome = Outcome::from(child.wait_with_output().unwrap());
    assert_eq!(outcome.code, Some(130));
    let steps = outcome.json()["steps"].as_u64().unwrap();
    assert_eq!(folder.json("run s.psys --resume c --steps 5")["output"]["b"], steps + 5);
}

#[test]
fn a_record_that_cannot_be_written_is_no_interrupt() {
    let folder = Folder::with(ENDLESS);
    let limited = format!(
        "ulimit -f 16; exec '{}' run s.psys --record r.jsonl --json",
        env!("CARGO_BIN_EXE_vesicle")
    );
    let mut shell = Command::new("sh");
    let outcome =
        Outcome::from(shell.args(["-c", &limited]).current_dir(folder.path("")).output().unwrap());
    outcome.fails(1, &["cannot write `r.jsonl`"]);
    assert_eq!(outcome.json()["stop"], "error");
}

#[test]
fn ctrl_c_ends_a_search_with_what_it_has_found() {
    let folder = Folder::with(&format!("{ENDLESS} claim it: in every computation, it halts;"));
    for (command, field, value) in
        [("explore", "cut", "interrupted"), ("verify", "status", "inconclusive")]
    {
        let mut child = spawn(&folder, &format!("{command} s.psys --json -v --states 4000000000"));
        let mut log = BufReader::new(child.stderr.take().unwrap()).lines();
        assert!(log.any(|line| line.unwrap().contains("first configuration")));
        interrupt(&child);
        log.for_each(drop);
        let outcome = Outcome::from(child.wait_with_output().unwrap());
        assert_eq!((outcome.code, &outcome.json()[field]), (Some(130), &value.into()));
    }
}

#[test]
fn a_verdict_is_printed_while_a_later_claim_is_still_checked() {
    let claims = "claim quick: over 1 seeds, after step 2, count(skin, b) == 2;
        claim slow: in every computation, it halts;";
    let folder = Folder::with(&format!("{ENDLESS} {claims}"));
    let mut child = spawn(&folder, "verify s.psys --states 4000000000");
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(lines.next().unwrap(), "s.psys: 2 claims");
    assert!(lines.next().unwrap().starts_with("  quick ... ok"));
    interrupt(&child);
    assert!(lines.next().unwrap().starts_with("  slow ... inconclusive"));
    lines.for_each(drop);
    assert_eq!(child.wait().unwrap().code(), Some(130));
}
