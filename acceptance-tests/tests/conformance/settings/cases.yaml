# What the settings test needs to try each leaf of the schema. All names are HCL's.
#
# A key under needs, values or refused is one or more paths, with spaces between them.
# One that starts with ~ fits every path that ends like it.

# The leaves of a group are tried on the one named `group`.
base:
  cluster:
    kubernetes_version: 1.35.5
    config_store: { base: "s3://state/settings" }
    cloud_provider: { aws: {} }
    etcd_cluster: [{ name: main, member: [{ name: a, instance_group: control-plane }] }]
    networking:
      network_cidr: 172.20.0.0/16
      cni: {}
      subnet:
        - { name: a, type: Public, zone: us-test-1a, cidr: 172.20.32.0/19 }
  control-plane: { role: ControlPlane, image: ubuntu, machine_type: m5.large, subnets: [a] }
  group: { role: Node, image: ubuntu, machine_type: m5.large, subnets: [a] }

# What a setting, or any setting in a block, needs before it can take effect.
# A path that starts with a dot is within that block, or beside that setting.
needs:
  ~.file_assets: { .name: file, .content: text }
  ~.hooks: { .manifest: ExecStart=/bin/true }
  ~.hooks.exec_container: { .image: busybox }
  ~.packages.url_amd64 ~.packages.hash_amd64: { .url_amd64: "https://example.com/a.tgz", .hash_amd64: "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa" }
  ~.packages.url_arm64 ~.packages.hash_arm64: { .url_arm64: "https://example.com/a.tgz", .hash_arm64: "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa" }
  cluster.containerd.version: { .runc.version: 1.3.0 }
  ~kubelet.shutdown_grace_period_critical_pods: { .shutdown_grace_period: 5m }
  ~warm_pool.lifecycle_hook_timeout: { .enable_lifecycle_hook: true }

  cluster.api.dns: { cluster.api.load_balancer: {} }
  cluster.networking.topology.dns: { cluster.api.load_balancer: { class: Network } }
  cluster.api.load_balancer.access_log: { .bucket: logs }
  cluster.api.load_balancer.ssl_certificate: { .class: Network }
  cluster.api.load_balancer.ssl_policy: { .class: Network, .ssl_certificate: "arn:aws-test:acm:us-test-1:123456789012:certificate/1" }
  cluster.api.load_balancer.type cluster.api.load_balancer.subnets cluster.networking.subnet cluster.networking.topology.bastion group.subnets:
    cluster.networking.subnet:
      - { name: spare, type: Private, zone: us-test-1a, cidr: 172.20.64.0/19 }
      - { name: a, type: Public, zone: us-test-1a, cidr: 172.20.32.0/19 }
      - { name: utility-a, type: Utility, zone: us-test-1a, cidr: 172.20.4.0/22 }
      - { name: utility-b, type: Utility, zone: us-test-1b, cidr: 172.20.8.0/22 }
  cluster.api.load_balancer.subnets: { .name: a, cluster.api.load_balancer.class: Network }
  cluster.api.load_balancer.subnets.private_ipv4_address: { cluster.api.load_balancer.type: Internal }

  cluster.authentication.aws.identity_mappings: { cluster.authentication.aws.backend_mode: CRD, .arn: "arn:aws-test:iam::123456789012:role/a" }
  cluster.authorization.rbac: { cluster.authorization.always_allow: {} }
  cluster.channel: { cluster.kubernetes_version: null }

  cluster.cert_manager cluster.cluster_autoscaler cluster.karpenter cluster.kube_dns.node_local_dns cluster.metrics_server cluster.node_problem_detector cluster.snapshot_controller ~.load_balancer_controller ~.pod_identity_webhook ~.g_visor:
    { .enabled: true }
  cluster.metrics_server cluster.snapshot_controller ~.load_balancer_controller ~.pod_identity_webhook ~.cilium.hubble:
    { cluster.cert_manager: { enabled: true, managed: false } }
  cluster.cert_manager.hosted_zone_ids cluster.iam.service_account_external_permissions cluster.karpenter group.manager:
    cluster.iam.use_service_account_external_permissions: true
    cluster.service_account_issuer_discovery: { discovery_store: "s3://discovery/a", enable_aws_oidc_provider: true }
  cluster.iam.use_service_account_external_permissions cluster.service_account_issuer_discovery.additional_audiences:
    cluster.service_account_issuer_discovery: { discovery_store: "s3://discovery/a", enable_aws_oidc_provider: true }
  cluster.service_account_issuer_discovery.enable_aws_oidc_provider: { .discovery_store: "s3://discovery/a" }
  cluster.service_account_issuer_discovery.discovery_service: { .url: "https://discovery.example.com/a" }
  cluster.iam.service_account_external_permissions: { .name: a, .namespace: a, .aws.policy_ar_ns: ["arn:aws-test:iam::aws:policy/a"] }
  ~.aws.inline_policy: { .policy_ar_ns: null, .inline_policy: '[{"Effect": "Deny", "Action": "s3:*", "Resource": "*"}]' }
  ~.create_priority_expender_config ~.custom_priority_expander_config: { .expander: priority }
  ~.enable_scheduled_event_draining ~.enable_spot_interruption_draining ~.enable_rebalance_monitoring: { .enable_sqs_termination_draining: false }
  cluster.kube_dns.cache_max_size cluster.kube_dns.cache_max_concurrent cluster.kube_dns.stub_domains: { .provider: KubeDNS }

  cluster.etcd_cluster.member.kms_key_id: { .encrypted_volume: true }
  cluster.etcd_cluster.name:
    cluster.etcd_cluster:
      - { name: events, member: [{ name: a, instance_group: control-plane }] }
      - { name: main, member: [{ name: a, instance_group: control-plane }] }
  cluster.etcd_cluster.member.instance_group:
    second: { role: ControlPlane, image: ubuntu, machine_type: m5.large, subnets: [a] }
    cluster.etcd_cluster.member:
      - { name: a, instance_group: control-plane }
      - { name: b, instance_group: control-plane }
      - { name: c, instance_group: second }
  ~.audit_webhook_config_file: { .audit_policy_file: /srv/audit/policy.yaml }
  ~.proxy_client_cert_file ~.proxy_client_key_file: { .proxy_client_cert_file: a.crt, .proxy_client_key_file: a.key }

  cluster.networking.amazon_vpc cluster.networking.calico cluster.networking.cilium cluster.networking.flannel cluster.networking.kindnet cluster.networking.kopeio cluster.networking.kube_router cluster.networking.kubenet:
    { cluster.networking.cni: null, cluster.kube_proxy.enabled: false }
  cluster.networking.amazon_vpc.env: { .name: A }
  ~.calico.vxlan_mode: { .encapsulation_mode: vxlan }
  ~.calico.typha_prometheus_metrics_enabled ~.calico.typha_prometheus_metrics_port: { .typha_replicas: 3 }
  ~.cilium.agent_prometheus_port ~.cilium.metrics: { .enable_prometheus_metrics: true }
  ~.cilium.bpflb_sock_host_ns_only: { .bpflb_sock: true }
  ~.cilium.encryption_type ~.cilium.node_encryption: { .enable_encryption: true }
  ~.cilium.install_iptables_rules: { .enable_l7_proxy: false }
  ~.cilium.identity_allocation_mode: { .etcd_managed: true }
  ~.cilium.etcd_managed ~.cilium.identity_allocation_mode:
    cluster.etcd_cluster:
      - { name: main, member: [{ name: a, instance_group: control-plane }] }
      - { name: cilium, member: [{ name: a, instance_group: control-plane }] }
  ~.masquerade.non_masquerade_cidrs: { .enabled: true }
  cluster.networking.egress_proxy: { .http_proxy.host: proxy.example.com }
  cluster.networking.subnet.additional_routes: { .cidr: 10.1.0.0/16, .target: tgw-1 }
  cluster.networking.subnet.ipv6_cidr: { .type: Public }
  cluster.networking.network_id: { .subnet.cidr: 172.20.64.0/19 }
  cluster.networking.subnet.id:
    cluster.networking.network_id: vpc-12345678
    cluster.networking.subnet: [{ name: a, type: Public, zone: us-test-1a, id: subnet-12345678 }]
  cluster.networking.topology.bastion:
    bastions: { role: Bastion, image: ubuntu, machine_type: t2.micro, subnets: [spare] }

  group.additional_user_data: { .name: a.sh, .type: text/x-shellscript, .content: "true" }
  group.autoscale group.autoscale_priority: { cluster.cluster_autoscaler: { enabled: true, expander: priority }, .autoscale: true }
  group.external_load_balancers.load_balancer_name: { .load_balancer_name: a }
  group.external_load_balancers.target_group_arn: { .target_group_arn: "arn:aws-test:elasticloadbalancing:us-test-1:123456789012:targetgroup/a/1" }
  group.instance_interruption_behavior group.spot_duration_in_minutes: { .max_price: "0.1" }
  group.manager: { cluster.karpenter.enabled: true }
  group.min_size group.mixed_instances_policy: { group.max_size: 9 }
  group.root_volume.encryption_key: { .encryption: true }
  group.volume_mounts: { .device: /dev/xvdd, .filesystem: ext4, .path: /data }
  group.volumes: { .device: /dev/xvdd, .size: 100 }

