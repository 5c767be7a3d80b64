//! Moving the work off a node.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use futures::{StreamExt, stream};
use k8s_openapi::api::core::v1::{Node, Pod, Taint};
use kube::api::{EvictParams, ListParams, Patch, PatchParams, WatchParams};
use kube::{Api, Client, ResourceExt};
use serde_json::json;
use tokio::time::{Instant, timeout, timeout_at};

use super::access::reason;
use super::live::{self, NEEDS_UPDATE, UPDATE_TAINT};
use super::{Error, Result, Rollout};
use crate::aws::fleet::ScalingGroup;
use crate::aws::instances;

/// Nothing that can be watched says when a disruption budget will allow another eviction.
const RETRY_EVERY: Duration = Duration::from_secs(1);
const EVICTIONS_AT_ONCE: usize = 16;
/// A target group's deregistration delay can be up to an hour.
const DEREGISTRATION_LIMIT: Duration = Duration::from_secs(3900);

impl Rollout<'_> {
    /// Steers new pods away from a node that is to go.
    pub(super) async fn taint(&self, name: &str, limit: Duration) -> Result<()> {
        self.persist(name, limit, |client| async move {
            let nodes = Api::<Node>::all(client);
            let node = nodes.get(name).await?;
            let mut taints = node.spec.and_then(|spec| spec.taints).unwrap_or_default();
            taints.retain(|taint| taint.key != UPDATE_TAINT);
            taints.push(Taint { key: UPDATE_TAINT.to_owned(), effect: "PreferNoSchedule".to_owned(), ..Taint::default() });
            // Taints are replaced as a whole, so the patch holds only against what was read.
            let patch = json!({"metadata": {"resourceVersion": node.metadata.resource_version}, "spec": {"taints": taints}});
            nodes.patch(name, &PatchParams::default(), &Patch::Merge(patch)).await.map(drop)
        })
        .await
    }

    pub(super) async fn cordon(&self, name: &str, limit: Duration) -> Result<()> {
        let patch = &Patch::Merge(json!({
            "metadata": {
                "labels": {"node.kubernetes.io/exclude-from-external-load-balancers": ""},
                // So that it is replaced even if the reason for this drain is withdrawn.
                "annotations": {NEEDS_UPDATE: ""},
            },
            "spec": {"unschedulable": true},
        }));
        self.persist(name, limit, |client| async move {
            Api::<Node>::all(client).patch(name, &PatchParams::default(), patch).await.map(drop)
        })
        .await
    }

    /// Repeats a change to a node until it is made, the node is gone, or `limit` has passed.
    async fn persist<Call>(
        &self,
        node: &str,
        limit: Duration,
        call: impl Fn(Client) -> Call,
    ) -> Result<()>
    where
        Call: Future<Output = kube::Result<()>>,
    {
        let deadline = Instant::now() + limit;
        loop {
            match call(self.api.client().await?).await {
                Ok(()) => return Ok(()),
                Err(kube::Error::Api(status)) if status.code == 404 => return Ok(()),
                Err(error) if Instant::now() >= deadline => {
                    let reasons = format!("- {}", self.api.failure(&error));
                    return Err(Error::Drain { node: node.to_owned(), timeout: limit, reasons });
                }
                Err(_) => self.pause(RETRY_EVERY).await?,
            }
        }
    }

    pub(super) async fn deregister(&self, group: &ScalingGroup, id: &str) -> Result<()> {
        let failed = |reason| Error::Deregister { instance: id.to_owned(), reason };
        let deadline = Instant::now() + DEREGISTRATION_LIMIT;
        let mut pause = Duration::ZERO;
        loop {
            let serving = instances::deregister(self.session, group, id).await;
            let serving = serving.map_err(|error| failed(error.to_string()))?.join(", ");
            if serving.is_empty() {
                return Ok(());
            } else if Instant::now() >= deadline {
                return Err(failed(format!(
                    "{serving} still sent it traffic after {DEREGISTRATION_LIMIT:?}"
                )));
            } else if pause.is_zero() {
                self.progress.step(format_args!("waiting for {id} to leave {serving}"));
            }
            self.pause(pause).await?;
            pause = (pause + RETRY_EVERY).min(RETRY_EVERY * 5);
        }
    }

    /// Evicts the node's pods, as their disruption budgets allow, and waits until they have ended.
    pub(super) async fn evict_all(&self, node: &live::Node, limit: Duration) -> Result<()> {
        let (node, is_ready) = (node.name.as_str(), node.ready);
        let mut eviction = Eviction {
            node,
            is_ready,
            owed: None,
            obstacles: vec![self.api.silence().to_string()],
        };
        let rounds = async {
            let mut reported = None;
            loop {
                match eviction.round(self.api.client().await?).await {
                    Ok(true) => return Ok(()),
                    Ok(false) => {}
                    Err(error) => {
                        eviction.obstacles = vec![self.api.failure(&error).to_string()];
                        tokio::time::sleep(RETRY_EVERY).await;
                    }
                }
                if let Some(first) =
                    eviction.obstacles.first().filter(|first| reported.as_ref() != Some(*first))
                {
                    self.progress.step(format_args!("draining {node}: {first}"));
                    reported = Some(first.clone());
                }
            }
        };
        let outcome = self.unless_stopped(timeout_at(Instant::now() + limit, rounds)).await?;
        outcome.unwrap_or_else(|_| {
            let reasons: Vec<_> =
                eviction.obstacles.iter().map(|text| format!("- {text}")).collect();
            Err(Error::Drain { node: node.to_owned(), timeout: limit, reasons: reasons.join("\n") })
        })
    }
}

