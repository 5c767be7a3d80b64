//! external-dns, which keeps the cluster's records in Route 53 in place of dns-controller.

use super::*;
use crate::model::service_accounts::AwsClient;
use crate::spec::ExternalDnsConfig;

const ADDON: &str = "external-dns.addons.k8s.io";
const NAME: &str = "external-dns";
const ROLE: &str = "kops:external-dns";
const PODS: [(&str, &str); 1] = [("k8s-app", NAME)];
const NOBODY: i64 = 65534;

pub fn addon(model: &Model) -> Option<Addon> {
    let config = model.cluster.spec.external_dns.as_ref();
    let config = config.filter(|_| model.calls_aws(AwsClient::ExternalDns))?;
    let version = ("version", model.release.optional_addons.external_dns_version_label);
    let rules = [
        rule(CORE, "services endpoints pods", "get watch list"),
        rule("extensions networking.k8s.io", "ingresses", "get watch list"),
        rule(CORE, "nodes", "list watch"),
    ];
    let workload = deployment(NAME, PODS)
        .on_control_plane()
        .labels([PODS[0], version])
        .pod_labels([("k8s-addon", ADDON), version])
        .replicas(1)
        .strategy("Recreate")
        .cluster_critical()
        .service_account(NAME)
        .pod_security(pod_security().fs_group(NOBODY))
        .tolerations([CONTROL_PLANE, MASTER, NOT_READY].map(tolerate_no_schedule))
        // Workers find the API through its records, so it must run before they and cluster DNS do.
        .dns_policy("Default")
        .host_network(true)
        .container(controller(model, config));
    Some(Addon::new(ADDON, "k8s-1.19").objects(objects![
        workload,
        service(NAME, PODS, [port("http", 80, "TCP").target("http")]).service_type("ClusterIP"),
        service_account(NAME),
        cluster_role(ROLE, rules),
        cluster_role_binding(ROLE, ROLE, account(NAME)),
    ]))
}

fn controller(model: &Model, config: &ExternalDnsConfig) -> Container {
    let health = http_probe("/healthz", "http").period(10).timeout(5).successes(1);
    container(NAME, model.release.optional_addons.external_dns)
        .args(["--provider=aws", "--events"])
        .when(config.watch_ingress != Some(false), |it| it.flag("source", "ingress"))
        .args(["--source=pod", "--source=service"])
        .args(["--compatibility=kops-dns-controller", "--registry=txt"])
        .flag("txt-owner-id", format!("kops-{}", model.cluster.name()))
        .args([format!("--zone-id-filter={}", model.cluster.spec.dns_zone)])
        .flag("namespace", &config.watch_namespace)
        .env("KUBERNETES_SERVICE_HOST", "127.0.0.1")
        .env("KUBERNETES_SERVICE_PORT", 443)
        .port("http", 7979, "TCP")
        .liveness(health.clone().delay(10).failures(2))
        .readiness(health.delay(5).failures(6))
        .requests("50m", "50Mi")
        .security(
            security().non_root(true).user(NOBODY).read_only_root(true).drop_capabilities("ALL"),
        )
}
