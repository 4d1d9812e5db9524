//! Charts read back with an XML parser.

use roxmltree::Document;
use vesicle_chart::{Axis, Chart, Colour, Marker, Stroke, Symbol};

#[test]
fn text_stays_text() {
    let name = "<b>a & \"b\"</b>\u{1}]]>";
    let mut chart = Chart::new(Axis::around(name, [0.0]), Axis::around(name, []));
    chart.legend(Symbol::None, name);
    chart.note(name);
    let svg = chart.to_svg();
    let document = Document::parse(&svg).unwrap();
    let found = document
        .descendants()
        .filter(|node| node.is_text() && node.text() == Some("<b>a & \"b\"</b> ]]>"));
    assert_eq!(found.count(), 4);
}

#[test]
fn equal_scales_keep_a_square_square() {
    for (wide, high) in [(1.0, 1.0), (5.0, 1.0), (1.0, 7.0)] {
        let mut chart = Chart::with_equal_scales(
            Axis::around("x", [0.0, wide]),
            Axis::around("y", [0.0, high]),
        );
        chart.lines([[[0.0, 0.0], [1.0, 1.0]]], Stroke::solid(Colour(0x123456), 1.0));
        let svg = chart.to_svg();
        let document = Document::parse(&svg).unwrap();
        let mut nodes = document.descendants();
        let line = nodes.find(|node| node.attribute("stroke") == Some("#123456"));
        let data = line.unwrap().attribute("d").unwrap();
        let at: Vec<f64> = data[1..].split(' ').map(|n| n.parse().unwrap()).collect();
        let (right, up) = (at[2] - at[0], at[1] - at[3]);
        assert!(right > 40.0 && (right - up).abs() < 0.3, "{data}");
    }
}

#[test]
fn forty_two_series_look_different() {
    let markers: Vec<_> = (0..42).map(|series| Marker::of_series(series, 3.0)).collect();
    for (i, marker) in markers.iter().enumerate() {
        assert!(!markers[..i].contains(marker), "series {i}");
    }
}
