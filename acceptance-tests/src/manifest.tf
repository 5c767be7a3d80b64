locals {
  manifest  = file("cluster.yaml")
  documents = [for text in split("\n---\n", local.manifest) : { text = text, object = yamldecode(text) }]
  cluster   = one([for document in local.documents : document.object.metadata.name if document.object.kind == "Cluster"])
  groups    = { for document in local.documents : document.object.metadata.name => document.text if document.object.kind == "InstanceGroup" }
}

resource "kops_cluster" "this" {
  name     = local.cluster
  manifest = local.manifest
}

resource "kops_instance_group" "this" {
  for_each = local.groups

  cluster_name = kops_cluster.this.id
  name         = each.key
  manifest     = each.value
}

resource "kops_cluster_updater" "this" {
  cluster_name = kops_cluster.this.id

  keepers = merge(
    { cluster = kops_cluster.this.revision },
    { for name, group in kops_instance_group.this : name => group.revision },
  )

  # updater
}
