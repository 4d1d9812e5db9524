//! `vesicle convert`

use std::path::PathBuf;

use vesicle::{Format, Model};

use crate::failure::{Failure, fault};
use crate::output::{quoted, spare_inputs, write_atomically};

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  vesicle convert mknng_p -o mine.ron\n\nComments are not carried over."
)]
pub struct Args {
    /// A .psys or .ron file, or the name of a bundled system
    file: PathBuf,
    /// The file to write; its extension, .psys or .ron, gives the format
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

pub fn execute(args: &Args) -> Result<(), Failure> {
    let format = Format::of(&args.output).ok_or_else(|| {
        fault(format!("the name {} gives no format", quoted(&args.output)))
            .hint("end it in .psys or .ron")
    })?;
    spare_inputs(&args.output, [args.file.as_path()])?;
    write_atomically(&args.output, Model::open(&args.file)?.print(format).as_bytes())
}
