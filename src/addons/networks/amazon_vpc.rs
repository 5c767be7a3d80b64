//! Amazon's VPC CNI, which gives pods addresses of the VPC.

use super::*;
use crate::model::tags;
use crate::spec::AmazonVpcNetworkingSpec;

const NAME: &str = "aws-node";
const REGISTRY: &str = "602401143452.dkr.ecr.us-west-2.amazonaws.com";
const POD_LABELS: [(&str, &str); 3] = [
    ("app.kubernetes.io/name", NAME),
    ("app.kubernetes.io/instance", "aws-vpc-cni"),
    ("k8s-app", NAME),
];
const PLUGINS: &str = "/host/opt/cni/bin";
const LOGS: &str = "/var/log/aws-routed-eni";
const STATE: &str = "/var/run/aws-node";
const LOCK: &str = "/run/xtables.lock";

/// The user's `env` overrides these.
const DEFAULTS: [(&str, &str); 20] = [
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

/// Read by Amazon's controllers outside the cluster.
const CONTROLLER_SETTINGS: [(&str, &str); 7] = [
    ("branch-eni-cooldown", "60"),
    ("enable-network-policy-controller", "false"),
    ("enable-windows-ipam", "false"),
    ("enable-windows-prefix-delegation", "false"),
    ("minimum-ip-target", "3"),
    ("warm-ip-target", "1"),
    ("warm-prefix-target", "0"),
];

pub fn addon(model: &Model) -> Option<Addon> {
    let config = model.cluster.spec.networking.amazon_vpc.as_ref()?;
    let release = &model.release.networks;
    let variables = variables(model, config);
    let annotates_pods = variables.get("ANNOTATE_POD_IP").is_some_and(|value| !value.is_empty());
    let addon = network("networking.amazon-vpc-routed-eni", "k8s-1.16")
        .rolls(Roll::All)
        .crds(release.amazon_vpc_crds);
    Some(addon.labelled(
        POD_LABELS.into_iter().chain([("app.kubernetes.io/version", release.amazon_vpc_version)]),
        objects![
            service_account(NAME),
            config_map("amazon-vpc-cni", CONTROLLER_SETTINGS),
            cluster_role(NAME, rules(annotates_pods)),
            cluster_role_binding(NAME, NAME, account(NAME)),
            agent(model, config, variables),
        ],
    ))
}

fn variables(model: &Model, config: &AmazonVpcNetworkingSpec) -> Map<String> {
    let (name, ipv6) = (model.cluster.name(), model.cluster.is_ipv6_only());
    let interface_tags = json!({tags::CLUSTER: name, tags::ownership_key(name): "owned"});
    let mut variables = DEFAULTS.into_map();
    variables.extend(config.env.iter().map(|it| (it.name.clone(), it.value.clone())));
    variables.extend([("ENABLE_IPv4", !ipv6), ("ENABLE_IPv6", ipv6)].into_map());
    variables.extend([("ADDITIONAL_ENI_TAGS", interface_tags)].into_map());
    if ipv6 {
        variables
            .extend([("ENABLE_PREFIX_DELEGATION", "true"), ("WARM_PREFIX_TARGET", "1")].into_map());
    }
    variables
}

fn rules(annotates_pods: bool) -> [PolicyRule; 9] {
    let (read, policies) = ("list watch get", "networking.k8s.aws");
    [
        rule("crd.k8s.amazonaws.com", "eniconfigs", read),
        rule(CORE, "namespaces", read),
        rule(CORE, "pods", if annotates_pods { "list watch get patch" } else { read }),
        rule(CORE, "nodes", read),
        rule("core events.k8s.io", "events", "create patch list"),
        rule(policies, "policyendpoints clusterpolicyendpoints", READ),
        rule(policies, "policyendpoints/status clusterpolicyendpoints/status", "get"),
        rule("vpcresources.k8s.aws", "cninodes", "get list watch patch"),
        PolicyRule {
            non_resource_urls: Some(vec![
                format!("/apis/{policies}"),
                format!("/apis/{policies}/*"),
            ]),
            verbs: words("get"),
            ..Default::default()
        },
    ]
}

fn agent(model: &Model, config: &AmazonVpcNetworkingSpec, variables: Map<String>) -> DaemonSet {
    let version = model.release.networks.amazon_vpc_version;
    let init_image = config.init_image.text_or(format!("{REGISTRY}/amazon-k8s-cni-init:{version}"));
    let init = container("aws-vpc-cni-init", init_image)
        .pull_if_absent()
        .env("DISABLE_TCP_EARLY_DEMUX", false)
        .env("ENABLE_IPv6", model.cluster.is_ipv6_only())
        .security(privileged())
        .requests("25m", "")
        .mount("cni-bin-dir", PLUGINS);
    let health = exec_probe(&[
        "/app/grpc-health-probe",
        "-addr=:50051",
        "-connect-timeout=5s",
        "-rpc-timeout=5s",
    ])
    .timeout(10);
    let addresses =
        container(NAME, config.image.text_or(format!("{REGISTRY}/amazon-k8s-cni:{version}")))
            .port("metrics", 61678, "")
            .liveness(health.clone().delay(60))
            .readiness(health.delay(1))
            .envs(variables)
            .env("VPC_CNI_VERSION", version)
            .env_from("MY_NODE_NAME", field_v1("spec.nodeName"))
            .env_from("MY_POD_NAME", field_v1("metadata.name"))
            .env("CLUSTER_NAME", model.cluster.name())
            .requests("25m", "")
            .security(security().add_capabilities("NET_ADMIN NET_RAW"))
            .mount("cni-bin-dir", PLUGINS)
            .mount("cni-net-dir", "/host/etc/cni/net.d")
            .mount("log-dir", &format!("/host{LOGS}"))
            .mount("run-dir", STATE)
            .mount("xtables-lock", LOCK);
    let instances = nodes(OS, "In", "linux").and("kubernetes.io/arch", "In", "amd64 arm64").and(
        "eks.amazonaws.com/compute-type",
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
        .require_nodes([instances])
        .when(model.selinux(), |it| it.pod_security(pod_security().super_privileged(true)))
        .init_container(init)
        .container(addresses)
        .container(policy_agent(model, config))
        .volumes([
            host_path("bpf-pin-path", "/sys/fs/bpf", ""),
            host_path("cni-bin-dir", "/opt/cni/bin", ""),
            host_path("cni-net-dir", "/etc/cni/net.d", ""),
            host_path("log-dir", LOGS, "DirectoryOrCreate"),
            host_path("run-dir", STATE, "DirectoryOrCreate"),
            host_path("xtables-lock", LOCK, "FileOrCreate"),
        ])
}

fn policy_agent(model: &Model, config: &AmazonVpcNetworkingSpec) -> Container {
    let version = model.release.networks.amazon_vpc_policy_agent_version;
    let default_image = format!("{REGISTRY}/amazon/aws-network-policy-agent:{version}");
    container("aws-eks-nodeagent", config.network_policy_agent_image.text_or(default_image))
        .pull_if_absent()
        .port("agentmetrics", 8162, "")
        .env_from("MY_NODE_NAME", field_v1("spec.nodeName"))
        .each(["ipv6", "network-policy", "cloudwatch-logs", "policy-event-logs"], |it, feature| {
            it.flag(&format!("enable-{feature}"), false)
        })
        .flag("log-file", format!("{LOGS}/network-policy-agent.log"))
        .flag("metrics-bind-addr", ":8162")
        .flag("health-probe-bind-addr", ":8163")
        .flag("conntrack-cache-cleanup-period", 300)
        .flag("conntrack-cache-table-size", 524_288)
        .flag("log-level", "debug")
        .requests("25m", "")
        .security(privileged().add_capabilities("NET_ADMIN"))
        .mount("cni-bin-dir", PLUGINS)
        .mount("bpf-pin-path", "/sys/fs/bpf")
        .mount("log-dir", LOGS)
        .mount("run-dir", STATE)
}
