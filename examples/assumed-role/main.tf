# A cluster built through an assumed role, in an account where another team owns IAM.
# That team makes the roles masters.<cluster> and nodes.<cluster>, each in a profile of its own name.

variable "role_arn" {
  description = "The role that builds the cluster."
  type        = string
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
  name               = "delegated.${var.domain}"
  kubernetes_version = "1.30.14"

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
    cilium {}

    subnet {
      name = "public"
      type = "Public"
      zone = "us-east-1a"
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

resource "kops_instance_group" "this" {
  for_each = { control-plane = "ControlPlane", nodes = "Node" }

  cluster_name = kops_cluster.this.id
  name         = each.key
  role         = each.value
  machine_type = "t3.medium"
  subnets      = ["public"]
}

resource "kops_cluster_updater" "this" {
  cluster_name = kops_cluster.this.id

  keepers = merge(
    { cluster = kops_cluster.this.revision },
    { for name, group in kops_instance_group.this : name => group.revision },
  )

  # These are read and never written. Apply warns of each that differs from what the cluster needs.
  apply {
    lifecycle_overrides = {
      IAMInstanceProfile     = "ExistsAndWarnIfChanges"
      IAMInstanceProfileRole = "ExistsAndWarnIfChanges"
      IAMRole                = "ExistsAndWarnIfChanges"
      IAMRolePolicy          = "ExistsAndWarnIfChanges"
    }
  }
}
