//! `why`, in the stepper.

use crate::harness::Folder;

const BLOCKED: &str = "\
membrane skin {
  objects a^2 stop x[2];
  free: a -> b;
  short: a^3 q -> b;
  promoted: a -> b if p;
  inhibited: a -> b unless stop;
  charged: a -> b when +;
  aimed: a -> (b, in gone);
  low: a -> c;
  every: each y[*] -> b;
  priority free > low;
  x[i] -> y[i]
    for i in 1..500;
  pair: x[i] x[j] -> b for i in 1..3, j in 1..3 where i < j;
  membrane h { objects k; drawn: k (w, out) -> b; }
  membrane h {}
}
rules gone {}";

/// The lines below the rule's own.
fn why(system: &str, question: &str) -> Vec<String> {
    let answer = Folder::with(system).step("s.psys", &format!("why {question}"));
    answer.lines().skip(1).map(|line| line.trim().into()).collect()
}

#[test]
fn each_kind_of_cause_is_named() {
    let answers = [
        ("free", "can be used"),
        ("short", "a is missing (needs 3, has 2); q is missing"),
        ("promoted", "the promoter p is absent"),
        ("inhibited", "the inhibitor stop is present"),
        ("charged", "the charge of skin is 0, and it needs +"),
        ("aimed", "its target gone is not there"),
        ("low", "the higher rule free is applicable"),
        ("every", "`each` finds no object such as y[1]"),
    ];
    for (rule, answer) in answers {
        assert_eq!(why(BLOCKED, rule), [format!("{rule} in skin: {answer}")]);
    }
    let weak = format!("priorities weak; {BLOCKED}");
    assert_eq!(why(&weak, "low"), ["low in skin: the higher rule free leaves it nothing"]);
}

#[test]
fn a_question_can_be_narrowed() {
    let lacks = |instance, object| format!("pair{instance} in skin: {object} is missing");
    assert_eq!(why(BLOCKED, "pair[2]"), [lacks("[2,3]", "x[3]")]);
    assert_eq!(why(BLOCKED, "pair[1, 2] in skin"), [lacks("[1,2]", "x[1]")]);
    assert_eq!(why(BLOCKED, "pair[2,2]"), ["it has no such instance"]);
    assert_eq!(why(BLOCKED, "drawn").len(), 2);
    assert_eq!(why(BLOCKED, "drawn in h#1"), ["drawn in h#1: w is missing in skin"]);
    assert_eq!(why(BLOCKED, "drawn in skin"), ["no such membrane has this rule now"]);
    let folder = Folder::with(BLOCKED);
    folder.feed("step s.psys", "why pari").fails(2, &["did you mean `pair`"]);
    folder.feed("step s.psys", "why pair[1,2,3]").fails(2, &["2 variables"]);
    folder.feed("step s.psys", "why line 2").fails(2, &["no rule on line 2"]);
}

#[test]
fn a_schema_without_a_name_is_found_and_condensed() {
    assert!(
        Folder::with(BLOCKED).step("s.psys", "rules").contains("rule 9, line 12   x[i] -> y[i]")
    );
    let answer = [
        "rule 9[2] in skin: can be used",
        "rule 9[1] in skin: x[1] is missing",
        "rule 9[3] in skin: x[3] is missing",
        "rule 9[4] in skin: x[4] is missing",
        "... and 496 more instances for like reasons",
    ];
    for question in ["9", "rule 9", "line 12", "line 13"] {
        assert_eq!(why(BLOCKED, question), answer);
    }
    assert_eq!(why(BLOCKED, "9[2]"), answer[..1]);
}
