//! How two node configurations differ, in the names that users write.

use serde_json::Value;

use super::nodeup::Config;
use crate::blueprint::meaning;
use crate::spec::SpecValue;
use crate::spec::shape::Shape;
use crate::yaml;

/// Settings that may hold secrets, or that users did not write. Only their names are shown.
const OPAQUE: [&str; 12] = [
    "assets",
    "authorities",
    "config_additions",
    "config_override",
    "egress_proxy",
    "env",
    "file_assets",
    "gossip",
    "hooks",
    "images",
    "keypair_ids",
    "encryption_config_secret_hash",
];
/// nodeup's own groupings, which the spec does not have.
const GROUPINGS: [&str; 2] = ["api_server", "control_plane"];
const LONGEST_VALUE: usize = 48;

/// Lines such as `kubelet.max_pods 110 -> 60`. A new Kubernetes version comes first, and stands
/// for the images and programs that follow from it.
pub fn config_changes(stored: &str, wanted: &str) -> Vec<String> {
    let (Ok(stored), Ok(wanted)) = (yaml::parse(stored), yaml::parse(wanted)) else {
        return Vec::new();
    };
    let mut changes = Vec::new();
    compare(&Config::SHAPE, "", &stored, &wanted, &mut changes);
    if let Some(position) =
        changes.iter().position(|change| change.starts_with("kubernetes_version"))
    {
        let upgrade = changes.remove(position);
        let version = upgrade.rsplit(' ').next().unwrap_or_default();
        changes.retain(|change| !change.ends_with(version) && change != "assets changed");
        changes.insert(0, upgrade);
    }
    changes
}

fn compare(shape: &Shape, path: &str, old: &Value, new: &Value, changes: &mut Vec<String>) {
    if meaning::same(old, new) {
        return;
    }
    match shape {
        Shape::Optional(inner) => compare(inner, path, old, new, changes),
        Shape::Struct(fields) if !fields.is_empty() => {
            for field in *fields {
                let (name, old, new) = (field.name(), &old[field.json], &new[field.json]);
                let path = match path {
                    "" if GROUPINGS.contains(&name) => String::new(),
                    "" => name.to_owned(),
                    _ => format!("{path}.{name}"),
                };
                if !OPAQUE.contains(&name) {
                    compare(&field.shape, &path, old, new, changes);
                } else if !meaning::same(old, new) {
                    changes.push(format!("{path} changed"));
                }
            }
        }
        _ => changes.push(match (shown(old), shown(new)) {
            (Some(old), Some(new)) => format!("{path} {old} -> {new}"),
            _ => format!("{path} changed"),
        }),
    }
}

fn shown(value: &Value) -> Option<String> {
    let text = match value {
        Value::Null => "(unset)".to_owned(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    (text.len() <= LONGEST_VALUE && !text.contains('\n')).then_some(text)
}
