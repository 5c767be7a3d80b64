//! Lifecycle overrides: how far each of kOps's tasks may go.

use std::collections::BTreeMap;

use crate::problem::Problem;
use crate::resources::Kind;

/// The tasks that write the state store rather than AWS resources.
const STORE_TASKS: [&str; 7] = [
    "AddonManifest",
    "BootstrapChannel",
    "Keypair",
    "ManagedFile",
    "MirrorKeystore",
    "MirrorSecrets",
    "Secret",
];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Lifecycle {
    #[default]
    Sync,
    /// Not even read.
    Ignore,
    /// As `Sync`, but skipped with a warning when it may not be read.
    WarnIfInsufficientAccess,
    ExistsAndValidates,
    ExistsAndWarnIfChanges,
}

impl Lifecycle {
    const NAMES: [(&str, Self); 5] = [
        ("Sync", Self::Sync),
        ("Ignore", Self::Ignore),
        ("WarnIfInsufficientAccess", Self::WarnIfInsufficientAccess),
        ("ExistsAndValidates", Self::ExistsAndValidates),
        ("ExistsAndWarnIfChanges", Self::ExistsAndWarnIfChanges),
    ];

    pub fn writes(self) -> bool {
        matches!(self, Self::Sync | Self::WarnIfInsufficientAccess)
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Lifecycles(BTreeMap<String, Lifecycle>);

impl Lifecycles {
    pub fn parse<'a>(
        overrides: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<Self, Problem> {
        let mut tasks: Vec<_> =
            Kind::ALL.iter().map(|kind| kind.task()).chain(STORE_TASKS).collect();
        tasks.sort_unstable();
        tasks.dedup();
        let parsed = overrides.into_iter().map(|(task, value)| {
            let refuse = |message: String| Problem::new(message).under_key(task);
            if !tasks.contains(&task) {
                return Err(refuse(format!("is not a task; the tasks are {}", tasks.join(", "))));
            }
            let known = Lifecycle::NAMES.iter().find(|(name, _)| *name == value);
            let (_, lifecycle) = known.ok_or_else(|| {
                let names = Lifecycle::NAMES.map(|(name, _)| name).join(", ");
                refuse(format!("must be one of {names}, not {value:?}"))
            })?;
            Ok((task.to_owned(), *lifecycle))
        });
        parsed.collect::<Result<_, _>>().map(Self)
    }

    pub fn of_task(&self, task: &str) -> Lifecycle {
        self.0.get(task).copied().unwrap_or_default()
    }

    pub fn of(&self, kind: Kind) -> Lifecycle {
        self.of_task(kind.task())
    }
}
