//! `kops_cluster`.

use std::time::Duration;

use serde_json::{Value as Json, json};
use tokio_util::sync::CancellationToken;

use super::dialect::{self, Alias};
use super::document::{self, Kind};
use super::scalars::nonzero;
use super::{hcl, name_in, secrets};
use crate::operations::{self, ClusterDefinition, DestroyOptions, Intent, Message, Operations};
use crate::plugin::{Member, Type, Value, async_trait};
use crate::problem::{Path, Problem};
use crate::release::Release;
use crate::spec::manifest::Manifest;
use crate::spec::queries::CLUSTER_LABEL;
use crate::spec::shape::spec_structs;
use crate::spec::{Cluster, ClusterSpec, Metadata, v1alpha2, validate};

spec_structs! {
    pub struct Destruction {
        /// Refuse to destroy or replace the cluster. Apply `false` before you destroy it.
        deletion_protection: bool = "deletionProtection",
        /// How the cluster is destroyed. Apply a change here before you destroy it.
        delete: Delete = "delete",
    }

    pub struct Delete {
        /// The longest pause between tries at a resource that is still in use. Default: `10s`.
        interval: Option<Duration> = "interval",
        /// How long to keep trying. Default: `10m`.
        wait: Option<Duration> = "wait",
        /// The most tries at one resource. Default: no limit but `wait`.
        count: Option<u32> = "count",
        /// Leave the etcd backups in the state store.
        keep_backups: bool = "keepBackups",
    }
}

pub struct ClusterKind;

#[async_trait]
impl Kind for ClusterKind {
    type Spec = ClusterSpec;
    type Definition = ClusterDefinition;

    const NOUN: &str = "cluster";
    const DESCRIPTION: &str =
        "A cluster's spec in the state store. A `kops_cluster_updater` builds it on AWS.";
    const SCHEMA_VERSION: i64 = 7;
    const NAMES: &[&str] = &["name"];
    const ALIASES: &[Alias] = dialect::CLUSTER;
    const ASSIGNED: &[&str] = &[
        "config_store.base",
        "networking.network_cidr",
        "networking.non_masquerade_cidr",
        "networking.subnet.cidr",
    ];

    fn name_members() -> Vec<Member> {
        vec![Member::required("name", Type::String, "The cluster's name, which is a DNS name.")]
    }

    fn own_members() -> Vec<Member> {
        let version = "Another patch of the kOps release that the Kubernetes version selects.";
        let mut members = vec![
            Member::optional("admin_ssh_key", Type::String, "An SSH public key for the instances.")
                .sensitive(),
            Member::optional("kops_version", Type::String, version),
            secrets::member(),
        ];
        members.extend(hcl::members::<Destruction>());
        members
    }

    fn from_attributes(metadata: Metadata, mut spec: ClusterSpec) -> ClusterDefinition {
        dialect::modernise_role_keys(&mut spec.additional_policies);
        dialect::modernise_role_keys(&mut spec.external_policies);
        ClusterDefinition { cluster: Cluster { metadata, spec }, ..ClusterDefinition::default() }
    }

    fn from_manifest(manifest: &Manifest, state: &Value) -> Result<ClusterDefinition, Problem> {
        let name = name_in(state, "name")?;
        let clusters = manifest.clusters.iter().filter(|it| it.metadata.name == name);
        let Cluster { metadata, spec } = document::only(clusters, "Cluster", name)?.clone();
        let credentials = manifest.ssh_credentials.iter();
        let mut keys = credentials
            .filter(|credential| credential.cluster_name.as_ref().is_none_or(|it| it == name))
            .map(|credential| credential.public_key.clone());
        let (ssh_public_key, None) = (keys.next(), keys.next()) else {
            return Err(Problem::new("has more than one SSHCredential for the cluster; keep one"));
        };
        Ok(ClusterDefinition {
            ssh_public_key,
            extra_objects: manifest.extra_objects.clone(),
            ..Self::from_attributes(document::without_bookkeeping(metadata), spec)
        })
    }

    fn add_own(definition: &mut ClusterDefinition, state: &Value) -> Result<(), Problem> {
        if let Some(key) = state.get("admin_ssh_key").text()
            && definition.ssh_public_key.replace(key.to_owned()).is_some()
        {
            let message = "is set, and the manifest has an SSHCredential; keep one";
            return Err(Problem::at("admin_ssh_key", message));
        }
        definition.kops_version = state.get("kops_version").text().map(str::to_owned);
        definition.secrets = secrets::read(state)?;
        hcl::read::<Destruction>(state).map(drop)
    }

    fn parts(definition: &ClusterDefinition) -> (&Metadata, &ClusterSpec) {
        (&definition.cluster.metadata, &definition.cluster.spec)
    }

