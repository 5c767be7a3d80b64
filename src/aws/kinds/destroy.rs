//! Deletes one resource, or all that a cluster owns.

use std::time::Duration;

use futures::FutureExt;
use tokio::time::Instant;

use super::observe::Scope;
use super::{Cloud, Depth, Error, Result, blockers, codes, dispatch, dns};
use crate::reconcile::{self, Failures, Found, Ledger, Lifecycles, World};
use crate::resources::Kind;

const MACHINES: [Kind; 2] = [Kind::AutoScalingGroup, Kind::Instance];
/// No controller makes these, and nothing in the network waits for them.
const BESIDE_THE_NETWORK: [Kind; 6] = [
    Kind::Role,
    Kind::InstanceProfile,
    Kind::OidcProvider,
    Kind::Queue,
    Kind::EventRule,
    Kind::KeyPair,
];

#[derive(Debug, Clone)]
pub struct Destroy {
    pub timeout: Duration,
    /// The longest pause between two tries at something that is still in use.
    pub poll_interval: Duration,
}

/// Where to look for what has no tags to search by.
#[derive(Debug, Clone)]
pub struct Extent {
    /// `None` for a cluster that publishes no records.
    pub dns: Option<DnsScope>,
    /// Where it names all that was made for the cluster.
    pub ledger: Option<Ledger>,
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
    pub async fn machines(&self) -> Result<World> {
        self.list_for_deletion(&MACHINES, None).await
    }

    async fn list_for_deletion(&self, kinds: &[Kind], ledger: Option<&Ledger>) -> Result<World> {
        let lifecycles = Lifecycles::default();
        let mut scope = Scope::new(self, &[], Depth::Everything, &lifecycles);
        scope.ledger = ledger;
        scope.observe_kinds(kinds).await.map(|found| scope.into_world(found))
    }

    /// Stops the machines before it lists the network, since controllers add to that while they run.
    /// That listing also has any that `machines` missed. `meanwhile` starts with it.
    pub async fn destroy<T>(
        &self,
        machines: World,
        options: &Destroy,
        extent: impl Future<Output = Extent>,
        meanwhile: impl Future<Output = T>,
    ) -> Result<T, Failures> {
        let patience = Patience::new(options.timeout, options.poll_interval);
        let lifecycles = Lifecycles::default();
        let extent = extent.shared();
        let stopped = self.tear_down(Ok(machines.clone()), patience).shared();
        let beside_the_network = async {
            let listed = async {
                let ledger =
                    extent.clone().await.ledger.filter(|ledger| ledger.lists_groups_of(&machines));
                self.list_for_deletion(&BESIDE_THE_NETWORK, ledger.as_ref()).await
            };
            match tokio::join!(listed, stopped.clone()) {
                (world, Ok(())) => self.tear_down(world, patience).await,
                (_, Err(_)) => Ok(()),
            }
        };
        let network = async {
            let scope = Scope::new(self, &[], Depth::Everything, &lifecycles);
            let mut kinds = Kind::ALL.to_vec();
            kinds.retain(|kind| !BESIDE_THE_NETWORK.contains(kind));
            let records =
                async { dns::observe_for_destroy(self, extent.clone().await.dns.as_ref()).await };
            let found = tokio::try_join!(scope.observe(&kinds), records);
            let found = found.map(|(resources, records)| [resources, records].concat());
            self.tear_down(found.map(|found| scope.into_world(found)), patience).await
        };
        let rest = async {
            stopped.clone().await?;
            let (cleared, outcome) = tokio::join!(network, meanwhile);
            cleared.map(|()| outcome)
        };
        match tokio::join!(beside_the_network, rest) {
            (Err(a), Err(b)) => Err(a.and(b)),
            (beside, rest) => beside.and(rest),
        }
    }

    async fn tear_down(&self, world: Result<World>, patience: Patience) -> Result<(), Failures> {
        let mut world = world.map_err(|error| Failures {
            errors: vec![format!("could not list the cluster's resources: {error}")],
            not_started: 0,
        })?;
        let plan = reconcile::teardown(&world);
        reconcile::execute(&plan, &mut world, &self.cancel, |job| self.perform(job, patience)).await
    }

    pub(super) async fn delete(&self, found: &Found, patience: Patience) -> Result<()> {
        let (mut pause, mut is_first) = (Patience::FIRST_PAUSE, true);
        loop {
            let Err(error) = codes::if_present(dispatch::delete(self, found, is_first).await)
            else {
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
            (pause, is_first) = (patience.poll_interval.min(pause * 2), false);
        }
    }
}
