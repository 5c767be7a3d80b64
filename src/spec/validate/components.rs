//! Kubernetes's own components, and the cluster's DNS.

use std::path::Path;

use ipnet::IpNet;

use super::report::At;
use crate::release::KubernetesVersion;
use crate::spec::assign::STABLE;
use crate::spec::{Cluster, ClusterSpec, Duration, KubeApiServerConfig, KubeDnsConfig};

pub fn check(at: &At, cluster: &Cluster) {
    let spec = &cluster.spec;
    if let Err(problem) = cluster.node_port_range() {
        at.add(problem);
    }
    if let Some(server) = &spec.kube_api_server {
        api_server(&at.field("kube_api_server"), server, spec);
        authorization(&at.field("kube_api_server"), server, spec);
    }
    if let Some(manager) = &spec.kube_controller_manager {
        let at = at.field("kube_controller_manager");
        if manager.cluster_cidr != spec.networking.pod_cidr {
            super::networking::pod_range(&at.field("cluster_cidr"), &manager.cluster_cidr, spec);
        }
        let period = manager.attach_detach_reconcile_sync_period.filter(|it| !it.0.is_zero());
        at.refuse_if(
            period.is_some_and(|period| period < Duration::from_secs(1)),
            "attach_detach_reconcile_sync_period",
            "must be at least 1s",
        );
        let version = KubernetesVersion::parse(&spec.kubernetes_version);
        at.refuse_if(
            manager.pod_eviction_timeout.is_some() && version.is_ok_and(|it| it.minor() >= 27),
            "pod_eviction_timeout",
            "is not supported from Kubernetes 1.27, which dropped the flag. Remove it.",
        );
    }
    if let Some(proxy) = &spec.kube_proxy {
        for (at, range) in at.each("kube_proxy.ip_vs_exclude_cidrs", &proxy.ip_vs_exclude_cidrs) {
            at.refuse_unless(range.parse::<IpNet>().is_ok(), "must be a CIDR, such as 10.0.0.0/16");
        }
        if !proxy.master.is_empty() {
            at.field("kube_proxy.master").web_url(&proxy.master);
        }
    }
    if let Some(dns) = &spec.kube_dns {
        cluster_dns(&at.field("kube_dns"), dns, spec);
        node_local_dns(at, dns, spec);
    }
}

/// What the defaults would hide or repeat.
pub fn check_as_configured(at: &At, spec: &ClusterSpec) {
    for (field, kubelet) in
        [("kubelet", &spec.kubelet), ("control_plane_kubelet", &spec.control_plane_kubelet)]
    {
        let (at, Some(kubelet)) = (at.field(field), kubelet) else { continue };
        at.refuse_if(
            kubelet.shutdown_grace_period_critical_pods > kubelet.shutdown_grace_period,
            "shutdown_grace_period_critical_pods",
            "needs a shutdown_grace_period that is at least as long",
        );
        let backoff = kubelet.crash_loop_back_off_max_container_restart_period;
        let allowed = Duration::from_secs(1)..=Duration::from_secs(300);
        at.refuse_if(
            backoff.is_some_and(|period| !allowed.contains(&period)),
            "crash_loop_back_off_max_container_restart_period",
            "must be from 1s to 5m",
        );
    }
    at.refuse_if(
        spec.follows_other_channel() && matches!(spec.kubernetes_version.as_str(), "" | STABLE),
        "channel",
        "is not fetched, so it cannot choose a version. Set kubernetes_version.",
    );
    let storage = spec.cloud_provider.aws.as_ref().and_then(|aws| aws.ebs_csi_driver.as_ref());
    at.refuse_if(
        storage.is_some_and(|driver| driver.enabled == Some(false)),
        "cloud_provider.aws.ebs_csi_driver.enabled",
        "cannot be false. To install the driver yourself, set managed to false.",
    );
}