    fn documents(definition: &ClusterDefinition, state: &Value) -> Vec<Json> {
        let in_manifest = state.get("admin_ssh_key").text().is_none();
        let credential = definition.ssh_public_key.as_ref().filter(|_| in_manifest).map(|key| {
            let labels = json!({CLUSTER_LABEL: definition.cluster.metadata.name});
            json!({
                "apiVersion": v1alpha2::API_VERSION,
                "kind": "SSHCredential",
                "metadata": {"name": "admin", "labels": labels},
                "spec": {"publicKey": key},
            })
        });
        let cluster = v1alpha2::write_cluster(&definition.cluster);
        [cluster].into_iter().chain(credential).chain(definition.extra_objects.clone()).collect()
    }

    fn document_path(path: &Path) -> Path {
        v1alpha2::cluster_path(path)
    }

    fn canonical(definition: ClusterDefinition) -> ClusterDefinition {
        let without_v = |version: &str| version.trim_start_matches('v').to_owned();
        let as_stored = v1alpha2::read_cluster(&v1alpha2::write_cluster(&definition.cluster));
        let Cluster { metadata, mut spec } = as_stored.unwrap_or(definition.cluster);
        spec.kubernetes_version = without_v(&spec.kubernetes_version);
        for policy in spec.additional_policies.values_mut() {
            if let Ok(statements) = serde_json::from_str::<Json>(policy) {
                *policy = statements.to_string();
            }
        }
        ClusterDefinition {
            cluster: Cluster { metadata: document::without_bookkeeping(metadata), spec },
            ssh_public_key: definition.ssh_public_key.map(|key| key.trim().to_owned()),
            kops_version: definition.kops_version.as_deref().map(without_v),
            secrets: secrets::canonical(definition.secrets),
            extra_objects: definition.extra_objects,
        }
    }

    fn problems(definition: &ClusterDefinition, is_complete: bool) -> Vec<Problem> {
        let version = &definition.cluster.spec.kubernetes_version;
        if is_complete {
            validate::cluster(&definition.cluster)
        } else if version.trim_start_matches('v').starts_with(|first: char| first.is_ascii_digit())
        {
            Vec::from_iter(Release::for_kubernetes(version).err())
        } else {
            Vec::new()
        }
    }

    fn own_changed(prior: &Value, planned: &Value) -> bool {
        secrets::versions_differ(prior, planned)
    }

    fn add_write_only(wanted: &mut ClusterDefinition, prior: &Value, config: &Value) {
        secrets::add_write_only(&mut wanted.secrets, prior, config);
    }

    fn refresh_own(state: &mut Value, configured: &ClusterDefinition, stored: &ClusterDefinition) {
        // An import leaves the key alone: generated configuration cannot hold what is sensitive.
        let has_key = state.get("admin_ssh_key").text().is_some();
        if has_key && stored.ssh_public_key != configured.ssh_public_key {
            state.set("admin_ssh_key", stored.ssh_public_key.clone());
        }
        if stored.kops_version != configured.kops_version {
            state.set("kops_version", stored.kops_version.clone());
        }
        secrets::forget_changed(state, &configured.secrets, &stored.secrets);
    }

    fn upgrade_own(state: &mut Value) {
        secrets::forget_copied_ca(state);
        for block in ["secrets", "delete"] {
            if state.block(block).is_zero() {
                state.take(block);
            }
        }
    }

    async fn plan(
        operations: &Operations,
        state: &Value,
        intent: Intent<ClusterDefinition>,
    ) -> operations::Result<Vec<Message>> {
        operations.plan_cluster(name_in(state, "name")?, intent).await
    }

    async fn write(
        operations: &Operations,
        _state: &Value,
        wanted: &ClusterDefinition,
        previous: Option<&ClusterDefinition>,
    ) -> operations::Result<()> {
        operations.write_cluster(wanted, previous).await
    }

    async fn read(
        operations: &Operations,
        state: &Value,
        configured: Option<&ClusterDefinition>,
    ) -> operations::Result<Option<ClusterDefinition>> {
        operations.read_cluster(name_in(state, "name")?, configured).await
    }

    async fn delete(
        operations: &Operations,
        state: &Value,
        stop: &CancellationToken,
    ) -> operations::Result<()> {
        let (given, default) = (hcl::read::<Destruction>(state)?.delete, DestroyOptions::default());
        let options = DestroyOptions {
            interval: nonzero(given.interval).unwrap_or(default.interval),
            wait: nonzero(given.wait).unwrap_or(default.wait),
            count: given.count.unwrap_or(default.count),
            keep_backups: given.keep_backups,
        };
        operations.destroy_cluster(name_in(state, "name")?, &options, stop).await
    }
}
