//! Reading and writing, through the public functions.

mod errors;
mod limits;
mod random;
mod reading;
mod round_trips;

use vesicle_model::{Diagnostic, SourceFile, Sources, System};

const EVERY_CONSTRUCT: &str = include_str!("../cases/every_construct.psys");

type Read = fn(&SourceFile) -> Result<System, Vec<Diagnostic>>;

/// A file that is not the first of its sources, so that a span without its file's offset shows.
fn file(text: &str) -> SourceFile {
    let mut sources = Sources::default();
    sources.add("earlier", "some text");
    sources.add("test", text).clone()
}

fn read(reader: Read, text: &str) -> System {
    reader(&file(text)).unwrap_or_else(|errors| panic!("{errors:#?} in\n{text}"))
}

/// All of a model but its spans.
fn structure(model: &impl std::fmt::Debug) -> String {
    let text = format!("{model:?}");
    let mut pieces = text.split("Span {");
    let first = pieces.next().unwrap().to_owned();
    pieces.fold(first, |kept, piece| kept + piece.split_once('}').unwrap().1)
}
