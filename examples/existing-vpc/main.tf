# An old cluster with many add-ons, in a VPC that something else owns. It is written in the flat
# dialect of the Go provider 1.25: subnets, topology and AWS add-ons stand at the top of the cluster.

variable "vpc_id" {
  description = "The VPC to build in."
  type        = string
}

variable "subnets" {
  description = "Public subnets of that VPC. The control plane goes in the first."
  type        = list(object({ id = string, availability_zone = string }))
}

variable "domain" {
  description = "A public Route 53 zone of yours."
  type        = string
  default     = "example.com"
}

variable "admin_cidrs" {
  description = "Who may reach the Kubernetes API. Include the machine that runs Terraform."
  type        = list(string)
  default     = ["198.51.100.0/24"]
}

resource "kops_cluster" "this" {
  name                  = "tenant.${var.domain}"
  kubernetes_version    = "v1.26.15"
  dns_zone              = var.domain
  network_id            = var.vpc_id
  kubernetes_api_access = var.admin_cidrs

  cloud_provider {
    aws {}
  }

  networking {
    cilium {}
  }

  topology {
    masters = "public"
    nodes   = "public"

    dns {
      type = "Public"
    }
  }

  dynamic "subnet" {
    for_each = var.subnets

    content {
      name        = subnet.value.availability_zone
      type        = "Public"
      zone        = subnet.value.availability_zone
      provider_id = subnet.value.id
    }
  }

  dynamic "etcd_cluster" {
    for_each = ["main", "events"]

    content {
      name = etcd_cluster.value

      member {
        name           = "a"
        instance_group = "master"
      }
    }
  }

  cloud_config {
    aws_ebs_csi_driver {
      enabled = true
    }
  }

  cluster_autoscaler {
    enabled  = true
    expander = "least-waste"
  }

  kube_dns {
    node_local_dns {
      enabled = true
    }
  }

  metrics_server {
    enabled  = true
    insecure = true
  }

  node_problem_detector {
    enabled = true
  }

  node_termination_handler {
    enabled                         = true
    enable_sqs_termination_draining = true
  }
}

resource "kops_instance_group" "master" {
  cluster_name = kops_cluster.this.id
  name         = "master"
  role         = "Master"
  machine_type = "t3.large"
  subnets      = [var.subnets[0].availability_zone]
}

resource "kops_instance_group" "nodes" {
  cluster_name     = kops_cluster.this.id
  name             = "nodes"
  role             = "Node"
  machine_type     = "t3.large"
  min_size         = 2
  max_size         = 6
  root_volume_size = 64
  subnets          = var.subnets[*].availability_zone
}

resource "kops_cluster_updater" "this" {
  cluster_name = kops_cluster.this.id

  keepers = {
    cluster = kops_cluster.this.revision
    master  = kops_instance_group.master.revision
    nodes   = kops_instance_group.nodes.revision
  }
}
