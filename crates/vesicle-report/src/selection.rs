//! Regions chosen by label.

use std::collections::{BTreeMap, BTreeSet};

use vesicle_engine::{LabelId, Program, Region, RegionView, Simulation};
use vesicle_model::{Diagnostic, Span};

/// The name and the indices in a spelling such as `D[1, 2]`.
pub fn split_symbol(spelling: &str) -> Option<(&str, Vec<i64>)> {
    let Some((name, indices)) = spelling.split_once('[') else {
        return Some((spelling.trim(), Vec::new()));
    };
    let indices = indices.trim_end().strip_suffix(']')?.split(',');
    let indices = indices.map(|index| index.trim().parse().ok());
    Some((name.trim(), indices.collect::<Option<_>>()?))
}

/// Some of the regions of a system; by default none.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    environment: bool,
    labels: BTreeSet<LabelId>,
    /// Membranes by id, each with the label that it must have, if one was given.
    ids: BTreeMap<Region, Selection>,
}

impl Selection {
    /// The regions that some words name, each as for [`add`](Self::add).
    pub fn of(program: &Program, wanted: &[impl AsRef<str>]) -> Result<Self, Diagnostic> {
        let mut selection = Self::default();
        wanted.iter().try_for_each(|each| selection.add(program, each.as_ref()))?;
        Ok(selection)
    }

    /// Adds a label such as `row[3]`, a whole family such as `row`, `env` or `all`;
    /// or one membrane, as `#3` or `row#3`.
    pub fn add(&mut self, program: &Program, wanted: &str) -> Result<(), Diagnostic> {
        if let Some((label, id)) = wanted.split_once('#')
            && let Ok(id) = id.parse()
        {
            let labels = self.ids.entry(Region::Membrane(id)).or_default();
            return if label.is_empty() { Ok(()) } else { labels.add(program, label) };
        }
        let symbol = split_symbol(wanted);
        let matches = |label: &LabelId| {
            let label = program.label(*label);
            symbol.as_ref().is_some_and(|(name, indices)| {
                label.name() == *name && (indices.is_empty() || label.indices() == indices)
            })
        };
        match wanted {
            "env" => self.environment = true,
            _ if program.labels().any(|label| matches(&label)) => {
                self.labels.extend(program.labels().filter(matches))
            }
            "all" => {
                self.environment = true;
                self.labels = program.labels().collect();
            }
            _ => return Err(unknown(program, wanted)),
        }
        Ok(())
    }

    /// Whether nothing was added.
    pub fn is_empty(&self) -> bool {
        !self.environment && self.labels.is_empty() && self.ids.is_empty()
    }

    /// The chosen regions that are alive: the environment, then membranes by id.
    pub fn regions<'a>(&self, simulation: &'a Simulation) -> impl Iterator<Item = RegionView<'a>> {
        let has_any = !self.labels.is_empty() || !self.ids.is_empty();
        let membranes = has_any.then(|| simulation.membranes()).into_iter().flatten();
        let membranes = membranes.filter(|view| self.takes(view));
        self.environment.then(|| simulation.environment()).into_iter().chain(membranes)
    }

    fn takes(&self, view: &RegionView) -> bool {
        self.labels.contains(&view.label())
            || self.ids.get(&view.region()).is_some_and(|only| only.is_empty() || only.takes(view))
    }
}

fn unknown(program: &Program, wanted: &str) -> Diagnostic {
    let name = wanted.split('[').next().unwrap_or(wanted).trim();
    let family = || program.labels().map(|it| program.label(it)).filter(|it| it.name() == name);
    match (family().min(), family().max()) {
        (Some(lowest), Some(highest)) => {
            Diagnostic::error(Span::default(), format!("no membrane has the label `{wanted}`"))
                .hint(format!("that family runs from `{lowest}` to `{highest}`"))
        }
        _ => unknown_label(program, Span::default(), name, &["env", "all"]),
    }
}

/// The error for a name that no label has. `keywords` are what else may stand in its place.
pub fn unknown_label(program: &Program, span: Span, name: &str, keywords: &[&str]) -> Diagnostic {
    const LISTED: usize = 20;
    let names = BTreeSet::from_iter(program.labels().map(|label| program.label(label).name()));
    let listed = Vec::from_iter(names.iter().copied().take(LISTED)).join(", ");
    let more = if names.len() > LISTED { ", ..." } else { "" };
    Diagnostic::error(span, format!("no membrane has the label `{name}`"))
        .suggest(name, names.iter().chain(keywords).copied())
        .hint(format!("the labels are {listed}{more}"))
}
