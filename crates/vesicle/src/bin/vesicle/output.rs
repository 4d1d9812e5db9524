//! Writes results without losing anything that is already there.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use vesicle::report::Length;
use vesicle::syntax::Diagnostic;

use crate::failure::{Failure, fault};

pub fn unwritable(place: impl Display, cause: &io::Error) -> Diagnostic {
    fault(format!("cannot write {place}: {cause}"))
}

pub fn quoted(path: &Path) -> String {
    format!("`{}`", path.display())
}

/// Long lists are cut short only for a person who is looking.
pub fn length() -> Length {
    if io::stdout().is_terminal() { Length::Abridged } else { Length::Whole }
}

/// Writes to stdout. A reader that has left, as `head` does, is no failure.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Failure> {
    let mut out = BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::midway(unwritable("the output", &cause)))
        }
        _ => Ok(()),
    }
}

/// Refuses an output that is one of the inputs, under whatever name.
pub fn spare_inputs<'a>(
    output: &Path,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<(), Failure> {
    // Comparing opens both, which would block on a named pipe.
    let is_same =
        |input: &&Path| input.is_file() && same_file::is_same_file(input, output).unwrap_or(false);
    match inputs.into_iter().filter(|_| output.is_file()).find(is_same) {
        Some(input) => {
            let message =
                format!("writing {} would overwrite the input {}", quoted(output), quoted(input));
            Err(fault(message).hint("give the output another name").into())
        }
        None => Ok(()),
    }
}

/// Replaces a file whole or not at all. A link is followed, not replaced.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    let failed = |cause| unwritable(quoted(path), &cause);
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    if let Ok(existing) = target.metadata() {
        if !existing.is_file() {
            return Err(failed(io::Error::other("it is not a regular file")).into());
        }
        if existing.permissions().readonly() {
            return Err(failed(io::Error::other("it is read-only")).into());
        }
    }
    let mut file = AtomicWriteFile::open(target).map_err(failed)?;
    let written = file.write_all(bytes).and_then(|()| file.commit());
    written.map_err(|cause| Failure::midway(failed(cause)))
}
