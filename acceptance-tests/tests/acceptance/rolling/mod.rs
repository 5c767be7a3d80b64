//! Day two, against the real Kubernetes API: replacing, upgrading and removing nodes.

mod addons;
mod removal;
mod replacement;
mod stops;
mod upgrade;

use std::collections::BTreeSet;

use acceptance_tests::{NodeEvent, Sandbox, Workspace};
use anyhow::Result;
use serde_json::{Value, json};

const CLUSTER: &str = "roll.example.com";

/// Applies `cluster.tf` with these variables over its defaults.
struct Cluster<'a> {
    sandbox: &'a Sandbox,
    workspace: Workspace,
    variables: Value,
}

impl<'a> Cluster<'a> {
    fn new(sandbox: &'a Sandbox, variables: Value) -> Result<Self> {
        let workspace = Workspace::new(sandbox)?;
        workspace.write("main.tf", include_str!("cluster.tf"))?;
        workspace.set_variables(&variables)?;
        Ok(Self { sandbox, workspace, variables })
    }

    fn built(sandbox: &'a Sandbox, variables: Value) -> Result<Self> {
        let cluster = Self::new(sandbox, variables)?;
        cluster.workspace.apply()?;
        Ok(cluster)
    }

    fn set(&mut self, name: &str, value: Value) -> Result<&Workspace> {
        self.variables[name] = value;
        self.workspace.set_variables(&self.variables)?;
        Ok(&self.workspace)
    }

    /// The ids of a group's instances that have not been terminated.
    fn instances(&self, group: &str) -> Result<BTreeSet<String>> {
        let filters = json!({"Filters": [
            {"Name": "tag:kops.k8s.io/instancegroup", "Values": [group]},
            {"Name": "instance-state-name", "Values": ["pending", "running", "stopped"]},
        ]});
        let reply = self.sandbox.aws("ec2:DescribeInstances", filters)?;
        let reservations = reply["Reservations"].as_array().into_iter().flatten();
        let instances =
            reservations.flat_map(|found| found["Instances"].as_array().into_iter().flatten());
        Ok(instances
            .filter_map(|instance| Some(instance["InstanceId"].as_str()?.to_owned()))
            .collect())
    }

    fn history(&self) -> Result<Vec<NodeEvent>> {
        self.sandbox.nodes(CLUSTER).history()
    }

    /// Runs `change`, and gives what happened to nodes meanwhile.
    fn events_of<T>(
        &mut self,
        change: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Vec<NodeEvent>> {
        let before = self.history()?.len();
        change(self)?;
        Ok(self.history()?.split_off(before))
    }

    fn pending(&self) -> Result<String> {
        let plan = self.workspace.plan()?.json;
        let changes = plan["resource_changes"].as_array().into_iter().flatten();
        let mut updaters = changes.filter(|change| change["type"] == "kops_cluster_updater");
        Ok(updaters
            .next()
            .map(|change| change["change"]["before"]["pending"].to_string())
            .unwrap_or_default())
    }
}

fn departures(events: &[NodeEvent]) -> Vec<&NodeEvent> {
    events.iter().filter(|event| event.event == "left").collect()
}
