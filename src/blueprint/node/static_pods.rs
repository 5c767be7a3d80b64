//! Pods that the kubelet runs on the control plane without an API server.

use k8s_openapi::api::core::v1::{PodTemplateSpec, SecurityContext};

use super::environment::environment;
use super::store_url;
use crate::addons::kit::*;
use crate::model::File;
use crate::yaml;

pub(super) const HEALTH_CHECK: &str = "kube-apiserver-healthcheck";
pub(super) const HEALTH_CHECK_PATH: &str = "manifests/static/kube-apiserver-healthcheck.yaml";
pub(super) const CHANNELS_PATH: &str = "manifests/channels/kops-channels.yaml";

/// nodeup makes users with these ids, and gives them the pods' credentials.
const HEALTH_CHECK_USER: i64 = 10012;
const CHANNELS_USER: i64 = 10013;

#[derive(Default)]
pub(super) struct StaticPod(PodTemplateSpec);

impl Workload for StaticPod {
    fn template(&mut self) -> &mut PodTemplateSpec {
        &mut self.0
    }
}

impl StaticPod {
    pub fn named(name: &str) -> Self {
        let mut pod = Self::default();
        let metadata = pod.0.metadata.get_or_insert_default();
        (metadata.name, metadata.namespace) = (name.text(), KUBE_SYSTEM.text());
        pod.pod_labels([("k8s-app", name)])
            .host_network(true)
            .tolerations([tolerate(CRITICAL_ADDONS_ONLY)])
    }

    /// Empty fields are written or left out as kOps does, so that its manifests compare as equal.
    pub fn manifest(self) -> String {
        let mut spec = self.0.spec.unwrap_or_default();
        for container in spec.containers.iter_mut().chain(spec.init_containers.iter_mut().flatten())
        {
            container.resources.get_or_insert_default();
            for variable in container.env.iter_mut().flatten() {
                variable.value = variable.value.text();
            }
        }
        let metadata = self.0.metadata.unwrap_or_default();
        yaml::write(
            &json!({ "apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec, "status": {} }),
        )
    }
}

/// A sidecar that nodeup merges into the API server's pod, so that probes need no credentials.
pub(super) fn health_check(model: &Model) -> File {
    let secrets = format!("/etc/kubernetes/{HEALTH_CHECK}/secrets");
    let probe = http_probe(&format!("/.{HEALTH_CHECK}/healthz"), 3990);
    let sidecar = container("healthcheck", model.image(&model.kops_image(HEALTH_CHECK)))
        .flag("ca-cert", "/secrets/ca.crt")
        .flag("client-cert", "/secrets/client.crt")
        .flag("client-key", "/secrets/client.key")
        .liveness(probe.host("127.0.0.1").delay(5).timeout(5))
        .security(run_as(HEALTH_CHECK_USER))
        .mount_read_only("healthcheck-secrets", "/secrets");
    let pod = StaticPod::default().container(sidecar).volumes([host_path(
        "healthcheck-secrets",
        &secrets,
        "Directory",
    )]);
    model.file(HEALTH_CHECK_PATH, pod.manifest())
}

/// The cluster's own channel, then the user's.
pub(super) fn channel_urls(model: &Model) -> Vec<String> {
    let others = model.cluster.spec.addons.iter().map(|addon| addon.manifest.clone());
    [store_url(model, "addons/bootstrap-channel.yaml")].into_iter().chain(others).collect()
}

/// Applies the add-ons.
pub(super) fn channels(model: &Model) -> Result<File, Problem> {
    let kubeconfig = "/var/lib/kops/kubeconfig";
    let channels = container("kops-channels", model.image(&model.kops_image("channels")))
        .args(words("apply channel --v=4 --yes --interval=1m0s --node-name=$(NODE_NAME)"))
        .args(channel_urls(model))
        .env_from("NODE_NAME", field("spec.nodeName"))
        .env("KUBECONFIG", kubeconfig)
        .env("HOME", "/tmp")
        .envs(environment(model)?)
        .requests("50m", "50Mi")
        .readiness(http_probe("/readyz", 3986).host("127.0.0.1").delay(30).period(10).failures(2))
        .security(run_as(CHANNELS_USER))
        .mount_read_only("kubeconfig", kubeconfig);
    let pod = StaticPod::named("kops-channels")
        .node_critical()
        .dns_policy("Default")
        .container(channels)
        .volumes([host_path("kubeconfig", kubeconfig, "File")]);
    Ok(model.file(CHANNELS_PATH, pod.manifest()))
}

fn run_as(user: i64) -> SecurityContext {
    SecurityContext { run_as_user: Some(user), run_as_non_root: Some(true), ..Default::default() }
}
