//! `convert`

use vesicle::Bundled;

use crate::harness::{ENDLESS, Folder};

#[test]
fn every_bundled_system_survives_ron_and_back() {
    let folder = Folder::new();
    for system in Bundled::ALL {
        let name = system.name();
        folder.text(&format!("convert {name} -o direct.psys"));
        folder.text(&format!("convert {name} -o there.RON"));
        folder.text("convert there.RON -o back.Psys");
        assert_eq!(folder.read("back.Psys"), folder.read("direct.psys"), "{name}");
        assert_ne!(folder.read("there.RON"), folder.read("direct.psys"), "{name}");
        for seed in 0..3 {
            let run = |file: &str| {
                folder.text(&format!("run {file} --seed {seed} --steps 30 --show all --trace"))
            };
            let original = run(name);
            assert_eq!(run("there.RON"), original, "{name}");
            assert_eq!(run("back.Psys"), original, "{name}");
        }
    }
}

#[test]
fn a_refused_conversion_leaves_every_file_as_it_was() {
    let folder = Folder::with(ENDLESS);
    folder.write("bad.psys", "membrane {");
    folder.run("convert s.psys -o ./s.psys").fails(2, &["overwrite the input"]);
    folder.run("convert bad.psys -o s.psys").fails(2, &["bad.psys:1"]);
    folder.run("convert s.psys -o s.txt").fails(2, &[".psys or .ron"]);
    folder.run("convert s.psys -o none/s.ron").fails(2, &["cannot write `none/s.ron`"]);
    assert_eq!(folder.read("s.psys"), ENDLESS);
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 2);
}
