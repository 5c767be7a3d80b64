//! The IAM policies and identity mappings that a user adds.

use serde_json::Value;

use super::report::At;
use crate::spec::{ClusterSpec, Map};

const ROLE_KEYS: [&str; 4] = ["control-plane", "apiserver", "node", "bastion"];

pub fn check(at: &At, spec: &ClusterSpec) {
    for (at, policy) in by_role(at, "additional_policies", &spec.additional_policies) {
        policy_statements(&at, policy);
    }
    for (at, arns) in by_role(at, "external_policies", &spec.external_policies) {
        arns.iter().for_each(|arn| at.arn(arn, &["policy"]));
    }
    if let Some(aws) = spec.authentication.as_ref().and_then(|it| it.aws.as_ref()) {
        let at = at.field("authentication.aws");
        let unread = !aws.identity_mappings.is_empty() && !aws.backend_mode.contains("CRD");
        at.refuse_if(unread, "backend_mode", "must include CRD for identity_mappings to apply");
        for (at, mapping) in at.each("identity_mappings", &aws.identity_mappings) {
            at.field("arn").arn(&mapping.arn, &["role", "user"]);
        }
    }
    let Some(iam) = &spec.iam else { return };
    let (field, accounts) =
        ("iam.service_account_external_permissions", &iam.service_account_external_permissions);
    at.unique(field, accounts, |account| format!("{}/{}", account.namespace, account.name));
    for (at, account) in at.each(field, accounts) {
        let Some(aws) = &account.aws else { continue };
        let both_or_neither = aws.policy_ar_ns.is_empty() == aws.inline_policy.is_empty();
        at.refuse_if(both_or_neither, "aws", "needs either policy ARNs or an inline policy");
        if !aws.inline_policy.is_empty() {
            policy_statements(&at.field("aws.inline_policy"), &aws.inline_policy);
        }
    }
}

fn by_role<'a, 't, T>(at: &At<'a>, field: &str, map: &'t Map<T>) -> Vec<(At<'a>, &'t T)> {
    let place = |(role, value): (&String, _)| {
        let at = at.field(field).key(role);
        let message = format!("is not a role. Use one of: {}", ROLE_KEYS.join(", "));
        at.refuse_unless(ROLE_KEYS.contains(&role.as_str()), message);
        (at, value)
    };
    map.iter().map(place).collect()
}

fn policy_statements(at: &At, policy: &str) {
    let has_effect =
        |statement: &Value| statement["Effect"] == "Allow" || statement["Effect"] == "Deny";
    match serde_json::from_str(policy) {
        Ok(Value::Array(statements)) => at.refuse_unless(
            statements.iter().all(has_effect),
            "has a statement whose Effect is neither Allow nor Deny",
        ),
        Ok(_) => at.refuse("must be a JSON list of statements, not a whole policy"),
        Err(error) => at.refuse(format!("is not valid JSON: {error}")),
    }
}
