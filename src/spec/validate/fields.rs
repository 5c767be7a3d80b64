//! Rules that concern one field alone, as tables.

use serde_json::Value;

use self::Rule::{Between, Gone, NotNegative, Required, Words};
use super::report::At;
use crate::spec::lacking::fits;
use crate::spec::shape::{Field, OTHER_CLOUD, Shape};

pub enum Rule {
    /// Must be set if its parent is.
    Required,
    /// Must be one of these, which have spaces between them.
    Words(&'static str),
    NotNegative,
    Between(i64, i64),
    /// Must be unset. The text says what to do instead.
    Gone(&'static str),
}

/// By dotted HCL path without indices. A path that starts with `*` fits all that end like it.
type Table = &'static [(&'static str, Rule)];

pub const CLUSTER: [Table; 4] = [SHARED, CLUSTER_ONLY, REMOVED, REMOVED_FROM_KUBELET];
pub const GROUP: [Table; 3] = [SHARED, GROUP_ONLY, REMOVED_FROM_KUBELET];

const SHARED: Table = &[
    ("file_assets.content", Required),
    ("file_assets.name", Required),
    ("hooks.exec_container.image", Required),
    ("update_policy", Words("automatic external")),
    ("*warm_pool.max_size", NotNegative),
    ("*warm_pool.min_size", NotNegative),
];

const CLUSTER_ONLY: Table = &[
    ("api.load_balancer.subnets.name", Required),
    ("cloud_provider.aws.nlb_security_group_mode", Words("Managed")),
    ("cluster_autoscaler.expander", Words("least-waste most-pods priority random")),
    ("container_runtime", Words("containerd")),
    ("etcd_cluster", Required),
    ("etcd_cluster.manager.backup_retention_days", Between(0, u32::MAX as i64)),
    ("etcd_cluster.member", Required),
    ("etcd_cluster.member.instance_group", Required),
    ("etcd_cluster.name", Required),
    ("etcd_cluster.provider", Words("Manager")),
    ("external_dns.provider", Words("dns-controller external-dns none")),
    ("external_dns.watch_namespace", Words("kube-system")),
    ("iam.service_account_external_permissions.aws", Required),
    ("iam.service_account_external_permissions.name", Required),
    ("iam.service_account_external_permissions.namespace", Required),
    ("kube_api_server.log_format", Words("text json")),
    ("kube_dns.provider", Words("CoreDNS KubeDNS")),
    ("*kubelet.cloud_provider", Words("external aws")),
    ("*kubelet.log_format", Words("text json")),
    ("*kubelet.memory_swap_behavior", Words("LimitedSwap UnlimitedSwap")),
    ("*kubelet.topology_manager_policy", Words("none best-effort restricted single-numa-node")),
    ("kube_controller_manager.cloud_provider", Words("external aws")),
    ("networking.calico.aws_src_dst_check", Words("Enable Disable DoNothing")),
    ("networking.calico.bpf_external_service_mode", Words("Tunnel DSR")),
    ("networking.calico.bpf_log_level", Words("Off Info Debug")),
    ("networking.calico.chain_insert_mode", Words("insert append")),
    ("networking.calico.encapsulation_mode", Words("ipip vxlan none")),
    ("networking.calico.ip_ip_mode", Words("Always CrossSubnet Never")),
    ("networking.calico.iptables_backend", Words("Auto Legacy NFT")),
    ("networking.calico.typha_replicas", NotNegative),
    ("networking.calico.vxlan_mode", Words("Always CrossSubnet Never")),
    ("networking.cilium.bpflb_algorithm", Words("random maglev")),
    ("networking.cilium.cluster_id", Between(0, 255)),
    ("networking.cilium.enable_policy", Words("default always never")),
    ("networking.cilium.encryption_type", Words("ipsec wireguard")),
    ("networking.cilium.identity_allocation_mode", Words("crd kvstore")),
    ("networking.cilium.ingress.default_load_balancer_mode", Words("shared dedicated")),
    ("networking.cilium.ipam", Words("kubernetes eni crd hostscope")),
    ("networking.cilium.monitor_aggregation", Words("low medium maximum")),
    ("networking.cilium.tunnel", Words("vxlan geneve disabled")),
    ("networking.flannel.backend", Words("udp vxlan")),
    ("networking.subnet", Required),
    ("networking.subnet.additional_routes.cidr", Required),
    ("networking.subnet.name", Required),
    ("networking.subnet.type", Required),
    ("networking.subnet.zone", Required),
    ("service_account_issuer_discovery.discovery_service.url", Required),
];

