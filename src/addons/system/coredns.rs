//! CoreDNS, and the autoscaler that sizes it to the cluster.

use crate::addons::kit::*;
use crate::spec::KubeDnsConfig;

const NAME: &str = "coredns";
const AUTOSCALER: &str = "coredns-autoscaler";
const ROLE: &str = "system:coredns";
const PODS: [(&str, &str); 1] = [("k8s-app", "kube-dns")];
const CLUSTER_SERVICE: [(&str, &str); 1] = [("kubernetes.io/cluster-service", "true")];
const PORTS: [(&str, i32, &str); 3] =
    [("dns", 53, "UDP"), ("dns-tcp", 53, "TCP"), ("metrics", METRICS_PORT, "TCP")];
const METRICS_PORT: i32 = 9153;
/// Where the server sees the node's `/etc/hosts`, which has the cluster's names when DNS does not.
const NODE_HOSTS: &str = "/rootfs/etc/hosts";

pub fn addon(model: &Model) -> Result<Option<Addon>, Problem> {
    let chosen = |dns: &&KubeDnsConfig| matches!(dns.provider.as_str(), "" | "CoreDNS");
    let Some(dns) = model.cluster.spec.kube_dns.as_ref().filter(chosen) else { return Ok(None) };
    let server_rules = [
        rule(CORE, "endpoints services pods namespaces", "list watch"),
        rule("discovery.k8s.io", "endpointslices", "list watch"),
    ];
    let autoscaler_rules = [
        rule(CORE, "nodes", "list watch"),
        rule(CORE, "replicationcontrollers/scale", "get update"),
        rule("extensions apps", "deployments/scale replicasets/scale", "get update"),
        rule(CORE, "configmaps", "get create"),
    ];
    let corefile = dns.external_core_file.text().unwrap_or_else(|| corefile(model, dns));
    let service = service(
        "kube-dns",
        PODS,
        PORTS.map(|(name, number, protocol)| port(name, number, protocol)),
    )
    .cluster_ip(&dns.server_ip)
    .annotations(scraped_on(METRICS_PORT))
    // Without a version, the API server refuses to update a service that was once made by hand.
    .with(|it| it.metadata.resource_version = "0".text());
    let addon = Addon::new("coredns.addons.k8s.io", "k8s-1.12")
        .labelled(
            [("kubernetes.io/bootstrapping", "rbac-defaults")],
            objects![
                cluster_role(ROLE, server_rules),
                cluster_role_binding(ROLE, ROLE, account(NAME))
                    .annotation("rbac.authorization.kubernetes.io/autoupdate", "true"),
            ],
        )
        .objects(objects![
            service_account(NAME).labels(CLUSTER_SERVICE),
            config_map(NAME, [("Corefile", corefile)])
                .label("addonmanager.kubernetes.io/mode", "EnsureExists"),
        ])
        .labelled(
            [PODS[0], CLUSTER_SERVICE[0], ("kubernetes.io/name", "CoreDNS")],
            objects![server(model, dns)?, service],
        )
        .objects(objects![
            disruption_budget("kube-dns", PODS, "50%"),
            service_account(AUTOSCALER),
            cluster_role(AUTOSCALER, autoscaler_rules),
            cluster_role_binding(AUTOSCALER, AUTOSCALER, account(AUTOSCALER)),
            autoscaler(model, dns)?,
        ]);
    Ok(Some(addon))
}

fn corefile(model: &Model, dns: &KubeDnsConfig) -> String {
    const REVERSE_ZONES: &str = "in-addr.arpa ip6.arpa";
    let plugin = |head: &str, options: &[&str]| match options {
        [] => format!("    {head}\n"),
        _ => format!("    {head} {{\n      {}\n    }}\n", options.join("\n      ")),
    };
    let cluster = &model.cluster;
    let own_zone = if cluster.uses_gossip() { "k8s.local" } else { cluster.name() };
    let hosts = plugin(&format!("hosts {NODE_HOSTS} {own_zone}"), &["ttl 30", "fallthrough"]);
    let upstream = dns.upstream_nameservers.join(" ").text_or("/etc/resolv.conf");
    let mut plugins = vec![
        plugin("errors", &[]),
        plugin("health", &[&format!("lameduck {}", model.release.system_addons.coredns_lameduck)]),
        plugin("ready", &[]),
        plugin(
            &format!("kubernetes {}. {REVERSE_ZONES}", dns.domain),
            &["pods insecure", &format!("fallthrough {REVERSE_ZONES}"), "ttl 30"],
        ),
    ];
    plugins.extend((!cluster.publishes_dns_records()).then_some(hosts));
    plugins.push(plugin(&format!("prometheus :{METRICS_PORT}"), &[]));
    plugins.push(plugin(&format!("forward . {upstream}"), &["max_concurrent 1000"]));
    plugins.extend(["cache 30", "loop", "reload", "loadbalance"].map(|head| plugin(head, &[])));
    plugins.extend(cluster.is_ipv6_only().then(|| plugin("dns64", &[])));
    format!(".:53 {{\n{}}}", plugins.concat())
}

