//! Volumes and their mounts.

use k8s_openapi::api::core::v1::{
    ConfigMapVolumeSource, HostPathVolumeSource, KeyToPath, ProjectedVolumeSource,
    SecretProjection, SecretVolumeSource, Volume, VolumeMount, VolumeProjection,
};

use super::*;

pub fn mount(volume: &str, path: &str) -> VolumeMount {
    VolumeMount { name: volume.into(), mount_path: path.into(), ..Default::default() }
}

builder!(MountBuilder for VolumeMount => |it| {
    read_only(read_only: bool) => it.read_only = Some(read_only);
    propagation(mode: &str) => it.mount_propagation = mode.text();
});

pub fn volume(name: &str) -> Volume {
    Volume { name: name.into(), ..Default::default() }
}

/// `kind` is the check that the kubelet makes, such as `DirectoryOrCreate`, or empty for none.
pub fn host_path(name: &str, path: &str, kind: &str) -> Volume {
    let source = HostPathVolumeSource { path: path.into(), type_: kind.text() };
    Volume { host_path: Some(source), ..volume(name) }
}

/// Says outright that the kubelet makes no check, where kOps does.
pub fn unchecked_host_path(name: &str, path: &str) -> Volume {
    host_path(name, path, "")
        .with(|it| it.host_path.get_or_insert_default().type_ = Some(String::new()))
}

pub fn empty_dir(name: &str) -> Volume {
    Volume { empty_dir: Some(Default::default()), ..volume(name) }
}

pub fn config_map_volume(name: &str, config_map: &str) -> Volume {
    let source = ConfigMapVolumeSource { name: config_map.into(), ..Default::default() };
    Volume { config_map: Some(source), ..volume(name) }
}

pub fn secret_volume(name: &str, secret: &str) -> Volume {
    let source = SecretVolumeSource { secret_name: secret.text(), ..Default::default() };
    Volume { secret: Some(source), ..volume(name) }
}

pub fn projected(
    name: &str,
    mode: i32,
    sources: impl IntoIterator<Item = VolumeProjection>,
) -> Volume {
    let sources = Some(sources.into_iter().collect());
    let source = ProjectedVolumeSource { default_mode: Some(mode), sources, ..Default::default() };
    Volume { projected: Some(source), ..volume(name) }
}

pub fn secret_files(secret: &str, optional: bool, items: &[(&str, &str)]) -> VolumeProjection {
    let source = SecretProjection {
        name: secret.into(),
        optional: nonzero(optional),
        items: key_paths(items),
    };
    VolumeProjection { secret: Some(source), ..Default::default() }
}

/// Pairs of a key and the file that is to hold it.
fn key_paths(items: &[(&str, &str)]) -> Option<Vec<KeyToPath>> {
    let item = |&(key, path): &(&str, &str)| KeyToPath {
        key: key.into(),
        path: path.into(),
        ..Default::default()
    };
    nonzero(items.iter().map(item).collect())
}

builder!(
    /// For a volume that holds a config map or a secret.
    VolumeBuilder for Volume => |it| {
    items(items: &[(&str, &str)]) => match &mut it.secret {
        Some(secret) => secret.items = key_paths(items),
        None => it.config_map.get_or_insert_default().items = key_paths(items),
    };
    mode(mode: i32) => match &mut it.secret {
        Some(secret) => secret.default_mode = Some(mode),
        None => it.config_map.get_or_insert_default().default_mode = Some(mode),
    };
    optional() => match &mut it.secret {
        Some(secret) => secret.optional = Some(true),
        None => it.config_map.get_or_insert_default().optional = Some(true),
    };
});
