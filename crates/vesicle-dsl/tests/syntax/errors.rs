//! Faulty sources. In the files of cases, `⟦` and `⟧` mark the span of each error, and a line that
//! starts with `==>` gives its message and, after a `|`, a part of a hint or a note.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use vesicle_dsl::{parse, parse_expression, parse_ron, print, print_ron};

use crate::{EVERY_CONSTRUCT, Read, file, read, structure};

fn check(reader: Read, cases: &str) {
    let mut failures = Vec::new();
    for case in cases.replace("\r\n", "\n").trim_end().split("\n\n") {
        let mut parts = case.split("\n==> ");
        let marked = parts.next().unwrap();
        let expected: Vec<_> = parts.collect();
        let source = file(&marked.replace(['⟦', '⟧'], ""));
        let errors = reader(&source).err().unwrap_or_default();
        let mut found = source.text.clone();
        for error in errors.iter().rev() {
            let range = source.range(error.span);
            found.insert(range.end, '⟧');
            found.insert(range.start, '⟦');
        }
        let agree = errors.iter().zip(&expected).all(|(error, expected)| {
            let (message, advice) = expected.split_once(" | ").unwrap_or((expected, ""));
            let notes = error.related.iter().map(|(_, note)| note);
            let mut all_advice = error.hints.iter().chain(notes);
            error.message == message
                && (advice.is_empty() || all_advice.any(|text| text.contains(advice)))
        });
        if found != marked || errors.len() != expected.len() || !agree {
            failures.push(format!("{case}\ngave\n{found}\n{errors:?}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn faults_in_psys_are_placed_and_explained() {
    check(parse, include_str!("../cases/psys_errors.txt"));
}

#[test]
fn faults_in_ron_are_placed_and_explained() {
    check(parse_ron, include_str!("../cases/ron_errors.txt"));
}

#[test]
fn a_value_must_be_one_whole_expression() {
    let message = |text| parse_expression(&file(text)).unwrap_err().remove(0).message;
    assert_eq!(message(""), "expected an expression, found the end of the value");
    assert_eq!(message("1,5"), "expected the end of the value, found `,`");
}

#[test]
fn errors_stop_at_twenty() {
    let errors = parse(&file(&"mode 1;\n".repeat(1000))).unwrap_err();
    assert_eq!(errors.len(), 20);
    assert_eq!(errors[19].hints, ["only the first 20 errors are shown"]);
}

#[test]
fn a_damaged_source_gives_placed_errors_or_a_system_that_prints() {
    let ron = print_ron(&read(parse, EVERY_CONSTRUCT));
    let signs: Vec<_> = "{}[]();,:^*/\\\"`'#@-> \n\r0.eλ→′é²“\0".chars().collect();
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    for (reader, original) in [(parse as Read, EVERY_CONSTRUCT), (parse_ron, &ron)] {
        for _ in 0..2000 {
            let mut text: Vec<_> = original.chars().collect();
            for _ in 0..rng.random_range(1..4) {
                let start = rng.random_range(0..=text.len());
                let end = text.len().min(start + rng.random_range(0..12));
                match rng.random_range(0..10) {
                    0 => text.truncate(start),
                    1..4 => drop(text.drain(start..end)),
                    4..6 => drop(text.splice(start..start, text[start..end].to_vec())),
                    _ => text.insert(start, signs[rng.random_range(0..signs.len())]),
                }
            }
            let source = file(&String::from_iter(text));
            match reader(&source) {
                Ok(system) => {
                    assert_eq!(structure(&read(parse, &print(&system))), structure(&system))
                }
                Err(errors) => {
                    assert!(!errors.is_empty());
                    for error in errors {
                        let mut spans =
                            error.related.iter().map(|(span, _)| span).chain([&error.span]);
                        let inside =
                            spans.all(|&span| source.text.get(source.range(span)).is_some());
                        assert!(inside, "{error:?} in\n{}", source.text);
                    }
                }
            }
        }
    }
}
