//! A record alone gives every configuration of its run.

use serde_json::{Value, json};
use vesicle::report::record::Replay;
use vesicle::{Bundled, Model, Stop};

use crate::harness::{Folder, OVERFLOW, VALUED};

const DISSOLVING: &str = "
    membrane skin {
      x -> (x, out);
      membrane middle {
        objects d;
        d -> x dissolve;
        membrane inner {
          objects e^2;
          e -> y (z, out) dissolve;
          membrane core { objects t; t -> t u; t -> v dissolve; }
        }
      }
    }";

const DIVIDING: &str = "
    membrane skin {
      objects n;
      n -> lambda create {fresh: c};
      membrane h {
        objects a[1] k^2;
        a[i] -> lambda divide {a[i+1] becomes +} {a[i+1] f becomes -} for i in 1..2;
        a[3] -> lambda dissolve when -;
        a[3] -> done becomes 0 when +;
      }
    }
    rules fresh { c -> (c, out); }";

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A reader that knows only what docs/trace.md says.
struct Rebuilt {
    environment: Value,
    membranes: Vec<Value>,
}

impl Rebuilt {
    fn of(configuration: &Value) -> Self {
        Self {
            environment: configuration["environment"].clone(),
            membranes: list(&configuration["membranes"]).to_vec(),
        }
    }

    fn region(&mut self, id: &Value) -> &mut Value {
        match id {
            Value::Null => &mut self.environment,
            _ => self.membranes.iter_mut().find(|each| each["id"] == *id).unwrap(),
        }
    }

    fn shift(&mut self, id: &Value, contents: &Value, sign: i64) {
        let region = self.region(id);
        let objects = region["objects"].as_object_mut().unwrap();
        for (object, count) in contents["objects"].as_object().unwrap() {
            let held = objects.remove(object).map_or(0, |held| held.as_i64().unwrap());
            let left = held + sign * count.as_i64().unwrap();
            objects.extend((left != 0).then(|| (object.clone(), json!(left))));
        }
        let mut values = list(&region["values"]).to_vec();
        for object in list(&contents["values"]) {
            match sign {
                1 => values.push(object.clone()),
                _ => drop(values.remove(values.iter().position(|held| held == object).unwrap())),
            }
        }
        region["values"] = values.into();
    }

    fn apply(&mut self, phase: &Value) {
        for change in list(&phase["changes"]) {
            self.shift(&change["region"], &change["consumed"], -1);
            self.shift(&change["region"], &change["produced"], 1);
        }
        for event in list(&phase["restructured"]) {
            let id = &event["region"];
            match event["event"].as_str().unwrap() {
                "charged" => self.region(id)["charge"] = event["charge"].clone(),
                "dissolved" => {
                    let dissolved = self.region(id).clone();
                    self.shift(&event["heir"], &dissolved, 1);
                    self.membranes.retain(|each| each["id"] != *id);
                    for child in self.membranes.iter_mut().filter(|each| each["parent"] == *id) {
                        child["parent"] = event["heir"].clone();
                    }
                }
                "made" => {
                    self.membranes.retain(|each| each["id"] != event["membrane"]["id"]);
                    self.membranes.push(event["membrane"].clone());
                }
                other => panic!("unknown event {other}"),
            }
        }
    }

    /// The regions by id, each with its values in one order.
    fn regions(&self) -> Vec<Value> {
        let mut regions = [&self.membranes[..], std::slice::from_ref(&self.environment)].concat();
        regions.sort_by_key(|region| region["id"].as_u64());
        for region in &mut regions {
            let mut values = list(&region["values"]).to_vec();
            values.sort_by_key(Value::to_string);
            region["values"] = values.into();
        }
        regions
    }
}

fn record(system: &str, rest: &str) -> (String, Vec<Value>) {
    let folder = Folder::with(system);
    folder.run(&format!("run s.psys --record r.jsonl {rest}"));
    let text = folder.read("r.jsonl");
    let lines = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    (text, lines)
}

