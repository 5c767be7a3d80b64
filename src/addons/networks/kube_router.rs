//! kube-router: routes over BGP, network policies, and services in place of kube-proxy.

use super::*;

const NAME: &str = "kube-router";
const CONFIG: &str = "kube-router-cfg";
const PODS: [(&str, &str); 2] = [("k8s-app", NAME), ("tier", "node")];
const CNI_FOLDER: &str = "/etc/cni/net.d";
const CNI_FILE: &str = "10-kuberouter.conflist";
const KUBECONFIG: &str = "/var/lib/kube-router/kubeconfig";
const CONTAINERD: &str = "/run/containerd/containerd.sock";
const LOCK: &str = "/run/xtables.lock";
const ROUTE_TABLES: &str = "/usr/share/iproute2/rt_tables";

pub fn addon(model: &Model) -> Option<Addon> {
    model.cluster.spec.networking.kube_router.as_ref()?;
    let bridge = json!({
        "name": "kubernetes",
        "type": "bridge",
        "bridge": "kube-bridge",
        "isDefaultGateway": true,
        "hairpinMode": true,
        "ipam": {"type": "host-local"},
    });
    let host_ports =
        json!({"type": "portmap", "capabilities": {"snat": true, "portMappings": true}});
    let cni = json!({"cniVersion": "0.3.0", "name": "mynet", "plugins": [bridge, host_ports]});
    let rules = [
        rule(CORE, "namespaces pods services nodes endpoints", "list get watch"),
        rule("networking.k8s.io", "networkpolicies", "list get watch"),
        rule("extensions", "networkpolicies", READ),
        rule("coordination.k8s.io", "leases", "get create update"),
        rule(CORE, "services/status", "update"),
        rule("discovery.k8s.io", "endpointslices", READ),
    ];
    // The certificate in the kubeconfig that nodeup writes is for this user.
    let node_user = user("system:kube-router").with(|it| it.api_group = None);
    Some(
        network("networking.kuberouter", "k8s-1.12").objects(objects![
            config_map(CONFIG, [("cni-conf.json", cni)]).labels(PODS),
            agent(model),
            service_account(NAME),
            cluster_role(NAME, rules),
            cluster_role_binding(NAME, NAME, account(NAME))
                .with(|it| append(&mut it.subjects, [node_user])),
        ]),
    )
}

/// The router adds the node's pod range to the installed file, so one that exists is left alone.
fn installer(image: &str) -> Container {
    let script = format!(
        "set -e; cd {CNI_FOLDER}; test -f {CNI_FILE} && exit 0; rm -f ./*.conf; \
         cp /etc/kube-router/cni-conf.json .staged; mv .staged {CNI_FILE}"
    );
    container("install-cni", image)
        .command(["/bin/sh", "-c", &script])
        .mount("cni-conf-dir", CNI_FOLDER)
        .mount(CONFIG, "/etc/kube-router")
}

fn agent(model: &Model) -> DaemonSet {
    let image = model.release.networks.kube_router;
    let services = &model.cluster.spec.networking.service_cluster_ip_range;
    let router = container(NAME, image)
        .flag("strict-external-ip-validation", false)
        .each(
            words("run-router run-firewall run-service-proxy bgp-graceful-restart"),
            |it, name| it.flag(&name, true),
        )
        .flag("kubeconfig", KUBECONFIG)
        .flag("metrics-port", 12013)
        .flag("runtime-endpoint", format!("unix://{CONTAINERD}"))
        .flag("hairpin-mode", true)
        // The router reads this flag as CSV, which drops the quotes.
        .flag("service-cluster-ip-range", format!("\"{services}\""))
        .env_from("NODE_NAME", field("spec.nodeName"))
        .env_from("POD_NAME", field("metadata.name"))
        .env("KUBE_ROUTER_CNI_CONF_FILE", format!("{CNI_FOLDER}/{CNI_FILE}"))
        .liveness(http_probe("/healthz", 20244).delay(10).period(3))
        .requests("250m", "250Mi")
        .security(privileged())
        .mount_read_only("lib-modules", "/lib/modules")
        .mount("cni-conf-dir", CNI_FOLDER)
        .mount_read_only("kubeconfig", KUBECONFIG)
        .mounts(
            [mount("xtables-lock", LOCK), mount("rt-tables", ROUTE_TABLES)]
                .map(|it| it.read_only(false)),
        )
        .mount_read_only("containerd-sock", CONTAINERD);
    daemon_set(NAME, PODS)
        .labels(PODS)
        .node_critical()
        .when(model.selinux(), |it| it.pod_security(pod_security().super_privileged(true)))
        .service_account(NAME)
        .legacy_service_account(NAME)
        .init_container(installer(image))
        .container(router)
        .host_network(true)
        .pod(|pod| pod.host_pid = Some(true))
        .tolerations([tolerate("")])
        .volumes([
            host_path("lib-modules", "/lib/modules", ""),
            host_path("cni-conf-dir", CNI_FOLDER, ""),
            config_map_volume(CONFIG, CONFIG),
            host_path("kubeconfig", KUBECONFIG, ""),
            host_path("xtables-lock", LOCK, "FileOrCreate"),
            host_path("rt-tables", ROUTE_TABLES, "FileOrCreate"),
            host_path("containerd-sock", CONTAINERD, ""),
        ])
}
