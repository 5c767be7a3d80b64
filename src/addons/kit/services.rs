//! Services.

use k8s_openapi::api::core::v1::{ServicePort, ServiceSpec};

use super::*;

pub fn service(
    name: &str,
    pods: impl Pairs,
    ports: impl IntoIterator<Item = ServicePort>,
) -> Service {
    let spec = ServiceSpec {
        selector: nonzero(pods.into_map()),
        ports: Some(ports.into_iter().collect()),
        ..Default::default()
    };
    Service { spec: Some(spec), ..namespaced(name) }
}

builder!(ServiceBuilder for Service => |it| {
    service_type(kind: &str) => it.spec.get_or_insert_default().type_ = kind.text();
    cluster_ip(address: &str) => it.spec.get_or_insert_default().cluster_ip = address.text();
    headless() => {
        let spec = it.spec.get_or_insert_default();
        (spec.type_, spec.cluster_ip) = ("ClusterIP".text(), "None".text());
    };
});

/// An empty name or protocol is left out.
pub fn port(name: &str, port: i32, protocol: &str) -> ServicePort {
    ServicePort { name: name.text(), port, protocol: protocol.text(), ..Default::default() }
}

builder!(ServicePortBuilder for ServicePort => |it| {
    target(port: impl NumberOrText) => it.target_port = Some(port.int_or_string());
});

/// The annotations that ask Prometheus to scrape a port.
pub fn scraped_on(port: impl ToString) -> [(&'static str, String); 2] {
    [("prometheus.io/scrape", true.to_string()), ("prometheus.io/port", port.to_string())]
}
