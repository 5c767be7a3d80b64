//! Runs a plan: each change starts as soon as those that it needs have finished.

use std::fmt;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use petgraph::Direction::Incoming;
use petgraph::graph::NodeIndex;
use tokio_util::sync::CancellationToken;

use super::order::{self, Step};
use super::{Action, Change, Found, Plan, World};
use crate::resources::Resource;

/// One change, with all that is needed to make it.
#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "each is made once and handed over")]
pub enum Job {
    /// Create or update, so that the resource is as wanted.
    Ensure {
        /// Its references are resolved.
        wanted: Resource,
        found: Option<Found>,
        stale_tags: Vec<String>,
        /// What it refers to.
        linked: Vec<Found>,
        /// Stop once it exists. A later job brings its settings.
        only_begin: bool,
    },
    /// The first of a deletion's two steps, for the kinds that have two.
    BeginDeleting(Found),
    Delete(Found),
}

impl Job {
    fn new(step: Step, change: &Change, world: &World) -> Self {
        let only_begin = change.only_begin || matches!(step, Step::Begin(_));
        if let (Action::Delete, Some(found)) = (change.action, &change.found) {
            let job = if only_begin { Self::BeginDeleting } else { Self::Delete };
            return job(found.clone());
        }
        let wanted = world.resolve(&change.resource);
        let linked = change.resource.links().into_iter().filter_map(|link| world.target(link));
        Self::Ensure {
            found: match step {
                Step::Finish(_) => world.find(&wanted).cloned(),
                _ => change.found.clone(),
            },
            wanted,
            stale_tags: change.stale_tags.clone(),
            linked: linked.cloned().collect(),
            only_begin,
        }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Failures {
    /// Each names its resource.
    pub errors: Vec<String>,
    /// The changes that waited for a failed one, or for a run that was interrupted.
    pub not_started: usize,
}

impl fmt::Display for Failures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = self.errors.clone();
        if lines.is_empty() {
            lines.push("interrupted".to_owned());
        }
        if self.not_started > 0 {
            lines.push(format!("{} more changes were not started", self.not_started));
        }
        f.write_str(&lines.join("\n"))
    }
}

impl std::error::Error for Failures {}

/// `perform` returns the resource as it then is, or nothing if it is gone. After a failure, all
/// that does not depend on it still runs. Once cancelled, nothing more starts.
pub async fn execute<Work, Error>(
    plan: &Plan,
    world: &mut World,
    cancel: &CancellationToken,
    perform: impl Fn(Job) -> Work,
) -> Result<(), Failures>
where
    Work: Future<Output = Result<Option<Found>, Error>>,
    Error: fmt::Display,
{
    let graph = order::graph(&plan.changes);
    let mut waits: Vec<usize> =
        graph.node_indices().map(|node| graph.neighbors_directed(node, Incoming).count()).collect();
    let mut ready: Vec<NodeIndex> = graph.externals(Incoming).collect();
    let mut release = |done: NodeIndex, ready: &mut Vec<NodeIndex>| {
        for next in graph.neighbors(done) {
            waits[next.index()] -= 1;
            if waits[next.index()] == 0 {
                ready.push(next);
            }
        }
    };
    let mut failures = Failures { errors: vec![], not_started: plan.changes.len() };
    let mut running = FuturesUnordered::new();
    let followers = order::longest_chains(&graph);
    loop {
        // Calls queue for each service, so what most is waiting for goes first.
        ready.sort_by_key(|node| followers[node.index()]);
        while let Some(node) = ready.pop().filter(|_| !cancel.is_cancelled()) {
            let step = graph[node];
            let (Step::Whole(change) | Step::Begin(change) | Step::Finish(change)) = step else {
                release(node, &mut ready);
                continue;
            };
            if !matches!(step, Step::Begin(_)) {
                failures.not_started -= 1;
            }
            let work = perform(Job::new(step, change, world));
            running.push(async move { (node, change, work.await) });
        }
        let Some((node, change, outcome)) = running.next().await else { break };
        match outcome {
            Ok(now) => {
                if !matches!(graph[node], Step::Begin(_)) {
                    tracing::info!("done: {change}");
                }
                change.found.iter().for_each(|before| world.forget(before));
                now.into_iter().for_each(|now| world.record(now));
                release(node, &mut ready);
            }
            Err(error) => {
                if matches!(graph[node], Step::Begin(_)) {
                    failures.not_started -= 1;
                }
                let change = Change { fields: vec![], ..change.clone() };
                tracing::warn!("failed: {change}: {error}");
                failures.errors.push(format!("could not {change}: {error}"));
            }
        }
    }
    if failures.errors.is_empty() && failures.not_started == 0 { Ok(()) } else { Err(failures) }
}
