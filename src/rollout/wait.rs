//! Waiting for a cluster to be valid.

use std::time::Duration;

use tokio::time::{Instant, sleep_until, timeout_at};

use super::health::{Failure, failures};
use super::live::{Live, View};
use super::{Error, Result, Rollout, ValidateOptions};
use crate::aws::fleet::Fleet;

/// How long a valid cluster must stay so for each further look that is asked for.
const BETWEEN_LOOKS: Duration = Duration::from_secs(1);
/// AWS has no watches, so it is asked again: at first soon, then at the poll interval.
const FIRST_POLL: Duration = Duration::from_secs(1);
const MOST_FAILURES_SHOWN: usize = 20;

pub(super) struct Wait<'a> {
    /// What a message calls the thing awaited.
    pub awaited: String,
    pub timeout: Duration,
    pub poll_interval: Duration,
    pub looks: u32,
    pub cloud_only: bool,
    pub matters: &'a (dyn Fn(&Failure) -> bool + Sync),
}

/// The cluster at one moment. The view is empty where the API was not asked.
#[derive(Default)]
pub(super) struct Sight {
    pub fleet: Fleet,
    pub view: View,
}

/// One look at a cluster.
pub struct Checkup {
    pub failures: Vec<String>,
    pub outdated_groups: Vec<String>,
}

impl Rollout<'_> {
    pub async fn validate(&self, options: &ValidateOptions) -> Result<()> {
        let ValidateOptions { timeout, poll_interval } = *options;
        let awaited = "the cluster".to_owned();
        self.wait(&Wait {
            awaited,
            timeout,
            poll_interval,
            looks: 1,
            cloud_only: false,
            matters: &|_| true,
        })
        .await?;
        self.progress.step("validate: the cluster is valid");
        Ok(())
    }

    /// An API that cannot be reached is a finding, not an error.
    pub async fn checkup(&self) -> Result<Checkup> {
        let (fleet, live) = tokio::join!(self.fleet(), self.watch());
        let (fleet, view) = (fleet?, live.as_ref().ok().map(|live| &live.view));
        let unreachable = live.as_ref().err().map(ToString::to_string);
        let found = failures(self.groups, &fleet, view, &self.done().terminated);
        let annotated =
            |id| view.and_then(|view| view.nodes.get(id)).is_some_and(|node| node.needs_update);
        let outdated = self.groups.iter().filter(|group| {
            group.machines(&fleet).iter().any(|machine| machine.outdated || annotated(&machine.id))
        });
        Ok(Checkup {
            failures: unreachable
                .into_iter()
                .chain(found.into_iter().map(|failure| failure.text))
                .collect(),
            outdated_groups: outdated.map(|group| group.name.clone()).collect(),
        })
    }

    pub async fn api_answers(&self) -> bool {
        self.watch().await.is_ok()
    }

    pub(super) async fn watch(&self) -> Result<Live> {
        Live::start(self.api.client().await?).await.map_err(|error| self.api.failure(&error))
    }

    pub(super) async fn wait(&self, wait: &Wait<'_>) -> Result<Sight> {
        let mut last = vec!["AWS or the Kubernetes API had not answered yet".to_owned()];
        let outcome = self
            .unless_stopped(timeout_at(
                Instant::now() + wait.timeout,
                self.until_valid(wait, &mut last),
            ))
            .await?;
        outcome.unwrap_or_else(|_| {
            let more = last.len().saturating_sub(MOST_FAILURES_SHOWN);
            let shown = last.iter().take(MOST_FAILURES_SHOWN).map(|text| format!("- {text}"));
            let lines: Vec<_> =
                shown.chain((more > 0).then(|| format!("- and {more} more"))).collect();
            Err(Error::Invalid {
                awaited: wait.awaited.clone(),
                timeout: wait.timeout,
                failures: lines.join("\n"),
            })
        })
    }

    /// Keeps in `last` why the cluster is not valid yet.
    async fn until_valid(&self, wait: &Wait<'_>, last: &mut Vec<String>) -> Result<Sight> {
        let mut live: Option<Live> = None;
        let mut unreachable = None;
        let mut fleet = Fleet::default();
        let (mut next_poll, mut pause) = (Instant::now(), FIRST_POLL);
        let mut valid_since = None;
        loop {
            if Instant::now() >= next_poll {
                fleet = self.fleet().await?;
                if live.is_none() && !wait.cloud_only {
                    if unreachable.is_none() {
                        *last = vec![self.api.silence().to_string()];
                    }
                    (live, unreachable) = match self.watch().await {
                        Ok(started) => (Some(started), None),
                        Err(error) => (None, Some(error.to_string())),
                    };
                }
                next_poll = Instant::now() + pause.min(wait.poll_interval);
                pause = pause.saturating_mul(2);
            }

            let view = live.as_ref().map(|live| &live.view);
            let found = failures(self.groups, &fleet, view, &self.done().terminated);
            let found = found.into_iter().filter(wait.matters).map(|failure| failure.text);
            let found: Vec<_> = unreachable.iter().cloned().chain(found).collect();
            let mut wake = next_poll;
            if let Some(first) = found.first() {
                if last.first() != Some(first) {
                    let more = if found.len() > 1 {
                        format!(", and {} more", found.len() - 1)
                    } else {
                        String::new()
                    };
                    self.progress.step(format_args!("waiting for {}: {first}{more}", wait.awaited));
                }
                (*last, valid_since) = (found, None);
            } else {
                let since = *valid_since.get_or_insert_with(Instant::now);
                let settled = since + BETWEEN_LOOKS * wait.looks.saturating_sub(1);
                if Instant::now() >= settled {
                    return Ok(Sight {
                        fleet,
                        view: live.map(|live| live.view).unwrap_or_default(),
                    });
                }
                wake = wake.min(settled);
            }

            let Some(watching) = &mut live else {
                sleep_until(wake).await;
                continue;
            };
            let nodes_before = watching.view.nodes.len();
            match timeout_at(wake, watching.changed()).await {
                Ok(Err(error)) => {
                    (live, unreachable) = (None, Some(self.api.failure(&error).to_string()))
                }
                // A new node means a new instance.
                Ok(Ok(())) if watching.view.nodes.len() > nodes_before => {
                    next_poll = next_poll.min(Instant::now() + FIRST_POLL / 2)
                }
                _ => {}
            }
        }
    }
}
