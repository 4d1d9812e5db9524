//! A chart of means, with bands between quantiles.

use vesicle_chart::{Axis, Chart, Colour, Marker, Stroke, Symbol};
use vesicle_report::counted;

use crate::results::{number, spell_settings};
use crate::{Point, Report, Results, Statistics};

const MOST_CURVES: usize = 21;
/// The lines that hatch a band across the whole frame.
const HATCHES: f64 = 240.0;

/// A name, and statistics by ascending x.
type Curve = (String, Vec<(f64, Statistics)>);

struct Figure {
    across: String,
    up: &'static str,
    curves: Vec<Curve>,
}

impl Results {
    /// Draws the watched counts by step, as SVG.
    ///
    /// A sweep has its last parameter across, and the counts at the end. If nothing is watched it
    /// has the best score or, without one, the steps.
    pub fn to_svg(&self) -> String {
        let figure = self.only().map_or_else(|| self.by_parameter(), by_step);
        let shown = &figure.curves[..figure.curves.len().min(MOST_CURVES)];
        let all = || shown.iter().flat_map(|(_, points)| points);
        let mut across = Axis::around(&figure.across, all().map(|point| point.0));
        if all().all(|point| point.0.fract() == 0.0) {
            across = across.whole();
        }
        let heights = all().flat_map(|(_, it)| [it.q05, it.mean, it.q95]);
        let mut chart = Chart::new(across, Axis::around(figure.up, heights));
        for (series, (_, points)) in shown.iter().enumerate() {
            band(&mut chart, points, series, 0.75, |it| [it.q05, it.q95]);
        }
        for (series, (_, points)) in shown.iter().enumerate() {
            band(&mut chart, points, series, 0.45, |it| [it.q25, it.q75]);
        }
        for (series, (name, points)) in shown.iter().enumerate() {
            let means = || points.iter().map(|(x, it)| [*x, it.mean]);
            let (stroke, marker) =
                (Stroke::solid(Colour::of_series(series), 1.6), Marker::of_series(series, 2.5));
            chart.lines([means()], stroke);
            chart.markers(means().step_by(points.len().div_ceil(12).max(1)), marker);
            chart.legend(Symbol::Marker(marker), name);
        }
        if let Some(Point { report, .. }) = self.points.first() {
            chart.note(format!("Means of {}, seed {}.", counted(report.runs, "run"), report.seed));
            chart.note("Dark bands hold the middle 50% of the runs, and light bands 90%.");
        }
        if shown.len() < figure.curves.len() {
            chart.note(format!("The first {MOST_CURVES} of {} are drawn.", figure.curves.len()));
        }
        chart.to_svg()
    }

    fn by_parameter(&self) -> Figure {
        let reports = || self.points.iter().map(|point| &point.report);
        let has_counts = reports().any(|report| !report.watched.is_empty());
        let has_scores = reports().any(|report| report.best_score.is_some());
        let up = match (has_counts, has_scores) {
            (true, _) => "copies at the end",
            (false, true) => "best score",
            (false, false) => "steps",
        };
        let mut swept: Vec<&(String, String)> = Vec::new();
        for setting in self.points.iter().filter_map(|point| point.set.last()) {
            swept.extend((!swept.contains(&setting)).then_some(setting));
        }
        let are_numbers = swept.iter().all(|(_, value)| number(value).is_some());
        let mut curves: Vec<Curve> = Vec::new();
        for Point { set, report } in &self.points {
            let Some((last, others)) = set.split_last() else { continue };
            let place = swept.iter().take_while(|it| **it != last).count() + 1;
            let x = number(&last.1).filter(|_| are_numbers).unwrap_or(place as f64);
            let other = if has_scores { report.best_score } else { report.steps };
            let other = other.filter(|_| !has_counts).map(|it| (up.to_owned(), it));
            for (name, statistics) in report.final_counts().chain(other) {
                let name = format!("{name} {}", spell_settings(others)).trim_end().to_owned();
                match curves.iter_mut().find(|curve| curve.0 == name) {
                    Some(curve) => curve.1.push((x, statistics)),
                    None => curves.push((name, vec![(x, statistics)])),
                }
            }
        }
        curves.iter_mut().for_each(|curve| curve.1.sort_by(|a, b| a.0.total_cmp(&b.0)));
        let name = swept.first().map_or("", |(name, _)| name);
        let across =
            if are_numbers { name.into() } else { format!("{name}, by place in its list") };
        Figure { across, up, curves }
    }
}

fn by_step(report: &Report) -> Figure {
    let curves = report.watched.iter().map(|series| {
        (series.name(), series.by_step.iter().map(|&(step, it)| (step as f64, it)).collect())
    });
    Figure { across: "step".into(), up: "copies", curves: curves.collect() }
}

/// Hatches the space between two statistics. Each series has its lines a little further right, so
/// that bands show through each other.
fn band(
    chart: &mut Chart,
    points: &[(f64, Statistics)],
    series: usize,
    whiteness: f64,
    edges: fn(&Statistics) -> [f64; 2],
) {
    let (Some(first), Some(last)) = (points.first(), points.last()) else { return };
    let hatch = |line: u32| {
        let offset = (series as f64 * 0.618).fract();
        let x = first.0 + (last.0 - first.0) * (f64::from(line) + offset) / HATCHES;
        let after = points.partition_point(|point| point.0 <= x).min(points.len() - 1);
        let (left, right) = (&points[after.saturating_sub(1)], &points[after]);
        let share = if right.0 > left.0 { (x - left.0) / (right.0 - left.0) } else { 0.0 };
        let (from, to) = (edges(&left.1), edges(&right.1));
        [0, 1].map(|edge| [x, from[edge] + share * (to[edge] - from[edge])])
    };
    let pale = |part: u8| part + (f64::from(255 - part) * whiteness) as u8;
    let [_, red, green, blue] = Colour::of_series(series).0.to_be_bytes().map(pale);
    let stroke = Stroke::solid(Colour(u32::from_be_bytes([0, red, green, blue])), 1.2);
    chart.lines((0..HATCHES as u32).map(hatch), stroke);
}