/// Holds both readers against the library, and gives the record.
fn rebuild(system: &str, seed: u64) -> String {
    let (text, lines) = record(system, &format!("--seed {seed} --steps 25"));
    let [header, steps @ .., end] = &lines[..] else { panic!("{text}") };
    let source = header["sources"][0]["text"].as_str().unwrap();
    let mut run = Model::parse(source).unwrap().start(header["seed"].as_u64().unwrap()).unwrap();
    let mut rebuilt = Rebuilt::of(&header["configuration"]);
    let mut replay = Replay::open(text.as_bytes()).unwrap();
    for step in steps.iter().map(Some).chain([None]) {
        let expected = Rebuilt::of(&json!(run.configuration())).regions();
        assert_eq!(rebuilt.regions(), expected, "after step {}", run.steps());
        assert_eq!(Rebuilt::of(&json!(replay.configuration())).regions(), expected);
        assert_eq!(replay.advance().unwrap().is_some(), step.is_some());
        if let Some(step) = step {
            assert!(run.step().unwrap());
            list(&step["phases"]).iter().for_each(|phase| rebuilt.apply(phase));
        }
    }
    assert_eq!(end["steps"], run.steps());
    assert_eq!(
        replay.end().unwrap().stop,
        if run.is_halted() { Stop::Halted } else { Stop::Steps }
    );
    text
}

#[test]
fn every_bundled_system_is_rebuilt() {
    for system in Bundled::ALL.iter().filter(|each| each.file.ends_with(".psys")) {
        (0..2).for_each(|seed| drop(rebuild(system.text, seed)));
    }
}

#[test]
fn dissolution_is_rebuilt() {
    for seed in 0..8 {
        assert_eq!(rebuild(DISSOLVING, seed).matches("\"dissolved\"").count(), 3);
    }
}

#[test]
fn division_creation_and_charges_are_rebuilt() {
    let text = rebuild(DIVIDING, 0);
    for event in ["\"division\"", "\"creation\"", "\"charged\"", "\"dissolved\""] {
        assert!(text.contains(event), "{event}");
    }
}

#[test]
fn values_and_phases_are_rebuilt() {
    assert!(rebuild(VALUED, 0).contains(r#""name":"share""#));
}

#[test]
fn a_use_leads_to_the_place_of_its_rule() {
    let system =
        "# é\r\nmembrane m {\r\n objects a[2]^3;\r\n go: a[i] -> (b, out) for i in 1..2;\r\n}";
    let (_, lines) = record(system, "");
    let used = &lines[1]["phases"][0]["uses"][0];
    assert_eq!(
        *used,
        json!({"region": 0, "rule": 0, "indices": [2], "times": 3, "partners": [null]})
    );
    let rule = &lines[0]["rules"][0];
    assert_eq!((&rule["name"], &rule["variables"]), (&json!("go"), &json!(["i"])));
    assert_eq!(rule["place"]["line"], 4);
    assert_eq!(rule["place"]["start"], system.find("go").unwrap());
}

#[test]
fn a_failed_run_closes_its_record() {
    let (_, lines) = record(OVERFLOW, "");
    assert_eq!((&lines[64]["stop"], &lines[64]["steps"]), (&json!("error"), &json!(63)));
}

#[test]
fn a_damaged_record_is_refused_at_its_line() {
    let (text, _) = record("membrane m { objects a; a -> b; b -> c; }", "");
    let fault = |text: &str| {
        let read = Replay::open(text.as_bytes())
            .and_then(|mut replay| (0..3).try_for_each(|_| replay.advance().map(drop)));
        read.unwrap_err().to_string()
    };
    assert!(fault("x,y").contains("not the header"));
    assert!(fault(&text.replace("\"version\":1", "\"version\":2")).contains("version is 2"));
    assert!(fault(&text.replace("\"step\":2", "\"step\":3")).starts_with("line 3"));
    assert!(fault(&text.replacen("{\"a\":1}", "{\"z\":1}", 1)).starts_with("line 2"));
    assert!(fault(&text[..text.len() - 5]).starts_with("line 4"));
}
