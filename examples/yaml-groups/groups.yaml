apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata:
  name: control-plane
spec:
  role: Master
  machineType: t3.medium
  subnets: [public]
---
# A group that says nothing of instance metadata requires IMDSv2.
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata:
  name: web
spec:
  role: Node
  machineType: t3.large
  minSize: 1
  maxSize: 4
  subnets: [public]
---
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata:
  name: legacy
spec:
  role: Node
  machineType: t3.large
  minSize: 0
  maxSize: 2
  subnets: [public]
  taints: [workload=legacy:NoSchedule]
  # For programs whose AWS SDK is too old to ask for a token.
  instanceMetadata:
    httpTokens: optional
