# A cluster in HCL whose instance groups come from a file of kOps YAML.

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

locals {
  groups = file("${path.module}/groups.yaml")
}

resource "kops_cluster" "this" {
  name               = "yaml.${var.domain}"
  kubernetes_version = "1.25.16"

  cloud_provider {
    aws {}
  }

  api {
    access = var.admin_cidrs
    dns {}
  }

  networking {
    kubenet {}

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

# Each takes the document of its own name from the file.
resource "kops_instance_group" "this" {
  for_each = provider::kops::instance_groups(local.groups)

  cluster_name = kops_cluster.this.id
  name         = each.key
  manifest     = local.groups
}

resource "kops_cluster_updater" "this" {
  cluster_name = kops_cluster.this.id

  keepers = merge(
    { cluster = kops_cluster.this.revision },
    { for name, group in kops_instance_group.this : name => group.revision },
  )
}
