//! Parameters, tables, constants and requirements.

use vesicle_values::{Arguments, Ragged, Value};

use crate::{File, arguments};

fn given(declaration: &str, value: impl Into<Value>) -> File {
    File::with(declaration, &arguments([("t", value.into())]))
}

#[test]
fn parameters_take_the_given_value_or_the_default() {
    let text = "param a: int = 2; param b: real = a * 3; param c: int = 0; param on: bool = false;";
    File::new(text).check("[a, c] => [2, 0]\nb => 6.0");

    let mut arguments = arguments([("a", 5.0.into()), ("on", 1.into())]);
    arguments.set_expression("c", File::new("").parse("a^2"));
    File::with(text, &arguments).check("[a, c] => [5, 25]\nb => 15.0\non => true");
}

#[test]
fn tables_bind_their_dimensions() {
    given("param t: int[n, m];", vec![[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]])
        .check("[n, m, t[2, 1]] => [2, 3, 4]");
    given("param t: real[n];", vec![[1], [2]]).check("t => [1.0, 2.0]");
    given("param t: int[2];", vec![[1, 2]]).check("t => [1, 2]");
    given("param t: int[n, m];", vec![1, 2]).check("t => [[1, 2]]");
    assert_eq!(Value::try_from(vec![vec![1], vec![2], vec![]]), Err(Ragged { row: 3 }));
}

#[test]
fn a_table_that_does_not_fit_says_where() {
    let cases: [(&str, Value, &str); 7] = [
        (
            "int[n, m]",
            vec![[1.0, 2.0], [3.5, 4.0]].into(),
            "`t` is 3.5 at row 2, column 1, but must be a whole number @ t",
        ),
        (
            "real[n, m]",
            vec![[1.0, f64::NAN]].into(),
            "`t` is NaN at row 1, column 2, not a finite number @ t",
        ),
        ("real[n, m]", Vec::<[f64; 2]>::new().into(), "the table for `t` is empty @ t"),
        ("int[n, n]", vec![[1, 2]].into(), "`t` has 2 columns, but must have 1 @ n"),
        (
            "int[n]",
            vec![[1, 2], [3, 4]].into(),
            "`t` must be a vector: one row or one column, but is given int[2, 2] @ t",
        ),
        ("int", 2.5.into(), "`t` is 2.5, but must be a whole number @ t"),
        ("real", f64::INFINITY.into(), "`t` is inf, not a finite number @ t"),
    ];
    for (ty, value, message) in cases {
        assert_eq!(given(&format!("param t: {ty};"), value).errors(), [message]);
    }
}

#[test]
fn unknown_and_missing_arguments_say_what_to_do() {
    let file =
        File::with("param points: int[n, m]; param k: int;", &arguments([("pionts", 1.into())]));
    let errors = file.scope.unwrap_err();
    assert_eq!(errors.len(), 3);
    assert_eq!(errors[0].message, "unknown parameter `pionts`: the parameters are `points`, `k`");
    assert_eq!(errors[0].hints, ["did you mean `points`?"]);
    assert!(errors[1].hints[0].contains("--data points="));
    assert!(errors[2].hints[0].contains("--set k="));
}

#[test]
fn each_mistake_is_reported_once() {
    let file = File::with(
        "param t: int[n, m];
        let half = n // 2;
        fn first() = t[1, half];
        object z: real[m] scored by first;
        let a = 1; let a = 2;
        let b = c; let c = 1;
        fn unused(x) = [let y = x in y + i + yy for i in 1..2];
        fn loop(x) = loop(x);
        fn pair(x, x) = x;
        fn typo(x) = sqr(x);
        let fine = a + c;",
        &Arguments::default(),
    );
    assert_eq!(
        file.errors(),
        [
            "the parameter `t` has no value @ t",
            "`a` is defined twice @ a",
            "`c` is used before it is defined @ c",
            "unknown name `yy` @ yy",
            "`loop` calls itself, but functions cannot be recursive @ loop",
            "two parameters are named `x` @ x",
            "unknown function `sqr` @ sqr",
        ]
    );
}

#[test]
fn a_failed_requirement_shows_its_values() {
    let text = r#"let n = 3; let k = 0; require n > 0; require k > 0 and k < n else "bad k"; let x = n // k;"#;
    assert_eq!(File::new(text).errors(), ["bad k (k = 0, n = 3) @ k > 0 and k < n"]);
}
