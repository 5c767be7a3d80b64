//! A cluster's resources in AWS. Each kind has a file that observes, creates, updates and deletes it.
//!
//! A `create` makes the one call that brings the resource into being, and returns it as it then is.
//! The rest is left to `update`, which therefore also finishes what an interrupted run began.

mod address;
mod auto_scaling_group;
mod batch;
mod blockers;
mod classic_load_balancer;
mod codes;
mod destroy;
mod dhcp_options;
mod dispatch;
mod dns;
mod ec2;
mod egress_only_gateway;
mod elbv2;
mod ensure;
mod event_rule;
mod instance;
mod instance_profile;
mod internet_gateway;
mod key_pair;
mod launch_template;
mod lifecycle_hook;
mod listener;
mod nat_gateway;
mod network_interface;
mod network_load_balancer;
mod observe;
mod oidc_provider;
mod queue;
mod role;
mod role_policy;
mod route;
mod route_table;
mod security_group;
mod security_group_rule;
mod shared;
mod subnet;
mod tags;
mod target_group;
mod volume;
mod vpc;
mod warm_pool;

use std::sync::Arc;
use std::time::Duration;

use futures::future::{Shared, ready};
use futures::stream::FuturesUnordered;
use futures::{FutureExt, TryStreamExt};
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

use self::batch::Batches;
pub use self::destroy::{Destroy, DnsScope, Extent};
pub use self::observe::Depth;
pub use super::Error;
use super::{Result, Session, wait_out};
use crate::memo::Memo;
use crate::reconcile::{self, Failures, Found, Job, Ledger, Owner, Plan, World};
use crate::resources::{Ref, Resource, labels};

/// How long a resource may take to become ready, or to be released by what used it.
const SLOWEST_CHANGE: Duration = Duration::from_secs(15 * 60);

/// The unfinished state of what is being deleted already.
const GOING: &str = "going";

/// One cluster's view of AWS.
pub struct Cloud {
    session: Session,
    cluster: String,
    cancel: CancellationToken,
    /// By call: held by the one change that is trying it again until AWS has caught up.
    probes: Memo<String, Arc<Mutex<()>>>,
    record_changes: Batches<aws_sdk_route53::types::Change>,
    revocations: Batches<String>,
}

impl Cloud {
    pub fn new(session: &Session, cluster: &str, cancel: CancellationToken) -> Self {
        Self {
            session: session.clone(),
            cluster: cluster.to_owned(),
            cancel,
            probes: Memo::default(),
            record_changes: Batches::default(),
            revocations: Batches::default(),
        }
    }

    /// Makes the plan's changes, and records each in `world`.
    pub async fn apply(&self, plan: &Plan, world: &mut World) -> Result<(), Failures> {
        self.apply_with_ledger(plan, world, ready(true).shared()).await
    }

    /// IAM cannot be searched by tag, so nothing is made there until its name is in the ledger.
    pub async fn apply_with_ledger(
        &self,
        plan: &Plan,
        world: &mut World,
        is_stored: Shared<impl Future<Output = bool>>,
    ) -> Result<(), Failures> {
        let patience = destroy::Patience::new(SLOWEST_CHANGE, Duration::from_secs(5));
        let is_stored = &is_stored;
        reconcile::execute(plan, world, &self.cancel, |job| async move {
            if let Job::Ensure { wanted, found: None, .. } = &job
                && Ledger::IAM.contains(&wanted.kind())
                && !is_stored.clone().await
            {
                return Err(Error::other("its name could not be noted in the state store"));
            }
            self.perform(job, patience).await
        })
        .await
    }

    async fn perform(&self, job: Job, patience: destroy::Patience) -> Result<Option<Found>> {
        match job {
            Job::BeginDeleting(found) => {
                self.insist(dispatch::begin_deleting, &found, patience).await.map(|()| None)
            }
            Job::Delete(found) => {
                self.insist(dispatch::delete, &found, patience).await.map(|()| None)
            }
            Job::Ensure { wanted, found, stale_tags, linked, only_begin } => {
                self.ensure(wanted, found, &stale_tags, &linked, only_begin).await.map(Some)
            }
        }
    }

    /// Repeats a call while it fails in a way that passes, unless the run is cancelled.
    async fn wait_out<T, Call: Future<Output = Result<T>>>(
        &self,
        limit: Duration,
        passes: impl Fn(&Error) -> bool,
        call: impl FnMut() -> Call,
    ) -> Result<T> {
        wait_out(limit, |error| passes(error) && !self.cancel.is_cancelled(), call).await
    }

    /// Repeats a check while it says [`codes::pending`].
    async fn wait_for<T, Check: Future<Output = Result<T>>>(
        &self,
        check: impl FnMut() -> Check,
    ) -> Result<T> {
        self.wait_out(SLOWEST_CHANGE, codes::is_pending, check).await
    }

    /// A resource whose tags say who owns it.
    fn found(&self, id: impl Into<String>, resource: impl Into<Resource>) -> Found {
        let resource = resource.into();
        let owner = resource.tags().map(|tags| Owner::from_tags(&self.cluster, tags));
        Found::new(id, resource, owner.unwrap_or(Owner::Other))
    }
}

/// A resource that was just created.
fn made(id: impl Into<String>, resource: impl Into<Resource>) -> Found {
    Found::new(id, resource, Owner::Provider)
}

/// Most members of a reply are optional in the SDK, though AWS always sends them.
fn text(member: Option<&str>) -> String {
    member.unwrap_or_default().to_owned()
}

/// For a member that AWS may send empty when it is not set.
fn non_empty(member: Option<&str>) -> Option<String> {
    member.filter(|text| !text.is_empty()).map(str::to_owned)
}

/// The member of a reply without which nothing more can be done.
fn required<T>(member: Option<T>) -> Result<T> {
    member
        .ok_or_else(|| Error { outcome_unknown: true, ..Error::other("AWS's reply is incomplete") })
}

/// The ids or names of resolved references, each once.
fn ids(links: &[Ref]) -> Vec<String> {
    ids_beyond(links, &[])
}

/// Those that `others` lacks.
fn ids_beyond(links: &[Ref], others: &[Ref]) -> Vec<String> {
    labels(links).difference(&labels(others)).map(|id| (*id).to_owned()).collect()
}

/// Runs all the reads at once, and joins what they find.
async fn gather<T>(reads: Vec<impl Future<Output = Result<Vec<T>>>>) -> Result<Vec<T>> {
    // Unlike `try_join_all`, this also fails at once when the list is long.
    reads.into_iter().collect::<FuturesUnordered<_>>().try_concat().await
}
