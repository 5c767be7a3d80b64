variable "domain" {
  description = "A public Route 53 zone of yours."
  type        = string
  default     = "example.com"
}

variable "zones" {
  description = "Three availability zones of one region."
  type        = list(string)
  default     = ["us-east-1a", "us-east-1b", "us-east-1c"]
}

variable "admin_cidrs" {
  description = "Who may reach the Kubernetes API and the bastion. Include the machine that runs Terraform."
  type        = list(string)
  default     = ["198.51.100.0/24"]
}

variable "ssh_public_key" {
  description = "An OpenSSH public key for the bastion and the nodes."
  type        = string
  default     = null
}

variable "discovery_bucket" {
  description = "A bucket that allows public objects. AWS reads the service accounts' signing keys there."
  type        = string
  default     = "kops-oidc"
}
