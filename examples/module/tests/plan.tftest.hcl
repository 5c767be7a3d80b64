# Needs no account and no network.

provider "kops" {
  mock = true
}

variables {
  name        = "module.example.com"
  zones       = ["us-east-1a", "us-east-1b", "us-east-1c"]
  admin_cidrs = ["198.51.100.0/24"]
  groups      = { web = {}, cluster = { min_size = 1 } }
}

run "every_group_is_in_keepers" {
  command = plan

  assert {
    condition     = length(kops_cluster_updater.this.keepers) == 6
    error_message = "keepers must hold the cluster, three control-plane groups and two worker groups."
  }
}

run "two_zones_are_refused" {
  command = plan

  variables {
    zones = ["us-east-1a", "us-east-1b"]
  }

  expect_failures = [var.zones]
}
