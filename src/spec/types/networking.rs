//! The VPC, its subnets and the way in and out.

use super::*;

spec_structs! {
    pub struct NetworkingSpec {
        network_id: String = "networkID",
        network_cidr: String = "networkCIDR",
        additional_network_cidrs: Vec<String> = "additionalNetworkCIDRs",
        subnet: Vec<ClusterSubnetSpec> = "subnets",
        tag_subnets: Option<bool> = "tagSubnets" [wrapped],
        topology: Option<TopologySpec> = "topology",
        egress_proxy: Option<EgressProxySpec> = "egressProxy",
        non_masquerade_cidr: String = "nonMasqueradeCIDR",
        pod_cidr: String = "podCIDR",
        service_cluster_ip_range: String = "serviceClusterIPRange",
        isolate_control_plane: Option<bool> = "isolateControlPlane",
        classic: Option<ClassicNetworkingSpec> = "classic",
        kubenet: Option<KubenetNetworkingSpec> = "kubenet",
        external: Option<ExternalNetworkingSpec> = "external",
        cni: Option<CniNetworkingSpec> = "cni",
        kopeio: Option<KopeioNetworkingSpec> = "kopeio",
        weave: Option<WeaveNetworkingSpec> = "weave",
        flannel: Option<FlannelNetworkingSpec> = "flannel",
        calico: Option<CalicoNetworkingSpec> = "calico",
        canal: Option<CanalNetworkingSpec> = "canal",
        kube_router: Option<KuberouterNetworkingSpec> = "kubeRouter" [v1alpha2("kuberouter")],
        romana: Option<RomanaNetworkingSpec> = "romana",
        amazon_vpc: Option<AmazonVpcNetworkingSpec> = "amazonVPC" [v1alpha2("amazonvpc")],
        cilium: Option<CiliumNetworkingSpec> = "cilium",
        lyft_vpc: Option<LyftVpcNetworkingSpec> = "lyftvpc",
        gcp: Option<GcpNetworkingSpec> = "gcp" [v1alpha2("gce"), unsupported],
        kindnet: Option<KindnetNetworkingSpec> = "kindnet",
    }

    pub struct ClusterSubnetSpec {
        name: String = "name",
        cidr: String = "cidr",
        ipv6_cidr: String = "ipv6CIDR",
        zone: String = "zone",
        region: String = "region",
        id: String = "id",
        egress: String = "egress",
        r#type: Option<SubnetType> = "type",
        public_ip: String = "publicIP",
        additional_routes: Vec<RouteSpec> = "additionalRoutes",
    }

    pub struct RouteSpec {
        cidr: String = "cidr",
        target: String = "target",
    }

    pub struct TopologySpec {
        bastion: Option<BastionSpec> = "bastion",
        dns: Option<DnsType> = "dns",
    }

    pub struct BastionSpec {
        bastion_public_name: String = "publicName" [v1alpha2("bastionPublicName")],
        load_balancer: Option<BastionLoadBalancerSpec> = "loadBalancer",
    }

    pub struct BastionLoadBalancerSpec {
        additional_security_groups: Vec<String> = "additionalSecurityGroups",
        r#type: Option<LoadBalancerType> = "type",
    }

    pub struct EgressProxySpec {
        http_proxy: HttpProxy = "httpProxy" [always],
        proxy_excludes: String = "excludes",
    }

    pub struct HttpProxy {
        host: String = "host",
        port: i64 = "port",
    }
}
