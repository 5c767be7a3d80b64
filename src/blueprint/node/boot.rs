//! What machines are told that is known only during an apply.

use std::collections::BTreeSet;
use std::net::IpAddr;

use base64::prelude::{BASE64_URL_SAFE, Engine};
use ipnet::IpNet;

use super::keys::{ENCRYPTION_CONFIG, required_secrets};
use crate::addons;
use crate::model::Model;
use crate::pki::{Keyset, Keysets, Secret, sha256};
use crate::problem::Problem;
use crate::spec::{InstanceGroup, Map};

/// Worked out once for all groups.
#[derive(Debug, Clone)]
pub struct Boot {
    keysets: Keysets,
    pub(super) api_addresses: Vec<String>,
    /// It makes API servers roll when the secret changes.
    pub(super) encryption_config_hash: String,
    startup_images: BTreeSet<String>,
}

impl Boot {
    /// `api_addresses` are the API load balancer's DNS name and, if workers reach kops-controller
    /// through it, the addresses of its network interfaces.
    pub fn new(
        model: &Model,
        keysets: Keysets,
        secrets: &Map<Secret>,
        mut api_addresses: Vec<String>,
    ) -> Result<Self, Problem> {
        let mut encryption_config_hash = String::new();
        for (name, setting) in required_secrets(model) {
            let remedy = format!("needs the secret {name}. Add it to the cluster's secrets block.");
            let secret = secrets.get(name).ok_or_else(|| Problem::at(setting, remedy))?;
            if name == ENCRYPTION_CONFIG {
                encryption_config_hash = BASE64_URL_SAFE.encode(sha256(secret.data()));
            }
        }
        api_addresses.sort();
        let startup_images = match model.groups.iter().any(|group| pulls_images_early(model, group))
        {
            true => startup_images(model)?,
            false => BTreeSet::new(),
        };
        Ok(Self { keysets, api_addresses, encryption_config_hash, startup_images })
    }

    pub(super) fn keyset(&self, name: &str) -> Result<&Keyset, Problem> {
        find_keyset(&self.keysets, name)
    }

    /// Where the group reaches kops-controller without DNS: the load balancer's addresses inside
    /// the VPC. kOps lists an IPv6 one once for each of the VPC's IPv4 ranges, and a different
    /// list would replace an adopted cluster's nodes.
    pub(super) fn controller_addresses(&self, model: &Model, group: &InstanceGroup) -> Vec<IpAddr> {
        // A control plane needs them only to put them in kops-controller's certificate.
        let is_spared = group.has_api_server() && model.release.capabilities.controller_server_name;
        if is_spared || !model.cluster.uses_load_balancer_for_kops_controller() {
            return vec![];
        }
        let networking = &model.cluster.spec.networking;
        let ranges = networking.additional_network_cidrs.iter().chain([&networking.network_cidr]);
        let ranges: Vec<IpNet> = ranges.filter_map(|range| range.parse().ok()).collect();
        let within_ranges = |address: IpAddr| {
            let holds = move |range: &&IpNet| address.is_ipv6() || range.contains(&address);
            ranges.iter().filter(holds).map(move |_| address)
        };
        let addresses = self.api_addresses.iter().filter_map(|address| address.parse().ok());
        addresses.flat_map(within_ranges).collect()
    }

    pub(super) fn warm_pool_images(&self, model: &Model, group: &InstanceGroup) -> Vec<String> {
        if !pulls_images_early(model, group) {
            return vec![];
        }
        let own = group.spec.warm_pool.iter().flat_map(|pool| &pool.additional_images);
        let images = own.map(|image| model.image(image)).chain(self.startup_images.clone());
        Vec::from_iter(BTreeSet::from_iter(images))
    }
}

pub(super) fn find_keyset<'a>(keysets: &'a Keysets, name: &str) -> Result<&'a Keyset, Problem> {
    let missing =
        || Problem::new(format!("The state store has no keyset {name}. Apply again to make it."));
    keysets.get(name).ok_or_else(missing)
}

/// A pool that is switched off counts too, so that switching it does not change the configuration.
fn pulls_images_early(model: &Model, group: &InstanceGroup) -> bool {
    let cluster_has_pool = model.cluster.aws().is_some_and(|aws| aws.warm_pool.is_some());
    !group.is_control_plane() && (cluster_has_pool || group.spec.warm_pool.is_some())
}

/// The images that a new node waits for before it is ready.
fn startup_images(model: &Model) -> Result<BTreeSet<String>, Problem> {
    let mirrored = |prefix: &&str| match model.release.capabilities.warm_pool_uses_mirror {
        true => model.image(prefix),
        false => (*prefix).to_owned(),
    };
    let prefixes = Vec::from_iter(model.release.node.warm_pool_images.iter().map(mirrored));
    let kube_proxy = model.cluster.spec.kube_proxy.as_ref().map(|proxy| proxy.image.clone());
    let images = addons::images(model)?.into_iter().chain(kube_proxy);
    Ok(images.filter(|image| prefixes.iter().any(|prefix| image.starts_with(prefix))).collect())
}
