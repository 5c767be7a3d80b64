//! Reads `aws.json`, and takes out what only Terraform or kOps's test doubles put there.

use serde_json::Value;

use super::{Block, name};

/// The fixtures' stores are in memory, so their policies put a made-up bucket before each path.
const PLACEHOLDER_BUCKETS: [&str; 2] = ["placeholder-read-bucket", "placeholder-write-bucket"];

/// `bucket` is that of the cluster's state store.
pub fn blocks(aws: &Value, bucket: &str) -> Vec<Block> {
    let kinds = aws.as_object().unwrap().iter().filter(|(kind, _)| *kind != "aws_s3_object");
    let of_kind = |(kind, blocks): (&String, &Value)| {
        let block = |attributes: &Value| {
            let mut attributes = attributes.clone();
            attributes.as_object_mut().unwrap().remove("user_data");
            rewrite(&mut attributes, &|text| resolved(aws, text));
            if kind == "aws_iam_role_policy" {
                name_real_buckets(&mut attributes["policy"]["Statement"], bucket);
            }
            (kind.clone(), attributes)
        };
        blocks.as_object().unwrap().values().map(block).collect::<Vec<_>>()
    };
    kinds.flat_map(of_kind).collect()
}

fn rewrite(value: &mut Value, edit: &dyn Fn(&str) -> Option<String>) {
    match value {
        Value::String(text) => *text = edit(text).unwrap_or_else(|| text.clone()),
        Value::Array(items) => items.iter_mut().for_each(|item| rewrite(item, edit)),
        Value::Object(members) => members.values_mut().for_each(|item| rewrite(item, edit)),
        _ => {}
    }
}

/// A reference becomes its target's type and name, and a computed subnet its form in the spec.
fn resolved(aws: &Value, text: &str) -> Option<String> {
    let Some(expression) = text.strip_prefix("${").and_then(|it| it.strip_suffix('}')) else {
        return Some(text.trim_start_matches("/hostedzone/").trim_end_matches('\n').to_owned());
    };
    if let Some(arguments) = expression.strip_prefix("cidrsubnet(") {
        let words: Vec<_> = arguments.trim_end_matches(')').split(' ').collect();
        return Some(format!("/{}#{:x}", words[1], words.last()?.parse::<u64>().ok()?));
    }
    match Vec::from_iter(expression.split('.'))[..] {
        [.., "latest_version"] => Some("$Latest".into()),
        [kind, label, _] => Some(format!("<{kind} {}>", name(&aws[kind][label])?)),
        _ => None,
    }
}

fn name_real_buckets(statements: &mut Value, bucket: &str) {
    rewrite(statements, &|arn| {
        let placeholder = PLACEHOLDER_BUCKETS.into_iter().find(|it| arn.contains(it))?;
        Some(arn.replace(&format!("{placeholder}/"), "").replace(placeholder, bucket))
    });
    // Both placeholders stood for one bucket, which is granted once.
    statements.as_array_mut().unwrap().dedup();
}
