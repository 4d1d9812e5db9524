//! What a file claims of its system's computations.

use crate::{Expr, Generator, Item, Label, Name, Objects, Span, Symbol};

/// `claim name with k = 3 for n in 1..12: lemma;`
#[derive(Clone, Debug)]
pub struct Claim {
    /// What results call it.
    pub name: Name,
    /// Values for parameters, which may use the generator's variables.
    pub settings: Vec<(Name, Expr)>,
    /// Its cases. A variable that is named like a parameter sets it.
    pub generator: Generator,
    /// What must be true in each case.
    pub lemma: Lemma,
}

/// `in every computation up to 40 steps, at the end, test`
#[derive(Clone, Debug)]
pub struct Lemma {
    /// Which computations it speaks of.
    pub computations: Computations,
    /// It speaks of only so many of their steps.
    pub horizon: Option<Expr>,
    /// What it says of them.
    pub assertion: Assertion,
    /// The assertion's place.
    pub span: Span,
}

/// The computations that a lemma speaks of.
#[derive(Clone, Debug)]
pub enum Computations {
    /// `in every computation`
    Every,
    /// `in some computation`
    Some,
    /// `in the first computation`: the one that `choice first` picks.
    First,
    /// `over 20 seeds`: a run with each seed from 1 on.
    Seeds(Expr),
}

/// What is said of one computation.
#[derive(Clone, Debug)]
pub enum Assertion {
    /// `it halts`
    Halts,
    /// `it halts within 12 steps`
    HaltsWithin(Expr),
    /// `it halts after 12 steps`, and no sooner.
    HaltsAfter(Expr),
    /// `moment, test`
    At(Moment, Test),
}

/// When a test is made.
#[derive(Clone, Debug)]
pub enum Moment {
    /// `at the end`
    End,
    /// `after step 2`
    Step(Expr),
    /// `always`, the first configuration included.
    Always,
    /// `at some step`, the first configuration included.
    Sometime,
}

/// What is true of one configuration.
#[derive(Clone, Debug)]
pub enum Test {
    /// `count(skin, a) > 3`
    Condition(Expr),
    /// `skin holds exactly a b^2`
    Holds(Box<Holding>),
}

/// `skin holds, of D, at least (D[1,2]) (D[i,1] for i in 2..n)`
#[derive(Clone, Debug)]
pub struct Holding {
    /// The regions, whose contents add up.
    pub label: Label,
    /// The only objects that are looked at.
    pub family: Option<Symbol>,
    /// `exactly`, rather than `at least`.
    pub is_exact: bool,
    /// One or more multisets, which add up.
    pub objects: Vec<Objects>,
}

impl Claim {
    /// Every expression in it that is not a part of another.
    pub fn expressions(&self) -> Vec<&Expr> {
        let Lemma { computations, horizon, assertion, .. } = &self.lemma;
        let mut all: Vec<&Expr> = self.settings.iter().map(|(_, value)| value).collect();
        all.extend(self.generator.expressions().chain(horizon));
        if let Computations::Seeds(count) = computations {
            all.push(count);
        }
        if let Assertion::HaltsWithin(steps)
        | Assertion::HaltsAfter(steps)
        | Assertion::At(Moment::Step(steps), _) = assertion
        {
            all.push(steps);
        }
        match assertion {
            Assertion::At(_, Test::Condition(condition)) => all.push(condition),
            Assertion::At(_, Test::Holds(holding)) => {
                all.extend(
                    holding.family.iter().chain([&holding.label]).flat_map(|it| &it.indices),
                );
                for objects in &holding.objects {
                    all.extend(objects.generator.expressions());
                    for item in &objects.multiset {
                        if let Item::Copies { object, count } = item {
                            all.extend(object.indices.iter().chain(count.as_deref()));
                        }
                    }
                }
            }
            _ => {}
        }
        all
    }
}
