//! The Kubernetes side of a cluster whose nodes are simulated.

use anyhow::Result;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::server::Connection;

/// A change to one node, with the state of the cluster just after it.
#[derive(Clone, Debug, Deserialize)]
pub struct NodeEvent {
    /// Seconds since the sandbox started, on the same clock as calls.
    pub time: f64,
    /// `joined`, `cordoned`, `uncordoned` or `left`.
    pub event: String,
    /// The instance id.
    pub node: String,
    pub group: String,
    /// The kubelet's version, such as `v1.34.8`.
    pub version: String,
    /// Ready nodes in this node's group.
    pub ready: usize,
    /// Those of them that are not cordoned.
    pub schedulable: usize,
    /// The workload pods that were running on the node.
    pub pods: Vec<String>,
}

/// One cluster's nodes. See [`Settings::nodes`](crate::Settings::nodes).
pub struct Nodes<'a> {
    pub(crate) connection: &'a Connection,
    pub(crate) cluster: &'a str,
}

impl Nodes<'_> {
    /// The Node objects.
    pub fn list(&self) -> Result<Vec<Value>> {
        let mut list = self.kubernetes("GET", "/api/v1/nodes", Value::Null)?;
        Ok(serde_json::from_value(list["items"].take())?)
    }

    /// Any request to the API server, as an administrator. `PATCH` is a merge patch.
    pub fn kubernetes(&self, method: &str, path: &str, body: Value) -> Result<Value> {
        self.ask("kubernetes", json!({ "verb": method, "path": path, "body": body }))
    }

    pub fn history(&self) -> Result<Vec<NodeEvent>> {
        self.ask("node_history", json!({}))
    }

    /// Why each instance that has not joined is still waiting.
    pub fn waiting(&self) -> Result<Vec<String>> {
        self.ask("waiting_instances", json!({}))
    }

    /// Keeps pods named `<name>-<n>` running on the workers, in the namespace `default`. With
    /// `min_available`, they get a disruption budget. Call it again to change either number.
    pub fn run_workload(
        &self,
        name: &str,
        replicas: u32,
        min_available: Option<u32>,
    ) -> Result<()> {
        let workload =
            json!({ "name": name, "replicas": replicas, "min_available": min_available });
        self.ask("run_workload", workload)
    }

    /// Sets whether instances of this group can join from now on.
    pub fn allow_joining(&self, group: &str, allowed: bool) -> Result<()> {
        self.ask("allow_joining", json!({ "group": group, "allowed": allowed }))
    }

    /// Makes a node report Ready or NotReady.
    pub fn set_ready(&self, node: &str, ready: bool) -> Result<()> {
        self.ask("set_ready", json!({ "node": node, "ready": ready }))
    }

    fn ask<T: DeserializeOwned>(&self, method: &str, mut arguments: Value) -> Result<T> {
        arguments["cluster"] = self.cluster.into();
        self.connection.ask(method, arguments)
    }
}
