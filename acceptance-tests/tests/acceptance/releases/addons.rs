//! Add-ons that a newer Kubernetes no longer has.

use acceptance_tests::{Sandbox, WITHOUT_NODES, Workspace};
use anyhow::Result;
use terraform_provider_kops::{addons, yaml};

use super::manifest;

const MIGRATION: &str = "leader-migration.rbac.addons.k8s.io";

#[test]
fn the_leader_migration_is_uninstalled_after_1_25() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let workspace = Workspace::new(&sandbox)?;
    for (version, objects, pruned) in [("1.25.16", 2, false), ("1.26.15", 0, true)] {
        workspace.write_manifest(&manifest(version), WITHOUT_NODES)?;
        workspace.apply()?;

        let store = sandbox.store("xyz")?;
        let installed = yaml::parse_all(&store[&format!("addons/{MIGRATION}/k8s-1.23.yaml")])?;
        assert_eq!(installed.len(), objects, "at {version}");
        let selector = format!("addon.kops.k8s.io/name={MIGRATION},");
        assert_eq!(store[addons::INDEX].contains(&selector), pruned, "at {version}");
    }
    workspace.expect_empty_plan().map(drop)
}
