//! A DNS cache on every node, in front of CoreDNS.

use super::*;
use crate::spec::{KubeDnsConfig, NodeLocalDnsConfig};

const NAME: &str = "node-local-dns";
const UPSTREAM: &str = "kube-dns-upstream";
const PODS: [(&str, &str); 1] = [("k8s-app", NAME)];
const METRICS_PORT: i32 = 9253;
const HEALTH_PORT: i32 = 3989;

pub fn addon(model: &Model) -> Option<Addon> {
    let dns = model.cluster.spec.kube_dns.as_ref().filter(|dns| dns.provider != "KubeDNS")?;
    let cache = dns.node_local_dns.as_ref().filter(|cache| cache.enabled == Some(true))?;
    let cluster_dns = ("k8s-app", "kube-dns");
    let ports = [port("dns", 53, "UDP").target(53), port("dns-tcp", 53, "TCP").target(53)];
    let mut corefile =
        cache.external_core_file.text().unwrap_or_else(|| corefile(model, dns, cache));
    // Any change here rolls every node, so the text ends as kOps's does: in one line break at most.
    while corefile.ends_with("\n\n") {
        corefile.pop();
    }
    let addon = Addon::new("nodelocaldns.addons.k8s.io", "k8s-1.12").rolls(Roll::All);
    Some(addon.labelled(
        [("addonmanager.kubernetes.io/mode", "Reconcile")],
        objects![
            service_account(NAME).labels([CLUSTER_SERVICE]),
            service(UPSTREAM, [cluster_dns], ports).labels([
                cluster_dns,
                CLUSTER_SERVICE,
                ("kubernetes.io/name", "KubeDNSUpstream")
            ]),
            config_map(NAME, [("Corefile", corefile)]),
            agent(model, cache),
        ],
    ))
}

/// The cache fills in the `__PILLAR__` names when it starts.
fn corefile(model: &Model, dns: &KubeDnsConfig, cache: &NodeLocalDnsConfig) -> String {
    let proxy = model.cluster.spec.kube_proxy.as_ref();
    let uses_ipvs = proxy.is_some_and(|proxy| proxy.proxy_mode == "ipvs");
    let cluster_dns = if uses_ipvs { &dns.server_ip } else { "__PILLAR__CLUSTER__DNS__" };
    let to_cluster = format!("forward . {cluster_dns} {{\n      force_tcp\n    }}");
    let address = &cache.local_ip;
    let server = |zone: &str, caching: &str, forward: &str, last: Option<&str>| {
        let (bind, metrics) = (format!("bind {address}"), format!("prometheus :{METRICS_PORT}"));
        let plugins = ["errors", caching, "reload", "loop", &bind, forward, &metrics];
        let lines = Vec::from_iter(plugins.into_iter().chain(last));
        format!("{zone}:53 {{\n    {}\n}}\n", lines.join("\n    "))
    };

    let host = if address.contains(':') { format!("[{address}]") } else { address.clone() };
    let sized_cache = "cache {\n      success 9984 30\n      denial 9984 5\n    }";
    let health = format!("health {host}:{HEALTH_PORT}");
    let mut text = server(&dns.domain, sized_cache, &to_cluster, Some(&health));
    if cache.forward_to_kube_dns == Some(true) {
        text += &server(".", "cache 30", &to_cluster, None);
    } else {
        text.extend(
            ["in-addr.arpa", "ip6.arpa"].map(|zone| server(zone, "cache 30", &to_cluster, None)),
        );
        let translation = model.cluster.is_ipv6_only().then_some("dns64");
        text += &server(".", "cache 30", "forward . __PILLAR__UPSTREAM__SERVERS__", translation);
    }
    text + &cache.additional_config
}

fn agent(model: &Model, cache: &NodeLocalDnsConfig) -> DaemonSet {
    let lock = "/run/xtables.lock";
    let program = container("node-cache", cache.image.text_or(""))
        .args([format!("-localip={}", cache.local_ip)])
        .args(["-conf=/etc/Corefile", &format!("-upstreamsvc={UPSTREAM}"), "-setupiptables=false"])
        .requests(&cache.cpu_request, &cache.memory_request)
        .security(security().add_capabilities("NET_ADMIN").super_privileged(model.selinux()))
        .port("dns", 53, "UDP")
        .port("dns-tcp", 53, "TCP")
        .port("metrics", METRICS_PORT, "TCP")
        .liveness(http_probe("/health", HEALTH_PORT).host(&cache.local_ip).delay(60).timeout(5))
        .mounts([mount("xtables-lock", lock).read_only(false)])
        .mount("config-volume", "/etc/coredns")
        .mount("kube-dns-config", "/etc/kube-dns");
    daemon_set(NAME, PODS)
        .labels([PODS[0], CLUSTER_SERVICE])
        .strategy("OnDelete")
        .pod_annotations(scraped_on(METRICS_PORT))
        .pod_annotations(&cache.pod_annotations)
        .node_critical()
        .service_account(NAME)
        .host_network(true)
        .dns_policy("Default")
        .tolerations([tolerate(CRITICAL_ADDONS_ONLY)])
        .tolerations(["NoExecute", "NoSchedule"].map(|effect| tolerate("").effect(effect)))
        .container(program)
        .volumes([
            host_path("xtables-lock", lock, "FileOrCreate"),
            config_map_volume("kube-dns-config", "kube-dns").optional(),
            config_map_volume("config-volume", NAME).items(&[("Corefile", "Corefile.base")]),
        ])
}
