//! The predatory animals algorithm against a naive version, which makes the same random draws.

use std::ops::ControlFlow;

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::index;
use rand::{RngExt, SeedableRng};
use rayon::ThreadPoolBuilder;
use vesicle_cluster::{
    Details, Error, Label, Lairs, Method, Options, Points, Predators, Prey, Progress, Vote,
    number_labels,
};

fn squared(points: &Points, a: usize, b: usize) -> f64 {
    points.row(a).iter().zip(points.row(b)).map(|(x, y)| (x - y) * (x - y)).sum()
}

/// Up to `count` of the other points that pass `test`, nearest first, with their distances.
fn nearest(
    points: &Points,
    from: usize,
    count: usize,
    test: impl Fn(usize) -> bool,
) -> Vec<(usize, f64)> {
    let others = (0..points.count()).filter(|&p| p != from && test(p));
    let mut all: Vec<_> = others.map(|p| (p, squared(points, from, p))).collect();
    all.sort_by(|a, b| a.1.total_cmp(&b.1));
    all.into_iter().take(count).map(|(p, squared)| (p, squared.sqrt())).collect()
}

fn naive_search(method: &Predators, points: &Points, k: usize, seed: u64) -> Vec<Option<usize>> {
    let n = points.count();
    let window = ((method.t_search * n as f64) as usize).max(2);
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut places = index::sample(&mut rng, n, k).into_vec();
    let mut marks: Vec<_> = (0..n).map(|p| places.iter().position(|&place| place == p)).collect();
    let mut ages = vec![0.0; n];
    for _ in 0..(method.cap * n as f64 / k as f64).ceil() as usize {
        if marks.iter().all(Option::is_some) {
            break;
        }
        for (i, place) in places.iter_mut().enumerate() {
            let revisits = method.prey == Prey::Uncontested;
            let prey = nearest(points, *place, window, |p| {
                marks[p].is_none() || (revisits && marks[p] == Some(i))
            });
            if prey.is_empty() {
                continue;
            }
            let u =
                prey.iter().filter(|&&(p, _)| marks[p].is_none()).count() as f64 / window as f64;
            let logs = prey.iter().map(|(_, d)| (method.m0 + method.s * u).ln() / (method.b + d));
            let largest = logs.clone().fold(f64::MIN, f64::max);
            let weights = logs.map(|log| (log - largest).exp());
            let mut left = rng.random::<f64>() * weights.clone().sum::<f64>();
            let chosen = prey.iter().zip(weights).find(|(_, weight)| {
                left -= weight;
                left <= 0.0
            });
            *place = chosen.unwrap().0.0;
            marks[*place] = Some(i);
        }
        for p in 0..n {
            let Some(owner) = marks[p] else { continue };
            let own = squared(points, places[owner], p);
            let contested = places.iter().any(|&rival| squared(points, rival, p) < own);
            ages[p] = if contested { ages[p] + 1.0 } else { 0.0 };
            if ages[p] > method.fade * n as f64 / k as f64 {
                marks[p] = None;
            }
        }
    }
    marks
}

fn naive_correction(
    method: &Predators,
    points: &Points,
    k: usize,
    owners: &[usize],
    p: usize,
) -> usize {
    let count = ((method.t_correct * points.count() as f64) as usize).max(1);
    let around = nearest(points, p, count, |_| true);
    let score = |cluster: usize| {
        let members: Vec<f64> =
            around.iter().filter(|n| owners[n.0] == cluster).map(|n| n.1).collect();
        if members.is_empty() {
            return -1.0;
        }
        let (size, farthest) = (members.len() as f64, around[around.len() - 1].1);
        let share = size / around.len() as f64;
        let mean =
            if farthest == 0.0 { 0.0 } else { members.iter().sum::<f64>() / size / farthest };
        let score = match method.vote {
            Vote::Printed => mean / (1.1 - share),
            Vote::Monotone => (1.0 - mean) / (1.1 - share),
            Vote::Share => share,
        };
        if cluster == owners[p] { score } else { score * method.alpha }
    };
    (0..k)
        .fold(owners[p], |best, cluster| if score(cluster) > score(best) { cluster } else { best })
}

fn naive(method: &Predators, points: &Points, k: usize, seed: u64) -> (Vec<Label>, Details) {
    let n = points.count();
    let marks = naive_search(method, points, k, seed);
    let fill = |p| marks[nearest(points, p, 1, |other| marks[other].is_some())[0].0].unwrap();
    let mut owners: Vec<_> = (0..n).map(|p| marks[p].unwrap_or_else(|| fill(p))).collect();
    for _ in 0..if method.t_correct > 0.0 { method.corrections } else { 0 } {
        owners = (0..n).map(|p| naive_correction(method, points, k, &owners, p)).collect();
    }
    let filled = marks.iter().filter(|mark| mark.is_none()).count() as f64 / n as f64;
    (number_labels(owners.into_iter().map(Some)).0, Details::Predators { filled })
}