const ETCD_TUNING: Rule = Gone("Set etcd's own variable in manager.env.");
const NO_SUCH_FLAG: Rule = Gone("Kubernetes has dropped the flag. Remove it.");
const NO_BOOTSTRAP_TOKENS: Rule = Gone("Nodes join through kops-controller. Remove it.");
const RETIRED_NETWORK: Rule = Gone("Move to another pod network, such as Cilium or Calico.");

const REMOVED: Table = &[
    (
        "cloud_provider.aws.binaries_location",
        Gone("The state store cannot hold it. Use assets.file_repository."),
    ),
    ("containerd.g_visor", Gone("Set it on the instance groups that need it.")),
    ("docker", Gone("Nodes run containerd. Remove it.")),
    ("etcd_cluster.heartbeat_interval", ETCD_TUNING),
    ("etcd_cluster.leader_election_timeout", ETCD_TUNING),
    ("iam.legacy", Gone("Remove it, and grant what is missing in additional_policies.")),
    ("kube_api_server.admission_control", Gone("Use enable_admission_plugins.")),
    ("kube_api_server.address", NO_SUCH_FLAG),
    ("kube_api_server.audit_dynamic_configuration", NO_SUCH_FLAG),
    ("kube_api_server.authorization_rbac_super_user", NO_SUCH_FLAG),
    ("kube_api_server.basic_auth_file", NO_SUCH_FLAG),
    ("kube_api_server.etcd_quorum_read", NO_SUCH_FLAG),
    ("kube_api_server.enable_bootstrap_auth_token", NO_BOOTSTRAP_TOKENS),
    (
        "kube_controller_manager.experimental_cluster_signing_duration",
        Gone("Use cluster_signing_duration."),
    ),
    ("kube_scheduler.use_policy_config_map", Gone("Use a KubeSchedulerConfiguration object.")),
    ("*kubelet.bootstrap_kubeconfig", NO_BOOTSTRAP_TOKENS),
    ("*kubelet.cpu_cfs_quota_period", NO_SUCH_FLAG),
    ("networking.canal", RETIRED_NETWORK),
    ("networking.classic", RETIRED_NETWORK),
    ("networking.external", RETIRED_NETWORK),
    ("networking.lyft_vpc", RETIRED_NETWORK),
    ("networking.romana", RETIRED_NETWORK),
    ("networking.weave", RETIRED_NETWORK),
    ("node_authorization", NO_BOOTSTRAP_TOKENS),
];

/// With one of these, the kubelet would not start.
const REMOVED_FROM_KUBELET: Table = &[
    ("*kubelet.api_servers", NO_SUCH_FLAG),
    ("*kubelet.babysit_daemons", NO_SUCH_FLAG),
    ("*kubelet.configure_cbr0", NO_SUCH_FLAG),
    ("*kubelet.enable_cadvisor_json_endpoints", NO_SUCH_FLAG),
    ("*kubelet.enable_custom_metrics", NO_SUCH_FLAG),
    ("*kubelet.image_pull_progress_deadline", NO_SUCH_FLAG),
    ("*kubelet.network_plugin_mtu", NO_SUCH_FLAG),
    ("*kubelet.network_plugin_name", NO_SUCH_FLAG),
    ("*kubelet.non_masquerade_cidr", NO_SUCH_FLAG),
    ("*kubelet.nvidia_gp_us", NO_SUCH_FLAG),
    ("*kubelet.reconcile_cidr", NO_SUCH_FLAG),
    ("*kubelet.require_kubeconfig", NO_SUCH_FLAG),
    ("*kubelet.seccomp_profile_root", NO_SUCH_FLAG),
    ("*kubelet.experimental_allowed_unsafe_sysctls", Gone("Use allowed_unsafe_sysctls.")),
    (
        "*kubelet.image_minimum_gc_age",
        Gone("nodeup passes it as a flag that no kubelet has. Remove it."),
    ),
];

