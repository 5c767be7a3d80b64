//! The differences from kOps's files that are meant, each under its reason.

use crate::compare;

/// `*` stands for anything.
const DEPARTURES: &[&str] = &[
    // kOps's tests set this variable, and kOps hands it on to its programs.
    "*env[KOPS_RUN_TOO_NEW_VERSION]: only kOps has *",
    // The scenario has lost the quotes around this account id, so YAML reads it as a number.
    r#"*amiSelectorTerms[*].owner: kOps has 99720109477.0, we have "099720109477""#,
];

pub fn explain(difference: &str) -> bool {
    DEPARTURES.iter().any(|pattern| compare::fits(pattern, difference))
}
