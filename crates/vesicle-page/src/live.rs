//! A moment of a simulation.

use vesicle_engine::{self as engine, ObjectId, Origin, Restructure, Simulation, Valued};
use vesicle_report::{Contents, ValuedObject, id};

use crate::moment::{Change, Event, Holding, Id, Indices, Moment, Phase, Region, Use};

pub(crate) struct Live<'a> {
    pub simulation: &'a Simulation,
    pub step: Option<&'a engine::Step>,
}

/// Of what a step took or made, only names and scores are shown.
fn listed(counts: &[(ObjectId, u64)], values: &[Valued]) -> Holding<ObjectId> {
    let scored = |object: &Valued| ValuedObject {
        name: object.name.to_string(),
        value: serde_json::Value::Null,
        score: object.score.into(),
    };
    Holding {
        counts: counts.iter().map(|&(object, count)| (object, count.into())).collect(),
        values: values.iter().map(scored).collect(),
    }
}

impl Live<'_> {
    fn event(&self, event: &Restructure) -> Event<'static> {
        match *event {
            Restructure::Charged { region, .. } => Event::Charged { region: id(region) },
            Restructure::Dissolved { region, label, heir } => {
                let label = self.simulation.program().label(label).to_string();
                Event::Dissolved { region: id(region), label, heir: id(heir) }
            }
            Restructure::Made { region, origin, .. } => {
                let by = match origin {
                    Origin::Division(_) => "division",
                    Origin::Separation(_) => "separation",
                    Origin::Creation => "creation",
                };
                Event::Made { region: id(region), by }
            }
        }
    }

    fn phase<'a>(&self, phase: &'a engine::Phase) -> Phase<'a, ObjectId> {
        let uses = phase.uses.iter().map(|used| Use {
            region: id(used.region),
            rule: used.rule.index(),
            indices: &used.indices,
            times: used.times,
            partners: used.partners.iter().map(|&partner| id(partner)).collect(),
        });
        let changes = phase.changes.iter().map(|change| Change {
            region: id(change.region),
            consumed: listed(&change.consumed, &change.values_consumed),
            produced: listed(&change.produced, &change.values_produced),
        });
        Phase {
            name: phase.name.as_deref(),
            uses: uses.collect(),
            changes: changes.collect(),
            events: phase.restructured.iter().map(|event| self.event(event)).collect(),
        }
    }
}

impl Moment for Live<'_> {
    type Key = ObjectId;

    fn number(&self) -> u64 {
        self.simulation.steps()
    }

    fn regions(&self) -> Vec<Region> {
        let membranes = self.simulation.membranes().map(|view| Region {
            id: id(view.region()),
            parent: view.parent().and_then(id),
            label: self.simulation.program().label(view.label()).to_string(),
            charge: view.charge().sign().into(),
        });
        [Region::environment()].into_iter().chain(membranes).collect()
    }

    fn holding(&self, region: Id) -> Holding<ObjectId> {
        let region = region.map_or(engine::Region::Environment, engine::Region::Membrane);
        let view = self.simulation.region(region).expect("the region is among those listed");
        let mut counts: Vec<_> = view.objects().map(|(key, count)| (key, count.into())).collect();
        counts.sort_unstable();
        let values = match view.values().len() {
            0 => Vec::new(),
            _ => Contents::of(self.simulation.program(), [view]).values,
        };
        Holding { counts, values }
    }

    fn phases(&self) -> Vec<Phase<'_, ObjectId>> {
        self.step.iter().flat_map(|step| &step.phases).map(|phase| self.phase(phase)).collect()
    }

    fn spell(&self, key: ObjectId) -> (&str, Indices) {
        let object = self.simulation.program().object(key);
        (object.name(), object.indices().into())
    }
}
