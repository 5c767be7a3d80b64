//! One writer at a time for each cluster, by S3's conditional writes.
//!
//! The holder rewrites the lease every few seconds. A waiter that sees the same version for long
//! enough takes it over. Each side times by its own clock alone, so clocks need not agree.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep, timeout, timeout_at};
use tokio_util::sync::CancellationToken;

use super::{Buckets, Condition, Error, Location, Result};

const RENEW_EVERY: Duration = Duration::from_secs(4);
/// A holder that has not renewed for this long stops, well before anyone takes over.
const GOOD_FOR: Duration = Duration::from_secs(16);
const TAKE_OVER_AFTER: Duration = Duration::from_secs(24);
/// A renewal with no reply is sent again, so that one stalled connection does not end a run.
const REPLY_WITHIN: Duration = Duration::from_secs(5);
const LOOK_EVERY: Duration = Duration::from_millis(500);

pub struct Lease {
    pub was_waited_for: bool,
    location: Location,
    lost: CancellationToken,
    done: CancellationToken,
    keeper: JoinHandle<Holder>,
}

struct Holder {
    buckets: Buckets,
    location: Location,
    who: String,
    nonce: u64,
    renewals: u64,
    etag: Option<String>,
    renewed: Instant,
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
            etag: None,
            renewed: Instant::now(),
        };
        let began = Instant::now();
        let mut seen: Option<(String, Instant)> = None;
        loop {
            match holder.write().await {
                Ok(()) => {
                    let (lost, done) = (CancellationToken::new(), CancellationToken::new());
                    let keeper = tokio::spawn(holder.keep(lost.clone(), done.clone()));
                    let was_waited_for = seen.is_some();
                    return Ok(Self {
                        was_waited_for,
                        location: location.clone(),
                        lost,
                        done,
                        keeper,
                    });
                }
                Err(Error::Changed(_)) => holder.etag = None,
                Err(error) => return Err(error),
            }
            while let Some(found) = buckets.get(location).await? {
                let other = serde_json::from_slice::<Value>(&found.bytes).unwrap_or_default();
                let other = other["holder"].as_str().unwrap_or("an unnamed holder").to_owned();
                match &seen {
                    Some((etag, since)) if *etag == found.etag => {
                        if since.elapsed() >= TAKE_OVER_AFTER {
                            tracing::info!("taking over from {other}, which has died");
                            holder.etag = Some(found.etag);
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

    /// Drops `work` the moment that the lease is lost, so that not even a retry is sent after that.
    pub async fn guard<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        tokio::select! {
            biased;
            () = self.lost.cancelled() => Err(Error::LostLease(self.location.clone())),
            outcome = work => Ok(outcome),
        }
    }

    /// A lease that cannot be removed lapses by itself.
    pub async fn release(self) {
        if let Ok(Holder { buckets, location, etag, renewed, .. }) = self.stop_renewing().await {
            let _ =
                timeout_at(renewed + GOOD_FOR, buckets.delete(&location, etag.as_deref())).await;
        }
    }

    /// Deletes `last` and the lease in one call, so that no kill leaves the lease behind alone.
    pub async fn release_deleting(self, last: Location) -> Result<()> {
        let Holder { buckets, location, renewed, .. } = self.stop_renewing().await?;
        let both = [last, location.clone()];
        let deleted = timeout_at(renewed + TAKE_OVER_AFTER, buckets.delete_all(&both)).await;
        deleted.unwrap_or(Err(Error::LostLease(location)))
    }

    async fn stop_renewing(mut self) -> Result<Holder> {
        self.done.cancel();
        let holder = (&mut self.keeper).await.ok().filter(|_| !self.lost.is_cancelled());
        holder.ok_or_else(|| Error::LostLease(self.location.clone()))
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.done.cancel();
    }
}

impl Holder {
    /// Each renewal has content, and so an ETag, of its own. One that is sent again has the same,
    /// and so succeeds although the first try did.
    async fn write(&mut self) -> Result<()> {
        let asked = Instant::now();
        let content = json!({"holder": self.who, "nonce": self.nonce, "renewals": self.renewals});
        let condition = Condition::still(self.etag.as_deref());
        let etag =
            self.buckets.put(&self.location, content.to_string().as_bytes(), condition).await?;
        (self.etag, self.renewed, self.renewals) = (Some(etag), asked, self.renewals + 1);
        Ok(())
    }

    async fn keep(mut self, lost: CancellationToken, done: CancellationToken) -> Self {
        while done.run_until_cancelled(sleep(RENEW_EVERY)).await.is_some() {
            if timeout_at(self.renewed + GOOD_FOR, self.renew()).await != Ok(true) {
                lost.cancel();
                break;
            }
        }
        self
    }

    /// Tries until it succeeds, or finds that the lease is another's.
    async fn renew(&mut self) -> bool {
        let first_asked = Instant::now();
        loop {
            match timeout(REPLY_WITHIN, self.write()).await {
                Ok(Ok(())) => {
                    // It may be the first try that took effect, and that a waiter counts from.
                    self.renewed = first_asked;
                    return true;
                }
                Ok(Err(error @ Error::Call(..))) => {
                    tracing::warn!("cannot renew the lease: {error}")
                }
                Ok(Err(_)) => return false,
                Err(_) => tracing::warn!("cannot renew the lease: S3 does not answer"),
            }
            sleep(LOOK_EVERY).await;
        }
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
