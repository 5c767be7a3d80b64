//! cert-manager: its controller, its CA injector and its webhook.

mod permissions;

use k8s_openapi::api::admissionregistration::v1::{MutatingWebhook, ValidatingWebhook};

use super::*;
use crate::spec::CertManagerConfig;

const GROUP: &str = "cert-manager.io";
const WEBHOOK_CA: &str = "cert-manager-webhook-ca";
const METRICS: &str = "http-metrics";
const METRICS_PORT: i32 = 9402;
const WEBHOOK_PORT: i32 = 10250;

/// One of cert-manager's programs.
#[derive(Clone, Copy)]
struct Part {
    /// Of its service account, its service and its deployment.
    name: &'static str,
    app: &'static str,
    component: &'static str,
}

const CONTROLLER: Part =
    Part { name: "cert-manager", app: "cert-manager", component: "controller" };
const INJECTOR: Part =
    Part { name: "cert-manager-cainjector", app: "cainjector", component: "cainjector" };
const WEBHOOK: Part = Part { name: "cert-manager-webhook", app: "webhook", component: "webhook" };

pub fn addon(model: &Model) -> Option<Addon> {
    let config = model.cluster.spec.cert_manager.as_ref();
    let config = config.filter(|it| it.enabled == Some(true) && it.managed != Some(false))?;
    let parts = [
        (INJECTOR, injector(model), permissions::injector()),
        (CONTROLLER, controller(model, config), permissions::controller()),
        (WEBHOOK, admission(model), permissions::webhook()),
    ];
    let addon = Addon::new("certmanager.io", "k8s-1.16")
        .selector(Map::<String>::new())
        .pruned()
        .crds(model.release.optional_addons.cert_manager_crds);
    Some(addon.each(parts, |addon, (part, objects, permissions)| {
        let account =
            service_account(part.name).with(|it| it.automount_service_account_token = Some(true));
        addon.labelled(part.labels(model), [objects![account], permissions, objects].concat())
    }))
}

fn image(model: &Model, program: &str) -> String {
    let version = model.release.optional_addons.cert_manager_version;
    format!("quay.io/jetstack/cert-manager-{program}:{version}")
}

impl Part {
    fn pods(self) -> [(&'static str, &'static str); 3] {
        [
            (NAME_LABEL, self.app),
            (INSTANCE_LABEL, "cert-manager"),
            (COMPONENT_LABEL, self.component),
        ]
    }

    fn labels(self, model: &Model) -> Map<String> {
        let version = model.release.optional_addons.cert_manager_version;
        self.pods().into_iter().chain([("app", self.app), (VERSION_LABEL, version)]).into_map()
    }

    fn container(self, model: &Model) -> Container {
        container(&format!("cert-manager-{}", self.component), image(model, self.component))
            .pull_if_absent()
            .flag("v", 2)
            .env_from("POD_NAMESPACE", field("metadata.namespace"))
            .security(confined().read_only_root(true))
    }

    fn deployment(self, model: &Model, program: Container) -> Deployment {
        confined_to_control_plane(deployment(self.name, self.pods()))
            .replicas(1)
            .pod_labels(self.labels(model))
            .pod_annotations(scraped_on(METRICS_PORT))
            .pod_annotations([("prometheus.io/path", "/metrics")])
            .service_account(self.name)
            .pod(|pod| pod.enable_service_links = Some(false))
            .cluster_critical()
            .pod_security(pod_security().non_root(true).seccomp("RuntimeDefault"))
            .linux_only()
            .container(program)
    }
}

fn injector(model: &Model) -> Vec<Value> {
    let program = INJECTOR.container(model).flag("leader-election-namespace", KUBE_SYSTEM).port(
        METRICS,
        METRICS_PORT,
        "TCP",
    );
    let ports = [port(METRICS, METRICS_PORT, "TCP")];
    objects![
        service(INJECTOR.name, INJECTOR.pods(), ports).service_type("ClusterIP"),
        INJECTOR.deployment(model, program),
    ]
}

