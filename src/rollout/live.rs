//! Nodes and pods, kept current by watches and cut down to what validation reads.

use std::collections::BTreeMap;

use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt};
use k8s_openapi::api::core::v1 as core;
use kube::runtime::watcher::{self, Event};
use kube::{Client, ResourceExt};

use super::access::WATCH_SECONDS;

pub(super) const NEEDS_UPDATE: &str = "kops.k8s.io/needs-update";
pub(super) const UPDATE_TAINT: &str = "kops.k8s.io/scheduled-for-update";

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Node {
    pub name: String,
    pub ready: bool,
    pub cordoned: bool,
    pub tainted: bool,
    pub needs_update: bool,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Pod {
    pub node: String,
    /// Its `k8s-app` label, in `kube-system`.
    pub system_app: Option<String>,
    pub node_critical: bool,
    /// What is wrong with it, if it is critical.
    pub fault: Option<String>,
}

#[derive(Debug, Clone, Default)]
pub(super) struct View {
    /// By instance id.
    pub nodes: BTreeMap<String, Node>,
    /// By `namespace/name`; only those that validation has a use for.
    pub pods: BTreeMap<String, Pod>,
}

enum Change {
    Node(Event<(String, Option<Node>)>),
    Pod(Event<(String, Option<Pod>)>),
}

pub(super) struct Live {
    pub view: View,
    changes: BoxStream<'static, watcher::Result<Change>>,
    /// Where a listing under way collects, so that half of one is never judged.
    listed: View,
    lists_awaited: u8,
}

impl Live {
    pub async fn start(client: Client) -> watcher::Result<Self> {
        let config = watcher::Config::default().timeout(WATCH_SECONDS);
        let nodes = watcher::watcher(kube::Api::all(client.clone()), config.clone());
        let pods = watcher::watcher(kube::Api::all(client), config);
        let changes = stream::select(
            nodes.map_ok(|event| Change::Node(reduce(event, node))),
            pods.map_ok(|event| Change::Pod(reduce(event, pod))),
        );
        let mut live = Self {
            view: View::default(),
            changes: changes.boxed(),
            listed: View::default(),
            lists_awaited: 2,
        };
        while live.lists_awaited > 0 {
            live.changed().await?;
        }
        Ok(live)
    }

    /// Waits until the view differs. It can be dropped without losing a change.
    pub async fn changed(&mut self) -> watcher::Result<()> {
        while let Some(change) = self.changes.try_next().await? {
            let (view, listed, awaited) =
                (&mut self.view, &mut self.listed, &mut self.lists_awaited);
            let differs = match change {
                Change::Node(event) => record(event, &mut view.nodes, &mut listed.nodes, awaited),
                Change::Pod(event) => record(event, &mut view.pods, &mut listed.pods, awaited),
            };
            if differs {
                break;
            }
        }
        Ok(())
    }
}

fn reduce<K, T>(event: Event<K>, summary: fn(&K) -> T) -> Event<T> {
    match event {
        Event::Init => Event::Init,
        Event::InitApply(object) => Event::InitApply(summary(&object)),
        Event::InitDone => Event::InitDone,
        Event::Apply(object) => Event::Apply(summary(&object)),
        Event::Delete(object) => Event::Delete(summary(&object)),
    }
}

/// Says whether `view` changed.
fn record<T: Clone + PartialEq>(
    event: Event<(String, Option<T>)>,
    view: &mut BTreeMap<String, T>,
    listed: &mut BTreeMap<String, T>,
    lists_awaited: &mut u8,
) -> bool {
    match event {
        Event::Init => listed.clear(),
        Event::InitApply((key, summary)) => listed.extend(summary.map(|summary| (key, summary))),
        Event::InitDone => {
            *view = std::mem::take(listed);
            *lists_awaited = lists_awaited.saturating_sub(1);
            return true;
        }
        Event::Apply((key, Some(summary))) => {
            return view.insert(key, summary.clone()) != Some(summary);
        }
        Event::Apply((key, None)) | Event::Delete((key, _)) => return view.remove(&key).is_some(),
    }
    false
}

fn node(node: &core::Node) -> (String, Option<Node>) {
    let spec = node.spec.clone().unwrap_or_default();
    let conditions = node.status.iter().flat_map(|status| status.conditions.iter().flatten());
    let is =
        |kind: &str| conditions.clone().any(|found| found.type_ == kind && found.status == "True");
    let summary = Node {
        name: node.name_any(),
        // Until the cloud controller has given it an id, a node takes no ordinary pods.
        ready: is("Ready") && !is("NetworkUnavailable") && spec.provider_id.is_some(),
        cordoned: spec.unschedulable == Some(true),
        tainted: spec.taints.iter().flatten().any(|taint| taint.key == UPDATE_TAINT),
        needs_update: node.annotations().contains_key(NEEDS_UPDATE),
    };
    let instance = spec.provider_id.as_deref().and_then(|id| id.rsplit('/').next());
    (instance.unwrap_or(&summary.name).to_owned(), Some(summary))
}

fn pod(pod: &core::Pod) -> (String, Option<Pod>) {
    let namespace = pod.namespace().unwrap_or_default();
    let priority = pod.spec.as_ref().and_then(|spec| spec.priority_class_name.as_deref());
    let critical = priority
        .filter(|class| matches!(*class, "system-cluster-critical" | "system-node-critical"));
    let summary = Pod {
        node: pod.spec.as_ref().and_then(|spec| spec.node_name.clone()).unwrap_or_default(),
        system_app: pod.labels().get("k8s-app").filter(|_| namespace == "kube-system").cloned(),
        node_critical: critical == Some("system-node-critical"),
        fault: critical.and_then(|_| fault(pod.status.as_ref()?)),
    };
    let matters = summary.system_app.is_some() || summary.fault.is_some();
    (format!("{namespace}/{}", pod.name_any()), matters.then_some(summary))
}

fn fault(status: &core::PodStatus) -> Option<String> {
    let containers = status.container_statuses.iter().flatten();
    let unready: Vec<_> =
        containers.filter(|found| !found.ready).map(|found| found.name.as_str()).collect();
    match status.phase.as_deref() {
        Some("Succeeded") => None,
        Some("Pending") => Some("is pending".to_owned()),
        Some("Unknown") => Some("is in an unknown phase".to_owned()),
        _ => (!unready.is_empty()).then(|| format!("is not ready ({})", unready.join(", "))),
    }
}
