//! How a run ended, as text and as JSON.

use std::io::{self, Write};

use serde::{Deserialize, Serialize};
use vesicle_engine::Simulation;

use crate::text::{Paragraph, counted, power};
use crate::{Contents, Counts, Membrane, Selection, ValuedObject};

/// Why a run stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stop {
    /// No rule is applicable, or the system's `halt after` is reached.
    Halted,
    /// It made the steps asked for, and could go on.
    Steps,
    /// It was told to stop.
    Interrupted,
    /// A step would have passed a resource limit. Only reports hold this: a run gives the error.
    Limit,
    /// A step failed. Only reports hold this: a run gives the error.
    Error,
}

/// The end of a run. Serialised, it is the JSON of `vesicle run --json`.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    stop: Stop,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    steps: u64,
    seed: u64,
    /// None after a failed step, which may have been applied in part.
    #[serde(flatten)]
    state: Option<State>,
}

#[derive(Clone, Debug, Serialize)]
struct State {
    membrane_count: usize,
    output: Counts,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    output_values: Vec<ValuedObject>,
    environment: Counts,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    environment_values: Vec<ValuedObject>,
    #[serde(skip_serializing_if = "Option::is_none")]
    membranes: Option<Vec<Membrane>>,
    #[serde(skip)]
    shows_environment: bool,
}

impl State {
    fn of(simulation: &Simulation, shown: &Selection) -> Self {
        let program = simulation.program();
        let output = Contents::of(program, simulation.output());
        let environment = Contents::of(program, [simulation.environment()]);
        let membranes = shown.regions(simulation).filter_map(|view| Membrane::of(program, view));
        Self {
            membrane_count: simulation.membrane_count(),
            output: output.objects,
            output_values: output.values,
            environment: environment.objects,
            environment_values: environment.values,
            membranes: (!shown.is_empty()).then(|| membranes.collect()),
            shows_environment: shown
                .regions(simulation)
                .next()
                .is_some_and(|view| view.parent().is_none()),
        }
    }
}

impl Summary {
    /// Where a simulation stands, with its output and the regions to be shown.
    pub fn new(
        simulation: &Simulation,
        stop: Stop,
        error: Option<String>,
        shown: &Selection,
    ) -> Self {
        Self {
            stop,
            error,
            steps: simulation.steps(),
            seed: simulation.seed(),
            state: (stop != Stop::Error).then(|| State::of(simulation, shown)),
        }
    }

    /// Writes one JSON object on one line.
    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        serde_json::to_writer(&mut *out, self)?;
        writeln!(out)
    }

    /// Writes it for a person.
    pub fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let verb = match self.stop {
            Stop::Halted => "halted",
            Stop::Steps => "stopped as asked",
            Stop::Interrupted => "interrupted",
            Stop::Limit => "stopped by a limit",
            Stop::Error => "failed",
        };
        write!(out, "{verb} after {}, seed {}", counted(self.steps, "step"), self.seed)?;
        let Some(state) = &self.state else {
            return writeln!(out);
        };
        writeln!(out, ", {}", counted(state.membrane_count as u64, "membrane"))?;
        write_region(out, "output", &state.output, &state.output_values)?;
        if state.shows_environment {
            write_region(out, "env", &state.environment, &state.environment_values)?;
        }
        for membrane in state.membranes.iter().flatten() {
            let mut heading = format!("{} (#{}", membrane.label, membrane.id);
            if let Some(parent) = membrane.parent {
                heading += &format!(" in #{parent}");
            }
            if membrane.charge != "0" {
                heading += &format!(", charge {}", membrane.charge);
            }
            write_region(
                out,
                &(heading + ")"),
                &membrane.contents.objects,
                &membrane.contents.values,
            )?;
        }
        Ok(())
    }
}

fn write_region(
    out: &mut dyn Write,
    heading: &str,
    objects: &Counts,
    values: &[ValuedObject],
) -> io::Result<()> {
    let mut paragraph = Paragraph::new(out, &format!("{heading}:"), 4)?;
    if objects.is_empty() && values.is_empty() {
        paragraph.word("lambda")?;
    }
    for (object, count) in objects {
        paragraph.word(&power(object, *count))?;
    }
    for ValuedObject { name, value, score } in values {
        let scored = if score.is_null() { String::new() } else { format!(" scored {score}") };
        paragraph.word(&format!("{name}({value}){scored}"))?;
    }
    paragraph.end()
}
