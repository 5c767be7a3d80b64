//! The kinds of resource, and the kOps task that each belongs to.

macro_rules! kinds {
    ($($kind:ident => $task:literal,)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Kind {
            $($kind,)*
        }

        impl Kind {
            pub const ALL: &[Self] = &[$(Self::$kind,)*];

            /// The name under which lifecycle overrides, and messages, know the kind.
            pub fn task(self) -> &'static str {
                match self {
                    $(Self::$kind => $task,)*
                }
            }
        }
    };
}

kinds! {
    Vpc => "VPC",
    VpcCidrBlock => "VPCCIDRBlock",
    VpcIpv6Block => "VPCAmazonIPv6CIDRBlock",
    DhcpOptions => "DHCPOptions",
    DhcpOptionsAssociation => "VPCDHCPOptionsAssociation",
    Subnet => "Subnet",
    InternetGateway => "InternetGateway",
    EgressOnlyGateway => "EgressOnlyInternetGateway",
    RouteTable => "RouteTable",
    Route => "Route",
    RouteTableAssociation => "RouteTableAssociation",
    ElasticIp => "ElasticIP",
    NatGateway => "NatGateway",
    SecurityGroup => "SecurityGroup",
    SecurityGroupRule => "SecurityGroupRule",
    KeyPair => "SSHKey",
    Role => "IAMRole",
    RolePolicy => "IAMRolePolicy",
    RolePolicyAttachment => "IAMRolePolicy",
    InstanceProfile => "IAMInstanceProfile",
    InstanceProfileRole => "IAMInstanceProfileRole",
    OidcProvider => "IAMOIDCProvider",
    Volume => "EBSVolume",
    LaunchTemplate => "LaunchTemplate",
    AutoScalingGroup => "AutoscalingGroup",
    LifecycleHook => "AutoscalingLifecycleHook",
    WarmPool => "WarmPool",
    NetworkLoadBalancer => "NetworkLoadBalancer",
    Listener => "NetworkLoadBalancerListener",
    TargetGroup => "TargetGroup",
    ClassicLoadBalancer => "ClassicLoadBalancer",
    DnsZone => "DNSZone",
    DnsAlias => "DNSName",
    DnsPlaceholder => "DNSName",
    Queue => "SQS",
    EventRule => "EventBridgeRule",
    EventTarget => "EventBridgeTarget",
    Instance => "Instance",
    NetworkInterface => "NetworkInterface",
}

impl Kind {
    /// Whether AWS calls take the resource's name where they would otherwise take an id.
    pub fn is_addressed_by_name(self) -> bool {
        matches!(
            self,
            Self::KeyPair
                | Self::Role
                | Self::InstanceProfile
                | Self::AutoScalingGroup
                | Self::EventRule
        )
    }

    /// The kind that this one is a part of, if it cannot exist alone.
    pub fn parent(self) -> Option<Self> {
        match self {
            Self::VpcCidrBlock | Self::VpcIpv6Block | Self::DhcpOptionsAssociation => {
                Some(Self::Vpc)
            }
            Self::Route | Self::RouteTableAssociation => Some(Self::RouteTable),
            Self::SecurityGroupRule => Some(Self::SecurityGroup),
            Self::RolePolicy | Self::RolePolicyAttachment => Some(Self::Role),
            Self::InstanceProfileRole => Some(Self::InstanceProfile),
            Self::LifecycleHook | Self::WarmPool => Some(Self::AutoScalingGroup),
            Self::Listener => Some(Self::NetworkLoadBalancer),
            Self::EventTarget => Some(Self::EventRule),
            _ => None,
        }
    }
}
