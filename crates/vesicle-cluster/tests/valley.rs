//! The valley model on the paper's five experiments, and against SciPy.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rayon::ThreadPoolBuilder;
use vesicle_cluster::{
    Auto, Clustering, Details, Error, Hollow, Label, Method, Options, Points, Progress, Scores,
    Valley,
};

/// The centre and size of each group.
type Layout = [([f64; 2], usize)];

const EVEN: &Layout = &[([0.2, 0.7], 10), ([0.8, 0.7], 10)];
const UNEVEN: &Layout = &[([0.2, 0.7], 20), ([0.8, 0.7], 10)];
const FOUR: &Layout = &[([0.2, 0.3], 5), ([0.8, 0.3], 10), ([0.2, 0.8], 15), ([0.8, 0.8], 20)];
const ROW: &str = "starts=0.2,0;0.4,0;0.6,0;0.8,0";
const CORNER: &str = "starts=0.8,0;0.9,0;1,0;0.8,0.1;0.9,0.1;1,0.1";

/// Points within ±0.08 of their centres, by an `offset` from 0 to 1 of (group, index, axis).
fn lay_out(
    layout: &Layout,
    mut offset: impl FnMut(usize, usize, usize) -> f64,
) -> (Points, Vec<Label>) {
    let (mut rows, mut labels) = (Vec::new(), Vec::new());
    for (group, &(centre, size)) in layout.iter().enumerate() {
        for i in 0..size {
            rows.push([0, 1].map(|axis| centre[axis] + 0.16 * (offset(group, i, axis) - 0.5)));
            labels.push(Some(group as u32));
        }
    }
    (Points::from_rows(&rows).unwrap(), labels)
}

fn sample(layout: &Layout, seed: u64) -> (Points, Vec<Label>) {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    lay_out(layout, |_, _, _| rng.random())
}

fn run(points: &Points, k: usize, settings: &[&str]) -> Result<Clustering, Error> {
    let mut method = Valley::default();
    for setting in settings {
        let (name, value) = setting.split_once('=').unwrap();
        method.set(name, value)?;
    }
    method.cluster(points, &Options::with_k(k))
}

fn valleys(clustering: &Clustering) -> &[Hollow] {
    let Details::Valley { valleys } = &clustering.details else { panic!("not a valley's result") };
    valleys
}

fn end(valley: &Hollow) -> &[f64] {
    valley.path.rows().next_back().unwrap()
}

#[test]
fn the_five_experiments_succeed_in_95_of_100_samples() {
    for (layout, starts, lambda) in [
        (EVEN, ROW, 20.0),
        (UNEVEN, ROW, 20.0),
        (FOUR, ROW, 20.0),
        (FOUR, ROW, 40.0),
        (FOUR, CORNER, 25.0),
    ] {
        let k = layout.len();
        let mut successes = 0;
        for seed in 0..100 {
            let (points, truth) = sample(layout, seed);
            let found = run(&points, k, &[starts, &format!("lambda={lambda}")]).unwrap();
            let winners: Vec<_> = valleys(&found).iter().filter(|valley| valley.winner).collect();
            if winners.len() != k || found.labels != truth {
                continue;
            }
            successes += 1;
            assert_eq!(found.warnings, [""; 0]);
            // At rest, λ n = K.
            for winner in winners {
                let w = end(winner);
                let squared = points.rows().map(|u| (u[0] - w[0]).powi(2) + (u[1] - w[1]).powi(2));
                let n: f64 = squared.map(|s| 1.0 / (1.0 + winner.vigilance * s)).sum();
                let capacity = lambda * points.count() as f64 / k as f64;
                assert!((winner.vigilance * n / capacity - 1.0).abs() < 1e-3);
            }
        }
        println!("{successes} successes from {starts} with λ = {lambda}");
        assert!(successes >= 95);
    }
}

#[test]
fn both_solvers_agree_with_scipy() {
    // Centres and λ from SciPy's Radau with rtol = 1e-10, on the way and at rest.
    let early = [
        [0.20817, 0.10833, 20.76776],
        [0.39377, 0.0852, 20.59277],
        [0.6125, 0.09673, 20.74181],
        [0.79855, 0.16712, 20.87851],
    ];
    let late = [
        [0.18477, 0.80026, 12.60036],
        [0.19317, 0.27138, 34.24112],
        [0.80586, 0.27564, 16.92149],
        [0.80707, 0.80046, 9.61296],
    ];
    let (points, _) = lay_out(FOUR, |group, i, axis| {
        let (step, period) = [(7, 11), (5, 13)][axis];
        ((i * step + group) % period) as f64 / (period - 1) as f64
    });
    for solver in ["solver=bdf", "solver=dopri"] {
        for (time, expected) in [("time=0.002", early), ("time=10", late)] {
            let found = run(&points, 4, &[ROW, solver, time]).unwrap();
            for (valley, [x, y, lambda]) in valleys(&found).iter().zip(expected) {
                assert!((end(valley)[0] - x).hypot(end(valley)[1] - y) < 1e-4, "{solver} {time}");
                assert!((valley.vigilance / lambda - 1.0).abs() < 1e-4, "{solver} {time}");
            }
        }
    }
}

