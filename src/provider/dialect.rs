//! The spellings of earlier Go providers. Nothing below the provider layer sees them.

use crate::plugin::{Member, Type, Value};
use crate::problem::{Path, Problem};
use crate::spec::{Map, Role};

/// Paths are dot-separated, and lead through blocks that can appear only once.
pub struct Alias {
    old: &'static str,
    today: Today,
    description: &'static str,
    /// The members of the old block that differ from today's.
    within: &'static [Alias],
}

enum Today {
    At(&'static str),
    /// kOps reads the setting and discards it.
    Retired(&'static Type),
}

macro_rules! aliases {
    (@today retired $type:ident) => { Today::Retired(&Type::$type) };
    (@today $path:literal) => { Today::At($path) };
    (@description retired $type:ident) => { "Has no effect: kOps has retired it." };
    (@description $path:literal) => { concat!("The older spelling of `", $path, "`.") };
    ($($old:literal => ($($today:tt)+) $({ $($within:tt)* })?,)*) => {&[$(
        Alias {
            old: $old,
            today: aliases!(@today $($today)+),
            description: aliases!(@description $($today)+),
            within: aliases!($($($within)*)?),
        },
    )*]};
}

pub const CLUSTER: &[Alias] = aliases! {
    "additional_network_cidrs" => ("networking.additional_network_cidrs"),
    "additional_sans" => ("api.additional_sans"),
    "aws_load_balancer_controller" => ("cloud_provider.aws.load_balancer_controller"),
    "cloud_config.aws_ebs_csi_driver" => ("cloud_provider.aws.ebs_csi_driver"),
    "cloud_config.disable_security_group_ingress" => ("cloud_provider.aws.disable_security_group_ingress"),
    "cloud_config.elb_security_group" => ("cloud_provider.aws.elb_security_group"),
    "cloud_config.node_ip_families" => ("cloud_provider.aws.node_ip_families"),
    "cloud_config.spotinst_orientation" => ("cloud_provider.aws.spotinst_orientation"),
    "cloud_config.spotinst_product" => ("cloud_provider.aws.spotinst_product"),
    "config_base" => ("config_store.base"),
    "egress_proxy" => ("networking.egress_proxy"),
    "isolate_masters" => ("networking.isolate_control_plane"),
    "key_store" => ("config_store.keypairs"),
    "kube_api_server.target_ram_mb" => (retired Number),
    "kubernetes_api_access" => ("api.access"),
    "master_internal_name" => (retired String),
    "master_kubelet" => ("control_plane_kubelet"),
    "master_public_name" => ("api.public_name"),
    "network_cidr" => ("networking.network_cidr"),
    "network_id" => ("networking.network_id"),
    "networking.kuberouter" => ("networking.kube_router"),
    "networking.topology.control_plane" => (retired String),
    "networking.topology.nodes" => (retired String),
    "node_termination_handler" => ("cloud_provider.aws.node_termination_handler") {
        "enable_scheduled_event_draining" => ("enable_scheduled_event_draining.value"),
        "enable_sqs_termination_draining" => ("enable_sqs_termination_draining.value"),
        "exclude_from_load_balancers" => ("exclude_from_load_balancers.value"),
    },
    "non_masquerade_cidr" => ("networking.non_masquerade_cidr"),
    "pod_cidr" => ("networking.pod_cidr"),
    "pod_identity_webhook" => ("cloud_provider.aws.pod_identity_webhook"),
    "secret_store" => ("config_store.secrets"),
    "service_cluster_ip_range" => ("networking.service_cluster_ip_range"),
    "subnet" => ("networking.subnet") {
        "provider_id" => ("id"),
    },
    "tag_subnets" => ("networking.tag_subnets"),
    "topology.bastion" => ("networking.topology.bastion") {
        "idle_timeout_seconds" => (retired Number),
    },
    "topology.dns.type" => ("networking.topology.dns"),
    "topology.masters" => (retired String),
    "topology.nodes" => (retired String),
    "warm_pool" => ("cloud_provider.aws.warm_pool"),
};

pub const GROUP: &[Alias] = aliases! {
    "root_volume_encryption" => ("root_volume.encryption"),
    "root_volume_encryption_key" => ("root_volume.encryption_key"),
    "root_volume_iops" => ("root_volume.iops"),
    "root_volume_optimization" => ("root_volume.optimization"),
    "root_volume_size" => ("root_volume.size"),
    "root_volume_throughput" => ("root_volume.throughput"),
    "root_volume_type" => ("root_volume.type"),
};

/// Today's members, and the old ones beside them.
pub fn with_old_members(today: Vec<Member>, aliases: &[Alias]) -> Vec<Member> {
    let mut all = today.clone();
    for alias in aliases {
        let mut member = match alias.today {
            Today::Retired(r#type) => Member::optional("", r#type.clone(), ""),
            Today::At(path) => member_at(&today, path).expect("aliases name real members").clone(),
        };
        member.description = alias.description;
        if let Some(members) = member.r#type.members_mut() {
            *members = with_old_members(std::mem::take(members), alias.within);
        }
        insert_member(&mut all, alias.old, member);
    }
    all
}

/// The same settings in today's spelling.
pub fn modernise(mut value: Value, aliases: &[Alias]) -> Result<Value, Problem> {
    for alias in aliases {
        let mut old = take(&mut value, alias.old);
        let Today::At(path) = alias.today else { continue };
        if is_unset(&old) {
            continue;
        }
        if !is_unset(at(&value, path)) {
            let message = format!("is the older spelling of {path}, which is also set; keep one");
            return Err(Problem::at(alias.old, message));
        }
        for (index, body) in bodies(&mut old, alias).enumerate() {
            *body = modernise(std::mem::take(body), alias.within)
                .map_err(|problem| problem.under(index).under(alias.old))?;
        }
        put(&mut value, path, old);
    }
    Ok(value)
}

/// The key `master` is now `control-plane`. Where a map has both, validation refuses the old one.
pub fn modernise_role_keys<T>(by_role: &mut Map<T>) {
    let today = Role::ControlPlane.lowercase();
    if !by_role.contains_key(today)
        && let Some(value) = by_role.remove("master")
    {
        by_role.insert(today.to_owned(), value);
    }
}

/// Moves settings in today's spelling to the old paths that `example` uses.
pub fn spell_like(value: Value, example: &Value, aliases: &[Alias]) -> Value {
    to_old(value, aliases.iter().filter(|alias| !is_unset(at(example, alias.old))))
}

/// The old path where `example` uses it, and otherwise today's.
pub fn path_like(path: Path, example: &Value, aliases: &[Alias]) -> Path {
    let mut used = aliases.iter().filter(|alias| !is_unset(at(example, alias.old)));
    let old = used.find_map(|alias| {
        let Today::At(today) = alias.today else { return None };
        let rest = path.0.strip_prefix(Path::of(today).0.as_slice())?;
        Some(Path([&Path::of(alias.old).0, rest].concat()))
    });
    old.unwrap_or(path)
}

/// Each setting in both spellings, so that references of either dialect find it.
pub fn in_both_spellings(mut value: Value, aliases: &[Alias]) -> Value {
    let old = to_old(value.clone(), aliases);
    for alias in aliases {
        put(&mut value, alias.old, at(&old, alias.old).clone());
    }
    value
}

fn to_old<'a>(mut value: Value, aliases: impl IntoIterator<Item = &'a Alias>) -> Value {
    for alias in aliases {
        let Today::At(path) = alias.today else { continue };
        let mut moved = take(&mut value, path);
        for body in bodies(&mut moved, alias) {
            *body = to_old(std::mem::take(body), alias.within);
        }
        put(&mut value, alias.old, moved);
    }
    value
}

/// Modules pass `""` and `[]` for what they leave unset. An unknown is judged once it is known.
pub fn is_unset(value: &Value) -> bool {
    match value {
        Value::Bool(_) | Value::Integer(_) => false,
        other => other.is_zero() || *other == Value::Unknown,
    }
}

fn bodies<'a>(blocks: &'a mut Value, alias: &Alias) -> impl Iterator<Item = &'a mut Value> {
    match blocks {
        Value::List(bodies) if !alias.within.is_empty() => bodies.iter_mut(),
        _ => Default::default(),
    }
}

