networking.amazon-vpc-routed-eni:
  edit:
    ClusterRole aws-node:
      drop:
        - rules /apis/networking.k8s.aws
        - rules * resources clusterpolicyendpoints,clusterpolicyendpoints/status
      # kOps's label lags behind on this one object.
      replace: { metadata labels app.kubernetes.io/version: v1.19.0 }
    DaemonSet aws-node pod:
      drop:
        - initContainers,containers * imagePullPolicy
        - containers aws-eks-nodeagent ports
        - containers aws-eks-nodeagent args --conntrack-cache-table-size,--log-level

networking.projectcalico.org:
  omit: ["ClusterRole,ClusterRoleBinding calico-tier-getter"]
  edit:
    ClusterRole calico-kube-controllers rules:
      drop:
        - namespaces,services
        - ipamblocks resources ipamconfigs,tiers
        - hostendpoints verbs watch
        - kubecontrollersconfigurations verbs list
    ClusterRole calico-node rules:
      drop:
        - adminnetworkpolicies,tiers+create
        - networksets resources stagedglobalnetworkpolicies,stagedkubernetesnetworkpolicies
        - networksets resources stagednetworkpolicies,networkpolicies,tiers
      after: { networksets resources globalnetworksets: [networkpolicies] }
    DaemonSet calico-node pod:
      drop:
        - securityContext
        - containers calico-node env CALICO_IPV6POOL_VXLAN
        - volumes var-run-calico,var-lib-calico,cni-bin-dir hostPath type
      replace: { initContainers ebpf-bootstrap name: mount-bpffs }
    Deployment calico-kube-controllers pod:
      drop: [securityContext, containers * securityContext]
      replace: { containers * env ENABLED_CONTROLLERS value: node }
    Deployment calico-typha pod:
      drop: [securityContext seccompProfile, containers * env TYPHA_SHUTDOWNTIMEOUTSECS]

networking.cilium.io:
  omit: ["Role,RoleBinding cilium-envoy-config-secrets"]
  edit:
    ConfigMap cilium-config data:
      drop:
        - bpf-lb-sock,cluster-pool-ipv4-mask-size,ipam-cilium-node-update-rate
        - service-no-backend-response,tunnel-source-port-range
        - dnsproxy-enable-transparent-mode,enable-host-legacy-routing,enable-local-node-route
        - controller-group-metrics,proxy-prometheus-port
        - enable-ipsec-encrypted-overlay,enable-ipsec-key-watcher,ipsec-key-rotation-duration
        - enable-hubble-open-metrics,hubble-metrics-server-enable-tls
        - hubble-network-policy-correlation-enabled
        - envoy-config-retry-interval,envoy-secrets-namespace,enable-ingress-proxy-protocol
        - ingress-hostnetwork-enabled,ingress-hostnetwork-nodelabelselector
        - ingress-hostnetwork-shared-listener-port
      replace: { operator-prometheus-serve-addr: ":6942" }
      add: { agent-health-port: "9879", cni-exclusive: "true" }
    ClusterRole cilium,cilium-operator rules:
      drop:
        - "* resources secrets"
        - ciliumbgpclusterconfigs/status
        - ciliumbgpnodeconfigoverrides resources ciliumbgppeerconfigs
        - "* resourceNames ciliumgatewayclassconfigs.cilium.io"
      after:
        "* resourceNames ciliumenvoyconfigs.cilium.io": [ciliumexternalworkloads.cilium.io]
    DaemonSet,Deployment * pod:
      drop: [nodeSelector, automountServiceAccountToken]
    Service cilium.io/ingress:
      drop: [metadata labels app.kubernetes.io/part-of, spec externalTrafficPolicy]

    # The agent
    DaemonSet cilium:
      drop: [spec template metadata annotations kubectl.kubernetes.io/default-container]
    DaemonSet cilium pod:
      drop:
        - affinity podAntiAffinity
        - initContainers,containers * securityContext seLinuxOptions
        - volumes cilium-netns
        - volumes clustermesh-secrets projected sources clustermesh-apiserver-local-cert
      add:
        serviceAccount: cilium
        affinity nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions: [{ key: kubernetes.io/os, operator: In, values: [linux] }]
      after:
        volumes clustermesh-secrets:
          - { name: cilium-config-path, configMap: { name: cilium-config } }
    DaemonSet cilium pod initContainers:
      add:
        apply-sysctl-overwrites,clean-cilium-state securityContext privileged: true
        clean-cilium-state volumeMounts bpf-maps mountPropagation: HostToContainer
        install-cni-binaries terminationMessagePath: /dev/termination-log
    DaemonSet cilium pod containers cilium-agent:
      drop:
        - env GOMEMLIMIT,KUBE_CLIENT_BACKOFF_BASE,KUBE_CLIENT_BACKOFF_DURATION
        - livenessProbe httpGet httpHeaders require-k8s-connectivity
        - volumeMounts cilium-netns
      replace: { startupProbe failureThreshold: 105 }
      add: { securityContext privileged: true }
      after:
        env CILIUM_CLUSTERMESH_CONFIG:
          - name: CILIUM_CNI_CHAINING_MODE
            valueFrom: { configMapKeyRef: { name: cilium-config, key: cni-chaining-mode, optional: true } }
          - name: CILIUM_CUSTOM_CNI_CONF
            valueFrom: { configMapKeyRef: { name: cilium-config, key: custom-cni-conf, optional: true } }
        volumeMounts clustermesh-secrets:
          - { name: cilium-config-path, mountPath: /tmp/cilium/config-map, readOnly: true }
      last: ["volumeMounts hubble-tls,cilium-ipsec-secrets"]

    # The operator
    Deployment cilium-operator:
      drop: [pod affinity podAntiAffinity, pod containers * securityContext]
      replace:
        spec strategy rollingUpdate: { maxSurge: 1, maxUnavailable: 1 }
        pod tolerations: [{ operator: Exists }]
        pod volumes etcd-config-path configMap defaultMode: 420
      add: { pod serviceAccount: cilium-operator }
    PodDisruptionBudget cilium-operator metadata labels:
      drop: [app.kubernetes.io/name, app.kubernetes.io/part-of]

    # Hubble
    ServiceAccount hubble-relay:
      drop: [automountServiceAccountToken]
    Service hubble-relay:
      replace: { spec ports * targetPort: 4245 }
    ConfigMap hubble-relay-config data config.yaml:
      drop: [gops, gops-port, tls-hubble-client-cert-file, tls-hubble-client-key-file]
      replace: { peer-service: "hubble-peer.kube-system.svc.cluster.local:443" }
      add:
        tls-client-cert-file: /var/lib/hubble-relay/tls/client.crt
        tls-client-key-file: /var/lib/hubble-relay/tls/client.key
    Deployment hubble-relay pod:
      drop:
        - securityContext seccompProfile
        - containers * securityContext allowPrivilegeEscalation,seccompProfile
      add: { serviceAccount: hubble-relay }
    Certificate * spec:
      drop: [commonName, duration, privateKey]
    Certificate hubble-server-certs:
      add: { metadata labels: { k8s-app: cilium } }
    Certificate hubble-relay-client-certs:
      add: { metadata labels: { k8s-app: cilium, app.kubernetes.io/part-of: cilium } }
