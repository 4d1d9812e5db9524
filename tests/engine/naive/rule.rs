//! One instance of a rule, with every expression evaluated.

use smol_str::SmolStr;
use vesicle_model::{self as model, Action, Charge, Item, Parcel, Sources, Span};

use super::evaluate::Scope;
use super::{Multiset, Symbol, add};

pub struct Rule {
    /// With `indices`, what tells it from the other instances of its label.
    pub span: Span,
    pub indices: Vec<i64>,
    pub name: Option<SmolStr>,
    pub tags: Vec<SmolStr>,
    pub once: bool,
    pub when: Option<Charge>,
    pub promoters: Vec<Multiset>,
    pub inhibitors: Vec<Multiset>,
    pub each: Vec<Family>,
    /// The first is the rule's own membrane.
    pub ports: Vec<Port>,
    pub effect: Option<Effect>,
}

/// `D[i,*]`
pub struct Family {
    name: SmolStr,
    indices: Vec<Option<i64>>,
}

impl Family {
    pub fn members<'a>(&self, objects: &'a Multiset) -> impl Iterator<Item = &'a Symbol> {
        let fixed: Vec<_> = self.indices.iter().map_while(|index| *index).collect();
        let from = objects.range(Symbol::new(&self.name, &fixed)..).map(|(object, _)| object);
        from.take_while(move |object| {
            object.name == self.name && object.indices.starts_with(&fixed)
        })
        .filter(|object| {
            let mut pairs = self.indices.iter().zip(&object.indices);
            self.indices.len() == object.indices.len()
                && pairs.all(|(wanted, index)| wanted.is_none_or(|wanted| wanted == *index))
        })
    }
}

/// What one use does in one region.
pub struct Port {
    pub place: Place,
    pub takes: Multiset,
    pub gives: Multiset,
    pub when: Option<Charge>,
    pub becomes: Option<Charge>,
}

pub enum Place {
    Here,
    Out,
    In(Option<Symbol>),
    At(Symbol),
    /// The other end of an exchange.
    Neighbour(Symbol),
}

pub enum Effect {
    Dissolve,
    Divide(Vec<Offspring>),
    Separate([SmolStr; 2]),
    Create(Vec<Offspring>),
}

pub struct Offspring {
    pub label: Option<Symbol>,
    pub objects: Multiset,
    pub charge: Option<Charge>,
}

impl Port {
    fn new(place: Place, takes: Multiset, gives: Multiset) -> Self {
        Self { place, takes, gives, when: None, becomes: None }
    }
}

impl Rule {
    /// The instance, and for an exchange the label that owns it.
    pub fn ground(
        rule: &model::Rule,
        indices: &[i64],
        scope: &Scope,
        sources: &Sources,
    ) -> (Self, Option<Symbol>) {
        let guards = |all: &[model::Multiset]| all.iter().map(|one| scope.multiset(one)).collect();
        let mut ground = Self {
            span: rule.span,
            indices: indices.to_vec(),
            name: rule.name.as_ref().map(|name| name.text.clone()),
            tags: rule.tags.iter().map(|tag| tag.text.clone()).collect(),
            once: rule.once,
            when: rule.when,
            promoters: guards(&rule.promoters),
            inhibitors: guards(&rule.inhibitors),
            each: Vec::new(),
            ports: Vec::new(),
            effect: None,
        };
        match &rule.action {
            Action::Rewrite(rewrite) => {
                ground.each = rewrite.left.iter().filter_map(|item| family(item, scope)).collect();
                ground.ports = ports(rewrite, scope, sources);
                ground.effect = rewrite.effect.as_ref().map(|written| effect(written, scope));
                (ground, None)
            }
            Action::Exchange(exchange) => {
                let mut ends =
                    [(&exchange.first, &exchange.gives), (&exchange.second, &exchange.takes)];
                if exchange.first.is_environment() {
                    ends.reverse();
                }
                let [(owner, leaves), (partner, arrives)] =
                    ends.map(|(label, objects)| (scope.symbol(label), scope.multiset(objects)));
                ground.ports = vec![
                    Port::new(Place::Here, leaves.clone(), arrives.clone()),
                    Port::new(Place::Neighbour(partner), arrives, leaves),
                ];
                (ground, Some(owner))
            }
        }
    }

    pub fn is_exchange(&self) -> bool {
        self.ports.iter().any(|port| matches!(port.place, Place::Neighbour(_)))
    }

    pub fn splits(&self) -> bool {
        matches!(self.effect, Some(Effect::Divide(_) | Effect::Separate(_)))
    }

    pub fn dissolves(&self) -> bool {
        matches!(self.effect, Some(Effect::Dissolve))
    }
}

fn family(item: &Item, scope: &Scope) -> Option<Family> {
    let Item::Each { name, indices } = item else {
        return None;
    };
    let indices = indices.iter().map(|index| index.as_ref().map(|index| scope.int(index)));
    Some(Family { name: name.text.clone(), indices: indices.collect() })
}

fn ports(rewrite: &model::Rewrite, scope: &Scope, sources: &Sources) -> Vec<Port> {
    let spelling = |parcel: &Parcel| match &parcel.place {
        model::Place::Out => ("out", None),
        model::Place::In(label) => {
            ("in", label.as_ref().and_then(|label| sources.text(label.span)))
        }
        model::Place::At(label) => ("at", sources.text(label.span)),
    };
    let mut here =
        Port::new(Place::Here, scope.multiset(&rewrite.left), scope.multiset(&rewrite.right));
    here.becomes = rewrite.becomes;
    let mut ports = vec![(("here", None), here)];
    for (side, is_left) in [(&rewrite.drawn, true), (&rewrite.sent, false)] {
        for parcel in side {
            let spelled = spelling(parcel);
            let on = |side: &[Parcel]| side.iter().any(|other| spelling(other) == spelled);
            let known = ports.iter().position(|(other, _)| *other == spelled);
            let at =
                known.filter(|_| on(&rewrite.drawn) && on(&rewrite.sent)).unwrap_or_else(|| {
                    let place = match &parcel.place {
                        model::Place::Out => Place::Out,
                        model::Place::In(label) => {
                            Place::In(label.as_ref().map(|label| scope.symbol(label)))
                        }
                        model::Place::At(label) => Place::At(scope.symbol(label)),
                    };
                    ports.push((spelled, Port::new(place, Multiset::new(), Multiset::new())));
                    ports.len() - 1
                });
            let port = &mut ports[at].1;
            let (objects, charge) = if is_left {
                (&mut port.takes, &mut port.when)
            } else {
                (&mut port.gives, &mut port.becomes)
            };
            add(objects, &scope.multiset(&parcel.objects), 1);
            *charge = charge.or(parcel.charge);
        }
    }
    ports.into_iter().map(|(_, port)| port).collect()
}

fn effect(effect: &model::Effect, scope: &Scope) -> Effect {
    let offspring = |written: &model::Offspring| Offspring {
        label: written.label.as_ref().map(|label| scope.symbol(label)),
        objects: scope.multiset(&written.objects),
        charge: written.charge,
    };
    match effect {
        model::Effect::Dissolve => Effect::Dissolve,
        model::Effect::Divide(daughters) => {
            Effect::Divide(daughters.iter().map(offspring).collect())
        }
        model::Effect::Separate(names) => Effect::Separate(names.clone().map(|name| name.text)),
        model::Effect::Create(children) => Effect::Create(children.iter().map(offspring).collect()),
    }
}
