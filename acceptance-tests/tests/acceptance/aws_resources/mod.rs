//! What the provider makes, changes and removes in AWS.

mod changes;
mod leftovers;
mod ownership;

use std::collections::BTreeSet;

use acceptance_tests::{Inventory, Sandbox, Settings, WITHOUT_NODES, Workspace};
use anyhow::{Context, Result};
use serde_json::{Value, json};

const NAME: &str = "bank.example.com";

const PRIVATE_CLUSTER: &str = "
kubernetesVersion: 1.34.8
cloudProvider: aws
dnsZone: example.com
networkCIDR: 172.20.0.0/16
networking: {cilium: {}}
api: {loadBalancer: {class: Network, type: Public}}
kubernetesApiAccess: [10.0.0.0/8]
sshAccess: [10.0.0.0/8]
topology: {dns: {type: Public}}
subnets:
- {name: a, zone: us-east-1a, type: Private, cidr: 172.20.32.0/19}
- {name: utility-a, zone: us-east-1a, type: Utility, cidr: 172.20.0.0/22}
etcdClusters:
- {name: main, etcdMembers: [{name: a, instanceGroup: control-plane}]}
- {name: events, etcdMembers: [{name: a, instanceGroup: control-plane}]}
";

fn yaml(text: &str) -> Value {
    terraform_provider_kops::yaml::parse(text).expect("the test's YAML is valid")
}

/// As a JSON merge patch: `null` removes a key, and a list replaces the old one.
fn merge(target: &mut Value, patch: Value) {
    match (target, patch) {
        (Value::Object(target), Value::Object(patch)) => {
            for (key, value) in patch {
                merge(target.entry(&key).or_insert(Value::Null), value);
            }
            target.retain(|_, value| !value.is_null());
        }
        (target, patch) => *target = patch,
    }
}

/// A cluster's specs, by `cluster` and by the name of each group, and the folder that applies them.
struct Cluster {
    name: &'static str,
    specs: Value,
    workspace: Workspace,
}

impl Cluster {
    fn new(sandbox: &Sandbox, name: &'static str) -> Result<Self> {
        let group = |role| json!({ "role": role, "machineType": "t3.medium", "minSize": 1, "maxSize": 1, "subnets": ["a"] });
        let specs = json!({ "cluster": yaml(PRIVATE_CLUSTER), "control-plane": group("Master"), "nodes": group("Node") });
        let mut cluster = Self { name, specs, workspace: Workspace::new(sandbox)? };
        cluster.edit("{}")?;
        Ok(cluster)
    }

    fn edit(&mut self, patch: &str) -> Result<()> {
        merge(&mut self.specs, yaml(patch));
        let documents = self.specs.as_object().context("no specs")?.iter().map(|(name, spec)| {
            let (kind, name) = match name.as_str() {
                "cluster" => ("Cluster", self.name),
                "admin" => ("SSHCredential", "admin"),
                group => ("InstanceGroup", group),
            };
            let metadata = json!({ "name": name });
            json!({ "apiVersion": "kops.k8s.io/v1alpha2", "kind": kind, "metadata": metadata, "spec": spec }).to_string()
        });
        self.workspace.write_manifest(&Vec::from_iter(documents).join("\n---\n"), WITHOUT_NODES)
    }

    /// Applies a patch, expects the next plan to be empty, and returns the calls that wrote to AWS.
    fn change(&mut self, sandbox: &Sandbox, patch: &str) -> Result<BTreeSet<String>> {
        self.edit(patch)?;
        sandbox.take_calls()?;
        self.workspace.apply()?;
        let calls = sandbox.take_calls()?;
        self.workspace.expect_empty_plan()?;
        let writes =
            calls.iter().filter(|call| call.writes_outside_store() && call.error.is_none());
        Ok(writes.map(ToString::to_string).collect())
    }

    fn destroy(&self, sandbox: &Sandbox, leaving: &Inventory) -> Result<()> {
        self.workspace.destroy()?;
        sandbox.expect_inventory(leaving)
    }
}

/// An account that pages every list, and is slow to know what was just made.
fn awkward_account() -> Result<Sandbox> {
    Sandbox::with(Settings { page_size: Some(2), new_ids_lag: true, ..Settings::default() })
}

#[track_caller]
fn expect_among(writes: &BTreeSet<String>, actions: &str) {
    for action in actions.split_whitespace() {
        assert!(
            writes.iter().any(|write| write.ends_with(&format!(":{action}"))),
            "no {action} in {writes:?}"
        );
    }
}

/// The id of the EC2 resource with this `Name` tag.
fn id_of(sandbox: &Sandbox, resource_type: &str, name: &str) -> Result<String> {
    let filters = [("resource-type", resource_type), ("key", "Name"), ("value", name)];
    let filters = filters.map(|(name, value)| json!({ "Name": name, "Values": [value] }));
    let found = sandbox.aws("ec2:DescribeTags", json!({ "Filters": filters }))?;
    Ok(found["Tags"][0]["ResourceId"]
        .as_str()
        .with_context(|| format!("no {resource_type} {name}"))?
        .to_owned())
}

/// The id of `example.com`.
fn zone_id(sandbox: &Sandbox) -> Result<String> {
    let zones = sandbox.aws("route53:ListHostedZones", json!({}))?;
    let id = zones["HostedZones"][0]["Id"].as_str().context("no zone")?;
    Ok(id.trim_start_matches("/hostedzone/").to_owned())
}
