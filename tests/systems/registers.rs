//! The register machine made of symport and antiport rules.

use crate::{bundled, finish};

#[test]
fn its_program_multiplies() {
    for (a, b) in [(0, 0), (0, 3), (3, 0), (1, 1), (6, 7), (12, 11)] {
        let run = finish(&bundled("registers", &[("input", &format!("[{a}, {b}]"))]), a);
        let product = Vec::from_iter((a * b > 0).then(|| ("r[3]".to_owned(), a * b)));
        let expected = product.into_iter().map(|(object, count)| (object, u128::from(count)));
        assert_eq!(Vec::from_iter(run.output().objects), Vec::from_iter(expected));
    }
}

#[test]
fn it_runs_another_program() {
    let doubling = [("program", "[[-1, 1, 2, 0], [1, 2, 3, 0], [1, 2, 1, 0]]"), ("input", "[21]")];
    assert_eq!(finish(&bundled("registers", &doubling), 1).count("machine", "r[2]").unwrap(), 42);
}
