//! Which system, with which values of its parameters, a checkpoint belongs to.

use std::io;

use serde::{Deserialize, Serialize};
use vesicle_values::{Scope, Value};

use super::Meaning;
use super::wire::{Flat, Writer};
use crate::Compiled;

#[derive(Serialize, Deserialize)]
pub struct Identity {
    system: u64,
    parameters: Vec<Argument>,
}

#[derive(Serialize, Deserialize)]
struct Argument {
    name: String,
    digest: u64,
    /// For messages only; none for a table.
    text: Option<String>,
}

impl Argument {
    fn new(name: &str, value: &Value) -> Self {
        let mut digest = Writer::new(io::sink(), "");
        digest.put(Flat::of(value));
        let text = (value.ty().rank() == 0).then(|| value.to_string());
        Self { name: name.into(), digest: digest.digest(), text }
    }
}

impl Identity {
    pub fn of(compiled: &Compiled) -> Self {
        let meaning = Meaning::of(compiled.system());
        let scope = Scope::new(&compiled.system().definitions, compiled.arguments())
            .expect("it has been compiled with them");
        let argument = |name: &&str| Some(Argument::new(name, scope.constant(name)?));
        let parameters = meaning.parameters.iter().filter_map(argument).collect();
        Self { system: meaning.digest, parameters }
    }

    /// What sets a stored identity apart from the present one, as the rest of a sentence.
    pub fn difference(&self, now: &Identity) -> Option<String> {
        if self.system != now.system {
            return Some("is a checkpoint of another system".into());
        }
        let mut pairs = self.parameters.iter().zip(&now.parameters);
        let (then, now) = pairs.find(|(then, now)| then.digest != now.digest)?;
        Some(match (&then.text, &now.text) {
            (Some(old), Some(new)) => format!("was saved with {} = {old}, not {new}", then.name),
            _ => format!("was saved with other values in `{}`", then.name),
        })
    }
}
