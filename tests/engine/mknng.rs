//! MkNNG-P against its paper and against the definition of the mutual k-nearest-neighbour graph.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::sync::Arc;

use vesicle_engine::{Options, Simulation};
use vesicle_model::Choice;
use vesicle_values::{Arguments, Array, Value};

use crate::driver::{Written, cases, finish, output, seeded, snapshot, start, step};
use crate::generate::Dice;
use crate::naive::{Multiset, Symbol};

const FILES: [&str; 2] = ["systems/mknng_p.psys", "systems/mknng_p.ron"];

// The paper's example, section 3.4.
const DISTANCES: [[u64; 9]; 9] = [
    [0, 1, 2, 3, 2, 6, 6, 8, 10],
    [1, 0, 1, 4, 1, 5, 5, 7, 9],
    [2, 1, 0, 5, 2, 4, 4, 6, 8],
    [3, 4, 5, 0, 5, 9, 7, 5, 7],
    [2, 1, 2, 5, 0, 4, 6, 8, 10],
    [6, 5, 4, 9, 4, 0, 2, 4, 6],
    [6, 5, 4, 7, 6, 2, 0, 2, 4],
    [8, 7, 6, 5, 8, 4, 2, 0, 2],
    [10, 9, 8, 7, 10, 6, 4, 2, 0],
];
const NEIGHBOURS: [[i64; 3]; 9] = [
    [2, 3, 5],
    [1, 3, 5],
    [1, 2, 5],
    [1, 2, 3],
    [1, 2, 3],
    [3, 5, 7],
    [3, 6, 8],
    [6, 7, 9],
    [6, 7, 8],
];
const EDGES: [[i64; 2]; 9] =
    [[1, 2], [1, 3], [1, 5], [2, 3], [2, 5], [3, 5], [6, 7], [7, 8], [8, 9]];

/// One copy of `name[i,j]` for each pair.
fn family(name: &str, pairs: impl IntoIterator<Item = [i64; 2]>) -> Multiset {
    pairs.into_iter().map(|pair| (Symbol::new(name, &pair), 1)).collect()
}

/// The objects `name[i,j]` in the skin.
fn in_skin(simulation: &Simulation, name: &str) -> Multiset {
    let mut membranes = snapshot(simulation).regions.into_values();
    let mut objects = membranes.find(|membrane| membrane.label.name == "skin").unwrap().objects;
    objects.retain(|object, _| object.name == name && object.indices.len() == 2);
    objects
}

#[test]
fn the_nine_points_run_as_in_the_paper() {
    let pairs = (1..=9).flat_map(|i| (1..=9).map(move |j| [i, j])).filter(|[i, j]| i != j);
    let distance =
        |[i, j]: [i64; 2]| (Symbol::new("D", &[i, j]), DISTANCES[i as usize - 1][j as usize - 1]);
    let distances: Multiset = pairs.map(distance).collect();
    let neighbours = family("a", (1..).zip(NEIGHBOURS).flat_map(|(i, row)| row.map(|j| [i, j])));
    for file in FILES {
        let mut simulation = start(&Written::file(file).program(), seeded(0));
        assert_eq!(simulation.membrane_count(), 10, "{file}");
        assert!(step(&mut simulation) && step(&mut simulation), "{file}");
        assert_eq!(in_skin(&simulation, "D"), distances, "{file}");
        while output(&simulation).is_empty() {
            assert!(step(&mut simulation), "{file}");
        }
        assert_eq!(output(&simulation), neighbours, "{file}");
        let simulation = finish(simulation, 12);
        assert_eq!(simulation.steps(), 12, "{file}");
        assert_eq!(output(&simulation), family("h", EDGES), "{file}");
    }
}

#[test]
fn other_ties_add_only_two_edges_to_the_nine_points() {
    let program = Written::file(FILES[0]).program();
    let run = |seed| {
        let options = Options { choice: Some(Choice::Random), ..seeded(seed) };
        output(&finish(start(&program, options), 13))
    };
    // Point 6 is as far from 8 as from 3 and 5, and point 7 as far from 9 as from 3.
    let extras: [&[[i64; 2]]; 4] = [&[], &[[6, 8]], &[[7, 9]], &[[6, 8], [7, 9]]];
    let expected = extras.map(|extra| family("h", EDGES.iter().chain(extra).copied()));
    assert_eq!((0..200).map(run).collect::<BTreeSet<_>>(), expected.into());
}

#[derive(Debug)]
struct Sample {
    points: Vec<Vec<i64>>,
    k: usize,
}

impl Sample {
    /// A narrow spread of coordinates gives ties and duplicates.
    fn random(seed: u64, most: usize) -> Self {
        let mut dice = Dice::new(seed);
        let (n, dimensions) = (dice.roll(2..=most), dice.roll(1..=5));
        let spread = dice.pick(&[0, 1, 3, 10, 1_000, 1_000_000_000]);
        let mut points: Vec<Vec<i64>> = Vec::new();
        for _ in 0..n {
            let point = if !points.is_empty() && dice.chance(10) {
                dice.pick(&points)
            } else {
                (0..dimensions).map(|_| dice.roll(0..=spread) as i64).collect()
            };
            points.push(point);
        }
        let any = dice.roll(1..=n - 1);
        Self { points, k: dice.pick(&[1, n - 1, any, any, any]) }
    }

