//! The one source of credentials that every AWS client of a run shares.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use aws_config::environment::EnvironmentVariableRegionProvider;
use aws_config::meta::region::RegionProviderChain;
use aws_config::profile::{ProfileFileCredentialsProvider, ProfileFileRegionProvider};
use aws_config::provider_config::ProviderConfig;
use aws_config::retry::RetryConfig;
use aws_config::sts::AssumeRoleProvider;
use aws_config::{BehaviorVersion, Region, SdkConfig};
use aws_credential_types::Credentials;
use aws_credential_types::provider::SharedCredentialsProvider;
use aws_runtime::env_config::file::{EnvConfigFileKind, EnvConfigFiles};
use tokio::sync::OnceCell;

use super::transport::Transport;
use super::{Error, Result, Session};
use crate::lock::locked;

/// Serves STS and finds buckets where no region is configured. A cluster's own comes from its zones.
const FALLBACK_REGION: &str = "us-east-1";

#[derive(Clone, Default)]
pub struct Settings {
    pub profile: Option<String>,
    pub region: Option<String>,
    pub keys: Option<StaticKeys>,
    pub shared_config_files: Vec<PathBuf>,
    pub shared_credentials_files: Vec<PathBuf>,
    pub assume_role: Option<AssumeRole>,
}

#[derive(Clone)]
pub struct StaticKeys {
    pub access_key: String,
    pub secret_key: String,
    pub token: Option<String>,
}

#[derive(Clone, Default)]
pub struct AssumeRole {
    pub role_arn: String,
    pub external_id: Option<String>,
    pub session_name: Option<String>,
    pub duration: Option<Duration>,
}

/// Who is calling.
#[derive(Debug, Clone, PartialEq)]
pub struct Identity {
    pub partition: String,
    pub account_id: String,
    /// The name of the role, without its path, where the caller is one.
    role: Option<String>,
}

impl Identity {
    fn parse(arn: &str) -> Result<Self> {
        let ["arn", partition, _, _, account_id, resource] =
            arn.splitn(6, ':').collect::<Vec<_>>()[..]
        else {
            return Err(Error::other(format!("{arn:?} is not an ARN")));
        };
        let role = match resource.split_once('/') {
            Some(("assumed-role", rest)) => rest.split('/').next(),
            Some(("role", rest)) => rest.rsplit('/').next(),
            _ => None,
        };
        Ok(Self {
            partition: partition.to_owned(),
            account_id: account_id.to_owned(),
            role: role.map(str::to_lowercase),
        })
    }
}

/// Credentials and connections, from which a [`Session`] is had for any region.
#[derive(Clone)]
pub struct Connection(Arc<Shared>);

struct Shared {
    config: SdkConfig,
    transport: Transport,
    identity: OnceCell<Identity>,
    sessions: Mutex<HashMap<String, Session>>,
}

impl Connection {
    /// Makes no call unless a role is to be assumed.
    pub async fn open(settings: &Settings) -> Result<Self> {
        let base = Self::new(load(settings).await, Transport::new(), None);
        let Some(role) = &settings.assume_role else {
            return Ok(base);
        };
        let wanted = Identity::parse(&role.role_arn)?;
        // Few roles trust themselves, so assuming the role that the caller holds would be denied.
        if base.identity().await? == &wanted {
            return Ok(base);
        }
        let assumed = SharedCredentialsProvider::new(assume(role, &base.0.config).await);
        let config = base.0.config.to_builder().credentials_provider(assumed).build();
        Ok(Self::new(config, base.0.transport.clone(), Some(wanted)))
    }

    fn new(config: SdkConfig, transport: Transport, identity: Option<Identity>) -> Self {
        let identity = OnceCell::new_with(identity);
        Self(Arc::new(Shared { config, transport, identity, sessions: Mutex::default() }))
    }

    pub async fn identity(&self) -> Result<&Identity> {
        let ask = || async {
            let session = self.session(self.default_region());
            let caller = session.sts().get_caller_identity().send().await?;
            Identity::parse(caller.arn().unwrap_or_default())
        };
        self.0.identity.get_or_try_init(ask).await
    }

    pub fn default_region(&self) -> &str {
        self.0.config.region().map_or(FALLBACK_REGION, Region::as_ref)
    }

    pub fn session(&self, region: &str) -> Session {
        let Shared { config, transport, sessions, .. } = &*self.0;
        let mut sessions = locked(sessions);
        let session = sessions.entry(region.to_owned());
        session.or_insert_with(|| Session::new(config, region, transport)).clone()
    }
}

async fn load(settings: &Settings) -> SdkConfig {
    let files = profile_files(settings);
    let mut profile_region = ProfileFileRegionProvider::builder().profile_files(files.clone());
    if let Some(profile) = &settings.profile {
        profile_region = profile_region.profile_name(profile);
    }
    let region = RegionProviderChain::first_try(settings.region.clone().map(Region::new))
        .or_else(EnvironmentVariableRegionProvider::new())
        .or_else(profile_region.build())
        .or_else(FALLBACK_REGION)
        .region()
        .await;

    let retries = RetryConfig::standard()
        .with_max_attempts(12)
        .with_initial_backoff(Duration::from_millis(100))
        .with_max_backoff(Duration::from_secs(10));
    let mut loader = aws_config::defaults(BehaviorVersion::latest())
        .region(region.clone())
        .profile_files(files.clone())
        .retry_config(retries);
    if let Some(profile) = &settings.profile {
        // A profile named in the provider block outranks keys that happen to be in the environment.
        let credentials = ProfileFileCredentialsProvider::builder()
            .configure(&ProviderConfig::default().with_region(region))
            .profile_files(files)
            .profile_name(profile);
        loader = loader.profile_name(profile).credentials_provider(credentials.build());
    }
    if let Some(StaticKeys { access_key, secret_key, token }) = settings.keys.clone() {
        let keys = Credentials::new(access_key, secret_key, token, None, "provider block");
        loader = loader.credentials_provider(keys);
    }
    loader.load().await
}

fn profile_files(settings: &Settings) -> EnvConfigFiles {
    let mut files = EnvConfigFiles::builder()
        .include_default_config_file(settings.shared_config_files.is_empty())
        .include_default_credentials_file(settings.shared_credentials_files.is_empty());
    for path in &settings.shared_config_files {
        files = files.with_file(EnvConfigFileKind::Config, path);
    }
    for path in &settings.shared_credentials_files {
        files = files.with_file(EnvConfigFileKind::Credentials, path);
    }
    files.build()
}

async fn assume(role: &AssumeRole, base: &SdkConfig) -> AssumeRoleProvider {
    let mut provider = AssumeRoleProvider::builder(&role.role_arn)
        .configure(base)
        .session_name(role.session_name.as_deref().unwrap_or(env!("CARGO_PKG_NAME")));
    if let Some(external_id) = &role.external_id {
        provider = provider.external_id(external_id);
    }
    if let Some(duration) = role.duration {
        provider = provider.session_length(duration);
    }
    provider.build().await
}

#[cfg(test)]
mod tests {
    use super::Identity;

    #[test]
    fn a_session_is_its_role_whatever_the_path() {
        let identity = |arn| Identity::parse(arn).unwrap();
        let session = identity("arn:aws:sts::111122223333:assumed-role/Deploy/run-7");
        assert_eq!(session, identity("arn:aws:iam::111122223333:role/teams/Deploy"));
        assert_ne!(session, identity("arn:aws:iam::444455556666:role/Deploy"));
        assert_ne!(session, identity("arn:aws:iam::111122223333:user/Deploy"));
    }
}
