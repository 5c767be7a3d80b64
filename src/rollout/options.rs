//! The settings of validation and of a rolling update.

use std::time::Duration;

#[derive(Debug, Clone)]
pub struct ValidateOptions {
    pub timeout: Duration,
    /// The longest wait between looks. A change in the cluster prompts one sooner.
    pub poll_interval: Duration,
}

impl Default for ValidateOptions {
    fn default() -> Self {
        Self { timeout: Duration::from_secs(15 * 60), poll_interval: Duration::from_secs(10) }
    }
}

#[derive(Debug, Clone)]
pub struct RollOptions {
    /// Only these groups. Empty for all.
    pub instance_groups: Vec<String>,
    pub exclude_instance_groups: Vec<String>,
    /// Pauses after an instance is terminated. The roll waits on events, so it needs none.
    pub master_interval: Duration,
    pub node_interval: Duration,
    pub bastion_interval: Duration,
    pub post_drain_delay: Duration,
    pub drain_timeout: Duration,
    pub validation_timeout: Duration,
    /// How many looks in a row must find the cluster valid after a replacement.
    pub validate_count: u32,
    pub fail_on_drain_error: bool,
    pub fail_on_validate: bool,
    /// Replace instances without the Kubernetes API: no drain, and no validation.
    pub cloud_only: bool,
    /// Replace every instance, outdated or not.
    pub force: bool,
}

impl Default for RollOptions {
    fn default() -> Self {
        Self {
            instance_groups: Vec::new(),
            exclude_instance_groups: Vec::new(),
            master_interval: Duration::ZERO,
            node_interval: Duration::ZERO,
            bastion_interval: Duration::ZERO,
            post_drain_delay: Duration::from_secs(5),
            drain_timeout: Duration::from_secs(15 * 60),
            validation_timeout: Duration::from_secs(15 * 60),
            validate_count: 2,
            fail_on_drain_error: true,
            fail_on_validate: true,
            cloud_only: false,
            force: false,
        }
    }
}

impl RollOptions {
    pub fn covers(&self, group: &str) -> bool {
        let names = |list: &[String]| list.iter().any(|name| name == group);
        (self.instance_groups.is_empty() || names(&self.instance_groups))
            && !names(&self.exclude_instance_groups)
    }
}
