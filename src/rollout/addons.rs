//! Lets the cluster take up changed add-ons before its nodes are looked at.

use std::collections::BTreeMap;
use std::time::Duration;

use k8s_openapi::api::apps::v1::DaemonSet;
use k8s_openapi::api::core::v1::{ConfigMap, Namespace, Pod, PodSpec};
use kube::api::{DeleteParams, ListParams};
use kube::{Client, ResourceExt};
use serde_json::Value;
use tokio::time::Instant;

use super::{Result, Rollout};
use crate::spec::Role;

const KUBE_SYSTEM: &str = "kube-system";
const CONTROLLER: &str = "kops-controller";
/// `channels` looks once a minute. An add-on may also become healthy only on new nodes.
const PATIENCE: Duration = Duration::from_secs(180);
const LOOK_EVERY: Duration = Duration::from_secs(2);

impl Rollout<'_> {
    /// Waits for `channels` to install these manifests, by add-on and hash, since it marks nodes
    /// only then. Gives those that it has not, or `None` if the API is down, and so may need the roll.
    pub async fn await_addons(
        &self,
        hashes: &BTreeMap<String, String>,
    ) -> Result<Option<Vec<String>>> {
        let (deadline, mut known) = (Instant::now() + PATIENCE, None);
        loop {
            let client = self.api.client().await?;
            let is_last = Instant::now() >= deadline;
            match self.unless_stopped(behind(client.clone(), hashes)).await? {
                Ok(behind) if behind.is_empty() || is_last => {
                    return self.restart_controllers(client).await.map(|()| Some(behind));
                }
                Ok(behind) if known.as_ref() != Some(&behind) => {
                    let names = behind.join(", ");
                    self.progress.step(format_args!("waiting for the add-ons {names}"));
                    known = Some(behind);
                }
                Err(_) if known.is_none() || is_last => return Ok(known),
                Ok(_) | Err(_) => {}
            }
            self.pause(LOOK_EVERY).await?;
        }
    }

    /// kops-controller reads only at its start which IAM roles may join, and nothing restarts it.
    async fn restart_controllers(&self, client: Client) -> Result<()> {
        let pods = kube::Api::<Pod>::namespaced(client.clone(), KUBE_SYSTEM);
        let failed = |error: kube::Error| self.api.failure(&error);
        let stale = older_than_their_config(client.clone(), &pods);
        let mut stale = self.unless_stopped(stale).await?.map_err(failed)?;
        if stale.is_empty() {
            return Ok(());
        }
        let fleet = self.fleet().await?;
        let control_plane = self.groups.iter().filter(|group| group.role == Role::ControlPlane);
        if control_plane.flat_map(|group| group.machines(&fleet)).any(|it| it.outdated) {
            // A new program may not suit an old node, and comes with the node's replacement.
            let sets = kube::Api::<DaemonSet>::namespaced(client, KUBE_SYSTEM);
            let set = self.unless_stopped(sets.get_opt(CONTROLLER)).await?.map_err(failed)?;
            let next = set.and_then(|set| set.spec.template.spec);
            stale.retain(|pod| program(&pod.spec) == program(&next));
        }
        for name in stale.iter().map(ResourceExt::name_any) {
            self.progress.step(format_args!("restart {name}, whose configuration has changed"));
            match pods.delete(&name, &DeleteParams::default()).await {
                Err(kube::Error::Api(status)) if status.is_not_found() => {}
                outcome => drop(outcome.map_err(failed)?),
            }
        }
        Ok(())
    }
}

/// The add-ons of which another version is installed. A first installation marks no node.
async fn behind(client: Client, hashes: &BTreeMap<String, String>) -> kube::Result<Vec<String>> {
    let namespace = kube::Api::<Namespace>::all(client).get(KUBE_SYSTEM).await?;
    let is_behind = |(name, hash): &(&String, &String)| {
        let noted = namespace.annotations().get(&format!("addons.k8s.io/{name}"));
        let noted: Value = noted.and_then(|text| text.parse().ok()).unwrap_or_default();
        // One of the user's own channels can take an add-on over.
        let is_ours =
            noted["channel"].as_str().is_some_and(|it| it.ends_with(crate::addons::INDEX));
        is_ours && noted["manifestHash"] != **hash
    };
    Ok(hashes.iter().filter(is_behind).map(|(name, _)| name.clone()).collect())
}

async fn older_than_their_config(client: Client, pods: &kube::Api<Pod>) -> kube::Result<Vec<Pod>> {
    let maps = kube::Api::<ConfigMap>::namespaced(client, KUBE_SYSTEM);
    let selection = ListParams::default().labels(&format!("k8s-app={CONTROLLER}"));
    let (config, pods) = tokio::try_join!(maps.get_opt(CONTROLLER), pods.list(&selection))?;
    let writes = config.iter().flat_map(|config| config.managed_fields());
    let changed = writes.filter_map(|write| write.time.clone()).max();
    Ok(pods.into_iter().filter(|pod| pod.creation_timestamp() < changed).collect())
}

fn program(pod: &Option<PodSpec>) -> Option<&str> {
    pod.as_ref()?.containers.first()?.image.as_deref()
}
