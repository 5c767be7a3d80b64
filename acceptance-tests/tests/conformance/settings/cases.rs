//! The base on which each leaf is tried, and the values that it is given. See `cases.yaml`.

use std::fs;

use acceptance_tests::repository;
use serde::Deserialize;
use serde_json::Value;
use terraform_provider_kops::spec::Map;
use terraform_provider_kops::yaml;

use super::schema::{self, Leaf};

#[derive(Deserialize)]
pub struct Cases {
    base: Map<Value>,
    needs: Map<Map<Value>>,
    values: Map<Value>,
    refused: Map<Value>,
    alternatives: Map<String>,
    external: Vec<String>,
    sandbox_names: Map<String>,
}

impl Cases {
    pub fn load() -> Self {
        let file = repository().join("acceptance-tests/tests/conformance/settings/cases.yaml");
        serde_json::from_value(yaml::parse(&fs::read_to_string(file).unwrap()).unwrap()).unwrap()
    }

    pub fn foundation(&self) -> Value {
        self.base
            .iter()
            .fold(Value::Null, |specs, (path, it)| schema::with(&specs, path, it.clone()))
    }

    pub fn base(&self, leaf: &Leaf) -> Value {
        self.prepared(self.foundation(), leaf)
    }

    /// With what the leaf needs and the blocks around it, so that it alone makes the difference.
    pub fn prepared(&self, mut specs: Value, leaf: &Leaf) -> Value {
        for (place, block) in places(leaf) {
            let needs = self.needs.iter().filter(|(patterns, _)| fits(patterns, place));
            for (path, value) in needs.flat_map(|(_, needs)| needs) {
                let within = if path.starts_with('.') { block } else { "" };
                specs = schema::with(&specs, &format!("{within}{path}"), value.clone());
            }
        }
        schema::reach(&mut specs, &leaf.path);
        without_nulls(specs)
    }

    /// Whether the leaf needs something that the sandbox does not have.
    pub fn is_external(&self, leaf: &Leaf) -> bool {
        places(leaf).iter().any(|(place, _)| self.external.iter().any(|it| fits(it, place)))
    }

    pub fn for_the_sandbox(&self, text: String) -> String {
        self.sandbox_names.iter().fold(text, |text, (ours, theirs)| text.replace(ours, theirs))
    }

    /// The base with each value to try.
    pub fn variants(&self, leaf: &Leaf, base: &Value) -> Vec<Value> {
        let base = match self.alternatives.get(&leaf.path) {
            Some(other) => &schema::with(base, other, Value::Null),
            None => base,
        };
        let given = self.refused_value(leaf).or_else(|| look_up(&self.values, leaf));
        let values = given.map_or_else(|| schema::samples(leaf.shape), |value| vec![value.clone()]);
        values.into_iter().map(|value| schema::with(base, &leaf.path, value)).collect()
    }

    pub fn refused_value(&self, leaf: &Leaf) -> Option<&Value> {
        look_up(&self.refused, leaf)
    }

    pub fn unused_patterns(&self, leaves: &[Leaf]) -> Vec<&str> {
        let places = Vec::from_iter(leaves.iter().flat_map(places));
        let keys = self
            .needs
            .keys()
            .chain(self.values.keys())
            .chain(self.refused.keys())
            .chain(&self.external);
        let is_used = |pattern: &str| places.iter().any(|(place, _)| fits(pattern, place));
        keys.flat_map(|patterns| patterns.split(' ')).filter(|it| !is_used(it)).collect()
    }
}

/// The path of each block around the leaf, then the leaf's, each with that of the innermost block.
fn places(leaf: &Leaf) -> Vec<(&str, &str)> {
    let blocks = Vec::from_iter(leaf.path.match_indices('.').map(|(end, _)| &leaf.path[..end]));
    let own = (leaf.path.as_str(), blocks[blocks.len() - 1]);
    blocks.into_iter().map(|block| (block, block)).chain([own]).collect()
}

fn look_up<'a>(table: &'a Map<Value>, leaf: &Leaf) -> Option<&'a Value> {
    table.iter().find(|(patterns, _)| fits(patterns, &leaf.path)).map(|(_, value)| value)
}

fn fits(patterns: &str, path: &str) -> bool {
    let one = |pattern: &str| match pattern.strip_prefix('~') {
        Some(end) => path.ends_with(end),
        None => path == pattern,
    };
    patterns.split(' ').any(one)
}

fn without_nulls(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(without_nulls).collect(),
        Value::Object(entries) => {
            let given = entries.into_iter().filter(|(_, value)| !value.is_null());
            given.map(|(key, value)| (key, without_nulls(value))).collect()
        }
        _ => value,
    }
}
