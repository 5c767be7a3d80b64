//! kube-dns, the cluster DNS that came before CoreDNS.

use super::*;
use crate::spec::KubeDnsConfig;

const NAME: &str = "kube-dns";
const AUTOSCALER: &str = "kube-dns-autoscaler";
const PODS: [(&str, &str); 1] = [("k8s-app", NAME)];
const CONFIG: &str = "kube-dns-config";
const LOCAL_PORT: i32 = 10053;
const HEALTH_PORT: i32 = 10054;
const METRICS_PORT: i32 = 10055;

pub fn addon(model: &Model) -> Option<Addon> {
    let dns = model.cluster.spec.kube_dns.as_ref().filter(|dns| dns.provider == "KubeDNS")?;
    let ports = [port("dns", 53, "UDP"), port("dns-tcp", 53, "TCP")];
    let addon = Addon::new("kube-dns.addons.k8s.io", "k8s-1.12")
        .objects(Vec::from_iter(resolvers(dns).map(|config| json!(config))))
        .objects(autoscaler(model, dns))
        .labelled(
            [PODS[0], CLUSTER_SERVICE],
            objects![
                server(model, dns),
                service_account(NAME),
                service(NAME, PODS, ports)
                    .label("kubernetes.io/name", "KubeDNS")
                    .cluster_ip(&dns.server_ip)
                    .with(|it| it.metadata.resource_version = "0".text()),
            ],
        );
    Some(addon.objects(objects![disruption_budget(NAME, PODS, "50%")]))
}

fn resolvers(dns: &KubeDnsConfig) -> Option<ConfigMap> {
    let settings = [
        ("upstreamNameservers", json!(nonzero(dns.upstream_nameservers.clone()))),
        ("stubDomains", json!(nonzero(dns.stub_domains.clone()))),
    ];
    let given = settings.into_iter().filter(|(_, value)| !value.is_null());
    let data = nonzero(given.map(|(key, value)| (key, format!("{value}\n"))).into_map())?;
    Some(config_map(NAME, data))
}

fn server(model: &Model, dns: &KubeDnsConfig) -> Deployment {
    let version = model.release.optional_addons.kube_dns_version;
    let image = |program| format!("registry.k8s.io/k8s-dns-{program}:{version}");
    let health = |path| {
        http_probe(path, HEALTH_PORT).scheme("HTTP").delay(60).timeout(5).successes(1).failures(5)
    };
    let domain = &dns.domain;
    let records = container("kubedns", image("kube-dns"))
        .flag("config-dir", "/kube-dns-config")
        .flag("dns-port", LOCAL_PORT)
        .flag("domain", format!("{domain}."))
        .flag("v", 2)
        .env("PROMETHEUS_PORT", METRICS_PORT)
        .port("dns-local", LOCAL_PORT, "UDP")
        .port("dns-tcp-local", LOCAL_PORT, "TCP")
        .port("metrics", METRICS_PORT, "TCP")
        .requests("100m", "70Mi")
        .limits("", "170Mi")
        .liveness(health("/healthcheck/kubedns"))
        .readiness(http_probe("/readiness", 8081).scheme("HTTP").delay(3).timeout(5))
        .mount(CONFIG, "/kube-dns-config");
    let nanny_folder = "/etc/k8s/dns/dnsmasq-nanny";
    let cache = container("dnsmasq", image("dnsmasq-nanny"))
        .args(["-v=2", "-logtostderr", &format!("-configDir={nanny_folder}")])
        .args(["-restartDnsmasq=true", "--", "-k"])
        .flag("cache-size", dns.cache_max_size)
        .flag("dns-forward-max", dns.cache_max_concurrent)
        .args(["--no-negcache", "--log-facility=-"])
        .each([domain, "in-addr.arpa", "in6.arpa"], |it, zone| {
            it.flag("server", format!("/{zone}/127.0.0.1#{LOCAL_PORT}"))
        })
        .flag("min-port", 1024)
        .port("dns", 53, "UDP")
        .port("dns-tcp", 53, "TCP")
        .requests("150m", "20Mi")
        .liveness(health("/healthcheck/dnsmasq"))
        .mount(CONFIG, nanny_folder);
    let prober = container("sidecar", image("sidecar"))
        .args(["--v=2", "--logtostderr"])
        .each([("kubedns", LOCAL_PORT), ("dnsmasq", 53)], |it, (name, port)| {
            it.flag("probe", format!("{name},127.0.0.1:{port},kubernetes.default.svc.{domain},5,A"))
        })
        .port("metrics", HEALTH_PORT, "TCP")
        .requests("10m", "20Mi")
        .liveness(health("/metrics"));
    deployment(NAME, PODS)
        .max_surge("10%")
        .max_unavailable(0)
        .pod_annotations(scraped_on(METRICS_PORT))
        .prefer_apart(1, pods_in(HOSTNAME, matching_expression("k8s-app", "In", NAME)))
        .dns_policy("Default")
        .cluster_critical()
        .service_account(NAME)
        .volumes([config_map_volume(CONFIG, NAME).optional()])
        .each([records, cache, prober], Workload::container)
}

fn autoscaler(model: &Model, dns: &KubeDnsConfig) -> Vec<Value> {
    let scale =
        json!({"coresPerReplica": 256, "nodesPerReplica": 16, "preventSinglePointFailure": true});
    let image = dns.cpa_image.text_or(model.release.optional_addons.kube_dns_autoscaler);
    let program = container("autoscaler", image)
        .command(["/cluster-proportional-autoscaler"])
        .command_flag("namespace", KUBE_SYSTEM)
        .command_flag("configmap", AUTOSCALER)
        .command_flag("target", format!("Deployment/{NAME}"))
        .command_flag("default-params", json!({"linear": scale}).to_string())
        .command(["--logtostderr=true", "--v=2"])
        .requests("20m", "10Mi");
    let rules = [
        rule(CORE, "nodes", "list watch"),
        rule(CORE, "replicationcontrollers/scale", "get update"),
        rule("extensions apps", "deployments/scale replicasets/scale", "get update"),
        rule(CORE, "configmaps", "get create"),
    ];
    objects![
        deployment(AUTOSCALER, [("k8s-app", AUTOSCALER)])
            .labels([("k8s-app", AUTOSCALER), CLUSTER_SERVICE])
            .container(program)
            .cluster_critical()
            .tolerations([tolerate(CRITICAL_ADDONS_ONLY)])
            .service_account(AUTOSCALER),
        service_account(AUTOSCALER),
        cluster_role(AUTOSCALER, rules),
        cluster_role_binding(AUTOSCALER, AUTOSCALER, account(AUTOSCALER)),
    ]
}
