//! The IAM actions that a line's programs need beyond those that every line's need.

#[derive(Debug)]
pub struct Actions {
    pub anywhere: &'static [&'static str],
    /// On resources that carry the cluster's tag.
    pub tagged: &'static [&'static str],
}

const NONE: Actions = anywhere(&[]);

const fn anywhere(actions: &'static [&'static str]) -> Actions {
    Actions { anywhere: actions, tagged: &[] }
}

#[derive(Debug)]
pub struct Permissions {
    pub nodeup: Actions,
    pub amazon_vpc: Actions,
    pub cilium_eni: Actions,
    pub cloud_controller: Actions,
    pub load_balancer_controller: Actions,
    pub ebs_csi_driver: Actions,
    /// The EC2 calls by which the driver makes a volume or a snapshot that has the cluster's tag.
    pub ebs_creation: &'static [&'static str],
    /// Whether the driver may tag and restore snapshots only where the snapshot controller runs.
    pub separate_snapshot_grants: bool,
    /// Whether KMS keys may be used only through EC2 and S3, unless the API server encrypts with one.
    pub keys_through_storage: bool,
    /// Whether workers that use DNS may list the state store's bucket, even if they read nothing there.
    pub workers_list_store: bool,
}

pub const KOPS_1_31: Permissions = Permissions {
    nodeup: anywhere(&[
        "autoscaling:DescribeAutoScalingInstances",
        "ec2:DescribeInstances",
        "ec2:DescribeRegions",
        "iam:GetServerCertificate",
        "iam:ListServerCertificates",
        "kms:GenerateRandom",
    ]),
    amazon_vpc: NONE,
    cilium_eni: anywhere(&["ec2:DescribeVpcPeeringConnections", "ec2:DetachNetworkInterface"]),
    cloud_controller: NONE,
    load_balancer_controller: NONE,
    ebs_csi_driver: Actions {
        anywhere: &["ec2:DescribeAccountAttributes"],
        tagged: &["ec2:ModifyInstanceAttribute"],
    },
    ebs_creation: &["CreateVolume", "CreateSnapshot"],
    separate_snapshot_grants: false,
    keys_through_storage: false,
    workers_list_store: true,
};

pub const KOPS_1_36: Permissions = Permissions {
    nodeup: NONE,
    amazon_vpc: anywhere(&["ec2:DescribeSubnets"]),
    cilium_eni: anywhere(&["ec2:DescribeRouteTables", "ec2:DescribeTags"]),
    cloud_controller: Actions {
        anywhere: &[
            "ec2:DescribeInstanceTopology",
            "elasticloadbalancing:DescribeTargetGroupAttributes",
        ],
        tagged: &["elasticloadbalancing:ModifyTargetGroupAttributes"],
    },
    load_balancer_controller: Actions {
        anywhere: &[
            "ec2:GetSecurityGroupsForVpc",
            "elasticloadbalancing:DescribeCapacityReservation",
            "elasticloadbalancing:DescribeListenerAttributes",
            "elasticloadbalancing:DescribeTrustStores",
            "elasticloadbalancing:SetRulePriorities",
        ],
        tagged: &[
            "elasticloadbalancing:ModifyCapacityReservation",
            "elasticloadbalancing:ModifyListenerAttributes",
        ],
    },
    ebs_csi_driver: anywhere(&[
        "ec2:DescribeAvailabilityZones",
        "ec2:DescribeInstanceTypes",
        "ec2:DescribeVolumeStatus",
    ]),
    ebs_creation: &["CopyVolumes", "CreateVolume"],
    separate_snapshot_grants: true,
    keys_through_storage: true,
    workers_list_store: false,
};
