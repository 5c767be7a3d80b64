//! Flannel, an overlay network.

use super::*;
use crate::spec::FlannelNetworkingSpec as Spec;

const NAME: &str = "flannel";
const NAMESPACE: &str = "kube-flannel";
const CONFIG: &str = "kube-flannel-cfg";
const CONFIG_DIRECTORY: &str = "/etc/kube-flannel/";
const PODS: [(&str, &str); 2] = [("tier", "node"), ("app", NAME)];

pub fn addon(model: &Model, spec: &Spec) -> Addon {
    let plugins = [
        json!({"type": "flannel", "delegate": {"hairpinMode": true, "isDefaultGateway": true}}),
        json!({"type": "portmap", "capabilities": {"portMappings": true}}),
    ];
    let network = json!({
        "Network": model.cluster.spec.networking.non_masquerade_cidr,
        "EnableNFTables": false,
        "Backend": {"Type": spec.backend.text_or("udp")},
    });
    let files = [
        ("cni-conf.json", cni_config("cbr0", "0.3.1", &plugins)),
        ("net-conf.json", format!("{network:#}")),
    ];
    let rules =
        [rule(CORE, "pods", "get"), rule(CORE, "nodes", READ), rule(CORE, "nodes/status", "patch")];
    Addon::network("networking.flannel", "k8s-1.25").pruned().labelled(
        [("k8s-app", NAME)],
        objects![
            namespace(NAMESPACE).label("pod-security.kubernetes.io/enforce", "privileged"),
            cluster_role(NAME, rules),
            cluster_role_binding(NAME, NAME, account_in(NAMESPACE, NAME)),
            service_account(NAME).namespace(NAMESPACE),
            config_map(CONFIG, files).namespace(NAMESPACE).labels(PODS),
            daemons(model, spec).namespace(NAMESPACE).labels(PODS),
        ],
    )
}

fn daemons(model: &Model, spec: &Spec) -> DaemonSet {
    let images = &model.release.networks;
    let copy = |name, image, from: &str, to: &str| {
        container(name, image).command(["cp"]).args(["-f", from, to])
    };
    let install_plugin = copy(
        "install-cni-plugin",
        images.flannel_plugin,
        "/flannel",
        &format!("{CNI_PROGRAMS}/flannel"),
    )
    .mount("cni-plugin", CNI_PROGRAMS);
    let (from, to) =
        (format!("{CONFIG_DIRECTORY}cni-conf.json"), format!("{CNI_CONFIGS}/10-flannel.conflist"));
    let install_config = copy("install-cni", images.flannel, &from, &to)
        .mount("cni", CNI_CONFIGS)
        .mount("flannel-cfg", CONFIG_DIRECTORY);
    let daemon = container("kube-flannel", images.flannel)
        .command(["/opt/bin/flanneld"])
        .fixed_args("--ip-masq --kube-subnet-mgr")
        .flag("iptables-resync", spec.iptables_resync_seconds.unwrap_or(5))
        .requests("100m", "50Mi")
        .security(
            security()
                .privileged(false)
                .add_capabilities("NET_ADMIN NET_RAW")
                .super_privileged(model.selinux()),
        )
        .env_from("POD_NAME", field("metadata.name"))
        .env_from("POD_NAMESPACE", field("metadata.namespace"))
        .env("EVENT_QUEUE_DEPTH", 5000)
        .env("CONT_WHEN_CACHE_NOT_READY", false)
        .mount("run", "/run/flannel")
        .mount("flannel-cfg", CONFIG_DIRECTORY)
        .mount("xtables-lock", XTABLES_LOCK);
    daemon_set("kube-flannel-ds", PODS)
        .require_nodes([nodes(OS, "In", "linux")])
        .host_network(true)
        .node_critical()
        .tolerations([tolerate("").effect("NoSchedule")])
        .service_account(NAME)
        .init_container(install_plugin)
        .init_container(install_config)
        .container(daemon)
        .volumes([
            host_path("run", "/run/flannel", ""),
            host_path("cni-plugin", CNI_PROGRAMS, ""),
            host_path("cni", CNI_CONFIGS, ""),
            config_map_volume("flannel-cfg", CONFIG),
            xtables_lock(),
        ])
}
