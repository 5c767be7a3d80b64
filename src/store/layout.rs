//! Where each thing stands in the state store.

use super::{Location, Result};
use crate::spec::Cluster;

/// kOps refuses to delete a store with a top-level name that it does not know, and reads only
/// `default` in this folder.
const OURS: &str = "clusteraddons/terraform-provider-kops";
pub(super) const BACKUPS: &str = "backups";
const TOP_LEVEL: [&str; 11] = [
    "config",
    "cluster.spec",
    "cluster-completed.spec",
    "kops-version.txt",
    "addons",
    "clusteraddons",
    "pki",
    "secrets",
    "instancegroup",
    "igconfig",
    "manifests",
];

#[derive(Debug, Clone)]
pub struct Layout {
    /// `<state store>/<cluster>`, where the specs are.
    pub root: Location,
    /// What nodes read. The same as the root unless the spec says otherwise.
    pub base: Location,
    keypairs: Location,
    secrets: Location,
}

impl Layout {
    pub fn at(root: Location) -> Self {
        Self { base: root.clone(), keypairs: root.join("pki"), secrets: root.join("secrets"), root }
    }

    /// With the places that the cluster's `config_store` names.
    pub fn of(&self, cluster: &Cluster) -> Result<Self> {
        let places = &cluster.spec.config_store;
        let named =
            |url: &str, usual| if url.is_empty() { Ok(usual) } else { Location::parse(url) };
        let base = named(&places.base, self.root.clone())?;
        Ok(Self {
            root: self.root.clone(),
            keypairs: named(&places.keypairs, base.join("pki"))?,
            secrets: named(&places.secrets, base.join("secrets"))?,
            base,
        })
    }

    pub fn config(&self) -> Location {
        self.root.join("config")
    }

    pub fn groups(&self) -> Location {
        self.root.join("instancegroup")
    }

    pub fn extra_objects(&self) -> Location {
        self.root.join("clusteraddons/default")
    }

    pub fn completed_spec(&self) -> Location {
        self.base.join("cluster-completed.spec")
    }

    pub fn backups(&self) -> Location {
        self.base.join(BACKUPS)
    }

    /// The kOps version that last built the cluster.
    pub fn kops_version(&self) -> Location {
        self.base.join("kops-version.txt")
    }

    pub fn node_configs(&self, role: &str, group: &str) -> Location {
        self.base.join("igconfig").join(role).join(group)
    }

    pub fn keyset(&self, name: &str) -> Location {
        self.keypairs.join("private").join(name).join("keyset.yaml")
    }

    pub fn ssh_keys(&self) -> Location {
        self.keypairs.join("ssh/public/admin")
    }

    pub fn secret(&self, name: &str) -> Location {
        self.secrets.join(name)
    }

    /// The specs of groups that an updater has yet to drain and delete.
    pub fn removed_groups(&self) -> Location {
        self.root.join(OURS).join("removed")
    }

    pub fn chosen_kops_version(&self) -> Location {
        self.root.join(OURS).join("kops-version")
    }

    pub fn record(&self) -> Location {
        self.root.join(OURS).join("record.json")
    }

    pub fn lease(&self) -> Location {
        self.root.join(OURS).join("lease.json")
    }

    pub fn download(&self, sha256: &str) -> Location {
        self.root.join(OURS).join("downloads").join(sha256)
    }

    /// Whether an object is the cluster's own. Another store may be nested in its folder.
    pub fn holds(&self, location: &Location, with_backups: bool) -> bool {
        let paths =
            [&self.root, &self.base].into_iter().filter_map(|folder| location.within(folder));
        paths
            .filter_map(|path| path.split('/').next())
            .any(|name| TOP_LEVEL.contains(&name) || (with_backups && name == BACKUPS))
    }
}
