//! `vesicle list`

use vesicle::Bundled;

use crate::failure::Failure;
use crate::output::print;

pub fn execute() -> Result<(), Failure> {
    let width = Bundled::ALL.iter().map(|each| each.name().len()).max().unwrap_or(0);
    print(|out| {
        (Bundled::ALL.iter())
            .try_for_each(|each| writeln!(out, "{:width$}  {}", each.name(), each.description()))
    })
}
