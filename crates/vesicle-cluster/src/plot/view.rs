//! Where things are on a figure, and its axes.

use vesicle_chart::{Axis, Chart};

use super::projection::Components;
use crate::{Hollow, Points};

/// How far past the points the frame follows a valley, as a share of their extent. Losers run
/// much farther, and would leave the points a speck.
const LEASH: f64 = 0.6;

/// The share of the rows' height that is added above them for the paths in one dimension.
const LANES: f64 = 0.2;

pub(super) struct View<'a> {
    points: &'a Points,
    columns: Vec<&'a str>,
    /// Present beyond two dimensions.
    components: Option<Components>,
}

impl<'a> View<'a> {
    pub(super) fn new(points: &'a Points, columns: Vec<&'a str>) -> Self {
        let components = (points.dimensions() > 2).then(|| Components::of(points));
        Self { points, columns, components }
    }

    /// Where these coordinates are drawn. A single one is drawn at `height`.
    pub(super) fn place(&self, coordinates: &[f64], height: f64) -> [f64; 2] {
        match &self.components {
            Some(components) => components.project(coordinates),
            None => [coordinates[0], coordinates.get(1).copied().unwrap_or(height)],
        }
    }

    pub(super) fn point(&self, point: usize) -> [f64; 2] {
        self.place(self.points.row(point), (point + 1) as f64)
    }

    /// The path of valley `j`, which in one dimension has a lane of its own above the points.
    pub(super) fn path(&self, valleys: &[Hollow], j: usize) -> Vec<[f64; 2]> {
        let lane =
            self.points.count() as f64 * (1.0 + LANES * (j + 1) as f64 / valleys.len() as f64);
        valleys[j].path.rows().map(|corner| self.place(corner, lane)).collect()
    }

    /// An empty chart with room for the points, the centres and the valleys' paths.
    pub(super) fn chart(&self, centres: Option<&Points>, valleys: &[Hollow]) -> Chart {
        let mut places: Vec<_> = (0..self.points.count()).map(|point| self.point(point)).collect();
        places.extend(
            centres.iter().flat_map(|all| all.rows()).map(|centre| self.place(centre, 1.0)),
        );
        let paths: Vec<_> = (0..valleys.len()).flat_map(|j| self.path(valleys, j)).collect();
        let mut cut = false;
        let [x, y] = [0, 1].map(|i| {
            let (low, high) = places.iter().fold((f64::MAX, f64::MIN), |(low, high), place| {
                (low.min(place[i]), high.max(place[i]))
            });
            let slack = LEASH * if high > low { high - low } else { 1.0 };
            let (least, greatest) = (low - slack, high + slack);
            cut |= paths.iter().any(|corner| !(least..=greatest).contains(&corner[i]));
            let corners = paths.iter().map(|corner| corner[i].clamp(least, greatest));
            Axis::around(self.label(i), corners.chain([low, high]))
        });
        let mut chart = match self.points.dimensions() {
            1 => Chart::new(x, y.whole()),
            _ => Chart::with_equal_scales(x, y),
        };
        if cut {
            chart.note("Paths that run far from the points are cut off at the frame.");
        }
        chart
    }

    fn label(&self, axis: usize) -> String {
        match &self.components {
            Some(components) => {
                format!("PC{} ({:.1}% of variance)", axis + 1, 100.0 * components.explained[axis])
            }
            None => self.columns.get(axis).copied().unwrap_or("row").to_owned(),
        }
    }
}
