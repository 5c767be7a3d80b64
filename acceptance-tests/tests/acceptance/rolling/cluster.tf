variable "kubernetes_version" { default = "1.34.8" }
variable "control_planes" { default = 1 }
variable "control_plane_type" { default = "t3.medium" }
variable "skip_validation" { default = false }
variable "validation_timeout" { default = "2m" }
variable "admin_lifetime" { default = null }
variable "keepers" { default = true }

variable "groups" {
  default = { web = {} }
  type = map(object({
    size            = optional(number, 2)
    max_size        = optional(number, 6)
    machine_type    = optional(string, "t3.medium")
    max_surge       = optional(string)
    max_unavailable = optional(string)
    warm            = optional(number)
  }))
}

variable "roll" {
  default = {}
  type = object({
    skip                = optional(bool)
    force               = optional(bool)
    cloud_only          = optional(bool)
    instance_groups     = optional(list(string))
    drain_timeout       = optional(string, "2m")
    validation_timeout  = optional(string, "2m")
    fail_on_drain_error = optional(bool)
    fail_on_validate    = optional(bool)
  })
}

locals {
  members = slice(["a", "b", "c"], 0, var.control_planes)
}

resource "kops_cluster" "this" {
  name               = "roll.example.com"
  kubernetes_version = var.kubernetes_version

  cloud_provider {
    aws {}
  }

  api {
    access = ["198.51.100.0/24"]

    load_balancer {
      class = "Network"
      type  = "Public"
    }
  }

  networking {
    network_cidr = "10.20.0.0/16"

    cni {}

    subnet {
      name = "main"
      type = "Public"
      zone = "us-east-1a"
      cidr = "10.20.0.0/20"
    }
  }

  dynamic "etcd_cluster" {
    for_each = ["main", "events"]

    content {
      name = etcd_cluster.value

      dynamic "member" {
        for_each = local.members

        content {
          name           = member.value
          instance_group = "control-${member.value}"
        }
      }
    }
  }
}

resource "kops_instance_group" "control" {
  for_each = toset(local.members)

  cluster_name = kops_cluster.this.id
  name         = "control-${each.key}"
  role         = "ControlPlane"
  machine_type = var.control_plane_type
  min_size     = 1
  max_size     = 1
  subnets      = ["main"]
}

resource "kops_instance_group" "workers" {
  for_each = var.groups

  cluster_name = kops_cluster.this.id
  name         = each.key
  role         = "Node"
  machine_type = each.value.machine_type
  min_size     = each.value.size
  max_size     = each.value.max_size
  subnets      = ["main"]

  rolling_update {
    max_surge       = each.value.max_surge
    max_unavailable = each.value.max_unavailable
  }

  dynamic "warm_pool" {
    for_each = each.value.warm[*]

    content {
      min_size = warm_pool.value
      max_size = each.value.size + warm_pool.value
    }
  }
}

resource "kops_cluster_updater" "this" {
  depends_on = [kops_instance_group.control, kops_instance_group.workers]

  cluster_name   = kops_cluster.this.id
  admin_lifetime = var.admin_lifetime
  log_file       = "progress.log"

  keepers = !var.keepers ? null : merge(
    { cluster = kops_cluster.this.revision },
    { for group in concat(values(kops_instance_group.control), values(kops_instance_group.workers)) : group.name => group.revision },
  )

  validate {
    skip    = var.skip_validation
    timeout = var.validation_timeout
  }

  rolling_update {
    skip                = var.roll.skip
    force               = var.roll.force
    cloud_only          = var.roll.cloud_only
    instance_groups     = var.roll.instance_groups
    drain_timeout       = var.roll.drain_timeout
    validation_timeout  = var.roll.validation_timeout
    fail_on_drain_error = var.roll.fail_on_drain_error
    fail_on_validate    = var.roll.fail_on_validate
    post_drain_delay    = "0s"
    validate_count      = 1
  }
}
