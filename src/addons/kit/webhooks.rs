//! Admission webhooks.

use k8s_openapi::api::admissionregistration::v1::{
    MutatingWebhook, MutatingWebhookConfiguration, RuleWithOperations, ServiceReference,
    ValidatingWebhook, ValidatingWebhookConfiguration,
};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;

use super::*;

pub fn mutating_webhooks(
    name: &str,
    webhooks: impl IntoIterator<Item = MutatingWebhook>,
) -> MutatingWebhookConfiguration {
    MutatingWebhookConfiguration { webhooks: Some(webhooks.into_iter().collect()), ..named(name) }
}

pub fn validating_webhooks(
    name: &str,
    webhooks: impl IntoIterator<Item = ValidatingWebhook>,
) -> ValidatingWebhookConfiguration {
    ValidatingWebhookConfiguration { webhooks: Some(webhooks.into_iter().collect()), ..named(name) }
}

/// A webhook of either kind that has no side effects, behind a service of `kube-system`.
pub fn webhook<T: WebhookBuilder + Default>(name: &str, service: &str, path: &str) -> T {
    T::default().served_by(name, service, path)
}

builder!(WebhookBuilder for MutatingWebhook, ValidatingWebhook => |it| {
    served_by(name: &str, service: &str, path: &str) => {
        it.name = name.into();
        it.side_effects = "None".into();
        it.client_config.service = Some(ServiceReference {
            name: service.into(),
            namespace: KUBE_SYSTEM.into(),
            path: path.text(),
            port: None,
        });
    };
    review_versions(versions: &str) => it.admission_review_versions = words(versions);
    failure_policy(policy: &str) => it.failure_policy = policy.text();
    match_policy(policy: &str) => it.match_policy = policy.text();
    timeout(seconds: i32) => it.timeout_seconds = Some(seconds);
    namespaces(selector: LabelSelector) => it.namespace_selector = Some(selector);
    objects(selector: LabelSelector) => it.object_selector = Some(selector);
    intercepts(operations: &str, groups: &str, versions: &str, resources: &str) =>
        append(&mut it.rules, [RuleWithOperations {
            operations: Some(words(operations)),
            api_groups: Some(api_groups(groups)),
            api_versions: Some(words(versions)),
            resources: Some(words(resources)),
            scope: None,
        }]);
});
