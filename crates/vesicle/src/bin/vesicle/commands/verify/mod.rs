//! `vesicle verify`

mod json;
mod text;

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;

use vesicle::{Model, Status, Verdict};

use crate::destination::{Destination, Outputs};
use crate::failure::Failure;
use crate::input::open;
use crate::interrupt::Interrupt;
use crate::output::print;
use crate::pictures::{Easel, Pictures};
use crate::progress::{clear_status, with_count};
use crate::resources::Search;
use crate::values::{Values, set_words};
use crate::witness::replay_line;

const EXAMPLES: &str = "\
Examples:
  vesicle verify mknng_p squares            every claim of both
  vesicle verify divides --claim decides    one claim
  vesicle verify my.psys --html why.html    the first counterexample as a page

Exit codes: 0 every claim holds, 1 one fails or a file has none, 2 one has a mistake,
3 a bound left one undecided, 130 interrupted.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// .psys or .ron files, or the names of bundled systems
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    values: Values,
    /// Check only the claims of this name
    #[arg(long, value_name = "NAME")]
    claim: Vec<String>,
    /// Write the first counterexample to a file that `vesicle step --replay` reads
    #[arg(long, value_name = "FILE.jsonl")]
    record: Option<PathBuf>,
    #[command(flatten)]
    pictures: Pictures,
    /// Print one JSON object instead of text
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    search: Search,
}

/// One file, and how its claims fared.
struct Checked<'a> {
    path: &'a Path,
    model: Model,
    verdicts: Vec<Verdict>,
    /// The verdict whose counterexample was written, and the command that replays it.
    recorded: Option<(usize, String)>,
}

impl Checked<'_> {
    fn replay(&self, verdict: usize) -> Option<&str> {
        self.recorded.as_ref().filter(|(own, _)| *own == verdict).map(|(_, line)| line.as_str())
    }
}

fn tally(files: &[Checked], status: Status) -> usize {
    files.iter().flat_map(|file| &file.verdicts).filter(|it| it.status == status).count()
}

/// A file without claims does not pass.
fn worst(files: &[Checked]) -> Status {
    let verdicts = files.iter().flat_map(|file| &file.verdicts).map(|verdict| verdict.status);
    let bare = files.iter().filter(|file| file.model.claims().is_empty());
    verdicts.chain(bare.map(|_| Status::Failed)).max().unwrap_or_default()
}

impl Args {
    fn wants(&self, claim: &str) -> bool {
        self.claim.is_empty() || self.claim.iter().any(|wanted| wanted == claim)
    }

    fn load(&self) -> Result<Vec<Checked<'_>>, Failure> {
        let mut files = Vec::new();
        for path in &self.files {
            let mut model = open(path)?;
            self.values.fill(&mut model, &[])?;
            files.push(Checked { path, model, verdicts: Vec::new(), recorded: None });
        }
        Model::find_claims(files.iter().map(|file| &file.model), &self.claim)?;
        Ok(files)
    }

    /// The words that name a file with the parameters of a verdict's case.
    fn input(&self, file: &Checked, verdict: &Verdict) -> Vec<String> {
        let mut words = vec![file.path.to_string_lossy().into_owned()];
        words.extend(self.values.words(|name| verdict.settings.iter().all(|(own, _)| own != name)));
        words.extend(set_words(&verdict.settings));
        words
    }

    /// Writes the first counterexample, if there is one.
    fn hand_over(
        &self,
        files: &mut [Checked],
        record: Option<Destination>,
        easel: &Easel,
    ) -> Result<(), Failure> {
        for file in files {
            let (system, sources) = (file.model.system(), file.model.sources());
            for (number, verdict) in file.verdicts.iter().enumerate() {
                let Some((witness, system)) = verdict.counterexample.as_ref().zip(system) else {
                    continue;
                };
                let drawn = easel.write_witness(witness, system, sources);
                if let Some(to) = record {
                    to.write(|out| witness.write_record(out, system, sources))?;
                    let line = replay_line(self.input(file, verdict), witness, to.path);
                    file.recorded = Some((number, line));
                }
                return drawn;
            }
        }
        Ok(())
    }
}

pub fn execute(args: &Args) -> Result<(), Failure> {
    let interrupt = Interrupt::install()?;
    let mut outputs =
        Outputs::sparing(args.files.iter().map(PathBuf::as_path).chain(args.values.paths()));
    let record = outputs.optional("--record", &args.record)?;
    let easel = args.pictures.easel(&mut outputs)?;
    args.search.threads.start()?;
    let mut files = args.load()?;
    let bounds = args.search.bounds(interrupt.defer());
    let mut printed = Ok(());
    let mut say = |line: String| {
        if !args.json && printed.is_ok() {
            clear_status();
            printed = print(|out| writeln!(out, "{line}"));
        }
    };
    for file in &mut files {
        let wanted = file.model.claims().iter().filter(|it| args.wants(&it.name.text)).count();
        say(text::heading(file, wanted));
        file.verdicts = with_count("claims", Some(wanted as u64), |done| {
            let announce = |verdict: &Verdict| {
                done.fetch_add(1, Relaxed);
                say(text::result(verdict));
            };
            file.model.verify_only(|name| args.wants(name), &bounds, announce)
        });
    }
    let heeded = interrupt.heed();
    let written = args.hand_over(&mut files, record, &easel);
    printed?;
    print(|out| match args.json {
        true => json::write(out, &files),
        false => text::write_end(out, args, &files),
    })?;
    heeded.and(written)?;
    match worst(&files) {
        Status::Passed => Ok(()),
        Status::Failed => Err(Failure::Reported(1)),
        Status::Invalid => Err(Failure::Reported(2)),
        Status::Inconclusive => Err(Failure::Reported(3)),
    }
}
