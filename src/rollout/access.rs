//! The way into a cluster's Kubernetes API.

/// Certificates and key are PEM.
#[derive(Clone)]
pub struct Access {
    pub server: String,
    /// The name to expect in the API's certificate, where that is not the server's.
    pub tls_server_name: Option<String>,
    pub ca_certificates: String,
    pub client_certificate: String,
    pub client_key: String,
}

impl Access {
    /// A kubeconfig file whose cluster, user and context all have this name.
    pub fn kubeconfig(&self, _name: &str) -> String {
        todo!()
    }
}
