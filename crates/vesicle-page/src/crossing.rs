//! What crossed each channel of a tissue.
//!
//! A step tells only what each region lost and gained. Which way an object went is read from the
//! rule, and whatever of the rule depends on constants is looked up in those losses and gains.

use std::collections::BTreeMap;

use serde::Serialize;
use vesicle_model::{
    Action, BinaryOp, Expr, ExprKind, Item, Label, Multiset, Part, Place, Selection, Sources,
    UnaryOp,
};
use vesicle_report::{record, split_symbol};

use crate::bag::{short_name, spelling};
use crate::kinship::Doings;
use crate::moment::{Holding, Id, Moment, Region, Use};

const OBJECTS: usize = 12;

/// Objects that one use of a rule sends to another region, or draws from it.
pub(crate) struct Flow {
    objects: Multiset,
    is_outward: bool,
    /// The rule makes or uses up the objects at the far end, so its own region never holds them.
    is_remote: bool,
    /// None for the parent.
    other: Option<Label>,
}

/// The flows of a rule, from its text. A record holds no more of it.
pub(crate) fn flows(rule: &record::Rule) -> Vec<Flow> {
    let mut sources = Sources::default();
    let parsed = vesicle_dsl::parse(sources.add("", format!("cell h {{ {}; }}", rule.text)));
    let action = parsed.ok().and_then(|system| match system.parts.into_iter().next()? {
        Part::Membrane(cell) => Some(cell.body.rules.into_iter().next()?.action),
        _ => None,
    });
    match action {
        None => Vec::new(),
        Some(Action::Exchange(exchange)) => {
            // The rule belongs to its first end, unless that is the environment.
            let is_first = !exchange.first.is_environment();
            let other = Some(if is_first { exchange.second } else { exchange.first });
            let flow = |objects, is_outward| Flow {
                objects,
                is_outward,
                is_remote: false,
                other: other.clone(),
            };
            vec![flow(exchange.gives, is_first), flow(exchange.takes, !is_first)]
        }
        Some(Action::Rewrite(rewrite)) => {
            let drawn = rewrite.drawn.into_iter().map(|parcel| (parcel, false));
            let parcels = drawn.chain(rewrite.sent.into_iter().map(|parcel| (parcel, true)));
            let flows = parcels.filter_map(|(parcel, is_outward)| {
                let other = match parcel.place {
                    Place::Out => None,
                    Place::At(label) => Some(label),
                    Place::In(_) => return None,
                };
                Some(Flow { objects: parcel.objects, is_outward, is_remote: true, other })
            });
            flows.collect()
        }
    }
}

/// A rule with its variables filled in.
struct Instance<'a> {
    variables: &'a [String],
    used: &'a Use<'a>,
}

