//! Validates a running cluster and replaces its outdated instances.

mod access;
mod addons;
mod budgets;
mod drain;
mod groups;
mod health;
mod live;
mod options;
mod roll;
mod steps;
mod vacate;
mod wait;

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

pub use access::{Access, Api};
pub use groups::Group;
pub use options::{RollOptions, ValidateOptions};
use tokio_util::sync::CancellationToken;
pub use wait::Checkup;

use crate::aws::fleet::{Fleet, State, TemplateVersions};
use crate::aws::{self, Session};
use crate::lock::locked;
use crate::progress::Progress;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Aws(#[from] aws::Error),
    #[error("stopped as asked")]
    Stopped,
    #[error("the Kubernetes API at {server} could not be used: {reason}")]
    Api { server: String, reason: String },
    #[error("{awaited} did not pass validation within {timeout:?}:\n{failures}")]
    Invalid { awaited: String, timeout: Duration, failures: String },
    #[error("node {node} was not drained within {timeout:?}, and is still running:\n{reasons}")]
    Drain { node: String, timeout: Duration, reasons: String },
    #[error(
        "instance {instance} could not be taken out of its load balancers, and is still running: {reason}"
    )]
    Deregister { instance: String, reason: String },
    #[error("group {0} has max_unavailable 0, and no instance in service that it could surge from")]
    NoRoom(String),
}

/// The work on one running cluster.
pub struct Rollout<'a> {
    pub cluster: &'a str,
    pub groups: &'a [Group],
    pub session: &'a Session,
    pub api: &'a Api,
    pub progress: &'a Progress,
    pub stop: &'a CancellationToken,
    pub template_versions: TemplateVersions,
    pub done: Done,
}

/// What this run has done to instances, which AWS may take a while to show.
#[derive(Default)]
pub struct Done(Mutex<Instances>);

#[derive(Default)]
struct Instances {
    detached: BTreeSet<String>,
    terminated: BTreeSet<String>,
}

impl Rollout<'_> {
    fn done(&self) -> MutexGuard<'_, Instances> {
        locked(&self.done.0)
    }

    pub async fn fleet(&self) -> Result<Fleet> {
        let mut fleet = Fleet::read(self.session, self.cluster, &self.template_versions).await?;
        let done = self.done();
        let scaled = fleet.groups.values_mut().map(|group| &mut group.machines);
        for machines in scaled.chain(fleet.unscaled.values_mut()) {
            machines.retain(|machine| !done.terminated.contains(&machine.id));
            for machine in machines.iter_mut().filter(|machine| done.detached.contains(&machine.id))
            {
                (machine.state, machine.outdated) = (State::Detached, true);
            }
        }
        Ok(fleet)
    }

    async fn unless_stopped<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        self.go_on()?;
        self.stop.run_until_cancelled(work).await.ok_or(Error::Stopped)
    }

    fn go_on(&self) -> Result<()> {
        if self.stop.is_cancelled() { Err(Error::Stopped) } else { Ok(()) }
    }

    async fn pause(&self, length: Duration) -> Result<()> {
        self.unless_stopped(tokio::time::sleep(length)).await
    }
}
