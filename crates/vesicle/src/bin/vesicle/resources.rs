//! The arguments that say how much of the machine the work may take.

use std::sync::atomic::AtomicBool;

use vesicle::Bounds;

use crate::failure::{Failure, fault};
use crate::memory::Memory;

#[derive(clap::Args)]
pub struct Threads {
    /// The number of threads; it never changes the result [default: one a core]
    #[arg(long, value_name = "T", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl Threads {
    pub fn start(&self) -> Result<(), Failure> {
        let Some(threads) = self.threads else { return Ok(()) };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.into());
        let refusal = |cause| fault(format!("cannot start {threads} threads: {cause}")).into();
        pool.build_global().map_err(refusal)
    }
}

#[derive(clap::Args)]
#[command(mut_arg("memory", |memory| {
    memory.help("Give up a search that takes more, such as 500M or 16G [default: 3/4 of what is free]")
}))]
pub struct Search {
    /// Give up a search after N configurations
    #[arg(long, value_name = "N", default_value_t = Bounds::default().states as u32)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    states: u32,
    #[command(flatten)]
    memory: Memory,
    #[command(flatten)]
    pub threads: Threads,
}

impl Search {
    pub fn bounds<'a>(&self, interrupt: &'a AtomicBool) -> Bounds<'a> {
        let usual = Bounds::default();
        let (states, memory) = (self.states as usize, self.memory.bytes().unwrap_or(usual.memory));
        Bounds { states, memory, interrupt: Some(interrupt), ..usual }
    }
}
