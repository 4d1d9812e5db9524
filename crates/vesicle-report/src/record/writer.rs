//! Writes the lines of a record.

use std::io::{self, Write};

use serde::Serialize;
use vesicle_engine::{self as engine, Origin, Program, Simulation};
use vesicle_model::{SourceFile, Sources, Span, System};

use super::{
    Change, End, FORMAT, Header, Phase, Place, Restructure, Rule, Source, Step, Use, VERSION,
};
use crate::configuration::id;
use crate::diagnostics::line_ends;
use crate::{Configuration, Contents, Membrane};

fn write_line(out: &mut dyn Write, line: &impl Serialize) -> io::Result<()> {
    // Whole lines, so that a buffer between here and the file never leaves half of one there.
    let mut bytes = serde_json::to_vec(line)?;
    bytes.push(b'\n');
    out.write_all(&bytes)
}

/// Finds the places of rules, in time that is linear in the text if they come in written order.
#[derive(Default)]
struct Places<'a> {
    files: Vec<&'a SourceFile>,
    last: Option<Place>,
}

impl<'a> Places<'a> {
    fn find(&mut self, sources: &'a Sources, span: Span) -> Option<Place> {
        let file = sources.file(span)?;
        let known = self.files.iter().position(|seen| seen.start == file.start);
        let source = known.unwrap_or(self.files.len());
        if known.is_none() {
            self.files.push(file);
        }
        let std::ops::Range { start, end } = file.range(span);
        let line = match self.last.take().filter(|last| last.source == source) {
            Some(last) if last.start <= start => {
                last.line + line_ends(file.text.get(last.start..start)?)
            }
            Some(last) => last.line - line_ends(file.text.get(start..last.start)?),
            None => 1 + line_ends(file.text.get(..start)?),
        };
        Some(self.last.insert(Place { source, line, start, end }).clone())
    }
}

/// Begins a record of a simulation of the system, from where it stands.
pub fn write_header(
    out: &mut dyn Write,
    system: &System,
    sources: &Sources,
    simulation: &Simulation,
) -> io::Result<()> {
    let program = simulation.program();
    let written = crate::rules::written(system, program);
    let mut places = Places::default();
    places.files.extend(sources.file(system.span));
    let rules = program.rules().map(|id| {
        let rule = program.rule(id);
        Rule {
            name: rule.name.as_deref().map(String::from),
            text: vesicle_dsl::print_rule(written[&id]),
            variables: rule.variables.iter().map(|name| name.to_string()).collect(),
            place: places.find(sources, rule.span),
        }
    });
    let rules = rules.collect();
    let source = |file: &SourceFile| Source { name: file.name.clone(), text: file.text.clone() };
    let header = Header {
        format: FORMAT.into(),
        version: VERSION,
        seed: simulation.seed(),
        steps: simulation.steps(),
        output: simulation.output().map(|view| id(view.region())).collect(),
        sources: places.files.into_iter().map(source).collect(),
        rules,
        configuration: Configuration::of(simulation),
    };
    write_line(out, &header)
}

/// Adds a step.
pub fn write_step(out: &mut dyn Write, program: &Program, step: &engine::Step) -> io::Result<()> {
    let phases = step.phases.iter().map(|each| phase(program, each)).collect();
    write_line(out, &Step { step: step.number, phases })
}

/// Closes a record.
pub fn write_end(out: &mut dyn Write, end: &End) -> io::Result<()> {
    write_line(out, end)
}

fn phase(program: &Program, phase: &engine::Phase) -> Phase {
    let uses = phase.uses.iter().map(|each| Use {
        region: id(each.region),
        rule: each.rule.index(),
        indices: each.indices.to_vec(),
        times: each.times,
        partners: each.partners.iter().copied().map(id).collect(),
    });
    let changes = phase.changes.iter().map(|change| Change {
        region: id(change.region),
        consumed: Contents::listed(program, &change.consumed, &change.values_consumed),
        produced: Contents::listed(program, &change.produced, &change.values_produced),
    });
    Phase {
        name: phase.name.as_deref().map(String::from),
        uses: uses.collect(),
        changes: changes.collect(),
        restructured: phase.restructured.iter().map(|event| restructure(program, event)).collect(),
    }
}

fn restructure(program: &Program, event: &engine::Restructure) -> Restructure {
    match event {
        engine::Restructure::Charged { region, charge } => {
            Restructure::Charged { region: id(*region), charge: charge.sign().into() }
        }
        engine::Restructure::Dissolved { region, heir, .. } => {
            Restructure::Dissolved { region: id(*region), heir: id(*heir) }
        }
        engine::Restructure::Made { region, origin, label, parent, charge, objects, values } => {
            let (by, mother) = match origin {
                Origin::Division(mother) => ("division", id(*mother)),
                Origin::Separation(mother) => ("separation", id(*mother)),
                Origin::Creation => ("creation", None),
            };
            let membrane = Membrane {
                id: id(*region).expect("no rule makes the environment"),
                label: program.label(*label).to_string(),
                parent: id(*parent),
                charge: charge.sign().into(),
                contents: Contents::listed(program, objects, values),
            };
            Restructure::Made { by: by.into(), mother, membrane }
        }
    }
}
