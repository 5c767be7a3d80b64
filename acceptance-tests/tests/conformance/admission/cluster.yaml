apiVersion: kops.k8s.io/v1alpha2
kind: Cluster
metadata:
  name: addons.example.com
spec:
  cloudProvider: aws
  configBase: s3://kops-state/addons.example.com
  kubernetesVersion: 1.34.8
  networkCIDR: 172.20.0.0/16
  subnets:
    - { name: a, type: Public, zone: us-test-1a, cidr: 172.20.32.0/19 }
  etcdClusters:
    - { name: main, etcdMembers: [{ name: a, instanceGroup: control-plane }] }
    - { name: events, etcdMembers: [{ name: a, instanceGroup: control-plane }] }
  networking:
    cni: {}
---
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata:
  name: control-plane
spec: { role: Master, image: ubuntu/noble, machineType: m5.large, subnets: [a] }
---
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata:
  name: nodes
spec: { role: Node, image: ubuntu/noble, machineType: m5.large, subnets: [a] }
