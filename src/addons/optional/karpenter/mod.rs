//! Karpenter, which starts the instances of the groups that it manages.

mod groups;

use k8s_openapi::api::core::v1::{EnvVarSource, ResourceFieldSelector};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;

use super::*;
use crate::spec::KarpenterConfig;

const NAME: &str = "karpenter";
const GROUP: &str = "karpenter.sh";
const AWS_GROUP: &str = "karpenter.k8s.aws";
const CONTAINER: &str = "controller";
const PODS: [(&str, &str); 2] = [(INSTANCE_LABEL, NAME), (NAME_LABEL, NAME)];
const METRICS_PORT: i32 = 8080;
const HEALTH_PORT: i32 = 8081;
const USER: i64 = 65532;

/// `scripts` holds the boot script of each managed group.
pub fn addon(model: &Model, scripts: &Map<String>) -> Option<Result<Addon, Problem>> {
    let config = model.cluster.spec.karpenter.as_ref().filter(|config| config.enabled)?;
    let release = &model.release.optional_addons;
    let labels = chart_labels(NAME, release.karpenter_version, release.karpenter_version);
    let metrics = port("http-metrics", METRICS_PORT, "TCP").target("http-metrics");
    let own = objects![
        service(NAME, PODS, [metrics]).service_type("ClusterIP"),
        workload(model, config),
        disruption_budget(NAME, PODS, 1),
    ];
    let addon = Addon::new(GROUP, "k8s-1.19")
        .pruned_with(&[(AWS_GROUP, groups::NODE_CLASS), (GROUP, groups::NODE_POOL)])
        .crds(release.karpenter_crds)
        .labelled(labels, [permissions(), own].concat());
    let mut managed = model.groups.iter().filter(|group| group.is_karpenter_managed());
    Some(managed.try_fold(addon, |addon, group| {
        let script = scripts.get(group.name()).map_or("", String::as_str);
        Ok(addon.objects(vec![
            groups::node_class(model, group, script)?,
            groups::node_pool(model, group)?,
        ]))
    }))
}

fn permissions() -> Vec<Value> {
    let lease = |verbs| rule("coordination.k8s.io", "leases", verbs);
    let election = [
        lease("get watch"),
        lease("patch update").only("karpenter-leader-election"),
        lease("create"),
    ];
    let classes = [
        rule(AWS_GROUP, "ec2nodeclasses", READ),
        rule(AWS_GROUP, "ec2nodeclasses ec2nodeclasses/status", "patch update"),
    ];
    let pools = "nodepools nodepools/status nodeclaims nodeclaims/status";
    let manage = "get list watch create delete patch";
    let admin = [rule(GROUP, pools, manage), rule(AWS_GROUP, "ec2nodeclasses", manage)];
    let watched =
        "pods nodes persistentvolumes persistentvolumeclaims replicationcontrollers namespaces";
    let core = [
        rule(GROUP, &format!("{pools} nodeoverlays nodeoverlays/status"), READ),
        rule(CORE, watched, READ),
        rule("storage.k8s.io", "storageclasses csinodes volumeattachments", "get watch list"),
        rule("apps", "daemonsets deployments replicasets statefulsets", "list watch"),
        rule("policy", "poddisruptionbudgets", READ),
        rule(CORE, "events", READ),
        rule(GROUP, "nodeclaims nodeclaims/status", "create delete update patch"),
        rule(GROUP, "nodepools nodepools/status nodeoverlays/status", "update patch"),
        rule(CORE, "events", "create patch"),
        rule(CORE, "nodes", "patch delete update"),
        rule(CORE, "pods/eviction", "create"),
        rule(CORE, "pods", "delete"),
    ];
    let (dns_role, core_role) = ("karpenter-dns", "karpenter-core");
    objects![
        service_account(NAME).with(|it| it.automount_service_account_token = Some(false)),
        role(NAME, election),
        role(dns_role, [rule(CORE, "services", "get").only("kube-dns")]),
        cluster_role(NAME, classes),
        cluster_role("karpenter-admin", admin).labels(aggregated_to("admin")),
        cluster_role(core_role, core),
        role_binding(NAME, NAME, account(NAME)),
        role_binding(dns_role, dns_role, account(NAME)),
        cluster_role_binding(NAME, NAME, account(NAME)),
        cluster_role_binding(core_role, core_role, account(NAME)),
    ]
}

