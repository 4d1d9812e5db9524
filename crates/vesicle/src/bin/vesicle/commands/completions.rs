//! `vesicle completions`

use clap::CommandFactory;
use clap_complete::Shell;

use crate::failure::Failure;
use crate::output::print;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(vesicle completions bash)")]
pub struct Args {
    /// The shell to write the script for
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub fn execute(args: &Args) -> Result<(), Failure> {
    // The generator panics if a write fails, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::Cli::command(), "vesicle", &mut script);
    print(|out| out.write_all(&script))
}
