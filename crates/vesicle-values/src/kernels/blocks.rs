//! Nearest centres, found without the centres that cannot be nearest.
//!
//! The points are sorted into small boxes. A centre is skipped in a box if its distance to the box
//! exceeds another centre's distance to the box's farthest corner. Both bounds are computed by the
//! same steps as a distance, and rounding keeps order, so no bit of the result changes.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};

use super::{Column, Lanes, NUMBER, TILE, Tiles, gaps, least, store};

/// The points in a box: a whole number of tiles.
const BLOCK: usize = 8 * TILE;

pub(super) struct Blocks {
    sorted: Tiles,
    /// Where each point came from. The padding comes from one past the end.
    origins: Vec<u32>,
    /// Opposite corners of each box.
    lows: Tiles,
    highs: Tiles,
}

impl Blocks {
    pub(super) fn new(points: &Tiles) -> Self {
        let axes = 0..points.dimensions;
        let mut order: Vec<usize> = (0..points.count).collect();
        split(points, &mut order);

        let mut origins: Vec<u32> = order.iter().map(|&point| point as u32).collect();
        origins.resize(order.len().next_multiple_of(TILE), order.len() as u32);
        let row = |&point| axes.clone().map(move |axis| points.coordinate(point, axis));
        let rows = order.iter().flat_map(row).collect();
        let corners = |block| axes.clone().map(move |axis| extent(points, block, axis));
        let (lows, highs): (Vec<f64>, Vec<f64>) = order.chunks(BLOCK).flat_map(corners).unzip();
        let [sorted, lows, highs] = [rows, lows, highs].map(|rows| Tiles::new(&rows, axes.len()));
        Blocks { sorted, origins, lows, highs }
    }

    pub(super) fn search<const WANTED: bool>(&self, level: Level, centres: &[f64]) -> Vec<f64> {
        dispatch!(level, simd => self.by_box::<_, WANTED>(simd, centres))
    }

    #[inline(always)]
    fn by_box<S: Simd, const WANTED: bool>(&self, simd: S, centres: &[f64]) -> Vec<f64> {
        let dimensions = self.sorted.dimensions;
        let mut distances = vec![0.0; self.sorted.count + 1];
        let (out, mut origins) = (&mut distances[..], self.origins.as_chunks::<TILE>().0.iter());
        let mut scatter = move |tile: [f64; TILE]| {
            if let Some(origins) = origins.next() {
                for (&origin, distance) in origins.iter().zip(tile) {
                    out[origin as usize] = distance;
                }
            }
        };
        let mut blocks = self.sorted.columns.chunks(BLOCK / TILE * dimensions);
        let mut nearest = Vec::with_capacity(centres.len() / dimensions);
        let mut candidates = Vec::with_capacity(centres.len());
        let mut numbers = Vec::new();
        // The boxes are themselves taken a tile at a time.
        for (lows, highs) in self.lows.tiles().zip(self.highs.tiles()) {
            let mut reach = [f64x8::splat(simd, f64::INFINITY); 2];
            nearest.clear();
            for centre in centres.chunks_exact(dimensions) {
                let (near, far) = bounds(simd, lows, highs, centre);
                nearest.push(store(near));
                reach = [reach[0].min(far[0]), reach[1].min(far[1])];
            }
            for ((lane, reach), block) in store(reach).into_iter().enumerate().zip(&mut blocks) {
                candidates.clear();
                numbers.clear();
                let all = nearest.iter().zip(centres.chunks_exact(dimensions));
                for (number, (near, centre)) in (1..).zip(all) {
                    if near[lane] <= reach {
                        candidates.extend_from_slice(centre);
                        numbers.extend((WANTED == NUMBER).then_some(number));
                    }
                }
                let numbers = numbers.iter().copied();
                least::<_, WANTED>(simd, block, dimensions, &candidates, numbers, &mut scatter);
            }
        }
        distances.pop();
        distances
    }
}

/// The least and the greatest squared distance from a centre to each box of a tile.
#[inline(always)]
fn bounds<S: Simd>(
    simd: S,
    lows: &[Column],
    highs: &[Column],
    centre: &[f64],
) -> (Lanes<S>, Lanes<S>) {
    let zero = f64x8::splat(simd, 0.0);
    let (mut near, mut far) = ([zero; 2], [zero; 2]);
    for ((low, high), &coordinate) in lows.iter().zip(highs).zip(centre) {
        let (past_low, past_high) = (gaps(simd, low, coordinate), gaps(simd, high, coordinate));
        for half in 0..2 {
            let outside = past_high[half].max(-past_low[half]).max(zero);
            let across = past_low[half].max(-past_high[half]);
            near[half] = outside.mul_add_precise(outside, near[half]);
            far[half] = across.mul_add_precise(across, far[half]);
        }
    }
    (near, far)
}

/// The least and greatest coordinate of some points.
fn extent(points: &Tiles, members: &[usize], axis: usize) -> (f64, f64) {
    let coordinates = members.iter().map(|&point| points.coordinate(point, axis));
    coordinates.fold((f64::MAX, f64::MIN), |(low, high), x| (low.min(x), high.max(x)))
}

/// Halves the points across their widest axis, and so on until each part is one block.
fn split(points: &Tiles, members: &mut [usize]) {
    if members.len() <= BLOCK {
        return;
    }
    let widths = (0..points.dimensions).map(|axis| {
        let (low, high) = extent(points, members, axis);
        (high - low, axis)
    });
    let axis = widths.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, axis)| axis);
    let middle = members.len().div_ceil(BLOCK) / 2 * BLOCK;
    members.select_nth_unstable_by(middle, |&a, &b| {
        points.coordinate(a, axis).total_cmp(&points.coordinate(b, axis))
    });
    let (lower, upper) = members.split_at_mut(middle);
    split(points, lower);
    split(points, upper);
}
