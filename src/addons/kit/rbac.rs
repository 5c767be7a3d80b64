//! Roles and their bindings.

use k8s_openapi::api::rbac::v1::{
    ClusterRole, ClusterRoleBinding, Role, RoleBinding, RoleRef, Subject,
};

use super::*;

const RBAC_GROUP: &str = "rbac.authorization.k8s.io";

/// Stands for the core API group, whose real name is empty.
pub const CORE: &str = "core";
pub const GATEWAY: &str = "gateway.networking.k8s.io";
pub const READ: &str = "get list watch";

pub fn rule(groups: &str, resources: &str, verbs: &str) -> PolicyRule {
    PolicyRule {
        api_groups: Some(api_groups(groups)),
        resources: Some(words(resources)),
        verbs: words(verbs),
        ..Default::default()
    }
}

pub(super) fn api_groups(groups: &str) -> Vec<String> {
    let real_name = |group| if group == CORE { String::new() } else { group };
    words(groups).into_iter().map(real_name).collect()
}

builder!(RuleBuilder for PolicyRule => |it| {
    /// Limits the rule to the objects of these names.
    only(names: &str) => it.resource_names = Some(words(names));
});

builder!(RoleBuilder for Role, ClusterRole => |it| {
    rules(rules: impl IntoIterator<Item = PolicyRule>) => append(&mut it.rules, rules);
    rules_if(condition: bool, rules: impl IntoIterator<Item = PolicyRule>) =>
        append(&mut it.rules, rules.into_iter().filter(|_| condition));
});

pub fn role(name: &str, rules: impl IntoIterator<Item = PolicyRule>) -> Role {
    namespaced::<Role>(name).rules(rules)
}

pub fn cluster_role(name: &str, rules: impl IntoIterator<Item = PolicyRule>) -> ClusterRole {
    named::<ClusterRole>(name).rules(rules)
}

/// A service account of `kube-system`, as the subject of a binding.
pub fn account(name: &str) -> Subject {
    account_in(KUBE_SYSTEM, name)
}

pub fn account_in(namespace: &str, name: &str) -> Subject {
    let (kind, name) = ("ServiceAccount".into(), name.into());
    Subject { api_group: None, kind, name, namespace: namespace.text() }
}

pub fn user(name: &str) -> Subject {
    let (kind, name) = ("User".into(), name.into());
    Subject { api_group: RBAC_GROUP.text(), kind, name, namespace: None }
}

pub fn role_binding(name: &str, role: &str, subject: Subject) -> RoleBinding {
    RoleBinding {
        role_ref: role_ref("Role", role),
        subjects: Some(vec![subject]),
        ..namespaced(name)
    }
}

pub fn cluster_role_binding(name: &str, role: &str, subject: Subject) -> ClusterRoleBinding {
    let role_ref = role_ref("ClusterRole", role);
    ClusterRoleBinding { role_ref, subjects: Some(vec![subject]), ..named(name) }
}

fn role_ref(kind: &str, name: &str) -> RoleRef {
    RoleRef { api_group: RBAC_GROUP.to_owned().into(), kind: kind.into(), name: name.into() }
}

/// A service account of `kube-system`, under its name as a user.
pub fn account_as_user(name: &str) -> Subject {
    user(&format!("system:serviceaccount:{KUBE_SYSTEM}:{name}"))
}
