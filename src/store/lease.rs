//! One writer at a time for each cluster, by S3's conditional writes.
//!
//! The holder rewrites the lease every few seconds. A waiter that sees the same version for long
//! enough takes it over. Each side times by its own clock alone, so clocks need not agree.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep, timeout_at};
use tokio_util::sync::CancellationToken;

use super::{Buckets, Condition, Error, Location, Result};

const RENEW_EVERY: Duration = Duration::from_secs(4);
/// A holder that has not renewed for this long stops, well before anyone takes over.
const GOOD_FOR: Duration = Duration::from_secs(16);
const TAKE_OVER_AFTER: Duration = Duration::from_secs(24);
const LOOK_EVERY: Duration = Duration::from_millis(500);

pub struct Lease {
    stop: CancellationToken,
    done: CancellationToken,
    keeper: JoinHandle<bool>,
}

struct Holder {
    buckets: Buckets,
    location: Location,
    who: String,
    nonce: u64,
    renewals: u64,
}

impl Lease {
    /// Waits up to `patience` for a live holder, and always long enough to outlast a dead one.
    pub async fn take(
        buckets: &Buckets,
        location: &Location,
        patience: Duration,
        stop: &CancellationToken,
    ) -> Result<Self> {
        let mut holder = Holder {
            buckets: buckets.clone(),
            location: location.clone(),
            who: this_run(),
            nonce: fastrand::u64(..),
            renewals: 0,
        };
        let began = Instant::now();
        let mut stale = None;
        let mut seen: Option<(String, Instant)> = None;
        loop {
            let asked = Instant::now();
            match holder.write(Condition::still(stale.take().as_deref())).await {
                Ok(etag) => {
                    let (stop, done) = (stop.child_token(), CancellationToken::new());
                    let keeper = tokio::spawn(holder.keep(etag, asked, stop.clone(), done.clone()));
                    return Ok(Self { stop, done, keeper });
                }
                Err(Error::Changed(_)) => {}
                Err(error) => return Err(error),
            }
            while let Some(found) = buckets.get(location).await? {
                let other = serde_json::from_slice::<Value>(&found.bytes).unwrap_or_default();
                let other = other["holder"].as_str().unwrap_or("an unnamed holder").to_owned();
                match &seen {
                    Some((etag, since)) if *etag == found.etag => {
                        if since.elapsed() >= TAKE_OVER_AFTER {
                            tracing::info!("taking over from {other}, which has died");
                            stale = Some(found.etag);
                            break;
                        }
                    }
                    Some(_) if began.elapsed() >= patience => return Err(Error::Held(other)),
                    _ => {
                        tracing::info!("waiting for {other}");
                        seen = Some((found.etag, Instant::now()));
                    }
                }
                if stop.run_until_cancelled(sleep(LOOK_EVERY)).await.is_none() {
                    return Err(Error::StoppedWaiting(other));
                }
            }
        }
    }

    /// Cancelled when the run is asked to stop, or the lease is lost.
    pub fn stop(&self) -> &CancellationToken {
        &self.stop
    }

    /// Says whether the lease was held to the end.
    pub async fn release(mut self) -> bool {
        self.done.cancel();
        (&mut self.keeper).await.unwrap_or(false)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.done.cancel();
    }
}

impl Holder {
    /// No two writes have the same content, so no two have the same ETag.
    async fn write(&mut self, condition: Condition<'_>) -> Result<String> {
        self.renewals += 1;
        let content = json!({"holder": self.who, "nonce": self.nonce, "renewals": self.renewals});
        self.buckets.put(&self.location, content.to_string().as_bytes(), condition).await
    }

    async fn keep(
        mut self,
        mut etag: String,
        mut renewed: Instant,
        stop: CancellationToken,
        done: CancellationToken,
    ) -> bool {
        while done.run_until_cancelled(sleep(RENEW_EVERY)).await.is_some() {
            let asked = Instant::now();
            match timeout_at(renewed + GOOD_FOR, self.write(Condition::Version(&etag))).await {
                Ok(Ok(new)) => (etag, renewed) = (new, asked),
                Ok(Err(error @ Error::Call(..))) => {
                    tracing::warn!("cannot renew the lease: {error}")
                }
                _ => {
                    stop.cancel();
                    return false;
                }
            }
        }
        // A lease that is not removed lapses by itself.
        let _ =
            timeout_at(renewed + GOOD_FOR, self.buckets.delete(&self.location, Some(&etag))).await;
        true
    }
}

fn this_run() -> String {
    let variable = |names: [&str; 2]| names.into_iter().find_map(|name| std::env::var(name).ok());
    let place = variable(["TFC_RUN_ID", "HOSTNAME"])
        .or_else(|| std::fs::read_to_string("/etc/hostname").ok());
    format!(
        "{} on {} (process {}), since {:.0}",
        variable(["USER", "USERNAME"]).as_deref().unwrap_or("a user"),
        place.as_deref().map_or("an unnamed machine", str::trim),
        std::process::id(),
        jiff::Timestamp::now(),
    )
}
