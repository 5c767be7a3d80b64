resource "kops_cluster" "this" {
  name                 = "one.example.com"
  kubernetes_version   = "1.34.1"
  master_internal_name = "api.internal.one.example.com"
  cloud_provider {
    aws {}
  }
  kubelet {
    max_pods                     = 110
    node_status_update_frequency = "1m0s"
  }
  subnet {
    name = "a"
    zone = "us-east-1a"
    type = "Public"
  }
  topology {
    masters = "public"
    nodes   = "public"
    dns {
      type = "Public"
    }
  }
  node_termination_handler {
    enabled                         = true
    enable_sqs_termination_draining = true
  }
  networking {
    cilium {}
  }
  dynamic "etcd_cluster" {
    for_each = ["main", "events"]
    content {
      name = etcd_cluster.value
      member {
        name           = "a"
        instance_group = "control-plane"
      }
    }
  }
}

resource "kops_instance_group" "nodes" {
  cluster_name     = kops_cluster.this.id
  name             = "nodes"
  role             = "Node"
  machine_type     = "t3.medium"
  min_size         = 0
  max_size         = 2
  subnets          = ["a"]
  root_volume_size = 40
}
