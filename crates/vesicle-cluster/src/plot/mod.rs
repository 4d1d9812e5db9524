//! A figure of a clustering.

mod clusters;
mod projection;
mod thinning;
mod view;

use vesicle_chart::{Chart, Colour, Marker, Shape, Stroke, Symbol};

use self::thinning::thin_edges;
use self::view::View;
use crate::{Clustering, Details, Error, Hollow, Points};

const INK: Stroke = Stroke::solid(Colour::BLACK, 1.0);
const EDGE: Stroke = Stroke::solid(Colour(0xbbbbbb), 0.6);
const LOSING_PATH: Stroke = Stroke::dashed(Colour(0x777777), 1.0);
const CENTRE: Marker = outlined(Shape::Star, 5.5, Colour::WHITE);
const START: Marker = outlined(Shape::Circle, 2.5, Colour::WHITE);

const fn outlined(shape: Shape, radius: f64, fill: Colour) -> Marker {
    Marker { shape, radius, fill, outline: Some(INK) }
}

/// Draws the clusters of `points` as SVG, with the mutual graph, the centres or the valleys' paths.
///
/// `columns` names the coordinates. One coordinate is drawn against the row number, two against
/// each other, and more on their first two principal components. Past some 20,000 points a sample
/// is drawn, and the figure says so.
pub fn plot(
    points: &Points,
    clustering: &Clustering,
    columns: &[impl AsRef<str>],
) -> Result<String, Error> {
    check(points, clustering, columns.len())?;
    let valleys = match &clustering.details {
        Details::Valley { valleys } => &valleys[..],
        _ => &[],
    };
    let view = View::new(points, columns.iter().map(AsRef::as_ref).collect());
    let mut figure =
        Figure { chart: view.chart(clustering.centres.as_ref(), valleys), view, keys: Vec::new() };
    if let Details::Mknng { edges } = &clustering.details {
        figure.graph(edges);
    }
    let named = figure.clusters(clustering);
    figure.paths(valleys);
    if let Some(centres) = &clustering.centres {
        figure.centres(centres);
    }
    for (place, cluster) in named {
        figure.chart.label(place, &cluster.to_string());
    }
    for (symbol, label) in figure.keys {
        figure.chart.legend(symbol, label);
    }
    Ok(figure.chart.to_svg())
}

fn check(points: &Points, clustering: &Clustering, columns: usize) -> Result<(), Error> {
    let (count, dimensions) = (points.count(), points.dimensions());
    Error::require(
        columns == dimensions,
        format_args!("{columns} column names do not fit points of {dimensions} coordinates"),
    )?;
    let fits = |places: &Points| places.dimensions() == dimensions;
    let details_fit = match &clustering.details {
        Details::Mknng { edges } => edges.iter().flatten().all(|&end| (end as usize) < count),
        Details::Valley { valleys } => valleys.iter().all(|valley| fits(&valley.path)),
        _ => true,
    };
    Error::require(
        clustering.labels.len() == count && clustering.centres.iter().all(fits) && details_fit,
        "the clustering is not one of these points",
    )
}

struct Figure<'a> {
    view: View<'a>,
    chart: Chart,
    /// The legend's entries that follow the clusters.
    keys: Vec<(Symbol, &'static str)>,
}

impl Figure<'_> {
    fn graph(&mut self, edges: &[[u32; 2]]) {
        let drawn = thin_edges(edges);
        let lines = drawn.iter().map(|edge| edge.map(|end| self.view.point(end as usize)));
        self.chart.lines(lines, EDGE);
        self.keys.push((Symbol::Line(EDGE), "mutual neighbours"));
        self.note_sample(drawn.len(), edges.len(), "edges");
    }

    fn paths(&mut self, valleys: &[Hollow]) {
        for (winner, stroke, label) in
            [(true, INK, "winner’s path"), (false, LOSING_PATH, "loser’s path")]
        {
            let lanes = (0..valleys.len()).filter(|&j| valleys[j].winner == winner);
            let paths: Vec<_> = lanes.map(|j| self.view.path(valleys, j)).collect();
            if !paths.is_empty() {
                self.chart.lines(paths, stroke);
                self.keys.push((Symbol::Line(stroke), label));
            }
        }
        if !valleys.is_empty() {
            self.chart.markers((0..valleys.len()).map(|j| self.view.path(valleys, j)[0]), START);
            self.keys.push((Symbol::Marker(START), "start"));
        }
    }

    fn centres(&mut self, centres: &Points) {
        let symbol = if centres.dimensions() == 1 {
            let stroke = Stroke::solid(Colour(0x777777), 0.8);
            centres.rows().for_each(|centre| self.chart.vertical(centre[0], stroke));
            Symbol::Line(stroke)
        } else {
            self.chart.markers(centres.rows().map(|centre| self.view.place(centre, 0.0)), CENTRE);
            Symbol::Marker(CENTRE)
        };
        self.keys.push((symbol, "centre"));
    }

    fn note_sample(&mut self, drawn: usize, total: usize, things: &str) {
        if drawn < total {
            let (drawn, total) = (thousands(drawn), thousands(total));
            self.chart.note(format!("A random {drawn} of the {total} {things} are drawn."));
        }
    }
}

fn thousands(count: usize) -> String {
    match count / 1000 {
        0 => count.to_string(),
        high => format!("{},{:03}", thousands(high), count % 1000),
    }
}
