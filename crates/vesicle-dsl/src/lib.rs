//! Reads and writes Vesicle's `.psys` and `.ron` files.

mod lexer;
mod parser;
mod spelling;

pub use parser::{parse, parse_expression};
