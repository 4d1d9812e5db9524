//! Runs MkNNG-P on its nine points, and looks into the skin on the way.

use vesicle::{Error, Limits, Model};

fn main() -> Result<(), Error> {
    let mut run = Model::bundled("mknng_p")?.start(0)?;

    run.run(Limits::steps(2))?;
    println!("points 1 and 9 are {} apart", run.count("skin", "D[1,9]")?);

    run.run(Limits::default())?;
    println!("mutual neighbours after {} steps:", run.steps());
    for edge in run.output().objects.keys() {
        println!("  {edge}");
    }
    Ok(())
}
