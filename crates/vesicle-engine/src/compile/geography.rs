//! Which kinds of membrane a rule can reach, as far as that is known before a run.

use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use crate::program::rule::{LabelRef, Place, Rule};
use crate::program::{LabelId, Program};

/// Longer lists of kinds count as everywhere, which keeps the analyses linear.
const FEW: usize = 16;

type Kinds = SmallVec<[usize; 2]>;

pub(super) struct Geography<'a> {
    program: &'a Program,
    /// For each kind, those of its membranes' parents; `None` if rules can change that.
    parents: Option<Vec<Kinds>>,
    by_name: HashMap<&'a str, Kinds>,
    /// The names of the indexed labels of which some divide or separate.
    splitting: HashSet<&'a str>,
    has_children: Vec<bool>,
}

fn note(kinds: &mut Kinds, kind: usize) {
    if kinds.len() <= FEW && !kinds.contains(&kind) {
        kinds.push(kind);
    }
}

impl<'a> Geography<'a> {
    pub fn new(program: &'a Program) -> Geography<'a> {
        let mut deeds = program.kinds.iter().map(|kind| kind.deeds);
        let settled = !deeds.any(|deeds| deeds.dissolves || deeds.labels_offspring);
        let parents = settled.then(|| {
            let mut parents = vec![Kinds::new(); program.kinds.len()];
            let kind = |region: usize| program.labels.get(program.founders[region].label).kind;
            for (region, founder) in program.founders.iter().enumerate().skip(1) {
                note(&mut parents[kind(region)], kind(founder.parent as usize));
            }
            parents
        });
        let mut by_name: HashMap<&str, Kinds> = HashMap::new();
        let mut splitting = HashSet::new();
        for ((name, _), label) in
            program.labels.0.iter().filter(|((_, indices), _)| !indices.is_empty())
        {
            note(by_name.entry(name).or_default(), label.kind);
            if program.kinds[label.kind].deeds.splits {
                splitting.insert(name.as_str());
            }
        }
        let mut has_children = vec![!settled; program.kinds.len()];
        for founder in &program.founders[1..] {
            has_children
                [program.labels.get(program.founders[founder.parent as usize].label).kind] = true;
        }
        Geography { program, parents, by_name, splitting, has_children }
    }

    /// The kinds that a label can belong to; `None` for any.
    pub fn kinds_of(&self, label: &LabelRef) -> Option<&[usize]> {
        match label {
            LabelRef::Fixed(label) => {
                Some(std::slice::from_ref(&self.program.labels.get(*label).kind))
            }
            LabelRef::Computed(label) => {
                Some(self.by_name.get(label.0.as_str()).map_or(&[][..], Kinds::as_slice))
            }
        }
        .filter(|kinds| kinds.len() <= FEW)
    }

    /// The kinds of a kind's parents; `None` for any.
    pub fn parents_of(&self, kind: usize) -> Option<&[usize]> {
        Some(&self.parents.as_ref()?[kind][..]).filter(|kinds| kinds.len() <= FEW)
    }

    /// Whether a rule is an exchange whose partner has a rule that divides or separates. Exact
    /// however many kinds the partner can be, since files are refused by it.
    pub fn partner_may_split(&self, rule: &Rule) -> bool {
        let splits = |label: &LabelRef| match label {
            LabelRef::Fixed(label) => self.program.kind(*label).deeds.splits,
            LabelRef::Computed(label) => self.splitting.contains(label.0.as_str()),
        };
        rule.exchange && rule.links.iter().filter_map(|link| link.place.label()).any(splits)
    }

    /// Whether some membrane may ever fit a place, seen from `kind`.
    pub fn can_reach(&self, kind: usize, place: &Place) -> bool {
        let inside = |child: usize, parent: usize| {
            self.parents_of(child).is_none_or(|parents| parents.contains(&parent))
        };
        let outside = self.program.labels.get(LabelId::ENVIRONMENT).kind;
        match (place, self.reach(kind, place)) {
            (Place::Parent, _) => !self.program.kinds[kind].is_environment(),
            (Place::Child(None), _) => self.has_children[kind],
            (Place::Child(_), Some(kinds)) => kinds.iter().any(|&other| inside(other, kind)),
            (Place::Neighbour(_), Some(kinds)) => kinds.iter().any(|&other| {
                inside(other, kind)
                    || inside(kind, other)
                    || inside(kind, outside) && inside(other, outside)
            }),
            _ => true,
        }
    }

    /// The kinds that a place can be, seen from `kind`; `None` for any.
    pub fn reach(&self, kind: usize, place: &Place) -> Option<&[usize]> {
        match place {
            Place::Parent => self.parents_of(kind),
            _ => self.kinds_of(place.label()?),
        }
    }
}