fn api_server(at: &At, server: &KubeApiServerConfig, spec: &ClusterSpec) {
    let has_oidc_flags = !server.oidc_required_claim.is_empty()
        || [
            &server.oidc_client_id,
            &server.oidc_groups_claim,
            &server.oidc_groups_prefix,
            &server.oidc_issuer_url,
            &server.oidc_username_claim,
            &server.oidc_username_prefix,
        ]
        .iter()
        .any(|flag| flag.is_some());
    let oidc = spec.authentication.as_ref().and_then(|it| it.oidc.as_ref());
    let has_oidc_block = oidc.is_some_and(|oidc| *oidc != Default::default());
    at.refuse_unless(
        !(has_oidc_flags && has_oidc_block),
        "has oidc_ settings, and so has authentication.oidc. Move them all to the latter.",
    );
    at.refuse_if(
        !server.authentication_config_file.is_empty() && (has_oidc_flags || has_oidc_block),
        "authentication_config_file",
        "cannot be used with OIDC settings. Move those into the file.",
    );
    for (at, claim) in at.each("oidc_required_claim", &server.oidc_required_claim) {
        at.refuse_unless(claim.contains('='), "must have the form claim=value");
    }
    at.refuse_if(
        server.enable_admission_plugins.iter().any(|plugin| plugin == "PodSecurityPolicy"),
        "enable_admission_plugins",
        "has PodSecurityPolicy, which left Kubernetes in 1.25. Use Pod Security admission.",
    );
    at.refuse_if(
        server.proxy_client_cert_file.is_some() != server.proxy_client_key_file.is_some(),
        "proxy_client_cert_file",
        "and proxy_client_key_file must be given together",
    );
    let [webhook, policy] = [&server.audit_webhook_config_file, &server.audit_policy_file]
        .map(|file| Path::new(file).parent());
    at.refuse_if(
        webhook.is_some() && webhook != policy,
        "audit_webhook_config_file",
        "needs an audit_policy_file in the same directory",
    );
    let services = &spec.networking.service_cluster_ip_range;
    at.refuse_if(
        !services.is_empty() && !["", services].contains(&server.service_cluster_ip_range.as_str()),
        "service_cluster_ip_range",
        format!("differs from the cluster's range of {services}. Remove it."),
    );
}

fn authorization(at: &At, server: &KubeApiServerConfig, spec: &ClusterSpec) {
    let Some(text) = &server.authorization_mode else { return };
    let modes: Vec<_> = text.split(',').collect();
    let known = ["Node", "RBAC", "Webhook", "ABAC", "AlwaysAllow", "AlwaysDeny"];
    at.refuse_if(
        !modes.iter().all(|mode| known.contains(mode)),
        "authorization_mode",
        format!("is {text:?}, but must list, with commas, some of: {}", known.join(", ")),
    );
    at.refuse_if(
        spec.authorization.as_ref().is_some_and(|it| it.rbac.is_some())
            && !(modes.contains(&"Node") && modes.contains(&"RBAC")),
        "authorization_mode",
        "must include Node and RBAC while the cluster's authorization is rbac",
    );
    at.refuse_if(
        modes.contains(&"Webhook") && server.authorization_webhook_config_file.is_none(),
        "authorization_webhook_config_file",
        "is required for the Webhook authorization mode",
    );
}

fn cluster_dns(at: &At, dns: &KubeDnsConfig, spec: &ClusterSpec) {
    if !dns.server_ip.is_empty()
        && let Some(address) = at.field("server_ip").address(&dns.server_ip)
        && let Ok(services) = spec.networking.service_cluster_ip_range.parse::<IpNet>()
    {
        let message = format!("is {address}, but must be in the services' range of {services}");
        at.refuse_if(!services.contains(&address), "server_ip", message);
    }
    for (at, server) in at.each("upstream_nameservers", &dns.upstream_nameservers) {
        at.address(server);
    }
    for (domain, servers) in &dns.stub_domains {
        let at = at.field("stub_domains").key(domain);
        at.refuse_unless(!servers.is_empty(), "needs the address of at least one name server");
        for server in servers {
            at.address(server);
        }
    }
}

fn node_local_dns(at: &At, dns: &KubeDnsConfig, spec: &ClusterSpec) {
    let cache = dns.node_local_dns.as_ref().filter(|it| it.enabled == Some(true));
    let Some(local_ip) = cache.map(|it| &it.local_ip).filter(|it| !it.is_empty()) else { return };
    at.field("kube_dns.node_local_dns.local_ip").address(local_ip);
    at.refuse_if(
        dns.provider == "KubeDNS",
        "kube_dns.provider",
        "must be CoreDNS for node_local_dns",
    );
    // With these, the cache cannot take over the DNS service's own address.
    let ipvs = spec.kube_proxy.as_ref().is_some_and(|proxy| proxy.proxy_mode == "ipvs");
    if ipvs || spec.networking.cilium.is_some() {
        let mut kubelets = spec.kubelet.iter().chain(&spec.control_plane_kubelet);
        at.refuse_if(
            kubelets.any(|it| !it.cluster_dns.is_empty() && it.cluster_dns != *local_ip),
            "kubelet.cluster_dns",
            format!("must be the node-local cache's {local_ip} with Cilium or IPVS. Remove it."),
        );
    }
}
