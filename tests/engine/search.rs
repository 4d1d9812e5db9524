//! Looks for a random system that breaks a property, and cuts it down to the lines that matter.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use vesicle_engine::Program;
use vesicle_values::Arguments;

use crate::driver::{Written, cases};
use crate::generate::Profile;
use crate::naive::GroundSystem;

/// A broken property.
pub struct Fault {
    /// The same for every system that shows the fault.
    pub claim: String,
    pub detail: String,
}

impl Fault {
    pub fn new(claim: impl Into<String>, detail: impl Into<String>) -> Self {
        Self { claim: claim.into(), detail: detail.into() }
    }
}

macro_rules! ensure {
    ($holds:expr, $claim:expr, $($detail:tt)+) => {
        if !$holds {
            return Err(Fault::new($claim, format!($($detail)+)));
        }
    };
}
pub(crate) use ensure;

/// One system, as each implementation holds it.
pub struct Case {
    pub program: Arc<Program>,
    pub system: GroundSystem,
    pub seed: u64,
}

/// Says whether the case put the property to a test.
pub type Property = fn(&Case) -> Result<bool, Fault>;

/// Tries random systems, and fails with one small example of each fault.
pub fn search(profile: Profile, usual_cases: u64, property: Property) {
    let cases = cases(usual_cases);
    let mut reports = BTreeMap::new();
    let mut telling = 0;
    for seed in 0..cases {
        let text = profile.system(seed);
        match attempt(&text, seed, property) {
            Ok(tested) => telling += u64::from(tested),
            Err(fault) => {
                reports.entry(fault.claim.clone()).or_insert_with(|| {
                    let (text, Fault { claim, detail }) = shrink(&text, fault, seed, property);
                    format!("{profile:?} system, seed {seed}: {claim}\n{text}\n{detail:.3000}\n")
                });
            }
        }
        if reports.len() == 4 {
            break;
        }
    }
    assert!(reports.is_empty(), "\n{}", Vec::from_iter(reports.into_values()).join("\n"));
    assert!(telling * 8 >= cases, "only {telling} of {cases} systems tested the property");
}

fn attempt(text: &str, seed: u64, property: Property) -> Result<bool, Fault> {
    let check = || {
        let written = Written::parse("random.psys", text)
            .map_err(|errors| Fault::new(&errors[0].message, format!("{errors:?}")))?;
        let compiled = written.compile(&Arguments::default());
        let system = written.ground();
        if system.is_unbounded() {
            ensure!(compiled.is_err(), "a rule without bound is accepted", "");
            return Ok(false);
        }
        if system.labels.values().any(|rules| rules.order.has_gap) {
            return Ok(false);
        }
        let program = compiled.map_err(|errors| {
            let message = errors[0].message.split('`').step_by(2).collect::<String>();
            Fault::new(format!("refused: {message}"), format!("{errors:?}"))
        })?;
        property(&Case { program, system, seed })
    };
    catch_unwind(AssertUnwindSafe(check)).unwrap_or_else(|panic| {
        let message = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        Err(Fault::new(format!("panic: {}", message.unwrap_or_default()), ""))
    })
}

/// Drops lines for as long as the fault stays. Two at a time remove an empty block.
fn shrink(text: &str, mut fault: Fault, seed: u64, property: Property) -> (String, Fault) {
    let mut lines: Vec<&str> = text.lines().collect();
    loop {
        let length = lines.len();
        for (at, count) in (0..length).rev().flat_map(|at| [(at, 1), (at, 2)]) {
            let Some(rest) = lines.get(at + count..) else { continue };
            let shorter = [&lines[..at], rest].concat();
            if let Err(again) = attempt(&shorter.join("\n"), seed, property)
                && again.claim == fault.claim
            {
                (lines, fault) = (shorter, again);
            }
        }
        if lines.len() == length {
            return (lines.join("\n"), fault);
        }
    }
}

/// A module of tests for a profile, with the number of systems for each property.
macro_rules! hold {
    ($module:ident, $profile:ident, $($property:ident: $cases:expr),+) => {
        mod $module {
            $(#[test]
            fn $property() {
                super::search(super::Profile::$profile, $cases, super::$property);
            })+
        }
    };
}
pub(crate) use hold;
