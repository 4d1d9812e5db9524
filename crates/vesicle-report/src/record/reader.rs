//! Reads a record, and rebuilds its configurations.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Display;
use std::io::{self, BufRead};

use serde::Deserialize;
use vesicle_engine::Program;

use super::stock::Stock;
use super::{End, FORMAT, Header, Phase, Restructure, Step, VERSION, write_step};
use crate::{Configuration, Membrane};

/// A record that is being read, one step at a time.
///
/// A damaged record gives an error of kind `InvalidData` that names the line.
pub struct Replay<R> {
    lines: io::Lines<R>,
    line: u64,
    /// The line of the last step.
    text: String,
    header: Header,
    steps: u64,
    environment: Stock,
    /// Each with its contents beside it, and maybe a parent that has since dissolved.
    membranes: BTreeMap<u32, (Membrane, Stock)>,
    /// The heir of each dissolved membrane, in the order in which they dissolved.
    heirs: Vec<(u32, Option<u32>)>,
    end: Option<End>,
}

fn damaged(line: u64, fault: impl Display) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, format!("line {line} of the record: {fault}"))
}

impl<R: BufRead> Replay<R> {
    /// Reads the header.
    pub fn open(input: R) -> io::Result<Self> {
        #[derive(Deserialize)]
        struct Stamp {
            format: String,
            version: u32,
        }
        let mut lines = input.lines();
        let first = lines.next().transpose()?.unwrap_or_default();
        let stamp =
            serde_json::from_str(&first).ok().filter(|stamp: &Stamp| stamp.format == FORMAT);
        let version =
            stamp.ok_or_else(|| damaged(1, "this is not the header of a record"))?.version;
        if version != VERSION {
            return Err(damaged(
                1,
                format!("its version is {version}, and this program reads {VERSION}"),
            ));
        }
        let header: Header = serde_json::from_str(&first).map_err(|fault| damaged(1, fault))?;
        let Configuration { environment, membranes } = header.configuration.clone();
        Ok(Self {
            lines,
            line: 1,
            text: String::new(),
            steps: header.steps,
            header,
            environment: environment.into(),
            membranes: membranes.into_iter().map(unpack).collect(),
            heirs: Vec::new(),
            end: None,
        })
    }

    /// The first line.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The closing line, once it has been read. The record of a run that was killed has none.
    pub fn end(&self) -> Option<&End> {
        self.end.as_ref()
    }

    /// The configuration after the steps read so far. Its objects are in no particular order.
    pub fn configuration(&self) -> Configuration {
        // An heir dissolves later than what it inherits, if at all.
        let mut heirs = HashMap::new();
        let living = |heirs: &HashMap<_, _>, region| heirs.get(&region).copied().unwrap_or(region);
        for &(dissolved, heir) in self.heirs.iter().rev() {
            heirs.insert(Some(dissolved), living(&heirs, heir));
        }
        let membrane = |(membrane, stock): &(Membrane, Stock)| Membrane {
            parent: living(&heirs, membrane.parent),
            contents: stock.contents(),
            ..membrane.clone()
        };
        let membranes = self.membranes.values().map(membrane).collect();
        Configuration { environment: self.environment.contents(), membranes }
    }

    /// Whether the last step read is this one, to the letter.
    pub fn has_read(&self, program: &Program, step: &vesicle_engine::Step) -> bool {
        let mut line = Vec::new();
        write_step(&mut line, program, step).is_ok()
            && line.trim_ascii_end() == self.text.as_bytes()
    }

    /// Reads and applies the next step; none after the last.
    pub fn advance(&mut self) -> io::Result<Option<Step>> {
        let text = loop {
            self.line += 1;
            match self.lines.next().transpose()? {
                Some(text) if text.trim().is_empty() => {}
                Some(text) => break text,
                None => return Ok(None),
            }
        };
        let line = self.line;
        let step: Step = match serde_json::from_str(&text) {
            Ok(step) => step,
            Err(fault) => {
                let end: End = serde_json::from_str(&text).map_err(|_| damaged(line, fault))?;
                if end.steps != self.steps {
                    return Err(damaged(
                        line,
                        format!("it closes after step {}, not {}", self.steps, end.steps),
                    ));
                }
                self.end = Some(end);
                return Ok(None);
            }
        };
        if step.step.checked_sub(1) != Some(self.steps) {
            return Err(damaged(line, format!("step {} follows step {}", step.step, self.steps)));
        }
        (self.steps, self.text) = (step.step, text);
        for phase in &step.phases {
            self.apply(phase)
                .ok_or_else(|| damaged(line, "the step does not fit the configuration"))?;
        }
        Ok(Some(step))
    }

    fn stock(&mut self, region: Option<u32>) -> Option<&mut Stock> {
        match region {
            Some(id) => Some(&mut self.membranes.get_mut(&id)?.1),
            None => Some(&mut self.environment),
        }
    }

    fn apply(&mut self, phase: &Phase) -> Option<()> {
        if phase.uses.iter().any(|each| each.rule >= self.header.rules.len()) {
            return None;
        }
        for change in &phase.changes {
            let stock = self.stock(change.region)?;
            stock.remove(&change.consumed)?;
            stock.add(&change.produced)?;
        }
        for event in &phase.restructured {
            match event {
                Restructure::Charged { region, charge } => {
                    self.membranes.get_mut(&(*region)?)?.0.charge.clone_from(charge)
                }
                Restructure::Dissolved { region, heir } => {
                    let (dissolved, stock) = self.membranes.remove(&(*region)?)?;
                    self.stock(*heir)?.add(&stock.contents())?;
                    self.heirs.push((dissolved.id, *heir));
                }
                Restructure::Made { membrane, .. } => {
                    self.membranes.extend([unpack(membrane.clone())]);
                }
            }
        }
        Some(())
    }
}

fn unpack(mut membrane: Membrane) -> (u32, (Membrane, Stock)) {
    let stock = std::mem::take(&mut membrane.contents).into();
    (membrane.id, (membrane, stock))
}
