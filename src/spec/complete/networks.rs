//! Defaults of pod networks.

use super::Context;
use crate::spec::unset::OrSet;
use crate::spec::{CiliumNetworkingSpec, KindnetMasqueradeSpec, NetworkingSpec};

pub(super) fn complete(networking: &mut NetworkingSpec, context: &Context) {
    if let Some(calico) = &mut networking.calico {
        calico.encapsulation_mode.or_set(if context.ipv6 { "none" } else { "ipip" });
    }
    if let Some(config) = &mut networking.cilium {
        cilium(config, context);
    }
    if let Some(kindnet) = &mut networking.kindnet {
        kindnet.version.or_set(context.components.kindnet);
        kindnet.fast_path_threshold.or_set(0);
        kindnet.log_level.or_set(2);
        let internal =
            [&networking.network_cidr, &networking.pod_cidr, &networking.service_cluster_ip_range];
        kindnet.masquerade.get_or_insert_with(|| KindnetMasqueradeSpec {
            enabled: Some(!context.ipv6),
            non_masquerade_cidrs: if context.ipv6 {
                vec![]
            } else {
                internal.map(String::from).into()
            },
        });
    }
}

fn cilium(cilium: &mut CiliumNetworkingSpec, context: &Context) {
    cilium.version.or_set(context.components.cilium);
    cilium.cluster_name.or_set("default");
    cilium.cpu_request.or_set("25m");
    cilium.memory_request.or_set("128Mi");
    cilium.agent_prometheus_port.or_set(9090);
    cilium.monitor_aggregation.or_set("medium");
    cilium.identity_allocation_mode.or_set("crd");
    cilium.identity_change_grace_period.or_set("5s");
    cilium.sidecar_istio_proxy_image.or_set("cilium/istio_proxy");
    cilium.to_fqdns_dns_reject_response_code.or_set("refused");

    cilium.ipam.or_set("kubernetes");
    let eni = cilium.ipam == "eni";
    cilium.tunnel.or_set(if eni || context.ipv6 { "disabled" } else { "vxlan" });
    cilium.masquerade.or_set(!context.ipv6);
    cilium.enable_bpf_masquerade.or_set(eni);
    if cilium.enable_encryption {
        cilium.encryption_type.or_set("ipsec");
    }

    cilium.bpflb_algorithm.or_set("random");
    cilium.bpflb_maglev_table_size.or_set("16381");
    cilium.bpf_policy_map_max.or_set(1 << 14);
    cilium.bpflb_map_max.or_set(1 << 16);
    cilium.bpfct_global_any_max.or_set(1 << 18);
    cilium.bpfct_global_tcp_max.or_set(1 << 19);
    cilium.bpfnat_global_max.or_set(1 << 19);
    cilium.bpf_neigh_global_max.or_set(1 << 19);

    cilium.cni_exclusive.or_set(true);
    cilium.disable_cnp_status_updates.or_set(true);
    cilium.enable_endpoint_health_checking.or_set(true);
    cilium.enable_l7_proxy.or_set(true);
    cilium.enable_remote_node_identity.or_set(true);
    cilium.enable_host_firewall.or_set(false);
    cilium.enable_local_redirect_policy.or_set(false);
    cilium.enable_unreachable_routes.or_set(false);

    // Giving the block of one of these turns it on.
    let given = [cilium.hubble.is_some(), cilium.ingress.is_some(), cilium.gateway_api.is_some()];
    let switches = [
        &mut cilium.hubble.get_or_insert_default().enabled,
        &mut cilium.ingress.get_or_insert_default().enabled,
        &mut cilium.gateway_api.get_or_insert_default().enabled,
    ];
    switches.into_iter().zip(given).for_each(|(enabled, given)| enabled.or_set(given));
}
