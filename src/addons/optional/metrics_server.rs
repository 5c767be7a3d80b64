//! The metrics server, which serves the resource use of nodes and pods.

use super::api_services::{AUTH_DELEGATOR, AUTHENTICATION_READER, api_service, unverified};
use super::certificates::{certificate, lasting, service_host, trusting};
use super::*;
use crate::spec::MetricsServerConfig;

const ADDON: &str = "metrics-server.addons.k8s.io";
const NAME: &str = "metrics-server";
const ROLE: &str = "system:metrics-server";
const GROUP: &str = "metrics.k8s.io";
const SECRET: &str = "metrics-server-tls";
const PODS: [(&str, &str); 1] = [("k8s-app", NAME)];
const PORT: i32 = 10250;

pub fn addon(model: &Model) -> Option<Addon> {
    let config = model.cluster.spec.metrics_server.as_ref();
    let config = config.filter(|config| config.enabled == Some(true))?;
    let secure = config.insecure == Some(false);
    let https =
        port("https", 443, "TCP").target("https").with(|it| it.app_protocol = "https".text());
    let mut objects = objects![
        service_account(NAME),
        cluster_role("system:aggregated-metrics-reader", [rule(GROUP, "pods nodes", READ)])
            .labels(aggregated_to("admin edit view")),
        cluster_role(ROLE, [rule(CORE, "nodes/metrics", "get"), rule(CORE, "pods nodes", READ)]),
        role_binding("metrics-server-auth-reader", AUTHENTICATION_READER, account(NAME)),
        cluster_role_binding("metrics-server:system:auth-delegator", AUTH_DELEGATOR, account(NAME)),
        cluster_role_binding(ROLE, ROLE, account(NAME)),
        service(NAME, PODS, [https]),
        workload(model, config, secure),
        match api_service(GROUP, "v1beta1", (KUBE_SYSTEM, NAME), (100, 100)) {
            api if secure => api.annotations(trusting(NAME)),
            api => unverified(api),
        },
        disruption_budget(NAME, PODS, 1).with(|it| {
            let spec = it.spec.get_or_insert_default();
            spec.min_available = spec.max_unavailable.take();
        }),
    ];
    if secure {
        let mut certificate = certificate(NAME, ADDON, SECRET, &[service_host(NAME)]);
        certificate["spec"]["usages"] = json!(["server auth"]);
        objects.push(lasting(certificate, "2160h", "360h"));
    }
    // With `insecure` unset, kOps asks for a CA although the server does not use it.
    let needs_pki = config.insecure != Some(true);
    Some(Addon::new(ADDON, "k8s-1.11").selector(PODS).needs_pki(needs_pki).objects(objects))
}

fn workload(model: &Model, config: &MetricsServerConfig, secure: bool) -> Deployment {
    let address_type = if model.cluster.is_ipv6_only() { "InternalIP" } else { "Hostname" };
    let health = |path| http_probe(path, "https").scheme("HTTPS").period(10).failures(3);
    let server =
        container(NAME, config.image.text_or(model.release.optional_addons.metrics_server))
            .pull_if_absent()
            .flag("secure-port", PORT)
            .args(["--kubelet-use-node-status-port", "--metric-resolution=15s"])
            .flag("kubelet-preferred-address-types", address_type)
            .args(match secure {
                true => ["--tls-cert-file=/srv/tls.crt", "--tls-private-key-file=/srv/tls.key"],
                false => ["--cert-dir=/tmp", "--kubelet-insecure-tls"],
            })
            .port("https", PORT, "TCP")
            .liveness(health("/livez"))
            .readiness(health("/readyz").delay(20))
            .requests("100m", "200Mi")
            .security(
                confined().read_only_root(true).non_root(true).user(1000).seccomp("RuntimeDefault"),
            )
            .when(secure, |it| it.mount("certs", "/srv"))
            .mount("tmp-dir", "/tmp");
    deployment(NAME, PODS)
        .replicas(2)
        .container(server)
        .linux_only()
        .cluster_critical()
        .service_account(NAME)
        .spread_out(PODS)
        .volumes(secure.then(|| secret_volume("certs", SECRET)))
        .volumes([empty_dir("tmp-dir")])
}
