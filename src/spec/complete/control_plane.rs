//! Defaults of etcd and of Kubernetes's own components.

use ipnet::Ipv6Net;

use super::Context;
use crate::facts::Facts;
use crate::problem::Problem;
use crate::spec::mirrors::KUBERNETES_REGISTRY;
use crate::spec::unset::OrSet;
use crate::spec::{Cluster, ClusterSpec, Duration, LeaderElectionConfiguration};

pub(super) fn complete(cluster: &mut Cluster, context: &Context) {
    etcd(&mut cluster.spec, context);
    api_server(cluster, context);
    controller_manager(cluster, context);
    cloud_controller_manager(cluster, context);
    scheduler_and_proxy(&mut cluster.spec, context);
}

/// A build at a URL comes as image archives, which nodeup loads under these names.
fn image(component: &str, spec: &ClusterSpec, context: &Context) -> String {
    let tag = format!("v{}", context.version).replace('+', "_");
    match spec.kubernetes_version.contains("://") {
        true => format!("{KUBERNETES_REGISTRY}{component}-amd64:{tag}"),
        false => spec.mirrored_image(&format!("{KUBERNETES_REGISTRY}{component}:{tag}")),
    }
}

fn etcd(spec: &mut ClusterSpec, context: &Context) {
    let base = spec.config_store.base.trim_end_matches('/');
    for etcd in &mut spec.etcd_cluster {
        etcd.version.or_set(context.components.etcd.get(context.minor()));
        let backups = etcd.backups.get_or_insert_default();
        backups.backup_store.or_set(&format!("{base}/backups/etcd/{}", etcd.name));
    }
}

fn api_server(cluster: &mut Cluster, context: &Context) {
    let members = cluster.etcd_cluster("main").map_or(0, |etcd| etcd.member.len());
    let spec = &mut cluster.spec;
    let image = image("kube-apiserver", spec, context);
    let server = spec.kube_api_server.get_or_insert_default();
    server.image.or_set(&image);
    server.api_server_count.or_set(members.try_into().unwrap_or(i32::MAX));
    server.log_level.or_set(2);
    context.open_feature_gates(&mut server.feature_gates);
    server.bind_address.or_set(if context.ipv6 { "::" } else { "0.0.0.0" });
    server.secure_port.or_set(443);
    server.service_cluster_ip_range.or_set(&spec.networking.service_cluster_ip_range);
    server.kubelet_preferred_address_types.or_set(["InternalIP", "Hostname", "ExternalIP"]);
    if context.minor() < 33 {
        server.cloud_provider.or_set("external");
    }

    server.storage_backend.or_set("etcd3");
    server.etcd_servers.or_set(["https://127.0.0.1:4001"]);
    server.etcd_servers_overrides.or_set(spec.etcd_cluster.iter().filter_map(|etcd| {
        match etcd.name.as_str() {
            "events" => Some("/events#https://127.0.0.1:4002"),
            "leases" => Some("coordination.k8s.io/leases#https://127.0.0.1:4004"),
            _ => None,
        }
    }));

    server.anonymous_auth.or_set(false);
    server.allow_privileged.or_set(true);
    (server.insecure_port, server.insecure_bind_address) = Default::default();
    if spec.authentication.as_ref().is_some_and(|it| it.kopeio.is_some()) {
        server.authentication_token_webhook_config_file.or_set("/etc/kubernetes/authn.config");
    }
    let open = spec.authorization.as_ref().is_some_and(|it| it.always_allow.is_some());
    server.authorization_mode.or_set(if open { "AlwaysAllow" } else { "Node,RBAC" });
    let appended = server.append_admission_plugins.iter().map(String::as_str);
    let standard = context.components.admission_plugins.iter().copied();
    server.enable_admission_plugins.or_set(standard.chain(appended));

    server.requestheader_allowed_names.or_set(["aggregator"]);
    server.requestheader_extra_header_prefixes.or_set(["X-Remote-Extra-"]);
    server.requestheader_group_headers.or_set(["X-Remote-Group"]);
    server.requestheader_username_headers.or_set(["X-Remote-User"]);
    if spec.metrics_server.as_ref().is_some_and(|it| it.enabled == Some(true)) {
        server.enable_aggregator_routing.or_set(true);
    }
}

pub(super) fn service_account_issuer(cluster: &mut Cluster, facts: &Facts) -> Result<(), Problem> {
    let discovery = cluster.spec.service_account_issuer_discovery.as_ref();
    let service = discovery.and_then(|discovery| discovery.discovery_service.as_ref());
    let default = (cluster.discovery_store_url(facts)?)
        .or_else(|| Some(service?.url.clone()))
        .unwrap_or_else(|| format!("https://{}", cluster.api_internal_name()));
    let server = cluster.spec.kube_api_server.get_or_insert_default();
    let issuer = server.service_account_issuer.get_or_insert(default);
    server.service_account_jwksuri.or_set(&format!("{issuer}/openid/v1/jwks"));
    server.api_audiences.or_set(["kubernetes.svc.default"]);
    Ok(())
}

