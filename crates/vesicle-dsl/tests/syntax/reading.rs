//! What sources mean.

use vesicle_dsl::{parse, parse_expression, parse_ron, print_rule};
use vesicle_model::{Action, Charge, ExprKind, Item, Part, Place, Rule, Selection, System};

use crate::{EVERY_CONSTRUCT, Read, file, read, structure};

fn rules(system: &System) -> &[Rule] {
    let Part::Membrane(membrane) = &system.parts[0] else { panic!("no membrane") };
    &membrane.body.rules
}

fn rule(text: &str) -> Rule {
    rules(&read(parse, &format!("membrane m {{ {text}; }}")))[0].clone()
}

#[test]
fn operators_bind_as_in_mathematics() {
    let tree = |text| structure(&parse_expression(&file(text)).unwrap());
    for (bare, grouped) in [
        ("a or b and not c == d", "a or (b and (not (c == d)))"),
        ("a < b ++ c + d * e", "a < (b ++ (c + (d * e)))"),
        ("a - b - c", "(a - b) - c"),
        ("a / b // c % d * e", "(((a / b) // c) % d) * e"),
        ("-a^b^c * d", "(-(a^(b^c))) * d"),
        ("2^-t[i] * 3", "(2^(-(t[i]))) * 3"),
        ("1 + if c then a else b + 2", "1 + (if c then a else (b + 2))"),
        (
            "[where(a, b, c) for a in t where where]",
            "[(where(a, b, c)) for a in (t) where (where)]",
        ),
        ("[1_000, 1e−3,]", "[1000, 0.001]"),
        ("a − b ≤ c × 2 or a ≠ b or a ≥ b", "a - b <= c * 2 or a != b or a >= b"),
    ] {
        assert_eq!(tree(bare), tree(grouped), "{bare}");
    }
    assert_ne!(tree("a - b - c"), tree("a - (b - c)"));
}

#[test]
fn a_rule_is_sorted_into_its_parts() {
    let rule = rule(
        "r: @p once best 2 z(xs) (u, in when +) -> b^n (c, out) z(xs) becomes - when 0 if p, q unless x y",
    );
    let Action::Rewrite(rewrite) = &rule.action else { panic!("no rewrite") };
    assert!(matches!(rewrite.left[..], [Item::Bind { selection: Selection::Best(_), .. }]));
    assert!(matches!(rewrite.drawn[0].place, Place::In(None)));
    assert_eq!(rewrite.drawn[0].charge, Some(Charge::Positive));
    let [Item::Copies { count: Some(count), .. }, Item::Value { .. }] = &rewrite.right[..] else {
        panic!("{:?}", rewrite.right)
    };
    assert!(matches!(count.kind, ExprKind::Name(_)));
    assert!(matches!(rewrite.sent[0].place, Place::Out));
    assert_eq!((rewrite.becomes, rule.when), (Some(Charge::Negative), Some(Charge::Neutral)));
    assert_eq!((rule.once, rule.promoters.len(), rule.inhibitors.len()), (true, 2, 1));
}

#[test]
fn other_spellings_mean_the_same() {
    for (written, plain) in [
        ("r: a → λ", "a -> lambda"),
        ("a ⟶ 𝜆", "a -> lambda"),
        ("a -> ", "a -> lambda"),
        ("a’\u{a0}b′ c″ −→ ﬁn", "a' b' c'' -> fin"),
        ("e\u{301} -> कि 細胞", "é -> कि 細胞"),
        ("`a` -> (b, here) lambda (c, out) d", "a -> b d (c, out)"),
        ("once(one,a/b,two)", "once (one, a / b, two)"),
        ("output a -> b", "output a -> b"),
    ] {
        assert_eq!(print_rule(&rule(written)), plain);
    }
}

#[test]
fn line_ends_and_tabs_make_no_difference() {
    let psys = format!("# a comment\n{EVERY_CONSTRUCT}");
    let ron = format!("// a comment\n{}", include_str!("../cases/every_construct.ron"));
    let expected = structure(&read(parse, EVERY_CONSTRUCT));
    for (reader, text) in [(parse as Read, psys), (parse_ron, ron)] {
        for (from, to) in [("\n", "\r\n"), ("\n", "\r"), ("  ", "\t")] {
            assert_eq!(structure(&read(reader, &text.replace(from, to))), expected);
        }
    }
}

#[test]
fn spans_cover_what_was_written() {
    let psys = "cell c { a -> b; a -> (b^(n + 1), out); }";
    let ron = r#"(parts: [Cell(label: c, rules: [(left: "a"), (left: "a", right: "(b^(n + 1), out)")])])"#;
    for (reader, text, whole) in [
        (parse as Read, psys, "a -> (b^(n + 1), out)"),
        (parse_ron, ron, r#""a", right: "(b^(n + 1), out)""#),
    ] {
        let (source, system) = (file(text), read(reader, text));
        let rule = &rules(&system)[1];
        let Action::Rewrite(rewrite) = &rule.action else { panic!("no rewrite") };
        assert_eq!(&text[source.range(rule.span)], whole);
        assert_eq!(&text[source.range(rewrite.sent[0].span)], "(b^(n + 1), out)");
    }
}

#[test]
fn the_manual_shows_one_system_in_both_formats() {
    let manual = include_str!("../../../../docs/ron.md");
    let blocks: Vec<_> = manual.split("```").skip(1).step_by(2).collect();
    let code = |index: usize| blocks[index].split_once('\n').unwrap().1;
    assert_eq!(structure(&read(parse_ron, code(0))), structure(&read(parse, code(1))));
}
