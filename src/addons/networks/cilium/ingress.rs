//! The ways in that Cilium's Envoy serves: Ingress and the Gateway API.

use k8s_openapi::api::core::v1::Endpoints;
use k8s_openapi::api::networking::v1::{IngressClass, IngressClassSpec};

use super::*;

pub(super) fn controller_objects(ingress: &CiliumIngressSpec) -> Vec<Value> {
    let spec =
        IngressClassSpec { controller: "cilium.io/ingress-controller".text(), parameters: None };
    let mut objects = objects![IngressClass { spec: Some(spec), ..named(AGENT) }];
    if matches!(ingress.default_load_balancer_mode.as_str(), "" | "shared") {
        objects.extend(shared_load_balancer(
            &ingress.shared_load_balancer_service_name.text_or("cilium-ingress"),
        ));
    }
    objects
}

/// The agents hand its traffic to Envoy. It has an endpoint only because they ignore a service with none.
fn shared_load_balancer(name: &str) -> Vec<Value> {
    let service =
        service(name, Map::<String>::new(), [port("http", 80, "TCP"), port("https", 443, "TCP")])
            .service_type("LoadBalancer")
            .labels([("cilium.io/ingress", "true"), PART_OF[0]])
            .with(|it| it.spec.get_or_insert_default().external_traffic_policy = "Cluster".text());
    let mut endpoints = json!(namespaced::<Endpoints>(name));
    endpoints["subsets"] =
        json!([{"addresses": [{"ip": "192.192.192.192"}], "ports": [{"port": 9999}]}]);
    objects![service, endpoints]
}

pub(super) fn gateway_objects(cilium: &Cilium) -> Vec<Value> {
    let class = json!({"controllerName": "io.cilium/gateway-controller", "description": "The default Cilium GatewayClass"});
    let mut objects =
        vec![custom("gateway.networking.k8s.io/v1", "GatewayClass", "", AGENT, class)];
    if cilium.spec.enable_prometheus_metrics {
        let metrics = port("envoy-metrics", ENVOY_METRICS_PORT, "TCP").target("envoy-metrics");
        objects.extend(objects![
            service("cilium-agent", AGENTS, [metrics])
                .headless()
                .labels([AGENTS[0], PART_OF[0], (APP_NAME, "cilium-agent")])
                .annotations(scraped_on(ENVOY_METRICS_PORT))
        ]);
    }
    objects
}
