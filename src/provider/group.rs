//! `kops_instance_group`.

use serde_json::Value as Json;
use tokio_util::sync::CancellationToken;

use super::dialect::{self, Alias};
use super::document::{self, Kind};
use super::{cluster_name_member, name_in};
use crate::operations::{self, Intent, Message, Operations};
use crate::plugin::{Member, Type, Value, async_trait};
use crate::problem::{Path, Problem};
use crate::spec::manifest::Manifest;
use crate::spec::queries::CLUSTER_LABEL;
use crate::spec::{InstanceGroup, InstanceGroupSpec, Metadata, v1alpha2, validate};

pub struct GroupKind;

#[async_trait]
impl Kind for GroupKind {
    type Spec = InstanceGroupSpec;
    type Definition = InstanceGroup;

    const NOUN: &str = "instance group";
    const DESCRIPTION: &str =
        "An instance group's spec in the state store. A `kops_cluster_updater` builds it on AWS.";
    const SCHEMA_VERSION: i64 = 4;
    const NAMES: &[&str] = &["cluster_name", "name"];
    const ALIASES: &[Alias] = dialect::GROUP;
    const ASSIGNED: &[&str] = &["image", "manager"];

    fn name_members() -> Vec<Member> {
        vec![cluster_name_member(), Member::required("name", Type::String, "The group's name.")]
    }

    fn from_attributes(metadata: Metadata, spec: InstanceGroupSpec) -> InstanceGroup {
        InstanceGroup { metadata, spec }
    }

    fn from_manifest(manifest: &Manifest, state: &Value) -> Result<InstanceGroup, Problem> {
        let (cluster, name) = (name_in(state, "cluster_name")?, name_in(state, "name")?);
        let (ours, others): (Vec<&InstanceGroup>, Vec<_>) =
            (manifest.groups.iter()).filter(|group| group.metadata.name == name).partition(
                |group| group.metadata.labels.get(CLUSTER_LABEL).is_none_or(|it| it == cluster),
            );
        if ours.is_empty() && !others.is_empty() {
            return Err(Problem::new(format!(
                "gives the group {name:?} to another cluster; set its label {CLUSTER_LABEL} to {cluster}"
            )));
        }
        let mut group = document::only(ours.into_iter(), "InstanceGroup", name)?.clone();
        group.metadata = document::without_bookkeeping(group.metadata);
        group.metadata.labels.remove(CLUSTER_LABEL);
        Ok(group)
    }

    fn parts(group: &InstanceGroup) -> (&Metadata, &InstanceGroupSpec) {
        (&group.metadata, &group.spec)
    }

    fn documents(group: &InstanceGroup, _state: &Value) -> Vec<Json> {
        vec![v1alpha2::write_group(group)]
    }

    fn document_path(path: &Path) -> Path {
        v1alpha2::group_path(path)
    }

    fn canonical(group: InstanceGroup) -> InstanceGroup {
        let mut group = v1alpha2::read_group(&v1alpha2::write_group(&group)).unwrap_or(group);
        group.metadata.labels.remove(CLUSTER_LABEL);
        group
    }

    fn problems(group: &InstanceGroup, is_complete: bool) -> Vec<Problem> {
        if is_complete { validate::group(group) } else { Vec::new() }
    }

    async fn plan(
        operations: &Operations,
        state: &Value,
        intent: Intent<InstanceGroup>,
    ) -> operations::Result<Vec<Message>> {
        operations
            .plan_group(name_in(state, "cluster_name")?, name_in(state, "name")?, intent)
            .await
    }

    async fn write(
        operations: &Operations,
        state: &Value,
        wanted: &InstanceGroup,
        previous: Option<&InstanceGroup>,
    ) -> operations::Result<()> {
        operations.write_group(name_in(state, "cluster_name")?, wanted, previous).await
    }

    async fn read(
        operations: &Operations,
        state: &Value,
        _configured: Option<&InstanceGroup>,
    ) -> operations::Result<Option<InstanceGroup>> {
        operations.read_group(name_in(state, "cluster_name")?, name_in(state, "name")?).await
    }

    async fn delete(
        operations: &Operations,
        state: &Value,
        _stop: &CancellationToken,
    ) -> operations::Result<()> {
        operations.remove_group(name_in(state, "cluster_name")?, name_in(state, "name")?).await
    }
}
