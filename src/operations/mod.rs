//! What the resources do, in kOps's terms. Knows nothing of Terraform.

mod error;
mod inputs;
mod outputs;

use std::time::Duration;

pub use error::{Error, Message, Result};
pub use inputs::*;
pub use outputs::*;
use tokio_util::sync::CancellationToken;

use crate::problem::Problem;
use crate::rollout::Access;
use crate::spec::InstanceGroup;

/// One for each configured provider. Cheap to clone, and makes no call until it is used.
#[derive(Clone)]
pub struct Operations {}

#[allow(unused_variables)]
impl Operations {
    /// Fails on a `state_store` that is not an S3 URL.
    pub fn new(settings: Settings) -> Result<Self, Problem> {
        todo!()
    }

    /// Checks a planned cluster against the store and the account, writing nothing, and remembers it for later diagnostics. Gives warnings.
    pub async fn plan_cluster(
        &self,
        name: &str,
        intent: Intent<ClusterDefinition>,
    ) -> Result<Vec<Message>> {
        todo!()
    }

    /// Creates the cluster in the store where `previous` is `None`, and otherwise updates it.
    pub async fn write_cluster(
        &self,
        wanted: &ClusterDefinition,
        previous: Option<&ClusterDefinition>,
    ) -> Result<()> {
        todo!()
    }

    /// The stored cluster as `configured` would spell it: with no assigned value, key or secret that it leaves unset. With `None`, all but the secrets.
    pub async fn read_cluster(
        &self,
        name: &str,
        configured: Option<&ClusterDefinition>,
    ) -> Result<Option<ClusterDefinition>> {
        todo!()
    }

    pub async fn destroy_cluster(
        &self,
        name: &str,
        options: &DestroyOptions,
        stop: &CancellationToken,
    ) -> Result<()> {
        todo!()
    }

    pub async fn plan_group(
        &self,
        cluster: &str,
        name: &str,
        intent: Intent<InstanceGroup>,
    ) -> Result<Vec<Message>> {
        todo!()
    }

    pub async fn write_group(
        &self,
        cluster: &str,
        wanted: &InstanceGroup,
        previous: Option<&InstanceGroup>,
    ) -> Result<()> {
        todo!()
    }

    /// Without the `kops.k8s.io/cluster` label, creation time and generation.
    pub async fn read_group(&self, cluster: &str, name: &str) -> Result<Option<InstanceGroup>> {
        todo!()
    }

    /// Records that the group is to go.
    pub async fn remove_group(&self, cluster: &str, name: &str) -> Result<()> {
        todo!()
    }

    /// The updater's refresh. `None` where the cluster is gone. What keeps it from looking is a warning.
    pub async fn inspect(&self, cluster: &str, options: &UpdateOptions) -> Result<Option<Report>> {
        todo!()
    }

    /// Warnings for the plan of an updater that will run.
    pub async fn preview(&self, cluster: &str, options: &UpdateOptions) -> Result<Vec<Message>> {
        todo!()
    }

    pub async fn update(
        &self,
        cluster: &str,
        options: &UpdateOptions,
        stop: &CancellationToken,
    ) -> Result<Report> {
        todo!()
    }

    pub async fn status(&self, cluster: &str, api_server: Option<&str>) -> Result<Status> {
        todo!()
    }

    /// The API's address, and a new administrator's certificate.
    pub async fn access(
        &self,
        cluster: &str,
        lifetime: Duration,
        internal: bool,
    ) -> Result<Access> {
        todo!()
    }
}
