//! `vesicle cluster`, and the two methods that run on the engine.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde_json::json;
use vesicle::cluster::{Details, Method, Mknng, MknngP, Options, Points, Tissue};

use crate::harness::Folder;

const NINE: &str = "x,y\n1,3\n2,3\n3,3\n1,6\n2,2\n6,2\n6,4\n6,6\n8,6\n";

fn with_table(text: &str) -> Folder {
    let folder = Folder::new();
    folder.write("t.csv", text);
    folder
}

/// Two crosses of five points with arms of 1. Each has its geometric median in the middle.
fn crosses(offset: i32) -> String {
    let arms = [(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)];
    let cross = |(name, at)| arms.map(|(x, y)| format!("{},{},{name}\n", at + x, at + y)).concat();
    format!("x,y,class\n{}", [("a", offset), ("b", offset + 40)].map(cross).concat())
}

#[test]
fn the_nine_points_make_two_clusters_and_an_outlier() {
    for engine in ["direct", "membrane"] {
        let found = with_table(NINE).json(&format!("cluster t.csv -k 3 --engine {engine}"));
        assert_eq!(found["labels"], json!([0, 0, 0, -1, 0, 1, 1, 1, 1]));
        assert_eq!(
            ["clusters", "outliers", "k", "edges"].map(|name| &found[name]),
            [2, 1, 3, 9].map(|n| json!(n)).each_ref()
        );
        assert!(found.get("ari").is_none());
        let unasked = with_table(NINE).json(&format!("cluster t.csv --engine {engine}"));
        assert_eq!(unasked["labels"], found["labels"]);
    }
}

#[test]
fn the_engines_agree_on_ties_duplicates_negatives_and_decimals() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(3);
    for case in 0..90 {
        let (count, dimensions) = (rng.random_range(2..70), rng.random_range(1..5));
        let unit = [1.0, 10.0, 7.0][case % 3];
        let coordinate = |_| f64::from(rng.random_range(-4..5)) / unit;
        let points = Points::new(dimensions, (0..count * dimensions).map(coordinate).collect());
        let (points, options) = (points.unwrap(), Options::with_k(rng.random_range(1..count)));
        let direct = Mknng::default().cluster(&points, &options).unwrap();
        assert_eq!(MknngP::default().cluster(&points, &options), Ok(direct), "case {case}");
    }
}

