//! A moment of a record.

use std::collections::HashMap;

use vesicle_report::record::{self, Restructure};
use vesicle_report::{Configuration, Contents, Membrane, split_symbol};

use crate::moment::{Change, Event, Holding, Id, Indices, Moment, Phase, Region, Use};

/// A record does not repeat the label of a membrane that dissolves, so it is remembered here.
pub(crate) struct Labels {
    living: HashMap<u32, String>,
    /// Those that dissolved in the latest step.
    dissolved: HashMap<u32, String>,
}

impl Labels {
    pub fn new(membranes: &[Membrane]) -> Self {
        let living = membranes.iter().map(|each| (each.id, each.label.clone())).collect();
        Self { living, dissolved: HashMap::new() }
    }

    pub fn follow(&mut self, step: &record::Step) {
        self.dissolved = HashMap::new();
        for event in step.phases.iter().flat_map(|phase| &phase.restructured) {
            match event {
                Restructure::Made { membrane, .. } => {
                    self.living.insert(membrane.id, membrane.label.clone());
                }
                Restructure::Dissolved { region: Some(id), .. } => {
                    self.dissolved.extend(self.living.remove_entry(id));
                }
                _ => {}
            }
        }
    }
}

pub(crate) struct Recorded<'a> {
    pub number: u64,
    pub configuration: &'a Configuration,
    pub step: Option<&'a record::Step>,
    pub labels: &'a Labels,
}

fn holding(contents: &Contents) -> Holding<&str> {
    let mut counts: Vec<_> = contents.objects.iter().map(|(key, &count)| (&**key, count)).collect();
    counts.sort_unstable();
    Holding { counts, values: contents.values.clone() }
}

impl<'a> Recorded<'a> {
    fn event(&self, event: &'a Restructure) -> Event<'a> {
        match event {
            &Restructure::Charged { region, .. } => Event::Charged { region },
            &Restructure::Dissolved { region, heir } => {
                let label = region.and_then(|id| self.labels.dissolved.get(&id).cloned());
                Event::Dissolved { region, label: label.unwrap_or_default(), heir }
            }
            Restructure::Made { by, membrane, .. } => Event::Made { region: Some(membrane.id), by },
        }
    }

    fn phase(&self, phase: &'a record::Phase) -> Phase<'a, &'a str> {
        let uses = phase.uses.iter().map(
            |&record::Use { region, rule, ref indices, times, ref partners }| Use {
                region,
                rule,
                indices,
                times,
                partners: partners.clone(),
            },
        );
        let changes = phase.changes.iter().map(|change| Change {
            region: change.region,
            consumed: holding(&change.consumed),
            produced: holding(&change.produced),
        });
        let events = phase.restructured.iter().map(|event| self.event(event)).collect();
        Phase {
            name: phase.name.as_deref(),
            uses: uses.collect(),
            changes: changes.collect(),
            events,
        }
    }
}

impl<'a> Moment for Recorded<'a> {
    type Key = &'a str;

    fn number(&self) -> u64 {
        self.number
    }

    fn regions(&self) -> Vec<Region> {
        let membranes = self.configuration.membranes.iter().map(|membrane| Region {
            id: Some(membrane.id),
            parent: membrane.parent,
            label: membrane.label.clone(),
            charge: membrane.charge.clone(),
        });
        [Region::environment()].into_iter().chain(membranes).collect()
    }

    fn holding(&self, region: Id) -> Holding<&'a str> {
        let Configuration { environment, membranes } = self.configuration;
        holding(region.map_or(environment, |id| {
            &membranes[membranes.partition_point(|membrane| membrane.id < id)].contents
        }))
    }

    fn phases(&self) -> Vec<Phase<'_, &'a str>> {
        self.step.into_iter().flat_map(|step| &step.phases).map(|phase| self.phase(phase)).collect()
    }

    fn spell(&self, key: &'a str) -> (&str, Indices) {
        split_symbol(key).map_or((key, Indices::new()), |(name, indices)| (name, indices.into()))
    }
}
