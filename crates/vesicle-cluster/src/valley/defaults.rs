//! γ and the starting λ, where they are not given.
//!
//! The paper has two or four groups, half the cube's side apart, with γ their number and λ = 20.
//! With more groups that γ draws all valleys to one spot, and with closer ones that λ makes each
//! valley cover several. So both are chosen to leave valleys that lie on the means of the groups at
//! hand as nearly at rest as can be.

use super::Valley;
use super::field::{Field, depth, state_of};
use crate::Points;
use crate::columns::squared_distance;

const PAPER_GROUPS: usize = 4;
const PAPER_LAMBDA: f64 = 20.0;
/// λ times the squared spacing: a valley rests a fifth as deep at the next group as at its own.
const NARROWNESS: f64 = 4.0;
/// λ times the squared distance to the nearest pattern, a little under the 1 at which a valley wins.
const WIDTHS_TO_WIN: f64 = 0.9;
const MOST_LAMBDA: f64 = 1e6;

/// The starting λ and γ, as `model` gives them or else for groups at `means`.
pub(super) fn lambda_and_gamma(model: &Valley, patterns: &Points, means: &Points) -> (f64, f64) {
    let resting = resting_lambda(patterns, means);
    let gamma = model.gamma.0.unwrap_or_else(|| balance(model, patterns, means, resting));
    let lambda = model.lambda.0.unwrap_or_else(|| {
        // A vigilance rests where λ n = λ₀ P / γ.
        let held = |mean| squares(patterns, mean).map(|square| depth(resting, square));
        let held = median(means.rows().map(|mean| held(mean).sum())).expect("there are means");
        let lambda = resting * held * gamma / patterns.count() as f64;
        // A factor of two changes little, so data like the paper's keep its value.
        let like_paper = (0.5..=2.0).contains(&(lambda / PAPER_LAMBDA));
        let lambda =
            if like_paper && means.count() <= PAPER_GROUPS { PAPER_LAMBDA } else { lambda };
        // In many columns no pattern is near a mean, and still each valley must start as a winner.
        let gaps = means.rows().filter_map(|mean| squares(patterns, mean).reduce(f64::min));
        lambda.min(WIDTHS_TO_WIN / gaps.fold(0.0, f64::max))
    });
    (lambda, gamma)
}

/// The λ at which a valley is shallow at the next group, and at which all the others together are
/// less than 1 deep at its own, as far as that leaves it half deep at its typical pattern.
fn resting_lambda(patterns: &Points, means: &Points) -> f64 {
    let spacing = median(means.rows().filter_map(|own| to_others(means, own).reduce(f64::min)));
    let crowding = median(means.rows().map(|own| to_others(means, own).map(f64::recip).sum()));
    let radius = median(patterns.rows().filter_map(|u| squares(means, u).reduce(f64::min)));
    let (Some(spacing), Some(crowding), Some(radius)) = (spacing, crowding, radius) else {
        return PAPER_LAMBDA;
    };
    (NARROWNESS / spacing).max(f64::min(crowding, 1.0 / radius)).min(MOST_LAMBDA)
}

/// The γ at which the patterns' pull best offsets the valleys' push, by least squares. It is at
/// most the number of valleys, since their total depth is.
fn balance(model: &Valley, patterns: &Points, means: &Points, lambda: f64) -> f64 {
    let (state, d, most) = (state_of(means, lambda), means.dimensions(), means.count() as f64);
    // The centres' rates are linear in γ.
    let [one, two] =
        [1.0, 2.0].map(|gamma| Field::new(patterns, model, lambda, gamma).rates(&state));
    let (mut against, mut squares) = (0.0, 0.0);
    for i in (0..state.len()).filter(|i| i % (d + 1) < d) {
        let slope = two[i] - one[i];
        against -= one[i] * slope;
        squares += slope * slope;
    }
    if squares > 0.0 { (1.0 + against / squares).clamp(1.0, most) } else { most }
}

/// The squared distances from one of the `means` to those that are not on it.
pub(super) fn to_others(means: &Points, own: &[f64]) -> impl Iterator<Item = f64> {
    squares(means, own).filter(|&square| square > 0.0)
}

fn squares(places: &Points, from: &[f64]) -> impl Iterator<Item = f64> {
    places.rows().map(move |place| squared_distance(from, place))
}

fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}
