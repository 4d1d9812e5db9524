//! P systems of any size whose results are known from a closed form or a truth table.

mod rewriting;
mod sat;

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};

pub use rewriting::{PairStock, counter_value};

/// The copies of each object, summed over the membranes of each label.
pub type Holdings = BTreeMap<(String, String), u64>;

#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    Active,
    Tissue,
    Transition,
    Probabilistic,
}

/// A system in ground statements, which every P-Lingua tool reads, and what must come out.
pub struct Model {
    pub description: String,
    pub family: Family,
    statements: Vec<String>,
    /// Otherwise it is stopped after `steps`.
    pub halts: bool,
    pub steps: u64,
    /// Without a tissue's environment.
    pub membranes: u64,
    pub result: Known,
}

pub enum Known {
    /// Some counts of the last configuration.
    Exactly(Holdings),
    /// The number of all objects in it.
    Total { mean: f64, deviation: f64 },
}

/// `pairs:10000:1000`
#[derive(Clone, Copy)]
pub struct Spec<'a> {
    pub name: &'a str,
    pub size: u64,
    pub steps: u64,
}

impl<'a> Spec<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let (name, rest) = text.split_once(':').context("expected NAME:SIZE[:STEPS]")?;
        let (size, steps) = rest.split_once(':').unwrap_or((rest, "100"));
        let number = |text: &str| text.parse().with_context(|| format!("`{text}` is no number"));
        Ok(Spec { name, size: number(size)?, steps: number(steps)? })
    }

    pub fn model(self) -> Result<Model> {
        type Build = fn(u64, u64) -> Model;
        let (build, most): (Build, u64) = match self.name {
            "sat_am" => (|size, _| sat::active(size), 26),
            "sat_tissue" => (|size, _| sat::tissue(size), 26),
            "pairs" => (rewriting::pairs, 1_000_000),
            "sparse" => (rewriting::sparse, 1_000_000),
            "counter" => (|size, _| rewriting::counter(size), 1 << 40),
            "compete" => (rewriting::compete, 1 << 30),
            "tokens" => (|size, _| rewriting::tokens(size), 1_000_000),
            "pdp" => (rewriting::branching, 100_000),
            other => bail!(
                "cannot generate `{other}`, only sat_am, sat_tissue, pairs, sparse, counter, compete, tokens and pdp"
            ),
        };
        ensure!((4..=most).contains(&self.size), "the size must be from 4 to {most}");
        ensure!((1..1 << 30).contains(&self.steps), "the steps must be from 1 to 2^30 - 1");
        Ok(build(self.size, self.steps))
    }
}

pub fn holding(label: impl ToString, object: impl ToString, count: u64) -> ((String, String), u64) {
    ((label.to_string(), object.to_string()), count)
}

impl Model {
    pub fn plingua_4(&self) -> String {
        self.after(match self.family {
            Family::Active => "@model<membrane_division>",
            Family::Tissue => "@model<tissue_psystems>",
            Family::Transition => "@model<transition>",
            Family::Probabilistic => "@model<probabilistic>",
        })
    }

    /// P-Lingua 5 has no built-in models, so the file defines its own.
    pub fn plingua_5(&self) -> String {
        self.after(match self.family {
            Family::Tissue => {
                "!trade { [u]'h1 <--> [v]'h2; }\n!split { [a]'h -> [b]'h [c]'h; }\n\
                 @model(tissue) = trade, @1{split};\n@model<tissue>"
            }
            Family::Transition => {
                "!rewrite { [u -> v]'h; [u [ ]'g --> v [w]'g]'h; [u]'h -> v [w]'h; }\n\
                 @model(cooperative) = rewrite;\n@model<cooperative>"
            }
            Family::Active | Family::Probabilistic => return self.plingua_4(),
        })
    }

    fn after(&self, header: &str) -> String {
        format!("{header}\ndef main()\n{{\n  {};\n}}\n", self.statements.join(";\n  "))
    }

    /// The known result, in a few words.
    pub fn summary(&self) -> String {
        let result = match &self.result {
            Known::Exactly(counts) if counts.len() > 2 => format!("{} exact counts", counts.len()),
            Known::Exactly(counts) => {
                let spelled = counts.iter().map(|((_, object), count)| format!("{object}^{count}"));
                Vec::from_iter(spelled).join(" ")
            }
            Known::Total { mean, .. } => format!("{mean} objects within sampling error"),
        };
        format!("{result} after {} steps", self.steps)
    }

    /// The [summary](Self::summary), if a run that ended so is right.
    pub fn check(&self, steps: u64, found: &Holdings) -> Result<String> {
        ensure!(steps == self.steps, "it made {steps} steps, not {}", self.steps);
        match self.result {
            Known::Exactly(ref counts) => {
                for (key @ (label, object), &count) in counts {
                    let found = found.get(key).copied().unwrap_or(0);
                    ensure!(found == count, "`{label}` holds {found} of `{object}`, not {count}");
                }
            }
            Known::Total { mean, deviation } => {
                let total = found.values().sum::<u64>() as f64;
                let is_near = (total - mean).abs() < 5.0 * deviation;
                ensure!(is_near, "{total} objects are left, not {mean} ± {deviation:.0}");
            }
        }
        Ok(self.summary())
    }
}
