//! Lines and their width.

use crate::spelling::KEYWORDS;

const WIDTH: usize = 100;

pub fn join<'a, T>(all: &'a [T], print: impl FnMut(&'a T) -> String, between: &str) -> String {
    all.iter().map(print).collect::<Vec<_>>().join(between)
}

/// Whether `text` and one more sign fit on a line after `used` columns.
pub fn fits(used: usize, text: &str) -> bool {
    used + text.chars().count() < WIDTH
}

/// As many pieces to a line as fit. The first line starts after `used` columns, the rest after `indent`.
pub fn fill(pieces: &[String], mut used: usize, indent: usize) -> String {
    let mut text = String::new();
    for piece in pieces {
        if !text.is_empty() {
            // At the start of a line, a keyword may be read as the next statement.
            if fits(used + 1, piece) || KEYWORDS.contains(&piece.as_str()) {
                text.push(' ');
                used += 1;
            } else {
                text += &format!("\n{:indent$}", "");
                used = indent;
            }
        }
        text += piece;
        used += piece.chars().count();
    }
    text
}
