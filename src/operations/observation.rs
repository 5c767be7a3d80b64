//! Reads AWS for a survey. Within one plan, a cluster that has not changed shape is read once.

use std::sync::Arc;

use tokio::sync::Mutex;

use super::{Error, Operations, Result};
use crate::aws::fleet::Fleet;
use crate::aws::kinds::{Cloud, Depth};
use crate::reconcile::{Ledger, Lifecycles, World};
use crate::resources::{Key, Kind, Resource};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Refresh,
    Preview,
    Apply,
}

pub(super) struct Question<'a> {
    pub cluster: &'a str,
    pub wanted: &'a [Resource],
    pub lifecycles: &'a Lifecycles,
    /// Where it lists all that was made for the cluster.
    pub ledger: Option<&'a Ledger>,
}

/// What a refresh saw.
pub(super) struct Seen {
    shape: Shape,
    world: World,
    fleet: Fleet,
    /// All was as wanted, so the search for leftovers that a preview adds would find none.
    is_settled: bool,
}

pub(super) type LastSeen = Arc<Mutex<Option<Seen>>>;

/// All that decides which calls are made. Of a group's machines, that is only their names.
#[derive(PartialEq)]
struct Shape(Vec<Key>, Vec<Resource>, Lifecycles);

impl Question<'_> {
    fn shape(&self) -> Shape {
        let (machines, others): (Vec<_>, Vec<_>) = self.wanted.iter().partition(|resource| {
            matches!(resource.kind(), Kind::LaunchTemplate | Kind::AutoScalingGroup)
        });
        let names = machines.into_iter().map(Resource::key).collect();
        Shape(names, others.into_iter().cloned().collect(), self.lifecycles.clone())
    }
}

impl Operations {
    pub(super) async fn observe(
        &self,
        cloud: &Cloud,
        question: Question<'_>,
        purpose: Purpose,
    ) -> Result<(World, Fleet)> {
        let Question { cluster, wanted, lifecycles, ledger } = question;
        let read = |depth| async move {
            let observed = cloud.observe(wanted, depth, lifecycles, ledger).await;
            observed.map_err(|error| Error::failed("Cannot read the cluster from AWS", error))
        };
        let last = self.0.last_seen.get_or_default(cluster.to_owned());
        let mut last = last.lock().await;
        match (purpose, last.as_ref().filter(|seen| seen.shape == question.shape())) {
            (Purpose::Refresh, Some(seen)) => Ok((seen.world.clone(), seen.fleet.clone())),
            (Purpose::Refresh, None) => {
                let (world, fleet) = read(Depth::Wanted).await?;
                let shape = question.shape();
                *last = Some(Seen {
                    shape,
                    world: world.clone(),
                    fleet: fleet.clone(),
                    is_settled: false,
                });
                Ok((world, fleet))
            }
            (Purpose::Preview, Some(seen)) if seen.is_settled && ledger.is_some() => {
                Ok((seen.world.clone(), seen.fleet.clone()))
            }
            (Purpose::Preview, _) => read(Depth::Leftovers).await,
            (Purpose::Apply, _) => {
                *last = None;
                read(Depth::Leftovers).await
            }
        }
    }

    /// Notes that the refresh of a cluster found nothing to build or remove.
    pub(super) async fn note_settled(&self, cluster: &str) {
        if let Some(seen) = &mut *self.0.last_seen.get_or_default(cluster.to_owned()).lock().await {
            seen.is_settled = true;
        }
    }
}
