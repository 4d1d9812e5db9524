//! The functions that read a configuration.
//!
//! They are host functions of the expression language, whose interpreter passes only values. So
//! the simulation reaches them through the thread, for as long as one evaluation takes.

use std::borrow::Cow;

use scoped_tls::scoped_thread_local;
use smol_str::SmolStr;
use vesicle_engine::{RegionView, Simulation};
use vesicle_model::Charge;
use vesicle_values::{Arguments, Type, Value};

use super::pattern::{LabelFamily, Labels, Mask, Objects, index};

scoped_thread_local!(static SIMULATION: Simulation);
scoped_thread_local!(static READINGS: Vec<Reading>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Quantity {
    Count,
    Membranes,
    Charge,
    BestScore,
    Halted,
    Steps,
}

/// A reading's name, its least and most arguments, and how it is written.
pub(super) const FUNCTIONS: [(&str, Quantity, usize, usize, &str); 6] = [
    ("count", Quantity::Count, 1, 2, "`count(LABEL)` or `count(LABEL, OBJECT)`"),
    ("membranes", Quantity::Membranes, 0, 1, "`membranes()` or `membranes(LABEL)`"),
    ("charge", Quantity::Charge, 1, 1, "`charge(LABEL)`"),
    ("best_score", Quantity::BestScore, 1, 2, "`best_score(LABEL)` or `best_score(LABEL, OBJECT)`"),
    ("halted", Quantity::Halted, 0, 0, "`halted`"),
    ("steps", Quantity::Steps, 0, 0, "`steps`"),
];

/// Looked up once, or at each call because its indices use variables.
#[derive(Clone, Debug)]
pub(super) enum Lookup<T, Family> {
    Fixed(T),
    /// For each index, whether the call gives it; the others are `_`.
    Indexed(Family, Vec<bool>),
}

/// What one call reads.
#[derive(Clone, Debug)]
pub(super) struct Reading {
    pub labels: Option<Lookup<Labels, LabelFamily>>,
    pub objects: Lookup<Objects, SmolStr>,
}

pub(super) fn looking_at<T>(at: &Simulation, readings: &Vec<Reading>, eval: impl Fn() -> T) -> T {
    SIMULATION.set(at, || READINGS.set(readings, eval))
}

/// Each takes the steps, which keep it from being folded, its reading's number, and the indices.
pub(super) fn register(arguments: &mut Arguments) {
    for (name, quantity, ..) in FUNCTIONS {
        let ty = match quantity {
            Quantity::BestScore => Type::REAL,
            Quantity::Halted => Type::BOOL,
            _ => Type::INT,
        };
        let check = move |_: &[Type]| Ok(ty.clone());
        arguments.register(name, check, move |values| {
            let [steps, Value::Int(number), indices @ ..] = values else {
                return Err("only a condition can read a configuration".into());
            };
            SIMULATION.with(|simulation| match quantity {
                Quantity::Steps => Ok((*steps).clone()),
                _ => READINGS.with(|all| all[*number as usize].read(quantity, simulation, indices)),
            })
        });
    }
}

impl Reading {
    fn read(&self, what: Quantity, at: &Simulation, indices: &[&Value]) -> Result<Value, String> {
        let mut indices = indices.iter();
        let mut mask = |given: &[bool]| -> Result<Mask, String> {
            let next = |&is_given: &bool| is_given.then(|| indices.next()).flatten();
            given.iter().map(next).map(|value| value.map(|it| index(it)).transpose()).collect()
        };
        let labels = match &self.labels {
            None if what == Quantity::Halted => return Ok(at.is_halted().into()),
            None => return Ok(at.membrane_count().into()),
            Some(Lookup::Fixed(labels)) => Cow::Borrowed(labels),
            Some(Lookup::Indexed(family, given)) => Cow::Owned(family.select(&mask(given)?)?),
        };
        let objects = match &self.objects {
            Lookup::Fixed(objects) => Cow::Borrowed(objects),
            Lookup::Indexed(name, given) => {
                Cow::Owned(Objects::indexed(at.program(), name, mask(given)?))
            }
        };
        let regions = labels.iter().flat_map(|&label| at.labelled(label));
        let valued = |region: RegionView<'_>| {
            let chosen = region.best_values().filter(|(best, _)| objects.has_valued(&best.name));
            chosen.map(|(_, count)| count).sum::<usize>()
        };
        let copies = |region: RegionView| match &*objects {
            Objects::One(object) => object.map_or(0, |object| region.count(object).into()),
            some => {
                let chosen = region.objects().filter(|&(object, _)| some.has(at.program(), object));
                chosen.map(|(_, count)| i128::from(count)).sum::<i128>() + valued(region) as i128
            }
        };
        let sign = |region: RegionView| match region.charge() {
            Charge::Neutral => 0,
            Charge::Positive => 1,
            Charge::Negative => -1,
        };
        Ok(match what {
            Quantity::Count => regions.map(copies).sum::<i128>().into(),
            Quantity::Charge => regions.map(sign).sum::<i128>().into(),
            Quantity::BestScore => {
                let values = regions.flat_map(|region| region.best_values()).map(|(best, _)| best);
                let chosen = values.filter(|valued| objects.has_valued(&valued.name));
                let best = chosen.filter_map(|valued| valued.score).reduce(f64::min);
                best.ok_or("there is no scored object there; test its `count` first")?.into()
            }
            _ => regions.filter(|region| region.parent().is_some()).count().into(),
        })
    }
}
