//! What the operations give back.

use super::Message;
use crate::spec::Map;

/// The names and ids of a built cluster. What it does not have is empty.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Outputs {
    pub api_endpoint: String,
    pub ca_certificate: String,
    pub vpc_id: String,
    /// By subnet name.
    pub subnet_ids: Map<String>,
    /// By the name of the security group.
    pub security_group_ids: Map<String>,
    /// By the name of the role.
    pub iam_role_arns: Map<String>,
    pub oidc_issuer: String,
    pub oidc_provider_arn: String,
    /// By instance group.
    pub autoscaling_group_names: Map<String>,
}

/// A cluster as an updater finds it, or leaves it.
#[derive(Debug, Clone, Default)]
pub struct Report {
    /// `None` where AWS was not read.
    pub outputs: Option<Outputs>,
    /// What this updater would do if it ran, one line each.
    pub pending: Vec<String>,
    pub warnings: Vec<Message>,
}

#[derive(Debug, Clone, Default)]
pub struct Status {
    pub exists: bool,
    pub is_valid: bool,
    pub needs_update: bool,
    /// The groups that have outdated instances.
    pub instance_groups: Vec<String>,
    /// Why the cluster is not valid.
    pub reasons: Vec<String>,
}
