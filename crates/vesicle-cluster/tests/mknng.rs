//! Direct MkNNG against the definition, worked out the slow way on integers.

use std::ops::ControlFlow;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use vesicle_cluster::{Details, Error, Method, Mknng, Options, Points, Scores};

/// Each point's other points, by distance and then index.
fn rankings(rows: &[Vec<i64>]) -> Vec<Vec<usize>> {
    let distance = |i: usize, j: usize| rows[i].iter().zip(&rows[j]).map(|(a, b)| (a - b).abs());
    let rank = |i| {
        let mut others: Vec<usize> = (0..rows.len()).filter(|&j| j != i).collect();
        others.sort_by_cached_key(|&j| distance(i, j).sum::<i64>());
        others
    };
    (0..rows.len()).map(rank).collect()
}

fn mutual_edges(rankings: &[Vec<usize>], k: usize) -> Vec<[u32; 2]> {
    let mut edges = Vec::new();
    for (i, ranking) in rankings.iter().enumerate() {
        let mutual = ranking[..k].iter().filter(|&&j| i < j && rankings[j][..k].contains(&i));
        edges.extend(mutual.map(|&j| [i as u32, j as u32]));
    }
    edges.sort();
    edges
}

/// The least point of each point's component.
fn components(count: usize, edges: &[[u32; 2]]) -> Vec<usize> {
    let mut least: Vec<usize> = (0..count).collect();
    for &[a, b] in edges {
        let (a, b) = (least[a as usize], least[b as usize]);
        least.iter_mut().filter(|each| **each == a.max(b)).for_each(|each| *each = a.min(b));
    }
    least
}

fn random_rows(rng: &mut Xoshiro256PlusPlus, count: usize, dimensions: usize) -> Vec<Vec<i64>> {
    let spread = [1, 3, 40, 100_000][rng.random_range(0..4)];
    let row = |_| {
        let centre = rng.random_range(-1..2) * 3 * spread;
        (0..dimensions).map(|_| centre + rng.random_range(-spread..spread)).collect()
    };
    (0..count).map(row).collect()
}

fn points(rows: &[Vec<i64>], convert: impl Fn(i64) -> f64) -> Points {
    Points::new(rows[0].len(), rows.iter().flatten().map(|&x| convert(x)).collect()).unwrap()
}

#[test]
fn edges_and_labels_follow_the_definition() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    for case in 0..120 {
        let count = if case == 0 { 4200 } else { rng.random_range(2..260) };
        let rows = random_rows(&mut rng, count, [2, 1, 3, 9, 40][case % 5]);
        let k = rng.random_range(1..if case % 4 == 1 { count } else { count.min(12) });
        let edges = mutual_edges(&rankings(&rows), k);
        // Decimals far from the origin have the same ties as the integers that they stand for.
        let (offset, unit) = [(0, 1.0), (0, 1e3), (123_456_789_012, 1e2)][case % 3];
        let points = points(&rows, |x| (x + offset) as f64 / unit);
        let found = Mknng::default().cluster(&points, &Options::with_k(k)).unwrap();

        let least = components(count, &edges);
        let mut roots: Vec<usize> = edges.iter().map(|edge| least[edge[0] as usize]).collect();
        roots.sort();
        roots.dedup();
        let labels = least.iter().map(|root| roots.binary_search(root).ok().map(|at| at as u32));
        assert_eq!(found.labels, Vec::from_iter(labels), "case {case}");
        assert_eq!(found.details, Details::Mknng { edges }, "case {case}");
    }
}

