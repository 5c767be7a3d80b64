//! Containers and their probes.

use k8s_openapi::api::core::v1::{
    ConfigMapKeySelector, ContainerPort, EnvVar, EnvVarSource, ExecAction, GRPCAction,
    HTTPGetAction, HTTPHeader, LifecycleHandler, ObjectFieldSelector, SecretKeySelector,
    SecurityContext, VolumeMount,
};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;

use super::*;

/// The image is given as its publisher names it. Mirrors are applied to the finished manifest.
pub fn container(name: &str, image: impl ToString) -> Container {
    Container { name: name.into(), image: Some(image.to_string()), ..Default::default() }
}

builder!(ContainerBuilder for Container => |it| {
    pull(policy: &str) => it.image_pull_policy = policy.text();
    pull_if_absent() => it.image_pull_policy = "IfNotPresent".text();
    logs_on_error() => it.termination_message_policy = "FallbackToLogsOnError".text();
    command(words: impl IntoIterator<Item = impl ToString>) =>
        append(&mut it.command, strings(words));
    args(words: impl IntoIterator<Item = impl ToString>) => append(&mut it.args, strings(words));
    /// Adds fixed arguments, written with spaces between them.
    fixed_args(text: &str) => append(&mut it.args, words(text));
    /// Adds the argument `--name=value`, if the value is set.
    flag(name: &str, value: impl Setting) => append(&mut it.args, flag(name, value));
    /// Adds `--name=value` to the command, if the value is set.
    command_flag(name: &str, value: impl Setting) => append(&mut it.command, flag(name, value));

    env(name: &str, value: impl ToString) =>
        append(&mut it.env, [variable(name, value.to_string())]);
    env_if_set(name: &str, value: impl Setting) =>
        append(&mut it.env, value.text().map(|text| variable(name, text)));
    /// In order of name.
    envs(variables: impl Pairs) =>
        append(&mut it.env, variables.into_map().into_iter().map(|(name, text)| variable(&name, text)));
    env_from(name: &str, source: EnvVarSource) => append(&mut it.env, [EnvVar {
        name: name.into(),
        value: None,
        value_from: Some(source),
    }]);

    /// An empty name or protocol is left out.
    port(name: &str, number: i32, protocol: &str) =>
        append(&mut it.ports, [container_port(name, number, protocol)]);
    /// A port that has the same number on the host.
    host_port(name: &str, number: i32, protocol: &str) => append(&mut it.ports, [ContainerPort {
        host_port: Some(number),
        ..container_port(name, number, protocol)
    }]);

    /// An amount that is unset is left out.
    requests(cpu: impl Setting, memory: impl Setting) =>
        append(&mut it.resources.get_or_insert_default().requests, amounts(cpu, memory));
    limits(cpu: impl Setting, memory: impl Setting) =>
        append(&mut it.resources.get_or_insert_default().limits, amounts(cpu, memory));

    mount(volume: &str, path: &str) => append(&mut it.volume_mounts, [mount(volume, path)]);
    mount_read_only(volume: &str, path: &str) =>
        append(&mut it.volume_mounts, [mount(volume, path).read_only(true)]);
    mounts(mounts: impl IntoIterator<Item = VolumeMount>) => append(&mut it.volume_mounts, mounts);

    security(context: SecurityContext) => it.security_context = Some(context);
    liveness(probe: Probe) => it.liveness_probe = Some(probe);
    readiness(probe: Probe) => it.readiness_probe = Some(probe);
    startup(probe: Probe) => it.startup_probe = Some(probe);
    post_start(command: &[&str]) =>
        it.lifecycle.get_or_insert_default().post_start = Some(hook(command));
    pre_stop(command: &[&str]) =>
        it.lifecycle.get_or_insert_default().pre_stop = Some(hook(command));
});

fn strings(items: impl IntoIterator<Item = impl ToString>) -> impl Iterator<Item = String> {
    items.into_iter().map(|item| item.to_string())
}

fn variable(name: &str, value: String) -> EnvVar {
    EnvVar { name: name.into(), value: Some(value), value_from: None }
}

fn container_port(name: &str, number: i32, protocol: &str) -> ContainerPort {
    let (name, protocol) = (name.text(), protocol.text());
    ContainerPort { name, container_port: number, protocol, ..Default::default() }
}

fn amounts(cpu: impl Setting, memory: impl Setting) -> impl Iterator<Item = (String, Quantity)> {
    let amounts = [("cpu", cpu.text()), ("memory", memory.text())];
    amounts.into_iter().filter_map(|(name, amount)| Some((name.into(), Quantity(amount?))))
}

fn exec(command: &[&str]) -> Option<ExecAction> {
    Some(ExecAction { command: Some(strings(command).collect()) })
}

fn hook(command: &[&str]) -> LifecycleHandler {
    LifecycleHandler { exec: exec(command), ..Default::default() }
}

/// A field of the pod, such as `spec.nodeName`.
pub fn field(path: &str) -> EnvVarSource {
    let selector = ObjectFieldSelector { api_version: None, field_path: path.into() };
    EnvVarSource { field_ref: Some(selector), ..Default::default() }
}

/// The same as [`field`], with the API version spelled out.
pub fn field_v1(path: &str) -> EnvVarSource {
    field(path).with(|it| it.field_ref.get_or_insert_default().api_version = "v1".text())
}

pub fn config_map_key(name: &str, key: &str) -> EnvVarSource {
    let selector = ConfigMapKeySelector { name: name.into(), key: key.into(), optional: None };
    EnvVarSource { config_map_key_ref: Some(selector), ..Default::default() }
}

pub fn optional_config_map_key(name: &str, key: &str) -> EnvVarSource {
    config_map_key(name, key)
        .with(|it| it.config_map_key_ref.get_or_insert_default().optional = Some(true))
}

pub fn optional_secret_key(name: &str, key: &str) -> EnvVarSource {
    let selector = SecretKeySelector { name: name.into(), key: key.into(), optional: Some(true) };
    EnvVarSource { secret_key_ref: Some(selector), ..Default::default() }
}

pub fn http_probe(path: &str, port: impl NumberOrText) -> Probe {
    let get = HTTPGetAction { path: path.text(), port: port.int_or_string(), ..Default::default() };
    Probe { http_get: Some(get), ..Default::default() }
}

pub fn exec_probe(command: &[&str]) -> Probe {
    Probe { exec: exec(command), ..Default::default() }
}

pub fn grpc_probe(port: i32) -> Probe {
    Probe { grpc: Some(GRPCAction { port, ..Default::default() }), ..Default::default() }
}

builder!(ProbeBuilder for Probe => |it| {
    header(name: &str, value: &str) => append(
        &mut it.http_get.get_or_insert_default().http_headers,
        [HTTPHeader { name: name.into(), value: value.into() }]
    );
    host(host: &str) => it.http_get.get_or_insert_default().host = host.text();
    scheme(scheme: &str) => it.http_get.get_or_insert_default().scheme = scheme.text();
    delay(seconds: i32) => it.initial_delay_seconds = Some(seconds);
    period(seconds: i32) => it.period_seconds = Some(seconds);
    timeout(seconds: i32) => it.timeout_seconds = Some(seconds);
    successes(count: i32) => it.success_threshold = Some(count);
    failures(count: i32) => it.failure_threshold = Some(count);
});
