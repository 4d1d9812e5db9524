//! Going on from a configuration that was stored.

use std::sync::Arc;

use vesicle_model::{Charge, Diagnostic, Span};
use vesicle_values::Value;

use crate::program::{LabelId, Program};
use crate::simulation::{Options, Simulation};
use crate::step::{Configuration, MEMBRANE_BYTES, out_of_memory};
use crate::store::{Contents, ENVIRONMENT, Holdings, Pile, Tree, Valued};
use crate::tuning::Tuning;
use crate::view::Region;

/// One region, as [`RegionView`](crate::RegionView) showed it.
#[derive(Clone, Debug)]
pub struct Stored {
    /// Which region it is.
    pub region: Region,
    /// Its label.
    pub label: LabelId,
    /// Ignored for the environment.
    pub parent: Region,
    /// Its charge.
    pub charge: Charge,
    /// Its objects.
    pub objects: Pile,
    /// Names, values and scores, in the order in which they were shown.
    pub values: Vec<(String, Value, Option<f64>)>,
}

fn damaged(what: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(Span::default(), format!("this is no configuration of the system: {what}"))
}

impl Simulation {
    /// A run that has made `steps` and stands at the given regions: the environment, then the
    /// membranes by ascending id. With the same options and [`Self::next_id`], it goes on as the
    /// stored run would have.
    pub fn restore(
        program: Arc<Program>,
        options: Options,
        steps: u64,
        next_id: u32,
        regions: impl IntoIterator<Item = Stored>,
    ) -> Result<Simulation, Diagnostic> {
        // No run gets this far, and the count of steps could overflow.
        if steps > i64::MAX as u64 {
            return Err(damaged("it has made too many steps"));
        }
        // A membrane that has dissolved still takes its place.
        let memory = options.memory_limit();
        if u64::from(next_id) * MEMBRANE_BYTES > memory || next_id == u32::MAX {
            return Err(out_of_memory(format!("{next_id} membranes"), memory, Span::default()));
        }
        let (mut tree, mut contents) = (Tree::new(program.labels.0.len()), Vec::new());
        for stored in regions {
            let (number, parent) = (
                stored.region.number().unwrap_or(u32::MAX),
                stored.parent.number().unwrap_or(u32::MAX),
            );
            let is_environment = number == ENVIRONMENT;
            if (number as usize) < contents.len()
                || number > next_id
                || is_environment != contents.is_empty()
            {
                return Err(damaged("its membranes' ids are out of order"));
            }
            if !is_environment {
                tree.skip_to(number as usize);
                if parent >= number
                    || !tree.node(parent).alive
                    || stored.label == LabelId::ENVIRONMENT
                {
                    return Err(damaged(format!("membrane {} has no place", number - 1)));
                }
                tree.add(stored.label, parent, stored.charge);
                contents.resize_with(number as usize, Contents::default);
            }
            contents.push(Contents::new(
                holdings(&program, stored, &options.tuning)?,
                next_id as usize >= options.tuning.crowd,
            ));
        }
        tree.skip_to(next_id as usize + 1);
        contents.resize_with(tree.len(), Contents::default);
        Ok(Simulation::at(program, options, Configuration { tree, contents }, steps))
    }

    /// The id that the next new membrane will get.
    pub fn next_id(&self) -> u32 {
        self.configuration.tree.len() as u32 - 1
    }
}

fn holdings(program: &Program, stored: Stored, tuning: &Tuning) -> Result<Holdings, Diagnostic> {
    let objects = stored.objects.into_multiset().map_err(|_| damaged("a count overflows"))?;
    let mut holdings = Holdings { objects, ..Holdings::default() };
    let valued = |(name, value, score): (String, Value, Option<f64>)| {
        let fits = |carrier: &vesicle_values::Carrier| {
            carrier.name() == name
                && *carrier.ty() == value.ty()
                && carrier.is_scored() == score.is_some()
        };
        let carrier = program
            .carriers
            .iter()
            .position(fits)
            .ok_or_else(|| damaged(format!("`{name}` cannot carry its value")))?;
        Ok(Valued { name: name.into(), value, score, carrier })
    };
    let values = stored.values.into_iter().map(valued).collect::<Result<Vec<_>, Diagnostic>>()?;
    holdings.values.add(values.into_iter(), tuning);
    Ok(holdings)
}
