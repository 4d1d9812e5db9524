//! The model `probabilistic`. Counts are held to five standard deviations of their theory.

use vesicle::Format;

use crate::harness::{after, end, fails, file, five, four, is_quiet, load, outcomes, warns};

/// Environments of these numbers, each around `[[ ]'1]'0`. The statements start on line 3.
fn ecosystem(places: &[u32], main: &str) -> String {
    let places: String = places.iter().map(|e| format!("[[[]'1]'0]'{e},{e} ")).collect();
    file("probabilistic", &format!("@mu = [{places}]'p; {main}"))
}

/// The regions that hold anything.
fn held(state: &str) -> Vec<&str> {
    state.split(" | ").filter(|region| !region.ends_with(':')).collect()
}

fn count(state: &str, label: &str, object: &str) -> f64 {
    let region = state.split(" | ").find_map(|each| each.strip_prefix(&format!("{label}:")));
    let mut items =
        region.unwrap().split(' ').map(|item| item.split_once('^').unwrap_or((item, "1")));
    items.find(|item| item.0 == object).map_or(0.0, |item| item.1.parse().unwrap())
}

#[track_caller]
fn assert_binomial(found: f64, trials: f64, chance: f64) {
    let deviation = (trials * chance * (1.0 - chance)).sqrt();
    assert!((found - trials * chance).abs() < 5.0 * deviation, "{found} of {trials} at {chance}");
}

#[test]
fn a_label_with_one_part_means_every_environment() {
    let main = "@ms(1) = a; @ms(1,7) = a*2, c; @ms(9) = t;
        [a]'1 --> b [c]'1 :: 1; [c]'1,7 --> [d]'1 :: 1; t []'0 --> [u]'0 :: 1;";
    for mark in [four, five] {
        let text = mark(&ecosystem(&[7, 9], main));
        is_quiet(&text);
        assert_eq!(held(&end(&text)), ["0[7]: b^3", "0[9]: b u", "1[7]: d^4", "1[9]: c"]);
    }
}

#[test]
fn a_rule_of_the_skeleton_is_written_once() {
    let text = ecosystem(&[101, 102, 103], "[a --> b]'1 :: 0.3; [a --> #]'1 :: 0.7;");
    let text = Format::Psys.print(load(&four(&text)).compile().unwrap().system());
    for part in ["choice dcba;", "rules 1[e] for e in 101..103", "a -> b :: 0.3;"] {
        assert_eq!(text.matches(part).count(), 1, "{part} in {text}");
    }
}

#[test]
fn named_environments_are_numbered() {
    let main = "@mu = [[[]'h]'north,north [[]'h]'south,south]'p; @ms(north) = x*2;
        [[x]'north []'south]'p --> [[]'north [y]'south]'p :: 1; y []'h --> [z]'h :: 1;";
    assert_eq!(held(&end(&file("probabilistic", main))), ["h[2]: z^2"]);
}

