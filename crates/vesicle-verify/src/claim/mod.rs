//! Checking a claim, case by case.

mod cases;
mod goal;
mod holding;
mod runs;
mod search;
mod statistic;
mod test;
mod verdict;

pub use verdict::{Mismatch, Status, Verdict};

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;
use vesicle_engine::Bounds;
use vesicle_model::{Claim, Diagnostic, System};
use vesicle_values::Arguments;

use cases::{Case, Cases, Method};
use verdict::Finding;

/// The mistakes in a system's claims, found without making a step.
pub fn check(system: &System, arguments: &Arguments) -> Vec<Diagnostic> {
    let mistakes = |claim| match Cases::of(system, arguments, claim) {
        Ok(cases) => {
            let numbers = (0..cases.len()).into_par_iter();
            numbers.find_map_first(|number| cases.prepare(number).err()).unwrap_or_default()
        }
        Err(mistakes) => mistakes,
    };
    system.claims.par_iter().flat_map_iter(mistakes).collect()
}

/// Checks the claims whose names are wanted, in parallel. `with` and `for` override `arguments`.
///
/// Each search and each run is held to `bounds`, except for its steps, which the claim gives.
/// Each verdict is passed to `announce` as soon as those before it have been.
pub fn verify(
    system: &System,
    arguments: &Arguments,
    is_wanted: impl Fn(&str) -> bool,
    bounds: &Bounds,
    announce: impl FnMut(&Verdict) + Send,
) -> Vec<Verdict> {
    let claims: Vec<_> = system.claims.iter().filter(|claim| is_wanted(&claim.name.text)).collect();
    let state = Mutex::new((Vec::new(), BTreeMap::new(), announce));
    claims.into_iter().enumerate().par_bridge().for_each(|(number, claim)| {
        let verdict = verify_claim(system, arguments, claim, bounds);
        let (verdicts, early, announce) = &mut *state.lock().expect("announcing does not panic");
        early.insert(number, verdict);
        while let Some(next) = early.remove(&verdicts.len()) {
            announce(verdicts.push_mut(next));
        }
    });
    state.into_inner().expect("announcing does not panic").0
}

fn verify_claim(system: &System, arguments: &Arguments, claim: &Claim, bounds: &Bounds) -> Verdict {
    let cases = match Cases::of(system, arguments, claim) {
        Ok(cases) => cases,
        Err(mistakes) => return Verdict::new(claim, 0, vec![Finding::invalid(mistakes)]),
    };
    // Only the first case that is wrong is reported, whichever thread gets where first.
    let first_wrong = AtomicUsize::new(usize::MAX);
    let findings = (0..cases.len()).into_par_iter().filter_map(|number| {
        if number > first_wrong.load(Relaxed) {
            return None;
        } else if is_interrupted(bounds) {
            return Some(Finding::interrupted());
        }
        let finding = cases.prepare(number).map_or_else(Finding::invalid, |case| {
            let finding = decide(&case, bounds);
            match finding.status {
                Status::Passed => finding,
                _ => Finding { case: cases.name(number), settings: case.settings(), ..finding },
            }
        });
        if matches!(finding.status, Status::Failed | Status::Invalid) {
            first_wrong.fetch_min(number, Relaxed);
        }
        Some(finding)
    });
    Verdict::new(claim, cases.len(), findings.collect())
}

fn decide(case: &Case, bounds: &Bounds) -> Finding {
    let finding = match &case.method {
        Method::Search { is_universal } => search::decide(case, *is_universal, bounds),
        Method::Runs { seeds, choice } => runs::decide(case, seeds.clone(), *choice, bounds),
    };
    Finding { horizon: case.goal.horizon, ..finding.unwrap_or_else(Finding::from) }
}

fn is_interrupted(bounds: &Bounds) -> bool {
    bounds.interrupt.is_some_and(|flag| flag.load(Relaxed))
}