struct Eviction<'a> {
    node: &'a str,
    /// A kubelet that is down never reports that a pod has ended.
    is_ready: bool,
    /// The pods first found, by uid. One that tolerates a cordon may come back, and is not chased.
    owed: Option<BTreeSet<String>>,
    obstacles: Vec<String>,
}

impl Eviction<'_> {
    /// Asks each pod to leave, and waits for a change. Says whether none was left.
    async fn round(&mut self, client: Client) -> kube::Result<bool> {
        let on_node = format!("spec.nodeName={}", self.node);
        let all = Api::<Pod>::all(client.clone());
        let listed = all.list(&ListParams::default().fields(&on_node)).await?;
        let version = listed.metadata.resource_version.unwrap_or_default();
        let movable = listed.items.into_iter().filter(is_movable);
        let mut pods: BTreeMap<_, _> =
            movable.map(|pod| (pod.uid().unwrap_or_default(), pod)).collect();
        let owed = self.owed.get_or_insert_with(|| pods.keys().cloned().collect());
        pods.retain(|uid, pod| {
            owed.contains(uid) && (self.is_ready || pod.metadata.deletion_timestamp.is_none())
        });
        if pods.is_empty() {
            return Ok(true);
        }

        let evictions: Vec<_> = pods.into_values().map(|pod| evict(client.clone(), pod)).collect();
        self.obstacles = stream::iter(evictions).buffered(EVICTIONS_AT_ONCE).collect().await;
        let mut changes =
            all.watch(&WatchParams::default().fields(&on_node).timeout(5), &version).await?.boxed();
        let _ = timeout(RETRY_EVERY, changes.next()).await;
        Ok(false)
    }
}

/// Static pods and those of daemon sets would only come back.
fn is_movable(pod: &Pod) -> bool {
    let of_daemon_set = pod
        .owner_references()
        .iter()
        .any(|owner| owner.kind == "DaemonSet" && owner.controller == Some(true));
    !of_daemon_set && !pod.annotations().contains_key("kubernetes.io/config.mirror")
}

/// Says why the pod may still be there.
async fn evict(client: Client, pod: Pod) -> String {
    let (namespace, name) = (pod.namespace().unwrap_or_default(), pod.name_any());
    if pod.metadata.deletion_timestamp.is_none()
        && let Err(error) =
            Api::<Pod>::namespaced(client, &namespace).evict(&name, &EvictParams::default()).await
    {
        return format!("pod {namespace}/{name} cannot be evicted: {}", reason(&error));
    }
    format!("pod {namespace}/{name} has not ended yet")
}
