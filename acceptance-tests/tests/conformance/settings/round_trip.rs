//! Clusters with hundreds of settings at once, through real Terraform and the state store.

use acceptance_tests::{Sandbox, Workspace};
use anyhow::Result;
use serde_json::{Value, json};
use terraform_provider_kops::pki::sha256;
use terraform_provider_kops::spec::shape::{Field, Shape};

use super::build::{self, Build};
use super::cases::Cases;
use super::schema::{self, CLUSTER, Leaf};
use super::{Fate, promised};

const SEEDS: [u8; 3] = [1, 2, 3];
/// How many leaves are tried together at first.
const BATCH: usize = 16;

#[derive(Clone, Copy, PartialEq)]
enum Spelling {
    Plain,
    /// The same meaning in other words: `0h77s` for `77s`, `7000m` for `7`, `v1.35.5`.
    Other,
}

#[test]
fn random_clusters_settle_however_they_are_spelled() -> Result<()> {
    let (cases, leaves) = (Cases::load(), schema::leaves());
    let clusters = SEEDS.map(|seed| random_specs(seed, &cases, &leaves));
    let sandbox = Sandbox::start()?;
    let workspace = Workspace::new(&sandbox)?;
    let apply = |spelling| -> Result<Value> {
        let text = configuration(&clusters, spelling).to_string();
        workspace.write("main.tf.json", &cases.for_the_sandbox(text))?;
        workspace.apply()?;
        workspace.expect_empty_plan()?;
        workspace.output("revisions")
    };
    assert_eq!(apply(Spelling::Plain)?, apply(Spelling::Other)?, "respelling moved a revision");
    Ok(())
}

fn random_specs(seed: u8, cases: &Cases, leaves: &[Leaf]) -> Value {
    let is_free = |leaf: &&Leaf| promised(leaf, cases) != Fate::Refused && !cases.is_external(leaf);
    let mut chosen = Vec::from_iter(leaves.iter().filter(is_free));
    chosen.sort_by_cached_key(|leaf| dice(seed, leaf));
    chosen.truncate(chosen.len() / 2);
    // Neighbours clash with the same things, so a batch tends to pass or fail as one.
    chosen.sort_by_cached_key(|leaf| {
        let block = leaf.path.rsplit_once('.').map(|(block, _)| block);
        sha256(format!("{seed} {block:?}").as_bytes())
    });
    let mut specs = cases.foundation();
    let kept: usize = chosen.chunks(BATCH).map(|it| add_valid(&mut specs, it, seed, cases)).sum();
    assert!(kept * 2 > chosen.len(), "seed {seed} keeps only {kept} settings");
    specs
}

fn dice(seed: u8, leaf: &Leaf) -> Vec<u8> {
    sha256(format!("{seed} {}", leaf.path).as_bytes())
}

/// Sets those of the leaves that fit with what is there, and counts them.
fn add_valid(specs: &mut Value, leaves: &[&Leaf], seed: u8, cases: &Cases) -> usize {
    let with_all = leaves.iter().fold(specs.clone(), |specs, leaf| {
        let mut variants = cases.variants(leaf, &cases.prepared(specs, leaf));
        variants.swap_remove(usize::from(dice(seed, leaf)[31]) % variants.len())
    });
    if Build::of(&with_all).is_ok() {
        *specs = with_all;
        return leaves.len();
    }
    match leaves.split_at(leaves.len() / 2) {
        ([], _) => 0,
        (left, right) => add_valid(specs, left, seed, cases) + add_valid(specs, right, seed, cases),
    }
}

/// In Terraform's JSON syntax.
fn configuration(clusters: &[Value], spelling: Spelling) -> Value {
    let (mut resources, mut revisions) = (json!({}), json!({}));
    for (number, specs) in clusters.iter().enumerate() {
        for (name, spec) in specs.as_object().unwrap() {
            let mut body = hcl(spec, schema::root_shape(name), spelling);
            let kind = if name == CLUSTER {
                body["name"] = format!("c{number}-{}", build::cluster_name(spec)).into();
                body["config_store"] = json!([]);
                if let (Some(version), Spelling::Other) =
                    (body["kubernetes_version"].as_str(), spelling)
                {
                    body["kubernetes_version"] = format!("v{version}").into();
                }
                "kops_cluster"
            } else {
                body["name"] = name.as_str().into();
                body["cluster_name"] = format!("${{kops_cluster.{CLUSTER}-{number}.id}}").into();
                body["image"] = Value::Null;
                "kops_instance_group"
            };
            let label = format!("{name}-{number}");
            revisions[&label] = format!("${{{kind}.{label}.revision}}").into();
            resources[kind][&label] = body;
        }
    }
    json!({ "resource": resources, "output": { "revisions": { "value": revisions } } })
}

fn hcl(value: &Value, shape: Shape, spelling: Spelling) -> Value {
    match (value, shape) {
        (_, Shape::Optional(inner)) => hcl(value, *inner, spelling),
        (Value::Array(items), Shape::List(item)) => {
            items.iter().map(|value| hcl(value, *item, spelling)).collect()
        }
        (_, Shape::Struct(fields)) => {
            let given = fields.iter().filter(|field| !value[field.json].is_null());
            given.map(|field| (field.name(), member(&value[field.json], field, spelling))).collect()
        }
        _ if spelling == Spelling::Plain => value.clone(),
        (Value::String(text), Shape::Duration) => format!("0h{text}").into(),
        (Value::String(text), Shape::Quantity) if text.parse::<u32>().is_ok() => {
            format!("{text}000m").into()
        }
        _ => value.clone(),
    }
}

fn member(value: &Value, field: &Field, spelling: Spelling) -> Value {
    match hcl(value, field.shape, spelling) {
        value if field.wrapped => json!({ "value": value }),
        Value::Object(entries) if field.pairs => {
            entries.into_iter().map(|(key, value)| json!({ "key": key, "value": value })).collect()
        }
        value => value,
    }
}
