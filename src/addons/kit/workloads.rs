//! Deployments, daemon sets and the pods that they run.

use k8s_openapi::api::apps::v1::{
    DaemonSetSpec, DeploymentSpec, RollingUpdateDaemonSet, RollingUpdateDeployment,
};
use k8s_openapi::api::core::v1::{
    NodeAffinity, NodeSelectorTerm, PodAffinityTerm, PodAntiAffinity, PodSecurityContext, PodSpec,
    PodTemplateSpec, PreferredSchedulingTerm, Toleration, TopologySpreadConstraint, Volume,
    WeightedPodAffinityTerm,
};
use k8s_openapi::api::policy::v1::{PodDisruptionBudget, PodDisruptionBudgetSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use super::*;

/// The selector's labels are put on the pods too.
pub fn deployment(name: &str, selector: impl Pairs) -> Deployment {
    let labels = selector.into_map();
    let spec = DeploymentSpec { selector: matching(&labels), ..Default::default() };
    Deployment { spec, ..namespaced(name) }.pod_labels(labels)
}

/// The selector's labels are put on the pods too.
pub fn daemon_set(name: &str, selector: impl Pairs) -> DaemonSet {
    let labels = selector.into_map();
    let spec = DaemonSetSpec { selector: matching(&labels), ..Default::default() };
    DaemonSet { spec, ..namespaced(name) }.pod_labels(labels)
}

builder!(DeploymentBuilder for Deployment => |it| {
    replicas(count: i32) => it.spec.replicas = Some(count);
    history(revisions: i32) =>
        it.spec.revision_history_limit = Some(revisions);
    strategy(kind: &str) =>
        it.spec.strategy.get_or_insert_default().type_ = kind.text();
    max_surge(pods: impl NumberOrText) =>
        deployment_rolling(it).max_surge = Some(pods.int_or_string());
    max_unavailable(pods: impl NumberOrText) =>
        deployment_rolling(it).max_unavailable = Some(pods.int_or_string());
});

builder!(DaemonSetBuilder for DaemonSet => |it| {
    history(revisions: i32) =>
        it.spec.revision_history_limit = Some(revisions);
    strategy(kind: &str) =>
        it.spec.update_strategy.get_or_insert_default().type_ = kind.text();
    max_unavailable(pods: impl NumberOrText) =>
        daemon_set_rolling(it).max_unavailable = Some(pods.int_or_string());
});

fn deployment_rolling(deployment: &mut Deployment) -> &mut RollingUpdateDeployment {
    let strategy = deployment.spec.strategy.get_or_insert_default();
    strategy.rolling_update.get_or_insert_default()
}

fn daemon_set_rolling(daemon_set: &mut DaemonSet) -> &mut RollingUpdateDaemonSet {
    let strategy = daemon_set.spec.update_strategy.get_or_insert_default();
    strategy.rolling_update.get_or_insert_default()
}

/// The pod's side of a workload.
pub trait Workload: Sized {
    fn template(&mut self) -> &mut PodTemplateSpec;

    fn pod(mut self, change: impl FnOnce(&mut PodSpec)) -> Self {
        change(self.template().spec.get_or_insert_default());
        self
    }

    fn pod_labels(self, labels: impl Pairs) -> Self {
        self.with(|it| append(&mut pod_metadata(it).labels, labels.into_map()))
    }

    fn pod_annotations(self, annotations: impl Pairs) -> Self {
        self.with(|it| append(&mut pod_metadata(it).annotations, annotations.into_map()))
    }

    fn service_account(self, name: &str) -> Self {
        self.pod(|pod| pod.service_account_name = name.text())
    }

    /// Names the account in the field that `serviceAccountName` replaced.
    fn legacy_service_account(self, name: &str) -> Self {
        self.pod(|pod| pod.service_account = name.text())
    }

    fn priority(self, class: &str) -> Self {
        self.pod(|pod| pod.priority_class_name = class.text())
    }

    fn cluster_critical(self) -> Self {
        self.priority("system-cluster-critical")
    }

    fn node_critical(self) -> Self {
        self.priority("system-node-critical")
    }

    fn host_network(self, shared: bool) -> Self {
        self.pod(|pod| pod.host_network = Some(shared))
    }

    fn dns_policy(self, policy: &str) -> Self {
        self.pod(|pod| pod.dns_policy = policy.text())
    }

    fn grace_period(self, seconds: i64) -> Self {
        self.pod(|pod| pod.termination_grace_period_seconds = Some(seconds))
    }

    fn pod_security(self, context: PodSecurityContext) -> Self {
        self.pod(|pod| pod.security_context = Some(context))
    }

    /// Lets the whole pod use the host's files on nodes that enforce SELinux.
    fn host_files_under_selinux(self, model: &Model) -> Self {
        self.when(model.selinux(), |it| it.pod_security(pod_security().super_privileged(true)))
    }

    fn container(self, container: Container) -> Self {
        self.pod(|pod| pod.containers.push(container))
    }

    fn init_container(self, container: Container) -> Self {
        self.pod(|pod| append(&mut pod.init_containers, [container]))
    }

    fn volumes(self, volumes: impl IntoIterator<Item = Volume>) -> Self {
        self.pod(|pod| append(&mut pod.volumes, volumes))
    }

    fn tolerations(self, tolerations: impl IntoIterator<Item = Toleration>) -> Self {
        self.pod(|pod| append(&mut pod.tolerations, tolerations))
    }

    fn node_selector(self, labels: impl Pairs) -> Self {
        self.pod(|pod| append(&mut pod.node_selector, labels.into_map()))
    }

    fn linux_only(self) -> Self {
        self.node_selector([(OS, "linux")])
    }

    /// Runs only on nodes that match one of the terms.
    fn require_nodes(self, terms: impl IntoIterator<Item = NodeSelectorTerm>) -> Self {
        self.pod(|pod| {
            let required =
                &mut node_affinity(pod).required_during_scheduling_ignored_during_execution;
            required.get_or_insert_default().node_selector_terms.extend(terms);
        })
    }

    /// Runs only on control-plane nodes, under their present label or their former one.
    fn on_control_plane(self) -> Self {
        self.require_nodes([CONTROL_PLANE, MASTER].map(nodes_with))
    }

    fn prefer_nodes(self, weight: i32, preference: NodeSelectorTerm) -> Self {
        self.pod(|pod| {
            let terms =
                &mut node_affinity(pod).preferred_during_scheduling_ignored_during_execution;
            append(terms, [PreferredSchedulingTerm { weight, preference }]);
        })
    }

    fn require_apart(self, term: PodAffinityTerm) -> Self {
        self.pod(|pod| {
            append(
                &mut anti_affinity(pod).required_during_scheduling_ignored_during_execution,
                [term],
            )
        })
    }

    fn prefer_apart(self, weight: i32, pod_affinity_term: PodAffinityTerm) -> Self {
        self.pod(|pod| {
            let terms =
                &mut anti_affinity(pod).preferred_during_scheduling_ignored_during_execution;
            append(terms, [WeightedPodAffinityTerm { weight, pod_affinity_term }]);
        })
    }

    fn spread(self, constraints: impl IntoIterator<Item = TopologySpreadConstraint>) -> Self {
        self.pod(|pod| append(&mut pod.topology_spread_constraints, constraints))
    }

    /// Across zones where possible, and always across hosts.
    fn spread_out(self, pods: impl Pairs) -> Self {
        let pods = pods.into_map();
        self.spread([
            spread(ZONE, "ScheduleAnyway", &pods),
            spread(HOSTNAME, "DoNotSchedule", &pods),
        ])
    }
}

impl Workload for Deployment {
    fn template(&mut self) -> &mut PodTemplateSpec {
        &mut self.spec.template
    }
}

impl Workload for DaemonSet {
    fn template(&mut self) -> &mut PodTemplateSpec {
        &mut self.spec.template
    }
}

fn pod_metadata(workload: &mut impl Workload) -> &mut ObjectMeta {
    workload.template().metadata.get_or_insert_default()
}

fn node_affinity(pod: &mut PodSpec) -> &mut NodeAffinity {
    pod.affinity.get_or_insert_default().node_affinity.get_or_insert_default()
}

fn anti_affinity(pod: &mut PodSpec) -> &mut PodAntiAffinity {
    pod.affinity.get_or_insert_default().pod_anti_affinity.get_or_insert_default()
}

pub fn disruption_budget(
    name: &str,
    pods: impl Pairs,
    max_unavailable: impl NumberOrText,
) -> PodDisruptionBudget {
    let spec = PodDisruptionBudgetSpec {
        selector: Some(matching(pods)),
        max_unavailable: Some(max_unavailable.int_or_string()),
        ..Default::default()
    };
    PodDisruptionBudget { spec: Some(spec), ..namespaced(name) }
}
