//! The conversion, against tables that were drawn from kOps's own types.

use std::fs;

use acceptance_tests::reference;
use serde_json::{Value, json};
use terraform_provider_kops::problem::{Path, Problem};
use terraform_provider_kops::spec::shape::OTHER_CLOUD;
use terraform_provider_kops::spec::v1alpha2;

fn rows(table: &str) -> Vec<Vec<String>> {
    let text = reference(table).map(|file| fs::read_to_string(file).unwrap()).unwrap_or_default();
    text.lines().skip(1).map(|line| line.split('\t').map(String::from).collect()).collect()
}

/// Values of a type. One of them must suit any field of it.
fn samples(kind: &str) -> Vec<Value> {
    let inner = |outer| kind.strip_prefix(outer)?.strip_suffix(')').map(samples);
    if let Some(items) = inner("list(") {
        return items.into_iter().map(|item| json!([item])).collect();
    }
    if let Some(values) = inner("map(") {
        return values.into_iter().map(|value| json!({"key": value})).collect();
    }
    match kind {
        "bool" => vec![true.into()],
        "object" => vec![json!({})],
        "quantity" => vec!["1Gi".into()],
        "string" => {
            ["1m0s", "a=b", "aws", "Node", "Public", "Network", "Karpenter"].map(Value::from).into()
        }
        _ => vec![7.into()],
    }
}

/// What stands at `path` after a document with `value` there has been read and written.
fn round_trip(kind: &str, path: &str, value: &Value) -> Result<Value, Problem> {
    let spec = if kind == "Cluster" { json!({}) } else { json!({"role": "Node"}) };
    let mut document =
        json!({"apiVersion": v1alpha2::API_VERSION, "kind": kind, "metadata": {}, "spec": spec});
    let mut slot = &mut document;
    for key in path.split('.') {
        slot = &mut slot[key.trim_end_matches("[]")];
        if key.ends_with("[]") {
            *slot = json!([{}]);
            slot = &mut slot[0];
        }
    }
    *slot = value.clone();
    let written = match kind {
        "Cluster" => v1alpha2::write_cluster(&v1alpha2::read_cluster(&document)?),
        _ => v1alpha2::write_group(&v1alpha2::read_group(&document)?),
    };
    let pointer = format!("/{}", path.replace("[]", ".0").replace('.', "/"));
    Ok(written.pointer(&pointer).cloned().unwrap_or_default())
}

#[test]
fn every_key_is_kept_if_kops_reads_it() {
    let is_wrong = |row: &Vec<String>| {
        let [kind, path, type_name, read_by_kops] = &row[..] else { panic!("{row:?}") };
        !samples(type_name).iter().any(|value| match round_trip(kind, path, value) {
            Ok(written) if read_by_kops == "true" => written == *value,
            Ok(written) => written.is_null(),
            Err(problem) => problem.message == OTHER_CLOUD,
        })
    };
    let wrong: Vec<_> = rows("hcl/v1alpha2-1.36.tsv").into_iter().filter(is_wrong).collect();
    assert!(wrong.is_empty(), "{wrong:?}");
}

#[test]
fn every_attribute_has_the_place_that_kops_gives_it() {
    let misplaced = |row: &Vec<String>| {
        let [attribute, versions, _, kind, wanted, _, status, on_aws, ..] = &row[..] else {
            panic!("{row:?}")
        };
        let (_, attribute) = attribute.strip_prefix("resource.")?.split_once('.')?;
        let applies = versions.ends_with("v1.36.2") && status == "mapped" && on_aws == "true";
        if !applies || !wanted.starts_with("spec.") {
            return None;
        }
        let convert = if kind == "Cluster" { v1alpha2::cluster_path } else { v1alpha2::group_path };
        // An attribute's name does not show where its lists are, so each step is tried as one.
        let path = attribute.split('.').fold(Path::default(), |path, name| {
            let (plain, item) = (path.field(name), path.field(name).index(0));
            let place = convert(&item).to_string().replace("[0]", "[]");
            if place.ends_with("[]") && wanted.starts_with(&place) { item } else { plain }
        });
        let ours = convert(&path).to_string().replace("[0]", "[]");
        // HCL spells some values as blocks of `key` and `value`.
        let same = ["", ".key", ".value"].iter().any(|part| ours == format!("{wanted}{part}"));
        (!same).then(|| format!("{attribute}: kOps has {wanted}, we have {ours}"))
    };
    let wrong: Vec<_> = rows("hcl/hcl-to-v1alpha2.tsv").iter().filter_map(misplaced).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}
