//! A membrane that has lain idle must notice a change of the structure that concerns its rules.

use vesicle_engine::{Options, Tuning};

use crate::driver::{Written, finish, output, seeded, snapshot, start};

#[test]
fn a_sender_finds_a_partner_whose_label_was_elsewhere_already() {
    for text in [
        "cell s { membrane g {} membrane p {
            objects t; t -> u; u -> divide {g: v} {v}; membrane c { objects a; } } }",
        "env { objects t; t -> u; u -> create {g: v}; }
            cell s { membrane g {} } cell c { objects a; }",
    ] {
        let text = format!(
            "{text} (c, a / lambda, g); rules g {{ a -> (b, to o); }} cell o {{}} output o;"
        );
        let run = finish(start(&Written::text(&text).program(), seeded(1)), 10);
        assert_eq!((run.steps(), output(&run).len()), (4, 1), "{text}");
    }
}

#[test]
fn an_agenda_notices_that_cells_have_become_a_throng() {
    let text = "mode sequential;
        cell a { objects x^1000; }
        cell a for _ in 1..62 {}
        cell a { objects d; d -> divide {e} {e}; }
        cell b for _ in 1..70 { objects y^100; }
        (a, x / y, b);";
    let program = Written::text(text).program();
    let [kept, listed] = [Tuning::default().with_agendas(), Tuning::EAGER]
        .map(|tuning| finish(start(&program, Options { tuning, ..seeded(1) }), 2000));
    assert_eq!(kept.steps(), 1001);
    assert_eq!(snapshot(&kept), snapshot(&listed));
}
