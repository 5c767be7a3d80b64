//! Digests and vendors' files, fetched over HTTP.

use std::sync::OnceLock;
use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use reqwest::Client;

use super::{AssetSettings, Error, Result};
use crate::blueprint::node::Download;
use crate::memo::Memo;
use crate::pki::sha256;
use crate::problem::with_causes;

/// The largest vendor's file is about 1 MB.
const SIZE_LIMIT: usize = 32 << 20;

pub(super) struct Assets {
    settings: AssetSettings,
    client: OnceLock<Result<Client, String>>,
    fetched: Memo<String, String>,
}

enum Failure {
    Passing(String),
    Lasting(String),
}

impl Assets {
    pub fn new(settings: AssetSettings) -> Self {
        Self { settings, client: OnceLock::new(), fetched: Memo::default() }
    }

    /// The digest that the provider block gives for a URL.
    pub fn given_digest(&self, url: &str) -> Option<String> {
        self.settings.digests.get(url).map(|digest| digest.to_lowercase())
    }

    /// Reads the checksum file that is published beside a program.
    pub async fn digest(&self, download: &Download) -> Result<String> {
        let mut tried = Vec::new();
        for suffix in [".sha256", ".sha256sum"] {
            for url in
                download.mirrors.iter().map(|mirror| self.located(&format!("{mirror}{suffix}")))
            {
                let text = self.fetch(&url).await;
                match text.as_deref().map(|text| text.split_whitespace().next().unwrap_or_default())
                {
                    Ok(digest) if hex::decode(digest).is_ok_and(|bytes| bytes.len() == 32) => {
                        return Ok(digest.to_lowercase());
                    }
                    Ok(_) => tried.push(format!("- {}: not a SHA-256 digest", shown(&url))),
                    Err(reason) => tried.push(format!("- {}: {reason}", shown(&url))),
                }
            }
        }
        Err(Error::failed(
            "Cannot find the digest of a program that nodes run",
            format!(
                "Nodes check {} against its SHA-256, which could not be fetched:\n{}\n\nCheck that this version \
                 exists. Without access to these hosts, set assets.mirror or assets.digests in the provider block.",
                shown(&download.url),
                tried.join("\n"),
            ),
        ))
    }

    pub async fn download(&self, url: &str, digest: &str) -> Result<String> {
        let source = self.located(url);
        let failed = |reason: String| {
            Error::failed(
                "Cannot download an add-on's definitions",
                format!("{}: {reason}", shown(&source)),
            )
        };
        let text = self.fetch(&source).await.map_err(|reason| {
            failed(format!(
                "{reason}. Without access to this host, set assets.mirror in the provider block."
            ))
        })?;
        match hex::encode(sha256(text.as_bytes())) {
            found if found == digest => Ok(text),
            found => Err(failed(format!("its SHA-256 is {found}, not {digest}"))),
        }
    }

    fn located(&self, url: &str) -> String {
        match (&self.settings.mirror, url.strip_prefix("https://")) {
            (Some(mirror), Some(rest)) => format!("{}/{rest}", mirror.trim_end_matches('/')),
            _ => url.to_owned(),
        }
    }

    async fn fetch(&self, url: &str) -> Result<String, String> {
        let client = self.client.get_or_init(|| {
            let builder = Client::builder()
                .connect_timeout(Duration::from_secs(10))
                .read_timeout(Duration::from_secs(30));
            builder.build().map_err(|error| with_causes(&error))
        });
        let client = client.as_ref()?;
        let pauses = ExponentialBuilder::new()
            .with_min_delay(Duration::from_millis(200))
            .with_max_times(2)
            .with_jitter();
        let attempts = (|| get(client, url))
            .retry(pauses)
            .when(|failure| matches!(failure, Failure::Passing(_)));
        let fetch = async {
            attempts.await.map_err(|(Failure::Passing(reason) | Failure::Lasting(reason))| reason)
        };
        self.fetched.get(url.to_owned(), fetch).await
    }
}

async fn get(client: &Client, url: &str) -> Result<String, Failure> {
    let failure = |error: reqwest::Error| {
        let lasts = error.is_builder()
            || error.status().is_some_and(|status| status.is_client_error() && status != 429);
        let reason = with_causes(&error.without_url());
        if lasts { Failure::Lasting(reason) } else { Failure::Passing(reason) }
    };
    let mut response =
        client.get(url).send().await.and_then(|reply| reply.error_for_status()).map_err(failure)?;
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(failure)? {
        bytes.extend_from_slice(&chunk);
        if bytes.len() > SIZE_LIMIT {
            return Err(Failure::Lasting(format!("it is larger than {} MiB", SIZE_LIMIT >> 20)));
        }
    }
    String::from_utf8(bytes).map_err(|error| Failure::Lasting(error.to_string()))
}

/// A mirror's URL may hold a password.
fn shown(url: &str) -> String {
    let Ok(mut parsed) = url::Url::parse(url) else { return url.to_owned() };
    let _ = (parsed.set_username(""), parsed.set_password(None));
    parsed.into()
}
