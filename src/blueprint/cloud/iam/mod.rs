//! IAM roles for instances and service accounts, and the OIDC provider that vouches for the latter.

mod addon_grants;
mod instance_grants;
mod policy;
mod user_policy;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use self::policy::Policy;
pub use self::policy::document;
use super::{Cloud, group_problem};
use crate::model::Model;
use crate::model::names::{existing_profile_name, spell_wildcards};
use crate::model::service_accounts::AwsClient;
use crate::problem::{Path, Problem};
use crate::resources::{
    self, InstanceProfile, InstanceProfileRole, Kind, OidcProvider, Ref, RolePolicy,
    RolePolicyAttachment, Tags,
};
use crate::spec::{Role, ServiceAccountExternalPermission};

/// For all the inline policies of a role together. White space does not count.
const MAX_POLICY_CHARACTERS: usize = 10_240;
/// The SHA-1 of the two root certificates that S3 has served under.
const S3_THUMBPRINTS: [&str; 2] =
    ["9e99a48a9960b14926bb7f3b02e22da2b0ab7280", "a9d53002e97e00e043244f3d170d6f4c414104fd"];

impl Cloud<'_> {
    pub(super) fn add_iam(&mut self) -> Result<(), Problem> {
        let model = self.model;
        let mut roles = BTreeSet::new();
        let mut profiles = BTreeMap::new();
        for group in &model.groups {
            if let Some(profile) = existing_profile_name(group) {
                if *profiles.entry(profile).or_insert(group.spec.role) != group.spec.role {
                    let message = format!(
                        "names {profile}, which a group of another role uses. Give each role its own."
                    );
                    return Err(group_problem(group, "iam.profile", &message));
                }
                self.add_existing(Kind::InstanceProfile, profile);
            } else if roles.insert(group.spec.role) {
                self.add_instance_role(group.spec.role)?;
            }
        }
        for client in model.clients_with_roles() {
            let path = Path::of("iam");
            let role =
                self.add_account_role(AwsClient::NAMESPACE, client.service_account(), &path)?;
            let mut policy = Policy::new(model);
            policy.grant_to(client);
            self.add_policies(&role, [("", policy.into_statements())], &path)?;
        }
        let accounts = model.cluster.spec.iam.iter();
        let accounts = accounts.flat_map(|iam| &iam.service_account_external_permissions);
        for (index, account) in accounts.enumerate() {
            let path = Path::of("iam.service_account_external_permissions").index(index);
            self.add_user_account(account, &path)?;
        }
        self.add_oidc_provider()
    }

    fn add_instance_role(&mut self, role: Role) -> Result<(), Problem> {
        let model = self.model;
        let spec = &model.cluster.spec;
        let name = model.iam_role_name(role);
        let ec2 = match model.facts.partition.as_str() {
            "aws-cn" => "ec2.amazonaws.com.cn",
            _ => "ec2.amazonaws.com",
        };
        let trust = json!({ "Effect": "Allow", "Principal": { "Service": ec2 }, "Action": "sts:AssumeRole" });
        let link = self.add_role(&name, trust, model.tags(&name));
        let profile = self.add(InstanceProfile { tags: model.tags(&name), name });
        self.add(InstanceProfileRole { profile, role: link.clone() });

        let key = role.lowercase();
        self.attach(&link, spec.external_policies.get(key).into_iter().flatten());
        let path = Path::of("additional_policies").key(key);
        let text = spec.additional_policies.get(key).map_or("", String::as_str);
        let additional = user_policy::statements(text, &path)?;
        let mut policy = Policy::new(model);
        policy.grant_to_instances(role);
        self.add_policies(
            &link,
            [("", policy.into_statements()), ("additional.", additional)],
            &path,
        )
    }

    fn add_user_account(
        &mut self,
        account: &ServiceAccountExternalPermission,
        path: &Path,
    ) -> Result<(), Problem> {
        let role = self.add_account_role(&account.namespace, &account.name, path)?;
        let Some(aws) = &account.aws else { return Ok(()) };
        self.attach(&role, &aws.policy_ar_ns);
        let path = path.field("aws.inline_policy");
        self.add_policies(&role, [("", user_policy::statements(&aws.inline_policy, &path)?)], &path)
    }

    fn add_account_role(
        &mut self,
        namespace: &str,
        name: &str,
        path: &Path,
    ) -> Result<Ref, Problem> {
        let model = self.model;
        let role_name = model.service_account_role_name(namespace, name);
        if name.contains('*') {
            return Err(path.field("name").problem("cannot hold a wildcard. Only namespace can."));
        }
        if self.has(&Ref::to(Kind::Role, &role_name)) {
            return Err(path.problem(format!(
                "is for {namespace}/{name}, which already has the role {role_name}. Remove it."
            )));
        }
        let issuer = issuer(model)?.trim_start_matches("https://");
        let test = if namespace.contains('*') { "StringLike" } else { "StringEquals" };
        let subject = format!("system:serviceaccount:{namespace}:{name}");
        let trust = json!({
            "Effect": "Allow",
            "Principal": { "Federated": model.iam_arn(&format!("oidc-provider/{issuer}")) },
            "Action": "sts:AssumeRoleWithWebIdentity",
            "Condition": { test: { format!("{issuer}:sub"): subject } },
        });
        let mut tags = model.tags(&role_name);
        tags.insert("service-account.kops.k8s.io/name".into(), name.into());
        tags.insert("service-account.kops.k8s.io/namespace".into(), spell_wildcards(namespace));
        Ok(self.add_role(&role_name, trust, tags))
    }

    fn add_role(&mut self, name: &str, trust: Value, tags: Tags) -> Ref {
        let iam = self.model.cluster.spec.iam.as_ref();
        self.add(resources::Role {
            name: name.to_owned(),
            trust_policy: document(vec![trust]),
            permissions_boundary: iam.and_then(|iam| iam.permissions_boundary.clone()),
            tags,
        })
    }

    fn attach<'a>(&mut self, role: &Ref, policy_arns: impl IntoIterator<Item = &'a String>) {
        for arn in policy_arns {
            self.add(RolePolicyAttachment { role: role.clone(), policy_arn: arn.clone() });
        }
    }

    /// All of a role's inline policies. Each is named after the role, behind the given prefix.
    fn add_policies(
        &mut self,
        role: &Ref,
        policies: impl IntoIterator<Item = (&'static str, Vec<Value>)>,
        path: &Path,
    ) -> Result<(), Problem> {
        let mut size = 0;
        for (prefix, statements) in policies.into_iter().filter(|(_, it)| !it.is_empty()) {
            let document = document(statements);
            size += document.to_string().chars().filter(|it| !it.is_whitespace()).count();
            let name = format!("{prefix}{}", role.label());
            self.add(RolePolicy { role: role.clone(), name, document });
        }
        if size > MAX_POLICY_CHARACTERS {
            return Err(path.problem(format!(
                "brings the inline policies of the role {} to {size} characters, and IAM allows \
                 {MAX_POLICY_CHARACTERS}. Move statements to a managed policy, and attach that.",
                role.label()
            )));
        }
        Ok(())
    }

    fn add_oidc_provider(&mut self) -> Result<(), Problem> {
        let model = self.model;
        if !model.cluster.has_oidc_provider() {
            return Ok(());
        }
        let discovery = model.cluster.spec.service_account_issuer_discovery.iter();
        let audiences = discovery.flat_map(|it| it.additional_audiences.clone());
        self.add(OidcProvider {
            url: issuer(model)?.to_owned(),
            client_ids: audiences.chain(["amazonaws.com".to_owned()]).collect(),
            thumbprints: S3_THUMBPRINTS.map(str::to_owned).into(),
            tags: model.tags(model.cluster.name()),
        });
        Ok(())
    }
}

fn issuer(model: &Model) -> Result<&str, Problem> {
    model.service_account_issuer().ok_or_else(|| {
        Problem::at(
            "service_account_issuer_discovery.discovery_store",
            "must be set, so that IAM can check the tokens of service accounts.",
        )
    })
}
