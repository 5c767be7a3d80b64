# Each document replaces top-level fields of the specs in cluster.yaml: the cluster's, and the workers'.
# `minors` lists the Kubernetes versions to try, where the last of each release line will not do.
name: defaults
minors: [25, 26, 30, 31, 36]
---
name: gossip
clusterName: addons.k8s.local
---
name: no DNS
cluster:
  topology: { dns: { type: None } }
  api: { loadBalancer: { class: Network, type: Public } }
---
name: system add-ons with every option
cluster:
  useHostCertificates: true
  cloudLabels: { team: "a: b" }
  egressProxy: { httpProxy: { host: proxy.example.com, port: 3128 }, excludes: example.org }
  containerd: { selinuxEnabled: true }
  externalDns: { provider: dns-controller, watchIngress: true, watchNamespace: web }
  cloudConfig:
    awsEBSCSIDriver: { hostNetwork: true, volumeAttachLimit: 20, podAnnotations: { note: "1" } }
  kubeDNS:
    externalCoreFile: ".:53 {\n  forward . 192.0.2.1\n}"
    podAnnotations: { note: "true" }
    tolerations: [{ key: dedicated, operator: Exists }]
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms: [{ matchExpressions: [{ key: dns, operator: Exists }] }]
  nodeTerminationHandler:
    memoryLimit: 128Mi
    prometheusEnable: true
    webhookURL: https://hooks.example.com
    webhookTemplate: '{"text": "{{ .NodeName }}"}'
---
name: termination handler on every node
cluster:
  containerd: { selinuxEnabled: true }
  nodeTerminationHandler: { enableSQSTerminationDraining: false, prometheusEnable: true }
---
name: kube-dns
cluster:
  kubeDNS:
    provider: KubeDNS
    upstreamNameservers: [192.0.2.1]
    stubDomains: { corp.example.com: [192.0.2.2] }
---
name: node-local DNS
cluster:
  containerd: { selinuxEnabled: true }
  kubeProxy: { proxyMode: ipvs }
  kubeDNS:
    provider: CoreDNS
    nodeLocalDNS: { enabled: true, forwardToKubeDNS: true, podAnnotations: { note: "1" } }
---
name: opt-in add-ons with their nodes' roles
cluster:
  containerd: { selinuxEnabled: true, nvidiaGPU: { enabled: true, dcgmExporter: { enabled: true } } }
  externalDns: { provider: external-dns, watchNamespace: web }
  certManager: { enabled: true, defaultIssuer: own, nameservers: [192.0.2.1], featureGates: { A: true } }
  awsLoadBalancerController: { enabled: true }
  clusterAutoscaler: { enabled: true, expander: priority, podAnnotations: { note: "1" } }
  metricsServer: { enabled: true, insecure: false }
  nodeProblemDetector: { enabled: true, cpuLimit: 200m }
  snapshotController: { enabled: true, installDefaultClass: true }
  authentication:
    aws:
      backendMode: CRD
      identityMappings:
        - { arn: "arn:aws:iam::123456789012:role/admin", username: "admin:{{SessionName}}", groups: ["system:masters"] }
        - { arn: "arn:aws:iam::123456789012:role/guest", username: guest }
workers:
  autoscale: true
  containerd: { gvisor: { enabled: true } }
---
name: opt-in add-ons with roles of their own
cluster:
  iam:
    useServiceAccountExternalPermissions: true
    serviceAccountExternalPermissions:
      - { namespace: web, name: uploads, aws: { policyARNs: ["arn:aws:iam::aws:policy/ReadOnlyAccess"] } }
  serviceAccountIssuerDiscovery: { discoveryStore: "s3://kops-oidc/addons", enableAWSOIDCProvider: true }
  externalDns: { provider: external-dns }
  certManager: { enabled: true, hostedZoneIDs: [Z1] }
  awsLoadBalancerController: { enabled: true }
  podIdentityWebhook: { enabled: true }
  clusterAutoscaler: { enabled: true }
  metricsServer: { enabled: true }
  authentication: { aws: {} }
---
name: Karpenter
minors: [36]
cluster:
  iam: { useServiceAccountExternalPermissions: true }
  serviceAccountIssuerDiscovery: { discoveryStore: "s3://kops-oidc/addons", enableAWSOIDCProvider: true }
  karpenter: { enabled: true }
