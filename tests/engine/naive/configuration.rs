//! Objects, multisets and the membrane structure, as plain maps.

use std::collections::BTreeMap;
use std::fmt;

use smallvec::SmallVec;
use smol_str::SmolStr;
use vesicle_model::Charge;

/// An object or a label.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Symbol {
    pub name: SmolStr,
    pub indices: SmallVec<[i64; 3]>,
}

impl Symbol {
    pub fn new(name: &str, indices: &[i64]) -> Self {
        Self { name: name.into(), indices: indices.into() }
    }

    pub fn environment() -> Self {
        Self::new("env", &[])
    }
}

impl fmt::Debug for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        if self.indices.is_empty() { Ok(()) } else { write!(f, "{:?}", self.indices) }
    }
}

/// Holds no zero counts.
pub type Multiset = BTreeMap<Symbol, u64>;

pub fn add(target: &mut Multiset, objects: &Multiset, times: u64) {
    for (object, count) in objects {
        if count * times > 0 {
            *target.entry(object.clone()).or_default() += count * times;
        }
    }
}

/// The environment is 0, and membranes count from 1.
pub type Region = u32;
pub const ENV: Region = 0;

#[derive(Clone, PartialEq)]
pub struct Membrane {
    pub label: Symbol,
    pub parent: Option<Region>,
    pub charge: Charge,
    pub objects: Multiset,
}

impl Membrane {
    /// Removes objects; false if they are not all there.
    #[must_use]
    pub fn take(&mut self, objects: &Multiset) -> bool {
        objects.iter().all(|(object, count)| {
            let held = self.objects.remove(object).unwrap_or(0);
            if held > *count {
                self.objects.insert(object.clone(), held - count);
            }
            held >= *count
        })
    }
}

#[derive(Clone, Default, PartialEq)]
pub struct Configuration {
    pub regions: BTreeMap<Region, Membrane>,
}

impl fmt::Debug for Configuration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.regions.iter().try_for_each(|(region, membrane)| {
            let Membrane { label, parent, charge, objects } = membrane;
            let place = parent.map(|parent| format!(" in {parent}")).unwrap_or_default();
            write!(f, "\n  {region}{place}: {label:?} {} {objects:?}", charge.sign())
        })
    }
}

/// A configuration without its ids and the order of siblings.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shape {
    label: Symbol,
    charge: Charge,
    objects: Multiset,
    children: Vec<Shape>,
}

impl fmt::Debug for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{:?}{} {:?}", self.label, self.charge.sign().replace('0', ""), self.objects)?;
        self.children.iter().try_for_each(|child| write!(f, " {child:?}"))?;
        f.write_str("]")
    }
}

impl Configuration {
    pub fn at(&mut self, region: Region) -> &mut Membrane {
        self.regions.get_mut(&region).expect("the region exists")
    }

    pub fn insert(&mut self, membrane: Membrane) -> Region {
        let region = self.regions.last_key_value().map_or(ENV, |(last, _)| last + 1);
        self.regions.insert(region, membrane);
        region
    }

    pub fn select(&self, wanted: impl Fn(Region, &Membrane) -> bool) -> Vec<Region> {
        let found = self.regions.iter().filter(|(region, membrane)| wanted(**region, membrane));
        found.map(|(region, _)| *region).collect()
    }

    pub fn children(&self, parent: Region) -> Vec<Region> {
        self.select(|_, membrane| membrane.parent == Some(parent))
    }

    /// Removes a membrane, and passes its objects and children to `heir`.
    pub fn dissolve(&mut self, region: Region, heir: Region) {
        let gone = self.regions.remove(&region).expect("the region exists");
        add(&mut self.at(heir).objects, &gone.objects, 1);
        for child in self.children(region) {
            self.at(child).parent = Some(heir);
        }
    }

    pub fn shape(&self) -> Shape {
        self.shape_of(ENV)
    }

    fn shape_of(&self, region: Region) -> Shape {
        let Membrane { label, charge, objects, .. } = self.regions[&region].clone();
        let children = self.children(region).into_iter();
        let mut children: Vec<_> = children.map(|child| self.shape_of(child)).collect();
        children.sort();
        Shape { label, charge, objects, children }
    }
}
