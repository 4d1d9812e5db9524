//! What the rules of each model do.

use crate::harness::{after, end, fails, file, is_quiet, load, outcomes, play, skin, warns};

#[test]
fn transition_rules_reach_the_parent_and_the_children() {
    let main = "@mu = [[]'2 []'3]'1; @ms(1) = a*2, c, e, g; @ms(2) = d; @ms(3) = f;
        [a []'2 []'3 --> [b]'2 [b*2]'3]'1;
        [c [d]'2 --> d [c]'2]'1;
        [e]'1 --> out []'1;
        [f]'3 --> up [stay]'3;";
    let text = file("transition", main);
    assert_eq!(end(&text), "1: d g up | 2: b^2 c | 3: b^4 stay | env: out");
    is_quiet(&text);
}

#[test]
fn a_child_that_is_named_has_to_be_there() {
    let main = "@mu = [[]'2]'1; @ms(1) = a; @ms(2) = x; [x --> y, @d]'2;
        [a --> b]'1; [b []'2 --> c []'2]'1;";
    assert_eq!(end(&file("transition", main)), "1: b y");
}

#[test]
fn priority_is_weak_and_the_smaller_number_wins() {
    let text = skin("@ms(1) = f*8; [f --> z]'1; (10) [f*2 --> y]'1; (2) [f*5 --> x]'1;");
    assert_eq!(outcomes(1, &text), ["1: x y z"]);
}

#[test]
fn a_membrane_evolves_and_then_divides() {
    let main = "@mu = [+[]'2]'1; @ms(2) = a, x*2;
        +[a]'2 --> -[b] [c]; +[x --> y]'2; [y --> neutral]'2; -[b]'2 --> []out;";
    let text = file("membrane_division", main);
    assert_eq!(after(1, &text), "1: | 2-: b y^2 | 2: c y^2");
    assert_eq!(after(2, &text), "1: out | 2: c neutral^2 | 2: y^2");
    is_quiet(&text);
}

#[test]
fn an_active_membrane_takes_part_in_one_rule_besides_evolution() {
    let main = "@mu = [[]'2]'1; @ms(1) = i*2; @ms(2) = o*2, d, s;
        i []'2 --> [j]'2; [o]'2 --> p []'2; [d]'2 --> e; [s]'2 --> [t] [u];";
    assert_eq!(
        outcomes(1, &file("membrane_division", main)),
        [
            "1: e i^2 o^2 s",
            "1: i | 2: d j o^2 s",
            "1: i^2 p | 2: d o s",
            "1: i^2 | 2: d o^2 t | 2: d o^2 u"
        ]
    );
}

#[test]
fn the_skin_stays_whole() {
    for rule in ["[a]'1 --> [b] [c];", "[a]'1 --> b;"] {
        let text = file("membrane_division", &format!("@mu = []'1; @ms(1) = a; {rule}"));
        assert_eq!(end(&text), "1: a");
        warns(&text, 3, &["never used"]);
    }
    fails(&file("membrane_division", "@mu = [[]'1]'1; [a]'1 --> [b] [c];"), 3, &["the skin"]);
}

#[test]
fn creation() {
    let main = "@mu = []'1; @ms(1) = a*2, x; [a --> [b]'2]'1; [x]'1 --> [[y]'3]'1; [b --> c]'2;";
    let text = file("membrane_creation", main);
    assert_eq!(end(&text), "1: | 2: c | 2: c | 3: y");
    is_quiet(&text);
}

#[test]
fn symport_and_antiport() {
    let main = "@mu = [[]'2]'1; @msInfEnv += e; @ms(1) = a*2, c*3; @ms(2) = b*5;
        a [b]'2 --> b [a]'2; e*2 [c]'1 --> c [e*2]'1;";
    let text = file("infEnv_symport_antiport", main);
    assert_eq!(end(&text), "1: b^2 e^6 | 2: a^2 b^3 | env: c^3");
    is_quiet(&text);
    let changing = "@mu = [[]'2]'1; a []'2 --> [b]'2;";
    warns(&file("symport_antiport", changing), 3, &["only moves objects"]);
    is_quiet(&file("ev_symport_antiport", changing));
}

