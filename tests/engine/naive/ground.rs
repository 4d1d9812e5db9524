//! A system with every membrane and rule instance written out.

use std::collections::BTreeMap;

use smol_str::SmolStr;
use vesicle_model::{self as model, Charge, Definition, Mode, Part, Priorities, Sources};

use super::evaluate::Scope;
use super::order::{Order, Pair};
use super::rule::{Place, Rule};
use super::{Configuration, ENV, Membrane, Multiset, Region, Symbol, add};

#[derive(Default)]
pub struct GroundSystem {
    pub mode: Mode,
    pub priorities: Priorities,
    phases: Vec<SmolStr>,
    pub groups: BTreeMap<SmolStr, u64>,
    pub alphabets: BTreeMap<SmolStr, Multiset>,
    pub supply: Multiset,
    pub labels: BTreeMap<Symbol, Rules>,
    pub start: Configuration,
}

#[derive(Default)]
pub struct Rules {
    /// In written order, then by ascending indices.
    pub instances: Vec<Rule>,
    pub order: Order,
    pairs: Vec<Pair>,
}

impl GroundSystem {
    pub fn new(written: &model::System, sources: &Sources) -> Self {
        let scope = &mut Scope::default();
        for definition in &written.definitions {
            match definition {
                Definition::Constant(name, value)
                | Definition::Parameter(model::Parameter { name, default: Some(value), .. }) => {
                    scope.define(name, value)
                }
                other => panic!("cannot ground {other:?}"),
            }
        }
        let bound =
            |group: &model::Group| (group.name.text.clone(), scope.int(&group.bound) as u64);
        let mut system = Self {
            mode: written.mode,
            priorities: written.priorities,
            phases: written.phases.iter().map(|name| name.text.clone()).collect(),
            groups: written.groups.iter().map(bound).collect(),
            ..Self::default()
        };
        for alphabet in &written.alphabets {
            let members = scope.objects(std::slice::from_ref(&alphabet.objects));
            add(system.alphabets.entry(alphabet.name.text.clone()).or_default(), &members, 1);
        }
        let env = Symbol::environment();
        system.start.insert(Membrane {
            label: env.clone(),
            parent: None,
            charge: Charge::Neutral,
            objects: Multiset::new(),
        });
        let mut among_exchanges = Vec::new();
        for part in &written.parts {
            match part {
                Part::Environment(environment) => {
                    add(&mut system.supply, &scope.objects(&environment.supply), 1);
                    add(&mut system.start.at(ENV).objects, &scope.objects(&environment.objects), 1);
                    system.add_body(&env, &environment.body, scope, sources);
                }
                Part::Membrane(membrane) => system.add_membrane(membrane, ENV, scope, sources),
                Part::Rules(set) => scope.for_each(&set.generator, &mut |scope, _| {
                    system.add_body(&scope.symbol(&set.label), &set.body, scope, sources);
                }),
                Part::Exchange(rule) => system.add_rule(&env, rule, scope, sources),
                Part::Priority(priority) => among_exchanges.extend(pairs(priority, scope)),
            }
        }
        for rules in system.labels.values_mut() {
            rules.instances.sort_by_key(|rule| rule.span);
            let is_own = |pair: &&Pair| {
                let mut names = rules.instances.iter().filter_map(|rule| rule.name.as_ref());
                names.any(|name| *name == pair[0].name)
            };
            rules.pairs.extend(among_exchanges.iter().filter(is_own).cloned());
            rules.order = Order::new(&rules.instances, &rules.pairs);
        }
        system
    }

    fn add_membrane(
        &mut self,
        written: &model::Membrane,
        parent: Region,
        scope: &mut Scope,
        sources: &Sources,
    ) {
        scope.for_each(&written.generator, &mut |scope, _| {
            let label = scope.symbol(&written.label);
            self.add_body(&label, &written.body, scope, sources);
            let objects = scope.objects(&written.objects);
            let region = self.start.insert(Membrane {
                label,
                parent: Some(parent),
                charge: written.charge,
                objects,
            });
            for child in &written.children {
                self.add_membrane(child, region, scope, sources);
            }
        });
    }

    fn add_body(
        &mut self,
        label: &Symbol,
        body: &model::Body,
        scope: &mut Scope,
        sources: &Sources,
    ) {
        for rule in &body.rules {
            self.add_rule(label, rule, scope, sources);
        }
        let rules = self.labels.entry(label.clone()).or_default();
        for priority in &body.priorities {
            rules.pairs.extend(pairs(priority, scope));
        }
    }

    fn add_rule(
        &mut self,
        label: &Symbol,
        rule: &model::Rule,
        scope: &mut Scope,
        sources: &Sources,
    ) {
        scope.for_each(&rule.generator, &mut |scope, indices| {
            let (instance, owner) = Rule::ground(rule, indices, scope, sources);
            let rules = self.labels.entry(owner.unwrap_or_else(|| label.clone())).or_default();
            rules.instances.push(instance);
        });
    }

    /// A system without phases has one, with no name.
    pub fn phases(&self) -> Vec<Option<&str>> {
        if self.phases.is_empty() {
            return vec![None];
        }
        self.phases.iter().map(|name| Some(name.as_str())).collect()
    }

    pub fn is_supplied(&self, region: Region, object: &Symbol) -> bool {
        region == ENV && self.supply.contains_key(object)
    }

    /// Whether nothing bounds the uses of some instance, so that the system must be refused.
    pub fn is_unbounded(&self) -> bool {
        let env = Symbol::environment();
        let is_bounded = |label: &Symbol, rule: &Rule| {
            let consumes = rule.ports.iter().any(|port| {
                let in_env = match &port.place {
                    Place::Here => *label == env,
                    Place::At(other) | Place::Neighbour(other) => *other == env,
                    Place::Out | Place::In(_) => false,
                };
                port.takes.keys().any(|object| !(in_env && self.is_supplied(ENV, object)))
            });
            let in_group = rule.tags.iter().any(|tag| self.groups.contains_key(tag));
            consumes || in_group || !rule.each.is_empty() || rule.once || rule.splits()
        };
        !matches!(self.mode, Mode::Flat | Mode::Sequential)
            && self
                .labels
                .iter()
                .any(|(label, rules)| rules.instances.iter().any(|rule| !is_bounded(label, rule)))
    }
}

fn pairs(priority: &model::Priority, scope: &mut Scope) -> Vec<Pair> {
    let mut pairs = Vec::new();
    scope.for_each(&priority.generator, &mut |scope, _| {
        for ranks in priority.ranks.windows(2) {
            for higher in &ranks[0] {
                pairs.extend(
                    ranks[1].iter().map(|lower| [scope.symbol(higher), scope.symbol(lower)]),
                );
            }
        }
    });
    pairs
}
