//! kube-router, which routes by BGP and replaces kube-proxy.

use super::*;

const NAME: &str = "kube-router";
const CONFIG: &str = "kube-router-cfg";
const PODS: [(&str, &str); 2] = [("k8s-app", NAME), ("tier", "node")];
const KUBECONFIG: &str = "/var/lib/kube-router/kubeconfig";
const CONTAINERD_SOCKET: &str = "/run/containerd/containerd.sock";
const ROUTING_TABLES: &str = "/usr/share/iproute2/rt_tables";

/// kube-router adds the node's pod range to the file, so one that is there must stay.
const INSTALL_CONFIG: &str = "\
set -eu
cd /etc/cni/net.d
test -f 10-kuberouter.conflist && exit 0
rm -f ./*.conf
cp /etc/kube-router/cni-conf.json .incoming
mv .incoming 10-kuberouter.conflist
";

pub fn addon(model: &Model) -> Addon {
    let bridge = json!({
        "name": "kubernetes",
        "type": "bridge",
        "bridge": "kube-bridge",
        "isDefaultGateway": true,
        "hairpinMode": true,
        "ipam": {"type": "host-local"},
    });
    let ports = json!({"type": "portmap", "capabilities": {"snat": true, "portMappings": true}});
    let rules = [
        rule(CORE, "namespaces pods services nodes endpoints", "list get watch"),
        rule("networking.k8s.io", "networkpolicies", "list get watch"),
        rule("extensions", "networkpolicies", READ),
        rule("coordination.k8s.io", "leases", "get create update"),
        rule(CORE, "services/status", "update"),
        rule("discovery.k8s.io", "endpointslices", READ),
    ];
    Addon::network("networking.kuberouter", "k8s-1.12").objects(objects![
        config_map(CONFIG, [("cni-conf.json", cni_config("mynet", "0.3.0", &[bridge, ports]))])
            .labels(PODS),
        daemons(model).labels(PODS),
        service_account(NAME),
        cluster_role(NAME, rules),
        cluster_role_binding(NAME, NAME, account(NAME)).with(|it| append(
            &mut it.subjects,
            [user("system:kube-router").with(|it| it.api_group = None)]
        )),
    ])
}

fn daemons(model: &Model) -> DaemonSet {
    let image = model.release.networks.kube_router;
    let install = container("install-cni", image)
        .command(["/bin/sh", "-c", INSTALL_CONFIG])
        .mount("cni-conf-dir", CNI_CONFIGS)
        .mount(CONFIG, "/etc/kube-router");
    // The flag is read as CSV, in which quotes are allowed.
    let service_range = format!("\"{}\"", model.cluster.spec.networking.service_cluster_ip_range);
    let router = container(NAME, image)
        .flag("strict-external-ip-validation", false)
        .each(
            ["run-router", "run-firewall", "run-service-proxy", "bgp-graceful-restart"],
            |it, name| it.flag(name, true),
        )
        .flag("kubeconfig", KUBECONFIG)
        .flag("metrics-port", 12013)
        .flag("runtime-endpoint", format!("unix://{CONTAINERD_SOCKET}"))
        .flag("hairpin-mode", true)
        .flag("service-cluster-ip-range", service_range)
        .env_from("NODE_NAME", field("spec.nodeName"))
        .env_from("POD_NAME", field("metadata.name"))
        .env("KUBE_ROUTER_CNI_CONF_FILE", format!("{CNI_CONFIGS}/10-kuberouter.conflist"))
        .liveness(http_probe("/healthz", 20244).delay(10).period(3))
        .requests("250m", "250Mi")
        .security(privileged())
        .mount_read_only("lib-modules", KERNEL_MODULES)
        .mount("cni-conf-dir", CNI_CONFIGS)
        .mount_read_only("kubeconfig", KUBECONFIG)
        .mounts(
            [mount("xtables-lock", XTABLES_LOCK), mount("rt-tables", ROUTING_TABLES)]
                .map(|it| it.read_only(false)),
        )
        .mount_read_only("containerd-sock", CONTAINERD_SOCKET);
    daemon_set(NAME, PODS)
        .node_critical()
        .host_files_under_selinux(model)
        .service_account(NAME)
        .legacy_service_account(NAME)
        .host_network(true)
        .pod(|pod| pod.host_pid = Some(true))
        .tolerations([tolerate("")])
        .init_container(install)
        .container(router)
        .volumes([
            kernel_modules(),
            host_path("cni-conf-dir", CNI_CONFIGS, ""),
            config_map_volume(CONFIG, CONFIG),
            host_path("kubeconfig", KUBECONFIG, ""),
            xtables_lock(),
            host_path("rt-tables", ROUTING_TABLES, "FileOrCreate"),
            host_path("containerd-sock", CONTAINERD_SOCKET, ""),
        ])
}
