//! Lets the cluster take up changed add-ons before its nodes are looked at.

use std::collections::BTreeMap;
use std::time::Duration;

use k8s_openapi::api::core::v1::{ConfigMap, Namespace, Pod};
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
    /// only then. Gives those that it has not. An API that is down may need the roll, and holds up nothing.
    pub async fn await_addons(&self, hashes: &BTreeMap<String, String>) -> Result<Vec<String>> {
        let (deadline, mut announced) = (Instant::now() + PATIENCE, Vec::new());
        loop {
            let client = self.api.client().await?;
            let Ok(behind) = self.unless_stopped(behind(client.clone(), hashes)).await? else {
                return Ok(announced);
            };
            if behind.is_empty() || Instant::now() >= deadline {
                return self.restart_controllers(client).await.map(|()| behind);
            }
            if behind != announced {
                self.progress.step(format_args!("waiting for the add-ons {}", behind.join(", ")));
                announced = behind;
            }
            self.pause(LOOK_EVERY).await?;
        }
    }

    /// kops-controller reads only at its start which IAM roles may join, and nothing restarts it.
    async fn restart_controllers(&self, client: Client) -> Result<()> {
        let pods = kube::Api::<Pod>::namespaced(client.clone(), KUBE_SYSTEM);
        let stale = older_than_their_config(client, &pods);
        let stale = self.unless_stopped(stale).await?.map_err(|error| self.api.failure(&error))?;
        if stale.is_empty() {
            return Ok(());
        }
        // A new node brings a new pod, and the new program may not suit an old node.
        let fleet = self.fleet().await?;
        let control_plane = self.groups.iter().filter(|group| group.role == Role::ControlPlane);
        if control_plane.flat_map(|group| group.machines(&fleet)).any(|it| it.outdated) {
            return Ok(());
        }
        for name in stale {
            self.progress.step(format_args!("restart {name}, whose configuration has changed"));
            match pods.delete(&name, &DeleteParams::default()).await {
                Err(kube::Error::Api(status)) if status.is_not_found() => {}
                outcome => drop(outcome.map_err(|error| self.api.failure(&error))?),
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

async fn older_than_their_config(
    client: Client,
    pods: &kube::Api<Pod>,
) -> kube::Result<Vec<String>> {
    let maps = kube::Api::<ConfigMap>::namespaced(client, KUBE_SYSTEM);
    let selection = ListParams::default().labels(&format!("k8s-app={CONTROLLER}"));
    let (config, pods) = tokio::try_join!(maps.get_opt(CONTROLLER), pods.list(&selection))?;
    let writes = config.iter().flat_map(|config| config.managed_fields());
    let changed = writes.filter_map(|write| write.time.clone()).max();
    let stale = pods.iter().filter(|pod| pod.creation_timestamp() < changed);
    Ok(stale.map(ResourceExt::name_any).collect())
}
