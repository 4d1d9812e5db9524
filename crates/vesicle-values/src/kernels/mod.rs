//! The loops that run on SIMD, at the widest level that the processor has.
//!
//! Every level gives the same bits: lanes are counted in [`TILE`]s whatever the register width,
//! sums are taken in a fixed order, and every multiply-add is fused.

mod blocks;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, OnceLock};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};

use crate::broadcast::with_width;
use blocks::Blocks;

/// The points that are worked on together: enough independent chains to hide latency, and few
/// enough to stay in registers.
const TILE: usize = 16;

const MIN_SORTED_POINTS: usize = 768;
const MIN_SORTED_CENTRES: usize = 8;
const SEARCHES_BEFORE_SORTING: usize = 32;

/// What a search gives of the nearest centre. A number rides in a lane as the bits of a double.
const DISTANCE: bool = false;
const NUMBER: bool = true;

static LEVEL: LazyLock<Level> = LazyLock::new(Level::new);

pub(crate) fn level() -> Level {
    *LEVEL
}

/// One coordinate of the points of a tile.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Column([f64; TILE]);

type Lanes<S> = [f64x8<S>; 2];

/// Points in tiles, each tile column-major. The last tile is padded with zeros.
pub(crate) struct Tiles {
    columns: Vec<Column>,
    count: usize,
    dimensions: usize,
    searches: AtomicUsize,
    blocks: OnceLock<Box<Blocks>>,
}

impl Tiles {
    /// `rows` are finite and row-major, with at least one column.
    pub(crate) fn new(rows: &[f64], dimensions: usize) -> Self {
        let count = rows.len() / dimensions;
        let mut columns = vec![Column::default(); count.div_ceil(TILE) * dimensions];
        for (index, point) in rows.chunks_exact(dimensions).enumerate() {
            let tile = &mut columns[index / TILE * dimensions..];
            for (column, &coordinate) in tile.iter_mut().zip(point) {
                column.0[index % TILE] = coordinate;
            }
        }
        Tiles { columns, count, dimensions, searches: AtomicUsize::new(0), blocks: OnceLock::new() }
    }

    fn coordinate(&self, point: usize, axis: usize) -> f64 {
        self.columns[point / TILE * self.dimensions + axis].0[point % TILE]
    }

    #[inline(always)]
    fn tiles(&self) -> impl Iterator<Item = &[Column]> {
        self.columns.chunks_exact(self.dimensions)
    }

    /// The distance from each point to its nearest centre. `centres` are finite and row-major.
    pub(crate) fn nearest_distances(&self, level: Level, centres: &[f64]) -> Vec<f64> {
        self.search::<DISTANCE>(level, centres)
    }

    /// The first of the nearest centres of each point, counted from 1.
    pub(crate) fn nearest(&self, level: Level, centres: &[f64]) -> Vec<i64> {
        let numbers = self.search::<NUMBER>(level, centres);
        numbers.into_iter().map(|number| number.to_bits() as i64).collect()
    }

    fn search<const WANTED: bool>(&self, level: Level, centres: &[f64]) -> Vec<f64> {
        if let Some(blocks) = self.blocks_for(centres.len() / self.dimensions) {
            return blocks.search::<WANTED>(level, centres);
        }
        let mut found = Vec::with_capacity(self.count.next_multiple_of(TILE));
        let mut append = |tile: [f64; TILE]| found.extend_from_slice(&tile);
        let (tiles, dimensions) = (&self.columns, self.dimensions);
        dispatch!(level, simd => least::<_, WANTED>(simd, tiles, dimensions, centres, 1.., &mut append));
        found.truncate(self.count);
        found
    }

    /// Sorting pays only for many points and centres, and for points that are asked about often.
    fn blocks_for(&self, centres: usize) -> Option<&Blocks> {
        if self.count < MIN_SORTED_POINTS || centres < MIN_SORTED_CENTRES {
            return None;
        }
        self.blocks.get().map(|blocks| &**blocks).or_else(|| {
            let often = self.searches.fetch_add(1, Ordering::Relaxed) >= SEARCHES_BEFORE_SORTING;
            often.then(|| &**self.blocks.get_or_init(|| Box::new(Blocks::new(self))))
        })
    }

    /// One row for each of `others`, with its distance to each point.
    pub(crate) fn distances(&self, level: Level, others: &[f64]) -> Vec<f64> {
        dispatch!(level, simd => self.rows(simd, others))
    }

    #[inline(always)]
    fn rows<S: Simd>(&self, simd: S, others: &[f64]) -> Vec<f64> {
        let mut distances = Vec::with_capacity(others.len() / self.dimensions * self.count + TILE);
        for other in others.chunks_exact(self.dimensions) {
            let end = distances.len() + self.count;
            for tile in self.tiles() {
                let squares = squares(simd, tile, other);
                distances.extend_from_slice(&store([squares[0].sqrt(), squares[1].sqrt()]));
            }
            distances.truncate(end);
        }
        distances
    }
}

/// Hands over, tile by tile, what is wanted of each point's nearest centre.
#[inline(always)]
fn least<S: Simd, const WANTED: bool>(
    simd: S,
    tiles: &[Column],
    dimensions: usize,
    centres: &[f64],
    numbers: impl Iterator<Item = u64> + Clone,
    out: &mut impl FnMut([f64; TILE]),
) {
    // With the dimension a constant, a tile stays in registers while the centres pass.
    with_width!(dimensions, {
        let (first, others) = centres.split_at(dimensions);
        for tile in tiles.chunks_exact(dimensions) {
            let mut numbers = numbers.clone().map(f64::from_bits);
            let mut least = squares(simd, tile, first);
            let mut owner = [f64x8::splat(simd, numbers.next().unwrap_or_default()); 2];
            for centre in others.chunks_exact(dimensions) {
                let squares = squares(simd, tile, centre);
                if WANTED == NUMBER {
                    let number = f64x8::splat(simd, numbers.next().unwrap_or_default());
                    for half in 0..2 {
                        owner[half] =
                            squares[half].simd_lt(least[half]).select(number, owner[half]);
                    }
                }
                least = [least[0].min(squares[0]), least[1].min(squares[1])];
            }
            out(store(if WANTED == NUMBER { owner } else { [least[0].sqrt(), least[1].sqrt()] }));
        }
    });
}

