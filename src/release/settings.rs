//! The settings that a line lacks. Plan refuses them, and they get no default.

#[derive(Debug)]
pub struct Lacking {
    /// Dotted HCL paths without indices. One that starts with `*` fits all that end like it.
    pub paths: &'static [&'static str],
    pub remedy: &'static str,
}

pub const KOPS_1_31: &[Lacking] = &[
    Lacking {
        paths: &[
            "cloud_provider.aws.load_balancer_controller.cpu_limit",
            "cloud_provider.aws.load_balancer_controller.cpu_request",
            "cloud_provider.aws.load_balancer_controller.memory_limit",
            "cloud_provider.aws.load_balancer_controller.memory_request",
            "cloud_provider.aws.nlb_security_group_mode",
            "cloud_provider.aws.node_termination_handler.enable_out_of_service_taint",
            "containerd.g_visor",
            "containerd.nvidia_gpu.device_plugin_image",
            "containerd.use_ecr_credentials_for_mirrors",
            "etcd_cluster.manager.listen_client_httpur_ls",
            "external_dns.priority_class_name",
            "karpenter.enabled",
            "kube_api_server.compaction_interval",
            "kube_api_server.delete_collection_workers",
            "kube_api_server.goaway_chance",
            "kube_api_server.storage_initialization_timeout",
            "kube_dns.pod_annotations",
            "*kubelet.crash_loop_back_off_max_container_restart_period",
            "*kubelet.event_record_qps",
            // nodeup passes it as a flag, which no kubelet has.
            "*kubelet.image_maximum_gc_age",
            "*kubelet.kube_api_qps",
            "*kubelet.max_parallel_image_pulls",
            "*kubelet.node_lease_duration_seconds",
            "networking.calico.nf_tables_mode",
            "networking.cilium.bpflb_sock",
            "networking.cilium.cni_exclusive",
            "networking.cilium.enable_host_firewall",
            "networking.cilium.extra_config",
            "networking.cilium.gateway_api",
            "service_account_issuer_discovery.discovery_service",
        ],
        remedy: "Remove it, or upgrade to Kubernetes 1.31.",
    },
    Lacking {
        paths: &[
            "networking.flannel",
            "networking.kindnet",
            "networking.kopeio",
            "networking.kube_router",
        ],
        remedy: "Use Cilium, Calico, Amazon VPC, kubenet or cni, or Kubernetes 1.31 or later.",
    },
    Lacking {
        paths: &["containerd.sandbox_image"],
        remedy: "Use kubelet.pod_infra_container_image.",
    },
];

pub const KOPS_1_36: &[Lacking] = &[Lacking {
    paths: &["*kubelet.pod_infra_container_image"],
    remedy: "Use containerd.sandbox_image.",
}];
