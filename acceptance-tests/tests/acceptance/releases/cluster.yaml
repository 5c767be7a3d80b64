apiVersion: kops.k8s.io/v1alpha2
kind: Cluster
metadata:
  name: xyz
spec:
  kubernetesVersion: VERSION
  cloudProvider: aws
  kubernetesApiAccess: [198.51.100.0/24]
  api:
    loadBalancer: {class: Network, type: Public}
  topology:
    dns: {type: None}
  networking: {cni: {}}
  subnets:
  - {name: us-east-1a, zone: us-east-1a, type: Public}
  - {name: us-east-1b, zone: us-east-1b, type: Public}
  - {name: us-east-1c, zone: us-east-1c, type: Public}
  etcdClusters:
  - {name: main, etcdMembers: [{name: a, instanceGroup: control}]}
  - {name: events, etcdMembers: [{name: a, instanceGroup: control}]}
---
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata:
  name: control
spec: {role: Master, machineType: t3.medium, subnets: [us-east-1a]}
---
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata:
  name: web
spec: {role: Node, machineType: t3.medium, minSize: 1, maxSize: 1, subnets: [us-east-1a]}
