//! The limit: plain loops, on one thread, that make a system's count updates and nothing else.
//!
//! `black_box` after each step makes the counts real, so that no loop is folded into a formula.

use std::hint::black_box;
use std::path::Path;
use std::time::Instant;

use anyhow::{Result, bail};
use serde_json::{Value, json};

use crate::data::read_points;
use crate::generated::{Holdings, PairStock, Spec, counter_value, holding};

/// Runs the loop for a generated workload, or for `TABLE K`, and prints as `baselines.py` does.
pub fn run(arguments: &[String]) -> Result<()> {
    let (answer, seconds): (Value, f64) = match arguments {
        [spec] => {
            let spec = Spec::parse(spec)?;
            let model = spec.model()?;
            let ((steps, found), seconds) = match spec.name {
                "counter" => timed(|| counter(counter_value(spec.size))),
                "pairs" => pairs(spec.size, spec.steps),
                other => bail!("there is no loop for `{other}`"),
            };
            (model.check(steps, &found)?.into(), seconds)
        }
        [table, k] => {
            let rows = read_points(Path::new(table))?;
            let whole = |row: &Vec<f64>| row.iter().map(|&value| value as u64).collect();
            let (points, k): (Vec<Vec<u64>>, _) = (rows.iter().map(whole).collect(), k.parse()?);
            let (edges, seconds) = timed(|| edges(distances(&points), points.len(), k));
            (edges.into(), seconds)
        }
        _ => bail!("expected a workload, or a table and k"),
    };
    println!("{}", json!({ "answer": answer, "seconds": seconds }));
    Ok(())
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (black_box(work()), start.elapsed().as_secs_f64())
}

fn counter(value: u64) -> (u64, Holdings) {
    let [sub, wait, d, a, e, test, add, zero, b, halt] = std::array::from_fn(|object| object);
    let mut counts = [0_u64; 10];
    (counts[sub], counts[a]) = (1, value);
    let (mut steps, mut is_zero) = (0, false);
    let mut step = |counts: &mut [u64; 10], consumed: &[usize], made: &[usize]| {
        consumed.iter().for_each(|&object| counts[object] -= 1);
        made.iter().for_each(|&object| counts[object] += 1);
        black_box(counts);
        steps += 1;
    };
    while !is_zero {
        step(&mut counts, &[sub], &[wait, d]);
        is_zero = counts[a] == 0;
        if is_zero {
            step(&mut counts, &[wait], &[test]);
            step(&mut counts, &[test, d], &[zero]);
            step(&mut counts, &[zero], &[halt]);
        } else {
            step(&mut counts, &[wait, d, a], &[test, e]);
            step(&mut counts, &[test, e], &[add]);
            step(&mut counts, &[add], &[sub, b]);
        }
    }
    (steps, [holding(1, "b", counts[b]), holding(1, "halt", counts[halt])].into())
}

fn pairs(size: u64, steps: u64) -> ((u64, Holdings), f64) {
    let catalysts = PairStock::CATALYSTS;
    let first = |pair: PairStock| {
        [pair.above, catalysts, 2 * pair.local, catalysts, 0, pair.below, catalysts, 0]
    };
    let mut counts: Vec<[u64; 8]> = PairStock::all(size).map(first).collect();
    let ((), seconds) = timed(|| {
        for _ in 0..steps {
            for [above, b, x, y, z, below, c, n] in &mut counts {
                let (down, up) = (*above.min(b), *below.min(c));
                (*above, *below) = (*above - down + up, *below - up + down);
                *z += (*x / 2).min(*y);
                *n += up;
            }
            black_box(&mut counts);
        }
    });
    let found = PairStock::all(size).zip(counts).flat_map(|(pair, [.., z, _, _, n])| {
        [holding(pair.outer, "z", z), holding(pair.inner, "n", n)]
    });
    ((steps, found.collect()), seconds)
}

/// The first two steps of MkNNG-P: each row cancels coordinates, and emits the rest as `D`.
fn distances(points: &[Vec<u64>]) -> Vec<u64> {
    /// Rows that are emitted together, so that their column of `D` is written in whole lines.
    const BAND: usize = 16;
    let (n, dimensions) = (points.len(), points.first().map_or(0, Vec::len));
    let mut rows: Vec<Vec<[u64; 2]>> = Vec::with_capacity(n);
    for (i, own) in points.iter().enumerate() {
        let mut row = Vec::with_capacity((n - i - 1) * dimensions);
        for other in &points[i + 1..] {
            row.extend(own.iter().zip(other).map(|(&o, &b)| [o, b]));
        }
        rows.push(row);
    }
    for [o, b] in black_box(&mut rows).iter_mut().flatten() {
        let common = *o.min(b);
        (*o, *b) = (*o - common, *b - common);
    }
    let mut distance = vec![0; n * n];
    for (band, first) in black_box(&mut rows).chunks_mut(BAND).zip((0..).step_by(BAND)) {
        for j in first + 1..n {
            for (row, i) in band.iter_mut().zip(first..j) {
                let rests = row[(j - i - 1) * dimensions..][..dimensions].as_flattened_mut();
                let sum = rests.iter_mut().map(std::mem::take).sum();
                (distance[i * n + j], distance[j * n + i]) = (sum, sum);
            }
        }
    }
    black_box(rows);
    distance
}

/// The other steps: each row shrinks until k of its distances have run out.
fn edges(mut distance: Vec<u64>, n: usize, k: usize) -> usize {
    let mut neighbours = vec![Vec::new(); n];
    while neighbours.iter().any(|found| found.len() < k.min(n - 1)) {
        let rows = distance.chunks_mut(n).zip(&mut neighbours).enumerate();
        for (i, (row, found)) in rows.filter(|(_, (_, found))| found.len() < k) {
            // Zero wraps round to the greatest number, so it is never the least.
            let mut least = u64::MAX;
            for (j, &count) in row.iter().enumerate() {
                least = least.min(count.wrapping_sub(1));
                if count == 0 && j != i && found.len() < k && !found.contains(&j) {
                    found.push(j);
                }
            }
            if found.len() < k {
                row.iter_mut()
                    .for_each(|count| *count = count.saturating_sub(least.wrapping_add(1)));
            }
        }
        black_box(&mut distance);
    }
    let mutual =
        |i: usize| neighbours[i].iter().filter(|&&j| j > i && neighbours[j].contains(&i)).count();
    (0..n).map(mutual).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_loops_reach_the_closed_forms() {
        let model = |spec| Spec::parse(spec).unwrap().model().unwrap();
        let (steps, found) = counter(9);
        assert_eq!(model("counter:40").check(steps, &found).unwrap(), "b^9 halt^1 after 40 steps");
        assert!(model("counter:44").check(44, &found).is_err());
        let ((steps, found), _) = pairs(400, 7);
        assert!(model("pairs:400:7").check(steps, &found).is_ok());
        assert!(model("pairs:400:8").check(8, &found).is_err());
    }

    #[test]
    fn the_papers_nine_points_have_nine_edges() {
        let points = [[1, 3], [2, 3], [3, 3], [1, 6], [2, 2], [6, 2], [6, 4], [6, 6], [8, 6]];
        let distance = distances(&points.map(Vec::from));
        assert_eq!(distance[5 * 9..6 * 9], [6, 5, 4, 9, 4, 0, 2, 4, 6]);
        assert_eq!(edges(distance, 9, 3), 9);
    }
}
