//! The settings that the agent and the operator read.

use super::*;
use crate::model::etcd_ports::EtcdPorts;

/// The chart's defaults, by the value that they share.
const ON: &str = "bpf-events-drop-enabled bpf-events-policy-verdict-enabled \
    bpf-events-trace-enabled enable-auto-protect-node-port-range enable-health-check-nodeport \
    enable-health-checking enable-internal-traffic-policy enable-k8s-networkpolicy enable-lb-ipam \
    enable-non-default-deny-policies enable-source-ip-verification enable-svc-source-range-check \
    enable-tcx enable-xt-socket-fallback mesh-auth-enabled node-port-bind-protection \
    synchronize-k8s-nodes tofqdns-enable-dns-compression tofqdns-preallocate-identities";
const OFF: &str = "bpf-distributed-lru bpf-lb-algorithm-annotation bpf-lb-external-clusterip \
    bpf-lb-mode-annotation bpf-lb-source-range-all-types clustermesh-enable-endpoint-sync \
    clustermesh-enable-mcs-api custom-cni-conf direct-routing-skip-unreachable \
    enable-bpf-clock-probe enable-endpoint-lockdown-on-policy-overflow \
    enable-health-check-loadbalancer-ip enable-ipv4-big-tcp enable-ipv6-big-tcp \
    enable-l2-neigh-discovery enable-masquerade-to-route-source \
    enable-node-selector-labels enable-sctp enable-vtep enable-well-known-identities \
    envoy-keep-cap-netbindservice external-envoy-proxy install-no-conntrack-iptables-rules \
    iptables-random-fully k8s-require-ipv4-pod-cidr k8s-require-ipv6-pod-cidr \
    policy-default-local-cluster";
const ZERO: &str = "envoy-base-id proxy-max-connection-duration-seconds \
    proxy-max-requests-per-connection proxy-xff-num-trusted-hops-egress \
    proxy-xff-num-trusted-hops-ingress";
const EMPTY: &str = "debug-verbose nodeport-addresses policy-cidr-match-mode vtep-cidr \
    vtep-endpoint vtep-mac vtep-mask";

const OTHER_DEFAULTS: &[(&str, &str)] = &[
    ("agent-not-ready-taint-key", NOT_READY_TAINT),
    ("bpf-lb-acceleration", "disabled"),
    ("bpf-lb-map-max", "65536"),
    ("bpf-map-dynamic-size-ratio", "0.0025"),
    ("bpf-policy-map-max", "16384"),
    ("bpf-policy-stats-map-max", "65536"),
    ("bpf-root", BPF_FILESYSTEM),
    ("cilium-endpoint-gc-interval", "5m0s"),
    ("datapath-mode", "veth"),
    ("default-lb-service-ipam", "lbipam"),
    ("dnsproxy-socket-linger-timeout", "10"),
    ("egress-gateway-reconciliation-trigger-interval", "1s"),
    ("enable-policy", "default"),
    ("envoy-access-log-buffer-size", "4096"),
    ("health-check-icmp-failure-threshold", "3"),
    ("http-retry-count", "3"),
    ("http-stream-idle-timeout", "300"),
    ("identity-gc-interval", "15m0s"),
    ("identity-heartbeat-timeout", "30m0s"),
    ("identity-management-mode", "agent"),
    ("max-connected-clusters", "255"),
    ("mesh-auth-gc-interval", "5m0s"),
    ("mesh-auth-queue-size", "1024"),
    ("mesh-auth-rotated-identities-queue-size", "1024"),
    ("metrics-sampling-interval", "5m"),
    ("monitor-aggregation-flags", "all"),
    ("monitor-aggregation-interval", "5s"),
    ("nat-map-stats-entries", "32"),
    ("nat-map-stats-interval", "30s"),
    ("procfs", "/host/proc"),
    ("proxy-connect-timeout", "2"),
    ("proxy-idle-timeout-seconds", "60"),
    ("proxy-initial-fetch-timeout", "30"),
    ("proxy-max-concurrent-retries", "128"),
    ("tofqdns-endpoint-max-ip-per-hostname", "1000"),
    ("tofqdns-idle-connection-grace-period", "0s"),
    ("tofqdns-max-deferred-connection-deletes", "10000"),
    ("tofqdns-proxy-response-max-delay", "100ms"),
    ("unmanaged-pod-watcher-interval", "15"),
];

