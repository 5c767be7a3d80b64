# One control-plane node and two workers, in a public subnet of a new VPC.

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
  name               = "minimal.${var.domain}"
  kubernetes_version = "1.34.8"
  dns_zone           = var.domain

  cloud_provider {
    aws {}
  }

  api {
    access = var.admin_cidrs
    dns {}
  }

  networking {
    network_cidr = "10.10.0.0/16"

    cilium {}

    topology {
      dns = "Public"
    }

    subnet {
      name = "public"
      type = "Public"
      zone = "us-east-1a"
      cidr = "10.10.0.0/20"
    }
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

resource "kops_instance_group" "control_plane" {
  cluster_name = kops_cluster.this.id
  name         = "control-plane"
  role         = "ControlPlane"
  machine_type = "t3.medium"
  min_size     = 1
  max_size     = 1
  subnets      = ["public"]
}

resource "kops_instance_group" "nodes" {
  cluster_name = kops_cluster.this.id
  name         = "nodes"
  role         = "Node"
  machine_type = "t3.large"
  min_size     = 2
  max_size     = 4
  subnets      = ["public"]
}

# The resources above only write the state store. This one changes AWS whenever they change,
# waits for the cluster to be healthy, and replaces outdated nodes.
resource "kops_cluster_updater" "this" {
  cluster_name = kops_cluster.this.id

  keepers = {
    cluster       = kops_cluster.this.revision
    control_plane = kops_instance_group.control_plane.revision
    nodes         = kops_instance_group.nodes.revision
  }
}

output "cluster_name" {
  value = kops_cluster_updater.this.cluster_name
}
