//! The names of AWS resources. Node programs and the kops CLI derive the same ones.

use super::Model;
use crate::spec::{InstanceGroup, Role};

const MAX_ROLE_NAME: usize = 64;
const MAX_LOAD_BALANCER_NAME: usize = 32;
const MAX_QUEUE_PREFIX: usize = 75;
const MAX_RULE_PREFIX: usize = 40;
const HASH_LENGTH: usize = 6;

impl Model {
    /// `<prefix>.<cluster>`, the form of most names.
    pub fn qualified(&self, prefix: &str) -> String {
        format!("{prefix}.{}", self.cluster.name())
    }

    /// Also the name of the group's launch template and of its instances.
    pub fn auto_scaling_group_name(&self, group: &InstanceGroup) -> String {
        let kind = match group.spec.role {
            Role::ControlPlane => ".masters",
            Role::ApiServer => ".apiservers",
            Role::Node | Role::Bastion => "",
        };
        self.qualified(&format!("{}{kind}", group.name()))
    }

    /// The security group that the cluster makes for a role.
    pub fn security_group_name(&self, role: Role) -> String {
        self.qualified(match role {
            Role::ControlPlane | Role::ApiServer => "masters",
            Role::Node => "nodes",
            Role::Bastion => "bastion",
        })
    }

    /// The IAM role, and the instance profile, that the cluster makes for a role.
    pub fn iam_role_name(&self, role: Role) -> String {
        let prefix = match role {
            Role::ControlPlane => "masters",
            Role::ApiServer => "apiservers",
            Role::Node => "nodes",
            Role::Bastion => "bastions",
        };
        shortened(self.qualified(prefix), MAX_ROLE_NAME)
    }

    /// The instance profile that a group brings, or else the one for its role.
    pub fn instance_profile_name(&self, group: &InstanceGroup) -> String {
        existing_profile_name(group)
            .map_or_else(|| self.iam_role_name(group.spec.role), str::to_owned)
    }

    pub fn service_account_role_name(&self, namespace: &str, name: &str) -> String {
        let prefix = format!("{name}.{}.sa", spell_wildcards(namespace));
        shortened(self.qualified(&prefix), MAX_ROLE_NAME)
    }

    /// The ARN of something in the account's IAM, such as `role/<name>`.
    pub fn iam_arn(&self, resource: &str) -> String {
        format!("arn:{}:iam::{}:{resource}", self.facts.partition, self.facts.account_id)
    }

    /// The name of a load balancer or target group, which allows no dots.
    pub fn load_balancer_name(&self, prefix: &str) -> String {
        load_balancer(prefix, self.cluster.name())
    }

    pub fn termination_queue_name(&self) -> String {
        termination_queue(self.cluster.name())
    }
}

pub fn load_balancer(prefix: &str, cluster_name: &str) -> String {
    with_hash(&format!("{prefix}-{}", cluster_name.replace('.', "-")), MAX_LOAD_BALANCER_NAME)
}

/// The queue that the node termination handler reads.
pub fn termination_queue(cluster_name: &str) -> String {
    format!("{}-nth", shortened(cluster_name.replace('.', "-"), MAX_QUEUE_PREFIX))
}

/// What comes before the event's name in the name of an EventBridge rule.
pub fn event_rule_prefix(cluster_name: &str) -> String {
    format!("{}-", shortened(cluster_name.to_owned(), MAX_RULE_PREFIX))
}

/// The name in the ARN of the instance profile that a group brings.
pub fn existing_profile_name(group: &InstanceGroup) -> Option<&str> {
    group.spec.iam.as_ref()?.profile.as_deref()?.rsplit('/').next()
}

/// IAM allows no `*` in a name or a tag.
pub fn spell_wildcards(namespace: &str) -> String {
    namespace.replace('*', "wildcard")
}

fn shortened(name: String, limit: usize) -> String {
    if name.len() <= limit { name } else { with_hash(&name, limit) }
}

/// As much of the name as fits, then the top bits of its FNV-1a hash in base 32.
fn with_hash(name: &str, limit: usize) -> String {
    let hash = name
        .bytes()
        .fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    let digits =
        (1..=HASH_LENGTH).filter_map(|place| char::from_digit((hash >> (32 - 5 * place)) & 31, 32));
    name.chars().take(limit - HASH_LENGTH - 1).chain(['-']).chain(digits).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_at_the_limit_is_kept_and_a_longer_one_is_cut_to_it() {
        assert_eq!(shortened("a".repeat(64), 64), "a".repeat(64));
        assert_eq!(shortened("a".repeat(65), 64).len(), 64);
        assert_ne!(shortened("a".repeat(65), 64), shortened("a".repeat(66), 64));
    }

    #[test]
    fn the_hash_is_the_one_that_kops_appends() {
        assert_eq!(with_hash("api-complex-example-com", 32), "api-complex-example-com-vd3t5n");
    }
}
