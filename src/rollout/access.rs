//! The way into a cluster's Kubernetes API.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use kube::config::KubeConfigOptions;
use kube::{Client, Config};
use serde_json::{Value, json};
use tokio::sync::Mutex;
use tokio::time::Instant;

use super::{Error, Result};
use crate::problem::{Problem, with_causes};
use crate::yaml;

/// The API server ends each watch after this long, so that a silent connection shows itself.
pub(super) const WATCH_SECONDS: u32 = 25;

/// Certificates and key are PEM.
#[derive(Clone)]
pub struct Access {
    pub server: String,
    /// The name to expect in the API's certificate, where that is not the server's.
    pub tls_server_name: Option<String>,
    pub ca_certificates: String,
    pub client_certificate: String,
    pub client_key: String,
}

impl Access {
    /// A kubeconfig file whose cluster, user and context all have this name.
    pub fn kubeconfig(&self, name: &str) -> String {
        yaml::write(&self.document(name))
    }

    fn document(&self, name: &str) -> Value {
        let mut cluster = json!({
            "server": self.server,
            "certificate-authority-data": BASE64_STANDARD.encode(&self.ca_certificates),
        });
        if let Some(expected) = &self.tls_server_name {
            cluster["tls-server-name"] = expected.as_str().into();
        }
        let user = json!({
            "client-certificate-data": BASE64_STANDARD.encode(&self.client_certificate),
            "client-key-data": BASE64_STANDARD.encode(&self.client_key),
        });
        json!({
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": name,
            "clusters": [{"name": name, "cluster": cluster}],
            "users": [{"name": name, "user": user}],
            "contexts": [{"name": name, "context": {"cluster": name, "user": name}}],
        })
    }

    async fn connect(&self) -> Result<Client, Box<dyn std::error::Error + Send + Sync>> {
        let kubeconfig = serde_json::from_value(self.document("cluster"))?;
        let mut config =
            Config::from_custom_kubeconfig(kubeconfig, &KubeConfigOptions::default()).await?;
        config.connect_timeout = Some(Duration::from_secs(10));
        config.read_timeout = Some(Duration::from_secs(u64::from(WATCH_SECONDS) + 15));
        // A refused eviction is a 429 whose reason the user must see.
        config.default_retry = false;
        Ok(Client::try_from(config)?)
    }
}

type Issue = dyn Fn() -> Result<Access, Problem> + Send + Sync;

/// Hands out clients whose certificate is never near its end, however long a roll takes.
pub struct Api {
    server: String,
    lifetime: Duration,
    issue: Box<Issue>,
    issued: Mutex<Option<(Access, Instant)>>,
}

impl Api {
    pub fn new(server: String, lifetime: Duration, issue: Box<Issue>) -> Self {
        Self { server, lifetime, issue, issued: Mutex::default() }
    }

    /// Each client has connections of its own, so that none leads to a replaced API server.
    pub(super) async fn client(&self) -> Result<Client> {
        let mut issued = self.issued.lock().await;
        let (access, at) = match issued.take() {
            Some((access, at)) if at.elapsed() < self.lifetime / 2 => (access, at),
            _ => ((self.issue)().map_err(|problem| self.failure(&problem))?, Instant::now()),
        };
        let (access, _) = issued.insert((access, at));
        access.connect().await.map_err(|error| self.failure(&*error))
    }

    pub(super) fn silence(&self) -> Error {
        Error::Api { server: self.server.clone(), reason: "it has not answered".to_owned() }
    }

    pub(super) fn failure(&self, error: &(dyn std::error::Error + 'static)) -> Error {
        Error::Api { server: self.server.clone(), reason: reason(error) }
    }
}

/// The API's own words where it answered, and otherwise how the connection failed.
pub(super) fn reason(error: &(dyn std::error::Error + 'static)) -> String {
    let mut causes = std::iter::successors(Some(error), |cause| cause.source());
    match causes.find_map(|cause| cause.downcast_ref::<kube::Error>()) {
        Some(kube::Error::Api(status)) => {
            let causes = status.details.iter().flat_map(|details| &details.causes);
            causes.fold(status.message.clone(), |text, cause| format!("{text} {}", cause.message))
        }
        _ => with_causes(error),
    }
}