impl Instance<'_> {
    /// None if it takes more than the variables and plain arithmetic.
    fn value(&self, expr: &Expr) -> Option<i128> {
        match &expr.kind {
            &ExprKind::Int(whole) => Some(whole.into()),
            ExprKind::Name(name) => {
                let at = self.variables.iter().position(|variable| variable == name)?;
                Some((*self.used.indices.get(at)?).into())
            }
            ExprKind::Unary(UnaryOp::Negate, operand) => self.value(operand)?.checked_neg(),
            ExprKind::Binary(op, operands) => {
                let (a, b) = (self.value(&operands[0])?, self.value(&operands[1])?);
                match op {
                    BinaryOp::Add => a.checked_add(b),
                    BinaryOp::Subtract => a.checked_sub(b),
                    BinaryOp::Multiply => a.checked_mul(b),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// Whether a symbol as written can be one as spelled.
    fn can_be(&self, written: &Label, name: &str, indices: &[i64]) -> bool {
        let mut pairs = written.indices.iter().zip(indices);
        written.name.text == name
            && written.indices.len() == indices.len()
            && pairs.all(|(expr, &index)| self.value(expr).is_none_or(|it| it == index.into()))
    }

    /// An object that crossed, and how many copies if that can be told. `seen` is a loss or gain
    /// that includes it, and `given` what the sender lost.
    fn carried<M: Moment>(
        &self,
        moment: &M,
        item: &Item,
        seen: Option<&Holding<M::Key>>,
        given: Option<&Holding<M::Key>>,
    ) -> (String, Option<u128>) {
        let times = u128::from(self.used.times);
        match item {
            Item::Copies { object, count } => {
                let each = count.as_ref().map_or(Some(1), |count| self.value(count));
                let copies = each.and_then(|each| times.checked_mul(each.try_into().ok()?));
                let known: Option<Vec<_>> =
                    object.indices.iter().map(|it| self.value(it)).collect();
                if let Some(indices) = known {
                    return (spelling(&object.name.text, &indices), copies);
                }
                let seen = seen.iter().flat_map(|it| &it.counts).map(|it| moment.spell(it.0));
                let mut fitting = seen.filter(|(name, indices)| self.can_be(object, name, indices));
                match (fitting.next(), fitting.next()) {
                    (Some((name, indices)), None) => (spelling(name, &indices), copies),
                    _ => (spelling(&object.name.text, &["?"]), copies),
                }
            }
            Item::Bind { name, selection: Selection::One, .. } => {
                (short_name(&name.text), Some(times))
            }
            Item::Bind { name, selection: Selection::All, .. } => {
                let values = given.iter().flat_map(|it| &it.values);
                (
                    short_name(&name.text),
                    Some(values.filter(|it| it.name == name.text).count() as u128),
                )
            }
            Item::Each { name, .. } | Item::Bind { name, .. } | Item::Value { name, .. } => {
                (short_name(&name.text), None)
            }
        }
    }
}

/// What went one way along one channel.
#[derive(Serialize)]
pub(crate) struct Crossing {
    pub from: Id,
    pub to: Id,
    /// A count that cannot be told is `?`.
    objects: Vec<(String, String)>,
    /// The objects left out.
    more: usize,
}

/// Adds up the crossings of a step.
pub(crate) struct Traffic<'a, M: Moment> {
    pub moment: &'a M,
    pub regions: &'a [Region],
    pub doings: &'a Doings<'a, M::Key>,
    pub crossed: BTreeMap<(Id, Id), BTreeMap<String, Option<u128>>>,
}

impl<M: Moment> Traffic<'_, M> {
    fn leads_to(&self, instance: &Instance, flow: &Flow, partner: Id) -> bool {
        let Some(written) = &flow.other else { return partner.is_none() };
        let at = self.regions.binary_search_by_key(&partner, |region| region.id).ok();
        let label = at.and_then(|at| split_symbol(&self.regions[at].label));
        label.is_some_and(|(name, indices)| instance.can_be(written, name, &indices))
    }

    /// `drawn_as` gives the cell that stands for a region in the picture, if one does.
    pub fn add(
        &mut self,
        phase: usize,
        used: &Use,
        (rule, flows): (&record::Rule, &[Flow]),
        drawn_as: impl Fn(Id) -> Option<Id>,
    ) {
        let (instance, doings) = (Instance { variables: &rule.variables, used }, self.doings);
        let change = |id: Id| doings.get(&id)?.iter().find(|deeds| deeds.phase == phase)?.change;
        let Some(own) = drawn_as(used.region) else { return };
        for flow in flows {
            let mut partners = used.partners.clone();
            partners.retain(|&partner| self.leads_to(&instance, flow, partner));
            for &partner in &partners {
                let Some(other) = drawn_as(partner).filter(|&other| other != own) else { continue };
                let (sender, ends) = match flow.is_outward {
                    true => (used.region, (own, other)),
                    false => (partner, (other, own)),
                };
                let given = change(sender).map(|it| &it.consumed);
                let receiver = if flow.is_outward { partner } else { used.region };
                let seen = match flow.is_outward == flow.is_remote {
                    true => change(receiver).map(|it| &it.produced),
                    false => given,
                };
                for item in &flow.objects {
                    let (object, copies) = instance.carried(self.moment, item, seen, given);
                    // A step does not tell how a rule's uses were shared among several partners.
                    let copies = copies.filter(|_| partners.len() == 1);
                    if copies != Some(0) {
                        let sum =
                            self.crossed.entry(ends).or_default().entry(object).or_insert(Some(0));
                        *sum = sum.zip(copies).and_then(|(sum, more)| sum.checked_add(more));
                    }
                }
            }
        }
    }

    pub fn crossings(self) -> impl Iterator<Item = Crossing> {
        self.crossed.into_iter().map(|((from, to), objects)| {
            let more = objects.len().saturating_sub(OBJECTS);
            let written = |copies: Option<u128>| copies.map_or("?".into(), |it| it.to_string());
            let objects = objects.into_iter().take(OBJECTS).map(|(name, it)| (name, written(it)));
            Crossing { from, to, objects: objects.collect(), more }
        })
    }
}
