apiVersion: kops.k8s.io/v1alpha2
kind: Cluster
metadata:
  name: s.example.com
spec:
  cloudProvider: aws
  kubernetesVersion: 1.34.8
  dnsZone: example.com
  topology: {dns: {type: Public}}
  networking: {cilium: {}}
  subnets:
  - {name: a, zone: us-east-1a, type: Public}
  etcdClusters:
  - {name: main, etcdMembers: [{name: a, instanceGroup: control-plane}]}
  - {name: events, etcdMembers: [{name: a, instanceGroup: control-plane}]}
  # cluster
---
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata:
  name: control-plane
spec: {role: Master, machineType: t3.medium, minSize: 1, maxSize: 1, subnets: [a]}
---
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata:
  name: nodes
spec:
  role: Node
  machineType: t3.medium
  minSize: 1
  maxSize: 2
  subnets: [a]
  # nodes
