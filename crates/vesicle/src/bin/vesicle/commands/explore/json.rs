//! A search's findings, for a program.

use std::io::{self, Write};

use serde::{Serialize, Serializer};
use vesicle::engine::{Cut, StateId};
use vesicle::report::{Counts, Membrane, Selection};
use vesicle::{Contents, Survey};

#[derive(Serialize)]
struct Report<'a> {
    complete: bool,
    cut: Option<&'static str>,
    configurations: usize,
    outputs: usize,
    deterministic: Option<bool>,
    confluent: Option<bool>,
    cycles: Option<bool>,
    shortest: Option<u64>,
    longest: Option<u64>,
    halting: Halting<'a>,
}

#[derive(Serialize)]
struct Outcome {
    steps: u64,
    output: Counts,
    environment: Counts,
    #[serde(skip_serializing_if = "Option::is_none")]
    membranes: Option<Vec<Membrane>>,
}

/// The outcomes, each spelled only while it is being written.
struct Halting<'a>(&'a Survey, &'a Selection);

impl Serialize for Halting<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Halting(survey, shown) = self;
        let outcome = |&state: &StateId| {
            let end = survey.graph().simulation(state);
            let membranes =
                shown.regions(&end).filter_map(|view| Membrane::of(end.program(), view));
            Outcome {
                steps: end.steps(),
                output: Contents::of(end.program(), end.output()).objects,
                environment: Contents::of(end.program(), [end.environment()]).objects,
                membranes: (!shown.is_empty()).then(|| membranes.collect()),
            }
        };
        serializer.collect_seq(survey.halting().iter().map(outcome))
    }
}

pub fn write(out: &mut dyn Write, survey: &Survey, shown: &Selection) -> io::Result<()> {
    let report = Report {
        complete: survey.is_complete(),
        cut: survey.graph().cut().map(|cut| match cut {
            Cut::Steps => "steps",
            Cut::States => "states",
            Cut::Memory => "memory",
            Cut::Interrupted => "interrupted",
        }),
        configurations: survey.graph().len(),
        outputs: survey.outputs().len(),
        deterministic: survey.is_deterministic(),
        confluent: survey.is_confluent(),
        cycles: survey.has_cycles(),
        shortest: survey.shortest(),
        longest: survey.longest(),
        halting: Halting(survey, shown),
    };
    serde_json::to_writer(&mut *out, &report)?;
    writeln!(out)
}
