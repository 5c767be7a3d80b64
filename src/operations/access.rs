//! Reaching a cluster's Kubernetes API.

use std::time::Duration;

use jiff::Timestamp;
use tokio_util::sync::CancellationToken;

use super::survey::{Specs, Survey};
use super::{Error, Operations, Result, Status, UpdateOptions, region_of};
use crate::aws::kinds::Cloud;
use crate::blueprint::cloud;
use crate::model::Model;
use crate::pki::{CLUSTER_CA, Keyset};
use crate::problem::Problem;
use crate::progress::Progress;
use crate::rollout::{Access, Api, Done, Group, Rollout};
use crate::spec::Cluster;

const ADMIN: &str = "kubecfg-terraform";

impl Operations {
    /// An absent or unhealthy cluster is a finding, not an error.
    pub async fn status(&self, cluster: &str, api_server: Option<&str>) -> Result<Status> {
        let unusable = |exists, reason: &str| {
            Ok(Status { exists, reasons: vec![reason.to_owned()], ..Status::default() })
        };
        let Some((store, _)) = self.stored(cluster).await? else {
            return unusable(false, "the cluster is not in the state store");
        };
        let Some(built) = store.completed_cluster().await? else {
            return unusable(true, "no updater has built the cluster yet");
        };
        let (model, server) = match tokio::try_join!(self.model(cluster), self.endpoint(&built)) {
            Ok(both) => both,
            Err(error) => return unusable(true, &error.into_message().detail),
        };
        let options =
            UpdateOptions { api_server: api_server.map(str::to_owned), ..UpdateOptions::default() };
        let authority = store.keyset(CLUSTER_CA).await?;
        let groups: Vec<_> = model.groups.iter().map(|group| Group::of(&model, group)).collect();
        let rollout = Rollout {
            cluster,
            groups: &groups,
            session: &self.backend().await?.0.session(&model.facts.region),
            api: &api(&model.cluster, authority, server, &options)?,
            progress: &Progress::default(),
            stop: &CancellationToken::new(),
            template_versions: Default::default(),
            done: Done::default(),
        };
        let checkup = rollout.checkup().await?;
        Ok(Status {
            exists: true,
            is_valid: checkup.failures.is_empty(),
            needs_update: !checkup.outdated_groups.is_empty(),
            instance_groups: checkup.outdated_groups,
            reasons: checkup.failures,
        })
    }

    /// The API's address, and a new administrator's certificate.
    pub async fn access(&self, name: &str, lifetime: Duration, internal: bool) -> Result<Access> {
        let (store, cluster) = self.existing(name).await?;
        let authority = async { store.keyset(CLUSTER_CA).await?.ok_or_else(|| not_built(name)) };
        let server = async {
            if internal {
                let through_balancer = cluster.uses_load_balancer_for_internal_api();
                return Ok(server_at(&cluster, &cluster.api_internal_name(), through_balancer));
            }
            // Only the completed spec is sure to name the load balancer's class.
            self.endpoint(store.completed_cluster().await?.as_ref().unwrap_or(&cluster)).await
        };
        let (authority, server) = tokio::join!(authority, server);
        let (authority, server): (_, Result<_>) = (authority?, server);
        Ok(issue(&authority, server?, cluster.api_internal_name(), lifetime)?)
    }

    async fn endpoint(&self, cluster: &Cluster) -> Result<String> {
        let Some(balancer) = cloud::api_load_balancer_by_name(cluster) else {
            return Ok(endpoint(cluster, None));
        };
        let session = self.backend().await?.0.session(region_of(cluster)?);
        let cloud = Cloud::new(&session, cluster.name(), CancellationToken::new());
        Ok(endpoint(cluster, cloud.dns_name(&balancer).await?.as_deref()))
    }

    async fn model(&self, name: &str) -> Result<Model> {
        let (store, cluster) = self.existing(name).await?;
        let (specs, record, _) = tokio::join!(
            Specs::read(&store, cluster.clone()),
            store.record(),
            self.cluster_facts(&cluster),
        );
        let mut specs = specs?;
        // A destroy that failed has left all groups recorded as removed.
        if specs.groups.is_empty() {
            specs.groups = std::mem::take(&mut specs.removed);
        }
        let pins = record?.pins;
        self.pinned_model(&specs.definition, &specs.groups, &pins, None).await
    }
}