#[derive(Default)]
struct Settings(Map<String>);

impl Settings {
    /// A value that is unset is left out.
    fn set(self, key: &str, value: impl Setting) -> Self {
        self.with(|settings| settings.0.extend(value.text().map(|text| (key.into(), text))))
    }

    fn all(self, keys: &str, value: impl ToString) -> Self {
        self.with(|settings| {
            settings.0.extend(words(keys).into_iter().map(|key| (key, value.to_string())))
        })
    }
}

/// The user's `extra_config` has the last word.
pub(super) fn settings(cilium: &Cilium) -> Map<String> {
    let spec = cilium.spec;
    let base = if cilium.from_chart { chart_defaults() } else { tunables(spec) };
    let settings = datapath(general(base, cilium), cilium)
        .when(spec.etcd_managed, |it| etcd(it, cilium.model))
        .when(spec.enable_prometheus_metrics, |it| metrics(it, spec))
        .when(spec.enable_encryption, |it| encryption(it, spec))
        .when(cilium.hubble.is_some(), |it| hubble(it, cilium))
        .when(cilium.uses_envoy(), envoy)
        .each(cilium.ingress, ingress)
        .each(cilium.gateway, gateway);
    settings.0.into_iter().chain(spec.extra_config.clone()).collect()
}

fn chart_defaults() -> Settings {
    let settings = Settings(OTHER_DEFAULTS.iter().copied().into_map());
    settings.all(ON, true).all(OFF, false).all(ZERO, 0).all(EMPTY, "")
}

fn tunables(spec: &CiliumNetworkingSpec) -> Settings {
    Settings::default()
        .set("bpf-ct-global-any-max", spec.bpfct_global_any_max)
        .set("bpf-ct-global-tcp-max", spec.bpfct_global_tcp_max)
        .set("bpf-lb-algorithm", &spec.bpflb_algorithm)
        .set("bpf-lb-maglev-table-size", &spec.bpflb_maglev_table_size)
        .set("bpf-lb-map-max", spec.bpflb_map_max)
        .set("bpf-nat-global-max", spec.bpfnat_global_max)
        .set("bpf-neigh-global-max", spec.bpf_neigh_global_max)
        .set("bpf-policy-map-max", spec.bpf_policy_map_max)
        .set("disable-cnp-status-updates", spec.disable_cnp_status_updates)
        .set("enable-host-reachable-services", nonzero(spec.enable_host_reachable_services))
        .set("enable-remote-node-identity", spec.enable_remote_node_identity)
        .set("enable-unreachable-routes", spec.enable_unreachable_routes)
        .set("install-iptables-rules", spec.install_iptables_rules != Some(false))
        .set("metrics", spec.metrics.join(" "))
        .set("sidecar-istio-proxy-image", &spec.sidecar_istio_proxy_image)
        .set("tofqdns-enable-poller", spec.to_fqdns_enable_poller)
}

