# A cluster in private subnets of a new VPC, behind a Network Load Balancer.

resource "kops_cluster" "this" {
  name               = var.name
  kubernetes_version = var.kubernetes_version

  cloud_provider {
    aws {}
  }

  api {
    access = var.admin_cidrs

    load_balancer {
      class = "Network"
      type  = "Public"
    }
  }

  networking {
    network_cidr = var.network_cidr

    cilium {}

    topology {
      dns = "None"
    }

    dynamic "subnet" {
      for_each = var.zones

      content {
        name = subnet.value
        type = "Private"
        zone = subnet.value
        cidr = cidrsubnet(var.network_cidr, 2, subnet.key + 1)
      }
    }

    dynamic "subnet" {
      for_each = var.zones

      content {
        name = "utility-${subnet.value}"
        type = "Utility"
        zone = subnet.value
        cidr = cidrsubnet(var.network_cidr, 6, subnet.key)
      }
    }
  }

  dynamic "etcd_cluster" {
    for_each = ["main", "events"]

    content {
      name = etcd_cluster.value

      dynamic "member" {
        for_each = var.zones

        content {
          name           = member.value
          instance_group = "control-plane-${member.value}"
        }
      }
    }
  }
}

resource "kops_instance_group" "control_plane" {
  for_each = toset(var.zones)

  cluster_name = kops_cluster.this.id
  name         = "control-plane-${each.key}"
  role         = "ControlPlane"
  machine_type = "t3.medium"
  min_size     = 1
  max_size     = 1
  subnets      = [each.key]
}

resource "kops_instance_group" "workers" {
  for_each = var.groups

  cluster_name = kops_cluster.this.id
  name         = each.key
  role         = "Node"
  machine_type = each.value.machine_type
  min_size     = each.value.min_size
  max_size     = coalesce(each.value.max_size, each.value.min_size)
  node_labels  = each.value.node_labels
  taints       = each.value.taints
  subnets      = var.zones
}

resource "kops_cluster_updater" "this" {
  cluster_name = kops_cluster.this.id

  keepers = merge(
    { cluster = kops_cluster.this.revision },
    { for group in kops_instance_group.control_plane : "group/${group.name}" => group.revision },
    { for group in kops_instance_group.workers : "group/${group.name}" => group.revision },
  )
}

data "kops_kube_config" "admin" {
  cluster_name = kops_cluster_updater.this.cluster_name
}