#[test]
fn larger_groups_get_smaller_vigilances_with_each_option() {
    let (points, truth) = sample(FOUR, 1);
    for settings in [
        &[][..],
        &[ROW, "vigilance=printed"],
        &["starts=farthest"],
        &["starts=uniform", "valleys=6"],
        &["starts=points", "valleys=8"],
    ] {
        let found = run(&points, 4, settings).unwrap();
        assert_eq!(found.labels, truth, "{settings:?}");
        let vigilance = |cluster| {
            valleys(&found).iter().find(|v| v.cluster == Some(cluster)).unwrap().vigilance
        };
        assert!((0..3).all(|cluster| vigilance(cluster) > vigilance(cluster + 1)), "{settings:?}");
    }
}

#[test]
fn the_defaults_are_the_papers_on_its_layouts() {
    for (layout, gamma) in [(EVEN, "gamma=2"), (UNEVEN, "gamma=2"), (FOUR, "gamma=4")] {
        let (points, k) = (sample(layout, 8).0, layout.len());
        assert_eq!(run(&points, k, &[ROW]), run(&points, k, &[ROW, gamma, "lambda=20"]));
        assert_eq!(run(&points, k, &[]), run(&points, k, &[gamma, "lambda=20", "time=10"]));
    }
}

#[test]
fn the_defaults_find_many_groups_and_close_ones() {
    let place = |at: u32| [at % 4, at / 4].map(|step| 0.5 * f64::from(step));
    let sixteen = Vec::from_iter((0..16).map(|at| (place(at), 12)));
    let (points, truth) = sample(&sixteen, 9);
    assert_eq!(run(&points, 16, &[]).unwrap().labels, truth);

    // Points inside the unit cube are not stretched to fill it.
    let (points, truth) = sample(FOUR, 10);
    assert_eq!(run(&points.map(|_, x| x / 10.0), 4, &[]).unwrap().labels, truth);
}

/// Groups of the given sizes at random places, each uniform within `reach` on every axis.
fn boxes(sizes: &[usize], dimensions: usize, reach: f64, seed: u64) -> (Points, Vec<Label>) {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let (mut coordinates, mut labels) = (Vec::new(), Vec::new());
    for (group, &size) in (0..).zip(sizes) {
        let centre = Vec::from_iter((0..dimensions).map(|_| rng.random::<f64>()));
        for _ in 0..size {
            coordinates.extend(centre.iter().map(|x| x + rng.random_range(-reach..reach)));
            labels.push(Some(group));
        }
    }
    (Points::new(dimensions, coordinates).unwrap(), labels)
}

#[test]
fn the_defaults_find_crowded_groups_and_unequal_ones_in_many_columns() {
    for (sizes, dimensions, reach) in [(&[6; 24][..], 8, 0.03), (&[120, 40, 15], 12, 0.2)] {
        let (points, truth) = boxes(sizes, dimensions, reach, 1);
        let found = run(&points, sizes.len(), &[]).unwrap();
        assert_eq!(found.labels, truth, "{sizes:?}");
        let (owners, _) = found.territories(&points).unwrap().assign(&points);
        assert_eq!(Vec::from_iter(owners.iter().map(|&owner| Some(owner as u32))), truth);
    }
}

#[test]
fn valleys_are_read_before_they_leave_groups_that_overlap_on_every_axis() {
    let (points, truth) = boxes(&[30; 4], 50, 0.9, 4);
    let found = run(&points, 4, &[]).unwrap();
    assert!(Scores::new(&truth, &found.labels).ari > 0.95);
    assert!(found.warnings[0].starts_with("the valleys do not stay on these groups"));
    assert!(run(&points, 4, &["time=10"]).unwrap().clusters() < 4);

    // Without any groups, too, every point has a valley.
    let found = run(&boxes(&[60], 80, 1.0, 5).0, 3, &[]).unwrap();
    assert_eq!((found.clusters(), found.outliers()), (3, 0));
}

#[test]
fn stray_points_do_not_take_the_valleys() {
    let layout: Vec<_> = FOUR.iter().map(|&(centre, _)| (centre, 50)).collect();
    let (points, truth) = sample(&layout, 11);
    let strays = [-0.6, 0.5, 1.6, 0.5, 0.5, -0.5, 0.5, 1.6];
    let points = Points::new(2, [points.coordinates(), &strays].concat()).unwrap();
    assert_eq!(run(&points, 4, &[]).unwrap().labels[..200], truth);
}

