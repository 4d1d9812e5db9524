//! Regions and what they hold, for a person.

use std::io::{self, Write};

use vesicle_engine::{Region, RegionView, Simulation};
use vesicle_model::Charge;

use crate::held::Held;
use crate::text::{Paragraph, counted, power};
use crate::{Selection, ValuedObject};

/// How much of a long list is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    /// All of it, as a file or a pipe needs.
    Whole,
    /// The first 200 objects of a region and the first 200 regions, and how many are left out.
    Abridged,
}

impl Length {
    fn most(self) -> usize {
        match self {
            Length::Whole => usize::MAX,
            Length::Abridged => 200,
        }
    }
}

const WHERE_ALL_IS: &str = "(a pipe or a file gets all)";

/// Writes the chosen regions, by id.
pub fn write_regions(
    out: &mut dyn Write,
    simulation: &Simulation,
    shown: &Selection,
    length: Length,
) -> io::Result<()> {
    write_each(out, simulation, shown.regions(simulation).map(|view| (0, view)), length)
}

/// Writes every region, indented below its parent.
pub fn write_tree(out: &mut dyn Write, simulation: &Simulation, length: Length) -> io::Result<()> {
    let mut open = vec![(0, simulation.environment())];
    let regions = std::iter::from_fn(|| {
        let (depth, view) = open.pop()?;
        let before = open.len();
        open.extend(view.children().map(|child| (depth + 1, child)));
        open[before..].reverse();
        Some((depth, view))
    });
    write_each(out, simulation, regions, length)
}

fn write_each<'a>(
    out: &mut dyn Write,
    simulation: &Simulation,
    mut regions: impl Iterator<Item = (usize, RegionView<'a>)>,
    length: Length,
) -> io::Result<()> {
    /// Below this the headings alone tell the parents.
    const DEEPEST: usize = 30;
    let program = simulation.program();
    for (depth, view) in regions.by_ref().take(length.most()) {
        let mut heading = program.label(view.label()).to_string();
        if let Region::Membrane(id) = view.region() {
            heading += &format!(" (#{id}");
            if let Some(Region::Membrane(parent)) = view.parent() {
                heading += &format!(" in #{parent}");
            }
            if view.charge() != Charge::Neutral {
                heading += &format!(", charge {}", view.charge().sign());
            }
            heading += ")";
        }
        write_held(out, 2 * depth.min(DEEPEST), &heading, &Held::of(program, [view]), length)?;
    }
    match regions.count() as u64 {
        0 => Ok(()),
        more => writeln!(out, "... and {} {WHERE_ALL_IS}", counted(more, "more membrane")),
    }
}

pub(crate) fn write_held(
    out: &mut dyn Write,
    indent: usize,
    heading: &str,
    held: &Held,
    length: Length,
) -> io::Result<()> {
    let mut paragraph = Paragraph::new(out, &format!("{:indent$}{heading}:", ""), indent + 4)?;
    let objects = held.objects().map(|(object, count)| power(object, count));
    let values = held.valued().map(|ValuedObject { name, value, score }| {
        let scored = if score.is_null() { String::new() } else { format!(" scored {score}") };
        format!("{name}({value}){scored}")
    });
    objects.chain(values).take(length.most()).try_for_each(|word| paragraph.word(&word))?;
    match held.len() {
        0 => paragraph.word("lambda")?,
        all if all <= length.most() => {}
        all => paragraph.word(&format!("... and {} more {WHERE_ALL_IS}", all - length.most()))?,
    }
    paragraph.end()
}

/// Its label, and its id if another membrane has that label.
pub(crate) fn region_name(simulation: &Simulation, region: Region) -> String {
    let label = simulation.region(region).expect("a living region").label();
    let spelled = simulation.program().label(label);
    match (region, simulation.labelled(label).nth(1)) {
        (Region::Membrane(id), Some(_)) => format!("{spelled}#{id}"),
        _ => spelled.to_string(),
    }
}
