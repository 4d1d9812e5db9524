//! What an assertion makes of a computation, one configuration at a time.
//!
//! Runs and searches differ only in which configurations they bring here.

use vesicle_engine::Simulation;
use vesicle_model::{Assertion, Computations, Diagnostic, Expr, Lemma, Moment};
use vesicle_report::counted;

use super::Mismatch;
use super::cases::natural;
use super::test::Test;
use crate::Vocabulary;

/// What is known of a computation when it gets to a configuration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ruling {
    /// It depends on the steps to come.
    Pending,
    Met,
    Broken,
    /// The moment that the assertion speaks of does not come.
    Moot,
    /// It depends on steps that are not looked at.
    Unknown,
}

enum Kind {
    Halts,
    HaltsWithin(u64),
    HaltsAfter(u64),
    End(Test),
    Step(u64, Test),
    Always(Test),
    Sometime(Test),
}

pub(super) struct Goal {
    kind: Kind,
    pub horizon: Option<u64>,
}

impl Goal {
    pub fn new(vocabulary: &Vocabulary, lemma: &Lemma) -> Result<Self, Diagnostic> {
        let horizon =
            lemma.horizon.as_ref().map(|it| natural(&vocabulary.scope, it)).transpose()?;
        let steps = |expr: &Expr| match (natural(&vocabulary.scope, expr)?, horizon) {
            (steps, Some(last)) if steps > last => {
                let message = format!("step {steps} lies beyond `up to {}`", counted(last, "step"));
                Err(Diagnostic::error(expr.span, message))
            }
            (steps, _) => Ok(steps),
        };
        let kind = match &lemma.assertion {
            Assertion::Halts => Kind::Halts,
            Assertion::HaltsWithin(most) => Kind::HaltsWithin(steps(most)?),
            Assertion::HaltsAfter(all) => Kind::HaltsAfter(steps(all)?),
            Assertion::At(moment, test) => {
                let is_sampled = matches!(lemma.computations, Computations::Seeds(_));
                let test = Test::new(vocabulary, test, is_sampled)?;
                match moment {
                    Moment::End => Kind::End(test),
                    Moment::Step(step) => Kind::Step(steps(step)?, test),
                    _ if matches!(test, Test::Statistical(_)) => {
                        let message = "a statistic is taken `at the end` or `after step N`";
                        return Err(Diagnostic::error(lemma.span, message));
                    }
                    Moment::Always => Kind::Always(test),
                    Moment::Sometime => Kind::Sometime(test),
                }
            }
        };
        Ok(Goal { kind, horizon })
    }

    pub fn test(&self) -> Option<&Test> {
        match &self.kind {
            Kind::End(test) | Kind::Step(_, test) | Kind::Always(test) | Kind::Sometime(test) => {
                Some(test)
            }
            _ => None,
        }
    }

    /// The step that the assertion itself names.
    pub fn deadline(&self) -> Option<u64> {
        match self.kind {
            Kind::HaltsWithin(step) | Kind::HaltsAfter(step) | Kind::Step(step, _) => Some(step),
            _ => None,
        }
    }

    /// No computation is pending after this step.
    pub fn depth(&self) -> Option<u64> {
        self.deadline().or(self.horizon)
    }

    /// `passes` makes the test, if that is needed.
    pub fn rule(
        &self,
        steps: u64,
        is_halted: bool,
        passes: impl FnOnce(&Test) -> Result<bool, Diagnostic>,
    ) -> Result<Ruling, Diagnostic> {
        let is_last = Some(steps) == self.depth();
        let by = |is_met| if is_met { Ruling::Met } else { Ruling::Broken };
        let ended = |ruling| if is_halted || is_last { ruling } else { Ruling::Pending };
        Ok(match &self.kind {
            Kind::Halts => ended(if is_halted { Ruling::Met } else { Ruling::Unknown }),
            Kind::HaltsWithin(_) => ended(by(is_halted)),
            Kind::HaltsAfter(_) => ended(by(is_halted && is_last)),
            Kind::End(test) if is_halted => by(passes(test)?),
            Kind::Step(_, test) if is_last => by(passes(test)?),
            Kind::End(_) | Kind::Step(..) => ended(Ruling::Moot),
            Kind::Always(test) => match passes(test)? {
                true => ended(Ruling::Met),
                false => Ruling::Broken,
            },
            Kind::Sometime(test) => match passes(test)? {
                true => Ruling::Met,
                false => ended(Ruling::Broken),
            },
        })
    }

    /// The ruling on a computation that stays pending for ever.
    pub fn rule_endless(&self) -> Ruling {
        match self.kind {
            Kind::End(_) | Kind::Step(..) => Ruling::Moot,
            Kind::Always(_) => Ruling::Met,
            _ => Ruling::Broken,
        }
    }

    /// What a computation does for which the goal is moot.
    pub fn missed(&self) -> String {
        match (&self.kind, self.horizon) {
            (Kind::Step(step, _), _) => format!("reaches step {step}"),
            (_, Some(last)) => format!("halts within {}", counted(last, "step")),
            _ => "halts".into(),
        }
    }

    /// Why it is broken where a computation has got to; `cycle` is the step that this repeats.
    pub fn mismatch(&self, at: &Simulation, steps: u64, cycle: Option<u64>) -> Mismatch {
        let made = counted(steps, "step");
        let end = match cycle {
            Some(first) => format!(
                "it goes on for ever: step {steps} leads to where it was after {}",
                counted(first, "step")
            ),
            None if at.is_halted() => format!("it halts after {made}"),
            None => format!("it has not halted after {made}"),
        };
        let halting = |expected| Mismatch { expected, actual: end.clone() };
        match &self.kind {
            Kind::Halts => halting("it halts".into()),
            Kind::HaltsWithin(most) => {
                halting(format!("it halts within {}", counted(*most, "step")))
            }
            Kind::HaltsAfter(all) => halting(format!("it halts after {}", counted(*all, "step"))),
            Kind::Sometime(test) => {
                let Mismatch { expected, actual } = test.mismatch(at, steps);
                let actual = format!("{end}, and at last {actual}");
                Mismatch { expected: format!("at some step, {expected}"), actual }
            }
            Kind::End(test) | Kind::Step(_, test) | Kind::Always(test) => test.mismatch(at, steps),
        }
    }
}
