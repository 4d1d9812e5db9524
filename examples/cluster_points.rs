//! Clusters a table, or three generated groups, by all four methods.
//!
//! `cargo run --release --example cluster_points -- points.csv`

use vesicle::cluster::{Method, Mknng, Options, Points, Predators, Tissue, Valley, points_of};
use vesicle::{Error, read_table};

/// Twenty points in a small spiral around each of three centres.
fn three_groups() -> Vec<[f64; 2]> {
    let spiral = |[x, y]: [f64; 2]| {
        (0..20).map(f64::from).map(move |turn| {
            let (radius, angle) = (0.2 * turn.sqrt(), 2.4 * turn);
            [x + radius * angle.cos(), y + radius * angle.sin()]
        })
    };
    [[0.0, 0.0], [9.0, 1.0], [4.0, 8.0]].into_iter().flat_map(spiral).collect()
}

fn main() -> Result<(), Error> {
    let points = match std::env::args_os().nth(1) {
        Some(path) => points_of(&read_table(path, &[])?)?,
        None => Points::from_rows(&three_groups())?,
    };
    let methods: [(&dyn Method, Option<usize>); 4] = [
        (&Mknng::default(), None),
        (&Tissue::default(), Some(3)),
        (&Valley::default(), Some(3)),
        (&Predators::default(), Some(3)),
    ];
    for (method, k) in methods {
        let found = method.cluster(&points, &Options { k, seed: 1, watcher: None })?;
        println!("{} with k = {}: clusters of {:?}", method.name(), found.k, found.sizes());
    }
    Ok(())
}
