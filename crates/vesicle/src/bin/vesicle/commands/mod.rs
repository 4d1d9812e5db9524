//! One module for each command, with its `Args` and its `execute`.

pub mod check;
pub mod completions;
pub mod convert;
pub mod list;
pub mod run;
pub mod step;
