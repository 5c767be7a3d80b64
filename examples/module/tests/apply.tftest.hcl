# Builds a cluster, and destroys it. Run it in the sandbox.

variables {
  name        = "module.example.com"
  zones       = ["us-east-1a"]
  admin_cidrs = ["198.51.100.0/24"]
  groups      = { web = {} }
}

run "builds_a_cluster" {
  assert {
    condition     = yamldecode(output.kubeconfig).clusters[0].cluster.server == output.api_endpoint
    error_message = "The kubeconfig must point to the API."
  }

  assert {
    condition     = startswith(output.vpc_id, "vpc-") && startswith(output.subnet_ids["us-east-1a"], "subnet-")
    error_message = "The network's ids must be given."
  }

  assert {
    condition     = output.autoscaling_group_names["web"] == "web.module.example.com"
    error_message = "Each group's Auto Scaling group must be named."
  }
}
