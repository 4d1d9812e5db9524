//! One module for each command, with its `Args` and its `execute`.

pub mod check;
pub mod cluster;
pub mod completions;
pub mod convert;
pub mod draw;
pub mod ensemble;
pub mod explore;
pub mod list;
pub mod run;
pub mod step;
pub mod verify;
