//! The first pins of a cluster that kOps built: the images and programs that it already runs.

use std::collections::BTreeSet;

use futures::future::try_join_all;
use serde_json::Value;

use super::{Operations, Result};
use crate::blueprint::node::UserData;
use crate::facts::{Architecture, Image};
use crate::model::Model;
use crate::model::image_source::ImageSource;
use crate::reconcile::World;
use crate::resources::{Kind, LaunchTemplate, Ref, Resource};
use crate::spec::{InstanceGroup, Map};
use crate::store::{ClusterStore, Pins};
use crate::yaml;

/// `YYYYMMDD`.
const DATE_LENGTH: usize = 8;

impl Operations {
    /// `stored` are the groups before completion, which tell a default image from a chosen one.
    pub(super) async fn running_pins(
        &self,
        store: &ClusterStore,
        model: &Model,
        stored: &[InstanceGroup],
        world: &World,
    ) -> Result<Pins> {
        let (images, digests) = tokio::try_join!(
            self.running_images(model, stored, world),
            running_digests(store, model, world)
        )?;
        Ok(Pins { images, digests, ..Pins::default() })
    }

    /// For each text that may since have come to mean a later build, the build that is in use.
    async fn running_images(
        &self,
        model: &Model,
        stored: &[InstanceGroup],
        world: &World,
    ) -> Result<Map<Image>> {
        let lookups = self.lookups(&model.cluster).await?;
        let chosen: BTreeSet<_> = stored.iter().map(|group| &group.spec.image).collect();
        let mut pins = Map::new();
        for (text, resolved) in &model.facts.images {
            let in_use = image_in_use(model, text, world).filter(|id| *id != resolved.id);
            let Some(id) = in_use else { continue };
            let Some(running) = lookups.image(id).await? else { continue };
            let still_meant = !chosen.contains(text)
                || (follows_builds(text) && undated(&running.name) == undated(&resolved.name));
            if still_meant && running.architecture == resolved.architecture {
                pins.insert(text.clone(), running);
            }
        }
        Ok(pins)
    }
}

/// The image of the groups that name it by `text`, if they all run the same one.
fn image_in_use<'a>(model: &Model, text: &str, world: &'a World) -> Option<&'a str> {
    let users = model.groups.iter().filter(|group| group.spec.image == text);
    let templates = users.filter_map(|group| template(model, group, world));
    let mut ids: BTreeSet<_> = templates.map(|template| template.image_id.as_str()).collect();
    ids.pop_first().filter(|_| ids.is_empty())
}

fn template<'a>(
    model: &Model,
    group: &InstanceGroup,
    world: &'a World,
) -> Option<&'a LaunchTemplate> {
    let link = Ref::to(Kind::LaunchTemplate, model.auto_scaling_group_name(group));
    match &world.target(&link)?.resource {
        Resource::LaunchTemplate(template) => Some(template),
        _ => None,
    }
}

fn follows_builds(text: &str) -> bool {
    match ImageSource::parse(text) {
        ImageSource::Id(_) => false,
        ImageSource::Parameter(_) => true,
        ImageSource::Named { name, .. } => name.contains(['*', '?']),
    }
}

/// The words of an image's name that stay the same from build to build.
fn undated(name: &str) -> Vec<&str> {
    let is_dated = |word: &&str| {
        word.split(|letter: char| !letter.is_ascii_digit()).any(|run| run.len() >= DATE_LENGTH)
    };
    // Debian puts the build's number after its date.
    let is_serial = |word: &&str| word.len() > 2 && word.bytes().all(|byte| byte.is_ascii_digit());
    name.split('-').filter(|word| !is_dated(word) && !is_serial(word)).collect()
}

/// By URL, so a digest is taken over only for the very same file.
async fn running_digests(
    store: &ClusterStore,
    model: &Model,
    world: &World,
) -> Result<Map<String>> {
    let configs = model.groups.iter().map(|group| async move {
        let folder = store.layout.node_configs(group.spec.role.lowercase(), group.name());
        store.text(&folder.join("nodeupconfig.yaml")).await
    });
    let configs = try_join_all(configs.collect::<Vec<_>>()).await?;
    let configs: Vec<_> =
        configs.iter().flatten().filter_map(|text| yaml::parse(text).ok()).collect();
    let scripts: Vec<_> = (model.groups.iter())
        .filter_map(|group| UserData::read(&template(model, group, world)?.user_data.0)?.script)
        .collect();

    let mut digests = Map::new();
    let mut add = |digest: &str, urls: &str| {
        digests.extend(urls.split(',').map(|url| (url.to_owned(), digest.to_owned())));
    };
    for architecture in Architecture::ALL {
        let lists = configs.iter().filter_map(|it| it["Assets"][architecture.as_str()].as_array());
        for entry in lists.flatten().filter_map(Value::as_str) {
            entry.split_once('@').into_iter().for_each(|(digest, urls)| add(digest, urls));
        }
        let suffix = architecture.as_str().to_uppercase();
        for script in &scripts {
            let value = |name: &str| script.nodeup.get(&format!("NODEUP_{name}_{suffix}"));
            if let (Some(digest), Some(urls)) = (value("HASH"), value("URL")) {
                add(digest, urls);
            }
        }
    }
    Ok(digests)
}

#[cfg(test)]
mod tests {
    use super::undated;

    #[test]
    fn builds_of_one_image_differ_only_in_their_dates() {
        for (old, new, same) in [
            ("ubuntu-noble-24.04-server-20250610", "ubuntu-noble-24.04-server-20260218.1", true),
            ("al2023-ami-2023.6.20250101.0-x86_64", "al2023-ami-2023.9.20260101.1-x86_64", true),
            ("debian-12-amd64-20250316-2053", "debian-12-amd64-20260129-2372", true),
            ("debian-12-amd64-20250316-2053", "debian-13-amd64-20260129-2372", false),
            ("ubuntu-jammy-22.04-server-20250610", "ubuntu-noble-24.04-server-20250610", false),
        ] {
            assert_eq!(undated(old) == undated(new), same, "{old} and {new}");
        }
    }
}
