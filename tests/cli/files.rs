//! Systems and tables as people save them.

use serde_json::json;

use crate::harness::Folder;

/// A text in the usual encodings and with the usual line ends.
fn savings(text: &str) -> [Vec<u8>; 6] {
    let wide = format!("\u{feff}{text}");
    [
        text.into(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        text.chars().map(|letter| u8::try_from(letter).unwrap()).collect(),
        wide.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        wide.into(),
    ]
}

#[test]
fn a_system_runs_however_it_is_saved() {
    let folder = Folder::new();
    for bytes in
        savings("# Größe und Länge\nmembrane m {\n\tobjects a^2; # für\n\ta -> (größe, out);\n}\n")
    {
        folder.write("Größe.PSYS", bytes);
        assert_eq!(folder.json("run Größe.PSYS")["output"], json!({"größe": 2}));
    }
}

#[test]
fn an_error_is_placed_however_its_file_is_saved() {
    let folder = Folder::new();
    for bytes in savings("# Größe\nmembrane m {\n  a -> b ];\n}\n") {
        folder.write("s.psys", bytes);
        folder.run("check s.psys").fails(2, &["s.psys:3:10", "3 |   a -> b ];\n"]);
    }
}

#[test]
fn a_table_is_read_however_it_is_saved() {
    let folder = Folder::new();
    for table in [
        "Länge,y,Label\n0,0,1\n0,1,1\n9,9,2\n9,8,2\n",
        "Messung\n\nLänge;y;Label\n0,0;0;1\n0;1,0;1\n;;\n9;9;2\n9;8;2",
        "Länge   y  Label\n    0   0  1\n    0   1  1\n    9   9  2\n    9   8  2\n",
    ] {
        for bytes in savings(table) {
            folder.write("p.csv", bytes);
            let outcome = folder.run("run mknng_p --data points=p.csv --set k=1 --json");
            assert!(
                outcome.stderr.contains("4 rows of Länge, y; left out: Label"),
                "{}",
                outcome.stderr
            );
            assert_eq!(outcome.json()["output"], json!({"h[1,2]": 1, "h[3,4]": 1}));
        }
    }
}

#[test]
fn a_damaged_table_is_shown_at_its_cell() {
    let folder = Folder::new();
    folder.write("p.csv", "x,y\n1,2\n\n3,4o\n5,6\n");
    folder
        .run("run mknng_p --data points=p.csv")
        .fails(2, &["row 2, column 2 (y)", "p.csv:4:3", "^^"]);
}
