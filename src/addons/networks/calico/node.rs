//! The agent on each node: Felix, and BIRD where routes travel by BGP.

use super::*;

const RUN: &str = "/var/run/calico";
const STATE: &str = "/var/lib/calico";
const CNI_LOGS: &str = "/var/log/calico/cni";
const HOST_LOCAL_STATE: &str = "/var/lib/cni/networks";
const POLICY_SYNC: &str = "/var/run/nodeagent";

pub fn daemons(model: &Model, spec: &Spec) -> DaemonSet {
    let ipv4 = !model.cluster.is_ipv6_only();
    let step =
        |name, repository| calico_container(model, spec, name, repository).security(privileged());
    let upgrade_addresses = with_api_endpoint(step("upgrade-ipam", "cni"))
        .command(["/opt/cni/bin/calico-ipam", "-upgrade"])
        .env_from("KUBERNETES_NODE_NAME", field("spec.nodeName"))
        .env_from("CALICO_NETWORKING_BACKEND", config_map_key(CONFIG, "calico_backend"))
        .mount("host-local-net-dir", HOST_LOCAL_STATE)
        .mount("cni-bin-dir", &format!("/host{CNI_PROGRAMS}"));
    let install = with_api_endpoint(step("install-cni", "cni"))
        .command(["/opt/cni/bin/install"])
        .env("CNI_CONF_NAME", "10-calico.conflist")
        .env_from("CNI_NETWORK_CONFIG", config_map_key(CONFIG, "cni_network_config"))
        .env_from("KUBERNETES_NODE_NAME", field("spec.nodeName"))
        .env_from("CNI_MTU", config_map_key(CONFIG, "veth_mtu"))
        .env("SLEEP", false)
        .mount("cni-bin-dir", &format!("/host{CNI_PROGRAMS}"))
        .mount("cni-net-dir", &format!("/host{CNI_CONFIGS}"));
    let mount_filesystems = step("ebpf-bootstrap", "node")
        .command(["calico-node", "-init", "-best-effort"])
        .mounts(
            [mount("sys-fs", "/sys/fs"), mount("var-run-calico", RUN)]
                .map(|it| it.propagation("Bidirectional")),
        )
        .mount_read_only("nodeproc", "/nodeproc");
    daemon_set(NODE, app(NODE))
        .strategy("RollingUpdate")
        .max_unavailable(1)
        .linux_only()
        .host_network(true)
        .tolerations([
            tolerate("").effect("NoSchedule"),
            tolerate(CRITICAL_ADDONS_ONLY),
            tolerate("").effect("NoExecute"),
        ])
        .service_account(NODE)
        .pod_security(pod_security().seccomp("RuntimeDefault"))
        .grace_period(0)
        .node_critical()
        .when(ipv4, |it| it.init_container(upgrade_addresses))
        .init_container(install)
        .init_container(mount_filesystems)
        .container(agent(model, spec))
        .volumes([
            kernel_modules(),
            host_path("var-run-calico", RUN, "DirectoryOrCreate"),
            host_path("var-lib-calico", STATE, "DirectoryOrCreate"),
            xtables_lock(),
            host_path("sys-fs", "/sys/fs/", "DirectoryOrCreate"),
            host_path("bpffs", BPF_FILESYSTEM, "Directory"),
            host_path("nodeproc", "/proc", ""),
            host_path("cni-bin-dir", CNI_PROGRAMS, "DirectoryOrCreate"),
            host_path("cni-net-dir", CNI_CONFIGS, ""),
            host_path("cni-log-dir", CNI_LOGS, ""),
        ])
        .volumes(ipv4.then(|| host_path("host-local-net-dir", HOST_LOCAL_STATE, "")))
        .volumes([host_path("policysync", POLICY_SYNC, "DirectoryOrCreate")])
}

fn agent(model: &Model, spec: &Spec) -> Container {
    let bird = if model.cluster.is_ipv6_only() { "bird6" } else { "bird" };
    let health = |state| {
        let (felix, bird) = (format!("-felix-{state}"), format!("-{bird}-{state}"));
        let mut command = vec!["/bin/calico-node", &felix];
        command.extend(uses_bgp(spec).then_some(bird.as_str()));
        exec_probe(&command).period(10).timeout(10)
    };
    let agent = with_api_endpoint(calico_container(model, spec, NODE, "node"));
    felix(addressing(agent, model, spec), model, spec)
        .envs(model.proxy_variables())
        .security(privileged())
        .requests(spec.cpu_request.text_or(model.release.networks.calico_cpu_request), "")
        .pre_stop(&["/bin/calico-node", "-shutdown"])
        .liveness(health("live").delay(10).failures(6))
        .readiness(health("ready"))
        .when(spec.prometheus_metrics_enabled, |it| it.port("metrics", metrics_port(spec), "TCP"))
        .mounts([
            mount("cni-net-dir", &format!("/host{CNI_CONFIGS}")).read_only(false),
            mount("lib-modules", KERNEL_MODULES).read_only(true),
            mount("xtables-lock", XTABLES_LOCK).read_only(false),
            mount("var-run-calico", RUN).read_only(false),
            mount("var-lib-calico", STATE).read_only(false),
            mount("policysync", POLICY_SYNC),
            mount("bpffs", BPF_FILESYSTEM),
            mount("cni-log-dir", CNI_LOGS).read_only(true),
        ])
}

