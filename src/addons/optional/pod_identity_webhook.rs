//! The webhook that gives users' pods the IAM roles of their service accounts.

use k8s_openapi::api::admissionregistration::v1::MutatingWebhook;
use serde::Serialize;

use super::certificates::{certificate, lasting, service_host, trusting};
use super::*;

const ADDON: &str = "eks-pod-identity-webhook.addons.k8s.io";
const NAME: &str = "pod-identity-webhook";
const SECRET: &str = "pod-identity-webhook-cert";
const AUDIENCE: &str = "amazonaws.com";
const PODS: [(&str, &str); 1] = [("app", NAME)];

#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
struct Identity {
    #[serde(rename = "RoleARN")]
    role_arn: String,
    audience: &'static str,
    #[serde(rename = "UseRegionalSTS")]
    use_regional_sts: bool,
    /// Zero leaves it to the webhook.
    token_expiration: i64,
}

pub fn addon(model: &Model) -> Option<Addon> {
    let config =
        model.cluster.aws()?.pod_identity_webhook.as_ref().filter(|config| config.enabled)?;
    let replicas = nonzero(config.replicas).map_or(2, |count| count.try_into().unwrap_or(i32::MAX));
    let metrics = scraped_on(9999).into_iter().chain([("prometheus.io/scheme", "http".into())]);
    let metrics = metrics.into_map();
    let host = service_host(NAME);
    let names =
        [NAME.into(), format!("{NAME}.{KUBE_SYSTEM}"), host.clone(), format!("{host}.local")];
    let mut certificate = lasting(certificate(NAME, ADDON, SECRET, &names), "2160h", "360h");
    certificate["spec"]["commonName"] = host.into();
    Some(Addon::new(ADDON, "k8s-1.16").needs_pki(true).objects(objects![
        service_account(NAME),
        role(NAME, [rule(CORE, "configmaps", "list get watch")]),
        role_binding(NAME, NAME, account(NAME)),
        cluster_role(NAME, [rule(CORE, "serviceaccounts", "get watch list")]),
        cluster_role_binding(NAME, NAME, account(NAME)),
        workload(model).replicas(replicas),
        certificate,
        mutating_webhooks(NAME, [injection()]).annotations(trusting(NAME)),
        service(NAME, PODS, [port("", 443, "TCP").target(443)]).annotations(&metrics),
        config_map(NAME, [("config", identities(model))]).annotations(&metrics),
        disruption_budget(NAME, PODS, "50%"),
    ]))
}

/// JSON, by `<namespace>/<service account>`.
fn identities(model: &Model) -> String {
    let accounts =
        model.cluster.spec.iam.iter().flat_map(|iam| &iam.service_account_external_permissions);
    let identities = accounts.filter(|account| account.aws.is_some()).map(|account| {
        let role = model.service_account_role_name(&account.namespace, &account.name);
        let identity = Identity {
            role_arn: model.iam_arn(&format!("role/{role}")),
            audience: AUDIENCE,
            use_regional_sts: true,
            token_expiration: 0,
        };
        (format!("{}/{}", account.namespace, account.name), identity)
    });
    serde_json::to_string(&Map::from_iter(identities)).unwrap_or_default()
}

/// Skips kOps's own pods, so that the cluster can start while the webhook is down.
fn injection() -> MutatingWebhook {
    webhook::<MutatingWebhook>("pod-identity-webhook.amazonaws.com", NAME, "/mutate")
        .failure_policy("Fail")
        .review_versions("v1beta1")
        .objects(matching_all([
            ("kops.k8s.io/managed-by", "NotIn", "kops"),
            ("k8s-app", "NotIn", "kube-apiserver"),
        ]))
        .intercepts("CREATE", CORE, "v1", "pods")
}

fn workload(model: &Model) -> Deployment {
    let health = http_probe("/healthz", 443).scheme("HTTPS");
    let server = container(NAME, model.release.optional_addons.pod_identity_webhook)
        .command(["/webhook", "--in-cluster=false"])
        .command_flag("namespace", KUBE_SYSTEM)
        .command_flag("service-name", NAME)
        .command_flag("annotation-prefix", "eks.amazonaws.com")
        .command_flag("token-audience", AUDIENCE)
        .command(["--logtostderr", "--watch-config-map", "--sts-regional-endpoint"])
        .command_flag("aws-default-region", &model.facts.region)
        .command_flag("v", 5)
        .readiness(health.delay(5).period(5).timeout(1).successes(1).failures(3))
        .mount_read_only("cert", "/etc/webhook/certs");
    deployment(NAME, PODS)
        .service_account(NAME)
        .container(server)
        .cluster_critical()
        .spread_out(PODS)
        .volumes([secret_volume("cert", SECRET)])
}
