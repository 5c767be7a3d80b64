//! The Amazon VPC network, which gives pods addresses of the VPC.

use super::*;
use crate::model::tags;
use crate::spec::AmazonVpcNetworkingSpec as Spec;

const NAME: &str = "aws-node";
const POD_LABELS: [(&str, &str); 3] = [
    ("k8s-app", NAME),
    ("app.kubernetes.io/name", NAME),
    ("app.kubernetes.io/instance", "aws-vpc-cni"),
];
const LOGS: &str = "/var/log/aws-routed-eni";
const SOCKETS: &str = "/var/run/aws-node";

const CONTROLLER_SETTINGS: [(&str, &str); 7] = [
    ("branch-eni-cooldown", "60"),
    ("enable-network-policy-controller", "false"),
    ("enable-windows-ipam", "false"),
    ("enable-windows-prefix-delegation", "false"),
    ("minimum-ip-target", "3"),
    ("warm-ip-target", "1"),
    ("warm-prefix-target", "0"),
];

/// The spec's `env` overrides these.
const DEFAULT_VARIABLES: [(&str, &str); 20] = [
    ("AWS_VPC_CNI_NODE_PORT_SUPPORT", "true"),
    ("AWS_VPC_ENI_MTU", "9001"),
    ("AWS_VPC_K8S_CNI_CONFIGURE_RPFILTER", "false"),
    ("AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG", "false"),
    ("AWS_VPC_K8S_CNI_EXTERNALSNAT", "false"),
    ("AWS_VPC_K8S_CNI_LOGLEVEL", "DEBUG"),
    ("AWS_VPC_K8S_CNI_LOG_FILE", "/host/var/log/aws-routed-eni/ipamd.log"),
    ("AWS_VPC_K8S_CNI_RANDOMIZESNAT", "prng"),
    ("AWS_VPC_K8S_CNI_VETHPREFIX", "eni"),
    ("AWS_VPC_K8S_PLUGIN_LOG_FILE", "/var/log/aws-routed-eni/plugin.log"),
    ("AWS_VPC_K8S_PLUGIN_LOG_LEVEL", "DEBUG"),
    ("DISABLE_INTROSPECTION", "false"),
    ("DISABLE_METRICS", "false"),
    ("DISABLE_NETWORK_RESOURCE_PROVISIONING", "false"),
    ("ENABLE_POD_ENI", "false"),
    ("ENABLE_PREFIX_DELEGATION", "false"),
    ("ENABLE_SUBNET_DISCOVERY", "true"),
    ("NETWORK_POLICY_ENFORCING_MODE", "standard"),
    ("WARM_ENI_TARGET", "1"),
    ("WARM_PREFIX_TARGET", "1"),
];

pub fn addon(model: &Model, spec: &Spec) -> Addon {
    let release = &model.release.networks.amazon_vpc;
    let variables = variables(model, spec);
    let annotates_pods = variables.get("ANNOTATE_POD_IP").text().is_some();
    let labels = POD_LABELS.into_iter().chain([("app.kubernetes.io/version", release.version)]);
    let addon = Addon::network("networking.amazon-vpc-routed-eni", "k8s-1.16").rolls(Roll::All);
    addon.crds(release.crds).labelled(
        labels,
        objects![
            service_account(NAME),
            config_map("amazon-vpc-cni", CONTROLLER_SETTINGS),
            cluster_role(NAME, rules(annotates_pods)),
            cluster_role_binding(NAME, NAME, account(NAME)),
            daemons(model, spec, variables),
        ],
    )
}

fn variables(model: &Model, spec: &Spec) -> Map<String> {
    let (cluster, ipv6) = (model.cluster.name(), model.cluster.is_ipv6_only());
    let mut variables = DEFAULT_VARIABLES.into_map();
    variables
        .extend(spec.env.iter().map(|variable| (variable.name.clone(), variable.value.clone())));
    variables.extend([("ENABLE_IPv4", !ipv6), ("ENABLE_IPv6", ipv6)].into_map());
    if ipv6 {
        variables
            .extend([("ENABLE_PREFIX_DELEGATION", "true"), ("WARM_PREFIX_TARGET", "1")].into_map());
    }
    // Deleting the cluster finds its network interfaces by these tags.
    let tags = json!({tags::CLUSTER: cluster, tags::ownership_key(cluster): "owned"});
    variables.insert("ADDITIONAL_ENI_TAGS".into(), tags.to_string());
    variables
}