/// How the node finds its address and peers, and how pods' packets are wrapped.
fn addressing(agent: Container, model: &Model, spec: &Spec) -> Container {
    let ipv6 = model.cluster.is_ipv6_only();
    let or_none = |used: bool, value| if used { value } else { "none" };
    let pool_mode = |encapsulation: &str, mode: &str, default: &str| match spec.encapsulation_mode
        == encapsulation
    {
        true => mode.text_or(default),
        false => "Never".into(),
    };
    let pod_range =
        model.cluster.spec.kube_controller_manager.as_ref().map(|manager| &manager.cluster_cidr);
    agent
        .env("DATASTORE_TYPE", "kubernetes")
        .env_if_set("USE_POD_CIDR", nonzero(ipv6))
        .when(spec.typha_replicas != 0, |it| {
            it.env_from("FELIX_TYPHAK8SSERVICENAME", config_map_key(CONFIG, "typha_service_name"))
        })
        .env("WAIT_FOR_DATASTORE", true)
        .env_from("NODENAME", field("spec.nodeName"))
        .env_from("CALICO_NETWORKING_BACKEND", config_map_key(CONFIG, "calico_backend"))
        .env("CLUSTER_TYPE", "kops,bgp")
        .env("IP", or_none(!ipv6, "autodetect"))
        .env("IP6", or_none(ipv6, "autodetect"))
        .env(
            "IP_AUTODETECTION_METHOD",
            spec.ipv4_auto_detection_method.text_or(or_none(!ipv6, "first-found")),
        )
        .env(
            "IP6_AUTODETECTION_METHOD",
            spec.ipv6_auto_detection_method.text_or(or_none(ipv6, "first-found")),
        )
        .env("CALICO_IPV4POOL_IPIP", pool_mode("ipip", &spec.ip_ip_mode, "CrossSubnet"))
        .env("CALICO_IPV4POOL_VXLAN", pool_mode("vxlan", &spec.vxlan_mode, "CrossSubnet"))
        .env("CALICO_IPV6POOL_VXLAN", pool_mode("vxlan", &spec.vxlan_mode, "Never"))
        .each(["IPINIP", "VXLAN", "WIREGUARD"], |it, tunnel| {
            it.env_from(&format!("FELIX_{tunnel}MTU"), config_map_key(CONFIG, "veth_mtu"))
        })
        .when(ipv6, |it| it.env("CALICO_ROUTER_ID", "hash").env("NO_DEFAULT_POOLS", true))
        .when(!ipv6, |it| it.env("CALICO_IPV4POOL_CIDR", pod_range.text_or("")))
}

fn felix(agent: Container, model: &Model, spec: &Spec) -> Container {
    let ipv6 = model.cluster.is_ipv6_only();
    let source_check =
        if ipv6 { "DoNothing".into() } else { spec.aws_src_dst_check.text_or("Disable") };
    agent
        .env("CALICO_DISABLE_FILE_LOGGING", true)
        .env("FELIX_DEFAULTENDPOINTTOHOSTACTION", "ACCEPT")
        .env("FELIX_IPV6SUPPORT", ipv6)
        .env("FELIX_HEALTHENABLED", true)
        .env("FELIX_AWSSRCDSTCHECK", source_check)
        .env("FELIX_BPFENABLED", spec.bpf_enabled)
        .env("FELIX_BPFEXTERNALSERVICEMODE", spec.bpf_external_service_mode.text_or("Tunnel"))
        .env(
            "FELIX_BPFKUBEPROXYIPTABLESCLEANUPENABLED",
            spec.bpf_kube_proxy_iptables_cleanup_enabled,
        )
        .env("FELIX_BPFLOGLEVEL", spec.bpf_log_level.text_or("Off"))
        .env("FELIX_CHAININSERTMODE", spec.chain_insert_mode.text_or("insert"))
        .env("FELIX_IPTABLESBACKEND", spec.iptables_backend.text_or("Auto"))
        .env_if_set("FELIX_NFTABLESMODE", &spec.nf_tables_mode)
        .env("FELIX_LOGSEVERITYSCREEN", spec.log_severity_screen.text_or("info"))
        .env("FELIX_PROMETHEUSMETRICSENABLED", spec.prometheus_metrics_enabled)
        .env("FELIX_PROMETHEUSMETRICSPORT", metrics_port(spec))
        .env("FELIX_PROMETHEUSGOMETRICSENABLED", spec.prometheus_go_metrics_enabled)
        .env("FELIX_PROMETHEUSPROCESSMETRICSENABLED", spec.prometheus_process_metrics_enabled)
        .env("FELIX_WIREGUARDENABLED", spec.wireguard_enabled.unwrap_or(false))
}

fn metrics_port(spec: &Spec) -> i32 {
    nonzero(spec.prometheus_metrics_port).unwrap_or(9091)
}
