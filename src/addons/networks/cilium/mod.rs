//! Cilium. Its operator installs the custom resource definitions.

mod agent;
mod config;
mod hubble;
mod ingress;
mod operator;
mod permissions;

use k8s_openapi::api::core::v1::{Secret, VolumeMount};

use super::*;
use crate::spec::{CiliumGatewayApiSpec, CiliumIngressSpec, CiliumNetworkingSpec, HubbleSpec};
use crate::yaml;

const ADDON: &str = "networking.cilium.io";
const AGENT: &str = "cilium";
const OPERATOR: &str = "cilium-operator";
const CONFIG: &str = "cilium-config";
const IPSEC_KEYS: &str = "cilium-ipsec-keys";
const APP_NAME: &str = "app.kubernetes.io/name";
const PART_OF: [(&str, &str); 1] = [("app.kubernetes.io/part-of", "cilium")];
const AGENTS: [(&str, &str); 1] = [("k8s-app", AGENT)];
const CONFIG_DIRECTORY: &str = "/tmp/cilium/config-map";
const CGROUP_ROOT: &str = "/run/cilium/cgroupv2";
const ETCD_CONFIG: &str = "/var/lib/etcd-config";
const ETCD_SECRETS: &str = "/var/lib/etcd-secrets";
const HUBBLE_TLS: &str = "/var/lib/cilium/tls/hubble";
const NOT_READY_TAINT: &str = "node.cilium.io/agent-not-ready";
const OPERATOR_PORT: i32 = 9234;
const OPERATOR_METRICS_PORT: i32 = 9963;
const ENVOY_METRICS_PORT: i32 = 9964;
const HUBBLE_METRICS_PORT: i32 = 9965;
const HUBBLE_PORT: i32 = 4244;

/// The settings, with each optional feature present only if it is on.
struct Cilium<'a> {
    model: &'a Model,
    spec: &'a CiliumNetworkingSpec,
    hubble: Option<&'a HubbleSpec>,
    ingress: Option<&'a CiliumIngressSpec>,
    gateway: Option<&'a CiliumGatewayApiSpec>,
    has_ipsec_keys: bool,
    from_chart: bool,
}

pub fn addon(
    model: &Model,
    spec: &CiliumNetworkingSpec,
    password: Option<&str>,
) -> Result<Addon, Problem> {
    let keys = password.text().as_deref().map(ipsec_keys).transpose()?;
    let cilium = Cilium {
        model,
        spec,
        hubble: spec.hubble.as_ref().filter(|it| it.enabled == Some(true)),
        ingress: spec.ingress.as_ref().filter(|it| it.enabled == Some(true)),
        gateway: spec.gateway_api.as_ref().filter(|it| it.enabled == Some(true)),
        has_ipsec_keys: keys.is_some(),
        from_chart: model.release.networks.cilium_from_chart,
    };
    Ok(Addon::network(ADDON, "k8s-1.16")
        .file("k8s-1.16-v1.15")
        .rolls(Roll::All)
        .needs_pki(cilium.hubble.is_some())
        .each(keys, |it, keys| it.objects(objects![keys]))
        .objects(objects![
            service_account(AGENT),
            service_account(OPERATOR),
            config_map(CONFIG, config::settings(&cilium))
        ])
        .labelled(PART_OF, permissions::objects(&cilium))
        .labelled(PART_OF, objects![agent::daemons(&cilium)])
        .labelled(operator::LABELS, operator::objects(&cilium))
        .each(cilium.hubble, |it, hubble| hubble::add(it, &cilium, hubble))
        .each(cilium.ingress, |it, ingress| it.objects(ingress::controller_objects(ingress)))
        .each(cilium.gateway, |it, _| it.objects(ingress::gateway_objects(&cilium))))
}

/// The secret's text is YAML that maps file names to their content.
fn ipsec_keys(password: &str) -> Result<Secret, Problem> {
    let files = yaml::parse(password)
        .ok()
        .and_then(|files| serde_json::from_value::<Map<String>>(files).ok());
    let string_data = Some(files.ok_or_else(|| {
        Problem::at(
            "secrets.cilium_password",
            "must have the form `keys: 3 rfc4106(gcm(aes)) <hex key> 128`.",
        )
    })?);
    Ok(Secret { string_data, ..namespaced(IPSEC_KEYS) })
}

impl Cilium<'_> {
    fn container(&self, name: &str, repository: &str) -> Container {
        let image = format!(
            "{}/cilium/{repository}:{}",
            self.spec.registry.text_or("quay.io"),
            self.spec.version
        );
        container(name, image).pull_if_absent().logs_on_error()
    }

    /// The agent or the operator, reading the settings from files.
    fn daemon(&self, name: &str, repository: &str) -> Container {
        knowing_its_place(self.container(name, repository))
            .command([name])
            .flag("config-dir", CONFIG_DIRECTORY)
            .requests(
                self.spec.cpu_request.text_or("25m"),
                self.spec.memory_request.text_or("128Mi"),
            )
    }

    /// The chart gives each pod a seccomp profile, and leaves SELinux to its containers.
    fn secured<W: Workload>(&self, workload: W, seccomp: &str) -> W {
        match self.from_chart {
            true => workload.pod_security(pod_security().seccomp(seccomp)),
            false => workload.host_files_under_selinux(self.model),
        }
    }

    fn health(&self, port: i32) -> Probe {
        let loopback = if self.model.cluster.is_ipv6_only() { "::1" } else { "127.0.0.1" };
        http_probe("/healthz", port).host(loopback).scheme("HTTP")
    }

    fn hubble_metrics(&self) -> Option<&[String]> {
        self.hubble.map(|hubble| &hubble.metrics[..]).filter(|metrics| !metrics.is_empty())
    }

    fn uses_envoy(&self) -> bool {
        self.ingress.is_some() || self.gateway.is_some()
    }

    fn etcd_mounts(&self) -> impl Iterator<Item = VolumeMount> {
        let mounts = [mount("etcd-config-path", ETCD_CONFIG), mount("etcd-secrets", ETCD_SECRETS)];
        mounts.into_iter().map(|it| it.read_only(true)).filter(|_| self.spec.etcd_managed)
    }

    fn etcd_volumes(&self) -> impl Iterator<Item = Volume> {
        let volumes = [
            config_map_volume("etcd-config-path", CONFIG)
                .mode(0o400)
                .items(&[("etcd-config", "etcd.config")]),
            host_path("etcd-secrets", "/etc/kubernetes/pki/cilium", "Directory"),
        ];
        volumes.into_iter().filter(|_| self.spec.etcd_managed)
    }
}

fn knowing_its_place(container: Container) -> Container {
    container
        .env_from("K8S_NODE_NAME", field_v1("spec.nodeName"))
        .env_from("CILIUM_K8S_NAMESPACE", field_v1("metadata.namespace"))
}

/// What the pods of all three programs have in common.
fn running_as<W: Workload>(workload: W, account: &str, mounts_token: bool) -> W {
    workload.service_account(account).linux_only().pod(|pod| {
        pod.restart_policy = "Always".text();
        pod.automount_service_account_token = Some(mounts_token);
    })
}
