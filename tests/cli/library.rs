//! The front of the Rust library.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use vesicle::{ErrorKind, Limits, Model, Stop};

use crate::harness::{ENDLESS, OVERFLOW};

#[test]
fn regions_are_observed_by_label() {
    let system =
        "param t: int[n]; membrane s { membrane m[i] for i in 1..n { objects a[1,2]^t[i]; } }";
    let mut model = Model::parse(system).unwrap();
    let run = model.set_expression("t", "[1, 2^4, 100]").unwrap().start(0).unwrap();
    assert_eq!(run.count("m[2]", "a[1, 2]").unwrap(), 16);
    assert_eq!(run.contents("m").unwrap().objects["a[1,2]"], 117);
    assert_eq!(run.count("s", "a[1,2]").unwrap(), 0);
    assert!(run.count("M", "a").unwrap_err().to_string().contains("did you mean `m`?"));
    assert!(run.count("m", "a[1").is_err());
}

#[test]
fn a_run_stops_for_its_limits_and_goes_on() {
    let mut run = Model::parse(ENDLESS).unwrap().start(0).unwrap();
    assert_eq!(run.run(Limits::steps(3)).unwrap(), Stop::Steps);
    let (interrupt, progress) = (AtomicBool::new(false), AtomicU64::new(0));
    let limits = Limits { steps: None, interrupt: Some(&interrupt), progress: Some(&progress) };
    let stop = run.run_traced(limits, |step, _| interrupt.store(step.number == 8, Relaxed));
    assert_eq!((stop.unwrap(), progress.into_inner()), (Stop::Interrupted, 5));
    assert_eq!(run.output().objects["b"], 8);
}

#[test]
fn errors_have_a_kind_and_show_their_source() {
    let error = Model::parse("membrane m { a -> b ]; }").err().unwrap();
    assert_eq!(error.kind(), ErrorKind::Input);
    assert!(error.to_string().contains("1 | membrane m { a -> b ]; }"));
    let mut run = Model::parse(OVERFLOW).unwrap().start(0).unwrap();
    assert_eq!(run.run(Limits::default()).unwrap_err().kind(), ErrorKind::Run);
}
