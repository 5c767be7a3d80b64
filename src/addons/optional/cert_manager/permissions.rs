//! What each of cert-manager's programs may do, and what users may do with its objects.

use super::*;

const ACME: &str = "acme.cert-manager.io";
const NETWORKING: &str = "networking.k8s.io";
const SIGNERS: &str = "issuers.cert-manager.io/* clusterissuers.cert-manager.io/*";

impl Part {
    /// A cluster role and its binding, both named after the part.
    fn may(self, suffix: &str, rules: Vec<PolicyRule>) -> Vec<Value> {
        let name = format!("{}{suffix}", self.name);
        objects![cluster_role(&name, rules), cluster_role_binding(&name, &name, account(self.name))]
    }

    /// The same within `kube-system`.
    fn may_locally(self, suffix: &str, rules: Vec<PolicyRule>) -> Vec<Value> {
        let name = format!("{}{suffix}", self.name);
        objects![role(&name, rules), role_binding(&name, &name, account(self.name))]
    }

    fn may_lead(self, leases: &str) -> Vec<Value> {
        let lease = |verbs| rule("coordination.k8s.io", "leases", verbs);
        self.may_locally(
            ":leaderelection",
            vec![lease("get update patch").only(leases), lease("create")],
        )
    }
}

fn report_events() -> PolicyRule {
    rule(CORE, "events", "create patch")
}

fn review_access() -> PolicyRule {
    rule("authorization.k8s.io", "subjectaccessreviews", "create")
}

pub fn injector() -> Vec<Value> {
    let inject = "get list watch update patch";
    let webhooks = "validatingwebhookconfigurations mutatingwebhookconfigurations";
    let rules = vec![
        rule(GROUP, "certificates", READ),
        rule(CORE, "secrets", READ),
        rule(CORE, "events", "get create update patch"),
        rule("admissionregistration.k8s.io", webhooks, inject),
        rule("apiregistration.k8s.io", "apiservices", inject),
        rule("apiextensions.k8s.io", "customresourcedefinitions", inject),
    ];
    let leases =
        "cert-manager-cainjector-leader-election cert-manager-cainjector-leader-election-core";
    [INJECTOR.may("", rules), INJECTOR.may_lead(leases)].concat()
}

pub fn webhook() -> Vec<Value> {
    let own_ca = vec![
        rule(CORE, "secrets", "get list watch update").only(WEBHOOK_CA),
        rule(CORE, "secrets", "create"),
    ];
    let reviews = WEBHOOK.may(":subjectaccessreviews", vec![review_access()]);
    [reviews, WEBHOOK.may_locally(":dynamic-serving", own_ca)].concat()
}

pub fn controller() -> Vec<Value> {
    let loops = [
        ("issuers", issuers("issuers")),
        ("clusterissuers", issuers("clusterissuers")),
        ("certificates", certificates()),
        ("orders", orders()),
        ("challenges", challenges()),
        ("ingress-shim", ingress_shim()),
    ];
    let approvals = [
        ("approve:cert-manager-io", vec![rule(GROUP, "signers", "approve").only(SIGNERS)]),
        ("certificatesigningrequests", signing_requests()),
    ];
    let grant = |(name, rules)| CONTROLLER.may(&format!("-controller-{name}"), rules);
    let approvals = approvals.into_iter().flat_map(grant).map(|object| {
        object.with(|it| it["metadata"]["labels"][COMPONENT_LABEL] = "cert-manager".into())
    });
    let own_token = rule(CORE, "serviceaccounts/token", "create").only(CONTROLLER.name);
    (loops.into_iter().flat_map(grant).chain(approvals))
        .chain(for_users())
        .chain(CONTROLLER.may_lead("cert-manager-controller"))
        .chain(CONTROLLER.may_locally("-tokenrequest", vec![own_token]))
        .collect()
}

fn issuers(resource: &str) -> Vec<PolicyRule> {
    vec![
        rule(GROUP, &format!("{resource} {resource}/status"), "update patch"),
        rule(GROUP, resource, READ),
        rule(CORE, "secrets", "get list watch create update delete"),
        report_events(),
    ]
}

fn certificates() -> Vec<PolicyRule> {
    let own = "certificates certificates/status certificaterequests certificaterequests/status";
    vec![
        rule(GROUP, own, "update patch"),
        rule(GROUP, "certificates certificaterequests clusterissuers issuers", READ),
        rule(GROUP, "certificates/finalizers certificaterequests/finalizers", "update"),
        rule(ACME, "orders", "create delete get list watch"),
        rule(CORE, "secrets", "get list watch create update delete patch"),
        report_events(),
    ]
}

fn orders() -> Vec<PolicyRule> {
    vec![
        rule(ACME, "orders orders/status", "update patch"),
        rule(ACME, "orders challenges", READ),
        rule(GROUP, "clusterissuers issuers", READ),
        rule(ACME, "challenges", "create delete"),
        rule(ACME, "orders/finalizers", "update"),
        rule(CORE, "secrets", READ),
        report_events(),
    ]
}

fn challenges() -> Vec<PolicyRule> {
    let route = "get list watch create delete update";
    vec![
        rule(ACME, "challenges challenges/status", "update patch"),
        rule(ACME, "challenges", READ),
        rule(GROUP, "issuers clusterissuers", READ),
        rule(CORE, "secrets", READ),
        report_events(),
        rule(CORE, "pods services", "get list watch create delete"),
        rule(NETWORKING, "ingresses", route),
        rule(GATEWAY, "httproutes", route),
        rule("route.openshift.io", "routes/custom-host", "create"),
        rule(ACME, "challenges/finalizers", "update"),
        rule(CORE, "secrets", READ),
    ]
}

fn ingress_shim() -> Vec<PolicyRule> {
    vec![
        rule(GROUP, "certificates certificaterequests", "create update delete"),
        rule(GROUP, "certificates certificaterequests issuers clusterissuers", READ),
        rule(NETWORKING, "ingresses", READ),
        rule(NETWORKING, "ingresses/finalizers", "update"),
        rule(GATEWAY, "gateways httproutes", READ),
        rule(GATEWAY, "gateways/finalizers httproutes/finalizers", "update"),
        report_events(),
    ]
}

fn signing_requests() -> Vec<PolicyRule> {
    let group = "certificates.k8s.io";
    vec![
        rule(group, "certificatesigningrequests", "get list watch update"),
        rule(group, "certificatesigningrequests/status", "update patch"),
        rule(group, "signers", "sign").only(SIGNERS),
        review_access(),
    ]
}

fn for_users() -> Vec<Value> {
    let (own, acme) = ("certificates certificaterequests issuers", "challenges orders");
    let write = "create delete deletecollection patch update";
    let editing = [
        rule(GROUP, own, write),
        rule(GROUP, "certificates/status", "update"),
        rule(ACME, acme, write),
    ];
    objects![
        cluster_role("cert-manager-cluster-view", [rule(GROUP, "clusterissuers", READ)])
            .labels(aggregated_to("cluster-reader")),
        cluster_role("cert-manager-view", [rule(GROUP, own, READ), rule(ACME, acme, READ)])
            .labels(aggregated_to("view edit admin cluster-reader")),
        cluster_role("cert-manager-edit", editing).labels(aggregated_to("edit admin")),
    ]
}
