//! The bundled systems and the manual's examples, through the library.

mod claims;
mod manual;
mod registers;
mod sat;
mod tissue_loop;
mod values;

use vesicle::{Limits, Model, Run, Stop};

/// Runs a model until it halts.
fn finish(model: &Model, seed: u64) -> Run {
    let mut run = model.start(seed).unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(
        run.run(Limits::steps(100_000)).unwrap_or_else(|error| panic!("{error}")),
        Stop::Halted
    );
    run
}

/// A bundled system with some parameters set.
fn bundled(name: &str, settings: &[(&str, &str)]) -> Model {
    let mut model = Model::bundled(name).unwrap();
    for (parameter, value) in settings {
        model.set_expression(parameter, value).unwrap();
    }
    model
}

/// The error that stops a model before or during its run.
fn failure(model: &Model) -> String {
    let outcome = model.start(1).and_then(|mut run| run.run(Limits::steps(1_000)));
    outcome.expect_err("the model should fail").to_string()
}
