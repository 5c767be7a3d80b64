//! The AWS cloud controller manager, which initialises nodes and makes load balancers for services.

use super::LOCAL_API_SERVER;
use crate::addons::kit::*;
use crate::spec::CloudControllerManagerConfig;

const NAME: &str = "aws-cloud-controller-manager";
const ROLE: &str = "system:cloud-controller-manager";
const CLOUD_CONFIG: &str = "/etc/kubernetes/cloud.config";

pub fn addon(model: &Model) -> Option<Addon> {
    let config = model.cluster.spec.external_cloud_controller_manager.as_ref()?;
    let manager = container(NAME, &config.image)
        .pull_if_absent()
        .args(flags(config))
        .envs(LOCAL_API_SERVER)
        .requests(config.cpu_request.text_or("200m"), "")
        .mount_read_only("cloudconfig", CLOUD_CONFIG);
    // kOps spells this default out.
    let subject = account(NAME).with(|it| it.api_group = Some(String::new()));

    let pods = [("k8s-app", NAME)];
    let daemon_set = daemon_set(NAME, pods)
        .labels(pods)
        .strategy("RollingUpdate")
        .require_nodes([nodes_with(CONTROL_PLANE)])
        .tolerations([tolerate_no_schedule(UNINITIALIZED).value("true")])
        .tolerations([NOT_READY, CONTROL_PLANE, MASTER].map(tolerate_no_schedule))
        .host_files_under_selinux(model)
        .service_account(NAME)
        .host_network(true)
        .cluster_critical()
        .container(manager)
        .volumes([unchecked_host_path("cloudconfig", CLOUD_CONFIG)]);
    Some(Addon::new("aws-cloud-controller.addons.k8s.io", "k8s-1.18").objects(objects![
        daemon_set,
        service_account(NAME),
        role_binding(
            "cloud-controller-manager:apiserver-authentication-reader",
            "extension-apiserver-authentication-reader",
            subject.clone(),
        ),
        cluster_role(ROLE, rules()),
        cluster_role_binding(ROLE, ROLE, subject),
    ]))
}

/// What the spec sets, in order of name, and then the defaults for what it does not.
fn flags(config: &CloudControllerManagerConfig) -> Vec<String> {
    let election = config.leader_election.clone().unwrap_or_default();
    let mut flags = Vec::from_iter([
        flag("master", &config.master),
        flag("v", nonzero(config.log_level)),
        flag("cloud-provider", &config.cloud_provider),
        flag("cluster-name", &config.cluster_name),
        flag("allow-untagged-cloud", config.allow_untagged_cloud),
        flag("cluster-cidr", &config.cluster_cidr),
        flag("allocate-node-cidrs", config.allocate_node_cidrs),
        flag("configure-cloud-routes", config.configure_cloud_routes),
        flag("controllers", &config.controllers),
        flag("cidr-allocator-type", &config.cidr_allocator_type),
        flag("use-service-account-credentials", config.use_service_account_credentials),
        flag("enable-leader-migration", config.enable_leader_migration),
        flag("node-status-update-frequency", config.node_status_update_frequency),
        flag("concurrent-node-syncs", config.concurrent_node_syncs),
        flag("leader-elect", election.leader_elect),
        flag("leader-elect-lease-duration", election.leader_elect_lease_duration),
        flag("leader-elect-renew-deadline", election.leader_elect_renew_deadline_duration),
        flag("leader-elect-resource-lock", election.leader_elect_resource_lock),
        flag("leader-elect-resource-name", election.leader_elect_resource_name),
        flag("leader-elect-resource-namespace", election.leader_elect_resource_namespace),
        flag("leader-elect-retry-period", election.leader_elect_retry_period),
    ]);
    flags.sort();
    flags.extend([
        flag("v", (config.log_level == 0).then_some(2)),
        flag("cloud-provider", config.cloud_provider.is_empty().then_some("aws")),
        flag(
            "use-service-account-credentials",
            nonzero(config.use_service_account_credentials.is_none()),
        ),
        flag("cloud-config", CLOUD_CONFIG),
    ]);
    flags.into_iter().flatten().collect()
}

fn rules() -> Vec<PolicyRule> {
    vec![
        rule(CORE, "events", "create patch update"),
        rule(CORE, "nodes", "*"),
        rule(CORE, "nodes/status", "patch"),
        rule(CORE, "services", "list patch update watch"),
        rule(CORE, "services/status", "list patch update watch"),
        rule(CORE, "serviceaccounts", "create get"),
        rule(CORE, "persistentvolumes", "get list update watch"),
        rule(CORE, "endpoints", "create get list watch update"),
        rule("coordination.k8s.io", "leases", "create get list watch update"),
        rule(CORE, "secrets", "list watch"),
        rule(CORE, "serviceaccounts/token", "create")
            .only("node-controller service-controller route-controller"),
    ]
}
