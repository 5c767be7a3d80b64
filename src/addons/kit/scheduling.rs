//! Tolerations, affinities and spreading.

use k8s_openapi::api::core::v1::{
    NodeSelectorRequirement, NodeSelectorTerm, PodAffinityTerm, Toleration,
    TopologySpreadConstraint,
};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;

use super::*;

pub const CONTROL_PLANE: &str = "node-role.kubernetes.io/control-plane";
pub const MASTER: &str = "node-role.kubernetes.io/master";
pub const UNINITIALIZED: &str = "node.cloudprovider.kubernetes.io/uninitialized";
pub const NOT_READY: &str = "node.kubernetes.io/not-ready";
pub const CRITICAL_ADDONS_ONLY: &str = "CriticalAddonsOnly";
pub const HOSTNAME: &str = "kubernetes.io/hostname";
pub const ZONE: &str = "topology.kubernetes.io/zone";
pub const COMPUTE_TYPE: &str = "eks.amazonaws.com/compute-type";
pub const OS: &str = "kubernetes.io/os";

/// Tolerates the taint whatever its value. An empty key stands for every taint.
pub fn tolerate(key: &str) -> Toleration {
    Toleration { key: key.text(), operator: "Exists".text(), ..Default::default() }
}

/// Tolerates the `NoSchedule` taint that has this key and no value.
pub fn tolerate_no_schedule(key: &str) -> Toleration {
    Toleration { key: key.text(), ..Default::default() }.effect("NoSchedule")
}

builder!(TolerationBuilder for Toleration => |it| {
    effect(effect: &str) => it.effect = effect.text();
    value(value: &str) => it.value = value.text();
    seconds(seconds: i64) => it.toleration_seconds = Some(seconds);
});

/// A term that selects nodes by one label, such as `(OS, "In", "linux")`.
pub fn nodes(key: &str, operator: &str, values: &str) -> NodeSelectorTerm {
    NodeSelectorTerm::default().and(key, operator, values)
}

pub fn nodes_with(label: &str) -> NodeSelectorTerm {
    nodes(label, "Exists", "")
}

builder!(NodeTermBuilder for NodeSelectorTerm => |it| {
    and(key: &str, operator: &str, values: &str) =>
        append(&mut it.match_expressions, [NodeSelectorRequirement {
            key: key.into(),
            operator: operator.into(),
            values: nonzero(words(values)),
        }]);
});

/// The selected pods that share the value of the node label `topology`.
pub fn pods_in(topology: &str, pods: LabelSelector) -> PodAffinityTerm {
    PodAffinityTerm {
        topology_key: topology.into(),
        label_selector: Some(pods),
        ..Default::default()
    }
}

/// Keeps the pods' counts within one of each other. `otherwise` is `ScheduleAnyway` or `DoNotSchedule`.
pub fn spread(topology: &str, otherwise: &str, pods: impl Pairs) -> TopologySpreadConstraint {
    TopologySpreadConstraint {
        max_skew: 1,
        topology_key: topology.into(),
        when_unsatisfiable: otherwise.into(),
        label_selector: Some(matching(pods)),
        ..Default::default()
    }
}