fn general(settings: Settings, cilium: &Cilium) -> Settings {
    let spec = cilium.spec;
    let loopback = if cilium.model.cluster.is_ipv6_only() { "[::1]" } else { "127.0.0.1" };
    settings
        .all("remove-cilium-node-taints set-cilium-is-up-condition set-cilium-node-taints", true)
        .set("cgroup-root", CGROUP_ROOT)
        .set("cni-log-file", "/var/run/cilium/cilium-cni.log")
        .set("nodes-gc-interval", "5m0s")
        .set("write-cni-conf-when-ready", "/host/etc/cni/net.d/05-cilium.conflist")
        .set("cluster-id", nonzero(spec.cluster_id))
        .set("cluster-name", &spec.cluster_name)
        .set("cni-exclusive", spec.cni_exclusive)
        .set("debug", spec.debug)
        .set("disable-endpoint-crd", spec.disable_endpoint_crd)
        .set("enable-endpoint-health-checking", spec.enable_endpoint_health_checking)
        .set("enable-host-firewall", spec.enable_host_firewall)
        .set("enable-l7-proxy", spec.enable_l7_proxy)
        .set("enable-local-redirect-policy", spec.enable_local_redirect_policy)
        .set("identity-allocation-mode", &spec.identity_allocation_mode)
        .set("identity-change-grace-period", &spec.identity_change_grace_period)
        .set("monitor-aggregation", &spec.monitor_aggregation)
        .set("operator-api-serve-addr", format!("{loopback}:{OPERATOR_PORT}"))
        .set("preallocate-bpf-maps", spec.preallocate_bpf_maps)
        .set("tofqdns-dns-reject-response-code", &spec.to_fqdns_dns_reject_response_code)
}

/// Addresses, routing and services.
fn datapath(settings: Settings, cilium: &Cilium) -> Settings {
    let (spec, ipv6) = (cilium.spec, cilium.model.cluster.is_ipv6_only());
    let settings = settings
        .set("enable-ipv4", !ipv6)
        .set("enable-ipv6", ipv6)
        .set("enable-ipv4-masquerade", spec.masquerade)
        .set("enable-ipv6-masquerade", false)
        .set("enable-bpf-masquerade", spec.enable_bpf_masquerade == Some(true) && !ipv6)
        .set("auto-direct-node-routes", spec.auto_direct_node_routes)
        .all("enable-node-port kube-proxy-replacement", spec.enable_node_port)
        .set("bpf-lb-sock", spec.bpflb_sock)
        .set("bpf-lb-sock-hostns-only", spec.bpflb_sock_host_ns_only)
        .set("enable-service-topology", spec.enable_service_topology)
        .set("ipam", &spec.ipam)
        .set("ipam-cilium-node-update-rate", "15s")
        .set("cluster-pool-ipv4-mask-size", 24)
        .when(cilium.model.cluster.uses_cilium_eni(), |it| {
            it.all("auto-create-cilium-node-resource enable-endpoint-routes", true)
                .set("eni-tags", cilium.model.cloud_label_list())
        });
    let settings = match spec.tunnel.as_str() {
        "disabled" => settings.set("routing-mode", "native"),
        protocol => settings
            .set("routing-mode", "tunnel")
            .set("tunnel-protocol", protocol)
            .set("tunnel-source-port-range", "0-0")
            .set("service-no-backend-response", "reject"),
    };
    match spec.chaining_mode.as_str() {
        "" => settings.set("dnsproxy-enable-transparent-mode", true),
        mode => settings
            .set("cni-chaining-mode", mode)
            .set("enable-host-legacy-routing", true)
            .set("enable-local-node-route", (mode != "portmap").then_some(false)),
    }
}

