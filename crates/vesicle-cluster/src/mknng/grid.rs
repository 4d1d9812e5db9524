//! The integer grid on which both engines measure distances, so that they meet the same ties.

use rayon::prelude::*;

use crate::Points;

/// A double holds any decimal of this many digits.
const DIGITS: i32 = 15;
/// Sums of two distances stay exact in a double.
const DISTANCE_BITS: u32 = 50;
/// Fewer steps than this between typical points, and rounding may reorder neighbours.
const FINE_ENOUGH: f64 = 1e4;

/// A distance or a coordinate above a point's index, so that one comparison breaks ties by index.
pub(super) type Key = u64;

/// How a [`Key`] is divided.
#[derive(Clone, Copy)]
pub(super) struct Packing {
    index_bits: u32,
}

impl Packing {
    #[inline(always)]
    pub fn key(self, steps: f64, index: u32) -> Key {
        (steps as i64 as Key) << self.index_bits | Key::from(index)
    }

    #[inline(always)]
    pub fn steps(self, key: Key) -> f64 {
        (key >> self.index_bits) as i64 as f64
    }

    #[inline(always)]
    pub fn index(self, key: Key) -> u32 {
        (key & ((1 << self.index_bits) - 1)) as u32
    }

    /// The same distance, to another point.
    #[inline(always)]
    pub fn with_index(self, key: Key, index: u32) -> Key {
        key >> self.index_bits << self.index_bits | Key::from(index)
    }
}

/// Points as whole numbers of steps from their least coordinates.
///
/// The step is the least power of ten at which every distance fits, with a point's index, into 64
/// bits. Coordinates with no more decimals than the step are exact.
pub struct Grid {
    /// Whole numbers, kept as doubles because those have a SIMD minimum on every processor.
    pub(super) steps: Vec<f64>,
    pub(super) dimensions: usize,
    pub(super) packing: Packing,
    pub(super) warning: Option<String>,
}

impl Grid {
    /// Puts the points on their grid.
    pub fn new(points: &Points) -> Self {
        let packing = Packing { index_bits: points.count().ilog2() + 1 };
        let room = (1u64 << DISTANCE_BITS.min(63 - packing.index_bits)) as f64;
        let bounds = points.bounds();
        let diameter: f64 = bounds.iter().map(|(least, greatest)| greatest - least).sum();
        let decimals = libm::log10(room / diameter).floor().min(300.0) as i32;
        // Digits past those of a double are noise, and are rounded off before the shift shows them.
        let axis = |&(least, greatest): &(f64, f64)| {
            let digits = libm::log10((-least).max(greatest)).ceil() as i32;
            let kept = decimals.min(DIGITS.saturating_sub(digits).max(0));
            let scale = power_of_ten(kept);
            (scale, (least * scale).round(), power_of_ten(decimals - kept))
        };
        let axes: Vec<_> = bounds.iter().map(axis).collect();
        let mut steps = vec![0.0; points.coordinates().len()];
        let rows =
            steps.par_chunks_mut(axes.len()).zip(points.coordinates().par_chunks(axes.len()));
        rows.for_each(|(steps, row)| {
            for ((steps, x), (scale, origin, stretch)) in steps.iter_mut().zip(row).zip(&axes) {
                *steps = ((x * scale).round() - origin) * stretch;
            }
        });
        let is_coarse = typical_distance(points) * power_of_ten(decimals) < FINE_ENOUGH;
        let warning = is_coarse.then(|| {
            format!(
                "a few values lie so far from the rest that distances are rounded to steps of 1e{}",
                -decimals
            )
        });
        Self { steps, dimensions: axes.len(), packing, warning }
    }

    /// The coordinates, point after point. None is negative.
    pub fn coordinates(&self) -> impl Iterator<Item = i64> {
        self.steps.iter().map(|&steps| steps as i64)
    }

    pub(super) fn count(&self) -> usize {
        self.steps.len() / self.dimensions
    }

    #[inline]
    pub(super) fn row(&self, index: u32) -> &[f64] {
        &self.steps[index as usize * self.dimensions..][..self.dimensions]
    }
}

/// Parsing gives the nearest double on every platform, which `powi` does not promise.
fn power_of_ten(exponent: i32) -> f64 {
    format!("1e{exponent}").parse().expect("it spells a number")
}

/// The median distance between unequal points half the table apart; infinite if there are none.
fn typical_distance(points: &Points) -> f64 {
    let half = points.count() / 2;
    let distance = |index| {
        let pairs = points.row(index).iter().zip(points.row(index + half));
        pairs.map(|(a, b)| (a - b).abs()).sum::<f64>()
    };
    let sample = (0..half).step_by(half / 200 + 1).map(distance);
    let mut sample: Vec<f64> = sample.filter(|&distance| distance > 0.0).collect();
    sample.sort_by(f64::total_cmp);
    sample.get(sample.len().saturating_sub(1) / 2).copied().unwrap_or(f64::INFINITY)
}
