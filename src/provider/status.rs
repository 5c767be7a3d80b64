//! The data source `kops_cluster_status`.

use std::sync::Arc;

use super::backend::Backend;
use super::{NO_ID, cluster_name_member, id_member, name_in, refuse_id};
use crate::plugin::{Configurable, DataSource, Member, Outcome, Schema, Type, Value, async_trait};

pub struct ClusterStatus {
    schema: Schema,
    backend: Arc<Backend>,
}

impl ClusterStatus {
    pub fn new(backend: &Arc<Backend>) -> Self {
        let strings = || Type::String.list();
        let members = vec![
            id_member("Always `-`."),
            cluster_name_member(),
            Member::optional("api_server", Type::String, "Reach the Kubernetes API at this URL."),
            Member::computed("exists", Type::Bool, "Whether the state store has the cluster."),
            Member::computed("is_valid", Type::Bool, "Whether the cluster passes validation."),
            Member::computed("reasons", strings(), "Why the cluster is not valid."),
            Member::computed("needs_update", Type::Bool, "Whether any instance is outdated."),
            Member::computed("instance_groups", strings(), "The groups with outdated instances."),
        ];
        let description = "The health of a cluster. An absent or unhealthy one is not an error.";
        Self { schema: Schema::new(description, members), backend: backend.clone() }
    }
}

impl Configurable for ClusterStatus {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn validate(&self, config: &Value) -> Outcome<()> {
        Ok(refuse_id(config)?)
    }
}

#[async_trait]
impl DataSource for ClusterStatus {
    async fn read(&self, config: &Value) -> Outcome<Value> {
        let (cluster, api_server) = (name_in(config, "cluster_name")?, config.get("api_server"));
        let status = self.backend.live()?.status(cluster, api_server.text()).await?;
        Ok(config.clone().with_all(&Value::object([
            ("id", NO_ID.into()),
            ("exists", status.exists.into()),
            ("is_valid", status.is_valid.into()),
            ("reasons", Value::list(status.reasons)),
            ("needs_update", status.needs_update.into()),
            ("instance_groups", Value::list(status.instance_groups)),
        ])))
    }
}