#[test]
fn valleys_that_jostle_end_alike_with_both_solvers() {
    let (points, _) = boxes(&[40, 20], 5, 0.3, 2);
    let [bdf, dopri] = ["solver=bdf", "solver=dopri"]
        .map(|solver| run(&points, 8, &[solver, "starts=points", "time=0.2"]).unwrap());
    assert_eq!(bdf.labels, dopri.labels);
    for (found, expected) in valleys(&bdf).iter().zip(valleys(&dopri)) {
        assert!(end(found).iter().zip(end(expected)).all(|(a, b)| (a - b).abs() < 1e-3));
        assert!((found.vigilance / expected.vigilance - 1.0).abs() < 1e-3);
    }
}

#[test]
fn ten_times_the_rows_or_columns_take_about_as_many_evaluations() {
    let [few, rows, columns] = [(10, 4), (100, 4), (10, 40)].map(|(size, dimensions)| {
        let calls = AtomicUsize::new(0);
        let watcher = |_| {
            calls.fetch_add(1, Ordering::Relaxed);
            ControlFlow::Continue(())
        };
        let options = Options { watcher: Some(&watcher), ..Options::with_k(5) };
        Valley { time: Auto(Some(10.0)), ..Valley::default() }
            .cluster(&boxes(&[size; 5], dimensions, 0.05, 3).0, &options)
            .unwrap();
        calls.into_inner()
    });
    assert!(rows < 2 * few && columns < 2 * few, "{few}, {rows}, {columns}");
}

#[test]
fn centres_are_in_the_units_of_the_points() {
    let (points, truth) = sample(FOUR, 2);
    let units = |axis: usize, x: f64| [1000.0 * x - 4000.0, 0.001 * x][axis];
    let found = run(&points.map(units), 4, &[]).unwrap();
    assert_eq!(found.labels, truth);
    for (centre, (expected, _)) in found.centres.unwrap().rows().zip(FOUR) {
        assert!((centre[0] - units(0, expected[0])).abs() < 80.0);
        assert!((centre[1] - units(1, expected[1])).abs() < 80e-6);
    }
}

#[test]
fn it_says_when_the_winners_are_not_k() {
    let (points, _) = sample(EVEN, 3);
    let found = run(&points, 3, &[ROW, "gamma=2", "lambda=20"]).unwrap();
    assert!(found.warnings[0].starts_with("2 of 4 valleys won, but k is 3"));

    let found = run(&points, 2, &["starts=50,50;-50,50", "time=0.001"]).unwrap();
    assert!(found.warnings[0].starts_with("no valley won"));
    assert_eq!((found.outliers(), found.centres), (20, None));

    let found = run(&Points::new(1, vec![7.0; 5]).unwrap(), 2, &[]).unwrap();
    assert_eq!(found.labels, [Some(0); 5]);
    assert!(found.warnings[0].starts_with("1 of the 2 winners took no point"));
}

#[test]
fn valleys_that_end_as_one_make_one_cluster() {
    // A total depth of 15 is out of reach, so both valleys settle in the middle of the one group.
    let (points, truth) = sample(&[([0.5, 0.5], 40)], 7);
    let found = run(&points, 2, &["gamma=15", "lambda=20", "time=10"]).unwrap();
    assert_eq!(found.labels, truth);
    assert!(found.warnings[0].starts_with("1 of the 2 winners took no point"));
}

#[test]
fn thousands_of_points_give_one_result_on_any_threads() {
    let layout: Vec<_> = FOUR.iter().map(|&(centre, size)| (centre, 100 * size)).collect();
    let (points, truth) = sample(&layout, 4);
    let [one, three] = [1, 3].map(|threads| {
        let pool = ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| run(&points, 4, &[]).unwrap())
    });
    assert_eq!(one.labels, truth);
    assert_eq!(one, three);
}

#[test]
fn a_watcher_stops_each_stage_at_once() {
    for stage in ["spreading the starts", "finding rough groups", "moving the valleys"] {
        let calls = AtomicUsize::new(0);
        let watcher = |progress: Progress| match calls
            .fetch_add(usize::from(progress.stage == stage), Ordering::Relaxed)
        {
            ..3 => ControlFlow::Continue(()),
            _ => ControlFlow::Break(()),
        };
        let options = Options { watcher: Some(&watcher), ..Options::with_k(4) };
        assert_eq!(
            Valley::default().cluster(&sample(FOUR, 5).0, &options),
            Err(Error::Interrupted)
        );
        assert!(calls.into_inner() <= 4, "{stage}");
    }
}

#[test]
fn bad_parameters_are_named() {
    let (points, _) = sample(EVEN, 6);
    for (setting, message) in [
        ("lambda=0", "`lambda` is 0, but must be from 1e-6 to"),
        ("valleys=0", "`valleys` is 0"),
        ("valleys=21", "21 valleys cannot start on 20 points"),
        ("starts=1,2,3", "`starts` has 1 places of 3 coordinates"),
        ("starts=1,2;3", "`starts` takes `means`"),
        ("solver=euler", "`solver` takes `bdf` or `dopri`"),
    ] {
        let error = run(&points, 2, &[setting]).unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
}
