//! Roles, their policies and instance profiles, and the OIDC provider.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{Ref, Tags};

#[derive(Debug, Clone, PartialEq)]
pub struct Role {
    pub name: String,
    pub trust_policy: Value,
    pub permissions_boundary: Option<String>,
    pub tags: Tags,
}

/// An inline policy.
#[derive(Debug, Clone, PartialEq)]
pub struct RolePolicy {
    pub role: Ref,
    pub name: String,
    pub document: Value,
}

#[derive(Debug, Clone, PartialEq)]
pub struct RolePolicyAttachment {
    pub role: Ref,
    pub policy_arn: String,
}

#[derive(Debug, Clone, PartialEq)]
pub struct InstanceProfile {
    pub name: String,
    pub tags: Tags,
}

#[derive(Debug, Clone, PartialEq)]
pub struct InstanceProfileRole {
    pub profile: Ref,
    pub role: Ref,
}

#[derive(Debug, Clone, PartialEq)]
pub struct OidcProvider {
    pub url: String,
    pub client_ids: BTreeSet<String>,
    pub thumbprints: BTreeSet<String>,
    pub tags: Tags,
}

impl OidcProvider {
    /// The URL as IAM writes it, without its scheme.
    pub fn issuer(&self) -> &str {
        self.url.strip_prefix("https://").unwrap_or(&self.url)
    }
}
