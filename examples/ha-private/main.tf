# Three control-plane nodes and a group of workers in each of three zones, all in private subnets
# behind NAT gateways. The API is behind a Network Load Balancer, SSH goes through a bastion, and
# add-ons get IAM roles of their own.

locals {
  name         = "ha.${var.domain}"
  network_cidr = "10.20.0.0/16"

  groups = merge(
    {
      for zone in var.zones : "control-plane-${zone}" => {
        role = "ControlPlane", machine_type = "m6i.large", min_size = 1, max_size = 1, subnets = ["private-${zone}"]
      }
    },
    {
      for zone in var.zones : "nodes-${zone}" => {
        role = "Node", machine_type = "m6i.xlarge", min_size = 1, max_size = 5, subnets = ["private-${zone}"]
      }
    },
    {
      bastions = {
        role = "Bastion", machine_type = "t3.micro", min_size = 1, max_size = 1, subnets = [for zone in var.zones : "private-${zone}"]
      }
    },
  )
}

resource "kops_cluster" "this" {
  name               = local.name
  kubernetes_version = "1.34.8"
  dns_zone           = var.domain
  admin_ssh_key      = var.ssh_public_key
  ssh_access         = var.admin_cidrs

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

  iam {
    use_service_account_external_permissions = true
  }

  service_account_issuer_discovery {
    discovery_store          = "s3://${var.discovery_bucket}/${local.name}"
    enable_aws_oidc_provider = true
  }

  networking {
    network_cidr = local.network_cidr

    cilium {}

    topology {
      dns = "Public"

      bastion {
        bastion_public_name = "bastion.${local.name}"
      }
    }

    dynamic "subnet" {
      for_each = var.zones

      content {
        name = "private-${subnet.value}"
        type = "Private"
        zone = subnet.value
        cidr = cidrsubnet(local.network_cidr, 2, subnet.key + 1)
      }
    }

    # These hold the load balancers and the NAT gateways.
    dynamic "subnet" {
      for_each = var.zones

      content {
        name = "utility-${subnet.value}"
        type = "Utility"
        zone = subnet.value
        cidr = cidrsubnet(local.network_cidr, 6, subnet.key)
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

resource "kops_instance_group" "this" {
  for_each = local.groups

  cluster_name = kops_cluster.this.id
  name         = each.key
  role         = each.value.role
  machine_type = each.value.machine_type
  min_size     = each.value.min_size
  max_size     = each.value.max_size
  subnets      = each.value.subnets
}

resource "kops_cluster_updater" "this" {
  cluster_name = kops_cluster.this.id

  keepers = merge(
    { cluster = kops_cluster.this.revision },
    { for name, group in kops_instance_group.this : name => group.revision },
  )
}

output "cluster_name" {
  value = kops_cluster_updater.this.cluster_name
}
