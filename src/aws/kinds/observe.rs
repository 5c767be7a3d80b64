//! Reads every kind at once.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use futures::FutureExt;

use super::{Cloud, Result, codes, dispatch, dns, gather, shared};
use crate::aws::fleet::{Fleet, TemplateVersions};
use crate::aws::listings::Listings;
use crate::lock::locked;
use crate::reconcile::{Found, Ledger, Lifecycle, Lifecycles, World};
use crate::resources::{Kind, Ref, Resource};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    /// Only the kinds and names that are wanted, in the fewest calls.
    Wanted,
    /// Also what is no longer wanted. The load balancers can only be listed whole for that.
    Leftovers,
    /// Also what the cluster's controllers made, but with no more settings than deletion needs.
    Everything,
}

/// What one observation is to read.
pub(super) struct Scope<'a> {
    pub cloud: &'a Cloud,
    pub depth: Depth,
    pub wanted: &'a [Resource],
    pub listings: Listings<'a>,
    /// Where it names all that was made for the cluster, IAM need not be listed.
    pub ledger: Option<&'a Ledger>,
    names: BTreeMap<Kind, BTreeSet<String>>,
    lifecycles: &'a Lifecycles,
    unread: Mutex<BTreeMap<Kind, Option<String>>>,
}

impl<'a> Scope<'a> {
    pub fn new(
        cloud: &'a Cloud,
        wanted: &'a [Resource],
        depth: Depth,
        lifecycles: &'a Lifecycles,
    ) -> Self {
        let mut names: BTreeMap<Kind, BTreeSet<String>> = BTreeMap::new();
        for resource in wanted.iter().filter(|resource| !matches!(resource, Resource::Shared(_))) {
            names.entry(resource.kind()).or_default().insert(resource.key().name);
        }
        let mut listings = Listings::new(&cloud.session, &cloud.cluster);
        listings.with_members = depth != Depth::Everything;
        let unread = Mutex::default();
        Self { cloud, depth, wanted, listings, ledger: None, names, lifecycles, unread }
    }

    /// The names of the wanted resources of a kind, the shared ones left out.
    pub fn names(&self, kind: Kind) -> Vec<String> {
        self.names.get(&kind).into_iter().flatten().cloned().collect()
    }

    pub fn wants(&self, kind: Kind, name: &str) -> bool {
        self.names.get(&kind).is_some_and(|names| names.contains(name))
    }

    fn wants_any(&self, kind: Kind) -> bool {
        self.names.keys().any(|wanted| *wanted == kind || wanted.parent() == Some(kind))
    }

    /// Whether it is worth listing a whole kind for what could be deleted.
    pub fn seeks_leftovers(&self, kind: Kind) -> bool {
        self.depth > Depth::Wanted && self.lifecycles.of(kind).writes()
    }

    /// Reads a kind as far as its lifecycle allows.
    pub async fn read<Read: Future<Output = Result<Vec<Found>>>>(
        &self,
        kind: Kind,
        read: impl FnMut() -> Read,
    ) -> Result<Vec<Found>> {
        let lifecycle = self.lifecycles.of(kind);
        let mut refusal = None;
        if lifecycle != Lifecycle::Ignore {
            // What one call lists can be deleted before the next call describes it.
            let is_outdated = |error: &_| {
                let is_absent = codes::is_absent(error);
                if is_absent {
                    self.listings.forget();
                }
                is_absent
            };
            match self.cloud.wait_out(Duration::from_secs(20), is_outdated, read).await {
                Err(error)
                    if error.is_denied() && lifecycle == Lifecycle::WarnIfInsufficientAccess =>
                {
                    refusal = Some(error.to_string());
                }
                outcome => return outcome,
            }
        }
        locked(&self.unread).insert(kind, refusal);
        Ok(vec![])
    }

    /// These kinds, with the shared resources and the records.
    pub async fn observe(&self, kinds: &[Kind]) -> Result<Vec<Found>> {
        let own = self.observe_kinds(kinds).boxed();
        gather(vec![own, shared::observe(self).boxed(), dns::observe(self).boxed()]).await
    }

    pub async fn observe_kinds(&self, kinds: &[Kind]) -> Result<Vec<Found>> {
        let mut reads = vec![];
        for &kind in kinds {
            let is_wanted = self.wants_any(kind);
            if let Some(observe) = dispatch::observer(kind)
                && (is_wanted || self.seeks_leftovers(kind))
            {
                // An update needs no permission for a service that the cluster does not use.
                let is_optional = !is_wanted && self.depth == Depth::Leftovers;
                reads.push(async move {
                    let found = self.read(kind, || observe(self)).await;
                    Ok(codes::unless(|error| is_optional && error.is_denied(), found)?
                        .unwrap_or_default())
                });
            }
        }
        gather(reads).await
    }

    pub fn into_world(self, mut found: Vec<Found>) -> World {
        dns::link(&mut found);
        let unread = self.unread.into_inner().unwrap_or_else(PoisonError::into_inner);
        World::new(&self.cloud.cluster, found, unread)
    }
}

impl Cloud {
    /// `wanted` gives the names to look for; its user data plays no part.
    pub async fn observe(
        &self,
        wanted: &[Resource],
        depth: Depth,
        lifecycles: &Lifecycles,
        ledger: Option<&Ledger>,
    ) -> Result<(World, Fleet)> {
        let scope = Scope { ledger, ..Scope::new(self, wanted, depth, lifecycles) };
        let none_known = TemplateVersions::new();
        let fleet = Fleet::from_listings(&scope.listings, &none_known);
        let (found, fleet) = tokio::try_join!(scope.observe(Kind::ALL), fleet)?;
        Ok((scope.into_world(found), fleet))
    }

    /// Reads that one load balancer, and nothing else.
    pub async fn dns_name(&self, balancer: &Resource) -> Result<Option<String>> {
        let lifecycles = Lifecycles::default();
        let scope = Scope::new(self, std::slice::from_ref(balancer), Depth::Wanted, &lifecycles);
        let found = scope.observe_kinds(&[balancer.kind()]).await?;
        Ok(scope.into_world(found).dns_name(&Ref::Named(balancer.key())).map(str::to_owned))
    }
}
