//! Two whole evolutionary algorithms, written in the language.

use vesicle_values::Value;

use crate::{File, arguments, reals};

const GENETIC: &str = include_str!("genetic.psys");
const DIFFERENTIAL: &str = include_str!("differential.psys");

/// The best object after some generations in one cell, which must keep its size and its best.
fn evolve(file: &mut File, first: &str, generations: usize) -> (Value, f64) {
    let mut cell = file.make(&format!("[{first} for _ in 1..m]"), Vec::new()).unwrap();
    let (size, mut best) = (cell.len(), f64::INFINITY);
    for _ in 0..generations {
        let pool = cell.into_iter().map(|(value, _)| value).collect();
        cell = file.make("generation(pool)", pool).unwrap();
        assert_eq!(cell.len(), size);
        assert!(cell[0].1.unwrap() <= best);
        best = cell[0].1.unwrap();
    }
    (cell.swap_remove(0).0, best)
}

/// The corners of two squares of side 2. A square's geometric median is its middle.
fn squares() -> Vec<[f64; 2]> {
    let corners = |middle: f64| {
        [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]].map(|c| c.map(|x| x + middle))
    };
    [corners(3.0), corners(12.0)].concat()
}

#[test]
fn the_genetic_algorithm_finds_the_geometric_medians() {
    for (polish, generations, tolerance) in [(false, 300, 1e-2), (true, 60, 1e-9)] {
        let given = [
            ("points", squares().into()),
            ("k", 2.into()),
            ("m", 21.into()),
            ("polish", polish.into()),
        ];
        let (centres, score) =
            evolve(&mut File::with(GENETIC, &arguments(given)), "random_centres()", generations);
        assert!((score - 8.0 * 2f64.sqrt()).abs() < tolerance, "{score}");

        let centres = reals(&centres);
        let nearest = |p: &[f64; 2]| {
            centres.chunks(2).map(|c| (p[0] - c[0]).hypot(p[1] - c[1])).fold(f64::MAX, f64::min)
        };
        assert!((score - squares().iter().map(nearest).sum::<f64>()).abs() < 1e-12);
    }
}

#[test]
fn one_gene_and_a_measure_of_zero_work() {
    for polish in [false, true] {
        let given = [("points", vec![[7], [7]].into()), ("k", 1.into()), ("polish", polish.into())];
        let best = evolve(&mut File::with(GENETIC, &arguments(given)), "random_centres()", 3);
        assert_eq!(best, (vec![[7.0]].into(), 0.0));
    }
}

#[test]
fn crossover_swaps_tails_and_passes_the_odd_one() {
    let given = [("points", squares().into()), ("k", 2.into()), ("pc", 1.into())];
    let mut file = File::with(GENETIC, &arguments(given));
    let mut cuts = Vec::new();
    for _ in 0..50 {
        let genes =
            reals(&file.eval("crossover([fill(i * one, k, d) for i in 0..2]) / 1").unwrap());
        let cut = genes.iter().position(|&gene| gene == 1.0).unwrap();
        let runs = [(0.0, cut), (1.0, 4), (0.0, 4 - cut), (2.0, 4)];
        assert_eq!(genes, runs.map(|(gene, count)| vec![gene; count]).concat());
        cuts.push(cut);
    }
    cuts.sort_unstable();
    cuts.dedup();
    assert_eq!(cuts, [1, 2, 3]);
}

#[test]
fn differential_evolution_finds_the_origin() {
    let mut file = File::with(DIFFERENTIAL, &arguments([("d", 5.into())]));
    file.check("rastrigin([1, 0, 0, 0, 0.5]) => 21.25");
    let (point, score) = evolve(&mut file, "random_point()", 400);
    assert!(score < 1e-6, "{score}");
    assert!(reals(&point).iter().all(|x| x.abs() < 1e-3));
}
