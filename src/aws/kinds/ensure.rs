//! Creates or updates one resource, through eventual consistency and lost replies.

use std::time::Duration;

use super::observe::Scope;
use super::{Cloud, Depth, Error, Result, codes, dispatch, tags};
use crate::reconcile::{Found, Lifecycles, Owner, missing_tags, settings_differ};
use crate::resources::{CLUSTER_TAG, Resource, ownership_tag};

/// Long enough for IAM to propagate, and for SQS to free the name of a deleted queue.
const CONSISTENCY_DELAY: Duration = Duration::from_secs(180);
const ATTEMPTS: usize = 12;
/// How long a resource that a lost reply made may take to show.
const PAUSES_BEFORE_LOOKING: [Duration; 3] =
    [Duration::from_millis(200), Duration::from_millis(500), Duration::from_secs(1)];

impl Cloud {
    pub(super) async fn ensure(
        &self,
        mut wanted: Resource,
        mut found: Option<Found>,
        stale_tags: &[String],
        linked: &[Found],
        only_begin: bool,
    ) -> Result<Found> {
        if found.as_ref().is_none_or(|found| found.details.fresh) {
            self.mark_as_ours(&mut wanted);
        }
        let mut attempts = 1;
        loop {
            let attempt = async {
                let found = match &mut found {
                    Some(found) => found,
                    none => none.insert(self.create(&wanted, linked).await?),
                };
                match only_begin {
                    true => Ok(found.clone()),
                    false => self.update(found, &wanted, stale_tags, linked).await,
                }
            };
            let error: Error = match attempt.await {
                Ok(now) => return Ok(now),
                Err(error) => error,
            };
            let may_be_done = error.outcome_unknown || codes::is_taken(&error);
            if !may_be_done || attempts == ATTEMPTS || self.cancel.is_cancelled() {
                return Err(error);
            }
            match self.look_again(&wanted, linked).await? {
                Some(again) => found = Some(again),
                // It is someone else's, unless it is slow to show.
                None if !error.outcome_unknown && attempts > 2 => return Err(error),
                None => {}
            }
            attempts += 1;
        }
    }

    /// The tags by which the next run finds the resource, even if the spec turns tags off.
    fn mark_as_ours(&self, wanted: &mut Resource) {
        let name = wanted.key().name;
        let is_rule = matches!(wanted, Resource::SecurityGroupRule(_));
        if let Some(tags) = wanted.tags_mut() {
            tags.entry(ownership_tag(&self.cluster)).or_insert_with(|| "owned".to_owned());
            tags.entry(CLUSTER_TAG.to_owned()).or_insert_with(|| self.cluster.clone());
            if !is_rule {
                tags.entry("Name".to_owned()).or_insert(name);
            }
        }
    }

    async fn create(&self, wanted: &Resource, linked: &[Found]) -> Result<Found> {
        let links_are_fresh = linked.iter().any(|found| found.details.fresh);
        let create = || dispatch::create(self, wanted, linked);
        let mut created = self.settled(links_are_fresh, create).await?;
        created.details.fresh = true;
        Ok(created)
    }

    async fn update(
        &self,
        found: &Found,
        wanted: &Resource,
        stale_tags: &[String],
        linked: &[Found],
    ) -> Result<Found> {
        let fresh = linked.iter().chain([found]).any(|found| found.details.fresh);
        let mut details = found.details.clone();
        if settings_differ(found, wanted) {
            details = self.settled(fresh, || dispatch::update(self, found, wanted, linked)).await?;
        }
        let missing = missing_tags(found, wanted);
        self.settled(fresh, || tags::retag(self, found, &missing, stale_tags)).await?;

        details.unfinished = None;
        if let Resource::LaunchTemplate(template) = wanted {
            details.launch_tags.clone_from(&template.tags);
        }
        Ok(Found::new(&found.id, wanted.clone(), found.owner).with(details))
    }

    /// A missing id is waited for only if this run made it; one that the user gave fails at once.
    async fn settled<T, Call: Future<Output = Result<T>>>(
        &self,
        fresh: bool,
        mut call: impl FnMut() -> Call,
    ) -> Result<T> {
        let passes =
            |error: &_| codes::is_settling(error) || (fresh && codes::is_not_yet_visible(error));
        let refusal = match call().await {
            Err(error) if passes(&error) => error,
            outcome => return outcome,
        };
        // Many groups wait for the same new instance profile, and one is enough to ask.
        let probe = self.probes.get_or_default(refusal.call);
        let turn = probe.try_lock();
        if turn.is_err() {
            drop(probe.lock().await);
        }
        self.wait_out(CONSISTENCY_DELAY, passes, call).await
    }

    async fn look_again(&self, wanted: &Resource, linked: &[Found]) -> Result<Option<Found>> {
        let kind = wanted.kind();
        let Some(observe) = dispatch::observer(kind.parent().unwrap_or(kind)) else {
            return Ok(None);
        };
        let mut context: Vec<Resource> =
            linked.iter().map(|found| found.resource.clone()).collect();
        context.push(wanted.clone());
        let lifecycles = Lifecycles::default();
        let scope = Scope::new(self, &context, Depth::Wanted, &lifecycles);
        for pause in PAUSES_BEFORE_LOOKING {
            tokio::time::sleep(pause).await;
            scope.listings.forget();
            let is_ours = |found: &Found| found.owner != Owner::Other || kind.parent().is_some();
            let candidates = observe(&scope).await?;
            if let Some(mut found) =
                candidates.into_iter().find(|found| found.is(wanted) && is_ours(found))
            {
                found.details.fresh = true;
                return Ok(Some(found));
            }
        }
        Ok(None)
    }
}
