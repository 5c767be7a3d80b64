//! The VPC, its subnets and the way in and out.

use super::*;

spec_structs! {
    /// The VPC, its subnets, and the pod network.
    pub struct NetworkingSpec {
        /// The id of an existing VPC to build in. By default, the cluster gets its own.
        network_id: String = "networkID",
        /// The VPC's IPv4 range. Default: that of the existing VPC, or `172.20.0.0/16`.
        network_cidr: String = "networkCIDR",
        /// More IPv4 ranges of the VPC.
        additional_network_cidrs: Vec<String> = "additionalNetworkCIDRs",
        /// A subnet, to create or existing. At least one is required.
        subnet: Vec<ClusterSubnetSpec> = "subnets",
        /// Tags subnets so that Kubernetes can place load balancers in them. Default: `true`.
        /// Written as `tag_subnets { value = ... }`.
        tag_subnets: Option<bool> = "tagSubnets" [wrapped],
        /// The kind of DNS, and the bastions' way in.
        topology: Option<TopologySpec> = "topology",
        /// An HTTP proxy through which the machines reach the internet.
        egress_proxy: Option<EgressProxySpec> = "egressProxy",
        /// The range that holds pods and services. `::/0` makes an IPv6 cluster. Default:
        /// `100.64.0.0/10`.
        non_masquerade_cidr: String = "nonMasqueradeCIDR",
        /// The range of pods' addresses. By default, the upper half of `non_masquerade_cidr`.
        pod_cidr: String = "podCIDR",
        /// The range of services' addresses. Default: `100.64.0.0/13`, or `fd00:5e4f:ce::/108` with
        /// IPv6.
        service_cluster_ip_range: String = "serviceClusterIPRange",
        /// Runs the control plane without kube-proxy, and without its kubelet's logs and exec.
        /// Default: `false`.
        isolate_control_plane: Option<bool> = "isolateControlPlane",
        /// Refused at plan: a pod network that kOps has retired.
        classic: Option<ClassicNetworkingSpec> = "classic",
        /// The pod network that uses the VPC's route table, which limits the number of nodes.
        /// Choose one pod network.
        kubenet: Option<KubenetNetworkingSpec> = "kubenet",
        /// Refused at plan: a pod network that kOps has retired. Use `cni`.
        external: Option<ExternalNetworkingSpec> = "external",
        /// Installs no pod network, and leaves that to you. Choose one pod network.
        cni: Option<CniNetworkingSpec> = "cni",
        /// The kopeio VXLAN pod network. Choose one pod network.
        kopeio: Option<KopeioNetworkingSpec> = "kopeio",
        /// Refused at plan: Weave, which kOps has retired.
        weave: Option<WeaveNetworkingSpec> = "weave",
        /// The flannel pod network. Choose one pod network.
        flannel: Option<FlannelNetworkingSpec> = "flannel",
        /// The Calico pod network. Choose one pod network.
        calico: Option<CalicoNetworkingSpec> = "calico",
        /// Refused at plan: Canal, which kOps has retired. Use Calico or Cilium.
        canal: Option<CanalNetworkingSpec> = "canal",
        /// The kube-router pod network, which needs `kube_proxy.enabled` to be `false`. Choose one
        /// pod network.
        kube_router: Option<KuberouterNetworkingSpec> = "kubeRouter" [v1alpha2("kuberouter")],
        /// Refused at plan: Romana, which kOps has retired.
        romana: Option<RomanaNetworkingSpec> = "romana",
        /// The pod network that gives pods addresses in the VPC. Choose one pod network.
        amazon_vpc: Option<AmazonVpcNetworkingSpec> = "amazonVPC" [v1alpha2("amazonvpc")],
        /// The Cilium pod network. Choose one pod network.
        cilium: Option<CiliumNetworkingSpec> = "cilium",
        /// Refused at plan: Lyft's VPC plugin, which kOps has retired.
        lyft_vpc: Option<LyftVpcNetworkingSpec> = "lyftvpc",
        /// Refused at plan: Google Cloud's pod network.
        gcp: Option<GcpNetworkingSpec> = "gcp" [v1alpha2("gce"), unsupported],
        /// The kindnet pod network. Choose one pod network.
        kindnet: Option<KindnetNetworkingSpec> = "kindnet",
    }

    /// One subnet of the cluster.
    pub struct ClusterSubnetSpec {
        /// The name by which groups and load balancers refer to it. Required.
        name: String = "name",
        /// Its IPv4 range. By default, the existing subnet's, or a free block of `network_cidr`.
        cidr: String = "cidr",
        /// Its IPv6 range, or `/64#N` for block N (in hex) of the VPC's.
        ipv6_cidr: String = "ipv6CIDR",
        /// Its availability zone, which also gives the cluster's region. Required.
        zone: String = "zone",
        /// No effect, as in kOps. On AWS, the region follows from `zone`.
        region: String = "region",
        /// The id of an existing subnet. Give it for all subnets or for none.
        id: String = "id",
        /// A private subnet's way out: the id of a NAT gateway, Elastic IP, instance or transit
        /// gateway, or `External` to route it yourself. By default, a new NAT gateway in its zone.
        egress: String = "egress",
        /// What it is for; `Utility` subnets hold the NAT gateways and load balancers of private
        /// ones. One of `Public`, `Private`, `DualStack` or `Utility`. Required.
        r#type: Option<SubnetType> = "type",
        /// The address of an existing Elastic IP for the zone's new NAT gateway.
        public_ip: String = "publicIP",
        /// Another route for a Private subnet that the cluster creates.
        additional_routes: Vec<RouteSpec> = "additionalRoutes",
    }

    /// A route out of a private subnet.
    pub struct RouteSpec {
        /// The destination. Required.
        cidr: String = "cidr",
        /// The id of a peering connection, an instance, or a NAT, transit, internet or egress-only
        /// gateway.
        target: String = "target",
    }

    /// The kind of DNS, and the bastions' way in.
    pub struct TopologySpec {
        /// The load balancer and name through which bastions are reached.
        bastion: Option<BastionSpec> = "bastion",
        /// The kind of Route 53 zone that holds the cluster's names, or `None` to do without DNS.
        /// One of `Public`, `Private` or `None`. Default: `Public`.
        dns: Option<DnsType> = "dns",
    }

    /// The way to the bastions.
    pub struct BastionSpec {
        /// A DNS name for the bastions' load balancer.
        bastion_public_name: String = "publicName" [v1alpha2("bastionPublicName")],
        /// The Network load balancer in front of the bastions.
        load_balancer: Option<BastionLoadBalancerSpec> = "loadBalancer",
    }

    /// The bastions' load balancer.
    pub struct BastionLoadBalancerSpec {
        /// The ids of more security groups for it.
        additional_security_groups: Vec<String> = "additionalSecurityGroups",
        /// Whether it faces the internet or only the VPC. Either `Public` or `Internal`. Default:
        /// `Public`.
        r#type: Option<LoadBalancerType> = "type",
    }

    /// The machines' HTTP proxy.
    pub struct EgressProxySpec {
        /// Where the proxy is.
        http_proxy: HttpProxy = "httpProxy" [always],
        /// Hosts and ranges to reach directly, with commas. The cluster's own are added.
        proxy_excludes: String = "excludes",
    }

    /// The address of a proxy.
    pub struct HttpProxy {
        /// The proxy's name or address.
        host: String = "host",
        /// The proxy's port.
        port: i64 = "port",
    }
}
