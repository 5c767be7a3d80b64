//! Instance groups.

use super::*;

spec_structs! {
    /// A set of like machines.
    pub struct InstanceGroupSpec {
        /// What starts the machines: an Auto Scaling group (`CloudGroup`) or `Karpenter`. Default:
        /// `CloudGroup`.
        manager: Option<InstanceManager> = "manager",
        /// What the machines do. One of `ControlPlane`, `APIServer`, `Node` or `Bastion`. `Master`
        /// means `ControlPlane`. Required.
        role: Role = "role" [required],
        /// The AMI, as an id, `<owner>/<name>` or `ssm:<parameter>`. By default, the release's
        /// Ubuntu for the machine type's architecture.
        image: String = "image",
        /// The fewest machines. Default: `1` for the control plane and bastions, otherwise `2`.
        min_size: Option<i32> = "minSize",
        /// The most machines. Default: `1` for the control plane and bastions, otherwise `2`.
        max_size: Option<i32> = "maxSize",
        /// Set it to `false` to keep cluster-autoscaler away from this group.
        autoscale: Option<bool> = "autoscale",
        /// The group's rank for the `priority` expander, where higher wins. Needs `autoscale` to be
        /// set.
        autoscale_priority: i32 = "autoscalePriority",
        /// The EC2 instance type. By default, a small one that the group's zones offer, such as
        /// `t3.medium`.
        machine_type: String = "machineType",
        /// The disk that the machines boot from.
        root_volume: Option<InstanceRootVolumeSpec> = "rootVolume",
        /// Another EBS volume for each machine.
        volumes: Vec<VolumeSpec> = "volumes",
        /// A device to format and mount at boot.
        volume_mounts: Vec<VolumeMountSpec> = "volumeMounts",
        /// The names of the cluster's subnets that the machines start in, all of one type. Required
        /// for the control plane; by default, all but the Utility ones.
        subnets: Vec<String> = "subnets",
        /// No effect, as in kOps. On AWS, `subnets` decides the zones.
        zones: Vec<String> = "zones",
        /// A systemd unit or a container to run at boot, beside the cluster's.
        hooks: Vec<HookSpec> = "hooks",
        /// Buys spot instances, for at most this many US dollars an hour.
        max_price: Option<String> = "maxPrice",
        /// The length of a spot block, in whole hours from 60 to 360, with `max_price`. AWS has
        /// retired spot blocks.
        spot_duration_in_minutes: Option<i64> = "spotDurationInMinutes",
        /// How a burstable machine type pays for bursts. Either `standard` or `unlimited`.
        cpu_credits: Option<String> = "cpuCredits",
        /// Gives machines in Public and Utility subnets a public address. Default: `true`.
        associate_public_ip: Option<bool> = "associatePublicIP" [v1alpha2("associatePublicIp")],
        /// The ids of more security groups for the machines.
        additional_security_groups: Vec<String> = "additionalSecurityGroups",
        /// Tags for the group, its instances and their volumes. They win over the cluster's.
        cloud_labels: Map<String> = "cloudLabels",
        /// Kubernetes labels for the nodes.
        node_labels: Map<String> = "nodeLabels",
        /// A file to write on the machines, beside the cluster's.
        file_assets: Vec<FileAssetSpec> = "fileAssets",
        /// Whose hardware the machines share. One of `default`, `dedicated` or `host`.
        tenancy: String = "tenancy",
        /// Settings of the kubelet. They win over the cluster's.
        kubelet: Option<KubeletConfig> = "kubelet",
        /// Taints for the nodes, each as `key=value:Effect`.
        taints: Vec<String> = "taints",
        /// Mixes machine types, and spot with on-demand instances.
        mixed_instances_policy: Option<MixedInstancesPolicySpec> = "mixedInstancesPolicy",
        /// Replaces a spot instance as soon as EC2 says that it is at risk. Default: `false`.
        capacity_rebalance: Option<bool> = "capacityRebalance",
        /// Another part for cloud-init. All user data together must fit in 16 KiB.
        additional_user_data: Vec<UserData> = "additionalUserData",
        /// The Auto Scaling processes to suspend, such as `AZRebalance`.
        suspend_processes: Vec<String> = "suspendProcesses",
        /// An existing load balancer or target group that the machines join.
        external_load_balancers: Vec<LoadBalancerSpec> = "externalLoadBalancers",
        /// Sends CloudWatch metrics every minute, not every five. Default: `false`.
        detailed_instance_monitoring: Option<bool> = "detailedInstanceMonitoring",
        /// An existing instance profile for the machines.
        iam: Option<IamProfileSpec> = "iam",
        /// The id of an existing security group to use in place of the role's own.
        security_group_override: Option<String> = "securityGroupOverride",
        /// Keeps Auto Scaling from removing new instances when it scales in. Default: `false`.
        instance_protection: Option<bool> = "instanceProtection",
        /// Kernel settings, each as `name=value`, beside the cluster's.
        sysctl_parameters: Vec<String> = "sysctlParameters",
        /// How fast the nodes are replaced. It wins over the cluster's.
        rolling_update: Option<RollingUpdate> = "rollingUpdate",
        /// What EC2 does with a spot instance that it reclaims, with `max_price`. One of
        /// `terminate`, `stop` or `hibernate`.
        instance_interruption_behavior: Option<String> = "instanceInterruptionBehavior",
        /// Compresses the configuration in the user data, to leave room for more. Default: `false`.
        compress_user_data: Option<bool> = "compressUserData",
        /// Who can read the instance metadata service.
        instance_metadata: Option<InstanceMetadataOptions> = "instanceMetadata",
        /// Whether the machines install security updates themselves. It wins over the cluster's.
        /// Either `automatic` or `external`.
        update_policy: Option<String> = "updatePolicy",
        /// Stopped instances that are kept ready to join. It wins over the cluster's.
        warm_pool: Option<WarmPoolSpec> = "warmPool",
        /// Settings of the container runtime. They win over the cluster's, but the version to
        /// download is always the cluster's.
        containerd: Option<ContainerdConfig> = "containerd",
        /// More packages of the operating system, beside the cluster's.
        packages: Vec<String> = "packages",
        /// Refused at plan: Google Cloud's GPUs. On AWS, choose a machine type that has one.
        guest_accelerators: Vec<AcceleratorConfig> = "guestAccelerators" [unsupported],
        /// The age at which Auto Scaling replaces an instance: at least `24h`, or `0` for never.
        max_instance_lifetime: Option<Duration> = "maxInstanceLifetime",
        /// Refused at plan: Google Cloud's spot machines. On AWS, use `max_price`.
        gcp_provisioning_model: Option<String> = "gcpProvisioningModel" [unsupported],
    }

    /// The disk that a machine boots from.
    pub struct InstanceRootVolumeSpec {
        /// The size in GiB. Default: `64` for the control plane, `32` for bastions, otherwise
        /// `128`.
        size: Option<i32> = "size",
        /// The EBS type. One of `gp3`, `gp2`, `io1`, `io2` or `standard`. Default: `gp3`.
        r#type: Option<String> = "type",
        /// The IOPS. Default and least: `3000` for `gp3`, `100` for `io1` and `io2`.
        iops: Option<i32> = "iops",
        /// The throughput of `gp3` in MiB/s. Default and least: `125`.
        throughput: Option<i32> = "throughput",
        /// Makes the instances EBS-optimized.
        optimization: Option<bool> = "optimization",
        /// Encrypts the volume. Default: `true`.
        encryption: Option<bool> = "encryption",
        /// The KMS key that encrypts it. It is used only if `encryption` is set to `true`.
        encryption_key: Option<String> = "encryptionKey",
    }

    /// Another EBS volume of a machine.
    pub struct VolumeSpec {
        /// Deletes the volume with its instance. Default: `true`.
        delete_on_termination: Option<bool> = "deleteOnTermination",
        /// The device's name, such as `/dev/xvdd`. Required.
        device: String = "device",
        /// Encrypts the volume. Default: `true`.
        encrypted: Option<bool> = "encrypted",
        /// The IOPS. Default and least: `3000` for `gp3`, `100` for `io1` and `io2`.
        iops: Option<i64> = "iops",
        /// The throughput of `gp3` in MiB/s. Default and least: `125`.
        throughput: Option<i64> = "throughput",
        /// The KMS key that encrypts it. By default, the account's key for EBS.
        key: Option<String> = "key",
        /// The size in GiB. Required.
        size: i64 = "size",
        /// The EBS type. Default: `gp3`.
        r#type: String = "type",
    }

    /// A device that nodeup formats and mounts.
    pub struct VolumeMountSpec {
        /// The device's path, such as `/dev/nvme1n1`. Required.
        device: String = "device",
        /// The filesystem to make if the device has none: `ext4` or `xfs`. Required.
        filesystem: String = "filesystem",
        /// Options for making the filesystem. They reach the node's configuration, but nodeup does
        /// not read them.
        format_options: Vec<String> = "formatOptions",
        /// Options for `mount`, such as `noatime`.
        mount_options: Vec<String> = "mountOptions",
        /// The directory to mount it on. Required.
        path: String = "path",
    }

    /// A mix of machine types and ways to buy them.
    pub struct MixedInstancesPolicySpec {
        /// The machine types to choose from, best first.
        instances: Vec<String> = "instances",
        /// Chooses machine types by their size, in place of `instances`.
        instance_requirements: Option<InstanceRequirementsSpec> = "instanceRequirements",
        /// How on-demand types are chosen: `prioritized` or `lowest-price`.
        on_demand_allocation_strategy: Option<String> = "onDemandAllocationStrategy",
        /// How many instances are on demand before any is spot. Written as
        /// `on_demand_base { value = ... }`.
        on_demand_base: Option<i64> = "onDemandBase" [wrapped],
        /// The percentage of the rest that is on demand. `0` makes them all spot; AWS's default is
        /// `100`. Written as `on_demand_above_base { value = ... }`.
        on_demand_above_base: Option<i64> = "onDemandAboveBase" [wrapped],
        /// How spot types are chosen. One of `price-capacity-optimized`, `capacity-optimized`,
        /// `capacity-optimized-prioritized`, `diversified` or `lowest-price`.
        spot_allocation_strategy: Option<String> = "spotAllocationStrategy",
        /// Over how many of the cheapest pools `lowest-price` spreads.
        spot_instance_pools: Option<i64> = "spotInstancePools",
    }

    /// What a machine type must offer.
    pub struct InstanceRequirementsSpec {
        /// The number of vCPUs.
        cpu: Option<MinMaxSpec> = "cpu",
        /// The amount of memory, where `4G` asks AWS for 4000 MiB.
        memory: Option<MinMaxSpec> = "memory",
        /// Machine types to leave out, which may hold the wildcard `*`.
        excluded_instance_types: Vec<String> = "excludedInstanceTypes",
    }

    /// A range of amounts.
    pub struct MinMaxSpec {
        /// The most. By default, there is no limit.
        max: Option<Quantity> = "max",
        /// The least. Default: `0`.
        min: Option<Quantity> = "min",
    }

    /// One part of a machine's user data.
    pub struct UserData {
        /// The part's file name. cloud-init runs scripts in order of name, and the provider's is
        /// `nodeup.sh`. Required.
        name: String = "name",
        /// The part's MIME type, such as `text/x-shellscript` or `text/cloud-config`. Required.
        r#type: String = "type",
        /// The part's text. Required.
        content: String = "content",
    }

    /// A load balancer that is managed elsewhere.
    pub struct LoadBalancerSpec {
        /// The name of a Classic load balancer. Give this or `target_group_arn`.
        load_balancer_name: Option<String> = "loadBalancerName",
        /// The ARN of a target group. Give this or `load_balancer_name`.
        target_group_arn: Option<String> = "targetGroupARN" [v1alpha2("targetGroupArn")],
    }

    /// Access to the instance metadata service.
    pub struct InstanceMetadataOptions {
        /// How many hops a token may travel, up to 64. The default, `1`, keeps it from pods outside
        /// the host's network.
        http_put_response_hop_limit: Option<i64> = "httpPutResponseHopLimit",
        /// `required` allows only IMDSv2; `optional` allows IMDSv1 too. Default: `required`.
        http_tokens: Option<String> = "httpTokens",
    }

    /// A GPU on Google Cloud.
    pub struct AcceleratorConfig {
        /// Refused at plan: how many GPUs a Google Cloud machine has.
        accelerator_count: i64 = "acceleratorCount",
        /// Refused at plan: the kind of GPU on Google Cloud.
        accelerator_type: String = "acceleratorType",
    }
}
