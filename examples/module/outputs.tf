output "kubeconfig" {
  description = "An administrator's kubeconfig. Each refresh issues a new certificate, which is kept in the state."
  value       = data.kops_kube_config.admin.kubeconfig
  sensitive   = true
}

output "api_endpoint" {
  description = "The URL of the Kubernetes API."
  value       = kops_cluster_updater.this.api_endpoint
}

output "vpc_id" {
  description = "The id of the VPC."
  value       = kops_cluster_updater.this.vpc_id
}

output "subnet_ids" {
  description = "Subnet ids, by subnet name."
  value       = kops_cluster_updater.this.subnet_ids
}

output "security_group_ids" {
  description = "Security group ids, by name."
  value       = kops_cluster_updater.this.security_group_ids
}

output "iam_role_arns" {
  description = "IAM role ARNs, by role name."
  value       = kops_cluster_updater.this.iam_role_arns
}

output "autoscaling_group_names" {
  description = "Auto Scaling group names, by instance group."
  value       = kops_cluster_updater.this.autoscaling_group_names
}
