//! What has been looked up outside the spec. Deciding code reads these and does no I/O of its own.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

pub use crate::release::Architecture;
use crate::release::Release;

/// A map holds only what was found: a name that AWS does not know is absent.
#[derive(Debug, Clone, Default)]
pub struct Facts {
    pub account_id: String,
    pub partition: String,
    pub region: String,
    /// The kOps release whose programs the nodes run, such as `1.36.2`.
    pub kops_version: String,
    /// The line that the cluster is leaving, while any of its instances may still run it.
    pub outgoing_release: Option<&'static Release>,
    /// `KOPS_BASE_URL`, where the kOps programs and images have been relocated.
    pub kops_base_url: Option<String>,
    /// The availability zones of the region.
    pub zones: BTreeSet<String>,
    /// The VPC that the cluster names.
    pub vpc: Option<Vpc>,
    /// The zone that `dns_zone` names or, without it, the closest one above the cluster's name.
    pub hosted_zone: Option<HostedZone>,
    pub machine_types: BTreeMap<String, MachineType>,
    /// By the text that the completed group gives as its image.
    pub images: BTreeMap<String, Image>,
    /// The role names in each instance profile that a group brings, by profile name.
    pub instance_profile_roles: BTreeMap<String, Vec<String>>,
    /// The region of each S3 bucket that the cluster names.
    pub bucket_regions: BTreeMap<String, String>,
    /// The SHA-256, in hex, of each file that the release does not list, by URL.
    pub digests: BTreeMap<String, String>,
    /// The checked content of each vendor's file that an add-on includes, by its original URL.
    pub downloads: BTreeMap<String, String>,
    /// The names of the add-ons in the stored index.
    pub listed_addons: BTreeSet<String>,
}

#[derive(Debug, Clone, Default)]
pub struct Vpc {
    /// The primary block first.
    pub cidrs: Vec<String>,
    pub subnets: Vec<Subnet>,
}

#[derive(Debug, Clone, Default)]
pub struct Subnet {
    pub id: String,
    pub zone: String,
    pub cidr: String,
    /// Whether this cluster made it.
    pub owned: bool,
}

#[derive(Debug, Clone, Default)]
pub struct HostedZone {
    /// Without the `/hostedzone/` prefix.
    pub id: String,
    /// Without the final dot.
    pub name: String,
    pub private: bool,
    /// It was looked up by name, and a zone of the other kind has that name too.
    pub has_twin: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MachineType {
    pub architectures: Vec<Architecture>,
    pub gpu: bool,
    /// How many instance-store disks it has.
    pub instance_store_disks: u32,
    /// The zones that offer it. Looked up only for the candidates of a group with no machine type.
    #[serde(skip)]
    pub zones: BTreeSet<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Image {
    pub id: String,
    pub name: String,
    pub architecture: Architecture,
    pub root_device_name: String,
}
