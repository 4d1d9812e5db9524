//! Files with more rules than one thread lowers or compiles at a time.

use vesicle::{Format, Limits, Model};

use crate::harness::{after, end, fails, file, load, skin, warns};

/// One rule a line, from line 4 on.
fn lines(count: usize, rule: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| format!("\n{}", rule(number))).collect()
}

#[test]
fn a_family_spans_the_indices_of_all_rules() {
    let chain = "@ms(1) = s{-5000}; [s{i} --> s{i+1}]'1 : -5000 <= i < 5000;";
    assert_eq!(after(1000, &skin(chain)), "1: s[-4000]");
    let last = "@ms(1) = s{9990}; [s{i} --> s{i+1}]'1 : 0 <= i < 10000; [s{10000} --> end{7}]'1;";
    assert_eq!(end(&skin(last)), "1: end[7]");
}

#[test]
fn objects_that_share_some_indices_stay_apart() {
    let names = ["a", "a{0}", "a{-1}", "a{7}", "a{8}", "a{0,0}", "a{0,8}", "a{8,0}", "a{0,0,0}"];
    let rules = lines(2 * names.len(), |n| format!("[{} --> z]'1;", names[n % names.len()]));
    assert_eq!(load(&skin(&rules)).compile().unwrap().program().rules().count(), names.len());
}

#[test]
fn batches_may_end_inside_any_section_of_any_kind() {
    // Each label passes an object along a chain that three statements write.
    let section = |n: usize| {
        let rules = lines(700, |rule| format!("a[{0}] -> a[{0} + 1];", n / 3 * 700 + rule));
        format!("rules h{} {{ {rules} }}", n % 3)
    };
    let cells = lines(3, |n| format!("cell h{n} {{ objects a[0]; }}"));
    let mut run = Model::parse(cells + &lines(9, section)).unwrap().start(0).unwrap();
    run.run(Limits::default()).unwrap();
    assert_eq!(run.steps(), 2100);
    let last = run.compiled().program().find_object("a", &[2100]).unwrap();
    let held = run.simulation().membranes().map(|view| Vec::from_iter(view.objects()));
    assert_eq!(Vec::from_iter(held), [[(last, 1)]; 3]);
}

#[test]
fn a_repeat_is_found_however_far_back_its_original_is() {
    let text = skin("[a{i}, b --> c]'1 : 0 <= i < 9000;\n[b, a{3} --> c]'1;");
    warns(&text, 4, &["already there"]);
    assert_eq!(load(&text).compile().unwrap().program().rules().count(), 9000);
}

#[test]
fn rules_that_are_left_out_warn_in_written_order_and_take_no_rank() {
    let rules = lines(9000, |number| match number % 1000 {
        0 => format!("({number}) [a]'1 --> d{number};"),
        _ => format!("({number}) [a --> b{{{number}}}]'1;"),
    });
    let text = skin(&format!("@ms(1) = a; {rules}"));
    assert_eq!(after(1, &text), "1: b[1]");
    let compiled = load(&text).compile().unwrap();
    assert_eq!(compiled.program().rules().count(), 9000 - 9);
    let warnings = compiled.reading_warnings();
    let places = warnings.iter().map(|warning| compiled.sources().text(warning.span).unwrap());
    let expected = (0..5).map(|k| format!("({0}) [a]'1 --> d{0}", 1000 * k));
    assert_eq!(Vec::from_iter(places), Vec::from_iter(expected));
    assert!(warnings.iter().all(|warning| warning.message.contains("never used")));
    assert_eq!(warnings[4].hints, ["rules of the skin: 4 more not shown"]);
}

#[test]
fn the_first_faulty_rule_is_the_one_reported() {
    let rules = lines(9000, |number| match number {
        4090 | 4100 | 8500 => format!("[a{{{number}}}]'1 --> [b]'2;"),
        _ => format!("[a{{{number}}} --> b]'1;"),
    });
    fails(&skin(&rules), 4 + 4090, &["change the label"]);
}

#[test]
fn the_compiler_reports_the_faults_of_all_batches_in_written_order() {
    let rules = lines(9000, |number| match number % 2000 {
        1 => format!("a[{number}] -> (b, in h{number});"),
        _ => format!("a[{number}] -> b;"),
    });
    let error = Model::parse(format!("membrane m {{ {rules} }}")).unwrap().compile().err().unwrap();
    let places = error.diagnostics().iter().map(|fault| error.sources().text(fault.span).unwrap());
    assert_eq!(Vec::from_iter(places), ["h1", "h2001", "h4001", "h6001", "h8001"]);
}

/// What a file comes to when it is read on so many threads: its system and warnings, or its faults.
fn reading(text: &str, threads: usize) -> String {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    pool.install(|| match Model::parse_file("m.pli", text).and_then(Model::into_compiled) {
        Ok(it) => format!("{}{:?}", Format::Psys.print(it.system()), it.reading_warnings()),
        Err(error) => format!("{:?}", error.diagnostics()),
    })
}

#[test]
fn threads_that_parse_ahead_change_nothing() {
    // Long names make a long file of few rules.
    let long = "x".repeat(300);
    let rule = |n: usize| format!("[{long}{}, a{{{n}}} --> b{{-{n}}}*(1+1)]'h{};", n / 100, n % 2);
    for (before, odd, after, shown) in [
        ("", "", "", "b[-2999]^2"),
        ("/*", "", "*/ [p --> q]'h0;", "p -> q"),
        ("{", "[p{i} --> q]'h0;", "} : 1 <= i <= 1;", "p[1] -> q"),
        ("let n = 7;", "[p{n} --> q]'h0;", "", "p[7] -> q"),
        ("let $o = \"named\";", "[$o --> q]'h0;", "", "named -> q"),
        ("", "[p --> &{q{i}}:{1 <= i <= 2}]'h0;", "", "p -> q[1] q[2]"),
        ("", "[p --> q]'h0 @colour;", "", "`@colour` is ignored"),
        ("", "[p -> q{7/2}]'h0;", "", "p -> q[3]"),
        ("", "[p --> q{1/0}]'h0;", "", "zero"),
        ("", "[p q]'h0;", "", "expected `,`"),
        ("", "(3) [p*0, q --> q*2, q]'h{1}; (4) [r --> s]'h{1};", "", "q -> q^3"),
        ("", "[p --> q{2^3}]'h0;", "", "read as a power"),
        ("", "[p --> q*(7/2*2)]'h0;", "", "different systems"),
        ("@ms(h0) = o;", "@ms(h0) += p{2}*3;", "", "o p[2]^3"),
        ("@ms(h0) = o;", "@ms(h0) = p;", "", "throws away"),
        ("", "@mu(h1) += [p]'h2;", "", "membrane h2"),
        ("", "@ms(h7) = p;", "", "labelled `h7`"),
    ] {
        let rules = lines(3000, |n| if n == 1700 { odd.into() } else { rule(n) });
        let text = file("transition", &format!("@mu = [[]'h1]'h0; {before} {rules} {after}"));
        let alone = reading(&text, 1);
        assert!(alone.contains(shown), "{shown}");
        assert!(reading(&text, 4) == alone, "{shown}");
    }
}
