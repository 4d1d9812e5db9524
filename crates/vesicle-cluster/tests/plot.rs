//! Figures read back with an XML parser.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use roxmltree::Document;
use vesicle_cluster::{Clustering, Details, Label, Method, Options, Points, Valley, plot};

fn labelled(labels: Vec<Label>, edges: Vec<[u32; 2]>) -> Clustering {
    Clustering::new(labels, 1, Details::Mknng { edges })
}

/// Every piece of text on the figure, one a line.
fn text(svg: &str) -> String {
    assert!(!svg.contains("NaN") && !svg.contains("inf"));
    let document = Document::parse(svg).unwrap();
    let elements = document.descendants().filter(|node| node.has_tag_name("text"));
    elements.map(|node| node.text().unwrap_or("").to_owned() + "\n").collect()
}

/// How many markers or lines of a colour are inside the frame.
fn marks(svg: &str, attribute: &str, colour: &str) -> usize {
    let document = Document::parse(svg).unwrap();
    let frame = document.descendants().rfind(|node| node.has_tag_name("svg")).unwrap();
    let paths = frame.children().filter(|node| node.attribute(attribute) == Some(colour));
    paths.map(|path| path.attribute("d").unwrap().matches('M').count()).sum()
}

fn of_one_cluster(rows: &[impl AsRef<[f64]>]) -> String {
    let points = Points::from_rows(rows).unwrap();
    let clustering = labelled(vec![Some(0); points.count()], Vec::new());
    text(&plot(&points, &clustering, &vec!["x"; points.dimensions()]).unwrap())
}

#[test]
fn points_edges_outliers_and_names_are_all_there() {
    let points = Points::from_rows(&[
        [0.0, 0.0],
        [1.0, 0.0],
        [1.0, 1.0],
        [5.0, 5.0],
        [5.0, 6.0],
        [9.0, 0.0],
    ]);
    let labels = vec![Some(0), Some(0), Some(0), Some(1), Some(1), None];
    let clustering = labelled(labels, vec![[0, 1], [0, 2], [1, 2], [3, 4]]);
    let svg = plot(&points.unwrap(), &clustering, &["<script>", "R&D"]).unwrap();
    for line in ["<script>", "R&D", "cluster 0 (n = 3)", "cluster 1 (n = 2)", "outliers (n = 1)"] {
        assert!(text(&svg).lines().any(|found| found == line), "{line}");
    }
    assert_eq!([marks(&svg, "fill", "#0072b2"), marks(&svg, "fill", "#e69f00")], [3, 2]);
    assert_eq!([marks(&svg, "stroke", "#bbbbbb"), marks(&svg, "stroke", "#000000")], [4, 1]);
    assert!(!text(&svg).contains("are drawn"));
}

#[test]
fn the_axes_give_the_variance_of_the_principal_components() {
    // ±3, ±2 and ±1 times three orthogonal vectors of one length: 9, 4 and 1 parts of 14.
    let axes = [[3.0, 6.0, 6.0], [4.0, 2.0, -4.0], [2.0, -2.0, 1.0]];
    for (dimensions, unit) in [(3, 1.0), (3, 1e90), (3, 1e-90), (40, 1.0)] {
        let row = |axis: &[f64; 3], sign: f64| -> Vec<f64> {
            (0..dimensions).map(|i| unit * (100.0 + sign * axis.get(i).unwrap_or(&0.0))).collect()
        };
        let rows: Vec<_> = axes.iter().flat_map(|axis| [row(axis, 1.0), row(axis, -1.0)]).collect();
        let text = of_one_cluster(&rows);
        assert!(
            text.contains("PC1 (64.3% of variance)") && text.contains("PC2 (28.6% of variance)"),
            "{text}"
        );
    }
}

#[test]
fn flat_and_symmetric_points_have_components_too() {
    let line = of_one_cluster(&[[1.0; 3], [2.0; 3], [4.0; 3], [8.0; 3]]);
    assert!(line.contains("PC1 (100.0%") && line.contains("PC2 (0.0%"), "{line}");
    let square =
        of_one_cluster(&[[0.0, 0.0, 5.0], [0.0, 1.0, 5.0], [1.0, 0.0, 5.0], [1.0, 1.0, 5.0]]);
    assert!(square.contains("PC1 (50.0%") && square.contains("PC2 (50.0%"), "{square}");
    assert!(of_one_cluster(&[[1.0; 3]]).contains("PC1 (0.0%"));
    assert!(of_one_cluster(&[[1e100, 0.0]]).contains("cluster 0 (n = 1)"));
}

#[test]
fn valleys_in_one_dimension_have_paths_and_centres() {
    let points = Points::new(1, vec![1.0, 1.2, 1.1, 8.0, 8.3, 8.1]).unwrap();
    let clustering = Valley::default().cluster(&points, &Options::with_k(2)).unwrap();
    let text = text(&plot(&points, &clustering, &["mass"]).unwrap());
    for line in ["mass", "row", "winner’s path", "start", "centre"] {
        assert!(text.lines().any(|found| found == line), "{line}");
    }
}

#[test]
fn a_million_points_are_thinned_but_a_small_cluster_is_not() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let points = Points::new(2, (0..2_000_000).map(|_| rng.random()).collect()).unwrap();
    let labels = (0..1_000_000).map(|point| Some(u32::from(point >= 999_970))).collect();
    let edges = (1..1_000_000).map(|point| [point - 1, point]).collect();
    let svg = plot(&points, &labelled(labels, edges), &["x", "y"]).unwrap();
    assert!(svg.len() < 4_000_000);
    assert_eq!(marks(&svg, "fill", "#e69f00"), 30);
    let drawn = marks(&svg, "fill", "#0072b2") + 30;
    let text = text(&svg).replace(',', "");
    assert!(text.contains(&format!("A random {drawn} of the 1000000 points")), "{text}");
    assert!(text.contains("A random 50000 of the 999999 edges"));
}

#[test]
fn a_crowded_legend_lists_the_largest_clusters() {
    let points = Points::new(1, (0..110).map(f64::from).collect()).unwrap();
    let labels = (0..110).map(|point| Some(point.min(99))).collect();
    let text = text(&plot(&points, &labelled(labels, Vec::new()), &["x"]).unwrap());
    assert_eq!(text.matches("(n = ").count(), 42);
    assert!(text.contains("99 (n = 11)") && text.contains("the 42 largest of 100 clusters"));
}

#[test]
fn a_clustering_of_other_points_is_refused() {
    let points = Points::new(1, vec![1.0, 2.0]).unwrap();
    assert!(plot(&points, &labelled(vec![None], Vec::new()), &["x"]).is_err());
    assert!(plot(&points, &labelled(vec![None; 2], vec![[0, 2]]), &["x"]).is_err());
    assert!(plot(&points, &labelled(vec![None; 2], Vec::new()), &["x", "y"]).is_err());
}
