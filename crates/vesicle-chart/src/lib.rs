//! Charts as SVG: axes with round ticks, markers, lines, a legend and notes.
//!
//! A chart uses no ids, scripts or style sheets, so it opens in any editor, and several can sit
//! in one HTML page. Whatever text it is given stays text.
//!
//! ```
//! use vesicle_chart::{Axis, Chart, Marker, Symbol};
//!
//! let points = [[1.0, 2.0], [2.0, 3.5], [4.0, 3.0]];
//! let mut chart = Chart::new(
//!     Axis::around("length", points.map(|point| point[0])),
//!     Axis::around("width", points.map(|point| point[1])),
//! );
//! let marker = Marker::of_series(0, 3.0);
//! chart.markers(points, marker);
//! chart.legend(Symbol::Marker(marker), "petals");
//! assert!(chart.to_svg().contains("petals"));
//! ```

mod axis;
mod chart;
mod legend;
mod style;
mod text;

pub use axis::Axis;
pub use chart::Chart;
pub use legend::Symbol;
pub use style::{Colour, Marker, Shape, Stroke};
