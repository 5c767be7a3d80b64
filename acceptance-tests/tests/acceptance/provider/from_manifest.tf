locals {
  manifest = file("manifest.yaml")
}

resource "kops_cluster" "this" {
  name     = "one.example.com"
  manifest = local.manifest
}

resource "kops_instance_group" "nodes" {
  cluster_name = kops_cluster.this.id
  name         = "nodes"
  manifest     = local.manifest
}