workers:
  manager: Karpenter
  minSize: 2
  maxSize: 5
  taints: ["dedicated=batch:NoSchedule", "slow:NoExecute"]
  nodeLabels: { team: batch, karpenter.sh/nodepool: other }
  cloudLabels: { "eks:eks-cluster-name": other }
  additionalSecurityGroups: [sg-0123456789abcdef0]
  rootVolumeType: io2
  rootVolumeEncryption: true
  rootVolumeEncryptionKey: alias/nodes
  mixedInstancesPolicy: { instances: [m5.large, c5.large], onDemandAboveBase: 0 }
  kubelet: { maxPods: 60, kubeReserved: { cpu: 100m }, systemReserved: { memory: 100Mi } }
---
name: Kopeio
minors: [36]
cluster:
  networking: { kopeio: {} }
  authentication: { kopeio: {} }
---
name: Flannel
minors: [36]
cluster:
  containerd: { selinuxEnabled: true }
  networking: { flannel: { backend: vxlan } }
---
name: kube-router
minors: [36]
cluster:
  containerd: { selinuxEnabled: true }
  kubeProxy: { enabled: false }
  networking: { kuberouter: {} }
---
name: Kindnet
minors: [36]
cluster:
  networking:
    kindnet: { networkPolicies: true, adminNetworkPolicies: true, baselineAdminNetworkPolicies: true }
---
name: Amazon VPC
cluster:
  containerd: { selinuxEnabled: true }
  networking: { amazonvpc: { env: [{ name: ANNOTATE_POD_IP, value: "true" }] } }
---
name: Calico
cluster:
  networking: { calico: {} }
---
name: Calico with Typha and BPF
cluster:
  containerd: { selinuxEnabled: true }
  kubeProxy: { enabled: false }
  networking:
    calico:
      typhaReplicas: 3
      typhaPrometheusMetricsEnabled: true
      prometheusMetricsEnabled: true
      encapsulationMode: vxlan
      bpfEnabled: true
      allowIPForwarding: true
      wireguardEnabled: true
      nftablesMode: Enabled
---
name: Cilium
cluster:
  networking: { cilium: {} }
---
name: Cilium with Hubble, ingress and IPsec
cluster:
  containerd: { selinuxEnabled: true }
  certManager: { enabled: true, managed: false }
  kubeProxy: { enabled: false }
  networking:
    cilium:
      debug: true
      enableNodePort: true
      enablePrometheusMetrics: true
      enableEncryption: true
      encryptionType: ipsec
      hubble: { enabled: true, metrics: [drop, "dns:query;ignoreAAAA"] }
      ingress: { enabled: true, enableSecretsSync: true, enforceHttps: true }
      agentPodAnnotations: { note: "1" }
      operatorPodAnnotations: { note: "1" }
---
name: Cilium with gateways
minors: [36]
cluster:
  networking:
    cilium:
      enablePrometheusMetrics: true
      gatewayAPI: { enabled: true, enableSecretsSync: true }
---
name: Cilium with tunables
cluster:
  networking:
    cilium:
      enablePolicy: always
      enableHostReachableServices: true
      enableL7Proxy: false
      IPTablesRulesNoinstall: true
      bpfLBAlgorithm: maglev
      bpfPolicyMapMax: 32768
      clusterID: 3
      metrics: [+cilium_bpf_map_pressure]
      hubble: { enabled: true }
  certManager: { enabled: true, managed: false }
---
name: Cilium with WireGuard and its own etcd
cluster:
  etcdClusters:
    - { name: main, etcdMembers: [{ name: a, instanceGroup: control-plane }] }
    - { name: events, etcdMembers: [{ name: a, instanceGroup: control-plane }] }
    - { name: cilium, etcdMembers: [{ name: a, instanceGroup: control-plane }] }
  networking:
    cilium:
      etcdManaged: true
      ipam: eni
      chainingMode: portmap
      enableEncryption: true
      encryptionType: wireguard
      ingress: { enabled: true, defaultLoadBalancerMode: dedicated }
---
name: IPv6 with Calico
cluster:
  nonMasqueradeCIDR: "::/0"
  networking: { calico: {} }
  kubeDNS: { provider: CoreDNS, nodeLocalDNS: { enabled: true } }
  metricsServer: { enabled: true }
---
name: IPv6 with Cilium
cluster:
  nonMasqueradeCIDR: "::/0"
  networking: { cilium: {} }
---
name: IPv6 with Amazon VPC
cluster:
  nonMasqueradeCIDR: "::/0"
  networking: { amazonvpc: {} }
