//! The add-ons that a cluster gets only if it asks for them.

mod api_services;
mod cert_manager;
mod certificates;
mod cluster_autoscaler;
mod external_dns;
mod iam_authenticator;
mod karpenter;
mod kopeio_authentication;
mod kube_dns;
mod load_balancer_controller;
mod metrics_server;
mod node_local_dns;
mod node_problem_detector;
mod pod_identity_webhook;
mod runtimes;
mod snapshot_controller;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;

use super::kit::*;

const NAME_LABEL: &str = "app.kubernetes.io/name";
const INSTANCE_LABEL: &str = "app.kubernetes.io/instance";
const COMPONENT_LABEL: &str = "app.kubernetes.io/component";
const VERSION_LABEL: &str = "app.kubernetes.io/version";
const CLUSTER_SERVICE: (&str, &str) = ("kubernetes.io/cluster-service", "true");
const AUTHENTICATION: [(&str, &str); 1] = [("role.kubernetes.io/authentication", "1")];

pub fn addons(model: &Model, karpenter_scripts: &Map<String>) -> Result<Vec<Addon>, Problem> {
    let addons = [
        kube_dns::addon(model),
        external_dns::addon(model),
        node_local_dns::addon(model),
        cluster_autoscaler::addon(model),
        metrics_server::addon(model),
        cert_manager::addon(model),
        node_problem_detector::addon(model),
        runtimes::nvidia(model),
        runtimes::gvisor(model),
        load_balancer_controller::addon(model),
        pod_identity_webhook::addon(model),
        kopeio_authentication::addon(model),
        iam_authenticator::addon(model),
        snapshot_controller::addon(model),
        karpenter::addon(model, karpenter_scripts).transpose()?,
    ];
    Ok(addons.into_iter().flatten().collect())
}

/// Requires a control-plane node and tolerates its taints.
fn confined_to_control_plane<T: Workload>(workload: T) -> T {
    workload.on_control_plane().tolerations([tolerate(CONTROL_PLANE), tolerate(MASTER)])
}

/// Reaches the IAM role of a control-plane node over the host's network. A second pod would find
/// its ports taken there, so updates do not surge.
fn borrowing_control_plane_role(workload: Deployment) -> Deployment {
    confined_to_control_plane(workload).host_network(true).strategy("RollingUpdate").max_surge(0)
}

/// The labels that kOps keeps from a vendor's Helm chart.
fn chart_labels(chart: &str, chart_version: &str, app_version: &str) -> Map<String> {
    let versioned = format!("{chart}-{chart_version}");
    [
        (NAME_LABEL, chart),
        (INSTANCE_LABEL, chart),
        (VERSION_LABEL, app_version),
        ("helm.sh/chart", &versioned),
    ]
    .into_map()
}

/// The labels that add a cluster role's rules to these built-in roles.
fn aggregated_to(roles: &str) -> Map<String> {
    let label = |role| (format!("rbac.authorization.k8s.io/aggregate-to-{role}"), true);
    words(roles).into_iter().map(label).into_map()
}

/// Selects by several expressions, each as for [`matching_expression`].
fn matching_all<const N: usize>(expressions: [(&str, &str, &str); N]) -> LabelSelector {
    let selectors =
        expressions.map(|(key, operator, values)| matching_expression(key, operator, values));
    let requirements = selectors.into_iter().filter_map(|it| it.match_expressions).flatten();
    LabelSelector { match_expressions: Some(requirements.collect()), match_labels: None }
}
