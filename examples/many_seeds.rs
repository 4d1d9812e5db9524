//! Compiles a system once, and tallies its result over many seeds.

use std::collections::BTreeMap;

use vesicle::{Error, Limits, Model, Options};

fn main() -> Result<(), Error> {
    let coins = "membrane skin { objects coin^6; coin -> heads; coin -> tails; }";
    let compiled = Model::parse(coins)?.compile()?;

    let mut tally = BTreeMap::new();
    for seed in 0..6400 {
        let mut run = compiled.start(Options { seed, ..Options::default() })?;
        run.run(Limits::default())?;
        *tally.entry(run.count("skin", "heads")?).or_insert(0) += 1;
    }
    for (heads, runs) in tally {
        println!("{heads} heads: {runs} runs");
    }
    Ok(())
}
