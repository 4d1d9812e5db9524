//! Each system in `tests/conformance` ends in exactly the configurations that `halting.json` lists.

use std::collections::{BTreeMap, BTreeSet};

use crate::driver::{Written, cases, finish, project_path, seeded, snapshot, start};
use crate::naive::{Configuration, successors};

/// The counts of objects under each label.
type Ending = BTreeMap<String, BTreeMap<String, u64>>;

fn ending(configuration: &Configuration) -> Ending {
    let regions = configuration.regions.values().map(|membrane| {
        let counts = membrane.objects.iter().map(|(object, count)| (format!("{object:?}"), *count));
        (format!("{:?}", membrane.label), counts.collect())
    });
    regions.collect()
}

fn check(endings: impl Fn(&Written) -> BTreeSet<Ending>) {
    let folder = project_path("tests/conformance");
    let listed = std::fs::read_to_string(folder.join("halting.json")).unwrap();
    let listed: BTreeMap<String, BTreeSet<Ending>> = serde_json::from_str(&listed).unwrap();
    assert_eq!(folder.read_dir().unwrap().count(), listed.len() + 1, "each system has an entry");
    for (name, expected) in listed {
        let written = Written::file(&format!("tests/conformance/{name}.psys"));
        assert_eq!(endings(&written), expected, "{name}");
    }
}

#[test]
fn the_naive_interpreter_finds_the_listed_endings() {
    check(|written| {
        let system = written.ground();
        let mut endings = BTreeSet::new();
        let mut open = vec![system.start.clone()];
        while let Some(configuration) = open.pop() {
            let next = successors(&system, &configuration, 100).expect("the case is small");
            if next.is_empty() {
                endings.insert(ending(&configuration));
            }
            open.extend(next.into_values());
        }
        endings
    });
}

#[test]
fn seeded_runs_reach_the_listed_endings() {
    check(|written| {
        let program = written.program();
        let run = |seed| ending(&snapshot(&finish(start(&program, seeded(seed)), 20)));
        (0..cases(400)).map(run).collect()
    });
}