fn rules(annotates_pods: bool) -> Vec<PolicyRule> {
    const POLICIES: &str = "networking.k8s.aws";
    const OBSERVE: &str = "list watch get";
    let discovery = PolicyRule {
        non_resource_urls: Some(vec![format!("/apis/{POLICIES}"), format!("/apis/{POLICIES}/*")]),
        verbs: words("get"),
        ..Default::default()
    };
    vec![
        rule("crd.k8s.amazonaws.com", "eniconfigs", OBSERVE),
        rule(CORE, "namespaces", OBSERVE),
        rule(CORE, "pods", if annotates_pods { "list watch get patch" } else { OBSERVE }),
        rule(CORE, "nodes", OBSERVE),
        rule("core events.k8s.io", "events", "create patch list"),
        rule(POLICIES, "policyendpoints clusterpolicyendpoints", READ),
        rule(POLICIES, "policyendpoints/status clusterpolicyendpoints/status", "get"),
        rule("vpcresources.k8s.aws", "cninodes", "get list watch patch"),
        discovery,
    ]
}

fn daemons(model: &Model, spec: &Spec, variables: Map<String>) -> DaemonSet {
    let release = &model.release.networks.amazon_vpc;
    let part = |name, image: &str, repository: &str, tag: &str| {
        container(name, image.text_or(format!("{}/{repository}:{tag}", release.registry)))
            .requests("25m", "")
            .mount("cni-bin-dir", &format!("/host{CNI_PROGRAMS}"))
    };
    let prepare =
        part("aws-vpc-cni-init", &spec.init_image, "amazon-k8s-cni-init", release.version)
            .pull_if_absent()
            .env("DISABLE_TCP_EARLY_DEMUX", false)
            .env("ENABLE_IPv6", model.cluster.is_ipv6_only())
            .security(privileged());
    let health = exec_probe(&[
        "/app/grpc-health-probe",
        "-addr=:50051",
        "-connect-timeout=5s",
        "-rpc-timeout=5s",
    ])
    .timeout(10);
    let daemon = part(NAME, &spec.image, "amazon-k8s-cni", release.version)
        .port("metrics", 61678, "")
        .liveness(health.clone().delay(60))
        .readiness(health.delay(1))
        .envs(variables)
        .env("VPC_CNI_VERSION", release.version)
        .env_from("MY_NODE_NAME", field_v1("spec.nodeName"))
        .env_from("MY_POD_NAME", field_v1("metadata.name"))
        .env("CLUSTER_NAME", model.cluster.name())
        .security(security().add_capabilities("NET_ADMIN NET_RAW"))
        .mount("cni-net-dir", &format!("/host{CNI_CONFIGS}"))
        .mount("log-dir", &format!("/host{LOGS}"))
        .mount("run-dir", SOCKETS)
        .mount("xtables-lock", XTABLES_LOCK);
    let repository = "amazon/aws-network-policy-agent";
    let policy_agent = part(
        "aws-eks-nodeagent",
        &spec.network_policy_agent_image,
        repository,
        release.policy_agent_version,
    )
    .pull_if_absent()
    .port("agentmetrics", 8162, "")
    .env_from("MY_NODE_NAME", field_v1("spec.nodeName"))
    .each(["ipv6", "network-policy", "cloudwatch-logs", "policy-event-logs"], |it, feature| {
        it.flag(&format!("enable-{feature}"), false)
    })
    .flag("log-file", format!("{LOGS}/network-policy-agent.log"))
    .fixed_args("--metrics-bind-addr=:8162 --health-probe-bind-addr=:8163")
    .flag("conntrack-cache-cleanup-period", 300)
    .flag("conntrack-cache-table-size", 524288)
    .flag("log-level", "debug")
    .security(privileged().add_capabilities("NET_ADMIN"))
    .mount("bpf-pin-path", BPF_FILESYSTEM)
    .mount("log-dir", LOGS)
    .mount("run-dir", SOCKETS);
    let supported = nodes(OS, "In", "linux").and("kubernetes.io/arch", "In", "amd64 arm64").and(
        COMPUTE_TYPE,
        "NotIn",
        "fargate hybrid auto",
    );
    daemon_set(NAME, [("k8s-app", NAME)])
        .strategy("RollingUpdate")
        .max_unavailable("10%")
        .pod_labels(POD_LABELS)
        .node_critical()
        .service_account(NAME)
        .host_network(true)
        .grace_period(10)
        .tolerations([tolerate("")])
        .host_files_under_selinux(model)
        .require_nodes([supported])
        .init_container(prepare)
        .container(daemon)
        .container(policy_agent)
        .volumes([
            host_path("bpf-pin-path", BPF_FILESYSTEM, ""),
            host_path("cni-bin-dir", CNI_PROGRAMS, ""),
            host_path("cni-net-dir", CNI_CONFIGS, ""),
            host_path("log-dir", LOGS, "DirectoryOrCreate"),
            host_path("run-dir", SOCKETS, "DirectoryOrCreate"),
            xtables_lock(),
        ])
}
