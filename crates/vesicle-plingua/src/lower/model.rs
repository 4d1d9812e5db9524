//! The file's model: which rules it allows, and how many of them a membrane uses in a step.

use smol_str::{SmolStr, format_smolstr};
use vesicle_model::{self as model, Diagnostic, List, Name, Span, list};

use super::natural;
use super::shape::{Outline, Shape};
use crate::ground::{Ground, Rule, total};
use crate::names::{Map, Names, Word};
use crate::report::{Fallible, Warnings, fail, listed};
use crate::standard::{self, Kind, Objects, Standard};
use crate::syntax::{Heading, Member};

pub struct Model<'a> {
    ground: &'a Ground,
    names: &'a Names,
    name: &'a str,
    span: Span,
    /// The standard model of the same name, whose meaning a definition keeps.
    namesake: Option<&'static Standard>,
    is_defined: bool,
    /// In the order in which they are tried.
    groups: Map<&'a str, Group<'a>>,
    bounds: Vec<u64>,
    /// Whether a bound counts `<-->` rules, so that it matters which end they belong to.
    pub bounds_exchanges: bool,
}

#[derive(Default)]
struct Group<'a> {
    shapes: Vec<Shape<'a>>,
    kinds: &'static [Kind],
    /// Positions in the model's bounds.
    bounds: Vec<usize>,
}

fn tag(bound: usize) -> SmolStr {
    format_smolstr!("bound{}", bound + 1)
}

impl<'a> Model<'a> {
    pub fn new(
        heading: &Heading,
        ground: &'a Ground,
        names: &'a Names,
        (word, span): (Word, Span),
    ) -> Fallible<Self> {
        let (name, definition) = (names[word].as_str(), heading.models.get(&word));
        let mut model = Model {
            ground,
            names,
            name,
            span,
            namesake: standard::find(name),
            is_defined: definition.is_some(),
            groups: Map::default(),
            bounds: Vec::new(),
            bounds_exchanges: false,
        };
        if let Some(members) = definition {
            model.define(members, &mut Vec::new())?;
            model.groups.sort_keys();
        } else if let Some(&Standard { parallel, exclusive, .. }) = model.namesake {
            model.groups.insert("parallel", Group { kinds: parallel, ..Group::default() });
            if !exclusive.is_empty() {
                model.bounds.push(1);
                let group = Group { kinds: exclusive, bounds: vec![0], ..Group::default() };
                model.groups.insert("exclusive", group);
            }
        } else {
            let defined = heading.models.keys().map(|&name| names[name].as_str());
            let known: Vec<&str> =
                defined.chain(standard::names().map(|name| name as &str)).collect();
            let error = Diagnostic::error(
                span,
                format!("the model `{name}` is neither built in nor defined"),
            );
            return Err(error
                .suggest(name, known.clone())
                .hint(format!("the models are {}", listed(known)))
                .into());
        }
        Ok(model)
    }

    fn define(&mut self, members: &[Member], around: &mut Vec<usize>) -> Fallible<()> {
        for member in members {
            match *member {
                Member::Group(name, span) => self.add_group(name, span, around)?,
                Member::Bounded(None, ref members) => self.define(members, around)?,
                Member::Bounded(Some(bound), ref members) => {
                    around.push(self.bounds.len());
                    self.bounds.push(bound);
                    self.define(members, around)?;
                    around.pop();
                }
            }
        }
        Ok(())
    }

    fn add_group(&mut self, word: Word, span: Span, bounds: &[usize]) -> Fallible<()> {
        let (ground, names) = (self.ground, self.names);
        let name = names[word].as_str();
        let group = self.groups.entry(name).or_default();
        group.bounds.extend(bounds);
        let has_exchanges = match (ground.groups.get(&word), standard::group(name)) {
            (Some(shapes), _) => {
                group.shapes =
                    shapes.iter().map(|shape| Shape::new(ground, names, shape)).collect();
                shapes.iter().any(|shape| shape.two_way)
            }
            (None, Some(kinds)) => {
                group.kinds = kinds;
                kinds.contains(&Kind::Communication)
            }
            (None, None) => {
                let error =
                    Diagnostic::error(span, format!("no group `!{name} {{ ... }}` is defined"));
                return Err(error
                    .suggest(name, ground.groups.keys().map(|&name| names[name].as_str()))
                    .into());
            }
        };
        self.bounds_exchanges |= has_exchanges && !bounds.is_empty();
        Ok(())
    }

    /// Whether its name stands for a model with such rules. Shapes do not tell a separation from
    /// a division.
    pub fn has(&self, kind: Kind) -> bool {
        self.namesake.is_some_and(|model| model.parallel.contains(&kind))
            || self.groups.values().any(|group| group.kinds.contains(&kind))
    }

    /// Whether it is the file's own, under a name that no standard model has.
    pub fn is_custom(&self) -> bool {
        self.namesake.is_none()
    }

    pub fn bounds(&self) -> Vec<model::Group> {
        let group = |(number, &bound)| model::Group {
            name: Name { text: tag(number), span: self.span },
            bound: natural(bound, self.span),
        };
        self.bounds.iter().enumerate().map(group).collect()
    }

    /// The bounds that count a rule's uses.
    pub fn tags(&self, rule: &Rule, kind: Kind, warnings: &mut Warnings) -> Fallible<List<Name>> {
        let (model, span) = (self.name, rule.span);
        let group = match rule.group.map(|name| self.names[name].as_str()) {
            Some(name) if !self.groups.contains_key(name) => {
                return fail(span, format!("the model `{model}` has no group `{name}`"));
            }
            Some(name) => self.groups.get(name),
            None => {
                let mut outline = Outline::default();
                if self.is_defined {
                    outline.trace(self.ground, rule);
                }
                let fits = |shape: &Shape<'a>| shape.fits(&outline);
                (self.groups.values())
                    .find(|group| group.kinds.contains(&kind) || group.shapes.iter().any(fits))
            }
        };
        let Some(group) = group else {
            let fate =
                if self.bounds.is_empty() { "all the same" } else { "outside the model's bounds" };
            warnings.add("rules outside the model", span, || match self.is_defined {
                true => format!("this rule has none of the shapes of `{model}`; it is run {fate}"),
                false => format!("`{model}` has no {} rules; this one is run {fate}", kind.name()),
            });
            return Ok(List::new());
        };
        if let Some(demand) = self.unmet_demand(rule) {
            let message = || format!("in `{model}` a rule {demand}; this one is run all the same");
            warnings.add("rules outside the model", span, message);
        }
        Ok(list(group.bounds.iter().map(|&bound| Name { text: tag(bound), span })))
    }

    fn unmet_demand(&self, rule: &Rule) -> Option<&'static str> {
        match self.namesake.filter(|_| !self.is_defined)?.objects {
            Objects::Any => None,
            Objects::OneOnTheLeft => {
                let mut size = 0;
                self.ground.visit_terms(rule.left, &mut |term| size += u128::from(term.count));
                (size != 1).then_some("consumes one object")
            }
            Objects::Unchanged => {
                let [before, after] = [rule.left, rule.right].map(|side| {
                    let mut terms = Vec::new();
                    self.ground.visit_terms(side, &mut |term| terms.push(*term));
                    total(&terms)
                });
                (before != after).then_some("only moves objects")
            }
        }
    }
}
