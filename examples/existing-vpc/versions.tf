terraform {
  required_providers {
    kops = {
      source = "terraform-kops/kops"
    }
  }
}

# The state store comes from KOPS_STATE_STORE, and credentials from the usual AWS settings.
provider "kops" {}
