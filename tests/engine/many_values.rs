//! Very many objects with values in one membrane, of which a step takes or adds a few. Work in
//! proportion to all of them would not end.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use vesicle_engine::{Options, RegionView, Simulation, Tuning};
use vesicle_model::Choice;

use crate::driver::{Written, finish, seeded, start, step};

const DECLARATIONS: &str = "fn cost(x) = x; object z, y: real scored by cost; object plain: real;";

fn begin(body: &str, options: Options) -> Simulation {
    let text = format!("{DECLARATIONS} cell c {{ {body} }} output c;");
    start(&Written::text(&text).program(), options)
}

fn numbers(region: RegionView) -> Vec<f64> {
    region.values().map(|object| object.value.real().expect("a number")).collect()
}

fn held(run: &Simulation) -> Vec<f64> {
    numbers(run.output().next().expect("the cell"))
}

#[test]
fn single_draws_move_each_object_once() {
    const N: u32 = 40_000;
    let body = format!("objects u; objects z(i) for i in 1..{N}; u z(x) -> u y(x);");
    for choice in [Choice::Random, Choice::First] {
        let run = finish(begin(&body, Options { choice: Some(choice), ..seeded(1) }), N.into());
        assert_eq!(held(&run), Vec::from_iter((1..=N).map(f64::from)));
        let kinds = Vec::from_iter(run.output().flat_map(|cell| cell.best_values()));
        assert!(matches!(kinds[..], [(best, 40_000)] if best.name == "y"));
    }
}

#[test]
fn taking_the_best_is_a_priority_queue() {
    let body = "objects u; objects z(i * 7919 % 100003) for i in 1..50000;
        u best 2 z(xs) -> u z(xs[1] + xs[2]);";
    let mut run = begin(body, seeded(1));
    let mut heap = BinaryHeap::from_iter((1..=50_000u64).map(|i| Reverse(i * 7919 % 100_003)));
    for _ in 0..30_000 {
        let least = [heap.pop(), heap.pop()].map(|least| least.expect("enough").0);
        heap.push(Reverse(least[0] + least[1]));
        let traced = run.step_traced().expect("no fault").expect("no halt");
        let taken = traced.phases[0].changes[0].values_consumed.iter().map(|it| it.score);
        assert!(taken.eq(least.map(|least| Some(least as f64))));
    }
    let expected = heap.into_sorted_vec().into_iter().rev().map(|it| it.0 as f64);
    assert_eq!(held(&run), Vec::from_iter(expected));
}

#[test]
fn a_promoter_reads_what_it_needs_and_no_more() {
    let body = "objects u^20000; objects z(i) for i in 1..50000;
        once u -> (plain(x - top[1]), out) if z(x), best 1 z(top); once lambda -> v if u, all z(_);";
    let run = finish(begin(body, seeded(1)), 20_000);
    let read = numbers(run.environment());
    assert_eq!(read.len(), 20_000);
    // Uniform on 0..50000: the mean of so many has a deviation of about 102.
    assert!((read.iter().sum::<f64>() / 20_000.0 - 24_999.5).abs() < 500.0);
}

#[test]
fn many_draws_in_a_step_are_distinct_and_spare_the_best() {
    for draws in [3, 40, 1_990] {
        let body = format!(
            "objects t u^{draws}; objects z(i) for i in 1..2000;
            u z(x) -> y(x); t best 10 z(xs) -> (z(xs), out);"
        );
        let run = finish(begin(&body, seeded(draws)), 1);
        assert_eq!(numbers(run.environment()), Vec::from_iter((1..=10).map(f64::from)));
        let mut kept = held(&run);
        kept.sort_by(f64::total_cmp);
        assert_eq!(kept, Vec::from_iter((11..=2_000).map(f64::from)));
    }
}

#[test]
fn pages_change_no_run() {
    let body = "objects u v t; objects z(i % 17) plain(i) for i in 1..200;
        u z(x) -> u plain(x); v plain(x) -> v z(x + 1); t best 2 z(xs) -> t z(xs + 3);";
    let [paged, whole] = [Tuning::EAGER, Tuning::default()].map(|tuning| {
        let mut run = begin(body, Options { tuning, ..seeded(1) });
        assert!((0..300).all(|_| step(&mut run)));
        held(&run)
    });
    assert_eq!(paged, whole);
}