#[test]
fn a_sweep_gives_each_k_its_clusters_and_its_merit() {
    let rows = random_rows(&mut Xoshiro256PlusPlus::seed_from_u64(5), 120, 2);
    let (points, rankings) = (points(&rows, |x| x as f64), rankings(&rows));
    let truth: Vec<i64> = rows.iter().map(|row| row[0].signum()).collect();
    let method = Mknng { min_size: 3 };
    let sweep = method.sweep(&points, 2..=500, Some(&truth), &Options::default()).unwrap();
    assert!(sweep.rows.iter().map(|row| row.k).eq(2..120));

    let levels: Vec<_> = (1..=50).map(|k| components(120, &mutual_edges(&rankings, k))).collect();
    let size = |k: usize, i: usize| {
        levels[k - 1].iter().filter(|&&root| root == levels[k - 1][i]).count() as f64
    };
    for row in &sweep.rows[..29] {
        let single = method.cluster(&points, &Options::with_k(row.k)).unwrap();
        assert_eq!((row.clusters, row.outliers), (single.clusters(), single.outliers()));
        assert_eq!(row.scores, Some(Scores::new(&truth, &single.labels)));

        let level = &levels[row.k - 1];
        let worth = |root: usize| {
            let members = || (0..120).filter(|&i| level[i] == root);
            let own = size(row.k, root);
            let near = members().flat_map(|i| &rankings[i][..7]);
            let kept = near.filter(|&&j| level[j] == root).count() as f64 / (7.0 * own);
            let alike = |k, i| (size(k, i).min(own) / size(k, i).max(own)).powi(2) / k as f64;
            let lifetime: f64 = members().flat_map(|i| (1..=50).map(move |k| alike(k, i))).sum();
            own / 120.0 * (120.0 / own).ln() * kept.powi(12) * (lifetime / own).sqrt()
        };
        let merit: f64 = (0..120).filter(|&i| level[i] == i).map(worth).sum();
        assert!((row.merit.unwrap() - merit).abs() < 1e-5, "{row:?}, not {merit}");
    }
    assert_eq!(method.cluster(&points, &Options::default()).unwrap().k, sweep.chosen);
}

#[test]
fn the_chosen_k_finds_separate_groups() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
    let truth: Vec<i32> = (0..720).map(|point| point % 12).collect();
    let row = |&group: &i32| [group % 4, group / 4].map(|x| 3.0 * x as f64 + rng.random::<f64>());
    let points = Points::from_rows(&Vec::from_iter(truth.iter().map(row))).unwrap();
    let found = Mknng::default().cluster(&points, &Options::default()).unwrap();
    assert!(Scores::new(&truth, &found.labels).ari > 0.98, "k = {}", found.k);
    assert!(found.warnings.is_empty());
}

#[test]
fn of_many_equal_points_the_first_are_the_neighbours() {
    let points = Points::new(2, vec![0.5; 400_000]).unwrap();
    let found = Mknng::default().cluster(&points, &Options::with_k(4)).unwrap();
    assert_eq!(found.labels[..6], [Some(0), Some(0), Some(0), Some(0), Some(0), None]);
    assert!(found.warnings[0].starts_with("199995 outliers are repeated rows"));
}

#[test]
fn extreme_sizes_keep_their_neighbours_or_are_warned_of() {
    let cluster = |rows: &[[f64; 2]]| {
        Mknng::default().cluster(&Points::from_rows(rows).unwrap(), &Options::with_k(1)).unwrap()
    };
    for (unit, constant) in [(1e-200, 0.0), (1e90, 1.0), (1e-3, 1.7e18)] {
        let found = cluster(&[0.0, 5.0, 1.0, 7.0].map(|x| [x * unit, constant]));
        assert_eq!(found.labels, [0, 1, 0, 1].map(Some), "{unit}");
        assert!(found.warnings.is_empty());
    }
    let found = cluster(&[0.0, 5.0, 1.0, 7.0, 3.0, 1e30].map(|x| [x, 0.0]));
    assert!(found.warnings[0].contains("rounded"));
}

#[test]
fn a_watcher_can_stop_it() {
    let options = Options { watcher: Some(&|_| ControlFlow::Break(())), ..Options::default() };
    let points = Points::new(1, vec![1.0, 2.0, 3.0]).unwrap();
    assert_eq!(Mknng::default().cluster(&points, &options), Err(Error::Interrupted));
}
