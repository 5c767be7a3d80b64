//! One add-on: its entry in the index and its objects.

use serde_json::Value;

use super::kit::{Chain, Pairs};
use crate::release::system_addons::VendorFile;
use crate::spec::Map;

/// The nodes that are marked for replacement when an add-on changes.
#[derive(Debug, Clone, Copy)]
pub enum Roll {
    ControlPlane,
    All,
}

#[derive(Debug, Default)]
pub struct Addon {
    pub name: &'static str,
    pub id: &'static str,
    /// The manifest's name, without `.yaml`.
    pub file: &'static str,
    /// Labels that every object gets.
    pub selector: Map<String>,
    /// Whether `channels` makes a CA and a cert-manager issuer for it.
    pub needs_pki: bool,
    pub roll: Option<Roll>,
    /// If objects that leave the manifest are deleted: the kinds that count beyond the usual ones.
    pub prune: Option<&'static [(&'static str, &'static str)]>,
    /// The user's own objects get no labels, roles or mirrors.
    pub verbatim: bool,
    /// The files whose custom resource definitions open the manifest.
    pub crd_files: Vec<VendorFile>,
    pub omitted_crds: &'static [&'static str],
    pub objects: Vec<Value>,
}

impl Addon {
    /// An add-on that is selected by `k8s-addon=<name>` and stored as `<name>/<id>.yaml`.
    pub fn new(name: &'static str, id: &'static str) -> Self {
        Self { name, id, file: id, ..Self::default() }.selector([("k8s-addon", name)])
    }

    /// A pod network. All share a selector, as only one is installed at a time.
    pub fn network(name: &'static str, id: &'static str) -> Self {
        Self::new(name, id).selector([("role.kubernetes.io/networking", "1")])
    }

    pub fn file(self, file: &'static str) -> Self {
        Self { file, ..self }
    }

    pub fn selector(self, labels: impl Pairs) -> Self {
        Self { selector: labels.into_map(), ..self }
    }

    pub fn needs_pki(self, needs_pki: bool) -> Self {
        Self { needs_pki, ..self }
    }

    pub fn rolls(self, nodes: Roll) -> Self {
        Self { roll: Some(nodes), ..self }
    }

    pub fn pruned(self) -> Self {
        self.pruned_with(&[])
    }

    /// Prunes these pairs of API group and kind as well.
    pub fn pruned_with(self, kinds: &'static [(&'static str, &'static str)]) -> Self {
        Self { prune: Some(kinds), ..self }
    }

    pub fn crds(self, files: &[VendorFile]) -> Self {
        self.with(|addon| addon.crd_files.extend(files))
    }

    pub fn without_crds(self, omitted_crds: &'static [&'static str]) -> Self {
        Self { omitted_crds, ..self }
    }

    pub fn path(&self) -> String {
        format!("{}/{}.yaml", self.name, self.file)
    }

    pub fn objects(self, objects: Vec<Value>) -> Self {
        self.with(|addon| addon.objects.extend(objects))
    }

    /// Adds objects that all carry these labels, unless they set one themselves.
    pub fn labelled(self, labels: impl Pairs, mut objects: Vec<Value>) -> Self {
        for (key, value) in labels.into_map() {
            for object in &mut objects {
                let label = &mut object["metadata"]["labels"][&key];
                if label.is_null() {
                    *label = value.as_str().into();
                }
            }
        }
        self.objects(objects)
    }
}

/// A list of Kubernetes objects of any types.
macro_rules! objects {
    ($($object:expr),* $(,)?) => { vec![$(serde_json::json!($object)),*] };
}

pub(crate) use objects;
