//! What the instances of each role may do.

use std::collections::BTreeSet;

use serde_json::json;

use super::policy::Scope::{Anywhere, Tagged};
use super::policy::{Policy, RESOURCE_TAG};
use crate::model::service_accounts::AwsClient;
use crate::spec::Role;

impl Policy<'_> {
    pub fn grant_to_instances(&mut self, role: Role) {
        match role {
            // IAM refuses a policy with no statement, so a bastion gets a harmless one.
            Role::Bastion => return self.grant(Anywhere, "ec2", &["DescribeRegions"]),
            Role::ControlPlane => self.control_plane(),
            Role::ApiServer => self.api_server(&[]),
            Role::Node => self.worker(),
        }
        self.boot(role);
        self.pull_images();
        self.network_plugin(role);
    }

    fn worker(&mut self) {
        let (model, cluster) = (self.model, &self.model.cluster);
        let outgoing = model.facts.outgoing_release;
        let did_read = cluster.uses_gossip()
            && outgoing.is_some_and(|it| !it.capabilities.controller_server_name);
        if did_read || !cluster.uses_kops_controller_for_node_config() {
            self.grant(Anywhere, "ec2", &["DescribeInstances"]);
            self.use_stores(&["cluster-completed.spec", "igconfig/node/*"], &[]);
        } else if model.release.permissions.workers_list_store && !cluster.uses_none_dns() {
            self.use_stores(&[], &[]);
        }
    }

    fn control_plane(&mut self) {
        let model = self.model;
        let cluster = &model.cluster;
        self.attach_etcd_volumes();
        let backups = cluster.spec.etcd_cluster.iter().filter_map(|etcd| etcd.backups.as_ref());
        self.api_server(&locations(backups.map(|backups| &backups.backup_store)));
        self.grant_to(AwsClient::DnsController);
        if cluster.is_ipv6_only() {
            self.grant(Anywhere, "ec2", &["DescribeNetworkInterfaces"]);
        }
        if cluster.uses_service_account_roles() {
            return;
        }
        // These three are granted even when not installed, for users who bring their own.
        self.grant_to(AwsClient::EbsCsiDriver);
        self.grant_to(AwsClient::CloudController);
        self.grant_to(AwsClient::ClusterAutoscaler);
        if model.calls_aws(AwsClient::LoadBalancerController) {
            self.grant_to(AwsClient::LoadBalancerController);
        }
        if cluster.termination_queue().is_some() {
            self.grant_to(AwsClient::TerminationHandler);
        }
    }

    fn attach_etcd_volumes(&mut self) {
        let cluster = self.model.cluster.name();
        let tags = json!({ RESOURCE_TAG: cluster, "aws:ResourceTag/k8s.io/role/master": "1" });
        self.grant(Anywhere, "ec2", &["DescribeInstances", "DescribeRegions", "DescribeVolumes"]);
        self.allow_if("ec2:AttachVolume", ["*"], json!({ "StringEquals": tags }));
    }

    fn api_server(&mut self, writable: &[&str]) {
        self.use_stores(&["*"], writable);
        self.use_kms_keys(self.model.cluster.spec.encryption_config == Some(true));
    }

    /// Reading of `readable` under each of the cluster's stores, and writing under `writable`.
    fn use_stores(&mut self, readable: &[&str], writable: &[&str]) {
        let store = &self.model.cluster.spec.config_store;
        let roots = outermost(&locations([&store.base, &store.keypairs, &store.secrets]));
        for root in &roots {
            let arn = |path: &&str| self.global_arn("s3", &format!("{root}/{path}"));
            match readable {
                [] => {}
                [only] => self.allow(["s3:Get*"], arn(only)),
                several => self.allow(["s3:Get*"], several.iter().map(arn).collect::<Vec<_>>()),
            }
        }
        for location in writable {
            self.allow(
                ["s3:DeleteObject", "s3:DeleteObjectVersion", "s3:GetObject", "s3:PutObject"],
                self.global_arn("s3", &format!("{location}/*")),
            );
        }
        let buckets: BTreeSet<_> =
            roots.iter().chain(writable).filter_map(|place| place.split('/').next()).collect();
        for bucket in buckets {
            self.allow(
                [
                    "s3:GetBucketLocation",
                    "s3:GetEncryptionConfiguration",
                    "s3:ListBucket",
                    "s3:ListBucketVersions",
                ],
                [self.global_arn("s3", bucket)],
            );
        }
    }

    /// What nodeup does.
    fn boot(&mut self, role: Role) {
        let model = self.model;
        self.grant(Anywhere, "ec2", &["DescribeInstanceTypes"]);
        self.grant_by_release(|it| &it.nodeup);
        if model.cluster.is_ipv6_only() {
            self.grant(Anywhere, "ec2", &["AssignIpv6Addresses"]);
        }
        let groups = model.groups.iter().filter(|group| group.spec.role == role);
        let mut pools = groups.filter_map(|group| model.cluster.warm_pool(group));
        if pools.any(|pool| pool.enable_lifecycle_hook) {
            self.grant(Anywhere, "autoscaling", &["DescribeLifecycleHooks"]);
            self.grant(Tagged, "autoscaling", &["CompleteLifecycleAction"]);
        }
    }

    fn pull_images(&mut self) {
        let spec = &self.model.cluster.spec;
        if spec.iam.as_ref().is_some_and(|iam| iam.allow_container_registry) {
            self.grant(
                Anywhere,
                "ecr",
                &[
                    "BatchCheckLayerAvailability",
                    "BatchGetImage",
                    "DescribeRepositories",
                    "GetAuthorizationToken",
                    "GetDownloadUrlForLayer",
                    "GetRepositoryPolicy",
                    "ListImages",
                ],
            );
        }
        if spec.containerd.as_ref().is_some_and(|it| it.use_ecr_credentials_for_mirrors) {
            self.grant(
                Anywhere,
                "ecr",
                &["BatchImportUpstreamImage", "CreateRepository", "ReplicateImage", "TagResource"],
            );
        }
    }

    fn network_plugin(&mut self, role: Role) {
        let cluster = &self.model.cluster;
        let networking = &cluster.spec.networking;
        if networking.amazon_vpc.is_some() {
            self.manage_interfaces();
            self.grant_by_release(|it| &it.amazon_vpc);
            self.grant(Anywhere, "ec2", &["DescribeTags", "DetachNetworkInterface"]);
            self.allow(["ec2:CreateTags"], [self.ec2_arn("network-interface")]);
        }
        // Cilium's operator, which makes these calls, does not run on workers.
        if cluster.uses_cilium_eni() && role != Role::Node {
            self.manage_interfaces();
            self.grant_by_release(|it| &it.cilium_eni);
            self.grant(
                Anywhere,
                "ec2",
                &["CreateTags", "DescribeSecurityGroups", "DescribeSubnets", "DescribeVpcs"],
            );
        }
        // The rest turn off the source and destination check, each in its own way.
        if networking.calico.as_ref().is_some_and(|calico| calico.aws_src_dst_check != "DoNothing")
            && !cluster.is_ipv6_only()
        {
            self.grant(Anywhere, "ec2", &["DescribeInstances", "ModifyNetworkInterfaceAttribute"]);
        }
        if networking.kindnet.is_some() || (networking.kube_router.is_some() && role == Role::Node)
        {
            self.grant(Anywhere, "ec2", &["ModifyInstanceAttribute"]);
        }
    }

    /// What both plugins that give pods VPC addresses need.
    fn manage_interfaces(&mut self) {
        self.grant(
            Anywhere,
            "ec2",
            &[
                "AssignPrivateIpAddresses",
                "AttachNetworkInterface",
                "CreateNetworkInterface",
                "DeleteNetworkInterface",
                "DescribeInstances",
                "DescribeNetworkInterfaces",
                "ModifyNetworkInterfaceAttribute",
                "UnassignPrivateIpAddresses",
            ],
        );
    }
}

/// Each URL once, as the `bucket/prefix` that an ARN holds.
fn locations<'a>(urls: impl IntoIterator<Item = &'a String>) -> Vec<&'a str> {
    let mut seen = BTreeSet::new();
    urls.into_iter()
        .filter_map(|url| url.split_once("://"))
        .map(|(_, location)| location.trim_end_matches('/'))
        .filter(|location| seen.insert(*location))
        .collect()
}

/// The locations that are not inside another.
fn outermost<'a>(locations: &[&'a str]) -> BTreeSet<&'a str> {
    let is_inner =
        |inner: &str| locations.iter().any(|outer| inner.starts_with(&format!("{outer}/")));
    locations.iter().copied().filter(|location| !is_inner(location)).collect()
}
