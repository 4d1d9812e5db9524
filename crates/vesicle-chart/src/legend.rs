//! The legend, in columns beside the frame.

use crate::style::{Marker, Stroke};
use crate::text::{self, LINE};

const SYMBOL_WIDTH: f64 = 20.0;
const GAP: f64 = 6.0;

/// What an entry of the legend shows.
#[derive(Clone, Copy, Debug)]
pub enum Symbol {
    /// A marker.
    Marker(Marker),
    /// A short line.
    Line(Stroke),
    /// Nothing: the entry is a remark.
    None,
}

/// Draws `entries` down from `corner` in even columns of at most `height`, and gives their width.
pub(crate) fn draw(entries: &[(Symbol, String)], corner: [f64; 2], height: f64) -> (String, f64) {
    let columns = entries.len().div_ceil((height / LINE) as usize).max(1);
    let mut svg = String::new();
    let mut x = corner[0];
    for column in entries.chunks(entries.len().div_ceil(columns).max(1)) {
        let mut widest: f64 = 0.0;
        for (row, (symbol, label)) in column.iter().enumerate() {
            let y = corner[1] + (row as f64 + 0.5) * LINE;
            svg += &match symbol {
                Symbol::Marker(marker) => marker.draw([[x + SYMBOL_WIDTH / 2.0, y]]),
                Symbol::Line(stroke) => stroke.draw([[[x, y], [x + SYMBOL_WIDTH, y]]]),
                Symbol::None => String::new(),
            };
            svg += &text::element([x + SYMBOL_WIDTH + GAP, y], "", label);
            widest = widest.max(text::width(label));
        }
        x += SYMBOL_WIDTH + widest + 2.0 * GAP;
    }
    (svg, x - corner[0])
}
