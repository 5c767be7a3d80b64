//! The HTTP client under every AWS client: one pool, and a bound on each service's load.

use std::sync::Arc;
use std::time::Duration;

use aws_smithy_http_client::proxy::ProxyConfig;
use aws_smithy_http_client::tls::{Provider, rustls_provider::CryptoMode};
use aws_smithy_runtime_api::client::http::{
    HttpConnector, HttpConnectorFuture, HttpConnectorSettings, SharedHttpClient,
    SharedHttpConnector, http_client_fn,
};
use aws_smithy_runtime_api::client::orchestrator::HttpRequest;
use aws_smithy_runtime_api::client::result::ConnectorError;
use tokio::sync::Semaphore;
use tokio::time::{Instant, sleep_until};

/// How hard one service may be driven.
#[derive(Debug, Clone, Copy)]
pub struct Limit {
    pub in_flight: usize,
    /// Each of the places in flight is used at most once in this time.
    pub spacing: Duration,
}

impl Limit {
    pub const fn in_flight(in_flight: usize) -> Self {
        Self { in_flight, spacing: Duration::ZERO }
    }

    pub const fn per_second(calls: usize) -> Self {
        Self { in_flight: calls, spacing: Duration::from_secs(1) }
    }
}

#[derive(Debug, Clone)]
pub struct Transport(SharedHttpConnector);

impl Transport {
    pub fn new() -> Self {
        let timeouts = HttpConnectorSettings::builder()
            .connect_timeout(Duration::from_secs(10))
            .read_timeout(Duration::from_secs(60));
        let mut connector = aws_smithy_http_client::Connector::builder()
            .connector_settings(timeouts.build())
            .proxy_config(ProxyConfig::from_env());
        connector.set_sleep_impl(aws_smithy_async::rt::sleep::default_async_sleep());
        let connector = connector.tls_provider(Provider::Rustls(CryptoMode::AwsLc)).build();
        Self(SharedHttpConnector::new(connector))
    }

    pub fn client(&self, limit: Limit) -> SharedHttpClient {
        let bounded = SharedHttpConnector::new(Bounded {
            inner: self.0.clone(),
            places: Arc::new(Semaphore::new(limit.in_flight)),
            spacing: limit.spacing,
        });
        http_client_fn(move |_, _| bounded.clone())
    }
}

#[derive(Debug, Clone)]
struct Bounded {
    inner: SharedHttpConnector,
    places: Arc<Semaphore>,
    spacing: Duration,
}

impl HttpConnector for Bounded {
    fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
        let Self { inner, places, spacing } = self.clone();
        HttpConnectorFuture::new(async move {
            let place = places.acquire_owned().await;
            let place = place.map_err(|closed| ConnectorError::other(closed.into(), None))?;
            let free_at = Instant::now() + spacing;
            let response = inner.call(request).await;
            if free_at > Instant::now() {
                tokio::spawn(async move {
                    sleep_until(free_at).await;
                    drop(place);
                });
            }
            response
        })
    }
}
