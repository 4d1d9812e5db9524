//! The languages that a system may be written in.

use std::path::Path;

use vesicle_model::{Diagnostic, SourceFile, System};

/// The language of a system's file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// `.psys`
    Psys,
    /// `.ron`
    Ron,
}

impl Format {
    /// The format that a path's extension names, in any letter case.
    pub fn of(path: &Path) -> Option<Format> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "psys" => Some(Format::Psys),
            "ron" => Some(Format::Ron),
            _ => None,
        }
    }

    pub(crate) fn parse(self, file: &SourceFile) -> Result<System, Vec<Diagnostic>> {
        match self {
            Format::Psys => vesicle_dsl::parse(file),
            Format::Ron => vesicle_dsl::parse_ron(file),
        }
    }

    /// A system's text, without comments.
    pub fn print(self, system: &System) -> String {
        match self {
            Format::Psys => vesicle_dsl::print(system),
            Format::Ron => vesicle_dsl::print_ron(system),
        }
    }
}
