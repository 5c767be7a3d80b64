//! Instance groups.

use super::*;

spec_structs! {
    pub struct InstanceGroupSpec {
        manager: Option<InstanceManager> = "manager",
        role: Role = "role" [required],
        image: String = "image",
        min_size: Option<i32> = "minSize",
        max_size: Option<i32> = "maxSize",
        autoscale: Option<bool> = "autoscale",
        autoscale_priority: i32 = "autoscalePriority",
        machine_type: String = "machineType",
        root_volume: Option<InstanceRootVolumeSpec> = "rootVolume",
        volumes: Vec<VolumeSpec> = "volumes",
        volume_mounts: Vec<VolumeMountSpec> = "volumeMounts",
        subnets: Vec<String> = "subnets",
        zones: Vec<String> = "zones",
        hooks: Vec<HookSpec> = "hooks",
        max_price: Option<String> = "maxPrice",
        spot_duration_in_minutes: Option<i64> = "spotDurationInMinutes",
        cpu_credits: Option<String> = "cpuCredits",
        associate_public_ip: Option<bool> = "associatePublicIP" [v1alpha2("associatePublicIp")],
        additional_security_groups: Vec<String> = "additionalSecurityGroups",
        cloud_labels: Map<String> = "cloudLabels",
        node_labels: Map<String> = "nodeLabels",
        file_assets: Vec<FileAssetSpec> = "fileAssets",
        tenancy: String = "tenancy",
        kubelet: Option<KubeletConfig> = "kubelet",
        taints: Vec<String> = "taints",
        mixed_instances_policy: Option<MixedInstancesPolicySpec> = "mixedInstancesPolicy",
        capacity_rebalance: Option<bool> = "capacityRebalance",
        additional_user_data: Vec<UserData> = "additionalUserData",
        suspend_processes: Vec<String> = "suspendProcesses",
        external_load_balancers: Vec<LoadBalancerSpec> = "externalLoadBalancers",
        detailed_instance_monitoring: Option<bool> = "detailedInstanceMonitoring",
        iam: Option<IamProfileSpec> = "iam",
        security_group_override: Option<String> = "securityGroupOverride",
        instance_protection: Option<bool> = "instanceProtection",
        sysctl_parameters: Vec<String> = "sysctlParameters",
        rolling_update: Option<RollingUpdate> = "rollingUpdate",
        instance_interruption_behavior: Option<String> = "instanceInterruptionBehavior",
        compress_user_data: Option<bool> = "compressUserData",
        instance_metadata: Option<InstanceMetadataOptions> = "instanceMetadata",
        update_policy: Option<String> = "updatePolicy",
        warm_pool: Option<WarmPoolSpec> = "warmPool",
        containerd: Option<ContainerdConfig> = "containerd",
        packages: Vec<String> = "packages",
        guest_accelerators: Vec<AcceleratorConfig> = "guestAccelerators" [unsupported],
        max_instance_lifetime: Option<Duration> = "maxInstanceLifetime",
        gcp_provisioning_model: Option<String> = "gcpProvisioningModel" [unsupported],
    }

    pub struct InstanceRootVolumeSpec {
        size: Option<i32> = "size",
        r#type: Option<String> = "type",
        iops: Option<i32> = "iops",
        throughput: Option<i32> = "throughput",
        optimization: Option<bool> = "optimization",
        encryption: Option<bool> = "encryption",
        encryption_key: Option<String> = "encryptionKey",
    }

    pub struct VolumeSpec {
        delete_on_termination: Option<bool> = "deleteOnTermination",
        device: String = "device",
        encrypted: Option<bool> = "encrypted",
        iops: Option<i64> = "iops",
        throughput: Option<i64> = "throughput",
        key: Option<String> = "key",
        size: i64 = "size",
        r#type: String = "type",
    }

    pub struct VolumeMountSpec {
        device: String = "device",
        filesystem: String = "filesystem",
        format_options: Vec<String> = "formatOptions",
        mount_options: Vec<String> = "mountOptions",
        path: String = "path",
    }

    pub struct MixedInstancesPolicySpec {
        instances: Vec<String> = "instances",
        instance_requirements: Option<InstanceRequirementsSpec> = "instanceRequirements",
        on_demand_allocation_strategy: Option<String> = "onDemandAllocationStrategy",
        on_demand_base: Option<i64> = "onDemandBase" [wrapped],
        on_demand_above_base: Option<i64> = "onDemandAboveBase" [wrapped],
        spot_allocation_strategy: Option<String> = "spotAllocationStrategy",
        spot_instance_pools: Option<i64> = "spotInstancePools",
    }

    pub struct InstanceRequirementsSpec {
        cpu: Option<MinMaxSpec> = "cpu",
        memory: Option<MinMaxSpec> = "memory",
        excluded_instance_types: Vec<String> = "excludedInstanceTypes",
    }

    pub struct MinMaxSpec {
        max: Option<Quantity> = "max",
        min: Option<Quantity> = "min",
    }

    pub struct UserData {
        name: String = "name",
        r#type: String = "type",
        content: String = "content",
    }

    pub struct LoadBalancerSpec {
        load_balancer_name: Option<String> = "loadBalancerName",
        target_group_arn: Option<String> = "targetGroupARN" [v1alpha2("targetGroupArn")],
    }

    pub struct InstanceMetadataOptions {
        http_put_response_hop_limit: Option<i64> = "httpPutResponseHopLimit",
        http_tokens: Option<String> = "httpTokens",
    }

    pub struct AcceleratorConfig {
        accelerator_count: i64 = "acceleratorCount",
        accelerator_type: String = "acceleratorType",
    }
}
