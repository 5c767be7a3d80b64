authentication.aws:
  edit:
    DaemonSet aws-iam-authenticator pod containers *:
      add: { resources limits cpu: 100m }

cluster-autoscaler.addons.k8s.io:
  edit:
    ClusterRole cluster-autoscaler rules:
      drop: [resource.k8s.io, storage.k8s.io resources volumeattachments, configmaps verbs get]

metrics-server.addons.k8s.io:
  edit:
    Service metrics-server:
      drop: [spec ports https appProtocol]
    Deployment metrics-server pod containers *:
      replace: { args --secure-port: --secure-port=4443, ports https containerPort: 4443 }

certmanager.io:
  omit:
    - ClusterRole cert-manager-cluster-view
    - Role,RoleBinding cert-manager-tokenrequest
    - Service cert-manager-cainjector
  include:
    - apiVersion: v1
      kind: ConfigMap
      metadata:
        name: cert-manager-webhook
        namespace: kube-system
        labels:
          app: webhook
          app.kubernetes.io/component: webhook
          app.kubernetes.io/instance: cert-manager
          app.kubernetes.io/name: webhook
          app.kubernetes.io/version: v1.12.10
  edit:
    # The vendor's files have Helm's placeholders here.
    CustomResourceDefinition * metadata:
      replace:
        labels:
          app: cert-manager
          app.kubernetes.io/instance: cert-manager
          app.kubernetes.io/name: cert-manager
          app.kubernetes.io/version: v1.12.10
    ClusterRole cert-manager-view:
      drop: [metadata labels rbac.authorization.k8s.io/aggregate-to-cluster-reader]
    ClusterRoleBinding cert-manager-webhook:subjectaccessreviews:
      add: { subjects * apiGroup: "" }
    RoleBinding cert-manager-webhook:dynamic-serving,cert-manager:leaderelection:
      add: { subjects * apiGroup: "" }
    Deployment * pod:
      drop: [enableServiceLinks, nodeSelector, containers * securityContext readOnlyRootFilesystem]
    Deployment cert-manager pod containers *:
      drop: [env AWS_REGION, livenessProbe]
    Deployment cert-manager-cainjector:
      drop: [spec template metadata annotations, pod containers * ports]
    Deployment cert-manager-webhook:
      drop: [spec template metadata annotations, pod containers * ports http-metrics]
      replace: { "pod containers * livenessProbe,readinessProbe httpGet port": 6080 }
    Service cert-manager:
      replace: { spec ports * targetPort: 9402 }
    Service cert-manager-webhook:
      drop: [spec ports metrics]
      # The load balancer controller's webhook lets services of this name pass.
      replace: { metadata labels app.kubernetes.io/name: cert-manager }
    ValidatingWebhookConfiguration,MutatingWebhookConfiguration * webhooks *:
      replace:
        timeoutSeconds: 10
        rules * apiGroups: [cert-manager.io, acme.cert-manager.io]
        rules * operations: [CREATE, UPDATE]
        rules * resources: ["*/*"]

aws-load-balancer-controller.addons.k8s.io:
  edit:
    "* * metadata labels":
      drop: [app.kubernetes.io/instance, app.kubernetes.io/version, helm.sh/chart]
    ServiceAccount,Deployment,PodDisruptionBudget *:
      add: { metadata labels app.kubernetes.io/component: controller }
    ServiceAccount *:
      drop: [automountServiceAccountToken]
    Role * rules:
      replace: { configmaps+get verbs: [get, update, patch] }
    ClusterRole *:
      replace:
        rules:
          - { apiGroups: [""], resources: [endpoints], verbs: [get, list, watch] }
          - { apiGroups: [""], resources: [events], verbs: [create, patch] }
          - { apiGroups: [""], resources: [namespaces], verbs: [get, list, watch] }
          - { apiGroups: [""], resources: [nodes], verbs: [get, list, watch] }
          - { apiGroups: [""], resources: [pods], verbs: [get, list, watch] }
          - { apiGroups: [""], resources: [pods/status], verbs: [patch, update] }
          - { apiGroups: [""], resources: [services], verbs: [get, list, patch, update, watch] }
          - { apiGroups: [""], resources: [services/status], verbs: [patch, update] }
          - { apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [get, list, watch] }
          - { apiGroups: [elbv2.k8s.aws], resources: [ingressclassparams], verbs: [get, list, watch] }
          - { apiGroups: [elbv2.k8s.aws], resources: [targetgroupbindings], verbs: [create, delete, get, list, patch, update, watch] }
          - { apiGroups: [elbv2.k8s.aws], resources: [targetgroupbindings/status], verbs: [patch, update] }
          - { apiGroups: [extensions], resources: [ingresses], verbs: [get, list, patch, update, watch] }
          - { apiGroups: [extensions], resources: [ingresses/status], verbs: [patch, update] }
          - { apiGroups: [networking.k8s.io], resources: [ingressclasses], verbs: [get, list, watch] }
          - { apiGroups: [networking.k8s.io], resources: [ingresses], verbs: [get, list, patch, update, watch] }
          - { apiGroups: [networking.k8s.io], resources: [ingresses/status], verbs: [patch, update] }
    Service *:
      drop: ["metadata labels app.kubernetes.io/component,prometheus.io/service-monitor"]
      replace: { spec ports: [{ port: 443, targetPort: 9443 }] }
    Deployment * spec:
      drop:
        - revisionHistoryLimit
        - template metadata annotations
        - template metadata labels app.kubernetes.io/instance
      replace: { template spec securityContext fsGroup: 1337 }
    Deployment * pod containers *:
      drop: [imagePullPolicy, readinessProbe, ports metrics-server]
      replace: { name: controller }
      last:
        - args --cluster-name,--enable-waf,--enable-wafv2,--enable-shield
        - args --ingress-class,--default-tags,--aws-region
    Certificate * spec:
      drop: [duration, renewBefore]
    IngressClass alb spec:
      add: { parameters: { apiGroup: elbv2.k8s.aws, kind: IngressClassParams, name: alb } }
    MutatingWebhookConfiguration * webhooks:
      drop:
        - quicid.elbv2.k8s.aws
        - alb-target-control.namespace.elbv2.k8s.aws,alb-target-control.object.elbv2.k8s.aws
        - mservice.elbv2.k8s.aws namespaceSelector
      replace: { mpod.elbv2.k8s.aws failurePolicy: Fail }
      # cert-manager has to start first, to issue this webhook's certificate.
      add: { "* objectSelector matchExpressions * values": [cert-manager] }
      last: ["mpod.elbv2.k8s.aws,mtargetgroupbinding.elbv2.k8s.aws"]