# Valid values, for the settings that do not take any of their type.
values:
  ~.additional_security_groups: [sg-1]
  ~.security_group_override: sg-1
  ~.file_assets.mode: "0400"
  ~.sysctl_parameters: [vm.swappiness=1]
  ~.update_policy: external
  ~.containerd.version: 2.1.4
  ~.runc.version: 1.3.0
  ~.packages.url_amd64 ~.packages.url_arm64: https://example.com/b.tgz
  ~.packages.hash_amd64 ~.packages.hash_arm64: bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb
  ~.log_format: json
  ~kubelet.cloud_provider cluster.kube_controller_manager.cloud_provider: aws
  ~kubelet.memory_swap_behavior: LimitedSwap
  ~kubelet.topology_manager_policy: restricted
  ~.taints: ["a=b:NoSchedule"]
  ~.iops ~.volume_iops: 4000
  ~.throughput ~.volume_throughput: 250
  ~.volume_type group.root_volume.type group.volumes.type: gp2

  cluster.api.access cluster.node_port_access cluster.ssh_access ~.ip_vs_exclude_cidrs ~.non_masquerade_cidrs ~.additional_network_cidrs: [10.2.0.0/16]
  cluster.api.public_name ~.bastion_public_name: door.example.com
  ~.load_balancer.subnets.name: utility-a
  ~.load_balancer.subnets.allocation_id: eipalloc-1
  ~.load_balancer.subnets.private_ipv4_address: 172.20.32.9
  ~.access_log.interval: 5
  cluster.additional_policies: { node: '[{"Effect": "Allow", "Action": "s3:*", "Resource": "*"}]' }
  cluster.external_policies: { node: ["arn:aws-test:iam::aws:policy/b"] }
  ~.aws.inline_policy: '[{"Effect": "Allow", "Action": "s3:*", "Resource": "*"}]'
  ~.aws.policy_ar_ns: ["arn:aws-test:iam::aws:policy/b"]
  ~.identity_mappings.arn: arn:aws-test:iam::123456789012:role/b
  cluster.addons.manifest: s3://addons/channel.yaml
  cluster.assets.file_repository cluster.kube_proxy.master ~.discovery_service.url: https://other.example.com
  cluster.config_store.base cluster.config_store.keypairs cluster.config_store.secrets ~.backup_store ~.discovery_store: s3://state/other
  cluster.dns_zone: example.com
  cluster.kubernetes_version: 1.34.8
  ~.nlb_security_group_mode: Managed
  cluster.cluster_autoscaler.expander: least-waste
  cluster.external_dns.provider: external-dns
  cluster.external_dns.watch_namespace: kube-system
  cluster.etcd_cluster.name: leases
  cluster.etcd_cluster.version: 3.5.21
  cluster.etcd_cluster.member.instance_group: second
  ~.audit_webhook_config_file: /srv/audit/webhook.yaml
  cluster.kube_api_server.authorization_mode: RBAC,Node
  cluster.kube_api_server.oidc_required_claim: [a=b]
  cluster.kube_api_server.service_node_port_range: 20000-30000
  cluster.kube_dns.provider: KubeDNS
  cluster.kube_dns.server_ip ~.node_local_dns.local_ip: 100.64.0.53
  cluster.kube_dns.stub_domains: { corp.example.com: [10.0.0.2] }
  cluster.kube_dns.upstream_nameservers: [10.0.0.2]

  cluster.networking.network_cidr: 172.20.0.0/17
  cluster.networking.network_id: vpc-12345678
  cluster.networking.non_masquerade_cidr: 100.64.0.0/11
  cluster.networking.pod_cidr cluster.kube_controller_manager.cluster_cidr: 100.112.0.0/12
  cluster.networking.service_cluster_ip_range: 100.64.0.0/16
  ~.subnet.cidr: 172.20.96.0/19
  ~.subnet.egress: tgw-1
  ~.subnet.id: subnet-abcdef
  ~.subnet.ipv6_cidr: "/64#1"
  ~.subnet.public_ip: 203.0.113.7
  ~.subnet.zone: us-test-1b
  ~.additional_routes.cidr: 10.2.0.0/16
  ~.additional_routes.target: tgw-2
  ~.calico.aws_src_dst_check: Enable
  ~.calico.bpf_external_service_mode: DSR
  ~.calico.bpf_log_level: Debug
  ~.calico.chain_insert_mode: append
  ~.calico.encapsulation_mode ~.flannel.backend: vxlan
  ~.calico.ip_ip_mode ~.calico.vxlan_mode: Always
  ~.calico.iptables_backend: NFT
  ~_auto_detection_method: interface=ens.*
  ~.cilium.bpflb_algorithm: maglev
  ~.cilium.enable_policy: always
  ~.cilium.encryption_type: wireguard
  ~.cilium.identity_allocation_mode: kvstore
  ~.cilium.ingress.default_load_balancer_mode: dedicated
  ~.cilium.ipam: eni
  ~.cilium.monitor_aggregation: low
  ~.cilium.tunnel: geneve
  ~.cilium.version: v1.18.1

  group.additional_user_data.type: text/cloud-config
  group.cpu_credits: unlimited
  group.external_load_balancers.target_group_arn: arn:aws-test:elasticloadbalancing:us-test-1:123456789012:targetgroup/b/2
  group.iam.profile: arn:aws-test:iam::123456789012:instance-profile/kops-custom-node-role
  group.instance_interruption_behavior: stop
  group.instance_metadata.http_tokens: optional
  group.max_instance_lifetime: 48h
  group.mixed_instances_policy.spot_allocation_strategy: diversified
  group.spot_duration_in_minutes: 120
  group.subnets: [spare]
  group.tenancy: dedicated
  group.volume_mounts.filesystem: xfs
  ~.memory.min ~.memory.max: 4G

