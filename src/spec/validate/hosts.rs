//! Settings that both the cluster and a group can have.

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};

use super::report::At;
use crate::spec::queries::{GROUP_LABEL, loose_version};
use crate::spec::{
    ContainerdConfig, FileAssetSpec, HookSpec, IntOrString, Map, RollingUpdate, WarmPoolSpec,
};

/// A group may repeat the tag that names it.
pub fn cloud_labels(at: &At, labels: &Map<String>, group_name: Option<&str>) {
    let prefixes = ["kubernetes.io/cluster/", "k8s.io/role/", "kops.k8s.io/"];
    for (key, value) in labels {
        let reserved = matches!(key.as_str(), "Name" | "KubernetesCluster")
            || prefixes.iter().any(|prefix| key.starts_with(prefix));
        at.field("cloud_labels").key(key).refuse_unless(
            !reserved || (key == GROUP_LABEL && Some(value.as_str()) == group_name),
            "is a tag that kOps sets itself. Remove it.",
        );
    }
}

pub fn containerd(at: &At, config: Option<&ContainerdConfig>) {
    let Some(config) = config else { return };
    let at = at.field("containerd");
    let nri = config.nri.as_ref().is_some_and(|nri| nri.enabled == Some(true));
    let oldest = if nri { semver::Version::new(1, 7, 0) } else { semver::Version::new(1, 3, 4) };
    if let Some(text) = &config.version {
        at.refuse_if(
            loose_version(text).is_none_or(|version| version < oldest),
            "version",
            format!("is {text:?}, but these settings need a version from {oldest} on"),
        );
    }
    let Some(packages) = &config.packages else { return };
    for (architecture, url, hash) in [
        ("amd64", &packages.url_amd64, &packages.hash_amd64),
        ("arm64", &packages.url_arm64, &packages.hash_arm64),
    ] {
        let hash_field = format!("packages.hash_{architecture}");
        let message = format!("and url_{architecture} must be given together");
        at.refuse_if(url.is_some() != hash.is_some(), &hash_field, message);
        let too_long = hash.as_ref().is_some_and(|hash| hash.len() > 64);
        at.refuse_if(too_long, &hash_field, "must be a SHA-256 digest of 64 hex digits");
    }
}

pub fn file_assets(at: &At, assets: &[FileAssetSpec]) {
    for (at, asset) in at.each("file_assets", assets) {
        at.refuse_if(
            !asset.mode.chars().all(|digit| digit.is_digit(8)),
            "mode",
            format!("is {:?}, but must be octal digits, such as \"0440\"", asset.mode),
        );
        let encoded = asset.unpadded_base64().unwrap_or_default().replace(['\r', '\n'], "");
        at.refuse_if(
            BASE64_STANDARD_NO_PAD.decode(encoded).is_err(),
            "content",
            "is not base64. Encode it with base64encode, or unset is_base64.",
        );
    }
}

pub fn hooks(at: &At, hooks: &[HookSpec]) {
    for (at, hook) in at.each("hooks", hooks) {
        // A hook that is off needs only the name of the unit that it stops.
        if hook.enabled == Some(false) {
            continue;
        }
        let has_container = hook.exec_container.is_some();
        at.refuse_unless(
            !hook.manifest.is_empty() || has_container,
            "needs a manifest or an exec_container",
        );
        for (field, given) in [
            ("exec_container", has_container),
            ("before", !hook.before.is_empty()),
            ("requires", !hook.requires.is_empty()),
        ] {
            let message = "cannot be used with use_raw_manifest. Put it in the manifest.";
            at.refuse_if(given && hook.use_raw_manifest, field, message);
        }
    }
}

pub fn rolling_update(at: &At, settings: Option<&RollingUpdate>, on_control_plane: bool) {
    let Some(settings) = settings else { return };
    let at = at.field("rolling_update");
    let amount = |field, value: &Option<IntOrString>| {
        let amount = match value.as_ref()? {
            IntOrString::Int(count) => u32::try_from(*count).ok(),
            IntOrString::String(text) => text.strip_suffix('%').and_then(|it| it.parse().ok()),
        };
        at.refuse_if(amount.is_none(), field, "must be a count or a percentage, such as 2 or 25%");
        amount
    };
    let unavailable = amount("max_unavailable", &settings.max_unavailable);
    let surge = amount("max_surge", &settings.max_surge);
    at.refuse_if(
        on_control_plane && surge > Some(0),
        "max_surge",
        "must be 0 on the control plane, whose etcd volume serves one instance at a time",
    );
    at.refuse_if(
        unavailable == Some(0) && surge == Some(0),
        "max_surge",
        "and max_unavailable cannot both be 0, or no node could be replaced",
    );
}

pub fn sysctl_parameters(at: &At, parameters: &[String]) {
    for (at, parameter) in at.each("sysctl_parameters", parameters) {
        at.refuse_unless(parameter.contains('='), "must have the form name=value");
    }
}

pub fn security_groups(at: &At, additional: &[String], replacement: Option<&String>) {
    at.unique("additional_security_groups", additional, |id| id);
    let replacement = replacement.map(|id| (at.field("security_group_override"), id));
    for (at, id) in at.each("additional_security_groups", additional).into_iter().chain(replacement)
    {
        at.id(id, &["sg-"]);
    }
}

pub fn warm_pool_sizes(at: &At, pool: &WarmPoolSpec) {
    at.refuse_if(
        pool.max_size.is_some_and(|most| (0..pool.min_size).contains(&most)),
        "warm_pool.max_size",
        format!("must be at least the pool's min_size of {}", pool.min_size),
    );
}
