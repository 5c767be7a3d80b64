//! Machines and their disks.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::{Ref, Tags};

#[derive(Debug, Clone, PartialEq)]
pub struct KeyPair {
    pub name: String,
    /// In OpenSSH's one-line form.
    pub public_key: String,
    pub tags: Tags,
}

/// The settings of an EBS volume. Where one is `None`, EC2 chooses.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Disk {
    pub size_gib: i32,
    pub volume_type: String,
    pub iops: Option<i32>,
    pub throughput: Option<i32>,
    pub encrypted: bool,
    pub kms_key: Option<String>,
}

/// The volume of an etcd member.
#[derive(Debug, Clone, PartialEq)]
pub struct Volume {
    pub name: String,
    pub zone: String,
    pub disk: Disk,
    pub tags: Tags,
}

#[derive(Debug, Clone, PartialEq)]
pub enum BlockDevice {
    Ebs {
        disk: Disk,
        delete_on_termination: bool,
    },
    /// By its virtual name, such as `ephemeral0`.
    InstanceStore(String),
}

/// Not encoded. It can hold secrets, so it does not print.
#[derive(Clone, Default, PartialEq)]
pub struct UserData(pub Vec<u8>);

impl fmt::Debug for UserData {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({} bytes)", self.0.len())
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Spot {
    pub max_price: String,
    pub duration_minutes: Option<i32>,
    pub interruption_behavior: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct LaunchTemplate {
    pub name: String,
    pub image_id: String,
    pub instance_type: Option<String>,
    pub key_pair: Option<Ref>,
    pub instance_profile: Option<Ref>,
    pub security_groups: Vec<Ref>,
    pub associate_public_ip: bool,
    pub ipv6_address_count: i32,
    /// By device name, the root volume included.
    pub block_devices: BTreeMap<String, BlockDevice>,
    pub ebs_optimized: Option<bool>,
    pub detailed_monitoring: bool,
    /// `required` or `optional`.
    pub metadata_tokens: String,
    pub metadata_hop_limit: i32,
    pub metadata_ipv6: bool,
    pub cpu_credits: Option<String>,
    pub tenancy: Option<String>,
    pub spot: Option<Spot>,
    pub user_data: UserData,
    /// For the template itself, and for the instances and volumes launched from it.
    pub tags: Tags,
    /// Whether network interfaces get them too. It makes no new version on its own.
    pub tags_interfaces: bool,
}

/// Its desired capacity belongs to the autoscaler, and it always follows the template's latest version.
#[derive(Debug, Clone, PartialEq)]
pub struct AutoScalingGroup {
    pub name: String,
    pub launch_template: Ref,
    pub min_size: i32,
    pub max_size: i32,
    pub subnets: Vec<Ref>,
    pub target_groups: Vec<Ref>,
    pub classic_load_balancers: Vec<Ref>,
    pub mixed_instances: Option<MixedInstances>,
    /// Collected every minute.
    pub metrics: BTreeSet<String>,
    pub suspended_processes: BTreeSet<String>,
    pub protect_from_scale_in: bool,
    pub capacity_rebalance: bool,
    /// In seconds; 0 for no limit.
    pub max_instance_lifetime: i32,
    /// All are passed on to instances.
    pub tags: Tags,
}

/// Where a setting is `None`, Auto Scaling's default applies.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct MixedInstances {
    /// In order of priority.
    pub instance_types: Vec<String>,
    pub requirements: Option<InstanceRequirements>,
    pub on_demand_allocation_strategy: Option<String>,
    pub on_demand_base: Option<i32>,
    pub on_demand_percentage_above_base: Option<i32>,
    pub spot_allocation_strategy: Option<String>,
    pub spot_instance_pools: Option<i32>,
    pub spot_max_price: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct InstanceRequirements {
    pub cpu_min: i32,
    pub cpu_max: Option<i32>,
    pub memory_min_mib: i32,
    pub memory_max_mib: Option<i32>,
    pub excluded_instance_types: BTreeSet<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct LifecycleHook {
    pub group: Ref,
    pub name: String,
    pub transition: String,
    pub default_result: String,
    pub heartbeat_timeout: i32,
}

#[derive(Debug, Clone, PartialEq)]
pub struct WarmPool {
    pub group: Ref,
    pub min_size: i32,
    /// `None` follows the group's maximum.
    pub max_size: Option<i32>,
}