fn member_at<'a>(members: &'a [Member], path: &str) -> Option<&'a Member> {
    let named = |name| members.iter().find(|member| member.name == name);
    match path.split_once('.') {
        Some((block, rest)) => member_at(named(block)?.r#type.members(), rest),
        None => named(path),
    }
}

fn insert_member(members: &mut Vec<Member>, path: &'static str, member: Member) {
    let (name, rest) = path.split_once('.').unzip();
    let name = name.unwrap_or(path);
    let existing = members.iter().position(|it| it.name == name).map(|it| members.swap_remove(it));
    members.push(match rest {
        None => Member { name, ..member },
        Some(rest) => {
            let mut block =
                existing.unwrap_or(Member::block(name, "An older spelling.", Vec::new()));
            if let Some(inner) = block.r#type.members_mut() {
                insert_member(inner, rest, member);
            }
            block
        }
    });
}

fn at<'a>(value: &'a Value, path: &str) -> &'a Value {
    match path.split_once('.') {
        Some((block, rest)) => at(value.block(block), rest),
        None => value.get(path),
    }
}

/// A block that held nothing else goes too.
fn take(value: &mut Value, path: &str) -> Value {
    let Some((block, rest)) = path.split_once('.') else { return value.take(path) };
    if matches!(at(value, path), Value::Null) || *value.get(block) == Value::Unknown {
        return Value::Null;
    }
    let mut body = value.block(block).clone();
    let taken = take(&mut body, rest);
    value.set(block, (!body.is_zero()).then(|| Value::list([body])));
    taken
}

fn put(value: &mut Value, path: &str, new: Value) {
    match path.split_once('.') {
        _ if new.is_null() => {}
        None => value.set(path, new),
        Some((block, rest)) => {
            let mut body = value.block(block).clone();
            put(&mut body, rest, new);
            value.set(block, Value::list([body]));
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn old() -> Value {
        Value::from(json!({
            "subnet": [{"name": "a", "provider_id": "subnet-1"}],
            "topology": [{"dns": [{"type": "Private"}]}],
            "node_termination_handler": [{"enable_sqs_termination_draining": false}],
            "networking": [{"calico": [{}]}],
        }))
    }

    fn today() -> Value {
        let handler = json!([{"enable_sqs_termination_draining": [{"value": false}]}]);
        Value::from(json!({
            "cloud_provider": [{"aws": [{"node_termination_handler": handler}]}],
            "networking": [{
                "calico": [{}],
                "subnet": [{"name": "a", "id": "subnet-1"}],
                "topology": [{"dns": "Private"}],
            }],
        }))
    }

    #[test]
    fn settings_move_to_todays_paths_and_back() {
        assert_eq!(modernise(old().with("master_internal_name", "api"), CLUSTER), Ok(today()));
        assert_eq!(spell_like(today(), &old(), CLUSTER), old());
        assert_eq!(spell_like(today(), &today(), CLUSTER), today());
    }

    #[test]
    fn both_spellings_at_once_are_refused() {
        let both = today().with("subnet", old().get("subnet"));
        assert_eq!(
            modernise(both, CLUSTER).unwrap_err().to_string(),
            "subnet is the older spelling of networking.subnet, which is also set; keep one",
        );
    }
}