    /// The edges by definition, with Manhattan distances and ties to the lower index.
    fn edges(&self) -> Multiset {
        let n = self.points.len();
        let nearest = |i: usize| {
            let distance = |j: &usize| {
                self.points[i]
                    .iter()
                    .zip(&self.points[*j])
                    .map(|(x, y)| x.abs_diff(*y))
                    .sum::<u64>()
            };
            let mut others: Vec<_> = (0..n).filter(|j| *j != i).collect();
            others.sort_by_key(distance);
            others.truncate(self.k);
            others
        };
        let nearest: Vec<_> = (0..n).map(nearest).collect();
        let pairs = (0..n).flat_map(|i| (i + 1..n).map(move |j| [i, j]));
        let mutual = pairs.filter(|[i, j]| nearest[*i].contains(j) && nearest[*j].contains(i));
        family("h", mutual.map(|pair| pair.map(|index| index as i64 + 1)))
    }

    fn run(&self, written: &Written, limit: usize) -> Multiset {
        let table =
            Array::from_ints(vec![self.points.len(), self.points[0].len()], self.points.concat());
        let mut arguments = Arguments::default();
        arguments.set("points", Value::Array(Arc::new(table)));
        arguments.set("k", self.k.into());
        let mut simulation = start(&written.compile(&arguments).unwrap(), seeded(0));
        while step(&mut simulation) {
            assert!(simulation.steps() <= limit as u64, "more than {limit} steps on {self:?}");
        }
        output(&simulation)
    }
}

#[test]
fn random_points_give_the_mutual_graph_within_the_step_bound() {
    let files = FILES.map(Written::file);
    for seed in 0..cases(300) {
        let sample = Sample::random(seed, if seed % 5 == 0 { 100 } else { 15 });
        let edges = sample.run(&files[seed as usize % 2], 2 * sample.k + 7);
        assert_eq!(edges, sample.edges(), "seed {seed}: {sample:?}");
    }
}

/// The system with one rule for each subset of a row of distances, larger subsets first.
fn with_subset_rules(n: usize) -> Written {
    let mut rules = String::new();
    let mut ranks = vec![Vec::new(); n - 1];
    for i in 1..=n {
        for subset in (1_usize..1 << n).filter(|subset| subset >> (i - 1) & 1 == 0) {
            let members = (1..=n).filter(|j| subset >> (j - 1) & 1 == 1);
            let left: String = members.map(|j| format!("D[{i},{j}] ")).collect();
            writeln!(rules, "shrink_{i}_{subset}: {left} -> lambda if v, a[{i}];").unwrap();
            ranks[n - 1 - subset.count_ones() as usize].push(format!("shrink_{i}_{subset}"));
        }
    }
    let ranks = ranks.iter().map(|rank| rank.join(", ")).collect::<Vec<_>>().join(" > ");
    Written::text(&format!(
        "choice first;
        param points: int[n, m];
        param k: int;
        membrane skin {{
          objects t g^(n * k);
          objects a[i]^k for i in 1..n;
          t -> t';
          t' -> v;
          pick: once a[i] -> a[i,j] g' if v unless D[i,j], a[i,j] for i in 1..n, j in 1..n where i != j;
          {rules}
          count: g g' -> lambda;
          send: a[i,j] -> (a[i,j], in result) unless g for i in 1..n, j in 1..n;
          priority pick > {ranks} > count > send;
          membrane row[i] for i in 1..n - 1 {{
            objects o[j,s]^points[i,s] b[j,s]^points[j,s] for j in i + 1..n, s in 1..m;
            cancel: o[j,s] b[j,s] -> lambda for j in i + 1..n, s in 1..m;
            emit: o[j,s] -> (D[i,j] D[j,i], out) for j in i + 1..n, s in 1..m;
            emit': b[j,s] -> (D[i,j] D[j,i], out) for j in i + 1..n, s in 1..m;
            priority cancel > emit, emit';
          }}
          membrane result {{
            pair: a[i,j] a[j,i] -> h[i,j] for i in 1..n, j in i + 1..n;
            drop: a[i,j] -> lambda for i in 1..n, j in 1..n;
            priority pair > drop;
          }}
        }}
        output result;"
    ))
}

#[test]
fn each_gives_the_edges_of_the_subset_rules_written_out() {
    let with_each = Written::file(FILES[0]);
    for seed in 0..cases(60) {
        let sample = Sample::random(seed, 6);
        let n = sample.points.len();
        // The paper ranks the subsets of all rows together, so rows wait for each other.
        let written_out = sample.run(&with_subset_rules(n), 2 * n * sample.k + 7);
        assert_eq!(
            written_out,
            sample.run(&with_each, 2 * sample.k + 7),
            "seed {seed}: {sample:?}"
        );
    }
}
