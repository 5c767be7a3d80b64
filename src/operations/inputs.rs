//! What the operations are given.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::Value;

use crate::problem::Problem;
use crate::reconcile::Lifecycles;
use crate::spec::{Cluster, Map};
use crate::{aws, rollout};

#[derive(Clone, Default)]
pub struct Settings {
    /// `s3://bucket` or `s3://bucket/prefix`.
    pub state_store: String,
    pub aws: aws::Settings,
    pub assets: AssetSettings,
}

#[derive(Debug, Clone, Default)]
pub struct AssetSettings {
    /// The provider then fetches `https://<host>/<path>` as `<mirror>/<host>/<path>`.
    pub mirror: Option<String>,
    /// SHA-256 by URL: used in place of a `.sha256` file, and accepted for a vendor's file.
    pub digests: Map<String>,
}

/// All that `kops_cluster` puts in the state store.
#[derive(Clone, Default, PartialEq)]
pub struct ClusterDefinition {
    pub cluster: Cluster,
    pub ssh_public_key: Option<String>,
    pub extra_objects: Vec<Value>,
    pub secrets: Secrets,
    /// Another patch of the release line.
    pub kops_version: Option<String>,
}

/// Only the secrets that the user manages. One that is unset before and after is left alone, as is
/// one given as empty text, which stands for a write-only value whose version has not moved.
#[derive(Clone, Default, PartialEq)]
pub struct Secrets {
    pub ca_certificate: Option<String>,
    pub ca_key: Option<String>,
    pub docker_config: Option<String>,
    pub encryption_config: Option<String>,
    pub cilium_password: Option<String>,
}

/// What a plan intends for a cluster or a group.
#[derive(Clone)]
pub enum Intent<T> {
    Keep,
    Create(T),
    Update {
        previous: T,
        wanted: T,
    },
    /// It will be written, but some of its inputs are not known yet.
    Unknown,
    /// With what the state holds, where that can be read.
    Destroy(Option<T>),
}

impl<T> Intent<T> {
    pub(super) fn wanted(&self) -> Option<&T> {
        match self {
            Self::Create(wanted) | Self::Update { wanted, .. } => Some(wanted),
            _ => None,
        }
    }

    pub(super) fn previous(&self) -> Option<&T> {
        match self {
            Self::Update { previous, .. } => Some(previous),
            _ => None,
        }
    }
}

#[derive(Debug, Clone)]
pub struct DestroyOptions {
    /// The longest pause between tries at something that is still in use.
    pub interval: Duration,
    pub wait: Duration,
    /// The most tries at one resource; 0 for no limit but `wait`.
    pub count: u32,
    pub keep_backups: bool,
}

impl Default for DestroyOptions {
    fn default() -> Self {
        let (interval, wait) = (Duration::from_secs(10), Duration::from_secs(600));
        Self { interval, wait, count: 0, keep_backups: false }
    }
}

/// A step that is `None` is skipped.
#[derive(Debug, Clone)]
pub struct UpdateOptions {
    pub apply: Option<ApplyOptions>,
    pub validate: Option<rollout::ValidateOptions>,
    pub rolling_update: Option<rollout::RollOptions>,
    /// Reach the Kubernetes API here, such as through a tunnel.
    pub api_server: Option<String>,
    pub admin_lifetime: Duration,
    /// How long to wait for another run on the same cluster.
    pub lock_timeout: Duration,
    pub log_file: Option<PathBuf>,
    pub drift_detection: bool,
}

impl Default for UpdateOptions {
    fn default() -> Self {
        Self {
            apply: Some(ApplyOptions::default()),
            validate: Some(rollout::ValidateOptions::default()),
            rolling_update: Some(rollout::RollOptions::default()),
            api_server: None,
            admin_lifetime: Duration::from_secs(18 * 3600),
            lock_timeout: Duration::from_secs(600),
            log_file: None,
            drift_detection: true,
        }
    }
}

#[derive(Debug, Clone, Default)]
pub struct ApplyOptions {
    pub allow_kops_downgrade: bool,
    pub lifecycle_overrides: Map<String>,
    /// When this text changes, pinned images and digests are looked up again.
    pub repin: Option<String>,
}

impl ApplyOptions {
    pub fn lifecycles(&self) -> Result<Lifecycles, Problem> {
        let overrides = self.lifecycle_overrides.iter();
        Lifecycles::parse(overrides.map(|(task, value)| (task.as_str(), value.as_str())))
            .map_err(|problem| problem.under("lifecycle_overrides").under("apply"))
    }
}
