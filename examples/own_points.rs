//! Gives MkNNG-P a table's points, or a few from Rust, and counts the edges for each k.
//!
//! `cargo run --example own_points -- points.csv`

use vesicle::{Error, Limits, Model, read_table};

fn main() -> Result<(), Error> {
    let mut model = Model::bundled("mknng_p")?;
    match std::env::args_os().nth(1) {
        Some(path) => model.set_table("points", &read_table(path, &[])?),
        None => model.set("points", vec![[0, 0], [0, 1], [1, 0], [8, 8], [8, 9]]),
    };
    for k in 1..=3 {
        let mut run = model.set("k", k).start(0)?;
        run.run(Limits::default())?;
        println!("k = {k}: {} edges", run.output().objects.len());
    }
    Ok(())
}
