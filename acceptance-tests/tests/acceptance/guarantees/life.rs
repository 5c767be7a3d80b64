//! The life of the medium cluster when nothing goes wrong, which disturbed lives must match.

use std::sync::OnceLock;

use acceptance_tests::{Call, Running, reference};
use anyhow::anyhow;

use super::*;

pub const MEDIUM: &str = "m.example.com";

/// Changes a size, a template, a rule, a policy and tags, and replaces a group with another.
const UPDATE: [(&str, &str); 6] = [
    (
        "maxSize: 1\n  minSize: 1\n  nodeLabels:\n    kops.k8s.io/instancegroup: nodes",
        "maxSize: 3\n  minSize: 1\n  nodeLabels:\n    kops.k8s.io/instancegroup: nodes",
    ),
    ("t3.micro", "t3.small"),
    ("sshAccess:\n  - 0.0.0.0/0", "sshAccess:\n  - 10.0.0.0/8"),
    (
        "  dnsZone:",
        "  additionalPolicies:\n    node: '[{\"Effect\": \"Allow\", \"Action\": \"s3:ListAllMyBuckets\", \"Resource\": \"*\"}]'\n  dnsZone:",
    ),
    ("  role: Bastion", "  cloudLabels: {team: platform}\n  role: Bastion"),
    ("  name: nodes-us-east-1c", "  name: spare"),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    Create,
    Update,
    Destroy,
}

impl Step {
    pub fn start(self, workspace: &Workspace) -> Result<Running> {
        workspace.spawn(&[if self == Self::Destroy { "destroy" } else { "apply" }, "-auto-approve"])
    }

    pub fn run(self, workspace: &Workspace) -> Result<()> {
        self.start(workspace)?.wait()?.succeeded().map(drop)
    }

    fn prepare(self, workspace: &Workspace, manifest: &str) -> Result<()> {
        match self {
            Self::Create => workspace.write_manifest(manifest, WITHOUT_NODES),
            Self::Update => {
                UPDATE.iter().try_for_each(|(from, to)| workspace.edit("cluster.yaml", from, to))
            }
            Self::Destroy => Ok(()),
        }
    }
}

pub struct Stage {
    pub step: Step,
    /// Those that succeeded, in order.
    pub writes: Vec<Call>,
    inventory: Inventory,
    store: BTreeMap<String, String>,
}

pub struct Life {
    manifest: String,
    stages: Vec<Stage>,
}

impl Life {
    /// Lived once for all tests. `None` without the recordings.
    pub fn undisturbed() -> Result<Option<&'static Self>> {
        static LIFE: OnceLock<Result<Life>> = OnceLock::new();
        let Some(folder) = reference("peer-runs/medium") else { return Ok(None) };
        let life =
            LIFE.get_or_init(|| Self::record(std::fs::read_to_string(folder.join("input.yaml"))?));
        life.as_ref().map(Some).map_err(|error| anyhow!("{error:#}"))
    }

    fn record(manifest: String) -> Result<Self> {
        let sandbox = Sandbox::start()?;
        let (empty, workspace) = (sandbox.inventory()?, Workspace::new(&sandbox)?);
        let mut stages = Vec::new();
        for step in [Step::Create, Step::Update, Step::Destroy] {
            step.prepare(&workspace, &manifest)?;
            step.run(&workspace)?;
            let mut writes = sandbox.take_calls()?;
            writes.retain(|call| call.write && call.error.is_none());
            let (inventory, store) = (sandbox.inventory()?, comparable_store(&sandbox)?);
            stages.push(Stage { step, writes, inventory, store });
        }
        sandbox.expect_inventory(&empty)?;
        Ok(Self { manifest, stages })
    }

    pub fn stages(&self) -> &[Stage] {
        &self.stages
    }

    /// Has `take_step` bring a new cluster through each stage, which must end as it did here.
    pub fn relive(
        &self,
        sandbox: &Sandbox,
        take_step: impl FnMut(&Stage, &Workspace) -> Result<()>,
    ) -> Result<()> {
        self.relive_first(self.stages.len(), sandbox, take_step)
    }

    pub fn relive_first(
        &self,
        stages: usize,
        sandbox: &Sandbox,
        mut take_step: impl FnMut(&Stage, &Workspace) -> Result<()>,
    ) -> Result<()> {
        let workspace = Workspace::new(sandbox)?;
        for stage in self.stages.iter().take(stages) {
            stage.step.prepare(&workspace, &self.manifest)?;
            take_step(stage, &workspace)
                .and_then(|()| stage.expect_reached(sandbox, &workspace))
                .with_context(|| format!("{:?}", stage.step))?;
        }
        Ok(())
    }
}

impl Stage {
    fn expect_reached(&self, sandbox: &Sandbox, workspace: &Workspace) -> Result<()> {
        sandbox.clear_faults()?;
        sandbox.expect_inventory(&self.inventory)?;
        for (key, text) in comparable_store(sandbox)? {
            let expected = self.store.get(&key).map_or("", String::as_str);
            ensure!(text == expected, "{key} differs:\n{text}\n\nUndisturbed:\n{expected}");
        }
        if self.step != Step::Destroy {
            // This also shows that the nodes' configuration names the keys that are stored.
            workspace.expect_empty_plan()?;
        }
        Ok(())
    }
}

/// Without times, keys, and the nodes' configuration, which holds certificates.
fn comparable_store(sandbox: &Sandbox) -> Result<BTreeMap<String, String>> {
    let mut store = sandbox.store(MEDIUM)?;
    store.retain(|key, _| !is_secret(key) && !key.starts_with("igconfig/"));
    for text in store.values_mut() {
        let is_dated =
            |line: &str| line.contains("creationTimestamp") || line.contains("builtSpec");
        *text = text.split_inclusive('\n').filter(|line| !is_dated(line)).collect();
    }
    Ok(store)
}
