//! Colours, markers and strokes.

use std::fmt;

/// A colour, as 0xRRGGBB.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Colour(pub u32);

/// Six colours of Okabe and Ito and Tol's indigo, which colour-blind readers can tell apart.
const PALETTE: [u32; 7] = [0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0xd55e00, 0x332288];

/// Their number is coprime to the palette's, so cycling through both gives every pair.
const SHAPES: [Shape; 6] =
    [Shape::Circle, Shape::Triangle, Shape::Square, Shape::Diamond, Shape::Wedge, Shape::Plus];

impl Colour {
    /// Black.
    pub const BLACK: Self = Self(0x000000);
    /// White.
    pub const WHITE: Self = Self(0xffffff);
    /// How many series get a colour of their own.
    pub const DISTINCT: usize = PALETTE.len();

    /// The colour of a series, from a colour-blind-safe palette.
    pub fn of_series(series: usize) -> Self {
        Self(PALETTE[series % PALETTE.len()])
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:06x}", self.0)
    }
}

/// The outline of a marker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// ●
    Circle,
    /// ▲
    Triangle,
    /// ■
    Square,
    /// ◆
    Diamond,
    /// ▼
    Wedge,
    /// ✚
    Plus,
    /// ×, which has no inside and so needs an outline.
    Cross,
    /// ★
    Star,
}

impl Shape {
    /// Path data that draws the shape around the pen, with about the area of a circle of `radius`.
    fn path(self, radius: f64) -> String {
        // Corners at equal angles from `start` degrees, at each of `reaches` in turn.
        let polygon = |corners: u32, start: f64, reaches: &[f64]| {
            let corner = |(i, reach): (u32, &f64)| {
                let angle = (start + 360.0 * f64::from(i) / f64::from(corners)).to_radians();
                [radius * reach * angle.sin(), -radius * reach * angle.cos()]
            };
            let mut path = String::new();
            let mut pen = [0.0; 2];
            for [x, y] in (0..corners).zip(reaches.iter().cycle()).map(corner) {
                let command = if path.is_empty() { 'm' } else { ' ' };
                path += &format!("{command}{:.2} {:.2}", x - pen[0], y - pen[1]);
                pen = [x, y];
            }
            path + "z"
        };
        let (r, d) = (radius, 2.0 * radius);
        match self {
            Self::Circle => {
                format!("m-{r:.2} 0a{r:.2} {r:.2} 0 1 0 {d:.2} 0a{r:.2} {r:.2} 0 1 0 -{d:.2} 0z")
            }
            Self::Cross => format!("m-{r:.2} -{r:.2}l{d:.2} {d:.2}m0 -{d:.2}l-{d:.2} {d:.2}"),
            Self::Triangle => polygon(3, 0.0, &[1.45]),
            Self::Wedge => polygon(3, 180.0, &[1.45]),
            Self::Square => polygon(4, 45.0, &[1.25]),
            Self::Diamond => polygon(4, 0.0, &[1.3]),
            Self::Plus => polygon(12, -15.0, &[1.35, 1.35, 0.5]),
            Self::Star => polygon(10, 0.0, &[1.5, 0.62]),
        }
    }
}

/// How a point is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Marker {
    /// Its shape.
    pub shape: Shape,
    /// Its radius in pixels.
    pub radius: f64,
    /// The colour inside.
    pub fill: Colour,
    /// The line around it, if any.
    pub outline: Option<Stroke>,
}

impl Marker {
    /// How many series get a pair of colour and shape of their own.
    pub const DISTINCT: usize = PALETTE.len() * SHAPES.len();

    /// The marker of a series. Consecutive series differ in both colour and shape.
    pub fn of_series(series: usize, radius: f64) -> Self {
        Self {
            shape: SHAPES[series % SHAPES.len()],
            radius,
            fill: Colour::of_series(series),
            outline: None,
        }
    }

    pub(crate) fn draw(&self, pixels: impl IntoIterator<Item = [f64; 2]>) -> String {
        let shape = self.shape.path(self.radius);
        let outline = self.outline.map(|stroke| stroke.attributes());
        paths(
            &format!(r#"fill="{}" {}"#, self.fill, outline.unwrap_or_default()),
            pixels.into_iter().map(|[x, y]| format!("M{x:.1} {y:.1}{shape}")),
        )
    }
}

/// How a line is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stroke {
    /// Its colour.
    pub colour: Colour,
    /// Its width in pixels.
    pub width: f64,
    /// Whether it is dashed.
    pub dashed: bool,
}

impl Stroke {
    /// An unbroken line.
    pub const fn solid(colour: Colour, width: f64) -> Self {
        Self { colour, width, dashed: false }
    }

    /// A dashed line.
    pub const fn dashed(colour: Colour, width: f64) -> Self {
        Self { colour, width, dashed: true }
    }

    fn attributes(&self) -> String {
        let dashes = if self.dashed { r#" stroke-dasharray="5 3""# } else { "" };
        format!(r#"stroke="{}" stroke-width="{:.2}"{dashes}"#, self.colour, self.width)
    }

    pub(crate) fn draw<Line>(&self, lines: impl IntoIterator<Item = Line>) -> String
    where
        Line: IntoIterator<Item = [f64; 2]>,
    {
        let data = |line: Line| {
            let corners: Vec<_> = line.into_iter().map(|[x, y]| format!("{x:.1} {y:.1}")).collect();
            (corners.len() > 1).then(|| format!("M{}", corners.join(" ")))
        };
        paths(&format!(r#"fill="none" {}"#, self.attributes()), lines.into_iter().filter_map(data))
    }
}

/// Joins pieces of path data into few elements, each short enough for any XML parser.
fn paths(attributes: &str, pieces: impl Iterator<Item = String>) -> String {
    let pieces: Vec<String> = pieces.collect();
    let element = |chunk: &[String]| format!("<path {attributes} d=\"{}\"/>\n", chunk.concat());
    pieces.chunks(500).map(element).collect()
}
