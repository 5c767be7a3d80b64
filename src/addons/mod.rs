//! The Kubernetes objects that kOps's `channels` program installs, and their index.

mod addon;
mod amendments;
mod index;
pub(crate) mod kit;
mod manifest;
mod networks;
mod optional;
mod queries;
mod system;
mod web_identity;

use std::collections::BTreeSet;

use self::addon::Addon;
use self::amendments::Amendments;
pub use self::index::{Listed, listed_in};
use self::kit::Chain;
use crate::model::{File, Model};
use crate::problem::Problem;
use crate::release::system_addons::VendorFile;
use crate::spec::Map;
use crate::yaml;

/// The index's path under the cluster's base.
pub const INDEX: &str = "addons/bootstrap-channel.yaml";

/// Every manifest, and then the index, which is to be written last.
///
/// `karpenter_scripts` holds the boot script of each group that Karpenter manages, and
/// `cilium_password` the text of the `ciliumpassword` secret.
pub fn files(
    model: &Model,
    karpenter_scripts: &Map<String>,
    cilium_password: Option<&str>,
) -> Result<Vec<File>, Problem> {
    let amendments = Amendments::of(model.release)?;
    let (mut files, mut entries) = (Vec::new(), Vec::new());
    for addon in addons(model, karpenter_scripts, cilium_password)? {
        let objects = manifest::objects(model, &addon, &amendments)?;
        let text = yaml::write_all(&objects);
        entries.push(index::entry(model.release, &addon, &objects, &text));
        files.push(model.file(&format!("addons/{}", addon.path()), text));
    }
    files.push(model.file(INDEX, yaml::write(&index::document(entries))));
    Ok(files)
}

/// The vendors' files that [`files`] needs among the facts.
pub fn downloads(model: &Model) -> Result<Vec<VendorFile>, Problem> {
    let addons = addons(model, &Map::new(), None)?;
    Ok(addons.into_iter().flat_map(|addon| addon.crd_files).collect())
}

/// The images that the add-ons run, as the cluster's mirror serves them.
pub fn images(model: &Model) -> Result<BTreeSet<String>, Problem> {
    let mut images = BTreeSet::new();
    let amendments = Amendments::of(model.release)?;
    for mut addon in addons(model, &Map::new(), None)? {
        amendments.apply(addon.name, &mut addon.objects);
        for object in &mut addon.objects {
            manifest::visit_images(object, &mut |image| images.extend([model.image(image)]));
        }
    }
    Ok(images)
}

fn addons(
    model: &Model,
    karpenter_scripts: &Map<String>,
    cilium_password: Option<&str>,
) -> Result<Vec<Addon>, Problem> {
    let mut addons = system::addons(model)?;
    addons.extend(networks::addon(model, cilium_password)?);
    addons.extend(optional::addons(model, karpenter_scripts)?);
    addons.extend(extra_objects(model));
    addons.sort_by_key(|addon| index::position(addon.name));
    Ok(addons)
}

/// The add-on that holds the user's own objects.
pub const USERS_OWN: &str = "cluster-addons.kops.k8s.io";

/// The user's own objects. The scheduler's configuration reaches the nodes as a file instead.
fn extra_objects(model: &Model) -> Option<Addon> {
    let for_cluster = |object: &&serde_json::Value| {
        manifest::group_and_kind(object)
            != ("kubescheduler.config.k8s.io", "KubeSchedulerConfiguration")
    };
    let objects: Vec<_> = model.extra_objects.iter().filter(for_cluster).cloned().collect();
    let addon = Addon::new(USERS_OWN, "").file("default");
    (!objects.is_empty()).then(|| addon.with(|addon| addon.verbatim = true).objects(objects))
}
