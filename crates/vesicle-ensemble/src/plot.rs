//! A chart of means, with bands between quantiles.

use vesicle_chart::{Axis, Chart, Colour, Marker, Stroke, Symbol};
use vesicle_report::counted;

use crate::results::{number, spell_settings};
use crate::{Point, Report, Results, Statistics};

const MOST_CURVES: usize = 21;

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
            let colour = Colour::of_series(series);
            chart.band(points.iter().map(|(x, it)| [*x, it.q05, it.q95]), colour);
            chart.band(points.iter().map(|(x, it)| [*x, it.q25, it.q75]), colour);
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
