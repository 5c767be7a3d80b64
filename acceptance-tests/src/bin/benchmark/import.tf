import {
  to = kops_cluster.this
  id = local.cluster
}

import {
  for_each = local.groups
  to       = kops_instance_group.this[each.key]
  id       = "${local.cluster}/${each.key}"
}
