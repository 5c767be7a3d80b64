apiVersion: kops.k8s.io/v1alpha2
kind: Cluster
metadata:
  name: one.example.com
spec:
  cloudProvider: aws
  kubernetesVersion: 1.34.1
  kubelet:
    maxPods: 110
    nodeStatusUpdateFrequency: 60s
  subnets:
  - {name: a, zone: us-east-1a, type: Public}
  networking:
    cilium: {}
  etcdClusters:
  - name: main
    etcdMembers: [{name: a, instanceGroup: control-plane}]
  - name: events
    etcdMembers: [{name: a, instanceGroup: control-plane}]
---
# The workers.
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata:
  name: nodes
  labels:
    kops.k8s.io/cluster: one.example.com
spec:
  role: Node
  machineType: t3.medium
  minSize: 0
  maxSize: 2
  subnets: [a]
