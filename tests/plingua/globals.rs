//! Globals that are given from outside.

use vesicle::{Model, Table};

use crate::harness::{fails, five, load, play, refused, skin};

fn given(text: &str, values: &[(&str, &str)]) -> Model {
    let mut model = load(text);
    for (name, value) in values {
        model.set_expression(name, value).unwrap();
    }
    model
}

#[test]
fn they_win_over_the_files_own() {
    let text =
        skin("@ms(1) = a*m, b*k{1,2}, c*k{2,2};") + "n = 1; m = n + 1; k{1,2} = 1; k{2,2} = 9;";
    for entry in ["k{1,2}", "k[1, 2]"] {
        let model = given(&text, &[("n", "2^3"), (entry, "3")]);
        assert_eq!(play(&model, 0, 0).1, "1: a^9 b^3 c^9");
    }
}

#[test]
fn a_table_fills_a_family() {
    let text = skin("@ms(1) += a{i,j}*k{i,j} : 1<=i<=2, 2<=j<=3; @ms(1) += b*v{2}, c*w{2};");
    let mut model = given(&text, &[("k{2,3}", "9"), ("w", "[1, 5]")]);
    for (name, rows) in [("k", "1,2,3\n4,5,6\n"), ("v", "7\n8\n")] {
        model.set_table(name, &Table::parse("t.csv", rows.into(), &[]).unwrap());
    }
    assert_eq!(play(&model, 0, 0).1, "1: a[1,2]^2 a[1,3]^3 a[2,2]^5 a[2,3]^9 b^8 c^5");
}

#[test]
fn they_are_the_arguments_of_main() {
    let text = skin("@ms(1) = a*n;").replace("main()", "main(n)");
    assert_eq!(play(&given(&text, &[("n", "4")]), 0, 0).1, "1: a^4");
}

#[test]
fn all_that_are_missing_are_named_at_once() {
    let text = skin("@ms(1) += a{i}*q{i} : 1<=i<=N;\n[a --> b*(w{2,1}/d)]'1;");
    fails(&text, 3, &["`N`, `q{_}`, `w{2,1}`, `d` have no value", "--set", "--data q="]);
}

#[test]
fn one_that_is_never_read_is_an_error() {
    let text = skin("@ms(1) = a*size, b*k{1};") + "size = 1; k{1} = 1;";
    refused(Ok(given(&text, &[("sise", "2")])), 0, &["`sise`", "it reads `size`, `k{_}`"]);
    refused(Ok(given(&text, &[("k", "2")])), 0, &["no global `k`"]);
    refused(Ok(given(&text, &[("k{x}", "2")])), 0, &["whole numbers"]);
    let compiled = given(&text, &[("k{2}", "2")]).compile().unwrap();
    assert!(compiled.reading_warnings()[0].message.contains("`k{2}`"));
}

#[test]
fn one_that_a_module_assigns_over_is_an_error() {
    let text = skin("let n = 4; @ms(1) = a*n;");
    for text in [five(&text), text] {
        refused(Ok(given(&text, &[("n", "2")])), 3, &["a module's own variable"]);
    }
}
