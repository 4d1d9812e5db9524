//! Păun's two bundled systems do what they are named for.

use std::collections::BTreeSet;

use vesicle_values::Arguments;

use crate::driver::{Written, cases, finish, output, seeded, start};
use crate::naive::{Multiset, Symbol};

#[test]
fn squares_generates_the_squares() {
    let program = Written::file("systems/squares.psys").program();
    let run = |seed| output(&finish(start(&program, seeded(seed)), 200)).values().sum();
    let generated: BTreeSet<u64> = (0..cases(1_000)).map(run).collect();
    assert!(generated.iter().all(|count| count.isqrt().pow(2) == *count), "{generated:?}");
    assert_eq!(Vec::from_iter(generated.into_iter().take(6)), [1, 4, 9, 16, 25, 36]);
}

#[test]
fn divides_decides_whether_k_divides_n() {
    let written = Written::file("systems/divides.psys");
    for n in 1..=12_u64 {
        for k in 1..=12_u64 {
            let mut arguments = Arguments::default();
            arguments.set("n", n.into());
            arguments.set("k", k.into());
            let program = written.compile(&arguments).unwrap();
            let expected =
                Multiset::from([(Symbol::new(if n % k == 0 { "yes" } else { "no" }, &[]), 1)]);
            for seed in 0..3 {
                let answer = output(&finish(start(&program, seeded(seed)), 100));
                assert_eq!(answer, expected, "n = {n}, k = {k}, seed {seed}");
            }
        }
    }
}