fn etcd(settings: Settings, model: &Model) -> Settings {
    let client = json!({
        "endpoints": [format!("https://{}:{}", model.cluster.api_internal_name(), EtcdPorts::CILIUM.client)],
        "trusted-ca-file": format!("{ETCD_SECRETS}/etcd-ca.crt"),
        "key-file": format!("{ETCD_SECRETS}/etcd-client-cilium.key"),
        "cert-file": format!("{ETCD_SECRETS}/etcd-client-cilium.crt"),
    });
    settings
        .set("kvstore", "etcd")
        .set("kvstore-opt", format!(r#"{{"etcd.config": "{ETCD_CONFIG}/etcd.config"}}"#))
        .set("etcd-config", yaml::write(&client))
}

fn metrics(settings: Settings, spec: &CiliumNetworkingSpec) -> Settings {
    settings
        .set("enable-metrics", true)
        .set("metrics", spec.metrics.join(" "))
        .set(
            "controller-group-metrics",
            "write-cni-file sync-host-ips sync-lb-maps-with-k8s-services",
        )
        .set("prometheus-serve-addr", format!(":{}", spec.agent_prometheus_port))
        .set("operator-prometheus-serve-addr", format!(":{OPERATOR_METRICS_PORT}"))
        .set("proxy-prometheus-port", ENVOY_METRICS_PORT)
}

fn encryption(settings: Settings, spec: &CiliumNetworkingSpec) -> Settings {
    let settings = settings.set("encrypt-node", spec.node_encryption);
    match spec.encryption_type.as_str() {
        "wireguard" => settings.set("enable-wireguard", true),
        _ => settings
            .all("enable-ipsec enable-ipsec-key-watcher", true)
            .set("enable-ipsec-encrypted-overlay", false)
            .set("ipsec-key-file", "/etc/ipsec/keys")
            .set("ipsec-key-rotation-duration", "5m"),
    }
}

fn hubble(settings: Settings, cilium: &Cilium) -> Settings {
    settings
        .all("enable-hubble hubble-network-policy-correlation-enabled", true)
        .set("hubble-socket-path", "/var/run/cilium/hubble.sock")
        .set("hubble-listen-address", format!(":{HUBBLE_PORT}"))
        .set("hubble-disable-tls", false)
        .set("hubble-tls-cert-file", format!("{HUBBLE_TLS}/server.crt"))
        .set("hubble-tls-key-file", format!("{HUBBLE_TLS}/server.key"))
        .set("hubble-tls-client-ca-files", format!("{HUBBLE_TLS}/client-ca.crt"))
        .each(cilium.hubble_metrics(), |it, metrics| {
            it.set("hubble-metrics", metrics.join(" "))
                .set("hubble-metrics-server", format!(":{HUBBLE_METRICS_PORT}"))
                .all("enable-hubble-open-metrics hubble-metrics-server-enable-tls", false)
        })
}

fn envoy(settings: Settings) -> Settings {
    settings
        .set("enable-envoy-config", true)
        .set("external-envoy-proxy", false)
        .set("envoy-config-retry-interval", "15s")
        .set("envoy-secrets-namespace", KUBE_SYSTEM)
}

fn ingress(settings: Settings, ingress: &CiliumIngressSpec) -> Settings {
    settings
        .set("enable-ingress-controller", true)
        .set("enable-ingress-secrets-sync", ingress.enable_secrets_sync)
        .set("enforce-ingress-https", ingress.enforce_https)
        .set("ingress-default-lb-mode", &ingress.default_load_balancer_mode)
        .set("ingress-lb-annotation-prefixes", &ingress.load_balancer_annotation_prefixes)
        .set("ingress-shared-lb-service-name", &ingress.shared_load_balancer_service_name)
        .set("ingress-secrets-namespace", KUBE_SYSTEM)
        .set("ingress-hostnetwork-shared-listener-port", 8080)
        .all("enable-ingress-proxy-protocol ingress-hostnetwork-enabled", false)
        .all("ingress-hostnetwork-nodelabelselector", "")
}

fn gateway(settings: Settings, gateway: &CiliumGatewayApiSpec) -> Settings {
    settings
        .set("enable-gateway-api", true)
        .set("enable-gateway-api-secrets-sync", gateway.enable_secrets_sync)
        .set("gateway-api-secrets-namespace", KUBE_SYSTEM)
        .set("gateway-api-service-externaltrafficpolicy", "Cluster")
        .set("gateway-api-xff-num-trusted-hops", 0)
        .all("enable-gateway-api-alpn enable-gateway-api-app-protocol", false)
        .all("enable-gateway-api-proxy-protocol gateway-api-hostnetwork-enabled", false)
        .all("gateway-api-hostnetwork-nodelabelselector", "")
}
