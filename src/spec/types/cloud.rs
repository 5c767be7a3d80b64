//! Settings particular to AWS.

use super::*;

spec_structs! {
    pub struct CloudProviderSpec {
        aws: Option<AwsSpec> = "aws",
        azure: Option<OtherCloud> = "azure" [unsupported],
        r#do: Option<OtherCloud> = "do" [unsupported],
        gce: Option<OtherCloud> = "gce" [unsupported],
        hetzner: Option<OtherCloud> = "hetzner" [unsupported],
        openstack: Option<OtherCloud> = "openstack" [unsupported],
        scaleway: Option<OtherCloud> = "scaleway" [unsupported],
        linode: Option<OtherCloud> = "linode" [unsupported],
    }

    pub struct AwsSpec {
        ebs_csi_driver: Option<EbscsiDriverSpec> = "ebsCSIDriver",
        node_termination_handler: Option<NodeTerminationHandlerSpec> = "nodeTerminationHandler",
        load_balancer_controller: Option<LoadBalancerControllerSpec> = "loadBalancerController",
        pod_identity_webhook: Option<PodIdentityWebhookSpec> = "podIdentityWebhook",
        warm_pool: Option<WarmPoolSpec> = "warmPool",
        node_ip_families: Vec<String> = "nodeIPFamilies",
        disable_security_group_ingress: Option<bool> = "disableSecurityGroupIngress",
        elb_security_group: Option<String> = "elbSecurityGroup",
        nlb_security_group_mode: Option<String> = "nlbSecurityGroupMode",
        spotinst_product: Option<String> = "spotinstProduct" [unsupported],
        spotinst_orientation: Option<String> = "spotinstOrientation" [unsupported],
        binaries_location: Option<String> = "binariesLocation",
    }

    pub struct EbscsiDriverSpec {
        enabled: Option<bool> = "enabled" [hidden],
        managed: Option<bool> = "managed",
        version: Option<String> = "version",
        kube_api_qps: Option<Quantity> = "kubeAPIQPS",
        kube_api_burst: Option<i32> = "kubeAPIBurst",
        host_network: bool = "hostNetwork",
        volume_attach_limit: Option<i64> = "volumeAttachLimit",
        pod_annotations: Map<String> = "podAnnotations",
    }

    pub struct NodeTerminationHandlerSpec {
        delete_sqs_msg_if_node_not_found: Option<bool> = "deleteSQSMsgIfNodeNotFound",
        enabled: Option<bool> = "enabled",
        enable_spot_interruption_draining: Option<bool> = "enableSpotInterruptionDraining",
        enable_scheduled_event_draining: Option<bool> = "enableScheduledEventDraining" [wrapped],
        enable_rebalance_monitoring: Option<bool> = "enableRebalanceMonitoring",
        enable_rebalance_draining: Option<bool> = "enableRebalanceDraining",
        enable_out_of_service_taint: Option<bool> = "enableOutOfServiceTaint",
        enable_prometheus_metrics: Option<bool> = "prometheusEnable",
        enable_sqs_termination_draining: Option<bool> = "enableSQSTerminationDraining" [wrapped],
        exclude_from_load_balancers: Option<bool> = "excludeFromLoadBalancers" [wrapped],
        managed_asg_tag: Option<String> = "managedASGTag",
        pod_termination_grace_period: Option<i32> = "podTerminationGracePeriod",
        taint_node: Option<bool> = "taintNode",
        memory_limit: Option<Quantity> = "memoryLimit",
        memory_request: Option<Quantity> = "memoryRequest",
        cpu_request: Option<Quantity> = "cpuRequest",
        version: Option<String> = "version",
        webhook_template: Option<String> = "webhookTemplate",
        webhook_url: Option<String> = "webhookURL",
    }

    pub struct LoadBalancerControllerSpec {
        enabled: Option<bool> = "enabled",
        version: Option<String> = "version",
        enable_waf: bool = "enableWAF",
        enable_wa_fv2: bool = "enableWAFv2",
        enable_shield: bool = "enableShield",
        cpu_request: Option<Quantity> = "cpuRequest",
        cpu_limit: Option<Quantity> = "cpuLimit",
        memory_request: Option<Quantity> = "memoryRequest",
        memory_limit: Option<Quantity> = "memoryLimit",
    }

    pub struct PodIdentityWebhookSpec {
        enabled: bool = "enabled",
        replicas: i64 = "replicas",
    }

    pub struct WarmPoolSpec {
        min_size: i64 = "minSize",
        max_size: Option<i64> = "maxSize",
        enable_lifecycle_hook: bool = "enableLifecycleHook",
        lifecycle_hook_timeout: Option<i32> = "lifecycleHookTimeout",
        additional_images: Vec<String> = "additionalImages",
    }

    pub struct CloudConfiguration {
        manage_storage_classes: Option<bool> = "manageStorageClasses",
    }

    pub struct OtherCloud {}
}