fn server(model: &Model, dns: &KubeDnsConfig) -> Result<Deployment, Problem> {
    let reads_hosts = !model.cluster.publishes_dns_records();
    let security = security()
        .escalation(false)
        .add_capabilities("NET_BIND_SERVICE")
        .drop_capabilities("all")
        .read_only_root(true)
        .super_privileged(model.selinux());
    let server = container(NAME, dns.core_dns_image.text_or(model.release.system_addons.coredns))
        .pull_if_absent()
        .fixed_args("-conf /etc/coredns/Corefile")
        .requests(&dns.cpu_request, &dns.memory_request)
        .limits("", &dns.memory_limit)
        .mount_read_only("config-volume", "/etc/coredns")
        .when(reads_hosts, |it| it.mount_read_only("etc-hosts", NODE_HOSTS))
        .each(PORTS, |it, (name, number, protocol)| it.port(name, number, protocol))
        .security(security)
        .liveness(
            http_probe("/health", 8080)
                .scheme("HTTP")
                .delay(60)
                .timeout(5)
                .successes(1)
                .failures(5),
        )
        .readiness(http_probe("/ready", 8181).scheme("HTTP").period(5).timeout(5).failures(1));
    Ok(placed(deployment(NAME, PODS), dns)?
        .strategy("RollingUpdate")
        .max_unavailable(1)
        .max_surge("10%")
        .pod_annotations(&dns.pod_annotations)
        .cluster_critical()
        .service_account(NAME)
        // Karpenter needs DNS before it can start the first worker.
        .when(model.cluster.uses_karpenter(), |it| {
            it.tolerations([MASTER, CONTROL_PLANE].map(tolerate))
        })
        .spread([
            spread(ZONE, "ScheduleAnyway", PODS),
            spread(HOSTNAME, "DoNotSchedule", PODS)
                .with(|it| it.node_taints_policy = "Honor".text()),
        ])
        .dns_policy("Default")
        .container(server)
        .volumes([config_map_volume("config-volume", NAME)])
        .volumes(reads_hosts.then(|| host_path("etc-hosts", "/etc/hosts", "File"))))
}

fn autoscaler(model: &Model, dns: &KubeDnsConfig) -> Result<Deployment, Problem> {
    let scale =
        json!({"coresPerReplica": 256, "nodesPerReplica": 16, "preventSinglePointFailure": true});
    let autoscaler =
        container("autoscaler", dns.cpa_image.text_or(model.release.system_addons.dns_autoscaler))
            .requests("20m", "10Mi")
            .command(["/cluster-proportional-autoscaler"])
            .command_flag("namespace", KUBE_SYSTEM)
            .command_flag("configmap", AUTOSCALER)
            .command_flag("target", format!("Deployment/{NAME}"))
            .command_flag("default-params", json!({"linear": scale}).to_string())
            .command_flag("logtostderr", true)
            .command_flag("v", 2);
    let pods = [("k8s-app", AUTOSCALER)];
    Ok(placed(deployment(AUTOSCALER, pods), dns)?
        .labels(pods)
        .labels(CLUSTER_SERVICE)
        .when(!model.cluster.uses_karpenter(), Workload::cluster_critical)
        .service_account(AUTOSCALER)
        .container(autoscaler))
}

/// Applies the user's tolerations and affinity.
fn placed(deployment: Deployment, dns: &KubeDnsConfig) -> Result<Deployment, Problem> {
    let tolerations = match dns.tolerations.is_empty() {
        true => vec![tolerate(CRITICAL_ADDONS_ONLY)],
        false => embedded(&dns.tolerations, "kube_dns.tolerations")?,
    };
    let affinity = embedded(&dns.affinity, "kube_dns.affinity")?;
    Ok(deployment.linux_only().tolerations(tolerations).pod(|pod| pod.affinity = affinity))
}
