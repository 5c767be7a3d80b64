//! Flannel, an overlay network.

use super::*;

const NAME: &str = "flannel";
const NAMESPACE: &str = "kube-flannel";
const CONFIG: &str = "kube-flannel-cfg";
const CONFIG_FOLDER: &str = "/etc/kube-flannel/";
const PODS: [(&str, &str); 2] = [("app", NAME), ("tier", "node")];

pub fn addon(model: &Model) -> Option<Addon> {
    let config = model.cluster.spec.networking.flannel.as_ref()?;
    let plugins = json!([
        {"type": NAME, "delegate": {"hairpinMode": true, "isDefaultGateway": true}},
        {"type": "portmap", "capabilities": {"portMappings": true}},
    ]);
    let overlay = json!({
        "Network": model.cluster.spec.networking.non_masquerade_cidr,
        "EnableNFTables": false,
        "Backend": {"Type": config.backend.text_or("udp")},
    });
    let files = [
        ("cni-conf.json", json!({"name": "cbr0", "cniVersion": "0.3.1", "plugins": plugins})),
        ("net-conf.json", overlay),
    ];
    let rules =
        [rule(CORE, "pods", "get"), rule(CORE, "nodes", READ), rule(CORE, "nodes/status", "patch")];
    Some(network("networking.flannel", "k8s-1.25").pruned().labelled(
        [("k8s-app", NAME)],
        objects![
            namespace(NAMESPACE).label("pod-security.kubernetes.io/enforce", "privileged"),
            cluster_role(NAME, rules),
            cluster_role_binding(NAME, NAME, account_in(NAMESPACE, NAME)),
            service_account(NAME).namespace(NAMESPACE),
            config_map(CONFIG, files).namespace(NAMESPACE).labels(PODS),
            agent(model, config.iptables_resync_seconds.unwrap_or(5)),
        ],
    ))
}

fn agent(model: &Model, resync_seconds: i32) -> DaemonSet {
    let release = &model.release.networks;
    let copy =
        |name, image, from: &str, to| container(name, image).command(["cp"]).args(["-f", from, to]);
    let install_plugin =
        copy("install-cni-plugin", release.flannel_plugin, "/flannel", "/opt/cni/bin/flannel")
            .mount("cni-plugin", "/opt/cni/bin");
    let cni_config = format!("{CONFIG_FOLDER}cni-conf.json");
    let install_config =
        copy("install-cni", release.flannel, &cni_config, "/etc/cni/net.d/10-flannel.conflist")
            .mount("cni", "/etc/cni/net.d")
            .mount("flannel-cfg", CONFIG_FOLDER);
    let network_admin = security().privileged(false).add_capabilities("NET_ADMIN NET_RAW");
    let daemon = container("kube-flannel", release.flannel)
        .command(["/opt/bin/flanneld"])
        .args(["--ip-masq", "--kube-subnet-mgr"])
        .flag("iptables-resync", resync_seconds)
        .requests("100m", "50Mi")
        .security(network_admin.super_privileged(model.selinux()))
        .env_from("POD_NAME", field("metadata.name"))
        .env_from("POD_NAMESPACE", field("metadata.namespace"))
        .env("EVENT_QUEUE_DEPTH", 5000)
        .env("CONT_WHEN_CACHE_NOT_READY", false)
        .mount("run", "/run/flannel")
        .mount("flannel-cfg", CONFIG_FOLDER)
        .mount("xtables-lock", "/run/xtables.lock");
    daemon_set("kube-flannel-ds", PODS)
        .namespace(NAMESPACE)
        .labels(PODS)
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
            host_path("cni-plugin", "/opt/cni/bin", ""),
            host_path("cni", "/etc/cni/net.d", ""),
            config_map_volume("flannel-cfg", CONFIG),
            host_path("xtables-lock", "/run/xtables.lock", "FileOrCreate"),
        ])
}
