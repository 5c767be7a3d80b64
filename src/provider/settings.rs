//! The provider block.

use std::sync::Arc;
use std::time::Duration;

use super::backend::{Backend, Mode};
use super::hcl;
use crate::aws;
use crate::operations::{self, AssetSettings, Operations};
use crate::plugin::{self, Configurable, Failure, Outcome, ProviderBlock, Schema, Value};
use crate::problem::{Path, Problem};
use crate::spec::Map;
use crate::spec::shape::spec_structs;

const SECRET_SETTINGS: [&str; 3] = ["secret_key", "token", "s3_secret_key"];

/// kOps's feature flags that describe how this provider always behaves.
const FEATURES: [&str; 4] = ["APIServerNodes", "ClusterAddons", "Karpenter", "-ImageDigest"];

spec_structs! {
    pub struct Settings {
        /// The kOps state store, as `s3://bucket` or `s3://bucket/prefix`. Default: `KOPS_STATE_STORE`.
        state_store: Option<String> = "stateStore",
        /// How to reach AWS. Default: the AWS SDK's standard chain of credentials.
        aws: AwsSettings = "aws",
        /// Where the provider fetches digests and vendors' files.
        assets: Assets = "assets",
        /// Validate and plan with no credentials and no network. Apply is refused.
        mock: bool = "mock",
        /// kOps feature flags. Only `APIServerNodes`, `ClusterAddons`, `Karpenter` and `-ImageDigest` are accepted, and they are always in force.
        feature_flags: Vec<String> = "featureFlags",
        /// How much the provider logs.
        klog: Klog = "klog",
        /// Refused: this provider supports only AWS.
        openstack: Option<Openstack> = "openstack",
    }

    pub struct AwsSettings {
        /// A profile of the shared AWS configuration.
        profile: Option<String> = "profile",
        /// The region for STS and for finding the state bucket. A cluster's region comes from its zones.
        region: Option<String> = "region",
        /// The id of an access key.
        access_key: Option<String> = "accessKey",
        /// The secret of `access_key`.
        secret_key: Option<String> = "secretKey",
        /// The session token of a temporary `access_key`.
        token: Option<String> = "token",
        /// Files to read in place of `~/.aws/config`.
        shared_config_files: Vec<String> = "sharedConfigFiles",
        /// Files to read in place of `~/.aws/credentials`.
        shared_credentials_files: Vec<String> = "sharedCredentialsFiles",
        /// A role to assume with the credentials above.
        assume_role: AssumeRole = "assumeRole",
        /// Refused: nodes read the state store from Amazon S3.
        s3_endpoint: Option<String> = "s3Endpoint",
        /// Refused: the state store is read with the provider's own credentials.
        s3_access_key: Option<String> = "s3AccessKey",
        /// Refused: the state store is read with the provider's own credentials.
        s3_secret_key: Option<String> = "s3SecretKey",
        /// Not needed: the provider finds the bucket's region.
        s3_region: Option<String> = "s3Region",
        /// Not needed: the provider has no list of regions to check against.
        skip_region_check: bool = "skipRegionCheck",
    }

    pub struct AssumeRole {
        /// The ARN of the role.
        role_arn: Option<String> = "roleArn",
        /// The external id that the role's trust policy asks for.
        external_id: Option<String> = "externalId",
        /// The session's name in CloudTrail.
        session_name: Option<String> = "sessionName",
        /// How long each session lasts, from `15m` to `12h`. It is renewed as needed.
        duration: Option<Duration> = "duration",
    }

    pub struct Assets {
        /// Fetch `https://<host>/<path>` as `<mirror>/<host>/<path>`. Default: `KOPS_ASSET_MIRROR`.
        mirror: Option<String> = "mirror",
        /// SHA-256 digests by URL, for files whose digest cannot be fetched.
        digests: Map<String> = "digests",
    }

    pub struct Klog {
        /// Below 2, debug lines are left out of `TF_LOG`.
        verbosity: Option<i64> = "verbosity" [wrapped],
    }

    pub struct Openstack {}
}

pub struct SettingsBlock {
    schema: Schema,
    backend: Arc<Backend>,
}

impl SettingsBlock {
    pub fn new(backend: Arc<Backend>) -> Self {
        let mut members = hcl::members::<Settings>();
        for member in members.iter_mut().filter_map(|it| it.r#type.members_mut()).flatten() {
            member.sensitive = SECRET_SETTINGS.contains(&member.name);
        }
        Self { schema: Schema::new("Builds and runs kOps clusters on AWS.", members), backend }
    }
}

