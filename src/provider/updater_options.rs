//! The settings of `kops_cluster_updater`.

use std::time::Duration;

use super::scalars::nonzero;
use crate::operations::{ApplyOptions, UpdateOptions};
use crate::rollout::{RollOptions, ValidateOptions};
use crate::spec::Map;
use crate::spec::shape::spec_structs;

spec_structs! {
    pub struct Settings {
        /// The updater runs when these change. Give it the `revision` of the cluster and of each group.
        keepers: Map<String> = "keepers",
        /// How AWS is brought in line with the state store.
        apply: Apply = "apply",
        /// How the updater waits for the cluster to be healthy.
        validate: Validate = "validate",
        /// How outdated instances are replaced.
        rolling_update: Roll = "rollingUpdate",
        /// How long each of the updater's own certificates lasts. Default: `18h`.
        admin_lifetime: Option<Duration> = "adminLifetime",
        /// Reach the Kubernetes API at this URL, such as that of a tunnel.
        api_server: Option<String> = "apiServer",
        /// Whether a refresh compares AWS with the state store. Default: true.
        drift_detection: Option<bool> = "driftDetection",
        /// How long to wait for another run on the same cluster. Default: `10m`.
        lock_timeout: Option<Duration> = "lockTimeout",
        /// A file that gets one line for each step of a run.
        log_file: Option<String> = "logFile",
    }

    pub struct Apply {
        /// Change nothing on AWS.
        skip: bool = "skip",
        /// Apply although a newer kOps last wrote the cluster.
        allow_kops_downgrade: bool = "allowKopsDowngrade",
        /// kOps's lifecycles by task name, such as `SecurityGroup = "ExistsAndWarnIfChanges"`.
        lifecycle_overrides: Map<String> = "lifecycleOverrides",
        /// When this text changes, pinned images and digests are looked up again.
        repin: Option<String> = "repin",
    }

    pub struct Validate {
        /// Do not wait for the cluster to be healthy.
        skip: bool = "skip",
        /// How long to wait. Default: `15m`.
        timeout: Option<Duration> = "timeout",
        /// The longest pause between looks. Default: `10s`.
        poll_interval: Option<Duration> = "pollInterval",
    }

    pub struct Roll {
        /// Replace no instance.
        skip: bool = "skip",
        /// Roll only these groups. Default: all.
        instance_groups: Vec<String> = "instanceGroups",
        /// Do not roll these groups.
        exclude_instance_groups: Vec<String> = "excludeInstanceGroups",
        /// A pause after each control-plane instance is terminated. Default: none.
        master_interval: Option<Duration> = "masterInterval",
        /// A pause after each node is terminated. Default: none.
        node_interval: Option<Duration> = "nodeInterval",
        /// A pause after each bastion is terminated. Default: none.
        bastion_interval: Option<Duration> = "bastionInterval",
        /// A pause after each node is drained. Default: `5s`.
        post_drain_delay: Option<Duration> = "postDrainDelay",
        /// How long a drain may take. Default: `15m`.
        drain_timeout: Option<Duration> = "drainTimeout",
        /// How long the cluster may take to be valid after a replacement. Default: `15m`.
        validation_timeout: Option<Duration> = "validationTimeout",
        /// How many looks in a row must find the cluster valid. Default: 2.
        validate_count: Option<u32> = "validateCount",
        /// Stop the roll when a drain fails. Default: true.
        fail_on_drain_error: Option<bool> = "failOnDrainError",
        /// Stop the roll when validation fails. Default: true.
        fail_on_validate: Option<bool> = "failOnValidate",
        /// Replace instances without the Kubernetes API: no drain and no validation.
        cloud_only: bool = "cloudOnly",
        /// Replace every instance each time the updater runs, outdated or not.
        force: bool = "force",
    }
}

impl From<Settings> for UpdateOptions {
    fn from(given: Settings) -> Self {
        let default = Self::default();
        Self {
            apply: (!given.apply.skip).then(|| given.apply.into()),
            validate: (!given.validate.skip).then(|| given.validate.into()),
            rolling_update: (!given.rolling_update.skip).then(|| given.rolling_update.into()),
            api_server: given.api_server,
            admin_lifetime: nonzero(given.admin_lifetime).unwrap_or(default.admin_lifetime),
            lock_timeout: given.lock_timeout.unwrap_or(default.lock_timeout),
            log_file: given.log_file.map(Into::into),
            drift_detection: given.drift_detection.unwrap_or(default.drift_detection),
        }
    }
}

impl From<Apply> for ApplyOptions {
    fn from(Apply { allow_kops_downgrade, lifecycle_overrides, repin, .. }: Apply) -> Self {
        Self { allow_kops_downgrade, lifecycle_overrides, repin }
    }
}

impl From<Validate> for ValidateOptions {
    fn from(given: Validate) -> Self {
        let default = Self::default();
        Self {
            timeout: nonzero(given.timeout).unwrap_or(default.timeout),
            poll_interval: nonzero(given.poll_interval).unwrap_or(default.poll_interval),
        }
    }
}

impl From<Roll> for RollOptions {
    fn from(given: Roll) -> Self {
        let default = Self::default();
        Self {
            instance_groups: given.instance_groups,
            exclude_instance_groups: given.exclude_instance_groups,
            master_interval: given.master_interval.unwrap_or(default.master_interval),
            node_interval: given.node_interval.unwrap_or(default.node_interval),
            bastion_interval: given.bastion_interval.unwrap_or(default.bastion_interval),
            post_drain_delay: given.post_drain_delay.unwrap_or(default.post_drain_delay),
            drain_timeout: nonzero(given.drain_timeout).unwrap_or(default.drain_timeout),
            validation_timeout: nonzero(given.validation_timeout)
                .unwrap_or(default.validation_timeout),
            validate_count: nonzero(given.validate_count).unwrap_or(default.validate_count),
            fail_on_drain_error: given.fail_on_drain_error.unwrap_or(default.fail_on_drain_error),
            fail_on_validate: given.fail_on_validate.unwrap_or(default.fail_on_validate),
            cloud_only: given.cloud_only,
            force: given.force,
        }
    }
}
