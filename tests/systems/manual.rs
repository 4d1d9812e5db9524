//! Every `psys` block in the manual is a whole system that runs without a warning, and whose
//! claims hold.

use std::path::Path;

use vesicle::{Bounds, Limits, Model, Status};

#[test]
fn the_manuals_systems_run() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = std::fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let (mut blocks, mut claims) = (0, 0);
    for page in pages
        .chain([root.join("README.md")])
        .filter(|page| page.extension().is_some_and(|end| end == "md"))
    {
        for block in std::fs::read_to_string(&page).unwrap().split("```psys\n").skip(1) {
            let text = block.split("```").next().unwrap();
            let mut run = Model::parse(text)
                .and_then(|model| model.start(1))
                .unwrap_or_else(|error| panic!("{page:?}: {error}"));
            assert_eq!(run.compiled().program().warnings(), [], "{page:?}:\n{text}");
            run.run(Limits::steps(100)).unwrap();
            assert!(run.steps() > 0, "{page:?}:\n{text}");
            for verdict in Model::parse(text).unwrap().verify(&Bounds::default()) {
                assert_eq!(verdict.status, Status::Passed, "{page:?}: {}", verdict.summary);
                claims += 1;
            }
            blocks += 1;
        }
    }
    assert!(blocks >= 4 && claims >= 4, "only {blocks} blocks and {claims} claims were found");
}
