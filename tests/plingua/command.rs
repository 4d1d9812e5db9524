//! Files on disk, through the `vesicle` command.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::{file, skin};

struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &[u8])]) -> Folder {
        let folder = TempDir::new().unwrap();
        for (name, bytes) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, bytes).unwrap();
        }
        Folder(folder)
    }

    /// Its stdout and stderr, one after the other.
    #[track_caller]
    fn exits(&self, code: i32, arguments: &str) -> [String; 2] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_vesicle"));
        let output = command.args(arguments.split(' ')).current_dir(&self.0).output().unwrap();
        let texts = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(code), "{arguments}: {}", texts[1]);
        texts
    }

    #[track_caller]
    fn environment(&self, arguments: &str) -> Value {
        let [stdout, _] = self.exits(0, &format!("run {arguments} --json"));
        serde_json::from_str::<Value>(&stdout).unwrap()["environment"].take()
    }
}

fn sends(count: &str) -> String {
    skin(&format!("@ms(1) = a; // sí\n[a]'1 --> b{{1,2}}*({count}) []'1; /* Producción de años */"))
}

#[test]
fn encodings_and_line_ends() {
    let text = sends("3");
    let utf16 = |order: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}").encode_utf16().flat_map(order).collect()
    };
    let forms: [Vec<u8>; 6] = [
        text.chars().map(|letter| letter as u8).collect(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        format!("\u{feff}{text}").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    for bytes in forms {
        assert_eq!(Folder::with(&[("M.PLI", &bytes)]).environment("M.PLI"), json!({"b[1,2]": 3}));
    }
}

#[test]
fn includes_are_found_beside_their_file_and_read_once() {
    let main =
        format!("n = 1;\n@include \"lib/a.pli\"\n@include \"lib/b.pli\"\n{}", sends("twice(n)"));
    let folder = Folder::with(&[
        ("in/m.pli", main.as_bytes()),
        ("in/lib/a.pli", b"@include \"b.pli\"\ndef twice(x) { return 2 * x; }"),
        ("in/lib/b.pli", b"n = n + 10;"),
        ("pasted.pli", skin("@include(\"body.txt\");").as_bytes()),
        ("body.txt", b"@ms(1) = a; [a]'1 --> c []'1;"),
    ]);
    assert_eq!(folder.environment("in/m.pli"), json!({"b[1,2]": 22}));
    assert_eq!(folder.environment("pasted.pli"), json!({"c": 1}));
}

#[test]
fn a_fault_of_an_include_is_shown_where_it_is() {
    let folder = Folder::with(&[
        ("a.pli", b"@include \"b.pli\""),
        ("b.pli", b"\n@include \"./a.pli\""),
        ("c.pli", b"@include \"lost.pli\""),
    ]);
    let [_, cycle] = folder.exits(2, "check a.pli");
    assert!(cycle.contains("a.pli includes b.pli includes a.pli") && cycle.contains("b.pli:2:1"));
    assert!(folder.exits(2, "check c.pli")[1].contains("no file `lost.pli`"));
}

#[test]
fn options_reach_the_reader_and_the_converted_file() {
    let text = sends("n/2*2 + k{2,1}");
    let folder = Folder::with(&[("m.pli", text.as_bytes()), ("k.csv", b"1,2\n100,4\n")]);
    let given = "m.pli --set n=7 --data k=k.csv";
    assert!(folder.exits(2, &format!("run {given}"))[1].contains("--dialect"));
    assert_eq!(folder.environment(&format!("{given} --dialect 4")), json!({"b[1,2]": 107}));
    folder.exits(0, &format!("convert {given} --dialect 5 -o m.psys"));
    assert_eq!(folder.environment("m.psys"), json!({"b[1,2]": 106}));
    folder.exits(2, "run m.psys --dialect 5");
    folder.exits(2, "convert m.psys --set n=1 -o m.ron");
}

#[test]
fn the_seed_of_a_run_also_draws_the_system() {
    let folder = Folder::with(&[("m.pli", sends("1 + random(1000000000)").as_bytes())]);
    assert!(folder.exits(0, "convert m.pli --seed 5 -o m.psys")[1].contains("--seed 5"));
    assert_eq!(folder.environment("m.pli --seed 5"), folder.environment("m.psys"));
    assert_ne!(folder.environment("m.pli --seed 6"), folder.environment("m.psys"));
}

#[test]
fn every_command_shows_what_was_ignored() {
    let text = file("transition", "@mu = []'1; @ms(1) = a; [a -> b]'1 @sc=1;");
    let folder = Folder::with(&[("m.pli", text.as_bytes())]);
    for arguments in ["run m.pli", "check m.pli", "convert m.pli -o m.ron"] {
        assert!(folder.exits(0, arguments)[1].contains("`@sc` is ignored"), "{arguments}");
    }
    assert!(folder.exits(0, "check m.pli")[0].contains("1 warning"));
}

#[test]
fn a_trace_names_the_ground_rule_that_was_used() {
    let text = skin("@ms(1) = a{2}; [a{i} --> b{i}]'1 : 1<=i<=3;");
    let folder = Folder::with(&[("m.pli", text.as_bytes())]);
    let [trace, _] = folder.exits(0, "run m.pli --trace --record r.jsonl");
    assert!(trace.contains("a[2] -> b[2]") && !trace.contains("b[3]"), "{trace}");
    let record = fs::read_to_string(folder.0.path().join("r.jsonl")).unwrap();
    assert!((1..=3).all(|i| record.contains(&format!("a[{i}] -> b[{i}]"))), "{record}");
}

#[test]
fn an_output_never_replaces_an_included_file() {
    let main = format!("@include \"part.pli\"\n{}", sends("n"));
    let folder = Folder::with(&[("m.pli", main.as_bytes()), ("part.pli", b"n = 3;")]);
    for command in [
        "run m.pli --save",
        "run m.pli --record",
        "run m.pli --runs 2 --csv",
        "explore m.pli --dot",
    ] {
        folder.exits(2, &format!("{command} part.pli"));
    }
    assert_eq!(folder.environment("m.pli"), json!({"b[1,2]": 3}));
}

#[test]
fn a_file_that_draws_its_system_is_not_explored() {
    let folder = Folder::with(&[("m.pli", sends("1 + random(5)").as_bytes())]);
    assert!(folder.exits(2, "explore m.pli")[1].contains("--seed"));
}
