//! The differences from kOps's files that are meant, each under its reason.

use crate::compare;

/// `*` stands for anything.
const DEPARTURES: &[&str] = &[
    // kOps's tests set this variable, and kOps hands it on to its programs.
    "*env[KOPS_RUN_TOO_NEW_VERSION]: only kOps has *",
    // The scenario has lost the quotes around this account id, so YAML reads it as a number.
    r#"*amiSelectorTerms[*].owner: kOps has 99720109477.0, we have "099720109477""#,
    // kOps 1.31 writes out that a pod has no creation time, which means the same.
    "manifests/* .metadata.creationTimestamp: only kOps has null",
    // kOps 1.31 leaves IMDSv1 open below Kubernetes 1.27, unless a group closes it.
    r#"aws_launch_template *.http_tokens: kOps has "optional", we have "required""#,
    // kOps 1.31 drops the extra security groups of a bastion's load balancer unread.
    "aws_lb bastion.*.security_groups: only we have \"sg-exampleid\"",
    "*.bastion.loadBalancer.additionalSecurityGroups: only we have *",
];

pub fn explain(difference: &str) -> bool {
    DEPARTURES.iter().any(|pattern| compare::fits(pattern, difference))
}

/// kOps 1.31 lists a mirror of Kubernetes and a home of the CNI plugins that have since been retired.
pub fn with_current_urls(config: &str) -> String {
    let line = |line: &str| match line.split_once(",https://cdn.dl.k8s.io/") {
        Some((kept, _)) => format!("{kept}\n"),
        None => line.replace(
            "https://storage.googleapis.com/k8s-artifacts-cni/release/",
            "https://github.com/containernetworking/plugins/releases/download/",
        ),
    };
    config.split_inclusive('\n').map(line).collect()
}

/// kOps 1.31 turns authorization off in a cluster that names none, where we choose RBAC. This
/// spells that choice out, as kOps does when it stores the cluster.
pub fn with_stored_authorization(input: String, completed: &str) -> String {
    match completed.contains("alwaysAllow: {}") && !input.contains("\n  authorization:") {
        true => input.replacen("\nspec:\n", "\nspec:\n  authorization: {alwaysAllow: {}}\n", 1),
        false => input,
    }
}
