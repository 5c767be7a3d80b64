//! Deletes one resource, or all that a cluster owns.

use std::collections::BTreeMap;
use std::time::Duration;

use futures::FutureExt;
use tokio::time::Instant;

use super::observe::Scope;
use super::{Cloud, Depth, Error, GOING, Result, blockers, codes, dispatch, dns};
use crate::reconcile::{self, Action, Failures, Found, Ledger, Lifecycles, Plan, World};
use crate::resources::Kind;

/// No controller makes these, so they are listed while the machines stop.
const OF_THE_UPDATER: [Kind; 13] = [
    Kind::Role,
    Kind::InstanceProfile,
    Kind::OidcProvider,
    Kind::Queue,
    Kind::EventRule,
    Kind::KeyPair,
    Kind::Vpc,
    Kind::DhcpOptions,
    Kind::Subnet,
    Kind::RouteTable,
    Kind::InternetGateway,
    Kind::EgressOnlyGateway,
    Kind::NatGateway,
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
    pub async fn scaling_groups(&self) -> Result<Vec<Found>> {
        self.list(&[Kind::AutoScalingGroup], None).await
    }

    /// `groups` may lack some. `meanwhile` starts when no machine is left. The future that this
    /// gives deletes the DHCP options, which can go only after the VPC and hold nothing.
    pub async fn destroy<T>(
        &self,
        groups: Vec<Found>,
        options: &Destroy,
        extent: impl Future<Output = Extent>,
        meanwhile: impl Future<Output = T>,
    ) -> Result<(T, impl Future<Output = Result<(), Failures>>), Failures> {
        let patience = Patience::new(options.timeout, options.poll_interval);
        let extent = extent.shared();
        let groups_stopped = self.stop(groups.clone(), patience).shared();
        let of_the_updater = async {
            let listed = async {
                let ledger = extent.clone().await.ledger.filter(|it| it.lists_groups(&groups));
                self.list(&OF_THE_UPDATER, ledger.as_ref()).await.map_err(cannot_list)
            };
            let (stopped, found) = tokio::join!(groups_stopped.clone(), listed);
            let (gateways, mut found): (Vec<_>, Vec<_>) =
                stopped.and(found)?.into_iter().partition(|it| it.kind() == Kind::NatGateway);
            // These take about as long to go as the instances do.
            self.stop(gateways.clone(), patience).await?;
            found.extend(gateways.into_iter().map(|it| it.unfinished_if(true, GOING)));
            Ok::<_, Failures>(found)
        };
        let list_the_rest = || async {
            let records =
                async { dns::observe_for_destroy(self, extent.clone().await.dns.as_ref()).await };
            let (rest, records) =
                tokio::try_join!(self.list_the_rest(), records).map_err(cannot_list)?;
            Ok::<_, Failures>([rest, records].concat())
        };
        let rest = async {
            groups_stopped.clone().await?;
            let mut found = list_the_rest().await?;
            if !found.iter().any(is_running) {
                return Ok(found);
            }
            // Controllers go on making things for as long as they run.
            found.retain(is_running);
            self.stop(found, patience).await?;
            list_the_rest().await
        };
        let (rest, of_the_updater) = tokio::join!(rest, of_the_updater);
        let world = self.world_of([rest?, of_the_updater?].concat());
        let mut plan = reconcile::teardown(&world);
        let last = plan.take(Action::Delete, Kind::DhcpOptions);
        let (cleared, outcome) = tokio::join!(self.run(plan, world, patience), meanwhile);
        cleared.map(|()| (outcome, self.run(last, World::default(), patience)))
    }

    async fn list(&self, kinds: &[Kind], ledger: Option<&Ledger>) -> Result<Vec<Found>> {
        let lifecycles = Lifecycles::default();
        let mut scope = Scope::new(self, &[], Depth::Everything, &lifecycles);
        scope.ledger = ledger;
        scope.observe_kinds(kinds).await
    }

    async fn list_the_rest(&self) -> Result<Vec<Found>> {
        let mut kinds = Kind::ALL.to_vec();
        kinds.retain(|kind| !OF_THE_UPDATER.contains(kind));
        Scope::new(self, &[], Depth::Everything, &Lifecycles::default()).observe(&kinds).await
    }

    /// Waits for the instances among these, all together, but not for groups or gateways.
    async fn stop(&self, running: Vec<Found>, patience: Patience) -> Result<(), Failures> {
        let world = self.world_of(running);
        let mut plan = reconcile::teardown(&world);
        plan.only_begin(Kind::AutoScalingGroup);
        plan.only_begin(Kind::NatGateway);
        self.run(plan, world, patience).await
    }

    fn world_of(&self, mut found: Vec<Found>) -> World {
        dns::link(&mut found);
        World::new(&self.cluster, found, BTreeMap::new())
    }

    async fn run(&self, plan: Plan, mut world: World, patience: Patience) -> Result<(), Failures> {
        reconcile::execute(&plan, &mut world, &self.cancel, |job| self.perform(job, patience)).await
    }

    /// Repeats a step while the resource is in use or on its way out.
    pub(super) async fn insist(
        &self,
        step: dispatch::Deletion,
        found: &Found,
        patience: Patience,
    ) -> Result<()> {
        let mut pause = Patience::FIRST_PAUSE;
        loop {
            let Err(error) = codes::if_present(step(self, found).await) else {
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

/// An instance, or a group that may yet start one.
fn is_running(found: &Found) -> bool {
    matches!(found.kind(), Kind::Instance | Kind::AutoScalingGroup)
        && found.details.unfinished != Some(GOING)
}

fn cannot_list(error: Error) -> Failures {
    let errors = vec![format!("could not list the cluster's resources: {error}")];
    Failures { errors, not_started: 0 }
}