/// Points on a grid, where a coarse one makes ties and duplicates.
fn grid(
    rng: &mut Xoshiro256PlusPlus,
    count: usize,
    dimensions: usize,
    side: i32,
    step: f64,
) -> Points {
    let coordinates =
        (0..count * dimensions).map(|_| f64::from(rng.random_range(-side..=side)) * step);
    Points::new(dimensions, coordinates.collect()).unwrap()
}

#[test]
fn it_equals_the_naive_version() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let pools =
        [1, 3].map(|threads| ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    for case in 0..120 {
        let count = if case < 12 { 1 + case / 2 } else { rng.random_range(7..300) };
        let dimensions = rng.random_range(1..5);
        let (side, step) = [(3, 1.0), (1000, 1e-4), (1000, 10.0), (1, 0.1), (0, 1.0)][case % 5];
        let points = grid(&mut rng, count, dimensions, side, step);
        let k = rng.random_range(1..=count.min(12));
        let method = Predators {
            t_search: [0.0, 0.05, 0.3, 1.0][rng.random_range(0..4)],
            t_correct: [0.0, 0.001, 0.05, 1.0][rng.random_range(0..4)],
            s: rng.random_range(0.0..3.0),
            fade: [0.0, 0.05, 0.3][rng.random_range(0..3)],
            alpha: [0.0, 0.8, 1.0][rng.random_range(0..3)],
            corrections: rng.random_range(0..3),
            cap: rng.random_range(0.0..4.0),
            prey: [Prey::Uncontested, Prey::Unmarked][case % 2],
            vote: [Vote::Printed, Vote::Monotone, Vote::Share][case % 3],
            starts: Lairs::Random,
            ..Predators::default()
        };
        let seed = case as u64;
        let (options, expected) =
            (Options { seed, ..Options::with_k(k) }, naive(&method, &points, k, seed));
        for pool in &pools {
            let found = pool.install(|| method.cluster(&points, &options)).unwrap();
            assert_eq!(found.warnings.is_empty(), found.clusters() == k);
            assert_eq!((found.labels, found.details), expected, "case {case}");
        }
    }
}

#[test]
fn spread_starts_give_each_far_group_its_own_predator() {
    let rows = Vec::from_iter((0..40).map(|at| [f64::from(at / 10) + f64::from(at % 10) / 1000.0]));
    let expected = Vec::from_iter((0..40).map(|at| Some(at / 10)));
    let points = Points::from_rows(&rows).unwrap();
    for seed in 0..50 {
        let found = Predators::default().cluster(&points, &Options { seed, ..Options::with_k(4) });
        assert_eq!(found.unwrap().labels, expected, "seed {seed}");
    }
    // Equal points leave nothing to spread over, and still each predator gets a point.
    let (equal, uncorrected) = (
        Points::from_rows(&[[1.0]; 3]).unwrap(),
        Predators { t_correct: 0.0, ..Predators::default() },
    );
    assert_eq!(uncorrected.cluster(&equal, &Options::with_k(3)).unwrap().clusters(), 3);
}

#[test]
fn work_split_over_threads_equals_the_naive_version() {
    let points = grid(&mut Xoshiro256PlusPlus::seed_from_u64(2), 900, 12, 50, 1.0);
    let method = Predators { cap: 1.5, starts: Lairs::Random, ..Predators::default() };
    let expected = naive(&method, &points, 40, 0);
    for threads in [1, 4] {
        let pool = ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let found = pool.install(|| method.cluster(&points, &Options::with_k(40))).unwrap();
        assert_eq!((found.labels, found.details), expected);
    }
}

#[test]
fn a_watcher_stops_each_stage() {
    let points = grid(&mut Xoshiro256PlusPlus::seed_from_u64(3), 50, 2, 50, 1.0);
    for stage in ["marking territories", "filling unmarked points", "correcting"] {
        let watcher = |progress: Progress| {
            if progress.stage == stage { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let options = Options { watcher: Some(&watcher), ..Options::with_k(3) };
        assert_eq!(Predators::default().cluster(&points, &options), Err(Error::Interrupted));
    }
}

#[test]
fn bad_parameters_and_hopeless_sizes_are_refused() {
    let line = |count: u32| Points::new(1, (0..count).map(f64::from).collect()).unwrap();
    let refusal = |method: Predators, count, k| {
        method.cluster(&line(count), &Options::with_k(k)).unwrap_err()
    };
    assert_eq!(
        refusal(Predators { t_search: 5.0, ..Predators::default() }, 9, 2).to_string(),
        "`t_search` is 5, but must be from 0 to 1"
    );
    assert!(matches!(refusal(Predators::default(), 200_001, 2), Error::Limit(_)));
    assert!(matches!(refusal(Predators::default(), 20_000, 20_000), Error::Limit(_)));
}
