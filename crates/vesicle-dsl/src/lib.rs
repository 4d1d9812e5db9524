//! Reads and writes Vesicle's `.psys` and `.ron` files.
//!
//! ```
//! let mut sources = vesicle_model::Sources::default();
//! let file = sources.add("double.psys", "membrane m{objects a;a→a^2;}");
//! let system = vesicle_dsl::parse(file).unwrap();
//! assert_eq!(vesicle_dsl::print(&system), "membrane m {\n  objects a;\n  a -> a^2;\n}\n");
//! ```

mod lexer;
mod parser;
mod printer;
mod ron;
mod spelling;

pub use crate::ron::{parse_ron, print_ron};
pub use parser::{parse, parse_expression};
pub use printer::expression::expression as print_expression;
pub use printer::{print, print_rule};
