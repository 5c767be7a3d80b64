//! Whether a stored file says what we would write. If so it stays, and no node is replaced for it.

use serde_json::{Value, json};

use crate::yaml;

const DIGEST_MARK: &str = "@sha256:";
const DIGEST_LENGTH: usize = 64;

/// The shell scripts in add-ons, each by what it acts on, in order. None depends on a setting, and
/// ours are worded differently from kOps's. A change to one reaches running clusters only if it is
/// also made here.
const SCRIPTS: &[&[&str]] = &[
    &[
        "cp /usr/bin/cilium-mount /hostbin/",
        "nsenter --cgroup=/hostproc/1/ns/cgroup --mount=/hostproc/1/ns/mnt",
        "BIN_PATH",
        "CGROUP_ROOT",
        "rm ",
    ],
    &[
        "cp /usr/bin/cilium-sysctlfix /hostbin/",
        "nsenter --mount=/hostproc/1/ns/mnt",
        "BIN_PATH",
        "rm ",
    ],
    &["mount -t bpf bpf /sys/fs/bpf"],
    &["/var/run/cilium/monitor1_2.sock", "sleep", "cilium-dbg monitor"],
    &["iptables-save", "AWS-SNAT-CHAIN", "AWS-CONNMARK-CHAIN", "iptables-restore"],
    &["/opt/cni/bin/cni-kindnet", "/cni/cni-kindnet", "chmod"],
    &["10-kuberouter.conflist", "rm -f", "*.conf", "cp /etc/kube-router/cni-conf.json", "mv "],
];

pub fn same_meaning(stored: &str, wanted: &str) -> bool {
    stored.trim() == wanted.trim() || same_once_read(stored, wanted, |documents| documents)
}

/// For the manifest of one of our add-ons, of which the stored one may be kOps's.
pub fn same_addon(stored: &str, wanted: &str) -> bool {
    same_once_read(stored, wanted, |mut objects| {
        objects.sort_by_cached_key(object_name);
        objects.into_iter().map(object_meaning).collect()
    })
}

fn same_once_read(stored: &str, wanted: &str, read: impl Fn(Vec<Value>) -> Vec<Value>) -> bool {
    match (yaml::parse_all(stored), yaml::parse_all(wanted)) {
        (Ok(stored), Ok(wanted)) => same_items(&read(stored), &read(wanted)),
        _ => false,
    }
}

fn same_items(stored: &[Value], wanted: &[Value]) -> bool {
    stored.len() == wanted.len()
        && stored.iter().zip(wanted).all(|(stored, wanted)| same(stored, wanted))
}

pub(super) fn same(stored: &Value, wanted: &Value) -> bool {
    match (stored, wanted) {
        (Value::Object(stored_fields), Value::Object(wanted_fields)) => {
            let only_stored = stored_fields.keys().filter(|key| !wanted_fields.contains_key(*key));
            wanted_fields.keys().chain(only_stored).all(|key| same(&stored[key], &wanted[key]))
        }
        (Value::Array(stored), Value::Array(wanted)) => same_items(stored, wanted),
        // kOps adds to each image the digest that its tag had at the time.
        (Value::String(stored), Value::String(wanted)) => {
            stored == wanted
                || stored
                    .split_once(DIGEST_MARK)
                    .is_some_and(|(image, digest)| image == wanted && digest.len() == DIGEST_LENGTH)
        }
        _ => stored == wanted,
    }
}

/// What tells a Kubernetes object from the others in its manifest.
pub fn object_name(object: &Value) -> String {
    let text = |pointer| object.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
    format!("{} {}/{}", text("/kind"), text("/metadata/namespace"), text("/metadata/name"))
}

/// An add-on's object without the spellings that make no difference to the cluster.
pub fn object_meaning(object: Value) -> Value {
    // Ours come from the vendor, and kOps has edited its copies. Either changes only with an image.
    if object["kind"] == "CustomResourceDefinition" {
        let addon = &object["metadata"]["labels"]["addon.kops.k8s.io/name"];
        return json!({"definition": object_name(&object), "addon": addon});
    }
    field_meaning("", object)
}

fn field_meaning(key: &str, value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(|item| field_meaning(key, item)).collect(),
        Value::Object(fields) => {
            let fields = fields.into_iter().map(|(key, value)| (field_meaning(&key, value), key));
            let present = fields.filter(|(value, key)| !is_absent(key, value));
            present.map(|(value, key)| (key, value)).collect()
        }
        Value::String(text) if matches!(key, "command" | "args") => {
            known_script(&text).unwrap_or(text.into())
        }
        Value::String(text) if key == "Corefile" => text.trim_end().into(),
        Value::String(text) if holds_document(key) => {
            yaml::parse(&text).map_or(text.into(), |document| field_meaning("", document))
        }
        _ => value,
    }
}

fn is_absent(key: &str, value: &Value) -> bool {
    let optional =
        ["annotations", "labels", "loadBalancer", "resources", "securityContext", "status"];
    value.is_null() || (optional.contains(&key) && *value == json!({}))
}

fn holds_document(key: &str) -> bool {
    key.ends_with(".yaml")
        || key.ends_with(".json")
        || ["etcd-config", "cni_network_config", "kvstore-opt"].contains(&key)
}

fn known_script(text: &str) -> Option<Value> {
    let mentions = |facts: &&&[&str]| {
        facts.iter().try_fold(text, |rest, fact| Some(rest.split_once(fact)?.1)).is_some()
    };
    SCRIPTS.iter().find(mentions).map(|facts| json!({"script": facts}))
}

#[cfg(test)]
mod tests {
    use super::{same_addon, same_meaning};

    #[test]
    fn form_and_a_resolved_digest_do_not_count() {
        let pinned = |digit: &str| format!("image: pause:3@sha256:{}", digit.repeat(64));
        assert!(same_meaning("b: [1]\na: 'x'\nc: null\n", "a: x\nb:\n- 1\n"));
        assert!(same_meaning(&pinned("a"), "image: pause:3"));
        assert!(!same_meaning(&pinned("a"), &pinned("b")));
        assert!(!same_meaning("image: pause:3", &pinned("a")));
        assert!(!same_meaning("a: false", "b: null"));
    }

    #[test]
    fn an_addon_may_differ_in_order_and_wording_but_not_in_a_setting() {
        let stored = "kind: B\nargs: ['mount | grep bpf || mount -t bpf bpf /sys/fs/bpf']\n---\n\
                      kind: A\nstatus: {}\ndata: {config.json: '{\"mtu\": 1}'}";
        let wanted = "kind: A\ndata: {config.json: '{\"mtu\":1}'}\n---\n\
                      kind: B\nargs: ['mount -t bpf bpf /sys/fs/bpf']";
        assert!(same_addon(stored, wanted));
        assert!(!same_addon(stored, &wanted.replace(":1", ":2")));
        assert!(!same_addon(stored, &wanted.replace("/sys/fs/bpf", "/run/bpf")));
        assert!(!same_addon(stored, &format!("{wanted}\n---\nkind: C")));
    }
}
