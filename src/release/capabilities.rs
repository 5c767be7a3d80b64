//! What a line's kOps does in a way that another's does not.

#[derive(Debug)]
pub struct Capabilities {
    /// A static pod applies the add-ons. Otherwise protokube does, with a program on the host.
    pub channels_pod: bool,
    /// Workers check kops-controller's certificate by name even when they call an address, so
    /// gossip workers can call it through a load balancer too. Otherwise it must list the addresses.
    pub controller_server_name: bool,
    /// kops-controller answers at `/healthz`.
    pub controller_health_check: bool,
    /// The CNI plugins, crictl and nerdctl are installed only where they are wanted.
    pub optional_tools: bool,
    /// nodeup prepares hosts for Calico's WireGuard and for Cilium's ENI mode.
    pub network_host_setup: bool,
    /// etcd-manager's image has no shell, and is told its region.
    pub distroless_etcd_manager: bool,
    /// Launch templates tag network interfaces, and the autoscaler is told of taints with no value.
    pub full_instance_tags: bool,
    pub warm_pool_metrics: bool,
    /// A warm pool pulls its images from the cluster's mirror. Otherwise it pulls none that is mirrored.
    pub warm_pool_uses_mirror: bool,
}

pub const KOPS_1_31: Capabilities = Capabilities {
    channels_pod: false,
    controller_server_name: false,
    controller_health_check: false,
    optional_tools: false,
    network_host_setup: false,
    distroless_etcd_manager: false,
    full_instance_tags: false,
    warm_pool_metrics: false,
    warm_pool_uses_mirror: false,
};

pub const KOPS_1_36: Capabilities = Capabilities {
    channels_pod: true,
    controller_server_name: true,
    controller_health_check: true,
    optional_tools: true,
    network_host_setup: true,
    distroless_etcd_manager: true,
    full_instance_tags: true,
    warm_pool_metrics: true,
    warm_pool_uses_mirror: true,
};
