//! The bundled systems' claims, and the readings that conditions make.

use vesicle::{Bounds, Bundled, Model, Status};

#[test]
fn every_bundled_system_carries_claims_that_hold() {
    for system in Bundled::ALL {
        let verdicts = Model::bundled(system.file).unwrap().verify(&Bounds::default());
        assert!(!verdicts.is_empty(), "{} has no claims", system.file);
        for verdict in verdicts {
            let place = format!("{}, {}: {}", system.file, verdict.name, verdict.summary);
            assert_eq!(verdict.status, Status::Passed, "{place}");
        }
    }
}

#[test]
fn conditions_read_labels_objects_and_families() {
    let model = Model::parse(
        "param n: int = 3;
         fn size(x) = x;
         object z, w: real scored by size;
         env { objects e^2; }
         membrane skin {
           objects a a[1]^5 z(4.0) z(2.5) w(1.0);
           a -> b;
           membrane row[i] for i in 1..n { charge +; objects D[i,j]^(10 * i + j) for j in 1..i; }
           membrane 7 { charge -; objects b'; }
         }
         output row[2];",
    );
    let mut run = model.unwrap().start(1).unwrap();
    let holds = |run: &vesicle::Run, text: &str| run.compiled().condition(text)?.holds(run);
    for (reading, expected) in [
        ("count(skin, a)", 1.0),
        ("count(skin, a[_])", 5.0),
        ("count(skin)", 9.0),
        ("count(skin, z)", 2.0),
        ("count(env, e)", 2.0),
        ("count(7, b')", 1.0),
        ("count(output)", 43.0),
        ("count(row[n], D[n, n - 1])", 32.0),
        ("count(row, D[_,1])", 63.0),
        ("count(all, D)", 150.0),
        ("sum([count(row[i], D[i,i]) for i in 1..n])", 66.0),
        ("sum([count(row[_], D[i,_]) for i in 2..9])", 139.0),
        ("count(row[count(env, e)])", 43.0),
        ("membranes()", 5.0),
        ("membranes(all)", 5.0),
        ("membranes(row)", 3.0),
        ("charge(row) - charge(7)", 4.0),
        ("best_score(skin)", 1.0),
        ("best_score(skin, z)", 2.5),
        ("(let steps = 8 in steps) + steps", 8.0),
    ] {
        assert!(holds(&run, &format!("{reading} == {expected}")).unwrap(), "{reading}");
        assert!(!holds(&run, &format!("{reading} > {expected}")).unwrap(), "{reading}");
    }
    assert!(!holds(&run, "halted").unwrap());
    run.step().unwrap();
    assert!(holds(&run, "halted and steps == 1 and count(skin, b) == 1").unwrap());
    for (text, mention) in [
        ("count(row[4]) == 0", "no membrane has the label `row[4]`"),
        ("all([count(row[i]) > 0 for i in 1..4])", "no membrane has the label `row[4]`"),
        ("best_score(env) > 0", "no scored object"),
        ("best_score(skin, a) > 0", "scored by"),
        ("count() > 0", "`count(LABEL)`"),
    ] {
        let error = holds(&run, text).unwrap_err().to_string();
        assert!(error.contains(mention), "{error}");
    }
}
