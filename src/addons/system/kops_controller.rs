//! kops-controller, which gives joining nodes their certificates, configuration and labels.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::{LOCAL_API_SERVER, controller_labels};
use crate::addons::kit::*;
use crate::model::etcd_ports::EtcdPorts;
use crate::model::names::existing_profile_name;
use crate::problem::Path;
use crate::spec::Role;

const NAME: &str = "kops-controller";
const PODS: [(&str, &str); 1] = [("k8s-app", NAME)];
const PORT: i32 = crate::model::KOPS_CONTROLLER_PORT as i32;
const DIRECTORY: &str = "/etc/kubernetes/kops-controller";

pub fn addon(model: &Model) -> Result<Addon, Problem> {
    let gossip = model.cluster.uses_gossip();
    let locks = |verbs| rule("core coordination.k8s.io", "configmaps leases", verbs);
    let own_namespace = [
        rule(CORE, "events", "get list watch create"),
        locks("get list watch patch update delete").only("kops-controller-leader"),
        locks("create"),
    ];
    let addon = Addon::new("kops-controller.addons.k8s.io", "k8s-1.16").rolls(Roll::ControlPlane);
    Ok(addon
        .objects(objects![
            config_map(NAME, [("config.yaml", config(model)?)]),
            controller(model),
            service_account(NAME),
            cluster_role(NAME, [rule(CORE, "nodes", "get list watch patch")])
                .rules_if(gossip, [rule(CORE, "endpoints", READ)]),
            cluster_role_binding(NAME, NAME, account_as_user(NAME)),
            role(NAME, own_namespace)
                .rules_if(gossip, [rule(CORE, "configmaps", "get watch patch").only("coredns")]),
            role_binding(NAME, NAME, account_as_user(NAME)),
        ])
        .when(gossip, |addon| addon.objects(discovery_services(model))))
}

/// In kOps's order, so that the config map of an adopted cluster stays as it is.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Config<'a> {
    cluster_name: &'a str,
    cloud: &'a str,
    config_base: &'a str,
    secret_store: &'a str,
    server: Server<'a>,
    #[serde(rename = "enableCloudIPAM", skip_serializing_if = "Option::is_none")]
    assigns_pod_ranges: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    discovery: Option<Value>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Server<'a> {
    #[serde(rename = "Listen")]
    listen: String,
    provider: BTreeMap<&'a str, AwsVerifier<'a>>,
    server_key_path: String,
    server_certificate_path: String,
    ca_base_path: String,
    #[serde(rename = "signingCAs")]
    signers: Vec<&'a str>,
    cert_names: Vec<&'a str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct AwsVerifier<'a> {
    nodes_roles: BTreeSet<String>,
    #[serde(rename = "Region")]
    region: &'a str,
}

fn config(model: &Model) -> Result<String, Problem> {
    let (cluster, spec) = (&model.cluster, &model.cluster.spec);
    let (mut certificates, mut signers) =
        (vec!["kubelet", "kubelet-server"], vec!["kubernetes-ca"]);
    if cluster.uses_cilium_etcd() {
        certificates.push("etcd-client-cilium");
        signers.push("etcd-clients-ca-cilium");
    }
    if spec.kube_proxy.as_ref().and_then(|proxy| proxy.enabled) != Some(false) {
        certificates.push("kube-proxy");
    }
    if spec.networking.kube_router.is_some() {
        certificates.push("kube-router");
    }
    let aws = AwsVerifier { nodes_roles: joining_roles(model)?, region: &model.facts.region };
    let config = Config {
        cluster_name: cluster.name(),
        cloud: "aws",
        config_base: &spec.config_store.base,
        secret_store: &spec.config_store.secrets,
        server: Server {
            listen: format!(":{PORT}"),
            provider: [("aws", aws)].into(),
            server_key_path: format!("{DIRECTORY}/pki/{NAME}.key"),
            server_certificate_path: format!("{DIRECTORY}/pki/{NAME}.crt"),
            ca_base_path: format!("{DIRECTORY}/pki"),
            signers,
            cert_names: certificates,
        },
        assigns_pod_ranges: nonzero(cluster.is_ipv6_only()),
        discovery: cluster.uses_gossip().then(|| json!({"enabled": true})),
    };
    let text = serde_json::to_string(&config).map_err(|error| Problem::new(error.to_string()))?;
    Ok(text + "\n")
}

