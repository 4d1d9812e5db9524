//! The `vesicle` command and the library's front, from end to end.

mod checkpoint;
mod convert;
mod errors;
mod files;
mod harness;
mod library;
#[cfg(unix)]
mod process;
mod record;
mod run;
mod step;
mod trace;
mod why;
