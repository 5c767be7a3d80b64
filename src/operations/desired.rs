//! The part of the blueprint that needs keys and the load balancer's address: files and machines.

use futures::future::try_join_all;

use super::files::Compared;
use super::secrets::CILIUM_PASSWORD;
use super::survey::Survey;
use super::{Error, Result};
use crate::addons;
use crate::blueprint::meaning::same_addon;
use crate::blueprint::node::Boot;
use crate::blueprint::{cloud, node};
use crate::model::Model;
use crate::pki::{Keysets, sha256};
use crate::resources::Resource;
use crate::spec::{InstanceGroup, Map, Role};

pub(super) struct Desired {
    /// By group.
    pub configs: Map<Compared>,
    /// Add-on manifests.
    pub addons: Vec<Compared>,
    /// Written after the manifests that it names.
    pub addon_index: Option<Compared>,
    pub other_files: Vec<Compared>,
    pub machines: Vec<Resource>,
}

impl Desired {
    pub fn files(&self) -> impl Iterator<Item = &Compared> {
        self.configs.values().chain(&self.other_files).chain(&self.addons).chain(&self.addon_index)
    }
}

struct GroupBuild {
    config: Option<Compared>,
    karpenter_script: Option<Compared>,
    machines: Vec<Resource>,
}

impl Survey {
    /// The names and addresses by which nodes reach the API's load balancer.
    pub async fn api_addresses(&self, wait: bool) -> Result<Vec<String>> {
        let Some(balancer) = cloud::api_load_balancer(&self.model) else { return Ok(Vec::new()) };
        let mut addresses: Vec<_> =
            self.world.dns_name(&balancer).map(str::to_owned).into_iter().collect();
        if self.model.cluster.uses_load_balancer_for_kops_controller() {
            let found = self.cloud.balancer_addresses(&self.world, &balancer, wait).await;
            addresses.extend(found.map_err(|error| {
                Error::failed("Cannot find the load balancer's addresses", error)
            })?);
        }
        Ok(addresses)
    }

    pub async fn desired(&self, keysets: &Keysets, addresses: &[String]) -> Result<Desired> {
        let owner = format!("cluster {}", self.model.cluster.name());
        self.build(keysets, addresses).await.map_err(|error| error.in_spec_of(&owner))
    }

    async fn build(&self, keysets: &Keysets, addresses: &[String]) -> Result<Desired> {
        let boot = |model| Boot::new(model, keysets.clone(), &self.secrets, addresses.to_vec());
        let (current, held_back) =
            (&boot(&self.model)?, &self.held_back.as_ref().map(boot).transpose()?);
        let builds = self.builds().map(|(model, group)| async move {
            let boot = held_back.as_ref().filter(|_| group.spec.role == Role::Node);
            let boot = boot.unwrap_or(current);
            Ok::<_, Error>((group.name().to_owned(), self.group(model, group, boot).await?))
        });
        let (groups, mut other_files, discovery) = tokio::try_join!(
            try_join_all(builds.collect::<Vec<_>>()),
            Compared::all(&self.store, node::files(&self.model)?),
            Compared::all(&self.store, node::discovery_files(&self.model, keysets)?),
        )?;
        let public = node::bucket_serves_discovery(&self.model);
        other_files.extend(discovery.into_iter().map(|file| Compared { public, ..file }));

        let (mut configs, mut scripts, mut machines) = (Map::new(), Map::new(), Vec::new());
        for (name, build) in groups {
            scripts.extend(
                build
                    .karpenter_script
                    .iter()
                    .map(|script| (name.clone(), script.text().to_owned())),
            );
            other_files.extend(build.karpenter_script);
            configs.extend(build.config.map(|config| (name, config)));
            machines.extend(build.machines);
        }
        let (addons, addon_index) = self.addons(&scripts).await?;
        Ok(Desired { configs, addons, addon_index, other_files, machines })
    }

    async fn group(&self, model: &Model, group: &InstanceGroup, boot: &Boot) -> Result<GroupBuild> {
        let config = match node::config(model, group, boot)? {
            Some(file) => Some(Compared::with(&self.store, file).await?),
            None => None,
        };
        let config_text = config.as_ref().map_or("", Compared::text);
        let mut karpenter_script = None;
        if let Some(file) = node::karpenter_script(model, group, boot, config_text)? {
            let mut script = Compared::with(&self.store, file).await?;
            script.is_stale = !script.stored.as_ref().is_some_and(|stored| {
                node::user_data_means_the_same(stored.as_bytes(), script.wanted.as_bytes())
            });
            karpenter_script = Some(script);
        }
        let machines = match karpenter_script {
            Some(_) => Vec::new(),
            None => {
                let user_data = node::user_data(model, group, boot, config_text)?;
                let current = self.world.user_data(&model.auto_scaling_group_name(group));
                let kept =
                    current.filter(|current| node::user_data_means_the_same(current, &user_data));
                cloud::machines(model, group, kept.map_or(user_data, <[u8]>::to_vec))?
            }
        };
        Ok(GroupBuild { config, karpenter_script, machines })
    }

    async fn addons(
        &self,
        karpenter_scripts: &Map<String>,
    ) -> Result<(Vec<Compared>, Option<Compared>)> {
        let password =
            self.secrets.get(CILIUM_PASSWORD).map(|secret| String::from_utf8_lossy(secret.data()));
        let mut files = addons::files(&self.model, karpenter_scripts, password.as_deref())?;
        let Some(mut index) = files.pop() else { return Ok((Vec::new(), None)) };
        let mut manifests = Compared::all(&self.store, files).await?;
        let users = self.store.layout.base.join("addons").join(addons::USERS_OWN);
        for ours in manifests.iter_mut().filter(|file| file.location.within(&users).is_none()) {
            ours.is_stale = ours.is_stale
                && !ours.stored.as_ref().is_some_and(|stored| same_addon(stored, &ours.wanted));
        }
        // A new hash for a manifest that stays would have nodes marked for replacement.
        let hash = |text: &str| hex::encode(sha256(text.trim().as_bytes()));
        for kept in manifests.iter().filter(|manifest| manifest.text() != manifest.wanted) {
            index.content = index.content.replace(&hash(&kept.wanted), &hash(kept.text()));
        }
        Ok((manifests, Some(Compared::with(&self.store, index).await?)))
    }
}
