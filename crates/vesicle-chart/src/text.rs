//! Text on a chart.

/// The height of the type, in pixels.
pub(crate) const FONT_SIZE: f64 = 13.0;

/// From the middle of a line of text down to its baseline.
pub(crate) const BASELINE: f64 = 0.35 * FONT_SIZE;

/// The distance between lines of text.
pub(crate) const LINE: f64 = 18.0;

/// A generous mean, since the viewer chooses the font.
const CHARACTER_WIDTH: f64 = 0.56 * FONT_SIZE;

/// About how many pixels `text` takes.
pub(crate) fn width(text: &str) -> f64 {
    text.chars().count() as f64 * CHARACTER_WIDTH
}

/// `text`, cut short with an ellipsis if it is wider than `room`.
pub(crate) fn fitted(text: &str, room: f64) -> String {
    if width(text) <= room {
        return text.to_owned();
    }
    let kept = ((room / CHARACTER_WIDTH) as usize).saturating_sub(1);
    text.chars().take(kept).chain(['…']).collect()
}

/// A text element whose line is centred on the height of `at`.
pub(crate) fn element(at: [f64; 2], attributes: &str, text: &str) -> String {
    let (x, y) = (at[0], at[1] + BASELINE);
    let mut svg = format!(r#"<text x="{x:.1}" y="{y:.1}" {attributes}>"#);
    for character in text.chars() {
        match character {
            '&' => svg += "&amp;",
            '<' => svg += "&lt;",
            '>' => svg += "&gt;",
            // XML cannot hold these, even escaped.
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => svg.push(' '),
            other => svg.push(other),
        }
    }
    svg + "</text>\n"
}
