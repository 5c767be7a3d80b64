//! What each add-on may do, whether through its own role or the control plane's.

use std::collections::BTreeSet;

use serde_json::json;

use super::policy::Scope::{Anywhere, Tagged, Tagging, ViaStorage};
use super::policy::{Policy, RESOURCE_TAG};
use crate::blueprint::cloud::dns;
use crate::model::service_accounts::AwsClient;

const ELB: &str = "elasticloadbalancing";
const EBS_KINDS: [&str; 2] = ["snapshot", "volume"];

impl Policy<'_> {
    pub fn grant_to(&mut self, client: AwsClient) {
        match client {
            AwsClient::CertManager => self.cert_manager(),
            AwsClient::CloudController => self.cloud_controller(),
            AwsClient::ClusterAutoscaler => self.cluster_autoscaler(),
            AwsClient::DnsController | AwsClient::ExternalDns => self.dns_records(),
            AwsClient::EbsCsiDriver => self.ebs_csi_driver(),
            AwsClient::Karpenter => self.karpenter(),
            AwsClient::KubeRouter => self.grant(Tagged, "ec2", &["ModifyInstanceAttribute"]),
            AwsClient::LoadBalancerController => self.load_balancer_controller(),
            AwsClient::TerminationHandler => self.termination_handler(),
        }
    }

    /// `directly` is for a caller that uses keys itself, and not only through EC2 and S3.
    pub fn use_kms_keys(&mut self, directly: bool) {
        self.grant(Anywhere, "kms", &["CreateGrant", "DescribeKey"]);
        let is_narrow = !directly && self.model.release.permissions.keys_through_storage;
        let scope = if is_narrow { ViaStorage } else { Anywhere };
        self.grant(scope, "kms", &["Decrypt", "Encrypt", "GenerateDataKey*", "ReEncrypt*"]);
    }

    fn dns_records(&mut self) {
        let Some(zone) = dns::zone_id(self.model) else {
            return;
        };
        self.allow(
            [
                "route53:ChangeResourceRecordSets",
                "route53:GetHostedZone",
                "route53:ListResourceRecordSets",
            ],
            [self.zone_arn(zone)],
        );
        self.await_dns_changes();
        self.allow(["route53:ListHostedZones", "route53:ListTagsForResource"], ["*"]);
    }

    fn cert_manager(&mut self) {
        let manager = self.model.cluster.spec.cert_manager.iter();
        let ids: BTreeSet<_> = manager.flat_map(|it| &it.hosted_zone_ids).collect();
        let zones: Vec<_> = ids.into_iter().map(|id| self.zone_arn(id)).collect();
        self.allow("route53:ListResourceRecordSets", zones.clone());
        self.allow_if(
            "route53:ChangeResourceRecordSets",
            zones,
            json!({
                "ForAllValues:StringLike": {
                    "route53:ChangeResourceRecordSetsNormalizedRecordNames": ["_acme-challenge.*"],
                },
                "ForAllValues:StringEquals": {
                    "route53:ChangeResourceRecordSetsRecordTypes": ["TXT"],
                },
            }),
        );
        self.await_dns_changes();
        self.allow(["route53:ListHostedZonesByName"], ["*"]);
    }

    fn zone_arn(&self, id: &str) -> String {
        self.global_arn("route53", &format!("hostedzone/{id}"))
    }

    fn await_dns_changes(&mut self) {
        self.allow(["route53:GetChange"], [self.global_arn("route53", "change/*")]);
    }

    fn cloud_controller(&mut self) {
        let cluster = &self.model.cluster;
        self.manage_load_balancers();
        self.grant_by_release(|it| &it.cloud_controller);
        self.grant(Anywhere, "autoscaling", &["DescribeAutoScalingGroups", "DescribeTags"]);
        self.grant(Anywhere, "ec2", &["DescribeRegions", "DescribeRouteTables"]);
        self.grant(Anywhere, ELB, &["DescribeLoadBalancerPolicies"]);
        self.grant(Anywhere, "iam", &["CreateServiceLinkedRole"]);
        self.grant(Anywhere, "kms", &["DescribeKey"]);
        self.grant(Tagged, "ec2", &["ModifyInstanceAttribute"]);
        self.grant(
            Tagged,
            ELB,
            &[
                "ApplySecurityGroupsToLoadBalancer",
                "AttachLoadBalancerToSubnets",
                "ConfigureHealthCheck",
                "CreateLoadBalancerListeners",
                "CreateLoadBalancerPolicy",
                "DeleteLoadBalancerListeners",
                "DeregisterInstancesFromLoadBalancer",
                "DetachLoadBalancerFromSubnets",
                "RegisterInstancesWithLoadBalancer",
                "SetLoadBalancerPoliciesForBackendServer",
                "SetLoadBalancerPoliciesOfListener",
            ],
        );
        if cluster.aws().and_then(|aws| aws.nlb_security_group_mode.as_deref()) == Some("Managed") {
            self.grant(Tagged, ELB, &["SetSecurityGroups"]);
        }
        if cluster.spec.networking.kubenet.is_some() {
            self.grant(Tagged, "ec2", &["CreateRoute", "DeleteRoute"]);
        }
    }

    fn load_balancer_controller(&mut self) {
        self.manage_load_balancers();
        self.grant_by_release(|it| &it.load_balancer_controller);
        self.grant(Anywhere, "acm", &["DescribeCertificate", "ListCertificates"]);
        self.grant(Anywhere, "cognito-idp", &["DescribeUserPoolClient"]);
        self.grant(
            Anywhere,
            "ec2",
            &[
                "DescribeAccountAttributes",
                "DescribeInternetGateways",
                "DescribeNetworkInterfaces",
                "DescribeVpcPeeringConnections",
            ],
        );
        self.grant(
            Anywhere,
            ELB,
            &[
                "DescribeListenerCertificates",
                "DescribeRules",
                "DescribeTags",
                "DescribeTargetGroupAttributes",
            ],
        );
        self.grant(
            Tagged,
            ELB,
            &[
                "AddListenerCertificates",
                "DeleteRule",
                "ModifyRule",
                "ModifyTargetGroupAttributes",
                "RemoveListenerCertificates",
                "RemoveTags",
                "SetIpAddressType",
                "SetSecurityGroups",
                "SetSubnets",
            ],
        );
        self.grant(Tagging, ELB, &["CreateRule"]);
        self.protect_load_balancers();
    }

    fn protect_load_balancers(&mut self) {
        let aws = self.model.cluster.aws();
        let Some(controller) = aws.and_then(|aws| aws.load_balancer_controller.as_ref()) else {
            return;
        };
        for (enabled, firewall) in
            [(controller.enable_waf, "waf-regional"), (controller.enable_wa_fv2, "wafv2")]
        {
            if enabled {
                self.grant(Anywhere, ELB, &["SetWebACL"]);
                self.grant(
                    Anywhere,
                    firewall,
                    &["AssociateWebACL", "DisassociateWebACL", "GetWebACL", "GetWebACLForResource"],
                );
            }
        }
        if controller.enable_shield {
            self.grant(
                Anywhere,
                "shield",
                &[
                    "CreateProtection",
                    "DeleteProtection",
                    "DescribeProtection",
                    "GetSubscriptionState",
                ],
            );
        }
    }

    /// What both controllers that make load balancers need.
    fn manage_load_balancers(&mut self) {
        self.grant(
            Anywhere,
            "ec2",
            &[
                "DescribeAvailabilityZones",
                "DescribeInstances",
                "DescribeSecurityGroups",
                "DescribeSubnets",
                "DescribeVpcs",
            ],
        );
        self.grant(
            Anywhere,
            ELB,
            &[
                "DescribeListeners",
                "DescribeLoadBalancerAttributes",
                "DescribeLoadBalancers",
                "DescribeTargetGroups",
                "DescribeTargetHealth",
            ],
        );
        self.grant(
            Tagged,
            "ec2",
            &["AuthorizeSecurityGroupIngress", "DeleteSecurityGroup", "RevokeSecurityGroupIngress"],
        );
        self.grant(
            Tagged,
            ELB,
            &[
                "AddTags",
                "DeleteListener",
                "DeleteLoadBalancer",
                "DeleteTargetGroup",
                "DeregisterTargets",
                "ModifyListener",
                "ModifyLoadBalancerAttributes",
                "ModifyTargetGroup",
                "RegisterTargets",
            ],
        );
        self.grant(Tagging, ELB, &["CreateListener", "CreateLoadBalancer", "CreateTargetGroup"]);
        self.grant_ec2_creation(&["CreateSecurityGroup"], &["security-group"]);
    }

    fn cluster_autoscaler(&mut self) {
        self.grant(
            Anywhere,
            "autoscaling",
            &[
                "DescribeAutoScalingGroups",
                "DescribeAutoScalingInstances",
                "DescribeLaunchConfigurations",
                "DescribeScalingActivities",
            ],
        );
        self.grant(
            Anywhere,
            "ec2",
            &[
                "DescribeImages",
                "DescribeInstanceTypes",
                "DescribeLaunchTemplateVersions",
                "GetInstanceTypesFromInstanceRequirements",
            ],
        );
        self.grant(
            Tagged,
            "autoscaling",
            &["SetDesiredCapacity", "TerminateInstanceInAutoScalingGroup"],
        );
    }

    fn ebs_csi_driver(&mut self) {
        let snapshots = self.model.cluster.spec.snapshot_controller.as_ref();
        self.use_kms_keys(false);
        if snapshots.and_then(|it| it.enabled) == Some(true) {
            self.manage_snapshots();
        }
        self.grant_by_release(|it| &it.ebs_csi_driver);
        self.grant(
            Anywhere,
            "ec2",
            &[
                "DescribeInstances",
                "DescribeTags",
                "DescribeVolumes",
                "DescribeVolumesModifications",
            ],
        );
        self.grant(
            Tagged,
            "ec2",
            &["AttachVolume", "DeleteVolume", "DetachVolume", "ModifyVolume"],
        );
        self.grant_ec2_creation(self.model.release.permissions.ebs_creation, &EBS_KINDS);
    }

    fn manage_snapshots(&mut self) {
        self.grant(
            Anywhere,
            "ec2",
            &["CreateSnapshot", "DescribeAvailabilityZones", "DescribeSnapshots"],
        );
        self.grant(Tagged, "ec2", &["DeleteSnapshot"]);
        if self.model.release.permissions.separate_snapshot_grants {
            self.grant(Tagged, "ec2", &["EnableFastSnapshotRestores"]);
            self.grant_ec2_creation(&["CreateSnapshot"], &EBS_KINDS);
            self.allow_if(
                "ec2:CreateVolume",
                [self.ec2_arn("snapshot")],
                json!({ "StringEquals": { RESOURCE_TAG: self.model.cluster.name() } }),
            );
        }
    }

    fn karpenter(&mut self) {
        self.grant(
            Anywhere,
            "ec2",
            &[
                "CreateFleet",
                "CreateLaunchTemplate",
                "CreateTags",
                "DeleteLaunchTemplate",
                "DescribeCapacityReservations",
                "DescribeImages",
                "DescribeInstanceStatus",
                "DescribeInstanceTypeOfferings",
                "DescribeInstanceTypes",
                "DescribeInstances",
                "DescribeLaunchTemplates",
                "DescribePlacementGroups",
                "DescribeSecurityGroups",
                "DescribeSpotPriceHistory",
                "DescribeSubnets",
                "RunInstances",
                "TerminateInstances",
            ],
        );
        self.grant(
            Anywhere,
            "iam",
            &[
                "AddRoleToInstanceProfile",
                "DeleteInstanceProfile",
                "GetInstanceProfile",
                "ListInstanceProfiles",
                "PassRole",
                "RemoveRoleFromInstanceProfile",
                "TagInstanceProfile",
            ],
        );
        self.grant(Anywhere, "pricing", &["GetProducts"]);
        self.grant(Anywhere, "ssm", &["GetParameter"]);
        let groups = self.model.groups.iter().filter(|group| group.is_karpenter_managed());
        let mut root_volumes = groups.filter_map(|group| group.spec.root_volume.as_ref());
        if root_volumes.any(|root| root.encryption == Some(true) && root.encryption_key.is_some()) {
            self.use_kms_keys(false);
        }
    }

    fn termination_handler(&mut self) {
        self.grant(Anywhere, "autoscaling", &["DescribeAutoScalingInstances", "DescribeTags"]);
        self.grant(Anywhere, "ec2", &["DescribeInstances"]);
        self.grant(Anywhere, "sqs", &["DeleteMessage", "ReceiveMessage"]);
        self.grant(Tagged, "autoscaling", &["CompleteLifecycleAction"]);
    }
}
