//! The points of a figure, each with its cluster's marker.

use std::cmp::Reverse;

use vesicle_chart::{Colour, Marker, Shape, Stroke, Symbol};

use super::thinning::thin_points;
use super::{Figure, outlined, thousands};
use crate::Clustering;
use crate::columns::squared_distance;

const OUTLIER: Marker = outlined(Shape::Cross, 3.0, Colour::WHITE);

/// The radius of a point in the legend, and on a figure with few points.
const RADIUS: f64 = 3.6;

impl Figure<'_> {
    /// Draws the points. Gives the places at which to write the clusters' numbers, if there are
    /// too many clusters for colour alone to tell them apart.
    pub(super) fn clusters(&mut self, clustering: &Clustering) -> Vec<([f64; 2], usize)> {
        let sizes = clustering.sizes();
        let count = sizes.len();
        // The outliers are the last group.
        let mut groups = vec![Vec::new(); count + 1];
        for (point, label) in clustering.labels.iter().enumerate() {
            groups[label.map_or(count, |label| label as usize)].push(point);
        }
        thin_points(&mut groups);
        let drawn: usize = groups.iter().map(Vec::len).sum();
        self.note_sample(drawn, clustering.labels.len(), "points");
        let radius = (14.0 / (drawn as f64).sqrt().sqrt()).clamp(1.0, RADIUS);

        // The largest clusters are listed, in order, and each has a marker of its own.
        let listed = count.min(Marker::DISTINCT);
        let mut order: Vec<usize> = (0..count).collect();
        order.sort_by_key(|&cluster| Reverse(sizes[cluster]));
        order[..listed].sort_unstable();
        let places = |group: usize| groups[group].iter().map(|&point| self.view.point(point));
        let middles: Vec<_> =
            order[..listed].iter().map(|&c| middle(places(c).collect())).collect();
        let series = spread_colours(&middles);
        let mut layers: Vec<_> =
            series.iter().copied().chain(listed..).zip(order.clone()).collect();
        layers.sort_by_key(|&(_, cluster)| Reverse(sizes[cluster]));
        for (series, cluster) in layers {
            self.chart.markers(places(cluster), Marker::of_series(series, radius));
        }
        let outline = Some(Stroke::solid(Colour::BLACK, (radius / 3.0).max(0.6)));
        self.chart.markers(places(count), Marker { radius: radius.max(1.8), outline, ..OUTLIER });

        for (&series, &cluster) in series.iter().zip(&order) {
            let name = if count > Colour::DISTINCT { "" } else { "cluster " };
            let label = format!("{name}{cluster} (n = {})", thousands(sizes[cluster]));
            self.chart.legend(Symbol::Marker(Marker::of_series(series, RADIUS)), label);
        }
        if count > listed {
            self.chart.note(format!(
                "The legend lists the {listed} largest of {} clusters; the others repeat its markers.",
                thousands(count)
            ));
        }
        let outliers = clustering.outliers();
        if outliers > 0 {
            self.chart
                .legend(Symbol::Marker(OUTLIER), format!("outliers (n = {})", thousands(outliers)));
        }
        let named = middles.into_iter().zip(order).filter(|_| count > Colour::DISTINCT);
        named.filter_map(|(middle, cluster)| Some((middle?, cluster))).collect()
    }
}

/// The place nearest to the mean of all, which lies in a cluster whatever its shape.
fn middle(places: Vec<[f64; 2]>) -> Option<[f64; 2]> {
    let mean =
        [0, 1].map(|i| places.iter().map(|place| place[i]).sum::<f64>() / places.len() as f64);
    places
        .into_iter()
        .min_by(|a, b| squared_distance(a, &mean).total_cmp(&squared_distance(b, &mean)))
}

/// A series of its own for the cluster at each of `middles`. Once colours must repeat, each takes
/// the one whose earlier clusters are farthest away.
fn spread_colours(middles: &[Option<[f64; 2]>]) -> Vec<usize> {
    let mut taken: Vec<usize> = Vec::new();
    for middle in middles {
        let room = |series: usize| {
            let alike = taken
                .iter()
                .zip(middles)
                .filter(|(other, _)| Colour::of_series(**other) == Colour::of_series(series));
            let gaps =
                alike.filter_map(|(_, other)| Some(squared_distance(&(*middle)?, &(*other)?)));
            gaps.fold(f64::INFINITY, f64::min)
        };
        let free = (0..Marker::DISTINCT).filter(|series| !taken.contains(series));
        taken.extend(free.min_by(|&a, &b| room(b).total_cmp(&room(a))));
    }
    taken
}