/// The IAM roles whose instances may join the cluster.
fn joining_roles(model: &Model) -> Result<BTreeSet<String>, Problem> {
    let mut roles = BTreeSet::new();
    for group in &model.groups {
        if !matches!(group.spec.role, Role::Node | Role::ApiServer) {
            continue;
        }
        let Some(profile) = existing_profile_name(group) else {
            roles.insert(model.iam_role_name(group.spec.role));
            continue;
        };
        let in_profile = model.facts.instance_profile_roles.get(profile).ok_or_else(|| {
            Path::of("iam.profile").problem(format!(
                "of group {} names the instance profile {profile}, which does not exist. Create it first.",
                group.name()
            ))
        })?;
        roles.extend(in_profile.iter().cloned());
    }
    Ok(roles)
}

fn controller(model: &Model) -> DaemonSet {
    let host_certificates = model.cluster.spec.use_host_certificates == Some(true);
    let mut variables = model.proxy_variables();
    variables.insert("AWS_REGION".into(), model.facts.region.clone());
    variables.extend(model.facts.kops_base_url.clone().map(|url| ("KOPS_BASE_URL".into(), url)));
    let controller = container(NAME, model.kops_image(NAME))
        .flag("v", 2)
        .flag("conf", format!("{DIRECTORY}/config/config.yaml"))
        .envs(LOCAL_API_SERVER)
        .envs(variables)
        .requests("50m", "50Mi")
        .security(security().non_root(true).user(10011).super_privileged(model.selinux()))
        .when(host_certificates, |it| it.mount_read_only("etc-ssl-certs", "/etc/ssl/certs"))
        .mount("kops-controller-config", &format!("{DIRECTORY}/config/"))
        .mount("kops-controller-pki", &format!("{DIRECTORY}/pki/"));
    let labels = controller_labels(model, NAME);
    daemon_set(NAME, PODS)
        .labels(&labels)
        .pod_labels(&labels)
        .pod_annotations([(
            "dns.alpha.kubernetes.io/internal",
            model.qualified("kops-controller.internal"),
        )])
        .strategy("OnDelete")
        .require_nodes([nodes_with(CONTROL_PLANE).and(
            "kops.k8s.io/kops-controller-pki",
            "Exists",
            "",
        )])
        .tolerations([UNINITIALIZED, NOT_READY, MASTER, CONTROL_PLANE].map(tolerate))
        .cluster_critical()
        .host_network(true)
        .dns_policy("Default")
        .legacy_service_account(NAME)
        .container(controller)
        .volumes(
            host_certificates
                .then(|| host_path("etc-ssl-certs", "/etc/ssl/certs", "DirectoryOrCreate")),
        )
        .volumes([
            config_map_volume("kops-controller-config", NAME),
            host_path("kops-controller-pki", &format!("{DIRECTORY}/"), "Directory"),
        ])
}

/// Under gossip, the controller gives pods the cluster's internal names from these services.
fn discovery_services(model: &Model) -> Vec<Value> {
    let discovered = |name: &str, host: &str, app: &str, number: i32| {
        service(
            &format!("{name}-internal"),
            [("k8s-app", app)],
            [port("https", number, "TCP").target(number)],
        )
        .headless()
        .label("discovery.kops.k8s.io/internal-name", host)
    };
    let mut services =
        objects![discovered("api", "api", NAME, 443), discovered(NAME, NAME, NAME, PORT)];
    for etcd in model.cluster.spec.etcd_cluster.iter().filter(|_| model.has_api_server_groups()) {
        let name = &etcd.name;
        let (host, app) = (format!("{name}.etcd"), format!("etcd-manager-{name}"));
        let service = |ports: EtcdPorts| {
            json!(discovered(&format!("etcd-{name}"), &host, &app, ports.client))
        };
        services.extend(EtcdPorts::of(name).map(service));
    }
    services
}
