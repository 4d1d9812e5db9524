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

/// A file that is replaced whole or not at all. A link is followed, not replaced.
pub struct Destination<'a>(&'a Path);

impl<'a> Destination<'a> {
    /// Fails now, before any long work, if it cannot be written. It leaves nothing behind.
    pub fn check(path: &'a Path) -> Result<Self, Failure> {
        let tried = Self(path).open().and_then(AtomicWriteFile::discard);
        Ok(tried.map(|()| Self(path)).map_err(|cause| unwritable(quoted(path), &cause))?)
    }

    /// Whether both are one file, which need not exist yet.
    pub fn is_same_as(&self, other: &Destination) -> bool {
        let place = |path: &Path| {
            let path = path.canonicalize().or_else(|_| std::path::absolute(path)).ok()?;
            Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
        };
        place(self.0) == place(other.0)
    }

    fn open(&self) -> io::Result<AtomicWriteFile> {
        let target = self.0.canonicalize().unwrap_or_else(|_| self.0.to_owned());
        match target.metadata() {
            Ok(it) if !it.is_file() => Err(io::Error::other("it is not a regular file")),
            Ok(it) if it.permissions().readonly() => Err(io::Error::other("it is read-only")),
            Err(_) if target.to_string_lossy().ends_with(std::path::is_separator) => {
                Err(io::Error::other("it names a folder"))
            }
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(cause),
            _ => AtomicWriteFile::open(target),
        }
    }

    pub fn write(
        &self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Failure> {
        let written = self.open().and_then(|file| {
            let mut out = BufWriter::new(file);
            write(&mut out)?;
            out.into_inner()?.commit()
        });
        written.map_err(|cause| match cause.kind() {
            io::ErrorKind::Interrupted => Failure::Interrupted,
            _ => Failure::midway(unwritable(quoted(self.0), &cause)),
        })
    }
}

pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    Destination::check(path)?.write(|out| out.write_all(bytes))
}
