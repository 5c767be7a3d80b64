kops-controller.addons.k8s.io:
  edit:
    DaemonSet kops-controller pod:
      drop: ["containers * env AWS_REGION,KOPS_BASE_URL"]
      add:
        affinity nodeAffinity * nodeSelectorTerms:
          - matchExpressions:
              - { key: node-role.kubernetes.io/master, operator: Exists }
              - { key: kops.k8s.io/kops-controller-pki, operator: Exists }

aws-cloud-controller.addons.k8s.io:
  edit:
    DaemonSet aws-cloud-controller-manager pod:
      add:
        affinity nodeAffinity * nodeSelectorTerms:
          - matchExpressions: [{ key: node-role.kubernetes.io/master, operator: Exists }]

coredns.addons.k8s.io:
  edit:
    Deployment coredns pod containers coredns readinessProbe:
      drop: [periodSeconds, timeoutSeconds, failureThreshold]
    Deployment coredns pod topologySpreadConstraints kubernetes.io/hostname:
      drop: [nodeTaintsPolicy]
      replace: { whenUnsatisfiable: ScheduleAnyway }

node-termination-handler.aws:
  edit:
    Deployment,DaemonSet * pod containers * env:
      drop:
        - ENABLE_ASG_LIFECYCLE_DRAINING
        - ENABLE_OUT_OF_SERVICE_TAINT
        - HEARTBEAT_INTERVAL
        - HEARTBEAT_UNTIL
        - SQS_MSG_VISIBILITY_TIMEOUT_SEC

aws-ebs-csi-driver.addons.k8s.io:
  # Only the driver serves metrics, not its sidecars.
  omit:
    - Service ebs-csi-controller-attacher
    - Service ebs-csi-controller-liveness-probe
    - Service ebs-csi-controller-provisioner
    - Service ebs-csi-controller-resizer
    - Service ebs-csi-controller-snapshotter
    - Service ebs-csi-controller-volumemodifier
  edit:
    Service ebs-csi-controller:
      drop: [metadata annotations]
    ClusterRole ebs-csi-node-role rules:
      drop: [nodes+patch]
      add: { nodes verbs: [patch] }
      last: ["volumeattachments,csinodes"]
    ClusterRole ebs-external-provisioner-role rules:
      replace: { volumesnapshots verbs: [get, list] }
    ClusterRole ebs-external-snapshotter-role rules:
      add: { volumesnapshotcontents verbs: [create] }
      after:
        volumesnapshotclasses:
          - apiGroups: [snapshot.storage.k8s.io]
            resources: [volumesnapshots]
            verbs: [get, list, watch, update, patch, create]
    Deployment,DaemonSet * pod containers *:
      drop: [terminationMessagePolicy]
    DaemonSet ebs-csi-node pod containers:
      drop:
        - ebs-plugin readinessProbe
        - node-driver-registrar args --http-endpoint
        - node-driver-registrar ports
        - node-driver-registrar livenessProbe httpGet
      replace: { "* args --v": --v=2 }
      add:
        node-driver-registrar livenessProbe exec:
          command:
            - /csi-node-driver-registrar
            - --kubelet-registration-path=$(DRIVER_REG_SOCK_PATH)
            - --mode=kubelet-registration-probe
    Deployment ebs-csi-controller pod containers ebs-plugin:
      drop: [env AWS_SAGEMAKER_ENDPOINT]
      replace:
        livenessProbe,readinessProbe timeoutSeconds: 3
        livenessProbe failureThreshold: 5
    Deployment ebs-csi-controller pod containers csi-provisioner,csi-attacher,csi-snapshotter,csi-resizer,liveness-probe:
      drop:
        - ports
        - env ENABLE_VAC_FALLBACK
        - args --http-endpoint,--metrics-address,--probe-timeout,--extra-modify-metadata
        - args --feature-gates=VolumeAttributesClass=false
        - args --feature-gates=MutableCSINodeAllocatableCount=true
      replace: { args --timeout: --timeout=60s }
    # Changes a volume's type and speed as the annotations on its claim say.
    Deployment ebs-csi-controller pod:
      add:
        containers:
          - name: volumemodifier
            image: public.ecr.aws/ebs-csi-driver/volume-modifier-for-k8s:v0.5.0
            imagePullPolicy: IfNotPresent
            args: [--timeout=60s, --csi-address=$(ADDRESS), --v=5, --leader-election=true]
            env:
              - { name: ADDRESS, value: /var/lib/csi/sockets/pluginproxy/csi.sock }
              - { name: POD_NAME, valueFrom: { fieldRef: { fieldPath: metadata.name } } }
              - { name: POD_NAMESPACE, valueFrom: { fieldRef: { fieldPath: metadata.namespace } } }
            volumeMounts: [{ name: socket-dir, mountPath: /var/lib/csi/sockets/pluginproxy/ }]
            resources: { requests: { cpu: 10m, memory: 40Mi }, limits: { memory: 256Mi } }
            securityContext:
              allowPrivilegeEscalation: false
              readOnlyRootFilesystem: true
              seccompProfile: { type: RuntimeDefault }
      last: ["containers csi-resizer,liveness-probe"]
