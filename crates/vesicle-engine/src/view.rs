//! Looking at a configuration.

use vesicle_model::Charge;

use crate::program::LabelId;
use crate::program::alphabet::ObjectId;
use crate::step::Configuration;
use crate::store::{ENVIRONMENT, Valued};

/// The environment or a membrane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Region {
    /// What surrounds all membranes.
    Environment,
    /// Ids count from 0 in written order, parents first, and are never reused.
    Membrane(u32),
}

impl From<u32> for Region {
    /// From the engine's own numbering, in which the environment is 0.
    fn from(number: u32) -> Region {
        number.checked_sub(1).map_or(Region::Environment, Region::Membrane)
    }
}

impl Region {
    pub(crate) fn number(self) -> Option<u32> {
        match self {
            Region::Environment => Some(ENVIRONMENT),
            Region::Membrane(id) => id.checked_add(1),
        }
    }
}

/// One region of a configuration.
#[derive(Clone, Copy, Debug)]
pub struct RegionView<'a> {
    pub(crate) configuration: &'a Configuration,
    pub(crate) number: u32,
}

impl<'a> RegionView<'a> {
    /// Which region it is.
    pub fn region(&self) -> Region {
        self.number.into()
    }

    /// Its label.
    pub fn label(&self) -> LabelId {
        self.configuration.tree.node(self.number).label
    }

    /// The region around it: the environment for a root, and nothing for the environment.
    pub fn parent(&self) -> Option<Region> {
        (self.number != ENVIRONMENT)
            .then(|| self.configuration.tree.node(self.number).parent.into())
    }

    /// Its charge.
    pub fn charge(&self) -> Charge {
        self.configuration.tree.node(self.number).charge
    }

    /// The membranes directly inside it, by ascending id.
    pub fn children(&self) -> impl Iterator<Item = RegionView<'a>> + use<'a> {
        let configuration = self.configuration;
        let mut children: Vec<u32> = configuration.tree.children(self.number).collect();
        children.sort();
        children.into_iter().map(move |number| RegionView { configuration, number })
    }

    /// The copies of an object. Those that the environment supplies are not counted.
    pub fn count(&self, object: ObjectId) -> u64 {
        self.configuration.contents[self.number as usize].count(object.0)
    }

    /// The objects present, by ascending id.
    pub fn objects(&self) -> impl Iterator<Item = (ObjectId, u64)> + use<'a> {
        let entries = self.configuration.contents[self.number as usize].entries();
        entries.map(|(object, count)| (ObjectId(object), count))
    }

    /// The objects with values, by declaration and then best score first.
    pub fn values(&self) -> impl ExactSizeIterator<Item = &'a Valued> + Clone + use<'a> {
        self.configuration.contents[self.number as usize].values().iter()
    }

    /// For each name among [`Self::values`], its first and so its best object, and how many there
    /// are. The others are not passed.
    pub fn best_values(&self) -> impl Iterator<Item = (&'a Valued, usize)> + use<'a> {
        self.configuration.contents[self.number as usize].values().heads()
    }
}