#[test]
fn moving_and_staying_make_one_block() {
    let main = "@ms(1,11) = k; @ms(11) = x*1000000;
        [[x]'11 []'{e}]'p --> [[]'11 [y]'{e}]'p :: (e-11)*0.1 : 12<=e<=13;
        [[x]'11]'p --> [[y]'11]'p :: 0.3; [x --> z]'11 :: 0.4;";
    for mark in [four, five] {
        let text = mark(&ecosystem(&[11, 12, 13], main));
        is_quiet(&text);
        let state = end(&text);
        let mut all = 0.0;
        for (label, object, chance) in
            [("11", "y", 0.3), ("12", "y", 0.1), ("13", "y", 0.2), ("11", "z", 0.4)]
        {
            assert_binomial(count(&state, label, object), 1e6, chance);
            all += count(&state, label, object);
        }
        assert_eq!(all, 1e6);
    }
}

#[test]
fn critical_branching_keeps_its_mean() {
    let main = "@ms(1) = x{0}*10000;
        { [x{i} --> #]'1 :: 0.25; [x{i} --> x{1-i}]'1 :: 0.5; [x{i} --> x{1-i}*2]'1 :: 0.25; } : 0<=i<=1;";
    let state = after(20, &ecosystem(&[5, 6], main));
    let sizes = ["1[5]", "1[6]"].map(|label| count(&state, label, "x[0]"));
    // Each individual adds a variance of one half in each step.
    let deviation = (10_000.0 * 20.0 * 0.5_f64).sqrt();
    assert!(sizes.iter().all(|size| (size - 10_000.0).abs() < 5.0 * deviation), "{state}");
    assert_ne!(sizes[0], sizes[1]);
}

#[test]
fn contested_objects_are_shared_in_proportion() {
    // 1/1 to 1/2: the first block gets 600 and the second 300, which is 150 uses.
    let main = "@ms(1) = a*900; [a --> b]'1 :: 1; [a*2 --> c]'1 :: 1;";
    let states = outcomes(1, &ecosystem(&[5], main));
    assert_eq!(states.iter().map(|state| held(state)).collect::<Vec<_>>(), [["1[5]: b^600 c^150"]]);
}

#[test]
fn charges_are_tested_and_changed() {
    let main = "@ms(0) = f*2; @ms(1) = a*3; f [a]'1 --> +[b]'1 :: 1; +[a]'1 --> d -[]'1 :: 1;";
    assert_eq!(held(&end(&ecosystem(&[5], main))), ["0[5]: d", "1[5]-: b^2"]);
}

#[test]
fn a_repeat_counts_only_if_its_block_has_room() {
    let alike = ecosystem(&[5], "@ms(1) = a*9; [a --> b, c*(i*0)]'1 :: 0.5 : 1<=i<=2;");
    is_quiet(&alike);
    assert_eq!(held(&end(&alike)), ["1[5]: b^9"]);
    let twice = ecosystem(&[5], "@ms(1) = a*9; [a --> b]'1 :: 1 : 1<=i<=2; [a --> c]'1 :: 0;");
    warns(&twice, 3, &["counts once"]);
    assert_eq!(held(&end(&twice)), ["1[5]: b^9"]);
}

#[test]
fn a_definition_may_name_the_model_otherwise() {
    let text = "!local { u ?[v]'h,e -> u ?[v]'h,e :: probability(double_t); }
        @model(mine) = local; @model<mine>
        def main() { @mu = [[[]'1]'5,5]'p; @ms(1,5) = a; [a -> b]'1,5 :: 1; }";
    assert_eq!(held(&end(text)), ["1[5]: b"]);
}

#[test]
fn faults_are_shown_at_their_rules() {
    let bad = |rules, parts: &[&str]| fails(&ecosystem(&[5, 6], &format!("\n{rules}")), 4, parts);
    bad("[a --> b{i}]'1 :: 0.75*i : 1<=i<=2;", &["from 0 to 1", "1.5"]);
    bad("[a --> b]'1,6 :: 0.5;\n[a --> c]'1,6 :: 0.25;", &["add up to 0.75", "`1[6]`"]);
    bad("[a --> b]'1,8 :: 1;", &["`1` in the environment `8`"]);
    bad("@ms(2,5) = a;", &["`2` in the environment `5`"]);
    bad("(1) [a --> b]'1;", &["no priorities"]);
    bad("[a]'1,5 --> [a]'1,6 :: 1;", &["`1,5` to `1,6`", "objects move by"]);
    bad("[a []'0 --> [a]'0]'p :: 1;", &["several environments"]);
    let twins = "@mu = [[[]'h]'5,5 []'h{5}]'p;";
    fails(&file("probabilistic", twins), 3, &["`h,5` and `h{5}`"]);
    let main = "@mu = []'1; [a --> b]'1 :: 0.5;";
    fails(&file("transition", main), 3, &["no probabilities", "@model<probabilistic>"]);
}
