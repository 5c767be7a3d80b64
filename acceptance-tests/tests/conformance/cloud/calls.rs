//! What a recording shows and Terraform does not: the tags of rules, and the placeholder records.

use std::fs;
use std::path::Path;

use serde_json::Value;
use terraform_provider_kops::resources::{Resource, Tags, canonical_dns_name};

use crate::compare;

pub fn check(recording: &Path, resources: &[Resource]) -> Vec<String> {
    let text = fs::read_to_string(recording).unwrap();
    let calls: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let parameters = |action: &'static str| {
        let named = move |call: &&Value| call["action"].as_str().unwrap().starts_with(action);
        calls.iter().filter(named).map(|call| &call["params"])
    };

    let rule_tags = |resource: &Resource| match resource {
        Resource::SecurityGroupRule(rule) => Some(format!("{:?}", rule.tags)),
        _ => None,
    };
    // A rule that a new security group already has is tagged afterwards.
    let is_rule = |it: &&Value| it["ResourceId.1"].as_str().unwrap().starts_with("sgr-");
    let added = parameters("AuthorizeSecurityGroup").map(|it| tags(it, "TagSpecification.1.Tag"));
    let found = parameters("CreateTags").filter(is_rule).map(|it| tags(it, "Tag"));
    let mut differences = compare::sets(
        "tags of a rule",
        added.chain(found).map(|tags| format!("{tags:?}")),
        resources.iter().filter_map(rule_tags),
    );

    let placeholder = |resource: &Resource| match resource {
        Resource::DnsPlaceholder(it) => {
            Some(format!("{} {} {} {}", it.name, it.ttl, it.record_type, it.value))
        }
        _ => None,
    };
    differences.extend(compare::sets(
        "placeholder record",
        parameters("ChangeResourceRecordSets").flat_map(created_records),
        resources.iter().filter_map(placeholder),
    ));
    differences
}

fn tags(parameters: &Value, list: &str) -> Tags {
    let part = |index: usize, part: &str| {
        parameters[format!("{list}.{index}.{part}")].as_str().map(str::to_owned)
    };
    (1..).map_while(|index| part(index, "Key").zip(part(index, "Value"))).collect()
}

fn created_records(parameters: &Value) -> Vec<String> {
    let changes = parameters["body"].as_str().unwrap().split("<Action>CREATE</Action>").skip(1);
    let record = |change: &str| {
        let [name, ttl, record_type, value] = ["Name", "TTL", "Type", "Value"].map(|element| {
            change.split_once(&format!("<{element}>")).unwrap().1.split('<').next().unwrap()
        });
        format!("{} {ttl} {record_type} {value}", canonical_dns_name(name))
    };
    changes.map(record).collect()
}
