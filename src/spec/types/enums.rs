//! Fields that take one of a few words.

use crate::spec::shape::spec_enums;

spec_enums! {
    /// What the instances of a group do.
    #[derive(Default)]
    pub enum Role {
        ControlPlane = "ControlPlane" | "Master" | "control-plane",
        ApiServer = "APIServer",
        #[default]
        Node = "Node",
        Bastion = "Bastion",
    }

    /// What starts and stops the instances of a group.
    pub enum InstanceManager {
        CloudGroup = "CloudGroup",
        Karpenter = "Karpenter",
    }

    /// How a subnet reaches the internet, and what it is for.
    pub enum SubnetType {
        Public = "Public",
        Private = "Private",
        DualStack = "DualStack",
        Utility = "Utility",
    }

    /// Where the cluster's names are published.
    pub enum DnsType {
        Public = "Public",
        Private = "Private",
        None = "None",
    }

    /// Who can reach a load balancer.
    pub enum LoadBalancerType {
        Public = "Public",
        Internal = "Internal",
    }

    /// The generation of an Elastic Load Balancer.
    pub enum LoadBalancerClass {
        Classic = "Classic",
        Network = "Network",
    }
}
