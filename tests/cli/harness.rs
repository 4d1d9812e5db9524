//! Runs the command in a folder of its own.

use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub const ENDLESS: &str = "membrane skin { objects a; a -> a b; } output skin;";
pub const OVERFLOW: &str = "membrane skin { objects a; a -> a^2; }";

/// Two cells that pass objects with values on, in two phases.
pub const VALUED: &str = "
    fn size(x) = x[1] + x[2];
    object z: real[2] scored by size;
    phases evolve, share;
    halt after 3;
    cell one {
      objects z([8.0, 4.0]) z([16.0, 0.0]);
      halve: @evolve all z(xs) -> z([x / 2 for x in xs]);
      give: @share best 1 z(xs) -> (z(xs), to two);
    }
    cell two {}
    output two;";

/// Membranes that divide, dissolve and are created, all by chance.
pub const LIVELY: &str = "
    param copies: int = 1000;
    membrane skin {
      objects n;
      n -> n create {h: x[-2]^3 t};
      n -> n;
      membrane h { objects x[0]^copies t; membrane core { objects u; u -> u u; u -> v; } }
    }
    rules h {
      x[i] -> x[i+1] for i in -2..2;
      x[i] -> x[i-1] for i in -1..3;
      t -> t;
      t -> t becomes +;
      t -> divide {t becomes -} {t};
      t -> lambda dissolve;
    }";

pub struct Folder(TempDir);

pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Self {
        Self {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl Outcome {
    #[track_caller]
    pub fn fails(&self, code: i32, mentions: &[&str]) {
        assert_eq!(self.code, Some(code), "{}", self.stderr);
        for text in mentions {
            assert!(self.stderr.contains(text), "no {text:?} in:\n{}", self.stderr);
        }
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A folder that holds `s.psys`.
    pub fn with(system: &str) -> Self {
        let folder = Self::new();
        folder.write("s.psys", system);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// The arguments are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_vesicle"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        self.command(arguments).output().unwrap().into()
    }

    /// Runs a command with a text as its stdin.
    pub fn feed(&self, arguments: &str, input: impl AsRef<[u8]>) -> Outcome {
        self.write("stdin", input);
        let input = std::fs::File::open(self.path("stdin")).unwrap();
        self.command(arguments).stdin(input).output().unwrap().into()
    }

    /// What `vesicle step` answers to commands that must succeed, without its greeting.
    #[track_caller]
    pub fn step(&self, arguments: &str, commands: &str) -> String {
        let outcome = self.feed(&format!("step {arguments}"), commands.replace("; ", "\n"));
        assert_eq!(outcome.code, Some(0), "{commands}: {}", outcome.stderr);
        outcome.stdout.split_once('\n').unwrap().1.into()
    }

    /// The stdout of a command that must succeed.
    #[track_caller]
    pub fn text(&self, arguments: &str) -> String {
        let outcome = self.run(arguments);
        assert_eq!(outcome.code, Some(0), "{arguments}: {}", outcome.stderr);
        outcome.stdout
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.text(&format!("{arguments} --json"))).unwrap()
    }
}
