resource "kops_instance_group" "control_plane" {
  cluster_name = kops_cluster.this.id
  name         = "control-plane"
  role         = "ControlPlane"
  machine_type = "t3.medium"
  min_size     = 1
  max_size     = 1
  subnets      = ["a"]
}

resource "kops_cluster_updater" "this" {
  cluster_name = kops_cluster.this.id
  keepers = {
    cluster       = kops_cluster.this.revision
    control_plane = kops_instance_group.control_plane.revision
    nodes         = kops_instance_group.nodes.revision
  }
  validate {
    skip = true
  }
  rolling_update {
    skip = true
  }
}

resource "terraform_data" "user_of_the_vpc" {
  triggers_replace = kops_cluster_updater.this.vpc_id
}