impl Configurable for SettingsBlock {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn validate(&self, config: &Value) -> Outcome<()> {
        Failure::check(hcl::read::<Settings>(config)?.refusals())
    }
}

impl ProviderBlock for SettingsBlock {
    fn configure(&self, config: &Value) -> Outcome<()> {
        self.validate(config)?;
        let settings: Settings = hcl::read(config)?;
        if settings.klog.verbosity.is_some_and(|verbosity| verbosity < 2) {
            plugin::silence_debug_lines();
        }
        self.backend.set(match settings.mock {
            true => Mode::Mock,
            false if !config.is_known() => Mode::Unknown,
            false => Mode::Live(Operations::new(settings.resolve()?)?),
        });
        Ok(())
    }

    fn stop(&self) {
        self.backend.stop.cancel();
    }
}

impl Settings {
    fn refusals(&self) -> Vec<Problem> {
        let own_credentials = "is not supported: the state store is read with the provider's own \
                               credentials, so give those access to the bucket";
        let refused = [
            (self.openstack.is_some(), "openstack", "is not supported: this provider is for AWS"),
            (self.aws.s3_access_key.is_some(), "aws.s3_access_key", own_credentials),
            (self.aws.s3_secret_key.is_some(), "aws.s3_secret_key", own_credentials),
            (
                self.aws.s3_endpoint.is_some(),
                "aws.s3_endpoint",
                "is not supported: nodes read the state store from Amazon S3. To change only where \
                 the provider connects, set AWS_ENDPOINT_URL_S3",
            ),
        ];
        let refused = refused.into_iter().filter(|(is_set, ..)| *is_set);
        let flags = self.feature_flags.iter().flat_map(|list| list.split(',')).map(str::trim);
        let flags = flags
            .filter(|flag| !flag.is_empty() && !FEATURES.contains(&flag.trim_start_matches('+')))
            .map(|flag| {
                let known = FEATURES.join(", ");
                let message =
                    format!("has {flag:?}, which is not supported; the flags are {known}");
                Problem::at("feature_flags", message)
            });
        let digests = self.assets.digests.iter();
        let digests = digests
            .filter(|(_, digest)| !hex::decode(digest).is_ok_and(|bytes| bytes.len() == 32))
            .map(|(url, _)| Path::of("assets.digests").key(url).problem("must be 64 hex digits"));
        refused.map(|(_, path, why)| Problem::at(path, why)).chain(flags).chain(digests).collect()
    }

    fn resolve(self) -> Result<operations::Settings, Problem> {
        let state_store = self.state_store.or_else(|| from_environment("KOPS_STATE_STORE"));
        Ok(operations::Settings {
            state_store: state_store.ok_or_else(|| {
                Problem::at(
                    "state_store",
                    "is required: set it, or KOPS_STATE_STORE, to s3://<bucket>",
                )
            })?,
            aws: self.aws.resolve().map_err(|problem| problem.under("aws"))?,
            assets: AssetSettings {
                mirror: self.assets.mirror.or_else(|| from_environment("KOPS_ASSET_MIRROR")),
                digests: self.assets.digests,
            },
        })
    }
}

impl AwsSettings {
    fn resolve(self) -> Result<aws::Settings, Problem> {
        let keys = match (self.access_key, self.secret_key, self.token) {
            (None, None, None) => None,
            (Some(access_key), Some(secret_key), token) => {
                Some(aws::StaticKeys { access_key, secret_key, token })
            }
            (None, ..) => return Err(Problem::at("access_key", "is required with its secret")),
            (_, None, _) => return Err(Problem::at("secret_key", "is required with access_key")),
        };
        Ok(aws::Settings {
            profile: self.profile,
            region: self.region,
            keys,
            shared_config_files: self.shared_config_files.iter().map(Into::into).collect(),
            shared_credentials_files: self
                .shared_credentials_files
                .iter()
                .map(Into::into)
                .collect(),
            assume_role: self.assume_role.resolve().map_err(|it| it.under("assume_role"))?,
        })
    }
}

impl AssumeRole {
    fn resolve(self) -> Result<Option<aws::AssumeRole>, Problem> {
        let allowed = Duration::from_mins(15)..=Duration::from_hours(12);
        if self.duration.is_some_and(|duration| !allowed.contains(&duration)) {
            return Err(Problem::at("duration", "must be from 15m to 12h"));
        }
        // Modules pass an empty ARN to assume no role.
        Ok(self.role_arn.map(|role_arn| aws::AssumeRole {
            role_arn,
            external_id: self.external_id,
            session_name: self.session_name,
            duration: self.duration,
        }))
    }
}

fn from_environment(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