/// The squared distances from the points of a tile to one centre.
#[inline(always)]
fn squares<S: Simd>(simd: S, tile: &[Column], centre: &[f64]) -> Lanes<S> {
    let [low, high] = gaps(simd, &tile[0], centre[0]);
    let mut total = [low * low, high * high];
    for (column, &coordinate) in tile[1..].iter().zip(&centre[1..]) {
        let [low, high] = gaps(simd, column, coordinate);
        total = [low.mul_add_precise(low, total[0]), high.mul_add_precise(high, total[1])];
    }
    total
}

#[inline(always)]
fn gaps<S: Simd>(simd: S, column: &Column, coordinate: f64) -> Lanes<S> {
    let coordinate = f64x8::splat(simd, coordinate);
    let [low, high] = load(simd, &column.0);
    [coordinate - low, coordinate - high]
}

#[inline(always)]
fn load<S: Simd>(simd: S, reals: &[f64; TILE]) -> Lanes<S> {
    let (low, high) = reals.split_at(TILE / 2);
    [f64x8::from_slice(simd, low), f64x8::from_slice(simd, high)]
}

#[inline(always)]
fn store<S: Simd>(lanes: Lanes<S>) -> [f64; TILE] {
    let mut reals = [0.0; TILE];
    let (low, high) = reals.split_at_mut(TILE / 2);
    lanes[0].store_slice(low);
    lanes[1].store_slice(high);
    reals
}

/// Adds whole tiles lane by lane, then the lanes in order, then the rest in order.
pub(crate) fn sum(level: Level, reals: &[f64]) -> f64 {
    let (tiles, rest) = reals.as_chunks::<TILE>();
    let whole = match tiles {
        [] => 0.0,
        _ => dispatch!(level, simd => lane_sums(simd, tiles)).iter().sum(),
    };
    rest.iter().fold(whole, |total, real| total + real)
}

#[inline(always)]
fn lane_sums<S: Simd>(simd: S, tiles: &[[f64; TILE]]) -> [f64; TILE] {
    let mut total = [f64x8::splat(simd, 0.0); 2];
    for tile in tiles {
        let [low, high] = load(simd, tile);
        total = [total[0] + low, total[1] + high];
    }
    store(total)
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::{Blocks, DISTANCE, Level, NUMBER, TILE, Tiles, sum};

    /// Every level that this processor has.
    fn levels() -> Vec<Level> {
        let best = Level::new();
        let levels = [Level::baseline(), best].into_iter();
        #[cfg(target_arch = "x86_64")]
        let levels = {
            use fearless_simd::Simd;
            let narrower = [best.as_sse4_2().map(Simd::level), best.as_avx2().map(Simd::level)];
            levels.chain(narrower.into_iter().flatten())
        };
        levels.collect()
    }

    fn square(a: &[f64], b: &[f64]) -> f64 {
        a.iter().zip(b).fold(0.0, |total, (a, b)| (a - b).mul_add(a - b, total))
    }

    /// Points and centres; the small integers make ties.
    fn tables() -> impl Strategy<Value = (usize, Vec<f64>, Vec<f64>)> {
        (1..7usize, prop_oneof![9 => 0..70usize, 1 => 100..2500usize], 1..12usize).prop_flat_map(
            |(d, n, k)| {
                let real = || prop_oneof![-1e6..1e6, (-2..3).prop_map(f64::from)];
                (Just(d), vec(real(), n * d), vec(real(), k * d))
            },
        )
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn distances_equal_plain_loops_at_every_level((d, points, centres) in tables()) {
            let (mut least, mut owners) = (Vec::new(), Vec::new());
            for point in points.chunks(d) {
                let squares = centres.chunks(d).map(|centre| square(point, centre));
                let (square, owner) = squares.zip(1..).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
                least.push(square.sqrt());
                owners.push(owner);
            }
            let row = |centre| points.chunks(d).map(move |point| square(point, centre).sqrt());
            let all: Vec<f64> = centres.chunks(d).flat_map(row).collect();

            let tiles = Tiles::new(&points, d);
            let blocks = Blocks::new(&tiles);
            for level in levels() {
                prop_assert_eq!(&blocks.search::<DISTANCE>(level, &centres), &least);
                let numbers = blocks.search::<NUMBER>(level, &centres).into_iter();
                prop_assert_eq!(&Vec::from_iter(numbers.map(|x| x.to_bits() as i64)), &owners);
                prop_assert_eq!(&tiles.nearest_distances(level, &centres), &least);
                prop_assert_eq!(&tiles.nearest(level, &centres), &owners);
                prop_assert_eq!(&tiles.distances(level, &centres), &all);
            }
        }

        #[test]
        fn sums_keep_their_order_at_every_level(reals in vec(-1e9..1e9, 0..200)) {
            let whole = reals.len() / TILE * TILE;
            let lane = |lane| reals[..whole].iter().skip(lane).step_by(TILE).sum::<f64>();
            let expected: f64 = (0..TILE).map(lane).chain(reals[whole..].iter().copied()).sum();
            for level in levels() {
                prop_assert_eq!(sum(level, &reals), expected);
            }
        }
    }
}
