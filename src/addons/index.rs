//! `bootstrap-channel.yaml`, from which `channels` learns what to install and what has changed.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::{Value, json};

use super::addon::{Addon, Roll};
use super::kit::{Setting, nonzero, without_nulls};
use super::manifest::{ADDON_LABEL, MANAGED_BY_LABEL, group_and_kind};
use crate::pki::sha256;
use crate::release::Release;
use crate::yaml;

/// The order in which kOps lists add-ons.
const ORDER: &[&str] = &[
    "kops-controller.",
    "kube-dns.",
    "coredns.",
    "kubelet-api.",
    "leader-migration.",
    "limit-range.",
    "dns-controller.",
    "external-dns.",
    "nodelocaldns.",
    "cluster-autoscaler.",
    "metrics-server.",
    "certmanager.",
    "node-termination-handler.",
    "node-problem-detector.",
    "nvidia.",
    "gvisor.",
    "aws-load-balancer-controller.",
    "eks-pod-identity-webhook.",
    "storage-aws.",
    "networking.",
    "authentication.kope.",
    "authentication.aws",
    "aws-cloud-controller.",
    "aws-ebs-csi-driver.",
    "snapshot-controller.",
    "karpenter.",
];

/// Namespaces and custom resource definitions are absent, as deleting one deletes what it holds.
const PRUNED_KINDS: &[(&str, &str)] = &[
    ("", "ConfigMap"),
    ("", "Service"),
    ("", "ServiceAccount"),
    ("admissionregistration.k8s.io", "MutatingWebhookConfiguration"),
    ("admissionregistration.k8s.io", "ValidatingWebhookConfiguration"),
    ("apps", "DaemonSet"),
    ("apps", "Deployment"),
    ("apps", "StatefulSet"),
    ("policy", "PodDisruptionBudget"),
    ("rbac.authorization.k8s.io", "ClusterRole"),
    ("rbac.authorization.k8s.io", "ClusterRoleBinding"),
    ("rbac.authorization.k8s.io", "Role"),
    ("rbac.authorization.k8s.io", "RoleBinding"),
];

/// An entry, as it is read back.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Listed {
    pub name: String,
    pub manifest: String,
    pub manifest_hash: String,
    pub needs_rolling_update: Option<String>,
}

impl Listed {
    pub fn marks_every_node(&self) -> bool {
        self.needs_rolling_update.as_deref() == Some("all")
    }
}

/// An index that cannot be read lists nothing, and is about to be replaced.
pub fn listed_in(index: &str) -> Vec<Listed> {
    let index = yaml::parse(index).unwrap_or_default();
    Vec::deserialize(&index["spec"]["addons"]).unwrap_or_default()
}

pub fn position(name: &str) -> usize {
    ORDER.iter().position(|start| name.starts_with(start)).unwrap_or(ORDER.len())
}

pub fn document(entries: Vec<Value>) -> Value {
    json!({"kind": "Addons", "metadata": {"name": "bootstrap"}, "spec": {"addons": entries}})
}

/// `channels` applies the manifest again whenever its hash changes.
pub fn entry(release: &Release, addon: &Addon, objects: &[Value], text: &str) -> Value {
    let roll = addon.roll.map(|nodes| match nodes {
        Roll::ControlPlane => "control-plane",
        Roll::All => "all",
    });
    without_nulls(json!({
        "name": addon.name,
        "id": addon.id.text(),
        "version": release.system_addons.index_version,
        "manifest": addon.path(),
        "manifestHash": hex::encode(sha256(text.trim().as_bytes())),
        "selector": nonzero(addon.selector.clone()),
        "needsPKI": nonzero(addon.needs_pki),
        "needsRollingUpdate": roll,
        "prune": addon.prune.map(|kinds| pruning(addon.name, kinds, objects)),
    }))
}

/// Each kind is searched in the namespaces where the manifest has it, or else everywhere.
fn pruning(name: &str, more_kinds: &[(&str, &str)], objects: &[Value]) -> Value {
    let search = |&(group, kind): &(&str, &str)| {
        let of_kind = objects.iter().filter(|object| group_and_kind(object) == (group, kind));
        let namespaces: BTreeSet<_> =
            of_kind.filter_map(|object| object["metadata"]["namespace"].as_str()).collect();
        without_nulls(json!({
            "group": group.text(),
            "kind": kind,
            "namespaces": nonzero(namespaces),
            "labelSelector": format!("{ADDON_LABEL}={name},{MANAGED_BY_LABEL}=kops"),
        }))
    };
    let kinds: BTreeSet<_> = PRUNED_KINDS.iter().chain(more_kinds).collect();
    json!({"kinds": Value::from_iter(kinds.into_iter().map(search))})
}
