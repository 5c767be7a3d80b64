//! Deletes one resource, or all that a cluster owns.

use std::collections::BTreeSet;
use std::time::Duration;

use tokio::time::Instant;

use super::observe::Scope;
use super::{Cloud, Depth, Error, Result, blockers, codes, dispatch, dns};
use crate::reconcile::{self, Failures, Found, Lifecycles, World};

#[derive(Debug, Clone)]
pub struct Destroy {
    /// `None` for a cluster that publishes no records.
    pub dns: Option<DnsScope>,
    pub timeout: Duration,
    /// The longest pause between two tries at something that is still in use.
    pub poll_interval: Duration,
}

#[derive(Debug, Clone, Default)]
pub struct DnsScope {
    /// An id or a name. Without it, every zone above the cluster's name is searched.
    pub zone: Option<String>,
    /// The public names that the spec gives to the API and the bastion.
    pub names: Vec<String>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Patience {
    start: Instant,
    timeout: Duration,
    poll_interval: Duration,
}

impl Patience {
    const FIRST_PAUSE: Duration = Duration::from_millis(100);

    pub fn new(timeout: Duration, poll_interval: Duration) -> Self {
        Self { start: Instant::now(), timeout, poll_interval: poll_interval.max(Self::FIRST_PAUSE) }
    }

    fn left(&self) -> Duration {
        self.timeout.saturating_sub(self.start.elapsed())
    }
}

impl Cloud {
    /// Looks again after each pass, since controllers make things until their instances stop.
    pub async fn destroy(&self, options: &Destroy) -> Result<(), Failures> {
        let patience = Patience::new(options.timeout, options.poll_interval);
        let mut deleted = BTreeSet::new();
        loop {
            let mut world = self.observe_everything(options).await.map_err(|error| Failures {
                errors: vec![format!("could not list the cluster's resources: {error}")],
                not_started: 0,
            })?;
            let mut plan = reconcile::teardown(&world);
            // AWS goes on listing some things for a while after they are deleted.
            plan.changes.retain(|change| deleted.insert(change.subject()));
            if plan.is_empty() {
                return Ok(());
            }
            self.run(&plan, &mut world, patience).await?;
        }
    }

    async fn observe_everything(&self, options: &Destroy) -> Result<World> {
        let lifecycles = Lifecycles::default();
        let scope = Scope::new(self, &[], Depth::Everything, &lifecycles);
        let records = dns::observe_for_destroy(self, options.dns.as_ref());
        let (mut found, records) = tokio::try_join!(scope.observe(), records)?;
        found.extend(records);
        Ok(scope.into_world(found))
    }

    pub(super) async fn delete(&self, found: &Found, patience: Patience) -> Result<()> {
        let mut pause = Patience::FIRST_PAUSE;
        loop {
            let Err(error) = codes::if_present(dispatch::delete(self, found).await) else {
                return Ok(());
            };
            let passes =
                codes::is_in_use(&error) || codes::is_pending(&error) || codes::is_settling(&error);
            if !passes {
                return Err(error);
            }
            if patience.left().is_zero() {
                return Err(blockers::explain(self, found, error).await);
            }
            let sleep = tokio::time::sleep(pause.min(patience.left()));
            if self.cancel.run_until_cancelled(sleep).await.is_none() {
                return Err(Error::other(format!("interrupted while waiting: {error}")));
            }
            pause = patience.poll_interval.min(pause * 2);
        }
    }
}
