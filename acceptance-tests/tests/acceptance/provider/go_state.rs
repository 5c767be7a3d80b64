//! State as the Go providers write it, made from the schema of each of their layouts.

use std::fs;

use acceptance_tests::reference;
use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::*;

const OURS: &str = "terraform-kops/kops";
const ARCHIVED: &str = "eddycharly/kops";
const COPIED_KEY: &str = "the copied key of the CA";

/// A Go provider's schema: the path and type of each member.
struct Layout {
    members: Vec<(String, String)>,
    cluster_version: i64,
}

impl Layout {
    fn of(tag: &str, cluster_version: i64) -> Result<Option<Self>> {
        let Some(table) = reference(&format!("hcl/hcl-{tag}.tsv")) else { return Ok(None) };
        let member = |line: &str| {
            let mut columns = line.split('\t');
            Some((columns.next()?.to_owned(), columns.nth(1)?.to_owned()))
        };
        let members = fs::read_to_string(table)?.lines().filter_map(member).collect();
        Ok(Some(Self { members, cluster_version }))
    }

    /// Just this layout's members, with a zero for each that is unset.
    fn fill(&self, path: &str, body: &Value) -> Value {
        let own = self.members.iter().filter_map(|(member, kind)| {
            let name = member.strip_prefix(path)?.strip_prefix('.')?;
            (!name.contains('.')).then_some((member, name, kind.as_str()))
        });
        own.map(|(member, name, kind)| {
            let value = match (kind, &body[name]) {
                ("list" | "list,max=1", Value::Array(bodies)) => {
                    bodies.iter().map(|body| self.fill(member, body)).collect()
                }
                ("string", Value::String(_)) | ("bool", Value::Bool(_)) => body[name].clone(),
                ("string", _) => json!(""),
                ("bool", _) => json!(false),
                ("number", Value::Null) => json!(0),
                (_, Value::Null) if kind.starts_with("map") => json!({}),
                (_, Value::Null) => json!([]),
                (_, value) => value.clone(),
            };
            (name, value)
        })
        .collect()
    }

    /// Rewrites the workspace's state. `read_back` is what a Go provider's refresh adds to it.
    fn rewrite(
        &self,
        workspace: &Workspace,
        source: &str,
        read_back: impl Fn(&str, &mut Value),
    ) -> Result<()> {
        let mut state: Value = serde_json::from_str(&workspace.read("terraform.tfstate")?)?;
        for resource in state["resources"].as_array_mut().context("no resources")? {
            let kind = resource["type"].as_str().unwrap_or_default().to_owned();
            let version = match kind.as_str() {
                "kops_cluster" => self.cluster_version,
                "kops_instance_group" => 2 + i64::from(self.cluster_version == 6),
                "kops_cluster_updater" => 0,
                _ => continue,
            };
            resource["provider"] = format!("provider[\"registry.terraform.io/{source}\"]").into();
            let instance = &mut resource["instances"][0];
            let mut attributes = instance["attributes"].take();
            if kind == "kops_cluster" {
                attributes["secrets"] =
                    json!([{ "cluster_ca_cert": "certificate", "cluster_ca_key": COPIED_KEY }]);
                attributes["delete"] = json!([{}]);
            }
            read_back(&kind, &mut attributes);
            *instance = json!({
                "schema_version": version,
                "attributes": self.fill(&format!("resource.{kind}"), &attributes),
                "private": "bnVsbA==",
            });
        }
        workspace.write("terraform.tfstate", &state.to_string())
    }
}

fn config_base(kind: &str, attributes: &mut Value) {
    if kind == "kops_cluster" {
        let base = format!("s3://kops-state/{NAME}");
        attributes["config_store"] = json!([{ "base": base }]);
        attributes["config_base"] = base.into();
    }
}

/// Applies, and fails if that changes the store or leaves the CA's key in the state.
fn expect_switch(sandbox: &Sandbox, workspace: &Workspace) -> Result<()> {
    let before = sandbox.store(NAME)?;
    let plan = workspace.plan()?;
    assert_eq!(plan.changes(), [""; 0], "{}", plan.outcome.stdout);
    workspace.apply()?;
    assert_eq!(sandbox.store(NAME)?, before);
    assert!(!workspace.read("terraform.tfstate")?.contains(COPIED_KEY));
    Ok(())
}