#[test]
fn the_summary_names_the_columns_the_chosen_k_and_the_scores() {
    let folder = with_table(&crosses(0));
    let text = folder.text("cluster t.csv");
    for part in
        ["10 rows of x, y; left out: class", "2 clusters and 0 outliers", "chosen", "ARI 1.0000"]
    {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
    let sweep = folder.json("cluster t.csv --sweep 4..50");
    assert_eq!(sweep["k"], folder.json("cluster t.csv")["k"]);
    assert_eq!(sweep["sweep"][0]["ari"], 1.0);
    assert_eq!((&sweep["sweep"][5]["k"], &sweep["sweep"][5]["clusters"]), (&json!(9), &json!(1)));
}

#[test]
fn every_method_finds_distinct_groups_and_draws_them() {
    let folder = with_table(&crosses(0).replace("x,y", "<b>,y"));
    for method in ["mknng -k 4", "tissue -k 2", "valley -k 2", "predators -k 2"] {
        let found = folder.json(&format!("cluster t.csv --seed 1 --plot p.svg --method {method}"));
        assert_eq!(found["labels"], json!([0, 0, 0, 0, 0, 1, 1, 1, 1, 1]), "{method}");
        assert!(folder.read("p.svg").contains("&lt;b&gt;"), "{method}");
    }
}

#[test]
fn tissue_finds_the_geometric_medians_in_the_users_units() {
    let folder = with_table(&crosses(100_000));
    // Each axis has the variance 20² + 0.4.
    for (flag, measure) in [("", 8.0), ("--scale", 8.0 / 400.4_f64.sqrt())] {
        let found =
            folder.json(&format!("cluster t.csv --method tissue -k 2 --set T=30 --seed 1 {flag}"));
        assert!((found["measure"].as_f64().unwrap() - measure).abs() < 1e-3, "{found}");
        assert!((found["centres"][1][0].as_f64().unwrap() - 100_040.0).abs() < 1e-3, "{found}");
    }
}

#[test]
fn tissue_as_published_is_the_bundled_system_with_its_defaults() {
    let folder = with_table(NINE);
    let run = folder.json("run tissue_loop --data points=t.csv --set k=2 --seed 5");
    let found = folder.json("cluster t.csv --method tissue -k 2 --seed 5 --as-published");
    let score = run["output_values"][0]["score"].as_f64().unwrap();
    assert!((found["measure"].as_f64().unwrap() - score).abs() < 1e-12, "{found}");
}

#[test]
fn tissue_says_when_centres_go_unused() {
    let points = Points::new(1, vec![3.0; 4]).unwrap();
    let found =
        Tissue { steps: 2, ..Tissue::default() }.cluster(&points, &Options::with_k(3)).unwrap();
    assert_eq!((found.clusters(), &found.details), (1, &Details::Tissue { measure: 0.0 }));
    assert!(found.warnings[0].contains("only 1 of the 3"));
}

#[test]
fn scaling_lets_a_small_column_count() {
    let rows = (0..40).map(|row| format!("{},{},{}\n", row * 1000, row % 2, row % 2));
    let folder = with_table(&format!("income,flag,group\n{}", String::from_iter(rows)));
    let plain = folder.run("cluster t.csv -k 4 --label group --json");
    plain.fails(0, &["`income` varies far more", "--scale"]);
    assert_eq!(plain.json()["clusters"], 1);
    assert_eq!(folder.json("cluster t.csv -k 4 --label 3 --scale")["ari"], 1.0);
    let ignoring = folder.json("cluster t.csv -k 19 --ignore income --ignore group");
    assert_eq!((&ignoring["columns"], &ignoring["clusters"]), (&json!(["flag"]), &json!(2)));
    assert!(ignoring.get("ari").is_none());
}

#[test]
fn the_users_rows_come_back_with_their_clusters() {
    let folder = with_table("ID;name;x\r\n007;\"a;b\";1,0\r\n008;Größe;1,50\r\n009;c;9\r\n");
    folder.text("cluster t.csv -k 1 -o out.csv");
    let expected = "ID;name;x;cluster\r\n007;\"a;b\";1,0;0\r\n008;Größe;1,50;0\r\n009;c;9;-1\r\n";
    assert_eq!(folder.read("out.csv"), expected);
    assert_eq!(folder.json("cluster out.csv -k 1")["columns"], json!(["x"]));
}

#[test]
fn mistakes_are_explained_and_harm_no_file() {
    let folder = with_table(NINE);
    folder.write("out.csv", "kept");
    for (flags, mention) in [
        ("-o ./t.csv", "would overwrite the input"),
        ("-o out.csv -k 9", "from 1 to 8"),
        ("-o out.xlsx", "end it in .csv"),
        ("--plot out.csv", "must end in .svg"),
        ("--method tissue", "needs the number of clusters"),
        ("--method tissue -k 10", "between 1 and 9"),
        ("--method tissue -k 2 --set polsh=true", "did you mean `polish`"),
        ("--method tissue -k 2 --set pm=2", "between 0 and 1"),
        ("--method tissue -k 2 --set T=many", "a whole number"),
        ("--method valley --sweep", "only for `--method mknng`"),
        ("--label z", "the columns are x, y"),
        ("--sweep 9..3", "such as 3..20"),
    ] {
        folder.run(&format!("cluster t.csv {flags}")).fails(2, &[mention]);
    }
    assert_eq!([folder.read("t.csv"), folder.read("out.csv")], [NINE, "kept"]);
}

#[test]
fn the_membrane_engine_refuses_a_large_table_and_names_the_other() {
    let folder = with_table(&"1,2\n".repeat(20_000));
    folder.run("cluster t.csv --engine membrane --memory 1G").fails(3, &["--engine direct"]);
}
