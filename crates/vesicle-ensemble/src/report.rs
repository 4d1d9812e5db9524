//! What an ensemble came to, as plain data.

use serde::{Deserialize, Serialize, Serializer};
use vesicle_model::Diagnostic;
use vesicle_report::{Counts, Stop};

use crate::Statistics;

/// The results of some runs. Those that failed are in no statistic.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Report {
    /// What the runs' seeds are derived from.
    pub seed: u64,
    /// How many runs ended.
    pub runs: u64,
    /// More than `runs` after an interrupt.
    pub runs_asked: u64,
    /// Why they ended.
    pub stops: Stops,
    /// The failed run with the lowest number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_failure: Option<FailedRun>,
    /// The lengths of the runs.
    pub steps: Option<Statistics>,
    /// The best score in the output, over the runs where that is a finite number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub best_score: Option<Statistics>,
    /// The commonest first. If there are very many, only the smallest are here.
    pub outputs: Vec<Frequency>,
    /// The runs whose output is not in `outputs`.
    pub other_outputs: u64,
    /// The counts that were followed.
    pub watched: Vec<Series>,
    /// Every run by its number, if the plan keeps them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub each: Vec<Outcome>,
}

/// How many runs ended for each reason.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stops {
    /// They halted.
    pub halted: u64,
    /// They made the steps asked for, and could go on.
    pub steps: u64,
    /// A step would have passed a resource limit.
    pub limit: u64,
    /// A step failed.
    pub error: u64,
}

impl Stops {
    pub(crate) fn merge(&mut self, other: Stops) {
        self.halted += other.halted;
        self.steps += other.steps;
        self.limit += other.limit;
        self.error += other.error;
    }
}

/// A run that ended with an error or at a limit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FailedRun {
    /// Its number.
    pub run: u64,
    /// The seed that repeats it.
    pub seed: u64,
    /// [`Stop::Error`] or [`Stop::Limit`].
    pub stop: Stop,
    /// What went wrong.
    pub error: String,
    /// The same with its place in the source, which is not serialised.
    #[serde(skip)]
    pub diagnostic: Option<Diagnostic>,
}

/// How often an output occurred.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Frequency {
    /// Its counted objects.
    pub output: Counts,
    /// The runs that ended with it.
    pub runs: u64,
}

/// A watched count over the steps. A run that has halted keeps its last count.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Series {
    /// The regions, such as `site[2]`.
    pub label: String,
    /// The objects, such as `X[1,_]`.
    pub object: String,
    /// From step 0 to the end of the longest run. Very long runs have every 2nd, 4th, ... step.
    #[serde(serialize_with = "rows")]
    pub by_step: Vec<(u64, Statistics)>,
}

impl Series {
    /// `site[2]:hare`
    pub fn name(&self) -> String {
        format!("{}:{}", self.label, self.object)
    }
}

fn rows<S: Serializer>(rows: &[(u64, Statistics)], serializer: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Row {
        step: u64,
        #[serde(flatten)]
        statistics: Statistics,
    }
    serializer.collect_seq(rows.iter().map(|&(step, statistics)| Row { step, statistics }))
}

/// How one run ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// Its number, from 0.
    pub run: u64,
    /// The seed that repeats it.
    pub seed: u64,
    /// Why it ended.
    pub stop: Stop,
    /// The steps that it made.
    pub steps: u64,
    /// The best score in its output, if that is a finite number.
    pub best_score: Option<f64>,
    /// The counted objects in its output; none if it failed.
    pub output: Counts,
    /// Each watched count at its end; none if it failed.
    pub counts: Vec<u128>,
}
