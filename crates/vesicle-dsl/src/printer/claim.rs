//! Claims.

use vesicle_model::{Assertion, Claim, Computations, Holding, Lemma, Moment, Test};

use super::expression::{expression, generated};
use super::layout::join;
use super::multiset::{label, objects};
use super::names::{name, variable};

/// Up to the colon.
pub fn heading(claim: &Claim) -> String {
    let with = settings(claim).map(|settings| format!(" with {settings}")).unwrap_or_default();
    generated(format!("claim {}{with}", name(&claim.name)), &claim.generator) + ":"
}

pub fn settings(claim: &Claim) -> Option<String> {
    let setting = |(name, value): &(_, _)| format!("{} = {}", variable(name), expression(value));
    (!claim.settings.is_empty()).then(|| join(&claim.settings, setting, ", "))
}

/// The pieces between which a line may end.
pub fn lemma(lemma: &Lemma) -> Vec<String> {
    let computations = match &lemma.computations {
        Computations::Every => "in every computation".into(),
        Computations::Some => "in some computation".into(),
        Computations::First => "in the first computation".into(),
        Computations::Seeds(seeds) => format!("over {} seeds", expression(seeds)),
    };
    let horizon = lemma.horizon.as_ref().map(|steps| format!(" up to {} steps", expression(steps)));
    let mut pieces = vec![format!("{computations}{},", horizon.unwrap_or_default())];
    pieces.push(match &lemma.assertion {
        Assertion::Halts => "it halts".into(),
        Assertion::HaltsWithin(steps) => format!("it halts within {} steps", expression(steps)),
        Assertion::HaltsAfter(steps) => format!("it halts after {} steps", expression(steps)),
        Assertion::At(Moment::End, _) => "at the end,".into(),
        Assertion::At(Moment::Step(step), _) => format!("after step {},", expression(step)),
        Assertion::At(Moment::Always, _) => "always,".into(),
        Assertion::At(Moment::Sometime, _) => "at some step,".into(),
    });
    match &lemma.assertion {
        Assertion::At(_, Test::Condition(condition)) => pieces.push(expression(condition)),
        Assertion::At(_, Test::Holds(held)) => pieces.extend(holding(held)),
        _ => {}
    }
    pieces
}

fn holding(holding: &Holding) -> Vec<String> {
    let family = holding.family.as_ref().map(|family| format!(", of {},", label(family)));
    let how = if holding.is_exact { "exactly" } else { "at least" };
    let mut pieces =
        vec![format!("{} holds{} {how}", label(&holding.label), family.unwrap_or_default())];
    match &holding.objects[..] {
        [only] => pieces.extend(objects(only)),
        all => pieces.extend(all.iter().map(|each| format!("({})", objects(each).join(" ")))),
    }
    pieces
}
