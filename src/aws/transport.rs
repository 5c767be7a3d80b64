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

/// Second tries, and later ones, queue at the rates at which EC2 refills its buckets for reads and
/// for writes. By backoff alone, hundreds of throttled calls would use up their tries on each other.
const RETRIES: [Limit; 2] = [Limit::per_second(20), Limit::per_second(5)];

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
            all: Gate::new(limit),
            retries: RETRIES.map(Gate::new),
        });
        http_client_fn(move |_, _| bounded.clone())
    }
}

#[derive(Debug, Clone)]
struct Gate {
    places: Arc<Semaphore>,
    spacing: Duration,
}

impl Gate {
    fn new(limit: Limit) -> Self {
        Self { places: Arc::new(Semaphore::new(limit.in_flight)), spacing: limit.spacing }
    }

    async fn pass<T>(&self, call: impl Future<Output = T>) -> T {
        // The semaphore is never closed.
        let place = self.places.clone().acquire_owned().await;
        let free_at = Instant::now() + self.spacing;
        let outcome = call.await;
        if free_at > Instant::now() {
            tokio::spawn(async move {
                sleep_until(free_at).await;
                drop(place);
            });
        }
        outcome
    }
}

#[derive(Debug, Clone)]
struct Bounded {
    inner: SharedHttpConnector,
    all: Gate,
    retries: [Gate; 2],
}

impl HttpConnector for Bounded {
    fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
        let Self { inner, all, retries: [second, later] } = self.clone();
        HttpConnectorFuture::new(async move {
            let attempt = attempt_of(&request);
            let call = all.pass(async { inner.call(request).await });
            match attempt {
                None | Some(1) => call.await,
                Some(2) => second.pass(call).await,
                Some(_) => later.pass(call).await,
            }
        })
    }
}

/// The SDK counts them in a header: `attempt=2; max=12`.
fn attempt_of(request: &HttpRequest) -> Option<u32> {
    let mut parts = request.headers().get("amz-sdk-request")?.split(';');
    parts.find_map(|part| part.trim().strip_prefix("attempt="))?.parse().ok()
}
