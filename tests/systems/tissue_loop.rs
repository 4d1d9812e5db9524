//! The tissue loop does what its paper describes.

use vesicle::engine::{RegionView, Valued};
use vesicle::{Array, Model, Run, Value};

use crate::{bundled, failure, finish};

/// The corners of three squares of side 2. The best centres are the squares' own.
const SQUARES: &str = "[[0, 0], [0, 2], [2, 0], [2, 2], [10, 1], [10, 3], [12, 1], [12, 3], [4, 9], [4, 11], [6, 9], [6, 11]]";

fn best(run: &Run) -> &Valued {
    let [best] = Vec::from_iter(run.simulation().environment().values())[..] else {
        panic!("the environment holds one object")
    };
    best
}

fn score(run: &Run) -> f64 {
    best(run).score.unwrap()
}

fn held<'a>(cell: RegionView<'a>, name: &str) -> Vec<&'a Value> {
    cell.values().filter(|object| object.name == name).map(|object| &object.value).collect()
}

#[test]
fn it_finds_the_geometric_medians_from_both_files() {
    let least = 12.0 * 2f64.sqrt();
    for name in ["tissue_loop", "tissue_loop.ron"] {
        for polish in ["false", "true"] {
            let found = score(&finish(
                &bundled(name, &[("points", SQUARES), ("polish", polish), ("T", "150")]),
                1,
            ));
            assert!(
                (least - 1e-9..least * 1.002).contains(&found),
                "{name}, polish {polish}: {found}"
            );
        }
    }
}

#[test]
fn both_files_are_one_system() {
    let [dsl, ron] = ["tissue_loop", "tissue_loop.ron"]
        .map(|name| vesicle::Format::Psys.print(Model::bundled(name).unwrap().system().unwrap()));
    assert_eq!(dsl, ron);
}

#[test]
fn the_score_is_the_measure_of_the_centres() {
    let points: Vec<f64> =
        (0..201 * 3).map(|number| f64::from(number * number % 101) / 7.0).collect();
    let mut model = bundled("tissue_loop", &[("k", "5"), ("T", "10")]);
    model.set("points", Array::from_reals(vec![201, 3], points.clone()));
    let run = finish(&model, 2);
    let centres = best(&run).value.array().unwrap().reals().unwrap();
    let distance =
        |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt();
    let nearest = |point| {
        centres.chunks(3).map(|centre| distance(point, centre)).fold(f64::INFINITY, f64::min)
    };
    let measure: f64 = points.chunks(3).map(nearest).sum();
    assert!((score(&run) / measure - 1.0).abs() < 1e-12);
}

#[test]
fn cells_keep_m_objects_and_the_environment_the_best_so_far() {
    let mut run = bundled("tissue_loop", &[("m", "7"), ("T", "40")]).start(3).unwrap();
    let mut so_far = f64::INFINITY;
    while run.step().unwrap() {
        for cell in run.simulation().membranes() {
            assert_eq!(held(cell, "z").len(), 7);
            so_far = so_far.min(cell.values().next().unwrap().score.unwrap());
        }
        assert_eq!(score(&run), so_far);
    }
    assert_eq!(run.steps(), 40);
}

/// Without crossover and mutation objects never change, so the best one can be followed.
#[test]
fn an_object_reaches_only_the_two_neighbours_in_a_step() {
    const CELLS: usize = 11;
    let mut run =
        bundled("tissue_loop", &[("q", "11"), ("pc", "0"), ("pm", "0")]).start(4).unwrap();
    let firsts =
        run.simulation().membranes().map(|cell| cell.values().next().unwrap().clone()).enumerate();
    let (home, best) =
        firsts.min_by(|a, b| a.1.score.unwrap().total_cmp(&b.1.score.unwrap())).unwrap();
    for step in 1..=5 {
        run.step().unwrap();
        for (number, cell) in run.simulation().membranes().enumerate() {
            let distance = number.abs_diff(home).min(CELLS - number.abs_diff(home));
            assert_eq!(cell.values().any(|object| object.value == best.value), distance <= step);
        }
    }
}

#[test]
fn each_neighbour_gets_copies_of_the_r_best() {
    let mut run = bundled("tissue_loop", &[("q", "5"), ("r", "3")]).start(5).unwrap();
    run.step().unwrap();
    let cells: Vec<_> = run.simulation().membranes().collect();
    for (number, &cell) in cells.iter().enumerate() {
        assert_eq!(held(cells[(number + 1) % 5], "rightward"), held(cell, "z")[..3]);
        assert_eq!(held(cells[(number + 4) % 5], "leftward"), held(cell, "z")[..3]);
    }
}

#[test]
fn small_rings_and_degenerate_data_work() {
    let cases: [(&[(&str, &str)], f64); 7] = [
        (&[("points", "[[1], [2], [6]]"), ("k", "1"), ("q", "1")], 5.0),
        (&[("points", "[[1], [2], [6]]"), ("k", "1"), ("q", "2")], 5.0),
        (&[("points", "[[1], [2], [6]]"), ("k", "1"), ("r", "0"), ("m", "1")], 5.0),
        (&[("points", "[[1, 7], [2, 7], [6, 7]]"), ("k", "1")], 5.0),
        (&[("points", "[[3, 4], [3, 4]]"), ("k", "2")], 0.0),
        (&[("points", "[[0, 0]]"), ("k", "1"), ("polish", "true")], 0.0),
        (&[("points", "[[0], [5]]"), ("k", "2"), ("polish", "true")], 0.0),
    ];
    for (settings, least) in cases {
        let found = score(&finish(&bundled("tissue_loop", settings), 6));
        assert!((found - least).abs() < 0.02, "{settings:?}: {found}");
    }
}

#[test]
fn bad_data_is_refused() {
    assert!(
        failure(&bundled("tissue_loop", &[("k", "25")]))
            .contains("k must lie between 1 and the number of points")
    );
    for bad in [f64::NAN, f64::INFINITY] {
        let mut model = bundled("tissue_loop", &[("k", "1")]);
        model.set("points", Array::from_reals(vec![2, 2], vec![1.0, 2.0, bad, 4.0]));
        let message = failure(&model);
        assert!(message.contains("row 2") && message.contains("column 1"), "{message}");
    }
}