#[test]
fn each_layout_loads_and_plans_no_change() -> Result<()> {
    for (tag, version, source, configuration) in [
        ("v1.25.3", 4, ARCHIVED, OLD_DIALECT),
        ("v1.25.4", 4, ARCHIVED, OLD_DIALECT),
        ("v1.31.1", 5, OURS, ATTRIBUTES),
        ("v1.36.2", 6, OURS, ATTRIBUTES),
    ] {
        let Some(layout) = Layout::of(tag, version)? else { return Ok(()) };
        let (sandbox, workspace) = applied(configuration)?;
        layout.rewrite(&workspace, source, config_base)?;
        if source == ARCHIVED {
            let replace = ["state", "replace-provider", "-auto-approve", ARCHIVED, OURS];
            workspace.run(&replace)?.succeeded()?;
        } else {
            // These providers always read the block back, so their users have to write it.
            add_to_cluster(&workspace, "config_store {}")?;
        }
        expect_switch(&sandbox, &workspace).context(tag)?;
    }
    Ok(())
}

#[test]
fn a_moved_block_takes_state_over_from_another_provider() -> Result<()> {
    let Some(layout) = Layout::of("v1.25.4", 4)? else { return Ok(()) };
    let (sandbox, workspace) = applied(OLD_DIALECT)?;
    layout.rewrite(&workspace, ARCHIVED, config_base)?;
    let state = workspace.read("terraform.tfstate")?;
    workspace.write("terraform.tfstate", &state.replace(r#""name":"this""#, r#""name":"old""#))?;
    workspace.edit(
        "terraform.tfstate",
        r#""name":"nodes","provider""#,
        r#""name":"old","provider""#,
    )?;
    let moved = |from, to| format!("moved {{\nfrom = {from}\nto = {to}\n}}\n");
    let moves = moved("kops_cluster.old", CLUSTER) + &moved("kops_instance_group.old", GROUP);
    workspace.write("moved.tf", &moves)?;
    // Terraform wants the old provider installed, though it asks only the new one to move.
    let plugins = workspace.path().with_file_name("plugins");
    let installed = format!("dev_overrides {{\n{ARCHIVED:?} = {plugins:?}");
    workspace.edit("../cli.tfrc", "dev_overrides {", &installed)?;

    expect_switch(&sandbox, &workspace)?;
    assert!(!workspace.read("terraform.tfstate")?.contains(ARCHIVED));
    Ok(())
}

#[test]
fn a_populated_group_and_an_old_updater_change_no_machine() -> Result<()> {
    let Some(layout) = Layout::of("v1.31.1", 5)? else { return Ok(()) };
    let (sandbox, workspace) = applied(&format!("{ATTRIBUTES}{WITH_UPDATER}"))?;
    let populated = "spec:\n  kubelet:\n    anonymousAuth: false\n    maxPods: 110\n    \
                     nodeLabels:\n      node-role.kubernetes.io/node: ''\n  manager: CloudGroup\n";
    edit_store(&sandbox, "instancegroup/nodes", "spec:\n", populated)?;
    layout.rewrite(&workspace, OURS, |kind, attributes| {
        config_base(kind, attributes);
        if attributes["name"] == "nodes" {
            let labels = json!({ "node-role.kubernetes.io/node": "" });
            let anonymous = json!([{ "value": false }]);
            attributes["kubelet"] =
                json!([{ "anonymous_auth": anonymous, "max_pods": 110, "node_labels": labels }]);
            attributes["manager"] = "CloudGroup".into();
        }
        attributes["provider_version"] = "1.31.1".into();
    })?;

    let changes = workspace.plan()?.changes();
    assert!(changes.iter().all(|change| change.starts_with("update ")), "{changes:?}");
    sandbox.take_calls()?;
    workspace.apply()?;
    assert!(!sandbox.take_calls()?.iter().any(|call| call.writes_outside_store()));
    workspace.expect_empty_plan().map(drop)
}

#[test]
fn a_false_that_the_go_provider_ignored_is_named_before_it_takes_effect() -> Result<()> {
    let Some(layout) = Layout::of("v1.36.2", 6)? else { return Ok(()) };
    let (_sandbox, workspace) = applied(ATTRIBUTES)?;
    let balancer =
        "load_balancer {\nclass = \"Classic\"\ntype = \"Public\"\nidle_timeout_seconds = 0\n}";
    add_to_cluster(&workspace, &format!("api {{\n{balancer}\n}}"))?;
    add_to_cluster(&workspace, "rolling_update {\ndrain_and_terminate = false\n}")?;
    assert!(!workspace.plan()?.outcome.says("were ignored"));

    layout.rewrite(&workspace, OURS, |kind, attributes| {
        config_base(kind, attributes);
        if kind == "kops_cluster" {
            attributes["rolling_update"] = json!([{}]);
        }
    })?;
    let plan = workspace.plan()?.outcome;
    let (_, warning) = plan.stdout.split_once("were ignored").context("no warning")?;
    assert!(warning.contains("rolling_update[0].drain_and_terminate"), "{warning}");
    assert!(!warning.contains("idle_timeout_seconds"), "{warning}");
    Ok(())
}
