//! Security contexts of containers and pods.

use k8s_openapi::api::core::v1::{
    PodSecurityContext, SELinuxOptions, SeccompProfile, SecurityContext,
};

use super::*;

pub fn security() -> SecurityContext {
    SecurityContext::default()
}

pub fn privileged() -> SecurityContext {
    security().privileged(true)
}

/// No privilege escalation and no capabilities.
pub fn confined() -> SecurityContext {
    security().escalation(false).drop_capabilities("ALL")
}

pub fn pod_security() -> PodSecurityContext {
    PodSecurityContext::default()
}

builder!(IdentityBuilder for SecurityContext, PodSecurityContext => |it| {
    non_root(required: bool) => it.run_as_non_root = Some(required);
    user(id: i64) => it.run_as_user = Some(id);
    group(id: i64) => it.run_as_group = Some(id);
    seccomp(profile: &str) => it.seccomp_profile =
        Some(SeccompProfile { type_: profile.into(), localhost_profile: None });
    /// If `needed`, takes the SELinux type that may use the host's files.
    super_privileged(needed: bool) => it.se_linux_options = needed.then(|| SELinuxOptions {
        type_: "spc_t".text(),
        level: "s0".text(),
        ..Default::default()
    });
});

builder!(SecurityBuilder for SecurityContext => |it| {
    privileged(privileged: bool) => it.privileged = Some(privileged);
    escalation(allowed: bool) => it.allow_privilege_escalation = Some(allowed);
    read_only_root(read_only: bool) => it.read_only_root_filesystem = Some(read_only);
    add_capabilities(names: &str) =>
        append(&mut it.capabilities.get_or_insert_default().add, words(names));
    drop_capabilities(names: &str) =>
        append(&mut it.capabilities.get_or_insert_default().drop, words(names));
});

builder!(PodSecurityBuilder for PodSecurityContext => |it| {
    fs_group(id: i64) => it.fs_group = Some(id);
});
