//! Which keysets and secrets a cluster has, and which of them a group's machines are told about.

use std::collections::BTreeSet;

use crate::model::Model;
use crate::pki::{CLUSTER_CA, SERVICE_ACCOUNT};
use crate::spec::{Cluster, InstanceGroup, Role};

/// Secrets that are made once, as random tokens.
pub const TOKENS: [&str; 9] = [
    "admin",
    "kube",
    "kube-proxy",
    "kubelet",
    "system:controller_manager",
    "system:dns",
    "system:logging",
    "system:monitoring",
    "system:scheduler",
];

pub const ENCRYPTION_CONFIG: &str = "encryptionconfig";

/// The secrets that the user must supply, each with the setting that calls for it.
pub fn required_secrets(model: &Model) -> Vec<(&'static str, &'static str)> {
    let spec = &model.cluster.spec;
    let cilium = spec.networking.cilium.as_ref();
    let ipsec =
        cilium.is_some_and(|cilium| cilium.enable_encryption && cilium.encryption_type == "ipsec");
    let secrets = [
        (spec.encryption_config == Some(true)).then_some((ENCRYPTION_CONFIG, "encryption_config")),
        ipsec.then_some(("ciliumpassword", "networking.cilium.enable_encryption")),
    ];
    secrets.into_iter().flatten().collect()
}

pub fn keyset_names(model: &Model) -> BTreeSet<String> {
    let role = Role::ControlPlane;
    authorities(&model.cluster, role).into_iter().chain(signers(&model.cluster, role)).collect()
}

/// The keysets whose certificates the role's machines trust.
pub(super) fn authorities(cluster: &Cluster, role: Role) -> Vec<String> {
    if role == Role::Bastion {
        return vec![];
    }
    let mut names = vec![CLUSTER_CA.to_owned()];
    names.extend(cluster.etcd_cluster("cilium").map(|_| "etcd-clients-ca-cilium".into()));
    if role != Role::Node {
        names.extend(["apiserver-aggregator-ca".into(), "etcd-clients-ca".into()]);
    }
    if role == Role::ControlPlane {
        for etcd in &cluster.spec.etcd_cluster {
            names
                .extend(["manager", "peers"].map(|users| format!("etcd-{users}-ca-{}", etcd.name)));
        }
    }
    names
}

/// The keysets that the role's machines only sign with.
pub(super) fn signers(cluster: &Cluster, role: Role) -> Vec<String> {
    let registers = discovery_service(cluster).is_some_and(|url| !url.is_empty());
    let names: &[&str] = match role {
        Role::ControlPlane if registers => &[SERVICE_ACCOUNT, "discovery-ca"],
        Role::ControlPlane | Role::ApiServer => &[SERVICE_ACCOUNT],
        Role::Node | Role::Bastion => &[],
    };
    names.iter().map(|name| name.to_string()).collect()
}

pub(super) fn discovery_service(cluster: &Cluster) -> Option<&str> {
    Some(&cluster.spec.service_account_issuer_discovery.as_ref()?.discovery_service.as_ref()?.url)
}

/// The other machines get their configuration and certificates from kops-controller.
pub(super) fn reads_state_store(cluster: &Cluster, group: &InstanceGroup) -> bool {
    group.has_api_server() || !cluster.uses_kops_controller_for_node_config()
}
