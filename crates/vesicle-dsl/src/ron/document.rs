//! The shape of a `.ron` file. `T` is a piece of DSL: a place in the file when reading, a string
//! when writing.

use std::ops::Not;

use serde::{Deserialize, Serialize};

use super::layout::{each_on_one_line, on_one_line};

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, bound(deserialize = "T: Deserialize<'de>"))]
pub struct System<T> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<T>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<T>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub priorities: Option<T>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub choice: Option<T>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(serialize_with = "each_on_one_line")]
    pub definitions: Vec<Definition<T>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(serialize_with = "on_one_line")]
    pub phases: Vec<T>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(serialize_with = "each_on_one_line")]
    pub groups: Vec<Group<T>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(serialize_with = "each_on_one_line")]
    pub alphabets: Vec<Alphabet<T>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub halt_after: Option<T>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<Part<T>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<T>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(serialize_with = "each_on_one_line")]
    pub claims: Vec<Claim<T>>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, bound(deserialize = "T: Deserialize<'de>"))]
pub struct Claim<T> {
    pub name: T,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub with: Option<T>,
    #[serde(rename = "for", skip_serializing_if = "Option::is_none")]
    pub generator: Option<T>,
    pub that: T,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, bound(deserialize = "T: Deserialize<'de>"))]
pub enum Definition<T> {
    Param {
        name: T,
        #[serde(rename = "type")]
        ty: T,
        #[serde(skip_serializing_if = "Option::is_none")]
        default: Option<T>,
    },
    Let {
        name: T,
        value: T,
    },
    Require {
        condition: T,
        #[serde(skip_serializing_if = "Option::is_none")]
        message: Option<T>,
    },
    Fn {
        name: T,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        #[serde(serialize_with = "on_one_line")]
        parameters: Vec<T>,
        body: T,
    },
    Object {
        #[serde(serialize_with = "on_one_line")]
        names: Vec<T>,
        #[serde(rename = "type")]
        ty: T,
        #[serde(skip_serializing_if = "Option::is_none")]
        scored_by: Option<T>,
    },
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, bound(deserialize = "T: Deserialize<'de>"))]
pub struct Group<T> {
    pub name: T,
    pub bound: T,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, bound(deserialize = "T: Deserialize<'de>"))]
pub struct Alphabet<T> {
    pub name: T,
    pub objects: T,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, bound(deserialize = "T: Deserialize<'de>"))]
pub enum Part<T> {
    Env(Env<T>),
    Membrane(Membrane<T>),
    Cell(Membrane<T>),
    Rules(Rules<T>),
    Exchange(Box<Rule<T>>),
    Priority(T),
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, bound(deserialize = "T: Deserialize<'de>"))]
#[serde(bound(serialize = "T: Serialize"))]
pub struct Env<T> {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(serialize_with = "on_one_line")]
    pub supply: Vec<T>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(serialize_with = "on_one_line")]
    pub objects: Vec<T>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(serialize_with = "each_on_one_line")]
    pub rules: Vec<Rule<T>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(serialize_with = "on_one_line")]
    pub priorities: Vec<T>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, bound(deserialize = "T: Deserialize<'de>"))]
pub struct Membrane<T> {
    pub label: T,
    #[serde(rename = "for", skip_serializing_if = "Option::is_none")]
    pub generator: Option<T>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub charge: Option<T>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(serialize_with = "on_one_line")]
    pub objects: Vec<T>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(serialize_with = "each_on_one_line")]
    pub rules: Vec<Rule<T>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(serialize_with = "on_one_line")]
    pub priorities: Vec<T>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub children: Vec<Membrane<T>>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, bound(deserialize = "T: Deserialize<'de>"))]
pub struct Rules<T> {
    pub label: T,
    #[serde(rename = "for", skip_serializing_if = "Option::is_none")]
    pub generator: Option<T>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(serialize_with = "each_on_one_line")]
    pub rules: Vec<Rule<T>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(serialize_with = "on_one_line")]
    pub priorities: Vec<T>,
}

/// A rewrite if it has `left`, an exchange if it has `between`.
#[derive(Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields, bound(deserialize = "T: Deserialize<'de>"))]
pub struct Rule<T> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<T>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(serialize_with = "on_one_line")]
    pub tags: Vec<T>,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub once: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub left: Option<T>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub right: Option<T>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effect: Option<T>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub becomes: Option<T>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub between: Option<(T, T)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gives: Option<T>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub takes: Option<T>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub when: Option<T>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(serialize_with = "on_one_line")]
    pub promoters: Vec<T>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(serialize_with = "on_one_line")]
    pub inhibitors: Vec<T>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub probability: Option<T>,
    #[serde(rename = "for", skip_serializing_if = "Option::is_none")]
    pub generator: Option<T>,
}
