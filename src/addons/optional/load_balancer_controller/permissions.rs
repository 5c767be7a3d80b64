//! What the controller may do in the cluster.

use super::*;

const ACCELERATOR: &str = "aga.k8s.aws";
const AWS_GATEWAY: &str = "gateway.k8s.aws";
const INGRESS: &str = "extensions networking.k8s.io";
const CONFIGURATIONS: &str =
    "listenerruleconfigurations loadbalancerconfigurations targetgroupconfigurations";
const GATEWAYS: &str = "gatewayclasses gateways";
const ROUTES: &str = "grpcroutes httproutes listenersets tcproutes tlsroutes udproutes";

pub fn objects() -> Vec<Value> {
    let (lock, leases) = (format!("{NAME}-leader"), "coordination.k8s.io");
    let election_rules = [
        rule(CORE, "configmaps", "create"),
        rule(CORE, "configmaps", "get patch update").only(&lock),
        rule(leases, "leases", "create"),
        rule(leases, "leases", "get update patch").only(&lock),
    ];
    let (election, main) = (format!("{lock}-election-role"), format!("{NAME}-role"));
    objects![
        service_account(NAME).with(|it| it.automount_service_account_token = Some(true)),
        role(&election, election_rules),
        cluster_role(&main, rules()),
        role_binding(&format!("{election}binding"), &election, account(NAME)),
        cluster_role_binding(&format!("{main}binding"), &main, account(NAME)),
    ]
}

fn rules() -> Vec<PolicyRule> {
    let (annotate, change) = ("get list patch watch", "patch update");
    let part = |part, resources: &str| {
        Vec::from_iter(words(resources).iter().map(|name| format!("{name}/{part}"))).join(" ")
    };
    vec![
        rule(CORE, "configmaps", "create delete get update"),
        rule(CORE, "endpoints namespaces nodes pods", READ),
        rule(CORE, "events", "create patch"),
        rule(CORE, "pods/status services/status", change),
        rule(CORE, "services", "get list patch update watch"),
        rule(ACCELERATOR, "globalaccelerators", annotate),
        rule(ACCELERATOR, "globalaccelerators/finalizers globalaccelerators/status", change),
        rule("discovery.k8s.io", "endpointslices", READ),
        rule(ELB, "albtargetcontrolconfigs", "get"),
        rule(ELB, "ingressclassparams", READ),
        rule(ELB, "targetgroupbindings", "create delete get list patch update watch"),
        rule(ELB, "targetgroupbindings/status", change),
        rule(INGRESS, "ingresses", "get list patch update watch"),
        rule(INGRESS, "ingresses/status", change),
        rule(AWS_GATEWAY, CONFIGURATIONS, annotate),
        rule(AWS_GATEWAY, &part("finalizers", CONFIGURATIONS), change),
        rule(AWS_GATEWAY, &part("status", CONFIGURATIONS), "get patch update"),
        rule(GATEWAY, &format!("{GATEWAYS} referencegrants"), annotate),
        rule(GATEWAY, &part("finalizers", GATEWAYS), change),
        rule(GATEWAY, &part("status", &format!("{GATEWAYS} {ROUTES}")), "get patch update"),
        rule(GATEWAY, ROUTES, READ),
        rule(GATEWAY, &part("finalizers", ROUTES), "update"),
        rule("networking.k8s.io", "ingressclasses", READ),
    ]
}
