//! Objects with values, their scores, and the host's functions.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rand::RngExt;
use vesicle_model::Diagnostic;
use vesicle_values::{Arguments, Type, Value};

use crate::File;

impl File {
    /// Makes objects of the first kind, from a `pool` of such.
    pub fn make(
        &mut self,
        text: &str,
        pool: Vec<Value>,
    ) -> Result<Vec<(Value, Option<f64>)>, Diagnostic> {
        let expr = self.parse(text);
        let carrier = self.scope().objects()[0].clone();
        let code =
            carrier.compile_product(self.scope(), &expr, &[("pool", carrier.list_type())])?;
        carrier.make(&code, &[carrier.list(pool)], &mut self.rng)
    }

    fn refusal(&mut self, text: &str) -> String {
        let error = self.make(text, Vec::new()).unwrap_err();
        self.placed(&error)
    }
}

#[test]
fn a_product_is_one_value_or_a_list() {
    let mut file = File::new("object v, w: real[2] scored by norm;");
    let scored = |x: f64, y: f64, score| (Value::from(vec![x, y]), Some(score));
    assert_eq!(file.scope().objects()[1].name(), "w");
    assert_eq!(file.make("[3, 4]", vec![]).unwrap(), [scored(3.0, 4.0, 5.0)]);
    assert_eq!(
        file.make("pool ++ [[0, 1]]", vec![vec![2.0, 0.0].into()]).unwrap(),
        [scored(2.0, 0.0, 2.0), scored(0.0, 1.0, 1.0)]
    );
    assert_eq!(file.make("[]", vec![]).unwrap(), []);

    let mut file = File::new("object count: int;");
    assert_eq!(
        file.make("pool * sum(pool)", vec![1.into(), 2.into()]).unwrap(),
        [(3.into(), None), (6.into(), None)]
    );
    assert_eq!(file.refusal("0.5"), "`count` carries int, but this is real @ 0.5");
}

#[test]
fn bad_values_and_scores_have_a_place() {
    let mut file = File::new("fn f(v) = sum(log(v)); object v: real[2] scored by f;");
    assert_eq!(file.refusal("[1, 2, 3]"), "`v` carries real[2], but this is int[3] @ [1, 2, 3]");
    assert_eq!(
        file.refusal("fill(1, len(pool))"),
        "`v` carries real[2], but this is real[0] @ fill(1, len(pool))"
    );
    assert_eq!(
        file.refusal("[1, 1] / 0"),
        "the value of `v` is inf at element 1, not a finite number @ [1, 1] / 0"
    );
    assert_eq!(file.refusal("[-1, 1]"), "the result is NaN, not a finite number @ sum(log(v))");
}

#[test]
fn a_score_is_a_pure_number_of_one_value() {
    let file = File::new(
        "fn noisy(v) = sum(v) + normal(0, 1); fn wide(v) = v * 2; fn two(a, b) = a;
        object a: real[2] scored by noisy; object b: real[2] scored by wide;
        object c: real[2] scored by two; object d: real[0]; object e, e: int;",
    );
    assert_eq!(
        file.errors(),
        [
            "`normal` draws random numbers, which is not allowed here @ normal(0, 1)",
            "a score must be one number, but this is real[2] @ v * 2",
            "`two` takes 2 arguments, not 1 @ two",
            "a dimension must be at least 1, but this is 0 @ 0",
            "`e` is defined twice @ e",
        ]
    );
}

#[test]
fn a_value_is_scored_once() {
    for score in ["cost", "counted"] {
        let calls = Arc::new(AtomicUsize::new(0));
        let counter = calls.clone();
        let mut arguments = Arguments::default();
        arguments.register_real("counted", move |x| {
            counter.fetch_add(1, Ordering::Relaxed);
            x[0]
        });
        let text = format!(
            "fn cost(v) = counted(v); fn best(vs) = lowest(vs, 2, [{score}(v) for v in vs]);
            object v: real[1] scored by {score};"
        );
        let mut file = File::with(&text, &arguments);
        let pool: Vec<Value> = [3.0, 1.0, 2.0].map(|x| vec![x].into()).into();
        let made = file.make("best(best(pool) ++ [pool[1] - 9] ++ sample(pool, 9))", pool).unwrap();
        assert_eq!([made[0].1, made[1].1], [Some(-6.0), Some(1.0)]);
        assert_eq!(calls.load(Ordering::Relaxed), 4, "{score}");
    }
}

#[test]
fn scores_of_different_functions_are_kept_apart() {
    let mut file = File::new(
        "fn f(v) = v[1]; fn g(v) = 2 * v[1]; fn h(v) = 3 * v[1];
        object a: real[1] scored by f; object b: real[1] scored by g; object c: real[1] scored by h;",
    );
    file.check("let v = [one / 1] in [f(v), g(v), h(v), f(v), g(v), h(v)] => [1.0, 2.0, 3.0, 1.0, 2.0, 3.0]");
}

#[test]
fn the_host_adds_functions() {
    let mut arguments = Arguments::default();
    let one_int = |types: &[Type]| match types {
        [ty] if *ty == Type::INT => Ok(Type::INT),
        _ => Err("it takes one int".to_owned()),
    };
    arguments.register("bits", one_int, |values| match values[0].whole() {
        Some(int @ 0..) => Ok(int.count_ones().into()),
        _ => Err("it is negative".into()),
    });
    arguments.register("liar", one_int, |_| Ok(0.5.into()));
    arguments.register_random("coin", |_| Ok(Type::BOOL), |_, rng| Ok(rng.random::<bool>().into()));
    File::with("let three = bits(7);", &arguments).check(
        "three + bits(one) => 4
        let heads = sum([coin() for _ in 1..100]) in heads > 30 and heads < 70 => true
        bits(0.5) => `bits` cannot take (real): it takes one int @ bits(0.5)
        bits(-one) => `bits` failed: it is negative @ bits(-one)
        liar(one) => `liar` gave real, but promised int @ liar(one)",
    );
    assert!(File::with("let x = coin();", &arguments).errors()[0].contains("draws random numbers"));
}
