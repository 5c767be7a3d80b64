terraform {
  required_providers {
    kops = {
      source = "terraform-kops/kops"
    }
  }
}
