//! The choice of pod network, and its settings.

use std::net::IpAddr;

use super::addons::needs_cert_manager;
use super::report::At;
use crate::spec::queries::loose_version;
use crate::spec::{CalicoNetworkingSpec, CiliumNetworkingSpec, Cluster};

const NO_IPV6: &str = "does not work in an IPv6 cluster";

pub fn check(at: &At, cluster: &Cluster) {
    kube_proxy(at, cluster);
    let (at, networking) = (at.field("networking"), &cluster.spec.networking);
    // Each network, whether it is chosen, and whether it carries IPv6.
    let networks = [
        ("amazon_vpc", networking.amazon_vpc.is_some(), false),
        ("calico", networking.calico.is_some(), true),
        ("cilium", networking.cilium.is_some(), true),
        ("cni", networking.cni.is_some(), true),
        ("flannel", networking.flannel.is_some(), false),
        ("kindnet", networking.kindnet.is_some(), true),
        ("kopeio", networking.kopeio.is_some(), false),
        ("kube_router", networking.kube_router.is_some(), false),
        ("kubenet", networking.kubenet.is_some(), false),
    ];
    let mut chosen = Vec::new();
    for (name, _, carries_ipv6) in networks.into_iter().filter(|(_, is_chosen, _)| *is_chosen) {
        at.refuse_if(cluster.is_ipv6_only() && !carries_ipv6, name, NO_IPV6);
        chosen.push(name);
    }
    at.refuse_unless(chosen.len() <= 1, format!("has {}. Keep one.", chosen.join(" and ")));

    if let Some(config) = &networking.calico {
        calico(&at.field("calico"), config, cluster.is_ipv6_only());
    }
    if let Some(config) = &networking.cilium {
        cilium(&at.field("cilium"), config, cluster);
    }
    if let Some(masquerade) = networking.kindnet.as_ref().and_then(|it| it.masquerade.as_ref()) {
        let field = "kindnet.masquerade.non_masquerade_cidrs";
        for (at, range) in at.each(field, &masquerade.non_masquerade_cidrs) {
            at.cidr(range);
        }
    }
}

fn kube_proxy(at: &At, cluster: &Cluster) {
    let networking = &cluster.spec.networking;
    let runs = cluster.spec.kube_proxy.as_ref().is_none_or(|proxy| proxy.enabled != Some(false));
    for (replacement, is_on) in [
        ("kube-router", networking.kube_router.is_some()),
        ("Calico's BPF mode", networking.calico.as_ref().is_some_and(|it| it.bpf_enabled)),
        ("Cilium's NodePort", networking.cilium.as_ref().is_some_and(|it| it.enable_node_port)),
    ] {
        let message = format!("must be false, since {replacement} does kube-proxy's job");
        at.refuse_if(runs && is_on, "kube_proxy.enabled", message);
    }
}

fn cilium(at: &At, cilium: &CiliumNetworkingSpec, cluster: &Cluster) {
    if let Ok(release) = cluster.release() {
        let line = |text: &str| loose_version(text).map(|version| (version.major, version.minor));
        let (given, ours) = (&cilium.version, release.components.cilium);
        at.refuse_if(
            !given.is_empty() && (!given.starts_with('v') || line(given) != line(ours)),
            "version",
            format!("is {given:?}, but must be {ours} or another patch of it. Remove it for that."),
        );
    }
    needs_cert_manager(at, cluster, "hubble", cilium.hubble.as_ref().and_then(|it| it.enabled));
    let ipv6 = cluster.is_ipv6_only();
    at.refuse_if(ipv6 && cilium.enable_encryption, "enable_encryption", NO_IPV6);
    at.refuse_if(ipv6 && cilium.ipam == "eni", "ipam", format!("is eni, which {NO_IPV6}"));
    at.refuse_if(
        cilium.identity_allocation_mode == "kvstore" && !cilium.etcd_managed,
        "identity_allocation_mode",
        "can be kvstore only with etcd_managed",
    );
    at.refuse_if(
        cilium.etcd_managed && !cluster.uses_cilium_etcd(),
        "etcd_managed",
        "needs an etcd cluster named cilium",
    );
    at.refuse_if(
        cilium.bpflb_sock_host_ns_only
            && !cilium.bpflb_sock
            && cluster.release().is_ok_and(|it| !it.lacks("networking.cilium.bpflb_sock")),
        "bpflb_sock_host_ns_only",
        "needs bpflb_sock",
    );
    at.refuse_if(
        !cilium.encryption_type.is_empty() && !cilium.enable_encryption,
        "encryption_type",
        "needs enable_encryption",
    );
    at.refuse_if(
        cilium.install_iptables_rules == Some(false) && cilium.enable_l7_proxy != Some(false),
        "enable_l7_proxy",
        "must be false while Cilium installs no iptables rules",
    );
}

fn calico(at: &At, calico: &CalicoNetworkingSpec, ipv6: bool) {
    let encapsulation = calico.encapsulation_mode.as_str();
    at.refuse_if(
        !encapsulation.is_empty() && (encapsulation == "none") != ipv6,
        "encapsulation_mode",
        "must be none in an IPv6 cluster, and only there",
    );
    for (field, mode, needed) in
        [("ip_ip_mode", &calico.ip_ip_mode, "ipip"), ("vxlan_mode", &calico.vxlan_mode, "vxlan")]
    {
        let in_use = !matches!(mode.as_str(), "" | "Never");
        let message = format!("needs encapsulation_mode to be {needed}");
        at.refuse_if(in_use && !["", needed].contains(&encapsulation), field, message);
    }
    at.refuse_if(
        ipv6 && !matches!(calico.aws_src_dst_check.as_str(), "" | "DoNothing"),
        "aws_src_dst_check",
        "must be DoNothing in an IPv6 cluster",
    );
    at.refuse_if(ipv6 && calico.wireguard_enabled == Some(true), "wireguard_enabled", NO_IPV6);
    detection(&at.field("ipv4_auto_detection_method"), &calico.ipv4_auto_detection_method, false);
    detection(&at.field("ipv6_auto_detection_method"), &calico.ipv6_auto_detection_method, true);
}

fn detection(at: &At, method: &str, ipv6: bool) {
    let readable = match method.split_once('=') {
        None => matches!(method, "" | "first-found"),
        Some(("can-reach", target)) => {
            target.parse::<IpAddr>().is_ok_and(|it| it.is_ipv6() == ipv6)
        }
        Some(("interface" | "skip-interface", patterns)) => {
            !patterns.is_empty()
                && patterns.split(',').all(|pattern| regex_lite::Regex::new(pattern).is_ok())
        }
        Some(_) => false,
    };
    at.refuse_unless(
        readable,
        "must be first-found, can-reach=<address of this family>, interface=<patterns> or \
         skip-interface=<patterns>",
    );
}
