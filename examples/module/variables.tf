variable "name" {
  description = "The cluster's name, in the form of a DNS name. No DNS zone is needed."
  type        = string
}

variable "kubernetes_version" {
  description = "The Kubernetes version. Raise it one minor at a time."
  type        = string
  default     = "1.34.8"
}

variable "zones" {
  description = "One or three availability zones. Each gets a control-plane node. Their order fixes the subnets' ranges."
  type        = list(string)

  validation {
    condition     = contains([1, 3], length(var.zones))
    error_message = "etcd needs an odd number of members: give one zone or three."
  }
}

variable "groups" {
  description = "The worker groups, by name. Each spans all zones."
  type = map(object({
    machine_type = optional(string, "t3.large")
    min_size     = optional(number, 2)
    max_size     = optional(number)
    node_labels  = optional(map(string))
    taints       = optional(list(string))
  }))
}

variable "admin_cidrs" {
  description = "Who may reach the Kubernetes API. Include the machine that runs Terraform."
  type        = list(string)
}

variable "network_cidr" {
  description = "The range of the new VPC."
  type        = string
  default     = "10.30.0.0/16"
}