impl Cluster {
    /// Where the files in `discovery_store` are served over HTTPS, if the cluster has that store.
    pub fn discovery_store_url(&self, facts: &Facts) -> Result<Option<String>, Problem> {
        let discovery = self.spec.service_account_issuer_discovery.as_ref();
        let store = discovery.map_or("", |it| it.discovery_store.trim_end_matches('/'));
        let Some((scheme, location)) = store.split_once("://") else { return Ok(None) };
        if scheme != "s3" {
            return Ok(Some(format!("https://{location}")));
        }
        let (bucket, path) = location.split_at(location.find('/').unwrap_or(location.len()));
        let region = facts.bucket_regions.get(bucket).ok_or_else(|| {
            Problem::at(
                "service_account_issuer_discovery.discovery_store",
                format!("names the bucket {bucket}, which does not exist. Create it first."),
            )
        })?;
        let service = if self.is_ipv6_only() { "s3.dualstack" } else { "s3" };
        let domain = if region.starts_with("cn-") { "amazonaws.com.cn" } else { "amazonaws.com" };
        Ok(Some(format!("https://{bucket}.{service}.{region}.{domain}{path}")))
    }
}

fn controller_manager(cluster: &mut Cluster, context: &Context) {
    let spec = &mut cluster.spec;
    let image = image("kube-controller-manager", spec, context);
    let manager = spec.kube_controller_manager.get_or_insert_default();
    manager.image.or_set(&image);
    manager.cluster_name.or_set(&cluster.metadata.name);
    manager.cloud_provider.or_set("external");
    manager.log_level.or_set(2);
    context.open_feature_gates(&mut manager.feature_gates);
    manager.leader_election.get_or_insert_default().leader_elect.or_set(true);
    manager.attach_detach_reconcile_sync_period.or_set(Duration::from_secs(60));
    manager.use_service_account_credentials.or_set(true);
    manager.configure_cloud_routes.or_set(spec.networking.kubenet.is_some());
    // With IPv6, kops-controller gives each node its range.
    manager.allocate_node_cidrs.or_set(!context.ipv6);
    match context.ipv6 {
        true => manager.controllers.or_set(["*", "-nodeipam"]),
        false => manager.cluster_cidr.or_set(&spec.networking.pod_cidr),
    }
    if let Ok(range) = manager.cluster_cidr.parse::<Ipv6Net>() {
        // Half of the free bits number the nodes, up to the 16 that Kubernetes allows.
        let length = i32::from(range.prefix_len());
        manager.node_cidr_mask_size.or_set(length + ((128 - length) / 2).min(16));
    }
}

fn cloud_controller_manager(cluster: &mut Cluster, context: &Context) {
    let spec = &mut cluster.spec;
    let manager = spec.external_cloud_controller_manager.get_or_insert_default();
    let version = context.components.cloud_controller.get(context.minor());
    manager
        .image
        .or_set(&format!("registry.k8s.io/provider-aws/cloud-controller-manager:{version}"));
    manager.cluster_name.or_set(&cluster.metadata.name);
    manager.leader_election.get_or_insert_default().leader_elect.or_set(true);
    manager.configure_cloud_routes.or_set(spec.networking.kubenet.is_some());
    manager.allocate_node_cidrs.or_set(!context.ipv6);
    if !context.ipv6 {
        manager.cluster_cidr.or_set(&spec.networking.pod_cidr);
    }
}

fn scheduler_and_proxy(spec: &mut ClusterSpec, context: &Context) {
    let [scheduler_image, proxy_image] =
        ["kube-scheduler", "kube-proxy"].map(|component| image(component, spec, context));
    let scheduler = spec.kube_scheduler.get_or_insert_default();
    scheduler.image.or_set(&scheduler_image);
    scheduler.log_level.or_set(2);
    context.open_feature_gates(&mut scheduler.feature_gates);
    let elect = LeaderElectionConfiguration { leader_elect: Some(true), ..Default::default() };
    scheduler.leader_election.get_or_insert(elect);

    let proxy = spec.kube_proxy.get_or_insert_default();
    proxy.image.or_set(&proxy_image);
    proxy.log_level.or_set(2);
    proxy.cpu_request.or_set("100m");
    // Pods of IPv6 and of the Amazon VPC network have no range of their own.
    if let Some(manager) = &spec.kube_controller_manager
        && !context.ipv6
        && spec.networking.amazon_vpc.is_none()
    {
        proxy.cluster_cidr.or_set(&manager.cluster_cidr);
    }
}
