//! What a choice does: consume, deliver, restructure.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::applicable::Claim;
use super::rule::{Effect, Offspring};
use super::{Configuration, Membrane, Multiset, Region, Situation, add};

/// Supplied objects are not counted in the environment, and no region has an empty entry.
pub struct Outcome {
    pub consumed: BTreeMap<Region, Multiset>,
    pub produced: BTreeMap<Region, Multiset>,
    pub after: Configuration,
}

impl Situation<'_> {
    pub fn apply(&self, choice: &[u64]) -> Outcome {
        let mut after = self.configuration.clone();
        let mut consumed: BTreeMap<Region, Multiset> = BTreeMap::new();
        let mut produced: BTreeMap<Region, Multiset> = BTreeMap::new();
        for (candidate, times) in self.used(choice) {
            for (claim, amount) in &candidate.claims {
                match claim {
                    Claim::Object(region, object) => {
                        *consumed.entry(*region).or_default().entry(object.clone()).or_default() +=
                            amount * times;
                    }
                    Claim::Charge(region, charge) => after.at(*region).charge = *charge,
                    _ => {}
                }
            }
            for (port, &region) in candidate.rule.ports.iter().zip(&candidate.regions) {
                add(produced.entry(region).or_default(), &port.gives, times);
            }
        }
        produced.retain(|region, objects| {
            objects.retain(|object, _| !self.system.is_supplied(*region, object));
            !objects.is_empty()
        });
        for (region, objects) in &consumed {
            assert!(after.at(*region).take(objects), "the choice fits");
        }
        for (region, objects) in &produced {
            add(&mut after.at(*region).objects, objects, 1);
        }
        self.restructure(choice, &mut after);
        Outcome { consumed, produced, after }
    }

    fn restructure(&self, choice: &[u64], after: &mut Configuration) {
        let lineage = |region| {
            std::iter::successors(Some(region), |region| self.configuration.regions[region].parent)
        };
        let dissolving = self.used(choice).filter(|(candidate, _)| candidate.rule.dissolves());
        let dissolved: BTreeSet<Region> =
            dissolving.map(|(candidate, _)| candidate.owner).collect();
        let survivor = |region| {
            lineage(region).find(|region| !dissolved.contains(region)).expect("roots survive")
        };
        for &region in &dissolved {
            after.dissolve(region, survivor(region));
        }

        // Deepest first, so that a mother's daughters both get those of a child that divides too.
        let mut used: Vec<_> = self.used(choice).collect();
        used.sort_by_key(|(candidate, _)| Reverse(lineage(candidate.owner).count()));
        for (candidate, _) in &used {
            let mother = candidate.owner;
            match &candidate.rule.effect {
                Some(Effect::Divide(daughters)) => {
                    for daughter in &daughters[1..] {
                        let copy = copy_tree(after, mother, after.regions[&mother].parent);
                        endow(after.at(copy), daughter);
                    }
                    endow(after.at(mother), &daughters[0]);
                }
                Some(Effect::Separate(names)) => {
                    let [left, right] = names.each_ref().map(|name| &self.system.alphabets[name]);
                    let mut second = after.regions[&mother].clone();
                    second.objects.retain(|object, _| {
                        right.contains_key(object) && !left.contains_key(object)
                    });
                    after.at(mother).objects.retain(|object, _| left.contains_key(object));
                    after.insert(second);
                }
                _ => {}
            }
        }

        for (candidate, times) in used {
            let Some(Effect::Create(children)) = &candidate.rule.effect else {
                continue;
            };
            for child in (0..times).flat_map(|_| children) {
                after.insert(Membrane {
                    label: child.label.clone().expect("a created membrane has a label"),
                    parent: Some(survivor(candidate.owner)),
                    charge: child.charge.unwrap_or_default(),
                    objects: child.objects.clone(),
                });
            }
        }
    }
}

fn copy_tree(
    configuration: &mut Configuration,
    original: Region,
    parent: Option<Region>,
) -> Region {
    let copy =
        configuration.insert(Membrane { parent, ..configuration.regions[&original].clone() });
    for child in configuration.children(original) {
        copy_tree(configuration, child, Some(copy));
    }
    copy
}

fn endow(membrane: &mut Membrane, daughter: &Offspring) {
    add(&mut membrane.objects, &daughter.objects, 1);
    membrane.charge = daughter.charge.unwrap_or(membrane.charge);
    if let Some(label) = &daughter.label {
        membrane.label = label.clone();
    }
}