fn controller(model: &Model, config: &CertManagerConfig) -> Vec<Value> {
    let health = http_probe("/livez", "http-healthz").scheme("HTTP");
    let program = CONTROLLER
        .container(model)
        .flag("cluster-resource-namespace", "$(POD_NAMESPACE)")
        .flag("leader-election-namespace", KUBE_SYSTEM)
        .flag("acme-http01-solver-image", image(model, "acmesolver"))
        .flag("max-concurrent-challenges", 60)
        .flag("enable-certificate-owner-ref", true)
        .each(config.default_issuer.text(), |it, issuer| {
            it.flag("default-issuer-name", issuer)
                .flag("default-issuer-kind", "ClusterIssuer")
                .flag("default-issuer-group", GROUP)
        })
        .each(&config.feature_gates, |it, (gate, on)| {
            it.flag("feature-gates", format!("{gate}={on}"))
        })
        .env("AWS_REGION", &model.facts.region)
        .port(METRICS, METRICS_PORT, "TCP")
        .port("http-healthz", 9403, "TCP")
        .liveness(health.delay(10).period(10).timeout(15).successes(1).failures(8));
    let nameservers = nonzero(config.nameservers.clone());
    let ports = [port("tcp-prometheus-servicemonitor", METRICS_PORT, "TCP").target(METRICS)];
    objects![
        service(CONTROLLER.name, CONTROLLER.pods(), ports).service_type("ClusterIP"),
        CONTROLLER.deployment(model, program).when(nameservers.is_some(), |it| {
            it.dns_policy("None")
                .pod(|pod| pod.dns_config.get_or_insert_default().nameservers = nameservers)
        }),
    ]
}

fn admission(model: &Model) -> Vec<Value> {
    let name = WEBHOOK.name;
    let health =
        |path| http_probe(path, "healthcheck").scheme("HTTP").timeout(1).successes(1).failures(3);
    let program = WEBHOOK
        .container(model)
        .flag("secure-port", WEBHOOK_PORT)
        .flag("dynamic-serving-ca-secret-namespace", "$(POD_NAMESPACE)")
        .flag("dynamic-serving-ca-secret-name", WEBHOOK_CA)
        .each(["", ".$(POD_NAMESPACE)", ".$(POD_NAMESPACE).svc"], |it, suffix| {
            it.flag("dynamic-serving-dns-names", format!("{name}{suffix}"))
        })
        .port("https", WEBHOOK_PORT, "TCP")
        .port("healthcheck", 6080, "TCP")
        .port(METRICS, METRICS_PORT, "TCP")
        .liveness(health("/livez").delay(60).period(10))
        .readiness(health("/healthz").delay(5).period(5));
    let ports = [
        port("https", 443, "TCP").target("https"),
        port("metrics", METRICS_PORT, "TCP").target(METRICS),
    ];
    let mutation =
        hook::<MutatingWebhook>("/mutate").intercepts("CREATE", GROUP, "v1", "certificaterequests");
    let validation = hook::<ValidatingWebhook>("/validate")
        .namespaces(matching_expression("cert-manager.io/disable-validation", "NotIn", "true"))
        .intercepts("CREATE UPDATE", "cert-manager.io acme.cert-manager.io", "v1", "*/*");
    let trust = [("cert-manager.io/inject-ca-from-secret", format!("{KUBE_SYSTEM}/{WEBHOOK_CA}"))];
    objects![
        service(name, WEBHOOK.pods(), ports).service_type("ClusterIP"),
        WEBHOOK.deployment(model, program),
        mutating_webhooks(name, [mutation]).annotations(trust.clone()),
        validating_webhooks(name, [validation]).annotations(trust),
    ]
}

fn hook<T: WebhookBuilder + Default>(path: &str) -> T {
    webhook::<T>("webhook.cert-manager.io", WEBHOOK.name, path)
        .review_versions("v1")
        .match_policy("Equivalent")
        .timeout(30)
        .failure_policy("Fail")
}