impl Survey {
    pub fn api_endpoint(&self) -> String {
        let balancer = cloud::api_load_balancer(&self.model);
        endpoint(&self.model.cluster, balancer.as_ref().and_then(|link| self.world.dns_name(link)))
    }

    /// The running control plane answers only behind its load balancer, and a roll must reach it.
    pub fn check_api_stays_reachable(&self, options: &UpdateOptions) -> Result<()> {
        let had_balancer = self.built.as_ref().is_some_and(|it| it.api_load_balancer().is_some());
        let drains = options.rolling_update.as_ref().is_some_and(|roll| !roll.cloud_only);
        let loses_it = had_balancer && self.model.cluster.api_load_balancer().is_none();
        match loses_it && drains && options.api_server.is_none() {
            true => Err(Error::failed(
                "The API would be out of reach",
                "Without api.load_balancer, the API has no name until the control plane has been \
                 replaced. For this apply, set the updater's api_server to the address of a \
                 control-plane node, or set rolling_update.cloud_only, which drains nothing.",
            )),
            false => Ok(()),
        }
    }

    pub fn api(&self, options: &UpdateOptions) -> Result<Api> {
        let authority = self.keys.keysets.get(CLUSTER_CA).cloned();
        api(&self.model.cluster, authority, self.api_endpoint(), options)
    }

    pub fn rollout<'a>(
        &'a self,
        api: &'a Api,
        progress: &'a Progress,
        stop: &'a CancellationToken,
    ) -> Rollout<'a> {
        Rollout {
            cluster: self.model.cluster.name(),
            groups: &self.groups,
            session: &self.session,
            api,
            progress,
            stop,
            template_versions: self.world.template_versions(),
            done: Done::default(),
        }
    }
}

/// The load balancer's own name is preferred, since it works before any DNS record does.
fn endpoint(cluster: &Cluster, balancer: Option<&str>) -> String {
    server_at(cluster, &balancer.map_or_else(|| public_name(cluster), str::to_owned), true)
}

fn api(
    cluster: &Cluster,
    authority: Option<Keyset>,
    endpoint: String,
    options: &UpdateOptions,
) -> Result<Api> {
    let authority = authority.ok_or_else(|| not_built(cluster.name()))?;
    let server = match &options.api_server {
        Some(given) if given.contains("://") => given.clone(),
        Some(given) => format!("https://{given}"),
        None => endpoint,
    };
    let (address, name, lifetime) =
        (server.clone(), cluster.api_internal_name(), options.admin_lifetime);
    let issue = move || issue(&authority, address.clone(), name.clone(), lifetime);
    Ok(Api::new(server, lifetime, Box::new(issue)))
}

fn public_name(cluster: &Cluster) -> String {
    Some(cluster.spec.api.public_name.clone())
        .filter(|name| !name.is_empty())
        .unwrap_or_else(|| format!("api.{}", cluster.name()))
}

/// A balancer with its own certificate ends TLS on 443, and passes client certificates on 8443 only.
fn server_at(cluster: &Cluster, host: &str, through_balancer: bool) -> String {
    let ends_tls = cluster.uses_network_load_balancer()
        && cluster.api_load_balancer().is_some_and(|balancer| !balancer.ssl_certificate.is_empty());
    let port = if through_balancer && ends_tls { ":8443" } else { "" };
    if host.contains(':') {
        format!("https://[{host}]{port}")
    } else {
        format!("https://{host}{port}")
    }
}

fn issue(
    authority: &Keyset,
    server: String,
    certified_name: String,
    lifetime: Duration,
) -> Result<Access, Problem> {
    let client = authority.issue_admin(ADMIN, lifetime, Timestamp::now())?;
    Ok(Access {
        server,
        tls_server_name: Some(certified_name),
        ca_certificates: authority.certificates(),
        client_certificate: client.certificate,
        client_key: client.private_key,
    })
}

fn not_built(name: &str) -> Error {
    Error::failed(
        "The cluster has not been built",
        format!(
            "{name} has no certificate authority yet. Make this depend on a kops_cluster_updater that does not skip apply."
        ),
    )
}
