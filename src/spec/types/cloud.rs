//! Settings particular to AWS.

use super::*;

spec_structs! {
    /// The cloud that the cluster runs in.
    pub struct CloudProviderSpec {
        /// AWS's add-ons and settings. The block may be left out.
        aws: Option<AwsSpec> = "aws",
        /// Refused at plan: Azure. This provider builds on AWS only.
        azure: Option<OtherCloud> = "azure" [unsupported],
        /// Refused at plan: DigitalOcean. This provider builds on AWS only.
        r#do: Option<OtherCloud> = "do" [unsupported],
        /// Refused at plan: Google Cloud. This provider builds on AWS only.
        gce: Option<OtherCloud> = "gce" [unsupported],
        /// Refused at plan: Hetzner. This provider builds on AWS only.
        hetzner: Option<OtherCloud> = "hetzner" [unsupported],
        /// Refused at plan: OpenStack. This provider builds on AWS only.
        openstack: Option<OtherCloud> = "openstack" [unsupported],
        /// Refused at plan: Scaleway. This provider builds on AWS only.
        scaleway: Option<OtherCloud> = "scaleway" [unsupported],
        /// Refused at plan: Linode. This provider builds on AWS only.
        linode: Option<OtherCloud> = "linode" [unsupported],
    }

    /// AWS's add-ons and settings.
    pub struct AwsSpec {
        /// The driver of EBS volumes, which runs by default.
        ebs_csi_driver: Option<EbscsiDriverSpec> = "ebsCSIDriver",
        /// Drains a node before EC2 takes it away. It runs by default, except beside Karpenter.
        node_termination_handler: Option<NodeTerminationHandlerSpec> = "nodeTerminationHandler",
        /// The AWS Load Balancer Controller, for Ingresses and Network load balancers.
        load_balancer_controller: Option<LoadBalancerControllerSpec> = "loadBalancerController",
        /// The webhook that gives pods the IAM role of their service account.
        pod_identity_webhook: Option<PodIdentityWebhookSpec> = "podIdentityWebhook",
        /// A warm pool for every Node and APIServer group, which each group may override.
        warm_pool: Option<WarmPoolSpec> = "warmPool",
        /// The address families that nodes report, in order: `ipv4`, `ipv6`. Both by default with
        /// IPv6.
        node_ip_families: Vec<String> = "nodeIPFamilies",
        /// Stops the cloud controller from opening the nodes' security group to services' load
        /// balancers.
        disable_security_group_ingress: Option<bool> = "disableSecurityGroupIngress",
        /// The id of one security group for all services' Classic load balancers.
        elb_security_group: Option<String> = "elbSecurityGroup",
        /// `Managed` has the cloud controller give services' Network load balancers a security
        /// group.
        nlb_security_group_mode: Option<String> = "nlbSecurityGroupMode",
        /// Refused at plan: the operating system that Spotinst bids for.
        spotinst_product: Option<String> = "spotinstProduct" [unsupported],
        /// Refused at plan: Spotinst's buying strategy.
        spotinst_orientation: Option<String> = "spotinstOrientation" [unsupported],
        /// Refused at plan: where the ECR credential provider is fetched. Use
        /// `assets.file_repository`.
        binaries_location: Option<String> = "binariesLocation",
    }

    /// The driver of EBS volumes.
    pub struct EbscsiDriverSpec {
        /// It can only be `true`. To install the driver yourself, set `managed` to `false`.
        enabled: Option<bool> = "enabled" [hidden],
        /// Set it to `false` if you install the driver yourself. Default: `true`.
        managed: Option<bool> = "managed",
        /// The tag of the driver's image, in place of the release's.
        version: Option<String> = "version",
        /// How many requests a second the provisioner sends to the API. Default: `20`.
        kube_api_qps: Option<Quantity> = "kubeAPIQPS",
        /// How many requests the provisioner may send to the API at once. Default: `100`.
        kube_api_burst: Option<i32> = "kubeAPIBurst",
        /// Runs the driver in the host's network, where it can reach instance metadata.
        host_network: bool = "hostNetwork",
        /// How many volumes a node may have attached. By default, what its machine type allows.
        volume_attach_limit: Option<i64> = "volumeAttachLimit",
        /// Annotations for the driver's pods.
        pod_annotations: Map<String> = "podAnnotations",
    }

    /// aws-node-termination-handler.
    pub struct NodeTerminationHandlerSpec {
        /// Drops queued events for instances that are not nodes of this cluster. Default: `false`.
        delete_sqs_msg_if_node_not_found: Option<bool> = "deleteSQSMsgIfNodeNotFound",
        /// Runs the handler. Default: `true`.
        enabled: Option<bool> = "enabled",
        /// Drains a spot instance that EC2 is about to reclaim. It can be off only without the
        /// queue. Default: `true`.
        enable_spot_interruption_draining: Option<bool> = "enableSpotInterruptionDraining",
        /// Drains an instance before its scheduled maintenance. It can be turned off only without
        /// the queue. Default: `true`. Written as
        /// `enable_scheduled_event_draining { value = ... }`.
        enable_scheduled_event_draining: Option<bool> = "enableScheduledEventDraining" [wrapped],
        /// Cordons a spot instance that EC2 says is at risk. Default: `false`.
        enable_rebalance_monitoring: Option<bool> = "enableRebalanceMonitoring",
        /// Drains a spot instance that EC2 says is at risk. Default: `false`.
        enable_rebalance_draining: Option<bool> = "enableRebalanceDraining",
        /// Marks a drained node as out of service, so that its volumes are freed at once. Default:
        /// `false`.
        enable_out_of_service_taint: Option<bool> = "enableOutOfServiceTaint",
        /// Serves metrics on port 9092. Default: `false`.
        enable_prometheus_metrics: Option<bool> = "prometheusEnable",
        /// Takes events from an SQS queue. `false` polls instance metadata on every node instead.
        /// Default: `true`. Written as `enable_sqs_termination_draining { value = ... }`.
        enable_sqs_termination_draining: Option<bool> = "enableSQSTerminationDraining" [wrapped],
        /// Takes a node out of load balancers before draining it. Default: `true`. Written as
        /// `exclude_from_load_balancers { value = ... }`.
        exclude_from_load_balancers: Option<bool> = "excludeFromLoadBalancers" [wrapped],
        /// The tag that marks the instances that it may drain. Default:
        /// `aws-node-termination-handler/managed`.
        managed_asg_tag: Option<String> = "managedASGTag",
        /// The seconds that each pod gets to stop. The default, `-1`, uses the pod's own.
        pod_termination_grace_period: Option<i32> = "podTerminationGracePeriod",
        /// Taints a node when an event arrives for it. Default: `false`.
        taint_node: Option<bool> = "taintNode",
        /// The most memory that the handler may use.
        memory_limit: Option<Quantity> = "memoryLimit",
        /// The memory that the handler requests. Default: `64Mi`.
        memory_request: Option<Quantity> = "memoryRequest",
        /// The CPU that the handler requests. Default: `50m`.
        cpu_request: Option<Quantity> = "cpuRequest",
        /// The tag of the handler's image, in place of the release's.
        version: Option<String> = "version",
        /// The Go template of the message that is posted to `webhook_url`.
        webhook_template: Option<String> = "webhookTemplate",
        /// A URL that is told of each event.
        webhook_url: Option<String> = "webhookURL",
    }

    /// The AWS Load Balancer Controller.
    pub struct LoadBalancerControllerSpec {
        /// Runs the controller. Needs `cert_manager`. Default: `false`.
        enabled: Option<bool> = "enabled",
        /// The tag of the controller's image, in place of the release's.
        version: Option<String> = "version",
        /// Lets it attach WAF Classic rules to Application load balancers.
        enable_waf: bool = "enableWAF",
        /// Lets it attach WAFv2 rules to Application load balancers.
        enable_wa_fv2: bool = "enableWAFv2",
        /// Lets it protect Application load balancers with Shield Advanced.
        enable_shield: bool = "enableShield",
        /// The CPU that the controller requests. Default: `100m`.
        cpu_request: Option<Quantity> = "cpuRequest",
        /// The most CPU that the controller may use. Default: `200m`.
        cpu_limit: Option<Quantity> = "cpuLimit",
        /// The memory that the controller requests. Default: `200Mi`.
        memory_request: Option<Quantity> = "memoryRequest",
        /// The most memory that the controller may use. Default: `500Mi`.
        memory_limit: Option<Quantity> = "memoryLimit",
    }

    /// The webhook that gives pods their IAM roles.
    pub struct PodIdentityWebhookSpec {
        /// Runs the webhook. Needs `cert_manager`.
        enabled: bool = "enabled",
        /// How many copies run. Default: `2`.
        replicas: i64 = "replicas",
    }

    /// Stopped instances that are kept ready to join.
    pub struct WarmPoolSpec {
        /// The fewest instances in the pool. Default: `0`.
        min_size: i64 = "minSize",
        /// The most instances in the pool and its group together, or `0` for no pool. By default,
        /// the group's `max_size`.
        max_size: Option<i64> = "maxSize",
        /// Keeps an instance running until nodeup has prepared it.
        enable_lifecycle_hook: bool = "enableLifecycleHook",
        /// The seconds that nodeup has for that. Default: `600`.
        lifecycle_hook_timeout: Option<i32> = "lifecycleHookTimeout",
        /// More container images to pull while an instance warms. Only for a group: plan refuses it
        /// on the cluster.
        additional_images: Vec<String> = "additionalImages",
    }

    /// Settings that every cloud has.
    pub struct CloudConfiguration {
        /// Creates the standard storage classes, one of them the default. Default: `true`.
        manage_storage_classes: Option<bool> = "manageStorageClasses",
    }

    /// A cloud that is refused by name.
    pub struct OtherCloud {}
}