const GROUP_ONLY: Table = &[
    ("additional_user_data.content", Required),
    ("additional_user_data.name", Required),
    ("additional_user_data.type", Required),
    (
        "additional_user_data.type",
        Words(
            "text/x-shellscript text/cloud-config text/cloud-boothook text/cloud-config-archive \
             text/part-handler text/upstart-job text/x-include-once-url text/x-include-url",
        ),
    ),
    ("autoscale_priority", Between(i16::MIN as i64, i16::MAX as i64)),
    ("cpu_credits", Words("standard unlimited")),
    ("instance_interruption_behavior", Words("terminate stop hibernate")),
    ("instance_metadata.http_put_response_hop_limit", Between(1, 64)),
    ("instance_metadata.http_tokens", Words("required optional")),
    ("max_size", NotNegative),
    ("min_size", NotNegative),
    ("mixed_instances_policy.on_demand_above_base", Between(0, 100)),
    ("mixed_instances_policy.on_demand_base", NotNegative),
    (
        "mixed_instances_policy.spot_allocation_strategy",
        Words(
            "price-capacity-optimized capacity-optimized capacity-optimized-prioritized \
             diversified lowest-price",
        ),
    ),
    ("root_volume.iops", NotNegative),
    ("root_volume.size", NotNegative),
    ("root_volume.throughput", NotNegative),
    ("root_volume.type", Words("gp3 gp2 io1 io2 standard")),
    ("spot_duration_in_minutes", Words("60 120 180 240 300 360")),
    ("tenancy", Words("default dedicated host")),
    ("volume_mounts.device", Required),
    ("volume_mounts.filesystem", Required),
    ("volume_mounts.filesystem", Words("ext4 xfs btfs")),
    ("volume_mounts.path", Required),
    ("volumes.device", Required),
    ("volumes.size", NotNegative),
    ("volumes.size", Required),
];

/// `spec` is in kOps's internal JSON.
pub fn check(at: &At, shape: Shape, spec: &Value, tables: &[Table]) {
    check_struct(at, shape.fields(), spec, "", tables);
}

fn check_struct(at: &At, fields: &[Field], object: &Value, parent: &str, tables: &[Table]) {
    for field in fields {
        let (at, value) = (at.field(field.name()), &object[field.json]);
        let path = format!("{parent}{}", field.name());
        let rules = tables.iter().copied().flatten().filter(|(pattern, _)| fits(pattern, &path));
        rules.for_each(|(_, rule)| rule.check(&at, field, value));
        at.refuse_unless(!field.unsupported || value.is_null(), OTHER_CLOUD);
        match (field.shape, value) {
            (Shape::List(item), Value::Array(items)) => {
                for (index, value) in items.iter().enumerate() {
                    check_struct(
                        &at.index(index),
                        item.fields(),
                        value,
                        &format!("{path}."),
                        tables,
                    );
                }
            }
            (shape, Value::Object(_)) => {
                check_struct(&at, shape.fields(), value, &format!("{path}."), tables);
            }
            _ => {}
        }
    }
}

impl Rule {
    fn check(&self, at: &At, field: &Field, value: &Value) {
        let is_unset = field.is_unset(value);
        match self {
            Required => at.refuse_unless(!is_unset, "is required"),
            _ if is_unset => {}
            Words(words) => {
                let text = value.as_str().map_or_else(|| value.to_string(), String::from);
                at.refuse_unless(
                    words.split(' ').any(|word| word == text),
                    format!("is {value}, but must be one of: {}", words.replace(' ', ", ")),
                );
            }
            NotNegative => at.refuse_unless(value.as_i64() >= Some(0), "must not be negative"),
            Between(least, most) => at.refuse_unless(
                value.as_i64().is_some_and(|number| (*least..=*most).contains(&number)),
                format!("is {value}, but must be from {least} to {most}"),
            ),
            Gone(remedy) => at.refuse(format!("is not supported. {remedy}")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::release::LINES;
    use crate::spec::{ClusterSpec, InstanceGroupSpec, SpecValue};

    fn paths(shape: Shape, parent: &str) -> Vec<String> {
        let fields = if let Shape::List(item) = shape { item.fields() } else { shape.fields() };
        let below = |field: &Field| {
            let path = format!("{parent}{}", field.name());
            [paths(field.shape, &format!("{path}.")), vec![path]].concat()
        };
        fields.iter().flat_map(below).collect()
    }

    #[test]
    fn every_rule_names_a_field() {
        let specs = [(ClusterSpec::SHAPE, &CLUSTER[..]), (InstanceGroupSpec::SHAPE, &GROUP[..])];
        for (shape, tables) in specs {
            let paths = paths(shape, "");
            for (pattern, _) in tables.iter().copied().flatten() {
                assert!(paths.iter().any(|path| fits(pattern, path)), "{pattern}");
            }
        }
    }

    #[test]
    fn every_setting_that_a_line_lacks_is_a_field() {
        let paths = paths(ClusterSpec::SHAPE, "");
        for pattern in LINES.iter().flat_map(|line| line.lacking).flat_map(|it| it.paths) {
            assert!(paths.iter().any(|path| fits(pattern, path)), "{pattern}");
        }
    }
}
