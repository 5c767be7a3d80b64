//! `kops_kube_config`, as a data source and as an ephemeral resource.

use std::sync::Arc;
use std::time::Duration;

use super::backend::Backend;
use super::{NO_ID, cluster_name_member, id_member, name_in, refuse_id};
use crate::operations::UpdateOptions;
use crate::plugin::{Configurable, DataSource, Member, Outcome, Schema, Type, Value, async_trait};
use crate::problem::Problem;
use crate::spec::SpecValue;

pub struct KubeConfig {
    schema: Schema,
    backend: Arc<Backend>,
}

impl KubeConfig {
    pub fn new(backend: &Arc<Backend>) -> Self {
        let text = |name, description| Member::computed(name, Type::String, description);
        let secret = |name, description| text(name, description).sensitive();
        let members = vec![
            id_member("Always `-`."),
            cluster_name_member(),
            Member::optional(
                "lifetime",
                Type::String,
                "How long the certificate lasts. Default: `18h`.",
            ),
            Member::optional("admin", Type::Number, "`lifetime`, as a number of nanoseconds."),
            Member::optional("internal", Type::Bool, "Use the API's address inside the VPC."),
            text("server", "The URL of the Kubernetes API."),
            text(
                "tls_server_name",
                "The name in the API's certificate, where it is not the server's.",
            ),
            text("context", "The name of the context in `kubeconfig`."),
            text("namespace", "Always empty."),
            secret("ca_certs", "The cluster's CA certificates, as PEM."),
            secret("client_cert", "A new administrator's certificate, as PEM."),
            secret("client_key", "The private key of `client_cert`, as PEM."),
            secret("kube_user", "Always empty: Kubernetes has no basic authentication."),
            secret("kube_password", "Always empty: Kubernetes has no basic authentication."),
            secret("kubeconfig", "All of this as a kubeconfig file."),
        ];
        let description =
            "An administrator's access to a cluster, with a new certificate on each read.";
        Self { schema: Schema::new(description, members), backend: backend.clone() }
    }
}

fn lifetime(config: &Value) -> Result<Duration, Problem> {
    let nanoseconds = Some(config.get("admin")).filter(|it| !it.is_zero() && it.is_known());
    let (attribute, lifetime) = match (config.get("lifetime").text(), nanoseconds) {
        (None, None) => return Ok(UpdateOptions::default().admin_lifetime),
        (Some(_), Some(_)) => return Err(Problem::at("admin", "is set beside lifetime; keep one")),
        (Some(text), None) => {
            ("lifetime", Duration::from_json(&text.into()).map_err(|it| it.under("lifetime"))?)
        }
        (None, Some(number)) => {
            let number = number.as_integer().and_then(|number| number.try_into().ok());
            ("admin", Duration::from_nanos(number.unwrap_or(0)))
        }
    };
    if lifetime < Duration::from_secs(1) {
        return Err(Problem::at(attribute, "must be a second or longer, as in lifetime = \"1h\""));
    }
    Ok(lifetime)
}

impl Configurable for KubeConfig {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn validate(&self, config: &Value) -> Outcome<()> {
        refuse_id(config)?;
        Ok(lifetime(config).map(drop)?)
    }
}

#[async_trait]
impl DataSource for KubeConfig {
    async fn read(&self, config: &Value) -> Outcome<Value> {
        let (cluster, internal) = (name_in(config, "cluster_name")?, config.get("internal"));
        let access =
            self.backend.live()?.access(cluster, lifetime(config)?, internal.is_true()).await?;
        Ok(config.clone().with_all(&Value::object([
            ("id", NO_ID.into()),
            ("kubeconfig", access.kubeconfig(cluster).into()),
            ("server", access.server.into()),
            ("tls_server_name", access.tls_server_name.into()),
            ("context", cluster.into()),
            ("namespace", "".into()),
            ("ca_certs", access.ca_certificates.into()),
            ("client_cert", access.client_certificate.into()),
            ("client_key", access.client_key.into()),
            ("kube_user", "".into()),
            ("kube_password", "".into()),
        ])))
    }
}
