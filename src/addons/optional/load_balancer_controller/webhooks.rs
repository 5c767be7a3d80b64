//! The requests that the controller sees before the API server accepts them.

use k8s_openapi::api::admissionregistration::v1::{MutatingWebhook, ValidatingWebhook};

use super::certificates::trusting;
use super::*;

/// The controller cannot answer for its own pod.
const OTHERS: (&str, &str, &str) = (NAME_LABEL, "NotIn", NAME);
const BINDINGS: &str = "targetgroupbindings";

pub fn objects() -> Vec<Value> {
    let name = "aws-load-balancer-webhook";
    objects![
        mutating_webhooks(name, mutations()).annotations(trusting(CERTIFICATE)),
        validating_webhooks(name, validations()).annotations(trusting(CERTIFICATE)),
    ]
}

fn hook<T: WebhookBuilder + Default>(name: &str, path: &str) -> T {
    webhook::<T>(&format!("{name}.{ELB}"), SERVICE, path)
        .review_versions("v1beta1")
        .failure_policy("Fail")
}

fn own_kind<T: WebhookBuilder + Default>(name: &str, path: &str, resource: &str) -> T {
    hook::<T>(name, path).intercepts("CREATE UPDATE", ELB, "v1beta1", resource)
}

fn mutations() -> [MutatingWebhook; 6] {
    let on_create = |name, path, resource, namespaces| {
        hook::<MutatingWebhook>(name, path)
            .intercepts("CREATE", CORE, "v1", resource)
            .namespaces(namespaces)
            .objects(matching_all([OTHERS]))
    };
    let enabled = |label| matching_expression(label, "In", "enabled");
    let agent_namespaces = "elbv2.k8s.aws/alb-target-control-agent-injection";
    let agent_pods = "elbv2.k8s.aws/alb-target-control-agent-inject";
    [
        on_create(
            "mpod",
            "/mutate-v1-pod",
            "pods",
            enabled("elbv2.k8s.aws/pod-readiness-gate-inject"),
        )
        .failure_policy("Ignore"),
        on_create(
            "quicid",
            "/mutate-v1-pod-server-id",
            "pods",
            enabled("elbv2.k8s.aws/quic-server-id-inject"),
        ),
        on_create(
            "mservice",
            "/mutate-v1-service",
            "services",
            matching_expression("kubernetes.io/metadata.name", "NotIn", KUBE_SYSTEM),
        ),
        on_create(
            "alb-target-control.namespace",
            "/mutate-alb-target-control-namespace-v1-pod",
            "pods",
            enabled(agent_namespaces),
        )
        .objects(matching_all([OTHERS, (agent_pods, "NotIn", "false")])),
        on_create(
            "alb-target-control.object",
            "/mutate-alb-target-control-object-v1-pod",
            "pods",
            matching_expression(agent_namespaces, "DoesNotExist", ""),
        )
        .objects(matching_all([OTHERS, (agent_pods, "In", "true")])),
        own_kind(
            "mtargetgroupbinding",
            "/mutate-elbv2-k8s-aws-v1beta1-targetgroupbinding",
            BINDINGS,
        ),
    ]
}

fn validations() -> [ValidatingWebhook; 3] {
    [
        own_kind::<ValidatingWebhook>(
            "vingressclassparams",
            "/validate-elbv2-k8s-aws-v1beta1-ingressclassparams",
            "ingressclassparams",
        )
        .objects(matching_all([OTHERS])),
        own_kind(
            "vtargetgroupbinding",
            "/validate-elbv2-k8s-aws-v1beta1-targetgroupbinding",
            BINDINGS,
        ),
        hook::<ValidatingWebhook>("vingress", "/validate-networking-v1-ingress")
            .match_policy("Equivalent")
            .intercepts("CREATE UPDATE", "networking.k8s.io", "v1", "ingresses"),
    ]
}