# A default shows only against the other choice, which is taken away as the default is set.
alternatives:
  cluster.authorization.rbac: cluster.authorization.always_allow

# Settings that are refused by name with any value but the one that holds anyway, or in one place only.
refused:
  cluster.channel: alpha
  cluster.cloud_provider.aws.ebs_csi_driver.enabled: false
  cluster.cloud_provider.aws.warm_pool.additional_images: [busybox]
  cluster.container_runtime: docker
  cluster.containerd.g_visor.enabled: true
  cluster.containerd.g_visor.platform: kvm
  cluster.etcd_cluster.provider: Legacy
  cluster.kube_api_server.service_cluster_ip_range: 100.64.0.0/16
  cluster.kube_controller_manager.pod_eviction_timeout: 5m
  cluster.kubelet.bootstrap_kubeconfig cluster.control_plane_kubelet.bootstrap_kubeconfig: /etc/bootstrap
  cluster.kubelet.cpu_cfs_quota_period cluster.control_plane_kubelet.cpu_cfs_quota_period: 50ms
  ~kubelet.pod_infra_container_image: registry.k8s.io/pause:3.9

# Settings that name something which must exist, and that the random clusters therefore leave out.
external:
  - cluster.config_store cluster.dns_zone cluster.networking.network_id cluster.networking.subnet.id
  - group.iam group.image group.machine_type group.mixed_instances_policy.instances

# What the sandbox calls the made-up account's partition, region and bucket.
sandbox_names:
  aws-test: aws
  us-test-1: us-east-1
  s3://discovery/: s3://kops-state/
  s3://state/: s3://kops-state/
