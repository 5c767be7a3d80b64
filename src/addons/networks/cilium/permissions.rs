//! The roles of the agent and the operator.

use super::*;

const CILIUM: &str = "cilium.io";

pub(super) fn objects(cilium: &Cilium) -> Vec<Value> {
    let (ingress, gateway) = (cilium.ingress.is_some(), cilium.gateway.is_some());
    let mut objects = objects![
        cluster_role(AGENT, agent()),
        cluster_role_binding(AGENT, AGENT, account(AGENT)),
        cluster_role(OPERATOR, operator())
            .rules_if(ingress, for_ingress())
            .rules_if(gateway, for_gateways()),
        cluster_role_binding(OPERATOR, OPERATOR, account(OPERATOR)),
        role("cilium-config-agent", [rule(CORE, "configmaps", READ)]),
        role_binding("cilium-config-agent", "cilium-config-agent", account(AGENT)),
    ];
    // The operator copies TLS secrets into kube-system, where the agents read them.
    for (needed, name, subject) in [
        (ingress, "cilium-ingress-secrets", AGENT),
        (gateway, "cilium-gateway-secrets", AGENT),
        (cilium.uses_envoy(), "cilium-envoy-config-secrets", AGENT),
        (ingress, "cilium-operator-ingress-secrets", OPERATOR),
        (gateway, "cilium-operator-gateway-secrets", OPERATOR),
    ] {
        let verbs = if subject == AGENT { READ } else { "create delete update patch" };
        let binding = if name == "cilium-ingress-secrets" { "cilium-secrets" } else { name };
        if needed {
            objects.extend(objects![
                role(name, [rule(CORE, "secrets", verbs)]),
                role_binding(binding, name, account(subject))
            ]);
        }
    }
    objects
}

/// A rule for Cilium's own resources, which are named here without their `cilium` prefix.
fn own(resources: &str, verbs: &str) -> PolicyRule {
    rule(CILIUM, &spelled_out(resources, ""), verbs)
}

fn spelled_out(resources: &str, suffix: &str) -> String {
    Vec::from_iter(resources.split_whitespace().map(|name| format!("cilium{name}{suffix}")))
        .join(" ")
}

fn agent() -> Vec<PolicyRule> {
    const WATCHED: &str = "loadbalancerippools bgppeeringpolicies bgpnodeconfigs bgpadvertisements \
        bgppeerconfigs clusterwideenvoyconfigs clusterwidenetworkpolicies egressgatewaypolicies \
        endpoints endpointslices envoyconfigs identities localredirectpolicies networkpolicies \
        nodes nodeconfigs cidrgroups l2announcementpolicies podippools";
    vec![
        rule("networking.k8s.io", "networkpolicies", READ),
        rule("discovery.k8s.io", "endpointslices", READ),
        rule(CORE, "namespaces services pods endpoints nodes secrets", READ),
        rule("apiextensions.k8s.io", "customresourcedefinitions", "list watch get"),
        own(WATCHED, "list watch"),
        own("identities endpoints nodes", "create"),
        own("identities", "update"),
        own("endpoints", "delete get"),
        own("nodes nodes/status", "get update"),
        own(
            "endpoints/status endpoints l2announcementpolicies/status bgpnodeconfigs/status",
            "patch",
        ),
    ]
}

fn operator() -> Vec<PolicyRule> {
    const DEFINED: &str = "loadbalancerippools bgppeeringpolicies bgpclusterconfigs bgppeerconfigs \
        bgpadvertisements bgpnodeconfigs bgpnodeconfigoverrides clusterwideenvoyconfigs \
        clusterwidenetworkpolicies egressgatewaypolicies endpoints endpointslices envoyconfigs \
        identities localredirectpolicies networkpolicies nodes nodeconfigs cidrgroups \
        l2announcementpolicies podippools gatewayclassconfigs";
    const MANAGED: &str =
        "endpointslices envoyconfigs bgppeerconfigs bgpadvertisements bgpnodeconfigs";
    const WATCHED: &str = "loadbalancerippools podippools bgppeeringpolicies bgpclusterconfigs \
        bgpnodeconfigoverrides bgppeerconfigs";
    let definitions = |verbs| rule("apiextensions.k8s.io", "customresourcedefinitions", verbs);
    vec![
        rule(CORE, "pods", "get list watch delete"),
        rule(CORE, "configmaps", "patch").only(CONFIG),
        rule(CORE, "nodes", "list watch"),
        rule(CORE, "nodes nodes/status", "patch"),
        rule("discovery.k8s.io", "endpointslices", READ),
        rule(CORE, "services/status", "update patch"),
        rule(CORE, "namespaces secrets", READ),
        rule(CORE, "services endpoints", "get list watch create update delete patch"),
        own(
            "networkpolicies clusterwidenetworkpolicies",
            "create update deletecollection patch get list watch",
        ),
        own("networkpolicies/status clusterwidenetworkpolicies/status", "patch update"),
        own("endpoints identities", "delete list watch"),
        own("identities", "update"),
        own("nodes", "create update get list watch delete"),
        own("nodes/status", "update"),
        own(MANAGED, "create update get list watch delete patch"),
        own("bgpclusterconfigs/status bgppeerconfigs/status", "update"),
        definitions("create get list watch"),
        definitions("update").only(&spelled_out(DEFINED, ".cilium.io")),
        own(WATCHED, READ),
        own("podippools", "create"),
        own("loadbalancerippools/status", "patch"),
        rule("coordination.k8s.io", "leases", "create get update"),
    ]
}

fn for_ingress() -> [PolicyRule; 2] {
    [
        rule("networking.k8s.io", "ingresses ingressclasses", READ),
        rule("networking.k8s.io", "ingresses/status", "update"),
    ]
}

fn for_gateways() -> [PolicyRule; 6] {
    const WATCHED: &str =
        "gatewayclasses gateways tlsroutes httproutes grpcroutes referencegrants referencepolicies";
    const REPORTED: &str = "gatewayclasses/status gateways/status httproutes/status grpcroutes/status tlsroutes/status";
    [
        rule(GATEWAY, WATCHED, READ),
        rule(GATEWAY, "gatewayclasses", "patch"),
        rule(GATEWAY, REPORTED, "update patch"),
        own("gatewayclassconfigs", READ),
        own("gatewayclassconfigs/status", "update patch"),
        rule("multicluster.x-k8s.io", "serviceimports", READ),
    ]
}