#[test]
fn in_a_tissue_the_outer_membrane_is_the_environment() {
    let main = "@mu = []'0; @mu(0) *= []'{i} : 1<=i<=2; @ms(0) = s; @ms(1) = a*3, x;
        [s*2]'0 <--> [a]'1; [#]'2 <--> [s]'1; [x]'1 <--> []'0;";
    assert_eq!(end(&file("tissue_psystems", main)), "1: | 2: s^6 | env: a^3 x");
}

#[test]
fn a_cell_divides_or_communicates() {
    let main = "@mu = [[]'1 []'2]'0; @ms(1) = a*2, x; [a]'1 --> [b]'1 [c]'1; [x]'1 <--> []'2;";
    for model in ["tissue_psystems", "tissue_division"] {
        assert_eq!(outcomes(1, &file(model, main)), ["1: a b x | 1: a c x | 2:", "1: a^2 | 2: x"]);
    }
}

#[test]
fn priorities_order_exchanges() {
    let main = "@mu = [[]'1 []'2]'0; @ms(1) = a*3; (2) [a]'1 <--> []'0; (1) [a*2]'1 <--> []'2;";
    assert_eq!(outcomes(1, &file("tissue_psystems", main)), ["1: | 2: a^2 | env: a"]);
}

#[test]
fn separation() {
    let cell = "@mu = [[]'1]'0; @ms(1) = s, l*2, r, stray;\n[s]'1 --> []'1 []'1;";
    let text = file("TSCS", &format!("{cell} @ms1 += l, s; @ms2 += r;"));
    assert_eq!(end(&text), "1: l^2 | 1: r");
    warns(&text, 4, &["loses", "`stray`"]);
    fails(&file("tissue_separation", cell), 4, &["`@ms1 += ...;`"]);
    fails(&file("TSCS", &format!("{cell} @ms1 += l; @ms2 += l;")), 4, &["both alphabets"]);
}

#[test]
fn bounds_nest() {
    let definition = "!x { [p -> v]'h; } !y { [q -> v]'h; } !z { [a -> v]'h; }
        @model(mine) = @3{x, @1{y}}, @{z};";
    let text =
        |rules| file("mine", &format!("@mu = []'1; @ms(1) = p*9, q*9, r*9; {rules}")) + definition;
    assert_eq!(
        outcomes(1, &text("[p -> P]'1; [q -> Q]'1; [r -> R]'1;")),
        ["1: P^2 Q R^9 p^7 q^8", "1: P^3 R^9 p^6 q^9"]
    );
    assert_eq!(after(1, &text("[r -> R]'1 @pattern=\"y\";")), "1: R p^9 q^9 r^8");
}

#[test]
fn shapes() {
    let text = |shape: &str, rule: &str| {
        file("mine", &format!("@mu = [[]'2 []'3]'1; {rule};"))
            + &format!("!g {{ {shape}; }} @model(mine) = g;")
    };
    for (shape, fits, does_not) in [
        ("[a -> v]'h", "[x -> y, @d]'2", "[x*2 -> y]'2"),
        ("[u -> b]'h", "[x, y -> z]'2", "+[x -> z]'2"),
        ("u1 []'h -> [u1]'h", "x, y []'2 -> [y, x]'2", "x []'2 -> [y]'2"),
        ("?1[a]'h -> b ?1[]'h", "-[x]'2 -> y -[]'2", "-[x]'2 -> y []'2"),
        ("(?) ?[a]'h -> ?[b]'h ?[c]'h", "[x]'2 -> +[y] [z]", "[x]'2 -> [y]'2 [z]'3"),
        (
            "[[a]'i []'j -> []'i [b]'j]'h @ sc(int_t)",
            "[[]'2 [x]'3 -> [y]'2 []'3]'1",
            "[[x]'2 []'3 -> [y]'2 []'3]'1",
        ),
    ] {
        is_quiet(&text(shape, fits));
        warns(&text(shape, does_not), 3, &["none of the shapes of `mine`"]);
    }
}

#[test]
fn a_definition_may_build_on_a_standard_include_that_is_not_there() {
    let text = file("mine", "@mu = []'1; @ms(1) = a*5; [a]'1 -> b []'1;")
        + "@include <membrane_division_model.pli>\n@model(mine) = dam_evolution, @2{dam_send_out};";
    assert_eq!(after(1, &text), "1: a^3 | env: b^2");
}

#[test]
fn a_rule_outside_a_standard_model_runs_with_a_warning() {
    let text = file("transition", "@mu = [[]'2]'1; @ms(2) = a; [a]'2 --> [b] [c];");
    warns(&text, 3, &["`transition` has no division rules"]);
    assert_eq!(end(&text), "1: | 2: b | 2: c");
}

/// Each division doubles the membranes, and each counts the ones in its own binary number.
#[test]
fn divisions_give_the_binomial_coefficients() {
    let main = "@mu = [[]'2]'1; @ms(2) = d{0,0};
        [d{i,k}]'2 --> [d{i+1,k}] [d{i+1,k+1}] : 0<=k<=i, 0<=i<n;
        [d{n,k}]'2 --> ones{k} : 0<=k<=n;";
    let mut model = load(&file("membrane_division", main));
    let row = "1: ones[0] ones[1]^5 ones[2]^10 ones[3]^10 ones[4]^5 ones[5]";
    assert_eq!(play(model.set("n", 5), 0, 100), (6, row.into()));
}