fn workload(model: &Model, config: &KarpenterConfig) -> Deployment {
    let not_its_own = nodes(OS, "In", "linux").and("karpenter.sh/nodepool", "DoesNotExist", "");
    deployment(NAME, PODS)
        .replicas(1)
        .history(10)
        .max_unavailable(1)
        .require_nodes([not_its_own.and(CONTROL_PLANE, "Exists", "")])
        .require_apart(pods_in(HOSTNAME, matching(PODS)))
        .spread([spread(ZONE, "ScheduleAnyway", PODS)])
        .tolerations([MASTER, CONTROL_PLANE, CRITICAL_ADDONS_ONLY].map(tolerate))
        .linux_only()
        .cluster_critical()
        .dns_policy(if model.cluster.is_ipv6_only() { "ClusterFirst" } else { "Default" })
        .pod_security(pod_security().fs_group(USER).seccomp("RuntimeDefault"))
        .service_account(NAME)
        .pod(|pod| {
            pod.automount_service_account_token = Some(true);
            pod.scheduler_name = "default-scheduler".text();
        })
        .container(controller(model, config))
}

fn controller(model: &Model, config: &KarpenterConfig) -> Container {
    let gates = config.feature_gates.text_or(model.release.optional_addons.karpenter_feature_gates);
    let identity = confined().privileged(false).read_only_root(true).non_root(true);
    container(CONTAINER, &config.image)
        .pull_if_absent()
        .env("FEATURE_GATES", gates)
        .env("KUBERNETES_MIN_VERSION", "1.19.0-0")
        .env("KARPENTER_SERVICE", NAME)
        .env("LOG_LEVEL", &config.log_level)
        .env("LOG_OUTPUT_PATHS", "stdout")
        .env("LOG_ERROR_OUTPUT_PATHS", "stderr")
        .env("METRICS_PORT", METRICS_PORT)
        .env("HEALTH_PROBE_PORT", HEALTH_PORT)
        .env_from("SYSTEM_NAMESPACE", field("metadata.namespace"))
        .env_from("CPU_REQUESTS", own_resource("requests.cpu", "1m"))
        .env_from("MEMORY_LIMIT", own_resource("limits.memory", "0"))
        .env("BATCH_MAX_DURATION", "10s")
        .env("BATCH_IDLE_DURATION", "1s")
        .env("PREFERENCE_POLICY", "Respect")
        .env("MIN_VALUES_POLICY", "Strict")
        .env("CLUSTER_NAME", model.cluster.name())
        .env("CLUSTER_ENDPOINT", format!("https://{}", model.cluster.api_internal_name()))
        .env("VM_MEMORY_OVERHEAD_PERCENT", "0.075")
        .env("RESERVED_ENIS", 0)
        .env("IGNORE_DRA_REQUESTS", true)
        .env("AMI_REFRESH_INTERVAL", "1m")
        .env("SUBNET_REFRESH_INTERVAL", "1m")
        .env("AWS_REGION", &model.facts.region)
        .port("http-metrics", METRICS_PORT, "TCP")
        .port("http", HEALTH_PORT, "TCP")
        .liveness(http_probe("/healthz", "http").delay(30).timeout(30))
        .readiness(http_probe("/readyz", "http").delay(5).timeout(30))
        .requests(config.cpu_request.text_or("500m"), config.memory_request.text_or("1Gi"))
        .limits("", config.memory_limit.text_or("1Gi"))
        .security(identity.user(USER).group(USER))
}

fn own_resource(resource: &str, divisor: &str) -> EnvVarSource {
    let selector = ResourceFieldSelector {
        container_name: CONTAINER.text(),
        divisor: Some(Quantity(divisor.into())),
        resource: resource.into(),
    };
    EnvVarSource { resource_field_ref: Some(selector), ..Default::default() }
}
