//! A run as JSON Lines, from which alone every configuration can be rebuilt.
//!
//! A record is one [`Header`], one [`Step`] for each step, and one [`End`].
//! A region is a membrane's id, or none for the environment.

mod reader;
mod stock;
mod writer;

use serde::{Deserialize, Serialize};

use crate::{Configuration, Contents, Membrane, Stop};
pub use reader::Replay;
pub use writer::{write_end, write_header, write_line, write_step};

const FORMAT: &str = "vesicle-record";
const VERSION: u32 = 1;

/// The first line.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Header<C = Configuration> {
    /// `vesicle-record`
    pub format: String,
    /// It rises when a field goes or changes its meaning.
    pub version: u32,
    /// The seed of the run.
    pub seed: u64,
    /// What chose the steps.
    #[serde(default)]
    pub chosen_by: Chooser,
    /// The steps made before the record began.
    pub steps: u64,
    /// The ids of the regions that hold the output at the start.
    pub output: Vec<Option<u32>>,
    /// The system's file, and any others that hold rules.
    pub sources: Vec<Source>,
    /// A use names a rule by its position here.
    pub rules: Vec<Rule>,
    /// Where the record begins.
    pub configuration: C,
}

/// What chose the steps of a record.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Chooser {
    /// The run, with its seed.
    #[default]
    Seed,
    /// A search of all computations. A run with the seed may go another way.
    Search,
}

/// A text that rules stand in.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Source {
    /// Its path or bundled name.
    pub name: String,
    /// The whole of it.
    pub text: String,
}

/// A rule, or a schema of rules.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rule {
    /// Its name, if it has one.
    pub name: Option<String>,
    /// The rule, printed without its name.
    pub text: String,
    /// What the indices of a use stand for.
    pub variables: Vec<String>,
    /// None for a rule that no text holds.
    pub place: Option<Place>,
}

/// Where a rule is written.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Place {
    /// A position in the header's sources.
    pub source: usize,
    /// The first line, from 1.
    pub line: usize,
    /// The first byte, in UTF-8.
    pub start: usize,
    /// The byte after the last.
    pub end: usize,
}

/// The line of one step.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step<C = Contents> {
    /// Its number, from 1.
    pub step: u64,
    /// To be applied in order; one if the system has no phases.
    pub phases: Vec<Phase<C>>,
}

/// A step, or one phase of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Phase<C = Contents> {
    /// None if the system has no phases.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The rules used.
    pub uses: Vec<Use>,
    /// What they did to the objects.
    pub changes: Vec<Change<C>>,
    /// What they then did to the membranes, in order.
    #[serde(default = "Vec::new", skip_serializing_if = "Vec::is_empty")]
    pub restructured: Vec<Restructure<C>>,
}

/// One instance of a rule in one region.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Use {
    /// Where it was used.
    pub region: Option<u32>,
    /// A position in the header's rules.
    pub rule: usize,
    /// The values of the rule's variables.
    pub indices: Vec<i64>,
    /// How often.
    pub times: u64,
    /// The other regions that it drew on or sent to.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub partners: Vec<Option<u32>>,
}

/// What one region lost and gained.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Change<C = Contents> {
    /// The region.
    pub region: Option<u32>,
    /// What was taken, by its own rules or by others.
    pub consumed: C,
    /// What was made there or arrived.
    pub produced: C,
}

/// A change of the membrane structure.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "lowercase")]
pub enum Restructure<C = Contents> {
    /// A membrane got a new charge.
    Charged {
        /// The membrane.
        region: Option<u32>,
        /// `0`, `+` or `-`.
        charge: String,
    },
    /// A membrane dissolved.
    Dissolved {
        /// The membrane.
        region: Option<u32>,
        /// What its objects and children pass to.
        heir: Option<u32>,
    },
    /// A membrane was made, or remade under its old id.
    Made {
        /// `division`, `separation` or `creation`.
        by: String,
        /// What divided or separated.
        mother: Option<u32>,
        /// The whole of it.
        membrane: Membrane<C>,
    },
}

/// The last line.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct End {
    /// Why the run stopped.
    pub stop: Stop,
    /// The steps that it made.
    pub steps: u64,
    /// The message of a step that failed or passed a limit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}
