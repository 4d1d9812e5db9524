//! Nothing is lost on the way through either format.

use vesicle_dsl::{parse, parse_ron, print, print_ron};

use crate::random::Random;
use crate::{EVERY_CONSTRUCT, read, structure};

#[test]
fn a_tidy_source_is_printed_as_it_was_written() {
    let system = read(parse, EVERY_CONSTRUCT);
    assert_eq!(print(&system), EVERY_CONSTRUCT);
    assert_eq!(print(&read(parse_ron, &print_ron(&system))), EVERY_CONSTRUCT);
}

#[test]
fn random_systems_survive_both_formats() {
    for seed in 0..1500 {
        let system = Random::new(seed).system();
        let (psys, ron) = (print(&system), print_ron(&system));
        assert!(structure(&read(parse, &psys)) == structure(&system), "seed {seed}:\n{psys}");
        assert!(structure(&read(parse_ron, &ron)) == structure(&system), "seed {seed}:\n{ron}");
    }
}
